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

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use commands::Cli;
use resume::Invocation;

fn main() -> ExitCode {
    session::outlive_the_file_size_limit();
    let (cli, typed) = match parse() {
        Ok(parsed) => parsed,
        Err(error) => return exit::after_usage(error),
    };
    for option in ["timeout", "checkpoint-every", "delay"] {
        if typed.value(option).is_some_and(args::has_months) && !typed.has("quiet") {
            text::note(format_args!("warning: in --{option}, M means months; minutes are m"));
        }
    }
    cli.run(&typed).unwrap_or_else(|error| exit::after_run(&error, &typed))
}

fn parse() -> Result<(Cli, Invocation), clap::Error> {
    let mut definition = Cli::command();
    let matches = definition.try_get_matches_from_mut(args::words())?;
    let typed = Invocation::new(&definition, &matches).unwrap_or_default();
    Ok((Cli::from_arg_matches(&matches)?, typed))
}
