//! What is saved reads back with the same states, rule and grid.

use super::{MARKED, assert_refused, cross, replicator};
use crate::harness::Scratch;

#[test]
fn marks_survive_copies_and_checkpoints() {
    let scratch = Scratch::new();
    scratch.write("marked.rle", MARKED);
    let (start, later) =
        (scratch.state("marked.rle --marks"), scratch.state("marked.rle --marks -g 80"));
    assert_eq!((&start[1], &start[2]), (&"8".into(), &"LifeHistory".into()));
    for file in ["copy.rle", "copy.mc", "copy.mc.gz"] {
        scratch.ok(&format!("edit marked.rle -o {file}"));
        assert_eq!(scratch.state(file), start);
        scratch.ok(&format!("run {file} -g 40 -o {file}"));
        scratch.ok(&format!("population {file} --to 80 --checkpoint state.mc"));
        assert_eq!(scratch.state("state.mc"), later);
    }
}

#[test]
fn marks_are_dropped_only_on_request() {
    let scratch = Scratch::new();
    scratch.write("marked.rle", MARKED);
    scratch.ok("edit marked.rle --no-marks -o plain.rle");
    assert!(scratch.text("plain.rle").ends_with("rule = B3/S23\n3o$6bo!\n"));
    assert_refused(&scratch, "run marked.rle -o plain.cells", "--no-marks");
    scratch.write("wall.rle", "x = 6, y = 1, rule = LifeHistory\nF.AC.E!\n");
    assert!(scratch.ok("run wall.rle --marks --rule B3/S23 -o -").ends_with("B3/S23\n2obo!\n"));
}

#[test]
fn a_history_rule_that_is_named_is_the_rule_that_runs() {
    let text = Scratch::new().ok("run blinker --rule LifeHistory -g 1 -o -");
    assert!(text.ends_with("rule = LifeHistory\n.A$BAB$.A!\n"), "{text}");
}

#[test]
fn a_format_without_room_for_the_rule_or_the_grid_is_refused() {
    let scratch = Scratch::new();
    scratch.write("high.rle", replicator("x = 5, y = 5, rule = B36/S23"));
    scratch.write("Cross.rule", cross("Cross"));
    let extensions = ["cells", "csv", "json", "matrix"];
    let everywhere = ["high.rle", "glider --torus 9", "glider --rule WireWorld"];
    let cases = everywhere.iter().flat_map(|source| extensions.map(|it| (*source, it)));
    for (source, extension) in
        cases.chain([("glider --rule Cross", "lif"), ("glider --rule B03/S23 -g 1", "lif")])
    {
        let line = format!("run {source} -o out.{extension}");
        assert_refused(&scratch, &line, "--cells-only");
        scratch.ok(&format!("{line} --cells-only"));
    }
    assert_refused(&scratch, &format!("run {} -o out.cells", super::ENDLESS), "--cells-only");
}

#[test]
fn text_around_the_cells_is_kept() {
    let scratch = Scratch::new();
    scratch
        .write("in.rle", "Found today:\nx = 3, y = 1, fps = 20\n3o!\n#C [[ THEME 6 ]]\nEnjoy.\n");
    for file in ["out.rle", "out.mc"] {
        scratch.ok(&format!("edit in.rle -o {file}"));
        let text = scratch.text(file);
        for kept in ["Found today:", "fps = 20", "#C [[ THEME 6 ]]", "Enjoy."] {
            assert!(text.contains(kept), "{kept} is not in {text}");
        }
    }
}

#[test]
fn each_line_of_a_list_reads_back_whole() {
    let scratch = Scratch::new();
    for options in ["", "--rule B36/S23:T20,9", "--rule LifeHistory", "--rule /2/3"] {
        let line = scratch.ok(&format!("run glider -g 7 {options} --each -o -"));
        scratch.write("list.txt", &line);
        let expected = scratch.state(&format!("glider -g 7 {options}"));
        assert_eq!(scratch.state("list.txt --each"), expected, "{line}");
        assert_eq!(scratch.state("list.txt"), expected, "{line}");
    }
}

#[test]
fn the_smallest_lists_and_matrices_read_back() {
    let scratch = Scratch::new();
    for (cells, file) in ["o!", "2o$o!", "o$bo!"]
        .map(|it| ["a.json", "a.matrix", "a.csv"].map(|file| (it, file)))
        .concat()
    {
        scratch.ok(&format!("run '{cells}' -o {file}"));
        assert_eq!(scratch.out(&format!("diff '{cells}' {file}")), "same");
    }
}
