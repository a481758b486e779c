//! The exit status tells a script what happened, and one line on standard error tells a person.

use std::error::Error;
use std::io;
use std::path::Path;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use clap::error::{ContextKind, ContextValue, ErrorKind};
use lifejump::catalog;
use lifejump::format::{ReadError, WriteError};
use lifejump::fs::{LoadError, SaveError};

use crate::resume::{self, Stopped};
use crate::session::Reason;
use crate::{args, files, text};

/// `diff`, `compare` or `run --verify` found a difference.
pub const DIFFERENT: u8 = 1;

/// `when` found no change.
pub const NEVER: u8 = 1;
/// Bad usage or bad input, a file that cannot be read or written, or an engine that failed.
pub const FAILED: u8 = 2;

/// Whether a safeguard has failed, though the command went on.
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

/// Reports a failure that need not stop the work. The command will end with [`FAILED`].
pub fn fail_at_the_end(message: impl std::fmt::Display) {
    HAS_FAILED.store(true, Relaxed);
    text::note(message);
}

/// The status of a command that has come to its end with `status`.
pub fn after_success(status: ExitCode) -> ExitCode {
    if HAS_FAILED.load(Relaxed) { FAILED.into() } else { status }
}

/// Like [`after_error`], but after an early stop it also says how to resume the command.
pub fn after_run(error: &anyhow::Error) -> ExitCode {
    let Some(stopped) = error.downcast_ref::<Stopped>() else { return after_error(error) };
    text::note(format_args!("{stopped}\n{}", stopped.advice()));
    // A script takes the status of a stop to mean that it can go on from the checkpoint.
    if matches!(stopped.saved, Some(Err(_))) { FAILED } else { stopped.reason.status() }.into()
}

/// Reports an error, and gives the status for it.
pub fn after_error(error: &anyhow::Error) -> ExitCode {
    let causes = || error.chain().flat_map(|it| std::iter::successors(Some(it), |&it| inner(it)));
    if let Some(reason) = causes().find_map(|cause| Reason::of(cause.downcast_ref()?)) {
        let while_loading = causes().any(|cause| cause.is::<ReadError>());
        let rest = match (reason, error.downcast_ref()) {
            (_, Some(SaveError::Rescue { rescued: Some(path), .. })) => {
                format!("; the result is saved as macrocell in {} instead", files::name_of(path))
            }
            (Reason::Memory { .. }, _) if while_loading => {
                "; that is for the part read so far, and the whole file may need far more".into()
            }
            _ => String::new(),
        };
        text::note(format_args!("stopped: {reason}{rest}{}", resume::after_the_run()));
        return reason.status().into();
    }
    // The reader of the output has gone, as `head` does once it has enough.
    let mut io_errors = causes().filter_map(|cause| cause.downcast_ref::<io::Error>());
    if io_errors.any(|error| error.kind() == io::ErrorKind::BrokenPipe) {
        return after_success(ExitCode::SUCCESS);
    }
    text::note(format_args!("{error:#}"));
    FAILED.into()
}

/// Prints the help, the version or what was wrong with the arguments.
pub fn after_usage(mut error: clap::Error) -> ExitCode {
    if let Some(tip) = tip(&error) {
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    if error.kind() == ErrorKind::ValueValidation {
        // The parser's message says it all, so clap's pointer to the help is left out.
        let message = error.to_string();
        let (cause, _pointer) = message.rsplit_once("\n\n").unwrap_or((&message, ""));
        text::note(text::printable(cause.trim_start_matches("error: ")));
    } else {
        // The only failure is a closed stream, which leaves nobody to tell.
        let _ = error.print();
    }
    if error.use_stderr() { FAILED.into() } else { ExitCode::SUCCESS }
}

/// Advice for the two commonest first tries: `lifejump acorn` and `lifejump run acorn 100`.
fn tip(error: &clap::Error) -> Option<&'static str> {
    let word = |kind| error.get(kind).map(ToString::to_string);
    match error.kind() {
        ErrorKind::InvalidSubcommand => word(ContextKind::InvalidSubcommand)
            .filter(|word| catalog::find(word).is_some() || Path::new(word).is_file())
            .map(|_| "a command comes before the pattern, as in 'lifejump run PATTERN -g 100'"),
        ErrorKind::UnknownArgument => word(ContextKind::InvalidArg)
            .filter(|word| args::number(word).is_ok())
            .map(|_| "write generations as '-g N', and a cell as 'X,Y' with no space"),
        _ => None,
    }
}

/// The error inside one of the library's. Their messages include it, so it is not their `source`.
fn inner<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match (error.downcast_ref(), error.downcast_ref(), error.downcast_ref(), error.downcast_ref()) {
        (Some(LoadError::Read { cause, .. }), ..) => Some(cause),
        (Some(LoadError::Soup { cause, .. }), ..) => Some(cause),
        (_, Some(SaveError::Write { cause, .. } | SaveError::Rescue { cause, .. }), ..) => {
            Some(cause)
        }
        (.., Some(ReadError::Pattern(cause)), _) => Some(cause),
        (.., Some(WriteError::Pattern(cause))) => Some(cause),
        (.., Some(WriteError::Io(cause))) => Some(cause),
        _ => None,
    }
}
