//! Bad input gets status 2, one line that names the cause, and no file.

use crate::harness::Scratch;

#[track_caller]
fn assert_refused(scratch: &Scratch, line: &str, cause: &str) {
    let (before, outcome) = (scratch.files(), scratch.run(line));
    assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""), "{line}: {outcome:?}");
    assert!(outcome.err.starts_with("lifejump: ") && outcome.err.contains(cause), "{outcome:?}");
    // A fault inside a file is followed by an indented excerpt.
    let lines =
        outcome.err.lines().filter(|line| !line.starts_with(' ') && !line.contains("warning:"));
    assert_eq!(lines.count(), 1, "{outcome:?}");
    assert_eq!(scratch.files(), before, "{line}");
}

#[test]
fn bad_values_are_named_and_never_guessed() {
    let scratch = Scratch::new();
    let cases = [
        ("-g -5", "negative"),
        ("-g 1.5", "whole number"),
        ("-g 10,100,7", "groups of three"),
        ("-g 2^", "found the end"),
        ("-g 2^2^64", "2^20 bits"),
        ("--torus 0x5", "at least 1"),
        ("--set 1", "X,Y"),
        ("--rule NoSuchRule", "NoSuchRule.rule"),
        ("--rule 345/2/400", "2 to 256"),
        ("--rule B3/S23:T9,9 --torus 8", "only one"),
        ("--rule B3/S23:T9,9 --fold 8", "plane"),
        ("--rule B3/S23:P9,9 --set 9,9", "outside"),
        ("--engine fast", "hashlife"),
        ("--kernel mmx", "portable"),
        ("--threads 0", "1 or more"),
        ("--format jpeg", "macrocell"),
        ("--memory lots", "8GiB"),
        ("--timeout soon", "30s"),
        ("--checkpoint -", "needs a file"),
    ];
    for (options, cause) in cases {
        assert_refused(&scratch, &format!("run glider {options} -o out.rle"), cause);
    }
}

#[test]
fn bad_patterns_are_named() {
    let scratch = Scratch::new();
    scratch.write("cut.rle", "x = 3, y = 3\nbo$2");
    scratch.write("later.rle", "#CXRLE Gen=20\nx = 3, y = 1\n3o!");
    let cases = [
        ("missing.rle", "missing.rle: no such file"),
        ("glidr", "did you mean 'glider'"),
        ("gun", "gosper-gun"),
        ("acorn.rle", "the built-in 'acorn'"),
        ("zzzz", "lifejump patterns"),
        ("cut.rle", "cut.rle"),
        (".", "directory"),
        ("soup:8x8:1:2", "density"),
        ("''", "empty word"),
        ("soup:big", "soup:WxH"),
        ("later.rle --to 10", "at generation 20"),
    ];
    for (pattern, cause) in cases {
        assert_refused(&scratch, &format!("run {pattern} -o out.rle"), cause);
    }
}

#[test]
fn a_bad_destination_is_refused_before_any_computing() {
    let scratch = Scratch::new();
    let endless = "soup:64x64 --rule B34/S34 -g 2^60";
    assert_refused(&scratch, &format!("run {endless} -o nowhere/out.mc"), "nowhere");
    assert_refused(&scratch, &format!("run {endless} --checkpoint nowhere/c.mc"), "nowhere");
    assert_refused(&scratch, &format!("run {endless} -o - --json"), "standard output");
    assert_refused(
        &scratch,
        &format!("series {endless} --doubling --plot nowhere/p.svg"),
        "nowhere",
    );
}

#[test]
fn bad_usage_has_status_two_and_help_has_zero() {
    let scratch = Scratch::new();
    for line in [
        "",
        "jump",
        "run",
        "run glider -g 1 --to 1",
        "series glider -g 5",
        "series glider --doubling",
    ] {
        let outcome = scratch.run(line);
        assert_eq!((outcome.status, outcome.out.as_str()), (Some(2), ""), "{line}");
        assert!(outcome.err.contains("Usage:"), "{outcome:?}");
    }
    assert!(scratch.out("run --help").contains("Examples:"));
}

#[test]
fn words_from_the_user_cannot_drive_the_terminal() {
    let scratch = Scratch::new();
    for line in ["run '\x1b[2J'", "run glider -g '\x1b[2J'", "run glider -o '\x1b[2J/x.rle'"] {
        let outcome = scratch.run(line);
        assert!(outcome.status == Some(2) && !outcome.err.contains('\x1b'), "{outcome:?}");
    }
}

#[test]
fn a_first_try_is_told_what_to_type() {
    let scratch = Scratch::new();
    scratch.write("ship.rle", "bo$2bo$3o!");
    for (line, advice) in [
        ("acorn", "'lifejump run PATTERN"),
        ("ship.rle -g 4", "'lifejump run PATTERN"),
        ("run acorn 2^10", "'-g N'"),
        ("run ship", "did you mean ship.rle?"),
        ("cell glider --jsno 3,3", "'--json'"),
    ] {
        let outcome = scratch.run(line);
        assert!(outcome.status == Some(2) && outcome.err.contains(advice), "{line}: {outcome:?}");
    }
}
