//! Whether all that is in a block flies one way, as gliders and spaceships do under B3/S23.

use super::stack::{Rows, Stack, in_stacks};
use super::{Job, Vector};
use crate::leaf::Leaf;

/// The rim of a block, whose state four generations later the block does not determine.
const RIM: usize = 4;

/// Gives for each block a bit for each shift by which generation 4 is generation 0 moved,
/// everywhere but in the rim. Opposite shifts are adjacent: SE and NW, S and N, SW and NE, W and E.
pub(crate) struct Drift<'a> {
    pub stack: &'a mut Stack,
    pub blocks: &'a [[&'a Leaf; 4]],
    pub directions: &'a mut [u8],
}

impl Job for Drift<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { stack, blocks, directions } = self;
        for (blocks, directions) in in_stacks::<V>(blocks).zip(directions.chunks_mut(V::LANES)) {
            stack.advance::<V>(blocks, RIM, None, |_, _| {});
            let [after, before] = &mut stack.rows;
            before.fill::<V>(blocks);
            for (block, directions) in (0..V::LANES).zip(directions) {
                *directions = of_block::<V>(before, after, 64 * block);
            }
        }
    }
}

#[inline(always)]
fn of_block<V: Vector>(before: &Rows, after: &Rows, top: usize) -> u8 {
    let inside = V::splat(u64::MAX << RIM & u64::MAX >> RIM);
    let mut differences = [V::splat(0); 8];
    for vector in 0..(64 - 2 * RIM) / V::LANES {
        let y = top + RIM + vector * V::LANES;
        let (above, level, below) =
            (before.at::<V>(y, -1), before.at::<V>(y, 0), before.at::<V>(y, 1));
        let moved = [
            above.shl::<1>(),
            below.shr::<1>(),
            before.at(y, -2),
            before.at(y, 2),
            above.shr::<1>(),
            below.shl::<1>(),
            level.shr::<2>(),
            level.shl::<2>(),
        ];
        for (difference, moved) in differences.iter_mut().zip(moved) {
            *difference = *difference | (after.at::<V>(y, 0) ^ moved);
        }
    }
    let mut directions = 0;
    for (bit, difference) in differences.into_iter().enumerate() {
        directions |= u8::from((difference & inside).is_zero()) << bit;
    }
    directions
}
