//! What a file holds: cells, and the facts needed to go on from them.

use num_bigint::BigUint;

use crate::{Grid, Pattern, Rule};

/// Everything in a file but its cells. The default is Life on the plane at generation 0.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metadata {
    /// The rule by which the cells evolve.
    pub rule: Rule,
    /// The grid that they live on.
    pub grid: Grid,
    /// The generation that they have reached.
    pub generation: BigUint,
    /// The pattern's name.
    pub name: Option<String>,
    /// Lines of free text. Control characters in a file arrive escaped, as in `\u{1b}`.
    pub comments: Vec<String>,
}

/// A pattern as it was read from a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Document {
    /// The live cells. On a bounded grid, the grid's top-left cell is (0,0).
    pub pattern: Pattern,
    /// The rule, grid, generation, name and comments.
    pub metadata: Metadata,
    /// What the reader or an edit dropped or doubts, in sentences for the user.
    pub warnings: Vec<String>,
}

impl Document {
    /// A document with no warnings.
    pub fn new(pattern: Pattern, metadata: Metadata) -> Self {
        Self { pattern, metadata, warnings: Vec::new() }
    }
}
