//! The memory and the time that a job may take.

mod budget;
mod buffer;
mod interrupt;

use std::time::Instant;

pub(crate) use budget::Budget;
pub use budget::Reservation;
pub use buffer::Buffer;
pub use interrupt::CancelHandle;
pub(crate) use interrupt::Interrupt;

use crate::error::Result;

/// The memory limit where none is given: 4 GiB, or 1 GiB on a 32-bit machine.
pub(crate) const DEFAULT_MEMORY_LIMIT: usize = 1 << if usize::BITS < 64 { 30 } else { 32 };

/// One memory budget for a whole job, with its deadline and its cancellation handle.
///
/// Clones share the budget. Every pattern, universe and reader that is given one counts its
/// tables, buffers and threads against it, and so do the patterns that are made from them.
///
/// ```
/// use lifejump::{Error, Limits, Pattern, Symmetry};
///
/// let mut soup = Pattern::soup(4000, 4000, 1, 0.5)?;
/// soup.set_limits(Limits::new(16 << 20));
///
/// let mut copies = Vec::new();
/// let refusal = (0..100).try_for_each(|_| soup.transform(Symmetry::FlipX).map(|it| copies.push(it)));
/// assert!(matches!(refusal, Err(Error::OutOfMemory { .. })));
/// copies.clear();
/// soup.transform(Symmetry::FlipX)?;
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct Limits {
    pub(crate) budget: Budget,
    pub(crate) interrupt: Interrupt,
}

impl Limits {
    /// A new budget of `memory` bytes, with no deadline.
    pub fn new(memory: usize) -> Self {
        Self { budget: Budget::new(memory), interrupt: Interrupt::default() }
    }

    /// Lets `handle` stop the work, with [`Error::Cancelled`](crate::Error::Cancelled).
    pub fn cancel_handle(mut self, handle: CancelHandle) -> Self {
        self.interrupt.cancel = handle;
        self
    }

    /// Stops the work at `deadline`, with [`Error::TimedOut`](crate::Error::TimedOut).
    pub fn deadline(mut self, deadline: Option<Instant>) -> Self {
        self.interrupt.deadline = deadline;
        self
    }

    /// The same limits for one part of the job, which may hold at most `memory` of the bytes.
    pub fn part(&self, memory: usize) -> Self {
        Self { budget: self.budget.part(memory), interrupt: self.interrupt.clone() }
    }

    /// The same budget, with no deadline and no handle.
    pub(crate) fn unstoppable(&self) -> Self {
        Self { budget: self.budget.clone(), interrupt: Interrupt::default() }
    }

    /// The size of the budget, in bytes.
    pub fn memory_limit(&self) -> usize {
        self.budget.limit()
    }

    /// The bytes of the budget that nothing holds just now.
    pub fn memory_available(&self) -> usize {
        self.budget.available()
    }

    /// Counts `bytes` of the caller's own against the budget.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        self.budget.reserve(bytes)
    }

    /// Fails if the job has been cancelled or its deadline has passed.
    pub fn check(&self) -> Result<()> {
        self.interrupt.check()
    }

    /// Counts `work`, and then [checks](Self::check).
    pub(crate) fn spend(&self, work: usize) -> Result<()> {
        self.interrupt.spend(work as u64);
        self.check()
    }

    /// These limits, with `work` more allowed from now on.
    pub(crate) fn allowing(&self, work: u64) -> Self {
        Self { budget: self.budget.clone(), interrupt: self.interrupt.allowing(work) }
    }
}

/// No deadline, and [`Pattern::DEFAULT_MEMORY_LIMIT`](crate::Pattern::DEFAULT_MEMORY_LIMIT) bytes.
impl Default for Limits {
    fn default() -> Self {
        Self::new(DEFAULT_MEMORY_LIMIT)
    }
}
