//! Catagolue's soups, and what a search makes of them.

use lifejump::analysis::analyze;
use lifejump::{BigInt, Pattern, Rect, Universe};

use super::named;

/// For lifelib's soups of the seed `k_test7`: the population, and the sum of (x + 40)^2 (y + 41)^3.
const LIFELIB: [(&str, u32, u64); 33] = [
    ("C1", 132, 75017910207),
    ("C2_1", 263, 55493379821),
    ("C2_2", 264, 56573107691),
    ("C2_4", 264, 54571362498),
    ("C4_1", 509, 125664739945),
    ("C4_4", 528, 129854689902),
    ("D2_+1", 254, 45168687833),
    ("D2_+2", 264, 45746649045),
    ("D2_x", 134, 76970563021),
    ("D4_+1", 491, 121454434111),
    ("D4_+2", 508, 128000732608),
    ("D4_+4", 528, 129600752490),
    ("D4_x1", 509, 125809173465),
    ("D4_x4", 528, 129973572012),
    ("D8_1", 497, 122949408173),
    ("D8_4", 536, 131667288156),
    ("8x32", 132, 36752905564),
    ("4x64", 132, 57919960029),
    ("2x128", 132, 111692119156),
    ("1x256", 132, 299688012643),
    ("D2_xo", 134, 11791022337),
    ("D2_+1_gO1s0", 264, 44826253520),
    ("D2_+1_gO1s1", 264, 45240263149),
    ("D2_+1_gO1s2", 264, 45662962760),
    ("C3_1", 396, 73024524927),
    ("C6", 763, 143771553572),
    ("D6_1", 402, 74236970197),
    ("D6_1o", 373, 54068002638),
    ("D12", 786, 164569972956),
    ("iC1", 528, 1091103542090),
    ("iiD4_+4", 8448, 24866290123776),
    ("G2_2", 264, 56573107691),
    ("H2_+1", 254, 45168687833),
];

#[test]
fn every_symmetry_has_lifelibs_cells() {
    for (symmetry, population, sum) in LIFELIB {
        let soup = Pattern::hashsoup(symmetry, "k_test7").unwrap();
        let found: BigInt =
            soup.cells().map(|cell| (cell.x + 40u8).pow(2) * (cell.y + 41u8).pow(3)).sum();
        assert_eq!((soup.population(), found), (population.into(), sum.into()), "{symmetry}");
    }
    for (symmetry, later) in [("C1", 60u8), ("C2_4", 60), ("D2_+1", 38), ("D8_1", 56)] {
        let mut soup = Universe::new(Pattern::hashsoup(symmetry, "k_test7").unwrap());
        soup.advance(100u8).unwrap();
        assert_eq!(soup.population(), later.into(), "{symmetry}");
    }
    let mut untransposed = Universe::new(Pattern::hashsoup("C2_2", "l_abc1").unwrap());
    untransposed.advance(1000u32).unwrap();
    assert_eq!(untransposed.population(), 184u32.into());
    assert!(Pattern::hashsoup("C3", "k_test7").unwrap_err().to_string().contains("D8_4"));
}

#[test]
fn oscillators_and_ships_have_their_published_heat() {
    for (name, least, greatest, heat, bounds) in [
        ("blinker", 3u8, 3u8, 4.0, (3u8, 3u8)),
        ("pulsar", 48, 72, 128.0 / 3.0, (15, 15)),
        ("pentadecathlon", 12, 40, 22.4, (16, 9)),
        ("glider", 5, 5, 4.0, (4, 4)),
        ("lwss", 9, 12, 11.0, (7, 5)),
    ] {
        let phases = analyze(&named(name)).unwrap().phases.unwrap();
        let Rect { width, height, .. } = phases.bounds;
        assert_eq!(
            (phases.min_population, phases.max_population, phases.heat),
            (least.into(), greatest.into(), heat),
            "{name}"
        );
        assert_eq!((width, height), (bounds.0.into(), bounds.1.into()), "{name}");
    }
    assert_eq!(analyze(&named("block")).unwrap().phases, None);
}
