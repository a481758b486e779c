//! The same questions on the command line.

use std::io::{BufRead, BufReader, Write};

use serde_json::json;

use crate::harness::{Scratch, json, out};

#[test]
fn when_prints_the_generation_or_nothing() {
    let scratch = Scratch::new();
    assert_eq!(out("when gosper-gun --rect 300,270,30,30 -g 1e9"), "1130");
    assert_eq!(scratch.run("when gosper-gun --rect 300,270,30,30 -g 1129").expect(1), "");
    let never = scratch.run("when block --cell -1,-1 -g 10^30 --json").json(1);
    assert_eq!(never["generation"], json!(null));
    // A checkpoint from before the change leads to the same generation.
    scratch.run("when gosper-gun --rect 300,270,30,30 -g 1129 --checkpoint c.mc").expect(1);
    assert_eq!(scratch.out("when c.mc --rect 300,270,30,30 --to 9999"), "1130");
    assert!(scratch.refusal("when glider -g 5").contains("--rect"));
}

#[test]
fn an_envelope_is_counted_saved_and_drawn() {
    let scratch = Scratch::new();
    assert_eq!(out("population r-pentomino -g 1103 --envelope"), "8403");
    assert_eq!(out("population blinker -g 10^50 --envelope --fold 100"), "5");
    scratch.ok("run r-pentomino -g 1103 --envelope -o e.rle");
    assert_eq!(scratch.out("population e.rle"), "8403");
    assert_eq!(out("show 3o! -g 1 --envelope --style matrix"), "[0, 1, 0]\n[1, 1, 1]\n[0, 1, 0]");
    let picture = scratch.json("render glider -g 400 --envelope -o e.gif");
    assert!(picture["frames"] == 1 && picture["rect"]["width"] == "107", "{picture}");
    assert_eq!(json("run glider -g 9 --envelope --engine direct")["engine"], "hashlife");
    let stopped = scratch.run("run soup:99x99 --rule B2/S -g 1e9 --envelope --timeout 0.2 -o s.mc");
    assert!(stopped.status == Some(3) && scratch.files() == ["e.gif", "e.rle"], "{}", stopped.err);
}

#[test]
fn a_series_watches_one_place() {
    let rows = out("series glider -g 80 --every 40 --rect 10,10,5,5");
    assert_eq!(
        rows,
        "generation,population,x,y,width,height\n0,0,,,0,0\n40,5,10,10,3,3\n80,0,,,0,0"
    );
}

#[test]
fn copies_are_listed_counted_and_replaced() {
    let scratch = Scratch::new();
    scratch.ok("edit glider --paste glider@20,-7:rotate-90:+1 --paste block@9,9 -o two.rle");
    let listed = scratch.out("find two.rle glider --orientations --phases");
    assert_eq!(listed, "x,y,symmetry,phase\n20,-7,rotate-90,1\n0,0,identity,0");
    let copy = json!({"x": "9", "y": "9", "symmetry": "identity", "phase": 0});
    assert_eq!(scratch.json("find two.rle block"), copy);
    assert_eq!(
        out("find gosper-gun glider -g 30*10^40 --phases --count"),
        format!("1{}", "0".repeat(40))
    );
    assert_eq!(out("find block block --torus 9 --set 8,8 --count"), "0");
    assert_eq!(out("find AB2.BA! AB! --rule WireWorld --count"), "1");
    scratch.ok("edit two.rle --replace glider empty --orientations --phases -o left.rle");
    assert_eq!(scratch.out("population left.rle"), "4");
    assert!(scratch.refusal("edit glider --paste glider@0,0:rotate-45").contains("rotate-270"));
    assert!(scratch.refusal("find glider empty").contains("no cells"));
}

#[test]
fn each_pattern_has_a_line_and_a_bad_one_spoils_no_other() {
    let (scratch, list) =
        (Scratch::new(), "x = 3, y = 3\nb2o$2o$\nbo!\nxs4_33\n3o%!\nsoup:4x4:1..2:1\nlist\n");
    scratch.write("list", list);
    for line in ["population - --each -g 1103", "population list --each -g 1103 --threads 3"] {
        let outcome = scratch.feed(line, list);
        let lines: Vec<_> = outcome.out.lines().collect();
        assert_eq!((outcome.status, lines.len()), (Some(2), 6), "{lines:?}");
        assert_eq!([lines[0], lines[1], lines[3], lines[4]], ["116", "4", "0", "0"]);
        assert!(
            lines[2].starts_with("error: ")
                && lines[2].contains("line 5")
                && lines[5].starts_with("error: ")
        );
    }
    for (command, key, value) in
        [("run -g 1103", "population", "116"), ("analyze", "lifespan", "1103")]
    {
        let outcome = scratch.run(&format!("{command} list --each"));
        let lines: Vec<serde_json::Value> =
            outcome.out.lines().map(|line| line.parse().unwrap()).collect();
        assert!(
            lines[0][key] == value
                && lines[0]["pattern"] == "list, line 1"
                && lines[1]["pattern"] == "xs4_33"
        );
        assert!(lines.len() == 6 && lines[2]["error"].is_string());
    }
}

#[test]
fn lists_come_out_in_order_and_can_be_read_again() {
    let scratch = Scratch::new();
    let singly: Vec<_> =
        (1..=12).map(|seed| out(&format!("population hashsoup:C2_4:k_{seed} -g 300"))).collect();
    let halfway = scratch.ok("run hashsoup:C2_4:k_:1..12 --each -g 100 -o -");
    assert_eq!(
        scratch.feed("population - --each -g 200 --threads 4", &halfway).expect(0).trim(),
        singly.join("\n")
    );
    assert_eq!(
        scratch.run("population soup:16x16:1..10^15 --each -g 9 --timeout 0.2").status,
        Some(3)
    );
    assert!(scratch.refusal("population hashsoup:C1:k_:1..2").contains("range"));
}

#[test]
fn answers_come_while_the_list_is_still_open() {
    let scratch = Scratch::new();
    let mut running = scratch.spawn("population - --each -g 4 --timeout 60s");
    let mut questions = running.child().stdin.take().unwrap();
    let mut answers = BufReader::new(running.child().stdout.take().unwrap()).lines();
    for count in [1, 3, 500, 1] {
        questions.write_all("bo$2bo$3o!\n".repeat(count).as_bytes()).unwrap();
        let fives = answers.by_ref().take(count).filter(|line| line.as_ref().unwrap() == "5");
        assert_eq!(fives.count(), count);
    }
}

#[test]
fn a_total_names_a_sample_of_each_object() {
    let total = json("analyze r-pentomino block pulsar --total");
    let blocks = json!({"apgcode": "xs4_33", "name": "block", "count": 9, "sample": "r-pentomino", "samples": ["r-pentomino", "block"]});
    assert!(total["patterns"] == 3 && total["census"][0] == blocks, "{total}");
    assert_eq!(json("analyze blinker")["heat"], 4.0);
}

#[test]
fn a_scale_sets_the_size_of_a_picture() {
    let scratch = Scratch::new();
    for (scale, width, height) in [("8", 800, 320), ("3:1", 300, 120), ("1:8", 13, 5)] {
        let picture =
            scratch.json(&format!("render acorn --rect 0,0,100,40 --scale {scale} -o a.png"));
        assert!(picture["width"] == width && picture["height"] == height, "{picture}");
    }
    assert!(scratch.refusal("render acorn --scale 2:3 -o a.png").contains("N:1"));
    assert!(scratch.refusal("render acorn --scale 4000000000 -o a.png").contains("too large"));
}
