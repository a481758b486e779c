//! Which engine a universe uses, and how much of the machine. None of it changes the cells.

use std::fmt;
use std::num::NonZero;
use std::str::FromStr;
use std::time::Duration;

use num_bigint::BigUint;

use super::hashlife::Pitch;
use crate::kernel::Kernel;
use crate::limits::{Budget, Interrupt, Limits};
use crate::{Error, Grid, Rule};

/// A way to compute later generations. Every engine gives the same cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever suits the pattern and the grid, as counted during the run.
    #[default]
    Auto,
    /// Remembers the result of every distinct square.
    Hashlife,
    /// Hashlife that lets opposed streams of gliders pass each other for nothing. It applies to
    /// B3/S23 on the plane; elsewhere it is plain Hashlife.
    Stream,
    /// One generation at a time. On a bounded grid it shares the search for a cycle and the rule's
    /// circuit with Hashlife; the check that shares nothing is [`crate::direct`].
    Direct,
    /// One generation at a time on the vector kernels, and only where something changes. It is the
    /// fastest for small steps and young chaos. On a bounded grid it is [`Self::Direct`], and on the
    /// plane with more than two states [`Self::Hashlife`]. Larger than Life has it on every grid.
    Tiles,
}

impl Engine {
    /// The engine that does the work when this one is asked for under `rule` on `grid`.
    #[must_use]
    pub fn as_run(self, rule: &Rule, grid: &Grid) -> Self {
        match self {
            Self::Tiles if rule.range() > 1 => self,
            Self::Tiles if !grid.is_plane() => Self::Direct,
            Self::Tiles if rule.states() > 2 => Self::Hashlife,
            Self::Stream if !grid.is_plane() || !rule.is_life() => Self::Hashlife,
            engine => engine,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Hashlife => "hashlife",
            Self::Stream => "stream",
            Self::Direct => "direct",
            Self::Tiles => "tiles",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Auto, Self::Hashlife, Self::Stream, Self::Tiles, Self::Direct];
        all.into_iter().find(|engine| name.eq_ignore_ascii_case(engine.name())).ok_or_else(|| {
            let choices = all.map(Self::name).join(", ");
            Error::Unsupported(format!("there is no engine called {name:?}; choose from {choices}"))
        })
    }
}

/// The engine, and the processors, memory and time that it may use.
///
/// ```
/// use lifejump::{Engine, Limits, Settings};
///
/// let modest = Settings::new().engine(Engine::Hashlife).threads(1).limits(Limits::new(200 << 20));
/// ```
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Settings {
    pub(crate) engine: Engine,
    pub(crate) kernel: Kernel,
    pub(crate) threads: Option<NonZero<usize>>,
    pub(crate) budget: Option<Budget>,
    pub(crate) commit_interval: Option<Duration>,
    pub(crate) period: Option<BigUint>,
    pub(crate) pitch: Option<Pitch>,
    pub(crate) interrupt: Interrupt,
}

impl Settings {
    /// More threads than this are not started.
    const MAX_THREADS: usize = 1024;

    /// The best engine and kernel, every core, the pattern's own memory limit, and no deadline.
    pub fn new() -> Self {
        Self::default()
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Chooses Hashlife's pitch, which [`Engine::Auto`] otherwise finds by trial. It applies on the
    /// plane, to rules of range 1 whose background does not blink. With many states only its step counts.
    pub fn pitch(self, pitch: impl Into<Option<Pitch>>) -> Self {
        Self { pitch: pitch.into(), ..self }
    }

    /// Chooses the vector instructions.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Uses up to this many threads, and at most 1024; 0 means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZero::new(threads.min(Self::MAX_THREADS)), ..self }
    }

    /// Shares the memory of `limits` with the rest of a job, and takes their handle and deadline.
    ///
    /// A tight limit costs time. Only if the pattern and one generation of it do not fit is there
    /// an [`Error::OutOfMemory`].
    pub fn limits(self, limits: Limits) -> Self {
        Self { budget: Some(limits.budget), interrupt: limits.interrupt, ..self }
    }

    /// Aims to finish a generation at least this often, so that a stop loses no more work.
    ///
    /// Without this, a stop loses a second or about a quarter of the time spent so far.
    pub fn commit_interval(self, interval: Duration) -> Self {
        Self { commit_interval: Some(interval), ..self }
    }

    /// Claims that the whole pattern comes back after `period` generations, perhaps moved, which
    /// spares the search for a [repeat](crate::Universe::repeats). 0 claims nothing.
    ///
    /// The claim is checked cell for cell after one period, and after two. If it is wrong, the usual
    /// search follows.
    pub fn period(self, period: impl Into<BigUint>) -> Self {
        Self { period: Some(period.into()).filter(|period| *period != BigUint::ZERO), ..self }
    }

    /// [`Self::commit_interval`] as counted work.
    pub(super) fn commit_work(&self) -> u64 {
        self.commit_interval.and_then(|it| it.as_nanos().try_into().ok()).unwrap_or(u64::MAX)
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}
