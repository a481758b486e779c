//! Whether all that is in a block flies one way, as gliders and spaceships do under B3/S23.

use super::{Block, Job, Vector, life};
use crate::leaf::Leaf;

/// Gives a bit for each shift by which generation 4 is generation 0 moved, everywhere but in the
/// rim of four cells, whose later state the block does not determine. Opposite shifts are adjacent:
/// SE and NW, S and N, SW and NE, W and E.
pub(crate) struct Drift<'a>(pub [&'a Leaf; 4]);

impl Job for Drift<'_> {
    type Output = u8;

    #[inline(always)]
    fn run<V: Vector>(self) -> u8 {
        let (mut before, mut after) = (Block::EMPTY, Block::EMPTY);
        before.fill(self.0);
        after.0 = before.0;
        let near_life = life::advance_rows::<V>(&mut after, 0, 4);

        let inside = V::splat(u64::MAX << 8 >> 4);
        let mut differences = [V::splat(0); 8];
        for y in super::vectors_over::<V>(near_life) {
            // Row y of `after` is row y + 4 of `before`.
            let rows = &before.0[y + 2..y + 6 + V::LANES];
            let [two_above, above, level, below, two_below] = [
                V::load(rows),
                V::load(&rows[1..]),
                V::load(&rows[2..]),
                V::load(&rows[3..]),
                V::load(&rows[4..]),
            ];
            let moved = [
                above.shl::<1>(),
                below.shr::<1>(),
                two_above,
                two_below,
                above.shr::<1>(),
                below.shl::<1>(),
                level.shr::<2>(),
                level.shl::<2>(),
            ];
            let later = V::load(&after.0[y..]);
            for (difference, moved) in differences.iter_mut().zip(moved) {
                *difference = *difference | (later ^ moved);
            }
        }
        let mut directions = 0;
        for (bit, difference) in differences.into_iter().enumerate() {
            directions |= u8::from((difference & inside).is_zero()) << bit;
        }
        directions
    }
}
