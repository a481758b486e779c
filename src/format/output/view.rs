//! A pattern seen as a quadtree with any corner we like, without building that tree.
//!
//! Wherever a square lies, it overlaps at most 2x2 of the pattern's own nodes of its size: its
//! [`Window`]. Their children make a 4x4 grid in which the square's four quarters are again 2x2
//! each, and one bit of the offset between the two corners says which.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::leaf::Leaf;
use crate::store::{Id, Quad, Store};
use crate::{Pattern, Point};

/// The nodes that one square of the view overlaps: nw, ne, sw, se.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::format) struct Window {
    nodes: Quad,
    /// Which of them is larger than the whole tree and has it in its top-left corner, if any.
    around_root: Option<u8>,
}

impl Window {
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

pub(in crate::format) struct View<'a> {
    store: &'a Store,
    tree_root: Id,
    tree_level: u32,
    /// How far the view's corner is right of and below a node's, in x and y.
    offset: [BigUint; 2],
    /// The highest level at which the two trees line up, in x and y.
    aligned: [u64; 2],
    root: Window,
}

impl<'a> View<'a> {
    /// The view whose root is the square of `level` at `corner`.
    pub fn new(pattern: &'a Pattern, corner: &Point, level: u32) -> Self {
        let tree = &pattern.tree;
        let top = level.max(tree.level) + 1;
        let distance = corner - &tree.corner;
        let [(column, x), (row, y)] = [distance.x, distance.y].map(|distance| {
            let whole: BigInt = &distance >> top;
            let rest = distance - (&whole << top);
            ((-whole).to_u8().filter(|&place| place < 2), rest.into_parts().1)
        });
        let around_root = column.zip(row).map(|(column, row)| column + 2 * row);
        let mut view = Self {
            store: &pattern.store,
            tree_root: tree.root,
            tree_level: tree.level,
            aligned: [&x, &y].map(|offset| offset.trailing_zeros().unwrap_or(u64::MAX)),
            offset: [x, y],
            root: Window { around_root, ..Window::EMPTY },
        };
        for level in (level.max(Leaf::LEVEL) + 1..=top).rev() {
            view.root = view.quarters(view.root, level)[0];
        }
        view
    }

    /// Whether each square that is smaller than one of `level` is exactly one of the tree's nodes,
    /// or holds the whole tree.
    pub fn is_aligned(&self, level: u32) -> bool {
        self.aligned.iter().all(|&aligned| aligned >= u64::from(level - 1).max(Leaf::LEVEL.into()))
    }

    pub fn root(&self) -> Window {
        self.root
    }

    /// The windows of the quarters of a square of `level`, which is larger than a leaf.
    #[inline]
    pub fn quarters(&self, window: Window, level: u32) -> [Window; 4] {
        let below = u64::from(level - 1);
        let [dx, dy] = [0, 1].map(|axis| usize::from(self.offset[axis].bit(below)));
        // Where the trees line up, a square does not reach into a second node.
        let [wide, tall] = self.aligned.map(|aligned| aligned < below);
        let mut children = window.nodes.map(|node| self.store.children(node));
        let mut around_root = window.around_root.map(usize::from);
        if let Some(place) = around_root.take_if(|_| level - 1 == self.tree_level) {
            children[place][0] = self.tree_root;
        }
        std::array::from_fn(|quarter| {
            let mut part = Window::EMPTY;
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
    pub fn leaf(&self, window: Window) -> Leaf {
        let [dx, dy] =
            [0, 1].map(|axis| self.offset[axis].iter_u32_digits().next().unwrap_or(0) % 32);
        Leaf::window(window.nodes.map(|node| self.store.leaf(node)), dx as usize, dy as usize)
    }
}
