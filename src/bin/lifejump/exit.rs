//! The exit status tells a script what happened, and one line on standard error tells a person.

use std::error::Error;
use std::io;
use std::process::ExitCode;

use clap::error::ErrorKind;
use lifejump::format::{ReadError, WriteError};

use crate::session::{Reason, Stopped};
use crate::text;

/// `diff`, `compare` or `run --verify` found a difference.
pub const DIFFERENT: u8 = 1;

/// Bad usage or bad input, or a file could not be read or written.
const BAD_INPUT: u8 = 2;

/// Reports a command's error, and gives the status for it.
pub fn after_error(error: &anyhow::Error) -> ExitCode {
    if let Some(stopped) = error.downcast_ref::<Stopped>() {
        text::note(stopped);
        return stopped.reason().status().into();
    }
    if let Some(reason) = error.chain().find_map(|cause| Reason::of(library_error(cause)?)) {
        text::note(format_args!("stopped: {reason}"));
        return reason.status().into();
    }
    // The reader of our output has gone, as `head` does once it has enough.
    if error.chain().any(|cause| io_kind(cause) == Some(io::ErrorKind::BrokenPipe)) {
        return ExitCode::SUCCESS;
    }
    text::note(format_args!("{error:#}"));
    BAD_INPUT.into()
}

/// Prints the help, the version or what was wrong with the arguments.
pub fn after_usage(error: &clap::Error) -> ExitCode {
    if error.kind() == ErrorKind::ValueValidation {
        // The parser's message says it all, so clap's pointer to the help is left out.
        let message = error.to_string();
        let (cause, _pointer) = message.rsplit_once("\n\n").unwrap_or((&message, ""));
        text::note(text::printable(cause.trim_start_matches("error: ")));
    } else {
        // The only failure is a closed stream, which leaves nobody to tell.
        let _ = error.print();
    }
    if error.use_stderr() { BAD_INPUT.into() } else { ExitCode::SUCCESS }
}

fn library_error<'a>(cause: &'a (dyn Error + 'static)) -> Option<&'a lifejump::Error> {
    match cause.downcast_ref() {
        Some(ReadError::Pattern(error)) => Some(error),
        _ => cause.downcast_ref(),
    }
}

fn io_kind(cause: &(dyn Error + 'static)) -> Option<io::ErrorKind> {
    match (cause.downcast_ref(), cause.downcast_ref::<serde_json::Error>()) {
        (Some(WriteError::Io(error)), _) => Some(error.kind()),
        (_, Some(error)) => error.io_error_kind(),
        _ => cause.downcast_ref().map(io::Error::kind),
    }
}
