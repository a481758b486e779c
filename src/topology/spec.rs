//! A whole rule string, as files and options hold it: a rule, and maybe a grid after a colon.

use std::fmt;
use std::str::FromStr;

use super::{Grid, GridError};
use crate::rule::Spelling;
use crate::{Rule, RuleError};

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
    /// The rule.
    pub rule: Rule,
    /// The grid, if the string names one.
    pub grid: Option<Grid>,
}

impl RuleSpec {
    /// The rule string for `rule` on `grid`.
    pub fn new(rule: Rule, grid: Grid) -> Self {
        Self { rule, grid: Some(grid) }
    }

    /// Fails if `text` is no rule string. Unlike `parse`, this builds nothing.
    pub fn check(text: &str) -> Result<(), RuleSpecError> {
        let (name, suffix) = split_suffix(text);
        Spelling::of(name)?;
        Ok(suffix.map(str::parse::<Grid>).transpose().map(drop)?)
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
        Ok(Self { rule: name.parse()?, grid: suffix.map(str::parse).transpose()? })
    }
}

/// The rule, and the grid unless it is the plane.
impl fmt::Display for RuleSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.grid {
            Some(grid) if !grid.is_plane() => write!(f, "{}:{grid}", self.rule),
            _ => write!(f, "{}", self.rule),
        }
    }
}
