//! However a run is stopped, what it saved is true, and the command that it prints goes on from it.

use std::io::{BufRead, BufReader, Write};

use nix::sys::signal::Signal;

use crate::harness::{Outcome, Running, Scratch, wait_until};

/// A soup that grows chaotically for ever, so no machine finishes its 2^60 generations.
pub const CHAOS: &str = "soup:64x64:1 --rule B34/S34 --threads 1";

fn generation_in(scratch: &Scratch, file: &str) -> u64 {
    scratch.json(&format!("run {file}"))["generation"].as_str().unwrap().parse().unwrap()
}

/// Starts an endless command, and returns once its checkpoint shows real progress.
fn start_chaos(scratch: &Scratch, command: &str) -> Running {
    let line = format!("{command} {CHAOS} -g 2^60 --checkpoint c.mc --checkpoint-every 20ms");
    let running = scratch.spawn(&line);
    wait_until(|| scratch.path("c.mc").exists() && generation_in(scratch, "c.mc") > 0);
    running
}

fn resume_line(outcome: &Outcome) -> &str {
    let line = outcome.err.lines().last().unwrap_or_default().trim();
    assert!(line.starts_with("lifejump "), "{outcome:?}");
    line
}

/// Runs `line` as a user would, by pasting it into a shell.
fn paste(scratch: &Scratch, line: &str) -> String {
    scratch.shell(line).expect(0)
}

#[test]
fn sigint_and_sigterm_save_the_work_and_say_how_to_resume() {
    for (signal, status) in [(Signal::SIGINT, 130), (Signal::SIGTERM, 143)] {
        let scratch = Scratch::new();
        let mut running = start_chaos(&scratch, "run -o end.mc");
        running.signal(signal);
        let outcome = running.outcome();
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(status), ""), "{outcome:?}");
        assert_eq!(scratch.files(), ["c.mc"]);

        // The end is brought within reach; the rest of the line is as printed.
        let end = generation_in(&scratch, "c.mc") + 50;
        paste(&scratch, &resume_line(&outcome).replace("--to '2^60'", &format!("--to {end}")));
        assert_eq!(scratch.state("end.mc"), scratch.state(&format!("{CHAOS} -g {end}")));
    }
}

#[test]
fn sigkill_leaves_a_true_checkpoint() {
    let scratch = Scratch::new();
    let mut running = start_chaos(&scratch, "population");
    running.signal(Signal::SIGKILL);
    assert_eq!(running.outcome().out, "");
    let end = generation_in(&scratch, "c.mc") + 50;
    let unbroken = scratch.state(&format!("{CHAOS} -g {end}"));
    assert_eq!(scratch.state(&format!("c.mc --to {end}")), unbroken);
}

#[test]
fn of_the_checkpoints_that_fail_only_the_last_is_rescued() {
    let scratch = Scratch::new();
    std::fs::create_dir(scratch.path("disk")).unwrap();
    let line = format!("run {CHAOS} -g 2^60 --checkpoint disk/c.mc --checkpoint-every 20ms");
    let mut running = scratch.spawn(&line);
    wait_until(|| scratch.path("disk/c.mc").exists());
    std::fs::rename(scratch.path("disk"), scratch.path("unplugged")).unwrap();
    let mut messages = BufReader::new(running.child().stderr.take().unwrap()).lines();
    for warning in messages.by_ref().take(2) {
        assert!(warning.unwrap().contains("going on without a checkpoint"));
    }
    assert_eq!(scratch.files(), ["unplugged"]);

    running.signal(Signal::SIGINT);
    assert!(messages.last().unwrap().unwrap().contains("c.rescued.mc"));
    assert_eq!(running.outcome().status, Some(130));
    assert!(generation_in(&scratch, "c.rescued.mc") > generation_in(&scratch, "unplugged/c.mc"));
}

#[test]
fn a_timeout_prints_no_count_and_never_the_file_asked_for() {
    let scratch = Scratch::new();
    let counted = scratch.run(&format!("population {CHAOS} -g 2^60 --timeout 300ms"));
    assert_eq!((counted.status, counted.out.as_str()), (Some(3), ""));
    assert!(counted.err.contains("time limit") && scratch.files().is_empty(), "{counted:?}");

    let outcome = scratch.run(&format!("run {CHAOS} -g 2^60 --timeout 500ms -o end.rle --json"));
    assert_eq!((outcome.status, scratch.files()), (Some(3), vec!["end.rle.partial.mc".into()]));
    let report: serde_json::Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!(report["complete"], false);
    assert_ne!(report["generation"], "0");
    assert_eq!(report["digest"], scratch.json("run end.rle.partial.mc")["digest"]);
}

#[test]
fn the_resume_command_finishes_the_same_job() {
    let scratch = Scratch::new();
    scratch.out("run acorn -g 7 -o start.mc");
    // A time limit of zero stops before the first step.
    let stop = "--timeout 0s --checkpoint=\"-it's $(a) b.mc\"";
    for job in [
        "population start.mc -g 10^40 --rule B3/S23 --toggle -9,-9 --toggle 1,1 --fold 97",
        "population start.mc --to 999 --torus 31x20 --rect -2,0,20,20",
        "cell start.mc -1,-1 -g 100 --torus 9 --json",
    ] {
        let outcome = scratch.run(&format!("{job} {stop}"));
        assert_eq!(outcome.status, Some(3), "{outcome:?}");
        assert_eq!(paste(&scratch, resume_line(&outcome)), scratch.run(job).out, "{outcome:?}");
    }
}

#[test]
fn a_resumed_series_keeps_its_spacing() {
    let scratch = Scratch::new();
    let mut running = start_chaos(&scratch, "series --doubling");
    running.signal(Signal::SIGINT);
    let stopped = running.outcome();
    let end = format!("--to {}", generation_in(&scratch, "c.mc").next_power_of_two() + 1);
    let resumed = paste(&scratch, &resume_line(&stopped).replace("--to '2^60'", &end));

    let mut rows: Vec<_> = stopped.out.lines().chain(resumed.lines().skip(1)).collect();
    rows.dedup();
    assert_eq!(rows.join("\n"), scratch.out(&format!("series {CHAOS} --doubling {end}")));
}

#[test]
fn waiting_for_input_ends_on_a_signal_or_a_timeout() {
    let scratch = Scratch::new();
    assert_eq!(scratch.spawn("run - --timeout 50ms").outcome().status, Some(3));

    let mut running = scratch.spawn("run - -o out.rle");
    // More than a pipe holds, so the write returns only once the program is reading.
    let comments = "#C more to come\n".repeat(10_000);
    running.child().stdin.as_mut().unwrap().write_all(comments.as_bytes()).unwrap();
    running.signal(Signal::SIGINT);
    assert_eq!((running.outcome().status, scratch.files()), (Some(130), vec![]));
}

#[test]
fn a_second_interrupt_quits_in_the_middle_of_a_save_and_leaves_the_old_file() {
    let scratch = Scratch::new();
    scratch.write("out.csv.gz", "old");
    let mut running = scratch.spawn("run soup:8000x8000 -o out.csv.gz");
    let is_saving = |name: &String| scratch.path(name).metadata().is_ok_and(|file| file.len() > 3);
    wait_until(|| scratch.files().iter().any(is_saving));
    wait_until(|| {
        running.signal(Signal::SIGINT);
        running.has_ended()
    });
    assert_eq!(running.outcome().status, Some(130));
    assert_eq!(scratch.files(), ["out.csv.gz"]);
    assert_eq!(std::fs::read(scratch.path("out.csv.gz")).unwrap(), b"old");
}

#[test]
fn running_out_of_memory_says_how_much_is_needed_and_saves_what_was_reached() {
    let scratch = Scratch::new();
    let tiny = scratch.run("population glider --memory 1M");
    assert!(tiny.status == Some(3) && tiny.err.contains("MiB is needed"), "{tiny:?}");

    // Seeds fills space at the speed of light.
    let job = "soup:2000x2000 --rule B2/S --threads 1";
    let outcome = scratch.run(&format!("run {job} -g 2^60 --memory 12M -o end.mc"));
    assert!(outcome.status == Some(3) && outcome.err.contains("MiB is needed"), "{outcome:?}");
    let needed = outcome.err.split("at least ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(needed.parse::<u64>().unwrap() << 20 > 12_000_000, "{outcome:?}");
    assert!(!resume_line(&outcome).contains("--memory"));
    let reached = generation_in(&scratch, "end.mc.partial.mc");
    assert_eq!(scratch.state("end.mc.partial.mc"), scratch.state(&format!("{job} -g {reached}")));
}

#[test]
fn a_file_too_large_to_load_does_not_promise_that_a_little_more_will_do() {
    let scratch = Scratch::new();
    assert_eq!(scratch.run("run soup:5000x5000 -o big.mc").status, Some(0));
    let outcome = scratch.run("population big.mc --memory 12M");
    assert!(outcome.status == Some(3) && outcome.err.contains("may need far more"), "{outcome:?}");
}

/// The peak is read while the program waits to hand over the last of its output.
#[cfg(target_os = "linux")]
#[test]
fn the_whole_process_stays_under_the_cap() {
    use std::io::Read;

    let scratch = Scratch::new();
    let peak_and_output = |cap: &str| {
        let line = format!("run soup:1024x1024 -g 2000 -o - --format mc {cap}");
        let mut running = scratch.spawn(&line);
        let mut pipe = running.child().stdout.take().unwrap();
        let mut output = vec![0];
        pipe.read_exact(&mut output).unwrap();
        let status = std::fs::read_to_string(format!("/proc/{}/status", running.child().id()));
        let status = status.unwrap();
        let peak = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap();
        pipe.read_to_end(&mut output).unwrap();
        (peak.parse::<u64>().unwrap() << 10, output)
    };
    let (free, capped) = (peak_and_output(""), peak_and_output("--memory 24M"));
    assert!(capped.0 <= 24_000_000 && free.0 > 24_000_000, "{} and {}", capped.0, free.0);
    assert!(capped.1 == free.1, "the cap changed the cells");
}
