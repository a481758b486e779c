//! A safeguard that was asked for works, or the command fails.

use super::{ENDLESS, assert_refused};
use crate::harness::Scratch;

#[test]
#[cfg(target_os = "linux")]
fn a_last_checkpoint_that_fails_is_rescued_and_fails_the_command() {
    let scratch = Scratch::new();
    let outcome = scratch.run("population acorn -g 100 --checkpoint /dev/full -q");
    assert!(outcome.err.contains("lifejump.rescued.mc"), "{outcome:?}");
    assert_eq!(outcome.expect(2), "76\n");
    assert_eq!(scratch.state("lifejump.rescued.mc"), scratch.state("acorn -g 100"));
}

#[test]
fn a_run_that_cannot_be_resumed_takes_no_checkpoint() {
    let scratch = Scratch::new();
    for option in ["--verify", "--envelope"] {
        assert_refused(&scratch, &format!("run {ENDLESS} {option} --checkpoint k.mc"), option);
    }
}

#[test]
fn months_are_spelled_out() {
    assert_refused(&Scratch::new(), "population glider --timeout 5M", "5months");
    for option in ["--timeout 5m", "--timeout 5months", "--memory 50M"] {
        assert_eq!(Scratch::new().out(&format!("population glider {option}")), "5");
    }
}

#[test]
#[cfg(unix)]
fn a_stopped_series_is_plotted_and_resumed_with_each_row_once() {
    let scratch = Scratch::new();
    let series = "series acorn -g 90 --every 3";
    let stopped = scratch.run(&format!("{series} --checkpoint k.mc --plot p.svg --timeout 0s"));
    let resumed = scratch.shell(stopped.err.lines().last().unwrap()).expect(0);
    let rows = |text: String| Vec::from_iter(text.lines().skip(1).map(String::from));
    assert_eq!([rows(stopped.expect(3)), rows(resumed)].concat(), rows(scratch.ok(series)));

    let mut running = scratch.spawn(&format!("series {ENDLESS} --every 1 --plot q.svg"));
    let mut lines =
        std::io::BufRead::lines(std::io::BufReader::new(running.child().stdout.take().unwrap()));
    lines.nth(3).unwrap().unwrap();
    running.signal(nix::sys::signal::Signal::SIGINT);
    lines.for_each(drop);
    running.outcome().expect(130);
    assert!(scratch.text("q.svg").contains("<polyline"));
}
