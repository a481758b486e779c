//! `series`: population and bounding box over time. Rows are printed as they become known.

use std::ffi::OsString;
use std::fmt;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::ensure;
use clap::ArgGroup;
use lifejump::format::Document;
use lifejump::{BigUint, Rect, Running, Sample, Schedule, Universe};

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::plot::Plot;
use crate::resume::Stopped;
use crate::session::Session;
use crate::streams::Lines;
use crate::text;

const EXAMPLES: &str = "\
Examples:
  lifejump series acorn -g 6000 --every 100
  lifejump series gosper-gun -g 2^64 --doubling --json
  lifejump series gosper-gun -g 1200 --every 10 --rect 300,270,30,30
  lifejump series r-pentomino -g 1200 --every 1 --plot growth.svg > growth.csv";

/// A plot has far fewer pixels than this, so beyond it rows are thinned to keep memory steady.
const MAX_POINTS: usize = 1 << 15;

/// The points of a plot may take one part in this many of the memory.
const PLOT_SHARE: usize = 8;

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

    /// Leave out the rows up to this generation, which an earlier run has printed
    #[arg(long, value_name = "N", value_parser = args::number)]
    after: Option<BigUint>,

    /// Measure only the rectangle with top-left cell X,Y
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true, conflicts_with = "fold")]
    rect: Option<Rect>,

    /// Also draw the population, as .svg or .png; the axes are logarithmic with --doubling
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let plot = args.plot.as_deref().map(Plot::check).transpose()?;
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let start = loaded.universe.generation().clone();
    let origin = args.origin.as_ref().unwrap_or(&start);
    ensure!(
        *origin <= start,
        "--origin is after the pattern's generation, {}",
        text::shorten(&start)
    );
    let first = args.after.iter().fold(start.clone(), |first, after| first.max(after + 1u8));
    let (range, target) = (first..=loaded.target.clone(), loaded.target.clone());
    let schedule = match args.every.clone() {
        Some(step) => Schedule::every(step, range)?,
        None => Schedule::doubling(range),
    };
    let schedule = schedule.origin(origin.clone());
    // The background depends only on whether a generation is odd, so these rows tell for all.
    for generation in schedule.clone().take(3).chain([target.clone()]) {
        loaded.check_answer_at(&generation)?;
    }
    if plot.is_some() && *origin < start {
        let start = text::shorten(&start);
        session.warn(format_args!("the plot has only the rows from generation {start} on"));
    }
    let room = if plot.is_some() { session.limits().memory_limit() / PLOT_SHARE } else { 0 };
    let (_reserved, mut points) = (session.limits().reserve(room)?, Points::new(room));
    let room_to_draw = session.limits().reserve(plot.as_ref().map_or(0, Plot::bytes))?;

    // On a terminal the rows themselves show progress.
    let _showing = (!io::stdout().is_terminal()).then(|| session.progress.show());
    if !args.evolve.json {
        text::print("generation,population,x,y,width,height")?;
    }
    let (mut lines, mut last_row) = (Lines::default(), None);
    let sampled = loaded.visit(schedule, &target, |running| {
        let sample = sample(running, args.rect.as_ref(), args.evolve.fold())?;
        lines.print(&if args.evolve.json {
            session.json(&sample)?
        } else {
            Row(&sample).to_string()
        })?;
        // A resumed series starts at the checkpoint, so no row before that may be held back.
        if args.evolve.checkpoint.is_some() {
            lines.flush()?;
            last_row = Some(sample.generation.clone());
        }
        if plot.is_some() {
            let is_last = sample.generation == target;
            points.add(sample.generation, sample.population, is_last);
        }
        Ok(())
    });
    let sampled = lines.flush().and(sampled).map_err(|error| loaded.stop_output(error));
    let plot = plot.filter(|_| !points.kept.is_empty());
    drop(room_to_draw);
    let plotted =
        plot.iter().try_for_each(|plot| plot.save(&points.kept, args.doubling, session.limits()));
    if let Err(error) = sampled {
        plotted.unwrap_or_else(|error| text::note(format_args!("{error:#}")));
        let reached = loaded.universe.generation();
        let changes = [
            Some(("origin", origin.to_string())),
            last_row.filter(|row| row == reached).map(|row| ("after", row.to_string())),
            // The rest must not take the place of the rows that have been drawn.
            plot.map(|plot| ("plot", plot.name_of_the_next())),
        ];
        return Err(Stopped::resuming_with(error, changes.into_iter().flatten()));
    }
    plotted?;
    loaded.end();
    Ok(ExitCode::SUCCESS)
}

/// The sample of `rect`, of the fold, or of the whole.
fn sample(
    running: &mut Running<&mut Universe>,
    rect: Option<&Rect>,
    fold: Option<(&BigUint, &BigUint)>,
) -> lifejump::Result<Sample> {
    let Some((width, height)) = fold else {
        return match rect {
            Some(rect) => running.sample_in(rect),
            None => running.sample(),
        };
    };
    let universe = running.universe()?;
    let folded = Document::new(universe.folded(width, height)?, universe.metadata());
    Ok(Universe::from_document(folded)?.sample())
}

/// A line of the CSV.
struct Row<'a>(&'a Sample);

impl fmt::Display for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Sample { generation, population, bounds, .. } = self.0;
        match bounds {
            Some(Rect { x, y, width, height, .. }) => {
                write!(f, "{generation},{population},{x},{y},{width},{height}")
            }
            None => write!(f, "{generation},0,,,0,0"),
        }
    }
}

/// The rows for the plot: all of them, or of a very long series every second, fourth, ...
struct Points {
    kept: Vec<(BigUint, BigUint)>,
    /// The bytes that they may take.
    room: usize,
    /// The most that one has taken.
    largest: usize,
    seen: u64,
    halvings: u32,
}

impl Points {
    fn new(room: usize) -> Self {
        Self { kept: Vec::new(), room, largest: 0, seen: 0, halvings: 0 }
    }

    fn add(&mut self, generation: BigUint, population: BigUint, is_last: bool) {
        // The digits, with the list's spare room and the allocator's headers.
        let bytes = 160 + (generation.bits() + population.bits()) as usize / 8;
        self.largest = self.largest.max(bytes);
        if self.kept.len() >= (self.room / self.largest).clamp(2, MAX_POINTS) {
            self.kept = std::mem::take(&mut self.kept).into_iter().step_by(2).collect();
            self.halvings += 1;
        }
        if is_last || self.seen.trailing_zeros() >= self.halvings {
            self.kept.push((generation, population));
        }
        self.seen += 1;
    }
}

#[test]
fn a_long_series_is_thinned_evenly_and_keeps_both_ends() {
    let last = 3 * MAX_POINTS + 1;
    for (room, step) in [(usize::MAX, 4), (1 << 20, 16)] {
        let mut points = Points::new(room);
        (0..=last).for_each(|row| points.add(row.into(), BigUint::ZERO, row == last));
        let wanted = (0..last).step_by(step).chain([last]).map(BigUint::from);
        assert!(points.kept.into_iter().map(|(generation, _)| generation).eq(wanted));
    }
}
