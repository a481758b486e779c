//! Why a rule string was refused.

use crate::escape::excerpt;

const SPELLINGS: &str = "write a two-state rule such as B3/S23, 23/3, B2-a/S12, B2/S34H, \
                         B13/S012V, W110 or MAP...";

/// Why a rule string was refused. Text from the input is shortened and escaped.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RuleError {
    /// The rule belongs to a family that lifejump does not run.
    #[error("the rule {rule} is of the {family} family, which is not supported; {SPELLINGS}")]
    #[non_exhaustive]
    UnsupportedFamily {
        /// The rule, in quotes.
        rule: String,
        /// The family's usual name, such as "Generations".
        family: &'static str,
    },

    /// The rule is a name that lifejump does not know, most likely that of a rule table.
    #[error("the rule {rule} is an unknown name, and rule tables are not supported; {SPELLINGS}")]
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
}

/// `text` as it is safe to show in a one-line message.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", excerpt(text, 120))
}
