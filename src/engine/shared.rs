//! What the methods of one job share: its compiled rule, its threads, and what its jumps have found.

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::hashlife::{Counts, Pitch, Tags};
use super::pitched::Usage;
use super::settings::Settings;
use super::streams::PairSolver;
use crate::kernel::BaseCase;
use crate::limits::{Budget, Reservation};
use crate::store::{Id, Store};
use crate::{Kernel, Rule};

/// What a thread touches of its stack, and what the allocator holds back for it.
const BYTES_PER_THREAD: usize = 256 << 10;

/// Threads take at most one part in this many of the budget. Results make better use of the rest.
const SHARE: usize = 24;

pub(crate) struct Shared {
    /// Whether this is for the job's rule, and the store holds no other rule's results.
    pub is_ready: bool,
    pub(super) base_case: BaseCase,
    /// Whether the rule is isotropic, once that has been asked.
    pub(super) is_isotropic: Option<bool>,
    pub(super) pairs: PairSolver,
    pub threads: Threads,
    /// The pitch of the job's store, and the tags of its short steps.
    pub(super) pitch: Pitch,
    pub(super) tags: Tags,
    pub counts: Counts,
    pub pitched: Usage,
    /// Whether the last jump was long enough to be worth other threads.
    pub(super) is_busy: bool,
    /// The counts when it was last decided whether to work on one thread, and the decision.
    pub(super) works_alone: (Counts, bool),
    /// Some of the squares that were solved lately, each with its level, and their store's epoch.
    pub(super) samples: (Vec<(Id, u32)>, u64),
    /// The squares that the last collection kept.
    pub(super) squares_kept: usize,
    /// The collections since a jump last finished, in jumps that cannot be made shorter.
    pub(super) futile_collections: u32,
}

impl Default for Shared {
    fn default() -> Self {
        Self {
            is_ready: false,
            base_case: BaseCase::new(Kernel::default(), &Rule::life()),
            is_isotropic: None,
            pairs: PairSolver::new(Kernel::default()),
            threads: Threads { wanted: 1, started: None },
            pitch: Pitch::PLAIN,
            tags: Tags::default(),
            counts: Counts::default(),
            pitched: Usage::default(),
            is_busy: false,
            works_alone: Default::default(),
            samples: Default::default(),
            squares_kept: 0,
            futile_collections: 0,
        }
    }
}

impl Shared {
    /// Changes how the work is done, but not what it gives, so remembered results stay good.
    pub fn configure(&mut self, rule: &Rule, settings: &Settings) {
        self.base_case = BaseCase::new(settings.kernel, rule);
        self.pitch = Pitch::of_rule(rule);
        self.pairs = PairSolver::new(settings.kernel);
        self.threads = Threads { wanted: settings.thread_count(), started: None };
        self.is_ready = true;
    }

    /// Some of the squares solved since the last call, each with its level.
    pub(super) fn take_samples(&mut self, store: &Store) -> Vec<(Id, u32)> {
        let (samples, epoch) = std::mem::take(&mut self.samples);
        if epoch == store.epoch() { samples } else { Vec::new() }
    }
}

/// They start when they are first needed.
pub(crate) struct Threads {
    wanted: usize,
    started: Option<(ThreadPool, Reservation)>,
}

impl Threads {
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
