//! `run`: evolve a pattern, save it if asked, and say what it has become.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::bail;
use lifejump::format::{self, Format, WriteOptions};
use lifejump::report::{Run, Summary};
use lifejump::{BigUint, Universe, Verification};

use crate::args::{self, Evolve, PATTERN_HELP, choices};
use crate::each::{self, Named};
use crate::loaded::Loaded;
use crate::resume::Stopped;
use crate::session::Session;
use crate::{exit, files, report, text};

const EXAMPLES: &str = "\
Examples:
  lifejump run r-pentomino -g 1103
  lifejump run gemini.mc.gz -g 2^17 -o later.mc.gz
  lifejump run glider --torus 10x10 -g 2^64 -o -
  lifejump run soup:256x256:7 -g 10000 --verify --json
  lifejump run big.rle -g 2^60 --memory 8GiB --checkpoint big.mc
  lifejump run hashsoup:C1:k_abc:1..100 --each -g 1000";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// Save the result; the format follows the extension, .gz compresses, and - is standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// The output's format, whatever its extension
    #[arg(long, requires = "output", value_parser = choices::formats(Format::is_writable))]
    format: Option<Format>,

    /// Check the jump against the direct stepper: wholly if that is affordable, else on samples
    #[arg(long, conflicts_with = "checkpoint")]
    verify: bool,

    #[arg(long, help = each::HELP, conflicts_with_all = ["checkpoint", "stats", "verify", "format"])]
    each: bool,

    #[arg(long, help = args::ENVELOPE_HELP, conflicts_with_all = ["verify", "checkpoint"])]
    envelope: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    if (args.output.is_some() || args.evolve.checkpoint.is_some()) && !args.envelope {
        args.evolve.keep_marks();
    }
    let streams = args.output.as_ref().is_some_and(|path| path == "-");
    if streams && args.evolve.json {
        bail!("--json and -o - both want standard output; for the cells as JSON use --format json");
    }
    if args.each {
        if args.output.is_some() && !streams {
            bail!("--each gives a line for each pattern; with -o - that is its cells, as RLE");
        }
        return each::run(&args.evolve, &args.pattern, !streams, |session, loaded, input| {
            let one_line = WriteOptions::one_line().cells_only(args.evolve.cells_only);
            if streams && !args.envelope {
                one_line.check(&loaded.metadata_at_target())?;
            }
            let started = Instant::now();
            evolve(session, loaded, &args)?;
            let time = started.elapsed();
            loaded.finish()?;
            let universe = &loaded.universe;
            if streams {
                rle_line(session, universe, one_line)
            } else {
                session.json(Named { pattern: input.to_string(), result: Run::new(universe, time) })
            }
        });
    }
    let output = args
        .output
        .as_ref()
        .map(|path| files::output(path, args.format, &args.evolve))
        .transpose()?;
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    if let Some(path) = args.output.as_ref().filter(|_| !args.envelope) {
        loaded.save_stop_beside(path);
    }
    let mut metadata = loaded.metadata_at_target();
    metadata.dropped_marks &= !args.envelope;
    output.iter().try_for_each(|output| output.check(&metadata))?;

    let (started, is_new) = (Instant::now(), loaded.remaining() != BigUint::ZERO);
    let outcome = evolve(&session, &mut loaded, &args);
    let (time, engine) = (started.elapsed(), loaded.universe.stats().engine);
    let repeats =
        loaded.universe.repeats().filter(|_| loaded.universe.stats().has_skipped).cloned();
    let verification = match outcome {
        Err(error) if args.evolve.json && !args.envelope && error.is::<Stopped>() => {
            // How to resume comes first, as counting can take a while.
            let status = exit::after_run(&error);
            let mut report = Run::new(&loaded.universe, time);
            report.complete = false;
            let _ = session.print_json(report);
            return Ok(status);
        }
        outcome => outcome?,
    };
    if let Some(failure) = verification.as_ref().filter(|verification| !verification.passed()) {
        text::note(format_args!("{failure}\nThis is a bug in lifejump; nothing was saved."));
        return Ok(exit::DIFFERENT.into());
    }
    loaded.finish()?;

    if let Some(output) = output {
        session.save_universe(&output, &mut loaded.universe, is_new)?;
        if session.limits().check().is_err() {
            // Only the summary is left, which a signal or the time limit may now cut short.
            session.warn("the stop came after the end of the run, so the whole result is saved");
        }
    }
    let universe = &loaded.universe;
    let verified = verification.map(|verification| verification.to_string());
    if !streams {
        text::print(session.killable(|| {
            let mut report = Run::new(universe, time);
            // After a fold the universe is a new one, which has done no work.
            (report.engine, report.verified, report.repeats) = (engine, verified, repeats);
            if args.evolve.json {
                session.json(report)
            } else {
                Ok(summary(&args, universe, report))
            }
        })?)?;
    } else if let Some(verified) = verified.filter(|_| !args.evolve.quiet) {
        text::note(verified);
    }
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}

fn evolve(
    session: &Session,
    loaded: &mut Loaded,
    args: &Args,
) -> anyhow::Result<Option<Verification>> {
    if args.envelope {
        loaded.advance_envelope()?;
    }
    if !args.verify {
        return loaded.advance_to(&loaded.target.clone()).map(|()| None);
    }
    let (_showing, generations) = (session.progress.show(), loaded.remaining());
    let verified = loaded.universe.advance_verified(&generations);
    verified.map(Some).map_err(|error| loaded.stop(error))
}

/// RLE on one line, which `--each` reads again.
fn rle_line(
    session: &Session,
    universe: &Universe,
    one_line: WriteOptions,
) -> anyhow::Result<String> {
    /// More than a cell can take, with the run of dead cells before it.
    const BYTES_FOR_A_CELL: u8 = 48;
    let bytes = usize::try_from(universe.population() * BYTES_FOR_A_CELL).unwrap_or(usize::MAX / 2);
    let (_memory, mut rle) = (session.limits().reserve(bytes)?, Vec::new());
    format::write(&mut rle, universe.pattern(), &universe.metadata(), one_line)?;
    rle.pop();
    Ok(String::from_utf8(rle)?)
}

fn summary(args: &Args, universe: &Universe, report: Run) -> String {
    let Run { summary, engine, kernel, threads, seconds, verified, repeats, .. } = report;
    let Summary { generation, population, rule, grid, bounds, digest, .. } = summary;
    let plural = if threads == 1 { "" } else { "s" };
    let facts = [
        ("generation", Some(text::shorten(&generation))),
        ("population", Some(report::population(&population, universe.background_alive()))),
        ("bounds", bounds.as_ref().map(text::place)),
        ("rule", Some(rule.to_string())),
        ("grid", (!grid.is_plane()).then(|| grid.to_string())),
        ("digest", Some(digest.to_string())),
        ("time", Some(format!("{seconds:.3} s ({engine}, {kernel}, {threads} thread{plural})"))),
        ("repeats", repeats.as_ref().map(report::repeat)),
        ("verified", verified),
        ("saved", args.output.as_deref().map(files::name_of)),
    ];
    let facts = facts.into_iter().filter_map(|(name, fact)| Some(format!("{name:12}{}", fact?)));
    let has_picture = io::stdout().is_terminal() && bounds.is_some();
    let picture = has_picture.then(|| super::show::thumbnail(universe));
    picture.into_iter().chain(facts).collect::<Vec<_>>().join("\n")
}
