//! The command line as it was typed, kept so that a stopped run can print the one that resumes it.

use std::ffi::{OsStr, OsString};
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

use crate::text::is_unprintable;

static TYPED: OnceLock<Invocation> = OnceLock::new();

/// A command with its operands, of which the first is the pattern, and its options.
#[derive(Debug, Clone, Default)]
pub struct Invocation {
    command: String,
    operands: Vec<OsString>,
    options: Vec<(String, Option<OsString>)>,
}

impl Invocation {
    /// Keeps this process's command line for [`Self::typed`].
    pub fn record(definition: &Command, matches: &ArgMatches) {
        let Some((name, matches)) = matches.subcommand() else {
            return;
        };
        let Some(definition) = definition.find_subcommand(name) else {
            return;
        };
        let mut typed = Self { command: name.into(), ..Self::default() };
        for argument in definition.get_arguments() {
            let id = argument.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            for value in matches.get_raw(id).into_iter().flatten().map(OsString::from) {
                let takes_value = argument.get_action().takes_values();
                match argument.get_long() {
                    Some(long) => typed.options.push((long.into(), takes_value.then_some(value))),
                    None => typed.operands.push(value),
                }
            }
        }
        TYPED.get_or_init(|| typed);
    }

    /// This process's command line.
    pub fn typed() -> Self {
        TYPED.get().cloned().unwrap_or_default()
    }

    /// The text given for `--option`.
    pub fn value(&self, option: &str) -> Option<&str> {
        self.options.iter().find(|(name, _)| name == option)?.1.as_ref()?.to_str()
    }

    /// The same command on another pattern.
    pub fn with_pattern(mut self, pattern: impl Into<OsString>) -> Self {
        self.operands.splice(..self.operands.len().min(1), [pattern.into()]);
        self
    }

    /// With `--option value` first, in place of any earlier value.
    pub fn with(self, option: &str, value: impl Into<OsString>) -> Self {
        let mut changed = self.without(&[option]);
        changed.options.insert(0, (option.into(), Some(value.into())));
        changed
    }

    /// Without the options of these long names.
    pub fn without(mut self, options: &[&str]) -> Self {
        self.options.retain(|(name, _)| !options.contains(&name.as_str()));
        self
    }

    /// The command as a line for the shell.
    pub fn line(&self) -> String {
        let mut words = vec!["lifejump".into(), self.command.clone()];
        words.extend(self.operands.iter().map(|operand| quote(operand)));
        for (name, value) in &self.options {
            words.push(match value {
                None => format!("--{name}"),
                Some(value) if value.len() > 1 && value.as_encoded_bytes().starts_with(b"-") => {
                    format!("--{name}={}", quote(value))
                }
                Some(value) => format!("--{name} {}", quote(value)),
            });
        }
        words.join(" ")
    }
}

/// One shell word that stands for `word` and is safe to show on a terminal.
fn quote(word: &OsStr) -> String {
    let plain = word.to_str().filter(|text| !text.contains(is_unprintable));
    match plain.and_then(|text| Some((text, shlex::try_quote(text).ok()?))) {
        // shlex would break 2^60 into three pieces.
        Some((text, quoted)) if quoted != text && !text.contains(['\'', '\\']) => {
            format!("'{text}'")
        }
        Some((_, quoted)) => quoted.into_owned(),
        None => format!("$'{}'", word.as_encoded_bytes().escape_ascii()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_quoted_only_where_the_shell_needs_it() {
        let quoted = |word: &str| quote(word.as_ref());
        assert_eq!(quoted("out/later.mc.gz"), "out/later.mc.gz");
        assert_eq!(quoted("2^60"), "'2^60'");
        assert_eq!(quoted("a\nb's"), r"$'a\nb\'s'");
        for word in ["", "a b", "it's $(x)", "`x`;*", "back\\slash\"", "é"] {
            assert_eq!(shlex::split(&quoted(word)), Some(vec![word.to_owned()]));
        }
    }
}
