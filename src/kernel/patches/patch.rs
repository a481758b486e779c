//! A rectangle of cells, a byte for each, and the way to leaves and back.

use crate::Result;
use crate::leaf::{AnyLeaf, Leaf};
use crate::limits::{Budget, Reservation};

/// The cells from `low` up to, but not including, `high`, by axis. It may be empty.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Area {
    pub low: [i64; 2],
    pub high: [i64; 2],
}

impl Area {
    pub fn square(low: [i64; 2], side: i64) -> Self {
        Self { low, high: low.map(|at| at + side) }
    }

    pub fn size(self) -> [usize; 2] {
        [0, 1].map(|axis| (self.high[axis] - self.low[axis]).max(0) as usize)
    }

    pub fn grown(self, margin: i64) -> Self {
        Self { low: self.low.map(|at| at - margin), high: self.high.map(|at| at + margin) }
    }

    pub(super) fn moved(self, [dx, dy]: [i64; 2]) -> Self {
        let moved = |[x, y]: [i64; 2]| [x + dx, y + dy];
        Self { low: moved(self.low), high: moved(self.high) }
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    /// The cells in both, if there are any.
    pub fn within(self, other: Self) -> Option<Self> {
        let low = [0, 1].map(|axis| self.low[axis].max(other.low[axis]));
        let high = [0, 1].map(|axis| self.high[axis].min(other.high[axis]));
        (low[0] < high[0] && low[1] < high[1]).then_some(Self { low, high })
    }
}

/// The columns that are searched for live cells together.
const STRIP: usize = 32;

pub(crate) struct Patch {
    pub area: Area,
    /// Where the area starts in the cells, and how far apart its rows are. What lies between them means nothing.
    start: usize,
    stride: usize,
    pub(super) cells: Vec<u8>,
    _memory: Reservation,
}

impl Patch {
    /// Dead cells.
    pub fn new(area: Area, budget: &Budget) -> Result<Self> {
        Self::with_stride(area, area.size()[0], budget)
    }

    /// The cells go on for a few vectors after the last row.
    pub(super) fn with_stride(area: Area, stride: usize, budget: &Budget) -> Result<Self> {
        let bytes = stride * area.size()[1] + 4 * STRIP;
        let _memory = budget.reserve(bytes + 4 * size_of::<Self>())?;
        Ok(Self { area, start: 0, stride, cells: vec![0; bytes], _memory })
    }

    #[inline]
    fn index(&self, x: i64, y: i64) -> usize {
        self.start + (y - self.area.low[1]) as usize * self.stride + (x - self.area.low[0]) as usize
    }

    /// The rows of a `part` of its area.
    #[inline]
    pub fn rows(&self, part: Area) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator {
        let (start, [width, height]) = (self.index(part.low[0], part.low[1]), part.size());
        (0..height).map(move |y| &self.cells[start + y * self.stride..][..width])
    }

    /// The cells from a place in its area to the right.
    pub fn row_mut(&mut self, x: i64, y: i64) -> &mut [u8] {
        let start = self.index(x, y);
        &mut self.cells[start..][..(self.area.high[0] - x) as usize]
    }

    /// Takes the cells of `leaf`, which lies in its area with this corner.
    pub fn paint<L: AnyLeaf>(&mut self, [x, y]: [i64; 2], leaf: &L) {
        (0..L::SIDE).for_each(|row| leaf.copy_row(row, self.row_mut(x, y + row as i64)));
    }

    /// The leaf with this corner.
    pub fn leaf<L: AnyLeaf>(&self, corner: [i64; 2]) -> L {
        let mut leaf = L::EMPTY;
        if let Some(part) = self.area.within(Area::square(corner, L::SIDE as i64)) {
            let [left, top] = [0, 1].map(|axis| (part.low[axis] - corner[axis]) as usize);
            let mut states = [0; Leaf::SIDE];
            for (y, row) in (top..).zip(self.rows(part)) {
                states[left..][..row.len()].copy_from_slice(row);
                leaf.set_row(y, &states);
            }
        }
        leaf
    }

    /// Puts in state 1 each of its cells that differs between two other patches.
    pub fn mark_differences(&mut self, pair: [Option<&Self>; 2]) {
        for (one, other) in [(pair[0], pair[1]), (pair[1], pair[0])] {
            for ([x, y], state) in one.into_iter().flat_map(Self::live_cells) {
                let cell = Area::square([x, y], 1);
                let other = other.filter(|it| it.area.within(cell).is_some());
                if self.area.within(cell).is_some()
                    && other.is_none_or(|it| it.cells[it.index(x, y)] != state)
                {
                    self.row_mut(x, y)[0] = 1;
                }
            }
        }
    }

    /// The cells that are not in state 0, with their states.
    pub fn live_cells(&self) -> impl Iterator<Item = ([i64; 2], u8)> {
        let [left, top] = self.area.low;
        (top..).zip(self.rows(self.area)).flat_map(move |(y, row)| {
            (left..)
                .zip(row)
                .filter(|(_, state)| **state != 0)
                .map(move |(x, &state)| ([x, y], state))
        })
    }

    pub fn population(&self) -> u64 {
        let count = |row: &[u8]| row.iter().map(|&state| u32::from(state != 0)).sum::<u32>();
        self.rows(self.area).map(|row| u64::from(count(row))).sum()
    }

    /// Shrinks the area to the live cells, if there are any.
    pub fn trimmed(mut self) -> Option<Self> {
        let is_occupied = |row: &[u8]| row.iter().fold(0, |all, state| all | state) != 0;
        let top = self.rows(self.area).position(is_occupied)?;
        let bottom = self.rows(self.area).rposition(is_occupied)?;
        let width = self.area.size()[0];
        let occupied = |first: usize| {
            let mut columns = [0; STRIP];
            for y in top..=bottom {
                let row = &self.cells[self.start + y * self.stride + first..][..STRIP];
                columns.iter_mut().zip(row).for_each(|(all, state)| *all |= state);
            }
            (first..width.min(first + STRIP)).filter(move |x| columns[x - first] != 0)
        };
        let left = (0..width).step_by(STRIP).find_map(|first| occupied(first).next())?;
        let right =
            (0..width).step_by(STRIP).rev().find_map(|first| occupied(first).next_back())?;
        self.start += top * self.stride + left;
        let tight =
            Area { low: [left as i64, top as i64], high: [right as i64 + 1, bottom as i64 + 1] };
        self.area = tight.moved(self.area.low);
        Some(self)
    }
}

/// Right only for patches that have been trimmed.
impl PartialEq for Patch {
    fn eq(&self, other: &Self) -> bool {
        self.area == other.area && self.rows(self.area).eq(other.rows(self.area))
    }
}
