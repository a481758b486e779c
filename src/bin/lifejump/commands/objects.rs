//! `objects`: what a settled pattern is made of, and where each object is.

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::ensure;
use lifejump::Point;
use lifejump::analysis::{self, Object};

use crate::args::{Evolve, PATTERN_HELP};
use crate::loaded::Loaded;
use crate::session::Session;
use crate::streams;

const EXAMPLES: &str = "\
x,y is the top left of an object's box, and dx,dy how far it moves in a period. Ships of one kind and
direction follow the same path if they have the same lane, as many generations apart as their timings.
A pattern that has not settled is refused; `analyze` tells its lifespan.

Examples:
  lifejump objects r-pentomino -g 1103
  lifejump objects acorn -g 10^100 --json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("fold", |arg| arg.hide(true)))]
pub struct Args {
    #[arg(help = PATTERN_HELP)]
    pattern: OsString,

    #[command(flatten)]
    evolve: Evolve,
}

pub fn run(args: Args) -> anyhow::Result<ExitCode> {
    ensure!(args.evolve.fold.is_none(), "--fold is only a view, and has no objects of its own");
    let session = Session::new(&args.evolve)?;
    let mut loaded = Loaded::new(&session, &args.evolve, &args.pattern)?;
    analysis::check_separable(&loaded.universe)?;
    loaded.check_answer_at(&loaded.target)?;
    loaded.advance()?;
    loaded.universe.forget_results();
    let objects = analysis::objects(&loaded.universe)?;

    streams::output(|out| {
        if !args.evolve.json {
            writeln!(out, "apgcode,name,x,y,period,dx,dy,lane,timing")?;
        }
        for object in &objects {
            session.limits().check()?;
            writeln!(
                out,
                "{}",
                if args.evolve.json { session.json(object)? } else { row(object) }
            )?;
        }
        Ok(())
    })?;
    Ok(ExitCode::SUCCESS)
}

fn row(Object { apgcode, name, corner, period, displacement, course, .. }: &Object) -> String {
    let (Point { x, y, .. }, Point { x: dx, y: dy, .. }) = (corner, displacement);
    let course = course.as_ref().map_or(",".into(), |it| format!("{},{}", it.lane, it.timing));
    format!("{apgcode},{},{x},{y},{period},{dx},{dy},{course}", name.unwrap_or_default())
}
