//! The base case: several blocks, one above the other, advanced only where something changes.
//!
//! Most of a block is empty, still or blinking, and a row whose surroundings are as they were two
//! generations ago has the same next state as then. Even and odd generations each have their own
//! rows, so that state is already in place. That leaves about a third of the rows.
//!
//! A stack holds as many blocks as a vector has lanes. It is then 64 vectors high, so one word says
//! which of them are awake, and a generation is one loop over its bits. One block alone would spend
//! its time on the ends of short loops, and on loading rows that it has only just stored.

use super::BaseCase;
use super::any_rule::{Circuit, RowBatch};
use super::{Job, Vector, life, prefetch_leaf, set_bits};
use crate::leaf::{AnyLeaf, Leaf, Op};

/// The most lanes that any vector has.
const MAX_LANES: usize = 8;
/// Spare rows at both ends, for the loads around the first and the last vector.
const MARGIN: usize = 8;

/// Blocks of 64x64 cells, a row to a word. Neighbouring blocks spoil each other's edges, but only
/// outside the light cone.
#[repr(align(64))]
pub(super) struct Rows([u64; 64 * MAX_LANES + 2 * MARGIN]);

impl Rows {
    /// The vector that starts `offset` rows from row `y`.
    #[inline(always)]
    pub fn at<V: Vector>(&self, y: usize, offset: isize) -> V {
        V::load(&self.0[(MARGIN + y).wrapping_add_signed(offset)..])
    }

    #[inline(always)]
    fn around<V: Vector>(&self, y: usize) -> [V; 3] {
        [self.at(y, -1), self.at(y, 0), self.at(y, 1)]
    }

    #[inline(always)]
    fn set<V: Vector>(&mut self, y: usize, cells: V) {
        cells.store(&mut self.0[MARGIN + y..]);
    }

    /// Puts in blocks of four leaves (nw, ne, sw, se). Returns what their live cells wake.
    #[inline(always)]
    pub fn fill<V: Vector>(&mut self, blocks: &[[&Leaf; 4]]) -> V {
        let (halves, mut awake) = (blocks.as_flattened().as_chunks().0, V::splat(0));
        for (half, [west, east]) in (0..2 * V::LANES).zip(halves) {
            for vector in 0..32 / V::LANES {
                let (y, mut words) = (vector * V::LANES, [0; MAX_LANES]);
                for (lane, word) in words[..V::LANES].iter_mut().enumerate() {
                    *word = u64::from(west.bit_rows()[y + lane])
                        | u64::from(east.bit_rows()[y + lane]) << 32;
                }
                let cells = V::load(&words);
                self.set(32 * half + y, cells);
                awake = awake | woken_by(cells, 32 * half + y);
            }
        }
        awake
    }

    /// The middle 32x32 cells of a block.
    #[inline(always)]
    fn centre(&self, block: usize) -> Leaf {
        let (rows, mut centre) = (&self.0[MARGIN + 64 * block + 16..][..32], [0; 32]);
        for y in 0..32 {
            centre[y] = (rows[y] >> 16) as u32;
        }
        Leaf::from_bit_rows(centre)
    }
}

/// For each lane of `changes`, which start at row `y`, the vectors that its row touches.
#[inline(always)]
fn woken_by<V: Vector>(changes: V, y: usize) -> V {
    let touched = &const {
        let (mut touched, mut y) = ([0u64; 64 * MAX_LANES], 0);
        while y < 64 * V::LANES {
            let own = 1 << (y / V::LANES);
            let above = if y % V::LANES == 0 { own >> 1 } else { 0 };
            let below = if y % V::LANES == V::LANES - 1 { own << 1 } else { 0 };
            (touched[y], y) = (above | own | below, y + 1);
        }
        touched
    };
    changes.where_occupied(V::load(&touched[y..]))
}

/// The working memory of the base case.
pub(crate) struct Stack {
    /// Even generations, and odd ones.
    pub(super) rows: [Rows; 2],
    batch: RowBatch,
}

impl Default for Stack {
    fn default() -> Self {
        Self { rows: [Rows([0; _]), Rows([0; _])], batch: RowBatch::default() }
    }
}

impl Stack {
    /// Advances up to one block for each lane. `circuits` are those of the first generation and of
    /// the second, or `None` for Life. `observe` is shown each generation and the next.
    /// Returns how many rows were computed.
    #[inline(always)]
    pub(super) fn advance<V: Vector>(
        &mut self,
        blocks: &[[&Leaf; 4]],
        generations: usize,
        circuits: Option<[&Circuit; 2]>,
        mut observe: impl FnMut(&Rows, &Rows),
    ) -> u64 {
        let [mut now, mut next] = self.rows.each_mut();
        let occupied = now.fill::<V>(blocks);
        next.0[MARGIN..][..64 * blocks.len()].fill(0);
        let height = 64 / V::LANES;
        let first_of_each =
            (0..blocks.len()).fold(0u64, |tops, block| tops | 1 << (block * height));
        let (mut awake, mut vectors) = (occupied, 0);
        for generation in 1..=generations {
            // The light cone, as vectors and as columns.
            let outside = generation / V::LANES;
            let cone = first_of_each * ((1 << (height - outside)) - (1 << outside));
            let columns = V::splat(u64::MAX << generation & u64::MAX >> generation);
            let due = awake.union() & cone;
            vectors += due.count_ones();
            // No generation came before the blocks, so the second cannot be guessed either.
            awake = if generation == 1 { occupied } else { V::splat(0) };
            let Some(circuits) = circuits else {
                for y in set_bits(due).map(|vector| vector * V::LANES) {
                    let [above, row, below] = now.around::<V>(y);
                    let cells = life::next(above, row, below);
                    awake = awake | woken_by((cells ^ next.at(y, 0)) & columns, y);
                    next.set(y, cells);
                }
                observe(now, next);
                (now, next) = (next, now);
                continue;
            };
            let circuit = circuits[(generation - 1) % 2];
            for y in set_bits(due).map(|vector| vector * V::LANES) {
                self.batch.push::<V>(now.around(y), circuit);
            }
            let computed = self.batch.finish::<V>(circuit).chunks_exact(V::LANES);
            for (y, cells) in set_bits(due).map(|vector| vector * V::LANES).zip(computed) {
                let cells = V::load(cells);
                awake = awake | woken_by((cells ^ next.at(y, 0)) & columns, y);
                next.set(y, cells);
            }
            observe(now, next);
            (now, next) = (next, now);
        }
        u64::from(vectors) * V::LANES as u64
    }
}

/// Each stack's worth of `blocks`, while the next one's leaves are fetched.
#[inline(always)]
pub(super) fn in_stacks<'a, 'l, V: Vector>(
    blocks: &'a [[&'l Leaf; 4]],
) -> impl Iterator<Item = &'a [[&'l Leaf; 4]]> {
    blocks.iter().take(V::LANES).flatten().for_each(|leaf| prefetch_leaf(leaf));
    let mut later = blocks.chunks(V::LANES).skip(1);
    blocks.chunks(V::LANES).inspect(move |_| {
        later.next().into_iter().flatten().flatten().for_each(|leaf| prefetch_leaf(leaf));
    })
}

/// See [`super::BaseCase::advance`].
pub(super) struct Advance<'a> {
    pub stack: &'a mut Stack,
    pub blocks: &'a [[&'a Leaf; 4]],
    pub generations: u32,
    pub circuits: Option<[&'a Circuit; 2]>,
    pub centres: &'a mut [Leaf],
}

impl Job for Advance<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self { stack, blocks, generations, circuits, centres } = self;
        assert!(generations <= BaseCase::GENERATIONS);
        let (generations, mut rows) = (generations as usize, 0);
        for (blocks, centres) in in_stacks::<V>(blocks).zip(centres.chunks_mut(V::LANES)) {
            rows += stack.advance::<V>(blocks, generations, circuits, |_, _| {});
            for (block, centre) in centres.iter_mut().enumerate() {
                *centre = stack.rows[generations % 2].centre(block);
            }
        }
        rows
    }
}

/// See [`super::BaseCase::trace`].
pub(super) struct Trace<'a>(pub Advance<'a>);

impl Job for Trace<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        let Self(Advance { stack, blocks, generations, circuits, centres }) = self;
        assert!(generations <= BaseCase::GENERATIONS);
        let (generations, mut rows) = (generations as usize, 0);
        for (blocks, changes) in in_stacks::<V>(blocks).zip(centres.chunks_mut(V::LANES)) {
            changes.fill(Leaf::EMPTY);
            rows += stack.advance::<V>(blocks, generations, circuits, |now, next| {
                for (block, changes) in changes.iter_mut().enumerate() {
                    let step =
                        now.centre(block).combine(&next.centre(block), Op::SymmetricDifference);
                    *changes = changes.combine(&step, Op::Union);
                }
            });
        }
        rows
    }
}
