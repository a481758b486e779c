//! Gives each distinct square of a view its line number in the file.
//!
//! The walk goes depth first, north-west to south-east, and a square takes its number when it is
//! first complete. So the numbers depend on the cells alone.
//!
//! Where little repeats, the tables of squares seen are several times the size of the pattern. When
//! they outgrow their room they are emptied, and a square that comes again gets a second line,
//! which the format allows. Only large squares are never forgotten: walking those again would
//! cost their area, which has no bound.

use std::array::from_fn;

use crate::format::output::{Hashed, Interner, Result, View, Window};
use crate::format::{Format, WriteError};
use crate::leaf::Leaf;
use crate::store::Quad;

/// The level of the largest squares that may be forgotten.
const LARGEST_FORGOTTEN: u32 = Leaf::LEVEL + 2;
/// About how many lines are handed over at a time.
const BATCH: usize = 1 << 10;

/// One line of the file: a level, then four children or the two halves of a picture.
#[derive(Clone, Copy)]
pub(super) struct Line(pub [u32; 5]);

impl Line {
    /// The 8x8 cells, a row to a byte, if this line is a picture.
    pub fn picture(self) -> Option<u64> {
        let [level, upper, lower, ..] = self.0;
        (level == 3).then_some(u64::from(lower) << 32 | u64::from(upper))
    }
}

/// Hands `take` the lines for the square of `level` at the corner of `view`, which shows nothing
/// else. The tables take about `room` bytes at most, and the same room gives the same lines.
pub(super) fn for_each_batch(
    view: &View,
    level: u32,
    room: usize,
    mut take: impl FnMut(&[Line]) -> Result<()>,
) -> Result<()> {
    let mut walk = Walk { one_to_one: view.is_aligned(level), room, ..Walk::default() };
    match level {
        ..Leaf::LEVEL => _ = walk.sixteens(&view.leaf(view.root())),
        Leaf::LEVEL => _ = walk.leaf(&view.leaf(view.root())),
        _ => walk.tree(view, level, &mut take)?,
    }
    take(&walk.lines.batch)
}

#[derive(Default)]
struct Lines {
    count: u32,
    batch: Vec<Line>,
}

impl Lines {
    fn add(&mut self, level: u32, [a, b, c, d]: [u32; 4]) -> u32 {
        self.batch.push(Line([level, a, b, c, d]));
        self.count += 1;
        self.count
    }

    fn hand_over(&mut self, take: &mut impl FnMut(&[Line]) -> Result<()>) -> Result<()> {
        if self.count > u32::MAX - 2 * BATCH as u32 {
            return Err(WriteError::unfit(Format::Macrocell, "it would take 2^32 lines or more"));
        }
        take(&self.batch)?;
        self.batch.clear();
        Ok(())
    }
}

/// The line numbers of the squares of one kind that have been seen.
#[derive(Default)]
struct Known<T> {
    keys: Interner<T>,
    numbers: Vec<u32>,
}

impl<T: std::hash::Hash + Eq + Copy> Known<T> {
    fn bytes(&self) -> usize {
        self.keys.bytes() + size_of_val(&self.numbers[..])
    }

    /// The square's number, or else the slot in `numbers` where it belongs.
    #[inline]
    fn look_up(&mut self, key: Hashed<T>) -> Result<u32, usize> {
        let (slot, is_new) = self.keys.intern(key);
        if is_new {
            self.numbers.push(0);
            return Err(slot);
        }
        Ok(self.numbers[slot])
    }

    #[inline]
    fn number(&mut self, key: Hashed<T>, make: impl FnOnce() -> u32) -> u32 {
        self.look_up(key).unwrap_or_else(|slot| {
            self.numbers[slot] = make();
            self.numbers[slot]
        })
    }
}

/// What is known of the squares that may be forgotten.
#[derive(Default)]
struct Recent {
    eights: Known<u64>,
    /// By their upper and lower halves.
    sixteens: Known<(u128, u128)>,
    /// Larger squares, by their children's numbers.
    parents: Known<u128>,
    /// Larger squares, by where their cells come from, so that none is walked twice.
    windows: Known<Quad>,
}

impl Recent {
    fn bytes(&self) -> usize {
        self.eights.bytes() + self.sixteens.bytes() + self.parents.bytes() + self.windows.bytes()
    }
}

#[derive(Default)]
struct Walk {
    lines: Lines,
    recent: Recent,
    large_windows: Known<Quad>,
    room: usize,
    /// Whether each window is one node, so that a new window is sure to be a new square.
    one_to_one: bool,
}

/// A square whose quarters are being numbered.
struct Visit {
    level: u32,
    quarters: [Window; 4],
    /// Where the square's own number belongs among the windows.
    slot: Option<usize>,
    children: [u32; 4],
    done: usize,
}

impl Walk {
    /// Keeps its own stack, since a tree can be a million levels deep.
    fn tree(
        &mut self,
        view: &View,
        top: u32,
        take: &mut impl FnMut(&[Line]) -> Result<()>,
    ) -> Result<()> {
        let mut path = vec![self.visit(view, view.root(), top, None)];
        while let Some(parent) = path.last() {
            let next = parent.quarters.get(parent.done).copied();
            let level = parent.level - u32::from(next.is_some());
            let (number, slot) = match next {
                None => (self.parent(level, parent.children), path.pop().and_then(|it| it.slot)),
                Some(window) if window.is_empty() => (0, None),
                Some(window) => match self.look_up(window, level) {
                    Ok(number) => (number, None),
                    Err(slot) if level == Leaf::LEVEL => (self.leaf(&view.leaf(window)), slot),
                    Err(slot) => {
                        path.push(self.visit(view, window, level, slot));
                        continue;
                    }
                },
            };
            if let Some(slot) = slot {
                self.windows(level).numbers[slot] = number;
            }
            if let Some(parent) = path.last_mut() {
                parent.children[parent.done] = number;
                parent.done += 1;
            }
            if self.lines.batch.len() >= BATCH {
                self.lines.hand_over(take)?;
                self.keep_within_room(&mut path);
            }
        }
        Ok(())
    }

    fn keep_within_room(&mut self, path: &mut [Visit]) {
        // Half is left for the tables to grow into. A little is used even if there is none.
        let share = self.room.saturating_sub(self.large_windows.bytes()).max(self.room / 4) / 2;
        if self.recent.bytes() > share {
            self.recent = Recent::default();
            let small = path.iter_mut().rev().take_while(|visit| visit.level <= LARGEST_FORGOTTEN);
            small.for_each(|visit| visit.slot = None);
        }
    }

    fn windows(&mut self, level: u32) -> &mut Known<Quad> {
        if level > LARGEST_FORGOTTEN { &mut self.large_windows } else { &mut self.recent.windows }
    }

    /// The number of a window's square, or else where it belongs, if it is to be remembered.
    #[inline]
    fn look_up(&mut self, window: Window, level: u32) -> Result<u32, Option<usize>> {
        let known = self.windows(level);
        known.look_up(known.keys.prepare(window.key().ok_or(None)?)).map_err(Some)
    }

    fn visit(&mut self, view: &View, window: Window, level: u32, slot: Option<usize>) -> Visit {
        let quarters = view.quarters(window, level);
        for key in quarters.iter().filter_map(|quarter| quarter.key()) {
            self.windows(level - 1).keys.prepare(key);
        }
        Visit { level, quarters, slot, children: [0; 4], done: 0 }
    }

    fn leaf(&mut self, leaf: &Leaf) -> u32 {
        let children = self.sixteens(leaf);
        self.parent(Leaf::LEVEL, children)
    }

    /// The numbers of a leaf's quarters.
    fn sixteens(&mut self, leaf: &Leaf) -> [u32; 4] {
        let half = |x: usize, y: usize| {
            let rows: [[u8; 2]; 8] =
                from_fn(|row| ((leaf.bit_rows()[y + row] >> x) as u16).to_le_bytes());
            u128::from_le_bytes(from_fn(|byte| rows[byte / 2][byte % 2]))
        };
        let quarters =
            [(0, 0), (16, 0), (0, 16), (16, 16)].map(|(x, y)| (half(x, y), half(x, y + 8)));
        let Self { lines, recent: Recent { eights, sixteens, .. }, .. } = self;
        let keys = quarters.map(|quarter| sixteens.keys.prepare(quarter));
        from_fn(|i| match quarters[i] {
            (0, 0) => 0,
            (upper, lower) => sixteens.number(keys[i], || {
                let side = |half: u128, side| {
                    u64::from_le_bytes(from_fn(|row| half.to_le_bytes()[2 * row + side]))
                };
                let parts = [side(upper, 0), side(upper, 1), side(lower, 0), side(lower, 1)];
                let keys = parts.map(|cells| eights.keys.prepare(cells));
                let children = from_fn(|j| match parts[j] {
                    0 => 0,
                    cells => eights.number(keys[j], || {
                        lines.add(3, [cells as u32, (cells >> 32) as u32, 0, 0])
                    }),
                });
                lines.add(4, children)
            }),
        })
    }

    fn parent(&mut self, level: u32, children: [u32; 4]) -> u32 {
        match children.iter().fold(0, |key, &child| key << 32 | u128::from(child)) {
            0 => 0,
            _ if self.one_to_one => self.lines.add(level, children),
            key => {
                let key = self.recent.parents.keys.prepare(key);
                self.recent.parents.number(key, || self.lines.add(level, children))
            }
        }
    }
}
