//! How a universe may use the machine. None of it changes the cells.

use std::num::NonZero;
use std::time::{Duration, Instant};

use num_bigint::BigUint;

use crate::engine::Engine;
use crate::kernel::Kernel;
use crate::limits::{Budget, CancelHandle, Interrupt, Limits};

/// The engine, and the processors, memory and time that it may use.
///
/// ```
/// use lifejump::{Engine, Settings};
///
/// let modest = Settings::new().engine(Engine::Hashlife).threads(1).memory_limit(200 << 20);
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

    /// Chooses the vector instructions.
    pub fn kernel(self, kernel: Kernel) -> Self {
        Self { kernel, ..self }
    }

    /// Uses up to this many threads, and at most 1024; 0 means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: NonZero::new(threads.min(Self::MAX_THREADS)), ..self }
    }

    /// Keeps the pattern and all that is remembered within `bytes`, in each universe by itself.
    ///
    /// A tight limit costs time. Only if the pattern and one generation of it do not fit is there
    /// an [`Error::OutOfMemory`](crate::Error::OutOfMemory).
    pub fn memory_limit(self, bytes: usize) -> Self {
        Self { budget: Some(Budget::private(bytes)), ..self }
    }

    /// Shares the memory of `limits` with the rest of a job, and takes their handle and deadline.
    pub fn limits(self, limits: Limits) -> Self {
        Self { budget: Some(limits.budget), interrupt: limits.interrupt, ..self }
    }

    /// Lets `handle` stop the work.
    pub fn cancel_handle(mut self, handle: CancelHandle) -> Self {
        self.interrupt.cancel = handle;
        self
    }

    /// Stops the work at `deadline`, with [`Error::TimedOut`](crate::Error::TimedOut).
    pub fn deadline(mut self, deadline: Option<Instant>) -> Self {
        self.interrupt.deadline = deadline;
        self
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

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.or_else(|| std::thread::available_parallelism().ok()).map_or(1, NonZero::get)
    }
}
