//! The lanes that a square's cells occupy, or come near, across one axis of flight.
//!
//! Across the axes SE, S, SW and W a cell is at u = x - y, x, x + y and y, which flying does not
//! change. A lane is eight values of u, and *every* live cell, those in the rim too, marks each lane
//! within a margin of it. Lanes are kept as ranges, and not modulo a word size, because the many
//! streams of a pattern like Gemini would otherwise seem to share them.

use crate::engine::solver::{BASE_LEVEL, Solver, Stop};
use crate::leaf::Leaf;
use crate::store::{Id, Note, ensure_stack};

/// Above this level lane numbers would overflow, and occupied squares count as sharing a lane.
pub(super) const HIGHEST_LEVEL: u32 = 32;

/// The kind of note that holds a square's lanes.
const LANES: u32 = 2;

const MOST_RANGES: usize = 16;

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
    while ranges.len() > MOST_RANGES {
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

impl Solver<'_> {
    /// Appends the id of the packed lanes of each of `squares` to `lanes`.
    pub(super) fn find_lanes(
        &mut self,
        level: u32,
        axis: usize,
        squares: &[Id],
        lanes: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let notes = self.store.notes();
        let (mut frame, mut unknown) = (self.frames.take(), self.indices.take());
        frame.windows.clear();
        self.quads.clear();
        self.quads.extend(squares.iter().map(|&id| Note::key([id, Id::EMPTY], axis as u32, LANES)));
        self.writer.open_notes(&self.quads, &mut frame.windows, &mut frame.unknown)?;
        unknown.extend(frame.unknown.drain(..).map(|place| frame.windows[place as usize].slot));
        unknown.sort_unstable();
        unknown.dedup();
        for batch in unknown.chunks(32) {
            ensure_stack(|| self.unite_lanes(level, axis, batch))?;
        }
        let found = frame.windows.iter().map(|note| notes.slot(note.slot).get());
        lanes.extend(found.map(|lanes| lanes.expect("it was filled")));
        self.indices.put(unknown);
        self.frames.put(frame);
        Ok(())
    }

    fn unite_lanes(&mut self, level: u32, axis: usize, slots: &[u32]) -> Result<(), Stop> {
        self.poll()?;
        let (store, notes) = (self.store, self.store.notes());
        let (mut children, mut lanes) = (self.ids.take(), self.ids.take());
        children.extend(slots.iter().flat_map(|&slot| store.children(notes.key(slot)[0])));
        if level > BASE_LEVEL {
            self.find_lanes(level - 1, axis, &children, &mut lanes)?;
            std::mem::swap(&mut children, &mut lanes);
            lanes.clear();
        }

        let (right, down, _) = AXES[axis];
        let lanes_in_half = 4 << (level - 1 - Leaf::LEVEL);
        let offsets = [0, right, down, right + down].map(|steps| steps * lanes_in_half);
        let mut ranges = Vec::with_capacity(4 * MOST_RANGES);
        self.leaves.clear();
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
            self.leaves.push(pack(&mut ranges));
        }
        self.writer.add_leaves(&self.leaves, &mut lanes)?;
        for (&slot, &packed) in slots.iter().zip(&lanes) {
            notes.slot(slot).set(packed);
        }
        self.ids.put(lanes);
        self.ids.put(children);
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
                leaf.set(x as usize, y as usize, true);
                let (u, margin) = (right * x + down * y, margin.cast_signed());
                let expected = (u - margin).div_euclid(8)..=(u + margin).div_euclid(8);
                assert!(lanes_of_leaf(&leaf, axis).map(|(lane, _)| lane).eq(expected));
            }
        }
    }
}
