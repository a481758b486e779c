//! The `lifejump` command: parse the arguments, run one command, turn its outcome into a status.
//!
//! Results go to standard output; progress, warnings and errors go to standard error.

mod args;
mod commands;
mod each;
mod exit;
mod files;
mod frame;
mod loaded;
mod patterns;
mod plot;
mod report;
mod resume;
mod session;
mod streams;
mod terminal;
mod text;
mod viewer;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use commands::Cli;

fn main() -> ExitCode {
    session::outlive_the_file_size_limit();
    let cli = match parse(args::words()) {
        Ok(cli) => cli,
        Err(error) => {
            // clap prints the words as they are, so the message comes from words that are safe.
            let safe = |word: OsString| text::printable(&word.to_string_lossy()).into();
            let again = parse(args::words().into_iter().map(safe).collect());
            return exit::after_usage(again.err().unwrap_or(error));
        }
    };
    cli.run().map_or_else(|error| exit::after_run(&error), exit::after_success)
}

fn parse(words: Vec<OsString>) -> Result<Cli, clap::Error> {
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(words)?;
    resume::remember(&definition, &matches);
    Cli::from_arg_matches(&matches)
}
