//! What becomes of a pattern, with proof.
//!
//! A population that has stopped changing proves nothing: a glider may be on its way to a distant
//! block. So a verdict is [proven](field@Analysis::proven) only by one of three arguments:
//!
//! - **A cycle.** The whole universe is exactly what it was, perhaps moved.
//! - **Ash and escaping ships.** Every cell is part of an object that is periodic on its own, and
//!   their courses show that no object will ever disturb another.
//! - **A source.** As before, but one part renews itself and leaves new objects each time.
//!
//! ```
//! use lifejump::analysis::{Fate, analyze};
//! use lifejump::Universe;
//!
//! let r_pentomino = analyze(&Universe::new("b2o$2o$bo!".parse()?))?;
//! assert_eq!((r_pentomino.fate, r_pentomino.proven), (Fate::Settles, true));
//! assert_eq!(r_pentomino.lifespan, Some(1103_u32.into()));
//!
//! let commonest = &r_pentomino.census.unwrap()[0];
//! assert_eq!((commonest.name, commonest.count), (Some("block"), 8));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// The proofs are in `cycle`; in `object` and `ash`; and in `growth`. The heuristics, in `search`
// and `separation`, only decide when they are tried.
mod ash;
mod cells;
mod census;
mod cycle;
mod growth;
mod identity;
mod law;
mod listing;
mod object;
mod periodic;
mod phases;
mod prover;
mod search;
mod separation;
mod soups;
#[cfg(test)]
mod tests;
mod timeline;
mod total;
mod trail;
mod verdict;

use std::fmt;
use std::time::{Duration, Instant};

pub use law::{population_at, population_by_law};
pub use listing::{Course, Object, objects};
pub use periodic::{apgcode, before, period};
pub use prover::check_separable;
pub use total::{Total, Unresolved};
pub use verdict::{
    Analysis, CensusEntry, Fate, Growth, Identity, Limit, Phases, Rotor, Searched, Trend,
};

use crate::{BigUint, Error, Limits, Result, Universe, batch};
use object::ObjectCache;
use prover::Prover;
use search::{Patience, Search};

/// Analyses a universe with the default limits; see [`Analyzer::analyze`].
pub fn analyze(universe: &Universe) -> Result<Analysis> {
    Analyzer::new().analyze(universe)
}

/// The limits of an analysis. Reuse one for many patterns: it remembers the objects it has met.
///
/// ```
/// use lifejump::analysis::{Analyzer, Fate};
/// use lifejump::{Pattern, Universe};
///
/// let mut analyzer = Analyzer::new().generations(100_000_u32);
/// for seed in 1..=10 {
///     let soup = Universe::new(Pattern::soup(16, 16, seed, 0.5)?);
///     assert_ne!(analyzer.analyze(&soup)?.fate, Fate::Unknown);
/// }
/// # Ok::<(), lifejump::Error>(())
/// ```
#[must_use]
pub struct Analyzer {
    options: Options,
    cache: ObjectCache,
}

#[derive(Debug, Clone, Default)]
struct Options {
    patience: Patience,
    generations: Option<BigUint>,
    last_generation: Option<BigUint>,
    period: Option<BigUint>,
}

impl Options {
    /// The last generation to look at, in a search from `start`.
    fn last(&self, start: &BigUint) -> Option<BigUint> {
        let ends = [self.generations.as_ref().map(|it| start + it), self.last_generation.clone()];
        ends.into_iter().flatten().min().map(|last| last.max(start.clone()))
    }
}

impl Analyzer {
    /// Searches with a [patience](Self::patience) of 15 seconds, through any number of generations. A large pattern
    /// that keeps its size gets up to twenty times as much, as it may be a ship in its first period.
    ///
    /// One pattern of many gets less, so that it cannot hold up the rest: 2 ms for each cell, and at least half a second.
    pub fn new() -> Self {
        Self { options: Options::default(), cache: ObjectCache::new() }
    }

    /// Gives up the search after the work that one idle core does in about this long, or never.
    ///
    /// The work is counted, not timed, so a busy machine takes longer and gives the same verdict.
    /// One that is found is worked out in full; for a strict limit give the universe a deadline.
    pub fn patience(mut self, patience: Option<Duration>) -> Self {
        let work = patience.and_then(|patience| patience.as_nanos().try_into().ok());
        self.options.patience = Patience::Work(work.unwrap_or(u64::MAX));
        self
    }

    /// Searches no more than this many generations ahead.
    pub fn generations(mut self, generations: impl Into<BigUint>) -> Self {
        self.options.generations = Some(generations.into());
        self
    }

    /// Searches no further than this generation, as the universe itself counts them.
    pub fn last_generation(mut self, generation: impl Into<BigUint>) -> Self {
        self.options.last_generation = Some(generation.into());
        self
    }

    /// First checks, in jumps and with no limit on patience, whether the pattern comes back after
    /// `period` generations. If it does not, the usual search follows. Either way, the period
    /// reported is the least.
    pub fn period(mut self, period: impl Into<BigUint>) -> Self {
        self.options.period = Some(period.into());
        self
    }

    /// Says what becomes of `universe`, working on copies with its rule, grid and settings.
    ///
    /// They all count against the universe's [`Limits`], and each may take a quarter of what the
    /// rest of the job leaves. Running out of time or memory is no error: the verdict is then not
    /// proven, and says how far the search went.
    ///
    /// # Errors
    /// If the work is cancelled, the period to check is 0, or the engine cannot run this universe.
    pub fn analyze(&mut self, universe: &Universe) -> Result<Analysis> {
        self.analyze_with(universe, self.options.patience)
    }

    fn analyze_with(&mut self, universe: &Universe, patience: Patience) -> Result<Analysis> {
        // A tenth of a strict limit is kept for describing what was seen.
        let deadline = universe.settings().interrupt.deadline;
        let deadline = deadline.map(|end| end - end.saturating_duration_since(Instant::now()) / 10);
        let mut verdict = self.verdict_by(universe, patience, deadline)?;
        phases::describe(universe, &mut verdict)?;
        let kind = if universe.rule().background_blinks() { "blinking" } else { "alive" };
        let background = universe.background().map(|_| kind);
        Ok(Analysis { background, ..verdict })
    }

    /// What one thread of a batch does with each pattern. It has a cache of its own, and its `part` of the limits.
    fn worker<P, R, E: From<Error>>(
        &self,
        part: Limits,
        load: impl Fn(&P, &Limits) -> Result<Universe, E>,
        work: impl Fn(&mut Self, &Universe, Patience) -> Result<R>,
    ) -> impl FnMut(&P) -> Result<R, E> {
        let mut analyzer = Self { options: self.options.clone(), cache: ObjectCache::new() };
        move |pattern| {
            let mut universe = load(pattern, &part)?;
            let patience = self.options.patience.in_a_batch(&mut universe);
            Ok(work(&mut analyzer, &universe, patience)?)
        }
    }

    fn verdict(&mut self, universe: &Universe, patience: Patience) -> Result<Analysis> {
        self.verdict_by(universe, patience, universe.settings().interrupt.deadline)
    }

    /// Like [`Self::verdict`], but the search ends at `deadline`.
    fn verdict_by(
        &mut self,
        universe: &Universe,
        patience: Patience,
        deadline: Option<Instant>,
    ) -> Result<Analysis> {
        let period = &self.options.period;
        if *period == Some(BigUint::ZERO) {
            return Err(Error::Unsupported("a period is at least 1".into()));
        }
        let mut prover = Prover::new(universe, &mut self.cache);
        if let Some(period) = period {
            match prover.check_claim(period) {
                Ok(Some(verdict)) => return Ok(verdict),
                Ok(None) | Err(Error::TimedOut | Error::OutOfMemory { .. }) => {}
                Err(error) => return Err(error),
            }
        }

        let start = universe.generation();
        match Search::new(prover, self.options.last(start), patience, deadline) {
            Ok(search) => search.verdict(),
            Err(Error::OutOfMemory { .. }) => {
                let searched =
                    Searched { generation: start.clone(), limit: Limit::Memory, trend: None };
                Ok(Analysis::unknown(universe.population(), searched))
            }
            Err(error) => Err(error),
        }
    }

    /// Analyses many patterns on up to `threads` threads, and calls `report` for each, in order.
    ///
    /// 0 threads means one for each core, and little memory means fewer. Each thread has a fixed
    /// part of `limits`, so no verdict depends on what the others hold. `load` is given that part,
    /// and makes a pattern's universe within it; the universe itself should use one thread.
    ///
    /// ```
    /// use lifejump::analysis::Analyzer;
    /// use lifejump::{Error, Limits, Pattern, Settings, Universe};
    ///
    /// let load = |&seed: &u64, limits: &Limits| -> Result<Universe, Error> {
    ///     let settings = Settings::new().threads(1).limits(limits.clone());
    ///     Ok(Universe::new(Pattern::soup(16, 16, seed, 0.5)?).with_settings(settings))
    /// };
    /// let mut lifespans = Vec::new();
    /// Analyzer::new().analyze_each(1..=3, 0, &Limits::new(1 << 30), load, |_seed, analysis| {
    ///     lifespans.extend(analysis?.lifespan);
    ///     Ok(())
    /// })?;
    /// assert_eq!(lifespans, [2201_u32, 55, 2089].map(Into::into));
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If no thread can be started, or `report` fails. The analyses under way are then finished
    /// first, unless `report` has cancelled them. The error of one pattern goes to `report`.
    pub fn analyze_each<P: Send, E: From<Error> + Send>(
        &self,
        patterns: impl IntoIterator<Item = P, IntoIter: Send>,
        threads: usize,
        limits: &Limits,
        load: impl Fn(&P, &Limits) -> Result<Universe, E> + Sync,
        mut report: impl FnMut(P, Result<Analysis, E>) -> Result<(), E>,
    ) -> Result<(), E> {
        let new_worker = |part| self.worker(part, &load, Self::analyze_with);
        let bytes = |pattern: &P, result: &Result<Analysis, E>| {
            size_of_val(pattern) + result.as_ref().map_or(0, Analysis::bytes)
        };
        batch::run(patterns, threads, limits, new_worker, bytes, |pattern, result, _| {
            report(pattern, result)
        })
    }
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analyzer").field("options", &self.options).finish_non_exhaustive()
    }
}
