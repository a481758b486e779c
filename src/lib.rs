//! Conway's Game of Life at enormous generations, exactly.
//!
//! A [`Pattern`] is a set of live cells, held as a quadtree in which equal squares are stored once.
//! A [`Universe`] evolves one under a [`Rule`] on a [`Grid`]. It uses Hashlife, so a regular
//! pattern reaches generation 10^100 in milliseconds. Generations, coordinates and populations
//! are integers of any size.
//!
//! ```
//! use lifejump::{BigUint, Grid, Pattern, Universe};
//!
//! let r_pentomino: Pattern = "b2o$2o$bo!".parse()?;
//!
//! let mut plane = Universe::new(r_pentomino.clone());
//! plane.advance(BigUint::from(10u8).pow(100))?;
//! assert_eq!(plane.population(), 116u8.into());
//!
//! let mut torus = Universe::new(r_pentomino).with_grid(Grid::torus(100, 37)?)?;
//! torus.advance(1u128 << 64)?;
//! assert_eq!(torus.population(), 28u8.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | to | see |
//! |---|---|
//! | count, crop, turn and combine cells | [`Pattern`] |
//! | find an object, or split a pattern | [`Pattern::find`], [`Pattern::components`] |
//! | ask when a place changes, or where cells have been | [`Universe::when`], [`Universe::envelope`] |
//! | look at a run on its way | [`Running`], [`Universe::series`] |
//! | work on many patterns at once | [`batch`], [`format::split`] |
//! | use more than two states | [`Rule::from_table`], [`Pattern::state`] |
//! | choose the engine and the threads | [`Settings`] |
//! | limit the memory and time of a whole job, or cancel it | [`Limits`] |
//! | read and write files | [`mod@format`] |
//! | load and save by path, and keep checkpoints | `fs`, with the feature `fs` |
//! | give the command line's JSON | `report`, with the feature `serde` |
//! | start from a classic pattern | [`catalog`] |
//! | prove what becomes of a pattern | [`analysis`] |
//! | draw | [`render`] |
//! | edit by hand, with going back and undo | [`editor`] |
//! | serve the viewer to a browser | `view`, with the feature `view` |
//! | step one generation at a time | [`direct`] |
//!
//! The library never prints or exits, and keeps no process-wide state. The default feature, `cli`,
//! adds the command line and all the other features: depend on the crate with
//! `default-features = false`, and name those that you need.

pub mod analysis;
mod apgcode;
pub mod batch;
pub mod catalog;
pub mod direct;
mod edit;
pub mod editor;
mod engine;
mod error;
mod escape;
pub mod expression;
mod find;
pub mod format;
#[cfg(feature = "fs")]
pub mod fs;
mod geometry;
mod kernel;
mod leaf;
mod limits;
mod pattern;
mod remedy;
pub mod render;
#[cfg(feature = "serde")]
pub mod report;
mod rule;
#[cfg(test)]
mod seeded;
mod store;
mod topology;
mod universe;
#[cfg(feature = "view")]
pub mod view;

pub use edit::Combination;
pub use engine::{Engine, Pitch, Progress, Repeat, Settings};
pub use error::{Error, Result};
pub use find::{Match, Matches, Needle};
pub use geometry::{Point, Rect, Symmetry};
pub use kernel::Kernel;
pub use limits::{Buffer, CancelHandle, Limits, Reservation};
pub use num_bigint::{BigInt, BigUint};
pub use pattern::{Diff, Digest, Pattern, UpTo};
pub use remedy::Remedy;
pub use rule::{Marks, Rule, RuleError};
pub use topology::{Grid, GridError, RuleSpec, RuleSpecError};
pub use universe::{Running, Sample, Schedule, Stats, Universe, Verification};

/// Users move these between threads, so losing that must not compile.
const _: () = {
    const fn shared<T: Send + Sync>() {}
    shared::<(Universe, Limits)>();
    shared::<(Pattern, Rule, Grid, Settings, Error, format::Document, format::ReadError)>();
};
