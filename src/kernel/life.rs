//! The base case for B3/S23.
//!
//! Each generation overwrites the block in place, one row higher: row y receives the future of row
//! y + 1. So the rows still inside the light cone always start at row 0, two fewer each time, and
//! the three rows around a vector of cells are three loads one word apart, with no lane shuffles.

use super::{Block, Job, Leaf, Vector};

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
                next.iter().for_each(|leaf| leaf.prefetch());
            }
            block.fill(square);
            for generation in 1..=generations {
                step::<V>(&mut block, 64 - 2 * generation);
            }
            *centre = block.middle_from(16 - generations);
        }
    }
}

/// Writes the future of rows 1 to `rows` over rows 0 to `rows - 1`.
#[inline(always)]
pub(super) fn step<V: Vector>(block: &mut Block, rows: usize) {
    let mut y = 0;
    while y < rows.min(64) {
        let window = &mut block.0[y..y + V::LANES + 2];
        next(V::load(window), V::load(&window[1..]), V::load(&window[2..])).store(window);
        y += V::LANES;
    }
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
