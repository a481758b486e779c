//! The smallest square that a tree stores, and all that trees do to its cells.
//!
//! Code that works on trees uses the methods here, and takes the size from [`Leaf::LEVEL`] and
//! [`Leaf::SIDE`]. Code that is about bits by nature (the kernels, the digest, bitmaps and the
//! two-state file formats) exchanges whole rows through the three `bit_rows` methods.

use std::ops::Range;

/// 32x32 cells of two states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub(crate) struct Leaf([u32; 32]);

/// Which cells of two patterns to keep.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Op {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

impl Op {
    #[inline(always)]
    fn bits(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Union => a | b,
            Self::Intersection => a & b,
            Self::Difference => a & !b,
            Self::SymmetricDifference => a ^ b,
        }
    }

    pub fn keeps(self, in_first: bool, in_second: bool) -> bool {
        self.bits(in_first.into(), in_second.into()) == 1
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

impl Leaf {
    /// A square of level k has side 2^k.
    pub const LEVEL: u32 = 5;
    pub const SIDE: usize = 1 << Self::LEVEL;

    pub const EMPTY: Self = Self([0; Self::SIDE]);
    pub const FULL: Self = Self([u32::MAX; Self::SIDE]);

    /// The leaf in which (x, y) lives if `lives` says so. It is asked about the top-left `width`
    /// by `height` cells only.
    #[inline]
    pub fn from_fn(width: usize, height: usize, lives: impl Fn(usize, usize) -> bool) -> Self {
        let row = |y| (0..width.min(Self::SIDE)).map(|x| u32::from(lives(x, y)) << x).sum();
        Self(std::array::from_fn(|y| if y < height { row(y) } else { 0 }))
    }

    /// Row y is word y, and column x is bit x, so the lowest bit is the leftmost.
    #[inline(always)]
    pub const fn from_bit_rows(rows: [u32; Self::SIDE]) -> Self {
        Self(rows)
    }

    #[inline(always)]
    pub fn bit_rows(&self) -> &[u32; Self::SIDE] {
        &self.0
    }

    #[inline(always)]
    pub fn bit_rows_mut(&mut self) -> &mut [u32; Self::SIDE] {
        &mut self.0
    }

    #[inline]
    pub fn get(&self, x: usize, y: usize) -> bool {
        self.0[y] >> x & 1 == 1
    }

    #[inline]
    pub fn set(&mut self, x: usize, y: usize, alive: bool) {
        self.0[y] = self.0[y] & !(1 << x) | u32::from(alive) << x;
    }

    #[inline]
    pub fn population(&self) -> u64 {
        let pairs = self.0.as_chunks().0.iter().map(|&[a, b]| u64::from(a) | u64::from(b) << 32);
        pairs.map(u64::count_ones).sum::<u32>().into()
    }

    /// The column and row of each live cell, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32)> + '_ {
        (0..).zip(&self.0).flat_map(|(y, &row)| {
            let mut rest = row;
            std::iter::from_fn(move || {
                let x = rest.trailing_zeros();
                rest &= rest.checked_sub(1)?;
                Some((x, y))
            })
        })
    }

    /// How many empty columns or rows lie along `edge`.
    pub fn margin(&self, edge: Edge) -> u32 {
        let columns = || self.0.iter().fold(0, |all, row| all | row);
        match edge {
            Edge::Left => columns().trailing_zeros(),
            Edge::Right => columns().leading_zeros(),
            Edge::Top => self.0.iter().take_while(|&&row| row == 0).count() as u32,
            Edge::Bottom => self.0.iter().rev().take_while(|&&row| row == 0).count() as u32,
        }
    }

    /// The cells in these columns and rows.
    #[inline]
    pub fn mask(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        let below = |column: usize| ((1u64 << column) - 1) as u32;
        let columns = below(columns.end) & !below(columns.start);
        Self(std::array::from_fn(|y| if rows.contains(&y) { self.0[y] & columns } else { 0 }))
    }

    /// The leaf whose top-left cell is (`x`, `y`) of the first of four (nw, ne, sw, se).
    #[inline]
    pub fn window([nw, ne, sw, se]: [&Self; 4], x: usize, y: usize) -> Self {
        let across = |west: &Self, east: &Self| -> [u32; Self::SIDE] {
            std::array::from_fn(|row| west.0[row] >> x | (east.0[row] << 1) << (31 - x))
        };
        let rows = [across(nw, ne), across(sw, se)];
        let rows = &rows.as_flattened()[y..y + Self::SIDE];
        Self(std::array::from_fn(|row| rows[row]))
    }

    /// The middle of four leaves (nw, ne, sw, se).
    #[inline]
    pub fn centre_of(quarters: [&Self; 4]) -> Self {
        Self::window(quarters, Self::SIDE / 2, Self::SIDE / 2)
    }

    #[inline]
    pub fn combine(&self, other: &Self, op: Op) -> Self {
        Self(std::array::from_fn(|y| op.bits(self.0[y], other.0[y])))
    }

    /// Reflects in the main diagonal, by swapping the ne and sw quadrants of blocks of every size.
    pub fn transpose(&mut self) {
        let rows = &mut self.0;
        for half in [16, 8, 4, 2, 1] {
            let western_columns = u32::MAX / ((1 << half) + 1);
            for y in (0..Self::SIDE).filter(|y| y & half == 0) {
                let differing = (rows[y] >> half ^ rows[y + half]) & western_columns;
                rows[y] ^= differing << half;
                rows[y + half] ^= differing;
            }
        }
    }

    pub fn flip_x(&mut self) {
        self.0 = self.0.map(u32::reverse_bits);
    }

    pub fn flip_y(&mut self) {
        self.0.reverse();
    }
}
