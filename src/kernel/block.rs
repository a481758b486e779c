//! Rows of cells in memory, and sets of them as the bits of a word.

use super::Vector;

/// 64 rows of 64 cells, a row to a word, and spare rows around them.
#[repr(C, align(64))]
pub(crate) struct Block(pub [u64; Self::ROWS]);

impl Block {
    const ROWS: usize = 80;
    pub(crate) const EMPTY: Self = Self([0; Self::ROWS]);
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

/// The first rows of the fewest vectors that hold all of `rows`. The last may run on past row 63.
#[inline(always)]
pub(crate) fn vectors_over<V: Vector>(mut rows: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (rows != 0).then_some(rows.trailing_zeros() as usize)?;
        rows &= u64::MAX << V::LANES << first;
        Some(first)
    })
}

/// The positions of the bits that are set, the lowest first.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let first = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        first
    })
}
