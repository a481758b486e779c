//! How far to jump at once.
//!
//! A jump has no finished generation until it ends, so a stop in the middle of a long one would
//! have nothing to save. Jumps therefore start short and double while they are quick. That costs
//! almost nothing: a short jump solves the very squares that a long one would have begun with.

use num_bigint::BigUint;

use super::jump::{FAR_LEVEL, Jumped};
use super::pitch::LOWEST_LEVEL;
use crate::engine::Engine;
use crate::engine::job::{Job, Run, as_float};

/// A jump of this much work is always quick enough. On a bounded grid it is a quarter of that, as a
/// cycle can only be found between jumps.
const QUICK: u64 = 1_000_000_000;

/// The generations of a first jump, at least and at most.
const FIRST_JUMP: [usize; 2] = [16, 1024];

#[derive(Default)]
pub(crate) struct JumpSize {
    /// Jumps are the full step of this level. `None` before the first.
    level: Option<u32>,
    /// Whether the last jump was of this size too. Doubling waits for that, so that each jump
    /// starts at a multiple of its length, where patterns with periods of 2^n repeat themselves.
    aligned: bool,
    /// The work of all earlier jumps, of earlier tries at this one, and of the job before this try.
    spent: u64,
    pub trying: u64,
    started: u64,
    /// What a generation cost in the last jump.
    pub rate: Option<f64>,
}

impl Job {
    /// Starts a try at a jump, and returns its length.
    pub(in crate::engine) fn next_jump(&mut self) -> BigUint {
        let level = self.run.size.level.unwrap_or_else(|| first_level(self));
        let Run { size, work, remaining, .. } = &mut self.run;
        (size.level, size.started) = (Some(level), *work);
        let pitch = self.shared.pitch;
        if pitch.level_within(remaining) <= level { remaining.clone() } else { pitch.full(level) }
    }

    /// A stop should lose at most a fraction of the work, and at most the commit interval.
    fn work_for_a_jump(&self) -> u64 {
        let quick = if self.grid.is_plane() { QUICK } else { QUICK / 4 };
        quick.max(self.run.size.spent / 4).min(self.settings.commit_work() / 2)
    }

    /// The work that is left until a jump of `generations` is given up for a shorter one.
    fn patience(&self, generations: &BigUint) -> u64 {
        let whole = if generations.bits() <= 1 {
            u64::MAX
        } else {
            self.work_for_a_jump().saturating_mul(4)
        };
        whole.saturating_sub(self.run.size.trying)
    }

    /// The work that this try may do.
    pub(in crate::engine) fn allowance_for(&self, generations: &BigUint) -> u64 {
        self.patience(generations).min(self.allowance())
    }

    /// Records how a try ended, and tells whether the jump is done.
    pub(in crate::engine) fn record_jump(&mut self, generations: &BigUint, jumped: Jumped) -> bool {
        let Run { size, work, .. } = &mut self.run;
        size.trying += *work - size.started;
        // Only long jumps are shared, and never perfectly.
        let threads = if size.trying > 1_000_000 { self.shared.threads.count() } else { 1 };
        let rate = size.trying as f64 / (threads as f64).sqrt() / as_float(generations);
        let is_done = jumped == Jumped::Done;
        size.rate = size.rate.map(|last| if is_done { rate } else { last.max(rate) });
        if jumped == Jumped::Paused && self.patience(generations) > 0 {
            return false;
        }
        let (is_quick, level) = (
            self.run.size.trying < self.work_for_a_jump(),
            self.shared.pitch.level_within(generations),
        );
        let size = &mut self.run.size;
        size.spent += std::mem::take(&mut size.trying);
        if !is_done {
            (size.level, size.aligned) = (Some(LOWEST_LEVEL.max(level - 2)), false);
        } else if size.level <= Some(level) {
            let doubles = size.aligned && is_quick;
            size.level = size.level.map(|level| level + u32::from(doubles));
            size.aligned = doubles || !size.aligned;
        }
        is_done
    }
}

impl JumpSize {
    /// Makes the jumps much shorter, if they can be shorter and still get anywhere.
    pub fn shorten(&mut self) -> bool {
        let level = self.level.filter(|level| (LOWEST_LEVEL + 1..=FAR_LEVEL).contains(level));
        level.inspect(|level| self.level = Some(level.midpoint(LOWEST_LEVEL))).is_some()
    }
}

/// A jump that takes a fraction of a second, even if every square is chaotic.
fn first_level(job: &Job) -> u32 {
    let (store, [least, most]) = (&job.pattern.store, FIRST_JUMP);
    let mut generations = BigUint::from(if job.grid.is_plane() && job.rule.range() == 1 {
        most.min((1 << 24) / (store.len() + 1))
    } else {
        0
    });
    // Short jumps show chaos in time for a method that steps to be of use.
    if job.engine() == Engine::Auto && store.is_mostly_leaves() {
        generations = generations.min(&job.run.remaining >> 7);
    }
    job.shared.pitch.level_within(&generations.max(least.into()))
}
