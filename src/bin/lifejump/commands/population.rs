//! `population`: the number of live cells, in bare digits for scripts.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::bail;
use lifejump::analysis::population_by_law;
use lifejump::{Rect, report};

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;

const EXAMPLES: &str = "\
Examples:
  lifejump population gosper-gun -g 10^100
  lifejump population gosper-gun -g 10^100 --rect 0,0,1000,1000
  lifejump population r-pentomino --torus 100x37 -g 2^64
  lifejump population 'bo$2bo$3o!' --rule B36/S23 -g 1e6
  lifejump population primes.mc -g 2^20 --by-state";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    /// Count only in the rectangle with top-left cell X,Y; only what can reach it is evolved
    #[arg(long, value_name = "X,Y,W,H", value_parser = args::rect, allow_hyphen_values = true)]
    rect: Option<Rect>,

    /// Count only the cells in state K, which is at least 1
    #[arg(long, value_name = "K", value_parser = args::state)]
    state: Option<u8>,

    /// Print a state,population table, with a row for each state above 0 that occurs
    #[arg(long, conflicts_with = "state")]
    by_state: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let rule = loaded.universe.rule();
    if let Some(state) = args.state.filter(|&state| !(1..rule.states()).contains(&state.into())) {
        bail!(
            "--state {state}: the states of {rule} that can be counted are 1 to {}",
            rule.states() - 1
        );
    }
    let needs_states = args.by_state || args.state.is_some();
    let by_law = match needs_states || args.rect.is_some() || loaded.needs_the_whole_run() {
        true => None,
        false => {
            population_by_law(&loaded.universe, &loaded.target).map_err(|it| loaded.stop(it))?
        }
    };
    match &args.rect {
        Some(rect) => loaded.advance_window(rect)?,
        None if by_law.is_none() => loaded.advance()?,
        None => {}
    }
    let mut report = session.killable(|| report::Population::new(&loaded.universe));
    if let Some(population) = by_law {
        (report.generation, report.population) = (loaded.target.clone(), population);
    }
    if needs_states {
        loaded.universe.make_room();
        let mut counts = session.killable(|| loaded.universe.pattern().population_by_state());
        counts.retain(|(state, _)| args.state.is_none_or(|wanted| wanted == *state));
        report.population = counts.iter().map(|(_, count)| count).sum();
        (report.state, report.by_state) = (args.state, args.by_state.then_some(counts));
    }
    report.rect = args.rect;
    if args.evolve.json {
        text::print_json(report)?;
    } else if let Some(counts) = report.by_state {
        let rows = counts.iter().map(|(state, count)| format!("\n{state},{count}"));
        text::print(format_args!("state,population{}", rows.collect::<String>()))?;
    } else {
        text::print(report.population)?;
    }
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}
