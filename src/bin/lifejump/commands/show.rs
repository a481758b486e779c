//! `show`.

use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifejump show")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`show` is not written yet")
}

pub fn thumbnail(_: &lifejump::Universe) -> String {
    String::new()
}
