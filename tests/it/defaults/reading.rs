//! A file with one meaning is read. One with two is refused, unless `--lenient` takes the likelier.

use std::io::{Cursor, Write};

use super::{assert_refused, cross, replicator};
use crate::harness::{Scratch, out};

fn zip(members: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_doubtful_file_is_refused_until_a_guess_is_allowed() {
    let scratch = Scratch::new();
    for (text, cause, guess) in [
        (&*replicator("x = 5, y = 5, rules = B36/S23"), "line 1", "12"),
        (&replicator("#R NoSuchLife\nx = 5, y = 5"), "line 1", "12"),
        (&(replicator("x = 5, y = 5") + &cross("Unused")), "Unused", "12"),
        ("x = 4, y = 2\n4o$2o", "truncated", "6"),
        ("x = 4, y = 1, rule = B3/S23\nA.BA!\n", "line 2", "2"),
        ("7,l\n2,3\n4,5\n", "line 1", "2"),
    ] {
        scratch.write("in", text);
        assert_refused(&scratch, "population in", cause);
        assert_refused(&scratch, "edit in -o in.rle", "--lenient");
        let outcome = scratch.run("population in --lenient");
        assert!(outcome.err.contains("warning"), "{text}");
        assert_eq!(outcome.expect(0).trim(), guess, "{text}");
    }
}

#[test]
fn a_file_with_one_meaning_is_read_without_a_word() {
    let scratch = Scratch::new();
    for (text, generations, population) in [
        (&*replicator("#R HighLife\nx = 5, y = 5"), 12, "24"),
        (&replicator("#R 23/36\nx = 5, y = 5"), 12, "24"),
        (&replicator("#R -2 -2\nx = 5, y = 5"), 12, "32"),
        ("x = 4, y = 2\n4o$2o\n", 0, "6"),
        ("4o$2o", 0, "6"),
        ("x = 3, y = 1\nOBO!\n", 0, "2"),
        ("across,down\n2,3\n4,5\n", 0, "2"),
        (
            "#MCell 4.00\n#GAME Rules table\n#RULE 1,0,0,0,0,0,1,0,0,0,0,0,0,0,0,1,1\n#L 4A\n",
            2,
            "6",
        ),
        // A stock of two leaves, of which the root uses one.
        ("[M2]\n***$\n**$**$\n4 2 0 0 0\n4 1 0 0 0\n5 0 4 4 0\n", 0, "6"),
    ] {
        scratch.write("in", text);
        let outcome = scratch.run(&format!("population in -g {generations}"));
        assert_eq!(outcome.err, "", "{text}");
        assert_eq!(outcome.expect(0).trim(), population, "{text}");
    }
}

#[test]
fn a_second_pattern_is_never_dropped_unasked() {
    let scratch = Scratch::new();
    let far = format!("{}x = 2, y = 2\n2o$2o!\n", "#C Padding.\n".repeat(20_000));
    for second in ["x = 2, y = 2\n2o$2o!\n", "2o$2o!\n", &far] {
        scratch.write("two.rle", format!("x = 3, y = 1\n3o!\n{second}"));
        assert_refused(&scratch, "edit two.rle -o two.rle", "--first");
        assert_refused(&scratch, "population two.rle", "--each");
        assert_eq!(scratch.out("population two.rle --first"), "3");
        assert_eq!(scratch.out("population two.rle --each"), "3\n4");
    }
    scratch.write("list.txt", "3o! a blinker #2\n2o$2o! 50%\n");
    assert_eq!(scratch.out("population list.txt --each"), "3\n4");
}

#[test]
fn a_pattern_that_the_comments_quote_is_kept_as_a_comment() {
    let scratch = Scratch::new();
    let text =
        "x = 3, y = 2\n3o$o!\n\n#C A generation later it is like this:\nx = 2, y = 3\nbo$2o$\no!\n";
    scratch.write("in.rle", text);
    scratch.ok("edit in.rle -o in.rle");
    assert_eq!(scratch.out("population in.rle"), "4");
    assert!(scratch.text("in.rle").contains("#C x = 2, y = 3\n#C bo$2o$\n#C o!\n"));
    for list in [format!("#C The first:\n{text}"), format!("{text}2o$2o!\n")] {
        scratch.write("in.rle", list);
        assert_refused(&scratch, "population in.rle", "several patterns");
    }
}

#[test]
fn a_zip_tells_its_patterns_by_their_content() {
    let scratch = Scratch::new();
    scratch
        .write("a.zip", zip(&[("README", "Open the other one."), ("ship.txt", ".O\n..O\nOOO\n")]));
    assert_eq!(scratch.out("population a.zip"), "5");
    let table = cross("Cross").split_once("@TABLE\n").unwrap().1.to_owned();
    let pattern = "x = 1, y = 1, rule = Cross\no!\n";
    scratch.write("b.zip", zip(&[("Cross.table", &table), ("one.rle", pattern)]));
    assert_eq!(scratch.out("population b.zip -g 1"), "5");
}

#[test]
fn mcells_prefixes_and_gollys_timelines_are_read_as_golly_reads_them() {
    let scratch = Scratch::new();
    scratch.write("a.mcl", "#MCell 4.00\n#GAME Life\n#RULE 23/3\n#L 2aC.bA\n");
    assert_eq!(scratch.out("population a.mcl"), "3");
    let frames = "***$\n4 1 0 0 0\n#FRAME 0 2\n#FRAME 1 2\n**$**$\n4 3 0 0 0\n#FRAME 2 4\n";
    scratch.write("a.mc", format!("[M2] (golly 3.3)\n#R B3/S23\n#G 5\n#FRAMES 3 5 10^2\n{frames}"));
    assert_eq!(scratch.state("a.mc")[..2], ["205", "4"]);
}

#[test]
fn an_apgcode_has_a_layer_for_each_bit_of_a_state() {
    let text = out("run xq1_3_03 --rule /2/3 -o -");
    assert!(text.ends_with("\nAB$AB!"), "{text}");
}
