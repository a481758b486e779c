//! The exit status tells a script what happened, and one line on standard error tells a person.

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use lifejump::catalog;
use lifejump::format::ReadError;

use crate::session::{Reason, Stopped};
use crate::{args, files, text};

/// `diff`, `compare` or `run --verify` found a difference.
pub const DIFFERENT: u8 = 1;

/// Bad usage or bad input, a file that cannot be read or written, or an engine that failed.
pub const FAILED: u8 = 2;

/// Reports a command's error, and gives the status for it.
pub fn after_error(error: &anyhow::Error) -> ExitCode {
    if let Some(stopped) = error.downcast_ref::<Stopped>() {
        text::note(stopped);
        return stopped.reason().status().into();
    }
    if let Some(reason) = error.chain().find_map(|cause| Reason::of(library_error(cause)?)) {
        let while_loading = error.chain().any(|cause| cause.is::<ReadError>());
        let rest = match reason {
            Reason::Memory { .. } if while_loading => {
                "; that is for the part read so far, and the whole file may need far more"
            }
            _ => "",
        };
        text::note(format_args!("stopped: {reason}{rest}"));
        return reason.status().into();
    }
    if files::is_closed_pipe(error) {
        return ExitCode::SUCCESS;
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

fn library_error<'a>(cause: &'a (dyn Error + 'static)) -> Option<&'a lifejump::Error> {
    match cause.downcast_ref() {
        Some(ReadError::Pattern(error)) => Some(error),
        _ => cause.downcast_ref(),
    }
}
