//! The base case: a block of four leaves becomes its later centre.

use super::{MAX_STAGES, Offsets, Tables};
use crate::kernel::bytes::{Bytes, CELLS};
use crate::kernel::{Job, Vector, set_bits};
use crate::leaf::{AnyLeaf, StateLeaf};

/// The side of a block of four leaves, and the vectors that it fills. Each is whole rows.
const SIDE: usize = 2 * StateLeaf::SIDE;
const VECTORS: usize = SIDE * SIDE / CELLS;

/// For each margin, the cells of a block that lie within it.
const INSIDE: [[u32; VECTORS]; SIDE / 4 + 1] = {
    let (mut masks, mut index) = ([[0; VECTORS]; SIDE / 4 + 1], 0);
    while index < masks.len() * SIDE * SIDE {
        let (margin, at) = (index / (SIDE * SIDE), index % (SIDE * SIDE));
        let (x, y) = (at % SIDE, at / SIDE);
        let is_inside = margin <= x && x < SIDE - margin && margin <= y && y < SIDE - margin;
        masks[margin][at / CELLS] |= (is_inside as u32) << (at % CELLS);
        index += 1;
    }
    masks
};

/// Writes to `centres` the centre of each of `blocks` (nw, ne, sw, se) after `generations`, and
/// returns how many vectors it computed. With `TRACE` a cell is instead 1 if it changed at any time.
pub(in crate::kernel) struct AdvanceBlocks<'a, const TRACE: bool> {
    pub tables: &'a Tables,
    pub blocks: &'a [[&'a StateLeaf; 4]],
    pub generations: u32,
    pub centres: &'a mut [StateLeaf],
}

impl<const TRACE: bool> Job for AdvanceBlocks<'_, TRACE> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        const HALF: usize = StateLeaf::SIDE;
        let Self { tables, blocks, generations, centres } = self;
        let (offsets, mut numbers, mut computed) =
            (Offsets::new(SIDE), [[[0; CELLS]; MAX_STAGES]; VECTORS], 0);
        // The block, with two spare vectors before and after it. The end of a row sees the start of
        // the next, which spoils only cells that cannot reach the centre in time.
        let mut now = [[0; CELLS]; VECTORS + 4];
        let [mut before, mut later] = [[[0; CELLS]; VECTORS]; 2];
        for (block, centre) in blocks.iter().zip(centres) {
            let halves = now[2..].as_flattened_mut().as_chunks_mut::<HALF>().0;
            for at in 0..2 * SIDE {
                halves[at] = block[at / SIDE * 2 + at % 2].0[at / 2 % HALF];
            }
            // A cell can change only beside one that has just done so, or at first is restless.
            let mut changed = [0; VECTORS + 2];
            for at in 0..VECTORS {
                changed[at + 1] = tables.restless(V::Bytes::load(&now[at + 2]));
            }
            let mut ever_changed = [0; VECTORS];
            for inside in &INSIDE[INSIDE.len() - generations as usize..] {
                let wanted = beside(&changed, inside, tables.reads_corners);
                let busy = (0..VECTORS).map(|at| u64::from(wanted[at] != 0) << at).sum();
                for at in set_bits(busy) {
                    let window = offsets.window(now.as_flattened(), (at + 2) * CELLS);
                    match tables.shuffled::<V::Bytes>(window) {
                        Some(cells) => cells.store(&mut later[at]),
                        None => tables.numbers::<V::Bytes>(window, &mut numbers[at]),
                    }
                }
                for at in set_bits(busy) {
                    before[at] = now[at + 2];
                    match tables.shuffles {
                        Some(_) => now[at + 2] = later[at],
                        None => tables.look_up(&numbers[at], wanted[at], &mut now[at + 2]),
                    }
                }
                changed = [0; VECTORS + 2];
                for at in set_bits(busy) {
                    let earlier = V::Bytes::load(&before[at]);
                    changed[at + 1] =
                        earlier.differences(V::Bytes::load(&now[at + 2])) & inside[at];
                }
                computed += u64::from(busy.count_ones());
                if TRACE {
                    (0..VECTORS).for_each(|at| ever_changed[at] |= changed[at + 1]);
                }
            }
            if TRACE {
                *centre = StateLeaf::from_fn(|x, y| {
                    let at = (y + HALF / 2) * SIDE + x + HALF / 2;
                    (ever_changed[at / CELLS] >> (at % CELLS) & 1) as u8
                });
                continue;
            }
            for (y, row) in centre.0.iter_mut().enumerate() {
                row.copy_from_slice(
                    &now[2..].as_flattened()[(y + HALF / 2) * SIDE + HALF / 2..][..HALF],
                );
            }
        }
        computed
    }
}

/// The cells `inside` that are among `cells` or next to one. `cells` has a spare word at each end.
#[inline(always)]
fn beside(cells: &[u32; VECTORS + 2], inside: &[u32; VECTORS], by_corners: bool) -> [u32; VECTORS] {
    let wide = |word: u32| word | word << 1 | word >> 1;
    let (row, rest, mut near) = (SIDE as u32, (CELLS - SIDE) as u32, [0; VECTORS]);
    for at in 0..VECTORS {
        let [above, own, below] = [cells[at], cells[at + 1], cells[at + 2]];
        let tall = own << row | own >> row | above >> rest | below << rest;
        near[at] = (wide(own) | if by_corners { wide(tall) } else { tall }) & inside[at];
    }
    near
}
