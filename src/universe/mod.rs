//! The public front: a pattern under a rule, on a grid, at a generation.

mod cells;
mod cycles;
mod events;
mod memory;
mod series;
mod settings;
mod stats;
mod verify;
mod window;

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::engine::{Driver, Driving, Engine, Hashlife, Run, Setup};
use crate::error::{Error, Result};
use crate::format::{Document, Metadata};
use crate::limits::{Interrupt, Limits};
use crate::pattern::{Pattern, PopulationCache};
use crate::rule::Rule;
use crate::topology::Grid;
pub use series::{Sample, Schedule};
pub use settings::Settings;
pub use stats::{Progress, Stats};
pub use verify::Verification;

/// The most bits in the number of generations of one run.
const MAX_GENERATION_BITS: u64 = (1 << 20) + 1;

type ProgressCallback = Box<dyn FnMut(&Progress) + Send>;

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
    pattern: Pattern,
    rule: Rule,
    grid: Grid,
    generation: BigUint,
    name: Option<String>,
    comments: Arc<[String]>,
    dropped_marks: bool,
    settings: Settings,
    /// Made at the first run, when the rule and the settings are known.
    hashlife: Option<Hashlife>,
    /// Boxed, as it is most of the size, and a small job moves its universe several times.
    driver: Box<Driver>,
    last_engine: Option<Engine>,
    /// Never locked: the mutex only makes the universe `Sync`.
    on_progress: Option<Mutex<ProgressCallback>>,
    runs_since_collection: u32,
    /// The size of the store at which to look for garbage next.
    collect_at: usize,
    populations: Option<PopulationCache>,
}

impl Universe {
    /// `pattern` under B3/S23 on the unbounded plane, at generation 0.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            pattern,
            rule: Rule::life(),
            grid: Grid::plane(),
            generation: BigUint::ZERO,
            name: None,
            comments: Arc::default(),
            dropped_marks: false,
            settings: Settings::new(),
            hashlife: None,
            driver: Box::default(),
            last_engine: None,
            on_progress: None,
            runs_since_collection: 0,
            collect_at: 0,
            populations: None,
        }
    }

    /// A file's pattern, under its rule, on its grid, at its generation, with its name and comments.
    pub fn from_document(document: Document) -> Result<Self> {
        let Metadata { rule, grid, generation, name, comments, dropped_marks } = document.metadata;
        let comments = comments.into();
        rule.check_states(document.pattern.highest_state())?;
        Self { rule, generation, name, comments, dropped_marks, ..Self::new(document.pattern) }
            .with_grid(grid)
    }

    /// What to save with the pattern as it is now.
    pub fn metadata(&self) -> Metadata {
        Metadata {
            rule: self.rule.clone(),
            grid: self.grid.clone(),
            generation: self.generation.clone(),
            name: self.name.clone(),
            comments: self.comments.to_vec(),
            dropped_marks: self.dropped_marks,
        }
    }

    /// Gives up the universe, and all that it remembers, for its pattern and [`Self::metadata`].
    pub fn into_document(mut self) -> Document {
        if self.hashlife.is_some() {
            self.driver.release();
            self.forget_results();
        }
        let metadata = self.metadata();
        Document::new(self.pattern, metadata)
    }

    /// Replaces the rule. If it lacks a state that some cell is in, the next run fails.
    pub fn set_rule(&mut self, rule: Rule) {
        (self.rule, self.hashlife, self.driver) = (rule, None, Box::default());
    }

    /// Replaces the grid. The cells must lie inside it; [`Pattern::fold`] wraps them onto a torus.
    pub fn set_grid(&mut self, grid: Grid) -> Result<()> {
        if !grid.is_plane()
            && let Some(bounds) = self.pattern.bounds()
        {
            grid.check_fits(&bounds)?;
        }
        self.grid = grid;
        self.invalidate();
        Ok(())
    }

    /// Replaces the settings.
    pub fn set_settings(&mut self, settings: Settings) {
        if let Some(hashlife) = &mut self.hashlife {
            hashlife.configure(&self.rule, settings.kernel, settings.thread_count());
        }
        if let Some(budget) = &settings.budget {
            self.pattern.store.set_budget(&budget.inherit());
        }
        self.settings = settings;
        self.driver.restart();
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
        self.generation = generation.into();
        self.invalidate();
        self
    }

    /// [`Self::set_settings`], for a chain of calls.
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        self.set_settings(settings);
        self
    }

    /// Forgets any repeat. Every change to the cells that is not a run of the engine must call this.
    fn invalidate(&mut self) {
        self.driver.forget_cells();
    }

    /// A copy that remembers no results. It shares only the cancellation handle, and any [`Limits`].
    ///
    /// Like a pattern's `clone` it cannot fail, and so ignores the memory limit.
    #[must_use]
    pub fn fork(&self) -> Self {
        self.whole_fork(self.pattern.clone(), self.settings.clone())
    }

    /// Like [`Self::fork`], but within the limits.
    pub fn try_fork(&self) -> Result<Self> {
        Ok(self.whole_fork(self.pattern.try_clone()?, self.settings.clone()))
    }

    /// A fork that counts against `limits`, and is stopped by them.
    pub(crate) fn fork_within(&self, limits: &Limits) -> Result<Self> {
        let settings = self.settings.clone().limits(limits.clone());
        Ok(self.whole_fork(self.pattern.copy_within(limits)?, settings))
    }

    /// Has `auto` begin short runs in tiles while the pattern is small, as suits a young soup.
    pub(crate) fn expecting_chaos(mut self) -> Self {
        self.driver.plane.tiling.expect_chaos();
        self
    }

    /// A fork with a copy of all the cells, which therefore repeat as these do.
    fn whole_fork(&self, pattern: Pattern, settings: Settings) -> Self {
        Self { driver: self.driver.fork().into(), ..self.fork_with(pattern, settings) }
    }

    fn fork_with(&self, pattern: Pattern, settings: Settings) -> Self {
        let (rule, grid, generation) =
            (self.rule.clone(), self.grid.clone(), self.generation.clone());
        let (name, comments, dropped_marks) =
            (self.name.clone(), self.comments.clone(), self.dropped_marks);
        Self {
            rule,
            grid,
            generation,
            name,
            comments,
            dropped_marks,
            settings,
            ..Self::new(pattern)
        }
    }

    /// The budget that this universe counts against, with its handle and deadline.
    pub(crate) fn limits(&self) -> Limits {
        let budget = self.pattern.store.budget().clone();
        Limits { budget, interrupt: self.settings.interrupt.clone() }
    }

    /// Advances by `generations`, which may be up to 2^(2^20).
    ///
    /// If the whole pattern [repeats](Self::repeats), its periods are skipped.
    pub fn advance(&mut self, generations: impl Into<BigUint>) -> Result<()> {
        let outcome = self.advance_ahead(generations.into(), 0.0);
        outcome.and(self.catch_up())
    }

    /// Advances, but may leave the pattern behind until [`Self::catch_up`]. Only [`Self::measure`]
    /// and this may be called in between, for about `to_follow` more generations.
    fn advance_ahead(&mut self, generations: BigUint, to_follow: f64) -> Result<()> {
        check_length(&generations)?;
        if generations == BigUint::ZERO {
            return Ok(());
        }
        let claim = self.settings.period.clone();
        let engine =
            self.drive(generations, to_follow, |driving| driving.advance(claim.as_ref()))?;
        self.last_engine = engine.or(self.last_engine);
        Ok(())
    }

    fn catch_up(&mut self) -> Result<()> {
        let Pattern { store, tree, .. } = &mut self.pattern;
        self.driver.plane.update_tree(store, tree, &mut self.generation)
    }

    /// Puts the cells in the kind of leaf that the rule needs, if it has all their states.
    fn fit_leaves_to_rule(&mut self) -> Result<()> {
        self.rule.check_states(self.pattern.highest_state())?;
        if self.pattern.change_leaves(self.rule.leaf_kind())? {
            *self.driver = self.driver.fork();
        }
        Ok(())
    }

    /// Gives `work` the engines, with a run of `generations` to make.
    fn drive<T>(
        &mut self,
        generations: BigUint,
        to_follow: f64,
        work: impl FnOnce(&mut Driving<'_, '_>) -> Result<T>,
    ) -> Result<T> {
        if self.hashlife.is_none() {
            self.fit_leaves_to_rule()?;
        }
        self.before_run(&generations);
        let Self { pattern, rule, grid, generation, settings, on_progress, driver, .. } = self;
        let hashlife = self.hashlife.get_or_insert_with(|| {
            // The pattern may come from another universe, or have known another rule.
            pattern.store.forget_results();
            Hashlife::new(rule, settings.kernel, settings.thread_count())
        });
        let mut report = |generation: &BigUint, memory| {
            if let Some(callback) = on_progress {
                let callback = callback.get_mut().unwrap_or_else(PoisonError::into_inner);
                callback(&Progress { generation: generation.clone(), memory });
            }
        };
        let interval = settings.commit_interval.unwrap_or(Duration::MAX);
        let mut run = Run::new(generation, generations, &settings.interrupt, interval, &mut report);
        run.to_follow = to_follow;
        let (engine, kernel) = (settings.engine.as_run(rule, grid), settings.kernel);
        let setup = Setup { rule, grid, engine, kernel };
        let outcome = work(&mut driver.drive(hashlife, pattern, setup, run));
        self.after_run();
        outcome
    }

    /// Advances until the generation is `generation`.
    pub fn advance_to(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        self.advance(self.distance_to(generation.into())?)
    }

    fn distance_to(&self, wanted: BigUint) -> Result<BigUint> {
        if wanted < self.generation {
            return Err(Error::PastGeneration { wanted, current: self.generation.clone() });
        }
        Ok(wanted - &self.generation)
    }

    /// Advances by one generation.
    pub fn step(&mut self) -> Result<()> {
        self.advance(1u8)
    }

    /// The live cells; but see [`Self::background_alive`].
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// Gives up the universe for its pattern.
    pub fn into_pattern(self) -> Pattern {
        self.pattern
    }

    /// The number of cells in [`Self::pattern`].
    pub fn population(&self) -> BigUint {
        let pool = self.hashlife.as_ref().and_then(Hashlife::pool);
        self.pattern.tree.population_on(&self.pattern.store, pool)
    }

    /// The present generation.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The rule.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The grid.
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// The settings.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// Whether all of empty space is alive just now, as happens under B0 on an unbounded grid.
    ///
    /// The pattern then holds the dead cells: those that differ from the background.
    pub fn background_alive(&self) -> bool {
        !self.grid.is_finite() && self.rule.background_alive(self.generation.bit(0))
    }

    /// Changes the [deadline](Settings::deadline) alone.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.settings.interrupt.deadline = deadline;
    }

    pub(crate) fn set_interrupt(&mut self, interrupt: &Interrupt) {
        self.settings.interrupt.clone_from(interrupt);
    }

    /// Has `callback` called as generations are finished: up to twenty times a second, and at the
    /// end of each run.
    pub fn on_progress(&mut self, callback: impl FnMut(&Progress) + Send + 'static) {
        self.on_progress = Some(Mutex::new(Box::new(callback)));
    }

    /// The work done so far.
    pub fn stats(&self) -> Stats {
        let store = &self.pattern.store;
        let counts = self.hashlife.as_ref().map(Hashlife::counts).unwrap_or_default();
        let asked = Some(self.settings.engine).filter(|&engine| engine != Engine::Auto);
        Stats {
            engine: self.last_engine.or(asked).unwrap_or(Engine::Hashlife),
            kernel: self.settings.kernel,
            threads: self.settings.thread_count(),
            nodes: store.len() as u64,
            solved: counts.solved,
            lookups: counts.lookups,
            hits: counts.lookups.saturating_sub(counts.solved),
            collections: store.collections(),
            peak_memory: store.peak_bytes(),
            has_skipped: self.driver.search().has_skipped(),
        }
    }
}

fn check_length(generations: &BigUint) -> Result<()> {
    if generations.bits() > MAX_GENERATION_BITS {
        return Err(Error::too_large("the number of generations", "2^(2^20)"));
    }
    Ok(())
}

impl fmt::Debug for Universe {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Universe")
            .field("rule", &self.rule)
            .field("grid", &self.grid)
            .field("generation", &self.generation)
            .field("pattern", &self.pattern)
            .finish_non_exhaustive()
    }
}
