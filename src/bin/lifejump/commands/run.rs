//! `run`: evolve a pattern, save it if asked, and say what it has become.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::bail;
use lifejump::format::Format;

use crate::args::{Evolve, PATTERN_HELP, choices};
use crate::files::{self, Output};
use crate::report::Report;
use crate::session::{Loaded, Session, Stopped};
use crate::{exit, text};

const EXAMPLES: &str = "\
Examples:
  lifejump run r-pentomino -g 1103
  lifejump run gemini.mc.gz -g 2^17 -o later.mc.gz
  lifejump run glider --torus 10x10 -g 2^64 -o -
  lifejump run soup:256x256:7 -g 10000 --verify --json
  lifejump run big.rle -g 2^60 --memory 8GiB --checkpoint big.mc";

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
    #[arg(long)]
    verify: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let streams = args.output.as_ref().is_some_and(|path| path == "-");
    if streams && args.evolve.json {
        bail!("--json and -o - both want standard output; for the cells as JSON use --format json");
    }
    let output = args.output.as_ref().map(|path| Output::check(path, args.format)).transpose()?;
    let mut session = Session::new(&args.evolve)?;
    if let Some(path) = &args.output {
        session.rescue_beside(path);
    }
    let mut loaded = session.load(&args.pattern)?;
    if args.verify && args.evolve.checkpoint.is_some() {
        session.warn("--verify checks one unbroken jump, so there are no periodic checkpoints");
    }

    let started = Instant::now();
    let outcome = evolve(&session, &mut loaded, args.verify);
    let (time, stats) = (started.elapsed(), loaded.universe.stats());
    let verification = match outcome {
        Ok(verification) => verification,
        Err(error) if args.evolve.json && error.is::<Stopped>() => {
            // How to resume comes first, as counting can take a while.
            let status = exit::after_error(&error);
            let _ = text::print(Report::new(&loaded.universe, stats, time).json(false));
            return Ok(status);
        }
        Err(error) => return Err(error),
    };
    if let Some(failure) = verification.as_ref().filter(|verification| !verification.passed()) {
        text::note(format_args!("{failure}\nThis is a bug in lifejump; nothing was saved."));
        return Ok(exit::DIFFERENT.into());
    }
    session.finish(&mut loaded)?;

    if let Some(output) = output {
        session.save(&output, loaded.universe.pattern(), &loaded.current_metadata())?;
        if session.check().is_err() {
            // Only the summary is left, which a signal or the time limit may now cut short.
            session.warn("the stop came after the end of the run, so the whole result is saved");
        }
    }
    let verification = verification.map(|verification| verification.to_string());
    if !streams {
        let summary =
            || summary(&args, &loaded, Report::new(&loaded.universe, stats, time), verification);
        text::print(session.abandonable(summary))?;
    } else if let Some(verification) = verification.filter(|_| !args.evolve.quiet) {
        text::note(verification);
    }
    loaded.abandon();
    Ok(ExitCode::SUCCESS)
}

fn evolve(
    session: &Session,
    loaded: &mut Loaded,
    verify: bool,
) -> anyhow::Result<Option<lifejump::Verification>> {
    if !verify {
        return session.advance_to(loaded, &loaded.target.clone()).map(|()| None);
    }
    let (_showing, generations) = (session.show_progress(), loaded.remaining());
    let verified = loaded.universe.advance_verified(&generations);
    verified.map(Some).map_err(|error| session.stop(loaded, error))
}

fn summary(args: &Args, loaded: &Loaded, report: Report, verification: Option<String>) -> String {
    if args.evolve.json {
        let mut object = report.json(true);
        if let Some(verification) = verification {
            object["verified"] = verification.into();
        }
        return object.to_string();
    }
    let mut lines = Vec::new();
    if io::stdout().is_terminal() && !loaded.universe.pattern().is_empty() {
        lines.push(super::show::thumbnail(&loaded.universe));
    }
    lines.push(report.to_string());
    lines.extend(verification.map(|verification| format!("verified    {verification}")));
    let saved = args.output.as_deref().map(files::name_of);
    lines.extend(saved.map(|path| format!("saved       {path}")));
    lines.join("\n")
}
