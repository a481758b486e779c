//! Classic patterns, built in and found by name.
//!
//! Each is an ordinary RLE file in `patterns/`, whose first comment describes it.
//!
//! ```
//! use lifejump::{Universe, catalog};
//!
//! let acorn = catalog::find("acorn").expect("a built-in name");
//! let mut universe = Universe::from_document(acorn.document())?;
//! universe.advance(5206u32)?;
//! assert_eq!(universe.population(), 633u32.into());
//! # Ok::<(), lifejump::Error>(())
//! ```

use crate::format::{self, Document};
use crate::pattern::Pattern;

macro_rules! entries {
    ($($name:literal,)*) => {
        &[$(Entry { name: $name, rle: include_str!(concat!("../patterns/", $name, ".rle")) }),*]
    };
}

const ENTRIES: &[Entry] = entries![
    "empty",
    "block",
    "beehive",
    "eater",
    "blinker",
    "toad",
    "beacon",
    "pulsar",
    "figure-eight",
    "pentadecathlon",
    "queen-bee-shuttle",
    "glider",
    "lwss",
    "mwss",
    "hwss",
    "loafer",
    "copperhead",
    "diehard",
    "r-pentomino",
    "acorn",
    "rabbits",
    "blom",
    "iwona",
    "gosper-gun",
    "simkin-gun",
    "infinite-growth",
    "replicator",
    "bosco-bug",
];

/// Every built-in pattern: still lifes, oscillators, spaceships, methuselahs, growth, then other rules.
pub fn all() -> &'static [Entry] {
    ENTRIES
}

/// The built-in pattern called `name`, in any letter case.
pub fn find(name: &str) -> Option<&'static Entry> {
    ENTRIES.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
}

/// A built-in pattern. The top-left corner of its bounding box is (0,0).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry {
    name: &'static str,
    rle: &'static str,
}

impl Entry {
    /// The name, such as `gosper-gun`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// One line on what the pattern is known for.
    pub fn description(&self) -> &'static str {
        self.rle.lines().find_map(|line| line.strip_prefix("#C ")).unwrap_or_default()
    }

    /// The text of the pattern's RLE file.
    pub fn rle(&self) -> &'static str {
        self.rle
    }

    /// The cells with their rule, name and description.
    pub fn document(&self) -> Document {
        format::parse(self.rle).expect("the built-in patterns are valid RLE")
    }

    /// The cells alone. All but `replicator` and `bosco-bug` are meant for Life.
    pub fn pattern(&self) -> Pattern {
        self.document().pattern
    }
}
