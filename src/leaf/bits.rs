//! The leaf for two states. The kernels and the file formats exchange whole rows with it.

use std::ops::Range;

use super::{AnyLeaf, Edge, Op};

/// The lowest bit of each byte.
const LOW_BITS: u64 = u64::MAX / 255;

/// 32x32 cells of two states.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub(crate) struct Leaf([u32; 32]);

impl Leaf {
    pub const LEVEL: u32 = 5;
    pub const SIDE: usize = 1 << Self::LEVEL;

    pub const EMPTY: Self = Self([0; Self::SIDE]);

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
}

impl AnyLeaf for Leaf {
    const LEVEL: u32 = Self::LEVEL;
    const EMPTY: Self = Self::EMPTY;
    const FULL: Self = Self([u32::MAX; Self::SIDE]);

    #[inline]
    fn state(&self, x: usize, y: usize) -> u8 {
        (self.0[y] >> x & 1) as u8
    }

    #[inline]
    fn set_state(&mut self, x: usize, y: usize, state: u8) {
        self.0[y] = self.0[y] & !(1 << x) | u32::from(state != 0) << x;
    }

    #[inline]
    fn copy_row(&self, y: usize, states: &mut [u8]) {
        for (eight, byte) in states[..Self::SIDE].chunks_exact_mut(8).zip(self.0[y].to_le_bytes()) {
            // Each byte keeps its own bit of a copy, and the addition carries that to its top.
            let own_bits = (u64::from(byte) * LOW_BITS) & 0x8040_2010_0804_0201;
            eight.copy_from_slice(&((own_bits + 0x7f * LOW_BITS) >> 7 & LOW_BITS).to_le_bytes());
        }
    }

    #[inline]
    fn set_row(&mut self, y: usize, states: &[u8]) {
        let eights = states[..Self::SIDE].as_chunks().0;
        // The multiplication gathers the low bit of every byte in the top one.
        let gathered =
            |at: usize| u64::from_le_bytes(eights[at]).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.0[y] = u32::from_le_bytes(std::array::from_fn(|at| gathered(at) as u8));
    }

    #[inline]
    fn population(&self) -> u64 {
        let pairs = self.0.as_chunks().0.iter().map(|&[a, b]| u64::from(a) | u64::from(b) << 32);
        pairs.map(u64::count_ones).sum::<u32>().into()
    }

    fn cells(&self) -> impl Iterator<Item = (u32, u32, u8)> + '_ {
        (0..).zip(&self.0).flat_map(|(y, &row)| {
            let mut rest = row;
            std::iter::from_fn(move || {
                let x = rest.trailing_zeros();
                rest &= rest.checked_sub(1)?;
                Some((x, y, 1))
            })
        })
    }

    fn margin(&self, edge: Edge) -> u32 {
        let columns = || self.0.iter().fold(0, |all, row| all | row);
        match edge {
            Edge::Left => columns().trailing_zeros(),
            Edge::Right => columns().leading_zeros(),
            Edge::Top => self.0.iter().take_while(|&&row| row == 0).count() as u32,
            Edge::Bottom => self.0.iter().rev().take_while(|&&row| row == 0).count() as u32,
        }
    }

    #[inline]
    fn mask(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        let below = |column: usize| ((1u64 << column) - 1) as u32;
        let columns = below(columns.end) & !below(columns.start);
        Self(std::array::from_fn(|y| if rows.contains(&y) { self.0[y] & columns } else { 0 }))
    }

    #[inline]
    fn window([nw, ne, sw, se]: [&Self; 4], x: usize, y: usize) -> Self {
        let across = |west: &Self, east: &Self| -> [u32; Self::SIDE] {
            std::array::from_fn(|row| west.0[row] >> x | (east.0[row] << 1) << (31 - x))
        };
        let rows = [across(nw, ne), across(sw, se)];
        let rows = &rows.as_flattened()[y..y + Self::SIDE];
        Self(std::array::from_fn(|row| rows[row]))
    }

    #[inline]
    fn combine(&self, other: &Self, op: Op) -> Self {
        let row = |a: u32, b: u32| match op {
            Op::Union => a | b,
            Op::Intersection => a & b,
            Op::Difference => a & !b,
            Op::SymmetricDifference => a ^ b,
        };
        Self(std::array::from_fn(|y| row(self.0[y], other.0[y])))
    }

    /// Swaps the ne and sw quadrants of blocks of every size.
    fn transpose(&mut self) {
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

    fn flip_x(&mut self) {
        self.0 = self.0.map(u32::reverse_bits);
    }

    fn flip_y(&mut self) {
        self.0.reverse();
    }
}
