//! A built-in engine as a child process. It is `run -o`, but ends by telling its own peak memory,
//! which a parent that only looks now and then could miss in a run of a few milliseconds.

use std::ffi::OsStr;
use std::path::Path;
use std::process::ExitCode;

use super::memory;
use crate::args::Evolve;
use crate::files;
use crate::loaded::Loaded;
use crate::session::Session;
use crate::text;

pub fn run(input: &OsStr, options: &Evolve, output: &Path) -> anyhow::Result<ExitCode> {
    let session = Session::new(options)?;
    let mut loaded = Loaded::new(&session, options, input)?;
    loaded.universe.advance_to(loaded.target.clone())?;
    let engine = loaded.universe.stats().engine;
    loaded.universe.make_room();
    lifejump::fs::Output::macrocell(files::destination(output))
        .write(loaded.universe.pattern(), &loaded.universe.metadata())?;
    text::print(format_args!("{engine} {}", memory::peak(std::process::id()).unwrap_or(0)))?;
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}

/// The engine that did the work and the peak memory, from the line that [`run`] prints.
pub fn parse(line: &str) -> Option<(String, u64)> {
    let (engine, peak) = line.split_once(' ')?;
    Some((engine.into(), peak.parse().ok()?))
}
