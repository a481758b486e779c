//! The choices that a caller can make for a reader or a writer.

use std::path::PathBuf;
use std::sync::Arc;

use super::kind::Format;
use super::rules::{RuleSearch, RuleText, split_grid};
use crate::{Limits, Rule, RuleSpec};

/// How to [`read`](super::read). By default: any format, the file's own rule, the memory limit of
/// [`Limits::default`], no guess, and no thread but the caller's.
///
/// ```
/// use lifejump::format::{self, Format, ReadOptions};
///
/// let options = ReadOptions::default().format(Format::Csv).limits(lifejump::Limits::new(64 << 20));
/// let document = format::read("0,0\n1,0\n1,1\n".as_bytes(), &options)?;
/// assert!(document.pattern.get((1, 1)));
/// # Ok::<(), format::ReadError>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub(super) format: Option<Format>,
    pub(super) rule: Option<Replacement>,
    pub(super) default_rule: Option<Rule>,
    pub(crate) rules: RuleSearch,
    pub(super) marks: Option<bool>,
    pub(super) is_lenient: bool,
    pub(super) wants_first: bool,
    pub(super) member: Option<String>,
    pub(crate) limits: Limits,
    pub(super) threads: usize,
}

#[derive(Debug, Clone)]
pub(super) enum Replacement {
    Spec(RuleSpec),
    Text(String),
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
    /// file; or for the path of one, which ends in `.rule`, `.table` or `.tree`. A grid may follow either.
    #[must_use]
    pub fn rule_named(mut self, text: impl Into<String>) -> Self {
        self.rule = Some(Replacement::Text(text.into()));
        self
    }

    /// Whether the rule that replaces the file's names a grid too.
    pub fn replaces_grid(&self) -> bool {
        match &self.rule {
            Some(Replacement::Spec(spec)) => spec.grid.is_some(),
            Some(Replacement::Text(text)) => split_grid(text).1.is_some(),
            None => false,
        }
    }

    /// Reads an input that names no rule under this one, and not as Life.
    #[must_use]
    pub fn default_rule(mut self, rule: Rule) -> Self {
        self.default_rule = Some(rule);
        self
    }

    /// Offers the text of a rule file, under the name on its `@RULE` line, before any folder.
    #[must_use]
    pub fn rule_file(mut self, text: impl Into<String>) -> Self {
        self.rules.packed.push(Arc::new(RuleText::given(text.into())));
        self
    }

    /// If `name` is that of a rule file, offers it before all others, in place of any of that name.
    #[cfg(feature = "view")]
    pub(crate) fn offer_rule_file(
        &mut self,
        name: &str,
        bytes: &[u8],
    ) -> Result<bool, super::ReadError> {
        if super::rules::split_extension(name).is_none() {
            return Ok(false);
        }
        let file = RuleText::read(name, super::escape_control(name), bytes, &self.limits)?;
        self.rules.packed.retain(|other| (&other.name, other.kind) != (&file.name, file.kind));
        self.rules.packed.insert(0, Arc::new(file));
        Ok(true)
    }

    /// Looks for `NAME.rule` in this folder too, after those named so far. Only a rule file within
    /// the input goes before them all, and the built-in rules come after.
    #[must_use]
    pub fn rule_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.rules.folders.push(folder.into());
        self
    }

    /// Whether a History or Super rule keeps all its states, or is read as the far quicker rule of two.
    ///
    /// By default it keeps them if the caller names it, or lifejump saved the file. Otherwise only
    /// the live cells are read, and if that drops any mark the pattern cannot be saved.
    #[must_use]
    pub fn marks(mut self, keep: impl Into<Option<bool>>) -> Self {
        self.marks = keep.into();
        self
    }

    /// Takes the likeliest reading of a file that has several, with a warning, instead of refusing it.
    #[must_use]
    pub fn lenient(mut self, is_lenient: bool) -> Self {
        self.is_lenient = is_lenient;
        self
    }

    /// Reads only the first pattern of a text that has several, instead of refusing it.
    #[must_use]
    pub fn first(mut self, only_the_first: bool) -> Self {
        self.wants_first = only_the_first;
        self
    }

    /// The member to read, if the input is a zip. By default it must hold only one pattern.
    #[must_use]
    pub fn member(mut self, name: impl Into<String>) -> Self {
        self.member = Some(name.into());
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

/// How to [`write`](super::write()). A [`Format`] converts to the default choices for it.
///
/// ```
/// use lifejump::format::{self, Format, WriteOptions};
///
/// let cell = format::parse("x = 1, y = 1, rule = HighLife\no!")?;
/// let mut file = Vec::new();
/// assert!(format::write(&mut file, &cell.pattern, &cell.metadata, Format::Plaintext).is_err());
/// let lossy = WriteOptions::from(Format::Plaintext).cells_only(true);
/// format::write(&mut file, &cell.pattern, &cell.metadata, lossy)?;
/// assert_eq!(file, b"O\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Copy)]
pub struct WriteOptions {
    pub(super) format: Format,
    pub(super) cells_only: bool,
    pub(super) is_one_line: bool,
}

impl From<Format> for WriteOptions {
    fn from(format: Format) -> Self {
        Self { format, cells_only: false, is_one_line: false }
    }
}

impl WriteOptions {
    /// RLE on one line, as an entry of a [list](super::split). It has no room for comments, and
    /// names a rule file without holding it.
    pub fn one_line() -> Self {
        Self { is_one_line: true, ..Format::Rle.into() }
    }

    /// Leaves out the states, the rule and the grid if the format has no room for them, instead of
    /// refusing the pattern.
    #[must_use]
    pub fn cells_only(self, cells_only: bool) -> Self {
        Self { cells_only, ..self }
    }
}
