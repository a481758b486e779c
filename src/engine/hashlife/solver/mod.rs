//! RESULT for many squares at a time.
//!
//! The reference recursion waits for one cache miss after another. Here the squares of one level
//! go through each stage together, so that their misses overlap: the windows of a whole batch are
//! looked up at once, and those whose result is unknown make the batches of the level below.
//!
//! `resolve` works through the unknown results of any [`Query`], in batches and on every thread.
//! `rounds` and `full_speed` are the two queries of plain Hashlife, and `changes` finds the cells that
//! change on the way. When the store fills or time is up, everything unwinds with [`Stop`]. Nothing
//! finished is lost, since each result is remembered as soon as it is known.

mod changes;
mod full_speed;
mod ranged;
mod resolve;
mod rounds;

use std::sync::atomic::{AtomicBool, Ordering};

use super::step::{Step, Steps};
use crate::kernel::patches::Counter;
use crate::kernel::{BaseCase, Stack};
use crate::leaf::{Leaf, StateLeaf};
use crate::limits::{Budget, Interrupt, Reservation};
use crate::store::{Entry, Full, Id, MemoId, MemoKey, Quad, Recalled, Store, Writer};
pub(in crate::engine) use resolve::{Query, SolverPool};

/// The level that the kernel solves by brute force under Life.
pub(in crate::engine) const BASE_LEVEL: u32 = Leaf::LEVEL + 1;

/// Why a solver unwound. With several threads, the later variant prevails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::engine) enum Stop {
    /// Time is up, the run is cancelled, or another thread has stopped.
    Interrupted,
    Full,
    /// The recursion itself, at this many bytes, has outgrown its budget.
    TooDeep(usize),
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// What all the solvers of one attempt at a jump have in common.
pub(in crate::engine) struct Context<'a> {
    pub base_case: &'a BaseCase,
    pub steps: &'a Steps,
    pub interrupt: &'a Interrupt,
    /// A solver unwinds after it has solved this many squares, so that the driver can think again.
    pub quota: u64,
    pub stopped: AtomicBool,
    /// The most squares that are solved together.
    pub batch: usize,
    /// For the stacks and lists of the recursion.
    pub budget: Budget,
}

/// The squares of one level, and how far to advance them.
#[derive(Clone, Copy)]
pub(in crate::engine) struct Task {
    pub level: u32,
    pub step: Step,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    /// Results asked for.
    pub lookups: u64,
    /// Results that had to be computed.
    pub solved: u64,
    /// The batches that they were computed in.
    pub batches: u64,
    /// Rows that the base case computed.
    pub rows: u64,
}

/// What a solver has to tell when it ends.
#[derive(Default)]
pub(in crate::engine) struct Report {
    pub counts: Counts,
    /// The squares that were in progress when it unwound.
    pub unfinished: Vec<Id>,
    /// Some of the squares that it solved last, each with its level.
    pub samples: Vec<(Id, u32)>,
}

impl Counts {
    #[inline]
    pub fn add_batch(&mut self, squares: usize) {
        self.solved += squares as u64;
        self.batches += 1;
    }

    pub fn add(&mut self, other: Self) {
        self.lookups += other.lookups;
        self.solved += other.solved;
        self.rows += other.rows;
        self.batches += other.batches;
    }
}

/// Buffers that have been used before, so that the recursion does not allocate.
#[derive(Default)]
pub(in crate::engine) struct Recycled<T>(Vec<T>);

impl<T: Default> Recycled<T> {
    /// A buffer as it was put back.
    #[inline]
    pub fn take(&mut self) -> T {
        self.0.pop().unwrap_or_default()
    }

    #[inline]
    pub fn put(&mut self, buffer: T) {
        self.0.push(buffer);
    }
}

impl<T> Recycled<Vec<T>> {
    #[inline]
    pub fn take_empty(&mut self) -> Vec<T> {
        let mut list = self.take();
        list.clear();
        list
    }
}

/// The windows of one batch, while their results are being found.
#[derive(Default)]
pub(in crate::engine) struct Frame<E> {
    pub windows: Vec<Recalled<E>>,
    /// The positions of the windows whose results are not known yet.
    pub unknown: Vec<u32>,
    entries: Vec<E>,
    batch: Vec<E>,
}

/// One thread's solver.
pub(in crate::engine) struct Solver<'a> {
    pub context: &'a Context<'a>,
    pub store: &'a Store,
    pub writer: Writer<'a>,
    /// The level that the kernel solves by brute force.
    base_level: u32,
    node_frames: Recycled<Frame<Id>>,
    memo_frames: Recycled<Frame<MemoId>>,
    pub ids: Recycled<Vec<Id>>,
    /// Keys on their way into the store. Never held across a recursive call.
    pub quads: Vec<Quad>,
    pub keys: Vec<MemoKey>,
    pub leaves: Vec<Leaf>,
    pub blocks: Vec<[&'a Leaf; 4]>,
    /// Blocks of smaller leaves, as the kernel takes them.
    joined: Vec<[Leaf; 4]>,
    state_leaves: Vec<StateLeaf>,
    state_blocks: Vec<[&'a StateLeaf; 4]>,
    pub stack: Box<Stack>,
    counter: Option<Counter>,
    polls: u32,
    /// The bytes of stack and lists that the recursion holds, roughly.
    held: usize,
    /// Covers the most that it has held, as the lists are kept.
    memory: Reservation,
    pub report: Report,
}

impl<'a> Solver<'a> {
    const POLLS_BETWEEN_CHECKS: u32 = 64;

    pub fn new(context: &'a Context<'a>, writer: Writer<'a>) -> Self {
        Self {
            context,
            store: writer.store,
            base_level: context.steps.base_level,
            writer,
            node_frames: Recycled::default(),
            memo_frames: Recycled::default(),
            ids: Recycled::default(),
            quads: Vec::new(),
            keys: Vec::new(),
            leaves: Vec::new(),
            blocks: Vec::new(),
            joined: Vec::new(),
            state_leaves: Vec::new(),
            state_blocks: Vec::new(),
            stack: Box::default(),
            counter: None,
            polls: 0,
            held: 0,
            memory: context.budget.charge(0),
            report: Report::default(),
        }
    }

    /// Looks up `self.keys` in the memo table. The frame goes back with [`Self::recycle`].
    pub fn recall_keys(&mut self) -> Result<Frame<MemoId>, Full> {
        let mut frame = self.memo_frames.take();
        self.writer.recall_all(&self.keys, &mut frame.windows, &mut frame.unknown)?;
        self.keys.clear();
        Ok(frame)
    }

    pub fn recycle(&mut self, frame: Frame<MemoId>) {
        MemoId::note_uses(&frame.windows, self.store);
        self.memo_frames.put(frame);
    }

    /// Called once a batch. Reads the clock only now and then.
    #[inline]
    pub fn poll(&mut self) -> Result<(), Stop> {
        let Context { interrupt, quota, stopped, .. } = self.context;
        self.polls = self.polls.wrapping_add(1);
        let is_over = || self.report.counts.solved >= *quota || interrupt.check().is_err();
        if stopped.load(Ordering::Relaxed)
            || (self.polls.is_multiple_of(Self::POLLS_BETWEEN_CHECKS) && is_over())
        {
            return Err(Stop::Interrupted);
        }
        Ok(())
    }

    /// Passes on a stop, telling the other threads of it and the collector of `squares`.
    #[cold]
    pub fn unwind(&mut self, stop: Stop, squares: &[Id]) -> Stop {
        self.context.stopped.store(true, Ordering::Relaxed);
        self.report.unfinished.extend_from_slice(squares);
        // Another piece of work may yet be given to this solver, and must not find these.
        self.keys.clear();
        stop
    }
}
