//! The threads of one universe, which start when they are first needed.

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::limits::{Budget, Reservation};

/// What a thread touches of its stack, and what the allocator holds back for it.
const BYTES_PER_THREAD: usize = 256 << 10;

/// Threads take at most one part in this many of the budget. Results make better use of the rest.
const SHARE: usize = 24;

pub(super) struct Threads {
    wanted: usize,
    started: Option<(ThreadPool, Reservation)>,
}

impl Threads {
    pub fn new(wanted: usize) -> Self {
        Self { wanted, started: None }
    }

    /// How many there are, or may be.
    pub fn count(&self) -> usize {
        self.wanted
    }

    /// The pool, unless one thread is all that is wanted, or all that the budget or the system has.
    pub fn start(&mut self, budget: &Budget) -> Option<&ThreadPool> {
        let count = self.wanted.min(budget.limit() / SHARE / BYTES_PER_THREAD);
        if self.started.is_none() && count > 1 {
            let memory = budget.reserve(count * BYTES_PER_THREAD).ok()?;
            self.started =
                ThreadPoolBuilder::new().num_threads(count).build().ok().zip(Some(memory));
        }
        self.wanted = if self.started.is_some() { count } else { 1 };
        self.pool()
    }

    /// The pool, if it has been started.
    pub fn pool(&self) -> Option<&ThreadPool> {
        self.started.as_ref().map(|(pool, _)| pool)
    }
}
