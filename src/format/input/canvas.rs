//! Builds a tree from runs of live cells that arrive row by row, from the top.
//!
//! Only 32 rows are ever held as cells (the [`Band`]). They become a strip of leaves, and strips
//! pair up into strips of larger nodes. Nothing depends on the length of a run or a gap.

use super::Draft;
use super::band::Band;
use super::strips::Strips;
use crate::leaf::Leaf;
use crate::pattern::Tree;
use crate::store::Store;
use crate::{Point, Result};

#[derive(Default)]
pub(in crate::format) struct Canvas {
    band: Band,
    strips: Strips,
    y: u128,
    cells_painted: u64,
}

impl Canvas {
    /// The current row.
    pub fn y(&self) -> u128 {
        self.y
    }

    /// Brings `length` cells to life in the current row, from column `x`. Runs must not overlap.
    #[inline]
    pub fn paint(&mut self, x: u128, length: u64) {
        self.band.paint(x, self.y as usize % 32, length);
    }

    /// Paints runs, each a distance from column `left` and a length, in order from the left.
    #[inline]
    pub fn paint_all(&mut self, left: u128, runs: &[(u32, u32)]) {
        self.band.paint_all(left, self.y as usize % 32, runs);
    }

    /// Paints one cell, and now and then counts the canvas and `held` more bytes against the limit.
    pub fn paint_cell(&mut self, draft: &mut Draft, held: usize, x: usize) -> super::Result<()> {
        self.paint(x as u128, 1);
        self.cells_painted += 1;
        if self.cells_painted.is_multiple_of(4096) {
            draft.charge(held + self.bytes())
        } else {
            Ok(())
        }
    }

    /// Moves down by `rows`.
    #[inline]
    pub fn descend(&mut self, store: &mut Store, rows: u64) -> Result<()> {
        let y = self.y + u128::from(rows);
        if y >> Leaf::LEVEL != self.y >> Leaf::LEVEL {
            self.flush(store)?;
        }
        self.y = y;
        Ok(())
    }

    /// The memory in use.
    pub fn bytes(&self) -> usize {
        self.band.bytes() + self.strips.bytes()
    }

    /// The tree of all that was painted, with the canvas's (0,0) at `corner`.
    pub fn finish(mut self, store: &mut Store, corner: Point) -> Result<Tree> {
        self.flush(store)?;
        let (root, height) = self.strips.finish(store)?;
        Ok(Tree { root, level: Leaf::LEVEL + height, corner })
    }

    fn flush(&mut self, store: &mut Store) -> Result<()> {
        let leaves = self.band.take(store)?;
        self.strips.push(store, 0, self.y >> Leaf::LEVEL, leaves)
    }
}
