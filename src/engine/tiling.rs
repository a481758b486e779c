//! Whether Hashlife or the tiles do the next stretch of a run on the plane.
//!
//! What the tiles will cost can be foreseen, and what Hashlife will cost cannot: it may speed up
//! without bound once it has met every square. So Hashlife always gets a fixed share of what the
//! tiles would take for the whole run, and the tiles take over only if it is still behind after
//! that. A very long run thus never leaves Hashlife. Costs are counted, not timed.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::choice::Engine;
use super::jump::COST_OF_A_JUMP;
use super::run::as_float;
use super::tiles::{self, Work};
use crate::kernel::BaseCase;
use crate::leaf::{Leaf, LeafKind};
use crate::pattern::Tree;
use crate::store::Store;

/// Hashlife gets one part in this many of what the tiles would take.
const HASHLIFE_SHARE: f64 = 16.0;
/// And then it must be this many times slower.
const MARGIN: f64 = 1.1;
/// Less work than this is not worth a change of engine.
const FIRST_REVIEW: f64 = 2e5;

/// Where chaos is expected, the tiles may spend this much first. Few soups need more.
const HEAD_START: f64 = 1e7;

/// Hashlife starts by learning every square, so the first run of a few leaves for so many generations
/// gets a tenth of that.
const SHORT_RUNS: RangeInclusive<f64> = 32.0..=1024.0;
const FEW_LEAVES: usize = 8;

const COST_OF_A_TILE: f64 = 30.0;
/// Each tile beyond those that the cache holds costs this much more.
const COST_OF_AN_UNCACHED_TILE: f64 = 120.0;
const CACHED_TILES: f64 = 8000.0;
/// What the tiles add to the kernel's cost of a row.
const COST_OF_A_TILE_ROW: f64 = 1.2;
/// From a leaf to the tiles and back.
const COST_OF_CONVERTING_A_LEAF: f64 = 1000.0;

#[derive(Default)]
pub(crate) struct Tiling {
    pub(super) in_tiles: bool,
    /// What the tiles may cost before Hashlife has had its turn.
    head_start: f64,
    /// Whether the choice is ours.
    chooses: bool,
    hashlife_cost: f64,
    tile_cost: f64,
    /// Hashlife's work since it last finished a jump.
    pub(super) unfinished: u64,
    /// What Hashlife's cost must reach before the pattern is looked at again.
    next_review: f64,
    /// What a generation of Hashlife cost at the last review.
    hashlife_rate: f64,
    /// What a generation of the tiles has cost lately.
    tile_rate: f64,
    /// That for each leaf, when the tiles last ran. Much of a pattern may be asleep.
    leaf_rate: Option<f64>,
}

impl Tiling {
    pub fn expect_chaos(&mut self) {
        self.head_start = HEAD_START;
    }

    pub(super) fn start(
        &mut self,
        engine: Engine,
        generations: &BigUint,
        store: &Store,
        tree: &Tree,
    ) {
        self.chooses = engine == Engine::Auto && store.kind() == LeafKind::Bits;
        self.in_tiles = if self.chooses { self.in_tiles } else { engine == Engine::Tiles };
        let is_first = self.hashlife_cost + self.tile_cost + self.head_start == 0.0;
        if self.chooses
            && is_first
            && SHORT_RUNS.contains(&as_float(generations))
            && count_leaves(store, tree, FEW_LEAVES).is_some()
        {
            self.head_start = HEAD_START / 10.0;
        }
        if self.chooses && self.tile_cost < self.head_start {
            // Most of a soup's leaves soon sleep, so this asks only that the run be short.
            let most = self.head_start / (as_float(generations) * COST_OF_A_TILE).max(1e4);
            self.in_tiles |= count_leaves(store, tree, most as usize).is_some();
        }
    }

    /// Goes on with Hashlife for the rest of this run, unless the tiles were asked for.
    pub(super) fn give_up(&mut self) -> bool {
        self.in_tiles = false;
        std::mem::take(&mut self.chooses)
    }

    /// Whether short jumps at first would show chaos in time for the tiles to be of use.
    pub(super) fn suspects_chaos(&self, store: &Store) -> bool {
        self.chooses && store.is_mostly_leaves()
    }

    /// Records a jump of `generations`. Returns what a generation cost, if it is time for a review.
    pub(super) fn jumped(&mut self, generations: &BigUint, threads: usize) -> Option<f64> {
        let work = std::mem::take(&mut self.unfinished) as f64;
        // Only long jumps are shared, and never perfectly.
        let sharing = if work > 1e6 { (threads as f64).sqrt() } else { 1.0 };
        let cost = COST_OF_A_JUMP as f64 + work / sharing;
        self.hashlife_cost += cost;
        let is_due = self.chooses && self.hashlife_cost >= self.next_review.max(FIRST_REVIEW);
        is_due.then(|| cost / as_float(generations))
    }

    /// Changes to the tiles if they are the better for the `horizon`: the generations still to come
    /// before a tree is needed.
    pub(super) fn review(
        &mut self,
        hashlife_rate: f64,
        horizon: f64,
        base_case: &BaseCase,
        store: &Store,
        tree: &Tree,
    ) {
        (self.next_review, self.hashlife_rate) = (self.hashlife_cost * 1.25, hashlife_rate);
        let cost = |leaves: f64| {
            // A hopeful guess, as the tiles are soon left again if it is wrong.
            let guess = cost_of_a_generation(leaves / 4.0, leaves * 4.0, base_case);
            self.leaf_rate.map_or(guess, |rate| rate * leaves) * horizon
                + leaves * COST_OF_CONVERTING_A_LEAF
        };
        let affordable = (self.hashlife_cost * HASHLIFE_SHARE - self.tile_cost)
            .min(hashlife_rate * horizon / MARGIN);
        let leaves = count_leaves(store, tree, (affordable / cost(1.0)) as usize);
        self.in_tiles = leaves.is_some_and(|leaves| cost(leaves as f64) <= affordable);
    }

    /// Records a generation of the tiles, and returns its cost.
    #[inline(always)]
    pub(super) fn stepped(&mut self, work: Work, horizon: f64, base_case: &BaseCase) -> f64 {
        let cost = cost_of_a_generation(work.tiles as f64, work.rows as f64, base_case);
        self.tile_cost += cost;
        self.tile_rate += (cost - self.tile_rate) / 32.0;
        // Twice the share, or each step of the tiles would be followed by one of Hashlife.
        let share = (self.tile_cost + self.tile_rate * horizon) / HASHLIFE_SHARE;
        self.in_tiles = !self.chooses
            || self.tile_cost < self.head_start
            || (share <= 2.0 * self.hashlife_cost && self.tile_rate < self.hashlife_rate);
        cost
    }

    /// Records that the tiles have become `tree`.
    pub(super) fn converted(&mut self, store: &Store, tree: &Tree) {
        let leaves = count_leaves(store, tree, usize::MAX).filter(|_| self.chooses);
        self.leaf_rate = leaves.map(|leaves| self.tile_rate / leaves.max(1) as f64);
        // Whether the next run is long enough for the tiles is found by a review.
        (self.in_tiles, self.next_review) = (!self.chooses, 0.0);
    }
}

fn cost_of_a_generation(tiles: f64, rows: f64, base_case: &BaseCase) -> f64 {
    tiles * COST_OF_A_TILE
        + (tiles - CACHED_TILES).max(0.0) * COST_OF_AN_UNCACHED_TILE
        + rows * (base_case.cost_of_a_row() + COST_OF_A_TILE_ROW)
}

/// How many leaves have live cells, equal ones too, unless the tiles could not hold them or they are
/// more than `most`.
fn count_leaves(store: &Store, tree: &Tree, most: usize) -> Option<usize> {
    let mut count = 0;
    let mut tally = |_, _, _: &Leaf| {
        count += 1;
        if count > most { Err(()) } else { Ok(()) }
    };
    (tree.level <= tiles::MAX_LEVEL && tree.try_for_each_leaf(store, &mut tally).is_ok())
        .then_some(count)
}
