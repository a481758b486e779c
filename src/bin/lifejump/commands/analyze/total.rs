//! `analyze --total` and `--merge`: one census of many patterns, and the sum of such censuses.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use encoding_rs_io::DecodeReaderBytes;
use lifejump::analysis::Total;
use lifejump::{Limits, Reservation};

use super::Args;
use super::report::TotalReport;
use crate::patterns::{Input, Patterns};
use crate::session::Session;
use crate::{each, exit, files, text};

/// That of one pattern alone.
const PATIENCE_FOR_A_RETRY: Duration = Duration::from_secs(15);

/// What a byte of JSON may take once it is read, added and printed.
const BYTES_PER_BYTE: usize = 12;

pub fn search(args: &Args, mut patterns: Patterns) -> Result<ExitCode> {
    let session = Session::for_each_pattern(&each::for_a_worker(&args.evolve))?;
    patterns.shorten_invalid(|soup| args.load(&session, soup).is_ok());
    let mut total = Total::default();
    let outcome = add(args, &session, &mut total, patterns.each(&session));
    // After a stop, the sum so far is still worth having.
    print(args, &session, &total).and(outcome)
}

pub fn merge(mut args: Args) -> Result<ExitCode> {
    let session = Session::for_each_pattern(&each::for_a_worker(&args.evolve))?;
    let (mut total, mut memory) = (Total::default(), session.limits().reserve(0)?);
    for (index, path) in args.patterns.iter().enumerate() {
        let name = files::name_of(path.as_ref());
        ensure!(!args.patterns[..index].contains(path), "{name} is named twice");
        let shard = session.with_new_clock().killable(|| read(path, &mut memory));
        shard.and_then(|shard| Ok(total.merge(shard)?)).context(name)?;
    }
    if !args.retry {
        return print(&args, &session, &total).map(|()| ExitCode::SUCCESS);
    }
    ensure!(total.rules.len() <= 1, "--retry needs a total whose patterns are under one rule");
    args.evolve.rule = total.rules.first().cloned();
    if args.evolve.generations.is_none()
        && args.evolve.to.is_none()
        && args.evolve.timeout.is_none()
    {
        args.patience.get_or_insert(PATIENCE_FOR_A_RETRY);
    }
    let mut retried = total.clone();
    let patterns = retried.take_unresolved().into_iter().map(|it| Input::Word(it.pattern.into()));
    let outcome = add(&args, &session, &mut retried, patterns);
    // A stop must not drop the patterns that have not been tried again.
    print(&args, &session, if outcome.is_ok() { &retried } else { &total }).and(outcome)
}

fn read(path: &OsStr, memory: &mut Reservation) -> Result<Total> {
    let input: Box<dyn Read> =
        if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
    let (mut input, mut bytes) = (DecodeReaderBytes::new(input), Vec::new());
    while let read @ 1.. = input.by_ref().take(1 << 16).read_to_end(&mut bytes)? {
        memory.resize(memory.bytes() + read * BYTES_PER_BYTE)?;
    }
    serde_json::from_slice(&bytes).context("this is not what `analyze --total --json` prints")
}

/// Bad input decides the exit status before a search that was cut short does.
fn add(
    args: &Args,
    session: &Session,
    total: &mut Total,
    patterns: impl Iterator<Item = Input> + Send,
) -> Result<ExitCode> {
    session.allow_grace();
    let load = |pattern: &Input, part: &Limits| args.load(&session.within(part), pattern);
    let (mut failure, mut status) = (None, 0);
    let (threads, limits) = (args.evolve.thread_count(), session.limits());
    args.analyzer().add_each(total, patterns, threads, limits, load, |cause| match cause {
        Ok(limit) => status = status.max(args.status(limit)),
        Err(error) => failure = failure.or(Some(exit::after_error(error))),
    })?;
    Ok(failure.unwrap_or(status.into()))
}

fn print(args: &Args, session: &Session, total: &Total) -> Result<()> {
    let report = if args.evolve.json { text::json(total)? } else { TotalReport(total).to_string() };
    session.print_in_time(report)
}
