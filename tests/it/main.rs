//! Every test that uses only the public API or the binary, linked as one program.

mod algebra;
mod analysis;
mod cli;
mod common;
mod compare;
mod docs;
mod engine;
mod formats;
mod grids;
#[cfg(feature = "cli")]
mod harness;
mod pictures;
#[cfg(feature = "cli")]
mod workflows;
