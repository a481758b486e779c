//! The base case for B3/S23.
//!
//! Blocks with many occupied rows are advanced side by side, one in each lane. A vector then holds
//! row y of each, so no lane is shuffled, and the sum across a row is made once for all three of
//! the rows that need it.
//!
//! A sparse block is quicker alone, with several of its rows to a vector, as only those near a live
//! cell are computed. Each generation then overwrites the block in place, one row higher: row y
//! receives the next state of row y + 1. So the rows still inside the light cone always start at
//! row 0, and the three rows around a vector of cells are three loads one word apart.

use super::{Block, Job, Vector, occupied_rows, vectors_over};
use crate::leaf::Leaf;

/// The most lanes that any vector has.
const MAX_LANES: usize = 8;

/// With fewer occupied rows, a block is quicker alone.
const MIN_ROWS_FOR_A_LANE: u32 = 16;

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
        let (Self { squares, centres, .. }, mut lanes) = (self, None);
        let (mut block, mut waiting, mut count) = (Block::EMPTY, [0; MAX_LANES], 0);
        for (at, &square) in squares.iter().enumerate() {
            if let Some(next) = squares.get(at + 2) {
                next.iter().for_each(|leaf| super::prefetch_leaf(leaf));
            }
            block.fill(square);
            if occupied_rows::<V>(&block.0, u64::MAX).count_ones() < MIN_ROWS_FOR_A_LANE {
                centres[at] = advance_alone::<V>(&mut block, generations);
                continue;
            }
            waiting[count] = at;
            count += 1;
            if count == V::LANES {
                advance_side_by_side::<V>(squares, &waiting, generations, centres, &mut lanes);
                count = 0;
            }
        }
        if count * 4 >= V::LANES * 3 {
            // The idle lanes repeat a block.
            let first = waiting[0];
            waiting[count..].fill(first);
            advance_side_by_side::<V>(squares, &waiting, generations, centres, &mut lanes);
        } else {
            for &at in &waiting[..count] {
                block.fill(squares[at]);
                centres[at] = advance_alone::<V>(&mut block, generations);
            }
        }
    }
}

#[inline(always)]
fn advance_alone<V: Vector>(block: &mut Block, generations: usize) -> Leaf {
    for elapsed in (0..generations).step_by(4) {
        advance_rows::<V>(block, elapsed, (generations - elapsed).min(4));
    }
    block.middle_from(16 - generations)
}

/// The rows of several blocks: row y of each, then row y + 1 of each.
#[repr(align(64))]
struct Lanes([u64; 64 * MAX_LANES]);

/// Writes the later centres of the squares that the first of `chosen` name, one for each lane.
#[inline(always)]
fn advance_side_by_side<V: Vector>(
    squares: &[[&Leaf; 4]],
    chosen: &[usize; MAX_LANES],
    generations: usize,
    centres: &mut [Leaf],
    lanes: &mut Option<Lanes>,
) {
    let lanes = lanes.get_or_insert_with(|| Lanes([0; _]));
    let rows = &mut lanes.0[..64 * V::LANES];
    for (half, rows) in rows.chunks_exact_mut(32 * V::LANES).enumerate() {
        let side = |side: usize| -> [_; MAX_LANES] {
            std::array::from_fn(|lane| squares[chosen[lane % V::LANES]][2 * half + side].bit_rows())
        };
        let (west, east) = (side(0), side(1));
        for y in 0..32 {
            for lane in 0..V::LANES {
                rows[y * V::LANES + lane] =
                    u64::from(west[lane][y]) | u64::from(east[lane][y]) << 32;
            }
        }
    }
    // Rows that cannot reach the centre in time are left out from the start.
    for top in 17 - generations..=16 {
        let rows = &mut rows[(top - 1) * V::LANES..(65 - top) * V::LANES];
        let (mut upper, mut first) = (RowSum::<V>::of(rows), RowSum::<V>::of(&rows[V::LANES..]));
        for pair in 0..32 - top {
            let rows = &mut rows[(2 * pair + 1) * V::LANES..][..3 * V::LANES];
            let (second, lower) =
                (RowSum::of(&rows[V::LANES..]), RowSum::of(&rows[2 * V::LANES..]));
            let both = first.plus(second);
            upper.next_of(first.cells, both).store(rows);
            lower.next_of(second.cells, both).store(&mut rows[V::LANES..]);
            (upper, first) = (second, lower);
        }
    }
    for lane in 0..V::LANES {
        let row = |y: usize| (rows[(16 + y) * V::LANES + lane] >> 16) as u32;
        centres[chosen[lane]] = Leaf::from_bit_rows(std::array::from_fn(row));
    }
}

/// A row, and for each cell the sum of it and the two beside it.
#[derive(Clone, Copy)]
struct RowSum<V> {
    cells: V,
    ones: V,
    twos: V,
}

impl<V: Vector> RowSum<V> {
    #[inline(always)]
    fn of(row: &[u64]) -> Self {
        let cells = V::load(row);
        let (left, right) = (cells.shl::<1>(), cells.shr::<1>());
        Self { cells, ones: left.xor3(right, cells), twos: left.majority(right, cells) }
    }

    /// The three bits of the sum over two rows.
    #[inline(always)]
    fn plus(self, other: Self) -> [V; 3] {
        let carry = self.ones & other.ones;
        [
            self.ones ^ other.ones,
            self.twos.xor3(other.twos, carry),
            self.twos.majority(other.twos, carry),
        ]
    }

    /// The next state of `cells`, whose three rows are this one and two with the given sum.
    ///
    /// A cell lives if the nine add up to 3, or to 4 with itself among them. Either way half their
    /// sum, rounded up, is 2.
    #[inline(always)]
    fn next_of(self, cells: V, [ones, twos, fours]: [V; 3]) -> V {
        let rounded = ones | self.ones;
        let half_is_two = (fours ^ (self.twos | rounded)).and_not(twos.xor3(self.twos, rounded));
        half_is_two & ((ones ^ self.ones) | cells)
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
    let mut occupied = occupied_rows::<V>(&block.0, inside << elapsed) & inside;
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

/// The next generation of the cells in `row`.
#[inline(always)]
pub(crate) fn next<V: Vector>(above: V, row: V, below: V) -> V {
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
