//! The engines by name.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Grid, Rule};

/// A way to compute later generations. Every engine gives the same cells.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Whichever suits the pattern and the grid, as measured during the run.
    #[default]
    Auto,
    /// Remembers the result of every distinct square.
    Hashlife,
    /// Hashlife that lets opposed streams of gliders pass each other for nothing. It applies to
    /// B3/S23 on the plane; elsewhere it is plain Hashlife.
    Stream,
    /// One generation at a time. On a bounded grid it shares the search for a cycle and the rule's
    /// circuit with Hashlife; the check that shares nothing is [`crate::direct`].
    Direct,
    /// One generation at a time on the vector kernels, and only where something changes. It is the
    /// fastest for small steps and young chaos. On a bounded grid it is [`Self::Direct`], and on the
    /// plane with more than two states [`Self::Hashlife`].
    Tiles,
}

impl Engine {
    /// The engine that does the work when this one is asked for under `rule` on `grid`.
    #[must_use]
    pub fn as_run(self, rule: &Rule, grid: &Grid) -> Self {
        match self {
            Self::Tiles if !grid.is_plane() => Self::Direct,
            Self::Tiles if rule.states() > 2 => Self::Hashlife,
            Self::Stream if !grid.is_plane() || !rule.is_life() => Self::Hashlife,
            engine => engine,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Hashlife => "hashlife",
            Self::Stream => "stream",
            Self::Direct => "direct",
            Self::Tiles => "tiles",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Auto, Self::Hashlife, Self::Stream, Self::Tiles, Self::Direct];
        all.into_iter().find(|engine| name.eq_ignore_ascii_case(engine.name())).ok_or_else(|| {
            let choices = all.map(Self::name).join(", ");
            Error::Unsupported(format!("there is no engine called {name:?}; choose from {choices}"))
        })
    }
}
