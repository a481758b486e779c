//! `analyze`: what becomes of a pattern, or of thousands.

mod batch;
mod patterns;
mod report;

use std::ffi::{OsStr, OsString};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::bail;
use lifejump::BigUint;
use lifejump::analysis::{Analysis, Analyzer, Fate, Limit};

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::{Reason, Session};
use crate::text;
use patterns::Patterns;
use report::Report;

const EXAMPLES: &str = "\
Examples:
  lifejump analyze acorn
  lifejump analyze gosper-gun --json
  lifejump analyze glider --torus 100x37
  lifejump analyze gemini.mc.gz --period 33,699,586
  lifejump analyze soup:16x16:1..10000 > soups.jsonl";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("generations", |arg| arg.help(
    "Search N generations ahead, however long that takes: 1e9, 2^64 [default: search for 15s]"
)))]
#[command(mut_arg("to", |arg| arg.help("Search up to generation N, counting the one in the file")))]
#[command(mut_arg("timeout", |arg| arg.help(
    "Spend up to this long on each pattern; status 3 if a fate is then unknown: 30s, 2h"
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

    /// Check first whether the pattern comes back after P generations, and find its least period
    #[arg(long, value_name = "P", value_parser = args::positive, allow_hyphen_values = true)]
    period: Option<BigUint>,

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
    let patterns = Patterns::parse(&args.patterns)?;
    let Some(pattern) = patterns.only() else { return batch::run(&args, patterns) };

    let session = Session::new(&Evolve { timeout: None, ..args.evolve.clone() })?;
    let report = Worker::new(&args, &session).analyze(pattern)?;
    if *json {
        text::print(report.json())?;
    } else {
        text::print(&report)?;
    }
    Ok(args.status(&report.analysis).into())
}

impl Args {
    /// An unknown fate is an answer, unless it was a limit set by the user that cut the search short.
    fn status(&self, analysis: &Analysis) -> u8 {
        let limit = analysis.searched.as_ref().filter(|_| analysis.fate == Fate::Unknown);
        match limit.map(|searched| searched.limit) {
            Some(Limit::Time) if self.evolve.timeout.is_some() => Reason::Timeout.status(),
            Some(Limit::Memory) => Reason::Memory { needed: 0 }.status(),
            _ => 0,
        }
    }
}

/// Analyses one pattern after another. Workers load through the session, which has
/// no deadline, as each pattern has its own.
struct Worker<'a> {
    args: &'a Args,
    session: &'a Session,
    analyzer: Analyzer,
}

impl<'a> Worker<'a> {
    fn new(args: &'a Args, session: &'a Session) -> Self {
        let mut analyzer = Analyzer::new();
        let Evolve { generations, to, timeout, .. } = &args.evolve;
        if generations.is_some() || to.is_some() || timeout.is_some() {
            analyzer = analyzer.patience(None);
        }
        if let Some(period) = &args.period {
            analyzer = analyzer.period(period.clone());
        }
        Self { args, session, analyzer }
    }

    fn analyze(&mut self, pattern: &OsStr) -> anyhow::Result<Report> {
        let Evolve { generations, to, timeout, .. } = &self.args.evolve;
        let mut loaded = Loaded::new(self.session, &self.args.evolve, pattern)?;
        if generations.is_some() || to.is_some() {
            self.analyzer = std::mem::take(&mut self.analyzer).generations(loaded.remaining());
        }
        let universe = &mut loaded.universe;
        universe.set_deadline(timeout.and_then(|timeout| Instant::now().checked_add(timeout)));
        Ok(Report {
            pattern: pattern.to_string_lossy().into_owned(),
            analysis: self.analyzer.analyze(universe)?,
            claimed_period: self.args.period.clone(),
        })
    }
}
