//! What every method works on, and what a method is.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::cycle::Snapshot;
use super::hashlife::JumpSize;
use super::settings::{Engine, Settings};
use super::shared::Shared;
use crate::pattern::{Pattern, Tree};
use crate::{Error, Grid, Limits, Rect, Result, Rule};

const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// One way to advance a job.
///
/// A method may keep the cells in a form of its own, from turn to turn and from run to run. It then
/// commits by [`Job::commit_ahead`], and gives the cells when it is asked for them.
pub(crate) trait Method: Send + Sync {
    /// Whether the rule and the settings leave it anything to do.
    fn applies(&self, _: &Job) -> bool {
        true
    }

    /// The work that the next `generations` would take, with any conversion of the cells. `None` if
    /// it cannot run this job, or has found that the work is more than `most`.
    fn estimate(&mut self, job: &mut Job, generations: f64, most: f64) -> Option<f64>;

    /// Works while the job [goes on](Job::goes_on), or less, and commits whole generations. Even
    /// after an error the cells are those of the last commit.
    fn advance(&mut self, job: &mut Job) -> Result<()>;

    /// The population and the bounds, if it can tell them without making a tree.
    fn measure(&mut self, _: &Job) -> Option<(BigUint, Option<Rect>)> {
        None
    }

    /// Likewise, the bounds alone.
    fn bounds(&mut self, job: &Job) -> Option<Option<Rect>> {
        Some(self.measure(job)?.1)
    }

    /// A tree of the cells. With a rectangle, it may lack those outside that.
    fn cells(&mut self, job: &mut Job, _: Option<&Rect>) -> Result<Tree> {
        Ok(job.pattern.tree.clone())
    }

    /// Whether it compares every generation with the anchor, so that no scan is needed.
    fn meets_anchor(&self) -> bool {
        false
    }

    /// Forgets its own form of the cells.
    fn leave(&mut self) {}

    /// Forgets what it has prepared for later turns, as the cells have changed or memory is short.
    fn forget(&mut self) {}

    /// Goes on in a way that takes less memory. False if there is none.
    fn ask_for_less(&mut self, _: &mut Job) -> bool {
        false
    }

    /// Whether no other method would need less memory.
    fn is_last_resort(&self, _: &Job) -> bool {
        false
    }
}

/// How far a run has got. See [`Universe::on_progress`](crate::Universe::on_progress).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Progress {
    /// The last finished generation.
    pub generation: BigUint,
    /// The bytes of its memory limit that are in use.
    pub memory: usize,
}

/// A pattern under a rule on a grid, with all that is needed to advance it.
pub(crate) struct Job {
    pub pattern: Pattern,
    pub rule: Rule,
    pub grid: Grid,
    pub settings: Settings,
    pub shared: Shared,
    pub run: Run,
}

type ProgressCallback = Box<dyn FnMut(&Progress) + Send>;

/// Where a job stands.
#[derive(Default)]
pub(crate) struct Run {
    pub generation: BigUint,
    pub remaining: BigUint,
    /// About how many more generations will be asked for before a tree is needed.
    pub to_follow: f64,
    /// The work counted so far, and the count at which the method's turn ends.
    pub(super) work: u64,
    pub(super) pause_at: u64,
    /// The generation of the tree, while a method holds later cells.
    pub(super) tree_generation: Option<BigUint>,
    /// How far the methods that jump go at once.
    pub size: JumpSize,
    /// An earlier state that the cells may come back to.
    pub(super) anchor: Option<Snapshot>,
    /// Never locked: the mutex only makes the job `Sync`.
    pub on_progress: Option<Mutex<ProgressCallback>>,
    reported: Option<Instant>,
}

impl Run {
    pub(super) fn new(generation: BigUint, remaining: BigUint) -> Self {
        Self { generation, remaining, ..Self::default() }
    }
}

impl Job {
    /// `pattern` under Life on the plane, at generation 0.
    pub fn new(pattern: Pattern) -> Self {
        let (rule, grid, settings, shared, run) = Default::default();
        Self { pattern, rule, grid, settings, shared, run }
    }

    /// The engine that was asked for, as it applies to this rule and grid.
    pub(super) fn engine(&self) -> Engine {
        self.settings.engine.as_run(&self.rule, &self.grid)
    }

    /// Its budget, with its handle and deadline.
    pub fn limits(&self) -> Limits {
        Limits {
            budget: self.pattern.store.budget().clone(),
            interrupt: self.settings.interrupt.clone(),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        self.settings.interrupt.check()
    }

    pub fn is_done(&self) -> bool {
        self.run.remaining.is_zero()
    }

    /// Whether the tree is out of date.
    pub fn is_ahead(&self) -> bool {
        self.run.tree_generation.is_some()
    }

    pub(super) fn is_odd(&self) -> bool {
        self.run.generation.bit(0)
    }

    /// Whether there is more to do before the end of the run or of the turn.
    pub(super) fn goes_on(&self) -> bool {
        !self.is_done() && self.run.work < self.run.pause_at
    }

    /// The generations still to come, with those that will follow this run.
    pub(super) fn horizon(&self) -> f64 {
        as_float(&self.run.remaining) + self.run.to_follow
    }

    /// The work that may be done before the end of the turn or a stop.
    pub(super) fn allowance(&self) -> u64 {
        self.run.pause_at.saturating_sub(self.run.work).min(self.settings.interrupt.allowance())
    }

    /// How many generations of this `cost` fit in the turn and the run. It is at least one.
    pub(super) fn affordable_generations(&self, cost: u64) -> u64 {
        let remaining = self.run.remaining.to_u64().unwrap_or(u64::MAX);
        (self.allowance().min(self.commit_work()) / cost).clamp(1, remaining)
    }

    /// The work after which a commit is due: half a second's, or less if the settings ask for that.
    pub(super) fn commit_work(&self) -> u64 {
        self.settings.commit_work().min(1_000_000_000) / 2
    }

    pub(super) fn spend(&mut self, work: u64) {
        self.run.work += work;
        self.settings.interrupt.spend(work);
    }

    /// Calls `work` with the run cut short, so that it goes no further than `end`.
    pub(super) fn up_to<T>(
        &mut self,
        end: Option<&BigUint>,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(end) = end else { return work(self) };
        let Run { generation, remaining, .. } = &mut self.run;
        let later = &*remaining - (end - &*generation).min(remaining.clone());
        *remaining -= &later;
        let outcome = work(self);
        self.run.remaining += later;
        outcome
    }

    /// Records that the cells are now `generations` later, and reports that from time to time.
    pub(super) fn commit(&mut self, generations: &BigUint) {
        let Run { generation, remaining, on_progress, reported, .. } = &mut self.run;
        *generation += generations;
        *remaining -= generations;
        if let Some(callback) = on_progress.as_mut().filter(|_| !generations.is_zero())
            && (remaining.is_zero()
                || reported.is_none_or(|then| then.elapsed() >= REPORT_INTERVAL))
        {
            let budget = self.pattern.store.budget();
            let (generation, memory) = (generation.clone(), budget.limit() - budget.available());
            callback.get_mut().unwrap_or_else(PoisonError::into_inner)(&Progress {
                generation,
                memory,
            });
            *reported = Some(Instant::now());
        }
    }

    /// Like [`Self::commit`], for a method that has not put those cells in the tree.
    pub(super) fn commit_ahead(&mut self, generations: &BigUint) {
        self.run.tree_generation.get_or_insert_with(|| self.run.generation.clone());
        self.commit(generations);
    }

    /// Takes `tree` for the cells of the present generation.
    pub fn set_tree(&mut self, tree: Tree) {
        (self.pattern.tree, self.run.tree_generation) = (tree, None);
    }

    /// Does `work`, and if the store is full of remembered results, drops some and does it again.
    pub fn with_room<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let mut allowances = [self.pattern.store.limit() / 2, 0].into_iter();
        loop {
            match (work(self), allowances.next()) {
                (Err(Error::OutOfMemory { .. }), Some(allowance)) => self.collect(allowance),
                (outcome, _) => return outcome,
            }
        }
    }

    /// Keeps the tree, whatever is pinned, and remembered results up to `allowance` bytes.
    pub fn collect(&mut self, allowance: usize) {
        let Pattern { store, tree, .. } = &mut self.pattern;
        self.shared.pairs.directions.clear();
        match allowance {
            0 => store.keep_only(&mut [&mut tree.root]),
            _ => store.collect(&mut [&mut tree.root], &[], allowance, self.shared.threads.pool()),
        }
        self.shared.squares_kept = store.len();
    }

    /// Collects the old trees that a method which steps leaves behind, once they are many.
    pub(super) fn collect_old_trees(&mut self) {
        if self.pattern.store.len() > (3 * self.shared.squares_kept).max(1 << 15) {
            self.collect(0);
        }
    }
}

pub(super) fn as_float(generations: &BigUint) -> f64 {
    generations.to_f64().unwrap_or(f64::INFINITY)
}
