//! `edit`: make a pattern from others. The operations apply in the order given.

mod operations;
mod scene;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail};
use lifejump::BigUint;
use lifejump::format::Format;
use serde_json::json;

use crate::args::{self, Evolve, PATTERN_HELP, choices};
use crate::files::Output;
use crate::session::Session;
use crate::{report, text};
use operations::Operations;
use scene::{Scene, Tools};

const EXAMPLES: &str = "\
The pattern is evolved first, if -g asks for that. Then the operations apply from left to right,
and each may be repeated. On a torus, cells that leave one edge come in at the other.

Examples:
  lifejump edit gosper-gun -g 10^100 --crop 0,0,1000,1000 -o near.rle
  lifejump edit glider --rotate 90 --to-origin --tile 100x100@8,8 -o fleet.mc
  lifejump edit empty --paste gosper-gun@0,0 --paste block@50,40 -o scene.rle
  lifejump edit glider --torus 8 --metafy off.mc on.mc -o metaglider.mc.gz";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// Where to save the result; the format follows the extension, and - is standard output
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    /// The output's format, whatever its extension
    #[arg(long, value_parser = choices::formats(Format::is_writable))]
    format: Option<Format>,

    #[command(flatten)]
    operations: Operations,

    /// The distance between the unit cells of --metafy; the default suits OTCA metapixels
    #[arg(long, value_name = "N", value_parser = args::positive, default_value = "2048")]
    #[arg(requires = "metafy", help_heading = operations::HEADING)]
    pitch: BigUint,

    /// The rings of dead unit cells that --metafy adds around a pattern on the plane
    #[arg(long, value_name = "N", value_parser = args::number, default_value = "0")]
    #[arg(requires = "metafy", help_heading = operations::HEADING)]
    margin: BigUint,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.output == *"-" && args.evolve.json {
        bail!("--json needs -o FILE; for the cells as JSON use --format json");
    }
    let operands = args.operations.0.iter().flat_map(|(_, operation)| operation.operands());
    if operands.chain([&args.pattern]).filter(|&operand| operand == "-").count() > 1 {
        bail!("standard input can be only one of the patterns");
    }
    let output = Output::check(&args.output, args.format)?;
    let session = Session::new(&args.evolve)?;
    let mut loaded = session.load(&args.pattern)?;
    session.advance(&mut loaded)?;

    let open = |pattern: &OsString| session.open(pattern, None, None);
    let tools = Tools { open: &open, pitch: args.pitch, margin: args.margin };
    let metadata = loaded.current_metadata();
    let mut scene = Scene { pattern: loaded.universe.into_pattern(), metadata };
    for (option, operation) in &args.operations.0 {
        let edited = session.abandonable(|| scene.apply(operation, &tools));
        scene = edited.with_context(|| format!("--{option}"))?;
    }

    let Scene { pattern, metadata } = scene;
    session.save(&output, &pattern, &metadata)?;
    if args.evolve.json {
        text::print(json!({
            "generation": metadata.generation.to_string(),
            "population": pattern.population().to_string(),
            "rule": metadata.rule.to_string(),
            "grid": report::grid(&metadata.grid),
            "bbox": pattern.bounds().as_ref().map(report::rect),
            "digest": pattern.digest().to_string(),
        }))?;
    }
    Ok(ExitCode::SUCCESS)
}
