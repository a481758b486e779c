//! Where each cell of a finite grid is in the string of bits or bytes, and the way to a tree and back.

use std::ops::Range;

use num_traits::ToPrimitive;

use super::sweep::CHUNK;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, StateLeaf};
use crate::limits::{Budget, Reservation};
use crate::pattern::Tree;
use crate::store::Store;
use crate::{Grid, Point, Result};

/// A larger board could not be turned back into a tree promptly when a run is stopped.
const MAX_WORDS: usize = 1 << 26;

/// The shape of a board. A row starts on a word, and has at least two spare cells at its end: the
/// first is the ghost to its right, and the last is the ghost to the left of the next row.
#[derive(Debug, Clone, Copy)]
pub struct BoardShape {
    pub(super) width: usize,
    pub(super) height: usize,
    /// The words from one row to the next.
    pub(super) stride: usize,
    /// Whether a cell is a bit or a byte.
    pub(super) kind: LeafKind,
}

fn cells_in_a_word(kind: LeafKind) -> usize {
    if kind == LeafKind::Bits { 64 } else { 8 }
}

impl BoardShape {
    /// `None` unless the grid is finite and small enough.
    pub fn of(grid: &Grid, kind: LeafKind) -> Option<Self> {
        let (width, height) = (grid.width()?.to_usize()?, grid.height()?.to_usize()?);
        let stride = width.checked_add(2)?.div_ceil(cells_in_a_word(kind));
        let words = stride.checked_mul(height.checked_add(2)?)?;
        (words <= MAX_WORDS).then_some(Self { width, height, stride, kind })
    }

    /// The size of a board.
    pub fn words(self) -> usize {
        self.swept().end + self.stride + 1
    }

    pub fn bytes(self) -> usize {
        self.words() * size_of::<u64>()
    }

    /// On a smaller board, a generation is over before other threads could be of use.
    pub fn is_worth_threads(self) -> bool {
        self.words() >= 1 << 16
    }

    /// The words that a step writes: the rows, rounded up to whole chunks. Before them come a dead
    /// word and the upper ghosts.
    pub(super) fn swept(self) -> Range<usize> {
        let start = self.stride + 1;
        start..start + (self.height * self.stride).next_multiple_of(CHUNK)
    }

    /// The index of the bit or the byte for a cell or a ghost.
    pub(super) fn cell(self, x: i64, y: i64) -> i64 {
        cells_in_a_word(self.kind) as i64 * (self.swept().start as i64 + y * self.stride as i64) + x
    }

    fn word(self, x: usize, y: usize) -> usize {
        self.swept().start + y * self.stride + x / cells_in_a_word(self.kind)
    }

    /// The level of a tree at the origin that covers the grid.
    fn level(self) -> u32 {
        self.width.max(self.height).next_power_of_two().ilog2().max(Tree::MIN_LEVEL)
    }
}

/// The cells of a finite grid. The places between and around the rows mean nothing.
pub struct Board {
    shape: BoardShape,
    pub(super) words: Vec<u64>,
    _memory: Reservation,
}

impl Board {
    pub fn new(shape: BoardShape, budget: &Budget) -> Result<Self> {
        let (mut words, mut memory) = (Vec::new(), budget.charge(0));
        memory.grow(&mut words, shape.words())?;
        words.resize(shape.words(), 0);
        Ok(Self { shape, words, _memory: memory })
    }

    /// The cells of `tree`, which must lie on the grid.
    pub fn from_tree(shape: BoardShape, store: &mut Store, tree: &Tree) -> Result<Self> {
        let tree = tree.realign(store, &Point::default(), shape.level())?;
        let mut board = Self::new(shape, store.budget())?;
        if shape.kind == LeafKind::States {
            let cells: &mut [u8] = bytemuck::cast_slice_mut(&mut board.words);
            tree.for_each_leaf(store, |x, y, leaf: &StateLeaf| {
                let columns = StateLeaf::SIDE.min(shape.width - x);
                for (y, row) in (y..shape.height).zip(&leaf.0) {
                    cells[shape.cell(x as i64, y as i64) as usize..][..columns]
                        .copy_from_slice(&row[..columns]);
                }
            });
            return Ok(board);
        }
        tree.for_each_leaf(store, |x, y, leaf: &Leaf| {
            for (y, &row) in (y..shape.height).zip(leaf.bit_rows()) {
                board.words[shape.word(x, y)] |= u64::from(row) << (x % 64);
            }
        });
        Ok(board)
    }

    pub fn to_tree(&self, store: &mut Store) -> Result<Tree> {
        let BoardShape { width, height, stride, kind } = self.shape;
        if kind == LeafKind::States {
            return Tree::from_leaves(
                store,
                (width as u64, height as u64),
                &|x, y, (columns, rows)| {
                    let mut leaf = StateLeaf::EMPTY;
                    for (row, y) in leaf.0[..rows].iter_mut().zip(y as usize..) {
                        row[..columns]
                            .copy_from_slice(&self.row_of_states(y)[x as usize..][..columns]);
                    }
                    leaf
                },
            );
        }
        Tree::from_bitmap(store, (width, height), &self.words[self.shape.word(0, 0)..], stride)
    }

    fn row_of_states(&self, y: usize) -> &[u8] {
        &bytemuck::cast_slice(&self.words[self.shape.word(0, y)..])[..self.shape.width]
    }

    /// Whether the same cells live on both boards.
    ///
    /// The search starts at the row `suspect`, and leaves there the row that differs. That row
    /// most likely differs in the next generation too, so asking every time costs almost nothing.
    pub fn same_cells(&self, other: &Self, suspect: &mut usize) -> bool {
        let BoardShape { width, height, kind, .. } = self.shape;
        let differs = |&y: &usize| {
            if kind == LeafKind::States {
                return self.row_of_states(y) != other.row_of_states(y);
            }
            let (start, end) = (self.shape.word(0, y), self.shape.word(width, y));
            (self.words[end] ^ other.words[end]) & ((1 << (width % 64)) - 1) != 0
                || self.words[start..end] != other.words[start..end]
        };
        let different = (*suspect..height).chain(0..*suspect).find(differs);
        *suspect = different.unwrap_or(0);
        different.is_none()
    }
}
