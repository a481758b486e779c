//! `when`: the first generation at which some cells change.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::ensure;
use clap::ArgGroup;
use lifejump::{Point, Rect};
use serde_json::json;

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{exit, text};

const EXAMPLES: &str = "\
A change is found even if it heals at once. If there is none, nothing is printed and the status is 1.

Examples:
  lifejump when gosper-gun --rect 300,270,30,30 -g 10^6
  lifejump when gosper-gun --rect 3*10^50,3*10^50-30,30,30 -g 10^60
  lifejump when glider --torus 100x37 --cell 50,20 -g 2^64";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("place").args(["rect", "cell"]).required(true)))]
#[command(group(ArgGroup::new("end").args(["generations", "to"]).required(true)))]
#[command(mut_arg("generations", |arg| arg.help("Look this many generations ahead: 1000, 2^64, 10^100")))]
#[command(mut_arg("to", |arg| arg.help("Look up to generation N, counting the one in the file")))]
#[command(mut_arg("fold", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// Watch the rectangle with top-left cell X,Y
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Watch one cell
    #[arg(long, value_name = "X,Y", value_parser = args::point, allow_hyphen_values = true)]
    cell: Option<Point>,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(args.evolve.fold.is_none(), "--fold is only a view of a result; use --torus instead");
    let rect = args
        .rect
        .or(args.cell.map(|cell| Rect::new(cell.x, cell.y, 1, 1)))
        .expect("one is required");
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let (target, showing) = (loaded.target.clone(), session.progress.show());
    // Until it is found the cells are as they began, so a checkpoint goes on to the same answer.
    let found = loaded.run(|universe| universe.when(&rect, &target - universe.generation()))?;
    drop(showing);
    loaded.end();
    if args.evolve.json {
        let generation = found.as_ref().map(ToString::to_string);
        session.print_json(
            json!({"generation": generation, "rect": rect, "searched": target.to_string()}),
        )?;
    } else if let Some(generation) = &found {
        text::print(generation)?;
    }
    Ok(if found.is_some() { ExitCode::SUCCESS } else { exit::NEVER.into() })
}
