//! Patterns on disk and by name, with the feature `fs`.
//!
//! | to | see |
//! |---|---|
//! | read a file, or whatever else the command line takes as `PATTERN` | [`load()`], [`parse`], [`open()`] |
//! | save, so that neither the result nor an older file can be lost | [`Output`] |
//! | write any other file in one step | [`Destination`] |
//! | save a long run as it goes | [`Checkpoint`] |
//! | choose a memory limit | [`default_memory_limit`] |
//!
//! ```
//! use lifejump::{Universe, fs};
//!
//! # let directory = tempfile::tempdir()?;
//! # let path = directory.path().join("ash.mc.gz");
//! let output = fs::Output::new(&path, None)?;
//! let mut universe = Universe::from_document(fs::open("acorn", &Default::default())?)?;
//! universe.advance(5206u32)?;
//! output.save_universe(&mut universe)?;
//!
//! assert_eq!(fs::load(&path, &Default::default())?.pattern.population(), 633u32.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod checkpoint;
mod load;
mod memory;
mod save;
mod waiting;

pub use atomic::{Destination, TempFiles};
pub use checkpoint::Checkpoint;
pub use load::{LoadError, golly_rule_folders, load, open, parse};
pub use memory::default_memory_limit;
pub use save::{Output, SaveError};
