//! Whether all that is in a block flies one way, as gliders and spaceships do under B3/S23.

use super::{Block, Job, Leaf, Vector, life};

/// How far gliders and the small spaceships move in four generations. Opposites are adjacent:
/// SE and NW, S and N, SW and NE, W and E.
const SHIFTS: [(isize, isize); 8] =
    [(1, 1), (-1, -1), (0, 2), (0, -2), (-1, 1), (1, -1), (-2, 0), (2, 0)];

/// Gives a bit for each of [`SHIFTS`] by which generation 4 is generation 0 moved, everywhere but
/// in the rim of four cells, whose future the block does not determine.
pub(crate) struct Drift<'a>(pub [&'a Leaf; 4]);

impl Job for Drift<'_> {
    type Output = u8;

    #[inline(always)]
    fn run<V: Vector>(self) -> u8 {
        const INSIDE: u64 = u64::MAX << 8 >> 4;
        let (mut before, mut after) = (Block::EMPTY, Block::EMPTY);
        before.fill(self.0);
        after.fill(self.0);
        for generation in 1..=4 {
            life::step::<V>(&mut after, 64 - 2 * generation);
        }
        let mut directions = 0;
        for (bit, &(dx, dy)) in SHIFTS.iter().enumerate() {
            let sources = &before.0[(4 - dy) as usize..][..56];
            let mut difference = 0;
            for (row, source) in after.0.iter().zip(sources) {
                difference |= row ^ if dx < 0 { source >> -dx } else { source << dx };
            }
            directions |= u8::from(difference & INSIDE == 0) << bit;
        }
        directions
    }
}
