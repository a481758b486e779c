//! `diff`.

use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifejump diff")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`diff` is not written yet")
}
