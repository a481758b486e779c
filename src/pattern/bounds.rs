//! The bounding box, found from the top down, one bit of each edge at a time.
//!
//! Of the nodes that may hold the leftmost cell, take the western children if any of them has
//! a cell, or else the eastern ones. That choice is the next bit of the left edge. Only nodes
//! along the four edges are ever visited.

use num_bigint::BigUint;

use super::Tree;
use crate::store::{Id, LEAF_LEVEL, Store};
use crate::{Point, Rect};

#[derive(Clone, Copy)]
enum Edge {
    Left,
    Top,
    Right,
    Bottom,
}

impl Edge {
    /// The two quadrants along this edge, and the other two.
    fn near_and_far(self) -> ([usize; 2], [usize; 2]) {
        match self {
            Self::Left => ([0, 2], [1, 3]),
            Self::Top => ([0, 1], [2, 3]),
            Self::Right => ([1, 3], [0, 2]),
            Self::Bottom => ([2, 3], [0, 1]),
        }
    }

    /// How many empty columns or rows a non-empty leaf has along this edge.
    fn margin_of(self, rows: &[u32]) -> u32 {
        let columns = || rows.iter().fold(0, |all, row| all | row);
        match self {
            Self::Left => columns().trailing_zeros(),
            Self::Right => columns().leading_zeros(),
            Self::Top => rows.iter().take_while(|&&row| row == 0).count() as u32,
            Self::Bottom => rows.iter().rev().take_while(|&&row| row == 0).count() as u32,
        }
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
        let (near, far) = edge.near_and_far();
        let mut digits = vec![0u32; self.level.div_ceil(32) as usize];
        let (mut nodes, mut below) = (vec![self.root], Vec::<Id>::new());
        for level in (LEAF_LEVEL..self.level).rev() {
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
        let in_leaves = nodes.iter().map(|&leaf| edge.margin_of(&store.leaf(leaf).0));
        digits[0] |= in_leaves.min().unwrap_or(0);
        BigUint::new(digits)
    }
}
