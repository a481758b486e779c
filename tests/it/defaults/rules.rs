//! The rule that the user supplied is the rule that runs.

use super::{assert_refused, cross};
use crate::harness::Scratch;

#[test]
fn a_rule_file_goes_before_a_nickname() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("rules")).unwrap();
    for name in ["Maze", "Seeds", "Life", "WireWorld", "StarWars"] {
        let pattern = format!("x = 1, y = 1, rule = {name}\no!\n");
        scratch.write("bare.rle", &pattern);
        scratch.write("whole.rle", pattern + &cross(name));
        scratch.write(&format!("rules/{name}.rule"), cross(name));
        assert_ne!(scratch.out("population bare.rle -g 1"), "5");
        assert_eq!(scratch.out("population whole.rle -g 1"), "5");
        assert_eq!(scratch.out("population bare.rle -g 1 --rules rules"), "5");
        for saved in ["saved.rle", "saved.mc"] {
            scratch.ok(&format!("run bare.rle --rules rules -o {saved}"));
            assert_eq!(scratch.out(&format!("population {saved} -g 1")), "5");
        }
        scratch.write(&format!("{name}.rule"), cross(name));
        assert_eq!(scratch.out("population bare.rle -g 1"), "5");
    }
}

#[test]
fn a_name_matches_exactly() {
    let scratch = Scratch::new();
    for name in ["Conway--", "Life-", "_Maze", "Hig-hLife"] {
        assert_refused(&scratch, &format!("population o! --rule {name}"), "unknown name");
        scratch.write(&format!("{name}.rule"), cross(name));
        assert_eq!(scratch.out(&format!("population o! --rule {name} -g 1")), "5");
    }
    assert_eq!(scratch.state("o! --rule High-Life")[2], "B36/S23");
    assert_eq!(scratch.state("o! --rule B2-/S")[2], "B2/S");
}

#[test]
fn a_copy_of_the_rule_that_another_program_kept_comes_last() {
    let scratch = Scratch::new();
    let idle = cross("Cross").replace("010001", "");
    scratch.write("in.rle", format!("x = 1, y = 1, rule = Cross\no!\n{idle}"));
    scratch.ok("run in.rle -o ours.mc");
    scratch.write("theirs.mc", scratch.text("ours.mc").replace("(lifejump)", "(golly 4.3)"));
    assert_eq!(scratch.out("population theirs.mc -g 1"), "1");
    scratch.write("Cross.rule", cross("Cross"));
    assert_eq!(scratch.out("population theirs.mc -g 1"), "5");
    assert_eq!(scratch.out("population ours.mc -g 1"), "1");
}

#[test]
fn a_table_is_read_as_golly_reads_it() {
    let (scratch, clean) = (Scratch::new(), cross("Cross"));
    for text in [
        clean.replace("@TABLE", "@TABLE is explained here.\nn_states:2\n@TABLE"),
        clean.replace(":2", ":2 states").replace("010001", "0,1,0,0,0,1;"),
        clean.replace("rotate4", "none") + "symmetries:rotate4\n",
    ] {
        scratch.write("Cross.rule", &text);
        assert_eq!(scratch.out("population o! --rule Cross -g 1"), "5", "{text}");
    }
}

#[test]
fn the_older_kinds_of_rule_file_are_found_too() {
    let scratch = Scratch::new();
    scratch.write("Cross.table", cross("Cross").split_once("@TABLE\n").unwrap().1);
    let nodes = "1 0 0\n2 0 0\n3 1 1\n4 2 2\n5 3 3\n";
    scratch.write("Dies.tree", format!("num_states=2\nnum_neighbors=4\nnum_nodes=5\n{nodes}"));
    for (rule, population) in
        [("Cross", "5"), ("Cross.table", "5"), ("Dies", "0"), ("Dies.tree", "0")]
    {
        assert_eq!(scratch.out(&format!("population o! --rule {rule} -g 1")), population);
    }
}
