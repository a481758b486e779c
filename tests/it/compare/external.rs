//! `--with`, on engines that are shell scripts around `lifejump` itself.

use std::{fs, thread};

use nix::sys::signal::Signal;
use serde_json::json;

use super::column;
use crate::harness::{BINARY, Scratch, TIMEOUT};

/// The value of `--with` for a script that gets the input, the count and the output as `$1` to `$3`.
fn engine(scratch: &Scratch, name: &str, script: &str) -> String {
    let script = script.replace("lifejump", &format!("'{BINARY}'"));
    scratch.write("engine.sh", script);
    format!("{name}=sh engine.sh {{input}} {{generations}} {{output}}")
}

const HONEST: &str = r#"lifejump run "$1" -g "$2" -o "$3""#;

#[test]
fn any_program_can_take_part_in_either_format_and_by_powers_of_two() {
    let scratch = Scratch::new();
    let with = engine(&scratch, "mine", HONEST);
    let by_bits = with.replace("{generations}", "2^{log2}").replace("put}", "put.rle}");
    for with in [with, by_bits] {
        let report = scratch.run_with("compare acorn -g 1000 --json --with", &[&with]).json(0);
        assert_eq!(column(&report, "name"), ["hashlife", "mine"]);
        assert_eq!(column(&report, "status"), ["agrees"; 2]);
    }
}

#[test]
fn a_wrong_engine_is_traced_to_its_first_wrong_generation_and_cell() {
    let scratch = Scratch::new();
    let adds_a_cell = format!(
        r#"{HONEST}; if [ "$2" -ge 37 ]; then lifejump edit "$3" --set -900,"$2" -o "$3"; fi"#
    );
    let with = engine(&scratch, "wrong", &adds_a_cell);
    let words = "compare acorn -g 1000 --engines wrong,hashlife,direct --json --with";
    let report = scratch.run_with(words, &[&with]).json(1);
    assert_eq!(report["agree"], false);
    assert_eq!(column(&report, "status"), ["differs", "agrees", "agrees"]);
    assert_eq!(
        report["mismatch"],
        json!({
            "generation": "37", "last_agreed": "36", "exact": true,
            "x": "-900", "y": "37", "alive_in": "wrong", "dead_in": "hashlife",
        })
    );
}

#[test]
fn the_right_cells_in_the_wrong_place_do_not_agree() {
    let scratch = Scratch::new();
    let with = engine(&scratch, "off", r#"lifejump edit "$1" -g "$2" --shift 0,1 -o "$3""#);
    let text = scratch.run_with("compare glider -g 2^70 --with", &[&with]).expect(1);
    assert!(text.contains("differ, first at generation 0: the cell (1,0)"), "{text}");
}

#[test]
fn a_program_that_fails_is_shown_with_its_reason() {
    let scratch = Scratch::new();
    for (script, reason) in [
        ("echo no licence >&2; exit 7", "no licence (exit status: 7)"),
        ("true", "wrote no result"),
        (r#"echo '<html>' > "$3""#, "cannot be read"),
    ] {
        let with = engine(&scratch, "broken", script);
        let words = "compare glider -g 4 --engines hashlife,direct --json --with";
        let broken = &scratch.run_with(words, &[&with]).json(2)["engines"][2];
        assert_eq!(broken["status"], "failed");
        assert!(broken["error"].as_str().unwrap().contains(reason), "{broken}");
    }
}

#[test]
fn names_stay_text_in_a_terminal_and_in_markdown() {
    let scratch = Scratch::new();
    let with = engine(&scratch, "a|<b>\x1b", HONEST);
    let text = scratch.run_with("compare glider -g 4 --with", &[&with]).expect(0);
    assert!(text.contains(r"a|<b>\u{1b}"), "{text}");
    let markdown = scratch.run_with("compare glider -g 4 --markdown --with", &[&with]).expect(0);
    assert!(markdown.contains(r"| a\|\<b\>\\u{1b} |"), "{markdown}");
}

/// An engine that never ends, and whose own child keeps a file open for as long as it lives.
const ENDLESS: &str = "sleep 600 > pipe & wait";

#[test]
fn no_process_or_file_outlives_a_timeout_or_a_signal() {
    for (timeout, signal, status) in [("1s", None, 3), ("5m", Some(Signal::SIGTERM), 143)] {
        let scratch = Scratch::new();
        let (with, pipe) = (engine(&scratch, "endless", ENDLESS), scratch.path("pipe"));
        assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
        let line = format!("compare glider --timeout {timeout} --with '{with}'");
        let mut compare = scratch.spawn(&line);

        // Opening the pipe waits for the sleeper to start, and reading it for the sleeper to end.
        let (sender, news) = std::sync::mpsc::channel();
        thread::spawn(move || {
            let mut pipe = fs::File::open(pipe).unwrap();
            sender.send("started").unwrap();
            std::io::copy(&mut pipe, &mut std::io::sink()).unwrap();
            sender.send("ended").unwrap();
        });
        assert_eq!(news.recv_timeout(TIMEOUT), Ok("started"));
        if let Some(signal) = signal {
            compare.signal(signal);
        }
        assert_eq!(compare.child().wait().unwrap().code(), Some(status));
        assert_eq!(news.recv_timeout(TIMEOUT), Ok("ended"));
        assert_eq!(scratch.files().len(), 2, "{:?}", scratch.files());
    }
}

#[test]
fn a_result_that_is_over_the_memory_limit_is_not_the_fault_of_its_engine() {
    let scratch = Scratch::new();
    let with = engine(&scratch, "large", r#"lifejump run soup:8000x8000 -o "$3""#);
    scratch.run_with("compare glider --memory 16MiB --with", &[&with]).expect(3);
}

#[test]
fn a_program_can_take_its_pattern_in_any_format_that_keeps_the_cells_as_they_lie() {
    let scratch = Scratch::new();
    let on_a_torus = engine(&scratch, "mine", &format!("{HONEST} --torus 20x9 --cells-only"));
    for ending in ["cells", "matrix", "csv", "json", "lif"] {
        let with = on_a_torus.replace("put}", &format!("put.{ending}}}"));
        scratch.run_with("compare acorn --torus 20x9 -g 50 --with", &[&with]).expect(0);
    }
    scratch.ok("run acorn -g 30 -o moved.rle");
    let with = engine(&scratch, "mine", HONEST).replace("{input}", "{input.cells}");
    scratch.run_with("compare moved.rle -g 50 --with", &[&with]).expect(0);
}

#[test]
fn a_count_too_long_for_a_command_line_still_reaches_the_built_in_engines() {
    let scratch = Scratch::new();
    let with = engine(&scratch, "mine", HONEST);
    let words = "compare blinker -g 2^470000 --engines auto:1,auto:2 --json --with";
    let report = scratch.run_with(words, &[&with]).json(2);
    assert_eq!(column(&report, "status"), ["agrees", "agrees", "failed"]);
    assert!(report["engines"][2]["error"].as_str().unwrap().contains("more digits"));
}
