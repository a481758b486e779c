use serde_json::json;

use crate::harness::Scratch;

/// The cells that `edit` makes, sorted.
fn edited(words: &str) -> Vec<(i64, i64)> {
    let scratch = Scratch::new();
    let text = scratch
        .feed("run - -o - --format json --cells-only", &scratch.ok(&format!("edit {words}")))
        .expect(0);
    let mut cells: Vec<_> = serde_json::from_str(&text).unwrap();
    cells.sort_unstable();
    cells
}

#[test]
fn each_operation_does_what_it_says() {
    // The cells (0,0), (1,0) and (2,1).
    let cases: [(&str, &[(i64, i64)]); 13] = [
        ("--crop 1,0,5,1", &[(1, 0)]),
        ("--shift -3,10", &[(-3, 10), (-2, 10), (-1, 11)]),
        ("--rotate 90", &[(-1, 2), (0, 0), (0, 1)]),
        ("--rotate 180 --to-origin", &[(0, 0), (1, 1), (2, 1)]),
        ("--flip x", &[(-2, 1), (-1, 0), (0, 0)]),
        ("--flip diagonal", &[(0, 0), (0, 1), (1, 2)]),
        ("--tile 2x1", &[(0, 0), (1, 0), (2, 1), (3, 0), (4, 0), (5, 1)]),
        ("--tile 1x2@0,-9", &[(0, -9), (0, 0), (1, -9), (1, 0), (2, -8), (2, 1)]),
        ("--union b2o!", &[(0, 0), (1, 0), (2, 0), (2, 1)]),
        ("--intersect b2o!", &[(1, 0)]),
        ("--subtract b2o!", &[(0, 0), (2, 1)]),
        ("--xor b2o!", &[(0, 0), (2, 0), (2, 1)]),
        ("--paste 2$2bo!@-5,7", &[(-5, 7), (0, 0), (1, 0), (2, 1)]),
    ];
    for (operation, cells) in cases {
        assert_eq!(edited(&format!("2o$2bo! {operation}")), cells, "{operation}");
    }
}

#[test]
fn operations_apply_from_left_to_right() {
    assert_eq!(edited("o! --shift 5,0 --rotate 90 --shift 1,0"), [(1, 5)]);
    assert_eq!(edited("o! --rotate 90 --shift 5,0 --shift 1,0"), [(6, 0)]);
    assert_eq!(edited("o! --shift 5,0 --to-origin --shift 0,2"), [(0, 2)]);
    assert_eq!(edited("o! --to-origin --shift 5,0 --to-origin"), [(0, 0)]);
    assert_eq!(edited("o! --shift 2,0 --metafy empty o! --pitch 10 --shift 1,1"), [(21, 1)]);
}

#[test]
fn a_torus_wraps_turns_and_tiles_as_a_whole() {
    assert_eq!(edited("o! --torus 5x3 --shift -1,7"), [(4, 1)]);
    assert_eq!(edited("o! --torus 5x3 --rotate 90"), [(2, 0)]);
    assert_eq!(edited("o! --torus 5x3 --tile 2x1"), [(0, 0), (5, 0)]);
    let report = Scratch::new().run("edit o! --torus 5x3 --rotate 90 --tile 2 -o a.rle --json");
    assert_eq!(report.json(0)["grid"], "T6,10");
}

#[test]
fn metafying_covers_the_bounding_box_and_its_margin() {
    assert_eq!(edited("obo! --metafy bo! o! --pitch 10"), [(0, 0), (11, 0), (20, 0)]);
    assert_eq!(edited("o! --metafy bo! o! --pitch 10 --margin 1").len(), 9);
}

#[test]
fn metafying_a_torus_makes_a_larger_one_and_wraps_the_overlap() {
    let scratch = Scratch::new();
    let report = scratch.run("edit glider --torus 8 --metafy 5o! 5o$o! --pitch 4 -o m.mc --json");
    let report = report.json(0);
    assert_eq!([&report["grid"], &report["population"]], [&json!("T32,32"), &json!("261")]);
}

#[test]
fn a_shift_by_10_to_the_100_can_be_undone() {
    let scratch = Scratch::new();
    scratch.ok("edit gosper-gun -g 2^100 --shift 10^100+1,-3 -o far.mc");
    scratch.ok("edit far.mc --shift -10^100-1,3 -o back.mc");
    assert_eq!(scratch.ok("diff gosper-gun back.mc -g 2^100"), "same\n");
}

#[test]
fn bad_input_is_refused_and_nothing_is_written() {
    let scratch = Scratch::new();
    let refused = |words: &str, cause| {
        scratch.run(&format!("edit glider -o out.rle {words}")).expect_refusal(cause);
    };
    refused("--rotate 45", "90, 180 or 270");
    refused("--tile 0x3", "at least 1");
    refused("--paste glider@1", "X,Y");
    refused("--union missing.rle", "--union: missing.rle");
    refused("--rule B3/S23:P9,9 --shift 8,0", "outside the grid");
    refused("--rule B3/S23:K9,9 --metafy o! o!", "torus");
    refused("--tile 2^600", "too large");
    let explosion = "edit soup:99x99 --tile 10^6@1000003,1000033 --memory 30M -o out.mc";
    scratch.run(explosion).expect(3);
    assert_eq!(scratch.files(), [""; 0]);
}

#[test]
fn a_turn_that_the_rule_does_not_allow_gets_a_warning() {
    let warning = |turn| Scratch::new().run(&format!("edit glider --rule B2/S34H {turn}")).err;
    assert!(warning("--rotate 90").contains("not symmetric under rotate-90"));
    assert_eq!(warning("--rotate 180"), "");
}

#[test]
fn a_copy_replaces_its_whole_box_and_a_ship_runs_backwards() {
    let scratch = crate::harness::Scratch::new();
    let text = |line: &str| scratch.out(&format!("edit {line}")).replace('\n', " ");
    assert!(text("5o! --copy obo!@1,0").ends_with(" 2ob2o!"));
    assert_eq!(text("5o! --torus 5x1 --copy obo!@4,0"), text("b4o! --torus 5x1"));
    assert_eq!(text("glider -g 11 --back 8"), text("glider -g 3"));
    assert_eq!(text("glider -g 4 --renumber 0"), text("glider --shift 1,1"));
    assert!(scratch.refusal("edit acorn --back 1").contains("cannot run backwards"));
    assert!(scratch.refusal("edit glider --rule B0/S --renumber 1").contains("odd"));
}
