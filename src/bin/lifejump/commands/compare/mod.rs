//! `compare`: run one pattern on several engines, and check that they give the same cells.
//!
//! Every engine, ours or not, is a process that reads a file and writes another. So all are timed
//! and measured alike, and any of them can be stopped.

mod engines;
mod process;
mod results;
mod runner;
mod table;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::bail;
use lifejump::Engine;

use crate::args::{Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;
use engines::EngineSpec;
use results::Results;
use runner::Runner;

/// Without a limit, the direct stepper would keep a comparison at 10^100 waiting for ever.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

const EXAMPLES: &str = "\
In the COMMAND of --with, which runs without a shell, these are replaced:
  {input}, {input.EXT}    the pattern, as macrocell, or as rle, cells, matrix, csv, json or lif
  {output}, {output.EXT}  where to write the result, in any format that keeps the cells in place
  {generations}           how far to advance
  {log2}                  the same as a power of two; the command runs once for each bit
  {rule}                  the rule, with its grid

The status is 0 if the engines that finished agree, and 1 if they differ. With fewer than two
different ones finished it is 3, and if an engine that was asked for by name fails it is 2.

Examples:
  lifejump compare r-pentomino -g 1103 --engines hashlife,direct,bgolly
  lifejump compare acorn -g 2^30 --engines hashlife:portable:1,hashlife:2 --runs 5 --markdown
  lifejump compare acorn -g 5206 --with mine='./my-life {input.rle} {generations} {output.rle}'";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("timeout", |arg| arg.help("Give up on an engine after this long [default: 60s]")))]
#[command(mut_arg("memory", |arg| arg.help("Cap the memory of each engine that can be told to")))]
#[command(mut_arg("engine", |arg| arg.hide(true)), mut_arg("stats", |arg| arg.hide(true)))]
#[command(mut_arg("checkpoint", |arg| arg.hide(true)))]
#[command(mut_arg("checkpoint_every", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// bgolly, or auto, hashlife, stream, tiles or direct with [:KERNEL][:THREADS], as in hashlife:avx2:1
    /// [default: hashlife,stream,direct, and bgolly if it is on the PATH; with --with, hashlife]
    #[arg(long, value_name = "A,B,...", value_delimiter = ',')]
    engines: Vec<String>,

    /// Add any program as an engine (repeatable): NAME='COMMAND {input} {generations} {output}'
    #[arg(long, value_name = "NAME=COMMAND", value_parser = EngineSpec::external)]
    with: Vec<EngineSpec>,

    /// Run each engine N times, and show the median time and the spread
    #[arg(long, value_name = "N", default_value = "1")]
    runs: NonZeroUsize,

    /// Print the table as Markdown
    #[arg(long, conflicts_with = "json")]
    markdown: bool,

    /// Be one of the built-in engines, for the process that compares them
    #[arg(long, value_name = "OUTPUT", hide = true)]
    worker: Option<PathBuf>,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(mut args: Args) -> anyhow::Result<ExitCode> {
    if let Some(output) = &args.worker {
        return runner::worker(&args.pattern, &args.evolve, output);
    }
    if args.evolve.engine != Engine::Auto {
        bail!("compare takes a list, as in --engines {},bgolly", args.evolve.engine);
    }
    if args.evolve.checkpoint.is_some() || args.evolve.stats {
        bail!("--checkpoint and --stats are about one engine; use them with `lifejump run`");
    }
    let timeout = args.evolve.timeout.take().unwrap_or(DEFAULT_TIMEOUT);
    let mut engines = EngineSpec::choose(&args.engines, args.with)?;
    let session = Session::new(&args.evolve)?;
    let loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    EngineSpec::find_repeats(&mut engines, &loaded.universe, &args.evolve)?;
    let generations = loaded.remaining();
    let runner = Runner::new(&session, &args.evolve, loaded.universe, timeout)?;
    let results = Results::collect(&runner, &engines, &generations, args.runs)?;
    session.limits().check()?;

    text::print(match (args.evolve.json, args.markdown) {
        (true, _) => session.json(table::json(&results))?,
        (_, true) => table::markdown(&results),
        (_, false) => table::plain(&results),
    })?;
    Ok(results.status())
}
