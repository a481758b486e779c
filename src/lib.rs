//! Conway's Game of Life at enormous generations.

pub mod analysis;
pub mod catalog;
pub mod direct;
mod engine;
mod error;
pub mod format;
mod geometry;
mod kernel;
mod pattern;
pub mod render;
mod rule;
#[cfg(test)]
mod seeded;
mod store;
mod topology;
mod universe;
mod watch;

pub use engine::Engine;
pub use error::{Error, Result};
pub use geometry::{Point, Rect, Symmetry};
pub use kernel::*;
pub use num_bigint::{BigInt, BigUint};
pub use pattern::*;
pub use rule::*;
pub use topology::*;
pub use universe::*;
pub use watch::CancelHandle;
