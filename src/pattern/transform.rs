//! Rotating or reflecting a square does the same to each quadrant, and swaps their places.

use super::Tree;
use super::memo::Memo;
use super::tree::LEAF_SIDE;
use crate::kernel::Leaf;
use crate::store::{Id, Store, deeper};
use crate::{Point, Result, Symmetry};

impl Tree {
    /// The image of the cells under `symmetry`.
    pub fn transform(&self, store: &mut Store, symmetry: Symmetry) -> Result<Self> {
        if symmetry == Symmetry::Identity {
            return Ok(self.clone());
        }
        let last = &self.square().end() - &Point::new(1, 1);
        let (a, b) = (symmetry.apply(&self.corner), symmetry.apply(&last));
        let root = Moves::of(symmetry).node(store, &mut Memo::new(), self.root)?;
        Ok(Self { root, level: self.level, corner: Point::new(a.x.min(b.x), a.y.min(b.y)) })
    }
}

/// Every symmetry of a square is some of these three moves, in this order.
#[derive(Clone, Copy)]
struct Moves {
    transpose: bool,
    flip_x: bool,
    flip_y: bool,
}

impl Moves {
    fn of(symmetry: Symmetry) -> Self {
        let (x, y) = symmetry.map(1i8, 2);
        Self { transpose: x.abs() == 2, flip_x: x < 0, flip_y: y < 0 }
    }

    fn node(self, store: &mut Store, known: &mut Memo<Id, Id>, node: Id) -> Result<Id> {
        if node.is_empty() {
            return Ok(node);
        }
        if let Some(image) = known.get(&node) {
            return Ok(image);
        }
        let image = if node.is_leaf() {
            let leaf = self.leaf(*store.leaf(node));
            store.add_leaf(&leaf)?
        } else {
            let mut quad = [Id::EMPTY; 4];
            for (quadrant, child) in store.children(node).into_iter().enumerate() {
                quad[self.quadrant(quadrant)] = deeper(|| self.node(store, known, child))?;
            }
            store.join(quad)?
        };
        known.insert(store, node, image)
    }

    fn quadrant(self, quadrant: usize) -> usize {
        let transposed = if self.transpose { [0, 2, 1, 3][quadrant] } else { quadrant };
        transposed ^ usize::from(self.flip_x) ^ (2 * usize::from(self.flip_y))
    }

    fn leaf(self, Leaf(mut rows): Leaf) -> Leaf {
        if self.transpose {
            transpose(&mut rows);
        }
        if self.flip_x {
            rows = rows.map(u32::reverse_bits);
        }
        if self.flip_y {
            rows.reverse();
        }
        Leaf(rows)
    }
}

/// The same recursion on bits: swaps the ne and sw quadrants of blocks of every size.
fn transpose(rows: &mut [u32; LEAF_SIDE]) {
    for half in [16, 8, 4, 2, 1] {
        let western_columns = u32::MAX / ((1 << half) + 1);
        for y in (0..LEAF_SIDE).filter(|y| y & half == 0) {
            let differing = (rows[y] >> half ^ rows[y + half]) & western_columns;
            rows[y] ^= differing << half;
            rows[y + half] ^= differing;
        }
    }
}
