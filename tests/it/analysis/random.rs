//! Random patterns, whose verdicts the direct stepper must bear out.

use fastrand::Rng;
use lifejump::Pattern;
use lifejump::analysis::Fate;

use super::oracle::{check_ash, first_cycle};
use super::{BLOCK, GLIDER, LWSS, analyzer, random_object, seeds, together, universe};

#[test]
fn soups_end_as_predicted() {
    let mut analyzer = analyzer();
    let mut checked = 0;
    for seed in seeds(12) {
        let soup = universe(Pattern::soup(16, 16, seed, 0.5).unwrap(), "B3/S23");
        let analysis = analyzer.analyze(&soup).unwrap();
        if analysis.fate != Fate::LinearGrowth {
            check_ash(&soup, &analysis);
            checked += 1;
        }
    }
    // About one soup in a thousand grows for ever.
    assert!(checked >= seeds(11).end, "only {checked} soups were checked");
}

/// Ships cross, overtake, graze and hit things, some only after the first look at them.
#[test]
fn traffic_ends_as_predicted() {
    let objects =
        [GLIDER, GLIDER, LWSS, LWSS, "xq4_27deee6", BLOCK, "3o!", "xs7_178c", "xp15_4r4z4r4"];
    let mut analyzer = analyzer();
    for seed in seeds(60) {
        let (mut random, spread) = (Rng::with_seed(seed), [12, 30, 70][seed as usize % 3]);
        let traffic =
            together((0..2 + seed % 5).map(|_| random_object(&mut random, &objects, spread)));
        let traffic = universe(traffic, "B3/S23");
        check_ash(&traffic, &analyzer.analyze(&traffic).unwrap());
    }
}

#[test]
fn soups_under_other_rules_end_as_predicted() {
    // One analyzer for all: what it remembers of one rule must not leak into the next.
    let mut analyzer = analyzer().generations(600_u32);
    let rules =
        ["B36/S23", "B3678/S34678", "B368/S245", "B36/S125", "B2/S34H", "B2-a/S12", "B2/S1V"];
    let mut checked = 0;
    for rule in rules {
        let mut proven = 0;
        for seed in seeds(4) {
            let soup = universe(Pattern::soup(7, 7, seed, 0.5).unwrap(), rule);
            let analysis = analyzer.analyze(&soup).unwrap();
            if analysis.census.is_some() {
                check_ash(&soup, &analysis);
                proven += 1;
            }
        }
        assert!(proven > 0, "{rule}");
        checked += proven;
    }
    assert!(checked >= seeds(18).end, "only {checked} soups were checked");
}

#[test]
fn cycles_are_found_where_keeping_every_generation_finds_them() {
    let worlds = [
        "B3/S23",
        "B3/S23:T9,7",
        "B3/S23:P10,8",
        "B3/S23:K8*,7",
        "B3/S23:C8,7",
        "B3/S23:S8",
        "B3/S23:T9+2,7",
        "B3/S23:T9,0",
        "B3/S23:T0,7",
        "B3/S23:P0,7",
        "B0123478/S34678",
        "B0123478/S01234678",
        "B01245/S0125",
        "B013468/S02",
        "B026/S1:T6,6",
        "B01/S2:P6,6",
    ];
    let mut checked = 0;
    for world in worlds {
        let mut found = 0;
        for seed in seeds(8) {
            let side = 2 + seed % 5;
            let soup = universe(Pattern::soup(side, side, seed, 0.6).unwrap(), world);
            let Some((start, period, (dx, dy))) = first_cycle(&soup, 150) else { continue };
            let analysis = analyzer().analyze(&soup).unwrap();
            let context = format!("{world}, seed {seed}: {analysis:?}");
            assert!(analysis.proven, "{context}");
            assert_eq!(analysis.lifespan, Some(start.into()), "{context}");
            if analysis.fate != Fate::Dies {
                assert_eq!(analysis.period, Some(period.into()), "{context}");
                assert_eq!(analysis.displacement, Some((dx, dy).into()), "{context}");
            }
            found += 1;
        }
        assert!(found > 0, "{world}");
        checked += found;
    }
    assert!(checked >= seeds(80).end, "only {checked} soups were checked");
}
