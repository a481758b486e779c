//! One jump: attempts at a RESULT, by one solver or by many, with the world stopped in between to
//! find more memory. This is the only way into the solver.

use std::sync::atomic::AtomicBool;

use num_bigint::BigUint;
use rayon::ThreadPool;

use super::solver::{Context, Counts, Report, Solver, SolverPool, Stop, Task};
use super::square::Square;
use super::step::{Steps, Tags};
use crate::engine::job::Job;
use crate::engine::shared::Shared;
use crate::limits::Budget;
use crate::pattern::Pattern;
use crate::store::{Id, Store};
use crate::{Error, Result};

/// What Hashlife's work is counted as.
const COST_OF_A_JUMP: u64 = 3000;
const COST_OF_A_LOOKUP: u64 = 15;
const COST_OF_A_SOLVED_SQUARE: u64 = 120;
const COST_OF_COLLECTING_A_SQUARE: u64 = 30;
/// A solved square with its lookups and its share of the base case.
const USUAL_COST_OF_A_SQUARE: u64 = 400;

/// A jump solves this many squares alone before it calls on other threads. It always may solve as many,
/// and some more for each level, or it could spend them all on finding its place again.
const SMALL_JOB: u64 = 1500;
const SQUARES_FOR_A_LEVEL: u64 = 16;

/// The width of the batches is judged on at least this many squares.
const SQUARES_BETWEEN_REVIEWS: u64 = 1 << 14;
/// With fewer squares than this in the mean batch, one thread is the quicker.
const MIN_SHARED_BATCH: f64 = 4.5;
/// The quota is looked at only between batches, so none is wider than this allows.
const WORK_IN_A_BATCH: u64 = 500_000;
const MAX_SAMPLES: usize = 1024;

/// With more tags than this, or than one for so many bytes of the limit, they are forgotten with
/// all that is remembered under them.
const MAX_TAGS: usize = 1 << 21;
const BYTES_FOR_A_TAG: usize = 1 << 10;

/// The recursion may take one part in this many of the store's limit, beyond it.
const RECURSION_SHARE: usize = 8;
/// Under any limit it may take this much, which counts as the stack that every program has.
const MIN_RECURSION_BYTES: usize = 1 << 20;

/// Only a regular pattern gets to jumps above this level, and shorter ones would never cover the distance.
pub(super) const FAR_LEVEL: u32 = 66;
/// Such a jump, or one of a single generation, does not fit if it needs this many collections.
const MAX_COLLECTIONS: u32 = 128;

/// How a jump ended, if not in an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[must_use]
pub(in crate::engine) enum Jumped {
    Done,
    /// Its work is spent. Nothing has moved, but another try takes up where this one stopped.
    Paused,
    /// It does not fit in memory, though a shorter one may. Nothing has moved.
    TooLarge,
}

/// What a jump makes of the two layers of a square.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Layers {
    /// It advances the first, and the second is empty.
    One,
    /// It advances both, as streams.
    Two,
    /// It advances the first, and puts in the second every cell that changes on the way.
    Traced,
    /// Likewise, but the square is a window on more cells. It is not padded, so only its centre
    /// comes out, and the jump is of at most an eighth of its side.
    TracedWindow,
}

/// How much is worked on at once. The more that is, the more a collection has to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Width {
    AllThreads,
    OneThread,
    /// One thread, in the smallest batches.
    Narrow,
}

impl Job {
    /// Whether a jump from the present generation starts at an odd one of a rule that cares.
    pub(in crate::engine) fn starts_odd(&self) -> bool {
        self.is_odd() && self.rule.background_blinks()
    }

    /// Advances `square` on the plane, with about `work` at most. Under B0 its cells are those that
    /// differ from the background.
    ///
    /// The store may be collected. Then only `square`, the job's tree and pinned trees stay valid.
    pub(in crate::engine) fn jump(
        &mut self,
        square: &mut Square,
        layers: Layers,
        generations: &BigUint,
        work: u64,
    ) -> Result<Jumped> {
        self.check()?;
        self.spend(COST_OF_A_JUMP);
        let ends_odd = square.is_odd != generations.bit(0) && self.rule.background_blinks();
        let Some((steps, mut padded)) = self.prepare(square, layers, generations)? else {
            square.is_odd = ends_odd;
            return Ok(Jumped::Done);
        };
        let (start, first_solved) = (self.run.work, self.shared.counts.solved);
        let usual_cost = self.usual_cost_of_a_square();
        let least = SMALL_JOB * USUAL_COST_OF_A_SQUARE / usual_cost
            + SQUARES_FOR_A_LEVEL * u64::from(padded.level);
        let (mut width, mut collections) = (Width::AllThreads, Vec::new());
        let outcome = loop {
            let left = work.saturating_sub(self.run.work - start) / usual_cost;
            let is_small =
                !self.shared.is_busy && self.shared.counts.solved - first_solved < SMALL_JOB;
            let attempt = match width {
                Width::AllThreads if is_small => {
                    self.attempt(&mut padded, layers, &steps, least, Width::OneThread)
                }
                _ => self.attempt(&mut padded, layers, &steps, left.max(least), width),
            };
            let (stop, report) = match attempt {
                Ok(None) => {
                    (*square, self.shared.futile_collections) =
                        (Square { is_odd: ends_odd, ..padded }, 0);
                    break Ok(Jumped::Done);
                }
                Ok(Some(unwound)) => unwound,
                Err(error) => break Err(error),
            };
            match (stop, width) {
                (Stop::Interrupted, _) => {}
                (Stop::TooDeep(_), Width::AllThreads) => width = Width::OneThread,
                (Stop::TooDeep(_), Width::OneThread) => width = Width::Narrow,
                // Shorter jumps would each be as deep, so there is nothing else to try.
                (Stop::TooDeep(bytes), Width::Narrow) => {
                    break Err(self
                        .pattern
                        .store
                        .budget()
                        .exceeded(bytes.saturating_mul(RECURSION_SHARE)));
                }
                (Stop::Full, _) => {
                    let squares = [&mut *square, &mut padded];
                    if let Some(shortage) =
                        self.find_room(squares, &report, &steps, &mut collections)
                        && std::mem::replace(&mut width, Width::Narrow) == Width::Narrow
                    {
                        let can_be_shorter = !steps.is_single && steps.level_needed() <= FAR_LEVEL;
                        break if can_be_shorter { Ok(Jumped::TooLarge) } else { Err(shortage) };
                    }
                }
            }
            if let Err(stop) = self.check() {
                break Err(stop);
            } else if self.run.work - start >= work
                && self.shared.counts.solved - first_solved >= least
            {
                break Ok(Jumped::Paused);
            }
        };
        self.pattern.store.close();
        self.shared.is_busy = self.shared.counts.solved - first_solved > SMALL_JOB;
        outcome
    }

    /// Under Larger than Life the base case outweighs all else.
    fn usual_cost_of_a_square(&self) -> u64 {
        let cells = (1_u64 << (2 * self.shared.pitch.level())) as f64;
        let plan = self.shared.base_case.plan();
        USUAL_COST_OF_A_SQUARE + plan.map_or(0, |plan| (cells * (plan.cost_of_a_cell + 0.5)) as u64)
    }

    /// The steps of a jump, and a copy of `square` that is large enough for it. `None` if it is empty.
    fn prepare(
        &mut self,
        square: &mut Square,
        layers: Layers,
        generations: &BigUint,
    ) -> Result<Option<(Steps, Square)>> {
        if square.is_empty() {
            return Ok(None);
        }
        let (Pattern { store, tree, .. }, shared) = (&mut self.pattern, &mut self.shared);
        if shared.tags.len() > MAX_TAGS.min(store.limit() / BYTES_FOR_A_TAG) {
            shared.tags = Tags::default();
            store.keep_only(&mut roots(&mut tree.root, [square]));
        }
        let base_level =
            if self.rule.range() > 1 { shared.pitch.level() } else { store.leaf_level() + 1 };
        let steps =
            Steps::new(generations, square.is_odd, shared.pitch, base_level, &mut shared.tags);
        let mut allowances = [store.limit() / 2, 0].into_iter();
        loop {
            // Only a copy is padded, or each unfinished jump would leave the square larger.
            let mut padded = square.clone();
            let pads = layers != Layers::TracedWindow;
            let Some(Err(shortage)) =
                pads.then(|| padded.pad_for_jump(store, steps.level_needed()))
            else {
                return Ok(Some((steps, padded)));
            };
            shared.pairs.directions.clear();
            let allowance = allowances.next().ok_or(shortage)?;
            store.collect(
                &mut roots(&mut tree.root, [square]),
                &[],
                allowance,
                shared.threads.pool(),
            );
        }
    }

    /// Tries to replace `square` by its RESULT, within the room that the store has now and about
    /// `quota` solved squares. Otherwise it tells why and where it unwound.
    fn attempt(
        &mut self,
        square: &mut Square,
        layers: Layers,
        steps: &Steps,
        quota: u64,
        width: Width,
    ) -> Result<Option<(Stop, Report)>> {
        let widest = (WORK_IN_A_BATCH / self.usual_cost_of_a_square()).clamp(2, 256) as usize;
        let (store, interrupt) = (&mut self.pattern.store, &self.settings.interrupt);
        let Shared { base_case, pairs, threads, counts, works_alone, .. } = &mut self.shared;
        store.open();
        if layers == Layers::Two {
            pairs.directions.cover(store)?;
        }
        let started = (width == Width::AllThreads).then(|| threads.start(store.budget())).flatten();
        let threads = started.filter(|_| !works_alone.1);
        let solvers = threads.map_or(1, ThreadPool::current_num_threads);
        // A long attempt ends now and then, so that the sharing is reviewed.
        let until_review =
            started.map_or(u64::MAX, |_| SQUARES_BETWEEN_REVIEWS.max(counts.solved / 4));
        let quota = quota.min(until_review) / solvers as u64;
        // Wide batches keep the memory system busy, but a collection must keep all their windows.
        let batch = if width == Width::Narrow {
            2
        } else {
            ((store.limit() / solvers) >> 18).max(8).min(widest)
        };
        let budget = match store.limit() / RECURSION_SHARE {
            ..MIN_RECURSION_BYTES => Budget::new(MIN_RECURSION_BYTES),
            bytes => store.budget().part(bytes),
        };
        let context = Context {
            base_case,
            steps,
            interrupt,
            quota,
            stopped: AtomicBool::new(false),
            batch,
            budget,
        };

        let (task, first, mut results) =
            (Task { level: square.level, step: steps.whole() }, &square.layers[..1], Vec::new());
        let mut solve = solving(|solver, pool| match layers {
            Layers::One => solver.advance(pool, task, first, &mut results),
            Layers::Two => pairs.advance(solver, pool, task, &square.layers, &mut results),
            Layers::Traced | Layers::TracedWindow => {
                solver.advance(pool, task, first, &mut results)?;
                solver.changes(pool, task, first, &mut results)
            }
        });
        let (outcome, mut report) = match threads {
            None => store.with_writer(started, |writer| {
                let mut solver = Solver::new(&context, writer);
                (solve(&mut solver, None), solver.report)
            }),
            Some(threads) => {
                let pool = SolverPool::new(threads, &context, store.share());
                (
                    threads.install(|| pool.with_solver(|solver| solve(solver, Some(&pool)))),
                    pool.into_report(),
                )
            }
        };
        self.count(&mut report);
        if let Err(stop) = outcome {
            return Ok(Some((stop, report)));
        }
        square.layers[..results.len()].copy_from_slice(&results);
        square.level -= 1;
        Ok(None)
    }

    /// Takes in the work and the samples of an attempt.
    fn count(&mut self, Report { counts, samples, .. }: &mut Report) {
        let (Counts { lookups, solved, rows, .. }, shared) = (*counts, &mut self.shared);
        let mut recent = shared.take_samples(&self.pattern.store);
        recent.drain(..recent.len().saturating_sub(MAX_SAMPLES));
        recent.append(samples);
        shared.samples = (recent, self.pattern.store.epoch());
        shared.counts.add(*counts);

        // Where the action is in one spot, batches are narrow and each waits for the last. Sharing
        // those costs more than it gains, and narrows them further.
        let (then, works_alone) = shared.works_alone;
        let (squares, batches) =
            (shared.counts.solved - then.solved, shared.counts.batches - then.batches);
        if squares >= SQUARES_BETWEEN_REVIEWS {
            let narrowest = if works_alone { MIN_SHARED_BATCH * 1.4 } else { MIN_SHARED_BATCH };
            shared.works_alone = (shared.counts, (squares as f64) < batches as f64 * narrowest);
        }
        let in_base_case = rows as f64 * shared.base_case.cost_of_a_row();
        self.spend(
            lookups * COST_OF_A_LOOKUP + solved * COST_OF_A_SOLVED_SQUARE + in_base_case as u64,
        );
    }

    /// Grows a full store, or else collects it. If the jump cannot get on like that, it drops all
    /// results and returns the shortage. `collections` holds how far the attempt before each one got.
    fn find_room(
        &mut self,
        squares: [&mut Square; 2],
        report: &Report,
        steps: &Steps,
        collections: &mut Vec<(u64, usize)>,
    ) -> Option<Error> {
        let (Pattern { store, tree, .. }, shared) = (&mut self.pattern, &mut self.shared);
        let (roots, interrupt) = (&mut roots(&mut tree.root, squares), &self.settings.interrupt);
        let (pool, epoch, size) = (shared.threads.pool(), store.epoch(), store.len() as u64);
        let grow = |store: &mut Store, _: &mut [&mut Id]| store.grow_on(pool).is_ok();
        if store.unless_stopped(roots, interrupt, grow) || store.epoch() != epoch {
            return None;
        }
        shared.pairs.directions.clear();
        let kept = store.limit() / 2;
        store.unless_stopped(roots, interrupt, |store, roots| {
            store.collect(roots, &report.unfinished, kept, pool)
        });

        let reached = (report.counts.solved, report.unfinished.len());
        let repeats =
            collections.iter().rev().take(16).filter(|&&earlier| earlier == reached).count();
        collections.push(reached);
        // Any other jump that needs so many runs out of work instead, and is shortened.
        shared.futile_collections += u32::from(steps.is_single || steps.level_needed() > FAR_LEVEL);
        let is_futile =
            store.is_crowded() || repeats >= 3 || shared.futile_collections > MAX_COLLECTIONS;
        let shortage = (is_futile && interrupt.check().is_ok()).then(|| store.out_of_memory());
        if shortage.is_some() {
            store.unless_stopped(roots, interrupt, |store, roots| {
                store.collect(roots, &[], 0, None)
            });
            collections.clear();
            shared.futile_collections = 0;
        }
        self.spend(size * COST_OF_COLLECTING_A_SQUARE);
        shortage
    }
}

/// Ties the lifetimes of a closure's solver and pool together, which inference cannot do.
fn solving<F: for<'a> FnMut(&mut Solver<'a>, Option<&SolverPool<'a>>) -> Result<(), Stop>>(
    solve: F,
) -> F {
    solve
}

fn roots<'a, const N: usize>(tree: &'a mut Id, squares: [&'a mut Square; N]) -> Vec<&'a mut Id> {
    squares.into_iter().flat_map(|square| &mut square.layers).chain([tree]).collect()
}
