//! The means of solving: the kernel, the threads, and what they have counted so far.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::solver::{Attempt, Counts, Crew, Report, Room, Solver, Stop, Task};
use super::square::Square;
use super::step::Steps;
use super::stream::Headings;
use crate::kernel::{BaseCase, Kernel};
use crate::limits::Interrupt;
use crate::rule::Rule;
use crate::store::{Id, Store};

const MOST_SAMPLES: usize = 1024;

/// The terms of one attempt at a RESULT.
pub(super) struct Terms<'a> {
    pub steps: &'a Steps,
    pub layered: bool,
    pub interrupt: &'a Interrupt,
    pub until: Option<Instant>,
    /// Whether to do without other threads.
    pub alone: bool,
    /// Whether to hold as little as possible, whatever that costs in time.
    pub frugal: bool,
}

/// An attempt that unwound.
pub(super) struct Unwound {
    pub stop: Stop,
    pub unfinished: Vec<Id>,
    pub solved: u64,
}

pub(super) struct Workers {
    base_case: BaseCase,
    headings: Headings,
    pub threads: usize,
    /// Started when first needed.
    pool: Option<ThreadPool>,
    pub counts: Counts,
    /// Some of the squares that were solved lately, each with its level, and their store's epoch.
    samples: (Vec<(Id, u32)>, u64),
}

impl Workers {
    pub(super) fn new(rule: &Rule, kernel: Kernel, threads: usize) -> Self {
        Self {
            base_case: BaseCase::new(kernel, rule),
            headings: Headings::new(kernel),
            threads,
            pool: None,
            counts: Counts::default(),
            samples: (Vec::new(), 0),
        }
    }

    /// Some of the squares solved since the last call, each with its level.
    pub(super) fn take_samples(&mut self, store: &Store) -> Vec<(Id, u32)> {
        let (samples, epoch) = std::mem::take(&mut self.samples);
        if epoch == store.epoch() { samples } else { Vec::new() }
    }

    /// Tries to replace `square` by its RESULT, within the room that `store` has now.
    pub(super) fn attempt(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        terms: &Terms<'_>,
    ) -> Result<(), Unwound> {
        let mut futures = Vec::new();
        let (outcome, Report { counts, unfinished, samples }) =
            self.solve(store, square, terms, &mut futures);

        self.counts.add(counts);
        let mut recent = self.take_samples(store);
        recent.drain(..recent.len().saturating_sub(MOST_SAMPLES));
        recent.extend(samples);
        self.samples = (recent, store.epoch());

        outcome.map_err(|stop| Unwound { stop, unfinished, solved: counts.solved })?;
        square.layers[..futures.len()].copy_from_slice(&futures);
        square.level -= 1;
        Ok(())
    }

    fn solve(
        &mut self,
        store: &mut Store,
        square: &Square,
        &Terms { steps, layered, interrupt, until, alone, frugal }: &Terms<'_>,
        futures: &mut Vec<Id>,
    ) -> (Result<(), Stop>, Report) {
        if layered {
            self.headings.cover(store);
        }
        if !alone && self.threads > 1 && self.pool.is_none() {
            self.pool = ThreadPoolBuilder::new().num_threads(self.threads).build().ok();
            // If the system has no threads to give, one does the work.
            self.threads = self.pool.as_ref().map_or(1, ThreadPool::current_num_threads);
        }
        let (base_case, headings) = (&self.base_case, &self.headings);
        let stopped = AtomicBool::new(false);
        let attempt = Attempt {
            base_case,
            steps,
            headings,
            interrupt,
            until,
            stopped,
            room: Room::new(store, frugal),
        };
        let task = Task { level: square.level, step: steps.whole(), layered };
        let roots = &square.layers[..1 + usize::from(layered)];

        let Some(pool) = self.pool.as_ref().filter(|_| !alone) else {
            let mut solver = Solver::new(&attempt, store.writer());
            return (solver.advance(None, task, roots, futures), solver.report);
        };
        let crew = Crew::new(pool, &attempt, store.share());
        let work = || crew.with_solver(|solver| solver.advance(Some(&crew), task, roots, futures));
        (pool.install(work), crew.into_report())
    }

    /// Runs `work` where the store's parallel loops find these threads, if they have been started.
    pub(super) fn with_threads<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}
