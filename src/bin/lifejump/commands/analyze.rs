//! `analyze`.

use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifejump analyze")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`analyze` is not written yet")
}
