//! Why a file was refused or could not be written. The caller adds the file's name.

use std::{fmt, io};

use super::kind::Format;

pub(super) type Result<T, E = ReadError> = std::result::Result<T, E>;
pub(super) type WriteResult<T = ()> = Result<T, WriteError>;

/// Why a file was not read. No pattern is ever made from part of a file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The bytes could not be fetched.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The content is damaged, ambiguous or no pattern. The message's first line gives the line,
    /// the column and the cause; two more lines show the place.
    #[error(fmt = show_invalid)]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, and what was expected.
        cause: String,
        /// Where, unless the error concerns the file as a whole.
        place: Option<Place>,
    },

    /// The pattern does not fit the memory limit or its own grid, or the reading was stopped.
    #[error(transparent)]
    Pattern(#[from] crate::Error),
}

impl ReadError {
    /// An error about the file as a whole.
    pub(super) fn invalid(cause: impl Into<String>) -> Self {
        Self::Invalid { cause: cause.into(), place: None }
    }

    /// The refusal of a file that is something else.
    pub(super) fn not_a_pattern(kind: &str) -> Self {
        let formats = Format::list(|_| true);
        Self::invalid(format!("this is {kind}, not a pattern; the formats read are {formats}"))
    }

    /// Unwraps an error that has passed through [`io::Read`], or else wraps the input's own.
    pub(super) fn from_input(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

fn show_invalid(cause: &str, place: &Option<Place>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let Some(Place { line, column, excerpt, indent }) = place else {
        return f.write_str(cause);
    };
    write!(f, "line {line}, column {column}: {cause}\n    {excerpt}\n    {:indent$}^", "")
}

/// A place in a text file.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The line, counting from 1.
    pub line: u64,
    /// The character within the line, counting from 1.
    pub column: u64,
    /// The line around that character, safe to print.
    pub excerpt: String,
    /// How many characters of the excerpt come before the place.
    pub(super) indent: usize,
}

/// Why a pattern was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The destination failed, maybe after taking part of the file.
    #[error(transparent)]
    Io(#[from] io::Error),

    /// The format cannot hold this pattern. Nothing was written.
    #[error("the pattern cannot be written as {}: {reason}", format.title())]
    #[non_exhaustive]
    Unfit {
        /// The format asked for.
        format: Format,
        /// The limit that the pattern is past.
        reason: String,
    },

    /// The writer's tables do not fit the pattern's memory limit, maybe after part of the file.
    #[error(transparent)]
    Pattern(#[from] crate::Error),
}

impl WriteError {
    pub(super) fn unfit(format: Format, reason: impl Into<String>) -> Self {
        Self::Unfit { format, reason: reason.into() }
    }
}
