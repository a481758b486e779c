//! `man`: manual pages, made from the same definition as `--help`.

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;

const EXAMPLES: &str = "\
Examples:
  lifejump man | man -l -
  lifejump man --directory ~/.local/share/man/man1";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Write lifejump.1, and a page for each command, into this directory
    #[arg(short, long, value_name = "DIR")]
    directory: Option<PathBuf>,
}

pub fn run(args: Args, definition: clap::Command) -> anyhow::Result<ExitCode> {
    match &args.directory {
        Some(directory) => std::fs::create_dir_all(directory)
            .and_then(|()| clap_mangen::generate_to(definition, directory))
            .with_context(|| format!("cannot write to {}", directory.display()))?,
        None => clap_mangen::Man::new(definition).render(&mut io::stdout().lock())?,
    }
    Ok(ExitCode::SUCCESS)
}
