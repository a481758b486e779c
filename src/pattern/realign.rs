//! Cutting the same cells into other squares.
//!
//! Wherever a square lies, it overlaps at most 2x2 of a tree's nodes of its size: its [`Overlap`].
//! Their children make a 4x4 grid in which the square's quarters are again 2x2 each, and one bit of
//! the offset between the two corners says which. So it goes down to the leaves, where rows are
//! shifted. The offset is the same all over one level, so the four nodes decide the square's cells.
//!
//! A [`View`] walks these squares without making any. [`Tree::realign`] makes them.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::Tree;
use super::memo::Memo;
use super::tree::{Offset, checked_level};
use crate::leaf::with_leaf;
use crate::store::{Id, Quad, Store, StoredLeaf, ensure_stack};
use crate::{Point, Result};

impl Tree {
    /// The cells in the square of `level` at `corner`, as a tree with that corner and level.
    pub fn realign(&self, store: &mut Store, corner: &Point, level: u32) -> Result<Self> {
        let level = checked_level(level.into())?;
        let frame = Self { root: Id::EMPTY, level, corner: corner.clone() };
        if self.is_empty() {
            return Ok(frame);
        }
        let view = View::new(store, self, corner, level);
        Ok(frame.with_root(view.build(store, &mut Memo::new(store), view.root, level)?))
    }

    /// The same cells in a square not much larger than they need. No leaf is cut anew.
    pub fn trim(&self, store: &mut Store) -> Result<Self> {
        if self.level == Self::MIN_LEVEL && !self.is_empty() {
            return Ok(self.clone());
        }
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

/// The nodes that one square of a view overlaps: nw, ne, sw, se.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Overlap {
    nodes: Quad,
    /// Which of them is larger than the whole tree and has it in its top-left corner, if any.
    around_root: Option<u8>,
}

impl Overlap {
    const EMPTY: Self = Self { nodes: [Id::EMPTY; 4], around_root: None };

    /// Whether the nodes are empty. If not, the square may still miss all their cells.
    pub fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// What decides the square's cells, unless it is one of the few that cannot recur.
    pub fn key(self) -> Option<Quad> {
        self.around_root.is_none().then_some(self.nodes)
    }
}

/// A tree seen as a quadtree with another corner. Each method takes the tree's store.
pub(crate) struct View {
    tree_root: Id,
    tree_level: u32,
    /// How far the view's corner is right of and below a node's.
    offset: Offset,
    /// The highest level at which the two trees line up, in x and y.
    aligned: [u64; 2],
    pub root: Overlap,
}

impl View {
    /// The view of `tree` whose root is the square of `level` at `corner`.
    pub fn new(store: &Store, tree: &Tree, corner: &Point, level: u32) -> Self {
        let top = level.max(tree.level) + 1;
        let distance = corner - &tree.corner;
        let [(column, x), (row, y)] = [distance.x, distance.y].map(|distance| {
            let whole: BigInt = &distance >> top;
            let rest = distance - (&whole << top);
            ((-whole).to_u8().filter(|&place| place < 2), rest.into_parts().1)
        });
        let around_root = column.zip(row).map(|(column, row)| column + 2 * row);
        let mut view = Self {
            tree_root: tree.root,
            tree_level: tree.level,
            aligned: [&x, &y].map(|offset| offset.trailing_zeros().unwrap_or(u64::MAX)),
            offset: Offset { x, y },
            root: Overlap { around_root, ..Overlap::EMPTY },
        };
        for level in (level.max(store.leaf_level()) + 1..=top).rev() {
            view.root = view.quarters(store, view.root, level)[0];
        }
        view
    }

    /// Whether each square up to `level` is one of the tree's nodes, or holds the whole tree.
    pub fn is_aligned(&self, level: u32) -> bool {
        self.aligned.iter().all(|&aligned| aligned >= level.into())
    }

    /// The quarters of a square of `level`, which is larger than a leaf.
    #[inline]
    pub fn quarters(&self, store: &Store, square: Overlap, level: u32) -> [Overlap; 4] {
        let first = self.offset.quadrant(level - 1);
        let (dx, dy) = (first % 2, first / 2);
        // Where the trees line up, a square does not reach into a second node.
        let [wide, tall] = self.aligned.map(|aligned| aligned < u64::from(level - 1));
        let mut children = square.nodes.map(|node| store.children(node));
        let mut around_root = square.around_root.map(usize::from);
        if let Some(place) = around_root.take_if(|_| level - 1 == self.tree_level) {
            children[place][0] = self.tree_root;
        }
        std::array::from_fn(|quarter| {
            let mut part = Overlap::EMPTY;
            for (place, reached) in [true, wide, tall, wide && tall].into_iter().enumerate() {
                let (x, y) = (dx + quarter % 2 + place % 2, dy + quarter / 2 + place / 2);
                let (node, child) = (x / 2 + 2 * (y / 2), x % 2 + 2 * (y % 2));
                if reached {
                    part.nodes[place] = children[node][child];
                    if around_root == Some(node) && child == 0 {
                        part.around_root = Some(place as u8);
                    }
                }
            }
            part
        })
    }

    /// The cells of a square the size of a leaf.
    #[inline]
    pub fn leaf<L: StoredLeaf>(&self, store: &Store, square: Overlap) -> L {
        let (x, y) = self.offset.within(L::LEVEL);
        L::window(square.nodes.map(|node| store.leaf_as(node)), x, y)
    }

    /// Adds a square of the view to the store.
    fn build(
        &self,
        store: &mut Store,
        built: &mut Memo<Quad, Id>,
        square: Overlap,
        level: u32,
    ) -> Result<Id> {
        if let Some(nodes) = square.key() {
            if square.is_empty() || self.is_aligned(level) {
                return Ok(nodes[0]);
            }
            if let Some(node) = built.get(&nodes) {
                return Ok(node);
            }
        }
        let node = if level == store.leaf_level() {
            with_leaf!(store.kind(), L => store.add_leaf(&self.leaf::<L>(store, square))?)
        } else {
            let mut children = [Id::EMPTY; 4];
            for (child, quarter) in children.iter_mut().zip(self.quarters(store, square, level)) {
                *child = ensure_stack(|| self.build(store, built, quarter, level - 1))?;
            }
            store.join(children)?
        };
        square.key().map_or(Ok(node), |nodes| built.insert(nodes, node))
    }
}
