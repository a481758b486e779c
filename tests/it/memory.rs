//! `--memory` is a promise: every command stays under its cap, or stops with status 3 and a true
//! lower bound.

use std::fs::{self, File};
use std::time::Duration;

use serde_json::json;

use crate::harness::{DEBUG_CODE, Scratch, TIMEOUT};
use crate::pictures::pty::Terminal;
use crate::view::Viewer;

const CAP_MIB: u64 = 26;

/// Each command with work that would pass the cap if nothing held it back, and whether it has to
/// succeed. `tree.mc` is mostly nodes, where a soup is mostly leaves.
const COMMANDS: &[(&str, bool)] = &[
    ("run soup:1024x1024 -g 2000 -o out.mc.gz", true),
    ("run soup:1024x1024 -g 2000 --engine stream -o out.rle", true),
    ("run soup:700x700 -g 1500 --verify", true),
    ("run soup:5000x5000 -g 1 --checkpoint out.mc", true),
    ("run soup:5000x5000 -o out.rle", true),
    ("run tree.mc -g 64 --json", true),
    ("population soup:1024x1024 -g 2000 --threads 16", true),
    ("population soup:1024x1024 -g 2000 --rect 400,400,100,100", true),
    ("population soup:7000x7000 --rect 1,1,6990,6990", false),
    ("population soup:20000x20000:1:0.000001", true),
    ("population soup:4001x4001 --torus 4001x4001 -g 10 --engine direct", true),
    ("population soup:1000x1000 -g 10 --engine direct", false),
    ("population soup:8000x8000 --torus 7001x7001 --wrap", false),
    ("population soup:4000x4000 -g 3 --fold 1001x1001", true),
    ("population soup:20000x20000", false),
    ("population glider -g 7^3000", false),
    ("run soup:300x300 --rule 345/2/4 -g 300 -o out.mc", true),
    ("population soup:1500x1500 --rule 345/2/4:T1500,1500 -g 20 --by-state", true),
    ("render soup:1500x1500 --rule 345/2/4 -g 3 -o out.png", true),
    ("run soup:5000x5000 --rule /2/3 -g 2", false),
    ("cell soup:1024x1024 500,500 -g 2000", true),
    ("series soup:1024x1024 -g 2000 --every 20", true),
    ("show soup:4096x4096 --style matrix --json", true),
    ("show tree.mc -g 64", true),
    ("render soup:7000x7000 --rect 1,1,6990,6990 -o out.png", false),
    ("render soup:1024x1024 -g 2000 --frames 8 --step 50 -o out.gif", true),
    ("render soup:2000x2000 --size 4000x4000 -o out.png", false),
    ("analyze soup:4000x4000 -g 64", false),
    ("analyze tree.mc -g 64", false),
    ("analyze soup:16x16:1..200 --threads 16", true),
    ("analyze hashsoup:C1:k_abc:1..6 --rule 345/2/4 --total --threads 16", false),
    ("diff soup:5000x5000:1 soup:5000x5000:2 -g 2 --up-to symmetry", false),
    ("diff tree.mc tree.mc -g 16 --up-to shift", false),
    ("edit soup:6000x6000:1 --xor soup:6000x6000:2 -o out.mc", false),
    ("edit soup:4000x4000 --rotate 90 --shift 5,7 -o out.mc", true),
    ("edit soup:300x300 --tile 90x90@301,301 -o out.mc", false),
    ("when soup:1024x1024 --rect -1000,-1000,3000,900 -g 2000", true),
    ("population soup:1024x1024 -g 2000 --envelope", true),
    ("find soup:1024x1024 glider -g 500 --orientations --phases", true),
    ("objects soup:100x100 -g 100000", true),
    ("objects soup:1000x1000 -g 1", false),
    ("find soup:6000x6000:1:0.1 o! --count", false),
    ("edit soup:1024x1024 -g 500 --replace block beehive -o out.mc", true),
    ("run soup:300x300:1..20 --each -g 1000 --threads 16 -o -", true),
    ("compare soup:1024x1024 -g 1000 --engines hashlife,stream", true),
];

/// The two viewers have tests of their own, and the others hold no pattern.
const EXEMPT: [&str; 6] = ["watch", "view", "patterns", "completions", "man", "help"];

/// The most that a running process has had resident, in bytes.
fn peak_of(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let kib: u64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kib << 10)
}

/// The status, the standard error and the peak of `line` under a cap.
fn under_cap(scratch: &Scratch, line: &str, mib: u64) -> (i32, String, u64) {
    let mut command = scratch.command(&format!("{line} --memory {mib}MiB"));
    let [out, err] = ["stdout", "stderr"].map(|name| File::create(scratch.path(name)).unwrap());
    let mut child = command.stdout(out).stderr(err).spawn().unwrap();
    let (mut peak, started) = (0, std::time::Instant::now());
    loop {
        peak = peak_of(child.id()).unwrap_or(peak);
        if let Some(status) = child.try_wait().unwrap() {
            return (status.code().unwrap_or(-1), scratch.text("stderr"), peak);
        }
        if started.elapsed() > TIMEOUT {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_micros(300));
    }
}

/// The most that a process may hold under a cap.
fn ceiling(mib: u64) -> u64 {
    (mib << 20) + DEBUG_CODE
}

/// The N of "at least N MiB is needed".
fn stated_need(message: &str) -> u64 {
    let number = message.split("at least ").nth(1).and_then(|rest| rest.split(' ').next());
    number.and_then(|n| n.replace(',', "").parse().ok()).unwrap_or_else(|| panic!("{message}"))
}

#[test]
fn every_command_keeps_to_its_cap() {
    let scratch = Scratch::new();
    scratch.ok("edit gosper-gun --tile 100000x100000@101,103 -o tree.mc");
    let (ceiling, mut faults) = (ceiling(CAP_MIB), Vec::new());
    for &(line, must_succeed) in COMMANDS {
        let (status, message, peak) = under_cap(&scratch, line, CAP_MIB);
        println!("{:>5.1} MiB, status {status}: {line}", peak as f64 / f64::from(1 << 20));
        let answered = status == 0 || (status == 1 && line.starts_with("diff"));
        // `analyze` has a verdict that says why it stopped.
        let says_why = || line.starts_with("analyze") || stated_need(&message) > CAP_MIB;
        let refused = status == 3 && !must_succeed && says_why();
        if peak == 0 || peak > ceiling || !(answered || refused) {
            faults.push(format!("{line}: status {status}, peak {peak}\n{message}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));

    let help = scratch.ok("--help");
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|it| !it.is_empty());
    for name in
        listed.filter(|it| !it.starts_with("   ")).map(|it| it.split_whitespace().next().unwrap())
    {
        let is_tried = COMMANDS.iter().any(|(line, _)| line.split(' ').next() == Some(name));
        assert!(is_tried || EXEMPT.contains(&name), "{name} is not tried under a cap");
    }
}

#[test]
fn many_states_keep_to_the_smallest_caps() {
    let scratch = Scratch::new();
    for (line, mib) in [
        ("population soup:9x9 --rule LifeSuper -g 5", 14),
        ("run soup:1500x1500:3 --rule /2/256 --torus 1600 -g 100 -o e.mc", 16),
    ] {
        let (status, message, peak) = under_cap(&scratch, line, mib);
        assert!([0, 3].contains(&status) && peak <= ceiling(mib), "{line}: peak {peak}, {message}");
    }
}

#[test]
fn the_viewer_keeps_to_its_cap() {
    let mut terminal = Terminal::start("watch soup:2500x2500 -g 200 --paused --memory 26MiB", &[]);
    terminal.wait_for("generation 200");
    for generation in 201..206 {
        terminal.press("\t").wait_for(&format!("generation {generation}"));
    }
    let peak = peak_of(terminal.process_id()).unwrap();
    assert!(peak <= ceiling(26), "{peak}");
    assert!(terminal.press("q").finish().success());
}

#[test]
fn the_viewer_in_the_browser_keeps_to_its_cap_through_playing_editing_and_jumps() {
    let mut viewer = Viewer::start("soup:700x700 --memory 64MiB");
    let mut tab = viewer.tab("1");
    let all = json!({"x": "0", "y": "0", "width": "700", "height": "700"});
    for round in 0..6_u32 {
        tab.order(json!({"do": "select", "rect": all}));
        tab.order(json!({"do": "fill", "density": 0.3, "state": 1}));
        tab.order(json!({"do": "play"}));
        (0..25).for_each(|frame| drop(tab.look(1 + (round + frame) % 3, (1920, 1080))));
        tab.order(json!({"do": "go", "to": "+300"}));
        assert_eq!(tab.until_idle()["failure"], json!(null));
    }
    tab.order(json!({"do": "undo"}));
    let peak = peak_of(viewer.running.child().id()).unwrap();
    assert!(peak <= ceiling(64), "{peak}");
}

#[test]
fn the_need_that_a_refusal_states_is_a_lower_bound() {
    let scratch = Scratch::new();
    for line in [
        "population soup:12000x12000",
        "population soup:6001x6001 --torus 6001x6001 -g 2 --engine direct",
        "population soup:400x400 -g 2 --engine direct",
        "population glider -g 7^1000 --engine hashlife",
    ] {
        let (status, message, _) = under_cap(&scratch, line, 18);
        assert_eq!(status, 3, "{line}: {message}");
        let needed = stated_need(&message);
        assert!(needed > 18, "{line}: {message}");
        assert_eq!(
            under_cap(&scratch, line, needed - 1).0,
            3,
            "{line} runs in less than {needed} MiB"
        );
    }
}

#[test]
fn a_checkpoint_reloads_under_the_cap_that_it_was_saved_under() {
    let scratch = Scratch::new();
    for pattern in ["soup:5500x5500 -g 1", "soup:12000x12000:1:0.001"] {
        let saved = scratch.out(&format!("population {pattern} --checkpoint c.mc --memory 34MiB"));
        let (status, message, peak) = under_cap(&scratch, "population c.mc", 34);
        assert!(status == 0 && peak <= ceiling(34), "{pattern}: peak {peak}, {message}");
        assert_eq!(scratch.text("stdout").trim_end(), saved);
    }
}
