//! Rules of many states: the rule tree becomes a few large tables.
//!
//! A tree takes a lookup for each of the nine cells, and each waits for the last. But the states of
//! several cells can be made the digits of one number, for a whole row at a time in a vector, and
//! that number skips as many levels of the tree. Most rules then take one or two lookups a cell.

use std::ops::Range;
use std::sync::Arc;

use super::{Job, Vector, set_bits};
use crate::leaf::{AnyLeaf, StateLeaf};
use crate::rule::Rule;
use crate::rule::tree::{Level, RuleTree};

/// A number fits the 16 bits of a vector's lane.
const MAX_SPAN: usize = 1 << 16;
/// A larger table takes longer to fill than a short run does. Few entries are ever used.
const MAX_ENTRIES: usize = 1 << 18;

/// A rule of many states, compiled for the kernels.
pub(crate) struct Tables {
    /// Each gives the place in the next table at which its own numbers start.
    first: Vec<Stage<u32>>,
    last: Stage<u8>,
}

struct Stage<T> {
    digits: Vec<Digit>,
    table: Vec<T>,
}

struct Digit {
    place: usize,
    base: u16,
    /// If all states but this one have the same effect, the digit says only whether it is this.
    only: Option<u8>,
}

/// A state for each value of the digit that `level` needs. One alone means that it needs none.
fn distinct_states(level: &Level, states: usize) -> Vec<usize> {
    let same = |a: usize, b: usize| level.entries.chunks(states).all(|node| node[a] == node[b]);
    let unlike_zero: Vec<_> = (1..states).filter(|&state| !same(0, state)).take(2).collect();
    if unlike_zero.len() < 2 { [&[0], &unlike_zero[..]].concat() } else { (0..states).collect() }
}

impl Tables {
    /// The tables of a rule of more than two states, made once for all its clones.
    pub(crate) fn of(rule: &Rule) -> Arc<Self> {
        rule.derived(|rule| Self::new(rule.tree().expect("the rule has more than two states")))
    }

    fn new(tree: &RuleTree) -> Self {
        let mut first: Vec<Stage<u32>> = Vec::new();
        let (mut stage, mut span) = (Stage { digits: Vec::new(), table: vec![0] }, 1);
        let close = |first: &mut Vec<Stage<u32>>, span: usize| {
            let starts = first.last_mut().into_iter().flat_map(|before| &mut before.table);
            starts.for_each(|node| *node *= span as u32);
        };
        for level in &tree.levels {
            let states = distinct_states(level, tree.states);
            let base = states.len();
            let fits = span * base <= MAX_SPAN && stage.table.len() * base <= MAX_ENTRIES;
            if base > 1 && span > 1 && !fits {
                close(&mut first, std::mem::replace(&mut span, 1));
                let table = (0..(level.entries.len() / tree.states) as u32).collect();
                first.push(std::mem::replace(&mut stage, Stage { digits: Vec::new(), table }));
            }
            let mut table = Vec::with_capacity(stage.table.len() * base);
            for node in stage.table {
                let children = &level.entries[node as usize * tree.states..];
                table.extend(states.iter().map(|&state| children[state]));
            }
            (stage.table, span) = (table, span * base);
            let only = (base == 2).then(|| states[1] as u8);
            stage.digits.extend((base > 1).then_some(Digit {
                place: level.place,
                base: base as u16,
                only,
            }));
        }
        close(&mut first, span);
        let table = stage.table.into_iter().map(|state| state as u8).collect();
        Self { first, last: Stage { digits: stage.digits, table } }
    }

    /// About how many nanoseconds a cell takes.
    pub(crate) fn cost_of_a_cell(&self) -> f64 {
        0.3 + 0.4 * (self.first.len() + 1) as f64
    }

    /// The next states of the `N` cells from `at` on, where `stride` cells make a row.
    #[inline(always)]
    fn next<const N: usize>(&self, cells: &[u8], at: usize, offsets: &[usize; 9]) -> [u8; N] {
        let around = |place: usize| -> &[u8; N] {
            cells[at + offsets[place]..].first_chunk().expect("the cells have a border")
        };
        let mut starts = [0; N];
        for stage in &self.first {
            let numbers = stage.numbers(around);
            for lane in 0..N {
                starts[lane] = stage.table[(starts[lane] + u32::from(numbers[lane])) as usize];
            }
        }
        let (numbers, mut next) = (self.last.numbers(around), [0; N]);
        for lane in 0..N {
            next[lane] = self.last.table[(starts[lane] + u32::from(numbers[lane])) as usize];
        }
        next
    }
}

impl<T> Stage<T> {
    #[inline(always)]
    fn numbers<'a, const N: usize>(&self, around: impl Fn(usize) -> &'a [u8; N]) -> [u16; N] {
        let mut numbers = [0; N];
        for &Digit { place, base, only } in &self.digits {
            let cells = around(place);
            match only {
                Some(state) => (0..N).for_each(|lane| {
                    numbers[lane] = 2 * numbers[lane] + u16::from(cells[lane] == state);
                }),
                None => (0..N).for_each(|lane| {
                    numbers[lane] = base * numbers[lane] + u16::from(cells[lane]);
                }),
            }
        }
        numbers
    }
}

/// How far each place of a neighbourhood is from its top left, where `stride` cells make a row.
#[inline(always)]
fn offsets(stride: usize) -> [usize; 9] {
    std::array::from_fn(|place| place / 3 * stride + place % 3)
}

/// The side of a block of four leaves.
const SIDE: usize = 2 * StateLeaf::SIDE;

/// Writes to `centres` the centre of each of `blocks` (nw, ne, sw, se) after `generations`, and
/// returns how many rows it computed.
pub(super) struct AdvanceBlocks<'a> {
    pub tables: &'a Tables,
    pub blocks: &'a [[&'a StateLeaf; 4]],
    pub generations: u32,
    pub centres: &'a mut [StateLeaf],
}

impl Job for AdvanceBlocks<'_> {
    type Output = u64;

    #[inline(always)]
    fn run<V: Vector>(self) -> u64 {
        const HALF: usize = StateLeaf::SIDE;
        let (offsets, mut computed) = (offsets(SIDE), 0);
        // Row y is `rows[y + 1]`. The ends of a row see those of the next, which spoils only cells
        // that cannot reach the centre in time.
        let (mut rows, mut later) = ([[0; SIDE]; SIDE + 2], [[0; SIDE]; SIDE]);
        for (block, centre) in self.blocks.iter().zip(self.centres) {
            // A row can change only beside one that has just done so, or at first is not empty.
            let mut changed = 0_u64;
            for y in 0..SIDE {
                let halves = [0, 1].map(|east| block[y / HALF * 2 + east].0[y % HALF]);
                rows[y + 1].copy_from_slice(halves.as_flattened());
                changed |= u64::from(rows[y + 1] != [0; SIDE]) << y;
            }
            for to_come in (0..self.generations as usize).rev() {
                let margin = HALF / 2 - to_come;
                let needed = (1 << (SIDE - margin)) - (1 << margin);
                let active = (changed | changed << 1 | changed >> 1) & needed;
                for y in set_bits(active) {
                    later[y] = self.tables.next(rows.as_flattened(), y * SIDE - 1, &offsets);
                }
                changed = 0;
                let columns = &INSIDE[margin];
                for y in set_bits(active) {
                    let differences =
                        (0..SIDE).map(|x| (rows[y + 1][x] ^ later[y][x]) & columns[x]);
                    changed |= u64::from(differences.fold(0, |all, bits| all | bits) != 0) << y;
                    rows[y + 1] = later[y];
                }
                computed += u64::from(active.count_ones());
            }
            for (row, cells) in centre.0.iter_mut().zip(&rows[1 + HALF / 2..]) {
                row.copy_from_slice(&cells[HALF / 2..][..HALF]);
            }
        }
        computed
    }
}

/// For each margin, a mask of the columns within it.
const INSIDE: [[u8; SIDE]; SIDE / 4 + 1] = {
    let (mut masks, mut at) = ([[0; SIDE]; SIDE / 4 + 1], 0);
    while at < SIDE * masks.len() {
        let (margin, x) = (at / SIDE, at % SIDE);
        masks[margin][x] = if margin <= x && x < SIDE - margin { u8::MAX } else { 0 };
        at += 1;
    }
    masks
};

/// Writes to `band` the next states of as many `cells`, from `start` on. Its length is a multiple of
/// [`Self::CHUNK`], and `stride` cells make a row.
pub(crate) struct SweepStates<'a> {
    pub tables: &'a Tables,
    pub cells: &'a [u8],
    pub start: usize,
    pub stride: usize,
    pub band: &'a mut [u8],
}

impl SweepStates<'_> {
    const CHUNK: usize = 32;
}

impl Job for SweepStates<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { tables, cells, start, stride, band } = self;
        let offsets = offsets(stride);
        let corners: Range<usize> = start - stride - 1..usize::MAX;
        for (chunk, at) in band.as_chunks_mut::<32>().0.iter_mut().zip(corners.step_by(Self::CHUNK))
        {
            let mut occupied = 0;
            for row in 0..3 {
                let row = &cells[at + row * stride..][..Self::CHUNK + 2];
                occupied |= row.iter().fold(0, |all, state| all | state);
            }
            *chunk =
                if occupied == 0 { [0; Self::CHUNK] } else { tables.next(cells, at, &offsets) };
        }
    }
}
