//! One attempt at a RESULT, by one solver or by many, within the room that the store has now.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use rayon::ThreadPool;

use super::solver::{Context, Counts, Report, Solver, SolverPool, Stop, Task};
use super::square::Square;
use super::step::Steps;
use super::stream::Streams;
use super::threads::Threads;
use crate::kernel::{BaseCase, Kernel};
use crate::limits::{Budget, Interrupt};
use crate::rule::Rule;
use crate::store::{Id, Store};

const MAX_SAMPLES: usize = 1024;

/// The width of the batches is judged on at least this many squares.
const SQUARES_BETWEEN_REVIEWS: u64 = 1 << 14;
/// With fewer squares than this in the mean batch, one thread is the quicker.
const MIN_SHARED_BATCH: f64 = 4.5;

/// The recursion may take one part in this many of the store's limit, beyond it.
pub(super) const RECURSION_SHARE: usize = 8;
/// Under any limit it may take this much, which counts as the stack that every program has.
const MIN_RECURSION_BYTES: usize = 1 << 20;

/// How much is worked on at once. The more that is, the more a collection has to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Width {
    AllThreads,
    OneThread,
    /// One thread, in the smallest batches.
    Narrow,
}

/// What a jump makes of the two layers of a square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layers {
    /// It advances the first, and the second is empty.
    One,
    /// It advances both, by the stream engine.
    Two,
    /// It advances the first, and puts in the second every cell that changes on the way.
    Traced,
    /// Likewise, but the square is a window on more cells. It is not padded, so only its centre
    /// comes out, and the jump is of at most an eighth of its side.
    TracedWindow,
}

impl Layers {
    pub(super) fn two_if(layered: bool) -> Self {
        if layered { Self::Two } else { Self::One }
    }
}

pub(super) struct Attempt<'a> {
    pub steps: &'a Steps,
    pub layers: Layers,
    pub interrupt: &'a Interrupt,
    pub until: Option<Instant>,
    /// About how many squares to solve before unwinding.
    pub quota: u64,
    pub width: Width,
}

/// An attempt that unwound.
pub(super) struct Unwound {
    pub stop: Stop,
    pub unfinished: Vec<Id>,
    pub solved: u64,
}

/// What lasts from one attempt to the next: the kernel, the threads, and what they have counted.
pub(super) struct Workers {
    pub base_case: BaseCase,
    pub streams: Streams,
    pub threads: Threads,
    pub counts: Counts,
    /// The counts when it was last decided whether to share the work, and the decision.
    sharing: (Counts, bool),
    /// Some of the squares that were solved lately, each with its level, and their store's epoch.
    samples: (Vec<(Id, u32)>, u64),
}

impl Workers {
    pub(super) fn new(rule: &Rule, kernel: Kernel, threads: usize) -> Self {
        Self {
            base_case: BaseCase::new(kernel, rule),
            streams: Streams::new(kernel),
            threads: Threads::new(threads),
            counts: Counts::default(),
            sharing: (Counts::default(), true),
            samples: (Vec::new(), 0),
        }
    }

    /// Some of the squares solved since the last call, each with its level.
    pub(super) fn take_samples(&mut self, store: &Store) -> Vec<(Id, u32)> {
        let (samples, epoch) = std::mem::take(&mut self.samples);
        if epoch == store.epoch() { samples } else { Vec::new() }
    }

    /// Tries to replace `square` by its RESULT. The store must be open, and for two layers the
    /// table of directions must cover it.
    pub(super) fn attempt(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        attempt: &Attempt<'_>,
    ) -> Result<(), Unwound> {
        let mut results = Vec::new();
        let (outcome, Report { counts, unfinished, samples }) =
            self.solve(store, square, attempt, &mut results);

        self.counts.add(counts);
        self.review_sharing();
        let mut recent = self.take_samples(store);
        recent.drain(..recent.len().saturating_sub(MAX_SAMPLES));
        recent.extend(samples);
        self.samples = (recent, store.epoch());

        outcome.map_err(|stop| Unwound { stop, unfinished, solved: counts.solved })?;
        square.layers[..results.len()].copy_from_slice(&results);
        square.level -= 1;
        Ok(())
    }

    /// Where the action is in one spot, batches are narrow and each waits for the last. Sharing
    /// those costs more than it gains.
    fn review_sharing(&mut self) {
        let (then, shares) = self.sharing;
        let (solved, batches) =
            (self.counts.solved - then.solved, self.counts.batches - then.batches);
        if solved >= SQUARES_BETWEEN_REVIEWS {
            // Sharing itself narrows the batches.
            let narrowest = if shares { MIN_SHARED_BATCH } else { MIN_SHARED_BATCH * 1.4 };
            self.sharing = (self.counts, solved as f64 >= batches as f64 * narrowest);
        }
    }

    fn solve(
        &mut self,
        store: &mut Store,
        square: &Square,
        &Attempt { steps, layers, interrupt, until, quota, width }: &Attempt<'_>,
        results: &mut Vec<Id>,
    ) -> (Result<(), Stop>, Report) {
        let started =
            (width == Width::AllThreads).then(|| self.threads.start(store.budget())).flatten();
        let threads = started.filter(|_| self.sharing.1);
        let solvers = threads.map_or(1, ThreadPool::current_num_threads);
        // A long attempt ends now and then, so that the sharing is reviewed.
        let until_review =
            started.map_or(u64::MAX, |_| SQUARES_BETWEEN_REVIEWS.max(self.counts.solved / 4));
        let quota = quota.min(until_review) / solvers as u64;
        // Wide batches keep the memory system busy, but a collection must keep all their windows.
        let for_each_thread = store.limit() / solvers;
        let batch = if width == Width::Narrow { 2 } else { (for_each_thread >> 18).clamp(8, 256) };
        let budget = match store.limit() / RECURSION_SHARE {
            ..MIN_RECURSION_BYTES => Budget::private(MIN_RECURSION_BYTES),
            bytes => store.budget().part(bytes),
        };
        let (base_case, stopped) = (&self.base_case, AtomicBool::new(false));
        let context = Context { base_case, steps, interrupt, until, quota, stopped, batch, budget };
        let task = Task { level: square.level, step: steps.whole() };
        let streams = &self.streams;

        let Some(threads) = threads else {
            return store.with_writer(started, |writer| {
                let mut solver = Solver::new(&context, writer);
                (advance(&mut solver, None, streams, layers, task, square, results), solver.report)
            });
        };
        let pool = SolverPool::new(threads, &context, store.share());
        let work = || {
            pool.with_solver(|solver| {
                advance(solver, Some(&pool), streams, layers, task, square, results)
            })
        };
        (threads.install(work), pool.into_report())
    }
}

fn advance<'a>(
    solver: &mut Solver<'a>,
    pool: Option<&SolverPool<'a>>,
    streams: &Streams,
    layers: Layers,
    task: Task,
    square: &Square,
    results: &mut Vec<Id>,
) -> Result<(), Stop> {
    let first = &square.layers[..1];
    match layers {
        Layers::One => solver.advance(pool, task, first, results),
        Layers::Two => streams.advance(solver, pool, task, &square.layers, results),
        Layers::Traced | Layers::TracedWindow => {
            solver.advance(pool, task, first, results)?;
            solver.changes(pool, task, first, results)
        }
    }
}
