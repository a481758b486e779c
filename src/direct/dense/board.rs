//! Where each cell of a finite grid is in the bit string, and the way to a tree and back.

use std::ops::Range;

use num_traits::ToPrimitive;

use super::sweep::CHUNK;
use crate::leaf::Leaf;
use crate::pattern::Tree;
use crate::store::{Id, Store};
use crate::{Error, Grid, Point, Result};

/// A larger board could not be turned back into a tree promptly when a run is stopped.
const MOST_WORDS: usize = 1 << 26;

/// The shape of a board. A row starts on a word, and has at least two spare bits at its end: the
/// first is the ghost to its right, and the last is the ghost to the left of the next row.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Layout {
    pub(super) width: usize,
    pub(super) height: usize,
    /// The words from one row to the next.
    pub(super) stride: usize,
}

impl Layout {
    /// `None` unless the grid is finite and small enough.
    pub fn of(grid: &Grid) -> Option<Self> {
        let (width, height) = (grid.width()?.to_usize()?, grid.height()?.to_usize()?);
        let stride = width.checked_add(2)?.div_ceil(64);
        let words = stride.checked_mul(height.checked_add(2)?)?;
        (words <= MOST_WORDS).then_some(Self { width, height, stride })
    }

    /// The size of a board.
    pub fn words(self) -> usize {
        self.swept().end + self.stride + 1
    }

    /// The words that a step writes: the rows, rounded up to whole chunks. Before them come a dead
    /// word and the upper ghosts.
    pub(super) fn swept(self) -> Range<usize> {
        let start = self.stride + 1;
        start..start + (self.height * self.stride).next_multiple_of(CHUNK)
    }

    /// The index of the bit for a cell or a ghost.
    pub(super) fn bit(self, x: i64, y: i64) -> i64 {
        64 * (self.swept().start as i64 + y * self.stride as i64) + x
    }

    fn word(self, x: usize, y: usize) -> usize {
        self.swept().start + y * self.stride + x / 64
    }

    /// The level of a tree at the origin that covers the grid.
    fn level(self) -> u32 {
        self.width.max(self.height).next_power_of_two().ilog2().max(Leaf::LEVEL)
    }
}

/// The cells of a finite grid. The bits between and around the rows mean nothing.
pub(crate) struct Board {
    layout: Layout,
    pub(super) words: Vec<u64>,
}

impl Board {
    pub(super) fn new(layout: Layout) -> Result<Self> {
        let mut words = Vec::new();
        let refused = |_| Error::OutOfMemory { needed: 8 * layout.words() as u64 };
        words.try_reserve_exact(layout.words()).map_err(refused)?;
        words.resize(layout.words(), 0);
        Ok(Self { layout, words })
    }

    /// The cells of `tree`, which must lie on the grid.
    pub fn from_tree(layout: Layout, store: &mut Store, tree: &Tree) -> Result<Self> {
        let tree = tree.realign(store, &Point::default(), layout.level())?;
        let mut board = Self::new(layout)?;
        board.draw(store, tree.root, tree.level, 0, 0);
        Ok(board)
    }

    fn draw(&mut self, store: &Store, square: Id, level: u32, x: usize, y: usize) {
        if square.is_empty() {
            return;
        }
        if level == Leaf::LEVEL {
            for (y, &row) in (y..self.layout.height).zip(store.leaf(square).bit_rows()) {
                self.words[self.layout.word(x, y)] |= u64::from(row) << (x % 64);
            }
            return;
        }
        let half = 1 << (level - 1);
        for (quadrant, child) in store.children(square).into_iter().enumerate() {
            self.draw(store, child, level - 1, x + quadrant % 2 * half, y + quadrant / 2 * half);
        }
    }

    pub fn to_tree(&self, store: &mut Store) -> Result<Tree> {
        let level = self.layout.level();
        Ok(Tree { root: self.square(store, level, 0, 0)?, level, corner: Point::default() })
    }

    fn square(&self, store: &mut Store, level: u32, x: usize, y: usize) -> Result<Id> {
        let Layout { width, height, .. } = self.layout;
        if x >= width || y >= height {
            return Ok(Id::EMPTY);
        }
        if level == Leaf::LEVEL {
            let on_grid = u32::MAX >> (32 - (width - x).min(32));
            let mut leaf = Leaf::EMPTY;
            for (y, row) in (y..height).zip(leaf.bit_rows_mut()) {
                *row = (self.words[self.layout.word(x, y)] >> (x % 64)) as u32 & on_grid;
            }
            return store.add_leaf(&leaf);
        }
        let half = 1 << (level - 1);
        let mut quad = [Id::EMPTY; 4];
        for (quadrant, child) in quad.iter_mut().enumerate() {
            let (x, y) = (x + quadrant % 2 * half, y + quadrant / 2 * half);
            *child = self.square(store, level - 1, x, y)?;
        }
        store.join(quad)
    }

    /// Whether the same cells live on both boards.
    ///
    /// The search starts at the row `suspect`, and leaves there the row that differs. That row
    /// most likely differs in the next generation too, so asking every time costs almost nothing.
    pub fn same_cells(&self, other: &Self, suspect: &mut usize) -> bool {
        let Layout { width, height, .. } = self.layout;
        let differs = |&y: &usize| {
            let (start, end) = (self.layout.word(0, y), self.layout.word(width, y));
            (self.words[end] ^ other.words[end]) & ((1 << (width % 64)) - 1) != 0
                || self.words[start..end] != other.words[start..end]
        };
        let different = (*suspect..height).chain(0..*suspect).find(differs);
        *suspect = different.unwrap_or(0);
        different.is_none()
    }
}
