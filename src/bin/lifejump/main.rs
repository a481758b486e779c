//! The `lifejump` command: parse the arguments, run one command, turn its outcome into a status.
//!
//! Results go to standard output; progress, warnings and errors go to standard error.

mod args;
mod commands;
mod exit;
mod files;
mod input;
mod plot;
mod report;
mod session;
mod text;
mod viewer;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use commands::Cli;

fn main() -> ExitCode {
    match parse() {
        Ok(cli) => cli.run().unwrap_or_else(|error| exit::after_error(&error)),
        Err(error) => exit::after_usage(error),
    }
}

fn parse() -> Result<Cli, clap::Error> {
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(args::words())?;
    let cli = Cli::from_arg_matches(&matches)?;
    args::Invocation::record(&definition, &matches);
    Ok(cli)
}
