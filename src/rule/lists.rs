//! A rule applied to a small object, held as a list of cells sorted by x, then y.
//!
//! Naming an object takes all its phases, in each orientation in which it still works.

use super::Rule;
use crate::Symmetry;

pub(crate) type Cell = (i64, i64);

pub(crate) fn moved(cells: &[Cell], (dx, dy): Cell) -> impl Iterator<Item = Cell> {
    cells.iter().map(move |&(x, y)| (x + dx, y + dy))
}

/// The move that turns `before` into `after`, if there is one.
pub(crate) fn translation(before: &[Cell], after: &[Cell]) -> Option<Cell> {
    let (from, to) = (before.first()?, after.first()?);
    let by = (to.0 - from.0, to.1 - from.1);
    (before.len() == after.len() && moved(before, by).eq(after.iter().copied())).then_some(by)
}

/// The next generation under a rule without B0.
pub(crate) fn step(rule: &Rule, cells: &[Cell]) -> Vec<Cell> {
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
pub(crate) fn neighbourhood_bit((dx, dy): Cell) -> u16 {
    1 << (4 - 3 * dy - dx)
}

/// The offsets of a 3x3 neighbourhood.
pub(crate) fn neighbourhood() -> impl Iterator<Item = Cell> {
    (-1..=1).flat_map(|dx| (-1..=1).map(move |dy| (dx, dy)))
}

/// The orientations in which an object still works: all eight, unless the rule tells them apart.
pub(crate) fn symmetries(rule: &Rule) -> Vec<Symmetry> {
    let keeps_rule = |symmetry: &Symmetry| {
        (0..512).all(|before| {
            let alive = neighbourhood().filter(|&at| before & neighbourhood_bit(at) != 0);
            let after = alive.map(|(x, y)| neighbourhood_bit(symmetry.map(x, y))).sum();
            rule.next(before) == rule.next(after)
        })
    };
    Symmetry::ALL.into_iter().filter(|symmetry| rule.is_life() || keeps_rule(symmetry)).collect()
}
