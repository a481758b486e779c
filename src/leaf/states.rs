//! The leaf for up to 256 states.
//!
//! It is smaller than the leaf of bits, since a rule table is looked up cell by cell: below this
//! size, remembering a result costs more than it saves, and above it brute force does.

use std::array::from_fn;
use std::ops::Range;

use super::{AnyLeaf, Edge, Op};

const LEVEL: u32 = 3;
const SIDE: usize = 1 << LEVEL;

/// 8x8 cells, row by row.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub(crate) struct StateLeaf(pub [[u8; SIDE]; SIDE]);

impl StateLeaf {
    #[inline]
    pub fn from_fn(state: impl Fn(usize, usize) -> u8) -> Self {
        Self(from_fn(|y| from_fn(|x| state(x, y))))
    }
}

impl AnyLeaf for StateLeaf {
    const LEVEL: u32 = LEVEL;
    const EMPTY: Self = Self([[0; SIDE]; SIDE]);
    const FULL: Self = Self([[1; SIDE]; SIDE]);

    #[inline]
    fn state(&self, x: usize, y: usize) -> u8 {
        self.0[y][x]
    }

    #[inline]
    fn set_state(&mut self, x: usize, y: usize, state: u8) {
        self.0[y][x] = state;
    }

    #[inline]
    fn copy_row(&self, y: usize, states: &mut [u8]) {
        states[..SIDE].copy_from_slice(&self.0[y]);
    }

    #[inline]
    fn set_row(&mut self, y: usize, states: &[u8]) {
        self.0[y].copy_from_slice(&states[..SIDE]);
    }

    #[inline]
    fn population(&self) -> u64 {
        self.0.as_flattened().iter().map(|&state| u16::from(state != 0)).sum::<u16>().into()
    }

    fn cells(&self) -> impl Iterator<Item = (u32, u32, u8)> + '_ {
        let live = (0..).zip(self.0.as_flattened()).filter(|(_, state)| **state != 0);
        live.map(|(at, &state)| (at % SIDE as u32, at / SIDE as u32, state))
    }

    fn margin(&self, edge: Edge) -> u32 {
        let is_empty = |&depth: &usize| match edge {
            Edge::Left => self.0.iter().all(|row| row[depth] == 0),
            Edge::Right => self.0.iter().all(|row| row[SIDE - 1 - depth] == 0),
            Edge::Top => self.0[depth] == [0; SIDE],
            Edge::Bottom => self.0[SIDE - 1 - depth] == [0; SIDE],
        };
        (0..SIDE).take_while(is_empty).count() as u32
    }

    #[inline]
    fn mask(&self, columns: Range<usize>, rows: Range<usize>) -> Self {
        Self::from_fn(|x, y| self.0[y][x] * u8::from(columns.contains(&x) & rows.contains(&y)))
    }

    #[inline]
    fn window(quarters: [&Self; 4], x: usize, y: usize) -> Self {
        Self(from_fn(|row| {
            let (half, row) = ((y + row) / SIDE, (y + row) % SIDE);
            let both = [quarters[2 * half].0[row], quarters[2 * half + 1].0[row]];
            *both.as_flattened()[x..].first_chunk().expect("a window starts in the first leaf")
        }))
    }

    #[inline]
    fn combine(&self, other: &Self, op: Op) -> Self {
        Self::from_fn(|x, y| op.state(self.0[y][x], other.0[y][x]))
    }

    fn transpose(&mut self) {
        *self = Self::from_fn(|x, y| self.0[x][y]);
    }

    fn flip_x(&mut self) {
        self.0.iter_mut().for_each(|row| row.reverse());
    }

    fn flip_y(&mut self) {
        self.0.reverse();
    }
}
