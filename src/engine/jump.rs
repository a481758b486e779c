//! One jump: attempts at a RESULT, with the world stopped in between to find more memory.

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::Zero;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::solver::{Attempt, Counts, Crew, Report, Solver, Stop, Task};
use super::square::Square;
use super::step::{Steps, Tags};
use super::stream::Headings;
use crate::error::{Error, Result};
use crate::kernel::{BaseCase, Kernel};
use crate::pattern::Tree;
use crate::rule::Rule;
use crate::store::{Id, Store};
use crate::watch::Watch;

/// A jump works alone for this long before it calls on other threads.
const SMALL_JOB: Duration = Duration::from_micros(500);

/// More tags than this are forgotten, with all that is remembered under them.
const MOST_TAGS: usize = 1 << 21;

const MOST_SAMPLES: usize = 1024;

/// How a jump ended, if not in an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(crate) enum Jumped {
    Done,
    /// Patience ran out. Nothing has moved, but another try takes up where this one stopped.
    TooSlow,
    /// It does not fit in memory, though a shorter one may. Nothing has moved.
    TooLarge,
}

/// The circumstances of one jump.
pub(crate) struct Options<'a, 'k> {
    /// Whether the pattern is at an odd generation.
    pub starts_odd: bool,
    pub patience: Duration,
    pub watch: &'a Watch,
    /// Other roots in the store. A collection keeps them, and renumbers them.
    pub keep: &'a mut [&'k mut Id],
}

/// Hashlife for one rule. The store that it is given must hold no other rule's futures.
pub(crate) struct Hashlife {
    base_case: BaseCase,
    /// Whether the rule's even and odd generations differ.
    alternates: bool,
    threads: usize,
    pool: Option<ThreadPool>,
    tags: Tags,
    headings: Headings,
    /// Whether the last jump was long enough to be worth other threads.
    busy: bool,
    pub counts: Counts,
    /// Some of the squares that were solved lately, each with its level, and their store's epoch.
    samples: (Vec<(Id, u32)>, u64),
}

impl Hashlife {
    pub(crate) fn new(rule: &Rule, kernel: Kernel, threads: usize) -> Self {
        Self {
            base_case: BaseCase::new(kernel, rule),
            alternates: rule.births_from_nothing() && !rule.next(0x1ff),
            threads,
            pool: None,
            tags: Tags::default(),
            headings: Headings::new(kernel),
            busy: false,
            counts: Counts::default(),
            samples: (Vec::new(), 0),
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.threads
    }

    /// Some of the squares solved since the last call, each with its level.
    pub(super) fn take_samples(&mut self, store: &Store) -> Vec<(Id, u32)> {
        let (samples, epoch) = std::mem::take(&mut self.samples);
        if epoch == store.epoch() { samples } else { Vec::new() }
    }

    /// Changes how the work is done, but not what it gives, so remembered futures stay good.
    pub(crate) fn configure(&mut self, rule: &Rule, kernel: Kernel, threads: usize) {
        let (tags, counts) = (std::mem::take(&mut self.tags), self.counts);
        *self = Self { tags, counts, ..Self::new(rule, kernel, threads) };
    }

    /// Advances `tree` on the unbounded plane. Whatever the outcome, the store may have been
    /// collected: then only `tree` and the roots in `options.keep` are still valid.
    ///
    /// Under B0 the cells are those that differ from the background.
    pub(crate) fn jump(
        &mut self,
        store: &mut Store,
        tree: &mut Tree,
        generations: &BigUint,
        options: Options<'_, '_>,
    ) -> Result<Jumped> {
        let mut square = Square::new(tree);
        let outcome = self.jump_square(store, &mut square, false, generations, options);
        square.trim(store);
        *tree = square.tree(0);
        outcome
    }

    pub(super) fn jump_square(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        layered: bool,
        generations: &BigUint,
        options: Options<'_, '_>,
    ) -> Result<Jumped> {
        let starts_odd = options.starts_odd && self.alternates;
        if starts_odd && generations.bits() > 1 {
            return self.jump_from_odd(store, square, generations, options);
        }
        options.watch.check()?;
        if generations.is_zero() || square.is_empty() {
            return Ok(Jumped::Done);
        }
        if self.tags.len() > MOST_TAGS {
            self.tags = Tags::default();
            with_roots(square, options.keep, |roots| store.keep_only(roots));
        }
        let steps = Steps::new(generations, starts_odd, &mut self.tags);
        let started = Instant::now();
        let outcome = self.attempts(store, square, layered, &steps, started, options);
        self.busy = started.elapsed() > SMALL_JOB;
        outcome
    }

    /// Remembered futures start at even generations, so an odd start takes a single step first.
    fn jump_from_odd(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        generations: &BigUint,
        Options { patience, watch, keep, .. }: Options<'_, '_>,
    ) -> Result<Jumped> {
        let mut later = square.clone();
        let mut keep: Vec<_> =
            keep.iter_mut().map(|id| &mut **id).chain(&mut square.layers).collect();
        for (starts_odd, part) in [(true, BigUint::from(1u8)), (false, generations - 1u8)] {
            let options = Options { starts_odd, patience, watch, keep: &mut keep };
            match self.jump_square(store, &mut later, false, &part, options) {
                Ok(Jumped::Done) => {}
                Err(Error::OutOfMemory { .. }) if !starts_odd => return Ok(Jumped::TooLarge),
                unfinished => return unfinished,
            }
        }
        *square = later;
        Ok(Jumped::Done)
    }

    fn attempts(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        layered: bool,
        steps: &Steps,
        started: Instant,
        Options { patience, watch, keep, .. }: Options<'_, '_>,
    ) -> Result<Jumped> {
        let out_of_patience = started.checked_add(patience);
        let mut crowded = false;
        let mut padded = square.clone();
        if padded.pad_for_jump(store, steps.level_needed()).is_err() {
            with_roots(square, keep, |roots| store.collect(roots, &[], 0));
            padded = square.clone();
            padded.pad_for_jump(store, steps.level_needed())?;
        }
        // The padded square lives only as long as the jump, or each retry would pad it further.
        let mut keep: Vec<_> =
            keep.iter_mut().map(|id| &mut **id).chain(&mut square.layers).collect();
        let task = Task { level: padded.level, step: steps.whole(), layered };
        loop {
            let small = !self.busy && self.threads > 1 && started.elapsed() < SMALL_JOB;
            let until = if small { Some(started + SMALL_JOB) } else { out_of_patience };
            let roots = &padded.layers[..1 + usize::from(layered)];
            let mut futures = Vec::new();
            let (outcome, report) = self.attempt(
                store,
                steps,
                layered,
                watch,
                until,
                small || crowded,
                |solver, crew| solver.advance(crew, task, roots, &mut futures),
            );
            self.counts.add(report.counts);
            let mut samples = self.take_samples(store);
            samples.drain(..samples.len().saturating_sub(MOST_SAMPLES));
            samples.extend(report.samples);
            self.samples = (samples, store.epoch());
            match outcome {
                Ok(()) => {
                    padded.layers[..futures.len()].copy_from_slice(&futures);
                    padded.level -= 1;
                    *square = padded;
                    return Ok(Jumped::Done);
                }
                Err(Stop::Full) if store.grow().is_err() => {
                    let budget = store.limit() / 2;
                    with_roots(&mut padded, &mut keep, |roots| {
                        store.collect(roots, &report.unfinished, budget)
                    });
                    if store.is_crowded() || report.counts.solved == 0 {
                        // One thread holds fewer unfinished squares than many.
                        if std::mem::replace(&mut crowded, true) {
                            let shortage = store.out_of_memory();
                            store.collect(&mut keep, &[], 0);
                            return if steps.is_single() {
                                Err(shortage)
                            } else {
                                Ok(Jumped::TooLarge)
                            };
                        }
                        with_roots(&mut padded, &mut keep, |roots| store.collect(roots, &[], 0));
                    }
                }
                Err(_) => {}
            }
            watch.check()?;
            if out_of_patience.is_some_and(|end| Instant::now() >= end) {
                return Ok(Jumped::TooSlow);
            }
        }
    }

    /// Runs `work` on a solver, with a crew of other threads unless it is to be `alone`.
    pub(super) fn attempt(
        &mut self,
        store: &mut Store,
        steps: &Steps,
        layered: bool,
        watch: &Watch,
        until: Option<Instant>,
        alone: bool,
        work: impl for<'a> FnOnce(&mut Solver<'a>, Option<&Crew<'a>>) -> Result<(), Stop> + Send,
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
        let attempt = Attempt { base_case, steps, headings, watch, until, stopped };
        match self.pool.as_ref().filter(|_| !alone) {
            Some(pool) => {
                let crew = Crew::new(pool, &attempt, store.share());
                let outcome = pool.install(|| crew.with_solver(|solver| work(solver, Some(&crew))));
                (outcome, crew.into_report())
            }
            None => {
                let mut solver = Solver::new(&attempt, store.writer());
                (work(&mut solver, None), solver.report)
            }
        }
    }
}

fn with_roots(square: &mut Square, others: &mut [&mut Id], collect: impl FnOnce(&mut [&mut Id])) {
    let mut roots: Vec<_> =
        others.iter_mut().map(|id| &mut **id).chain(&mut square.layers).collect();
    collect(&mut roots);
}
