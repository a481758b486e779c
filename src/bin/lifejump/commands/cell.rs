//! `cell`: whether one cell is alive, and how many of its neighbours are.

use std::ffi::OsString;
use std::process::ExitCode;

use lifejump::{Grid, Point, Rect};
use serde_json::json;

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::session::Session;
use crate::{report, text};

const EXAMPLES: &str = "\
Examples:
  lifejump cell glider 1,0
  lifejump cell glider 10^100+1,10^100 -g 4*10^100
  lifejump cell empty -1,-1 --torus 10 --set 9,9 --set 0,0 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// The cell: x grows to the right and y downward; a torus or --fold wraps it
    #[arg(value_name = "X,Y", value_parser = args::point)]
    cell: Point,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let session = Session::new(&args.evolve)?;
    let mut loaded = session.load(&args.pattern)?;
    let grid = match args.evolve.fold {
        Some(size) => Grid::torus(size.width, size.height)?,
        None => loaded.universe.grid().clone(),
    };
    let (cell, neighbors) = (grid.locate(&args.cell), grid.neighbors(&args.cell));

    let square = |point: &Point| Rect::new(point.x.clone(), point.y.clone(), 1, 1);
    let around = square(cell.as_ref().unwrap_or(&args.cell));
    let around = neighbors.iter().fold(around, |around, point| around.hull(&square(point)));
    let window = session.window(&mut loaded, &around)?;
    let alive = cell.is_some_and(|cell| window.get(cell));

    if args.evolve.json {
        let mut object = json!({
            "generation": loaded.target.to_string(),
            "x": args.cell.x.to_string(),
            "y": args.cell.y.to_string(),
            "alive": alive,
            "neighbors": neighbors.iter().filter(|&point| window.get(point)).count(),
        });
        report::add_background(&mut object, &loaded.universe);
        text::print(object)?;
    } else {
        text::print(u8::from(alive))?;
    }
    loaded.abandon();
    Ok(ExitCode::SUCCESS)
}
