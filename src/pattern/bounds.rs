//! The bounding box, found from the top down, one bit of each edge at a time.
//!
//! Of the nodes that may hold the leftmost cell, take the western children if any of them has
//! a cell, or else the eastern ones. That choice is the next bit of the left edge. Only nodes
//! along the four edges are ever visited.

use num_bigint::BigUint;

use super::Tree;
use crate::leaf::{AnyLeaf, Edge, with_leaf};
use crate::store::{Id, Store};
use crate::{Point, Rect};

/// The two quadrants along an edge, and the other two.
fn near_and_far(edge: Edge) -> ([usize; 2], [usize; 2]) {
    match edge {
        Edge::Left => ([0, 2], [1, 3]),
        Edge::Top => ([0, 1], [2, 3]),
        Edge::Right => ([1, 3], [0, 2]),
        Edge::Bottom => ([2, 3], [0, 1]),
    }
}

impl Tree {
    /// The smallest rectangle around the live cells, if there are any.
    pub fn bounds(&self, store: &Store) -> Option<Rect> {
        if self.is_empty() {
            return None;
        }
        let margins = |x, y| Point::new(self.margin(store, x), self.margin(store, y));
        let corner = &self.corner + &margins(Edge::Left, Edge::Top);
        let end = &self.square().end() - &margins(Edge::Right, Edge::Bottom);
        Some(Rect::between(corner, &end))
    }

    /// The distance from an edge of the square to the nearest live cell.
    fn margin(&self, store: &Store, edge: Edge) -> BigUint {
        let (near, far) = near_and_far(edge);
        let mut digits = vec![0u32; self.level.div_ceil(32) as usize];
        let (mut nodes, mut below) = (vec![self.root], Vec::<Id>::new());
        for level in (store.leaf_level()..self.level).rev() {
            let gather = |below: &mut Vec<Id>, quadrants: [usize; 2]| {
                for &node in &nodes {
                    let children = store.children(node);
                    for child in quadrants.map(|quadrant| children[quadrant]) {
                        if !child.is_empty() {
                            below.push(child);
                        }
                    }
                }
            };
            gather(&mut below, near);
            if below.is_empty() {
                digits[level as usize / 32] |= 1 << (level % 32);
                gather(&mut below, far);
            }
            if below.len() > 1 {
                below.sort_unstable();
                below.dedup();
            }
            std::mem::swap(&mut nodes, &mut below);
            below.clear();
        }
        let margin = |&leaf| with_leaf!(store.kind(), L => store.leaf_as::<L>(leaf).margin(edge));
        let in_leaves = nodes.iter().map(margin);
        digits[0] |= in_leaves.min().unwrap_or(0);
        BigUint::new(digits)
    }
}
