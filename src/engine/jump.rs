//! One jump: attempts at a RESULT, with the world stopped in between to find more memory.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::Zero;
use rayon::ThreadPool;

use super::attempt::{Attempt, Layers, RECURSION_SHARE, Unwound, Width, Workers};
use super::solver::{Counts, Stop};
use super::square::Square;
use super::step::{Steps, Tags};
use crate::error::{Error, Result};
use crate::kernel::Kernel;
use crate::limits::Interrupt;
use crate::pattern::Tree;
use crate::rule::Rule;
use crate::store::{Id, Store};

/// A jump works alone for this long before it calls on other threads.
const SMALL_JOB: Duration = Duration::from_micros(500);

/// With more tags than this, or than one for so many bytes of the limit, they are forgotten with
/// all that is remembered under them.
const MAX_TAGS: usize = 1 << 21;
const BYTES_FOR_A_TAG: usize = 1 << 10;

/// Only a regular pattern gets to jumps of more than two to the power of this. If memory is short for
/// those, shorter ones will never cover the distance...
pub(super) const FAR_LOG2: u64 = 64;
/// ...so the run ends after this many collections in which none has finished.
const MAX_FAR_COLLECTIONS: u32 = 128;

/// What Hashlife's work is counted as.
pub(super) const COST_OF_A_JUMP: u64 = 3000;
const COST_OF_A_LOOKUP: u64 = 15;
const COST_OF_A_SOLVED_SQUARE: u64 = 120;
/// A solved square with its lookups and its share of the base case.
const USUAL_COST_OF_A_SQUARE: u64 = 400;
/// A jump that may solve fewer squares than this could spend them all on finding its place again.
const MIN_QUOTA: u64 = 1000;

/// How a jump ended, if not in an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(super) enum Jumped {
    Done,
    /// Its time ran out. Nothing has moved, but another try takes up where this one stopped.
    TooSlow,
    /// It does not fit in memory, though a shorter one may. Nothing has moved.
    TooLarge,
}

/// The circumstances of one jump.
pub(super) struct Options<'a, 'k> {
    /// Whether the pattern is at an odd generation.
    pub starts_odd: bool,
    pub time_budget: Duration,
    /// It also gives up once Hashlife has solved this many squares in all.
    pub until_solved: u64,
    pub interrupt: &'a Interrupt,
    /// Other roots in the store. A collection keeps them, and renumbers them.
    pub keep: &'a mut [&'k mut Id],
}

/// Hashlife for one rule. The store that it is given must hold no other rule's results.
pub(crate) struct Hashlife {
    pub(super) workers: Workers,
    /// Whether the rule's even and odd generations differ.
    alternates: bool,
    tags: Tags,
    /// Whether the last jump was long enough to be worth other threads.
    pub(super) busy: bool,
    /// The collections in far jumps since a jump last finished.
    far_collections: u32,
}

impl Hashlife {
    pub(crate) fn new(rule: &Rule, kernel: Kernel, threads: usize) -> Self {
        Self {
            workers: Workers::new(rule, kernel, threads),
            alternates: rule.background_blinks(),
            tags: Tags::default(),
            busy: false,
            far_collections: 0,
        }
    }

    /// Frees what is kept beside the store for the squares in it.
    pub(crate) fn drop_side_tables(&mut self) {
        self.workers.streams.directions.clear();
    }

    /// The threads, if a jump has started them.
    pub(crate) fn pool(&self) -> Option<&ThreadPool> {
        self.workers.threads.pool()
    }

    pub(crate) fn counts(&self) -> Counts {
        self.workers.counts
    }

    /// The work done so far, without the fixed cost of each jump.
    pub(super) fn work(&self) -> u64 {
        let Counts { lookups, solved, rows, .. } = self.counts();
        let in_base_case = rows as f64 * self.workers.base_case.cost_of_a_row();
        lookups * COST_OF_A_LOOKUP + solved * COST_OF_A_SOLVED_SQUARE + in_base_case as u64
    }

    /// About how many squares will have been solved after `work` more.
    pub(super) fn solved_after(&self, work: u64) -> u64 {
        self.counts().solved + (work / USUAL_COST_OF_A_SQUARE).max(MIN_QUOTA)
    }

    /// Changes how the work is done, but not what it gives, so remembered results stay good.
    pub(crate) fn configure(&mut self, rule: &Rule, kernel: Kernel, threads: usize) {
        let counts = self.counts();
        self.workers = Workers::new(rule, kernel, threads);
        self.workers.counts = counts;
    }

    /// Advances `tree` on the unbounded plane. Whatever the outcome, the store may have been
    /// collected: then only `tree` and the roots in `options.keep` are still valid.
    ///
    /// Under B0 the cells are those that differ from the background.
    pub(super) fn jump(
        &mut self,
        store: &mut Store,
        tree: &mut Tree,
        generations: &BigUint,
        options: Options<'_, '_>,
    ) -> Result<Jumped> {
        let mut square = Square::new(tree);
        let outcome = self.jump_square(store, &mut square, Layers::One, generations, options);
        square.trim(store);
        *tree = square.tree(0);
        outcome
    }

    pub(super) fn jump_square(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        layers: Layers,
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
        if self.tags.len() > MAX_TAGS.min(store.limit() / BYTES_FOR_A_TAG) {
            self.tags = Tags::default();
            store.keep_only(&mut roots(square, options.keep));
        }
        let steps = Steps::new(generations, starts_odd, &mut self.tags);
        let started = Instant::now();
        let outcome = self.attempts(store, square, layers, &steps, options);
        store.close();
        self.busy = started.elapsed() > SMALL_JOB;
        outcome
    }

    /// Remembered results start at even generations, so an odd start takes a single step first.
    fn jump_from_odd(
        &mut self,
        store: &mut Store,
        square: &mut Square,
        generations: &BigUint,
        Options { time_budget, until_solved, interrupt, keep, .. }: Options<'_, '_>,
    ) -> Result<Jumped> {
        let mut later = square.clone();
        let mut keep = roots(square, keep);
        for (starts_odd, part) in [(true, BigUint::from(1u8)), (false, generations - 1u8)] {
            let options =
                Options { starts_odd, time_budget, until_solved, interrupt, keep: &mut keep };
            match self.jump_square(store, &mut later, Layers::One, &part, options) {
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
        layers: Layers,
        steps: &Steps,
        Options { time_budget, until_solved, interrupt, keep, .. }: Options<'_, '_>,
    ) -> Result<Jumped> {
        let started = Instant::now();
        let give_up_at = started.checked_add(time_budget);
        // Only a copy is padded, or each unfinished jump would leave the square larger.
        let mut allowances = [store.limit() / 2, 0].into_iter();
        let mut padded = loop {
            let mut padded = square.clone();
            if layers == Layers::TracedWindow {
                break padded;
            }
            let Err(error) = padded.pad_for_jump(store, steps.level_needed()) else { break padded };
            let allowance = allowances.next().ok_or(error)?;
            self.drop_side_tables();
            store.collect(&mut roots(square, keep), &[], allowance, self.pool());
        };
        let mut keep = roots(square, keep);
        let (mut width, mut collections) = (Width::AllThreads, Collections::default());
        loop {
            store.open();
            if layers == Layers::Two {
                self.workers.streams.directions.cover(store)?;
            }
            let small = !self.busy
                && width == Width::AllThreads
                && self.workers.threads.count() > 1
                && started.elapsed() < SMALL_JOB;
            let quota = until_solved.saturating_sub(self.counts().solved);
            let attempt = match small {
                true => Attempt {
                    quota,
                    steps,
                    layers,
                    interrupt,
                    until: Some(started + SMALL_JOB),
                    width: Width::OneThread,
                },
                false => Attempt { quota, steps, layers, interrupt, until: give_up_at, width },
            };
            let Err(unwound) = self.workers.attempt(store, &mut padded, &attempt) else {
                (*square, self.far_collections) = (padded, 0);
                return Ok(Jumped::Done);
            };
            let all_roots = &mut roots(&mut padded, &mut keep);
            match (unwound.stop, width) {
                (Stop::Interrupted, _) => {}
                (Stop::TooDeep(_), Width::AllThreads) => width = Width::OneThread,
                (Stop::TooDeep(_), Width::OneThread) => width = Width::Narrow,
                // Shorter jumps would each be as deep, so there is nothing else to try.
                (Stop::TooDeep(bytes), Width::Narrow) => {
                    return Err(store.budget().exceeded(bytes.saturating_mul(RECURSION_SHARE)));
                }
                (Stop::Full, _) => {
                    let (pool, epoch) = (self.workers.threads.pool(), store.epoch());
                    let grow = |store: &mut Store, _: &mut [&mut Id]| store.grow_on(pool).is_ok();
                    let has_grown = store.unless_stopped(all_roots, interrupt, grow);
                    if !has_grown && store.epoch() == epoch {
                        self.drop_side_tables();
                        let (kept, pool) = (store.limit() / 2, self.workers.threads.pool());
                        store.unless_stopped(all_roots, interrupt, |store, roots| {
                            store.collect(roots, &unwound.unfinished, kept, pool);
                        });
                    }
                    interrupt.check()?;
                    let is_far = u64::from(steps.level_needed()) > FAR_LOG2;
                    self.far_collections += u32::from(is_far && !has_grown);
                    if is_far && self.far_collections > MAX_FAR_COLLECTIONS {
                        return Err(store.out_of_memory());
                    }
                    if !has_grown && (store.is_crowded() || collections.are_futile(&unwound, steps))
                    {
                        let shortage = store.out_of_memory();
                        store.unless_stopped(all_roots, interrupt, |store, roots| {
                            store.collect(roots, &[], 0, None)
                        });
                        collections = Collections::default();
                        if std::mem::replace(&mut width, Width::Narrow) == Width::Narrow {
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
            if self.counts().solved >= until_solved
                || give_up_at.is_some_and(|end| Instant::now() >= end)
            {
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
    const MAX_FOR_ONE_GENERATION: usize = 100;

    /// Records a collection, and tells whether the jump is going round in circles.
    fn are_futile(&mut self, unwound: &Unwound, steps: &Steps) -> bool {
        let reached = (unwound.solved, unwound.unfinished.len());
        let repeats = self.0.iter().rev().take(16).filter(|&&earlier| earlier == reached).count();
        self.0.push(reached);
        // A longer jump runs out of time instead.
        repeats >= 3 || (steps.is_single() && self.0.len() > Self::MAX_FOR_ONE_GENERATION)
    }
}

fn roots<'a>(square: &'a mut Square, others: &'a mut [&mut Id]) -> Vec<&'a mut Id> {
    others.iter_mut().map(|id| &mut **id).chain(&mut square.layers).collect()
}
