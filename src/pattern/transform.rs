//! Rotating or reflecting a square does the same to each quadrant, and swaps their places.

use super::Tree;
use super::memo::Memo;
use crate::leaf::{AnyLeaf, with_leaf};
use crate::store::{Id, Store, ensure_stack};
use crate::{Point, Result, Symmetry};

impl Tree {
    /// The image of the cells under `symmetry`.
    pub fn transform(&self, store: &mut Store, symmetry: Symmetry) -> Result<Self> {
        if symmetry == Symmetry::Identity {
            return Ok(self.clone());
        }
        let last = &self.square().end() - &Point::new(1, 1);
        let (a, b) = (symmetry.apply(&self.corner), symmetry.apply(&last));
        let known = &mut Memo::new(store);
        let root = Moves::of(symmetry).node(store, known, self.root)?;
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
            with_leaf!(store.kind(), L => store.add_leaf(&self.leaf(*store.leaf_as::<L>(node)))?)
        } else {
            let mut quad = [Id::EMPTY; 4];
            for (quadrant, child) in store.children(node).into_iter().enumerate() {
                quad[self.quadrant(quadrant)] = ensure_stack(|| self.node(store, known, child))?;
            }
            store.join(quad)?
        };
        known.insert(node, image)
    }

    fn quadrant(self, quadrant: usize) -> usize {
        let transposed = if self.transpose { [0, 2, 1, 3][quadrant] } else { quadrant };
        transposed ^ usize::from(self.flip_x) ^ (2 * usize::from(self.flip_y))
    }

    fn leaf<L: AnyLeaf>(self, mut leaf: L) -> L {
        if self.transpose {
            leaf.transpose();
        }
        if self.flip_x {
            leaf.flip_x();
        }
        if self.flip_y {
            leaf.flip_y();
        }
        leaf
    }
}
