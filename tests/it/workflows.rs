//! What the commands do, through the library alone; and the one budget that they do it in.

use std::time::{Duration, Instant};

use lifejump::format::{self, ReadOptions};
use lifejump::fs::{self, Checkpoint, Destination, LoadError, Output, SaveError, TempFiles};
use lifejump::{BigUint, Error, Limits, Schedule, Settings, Symmetry, Universe, UpTo, report};
use serde_json::json;

use crate::harness::Scratch;

fn universe(word: &str) -> Universe {
    Universe::from_document(fs::parse(word, &ReadOptions::default()).unwrap()).unwrap()
}

#[test]
fn parse_takes_every_kind_of_pattern_but_a_file() {
    let (scratch, options) = (Scratch::new(), ReadOptions::default());
    for (word, cells) in [("Acorn", 7u8), ("xq4_153", 5), ("3o!", 3), ("soup:2^2x1e1:3:1", 40)] {
        assert_eq!(universe(word).population(), cells.into(), "{word}");
    }
    scratch.write("a.rle", "3o!");
    let path = scratch.path("a.rle");
    assert_eq!(fs::open(&path, &options).unwrap().pattern.population(), 3u8.into());
    let refusal = fs::parse(path.to_str().unwrap(), &options).unwrap_err();
    assert!(refusal.to_string().contains("no such built-in pattern"), "{refusal}");
    let Err(LoadError::NotFound { suggestion, .. }) = fs::parse("glidr", &options) else {
        panic!()
    };
    assert_eq!(suggestion.as_deref(), Some("glider"));
}

#[test]
fn a_soup_counts_against_the_limits_for_what_it_takes() {
    let options = ReadOptions::default().limits(Limits::new(1 << 20));
    assert!(fs::parse("soup:4000x4000:1:0.00001", &options).is_ok());
    let full = fs::parse("soup:4000x4000", &options);
    assert!(matches!(full, Err(LoadError::Soup { cause: Error::OutOfMemory { .. }, .. })));
}

#[test]
fn a_save_that_is_stopped_leaves_the_old_file() {
    let scratch = Scratch::new();
    scratch.write("a.rle", "3o!");
    let late = Limits::default().deadline(Some(Instant::now()));
    let output = Output::new(Destination::from(scratch.path("a.rle")).limits(late), None).unwrap();
    let gun = universe("gosper-gun");
    let refusal = output.write(gun.pattern(), &gun.metadata()).unwrap_err();
    assert!(refusal.to_string().contains("time limit"), "{refusal}");
    assert_eq!(scratch.files(), ["a.rle"]);
    assert_eq!(std::fs::read_to_string(scratch.path("a.rle")).unwrap(), "3o!");
}

#[test]
fn a_saved_universe_keeps_its_name_and_a_rescue_says_where_it_is() {
    let (scratch, mut gun) = (Scratch::new(), universe("gosper-gun"));
    gun.advance(10u128.pow(30)).unwrap();
    let failure = Output::new(scratch.path("a.rle"), None).unwrap().save_universe(&mut gun);
    let Err(SaveError::Rescue { rescued: Some(path), .. }) = failure else { panic!("{failure:?}") };
    assert_eq!(scratch.files(), ["a.rescued.mc"]);
    let saved = fs::load(path, &ReadOptions::default()).unwrap();
    assert!(saved.metadata.name.is_some());
    assert_eq!((saved.metadata, &saved.pattern), (gun.metadata(), gun.pattern()));
}

#[test]
fn discarding_ends_a_save_and_leaves_the_old_file() {
    let (scratch, temp_files) = (Scratch::new(), TempFiles::default());
    scratch.write("a", "old");
    let destination = Destination::from(scratch.path("a")).temp_files(temp_files.clone());
    let written = destination.write_with(|to| {
        assert_eq!(scratch.files().len(), 2);
        temp_files.discard();
        assert_eq!(scratch.files(), ["a"]);
        to.write_all(b"new")
    });
    assert!(written.is_err() && destination.check().is_err());
    assert_eq!(scratch.text("a"), "old");
}

#[test]
fn a_checkpoint_is_a_true_generation_and_leaves_the_deadline_alone() {
    let scratch = Scratch::new();
    let (path, chaos) =
        (scratch.path("c.mc"), || universe("soup:64x64:1").with_rule("B34/S34".parse().unwrap()));
    let mut checkpoint = Checkpoint::new(&path, Duration::ZERO).unwrap();
    let mut running = chaos().with_settings(Settings::new().threads(1));
    crate::harness::wait_until(|| {
        running.set_deadline(Some(Instant::now() + Duration::from_millis(50)));
        let outcome = checkpoint.advance_to(&mut running, 1u64 << 60, |error| panic!("{error}"));
        assert_eq!((outcome, running.step()), (Err(Error::TimedOut), Err(Error::TimedOut)));
        path.exists()
    });
    let (saved, mut unbroken) = (fs::load(&path, &ReadOptions::default()).unwrap(), chaos());
    unbroken.advance(saved.metadata.generation).unwrap();
    assert_eq!(&saved.pattern, unbroken.pattern());
}

#[test]
fn a_schedule_has_both_ends_and_keeps_the_spacing_of_its_origin() {
    let range = |first: u8, last: u8| first.into()..=last.into();
    let every = |step: u8, first, last| Schedule::every(step, range(first, last));
    let cases: [(Schedule, &[u8]); 6] = [
        (every(4, 3, 12).unwrap(), &[3, 7, 11, 12]),
        (every(4, 3, 12).unwrap().origin(0u8), &[4, 8, 12]),
        (every(4, 3, 2).unwrap(), &[]),
        (Schedule::doubling(range(10, 19)), &[10, 11, 12, 14, 18, 19]),
        (Schedule::doubling(range(13, 18)).origin(10u8), &[14, 18]),
        (Schedule::doubling(range(5, 5)), &[5]),
    ];
    for (schedule, wanted) in cases {
        assert!(schedule.clone().eq(wanted.iter().map(|&n| BigUint::from(n))), "{schedule:?}");
    }
    assert!(every(0, 0, 1).is_err());
}

#[test]
fn a_series_ends_at_its_first_error() {
    let mut glider = universe("glider");
    let rows: Vec<_> = glider.series([4u8, 2, 8]).collect();
    assert!(matches!(rows[..], [Ok(_), Err(Error::PastGeneration { .. })]), "{rows:?}");
}

#[test]
fn an_edit_that_fails_changes_nothing() {
    let mut document = format::parse("x = 3, y = 1, rule = B3/S23:P3,1\n3o!").unwrap();
    let before = document.clone();
    assert!(document.shift((1, 0)).is_err());
    assert!(document.tile(2u8, 1u8, None).is_err());
    assert!(document.paste("o!".parse().unwrap(), (3, 0)).is_err());
    assert!(document.set_torus(0u8, 1u8).is_err());
    assert_eq!((document.pattern, document.metadata), (before.pattern, before.metadata));

    let mut sphere = format::parse("x = 3, y = 1, rule = B3/S23:S3\n3o!").unwrap();
    let before = sphere.clone();
    assert!(sphere.transform(Symmetry::Rotate90).is_err());
    assert_eq!((sphere.pattern, sphere.metadata), (before.pattern, before.metadata));
}

#[test]
fn the_library_serializes_what_the_commands_print() {
    let (scratch, mut glider) = (Scratch::new(), universe("glider"));
    glider.set_rule("B03/S23".parse().unwrap());
    glider.step().unwrap();
    let printed = |command: &str| scratch.run(&format!("{command} --rule B03/S23 -g 1 --json")).out;
    let shapes = [
        ("population glider", json!(report::Population::new(&glider))),
        ("cell glider 1,0", json!(report::Cell::new(&glider, (1, 0)))),
        ("series glider --every 1", json!(glider.sample())),
        (
            "diff glider 'o!'",
            json!(
                glider
                    .try_fork()
                    .unwrap()
                    .into_document()
                    .diff(&lifejump::format::parse("o!").unwrap(), UpTo::Identity)
                    .unwrap()
            ),
        ),
    ];
    assert_eq!(shapes[0].1["background"], "alive");
    for (command, shape) in shapes {
        assert_eq!(printed(command).lines().last(), Some(&*shape.to_string()));
    }
}

#[cfg(unix)]
#[test]
fn a_resumed_edit_applies_the_same_operations_in_the_same_order() {
    let scratch = Scratch::new();
    let job = "edit glider -g 4 --rotate 90 --to-origin --shift -5,0 --metafy empty o! --pitch 3";
    let stopped = scratch.run(&format!("{job} --timeout 0s --checkpoint c.mc"));
    let resumed = scratch.shell(stopped.err.lines().last().unwrap()).expect(0);
    assert_eq!(resumed, scratch.ok(job));
}

#[test]
fn the_patterns_of_one_command_share_its_memory() {
    let scratch = Scratch::new();
    // One of these fits, and two do not.
    let soup = "soup:4800x4800";
    scratch.ok(&format!("population {soup} --memory 17MiB"));
    scratch.run(&format!("diff {soup} {soup}:1 --memory 17MiB")).expect(3);
}

#[test]
fn a_writer_that_runs_out_of_memory_is_a_stop_and_its_result_is_rescued() {
    let scratch = Scratch::new();
    let outcome = scratch.run("edit o! --tile 2^20x1@96,0 -o wide.rle --memory 14MiB");
    assert!(outcome.status == Some(3) && outcome.err.contains("wide.rescued.mc"), "{outcome:?}");
    assert_eq!(scratch.out("population wide.rescued.mc"), "1048576");
}
