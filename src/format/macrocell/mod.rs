//! Macrocell: the quadtree itself, one distinct node a line, children before parents.
//!
//! ```text
//! [M2] (any text)
//! #R B3/S23
//! #G 20
//! .*$..*$***$       node 1: 8x8 cells, row by row
//! 4 0 0 0 1         node 2: level 4, with node 1 as its south-east quarter and the rest empty
//! ```
//!
//! The last node is the root. The format fixes its place: with h half its side, it covers the
//! columns -h to h-1 and the rows -h+1 to h.

mod line;
mod nodes;
mod numbering;
mod read;
mod seal;
mod write;

use num_bigint::BigInt;
pub(super) use read::read;
pub(super) use write::write;

use crate::Point;

/// The top-left cell of a root of this level.
fn root_corner(level: u32) -> Point {
    let half = BigInt::from(1) << (level - 1);
    Point::new(-&half, 1 - half)
}
