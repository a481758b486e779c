//! The bare answer is true without standard error.

use super::assert_refused;
use crate::harness::{Scratch, json, out};

#[test]
fn a_live_background_is_alive() {
    let scratch = Scratch::new();
    assert_eq!(out("cell empty 0,0 --rule B0/S -g 1"), "1");
    assert_eq!(out("cell empty 0,0 --rule B0/S -g 2"), "0");
    assert_eq!(out("cell o! 1,1 --rule B0/S -g 1"), "0");
    assert_eq!(out("population o! --rule B0/S -g 1 --rect -5,-5,10,10"), "91");
    assert_eq!(out("show o! --rule B0/S -g 1 --rect 0,0,3,1 --style matrix"), "[0, 0, 1]");
    assert_eq!(out("when empty --cell 9,9 --rule B0/S -g 9"), "1");
    scratch.run("diff empty empty --rule B0/S -g 1").expect(1);
    scratch.run("diff empty empty --rule B0/S -g 2").expect(0);
}

#[test]
fn an_endless_population_is_refused() {
    let scratch = Scratch::new();
    for line in ["population o! -g 1", "series o! -g 2 --every 1", "find o! block -g 1"] {
        assert_refused(&scratch, &format!("{line} --rule B0/S"), "--json");
    }
    assert_refused(&scratch, "population o! --rule B0/S -g 2 --envelope", "endless");
    assert_eq!(out("population o! --rule B0/S -g 2"), "1");
    let report = json("population o! --rule B0/S -g 1");
    assert_eq!([&report["population"], &report["background"]], ["9", "alive"]);
}

#[test]
fn an_engine_is_not_compared_with_itself() {
    let scratch = Scratch::new();
    let line = "compare glider --rule /2/3 -g 4 --engines hashlife,tiles";
    assert_refused(&scratch, line, "hashlife");
    assert!(scratch.ok(&format!("{line},direct")).contains("All 2 engines agree"));
}

#[test]
fn json_carries_the_warnings_even_when_quiet() {
    let report = json("run glider -g 2^40 -o far.rle -q");
    assert!(report["warnings"][0].as_str().unwrap().contains("Golly will misplace"), "{report}");
}

#[test]
fn a_usage_error_escapes_control_characters() {
    let message = Scratch::new().run_with("run glider", &["--\u{9b}\u{202e}"]).err;
    assert!(message.contains(r"\u{9b}\u{202e}") && !message.contains('\u{9b}'), "{message}");
}
