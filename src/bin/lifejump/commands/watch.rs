//! `watch`: generation after generation, in the viewer or as plain frames.

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{io, thread};

use anyhow::Result;
use lifejump::{BigUint, Error, Rect};

use crate::args::{self, Evolve};
use crate::frame::{self, Style, TextFrame, TextOptions};
use crate::loaded::Loaded;
use crate::resume::Stopped;
use crate::session::Session;
use crate::{terminal, text, viewer};

/// A little over 30 frames a second.
const SCREEN_DELAY: Duration = Duration::from_millis(30);

/// Plain frames that scroll up a terminal have to be read.
const SCROLLING_DELAY: Duration = Duration::from_millis(500);

/// Without an end, a redirected run would fill the disk.
const PLAIN_FRAMES: u32 = 10;

#[derive(clap::Args)]
#[command(
    after_help = "In the viewer, ? lists the keys and q quits. With --style matrix or --json, \
or when the output is not a terminal, frames are printed one after another.

Examples:
  lifejump watch gosper-gun
  lifejump watch acorn --step 16
  lifejump watch empty --torus 40x20 --paused
  lifejump watch glider --torus 10x10 --style matrix --delay 0.5s --frames 9"
)]
pub struct Args {
    #[arg(help = args::PATTERN_HELP)]
    pattern: OsString,

    /// The time from one frame to the next [default: 30ms in the viewer, none into a pipe]
    #[arg(long, value_name = "DURATION", value_parser = args::duration)]
    delay: Option<Duration>,

    /// The generations from one frame to the next
    #[arg(long, value_name = "N", value_parser = args::positive, default_value = "1")]
    step: BigUint,

    /// End after N frames, counting the first [default: never in the viewer, else 10]
    #[arg(long, value_name = "N", value_parser = args::count)]
    frames: Option<u32>,

    /// How to draw [default: blocks, or ascii if the locale is not UTF-8]
    #[arg(long)]
    style: Option<Style>,

    /// Look at these cells [default: follow the pattern]
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Open the viewer without playing
    #[arg(long)]
    paused: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(mut args: Args) -> Result<ExitCode> {
    let mut options = TextOptions::detect(args.style);
    options.colour &= !args.evolve.json;
    let is_viewer = terminal::has_screen() && options.style != Style::Matrix && !args.evolve.json;
    if is_viewer {
        args.evolve.keep_marks();
    }
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    frame::check_size(args.rect.as_ref().or(loaded.edges().as_ref()), options)?;
    let outcome = if is_viewer {
        view(&args, options, &session, &mut loaded)
    } else {
        print_frames(&args, options, &session, &mut loaded)
    };
    outcome.map_err(|error| loaded.stop_output(error))?;
    loaded.end();
    Ok(ExitCode::SUCCESS)
}

fn view(args: &Args, text: TextOptions, session: &Session, loaded: &mut Loaded) -> Result<()> {
    let (step, delay) = (args.step.clone(), args.delay.unwrap_or(SCREEN_DELAY));
    let playback = viewer::Playback { playing: !args.paused, step, delay };
    let (frames, rect, fold) = (args.frames, args.rect.as_ref(), args.evolve.fold.as_ref());
    let options = viewer::Options { text, playback, frames, rect, evolve: &args.evolve };
    viewer::run(session, loaded, options).or_else(|error| {
        // A terminal that hangs up can fail a read just before its signal comes.
        wait(session, Instant::now(), SCREEN_DELAY * u32::from(error.is::<io::Error>()))?;
        Err(error)
    })?;
    // The viewer's screen has gone, so this is all that says where it ended.
    text::print(frame::caption(&frame::scene(&loaded.universe, fold)?))
}

fn print_frames(
    args: &Args,
    options: TextOptions,
    session: &Session,
    loaded: &mut Loaded,
) -> Result<()> {
    let usual_delay = if terminal::has_screen() { SCROLLING_DELAY } else { Duration::ZERO };
    let (mut extent, mut last_printed, mut printed) = (None, None, 0);
    let (first, frames) = (loaded.target.clone(), args.frames.unwrap_or(PLAIN_FRAMES));
    let generation = |frame: u32| &first + &args.step * frame;
    let outcome = loaded.visit((0..frames).map(generation), &generation(frames - 1), |running| {
        let scene = running.universe()?.scene(args.evolve.fold(), options.size)?;
        // The view only grows, so that what moves is seen to move.
        extent = scene.extent_with(extent.take());
        let frame = TextFrame::new(&scene, args.rect.as_ref().or(extent.as_ref()), options)?;
        if let Some(since) = last_printed {
            wait(session, since, args.delay.unwrap_or(usual_delay))?;
        }
        if args.evolve.json {
            frame.print_json(session)?;
        } else {
            let gap = if last_printed.is_some() { "\n" } else { "" };
            text::print(format_args!("{gap}{}", frame.caption()))?;
            frame.print()?;
        }
        (last_printed, printed) = (Some(Instant::now()), printed + 1);
        Ok(())
    });
    outcome.map_err(|error| {
        let rest =
            [("to", generation(printed).to_string()), ("frames", (frames - printed).to_string())];
        Stopped::resuming_with(loaded.stop_output(error), rest.into_iter().filter(|_| printed > 0))
    })
}

/// Sleeps in short naps, to notice a signal or the time limit.
fn wait(session: &Session, since: Instant, delay: Duration) -> Result<(), Error> {
    while let Some(left) = delay.checked_sub(since.elapsed()) {
        session.limits().check()?;
        thread::sleep(left.min(Duration::from_millis(20)));
    }
    Ok(())
}
