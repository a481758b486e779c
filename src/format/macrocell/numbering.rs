//! Gives each distinct square of a view its line number in the file.
//!
//! The walk goes depth first, north-west to south-east, and a square takes its number when it is
//! first complete. So the numbers depend on the cells alone.

use std::array::from_fn;

use crate::format::output::{Hashed, Interner, View, Window};
use crate::kernel::Leaf;
use crate::store::{LEAF_LEVEL, Quad};

/// One line of the file.
pub(super) enum Line {
    /// 8x8 cells, a row to a byte.
    Picture(u64),
    /// The level and the numbers of four children.
    Parent([u32; 5]),
}

/// The lines of a file: a level, then four children or the two halves of a picture.
#[derive(Default)]
pub(super) struct Numbering(Vec<[u32; 5]>);

impl Numbering {
    /// Numbers the square of `level` at the corner of `view`, which shows nothing else.
    pub fn of(view: &View, level: u32) -> Self {
        let mut walk = Walk { one_to_one: view.is_aligned(level), ..Walk::default() };
        match level {
            ..LEAF_LEVEL => _ = walk.sixteens(&view.leaf(view.root())),
            LEAF_LEVEL => _ = walk.leaf(&view.leaf(view.root())),
            _ => walk.tree(view, level),
        }
        walk.lines
    }

    pub fn lines(&self) -> impl DoubleEndedIterator<Item = Line> + ExactSizeIterator {
        self.0.iter().map(|&line| match line {
            [3, upper, lower, ..] => Line::Picture(u64::from(lower) << 32 | u64::from(upper)),
            numbers => Line::Parent(numbers),
        })
    }

    fn add(&mut self, level: u32, [a, b, c, d]: [u32; 4]) -> u32 {
        self.0.push([level, a, b, c, d]);
        self.0.len() as u32
    }
}

/// The line numbers of the squares of one kind that have been seen.
#[derive(Default)]
struct Known<T> {
    keys: Interner<T>,
    numbers: Vec<u32>,
}

impl<T: std::hash::Hash + Eq + Copy> Known<T> {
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

#[derive(Default)]
struct Walk {
    lines: Numbering,
    eights: Known<u64>,
    /// By their upper and lower halves.
    sixteens: Known<(u128, u128)>,
    /// Larger squares, by their children's numbers.
    parents: Known<u128>,
    /// Larger squares, by where their cells come from, so that none is walked twice.
    windows: Known<Quad>,
    /// Whether each window is one node, so that a new window is sure to be a new square.
    one_to_one: bool,
}

/// A square whose quarters are being numbered.
struct Visit {
    quarters: [Window; 4],
    /// Where the square's own number belongs in `windows`.
    slot: Option<usize>,
    children: [u32; 4],
    done: usize,
}

impl Walk {
    /// Keeps its own stack, since a tree can be a million levels deep.
    fn tree(&mut self, view: &View, top: u32) {
        let mut path = vec![self.visit(view, view.root(), top, None)];
        while let Some(depth) = path.len().checked_sub(1) {
            let (level, parent) = (top - depth as u32, &path[depth]);
            let (number, slot) = match parent.quarters.get(parent.done) {
                None => (self.parent(level, parent.children), path.pop().and_then(|it| it.slot)),
                Some(window) if window.is_empty() => (0, None),
                Some(&window) => {
                    let key = window.key().map(|key| self.windows.keys.prepare(key));
                    match key.map_or(Err(None), |key| self.windows.look_up(key).map_err(Some)) {
                        Ok(number) => (number, None),
                        Err(slot) if level - 1 == LEAF_LEVEL => {
                            (self.leaf(&view.leaf(window)), slot)
                        }
                        Err(slot) => {
                            path.push(self.visit(view, window, level - 1, slot));
                            continue;
                        }
                    }
                }
            };
            if let Some(slot) = slot {
                self.windows.numbers[slot] = number;
            }
            if let Some(parent) = path.last_mut() {
                parent.children[parent.done] = number;
                parent.done += 1;
            }
        }
    }

    fn visit(&self, view: &View, window: Window, level: u32, slot: Option<usize>) -> Visit {
        let quarters = view.quarters(window, level);
        for key in quarters.iter().filter_map(|quarter| quarter.key()) {
            self.windows.keys.prepare(key);
        }
        Visit { quarters, slot, children: [0; 4], done: 0 }
    }

    fn leaf(&mut self, leaf: &Leaf) -> u32 {
        let children = self.sixteens(leaf);
        self.parent(LEAF_LEVEL, children)
    }

    /// The numbers of a leaf's quarters.
    fn sixteens(&mut self, leaf: &Leaf) -> [u32; 4] {
        let half = |x: usize, y: usize| {
            let rows: [[u8; 2]; 8] = from_fn(|row| ((leaf.0[y + row] >> x) as u16).to_le_bytes());
            u128::from_le_bytes(from_fn(|byte| rows[byte / 2][byte % 2]))
        };
        let quarters =
            [(0, 0), (16, 0), (0, 16), (16, 16)].map(|(x, y)| (half(x, y), half(x, y + 8)));
        let keys = quarters.map(|quarter| self.sixteens.keys.prepare(quarter));
        let Self { lines, eights, sixteens, .. } = self;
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
                let key = self.parents.keys.prepare(key);
                self.parents.number(key, || self.lines.add(level, children))
            }
        }
    }
}
