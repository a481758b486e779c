//! A command on many patterns: one thread and one line of output for each, in order.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::process::ExitCode;

use anyhow::Result;
use lifejump::{Limits, batch};
use serde_json::json;

use crate::args::Evolve;
use crate::loaded::Loaded;
use crate::patterns::{Input, Patterns};
use crate::resume::Stopped;
use crate::session::Session;
use crate::streams::Lines;
use crate::{exit, text};

pub const HELP: &str = "The input holds many patterns: RLEs one after another, or an RLE, apgcode or soup on each line. Each gives one line";

/// A result in JSON, with the name of its pattern.
#[derive(serde::Serialize)]
pub struct Named<T> {
    pub pattern: String,
    #[serde(flatten)]
    pub result: T,
}

/// Prints the `line` of each pattern that `word` stands for. The time limit is for them all.
pub fn run(
    options: &Evolve,
    word: &OsString,
    is_json: bool,
    line: impl Fn(&Session, &mut Loaded, &Input) -> Result<String> + Sync,
) -> Result<ExitCode> {
    let mut patterns = Patterns::parse(std::slice::from_ref(word), true)?;
    let session = Session::new(&for_a_worker(options))?.without_progress();
    patterns.shorten_invalid(|soup| soup.load(&session, options).is_ok());
    let new_worker = |part: Limits| {
        let (session, line) = (session.within(&part), &line);
        move |input: &Input| {
            // Those of the last pattern are not about this one.
            session.take_warnings();
            line(&session, &mut input.load(&session, options)?, input)
        }
    };
    let bytes =
        |input: &Input, line: &Result<String>| input.bytes() + line.as_ref().map_or(0, String::len);
    let (mut failure, mut lines) = (None, Lines::default());
    let mut print = |input: Input, line: Result<String>, is_followed: bool| match line {
        Ok(line) if is_followed => lines.hold(&line),
        Ok(line) => lines.hold(&line).and_then(|()| lines.flush()),
        Err(error) => {
            lines.flush()?;
            session.limits().check()?;
            text::print(error_line(&input, &error, is_json)?)?;
            failure = failure.or(Some(report(&error)));
            Ok(())
        }
    };
    let report = |input, line, is_followed| {
        print(input, line, is_followed).inspect_err(|_| session.cancel_handle().cancel())
    };
    batch::run(
        patterns.each(&session),
        options.thread_count(),
        session.limits(),
        new_worker,
        bytes,
        report,
    )?;
    Ok(failure.unwrap_or(ExitCode::SUCCESS))
}

/// The options for one pattern of many.
pub fn for_a_worker(options: &Evolve) -> Evolve {
    Evolve { threads: Some(NonZeroUsize::MIN), ..options.clone() }
}

/// What stands in the place of a bad pattern's result.
pub fn error_line(input: &Input, error: &anyhow::Error, is_json: bool) -> Result<String> {
    let message = text::with_options(format_args!("{error:#}"));
    match is_json {
        true => text::json(json!({"pattern": input.to_string(), "error": message})),
        false => {
            Ok(format!("error: {}", text::printable(message.lines().next().unwrap_or_default())))
        }
    }
}

/// Tells standard error, and gives the status.
fn report(error: &anyhow::Error) -> ExitCode {
    let status = exit::after_error(error);
    error.downcast_ref::<Stopped>().map_or(status, |stopped| stopped.reason.status().into())
}
