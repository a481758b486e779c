//! The base case: a block of four leaves becomes its later centre.
//!
//! Each generation has to wait for the bytes of the last to reach the cache. So several blocks are
//! stacked, and go through each stage together. A row sees the end of the last, and a block the
//! bottom of the one above, which spoils only cells that cannot reach the centre in time.

use super::{MAX_STAGES, Numbers, Offsets, Tables};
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

const STACKED: usize = 4;
const ALL_VECTORS: usize = STACKED * VECTORS;

/// Room for the work on a stack of blocks.
#[repr(C, align(64))]
pub(crate) struct StateStack {
    /// The vectors of the blocks, with a spare one before and after them.
    now: [[u8; CELLS]; ALL_VECTORS + 2],
    before: [[u8; CELLS]; ALL_VECTORS],
    numbers: [Numbers; ALL_VECTORS],
}

impl Default for StateStack {
    fn default() -> Self {
        let numbers = [[[0; CELLS]; MAX_STAGES]; ALL_VECTORS];
        Self { now: [[0; CELLS]; ALL_VECTORS + 2], before: [[0; CELLS]; ALL_VECTORS], numbers }
    }
}

/// Writes to `centres` the centre of each of `blocks` (nw, ne, sw, se) after `generations`, and
/// returns how many vectors it computed.
pub(in crate::kernel) struct AdvanceBlocks<'a> {
    pub tables: &'a Tables,
    pub stack: &'a mut StateStack,
    pub blocks: &'a [[&'a StateLeaf; 4]],
    pub generations: u32,
    pub centres: &'a mut [StateLeaf],
}

impl Job for AdvanceBlocks<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        const HALF: usize = StateLeaf::SIDE;
        let Self {
            tables,
            stack: StateStack { now, before, numbers },
            blocks,
            generations,
            centres,
        } = self;
        let (offsets, mut computed) = (Offsets::new(SIDE), 0);
        for (blocks, centres) in blocks.chunks(STACKED).zip(centres.chunks_mut(STACKED)) {
            for (block, cells) in blocks.iter().zip(now[1..].as_chunks_mut::<VECTORS>().0) {
                let halves = cells.as_flattened_mut().as_chunks_mut::<HALF>().0;
                for at in 0..2 * SIDE {
                    halves[at] = block[at / SIDE * 2 + at % 2].0[at / 2 % HALF];
                }
            }
            // A cell can change only beside one that has just done so, or at first is restless.
            let mut changed = [0; ALL_VECTORS + 2];
            for at in 1..=blocks.len() * VECTORS {
                changed[at] = tables.restless(V::Bytes::load(&now[at]));
            }
            for inside in &INSIDE[INSIDE.len() - generations as usize..] {
                let (wanted, busy) = beside(&changed, inside, tables.reads_corners);
                for at in set_bits(busy.into()) {
                    let window = offsets.window(now.as_flattened(), (at + 1) * CELLS);
                    tables.numbers::<V::Bytes>(window, &mut numbers[at]);
                }
                for at in set_bits(busy.into()) {
                    before[at] = now[at + 1];
                    tables.look_up(&numbers[at], wanted[at], &mut now[at + 1]);
                }
                changed = [0; ALL_VECTORS + 2];
                for at in set_bits(busy.into()) {
                    let (earlier, later) =
                        (V::Bytes::load(&before[at]), V::Bytes::load(&now[at + 1]));
                    changed[at + 1] = earlier.differences(later) & inside[at % VECTORS];
                }
                computed += u64::from(busy.count_ones());
            }
            for (centre, cells) in centres.iter_mut().zip(now[1..].as_chunks::<VECTORS>().0) {
                for (y, row) in centre.0.iter_mut().enumerate() {
                    row.copy_from_slice(
                        &cells.as_flattened()[(y + HALF / 2) * SIDE + HALF / 2..][..HALF],
                    );
                }
            }
        }
        computed
    }
}

/// The cells `inside` each block that are among `cells` or next to one, and the vectors that have
/// any. `cells` has a spare word at each end.
#[inline(always)]
fn beside(
    cells: &[u32; ALL_VECTORS + 2],
    inside: &[u32; VECTORS],
    by_corners: bool,
) -> ([u32; ALL_VECTORS], u32) {
    let wide = |word: u32| word | word << 1 | word >> 1;
    let (corners, mut near, mut busy) =
        (if by_corners { u32::MAX } else { 0 }, [0; ALL_VECTORS], 0);
    for at in 0..ALL_VECTORS {
        let [above, own, below] = [cells[at], cells[at + 1], cells[at + 2]];
        let tall = own << SIDE | own >> SIDE | above >> (CELLS - SIDE) | below << (CELLS - SIDE);
        near[at] = (wide(own) | tall | wide(tall) & corners) & inside[at % VECTORS];
        busy |= u32::from(near[at] != 0) << at;
    }
    (near, busy)
}
