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
fn a_signal_to_stop_saves_the_work_and_says_how_to_resume() {
    use Signal::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGXCPU};

    for signal in [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1] {
        let (scratch, status) = (Scratch::new(), 128 + signal as i32);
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

#[cfg(target_os = "linux")]
#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    let script = format!(
        "trap '' HUP
        lifejump population {CHAOS} -g 2^60 --checkpoint c.mc --checkpoint-every 20ms &
        until [ -e c.mc ]; do sleep 0.01; done
        kill -HUP $!; sleep 0.2; kill -TERM $!; wait $!"
    );
    Scratch::new().shell(&script).expect(143);
}

#[test]
fn the_limit_on_a_file_s_size_is_a_failed_write() {
    let scratch = Scratch::new();
    let outcome = scratch.shell("ulimit -f 1; lifejump run soup:300x300 -o big.rle");
    outcome.expect_refusal("cannot write big.rle");
    assert_eq!(scratch.files(), [""; 0]);
}

#[test]
fn a_full_pipe_does_not_hold_up_a_stop() {
    let scratch = Scratch::new();
    for line in [
        "series glider -g 10^9 --every 1",
        "watch glider --frames 10^9",
        "run soup:2000x2000 -o -",
        "show soup:2000x2000 --style matrix",
        "analyze soup:2x2:1..10^9",
        "population gosper-gun -g 2^400000",
    ] {
        // Nothing is read until the process has ended.
        let outcome = scratch.spawn(&format!("{line} --timeout 300ms")).outcome();
        assert_eq!(outcome.status, Some(3), "{line}: {}", outcome.err);
    }
    let both =
        "mkfifo pipe; exec 3<>pipe; lifejump run soup:2000x2000 -o - --timeout 300ms >&3 2>&3";
    scratch.shell(both).expect(3);
}

#[test]
fn a_series_that_is_stopped_at_a_full_pipe_resumes_with_no_row_lost() {
    let (scratch, job) = (Scratch::new(), "series glider -g 20000 --every 1");
    let stopped = scratch.spawn(&format!("{job} --timeout 300ms --checkpoint c.mc")).outcome();
    let resumed = paste(&scratch, resume_line(&stopped));
    let mut rows: Vec<_> = stopped.out.lines().chain(resumed.lines().skip(1)).collect();
    rows.dedup();
    assert!(rows.join("\n") == scratch.out(job));
}

#[test]
fn a_resumed_film_is_the_same_film() {
    let scratch = Scratch::new();
    let job = format!("render {CHAOS} -g 7 --frames 4000 --step 500 --size 40x40");
    let mut running =
        scratch.spawn(&format!("{job} -o a.gif --checkpoint c.mc --checkpoint-every 10ms"));
    wait_until(|| scratch.path("c.mc").exists());
    std::thread::sleep(std::time::Duration::from_millis(200));
    running.signal(Signal::SIGINT);
    // The film is cut short; the rest of the line is as printed.
    paste(&scratch, &resume_line(&running.outcome()).replace("--frames 4000", "--frames 3"));
    scratch.ok(&format!("{job} -o b.gif").replace("--frames 4000", "--frames 3"));
    assert!(scratch.read("a.gif") == scratch.read("b.gif"));
}

#[test]
fn resumed_frames_of_text_are_those_that_were_left() {
    let (scratch, job) = (Scratch::new(), "watch glider --torus 5 --frames 4 --step 3 --json");
    let stopped = scratch.run(&format!("{job} --delay 1h --timeout 500ms --checkpoint c.mc"));
    let resumed = paste(&scratch, &resume_line(&stopped).replace("1h", "0s"));
    assert_eq!(stopped.out + &resumed, scratch.ok(job));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_under_dev_is_a_file() {
    let Ok(memory) = tempfile::tempdir_in("/dev/shm") else { return };
    let output = memory.path().join("x.mc");
    Scratch::new()
        .run_with("run acorn -g 9 --timeout 0s -o", &[output.to_str().unwrap()])
        .expect(3);
    assert!(memory.path().join("x.mc.partial.mc").exists());
}

#[test]
fn only_what_was_computed_is_rescued() {
    let scratch = Scratch::new();
    scratch.refusal("run gosper-gun -o - --format apgcode");
    assert_eq!(scratch.files(), [""; 0]);
    scratch.refusal("run gosper-gun -g 1 -o - --format apgcode");
    assert_eq!(scratch.files(), ["lifejump.rescued.mc"]);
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
    assert_eq!(running.outcome().status, Some(2));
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
    for command in ["run -", "analyze -", "analyze glider -", "diff glider -"] {
        assert_eq!(scratch.spawn(&format!("{command} --timeout 50ms")).outcome().status, Some(3));
    }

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
    let outcome = scratch.run(&format!("run {job} -g 2^60 --memory 14M -o end.mc"));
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
    let outcome = scratch.run("population big.mc --memory 14M");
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
    let most = 24_000_000 + crate::harness::DEBUG_CODE;
    assert!(capped.0 <= most && free.0 > most, "{} and {}", capped.0, free.0);
    assert!(capped.1 == free.1, "the cap changed the cells");
}

#[test]
fn a_stopped_census_prints_its_sum_so_far() {
    // The rest of the list is endless, or silent.
    for rest in ["hashsoup:C1:k:1..10^12\n", ""] {
        let scratch = Scratch::new();
        let mut running = scratch.spawn("analyze - --each --total --json");
        let mut list = running.child().stdin.take().unwrap();
        write!(list, "block\nglider\nnonsense\n{rest}").unwrap();
        let mut errors = BufReader::new(running.child().stderr.as_mut().unwrap());
        errors.read_line(&mut String::new()).unwrap();
        running.signal(Signal::SIGINT);
        let total = running.outcome().json(130);
        assert_eq!(total["complete"], false);
        assert!(total["patterns"].as_u64() >= Some(2), "{total}");
    }
}
