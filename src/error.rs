//! Why an operation on cells gave up. Parsers have error types of their own, beside them.

use std::io;

use num_bigint::BigUint;

/// The result of an operation on patterns or universes.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation on a pattern or a universe did not finish.
///
/// No error leaves a value half changed: a universe stays at the last generation it finished.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The cancellation handle was used.
    #[error("cancelled")]
    Cancelled,

    /// The deadline passed.
    #[error("the time limit was reached")]
    TimedOut,

    /// The work does not fit the memory limit, or the system refused an allocation.
    #[error("out of memory: at least {} MiB is needed", needed.div_ceil(1 << 20))]
    #[non_exhaustive]
    OutOfMemory {
        /// A lower bound on the bytes needed to go on.
        needed: u64,
    },

    /// A size is beyond a documented limit.
    #[error("{what} is too large: the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was too large.
        what: String,
        /// The limit, with its unit.
        limit: String,
    },

    /// Live cells lie outside a bounded grid.
    #[error("live cells lie outside the grid: the pattern is {pattern}, the grid is {grid}")]
    #[non_exhaustive]
    OutsideGrid {
        /// The pattern's size and place.
        pattern: String,
        /// The grid's size.
        grid: String,
    },

    /// The generation asked for has already passed, and Life does not run backwards.
    #[error("generation {wanted} has passed: the pattern is at generation {current}")]
    #[non_exhaustive]
    PastGeneration {
        /// The generation asked for.
        wanted: BigUint,
        /// The generation of the universe.
        current: BigUint,
    },

    /// The arguments make no sense together, or this machine cannot do what they ask.
    #[error("{0}")]
    Unsupported(String),
}

impl Error {
    pub(crate) fn too_large(what: impl Into<String>, limit: impl ToString) -> Self {
        Self::TooLarge { what: what.into(), limit: limit.to_string() }
    }
}

/// Lets the work inside a writer fail. [`io::Error::downcast`] gives the error back.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}
