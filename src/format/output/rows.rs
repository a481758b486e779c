//! The live cells in reading order, as runs.
//!
//! A strip of squares splits into an upper and a lower strip of smaller ones, down to a strip of
//! leaves, whose 32 rows are then read across. Equal neighbours stay one entry, so neither a gap
//! nor a solid run costs anything for its length.

use std::ops::Range;

use num_traits::ToPrimitive;

use super::{View, Window};
use crate::leaf::Leaf;
use crate::{Pattern, Rect};

/// The columns of some adjacent live cells, counted from the left of the frame.
type Run = Range<u64>;

/// One square, repeated over some columns of squares.
type Span<T> = (Range<u64>, T);

/// Calls `visit` with the number and the runs of each row that has live cells, from the top.
///
/// `frame` holds every live cell, and its sides are below 2^64. Gives up with `Ok(false)` once it
/// has handled more than `effort` squares and runs.
pub(in crate::format) fn for_each_row<E>(
    pattern: &Pattern,
    frame: &Rect,
    effort: u64,
    mut visit: impl FnMut(u64, &[Run]) -> Result<(), E>,
) -> Result<bool, E> {
    let longest = (&frame.width).max(&frame.height).to_u64().unwrap_or(u64::MAX);
    let top = (u64::BITS - longest.leading_zeros()).max(Leaf::LEVEL);
    let view = View::new(pattern, &frame.corner(), top);
    let mut effort = Effort(effort);
    let (mut leaves, mut runs) = (Vec::new(), Vec::new());
    let mut strips = vec![(top, 0, vec![(0..1, view.root())])];
    while let Some((level, y, strip)) = strips.pop() {
        if level > Leaf::LEVEL {
            let Some([upper, lower]) = split(&view, &strip, level, &mut effort) else {
                return Ok(false);
            };
            let halves = [(level - 1, y + (1 << (level - 1)), lower), (level - 1, y, upper)];
            strips.extend(halves.into_iter().filter(|(_, _, strip)| !strip.is_empty()));
            continue;
        }
        leaves.clear();
        leaves.extend(strip.into_iter().map(|(columns, window)| (columns, view.leaf(window))));
        for row in 0..32 {
            if read_across(&leaves, row, &mut runs, &mut effort).is_none() {
                return Ok(false);
            }
            if !runs.is_empty() {
                visit(y + row as u64, &runs)?;
            }
        }
    }
    Ok(true)
}

struct Effort(u64);

impl Effort {
    fn spend(&mut self, amount: u64) -> Option<()> {
        self.0 = self.0.checked_sub(amount)?;
        Some(())
    }
}

/// The upper and lower halves of a strip.
fn split(
    view: &View,
    strip: &[Span<Window>],
    level: u32,
    effort: &mut Effort,
) -> Option<[Vec<Span<Window>>; 2]> {
    let mut halves = [Vec::new(), Vec::new()];
    for (columns, window) in strip {
        let [nw, ne, sw, se] = view.quarters(*window, level);
        for (half, [west, east]) in halves.iter_mut().zip([[nw, ne], [sw, se]]) {
            if west == east {
                effort.spend(1)?;
                append(half, 2 * columns.start..2 * columns.end, west);
                continue;
            }
            effort.spend(columns.end - columns.start)?;
            for column in columns.clone() {
                append(half, 2 * column..2 * column + 1, west);
                append(half, 2 * column + 1..2 * column + 2, east);
            }
        }
    }
    Some(halves)
}

fn append(strip: &mut Vec<Span<Window>>, columns: Range<u64>, window: Window) {
    match strip.last_mut() {
        Some((last, same)) if last.end == columns.start && *same == window => {
            last.end = columns.end
        }
        _ if window.is_empty() => {}
        _ => strip.push((columns, window)),
    }
}

/// Fills `runs` with one row of a strip of leaves.
fn read_across(
    leaves: &[Span<Leaf>],
    row: usize,
    runs: &mut Vec<Run>,
    effort: &mut Effort,
) -> Option<()> {
    runs.clear();
    let mut add = |run: Run| match runs.last_mut() {
        Some(last) if last.end == run.start => last.end = run.end,
        _ => runs.push(run),
    };
    for (columns, leaf) in leaves {
        match leaf.bit_rows()[row] {
            0 => {}
            u32::MAX => add(32 * columns.start..32 * columns.end),
            cells => {
                effort.spend(columns.end - columns.start)?;
                for column in columns.clone() {
                    // A bit for each cell that differs from the one on its left.
                    let mut edges = u64::from(cells) ^ u64::from(cells) << 1;
                    let mut next_edge = || {
                        let x =
                            (edges != 0).then(|| 32 * column + u64::from(edges.trailing_zeros()));
                        edges &= edges.wrapping_sub(1);
                        x
                    };
                    while let Some((start, end)) = next_edge().zip(next_edge()) {
                        add(start..end);
                    }
                }
            }
        }
    }
    effort.spend(runs.len() as u64)
}
