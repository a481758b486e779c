//! The lanes that a square's cells occupy, or come near, across one axis of state.
//!
//! Across the axes SE, S, SW and W a cell is at u = x - y, x, x + y and y, which flying does not
//! change. A lane is eight values of u, and *every* live cell, those in the rim too, marks each lane
//! within a margin of it. Lanes are kept as ranges, and not modulo a word size, because the many
//! streams of a pattern like Gemini would otherwise seem to share them.

use crate::engine::hashlife::solver::{BASE_LEVEL, Query, Solver, SolverPool, Stop};
use crate::leaf::Leaf;
use crate::store::{Id, MemoId, MemoKey, MemoKind};

/// Above this level lane numbers would overflow, and occupied squares count as sharing a lane.
pub(super) const HIGHEST_LEVEL: u32 = 32;

const MAX_RANGES: usize = 16;

/// What a step to the right and a step down add to u, and the margin, for each axis.
const AXES: [(i32, i32, u32); 4] = [(1, -1, 8), (1, 0, 4), (1, 1, 8), (0, 1, 4)];

/// From a first lane up to, but not including, a last.
type Range = (i32, i32);

/// A list of ranges is as large as a leaf, so it is packed into one: the store then shares equal
/// lists, counts their memory and collects them. An empty range ends the list.
fn unpack(packed: &Leaf) -> impl Iterator<Item = Range> {
    let ranges = packed.bit_rows().as_chunks().0.iter();
    ranges
        .map(|[start, end]| (start.cast_signed(), end.cast_signed()))
        .take_while(|(start, end)| start < end)
}

/// Unites `ranges`, closing the smallest gaps if there are too many. That only adds lanes.
fn pack(ranges: &mut Vec<Range>) -> Leaf {
    ranges.sort_unstable();
    ranges.dedup_by(|later, earlier| {
        let touch = later.0 <= earlier.1;
        if touch {
            earlier.1 = earlier.1.max(later.1);
        }
        touch
    });
    while ranges.len() > MAX_RANGES {
        let gap_before = |&i: &usize| ranges[i].0.abs_diff(ranges[i - 1].1);
        let closest = (1..ranges.len()).min_by_key(gap_before).expect("there are several ranges");
        ranges[closest - 1].1 = ranges.remove(closest).1;
    }
    let mut packed = Leaf::EMPTY;
    for (words, (start, end)) in
        packed.bit_rows_mut().as_chunks_mut().0.iter_mut().zip(ranges.drain(..))
    {
        *words = [start.cast_unsigned(), end.cast_unsigned()];
    }
    packed
}

pub(super) fn are_disjoint(a: &Leaf, b: &Leaf) -> bool {
    let mut others = unpack(b).peekable();
    unpack(a).all(|(start, end)| {
        while others.next_if(|other| other.1 <= start).is_some() {}
        others.peek().is_none_or(|other| end <= other.0)
    })
}

fn lanes_of_leaf(leaf: &Leaf, axis: usize) -> impl Iterator<Item = Range> {
    let (right, down, margin) = AXES[axis];
    // Bit n of `cells` stands for u = n, or for u = n - 32 where u falls downward.
    let slant = |cells: u64, &row: &u32| cells << 1 | u64::from(row);
    let (cells, first_lane) = match (right, down) {
        (0, _) => (
            leaf.bit_rows().iter().rev().fold(0, |cells, &row| slant(cells, &u32::from(row != 0))),
            0,
        ),
        (_, 0) => (leaf.bit_rows().iter().fold(0, |cells, row| cells | row).into(), 0),
        (_, 1) => (leaf.bit_rows().iter().rev().fold(0, slant), 0),
        _ => (leaf.bit_rows().iter().fold(0, slant) << 1, -4),
    };
    // A margin is at most a lane, so a cell is near the lanes at its two ends, and its own.
    let cells = u128::from(cells) << 8;
    let near = cells << margin | cells | cells >> margin;
    let lanes = (first_lane - 1..).zip(near.to_le_bytes()).take(10);
    lanes.filter(|&(_, cells)| cells != 0).map(|(lane, _)| (lane, lane + 1))
}

/// Appends the id of the packed lanes of each of `squares` to `lanes`.
pub(super) fn find(
    solver: &mut Solver<'_>,
    level: u32,
    axis: usize,
    squares: &[Id],
    lanes: &mut Vec<Id>,
) -> Result<(), Stop> {
    let key = |&square| MemoKey::new(MemoKind::Lanes, [square, Id::EMPTY], axis as u32);
    solver.keys.extend(squares.iter().map(key));
    let mut frame = solver.recall_keys()?;
    solver.resolve(None, Lanes { level, axis }, &mut frame)?;
    lanes.extend(frame.windows.iter().map(|window| window.result));
    solver.recycle(frame);
    Ok(())
}

#[derive(Clone, Copy)]
struct Lanes {
    level: u32,
    axis: usize,
}

impl Query for Lanes {
    type Entry = MemoId;

    fn level(self) -> u32 {
        self.level
    }

    fn compute<'a>(
        self,
        solver: &mut Solver<'a>,
        _: Option<&SolverPool<'a>>,
        entries: &[MemoId],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (Self { level, axis }, store) = (self, solver.store);
        let (mut children, mut lanes) = (solver.ids.take_empty(), solver.ids.take_empty());
        children.extend(entries.iter().flat_map(|entry| store.children(entry.squares(store)[0])));
        if level > BASE_LEVEL {
            find(solver, level - 1, axis, &children, &mut lanes)?;
            std::mem::swap(&mut children, &mut lanes);
        }

        let (right, down, _) = AXES[axis];
        let lanes_in_half = 4 << (level - 1 - Leaf::LEVEL);
        let offsets = [0, right, down, right + down].map(|steps| steps * lanes_in_half);
        let mut ranges = Vec::with_capacity(4 * MAX_RANGES);
        solver.leaves.clear();
        for quarters in children.chunks(4) {
            for (&quarter, offset) in quarters.iter().zip(offsets).filter(|(id, _)| !id.is_empty())
            {
                let moved = |(start, end)| (start + offset, end + offset);
                if level == BASE_LEVEL {
                    ranges.extend(lanes_of_leaf(store.leaf(quarter), axis).map(moved));
                } else {
                    ranges.extend(unpack(store.leaf(quarter)).map(moved));
                }
            }
            solver.leaves.push(pack(&mut ranges));
        }
        solver.writer.add_leaves(&solver.leaves, results)?;
        solver.ids.put(lanes);
        solver.ids.put(children);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cell_marks_exactly_the_lanes_within_its_margin() {
        for (axis, (right, down, margin)) in AXES.into_iter().enumerate() {
            for (x, y) in (0..32).flat_map(|x| (0..32).map(move |y| (x, y))) {
                let mut leaf = Leaf::EMPTY;
                crate::leaf::AnyLeaf::set_state(&mut leaf, x as usize, y as usize, 1);
                let (u, margin) = (right * x + down * y, margin.cast_signed());
                let expected = (u - margin).div_euclid(8)..=(u + margin).div_euclid(8);
                assert!(lanes_of_leaf(&leaf, axis).map(|(lane, _)| lane).eq(expected));
            }
        }
    }
}
