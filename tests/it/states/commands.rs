//! The command line under rules of many states.

use std::fs;

use serde_json::json;

use super::files::zip_of;
use super::{CLOCK, FUSE};
use crate::harness::{Outcome, Scratch};

fn with_clock() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("clock.rle", CLOCK);
    scratch
}

#[test]
fn cells_are_counted_read_and_set_by_state() {
    let scratch = with_clock();
    assert_eq!(
        scratch.out("population clock.rle -g 10^30+5 --by-state"),
        "state,population\n1,2\n2,2\n3,12"
    );
    assert_eq!(scratch.out("population clock.rle --state 3 --rect 0,0,3,3"), "3");
    assert_eq!(
        scratch.json("population clock.rle --by-state")["by_state"],
        json!({"1": "1", "2": "1", "3": "14"})
    );
    assert_eq!(scratch.out("cell clock.rle 1,0"), "2");
    assert_eq!(scratch.json("cell clock.rle -1,-2 --set -1,-2=3")["state"], 3);
    assert_eq!(scratch.json("run clock.rle")["states"], 4);
    assert_eq!(scratch.out("show clock.rle --style matrix --rect 0,0,4,1"), "[0, 2, 1, 3]");
    assert!(scratch.out("show clock.rle --style ascii").starts_with(".2O33......."));
    assert!(scratch.refusal("cell clock.rle 0,0 --set 0,0=4").contains("only states 0 to 3"));
    assert!(scratch.refusal("population glider --state 2").contains("1 to 1"));
}

#[test]
fn a_difference_of_state_is_a_difference() {
    let scratch = with_clock();
    let diff = scratch.run("diff clock.rle clock.rle -g 1 --json").json(1);
    assert_eq!((&diff["only_in_a"], &diff["in_other_states"]), (&json!("0"), &json!("3")));
    assert_eq!(diff["cell"]["states"], json!([3, 2]));
    assert_eq!(scratch.out("diff clock.rle clock.rle --rule WireWorld:T0,0"), "same");
}

#[test]
fn a_pasted_piece_replaces_what_is_there() {
    let scratch = with_clock();
    assert!(scratch.out("edit clock.rle --paste '2o!@7,1'").ends_with("C4.2C2A3C$.4C!"));
    assert!(scratch.refusal("edit glider --paste clock.rle@9,9").contains("different rules"));
}

#[test]
fn a_question_about_another_programs_file_is_about_its_live_cells() {
    let scratch = Scratch::new();
    assert_eq!(scratch.out("population blinker --rule LifeHistory -g 1"), "5");
    assert_eq!(scratch.out("population blinker --rule LifeHistory -g 1 --no-marks"), "3");
    assert_eq!(scratch.state("blinker -g 1 --marks"), scratch.state("blinker -g 1"));
    scratch.write("marked.rle", "x = 3, y = 3, rule = LifeHistory\n.A$BAB$.A!");
    let counted = scratch.run("population marked.rle");
    assert!(counted.out == "3\n" && counted.err.contains("--marks"), "{counted:?}");
    assert_eq!(scratch.out("population marked.rle --marks --state 2"), "2");
}

#[test]
fn a_rule_file_is_looked_for_in_order() {
    let scratch = Scratch::new();
    let with_states = |states: u8| {
        FUSE.replace("Fuse", "WireWorld").replace("n_states:3", &format!("n_states:{states}"))
    };
    let pattern = "x = 1, y = 1, rule = WireWorld\nA!\n";
    for folder in ["given", "listed", "own"] {
        fs::create_dir(scratch.path(folder)).unwrap();
    }
    let states = |file: &str| {
        let mut command = scratch.command(&format!("run {file} --rules given --json"));
        command.env("LIFEJUMP_RULES", scratch.path("listed"));
        Outcome::of(command, "").json(0)["states"].clone()
    };
    scratch.write("own/a.rle", pattern);
    scratch.write("given/WireWorld.rule", "@RULE WireWorld\n@COLORS\n1 1 2 3\n");
    assert_eq!(states("own/a.rle"), 4);
    scratch.ok("render own/a.rle --rules given -o a.svg");
    assert!(scratch.text("a.svg").contains("#010203"));
    for (folder, count) in [("own", 5), ("listed", 6), ("given", 7)] {
        scratch.write(&format!("{folder}/WireWorld.rule"), with_states(count));
        assert_eq!(states("own/a.rle"), count);
    }
    scratch.write("own/a.rle", format!("{pattern}{}", with_states(8)));
    scratch.write(
        "b.zip",
        zip_of(&[("a.rle", pattern), ("b.rle", pattern), ("WireWorld.rule", &with_states(9))]),
    );
    assert_eq!([states("own/a.rle"), states("b.zip:b.rle")], [8, 9]);
}

#[test]
fn a_checkpoint_resumes_without_its_rule_file() {
    let scratch = Scratch::new();
    // Its name is that of another rule, which must not take its place.
    scratch.write("Life.rule", FUSE);
    let whole = scratch.state("'B99A!' --rule Life.rule:T200,1 --to 70");
    scratch.ok("run 'B99A!' --rule Life.rule:T200,1 -g 30 --checkpoint state.mc");
    fs::remove_file(scratch.path("Life.rule")).unwrap();
    assert_eq!(scratch.state("state.mc --to 70"), whole);
    assert_eq!(whole[1], "30");
}

#[test]
fn a_rule_file_may_have_its_extension_in_capitals() {
    let scratch = Scratch::new();
    fs::create_dir(scratch.path("dir")).unwrap();
    scratch.write("dir/Fuse.RULE", FUSE);
    let pattern = "x = 100, y = 1, rule = Fuse\nB99A!";
    scratch.write("a.zip", zip_of(&[("a.rle", pattern), ("Fuse.RULE", FUSE)]));
    for words in ["'B99A!' --rule dir/Fuse.RULE", "'B99A!' --rule dir/Fuse.RULE:T200,1", "a.zip"] {
        assert_eq!(scratch.state(&format!("{words} -g 70"))[1], "30", "{words}");
    }
}

#[test]
fn engines_are_compared_under_the_same_rule() {
    let scratch = with_clock();
    scratch.write("Fuse.rule", FUSE);
    let patterns = [
        "clock.rle",
        "'B99A!' --rule Fuse.rule",
        "acorn --rule LifeHistory --marks",
        "acorn --rule 23/3/3",
        "'MIIM!' --rule JvN29",
    ];
    for pattern in patterns {
        let report = scratch.json(&format!("compare {pattern} -g 50"));
        let engines = report["engines"].as_array().unwrap();
        assert!(
            engines
                .iter()
                .all(|engine| engine["digest"] == scratch.state(&format!("{pattern} -g 50"))[5]),
            "{report}"
        );
    }
}

#[test]
fn pictures_are_in_the_colours_of_the_rule() {
    let scratch = with_clock();
    scratch.ok("render clock.rle --rect 0,0,4,1 --size 4x1 -o clock.png");
    let mut reader =
        png::Decoder::new(std::io::Cursor::new(scratch.read("clock.png"))).read_info().unwrap();
    let mut pixels = [0; 4];
    reader.next_frame(&mut pixels).unwrap();
    let palette = reader.info().palette.as_ref().unwrap().as_chunks::<3>().0;
    assert_eq!(
        pixels.map(|index| palette[usize::from(index)]),
        [[48; 3], [255; 3], [0, 128, 255], [255, 128, 0]]
    );
}
