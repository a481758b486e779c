//! `series`: population and bounding box over time. One universe goes from row to row, so each
//! row reuses the results and counts of those before it, and is printed as soon as it is known.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::ArgGroup;
use lifejump::{BigUint, Rect};
use serde_json::json;

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::plot::Plot;
use crate::session::{Loaded, Session, Stopped};
use crate::{report, text};

const EXAMPLES: &str = "\
Examples:
  lifejump series acorn -g 6000 --every 100
  lifejump series gosper-gun -g 2^64 --doubling --json
  lifejump series r-pentomino -g 1200 --every 1 --plot growth.svg > growth.csv";

/// A plot has far fewer pixels than this, so beyond it rows are thinned to keep memory steady.
const MOST_POINTS: usize = 1 << 15;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(group(ArgGroup::new("spacing").args(["every", "doubling"]).required(true)))]
#[command(group(ArgGroup::new("end").args(["generations", "to"]).required(true)))]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// A row every K generations; the first and the last generation always have one
    #[arg(long, value_name = "K", value_parser = args::positive, allow_hyphen_values = true)]
    every: Option<BigUint>,

    /// A row after 1, 2, 4, 8, ... generations
    #[arg(long)]
    doubling: bool,

    /// Space the rows from this earlier generation [default: the pattern's own]
    #[arg(long, value_name = "N", value_parser = args::number)]
    origin: Option<BigUint>,

    /// Also draw the population, as .svg or .png; the axes are logarithmic with --doubling
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let plot = args.plot.as_deref().map(Plot::check).transpose()?;
    let session = Session::new(&args.evolve)?;
    let mut loaded = session.load(&args.pattern)?;
    let start = loaded.universe.generation().clone();
    let origin = args.origin.as_ref().unwrap_or(&start);
    ensure!(
        *origin <= start,
        "--origin is after the pattern's generation, {}",
        text::shorten(&start)
    );

    // On a terminal the rows themselves show progress.
    let _showing = (!io::stdout().is_terminal()).then(|| session.show_progress());
    if !args.evolve.json {
        text::print("generation,population,x,y,width,height")?;
    }
    let (mut points, mut generation) = (Points::default(), start.clone());
    loop {
        if is_due(&args, origin, &loaded) {
            let (population, bounds) = measure(&session, &mut loaded)?;
            text::print(row(&args, &loaded, &population, bounds))?;
            if plot.is_some() {
                points.add(&generation, population, generation == loaded.target);
            }
        }
        if generation == loaded.target {
            break;
        }
        let next = origin + after(&(generation - origin), args.every.as_ref());
        generation = next.min(loaded.target.clone());
        session.advance_to(&mut loaded, &generation).map_err(|mut error| {
            if let Some(stopped) = error.downcast_mut::<Stopped>() {
                stopped.resume_with("origin", origin);
            }
            error
        })?;
    }
    session.finish(&mut loaded)?;
    if let Some(plot) = plot {
        plot.save(&points.kept, args.doubling)?;
    }
    loaded.abandon();
    Ok(ExitCode::SUCCESS)
}

/// The first distance from the origin, beyond `distance`, that has a row.
fn after(distance: &BigUint, every: Option<&BigUint>) -> BigUint {
    match every {
        Some(every) => (distance / every + 1u8) * every,
        None => BigUint::from(1u8) << distance.bits(),
    }
}

/// Whether the universe's generation has a row. A resumed series can start between two.
fn is_due(args: &Args, origin: &BigUint, loaded: &Loaded) -> bool {
    let generation = loaded.universe.generation();
    let distance = generation - origin;
    let is_spaced = match &args.every {
        Some(every) => distance % every == BigUint::ZERO,
        None => distance.count_ones() <= 1,
    };
    is_spaced || *generation == loaded.target
}

fn measure(session: &Session, loaded: &mut Loaded) -> anyhow::Result<(BigUint, Option<Rect>)> {
    Ok(match session.fold(loaded.universe.pattern())? {
        Some(folded) => (folded.population(), folded.bounds()),
        None => loaded.universe.measure(),
    })
}

fn row(args: &Args, loaded: &Loaded, population: &BigUint, bounds: Option<Rect>) -> String {
    let generation = loaded.universe.generation();
    if args.evolve.json {
        let mut object = json!({
            "generation": generation.to_string(),
            "population": population.to_string(),
            "bbox": bounds.as_ref().map(report::rect),
        });
        report::add_background(&mut object, &loaded.universe);
        return object.to_string();
    }
    match bounds {
        Some(Rect { x, y, width, height, .. }) => {
            format!("{generation},{population},{x},{y},{width},{height}")
        }
        None => format!("{generation},0,,,0,0"),
    }
}

/// The rows for the plot: all of them, or of a very long series every second, fourth, ...
#[derive(Default)]
struct Points {
    kept: Vec<(BigUint, BigUint)>,
    seen: u64,
    halvings: u32,
}

impl Points {
    fn add(&mut self, generation: &BigUint, population: BigUint, is_last: bool) {
        if self.kept.len() == MOST_POINTS {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
        if is_last || self.seen.trailing_zeros() >= self.halvings {
            self.kept.push((generation.clone(), population));
        }
        self.seen += 1;
    }
}

#[test]
fn a_long_series_is_thinned_evenly_and_keeps_both_ends() {
    let (mut points, last) = (Points::default(), 3 * MOST_POINTS + 1);
    (0..=last).for_each(|row| points.add(&row.into(), BigUint::ZERO, row == last));
    let wanted = (0..last).step_by(4).chain([last]).map(BigUint::from);
    assert!(points.kept.into_iter().map(|(generation, _)| generation).eq(wanted));
}
