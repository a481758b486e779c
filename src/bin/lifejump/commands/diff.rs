//! `diff`: whether two patterns are the same, and where they differ.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use lifejump::format::Format;
use lifejump::{BigUint, Diff, Grid, Point, Symmetry, UpTo};

use crate::args::{Evolve, PATTERN_HELP, choices};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{exit, files, text};

const EXAMPLES: &str = "\
Only the cells are compared. The evolution options apply to A, and B is read as it is.
The status is 0 if the patterns are the same and 1 if they differ.

Examples:
  lifejump diff before.rle after.mc.gz -o changes.rle
  lifejump diff start.rle result.mc -g 2^20
  lifejump diff glider glider -g 4 --up-to shift
  lifejump diff glider '3o$o$bo!' --up-to symmetry";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    a: OsString,

    /// The pattern to compare it with
    b: OsString,

    /// Count the patterns as the same if a motion of this kind takes A to B, and print it
    #[arg(long, value_name = "MOTION")]
    up_to: Option<Motion>,

    /// Save the cells that differ; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The output's format, whatever its extension
    #[arg(long, requires = "output", value_parser = choices::formats(Format::is_writable))]
    format: Option<Format>,

    #[command(flatten)]
    evolve: Evolve,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Motion {
    /// Any shift
    Shift,
    /// Any rotation or reflection, and then any shift
    Symmetry,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    args.evolve.keep_marks();
    if args.a == "-" && args.b == "-" {
        bail!("standard input can be only one of the two patterns");
    }
    let streams = args.output.as_ref().is_some_and(|path| path == "-");
    if streams && args.evolve.json {
        bail!("--json and -o - both want standard output");
    }
    let output = args
        .output
        .as_ref()
        .map(|path| files::output(path, args.format, &args.evolve))
        .transpose()?;
    let session = Session::new(&args.evolve)?;
    let mut a = Loaded::new(&session, &args.evolve, &args.a)?;
    let b = session.open(&args.b, |reading| reading.format(args.evolve.from))?;
    let mut metadata = a.metadata_at_target();
    if b.states_rule && (&metadata.rule, &metadata.grid) != (&b.metadata.rule, &b.metadata.grid) {
        session.warn("the patterns have different rules or grids; only their cells are compared");
    }
    if output.is_some() && metadata.background_alive() != b.metadata.background_alive() {
        bail!("empty space is alive in only one of the patterns, so -o would have endless cells");
    }
    (metadata.name, metadata.comments) = (None, Vec::new());
    if metadata.grid != b.metadata.grid {
        metadata.grid = Grid::plane();
    }
    if b.metadata.rule.states() > metadata.rule.states() {
        metadata.rule = b.metadata.rule.clone();
    }
    output.iter().try_for_each(|output| output.check(&metadata))?;
    a.advance()?;

    let up_to = args.up_to.map_or(UpTo::Identity, |motion| match motion {
        Motion::Shift => UpTo::Shift,
        Motion::Symmetry => UpTo::Symmetry,
    });
    let diff = a.universe.into_document().diff(&b, up_to)?;
    drop(b);
    if let Some(output) = output {
        if diff.shift != Point::default() {
            metadata.grid = Grid::plane();
        }
        session.save(&output, &diff.cells, &metadata, true)?;
    }
    if args.evolve.json {
        session.print_json(&diff)?;
    } else if !streams {
        text::print(describe(&diff))?;
    }
    Ok(if diff.is_same() { ExitCode::SUCCESS } else { exit::DIFFERENT.into() })
}

fn describe(diff: &Diff) -> String {
    if let Some(in_a) = diff.background_in_a {
        return format!(
            "different\nall of empty space is alive only in {}",
            if in_a { "A" } else { "B" }
        );
    }
    let Diff { symmetry, shift, .. } = diff;
    let shifted = *shift != Point::default();
    let (Some(bounds), Some((cell, in_a))) = (&diff.bounds, &diff.example) else {
        return match (symmetry, shifted) {
            (Symmetry::Identity, false) => "same".into(),
            (Symmetry::Identity, true) => format!("same: B is A shifted by {shift}"),
            _ => format!("same: B is A after {symmetry}, shifted by {shift}"),
        };
    };
    let mut lines = vec!["different".into()];
    if shifted {
        lines.push(format!("shift      {shift}, which puts the corner of A on that of B"));
    }
    lines.push(format!("only in A  {}", text::shorten(&diff.only_in_a)));
    lines.push(format!("only in B  {}", text::shorten(&diff.only_in_b)));
    if diff.in_other_states != BigUint::ZERO {
        lines.push(format!(
            "in both    {}, in different states",
            text::shorten(&diff.in_other_states)
        ));
    }
    lines.push(format!("within     {}", text::place(bounds)));
    lines.push(match diff.example_states {
        [..=1, ..=1] => {
            format!("such as    {cell}, alive only in {}", if *in_a { "A" } else { "B" })
        }
        [a, b] => format!("such as    {cell}, in state {a} in A and {b} in B"),
    });
    lines.join("\n")
}
