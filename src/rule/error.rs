//! Why a rule was refused.

use crate::escape::excerpt;

const SPELLINGS: &str = "write a rule such as B3/S23, 23/3, B2-a/S12, B2/S34H, B13/S012V, W110, \
                         MAP..., 345/2/4, WireWorld or R5,C2,S33-57,B34-45";

/// Why a rule was refused. Text from the input is shortened and escaped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// The rule belongs to a family that lifejump does not run.
    #[error("the rule {rule} is of the {family} family, which is not supported; {SPELLINGS}")]
    #[non_exhaustive]
    UnsupportedFamily {
        /// The rule, in quotes.
        rule: String,
        /// The family's usual name, such as "Margolus".
        family: &'static str,
    },

    /// The rule is a name that lifejump does not know, most likely that of a rule file.
    #[error("the rule {rule} is an unknown name; {SPELLINGS}")]
    #[non_exhaustive]
    UnknownName {
        /// The rule, in quotes.
        rule: String,
    },

    /// The rule is of a supported family, but a part of it is wrong.
    #[error("the rule {rule} is not valid: {problem}")]
    #[non_exhaustive]
    Invalid {
        /// The rule, in quotes.
        rule: String,
        /// The wrong part, and why it is wrong.
        problem: String,
    },
    /// The text of a rule file is broken, or asks for what lifejump does not run.
    #[error("the rule {rule} is not valid: {}{problem}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
    #[non_exhaustive]
    File {
        /// The rule's name, in quotes.
        rule: String,
        /// The line at fault, counting from 1, if it is one line.
        line: Option<usize>,
        /// What is wrong.
        problem: String,
    },
}

/// `text` as it is safe to show in a one-line message.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text, 120))
}
