//! An early stop says why it happened, what was saved, and the exact command that goes on.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};
use lifejump::BigUint;
use lifejump::fs::SaveError;

use crate::session::Reason;
use crate::{files, text};

/// The options that a checkpoint has absorbed or that are written anew, and the time limit.
const SPENT: [&str; 7] = ["generations", "torus", "set", "clear", "toggle", "from", "timeout"];

/// The command line of this process.
static TYPED: OnceLock<Invocation> = OnceLock::new();
/// The advice for a stop that comes after the last checkpoint. Any thread may have to end the process.
static LAST_CHECKPOINT: OnceLock<String> = OnceLock::new();

/// Keeps the command line, to make the one that resumes it.
pub fn remember(definition: &Command, matches: &ArgMatches) {
    TYPED.get_or_init(|| Invocation::new(definition, matches).unwrap_or_default());
}

/// What to add to the message of a stop outside the run: a line on the last checkpoint, if it is saved.
pub fn after_the_run() -> &'static str {
    LAST_CHECKPOINT.get().map_or("", String::as_str)
}

/// The error of a run that stopped short.
#[derive(Debug, thiserror::Error)]
#[error("stopped at generation {}: {reason}", text::shorten(reached))]
pub struct Stopped {
    pub reason: Reason,
    /// The generation that the run started from, the one it reached and the one it was asked for.
    pub start: BigUint,
    pub reached: BigUint,
    pub target: BigUint,
    /// Where the generation reached was saved, if there was a place for it.
    pub saved: Option<Result<PathBuf, SaveError>>,
    /// The options that the resumed command needs in place of those typed, if any were.
    pub changes: Vec<(&'static str, String)>,
}

impl Stopped {
    /// `error`, with these [`Self::changes`] if it is a stop.
    pub fn resuming_with(
        mut error: anyhow::Error,
        changes: impl IntoIterator<Item = (&'static str, String)>,
    ) -> anyhow::Error {
        if let Some(stopped) = error.downcast_mut::<Self>() {
            stopped.changes.extend(changes);
        }
        error
    }

    /// What became of the work, and how to go on from it.
    pub fn advice(&self) -> String {
        match &self.saved {
            None => "Nothing was saved; --checkpoint FILE keeps such work.".into(),
            Some(Err(cause)) => format!("That generation could not be saved: {cause}"),
            Some(Ok(path)) => {
                let (name, resume) = (files::name_of(path), self.resume(path));
                format!("That generation is saved in {name}. To resume:\n  {resume}")
            }
        }
    }

    /// Has any later stop give this advice.
    pub fn keep_advice(&self) {
        let reached = text::shorten(&self.reached);
        LAST_CHECKPOINT.get_or_init(|| {
            format!("\nThe run had reached generation {reached}. {}", self.advice())
        });
    }

    /// The command, changed to start from the checkpoint and end at the same generation.
    fn resume(&self, checkpoint: &Path) -> Invocation {
        let mut typed = TYPED.get().cloned().unwrap_or_default();
        let Self { start, reached, target, .. } = self;
        // An expression can be thousands of times shorter than its digits.
        let expression = match typed.value("generations") {
            Some(count) if *start == BigUint::ZERO => Some(count.to_owned()),
            Some(count) => Some(format!("{start}+({count})")),
            None => typed.value("to").map(str::to_owned),
        };
        // The viewer goes on past its first frame, and cannot resume at a generation that has passed.
        let expression = expression.filter(|_| reached <= target);
        let spellings = expression.into_iter().chain([reached.max(target).to_string()]);
        let mut changes = self.changes.clone();
        if changes.iter().all(|(name, _)| *name != "to") {
            changes.extend(spellings.min_by_key(String::len).map(|to| ("to", to)));
        }

        let lacked_memory = matches!(self.reason, Reason::Memory { .. });
        // The operands of `edit` are still to be read under the rule.
        let needs_rule = typed.command == "edit";
        let is_spent = |name: &str| match name {
            "memory" => lacked_memory,
            "rule" => !needs_rule,
            _ => SPENT.contains(&name),
        };
        let is_changed = |name: &str| changes.iter().any(|(changed, _)| *changed == name);
        typed.options.retain(|(name, _)| !is_spent(name) && !is_changed(name));
        let added = changes.into_iter().map(|(name, value)| (name.into(), vec![value.into()]));
        typed.options.splice(..0, added);

        let looks_like_option = checkpoint.as_os_str().as_encoded_bytes().starts_with(b"-");
        let pattern = Path::new(if looks_like_option { "." } else { "" }).join(checkpoint);
        typed.operands.splice(..typed.operands.len().min(1), [pattern.into()]);
        typed
    }
}

/// A command as it was typed: its operands, of which the first is the pattern, and its options
/// with their values. It displays as a line for the shell.
#[derive(Debug, Clone, Default)]
struct Invocation {
    command: String,
    operands: Vec<OsString>,
    options: Vec<(String, Vec<OsString>)>,
}

impl Invocation {
    fn new(definition: &Command, matches: &ArgMatches) -> Option<Self> {
        let (name, matches) = matches.subcommand()?;
        let mut given = Vec::new();
        for argument in definition.find_subcommand(name)?.get_arguments() {
            let id = argument.get_id().as_str();
            if matches.value_source(id) != Some(ValueSource::CommandLine) {
                continue;
            }
            let takes_values = argument.get_num_args().is_some_and(|count| count.takes_values());
            let mut places = matches.indices_of(id)?;
            for values in matches.get_raw_occurrences(id)? {
                let place = places.nth(values.len().saturating_sub(1));
                let values = values.filter(|_| takes_values).map(OsString::from);
                given.push((place, argument.get_long(), values.collect::<Vec<_>>()));
            }
        }
        // The operations of `edit` apply in the order given.
        given.sort_by_key(|(place, ..)| *place);
        let mut typed = Self { command: name.into(), ..Self::default() };
        for (_, long, values) in given {
            match long {
                Some(long) => typed.options.push((long.into(), values)),
                None => typed.operands.extend(values),
            }
        }
        Some(typed)
    }

    /// The text given for `--option`.
    fn value(&self, option: &str) -> Option<&str> {
        self.options.iter().find(|(name, _)| name == option)?.1.first()?.to_str()
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "lifejump {}", self.command)?;
        self.operands.iter().try_for_each(|operand| write!(f, " {}", quote(operand)))?;
        for (name, values) in &self.options {
            write!(f, " --{name}")?;
            for value in values {
                let looks_like_option = value.len() > 1 && value.as_encoded_bytes()[0] == b'-';
                write!(f, "{}{}", if looks_like_option { '=' } else { ' ' }, quote(value))?;
            }
        }
        Ok(())
    }
}

/// One shell word that stands for `word` and is safe to show on a terminal.
fn quote(word: &OsStr) -> String {
    let plain = word.to_str().filter(|&plain| text::printable(plain) == plain);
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
