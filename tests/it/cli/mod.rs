//! The `lifejump` binary from the outside, and the patterns built into it.

#![cfg(feature = "cli")]

mod catalog;
mod known_values;
mod options;
mod queries;
mod refusals;
#[cfg(unix)]
mod stopping;
#[cfg(unix)]
mod terminal;
