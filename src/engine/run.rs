//! One call to advance a universe, as the engines see it.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::{ToPrimitive, Zero};

use super::choice::Engine;
use crate::kernel::Kernel;
use crate::limits::Interrupt;
use crate::rule::Rule;
use crate::topology::Grid;

const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// The rule and the grid of a run, and the engine and the kernel that were asked for.
#[derive(Clone, Copy)]
pub(crate) struct Setup<'a> {
    pub rule: &'a Rule,
    pub grid: &'a Grid,
    pub engine: Engine,
    pub kernel: Kernel,
}

impl Setup<'_> {
    /// Whether the run is for [`Plane`](super::plane::Plane), and not for `Bounded`.
    pub(super) fn is_for_plane(&self) -> bool {
        self.grid.is_plane() && self.engine != Engine::Direct
    }
}

/// An engine works while the run [goes on](Self::goes_on), and commits each stretch of generations it finishes.
/// Whenever it returns, even with an error, the pattern or its tiles must be at the last commit.
pub(crate) struct Run<'a> {
    pub interrupt: &'a Interrupt,
    /// Commits should be no further apart than this.
    pub commit_interval: Duration,
    /// About how many more generations will be asked for before the tree is needed.
    pub to_follow: f64,
    /// The work counted since it was last taken, and how much of it calls for a pause.
    pub(super) work: u64,
    pub(super) pause_at: u64,
    generation: &'a mut BigUint,
    remaining: BigUint,
    report: &'a mut dyn FnMut(&BigUint, usize),
    reported: Option<Instant>,
}

impl<'a> Run<'a> {
    /// `report` is told the generation and the memory in use, from time to time.
    pub(crate) fn new(
        generation: &'a mut BigUint,
        remaining: BigUint,
        interrupt: &'a Interrupt,
        commit_interval: Duration,
        report: &'a mut dyn FnMut(&BigUint, usize),
    ) -> Self {
        Self {
            interrupt,
            commit_interval,
            to_follow: 0.0,
            work: 0,
            pause_at: u64::MAX,
            generation,
            remaining,
            report,
            reported: None,
        }
    }

    pub(crate) fn generation(&self) -> &BigUint {
        self.generation
    }

    pub(crate) fn remaining(&self) -> &BigUint {
        &self.remaining
    }

    pub(crate) fn is_done(&self) -> bool {
        self.remaining.is_zero()
    }

    /// Whether there is more to do before the end or a pause.
    pub(super) fn goes_on(&self) -> bool {
        !self.is_done() && self.work < self.pause_at
    }

    /// The generations still to come, with those that will follow this run.
    pub(super) fn horizon(&self) -> f64 {
        as_float(&self.remaining) + self.to_follow
    }

    pub(super) fn spend(&mut self, work: u64) {
        self.work += work;
        self.interrupt.spend(work);
    }

    /// The work that may be done before a pause or a stop.
    pub(super) fn allowance(&self) -> u64 {
        self.pause_at.saturating_sub(self.work).min(self.interrupt.allowance())
    }

    /// Calls `work` with the run cut short, so that it goes no further than `generation`.
    pub(super) fn up_to<T>(
        &mut self,
        generation: &BigUint,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let later = &self.remaining - (generation - &*self.generation).min(self.remaining.clone());
        self.remaining -= &later;
        let outcome = work(self);
        self.remaining += later;
        outcome
    }

    pub(crate) fn is_odd(&self) -> bool {
        self.generation.bit(0)
    }

    /// Takes back the commits after `generation`.
    pub(crate) fn go_back_to(&mut self, generation: BigUint) {
        self.remaining += &*self.generation - &generation;
        *self.generation = generation;
    }

    /// Records that the pattern is now `generations` later, and takes `memory` bytes.
    pub(crate) fn commit(&mut self, generations: &BigUint, memory: usize) {
        if generations.is_zero() {
            return;
        }
        *self.generation += generations;
        self.remaining -= generations;
        if self.is_done() || self.reported.is_none_or(|then| then.elapsed() >= REPORT_INTERVAL) {
            (self.report)(self.generation, memory);
            self.reported = Some(Instant::now());
        }
    }
}

pub(super) fn as_float(generations: &BigUint) -> f64 {
    generations.to_f64().unwrap_or(f64::INFINITY)
}
