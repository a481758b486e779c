//! Cutting the same cells into other squares.
//!
//! A square placed anywhere overlaps at most four squares of its size in a tree. Each of its
//! quadrants then overlaps four of their sixteen children, and so on down to the leaves, where
//! rows are shifted. The offset is the same all over one level, so the four nodes are the
//! whole question, and its answer is remembered.

use num_bigint::BigInt;
use num_traits::One;

use super::Tree;
use super::memo::Memo;
use super::tree::{Offset, checked_level};
use crate::leaf::Leaf;
use crate::store::{Id, Quad, Store, ensure_stack};
use crate::{Point, Result};

impl Tree {
    /// The cells in the square of `level` at `corner`, as a tree with that corner and level.
    pub fn realign(&self, store: &mut Store, corner: &Point, level: u32) -> Result<Self> {
        let level = checked_level(level.into())?;
        let frame = Self { root: Id::EMPTY, level, corner: corner.clone() };
        if self.is_empty() {
            return Ok(frame);
        }
        let mut source = self.clone();
        while source.level < level {
            source.root = store.join([source.root, Id::EMPTY, Id::EMPTY, Id::EMPTY])?;
            source.level += 1;
        }

        let side = BigInt::one() << level;
        let overlapped = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(across, down)| {
            let point = corner + &Point::new(&side * across, &side * down);
            source.offset_of(&point).map_or(Id::EMPTY, |at| source.descend(store, &at, level))
        });
        let (distance, mask) = (corner - &self.corner, side - 1);
        let offset = Offset::new(Point::new(distance.x & &mask, distance.y & &mask));
        let mut window = Window::new(store, offset.expect("masked bits are not negative"));
        Ok(frame.with_root(window.cut(store, overlapped, level)?))
    }

    /// The same cells in a square not much larger than they need. No leaf is cut anew.
    pub fn trim(&self, store: &mut Store) -> Result<Self> {
        let Some(bounds) = self.bounds(store) else { return Ok(Self::default()) };
        let frame = Self::empty_around(&bounds, &self.corner)?;
        if frame.level >= self.level {
            return Ok(self.clone());
        }
        self.realign(store, &frame.corner, frame.level)
    }

    /// Whether exactly the same cells live in both trees.
    pub fn same_cells(&self, store: &mut Store, other: &Self) -> Result<bool> {
        if self.level == other.level && self.corner == other.corner {
            return Ok(self.root == other.root);
        }
        Ok(self.bounds(store) == other.bounds(store)
            && other.realign(store, &self.corner, self.level)?.root == self.root)
    }
}

/// Cuts squares that lie at one offset from the tree's own.
struct Window {
    offset: Offset,
    /// Up to these levels the window's columns, or rows, line up with the tree's.
    aligned: (u64, u64),
    known: Memo<Quad, Id>,
}

impl Window {
    fn new(store: &Store, offset: Offset) -> Self {
        let [x, y] = [&offset.x, &offset.y].map(|n| n.trailing_zeros().unwrap_or(u64::MAX));
        Self { offset, aligned: (x, y), known: Memo::new(store) }
    }

    /// The square that starts at the offset in `quad[0]` and reaches into its neighbours.
    fn cut(&mut self, store: &mut Store, mut quad: Quad, level: u32) -> Result<Id> {
        match (self.aligned.0 >= level.into(), self.aligned.1 >= level.into()) {
            (true, true) => return Ok(quad[0]),
            (true, false) => (quad[1], quad[3]) = (Id::EMPTY, Id::EMPTY),
            (false, true) => (quad[2], quad[3]) = (Id::EMPTY, Id::EMPTY),
            (false, false) => {}
        }
        if quad == [Id::EMPTY; 4] {
            return Ok(Id::EMPTY);
        }
        if let Some(node) = self.known.get(&quad) {
            return Ok(node);
        }
        let node = if level == Leaf::LEVEL {
            let (x, y) = self.offset.within_leaf();
            let leaf = Leaf::window(quad.map(|leaf| store.leaf(leaf)), x, y);
            store.add_leaf(&leaf)?
        } else {
            let sixteen = quad.map(|node| store.children(node));
            let at = |x: usize, y: usize| sixteen[y / 2 * 2 + x / 2][y % 2 * 2 + x % 2];
            let first = self.offset.quadrant(level - 1);
            let mut children = [Id::EMPTY; 4];
            for (quadrant, child) in children.iter_mut().enumerate() {
                let (x, y) = (first % 2 + quadrant % 2, first / 2 + quadrant / 2);
                let overlapped = [at(x, y), at(x + 1, y), at(x, y + 1), at(x + 1, y + 1)];
                *child = ensure_stack(|| self.cut(store, overlapped, level - 1))?;
            }
            store.join(children)?
        };
        self.known.insert(quad, node)
    }
}
