//! One jump: attempts at a RESULT, with the world stopped in between to find more memory.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::Zero;

use super::solver::{Counts, Room, Stop};
use super::square::Square;
use super::step::{Steps, Tags};
use super::workers::{Terms, Unwound, Workers};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::limits::Interrupt;
use crate::pattern::Tree;
use crate::rule::Rule;
use crate::store::{Id, Store};

/// A jump works alone for this long before it calls on other threads.
const SMALL_JOB: Duration = Duration::from_micros(500);

/// More tags than this are forgotten, with all that is remembered under them.
const MOST_TAGS: usize = 1 << 21;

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
    pub interrupt: &'a Interrupt,
    /// Other roots in the store. A collection keeps them, and renumbers them.
    pub keep: &'a mut [&'k mut Id],
}

/// Hashlife for one rule. The store that it is given must hold no other rule's futures.
pub(crate) struct Hashlife {
    pub(super) workers: Workers,
    /// Whether the rule's even and odd generations differ.
    alternates: bool,
    tags: Tags,
    /// Whether the last jump was long enough to be worth other threads.
    busy: bool,
}

impl Hashlife {
    pub(crate) fn new(rule: &Rule, kernel: Kernel, threads: usize) -> Self {
        Self {
            workers: Workers::new(rule, kernel, threads),
            alternates: rule.births_from_nothing() && !rule.next(0x1ff),
            tags: Tags::default(),
            busy: false,
        }
    }

    pub(crate) fn threads(&self) -> usize {
        self.workers.threads
    }

    pub(crate) fn counts(&self) -> Counts {
        self.workers.counts
    }

    /// Changes how the work is done, but not what it gives, so remembered futures stay good.
    pub(crate) fn configure(&mut self, rule: &Rule, kernel: Kernel, threads: usize) {
        let counts = self.counts();
        self.workers = Workers::new(rule, kernel, threads);
        self.workers.counts = counts;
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
        options.interrupt.check()?;
        if generations.is_zero() || square.is_empty() {
            return Ok(Jumped::Done);
        }
        if self.tags.len() > MOST_TAGS {
            self.tags = Tags::default();
            store.keep_only(&mut roots(square, options.keep));
        }
        let steps = Steps::new(generations, starts_odd, &mut self.tags);
        let started = Instant::now();
        let outcome = self.attempts(store, square, layered, &steps, options);
        store.close();
        self.busy = started.elapsed() > SMALL_JOB;
        outcome
    }

    /// Remembered futures start at even generations, so an odd start takes a single step first.
    fn jump_from_odd(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        generations: &BigUint,
        Options { patience, interrupt, keep, .. }: Options<'_, '_>,
    ) -> Result<Jumped> {
        let mut later = square.clone();
        let mut keep = roots(square, keep);
        for (starts_odd, part) in [(true, BigUint::from(1u8)), (false, generations - 1u8)] {
            let options = Options { starts_odd, patience, interrupt, keep: &mut keep };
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
        Options { patience, interrupt, keep, .. }: Options<'_, '_>,
    ) -> Result<Jumped> {
        let started = Instant::now();
        let out_of_patience = started.checked_add(patience);
        // Only a copy is padded, or each unfinished jump would leave the square larger.
        let mut padded = square.clone();
        if padded.pad_for_jump(store, steps.level_needed()).is_err() {
            store.collect(&mut roots(square, keep), &[], 0);
            padded = square.clone();
            padded.pad_for_jump(store, steps.level_needed())?;
        }
        let mut keep = roots(square, keep);
        let (mut frugal, mut collections) = (false, Collections::default());
        loop {
            let small = !self.busy && self.threads() > 1 && started.elapsed() < SMALL_JOB;
            let until = if small { Some(started + SMALL_JOB) } else { out_of_patience };
            store.open();
            let terms = Terms { steps, layered, interrupt, until, alone: small || frugal, frugal };
            let Err(unwound) = self.workers.attempt(store, &mut padded, &terms) else {
                *square = padded;
                return Ok(Jumped::Done);
            };
            let all_roots = &mut roots(&mut padded, &mut keep);
            match unwound.stop {
                Stop::Interrupted => {}
                Stop::TooDeep(_) if !frugal => frugal = true,
                // Shorter jumps would each be as deep, so there is nothing else to try.
                Stop::TooDeep(bytes) => {
                    return Err(Error::OutOfMemory { needed: bytes as u64 * Room::SHARE as u64 });
                }
                Stop::Full if self.workers.with_threads(|| store.grow().is_ok()) => {}
                Stop::Full => {
                    let budget = store.limit() / 2;
                    self.workers
                        .with_threads(|| store.collect(all_roots, &unwound.unfinished, budget));
                    if store.is_crowded() || collections.are_futile(&unwound, steps) {
                        let shortage = store.out_of_memory();
                        store.collect(all_roots, &[], 0);
                        collections = Collections::default();
                        if std::mem::replace(&mut frugal, true) {
                            return if steps.is_single() {
                                Err(shortage)
                            } else {
                                Ok(Jumped::TooLarge)
                            };
                        }
                    }
                }
            }
            interrupt.check()?;
            if out_of_patience.is_some_and(|end| Instant::now() >= end) {
                return Ok(Jumped::TooSlow);
            }
        }
    }
}

/// The collections of one jump, each with how far the attempt before it got.
#[derive(Default)]
struct Collections(Vec<(u64, usize)>);

impl Collections {
    /// One generation makes a few times its own size in garbage, so it needs far fewer than this.
    const MOST_FOR_ONE_GENERATION: usize = 100;

    /// Records a collection, and tells whether the jump is going round in circles.
    fn are_futile(&mut self, unwound: &Unwound, steps: &Steps) -> bool {
        let reached = (unwound.solved, unwound.unfinished.len());
        let repeats = self.0.iter().rev().take(16).filter(|&&earlier| earlier == reached).count();
        self.0.push(reached);
        // A longer jump runs out of patience instead.
        repeats >= 3 || (steps.is_single() && self.0.len() > Self::MOST_FOR_ONE_GENERATION)
    }
}

fn roots<'a>(square: &'a mut Square, others: &'a mut [&mut Id]) -> Vec<&'a mut Id> {
    others.iter_mut().map(|id| &mut **id).chain(&mut square.layers).collect()
}
