//! `population`: the number of live cells, in bare digits for scripts.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::bail;
use lifejump::analysis::population_at;
use lifejump::{Rect, report};

use crate::args::{self, Evolve, PATTERN_HELP};
use crate::each::{self, Named};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;

const EXAMPLES: &str = "\
Examples:
  lifejump population gosper-gun -g 10^100
  lifejump population gosper-gun -g 10^100 --rect 0,0,1000,1000
  lifejump population r-pentomino --torus 100x37 -g 2^64
  lifejump population 'bo$2bo$3o!' --rule B36/S23 -g 1e6
  lifejump population primes.mc -g 2^20 --by-state
  lifejump population acorn -g 5206 --envelope
  lifejump population collisions.rle --each -g 256";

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

    #[arg(long, help = each::HELP, conflicts_with_all = ["checkpoint", "stats"])]
    each: bool,

    #[arg(long, help = args::ENVELOPE_HELP, conflicts_with = "checkpoint")]
    envelope: bool,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    if args.each {
        // A table has no single line but its JSON.
        let is_json = args.evolve.json || args.by_state;
        return each::run(&args.evolve, &args.pattern, is_json, |session, loaded, input| {
            let result = count(&args, session, loaded)?;
            if is_json {
                session.json(Named { pattern: input.to_string(), result })
            } else {
                Ok(result.population.to_string())
            }
        });
    }
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    let report = count(&args, &session, &mut loaded)?;

    if args.evolve.json {
        session.print_json(report)?;
    } else if let Some(counts) = report.by_state {
        let rows = counts.iter().map(|(state, count)| format!("\n{state},{count}"));
        text::print(format_args!("state,population{}", rows.collect::<String>()))?;
    } else {
        text::print(report.population)?;
    }
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}

fn count(
    args: &Args,
    session: &Session,
    loaded: &mut Loaded,
) -> anyhow::Result<report::Population> {
    let rule = loaded.universe.rule();
    if let Some(state) = args.state.filter(|&state| !(1..rule.states()).contains(&state.into())) {
        bail!(
            "--state {state}: the states of {rule} that can be counted are 1 to {}",
            rule.states() - 1
        );
    }
    let needs_states = args.by_state || args.state.is_some();
    // A rectangle has a true count under any background.
    let bare_rect = args.rect.as_ref().filter(|_| !needs_states && !args.evolve.json);
    if args.envelope {
        loaded.advance_envelope()?;
    } else if bare_rect.is_none() {
        loaded.check_answer_at(&loaded.target)?;
    }
    let (mut report, target) = (report::Population::default(), loaded.target.clone());
    if needs_states || loaded.needs_the_whole_run() || *loaded.universe.generation() == target {
        match &args.rect {
            Some(rect) => loaded.advance_window(rect)?,
            None => loaded.advance()?,
        }
        report = session.killable(|| report::Population::new(&loaded.universe));
    } else {
        let _showing = session.progress.show();
        let count = loaded.run(|universe| population_at(universe, &target, args.rect.as_ref()))?;
        (report.generation, report.population) = (target, count);
    }
    if needs_states {
        let mut counts = session.killable(|| loaded.universe.population_by_state());
        counts.retain(|(state, _)| args.state.is_none_or(|wanted| wanted == *state));
        report.population = counts.iter().map(|(_, count)| count).sum();
        (report.state, report.by_state) = (args.state, args.by_state.then_some(counts));
    }
    if let Some(rect) = bare_rect.filter(|_| loaded.universe.background_alive()) {
        report.population = loaded.universe.population_in(rect)?;
    }
    report.rect.clone_from(&args.rect);
    Ok(report)
}
