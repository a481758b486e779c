use serde_json::json;

use crate::harness::Scratch;

#[test]
fn the_same_cells_in_two_formats_are_the_same() {
    let scratch = Scratch::new();
    scratch.ok("run acorn -g 500 -o a.rle");
    scratch.ok("run acorn -g 500 -o b.mc.gz");
    assert_eq!(scratch.ok("diff a.rle b.mc.gz"), "same\n");
    assert_eq!(scratch.ok("diff acorn b.mc.gz -g 500"), "same\n");
    assert_eq!(scratch.ok("diff empty empty --up-to symmetry"), "same\n");
}

#[test]
fn differences_are_counted_placed_and_saved() {
    let scratch = Scratch::new();
    let report = scratch.run("diff 4o! 2b3o$o! --json -o d.rle").json(1);
    assert_eq!([&report["only_in_a"], &report["only_in_b"]], ["2", "2"]);
    assert_eq!(report["bbox"], json!({"x": "0", "y": "0", "width": "5", "height": "2"}));
    assert_eq!(report["cell"], json!({"x": "0", "y": "0", "alive_in": "a"}));
    assert_eq!(scratch.ok("diff d.rle 2o2bo$o!"), "same\n");

    let text = scratch.run("diff empty glider").expect(1);
    assert!(text.contains("only in A  0\nonly in B  5\n"), "{text}");
}

#[test]
fn a_shift_of_any_size_is_found_only_when_asked_for() {
    let scratch = Scratch::new();
    scratch.run("diff glider glider -g 4*10^100").expect(1);
    let report = scratch.run("diff glider glider -g 4*10^100 --up-to shift --json").json(0);
    let back = format!("-1{}", "0".repeat(100));
    assert_eq!(report["shift"], json!({"x": back, "y": back}));
}

#[test]
fn the_motion_that_is_printed_takes_a_to_b() {
    let scratch = Scratch::new();
    scratch.ok("edit acorn --rotate 270 --shift 5,-9 -o b.mc");
    scratch.run("diff acorn b.mc --up-to shift").expect(1);
    let text = scratch.ok("diff acorn b.mc --up-to symmetry");
    assert_eq!(text, "same: B is A after rotate-270, shifted by (5,-9)\n");
}

#[test]
fn huge_patterns_are_compared_on_their_trees() {
    let scratch = Scratch::new();
    scratch.ok("run gosper-gun -g 10^100+30 -o later.mc");
    let report = scratch.run("diff gosper-gun later.mc -g 10^100 --json").json(1);
    assert_eq!([&report["only_in_a"], &report["only_in_b"]], ["0", "5"]);
}

#[test]
fn bad_input_is_refused() {
    let scratch = Scratch::new();
    scratch.run("diff glider missing.rle -o d.rle").expect_refusal("missing.rle");
    scratch.run("diff - -").expect_refusal("standard input");
    assert_eq!(scratch.files(), [""; 0]);
}
