//! `find`: where the copies of an object are, or how many there are.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::ensure;
use lifejump::{Grid, Match};
use serde_json::{Value, json};

use crate::args::{Evolve, Forms, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{streams, text};

const EXAMPLES: &str = "\
A copy has all the needle's cells alive, and every other cell that touches them dead. x,y is the top
left of its bounding box.

Examples:
  lifejump find acorn block -g 5206
  lifejump find gosper-gun glider -g 10^100 --phases --count
  lifejump find gemini.mc.gz glider --orientations --phases --count";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// The object to look for, given as a pattern is
    needle: OsString,

    #[command(flatten)]
    forms: Forms,

    /// Print only the number of copies
    #[arg(long)]
    count: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(
        args.pattern != "-" || args.needle != "-",
        "standard input can be only one of the patterns"
    );
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let rule = loaded.universe.rule();
    let needle = args.forms.needle(&session.open_needle(&args.needle, rule)?, rule)?;
    let grid = match &args.evolve.fold {
        Some(size) => Grid::torus(size.width.clone(), size.height.clone())?,
        None => loaded.universe.grid().clone(),
    };
    grid.check_searchable()?;
    loaded.check_answer_at(&loaded.target)?;
    loaded.advance()?;

    let document = loaded.universe.into_document();
    let with_background = |mut result: Value| {
        if document.metadata.background_alive() {
            result["background"] = "alive".into();
        }
        session.json(result)
    };
    let matches = document.pattern.find(&needle, &grid)?;
    if args.count {
        let (count, generation) = (
            session.killable(|| matches.count()).to_string(),
            document.metadata.generation.to_string(),
        );
        text::print(if args.evolve.json {
            with_background(json!({"generation": generation, "count": count}))?
        } else {
            count
        })?;
    } else {
        streams::output(|out| {
            if !args.evolve.json {
                writeln!(out, "x,y,symmetry,phase")?;
            }
            for Match { corner, symmetry, phase, .. } in matches.list()? {
                session.limits().check()?;
                let (x, y) = (corner.x, corner.y);
                match args.evolve.json {
                    true => {
                        let [x, y, symmetry] = [x.to_string(), y.to_string(), symmetry.to_string()];
                        let row = json!({"x": x, "y": y, "symmetry": symmetry, "phase": phase});
                        writeln!(out, "{}", with_background(row)?)?;
                    }
                    false => writeln!(out, "{x},{y},{symmetry},{phase}")?,
                }
            }
            Ok(())
        })?;
    }
    Ok(ExitCode::SUCCESS)
}
