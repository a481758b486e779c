//! `edit`.

use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifejump edit")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`edit` is not written yet")
}
