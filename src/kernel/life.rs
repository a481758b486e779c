//! The base case for B3/S23.
//!
//! Each generation overwrites the block in place, one row higher: row y receives the next state of row
//! y + 1. So the rows still inside the light cone always start at row 0, two fewer each time, and
//! the three rows around a vector of cells are three loads one word apart, with no lane shuffles.
//!
//! Most blocks are sparse, so only the rows near a live cell are computed.

use super::{Block, Job, Vector};
use crate::leaf::Leaf;

/// See [`super::BaseCase::advance`].
pub(super) struct Advance<'a> {
    pub squares: &'a [[&'a Leaf; 4]],
    pub generations: u32,
    pub centres: &'a mut [Leaf],
}

impl Job for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let generations = self.generations.min(16) as usize;
        let mut block = Block::EMPTY;
        for (at, (&square, centre)) in self.squares.iter().zip(self.centres).enumerate() {
            if let Some(next) = self.squares.get(at + 1) {
                next.iter().for_each(|leaf| super::prefetch_leaf(leaf));
            }
            block.fill(square);
            for elapsed in (0..generations).step_by(4) {
                advance_rows::<V>(&mut block, elapsed, (generations - elapsed).min(4));
            }
            *centre = block.middle_from(16 - generations);
        }
    }
}

/// Advances a block that is `elapsed` generations old by `generations` more. Returns a bit for
/// each row that may now be occupied.
///
/// The occupied rows are found once and then assumed to spread at the speed of light, so this is
/// best for a few generations at a time.
#[inline(always)]
pub(super) fn advance_rows<V: Vector>(
    block: &mut Block,
    elapsed: usize,
    generations: usize,
) -> u64 {
    let mut inside = u64::MAX >> (2 * elapsed);
    let columns = V::splat(inside << elapsed);
    let mut occupied = 0;
    for y in (0..64).step_by(V::LANES) {
        occupied |= u64::from((V::load(&block.0[y..]) & columns).occupied()) << y;
    }
    occupied &= inside;
    for _ in 0..generations {
        inside >>= 2;
        occupied = (occupied | occupied >> 1 | occupied >> 2) & inside;
        for y in vectors_over::<V>(occupied) {
            let window = &mut block.0[y..y + V::LANES + 2];
            next(V::load(window), V::load(&window[1..]), V::load(&window[2..])).store(window);
        }
    }
    occupied
}

/// The first row of each vector that holds one of `rows`.
#[inline(always)]
pub(super) fn vectors_over<V: Vector>(mut rows: u64) -> impl Iterator<Item = usize> {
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

/// The next generation of the cells in `row`.
#[inline(always)]
fn next<V: Vector>(above: V, row: V, below: V) -> V {
    // Each column's three cells as a two-bit sum; a cell's own column without the cell itself.
    let (ones, twos) = (above.xor3(below, row), above.majority(below, row));
    let (own_ones, own_twos) = (above ^ below, above & below);
    let (left_ones, right_ones) = (ones.shl::<1>(), ones.shr::<1>());
    let (left_twos, right_twos) = (twos.shl::<1>(), twos.shr::<1>());

    // Two or three neighbours means that exactly one of the four twos is set.
    let odd = left_ones.xor3(right_ones, own_ones);
    let carry = left_ones.majority(right_ones, own_ones);
    let two_or_three = (left_twos.xor3(right_twos, own_twos) ^ carry)
        & ((left_twos | right_twos) ^ (own_twos | carry));
    two_or_three & (odd | row)
}
