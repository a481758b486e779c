//! `cell`: the state of one cell, and how many of its neighbours are alive.

use std::ffi::OsString;
use std::process::ExitCode;

use lifejump::{Grid, Point, Rect, report};

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;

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
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let grid = match &args.evolve.fold {
        Some(size) => Grid::torus(size.width.clone(), size.height.clone())?,
        None => loaded.universe.grid().clone(),
    };
    let square = |point: Point| Rect::new(point.x, point.y, 1, 1);
    let cell = square(grid.locate(&args.cell).unwrap_or(args.cell.clone()));
    let neighbors = grid.neighbors(&args.cell).into_iter().map(square);
    loaded.advance_window(&neighbors.fold(cell, |around, neighbor| around.hull(&neighbor)))?;

    // A fold wraps positions as a torus does, but its background is that of the plane.
    let background = loaded.universe.background();
    loaded.universe.set_grid(grid)?;
    let mut report = report::Cell::new(&loaded.universe, args.cell);
    report.background = background;
    if args.evolve.json {
        session.print_json(report)?;
    } else {
        text::print(report.state.unwrap_or(report.alive.into()))?;
    }
    Ok(ExitCode::SUCCESS)
}
