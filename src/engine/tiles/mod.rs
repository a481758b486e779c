//! Stepping the plane where remembering cannot pay: small steps, and chaos that is still young.

mod plane;
mod step;

use num_bigint::BigUint;
use num_traits::ToPrimitive;
use plane::{MAX_LEVEL, TiledPlane};

use super::job::{Job, Method};
use crate::leaf::{Leaf, LeafKind};
use crate::pattern::{Pattern, Tree};
use crate::{Rect, Result};

const COST_OF_A_TILE: f64 = 30.0;
/// Each tile beyond those that the cache holds costs this much more.
const COST_OF_AN_UNCACHED_TILE: f64 = 120.0;
const CACHED_TILES: f64 = 8000.0;
/// What the tiles add to the kernel's cost of a row.
const COST_OF_A_ROW: f64 = 1.2;
/// From a leaf to the tiles and back.
const COST_OF_CONVERTING_A_LEAF: f64 = 1000.0;

/// The recent cost is a mean over about this many generations.
const SMOOTHING: f64 = 32.0;
/// The limits are looked at, and generations committed, after about this much work.
const STRETCH: u64 = 1_000_000;

#[derive(Default)]
pub(super) struct Tiles {
    plane: Option<TiledPlane>,
    /// What a generation has cost lately.
    rate: f64,
    /// That for each tile, when they were last left. Much of a pattern may be asleep.
    tile_rate: Option<f64>,
    /// The pattern had at least so many leaves when they were last counted.
    least_leaves: f64,
}

fn cost_of_a_generation(tiles: f64, rows: f64, cost_in_the_kernel: f64) -> f64 {
    tiles * COST_OF_A_TILE
        + (tiles - CACHED_TILES).max(0.0) * COST_OF_AN_UNCACHED_TILE
        + rows * (cost_in_the_kernel + COST_OF_A_ROW)
}

impl Method for Tiles {
    fn applies(&self, job: &Job) -> bool {
        job.rule.range() == 1
    }

    fn estimate(&mut self, job: &mut Job, generations: f64, most: f64) -> Option<f64> {
        if self.plane.is_some() {
            return Some(self.rate * generations);
        }
        let Pattern { store, tree, .. } = &job.pattern;
        if !job.grid.is_plane() || store.kind() != LeafKind::Bits || tree.level > MAX_LEVEL {
            return None;
        }
        // Before they have run this is a hopeful guess, as they are soon left if it is wrong.
        let row = job.shared.base_case.cost_of_a_row();
        let cost = |leaves: f64| {
            let guess = cost_of_a_generation(leaves / 4.0, leaves * 4.0, row);
            self.tile_rate.map_or(guess, |rate| rate * leaves / 2.0) * generations
                + leaves * COST_OF_CONVERTING_A_LEAF
        };
        let (mut leaves, most_leaves) = (0.0, most / cost(1.0));
        if most_leaves < self.least_leaves {
            return None;
        }
        // Counting further than is needed now spares the next few counts.
        let count = |_, _, _: &Leaf| {
            leaves += 1.0;
            if leaves > 2.0 * most_leaves { Err(()) } else { Ok(()) }
        };
        let is_whole = tree.try_for_each_leaf(store, count).is_ok();
        self.least_leaves = leaves;
        is_whole.then(|| cost(leaves))
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        let plane = match &mut self.plane {
            Some(plane) => plane,
            None => {
                if job.pattern.store.budget().available() < job.pattern.store.bytes() {
                    job.collect(0);
                }
                let (is_odd, Pattern { store, tree, .. }) = (job.is_odd(), &mut job.pattern);
                let trimmed = tree.trim(store)?;
                self.rate = 0.0;
                self.plane.insert(TiledPlane::from_tree(
                    store,
                    &trimmed,
                    is_odd,
                    &job.settings.interrupt,
                )?)
            }
        };
        let row = job.shared.base_case.cost_of_a_row();
        loop {
            let most = job.run.remaining.to_u64().unwrap_or(u64::MAX);
            let (mut done, mut spent, stretch) = (0, 0.0, job.allowance().min(STRETCH) as f64);
            let outcome = plane.step_while(&job.shared.base_case, |work| {
                let cost = cost_of_a_generation(work.tiles as f64, work.rows as f64, row);
                self.rate += (cost - self.rate) / SMOOTHING;
                (done, spent) = (done + 1, spent + cost);
                done < most && spent < stretch
            });
            let mut generations = BigUint::from(done);
            if outcome.is_ok() && plane.is_asleep() {
                generations.clone_from(&job.run.remaining);
                plane.skip(generations.bit(0) != (done % 2 == 1));
            }
            job.spend(spent as u64);
            job.commit_ahead(&generations);
            if outcome.is_err() || !job.goes_on() {
                return outcome;
            }
            job.check()?;
        }
    }

    fn measure(&mut self, job: &Job) -> Option<(BigUint, Option<Rect>)> {
        Some(self.plane.as_mut()?.measure(&job.shared.base_case))
    }

    fn cells(&mut self, job: &mut Job, rect: Option<&Rect>) -> Result<Tree> {
        let plane = self.plane.as_mut().expect("they are ahead of the tree");
        // If every generation is looked at, that is most of its cost.
        let cost =
            if rect.is_none() { plane.len() as f64 * COST_OF_CONVERTING_A_LEAF } else { 0.0 };
        self.rate += cost / SMOOTHING;
        job.spend(cost as u64);
        plane.build_tree(&mut job.pattern.store, rect)
    }

    fn forget(&mut self) {
        self.least_leaves = 0.0;
    }

    fn leave(&mut self) {
        let rate = self.plane.take().map(|plane| self.rate / plane.len().max(1) as f64);
        self.tile_rate = rate.or(self.tile_rate);
    }
}
