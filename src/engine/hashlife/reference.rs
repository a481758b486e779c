//! Jumping ahead: a square decides the result of its own centre.
//!
//! Nothing travels faster than one cell a generation, so for a quarter of its side in generations
//! a square's centre half cannot hear from outside. That later centre is the square's RESULT. Equal
//! squares are one node, so each RESULT is computed once, from thirteen of half the size:
//!
//! ```text
//! a b c d    nine windows      1 2 3    four windows      W X
//! e f g h    (abef, bcfg...)   4 5 6    (1245, 2356...)   Y Z
//! i j k l    give their        7 8 9    give their
//! m n o p    later centres:             later centres:
//! ```
//!
//! This is the plain version, against which the batched solver is tested.

use ahash::AHashMap;

use super::Pitch;
use super::solver::BASE_LEVEL;
use crate::error::Result;
use crate::kernel::{BaseCase, Stack};
use crate::leaf::Leaf;
use crate::store::{Id, Store};

pub(super) struct Reference<'a> {
    pub store: &'a mut Store,
    pub base_case: &'a BaseCase,
    pub memo: AHashMap<(Id, u64), Id>,
}

impl Reference<'_> {
    /// The centre half of `node` after `generations`, which are at most a quarter of its side.
    pub(super) fn result(&mut self, node: Id, level: u32, generations: u64) -> Result<Id> {
        if let Some(&known) = self.memo.get(&(node, generations)) {
            return Ok(known);
        }
        let centre = if level == BASE_LEVEL {
            self.brute_force(node, generations)?
        } else {
            let first = Pitch::PLAIN
                .full(level - 1)
                .try_into()
                .map_or(generations, |half| generations.min(half));
            let nine = self.round(&self.grandchildren(node), level - 1, first)?;
            let four = self.round(&nine, level - 1, generations - first)?;
            self.store.join([four[0], four[1], four[2], four[3]])?
        };
        self.memo.insert((node, generations), centre);
        Ok(centre)
    }

    /// The results of all the 2 by 2 windows of an n by n grid of squares, row by row.
    fn round(&mut self, grid: &[Id], level: u32, generations: u64) -> Result<Vec<Id>> {
        let n = grid.len().isqrt();
        let corners = (0..n - 1).flat_map(|y| (0..n - 1).map(move |x| y * n + x));
        let later_centre = |at: usize| {
            let window =
                self.store.join([grid[at], grid[at + 1], grid[at + n], grid[at + n + 1]])?;
            self.result(window, level, generations)
        };
        corners.map(later_centre).collect()
    }

    fn grandchildren(&self, node: Id) -> [Id; 16] {
        let quarters = self.store.children(node).map(|child| self.store.children(child));
        let [[a, b, e, f], [c, d, g, h], [i, j, m, n], [k, l, o, p]] = quarters;
        [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p]
    }

    fn brute_force(&mut self, node: Id, generations: u64) -> Result<Id> {
        let leaves = self.store.children(node).map(|leaf| self.store.leaf(leaf));
        let mut centre = [Leaf::EMPTY];
        self.base_case.advance(
            &mut Stack::default(),
            &[leaves],
            generations as u32,
            false,
            &mut centre,
        );
        self.store.add_leaf(&centre[0])
    }
}
