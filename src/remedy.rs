//! The ways round a refusal. A message names one in Rust's words, and a front end puts in its own.

use std::fmt;

/// An option that a refusal points to, because it does the doubtful or lossy thing on purpose.
///
/// It displays as it stands in the library's messages.
///
/// ```
/// use lifejump::{Remedy, format};
///
/// let refusal = format::parse("3o!\n2o$2o!").unwrap_err().to_string();
/// let word = |remedy| if remedy == Remedy::First { "--first" } else { "another option" };
/// assert!(Remedy::reword(&refusal, word).contains("--first"));
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remedy {
    /// Take the likeliest reading of a doubtful file.
    Lenient,
    /// Read only the first of several patterns.
    First,
    /// Read each of several patterns.
    Each,
    /// Keep the marks of History and Super.
    Marks,
    /// Drop those marks.
    NoMarks,
    /// Save, turn or combine the cells without regard to their rule and grid.
    CellsOnly,
    /// Fold a pattern onto a torus that is smaller.
    Wrap,
    /// Put cells in the place of others.
    Paste,
    /// Name the rule.
    Rule,
    /// Name a folder of rule files.
    RuleFolder,
}

impl Remedy {
    const NAMES: [(Self, &str); 10] = [
        (Self::Lenient, "`ReadOptions::lenient`"),
        (Self::First, "`ReadOptions::first`"),
        (Self::Each, "`format::split`"),
        (Self::Marks, "`ReadOptions::marks(true)`"),
        (Self::NoMarks, "`ReadOptions::marks(false)`"),
        (Self::CellsOnly, "`cells_only`"),
        (Self::Wrap, "`Allow::wrap`"),
        (Self::Paste, "`Document::paste`"),
        (Self::Rule, "`ReadOptions::rule_named`"),
        (Self::RuleFolder, "`ReadOptions::rule_folder`"),
    ];

    /// `message`, with the `word` of a front end for each remedy that it names.
    pub fn reword(message: &str, word: impl Fn(Self) -> &'static str) -> String {
        let replace = |text: String, (remedy, name)| text.replace(name, word(remedy));
        Self::NAMES.into_iter().fold(message.into(), replace)
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(Self::NAMES[*self as usize].1)
    }
}
