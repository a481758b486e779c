use super::column;
use crate::harness::Scratch;

#[test]
fn the_built_in_engines_agree_on_the_r_pentomino() {
    let scratch = Scratch::new();
    let words = "compare r-pentomino -g 1103 --engines hashlife,stream,direct,hashlife:portable:1";
    let report = scratch.run_with(words, &["--json"]).json(0);
    assert_eq!(report["agree"], true);
    assert_eq!(column(&report, "population"), ["116"; 4]);
    assert_eq!(column(&report, "engine"), ["hashlife", "stream", "direct", "hashlife"]);
    let digest = &scratch.run("run r-pentomino -g 1103 --json").json(0)["digest"];
    assert_eq!(column(&report, "digest"), [digest; 4]);
    assert!(column(&report, "relative").iter().any(|&relative| relative == 1.0));
    assert_eq!(scratch.files(), [""; 0]);
}

#[test]
fn rules_grids_and_starting_generations_reach_every_engine() {
    let scratch = Scratch::new();
    scratch.ok("run soup:12x12 --rule B013/S23 -g 3 -o odd.rle");
    for start in ["odd.rle --to 30", "glider --torus 7x9 -g 99", "acorn -g 99 --fold 10"] {
        let report = scratch.run(&format!("compare {start} --engines hashlife,direct --json"));
        let alone = scratch.run(&format!("run {start} --json")).json(0);
        let report = report.json(0);
        assert_eq!(column(&report, "digest"), [&alone["digest"]; 2], "{start}");
        assert_eq!(report["generation"], alone["generation"]);
    }
}

#[test]
fn several_runs_give_their_median() {
    let words = "compare glider -g 4 --engines hashlife,direct --runs 3 --json";
    let engine = &Scratch::new().run(words).json(0)["engines"][0];
    assert_eq!(engine["runs"].as_array().unwrap().len(), 3);
    assert_eq!(engine["seconds"], engine["runs"][1]);
}

#[test]
fn an_engine_that_times_out_never_agrees() {
    let scratch = Scratch::new();
    let words = "compare glider -g 10^100 --timeout 1.5s --json --engines";
    let report = scratch.run_with(words, &["direct,hashlife"]).json(3);
    assert_eq!(report["agree"], false);
    assert_eq!(column(&report, "status"), ["timed-out", "alone"]);

    let report = scratch.run_with(words, &["direct,hashlife,stream"]).json(0);
    assert_eq!(column(&report, "status"), ["timed-out", "agrees", "agrees"]);
}

#[test]
fn one_engine_is_not_agreement() {
    Scratch::new().run("compare glider --engines hashlife").expect_refusal("two different engines");
}

#[cfg(target_os = "linux")]
#[test]
fn each_engine_is_weighed_on_its_own() {
    let words = "compare soup:700x700 -g 2 --engines direct,hashlife --json";
    let report = Scratch::new().run(words).json(0);
    let peaks: Vec<_> =
        column(&report, "peak_memory").iter().map(|it| it.as_u64().unwrap()).collect();
    // A hash map of half a million cells, and then 500 leaves.
    assert!(peaks[0] > peaks[1] + (8 << 20) && peaks[1] > 1 << 20, "{peaks:?}");
}

#[test]
fn bad_engines_are_refused_before_any_runs() {
    let scratch = Scratch::new();
    let refused =
        |options: &[&str], cause| scratch.run_with("compare glider", options).expect_refusal(cause);
    refused(&["--engines", "hashlife,quicklife"], "'quicklife' is not");
    refused(&["--engines", "hashlife:0"], "threads");
    refused(&["--engines", "hashlife:mmx"], "mmx");
    refused(&["--engines", "direct,direct"], "--runs");
    refused(&["--engine", "direct"], "--engines");
    refused(&["--with", "life {input}"], "NAME=");
    refused(&["--with", "a=life {input} {output}"], "{generations}");
    refused(&["--with", "a=life '{input} {generations} {output}"], "quote");
    refused(&["--with", "a=no-such-life {input} {generations} {output}"], "no-such-life");
}
