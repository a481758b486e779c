//! The public front: a pattern under a rule, on a grid, at a generation.

mod cells;
mod cycles;
mod events;
mod memory;
mod running;
mod series;
mod stats;
mod verify;
mod window;

use std::fmt;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use num_bigint::BigUint;

use crate::engine::{Chooser, CycleSearch, Driver, Job, Progress, Settings};
use crate::error::{Error, Result};
use crate::format::{Document, Metadata};
use crate::limits::{Interrupt, Limits};
use crate::pattern::{Pattern, PopulationCache};
use crate::rule::Rule;
use crate::topology::Grid;
pub use running::Running;
pub use series::{Sample, Schedule};
pub use stats::Stats;
pub use verify::Verification;

/// The most bits in the number of generations of one run.
const MAX_GENERATION_BITS: u64 = (1 << 20) + 1;

/// A pattern that evolves.
///
/// A universe remembers what it has worked out, so later runs are quicker than the first. After an
/// error it stands at the last generation that it finished, and can go on from there.
///
/// ```
/// use lifejump::{BigUint, Universe};
///
/// let mut universe = Universe::new("bo$2bo$3o!".parse()?);
/// universe.advance(BigUint::from(10u8).pow(100))?;
///
/// let glider = universe.pattern().bounds().unwrap();
/// assert_eq!(glider.x.to_string(), format!("25{}", "0".repeat(98)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Universe {
    /// Boxed, as they are most of the size, and a small job moves its universe several times.
    job: Box<Job>,
    driver: Box<Driver>,
    name: Option<String>,
    comments: Arc<[String]>,
    dropped_marks: bool,
    runs_since_collection: u32,
    /// The size of the store at which to look for garbage next.
    collect_at: usize,
    populations: Option<PopulationCache>,
}

impl Universe {
    /// `pattern` under B3/S23 on the unbounded plane, at generation 0.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            job: Box::new(Job::new(pattern)),
            driver: Box::default(),
            name: None,
            comments: Arc::default(),
            dropped_marks: false,
            runs_since_collection: 0,
            collect_at: 0,
            populations: None,
        }
    }

    /// A file's pattern, under its rule, on its grid, at its generation, with its name and comments.
    pub fn from_document(document: Document) -> Result<Self> {
        let Metadata { rule, grid, generation, name, comments, dropped_marks } = document.metadata;
        rule.check_states(document.pattern.highest_state())?;
        let mut universe =
            Self { name, comments: comments.into(), dropped_marks, ..Self::new(document.pattern) };
        (universe.job.rule, universe.job.run.generation) = (rule, generation);
        universe.with_grid(grid)
    }

    /// What to save with the pattern as it is now.
    pub fn metadata(&self) -> Metadata {
        Metadata {
            rule: self.rule().clone(),
            grid: self.grid().clone(),
            generation: self.generation().clone(),
            name: self.name.clone(),
            comments: self.comments.to_vec(),
            dropped_marks: self.dropped_marks,
        }
    }

    /// Gives up the universe, and all that it remembers, for its pattern and [`Self::metadata`].
    pub fn into_document(mut self) -> Document {
        if self.job.shared.is_ready {
            self.driver.search.release(&mut self.job);
            self.forget_results();
        }
        let metadata = self.metadata();
        Document::new(self.job.pattern, metadata)
    }

    /// Replaces the rule. If it lacks a state that some cell is in, the next run fails.
    pub fn set_rule(&mut self, rule: Rule) {
        self.invalidate();
        (self.job.rule, self.job.shared) = (rule, Default::default());
        (self.job.run.size, self.driver.chooser) = Default::default();
    }

    /// Replaces the grid. The cells must lie inside it; [`Pattern::fold`] wraps them onto a torus.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
        if !grid.is_plane()
            && let Some(bounds) = self.pattern().bounds()
        {
            grid.check_fits(&bounds)?;
        }
        self.invalidate();
        self.job.grid = grid;
        (self.job.run.size, self.driver.chooser) = Default::default();
        Ok(())
    }

    /// Replaces the settings.
    pub fn set_settings(&mut self, settings: Settings) {
        self.restart();
        let job = &mut self.job;
        if (settings.engine, settings.kernel, settings.pitch)
            != (job.settings.engine, job.settings.kernel, job.settings.pitch)
        {
            self.driver.chooser = Chooser::default();
        }
        if job.shared.is_ready {
            job.shared.configure(&job.rule, &settings);
        }
        if let Some(budget) = &settings.budget {
            job.pattern.store.set_budget(budget);
        }
        job.settings = settings;
    }

    /// [`Self::set_rule`], for a chain of calls.
    #[must_use]
    pub fn with_rule(mut self, rule: Rule) -> Self {
        self.set_rule(rule);
        self
    }

    /// [`Self::set_grid`], for a chain of calls. On an error the universe is lost.
    pub fn with_grid(mut self, grid: Grid) -> Result<Self> {
        self.set_grid(grid).map(|()| self)
    }

    /// Renumbers the present generation, without changing a cell.
    #[must_use]
    pub fn with_generation(mut self, generation: impl Into<BigUint>) -> Self {
        self.job.run.generation = generation.into();
        self.invalidate();
        self
    }

    /// [`Self::set_settings`], for a chain of calls.
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.set_settings(settings);
        self
    }

    /// Forgets all that is known of the cells but a repeat. Whatever moves them on without the driver must call this.
    fn restart(&mut self) {
        self.driver.chooser.leave();
        self.driver.search.restart(&mut self.job);
    }

    /// Forgets any repeat too. Every other change to the cells must call this.
    fn invalidate(&mut self) {
        self.restart();
        self.driver.search = CycleSearch::default();
    }

    /// A copy that remembers no results. It shares the limits.
    pub fn try_fork(&self) -> Result<Self> {
        Ok(self.whole_fork(self.pattern().try_clone()?, self.settings().clone()))
    }

    /// A fork that counts against `limits`, and is stopped by them.
    pub(crate) fn fork_within(&self, limits: &Limits) -> Result<Self> {
        let settings = self.settings().clone().limits(limits.clone());
        Ok(self.whole_fork(self.pattern().copy_within(limits)?, settings))
    }

    /// Has `auto` begin by stepping while the pattern is small, as suits a young soup.
    pub(crate) fn expecting_chaos(mut self) -> Self {
        self.driver.chooser.expect_chaos();
        self
    }

    /// A fork with a copy of all the cells, which therefore repeat as these do.
    fn whole_fork(&self, pattern: Pattern, settings: Settings) -> Self {
        let mut fork = self.fork_with(pattern, settings);
        fork.driver.search = self.driver.search.fork();
        fork
    }

    fn fork_with(&self, pattern: Pattern, settings: Settings) -> Self {
        let (name, comments) = (self.name.clone(), self.comments.clone());
        let mut fork =
            Self { name, comments, dropped_marks: self.dropped_marks, ..Self::new(pattern) };
        let job = &mut *fork.job;
        (job.rule, job.grid) = (self.rule().clone(), self.grid().clone());
        (job.run.generation, job.settings) = (self.generation().clone(), settings);
        fork
    }

    /// The budget that this universe counts against, with its handle and deadline.
    pub(crate) fn limits(&self) -> Limits {
        self.job.limits()
    }

    /// Advances by `generations`, which may be up to 2^(2^20).
    ///
    /// If the whole pattern [repeats](Self::repeats), its periods are skipped.
    pub fn advance(&mut self, generations: impl Into<BigUint>) -> Result<()> {
        self.before_run(generations.into())?;
        let outcome = self.driver.advance(&mut self.job, u64::MAX);
        self.after_run();
        outcome.and(self.catch_up())
    }

    /// Advances until the generation is `generation`.
    pub fn advance_to(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        self.advance(self.distance_to(generation.into())?)
    }

    /// Advances towards `generation` by about `work`, with about `to_follow` more to come. The pattern
    /// may be out of date until [`Self::catch_up`], which only a [`Running`] can make sure of.
    fn advance_ahead(&mut self, generation: BigUint, to_follow: f64, work: u64) -> Result<()> {
        self.run(self.distance_to(generation)?, |job, driver| {
            job.run.to_follow = to_follow;
            driver.advance(job, work)
        })
    }

    /// Gives `work` the job, with a run of `generations` to make.
    fn run<T>(
        &mut self,
        generations: BigUint,
        work: impl FnOnce(&mut Job, &mut Driver) -> Result<T>,
    ) -> Result<T> {
        self.before_run(generations)?;
        let outcome = work(&mut self.job, &mut self.driver);
        self.after_run();
        outcome
    }

    fn before_run(&mut self, generations: BigUint) -> Result<()> {
        if generations.bits() > MAX_GENERATION_BITS {
            return Err(Error::too_large("the number of generations", "2^(2^20)"));
        }
        let job = &mut *self.job;
        job.grid.check_suits(&job.rule)?;
        if !job.shared.is_ready {
            job.rule.check_states(job.pattern.highest_state())?;
            job.pattern.change_leaves(job.rule.leaf_kind())?;
            // The pattern may come from another universe, or have known another rule.
            job.pattern.store.forget_results();
            job.shared.configure(&job.rule, &job.settings);
        }
        (job.run.remaining, job.run.to_follow) = (generations, 0.0);
        self.limit_results();
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        if !self.job.is_ahead() {
            return Ok(());
        }
        let outcome = self.driver.chooser.update_tree(&mut self.job);
        self.after_run();
        outcome
    }

    pub(crate) fn distance_to(&self, wanted: BigUint) -> Result<BigUint> {
        if wanted < *self.generation() {
            return Err(Error::PastGeneration { wanted, current: self.generation().clone() });
        }
        Ok(wanted - self.generation())
    }

    /// Advances by one generation.
    pub fn step(&mut self) -> Result<()> {
        self.advance(1u8)
    }

    /// The live cells; but see [`Self::background_alive`].
    pub fn pattern(&self) -> &Pattern {
        &self.job.pattern
    }

    /// Gives up the universe for its pattern.
    pub fn into_pattern(self) -> Pattern {
        self.job.pattern
    }

    /// The number of cells in [`Self::pattern`].
    pub fn population(&self) -> BigUint {
        self.population_unless(&Interrupt::default()).expect("nothing stops it")
    }

    pub(crate) fn population_unless(&self, interrupt: &Interrupt) -> Result<BigUint> {
        let Pattern { store, tree, .. } = self.pattern();
        tree.population_on(store, self.job.shared.threads.pool(), interrupt)
    }

    /// The present generation.
    pub fn generation(&self) -> &BigUint {
        &self.job.run.generation
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.job.rule
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.job.grid
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.job.settings
    }

    /// Whether all of empty space is alive just now, as happens under B0 on an unbounded grid.
    ///
    /// The pattern then holds the dead cells: those that differ from the background.
    pub fn background_alive(&self) -> bool {
        !self.job.grid.is_finite() && self.job.rule.background_alive(self.job.run.generation.bit(0))
    }

    /// Changes the [deadline](Limits::deadline) alone.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.job.settings.interrupt.deadline = deadline;
    }

    pub(crate) fn set_interrupt(&mut self, interrupt: &Interrupt) {
        self.job.settings.interrupt.clone_from(interrupt);
    }

    /// Has `callback` called as generations are finished: up to twenty times a second, and at the
    /// end of each run.
    pub fn on_progress(&mut self, callback: impl FnMut(&Progress) + Send + 'static) {
        self.job.run.on_progress = Some(Mutex::new(Box::new(callback)));
    }
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("rule", self.rule())
            .field("grid", self.grid())
            .field("generation", self.generation())
            .field("pattern", self.pattern())
            .finish_non_exhaustive()
    }
}
