//! Many patterns at once: one thread each, and their lines printed in the order given.
//!
//! A worker that takes a pattern first queues the place where its line will appear. The printer
//! waits on those places in turn. The queue is bounded, so a slow pattern cannot fill the memory.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use anyhow::Context;
use lifejump::Error;
use serde_json::json;

use super::{Args, Patterns, Worker};
use crate::args::Evolve;
use crate::loaded::Loaded;
use crate::session::{self, Session};
use crate::{exit, text};

/// How many finished lines may wait for a slow one.
const MOST_WAITING: usize = 4096;

/// Fewer workers are started than would leave each with less memory than this.
const LEAST_MEMORY: u64 = 32 << 20;

/// The line of JSON for a pattern, with its exit status; or the pattern and what was wrong with it.
type Outcome = Result<(String, u8), (OsString, anyhow::Error)>;

pub fn run(args: &Args, mut patterns: Patterns) -> anyhow::Result<ExitCode> {
    let Evolve { memory, rule, quiet, .. } = &args.evolve;
    let memory =
        memory.map_or_else(|| session::library_limit(None).map(|bytes| bytes as u64), Ok)?;
    let workers = (args.evolve.thread_count() as u64).min(memory / LEAST_MEMORY).max(1);
    // Every soup of a range would bring the same warning about the background.
    let repeats =
        patterns.has_range() && rule.as_ref().is_some_and(|it| it.rule.births_from_nothing());
    let session = Session::new(&Evolve {
        timeout: None,
        threads: Some(NonZeroUsize::MIN),
        memory: Some(memory / workers),
        quiet: *quiet || repeats,
        ..args.evolve.clone()
    })?;
    patterns.shorten_invalid(|soup| Loaded::new(&session, &args.evolve, soup).is_ok());

    let cancel = session.cancel_handle();
    let (queue, places) = mpsc::sync_channel(MOST_WAITING);
    let jobs = Mutex::new(Some((patterns.each(), queue)));
    thread::scope(|scope| {
        let start = |_| {
            let work = || work(Worker::new(args, &session), &jobs);
            thread::Builder::new().spawn_scoped(scope, work).map(drop)
        };
        // With some threads started, one that the system refuses only costs time.
        let started = start(0).context("cannot start a thread");
        let _ = (1..workers).try_for_each(start);
        let status = started.and_then(|()| print_in_order(places));
        cancel.cancel();
        status
    })
}

type Jobs<Each> = Mutex<Option<(Each, SyncSender<Receiver<Outcome>>)>>;

fn work(mut worker: Worker, jobs: &Jobs<impl Iterator<Item = OsString>>) {
    while let Some((pattern, place)) = next_job(jobs) {
        let outcome = match worker.analyze(&pattern) {
            Ok(report) => Ok((report.json().to_string(), worker.args.status(&report.analysis))),
            Err(error) => Err((pattern, error)),
        };
        // If the printer has gone, the next job finds that out.
        let _ = place.send(outcome);
    }
}

fn next_job(
    jobs: &Jobs<impl Iterator<Item = OsString>>,
) -> Option<(OsString, SyncSender<Outcome>)> {
    let mut jobs = jobs.lock().ok()?;
    // Taken, and put back only if there was a job: dropping the queue tells the printer to finish.
    let (mut patterns, queue) = jobs.take()?;
    let (pattern, (place, waiting)) = (patterns.next()?, mpsc::sync_channel(1));
    queue.send(waiting).ok()?;
    *jobs = Some((patterns, queue));
    Some((pattern, place))
}

/// Prints every line. Bad input decides the exit status before a search that was cut short does.
fn print_in_order(places: Receiver<Receiver<Outcome>>) -> anyhow::Result<ExitCode> {
    let (mut failure, mut status) = (None, 0);
    for place in places {
        match place.recv().context("a worker failed")? {
            Ok((line, own_status)) => {
                text::print(line)?;
                status = status.max(own_status);
            }
            Err((_, error)) if error.downcast_ref() == Some(&Error::Cancelled) => {
                return Err(error);
            }
            Err((pattern, error)) => {
                let message = format!("{error:#}");
                text::print(json!({"pattern": pattern.to_string_lossy(), "error": message}))?;
                failure = failure.or(Some(exit::after_error(&error)));
            }
        }
    }
    Ok(failure.unwrap_or(status.into()))
}
