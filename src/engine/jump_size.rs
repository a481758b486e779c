//! How far to jump at once.
//!
//! A jump has no finished generation until it ends, so a stop in the middle of a long one would
//! have nothing to save. Jumps therefore start short and double while they are quick. That costs
//! almost nothing: a short jump solves the very squares that a long one would have begun with.

use std::time::Duration;

use num_bigint::BigUint;

use super::jump::FAR_LOG2;

pub(super) struct JumpSize {
    /// A jump this short is always quick enough.
    quick: Duration,
    /// Jumps are of 2^`log2` generations. `None` before the first.
    log2: Option<u64>,
    /// Whether the last jump was of this size too. Doubling waits for that, so that each jump
    /// starts at a multiple of its length, where patterns with periods of 2^n repeat themselves.
    aligned: bool,
    spent: Duration,
}

impl Default for JumpSize {
    fn default() -> Self {
        Self { quick: Duration::from_secs(1), log2: None, aligned: false, spent: Duration::ZERO }
    }
}

impl JumpSize {
    /// Starts at 2^`log2` generations, and doubles while a jump takes less than `quick`.
    pub(super) fn starting_at(log2: u64, quick: Duration) -> Self {
        Self { quick, log2: Some(log2), ..Self::default() }
    }

    /// Unless there has been a jump already, starts with a small part of `generations`.
    pub(super) fn start_short(&mut self, generations: &BigUint, squares: usize) {
        let log2 = generations.bits().saturating_sub(8).clamp(4, first_log2(squares));
        self.log2.get_or_insert(log2);
    }

    /// The length of the next jump, for a store of `squares` squares.
    pub(super) fn next(&mut self, remaining: &BigUint, squares: usize) -> BigUint {
        let log2 = *self.log2.get_or_insert_with(|| first_log2(squares));
        if remaining.bits() <= log2 + 1 { remaining.clone() } else { BigUint::from(1u8) << log2 }
    }

    /// A stop should lose at most a fraction of the work, and at most `commit_interval`.
    fn target(&self, commit_interval: Duration) -> Duration {
        self.quick.max(self.spent / 4).min(commit_interval / 2)
    }

    /// How long to try a jump of `generations` before giving it up for a shorter one.
    pub(super) fn time_budget(&self, generations: &BigUint, commit_interval: Duration) -> Duration {
        if generations.bits() <= 1 { Duration::MAX } else { self.target(commit_interval) * 4 }
    }

    pub(super) fn finished(&mut self, generations: &BigUint, took: Duration, interval: Duration) {
        self.spent += took;
        if let Some(log2) = self.log2.as_mut().filter(|log2| generations.bits() > **log2) {
            let doubled = *log2 + 1;
            if !self.aligned {
                self.aligned = true;
            } else if took < self.target(interval) {
                self.log2 = Some(doubled);
            } else {
                self.aligned = false;
            }
        }
    }

    /// Makes the jumps much shorter, if they can be shorter and still get anywhere.
    pub(super) fn shorten(&mut self) -> bool {
        let log2 = self.log2.unwrap_or(0);
        self.log2 = Some(log2 / 2);
        (1..=FAR_LOG2).contains(&log2)
    }

    /// Records that a jump of `generations` was given up, as too slow or too large.
    pub(super) fn gave_up(&mut self, generations: &BigUint, took: Duration) {
        self.spent += took;
        self.log2 = Some(generations.bits().saturating_sub(3));
        self.aligned = false;
    }
}

/// A jump that takes a fraction of a second, even if every one of `squares` is chaotic.
fn first_log2(squares: usize) -> u64 {
    ((1 << 24) / (squares + 1)).clamp(16, 1 << 10).ilog2().into()
}
