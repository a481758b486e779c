//! The smallest square that a tree stores, and all that trees do to its cells.
//!
//! There are two kinds: a [`Leaf`] has a bit for each cell, and a [`StateLeaf`] a byte. A store
//! holds one kind. Code that works on trees is written once, over [`AnyLeaf`], and picks the type
//! with [`with_leaf`] where it reaches the cells. Code that is about bits or bytes by nature (the
//! kernels, the digest and the file formats) takes the rows of its own kind.

mod bits;
mod states;

use std::ops::Range;

pub(crate) use bits::Leaf;
pub(crate) use states::StateLeaf;

/// The later kind holds all that the earlier does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LeafKind {
    Bits,
    States,
}

/// Evaluates an expression with a name for the type of leaf of this kind.
macro_rules! with_leaf {
    ($kind:expr, $leaf:ident => $body:expr) => {
        match $kind {
            $crate::leaf::LeafKind::Bits => {
                type $leaf = $crate::leaf::Leaf;
                $body
            }
            $crate::leaf::LeafKind::States => {
                type $leaf = $crate::leaf::StateLeaf;
                $body
            }
        }
    };
}
pub(crate) use with_leaf;

impl LeafKind {
    pub fn level(self) -> u32 {
        with_leaf!(self, L => L::LEVEL)
    }
}

/// Which cells of two patterns to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

impl Op {
    /// What becomes of a cell that is in state `a` in the first pattern and `b` in the second.
    #[inline(always)]
    fn state(self, a: u8, b: u8) -> u8 {
        match self {
            Self::Union => a.max(b),
            Self::Intersection => a * u8::from(b != 0),
            Self::Difference => a * u8::from(b == 0),
            Self::SymmetricDifference => a.max(b) * u8::from(a != b),
        }
    }

    pub fn keeps(self, in_first: bool, in_second: bool) -> bool {
        self.state(in_first.into(), in_second.into()) == 1
    }
}

/// A side of a square.
#[derive(Clone, Copy)]
pub(crate) enum Edge {
    Left,
    Top,
    Right,
    Bottom,
}

/// A cell is *live* if it is not in state 0.
pub(crate) trait AnyLeaf: Copy + Eq {
    /// A square of level k has side 2^k.
    const LEVEL: u32;
    const SIDE: usize = 1 << Self::LEVEL;
    const EMPTY: Self;
    /// Every cell in state 1.
    const FULL: Self;

    fn state(&self, x: usize, y: usize) -> u8;

    fn set_state(&mut self, x: usize, y: usize, state: u8);

    /// Writes a row to the start of `states`, a byte for each cell.
    fn copy_row(&self, y: usize, states: &mut [u8]);

    /// Takes a row from the start of `states`.
    fn set_row(&mut self, y: usize, states: &[u8]);

    fn population(&self) -> u64;

    /// The column, row and state of each live cell, row by row.
    fn cells(&self) -> impl Iterator<Item = (u32, u32, u8)> + '_;

    /// How many empty columns or rows lie along `edge`.
    fn margin(&self, edge: Edge) -> u32;

    /// The cells in these columns and rows.
    fn mask(&self, columns: Range<usize>, rows: Range<usize>) -> Self;

    /// The leaf whose top-left cell is (`x`, `y`) of the first of four (nw, ne, sw, se).
    fn window(quarters: [&Self; 4], x: usize, y: usize) -> Self;

    /// The middle of four leaves (nw, ne, sw, se).
    #[inline]
    fn centre_of(quarters: [&Self; 4]) -> Self {
        Self::window(quarters, Self::SIDE / 2, Self::SIDE / 2)
    }

    fn combine(&self, other: &Self, op: Op) -> Self;

    /// Reflects in the main diagonal.
    fn transpose(&mut self);

    fn flip_x(&mut self);

    fn flip_y(&mut self);
}
