//! `population --rect`, `cell` and `series` say what `run` would.

use lifejump::BigUint;
use serde_json::{Value, json};

use crate::harness::{Scratch, json, out};

/// The first column of a series.
fn generations(scratch: &Scratch, arguments: &str) -> String {
    let rows = scratch.out(&format!("series {arguments}"));
    rows.lines().skip(1).map(|row| row.split(',').next().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_window_holds_the_same_cells_as_the_whole_result() {
    let scratch = Scratch::new();
    for grid in ["", "--torus 40x33", "--fold 40x33", "--rule B03/S23"] {
        let job = format!("soup:30x30:5 -g 101 {grid}");
        let cells = scratch.out(&format!("run {job} -o - --format json --cells-only"));
        let cells: Vec<(i64, i64)> = serde_json::from_str(&cells).unwrap();
        let wraps = |x: i64| x >= 37 && grid.contains("40x33");
        let inside =
            |&&(x, y): &&(i64, i64)| ((-3..25).contains(&x) || wraps(x)) && (2..31).contains(&y);
        let expected = cells.iter().filter(inside).count();
        assert!(0 < expected && expected < cells.len(), "{grid}");
        // With a live background, the cells that were saved are the dead ones.
        let expected = if grid.contains("B0") { 28 * 29 - expected } else { expected };
        let counted = scratch.out(&format!("population {job} --rect -3,2,28,29"));
        assert_eq!(counted, expected.to_string(), "{grid}");
    }
}

#[test]
fn a_cell_is_found_at_any_distance() {
    assert_eq!(out("cell glider 10^100+1,10^100 -g 4*10^100"), "1");
    assert_eq!(out("cell glider 10^100,10^100 -g 4*10^100"), "0");
    assert_eq!(
        json("cell glider 2,2 -g 4"),
        json!({"generation": "4", "x": "2", "y": "2", "alive": false, "neighbors": 5})
    );
}

#[test]
fn options_may_come_before_the_cell_in_any_spelling() {
    for options in ["-g 4", "-g4", "-g=4", "-qg4", "-q -g2^2", "--generations=4", "-g4 --"] {
        assert_eq!(out(&format!("cell glider {options} 3,3")), "1", "{options}");
        assert_eq!(out(&format!("cell glider --torus 9 {options} -6,-6")), "1", "{options}");
    }
}

#[test]
fn neighbours_are_counted_across_edges() {
    assert_eq!(json("cell empty -1,-1 --torus 10 --set 0,0 --set 9,0 --set 5,5")["neighbors"], 2);
    assert_eq!(json("cell 'o!' 0,0 --torus 1")["neighbors"], 8);
    assert_eq!(out("cell glider 11,-10 --fold 10 -g 40"), "1");
    assert_eq!(out("cell soup:4x4:0:1 4,0 --rule B3/S23:P4,4"), "0");
}

#[test]
fn a_series_has_a_header_and_both_ends() {
    let expected = "generation,population,x,y,width,height\n0,3,0,0,3,3\n1,1,1,1,1,1\n2,0,,,0,0";
    assert_eq!(out("series 'o$bo$2bo!' -g 2 --every 1"), expected);

    let scratch = Scratch::new();
    assert_eq!(generations(&scratch, "glider -g 25 --every 10"), "0 10 20 25");
    assert_eq!(generations(&scratch, "glider -g 20 --doubling"), "0 1 2 4 8 16 20");
    assert_eq!(generations(&scratch, "glider -g 0 --doubling"), "0");
    scratch.out("run glider -g 5 -o five.mc");
    assert_eq!(generations(&scratch, "five.mc -g 8 --doubling"), "5 6 7 9 13");
    assert_eq!(generations(&scratch, "five.mc --to 20 --doubling --origin 0"), "8 16 20");
    assert_eq!(generations(&scratch, "five.mc --to 25 --every 10 --origin 0"), "10 20 25");
}

#[test]
fn every_row_of_a_series_is_what_a_run_of_that_length_gives() {
    let scratch = Scratch::new();
    for job in ["acorn", "r-pentomino --torus 30x17", "gosper-gun --fold 50x40"] {
        let rows = scratch.out(&format!("series {job} -g 700 --every 167 --json"));
        assert_eq!(rows.lines().count(), 6);
        for row in rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()) {
            let run = scratch.json(&format!("run {job} -g {}", row["generation"]));
            assert_eq!((&row["population"], &row["bbox"]), (&run["population"], &run["bbox"]));
        }
    }
}

#[test]
fn run_says_when_it_has_skipped_periods() {
    let scratch = Scratch::new();
    let far = scratch.json("run loafer -g 10^500 --period 14");
    assert_eq!(far["repeats"], json!({"from": "0", "period": "14", "dx": "-2", "dy": "0"}));
    for plain in ["loafer -g 10^500 --engine hashlife", "loafer -g 3", "gosper-gun -g 10^9"] {
        assert_eq!(scratch.json(&format!("run {plain}")).get("repeats"), None, "{plain}");
    }
    assert_eq!(
        scratch.state("loafer -g 10^500"),
        scratch.state("loafer -g 10^500 --engine stream")
    );
}

#[test]
fn a_wrong_period_costs_only_a_warning() {
    let scratch = Scratch::new();
    for command in
        ["population loafer", "cell loafer 3,3", "series loafer --doubling", "show loafer"]
    {
        let line = format!("{command} -g 1000");
        let outcome = scratch.run(&format!("{line} --period 6"));
        assert!(outcome.err.contains("did not come back after 6 generations"), "{outcome:?}");
        assert_eq!(outcome.expect(0), scratch.ok(&line));
        assert_eq!(scratch.run(&format!("{line} --period 7")).err, "");
    }
}

#[test]
fn the_population_of_a_gun_a_million_doublings_on_follows_its_law() {
    // 2^1000000 is 16 more than a multiple of 30, and every 30 generations add a glider.
    let gliders = (BigUint::from(1_u8) << 1_000_000) / 30_u8;
    let early: BigUint = out("population gosper-gun -g 16").parse().unwrap();
    let expected: BigUint = gliders * 5_u8 + early;
    assert!(out("population gosper-gun -g 2^1000000") == expected.to_string());
}

#[test]
fn a_rectangle_wraps_as_a_cell_does_and_counts_each_cell_once() {
    for view in ["--torus 10", "--fold 10"] {
        let count = |rect| out(&format!("population o! {view} --set 9,9 --rect {rect}"));
        assert_eq!(["-1,-1,2,2", "-1,-1,1,2", "-55,7,10^9,10^9"].map(count), ["2", "1", "2"]);
    }
}
