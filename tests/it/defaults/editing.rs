//! Moving, turning and combining keep a pattern's future, or are refused.

use super::{ENDLESS, assert_refused, replicator};
use crate::harness::Scratch;

#[test]
fn arrows_turn_with_the_pattern() {
    let scratch = Scratch::new();
    for rule in ["JvN29", "Nobili32", "Hutton32"] {
        // Signals go east and then south, through a confluent cell.
        scratch.write("in.rle", format!("x = 5, y = 4, rule = {rule}\nMIMpAL$4.L$4.L$4.pA!\n"));
        for turn in ["--rotate 90", "--rotate 180", "--flip x", "--flip diagonal"] {
            scratch.ok(&format!("edit in.rle {turn} -o first.rle"));
            scratch.ok(&format!("edit in.rle -g 5 {turn} -o last.rle"));
            assert_eq!(scratch.out("diff first.rle last.rle -g 5"), "same", "{rule} {turn}");
        }
    }
    assert_refused(&scratch, "edit IA! --rule JvN29 --flip x", "under construction");
}

#[test]
fn a_turn_that_the_rule_lacks_is_refused() {
    let scratch = Scratch::new();
    for turn in ["--flip x", "--rotate 90", "--paste glider@9,9:flip-y"] {
        let line = format!("edit glider --rule B2/S34H {turn}");
        assert_refused(&scratch, &line, "--cells-only");
        scratch.ok(&format!("{line} --cells-only"));
    }
    scratch.ok("edit glider --rule B2/S34H --rotate 180 --flip diagonal");
}

#[test]
fn patterns_are_combined_only_under_one_rule() {
    let scratch = Scratch::new();
    scratch.write("high.rle", replicator("x = 5, y = 5, rule = B36/S23"));
    for operation in ["--union", "--xor", "--subtract", "--intersect", "--paste"] {
        let line = format!("edit glider {operation} high.rle@10,0");
        assert_refused(&scratch, &line, "B3/S23 and B36/S23");
        assert!(scratch.ok(&format!("{line} --rule B38/S23")).contains("B38/S23"));
        assert!(scratch.ok(&line.replace("glider", "empty")).contains("B36/S23"));
    }
    assert!(scratch.ok("edit high.rle --union 3o!@10,0").contains("B36/S23"));
}

#[test]
fn a_cell_cannot_have_two_states() {
    let scratch = Scratch::new();
    assert_refused(&scratch, "edit 3C! --rule WireWorld --union A!@1,0", "--paste");
    assert!(scratch.ok("edit 3C! --rule WireWorld --paste A!@1,0").ends_with("\nCAC!\n"));
    assert!(scratch.ok("edit 3C! --rule WireWorld --union CA!@2,0").ends_with("\n3CA!\n"));
}

#[test]
fn a_pattern_larger_than_its_torus_is_folded_only_on_request() {
    let scratch = Scratch::new();
    assert_refused(&scratch, "population gosper-gun --torus 10x10", "--wrap");
    assert_refused(&scratch, "edit empty --torus 10 --paste gosper-gun@0,0", "--wrap");
    assert_eq!(scratch.out("population gosper-gun --torus 10x10 --wrap"), "29");
    assert_eq!(scratch.out("population gosper-gun --torus 36x9"), "36");
}

#[test]
fn a_copy_across_joined_edges_is_replaced() {
    let scratch = Scratch::new();
    for (grid, body) in
        [("K12*,12", "3$o10bo$o10bo!"), ("K12*,12", "2b2o11$8b2o!"), ("T12+3,12", "4b2o11$b2o!")]
    {
        scratch.write("in.rle", format!("x = 12, y = 12, rule = B3/S23:{grid}\n{body}\n"));
        assert_eq!(scratch.out("find in.rle block --count"), "1", "{grid}");
        scratch.ok("edit in.rle --replace block empty -o none.rle");
        assert_eq!(scratch.out("population none.rle"), "0");
        scratch.ok("edit in.rle --replace block block -o same.rle");
        assert_eq!(scratch.out("diff in.rle same.rle"), "same");
    }
}

#[test]
fn whatever_needs_no_cells_is_refused_before_the_run() {
    let scratch = Scratch::new();
    let sphere = "soup:300x300 --rule B2/S:S4000 -g 2^60";
    for (line, cause) in [
        (format!("edit {ENDLESS} --paste typo.rle@0,0"), "typo.rle"),
        (format!("edit {ENDLESS} --union typo.rle"), "typo.rle"),
        (format!("edit {ENDLESS} --replace block typo.rle"), "typo.rle"),
        (format!("render {ENDLESS} -o a.png --scale 100 --rect 0,0,10000,10000"), "limit"),
        (format!("show {ENDLESS} --style matrix --rect 0,0,10^6,10^6"), "limit"),
        (format!("find {sphere} block"), "S4000"),
        (format!("edit {sphere} --rotate 90"), "S4000"),
    ] {
        assert_refused(&scratch, &line, cause);
    }
}
