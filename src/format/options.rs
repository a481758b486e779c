//! The choices that a caller can make for a reader.

use std::path::PathBuf;

use super::kind::Format;
use super::rules::RuleSearch;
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
    pub(super) rule: Option<Replacement>,
    pub(crate) rules: RuleSearch,
    pub(super) member: Option<String>,
    pub(crate) limits: Limits,
    pub(super) threads: usize,
}

#[derive(Debug, Clone)]
pub(super) enum Replacement {
    Spec(RuleSpec),
    Text(String),
}

impl Default for ReadOptions {
    fn default() -> Self {
        let rules = RuleSearch::default();
        Self {
            format: None,
            rule: None,
            rules,
            member: None,
            limits: Limits::private(usize::MAX),
            threads: 1,
        }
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
        self.rule = rule.into().map(Replacement::Spec);
        self
    }

    /// Like [`Self::rule`] for any text that a file's header may have, such as the name of a rule
    /// file; or for the path of one, which ends in `.rule`. A grid may follow either.
    #[must_use]
    pub fn rule_named(mut self, text: impl Into<String>) -> Self {
        self.rule = Some(Replacement::Text(text.into()));
        self
    }

    /// Looks for `NAME.rule` in this folder too, after those named so far. Only a rule file within
    /// the input goes before them all, and the built-in rules come after.
    #[must_use]
    pub fn rule_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rules.folders.push(folder.into());
        self
    }

    /// Whether a History or Super rule keeps all its states. By default it is read as two.
    #[must_use]
    pub fn marks(mut self, keep: bool) -> Self {
        self.rules.keeps_marks = keep;
        self
    }

    /// The member to read, if the input is a zip. By default it must hold only one pattern.
    #[must_use]
    pub fn member(mut self, name: impl Into<String>) -> Self {
        self.member = Some(name.into());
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
