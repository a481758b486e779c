//! RESULT for many squares at a time.
//!
//! The reference recursion waits for one cache miss after another. Here the squares of one level
//! go through each stage together, so that their misses overlap: the windows of a whole batch are
//! looked up at once, and those whose future is unknown make the batches of the level below.
//!
//! `memo` decides which squares need work, `rounds` does it, and `threads` shares it out. When the
//! store fills or time is up, everything unwinds with [`Stop`]. Nothing finished is lost, since
//! each result is remembered as soon as it is known.

mod full_speed;
mod memo;
mod rounds;
mod threads;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use super::step::{Step, Steps};
use super::stream::Headings;
use crate::kernel::BaseCase;
use crate::leaf::Leaf;
use crate::limits::Interrupt;
use crate::store::{Full, Id, Quad, Recalled, Store, Writer};
pub(super) use threads::Crew;

/// The level that the kernel solves by brute force.
pub(super) const BASE_LEVEL: u32 = Leaf::LEVEL + 1;

/// Why a solver unwound. With several threads, the later variant prevails.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stop {
    /// Time is up, the run is cancelled, or another thread has stopped.
    Interrupted,
    Full,
    /// The recursion itself, at this many bytes, has outgrown its allowance.
    TooDeep(usize),
}

impl From<Full> for Stop {
    fn from(_: Full) -> Self {
        Self::Full
    }
}

/// What all the threads of one attempt at a jump have in common.
pub(super) struct Attempt<'a> {
    pub base_case: &'a BaseCase,
    pub steps: &'a Steps,
    pub headings: &'a Headings,
    pub interrupt: &'a Interrupt,
    /// When to unwind, so that the driver can think again.
    pub until: Option<Instant>,
    pub stopped: AtomicBool,
    pub room: Room,
}

/// How much the recursion may hold outside the store.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// The most squares that are solved together.
    batch: usize,
    bytes: usize,
}

impl Room {
    /// The recursion may take this fraction of the store's limit, beyond it.
    pub(super) const SHARE: usize = 8;

    /// Wide batches keep the memory system busy, but a collection must keep all their windows.
    pub(super) fn new(store: &Store, frugal: bool) -> Self {
        let batch = if frugal { 2 } else { (store.limit() >> 17).clamp(8, 256) };
        Self { batch, bytes: (store.limit() / Self::SHARE).max(1 << 20) }
    }
}

/// Which future is wanted, and of what.
#[derive(Clone, Copy)]
pub(super) struct Task {
    pub level: u32,
    pub step: Step,
    /// Whether squares come as two layers. A list then holds all the first layers, then all the second.
    pub layered: bool,
}

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Counts {
    /// Futures asked for.
    pub lookups: u64,
    /// Futures that had to be worked out.
    pub solved: u64,
    /// Pairs of occupied layers that were found to pass each other.
    pub passings: u64,
}

/// What a solver has to tell when it ends.
#[derive(Default)]
pub(super) struct Report {
    pub counts: Counts,
    /// The squares that were in progress when it unwound.
    pub unfinished: Vec<Id>,
    /// Some of the squares that it solved last, each with its level.
    pub samples: Vec<(Id, u32)>,
}

impl Counts {
    pub(super) fn add(&mut self, other: Self) {
        self.lookups += other.lookups;
        self.solved += other.solved;
        self.passings += other.passings;
    }
}

/// Spare lists, so that the recursion does not allocate.
#[derive(Default)]
pub(super) struct Spares<T>(Vec<Vec<T>>);

impl<T> Spares<T> {
    #[inline]
    pub(super) fn take(&mut self) -> Vec<T> {
        self.0.pop().unwrap_or_default()
    }

    #[inline]
    pub(super) fn put(&mut self, mut list: Vec<T>) {
        list.clear();
        self.0.push(list);
    }
}

/// The windows of one batch, while their futures are being found.
#[derive(Default)]
pub(super) struct Frame {
    pub windows: Vec<Recalled>,
    /// The positions of the windows whose futures are not known yet.
    pub unknown: Vec<u32>,
    slots: Vec<u32>,
    batch: Vec<u32>,
}

/// Spare frames. Their windows are left as they were, so that they need not be filled again.
#[derive(Default)]
pub(super) struct Frames(Vec<Frame>);

impl Frames {
    #[inline]
    pub(super) fn take(&mut self) -> Frame {
        self.0.pop().unwrap_or_default()
    }

    #[inline]
    pub(super) fn put(&mut self, frame: Frame) {
        self.0.push(frame);
    }
}

/// One thread's solver.
pub(super) struct Solver<'a> {
    pub attempt: &'a Attempt<'a>,
    pub store: &'a Store,
    pub writer: Writer<'a>,
    pub frames: Frames,
    pub ids: Spares<Id>,
    pub indices: Spares<u32>,
    /// Keys on their way into the store. Never held across a recursive call.
    pub quads: Vec<Quad>,
    pub leaves: Vec<Leaf>,
    squares: Vec<[&'a Leaf; 4]>,
    batches: u32,
    /// The bytes of stack and lists that the recursion holds, roughly.
    held: usize,
    pub report: Report,
}

impl<'a> Solver<'a> {
    pub(super) fn new(attempt: &'a Attempt<'a>, writer: Writer<'a>) -> Self {
        Self {
            attempt,
            store: writer.store,
            writer,
            frames: Frames::default(),
            ids: Spares::default(),
            indices: Spares::default(),
            quads: Vec::new(),
            leaves: Vec::new(),
            squares: Vec::new(),
            batches: 0,
            held: 0,
            report: Report::default(),
        }
    }

    /// Called once a batch. Reads the clock only now and then.
    #[inline]
    pub(super) fn poll(&mut self) -> Result<(), Stop> {
        let Attempt { interrupt, until, stopped, .. } = self.attempt;
        self.batches = self.batches.wrapping_add(1);
        let out_of_time =
            || interrupt.check().is_err() || until.is_some_and(|end| Instant::now() >= end);
        if stopped.load(Ordering::Relaxed) || (self.batches.is_multiple_of(64) && out_of_time()) {
            return Err(Stop::Interrupted);
        }
        Ok(())
    }

    /// Passes on a stop, telling the other threads of it and the collector of `squares`.
    #[cold]
    pub(super) fn unwind(&mut self, stop: Stop, squares: &[Id]) -> Stop {
        self.attempt.stopped.store(true, Ordering::Relaxed);
        self.report.unfinished.extend_from_slice(squares);
        stop
    }
}
