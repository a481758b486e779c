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

// The arguments are in `cycle`; in `orbit`, `body`, `clash` and `settle`; and in `source`. The
// guesswork, in `search`, `scan` and `survey`, only decides when they are tried.
mod body;
mod budget;
mod cells;
mod census;
mod chart;
mod clash;
mod cycle;
mod growth;
mod names;
mod orbit;
mod prove;
mod scan;
mod search;
mod sets;
mod settle;
mod source;
mod split;
mod survey;
#[cfg(test)]
mod tests;
mod timeline;
mod verdict;

use std::fmt;
use std::time::{Duration, Instant};

pub use verdict::{Analysis, CensusEntry, Fate, Growth, Limit, Searched, Trend};

use crate::{BigUint, Error, Result, Universe};
use budget::Budget;
use orbit::Bestiary;
use scan::Scan;
use search::{Log, Search};
use timeline::Timeline;

/// The most cells held in lists at once, and about what each takes with its share of a proof.
const MOST_LISTED: usize = 1 << 22;
const BYTES_PER_LISTED: usize = 64;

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
    patience: Option<Duration>,
    generations: Option<BigUint>,
    period: Option<BigUint>,
    bestiary: Bestiary,
}

impl Analyzer {
    /// How long a search lasts unless told otherwise.
    pub const DEFAULT_PATIENCE: Duration = Duration::from_secs(15);

    /// Searches for [`Self::DEFAULT_PATIENCE`], through any number of generations.
    pub fn new() -> Self {
        let patience = Some(Self::DEFAULT_PATIENCE);
        Self { patience, generations: None, period: None, bestiary: Bestiary::default() }
    }

    /// Gives up the search after this long, or never. A verdict found in time is worked out in
    /// full, however long that takes; for a strict limit give the universe a deadline.
    pub fn patience(self, patience: Option<Duration>) -> Self {
        Self { patience, ..self }
    }

    /// Searches no more than this many generations ahead.
    pub fn generations(self, generations: impl Into<BigUint>) -> Self {
        Self { generations: Some(generations.into()), ..self }
    }

    /// First checks, in jumps and with no limit on patience, whether the pattern comes back after
    /// `period` generations. If it does not, the usual search follows. Either way, the period
    /// reported is the least.
    pub fn period(self, period: impl Into<BigUint>) -> Self {
        Self { period: Some(period.into()), ..self }
    }

    /// Says what becomes of `universe`, working on copies with its rule, grid and settings.
    ///
    /// Running out of time or memory is no error: the verdict is then not proven, and says how far
    /// the search went.
    ///
    /// # Errors
    /// If the work is cancelled, the period to check is 0, or the engine cannot run this universe.
    pub fn analyze(&mut self, universe: &Universe) -> Result<Analysis> {
        if self.period == Some(BigUint::ZERO) {
            return Err(Error::Unsupported("a period is at least 1".into()));
        }
        // Up to three universes work at once, beside the copies kept and the lists of cells.
        let settings = universe.settings();
        let memory = universe.pattern().memory_limit();
        let share = settings.clone().memory_limit(memory / 4).threads(settings.thread_count());
        let runner = universe.fork().with_settings(share);
        let mut timeline = Timeline::new(runner.fork(), memory / 8);
        let listed = (memory / 8 / BYTES_PER_LISTED).min(MOST_LISTED);
        self.bestiary.prepare(universe.rule().against_background(false), listed);

        let budget = Budget(settings.interrupt.clone());
        if let Some(period) = &self.period {
            match search::check_claim(&mut timeline, period, &mut self.bestiary, &budget) {
                Ok(Some(verdict)) => return Ok(verdict),
                Ok(None) | Err(Error::TimedOut | Error::OutOfMemory { .. }) => {}
                Err(error) => return Err(error),
            }
        }

        // A tenth of a strict limit is kept for describing what was seen.
        let now = Instant::now();
        let strict =
            budget.deadline().map(|deadline| deadline.saturating_duration_since(now) / 10 * 9);
        let patience = self.patience.into_iter().chain(strict).min();
        let search = Search {
            last: self.generations.as_ref().map(|generations| runner.generation() + generations),
            runner,
            timeline,
            bestiary: &mut self.bestiary,
            scan: Scan::new(memory / 16),
            search: budget.until(patience.and_then(|patience| now.checked_add(patience))),
            budget,
            log: Log::default(),
        };
        search.verdict()
    }
}

impl Default for Analyzer {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Analyzer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Analyzer")
            .field("patience", &self.patience)
            .field("generations", &self.generations)
            .field("period", &self.period)
            .finish_non_exhaustive()
    }
}
