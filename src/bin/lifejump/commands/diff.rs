//! `diff`: whether two patterns are the same, and where they differ.

use std::ffi::OsString;
use std::fmt;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::bail;
use lifejump::format::Format;
use lifejump::{BigUint, Pattern, Point, Symmetry};
use serde_json::{Value, json};

use crate::args::{Evolve, PATTERN_HELP, choices};
use crate::files::Output;
use crate::session::Session;
use crate::{exit, report, text};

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
    up_to: Option<UpTo>,

    /// Save the cells that live in only one of the patterns; - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The output's format, whatever its extension
    #[arg(long, requires = "output", value_parser = choices::formats(Format::is_writable))]
    format: Option<Format>,

    #[command(flatten)]
    evolve: Evolve,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum UpTo {
    /// Any shift
    Shift,
    /// Any rotation or reflection, and then any shift
    Symmetry,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.a == "-" && args.b == "-" {
        bail!("standard input can be only one of the two patterns");
    }
    let streams = args.output.as_ref().is_some_and(|path| path == "-");
    if streams && args.evolve.json {
        bail!("--json and -o - both want standard output");
    }
    let output = args.output.as_ref().map(|path| Output::check(path, args.format)).transpose()?;
    let session = Session::new(&args.evolve)?;
    let mut a = session.load(&args.a)?;
    let b = session.open(&args.b, args.evolve.from, None)?;
    session.advance(&mut a)?;

    let mut metadata = a.current_metadata();
    if (&metadata.rule, &metadata.grid) != (&b.metadata.rule, &b.metadata.grid) {
        session.warn("the patterns have different rules or grids; only their cells are compared");
    }
    let a = a.universe.into_pattern();
    let diff = session.abandonable(|| Diff::new(a, &b.pattern, args.up_to))?;
    if let Some(output) = output {
        (metadata.name, metadata.comments) = (None, Vec::new());
        if metadata.grid != b.metadata.grid || diff.shift != Point::default() {
            metadata.grid = lifejump::Grid::plane();
        }
        session.save(&output, &diff.cells, &metadata)?;
    }
    match (streams, args.evolve.json) {
        (true, _) => {}
        (_, true) => text::print(diff.json())?,
        (_, false) => text::print(&diff)?,
    }
    Ok(if diff.cells.is_empty() { ExitCode::SUCCESS } else { exit::DIFFERENT.into() })
}

/// How B differs from A, once A has been turned by `symmetry` and moved by `shift`.
struct Diff {
    symmetry: Symmetry,
    shift: Point,
    /// The cells that live in only one of them.
    cells: Pattern,
    only_in_a: BigUint,
    only_in_b: BigUint,
    /// One of `cells`, and whether it is A's.
    example: Option<(Point, bool)>,
}

impl Diff {
    fn new(a: Pattern, b: &Pattern, up_to: Option<UpTo>) -> lifejump::Result<Self> {
        let motion = match up_to {
            None => a.same_cells(b)?.then(|| (Symmetry::Identity, Point::default())),
            Some(UpTo::Shift) => a.shift_to(b)?.map(|shift| (Symmetry::Identity, shift)),
            Some(UpTo::Symmetry) => a.motion_to(b)?,
        };
        if let Some((symmetry, shift)) = motion {
            let (only_in_a, only_in_b) = Default::default();
            let cells = Pattern::new();
            return Ok(Self { symmetry, shift, cells, only_in_a, only_in_b, example: None });
        }

        // No motion fits. Where shifts are allowed, the fairest count starts from the same corner.
        let shift = match (up_to, a.bounds(), b.bounds()) {
            (Some(_), Some(from), Some(to)) => &to.corner() - &from.corner(),
            _ => Point::default(),
        };
        let a = a.shift(&shift);
        let cells = (&a ^ b)?;
        let differing = cells.population();
        let only_in_a = (&differing + a.population() - b.population()) / 2u8;
        let example = cells.cells().next().map(|cell| (cell.clone(), a.get(cell)));
        let (symmetry, only_in_b) = (Symmetry::Identity, differing - &only_in_a);
        Ok(Self { symmetry, shift, cells, only_in_a, only_in_b, example })
    }

    fn json(&self) -> Value {
        json!({
            "same": self.cells.is_empty(),
            "symmetry": self.symmetry.to_string(),
            "shift": {"x": self.shift.x.to_string(), "y": self.shift.y.to_string()},
            "only_in_a": self.only_in_a.to_string(),
            "only_in_b": self.only_in_b.to_string(),
            "bbox": self.cells.bounds().as_ref().map(report::rect),
            "cell": self.example.as_ref().map(|(cell, in_a)| json!({
                "x": cell.x.to_string(),
                "y": cell.y.to_string(),
                "alive_in": if *in_a { "a" } else { "b" },
            })),
        })
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (symmetry, shift) = (self.symmetry, &self.shift);
        let shifted = *shift != Point::default();
        let (Some(bounds), Some((cell, in_a))) = (self.cells.bounds(), &self.example) else {
            return match (symmetry, shifted) {
                (Symmetry::Identity, false) => write!(f, "same"),
                (Symmetry::Identity, true) => write!(f, "same: B is A shifted by {shift}"),
                _ => write!(f, "same: B is A after {symmetry}, shifted by {shift}"),
            };
        };
        writeln!(f, "different")?;
        if shifted {
            writeln!(f, "shift      {shift}, which puts the corner of A on that of B")?;
        }
        writeln!(f, "only in A  {}", text::shorten(&self.only_in_a))?;
        writeln!(f, "only in B  {}", text::shorten(&self.only_in_b))?;
        writeln!(f, "within     {}", text::place(&bounds))?;
        write!(f, "such as    {cell}, alive only in {}", if *in_a { "A" } else { "B" })
    }
}
