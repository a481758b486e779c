//! `completions`: a script that teaches a shell the commands and options.

use std::process::ExitCode;

use crate::text;

const EXAMPLES: &str = "\
Examples:
  lifejump completions bash > ~/.local/share/bash-completion/completions/lifejump
  lifejump completions zsh > ~/.zfunc/_lifejump
  lifejump completions fish > ~/.config/fish/completions/lifejump.fish";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell that will read the script
    shell: clap_complete::Shell,
}

pub fn run(args: Args, mut definition: clap::Command) -> anyhow::Result<ExitCode> {
    // The generator panics if a write fails, so it does not get standard output itself.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut definition, "lifejump", &mut script);
    text::print(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}
