//! Whether to keep the cells in one layer or, as the stream engine does, in two.
//!
//! Two layers win many times over on opposed streams, and cost up to threefold elsewhere. `auto`
//! starts with one, and reviews the choice each time the solved squares have grown by a quarter.

use super::choice::Engine;
use super::jump::Hashlife;
use super::run::Setup;
use super::stream::mostly_pass;
use crate::store::Store;

/// Enough squares for a fair sample.
const FIRST_REVIEW: u64 = 25_000;

/// The share of plain work that must go into passing streams before two layers pay: a pair costs
/// about five times what a plain square does, and a sample may be off by a few hundredths.
const WORTH_TWO_LAYERS: f64 = 0.83;
const MIN_SAMPLES: usize = 24;

/// With fewer passings than this for each solved square, two layers have stopped paying.
const WORTH_KEEPING: f64 = 0.02;

#[derive(Default)]
pub(super) struct Layering {
    pub two: bool,
    measures: bool,
    /// The squares solved and the passings found, at the last review.
    counts_then: [u64; 2],
}

impl Layering {
    pub(super) fn start(&mut self, setup: Setup<'_>) {
        // The directions that the stream engine knows are those of Life's ships.
        let possible = setup.rule.is_life();
        self.measures = possible && setup.engine == Engine::Auto;
        self.two =
            if self.measures { self.two } else { possible && setup.engine == Engine::Stream };
    }

    /// Goes on with one layer for the rest of this run.
    pub(super) fn give_up(&mut self) {
        (self.two, self.measures) = (false, false);
    }

    /// How many squares will have been solved at the next review.
    pub(super) fn due(&self) -> u64 {
        let [solved, _] = self.counts_then;
        if self.measures { solved + FIRST_REVIEW.max(solved / 4) } else { u64::MAX }
    }

    pub(super) fn review_if_due(
        &mut self,
        hashlife: &mut Hashlife,
        setup: Setup<'_>,
        store: &Store,
    ) {
        let now = [hashlife.counts().solved, hashlife.workers.streams.passings()];
        if now[0] < self.due() {
            return;
        }
        let samples = hashlife.workers.take_samples(store);
        self.two = if self.two {
            let [solved, passings] =
                [0, 1].map(|n| now[n].saturating_sub(self.counts_then[n]) as f64);
            passings >= WORTH_KEEPING * solved
        } else {
            samples.len() >= MIN_SAMPLES
                && mostly_pass(setup.kernel, store, &samples, WORTH_TWO_LAYERS)
        };
        self.counts_then = now;
    }
}
