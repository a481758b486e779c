//! `patterns`: the names that work in place of a file.

use std::process::ExitCode;

use lifejump::catalog;
use serde_json::{Value, json};

use crate::text;

const EXAMPLES: &str = "\
Examples:
  lifejump patterns
  lifejump patterns --json
  lifejump run gosper-gun -o gun.rle    # saves one as a file";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Print machine-readable output
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let entries = catalog::all();
    if args.json {
        text::print_json(entries.iter().map(describe).collect::<Value>())?;
        return Ok(ExitCode::SUCCESS);
    }
    let width = entries.iter().map(|entry| entry.name().len()).max().unwrap_or_default();
    for entry in entries {
        text::print(format_args!("{:width$}  {}", entry.name(), entry.description()))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(entry: &catalog::Entry) -> Value {
    let document = entry.document();
    json!({
        "name": entry.name(),
        "description": entry.description(),
        "rule": document.metadata.rule.to_string(),
        "population": document.pattern.population().to_string(),
    })
}
