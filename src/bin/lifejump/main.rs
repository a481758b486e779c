//! The `lifejump` command: parse the arguments, run one command, turn its outcome into a status.
//!
//! Results go to standard output; progress, warnings and errors go to standard error.

mod args;
mod commands;
mod exit;
mod files;
mod frame;
mod loaded;
mod plot;
mod report;
mod resume;
mod session;
mod terminal;
mod text;
mod viewer;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use commands::Cli;
use resume::Invocation;

fn main() -> ExitCode {
    match parse() {
        Ok((cli, typed)) => cli.run(&typed).unwrap_or_else(|error| exit::after_run(&error, &typed)),
        Err(error) => exit::after_usage(error),
    }
}

fn parse() -> Result<(Cli, Invocation), clap::Error> {
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(args::words())?;
    let typed = Invocation::new(&definition, &matches).unwrap_or_default();
    Ok((Cli::from_arg_matches(&matches)?, typed))
}
