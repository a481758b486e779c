//! What `PATTERN` means, and the options that every evolving command shares.

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::harness::{Outcome, Scratch, json, out};

#[test]
fn a_pattern_can_be_given_in_every_way() {
    let scratch = Scratch::new();
    let glider = scratch.state("glider");
    scratch.write("a file.rle", "x = 3, y = 3\nbo$2bo$3o!\n");
    for pattern in ["'a file.rle'", "GLIDER", "'bo$2bo$3o!'", "'bo$2bo$3o'"] {
        assert_eq!(scratch.state(pattern), glider, "{pattern}");
    }
    assert_eq!(scratch.feed("population - -g 4", ".O.\n..O\nOOO\n").out, "5\n");
    assert_eq!(scratch.out("population xq4_153 -g 100"), "5");
}

#[test]
fn a_file_hides_a_built_in_name_but_a_directory_does_not() {
    let scratch = Scratch::new();
    scratch.write("glider", "2o$2o!");
    std::fs::create_dir(scratch.path("acorn")).unwrap();
    assert_eq!(scratch.out("population glider"), "4");
    assert_eq!(scratch.out("population acorn"), "7");
}

#[test]
fn a_soup_is_fixed_by_its_size_seed_and_density() {
    let scratch = Scratch::new();
    assert_eq!(scratch.state("soup:20x10"), scratch.state("soup:20x10:0:0.5"));
    assert_ne!(scratch.state("soup:20x10:1"), scratch.state("soup:20x10:2"));
    assert_eq!(scratch.out("population soup:20x10:7:1"), "200");
    assert_eq!(scratch.json("run soup:8x8 --rule B36/S23:T8,8")["grid"], "T8,8");
}

#[test]
fn the_json_report_has_its_keys() {
    let report = json("run diehard -g 130 --engine hashlife --kernel portable --threads 1");
    let keys: BTreeSet<_> = report.as_object().unwrap().keys().map(String::as_str).collect();
    let expected =
        "generation population rule states grid bbox digest engine kernel threads seconds complete";
    assert_eq!(keys, expected.split(' ').collect());
    let values =
        ["generation", "population", "rule", "grid", "bbox", "engine", "kernel", "threads"];
    assert_eq!(
        values.iter().map(|key| report[key].clone()).collect::<Value>(),
        json!(["130", "0", "B3/S23", null, null, "hashlife", "portable", 1])
    );
    assert!(report["seconds"].is_f64() && report["complete"] == true);
}

#[test]
fn to_counts_the_generation_in_the_file_and_g_adds_to_it() {
    let scratch = Scratch::new();
    let unbroken = scratch.state("acorn -g 1000");
    for file in ["half.rle", "half.mc.gz"] {
        scratch.out(&format!("run acorn -g 400 -o {file}"));
        assert_eq!(scratch.state(&format!("{file} --to 1000")), unbroken);
        assert_eq!(scratch.state(&format!("{file} -g 600")), unbroken);
    }
    let piped = scratch.feed("run - --to 1000 -o end.mc", &scratch.out("run acorn -g 400 -o -"));
    assert_eq!((piped.status, scratch.state("end.mc")), (Some(0), unbroken));
}

#[test]
fn changes_to_cells_apply_in_order_and_wrap_on_a_torus() {
    assert_eq!(out("cell empty -1,-2 --set -1,-2 --clear -1,-2"), "0");
    assert_eq!(out("cell empty -1,-2 --clear -1,-2 --set -1,-2"), "1");
    assert_eq!(out("cell empty 0,0 --toggle 0,0 --clear 0,0 --toggle 0,0"), "1");
    assert_eq!(out("cell empty 0,0 --toggle 0,0 --set 0,0 --toggle 0,0"), "0");
    assert_eq!(out("cell empty 9,3 --torus 10x5 --set -1,-2"), "1");
}

#[test]
fn cells_meet_across_the_edge_of_a_torus_but_not_of_a_fold() {
    assert_eq!(out("population '3o!' --torus 3 -g 1"), "9");
    assert_eq!(out("population '3o!' --fold 3x3 -g 1"), "3");
    let (torus, fold) = ("glider --torus 10x10 -g 2^64", "glider --fold 10x10 -g 2^64");
    let (torus, fold) = (json(&format!("run {torus}")), json(&format!("run {fold}")));
    assert_eq!(torus["digest"], fold["digest"], "a lone glider never meets itself");
    assert_eq!((&torus["grid"], &fold["grid"]), (&json!("T10,10"), &Value::Null));
}

#[test]
fn the_rule_can_be_replaced() {
    assert_eq!(out("population replicator -g 12"), "24");
    assert_ne!(out("population replicator -g 12 --rule Life"), "24");
    assert_eq!(json("run glider --rule 23/36")["rule"], "B36/S23");
}

#[test]
fn a_live_background_is_said_to_be_so() {
    let scratch = Scratch::new();
    assert_eq!(scratch.json("run glider --rule B03/S23 -g 1")["background"], "alive");
    assert_eq!(scratch.json("cell glider 9,9 --rule B03/S23 -g 2")["background"], "dead");
    assert!(scratch.out("run glider --rule B03/S23 -g 1").contains("live background"));

    let finite = scratch.run("population empty --torus 4x5 --rule B03/S23 -g 1");
    assert_eq!((finite.out.as_str(), finite.err.as_str()), ("20\n", ""));
}

#[test]
fn the_kernel_can_come_from_the_environment() {
    let scratch = Scratch::new();
    let mut command = scratch.command("run glider -g 4 --json");
    let outcome = Outcome::from(command.env("LIFEJUMP_KERNEL", "portable").output().unwrap());
    assert!(outcome.out.contains(r#""kernel":"portable""#), "{outcome:?}");
    assert!(command.env("LIFEJUMP_KERNEL", "").output().unwrap().status.success());
}

#[test]
fn statistics_and_verification_are_reported() {
    let scratch = Scratch::new();
    let outcome = scratch.run("population acorn -g 5206 --stats");
    assert!(outcome.out == "633\n" && outcome.err.contains("collections"), "{outcome:?}");
    assert!(scratch.out("run acorn -g 300 --verify").contains("\nverified"));
    assert_eq!(scratch.state("acorn -g 300 --verify"), scratch.state("acorn -g 300"));
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let scratch = Scratch::new();
    for line in ["series glider -g 10^30 --every 1", "run soup:2048x2048 -o -"] {
        let mut command = scratch.command(line);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
        let outcome = Outcome::from(child.wait_with_output().unwrap());
        assert_eq!((outcome.status, outcome.err.as_str()), (Some(0), ""), "{line}");
    }
}

#[test]
fn completions_and_manual_pages_know_the_options() {
    let scratch = Scratch::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(scratch.out(&format!("completions {shell}")).contains("checkpoint-every"));
        assert!(scratch.out(&format!("completions {shell}")).contains("avx512"));
    }
    assert!(scratch.out("man").contains(".TH lifejump 1"));
    assert_eq!(scratch.run("man --directory pages").status, Some(0));
    let page = std::fs::read_to_string(scratch.path("pages/lifejump-series.1")).unwrap();
    assert!(page.contains("doubling"));
}

#[test]
fn json_escapes_all_that_could_steer_a_terminal() {
    let (scratch, name) = (Scratch::new(), "é\u{9b}\u{202e}\u{7f}");
    scratch.write(name, "3o!");
    for line in ["analyze --json", "analyze glider"] {
        let text = scratch.run_with(line, &[name]).expect(0);
        assert!(text.contains(r#""é\u009b\u202e\u007f""#), "{text}");
    }
}

#[test]
fn short_help_leads_with_the_options_of_the_command_itself() {
    for (command, own) in [("run", "--verify"), ("edit", "--metafy"), ("analyze", "--period")] {
        let help = Scratch::new().ok(&format!("{command} -h"));
        assert!(help.find(own).unwrap() < help.find("--rule").unwrap(), "{help}");
        assert!(help.find("--rule") < help.find("--quiet") && !help.contains("--kernel"), "{help}");
    }
}

#[test]
fn our_own_files_agree_on_a_grid() {
    let (scratch, grid) = (Scratch::new(), "--rule B3/S23:P100,100 -g 1000");
    for file in ["gun.rle", "gun.mc", "gun.lif"] {
        scratch.ok(&format!("run gosper-gun -o {file}"));
        let outcome = scratch.run(&format!("population {file} {grid}"));
        assert_eq!((outcome.out.as_str(), outcome.err.as_str()), ("63\n", ""));
    }
}
