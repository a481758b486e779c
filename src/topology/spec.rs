//! A whole rule string, as files and options hold it: a rule, and maybe a grid after a colon.

use std::fmt;
use std::str::FromStr;

use super::{Grid, GridError};
use crate::{Marks, Rule, RuleError};

/// All that a rule string such as `B3/S23:T10,10` or `LifeHistory` says.
///
/// ```
/// use lifejump::{Grid, RuleSpec};
///
/// let spec: RuleSpec = "Life:T10".parse()?;
/// assert_eq!(spec.grid, Some(Grid::torus(10, 10)?));
/// assert_eq!(spec.to_string(), "B3/S23:T10,10");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct RuleSpec {
    /// The rule, without any marks.
    pub rule: Rule,
    /// The grid, if the string names one.
    pub grid: Option<Grid>,
    /// The extra states that a file under this rule may use.
    pub marks: Option<Marks>,
}

impl RuleSpec {
    /// The rule string for `rule` on `grid`.
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self { rule, grid: Some(grid), marks: None }
    }
}

/// Why a rule string was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleSpecError {
    /// The part before the colon is wrong.
    #[error(transparent)]
    Rule(#[from] RuleError),
    /// The part after the colon is wrong.
    #[error(transparent)]
    Grid(#[from] GridError),
}

/// The rule, and the grid if anything follows a colon.
pub(crate) fn split_suffix(text: &str) -> (&str, Option<&str>) {
    let (rule, suffix) = text.split_once(':').unwrap_or((text, ""));
    (rule, Some(suffix).filter(|suffix| !suffix.trim().is_empty()))
}

impl FromStr for RuleSpec {
    type Err = RuleSpecError;

    fn from_str(text: &str) -> Result<Self, RuleSpecError> {
        let (name, suffix) = split_suffix(text);
        let (rule, marks) = Rule::parse_with_marks(name)?;
        Ok(Self { rule, grid: suffix.map(str::parse).transpose()?, marks })
    }
}

/// The rule, and the grid unless it is the plane. Marks are left out.
impl fmt::Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.grid {
            Some(grid) if !grid.is_plane() => write!(f, "{}:{grid}", self.rule),
            _ => write!(f, "{}", self.rule),
        }
    }
}
