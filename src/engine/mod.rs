//! Advancing by any number of generations.
//!
//! Read `reference` first: it is the whole of Hashlife on one screen. `solver` computes the same
//! function in batches and on many threads, `jump` keeps it supplied with memory, and `plane` and
//! `finite` cut a long run into jumps that each end at a generation worth saving.

mod choice;
mod finite;
mod jump;
mod layering;
mod pace;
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
mod workers;

pub use choice::Engine;
pub(crate) use choice::Setup;
pub(crate) use finite::Finite;
pub(crate) use jump::{Hashlife, Jumped, Options};
pub(crate) use plane::Plane;
pub(crate) use run::Run;
