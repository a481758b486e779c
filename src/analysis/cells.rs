//! Small objects as sorted lists of cells.
//!
//! The proofs look at many objects of a few cells, one generation at a time. For that a list of
//! machine words is quicker than a tree. Every list here is sorted by x, then y.

use super::sets::Sets;
pub(super) use crate::apgcode::{Cell, moved, neighbourhood, neighbourhood_bit, step, translation};

/// Two cells *touch* if neither coordinate differs by more than this. Only then can one 3x3
/// neighbourhood hold both, so objects that do not touch cannot affect each other.
pub(super) const TOUCH: i64 = 2;

/// A box of cells, both corners included, indexed by axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    pub low: [i64; 2],
    pub high: [i64; 2],
}

impl Bounds {
    /// The box around some cells, of which there must be at least one.
    pub fn of(cells: &[Cell]) -> Self {
        let boxes = cells.iter().map(|&(x, y)| Self { low: [x, y], high: [x, y] });
        boxes.reduce(Self::hull).expect("objects have cells")
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    pub fn moved(self, (dx, dy): Cell) -> Self {
        let moved = |[x, y]: [i64; 2]| [x + dx, y + dy];
        Self { low: moved(self.low), high: moved(self.high) }
    }

    /// Whether some cell of this box is within `distance` of some cell of the other.
    pub fn is_within(self, distance: i64, other: Self) -> bool {
        (0..2).all(|axis| {
            self.low[axis] <= other.high[axis] + distance
                && other.low[axis] <= self.high[axis] + distance
        })
    }

    /// How many steps of a king it is from this box to a cell.
    pub fn distance(self, (x, y): Cell) -> i64 {
        let along = |axis: usize, at: i64| (self.low[axis] - at).max(at - self.high[axis]);
        along(0, x).max(along(1, y)).max(0)
    }

    /// The longer side.
    pub fn size(self) -> i64 {
        (self.high[0] - self.low[0]).max(self.high[1] - self.low[1]) + 1
    }
}

/// The same shape with its first cell at (0,0).
pub(super) fn normalized(cells: &[Cell]) -> Vec<Cell> {
    let (x, y) = cells.first().copied().unwrap_or_default();
    moved(cells, (-x, -y)).collect()
}

pub(super) fn sorted(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = cells.into_iter().collect();
    cells.sort_unstable();
    cells
}

/// The indices of the cells within `distance` of a position.
pub(super) fn near(cells: &[Cell], (x, y): Cell, distance: i64) -> impl Iterator<Item = usize> {
    (x - distance..=x + distance).flat_map(move |column| {
        let first = cells.partition_point(|&cell| cell < (column, y - distance));
        (first..cells.len()).take_while(move |&index| cells[index] <= (column, y + distance))
    })
}

/// Whether `a` touches `b` moved by `offset`.
pub(super) fn touch(a: &[Cell], b: &[Cell], offset: Cell) -> bool {
    if a.len() < b.len() {
        return touch(b, a, (-offset.0, -offset.1));
    }
    moved(b, offset).any(|cell| near(a, cell, TOUCH).next().is_some())
}

/// The smallest pieces of which no two touch.
pub(super) fn pieces(cells: &[Cell]) -> Vec<Vec<Cell>> {
    let mut sets = Sets::new(cells.len());
    // Where the cells that touch the current one start, in its own column and the next two.
    let mut starts = [0; TOUCH as usize + 1];
    for (index, &(x, y)) in cells.iter().enumerate() {
        for (column, start) in (x..).zip(&mut starts) {
            while cells.get(*start).is_some_and(|&cell| cell < (column, y - TOUCH)) {
                *start += 1;
            }
            let touching = cells[*start..].iter().take_while(|&&cell| cell <= (column, y + TOUCH));
            for (other, _) in (*start..).zip(touching) {
                sets.join(index, other);
            }
        }
    }
    sets.gather(cells.iter().copied())
}
