//! What each engine gave, and who agrees with whom. Agreement is decided on the cells themselves.

use std::cmp::Reverse;
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use lifejump::{BigUint, Digest, Pattern};

use super::bench::Bench;
use super::contender::Contender;
use super::process::Setback;
use crate::exit;
use crate::session::Reason;

pub struct Standings<'a> {
    /// The generation reached.
    pub generation: BigUint,
    pub entries: Vec<Entry<'a>>,
    /// The distinct results, in the order of their first appearance.
    pub answers: Vec<Answer>,
}

pub struct Entry<'a> {
    pub contender: &'a Contender,
    pub outcome: Result<Record, Setback>,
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
    pub pattern: Pattern,
    pub population: BigUint,
    pub digest: Digest,
}

impl Record {
    pub fn median(&self) -> Duration {
        let count = self.times.len();
        (self.times[(count - 1) / 2] + self.times[count / 2]) / 2
    }
}

impl<'a> Standings<'a> {
    pub fn new(generation: BigUint) -> Self {
        Self { generation, entries: Vec::new(), answers: Vec::new() }
    }

    /// Runs one more engine.
    pub fn enter(
        &mut self,
        bench: &Bench,
        contender: &'a Contender,
        generations: &BigUint,
        runs: NonZeroUsize,
    ) -> anyhow::Result<()> {
        let mut record = Record::default();
        let outcome = loop {
            let finish = match bench.trial(contender, generations)? {
                Ok(finish) => finish,
                Err(setback) => break Err(setback),
            };
            let answer = self.index_of(finish.pattern)?;
            if !record.times.is_empty() && answer != record.answer {
                break Err(Setback::Failed("two of its runs gave different cells".into()));
            }
            (record.answer, record.used) = (answer, finish.used);
            record.memory = record.memory.max(finish.cost.memory);
            record.times.push(finish.cost.time);
            if record.times.len() == runs.get() {
                record.times.sort();
                break Ok(record);
            }
        };
        self.entries.push(Entry { contender, outcome });
        Ok(())
    }

    fn index_of(&mut self, pattern: Pattern) -> lifejump::Result<usize> {
        for (index, answer) in self.answers.iter().enumerate() {
            if answer.pattern.same_cells(&pattern)? {
                return Ok(index);
            }
        }
        let (population, digest) = (pattern.population(), pattern.digest());
        self.answers.push(Answer { pattern, population, digest });
        Ok(self.answers.len() - 1)
    }

    pub fn finished(&self) -> impl Iterator<Item = (&'a Contender, &Record)> {
        self.entries
            .iter()
            .filter_map(|entry| Some((entry.contender, entry.outcome.as_ref().ok()?)))
    }

    /// How many engines gave this answer.
    pub fn votes(&self, answer: usize) -> usize {
        self.finished().filter(|(_, record)| record.answer == answer).count()
    }

    /// The first of the engines whose answer has the most votes.
    pub fn reference(&self) -> Option<(&'a Contender, &Record)> {
        self.finished().min_by_key(|(_, record)| Reverse(self.votes(record.answer)))
    }

    /// The reference and the first engine that differs from it, each with its cells.
    pub fn disagreement(&self) -> Option<[(&'a Contender, &Pattern); 2]> {
        let reference = self.reference()?;
        let other = self.finished().find(|(_, record)| record.answer != reference.1.answer)?;
        let cells = |record: &Record| &self.answers[record.answer].pattern;
        Some([reference, other].map(|(contender, record)| (contender, cells(record))))
    }

    pub fn agree(&self) -> bool {
        self.finished().count() >= 2 && self.disagreement().is_none()
    }

    pub fn status(&self) -> ExitCode {
        let timed_out = |entry: &Entry| matches!(entry.outcome, Err(Setback::TimedOut));
        let let_down = |entry: &Entry| {
            entry.contender.named && matches!(entry.outcome, Err(Setback::Failed(_)))
        };
        if self.disagreement().is_some() {
            exit::DIFFERENT.into()
        } else if self.entries.iter().any(let_down) {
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
