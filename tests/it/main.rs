//! Every test that uses only the public API or the binary, linked as one program.

mod algebra;
mod analysis;
mod cli;
mod common;
mod compare;
#[cfg(feature = "cli")]
mod defaults;
mod docs;
mod editor;
mod engine;
mod formats;
mod grids;
#[cfg(feature = "cli")]
mod harness;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod memory;
mod pictures;
mod questions;
mod ranges;
mod states;
#[cfg(all(feature = "cli", unix))]
mod view;
#[cfg(feature = "cli")]
mod workflows;
