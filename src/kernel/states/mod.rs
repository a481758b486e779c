//! Rules of many states: a byte for each cell, and the rule as [`Tables`] to look it up in.
//!
//! The cells lie row after row, so a neighbour is a fixed distance away, and a vector may run across
//! the ends of rows. Vectors work out where to look, and which cells can change at all; the lookups
//! themselves are one at a time, unless the rule is simple enough for [`shuffles`].

#![allow(unsafe_code)]

mod blocks;
mod shuffles;
mod tables;

pub(super) use blocks::AdvanceBlocks;

pub(crate) use tables::Tables;
use tables::{Digit, MAX_STAGES, Value};

use super::bytes::{Bytes, CELLS};
use super::{Job, Vector, set_bits};

use crate::rule::list::TransitionList;
use crate::rule::tree::C;

/// A vector of cells with their neighbours.
#[derive(Clone, Copy)]
struct Window<'a> {
    /// From the north-west neighbour of the first to the south-east neighbour of the last.
    cells: &'a [u8],
    offsets: &'a Offsets,
}

/// Where in a window each of the nine places starts. The repeats spare a check of the index.
struct Offsets([usize; 16]);

impl Offsets {
    /// `stride` cells make a row.
    #[inline(always)]
    fn new(stride: usize) -> Self {
        assert!(stride < usize::MAX / 4);
        Self(std::array::from_fn(|place| place % 9 / 3 * stride + place % 3))
    }

    /// The window whose first cell is `cells[first]`.
    #[inline(always)]
    fn window<'a>(&'a self, cells: &'a [u8], first: usize) -> Window<'a> {
        Window { cells: &cells[first - self.0[C]..][..self.0[8] + CELLS], offsets: self }
    }
}

impl Window<'_> {
    #[inline(always)]
    fn at<B: Bytes>(self, place: usize) -> B {
        // SAFETY: a window reaches a vector past the offset of the last place, which is the largest.
        B::load(unsafe { &*self.cells.as_ptr().add(self.offsets.0[place % 16]).cast() })
    }
}

/// The number of each stage, for each cell of a vector.
type Numbers = [[u16; CELLS]; MAX_STAGES];

impl Tables {
    /// A bit for each of `cells` that is restless.
    #[inline(always)]
    fn restless<B: Bytes>(&self, cells: B) -> u32 {
        cells.translate(&self.restless).differences(B::load(&[0; CELLS]))
    }

    /// The next states of a vector, if the rule is computed by shuffles.
    #[inline(always)]
    fn shuffled<B: Bytes>(&self, window: Window) -> Option<B> {
        let shuffles = self.shuffles.as_ref()?;
        Some(match self.has_few_states {
            true => shuffles.next::<B, true>(window),
            false => shuffles.next::<B, false>(window),
        })
    }

    /// Whatever the cells hold, each number is within the span of its stage.
    #[inline(always)]
    fn numbers<B: Bytes>(&self, window: Window, numbers: &mut Numbers) {
        let zero = B::load(&[0; CELLS]);
        for (digits, numbers) in self.digits.iter().zip(numbers) {
            let mut number = zero.widen();
            for Digit { base, value } in digits {
                let mut digit = zero;
                match value {
                    Value::State(place) => digit = window.at::<B>(*place).at_most((base - 1) as u8),
                    Value::Sum(terms) if self.has_few_states => {
                        for (place, table) in terms {
                            digit = digit.plus(window.at::<B>(*place).translate_small(table));
                        }
                    }
                    Value::Sum(terms) => {
                        for (place, table) in terms {
                            digit = digit.plus(window.at::<B>(*place).translate(table));
                        }
                    }
                }
                number = digit.append_to(number, *base);
            }
            B::store_shorts(number, numbers);
        }
    }

    /// Writes to `next` what the `wanted` cells of a vector become, and perhaps the others too.
    /// `numbers` are those that [`Self::numbers`] has given, or zeros.
    #[inline(always)]
    fn look_up(&self, numbers: &Numbers, wanted: u32, next: &mut [u8; CELLS]) {
        if let Some(list) = &self.list {
            return look_up_in(list, numbers, wanted, next);
        }
        match &self.first[..] {
            [] => self.look_up_by(&self.first[..0], numbers, wanted, next),
            [a] => self.look_up_by(&[&a[..]], numbers, wanted, next),
            [a, b] => self.look_up_by(&[&a[..], b], numbers, wanted, next),
            many => self.look_up_by(many, numbers, wanted, next),
        }
    }

    #[inline(always)]
    fn look_up_by(
        &self,
        first: &[impl AsRef<[u32]>],
        numbers: &Numbers,
        wanted: u32,
        next: &mut [u8; CELLS],
    ) {
        /// With more cells than this, it is quicker to look up them all.
        const FEW: u32 = 14;
        let (last, last_numbers) = (&self.last[..], &numbers[first.len()]);
        let next_state = |at: usize| {
            // SAFETY: a table has a whole span of entries from 0, and from each start that the table
            // before it holds. Every number is within that span. `Tables::of_tree` has checked both.
            unsafe {
                let mut start = 0;
                for (table, numbers) in first.iter().zip(numbers) {
                    start =
                        *table.as_ref().get_unchecked(start + usize::from(numbers[at])) as usize;
                }
                *last.get_unchecked(start + usize::from(last_numbers[at]))
            }
        };
        if wanted.count_ones() <= FEW {
            for at in set_bits(wanted.into()) {
                next[at % CELLS] = next_state(at % CELLS);
            }
        } else {
            for (at, next) in next.iter_mut().enumerate() {
                *next = next_state(at);
            }
        }
    }
}

/// [`Tables::look_up`] for a rule that has no tree.
#[inline(never)]
fn look_up_in(list: &TransitionList, numbers: &Numbers, wanted: u32, next: &mut [u8; CELLS]) {
    for at in set_bits(wanted.into()) {
        let mut cells = [0; 9];
        list.places.iter().zip(numbers).for_each(|(&place, it)| cells[place] = it[at] as u8);
        next[at] = list.next(cells);
    }
}

/// Writes to `band`, which is whole vectors, the next states of as many `cells` from `start` on.
pub(crate) struct SweepStates<'a> {
    pub tables: &'a Tables,
    pub cells: &'a [u8],
    pub start: usize,
    /// The cells from one row to the next.
    pub stride: usize,
    pub band: &'a mut [u8],
}

impl Job for SweepStates<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tables, cells, start, stride, band } = self;
        let (offsets, mut numbers) = (Offsets::new(stride), [[0; CELLS]; MAX_STAGES]);
        for (index, next) in band.as_chunks_mut().0.iter_mut().enumerate() {
            let window = offsets.window(cells, start + index * CELLS);
            if let Some(cells) = tables.shuffled::<V::Bytes>(window) {
                cells.store(next);
                continue;
            }
            // The west and the east neighbours together span the cells between them too.
            let mut near = 0_u64;
            for west in [0, 3, 6] {
                near |= u64::from(tables.restless(window.at::<V::Bytes>(west)));
                near |= u64::from(tables.restless(window.at::<V::Bytes>(west + 2))) << 2;
            }
            window.at::<V::Bytes>(C).store(next);
            if near != 0 {
                tables.numbers::<V::Bytes>(window, &mut numbers);
                tables.look_up(&numbers, (near | near >> 1 | near >> 2) as u32, next);
            }
        }
    }
}
