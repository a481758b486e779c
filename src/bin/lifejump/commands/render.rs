//! `render`.

use std::process::ExitCode;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  lifejump render")]
pub struct Args {}

pub fn run(_: Args) -> anyhow::Result<ExitCode> {
    anyhow::bail!("`render` is not written yet")
}
