//! Published facts about Life on the plane, asked of the command line.

use lifejump::BigUint;
use serde_json::json;

use crate::harness::{Scratch, json, out};

/// The Gosper gun's population in its first period. Every period adds a glider of five cells.
const GUN: [u8; 30] = [
    36, 39, 43, 48, 51, 44, 51, 48, 61, 42, 48, 50, 54, 55, 56, 42, 44, 47, 53, 54, 54, 54, 49, 60,
    43, 50, 47, 47, 50, 48,
];

fn gun_population(generation: &BigUint) -> String {
    let phase = usize::try_from(generation % 30u8).unwrap();
    (generation / 30u8 * 5u8 + GUN[phase]).to_string()
}

/// The second column of a series.
fn populations(arguments: &str) -> Vec<String> {
    let rows = out(&format!("series {arguments}"));
    rows.lines().skip(1).map(|row| row.split(',').nth(1).unwrap().to_owned()).collect()
}

#[test]
fn a_blinker_turns_and_a_diagonal_dies() {
    let scratch = Scratch::new();
    let cells = |list: &str| format!("empty --set {}", list.replace(' ', " --set "));
    let digest = |arguments: String| scratch.json(&format!("run {arguments}"))["digest"].clone();
    let (upright, flat) = (cells("1,0 1,1 1,2"), cells("0,1 1,1 2,1"));
    assert_ne!(digest(upright.clone()), digest(flat.clone()));
    assert_eq!(digest(format!("{upright} -g 1")), digest(flat));
    assert_eq!(digest(format!("{upright} -g 2")), digest(upright));

    let diagonal = cells("0,0 1,1 2,2");
    assert_eq!(digest(format!("{diagonal} -g 1")), digest(cells("1,1")));
    assert_eq!(digest(format!("{diagonal} -g 2")), digest("empty".into()));
}

#[test]
fn the_glider_moves_a_cell_every_four_generations_however_far() {
    for k in [BigUint::from(1u8), BigUint::from(1u8) << 62u8, BigUint::from(7u8).pow(200)] {
        let report = json(&format!("run glider -g 4*{k}"));
        let k = k.to_string();
        assert_eq!(report["bbox"], json!({"x": k, "y": k, "width": "3", "height": "3"}));
        assert_eq!(report["population"], "5");
    }
}

#[test]
fn the_gun_follows_its_formula() {
    let expected: Vec<_> =
        (0..=90u8).map(|generation| gun_population(&generation.into())).collect();
    assert_eq!(populations("gosper-gun -g 90 --every 1"), expected);
    assert_eq!(out("population gosper-gun -g 1,000,003"), "166720");
    for (base, exponent) in [(10u8, 100), (2, 1000), (2, 10_000)] {
        let expected = gun_population(&BigUint::from(base).pow(exponent));
        assert_eq!(out(&format!("population gosper-gun -g {base}^{exponent}")), expected);
    }
    assert_eq!(out("population gosper-gun -g 10^100 --rect 0,0,1000,1000"), "698");
}

#[test]
#[ignore = "takes a gigabyte and many seconds"]
fn the_gun_is_exact_under_a_tree_of_a_hundred_thousand_levels() {
    let expected = gun_population(&BigUint::from(2u8).pow(100_000));
    assert_eq!(out("population gosper-gun -g 2^100000 --memory 4GiB"), expected);
}

#[test]
fn the_r_pentomino_settles_in_its_box_on_every_engine() {
    for engine in ["auto", "hashlife", "stream", "direct"] {
        let report = json(&format!("run r-pentomino -g 1103 --engine {engine}"));
        assert_eq!(report["population"], "116");
        let expected = json!({"x": "-240", "y": "-258", "width": "501", "height": "525"});
        assert_eq!(report["bbox"], expected);
    }
}

/// OEIS A164936.
#[test]
fn ten_cells_grow_by_sixteen_a_period() {
    for k in [0, 1, 2, 1000, 1u128 << 100] {
        let population = out(&format!("population infinite-growth -g 708+144*{k}"));
        assert_eq!(population, (120 + 16 * k).to_string());
    }
}

/// OEIS A099733.
#[test]
fn solid_squares_leave_their_known_ash() {
    let ash = "0 4 12 0 24 8 12 0 52 8 12 0 4 8 0 56 72 40 60 0 52 24 92 48 28 96 312 40";
    for (side, expected) in (1..).zip(ash.split(' ')) {
        let square = vec![format!("{side}o"); side].join("$");
        assert_eq!(out(&format!("population '{square}!' -g 2^20")), expected, "side {side}");
    }
}
