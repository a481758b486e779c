//! What each engine gave, and who agrees with whom. Agreement is decided on the cells themselves.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use lifejump::{BigUint, Digest, Pattern, Point, UpTo};

use super::engines::EngineSpec;
use super::process::Failure;
use super::runner::{EngineRun, Runner};
use crate::exit;
use crate::session::Reason;

pub struct Results<'a> {
    /// The generation reached.
    pub generation: BigUint,
    pub entries: Vec<Entry<'a>>,
    /// The distinct results, in the order of their first appearance.
    pub answers: Vec<Answer>,
    /// The cells of each answer, until the search for a mismatch needs their memory.
    patterns: Vec<Pattern>,
    pub mismatch: Option<Mismatch>,
}

pub struct Entry<'a> {
    pub spec: &'a EngineSpec,
    pub outcome: Result<Record, Failure>,
}

/// The runs of an engine that finished them all.
#[derive(Default)]
pub struct Record {
    /// Shortest first.
    pub times: Vec<Duration>,
    pub memory: Option<u64>,
    pub used: Option<String>,
    /// Which of the answers it gave.
    pub answer: usize,
}

pub struct Answer {
    pub population: BigUint,
    pub digest: Digest,
}

pub struct Mismatch {
    /// The earliest generation found to differ.
    pub generation: BigUint,
    /// The latest one before it that was found to agree.
    pub last_agreed: Option<BigUint>,
    /// Whether the search ended, rather than running out of time or meeting a failure.
    pub exact: bool,
    /// A cell that differs at `generation`.
    pub cell: Point,
    pub alive_in: String,
    pub dead_in: String,
}

impl Record {
    pub fn median(&self) -> Duration {
        let count = self.times.len();
        (self.times[(count - 1) / 2] + self.times[count / 2]) / 2
    }
}

impl<'a> Results<'a> {
    /// Runs each engine `runs` times, and if two differ finds where they begin to.
    pub fn collect(
        runner: &Runner,
        engines: &'a [EngineSpec],
        generations: &BigUint,
        runs: NonZeroUsize,
    ) -> Result<Self> {
        let generation = &runner.start + generations;
        let mut results =
            Self { generation, entries: vec![], answers: vec![], patterns: vec![], mismatch: None };
        for spec in engines {
            let outcome = results.repeat(runs, || runner.advance(spec, generations));
            results.entries.push(Entry { spec, outcome: failure_apart(outcome)? });
        }
        let patterns = std::mem::take(&mut results.patterns);
        if let Some([(first, a), (second, b)]) = results.disagreement() {
            let difference = patterns[a.answer].diff(&patterns[b.answer], UpTo::Identity)?.example;
            drop(patterns);
            let difference = difference.expect("the answers differ");
            results.mismatch = Some(bisect(runner, [first, second], difference, generations)?);
        }
        Ok(results)
    }

    fn repeat(
        &mut self,
        runs: NonZeroUsize,
        advance: impl Fn() -> Result<EngineRun>,
    ) -> Result<Record> {
        let mut record = Record::default();
        while record.times.len() < runs.get() {
            let run = advance()?;
            let answer = self.index_of(run.pattern)?;
            if !record.times.is_empty() && answer != record.answer {
                bail!(Failure::Error("two of its runs gave different cells".into()));
            }
            (record.answer, record.used) = (answer, run.used);
            record.memory = record.memory.max(run.cost.memory);
            record.times.push(run.cost.time);
        }
        record.times.sort();
        Ok(record)
    }

    fn index_of(&mut self, pattern: Pattern) -> lifejump::Result<usize> {
        for (index, known) in self.patterns.iter().enumerate() {
            if known.same_cells(&pattern)? {
                return Ok(index);
            }
        }
        self.answers.push(Answer { population: pattern.population(), digest: pattern.digest() });
        self.patterns.push(pattern);
        Ok(self.answers.len() - 1)
    }

    pub fn finished(&self) -> impl Iterator<Item = (&'a EngineSpec, &Record)> {
        self.entries.iter().filter_map(|entry| Some((entry.spec, entry.outcome.as_ref().ok()?)))
    }

    /// How many engines gave this answer.
    pub fn votes(&self, answer: usize) -> usize {
        self.finished().filter(|(_, record)| record.answer == answer).count()
    }

    /// The first of the engines whose answer has the most votes.
    pub fn reference(&self) -> Option<(&'a EngineSpec, &Record)> {
        self.finished().min_by_key(|(_, record)| Reverse(self.votes(record.answer)))
    }

    /// The reference and the first engine that differs from it.
    fn disagreement(&self) -> Option<[(&'a EngineSpec, &Record); 2]> {
        let reference = self.reference()?;
        let other = self.finished().find(|(_, record)| record.answer != reference.1.answer)?;
        Some([reference, other])
    }

    pub fn agree(&self) -> bool {
        different(self.finished().map(|(spec, _)| spec)) >= 2 && self.mismatch.is_none()
    }

    pub fn status(&self) -> ExitCode {
        let timed_out = |entry: &Entry| matches!(entry.outcome, Err(Failure::TimedOut));
        let failed =
            |entry: &Entry| entry.spec.named && matches!(entry.outcome, Err(Failure::Error(_)));
        if self.mismatch.is_some() {
            exit::DIFFERENT.into()
        } else if self.entries.iter().any(failed) {
            exit::FAILED.into()
        } else if self.agree() {
            ExitCode::SUCCESS
        } else if self.entries.iter().any(timed_out) {
            Reason::Timeout.status().into()
        } else {
            exit::FAILED.into()
        }
    }
}

/// How many different engines these are.
pub fn different<'a>(engines: impl Iterator<Item = &'a EngineSpec>) -> usize {
    engines.map(|spec| spec.same_as.as_ref().unwrap_or(&spec.name)).collect::<HashSet<_>>().len()
}

/// Tells an engine's failure from the errors that end the comparison.
fn failure_apart<T>(outcome: Result<T>) -> Result<Result<T, Failure>> {
    outcome.map(Ok).or_else(|error| error.downcast().map(Err))
}

/// Finds where two engines begin to differ, given their `difference` after `generations`: tries
/// 0, 1, 2, 4, ... generations until they differ, then halves the gap.
///
/// Most faults show early, so this is quick even when the run was long. It ends at a generation
/// that differs while the one before agrees. That is the first, unless a difference healed between
/// two of the generations tried. The search as a whole gets about as long as one engine does.
fn bisect(
    runner: &Runner,
    [first, second]: [&EngineSpec; 2],
    mut difference: (Point, bool),
    generations: &BigUint,
) -> Result<Mismatch> {
    let started = Instant::now();
    let (mut agreed, mut differs) = (None::<BigUint>, generations.clone());
    let exact = loop {
        let probe = match &agreed {
            None => BigUint::ZERO,
            Some(agreed) => (agreed * 2u8).min((agreed + &differs) / 2u8).max(agreed + 1u8),
        };
        if probe == differs {
            break true;
        }
        if started.elapsed() > runner.timeout {
            break false;
        }
        let both = || Ok((runner.advance(first, &probe)?, runner.advance(second, &probe)?));
        let Ok((a, b)) = failure_apart(both())? else {
            // Some programs refuse to advance by nothing, and need not be asked.
            if agreed.is_none() {
                agreed = Some(probe);
                continue;
            }
            break false;
        };
        match a.pattern.diff(&b.pattern, UpTo::Identity)?.example {
            Some(found) => (difference, differs) = (found, probe),
            None => agreed = Some(probe),
        }
    };
    let (cell, in_first) = difference;
    let (alive_in, dead_in) = if in_first { (first, second) } else { (second, first) };
    Ok(Mismatch {
        generation: &runner.start + differs,
        last_agreed: agreed.map(|agreed| &runner.start + agreed),
        exact,
        cell,
        alive_in: alive_in.name.clone(),
        dead_in: dead_in.name.clone(),
    })
}
