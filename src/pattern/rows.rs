//! The live cells in reading order, as runs.
//!
//! A strip of squares splits into an upper and a lower strip of smaller ones, down to a strip of
//! leaves, whose rows are then read across. Equal neighbours stay one entry, so neither a gap
//! nor a solid run costs anything for its length.

use std::ops::Range;

use num_traits::ToPrimitive;

use super::realign::{Overlap, View};
use super::{Pattern, Tree};
use crate::leaf::{AnyLeaf, Leaf, LeafKind, StateLeaf};
use crate::limits::{Budget, Reservation};
use crate::store::StoredLeaf;
use crate::{Error, Rect, Result};

/// One square, repeated over some columns of squares.
type Repeated<T> = (Range<u64>, T);

impl Pattern {
    /// Calls `visit` with the row, the columns and the state of each run of live cells, in reading order.
    ///
    /// Rows and columns count from the corner of `frame`, which holds every live cell and has sides below 2^64.
    /// The strips count against `budget`.
    pub(crate) fn for_each_run<E: From<Error>>(
        &self,
        frame: &Rect,
        budget: &Budget,
        mut visit: impl FnMut(u64, Range<u64>, u8) -> Result<(), E>,
    ) -> Result<(), E> {
        match self.store.kind() {
            LeafKind::Bits => self.for_each_row(frame, budget, |y, leaves, row| {
                read_across(leaves, row, |run| visit(y, run, 1))
            }),
            LeafKind::States => self.for_each_row(frame, budget, |y, leaves, row| {
                read_states_across(leaves, row, |run, state| visit(y, run, state))
            }),
        }
    }

    /// Calls `visit` with each row that has a leaf, its strip of leaves, and which row of those it is.
    fn for_each_row<L: StoredLeaf, E: From<Error>>(
        &self,
        frame: &Rect,
        budget: &Budget,
        mut visit: impl FnMut(u64, &[Repeated<L>], usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let longest = (&frame.width).max(&frame.height).to_u64().unwrap_or(u64::MAX);
        let top = (u64::BITS - longest.leading_zeros()).max(Tree::MIN_LEVEL);
        let view = View::new(&self.store, &self.tree, &frame.corner(), top);
        let (mut memory, mut leaves) =
            (budget.reserve(size_of::<Repeated<Overlap>>())?, Vec::new());
        let mut strips = vec![(top, 0, vec![(0..1, view.root)])];
        while let Some((level, y, strip)) = strips.pop() {
            if level > L::LEVEL && !strip.is_empty() {
                let quarters = |square| view.quarters(&self.store, square, level);
                let [upper, lower] = split(&strip, quarters, &mut memory)?;
                strips.extend([(level - 1, y + (1 << (level - 1)), lower), (level - 1, y, upper)]);
            } else if !strip.is_empty() {
                leaves.clear();
                memory.grow(&mut leaves, strip.len())?;
                let leaf = |square| view.leaf(&self.store, square);
                leaves
                    .extend(strip.iter().map(|(columns, square)| (columns.clone(), leaf(*square))));
                for row in 0..L::SIDE {
                    visit(y + row as u64, &leaves, row)?;
                }
            }
            memory.set(memory.bytes() - strip.capacity() * size_of::<Repeated<Overlap>>());
        }
        Ok(())
    }
}

/// The upper and lower halves of a strip.
fn split(
    strip: &[Repeated<Overlap>],
    quarters: impl Fn(Overlap) -> [Overlap; 4],
    memory: &mut Reservation,
) -> Result<[Vec<Repeated<Overlap>>; 2]> {
    let mut append = |half: &mut Vec<Repeated<Overlap>>, columns: Range<u64>, square: Overlap| {
        match half.last_mut() {
            Some((last, same)) if last.end == columns.start && *same == square => {
                last.end = columns.end
            }
            _ if square.is_empty() => {}
            _ => {
                if half.len() == half.capacity() {
                    memory.grow(half, 2 * strip.len())?;
                }
                half.push((columns, square));
            }
        }
        Ok::<_, Error>(())
    };
    let mut halves = [Vec::new(), Vec::new()];
    for (columns, square) in strip {
        let [nw, ne, sw, se] = quarters(*square);
        for (half, [west, east]) in halves.iter_mut().zip([[nw, ne], [sw, se]]) {
            if west == east {
                append(half, 2 * columns.start..2 * columns.end, west)?;
                continue;
            }
            for column in columns.clone() {
                append(half, 2 * column..2 * column + 1, west)?;
                append(half, 2 * column + 1..2 * column + 2, east)?;
            }
        }
    }
    Ok(halves)
}

/// Calls `visit` with each run in one row of a strip of leaves.
#[inline]
fn read_across<E>(
    leaves: &[Repeated<Leaf>],
    row: usize,
    mut visit: impl FnMut(Range<u64>) -> Result<(), E>,
) -> Result<(), E> {
    // The latest run, which the next leaf may extend.
    let mut run = 0..0;
    for (columns, leaf) in leaves {
        let cells = u64::from(leaf.bit_rows()[row]);
        // A full row is one run, however often it is repeated.
        let merged = match cells {
            0 => continue,
            0xffff_ffff => columns.end - columns.start - 1,
            _ => 0,
        };
        for column in columns.start..columns.end - merged {
            // A bit for each cell that differs from the one on its left.
            let mut edges = cells ^ cells << 1;
            while edges != 0 {
                let start = 32 * column + u64::from(edges.trailing_zeros());
                edges &= edges - 1;
                if start != run.end {
                    if !run.is_empty() {
                        visit(run.clone())?;
                    }
                    run.start = start;
                }
                run.end = 32 * (column + merged) + u64::from(edges.trailing_zeros());
                edges &= edges - 1;
            }
        }
    }
    if run.is_empty() { Ok(()) } else { visit(run) }
}

/// [`read_across`] for leaves with states.
fn read_states_across<E>(
    leaves: &[Repeated<StateLeaf>],
    row: usize,
    mut visit: impl FnMut(Range<u64>, u8) -> Result<(), E>,
) -> Result<(), E> {
    const SIDE: u64 = StateLeaf::SIDE as u64;
    let (mut run, mut state) = (0..0, 0);
    let mut extend = |cells: Range<u64>, next: u8| {
        if (cells.start, next) != (run.end, state) {
            if state != 0 {
                visit(run.clone(), state)?;
            }
            (run.start, state) = (cells.start, next);
        }
        run.end = cells.end;
        Ok(())
    };
    for (columns, leaf) in leaves {
        let cells = leaf.0[row];
        if cells == [cells[0]; StateLeaf::SIDE] {
            extend(
                SIDE * columns.start..(SIDE * (columns.end - 1)).saturating_add(SIDE),
                cells[0],
            )?;
            continue;
        }
        for left in columns.clone().map(|column| SIDE * column) {
            (0..)
                .zip(cells)
                .try_for_each(|(x, state)| extend(left + x..(left + x).saturating_add(1), state))?;
        }
    }
    extend(0..0, 0)
}
