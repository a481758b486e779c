//! `lifejump analyze`, as a script sees it.

use serde_json::{Value, json};

use crate::harness::Scratch;

/// The exit status, the lines of JSON and standard error.
fn run(args: &[&str]) -> (i32, Vec<Value>, String) {
    let outcome = Scratch::new().run_with("analyze", args);
    let lines = outcome.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    (outcome.status.unwrap(), lines, outcome.err)
}

#[test]
fn json_has_the_keys_that_apply() {
    let glider = json!({
        "pattern": "glider", "fate": "spaceship", "proven": true, "lifespan": "0", "period": "4",
        "dx": "1", "dy": "1", "speed": "c/4 diagonal", "population": "5",
        "min_population": "5", "max_population": "5", "heat": 4.0,
        "bbox": {"x": "0", "y": "0", "width": "4", "height": "4"},
        "mod": "2", "symmetry": "C1",
        "min_rule": "B3aijn/S2ae3jnr", "max_rule": "B2ikn34-r5-n678/S0234-k5678",
        "census": [{"apgcode": "xq4_153", "name": "glider", "count": 1}],
    });
    assert_eq!(run(&["glider", "--json"]), (0, vec![glider], String::new()));

    let (_, gun, _) = run(&["gosper-gun", "--json", "-g", "1000"]);
    assert_eq!(gun[0]["growth"], json!({"cells": "5", "per": "30", "from": "0"}));

    let (status, acorn, _) = run(&["acorn", "--json", "-g", "100"]);
    assert_eq!(
        (status, &acorn[0]["fate"], &acorn[0]["proven"]),
        (0, &json!("unknown"), &json!(false))
    );
    assert_eq!(acorn[0]["searched"]["generation"], "100");
}

#[test]
fn a_claimed_period_is_confirmed_or_not() {
    for (claim, confirmed) in [("2^40", true), ("6", false)] {
        let (_, lines, _) = run(&["glider", "--json", "--period", claim]);
        assert_eq!(
            (&lines[0]["period"], &lines[0]["period_confirmed"]),
            (&json!("4"), &json!(confirmed))
        );
    }
}

#[test]
fn the_period_of_a_gun_is_confirmed_and_not_denied() {
    for (claim, confirmed) in [("30", true), ("60", true), ("45", false)] {
        let (_, lines, _) = run(&["gosper-gun", "--json", "--period", claim]);
        assert_eq!(
            (&lines[0]["growth"]["per"], &lines[0]["period_confirmed"]),
            (&json!("30"), &json!(confirmed))
        );
    }
}

#[test]
fn a_range_prints_the_same_lines_in_order_on_any_number_of_threads() {
    let (status, lines, _) = run(&["soup:8x8:5..44:0.4", "--threads", "3", "-g", "1e6"]);
    let names: Vec<_> = lines.iter().map(|line| line["pattern"].as_str().unwrap()).collect();
    assert_eq!(names, (5..=44).map(|seed| format!("soup:8x8:{seed}:0.4")).collect::<Vec<_>>());
    assert_eq!(
        run(&["soup:8x8:5..44:0.4", "--threads", "1", "-g", "1e6"]),
        (status, lines, String::new())
    );
}

#[test]
fn one_bad_pattern_does_not_stop_the_rest() {
    let (status, lines, errors) = run(&["blinker", "missing.rle", "soup:8x:1..1000", "diehard"]);
    assert_eq!((status, lines.len(), errors.lines().count()), (2, 4, 2));
    assert_eq!(lines[1], json!({"pattern": "missing.rle", "error": "missing.rle: no such file"}));
    assert_eq!((&lines[0]["fate"], &lines[3]["lifespan"]), (&json!("oscillator"), &json!("130")));
}

#[test]
fn a_timeout_gives_what_was_seen_and_status_3() {
    let (status, lines, _) = run(&["soup:16x16", "--rule", "B2/S", "--timeout", "100ms", "--json"]);
    assert_eq!((status, &lines[0]["fate"]), (3, &json!("unknown")));
    assert_eq!(lines[0]["searched"]["limit"], "time");
}

#[test]
fn bad_usage_names_its_cause() {
    let cases = [
        (&["soup:8x8:9..3"][..], "first seed is after the last"),
        (&["soup:8x8:1..x"], "FIRST..LAST"),
        (&["-", "-"], "only once"),
        (&["glider", "--period", "0"], "--period"),
        (&["glider", "--fold", "8x8"], "--torus"),
    ];
    for (args, cause) in cases {
        let (status, lines, errors) = run(args);
        assert!(status == 2 && lines.is_empty() && errors.contains(cause), "{args:?}: {errors}");
    }
}

#[test]
fn a_hexagonal_object_has_one_name_in_all_twelve_orientations() {
    let census = |cells: &[(i64, i64)]| {
        let list =
            format!("x,y\n{}", String::from_iter(cells.iter().map(|(x, y)| format!("{x},{y}\n"))));
        run(&[&list, "--rule", "B2/S34H", "--json"]).1[0]["census"].clone()
    };
    assert_eq!(census(&[(0, 0), (1, 1)])[0]["apgcode"], "xp2_3");
    for seed in 0..6 {
        let random = &mut fastrand::Rng::with_seed(seed);
        let mut cells: Vec<_> = (0..60).map(|_| (random.i64(0..14), random.i64(0..14))).collect();
        let first = census(&cells);
        for turn in 0..12 {
            cells
                .iter_mut()
                .for_each(|(x, y)| (*x, *y) = if turn == 6 { (*y, *x) } else { (*x - *y, *x) });
            assert_eq!(census(&cells), first, "seed {seed}, turn {turn}");
        }
    }
}
