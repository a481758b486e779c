//! The public front: a pattern under a rule, on a grid, at a generation.

mod cells;
mod memory;
mod settings;
mod stats;
mod verify;
mod window;

use std::fmt;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::engine::{Engine, Finite, Hashlife, Plane, Run, Setup};
use crate::error::{Error, Result};
use crate::format::Document;
use crate::limits::Limits;
use crate::pattern::{Pattern, Tally};
use crate::rule::Rule;
use crate::topology::Grid;
use memory::Housekeeping;
pub use settings::Settings;
pub use stats::{Progress, Stats};
pub use verify::Verification;

/// The most bits in the number of generations of one run.
const MOST_GENERATION_BITS: u64 = (1 << 20) + 1;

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
    settings: Settings,
    /// Made at the first run, when the rule and the settings are known.
    hashlife: Option<Hashlife>,
    plane: Plane,
    finite: Finite,
    last_engine: Option<Engine>,
    on_progress: Option<Mutex<ProgressCallback>>,
    housekeeping: Housekeeping,
    tally: Tally,
}

impl Universe {
    /// `pattern` under B3/S23 on the unbounded plane, at generation 0.
    pub fn new(pattern: Pattern) -> Self {
        Self {
            pattern,
            rule: Rule::life(),
            grid: Grid::plane(),
            generation: BigUint::ZERO,
            settings: Settings::new(),
            hashlife: None,
            plane: Plane::default(),
            finite: Finite::default(),
            last_engine: None,
            on_progress: None,
            housekeeping: Housekeeping::default(),
            tally: Tally::default(),
        }
    }

    /// A file's pattern, under its rule, on its grid, at its generation.
    pub fn from_document(document: Document) -> Result<Self> {
        let Document { pattern, metadata, .. } = document;
        let universe = Self::new(pattern).with_rule(metadata.rule);
        universe.with_generation(metadata.generation).with_grid(metadata.grid)
    }

    /// Replaces the rule.
    #[must_use]
    pub fn with_rule(self, rule: Rule) -> Self {
        Self { rule, hashlife: None, plane: Plane::default(), finite: Finite::default(), ..self }
    }

    /// Replaces the grid. The cells must lie inside it; [`Pattern::fold`] wraps them onto a torus.
    pub fn with_grid(self, grid: Grid) -> Result<Self> {
        if !grid.is_plane()
            && let Some(bounds) = self.pattern.bounds()
        {
            grid.check_fits(&bounds)?;
        }
        Ok(Self { grid, hashlife: None, finite: Finite::default(), ..self })
    }

    /// Renumbers the present generation, without changing a cell.
    #[must_use]
    pub fn with_generation(self, generation: impl Into<BigUint>) -> Self {
        Self { generation: generation.into(), finite: Finite::default(), ..self }
    }

    /// Replaces the settings.
    #[must_use]
    pub fn with_settings(mut self, settings: Settings) -> Self {
        if let Some(hashlife) = &mut self.hashlife {
            hashlife.configure(&self.rule, settings.kernel, settings.thread_count());
        }
        if let Some(budget) = &settings.budget {
            self.pattern.store.set_budget(&budget.inherit());
        }
        (self.settings, self.finite) = (settings, Finite::default());
        self
    }

    /// A copy that shares nothing but the cancellation handle, and remembers no results.
    #[must_use]
    pub fn fork(&self) -> Self {
        let Self { rule, grid, generation, settings, .. } = self;
        let (rule, grid, generation) = (rule.clone(), grid.clone(), generation.clone());
        Self { rule, grid, generation, ..Self::new(self.pattern.clone()) }
            .with_settings(settings.clone())
    }

    /// Like [`Self::fork`], but within the limits.
    pub fn try_fork(&self) -> Result<Self> {
        self.fork_within(&self.limits().inherit())
    }

    /// A fork that counts against `limits`, and is stopped by them.
    pub(crate) fn fork_within(&self, limits: &Limits) -> Result<Self> {
        let Self { rule, grid, generation, settings, .. } = self;
        let (rule, grid, generation) = (rule.clone(), grid.clone(), generation.clone());
        let settings = settings.clone().limits(limits.clone());
        Ok(Self {
            rule,
            grid,
            generation,
            settings,
            ..Self::new(self.pattern.copy_within(limits)?)
        })
    }

    /// The budget that this universe counts against, with its handle and deadline.
    pub(crate) fn limits(&self) -> Limits {
        let budget = self.pattern.store.budget().clone();
        Limits { budget, interrupt: self.settings.interrupt.clone() }
    }

    /// Advances by `generations`, which may be up to 2^(2^20).
    pub fn advance(&mut self, generations: impl Into<BigUint>) -> Result<()> {
        let generations = generations.into();
        if generations.bits() > MOST_GENERATION_BITS {
            return Err(Error::too_large("the number of generations", "2^(2^20)"));
        }
        if generations == BigUint::ZERO {
            return Ok(());
        }
        self.pattern.store.set_ceiling(usize::MAX);
        let limit = self.pattern.store.limit();
        self.pattern.store.set_ceiling(limit - limit / memory::RESERVE);
        self.tidy();
        let Self { pattern, rule, grid, generation, settings, on_progress, .. } = self;
        let hashlife = self.hashlife.get_or_insert_with(|| {
            // The pattern may come from another universe, or have known another rule.
            pattern.store.forget_futures();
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
        let (engine, kernel, threads) = (settings.engine, settings.kernel, hashlife.threads());
        let setup = Setup { rule, grid, engine, kernel, threads };
        self.last_engine = Some(if grid.is_plane() && engine != Engine::Direct {
            self.plane.advance(hashlife, pattern, setup, &mut run)?
        } else {
            self.finite.advance(hashlife, pattern, setup, &mut run)?
        });
        Ok(())
    }

    /// Advances until the generation is `generation`.
    pub fn advance_to(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        let wanted = generation.into();
        if wanted < self.generation {
            return Err(Error::PastGeneration { wanted, current: self.generation.clone() });
        }
        self.advance(wanted - &self.generation)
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
        self.pattern.population()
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
        let stays_alive = self.rule.next(0x1ff);
        self.rule.births_from_nothing()
            && !self.grid.is_finite()
            && (stays_alive || self.generation.bit(0))
    }

    /// Changes the [deadline](Settings::deadline) alone.
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.settings.interrupt.deadline = deadline;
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
        }
    }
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
