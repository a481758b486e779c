//! Each `console` block is a session in an empty directory, with only the built-in patterns.
//!
//! A line that starts with `$ ` is a command for `sh`, continued by a final backslash. It must
//! succeed, and the lines up to the next command are its standard output. There, a line `...`
//! stands for any lines, and `...` within a line for any text. Commands that cannot be run like
//! this belong in `sh` blocks.

use super::page::Page;
use crate::harness::{Outcome, Scratch};

const ANYTHING: &str = "...";

/// Each command, and the lines shown below it.
fn steps(block: &str) -> Vec<(String, Vec<&str>)> {
    let mut steps: Vec<(String, Vec<&str>)> = Vec::new();
    for line in block.lines() {
        match (line.strip_prefix("$ "), steps.last_mut()) {
            (Some(command), _) => steps.push((command.into(), Vec::new())),
            (None, Some((command, _))) if command.ends_with('\\') => command.extend(["\n", line]),
            (None, Some((_, shown))) => shown.push(line),
            (None, None) => panic!("a console block starts with {line:?}, which is no command"),
        }
    }
    steps
}

/// What is wrong with the first command that does not do as the block shows.
fn fault(block: &str) -> Option<String> {
    let scratch = Scratch::new();
    steps(block).into_iter().find_map(|(command, shown)| {
        let Outcome { status, out, err } = scratch.shell(&command);
        let is_true = status == Some(0) && lines_fit(&shown, &Vec::from_iter(out.lines()));
        let shown = shown.join("\n");
        (!is_true).then(|| format!("$ {command}\n{shown}\n--- but got ({status:?}):\n{out}{err}"))
    })
}

fn lines_fit(shown: &[&str], printed: &[&str]) -> bool {
    match (shown, printed) {
        ([ANYTHING, rest @ ..], _) => (0..=printed.len()).any(|n| lines_fit(rest, &printed[n..])),
        ([line, rest @ ..], [first, others @ ..]) => fits(line, first) && lines_fit(rest, others),
        _ => shown.is_empty() && printed.is_empty(),
    }
}

fn fits(shown: &str, printed: &str) -> bool {
    let Some((start, rest)) = shown.split_once(ANYTHING) else { return shown == printed };
    let Some(printed) = printed.strip_prefix(start) else { return false };
    // In a drawing, dots are dead cells.
    if shown.chars().all(|c| ".O".contains(c)) {
        return printed.strip_prefix(ANYTHING) == Some(rest);
    }
    (0..=printed.len()).filter_map(|n| printed.get(n..)).any(|end| fits(rest, end))
}

#[test]
fn every_command_prints_what_its_page_shows() {
    let (mut blocks, mut faults) = (0, Vec::new());
    for page in Page::all() {
        for block in page.blocks("console") {
            blocks += 1;
            faults.extend(fault(&block).map(|fault| format!("{}\n{fault}", page.path.display())));
        }
    }
    assert!(blocks > 0 && faults.is_empty(), "of {blocks} blocks:\n\n{}", faults.join("\n\n"));
}

#[test]
fn wrong_output_and_failure_are_noticed() {
    let is_true = |block: &str| fault(block).is_none();
    assert!(is_true("$ echo one two \\\n  three > f\n$ cat f f f\none ... three\n..."));
    for shown in ["", "\n6", "\n5\n5", "\n...6", "\n...\n6", "\n5...5", "\n...O"] {
        assert!(!is_true(&format!("$ lifejump population glider{shown}")), "{shown:?}");
    }
    assert!(!is_true("$ lifejump population no-such-pattern"));
    assert!(!is_true("$ echo O....O\nO...O"));
}
