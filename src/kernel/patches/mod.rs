//! Larger than Life: a byte for each cell, and running sums to count its neighbours.
//!
//! A [`Plan`] says how to count for one rule. A [`Patch`] is a rectangle of cells, and a [`Counter`]
//! makes its next generation. A [`Field`] is a pattern of any size, as one patch for each occupied tile.

mod counter;
mod field;
mod patch;
mod plan;

pub(crate) use counter::Counter;
pub(crate) use field::Field;
pub(crate) use patch::{Area, Patch};
pub(crate) use plan::Plan;
