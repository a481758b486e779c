//! Advancing by any number of generations.
//!
//! Read `reference` first: it is the whole of Hashlife on one screen. `solver` computes the same
//! function in batches and on many threads, and `stream` uses it to advance two layers at once.
//! `attempt` runs either of them until the store is full, `jump` finds more memory and tries again,
//! and `plane` and `bounded` cut a long run into jumps that each end at a generation worth saving.
//! Where remembering cannot pay, `plane` steps the `tiles` instead. Above them all, `driver`
//! pauses the run to look for a `cycle`, and skips its periods. `trace` is a run of its own kind, which
//! also sees what happens between the ends of its jumps.

mod attempt;
mod bounded;
mod choice;
mod cycle;
mod driver;
mod jump;
mod jump_size;
mod layering;
mod plane;
#[cfg(test)]
mod reference;
mod run;
mod solver;
mod square;
mod step;
mod stream;
#[cfg(test)]
mod tests;
mod threads;
mod tiles;
mod tiling;
mod trace;

pub(crate) use bounded::unroll;
pub use choice::Engine;
pub use cycle::Repeat;
pub(crate) use driver::{Driver, Driving};
pub(crate) use jump::Hashlife;
pub(crate) use run::{Run, Setup};
