//! Small objects as sorted lists of cells.
//!
//! The proofs look at many objects of a few cells, one generation at a time. For that a list of
//! machine words is quicker than a tree. Every list here is sorted by x, then y.

use super::sets::Sets;
use crate::Rule;

pub(super) type Cell = (i64, i64);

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

pub(super) fn moved(cells: &[Cell], (dx, dy): Cell) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |&(x, y)| (x + dx, y + dy))
}

/// The same shape with its first cell at (0,0).
pub(super) fn normalized(cells: &[Cell]) -> Vec<Cell> {
    let (x, y) = cells.first().copied().unwrap_or_default();
    moved(cells, (-x, -y)).collect()
}

/// The move that turns `before` into `after`, if there is one.
pub(super) fn translation(before: &[Cell], after: &[Cell]) -> Option<Cell> {
    let (from, to) = (before.first()?, after.first()?);
    let by = (to.0 - from.0, to.1 - from.1);
    (before.len() == after.len() && moved(before, by).eq(after.iter().copied())).then_some(by)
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

/// The next generation under a rule without B0.
pub(super) fn step(rule: &Rule, cells: &[Cell]) -> Vec<Cell> {
    let mut next = Vec::with_capacity(cells.len() + cells.len() / 2);
    let (mut rest, mut x) = (cells, i64::MIN);
    while let Some(&(leftmost, _)) = rest.first() {
        x = (x + 1).max(leftmost - 1);
        let mut unread = rest;
        let columns = [x - 1, x, x + 1].map(|column| {
            let length = unread.iter().take_while(|cell| cell.0 == column).count();
            let (own, later) = unread.split_at(length);
            unread = later;
            own
        });
        rest = &rest[columns[0].len()..];
        step_column(rule, columns, |y| next.push((x, y)));
    }
    next
}

/// Slides a 3x3 window down three columns, skipping empty stretches, and reports the rows in which
/// the middle column will be alive.
fn step_column(rule: &Rule, mut columns: [&[Cell]; 3], mut alive: impl FnMut(i64)) {
    let (mut window, mut bottom) = (0_u16, 0);
    loop {
        window = (window & 0o77) << 3;
        bottom += 1;
        if window == 0 {
            let tops = columns.iter().filter_map(|column| column.first());
            let Some(top) = tops.map(|cell| cell.1).min() else { return };
            bottom = top;
        }
        for (column, bit) in columns.iter_mut().zip([4, 2, 1]) {
            if column.first().is_some_and(|cell| cell.1 == bottom) {
                window |= bit;
                *column = &column[1..];
            }
        }
        if rule.next(window) {
            alive(bottom - 1);
        }
    }
}

/// The bit of the cell at this offset from the centre of a neighbourhood, as [`Rule::next`] has it.
pub(super) fn neighbourhood_bit((dx, dy): Cell) -> u16 {
    1 << (4 - 3 * dy - dx)
}

/// The offsets of a 3x3 neighbourhood.
pub(super) fn neighbourhood() -> impl Iterator<Item = Cell> {
    (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)))
}
