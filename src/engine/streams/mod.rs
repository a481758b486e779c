//! Streams of gliders that pass each other: Adam P. Goucher's StreamLife.
//!
//! Self-constructing patterns keep their blueprint in long streams that fly in opposite directions.
//! Every stretch of one passes every stretch of the other, so Hashlife solves n^2 different squares
//! in which nothing happens. Here a square is a pair of layers instead, and the second collects
//! what flies NW, N, NE or E. Where the layers provably cannot meet, each takes its own plain
//! RESULT, and n^2 becomes 2n. Which layer a cell is in affects only speed.
//!
//! Two layers cannot meet if they have opposite `directions` along an axis and no `lanes` in common.
//! Each is then itself moved along that axis every fourth generation, so at those generations
//! their cells are at least 9 apart. In between each spreads by at most 3, which leaves a gap that
//! no neighbourhood spans.

mod directions;
mod lanes;
mod pairs;
mod probe;
#[cfg(test)]
mod tests;

pub(super) use pairs::PairSolver;

use super::Engine;
use super::hashlife::{Layers, Square};
use super::job::{Job, Method, as_float};
use crate::pattern::{Op, PinnedTree, Tree};
use crate::{Rect, Result};

/// Enough solved squares for a fair sample. Later ones need an eighth of all so far.
const FIRST_SAMPLE: u64 = 25_000;
const MIN_SAMPLES: usize = 24;

/// The share of plain work that must go into passing streams before two layers pay: a pair costs
/// about five times what a plain square does, and a sample may be off by a few hundredths.
const WORTH_TWO_LAYERS: f64 = 0.83;
/// That share grows with the age of a run, so less will do if so many times its age are still to come.
const WORTH_TWO_LAYERS_EARLY: f64 = 0.66;
const EARLY: f64 = 12.0;
/// With fewer passings than this for each solved square, two layers have stopped paying.
const WORTH_KEEPING: f64 = 0.02;

#[derive(Default)]
pub(super) struct Streams {
    layers: Option<[PinnedTree; 2]>,
    pays: bool,
    /// The squares solved and the passings found, when that was last decided.
    counts_then: [u64; 2],
    /// The first generation seen, from which ages count.
    birth: Option<f64>,
}

impl Method for Streams {
    /// Two layers win many times over on opposed streams, and lose elsewhere, so no figure is needed.
    fn estimate(&mut self, job: &mut Job, _: f64, _: f64) -> Option<f64> {
        let generation = as_float(&job.run.generation);
        let is_early = EARLY * (generation - *self.birth.get_or_insert(generation)) < job.horizon();
        let share = if is_early { WORTH_TWO_LAYERS_EARLY } else { WORTH_TWO_LAYERS };
        let (shared, store) = (&mut job.shared, &job.pattern.store);
        let now = [shared.counts.solved, shared.pairs.passings()];
        let [solved, passings] = [0, 1].map(|n| now[n].saturating_sub(self.counts_then[n]));
        // The directions that it knows are those of Life's ships.
        let can_run = job.rule.is_life() && job.grid.is_plane();
        if can_run && solved >= FIRST_SAMPLE.max(self.counts_then[0] / 8) {
            let samples = shared.take_samples(store);
            self.pays = match self.layers {
                Some(_) => passings as f64 >= WORTH_KEEPING * solved as f64,
                None => {
                    samples.len() >= MIN_SAMPLES
                        && probe::mostly_pass(job.settings.kernel, store, &samples, share)
                }
            };
            self.counts_then = now;
        }
        (self.pays || job.engine() == Engine::Stream).then_some(0.0)
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        let layers = self.layers.take();
        let mut square = layers.map_or_else(
            || Square::new(&job.pattern.tree, false),
            |it| Square::of_layers(&it, false),
        );
        let generations = square.jump_length(job.next_jump(), &job.run.remaining);
        let jumped =
            job.jump(&mut square, Layers::Two, &generations, job.allowance_for(&generations));
        self.layers = Some(square.pin(&mut job.pattern.store));
        if job.record_jump(&generations, jumped?) {
            job.commit_ahead(&generations);
        }
        Ok(())
    }

    fn cells(&mut self, job: &mut Job, rect: Option<&Rect>) -> Result<Tree> {
        let store = &mut job.pattern.store;
        let [first, second] =
            self.layers.as_ref().expect("they are ahead of the tree").each_ref().map(|layer| {
                rect.map_or_else(|| Ok(layer.get()), |rect| layer.get().crop(store, rect))
            });
        first?.combine(store, &second?, Op::Union)
    }

    fn leave(&mut self) {
        self.layers = None;
    }
}
