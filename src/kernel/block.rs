//! The working square of a base case.

use super::Vector;
use crate::leaf::Leaf;

/// 64x64 cells, a row to a word, and spare rows so that a vector may run past the last one.
#[repr(C, align(64))]
pub(crate) struct Block(pub [u64; Self::ROWS]);

impl Block {
    pub(crate) const ROWS: usize = 80;
    pub(crate) const EMPTY: Self = Self([0; Self::ROWS]);

    /// Fills the first 64 rows from four leaves (nw, ne, sw, se).
    #[inline(always)]
    pub(crate) fn fill(&mut self, quarters: [&Leaf; 4]) {
        let [nw, ne, sw, se] = quarters.map(Leaf::bit_rows);
        for y in 0..32 {
            self.0[y] = u64::from(nw[y]) | u64::from(ne[y]) << 32;
        }
        for y in 0..32 {
            self.0[y + 32] = u64::from(sw[y]) | u64::from(se[y]) << 32;
        }
    }

    /// The middle 32 columns of the 32 rows from `top`.
    #[inline(always)]
    pub(crate) fn middle_from(&self, top: usize) -> Leaf {
        let rows = &self.0[top..top + 32];
        Leaf::from_bit_rows(std::array::from_fn(|y| (rows[y] >> 16) as u32))
    }
}

/// A bit for each of the first 64 `rows` that has a live cell in `columns`.
#[inline(always)]
pub(crate) fn occupied_rows<V: Vector>(rows: &[u64], columns: u64) -> u64 {
    let mut occupied = 0;
    for y in (0..64).step_by(V::LANES) {
        occupied |= u64::from((V::load(&rows[y..]) & V::splat(columns)).occupied()) << y;
    }
    occupied
}

/// The first row of each vector that holds one of `rows`.
#[inline(always)]
pub(crate) fn vectors_over<V: Vector>(mut rows: u64) -> impl Iterator<Item = usize> {
    for span in [1, 2, 4] {
        rows |= if span < V::LANES { rows >> span } else { 0 };
    }
    rows &= u64::MAX / ((1 << V::LANES) - 1);
    std::iter::from_fn(move || {
        let first = (rows != 0).then_some(rows.trailing_zeros() as usize);
        rows &= rows.wrapping_sub(1);
        first
    })
}
