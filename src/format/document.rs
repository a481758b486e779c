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
    /// Whether the file had marks that a reader dropped without being told to. Saving the pattern
    /// would lose them, and is refused.
    pub dropped_marks: bool,
}

impl Metadata {
    /// Whether all of empty space is alive. See [`Universe::background_alive`](crate::Universe::background_alive).
    pub fn background_alive(&self) -> bool {
        !self.grid.is_finite() && self.rule.background_alive(self.generation.bit(0))
    }
}

/// What the edits of a [`Document`] may do although it changes the pattern's future.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Allow {
    /// Turn and combine the cells without regard to their rules and grids.
    pub cells_only: bool,
    /// Fold a pattern onto a torus that is smaller than it is.
    pub wrap: bool,
}

/// A pattern as it was read from a file.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Document {
    /// The live cells. On a bounded grid, the grid's top-left cell is (0,0).
    pub pattern: Pattern,
    /// The rule, grid, generation, name and comments.
    pub metadata: Metadata,
    /// What the user should know of the reading or an edit, in sentences.
    pub warnings: Vec<String>,
    /// False if the rule is only the default. The pattern then takes the rule of any that it is
    /// [combined](Self::combine) with.
    pub states_rule: bool,
    /// The edits that are not refused.
    pub allow: Allow,
}

impl Document {
    /// A document that states its rule, and has no warnings.
    pub fn new(pattern: Pattern, metadata: Metadata) -> Self {
        Self { pattern, metadata, warnings: Vec::new(), states_rule: true, allow: Allow::default() }
    }
}
