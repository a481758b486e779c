//! The choices that a caller can make for a reader.

use super::kind::Format;
use crate::limits::Budget;
use crate::{Limits, RuleSpec};

/// How to [`read`](super::read). By default: any format, the file's own rule, no memory limit,
/// and no thread but the caller's.
///
/// ```
/// use lifejump::format::{self, Format, ReadOptions};
///
/// let options = ReadOptions::default().format(Format::Csv).memory_limit(64 << 20);
/// let document = format::read("0,0\n1,0\n1,1\n".as_bytes(), &options)?;
/// assert!(document.pattern.get((1, 1)));
/// # Ok::<(), format::ReadError>(())
/// ```
#[derive(Debug, Clone)]
pub struct ReadOptions {
    pub(super) format: Option<Format>,
    pub(crate) rule: Option<RuleSpec>,
    pub(crate) limits: Limits,
    pub(super) threads: usize,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { format: None, rule: None, limits: Limits::private(usize::MAX), threads: 1 }
    }
}

impl ReadOptions {
    /// Reads the input as this format, instead of telling the format from the content.
    #[must_use]
    pub fn format(mut self, format: impl Into<Option<Format>>) -> Self {
        self.format = format.into();
        self
    }

    /// Reads the input as if it named this rule, even if its own is not supported. The file's grid
    /// stays unless the replacement names one.
    #[must_use]
    pub fn rule(mut self, rule: impl Into<Option<RuleSpec>>) -> Self {
        self.rule = rule.into();
        self
    }

    /// Limits the bytes that the pattern and the reader's own tables take together. The pattern
    /// keeps this limit.
    #[must_use]
    pub fn memory_limit(mut self, bytes: usize) -> Self {
        self.limits.budget = Budget::private(bytes);
        self
    }

    /// Counts the reading against `limits`, whose deadline and handle stop it within one chunk of
    /// input. The pattern keeps them.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// With 2 or more, a large gzip file is inflated and parsed side by side.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }
}
