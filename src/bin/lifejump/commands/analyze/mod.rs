//! `analyze`: what becomes of a pattern, or of thousands.

mod report;
mod total;

use std::cell::OnceCell;
use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;
use lifejump::Universe;
use lifejump::analysis::{Analysis, Analyzer, Fate, Limit};

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::patterns::{Input, Patterns};
use crate::session::{Reason, Session, Warned};
use crate::{each, exit, text};

use report::Report;

const EXAMPLES: &str = "\
Examples:
  lifejump analyze acorn
  lifejump analyze gosper-gun --json
  lifejump analyze glider --torus 100x37
  lifejump analyze gemini.mc.gz --period 33,699,586
  lifejump analyze soup:16x16:1..10000 > soups.jsonl
  lifejump analyze hashsoup:C1:k_abc:1..1000 --total
  lifejump analyze --merge shard1.json shard2.json --retry --patience 1m";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("generations", |arg| arg.help_heading(None).help(
    "Search N generations ahead, however long that takes: 1e9, 2^64 [default: about 15s of work]"
)))]
#[command(mut_arg("to", |arg| arg.help_heading(None).help(
    "Search up to generation N, counting the one in the file"
)))]
#[command(mut_arg("timeout", |arg| arg.help_heading(None).help(
    "Spend up to this long on each pattern; status 3 if a fate is then unknown: 30s, 2h"
)))]
#[command(mut_arg("period", |arg| arg.help_heading(None).hide_short_help(false).help(
    "Check first whether the pattern comes back after P generations, and find its least period"
)))]
#[command(mut_arg("fold", |arg| arg.hide(true)))]
#[command(mut_arg("stats", |arg| arg.hide(true)))]
#[command(mut_arg("checkpoint", |arg| arg.hide(true)))]
#[command(mut_arg("checkpoint_every", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(required = true, value_name = "PATTERN")]
    #[arg(help = format!(
        "{PATTERN_HELP}. Several, or a range of seeds such as soup:16x16:1..100, give one line of \
         JSON each"
    ))]
    patterns: Vec<OsString>,

    #[arg(long, help = each::HELP)]
    each: bool,

    /// Print one census, summed over all the patterns, with sample patterns for each object
    #[arg(long)]
    total: bool,

    /// Each PATTERN is a file that `--total --json` wrote: print their sum
    #[arg(long, conflicts_with = "each")]
    merge: bool,

    /// With --merge, search the unresolved patterns again [default: with 15s of work for each]
    #[arg(long, requires = "merge", conflicts_with_all = ["rule", "torus"])]
    retry: bool,

    /// Give each pattern the work that an idle core does in this long; it is counted, not timed
    /// [default: 15s; in a batch 2ms a cell, and at least 0.5s]
    #[arg(long, value_name = "DURATION", value_parser = args::duration)]
    patience: Option<Duration>,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let Evolve { fold, checkpoint, stats, json, .. } = &args.evolve;
    if fold.is_some() {
        bail!("--fold is only a view and has no fate of its own; analyze with --torus instead");
    }
    if checkpoint.is_some() || *stats {
        bail!("--checkpoint and --stats describe one run, and analyze makes many; see `run`");
    }
    if args.merge {
        return total::merge(args);
    }
    let patterns = Patterns::parse(&args.patterns, args.each)?;
    if args.total {
        return total::search(&args, patterns);
    }
    let Some(pattern) = patterns.only().filter(|_| !args.each) else {
        return run_batch(&args, patterns);
    };
    let pattern = Input::Word(pattern.into());

    let session = Session::for_each_pattern(&args.evolve)?;
    let analysis = args.analyzer().analyze(&args.load(&session, &pattern)?)?;
    let report = Report::new(pattern.to_string(), &analysis, args.evolve.period.as_ref());
    session.print_in_time(if *json { session.json(&report)? } else { report.to_string() })?;
    Ok(args.status(open_limit(&analysis)).into())
}

/// A pattern, and the warnings of its reader.
type Noted = (Input, OnceCell<Vec<String>>);

/// Prints a line of JSON for each pattern. Bad input decides the exit status before
/// a search that was cut short does.
fn run_batch(args: &Args, mut patterns: Patterns) -> anyhow::Result<ExitCode> {
    let session = Session::for_each_pattern(&each::for_a_worker(&args.evolve))?;
    patterns.shorten_invalid(|soup| args.load(&session, soup).is_ok());
    let cancel = session.cancel_handle();

    let (mut failure, mut status) = (None, 0);
    let mut print = |(pattern, warnings): Noted, result: anyhow::Result<Analysis>| match result {
        Ok(analysis) => {
            status = status.max(args.status(open_limit(&analysis)));
            let result = Report::new(pattern.to_string(), &analysis, args.evolve.period.as_ref());
            let warnings = warnings.into_inner().unwrap_or_default();
            session.print_in_time(text::json(Warned { result, warnings })?)
        }
        Err(error) => {
            session.limits().check()?;
            session.print_in_time(each::error_line(&pattern, &error, true)?)?;
            failure = failure.or(Some(exit::after_error(&error)));
            Ok(())
        }
    };
    let outcome = args.analyzer().analyze_each(
        patterns.each(&session).map(|pattern| (pattern, OnceCell::new())),
        args.evolve.thread_count(),
        session.limits(),
        |(pattern, warnings): &Noted, part| {
            let session = session.within(part);
            args.load(&session, pattern).inspect(|_| _ = warnings.set(session.take_warnings()))
        },
        |pattern, result| print(pattern, result).inspect_err(|_| cancel.cancel()),
    );
    outcome.map(|()| failure.unwrap_or(status.into()))
}

impl Args {
    fn analyzer(&self) -> Analyzer {
        let Evolve { generations, to, timeout, .. } = &self.evolve;
        let mut analyzer = match (generations, to) {
            (_, Some(to)) => Analyzer::new().last_generation(to.clone()),
            (Some(generations), None) => Analyzer::new().generations(generations.clone()),
            (None, None) => Analyzer::new(),
        };
        if self.patience.is_some() || generations.is_some() || to.is_some() || timeout.is_some() {
            analyzer = analyzer.patience(self.patience);
        }
        self.evolve.period.iter().cloned().fold(analyzer, Analyzer::period)
    }

    fn load(&self, session: &Session, pattern: &Input) -> anyhow::Result<Universe> {
        let session = session.with_new_clock();
        let mut universe = pattern.load(&session, &self.evolve)?.universe;
        universe.set_deadline(session.deadline());
        Ok(universe)
    }

    /// An unknown fate is an answer, unless it was a limit set by the user that cut the search short.
    fn status(&self, limit: Option<Limit>) -> u8 {
        match limit {
            Some(Limit::Time) if self.evolve.timeout.is_some() => Reason::Timeout.status(),
            Some(Limit::Memory) => Reason::Memory { needed: 0 }.status(),
            _ => 0,
        }
    }
}

/// What left the fate unknown, if it is.
fn open_limit(analysis: &Analysis) -> Option<Limit> {
    analysis.searched.as_ref().filter(|_| analysis.fate == Fate::Unknown).map(|it| it.limit)
}
