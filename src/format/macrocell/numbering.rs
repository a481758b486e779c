//! Gives each distinct square of a view its line number in the file.
//!
//! The walk goes depth first, north-west to south-east, and a square takes its number when it is
//! first complete. So the numbers depend on the cells alone.

use crate::format::output::{Interner, View, Window};
use crate::kernel::Leaf;
use crate::store::{LEAF_LEVEL, Quad};

/// One line of the file.
pub(super) enum Line {
    /// 8x8 cells, a row to a byte.
    Picture(u64),
    /// The level and the numbers of four children.
    Parent([u32; 5]),
}

/// Marks an entry as a picture: no node has this number.
const PICTURE: u32 = u32::MAX;

#[derive(Default)]
pub(super) struct Numbering {
    /// A parent's children, or a picture's two halves and `PICTURE`.
    entries: Interner<[u32; 4]>,
    levels: Vec<u32>,
}

impl Numbering {
    /// Numbers the square of `level` at the corner of `view`, which shows nothing else.
    pub fn of(view: &View, level: u32) -> Self {
        let mut numbering = Self::default();
        match level {
            ..LEAF_LEVEL => _ = numbering.sixteen(&view.leaf(view.root()), 0),
            LEAF_LEVEL => _ = numbering.leaf(&view.leaf(view.root())),
            _ => numbering.walk(view, level),
        }
        numbering
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line> + ExactSizeIterator {
        self.entries.items().iter().zip(&self.levels).map(|(&entry, &level)| match entry {
            [upper, lower, PICTURE, _] => Line::Picture(u64::from(lower) << 32 | u64::from(upper)),
            [nw, ne, sw, se] => Line::Parent([level, nw, ne, sw, se]),
        })
    }

    /// Keeps its own stack, since a tree can be a million levels deep.
    fn walk(&mut self, view: &View, top: u32) {
        let mut known = Known::default();
        let visit = |window, level, slot| Visit {
            quarters: view.quarters(window, level),
            slot,
            children: [0; 4],
            done: 0,
        };
        let mut path = vec![visit(view.root(), top, None)];
        while let Some(depth) = path.len().checked_sub(1) {
            let (level, parent) = (top - depth as u32, &path[depth]);
            let number = match parent.quarters.get(parent.done) {
                None => {
                    let number = self.parent(level, parent.children);
                    known.record(path.pop().and_then(|parent| parent.slot), number)
                }
                Some(&window) => match known.look_up(window) {
                    Ok(number) => number,
                    Err(slot) if level - 1 == LEAF_LEVEL => {
                        known.record(slot, self.leaf(&view.leaf(window)))
                    }
                    Err(slot) => {
                        path.push(visit(window, level - 1, slot));
                        continue;
                    }
                },
            };
            if let Some(parent) = path.last_mut() {
                parent.children[parent.done] = number;
                parent.done += 1;
            }
        }
    }

    fn leaf(&mut self, leaf: &Leaf) -> u32 {
        let children = [0, 1, 2, 3].map(|quarter| self.sixteen(leaf, quarter));
        self.parent(LEAF_LEVEL, children)
    }

    fn sixteen(&mut self, leaf: &Leaf, quarter: usize) -> u32 {
        let children = [0, 1, 2, 3].map(|part| {
            let [x, y] = [0, 1].map(|bit| 16 * (quarter >> bit & 1) + 8 * (part >> bit & 1));
            let cells = u64::from_le_bytes(std::array::from_fn(|row| (leaf.0[y + row] >> x) as u8));
            if cells == 0 {
                0
            } else {
                self.add(3, [cells as u32, (cells >> 32) as u32, PICTURE, 0])
            }
        });
        self.parent(4, children)
    }

    fn parent(&mut self, level: u32, children: [u32; 4]) -> u32 {
        if children == [0; 4] { 0 } else { self.add(level, children) }
    }

    fn add(&mut self, level: u32, entry: [u32; 4]) -> u32 {
        let (index, is_new) = self.entries.intern(entry);
        if is_new {
            self.levels.push(level);
        }
        index + 1
    }
}

/// A square whose quarters are being numbered.
struct Visit {
    quarters: [Window; 4],
    /// Where [`Known`] wants the square's own number.
    slot: Option<u32>,
    children: [u32; 4],
    done: usize,
}

/// The numbers of the windows already seen, so that none is walked twice.
#[derive(Default)]
struct Known {
    windows: Interner<Quad>,
    numbers: Vec<u32>,
}

impl Known {
    /// The window's number, or else the slot for it.
    fn look_up(&mut self, window: Window) -> Result<u32, Option<u32>> {
        if window.is_empty() {
            return Ok(0);
        }
        match self.windows.intern(window.key().ok_or(None)?) {
            (slot, false) => Ok(self.numbers[slot as usize]),
            (slot, true) => {
                self.numbers.push(0);
                Err(Some(slot))
            }
        }
    }

    fn record(&mut self, slot: Option<u32>, number: u32) -> u32 {
        if let Some(slot) = slot {
            self.numbers[slot as usize] = number;
        }
        number
    }
}
