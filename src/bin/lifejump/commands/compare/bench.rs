//! The starting pattern, and how each kind of engine is asked to advance it.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::Context;
use lifejump::format::{self, Format, Metadata, ReadOptions};
use lifejump::{BigUint, Pattern};
use tempfile::TempDir;

use super::contender::{Contender, GOLLY, Program};
use super::process::{self, Cost, Setback};
use super::template::Template;
use super::worker;
use crate::args::Evolve;
use crate::loaded::Loaded;
use crate::report;
use crate::session::Session;

/// What an engine made of the pattern.
pub struct Finish {
    pub pattern: Pattern,
    pub cost: Cost,
    /// For a built-in engine, the one that did the work.
    pub used: Option<String>,
}

/// The outer error ends the whole comparison.
pub type Trial = anyhow::Result<Result<Finish, Setback>>;

pub struct Bench<'a> {
    pub timeout: Duration,
    /// The generation of the starting pattern.
    pub start: BigUint,
    session: &'a Session,
    options: &'a Evolve,
    pattern: Pattern,
    metadata: Metadata,
    directory: TempDir,
}

impl<'a> Bench<'a> {
    pub fn new(
        session: &'a Session,
        options: &'a Evolve,
        loaded: Loaded,
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        let (universe, mut metadata) = (loaded.universe, Metadata::default());
        (metadata.rule, metadata.grid) = (universe.rule().clone(), universe.grid().clone());
        // Programs differ on whether a count includes the file's generation, so the file has
        // none, unless it is needed to tell the phase of a B0 background.
        if report::has_background(universe.rule(), universe.grid()) {
            metadata.generation = universe.generation() % 2u8;
        }
        let directory = tempfile::Builder::new().prefix("lifejump-compare-").tempdir();
        Ok(Self {
            timeout,
            start: universe.generation().clone(),
            session,
            options,
            pattern: universe.into_pattern(),
            metadata,
            directory: directory.context("cannot make a temporary directory")?,
        })
    }

    /// Has `contender` advance the starting pattern by `generations`.
    pub fn trial(&self, contender: &Contender, generations: &BigUint) -> Trial {
        let mut finish = match &contender.program {
            &Program::Own { engine, kernel, threads } => {
                let (kernel, threads) =
                    (kernel.unwrap_or(self.options.kernel), threads.or(self.options.threads));
                let mut command = Command::new(std::env::current_exe()?);
                command.args(["compare", "-q", "-g", &generations.to_string()]);
                command.args([format!("--engine={engine}"), format!("--kernel={kernel}")]);
                command.args(threads.map(|threads| format!("--threads={threads}")));
                command.args(self.options.memory.map(|bytes| format!("--memory={bytes}")));
                self.own(command)?
            }
            Program::Golly => self.golly(generations)?,
            Program::External(template) => self.external(template, generations)?,
        };
        if let Ok(finish) = &mut finish
            && let Some(size) = &self.options.fold
        {
            finish.pattern = finish.pattern.fold(&size.width, &size.height)?;
        }
        Ok(finish)
    }

    fn own(&self, mut command: Command) -> Trial {
        let (input, output) = (self.write(&self.pattern, "input.mc")?, self.path("output.mc"));
        command.arg("--worker").arg(&output).arg(input);
        let mut finish = self.run(command, &output, self.timeout)?;
        let report = process::last_words(&self.path("log")).and_then(|line| worker::parse(&line));
        if let (Ok(finish), Some((engine, peak))) = (&mut finish, report) {
            finish.used = Some(engine);
            finish.cost.memory = finish.cost.memory.max(Some(peak).filter(|&peak| peak > 0));
        }
        Ok(finish)
    }

    /// Golly's HashLife, the only one of its algorithms whose output keeps the cells in place.
    fn golly(&self, generations: &BigUint) -> Trial {
        if self.metadata.rule.births_from_nothing() {
            return Ok(Err(Setback::Failed("B0 rules cannot be compared with Golly".into())));
        }
        let (input, output) = (self.write(&self.pattern, "input.mc")?, self.path("output.mc"));
        let step = generations.max(&1u8.into()).to_string();
        let megabytes = (self.session.limits().memory_limit() >> 20).clamp(10, 1 << 20).to_string();
        let mut command = Command::new(GOLLY);
        command.args(["-q", "-q", "-a", "HashLife", "-M", &megabytes]);
        command.args(["-m", &generations.to_string(), "-i", &step, "-o"]).arg(&output).arg(input);
        self.run(command, &output, self.timeout)
    }

    /// A command with `{log2}` runs once for each bit of `generations`, each time on the last result.
    fn external(&self, template: &Template, generations: &BigUint) -> Trial {
        let counts: Vec<String> = if template.has("{log2}") {
            let bits = (0..generations.bits()).rev().filter(|&bit| generations.bit(bit));
            bits.map(|bit| bit.to_string()).collect()
        } else {
            vec![generations.to_string()]
        };
        let input = if template.has("{input.rle}") { "input.rle" } else { "input.mc" };
        let output =
            self.path(if template.has("{output.rle}") { "output.rle" } else { "output.mc" });
        let rule = self.rule();

        let mut total = Finish { pattern: self.pattern.clone(), cost: Cost::default(), used: None };
        for count in counts {
            let input = match self.write(&total.pattern, input) {
                Ok(input) => input,
                Err(error) => return Ok(Err(Setback::Failed(format!("{error:#}")))),
            };
            let mut command = Command::new(template.program());
            command.args(template.arguments(&[
                ("{input}", input.as_ref()),
                ("{input.rle}", input.as_ref()),
                ("{output}", output.as_ref()),
                ("{output.rle}", output.as_ref()),
                ("{generations}", count.as_ref()),
                ("{log2}", count.as_ref()),
                ("{rule}", rule.as_ref()),
            ]));
            let part =
                match self.run(command, &output, self.timeout.saturating_sub(total.cost.time))? {
                    Ok(part) => part,
                    setback => return Ok(setback),
                };
            total.pattern = part.pattern;
            total.cost.time += part.cost.time;
            total.cost.memory = total.cost.memory.max(part.cost.memory);
        }
        Ok(Ok(total))
    }

    fn run(&self, command: Command, output: &Path, timeout: Duration) -> Trial {
        // One engine's file must never pass for the next one's.
        if output.symlink_metadata().is_ok() {
            fs::remove_file(output)?;
        }
        let log = self.path("log");
        let cost = match process::run(command, &log, timeout, self.session)? {
            Ok(cost) => cost,
            Err(setback) => return Ok(Err(setback)),
        };
        let Ok(file) = File::open(output) else {
            let words = process::last_words(&log).map(|words| format!(", and said: {words}"));
            return Ok(Err(Setback::Failed(format!(
                "it wrote no result{}",
                words.unwrap_or_default()
            ))));
        };
        // The grid decides what a file's coordinates mean, and not every program writes it back.
        let options = ReadOptions::default().memory_limit(self.session.limits().memory_limit());
        Ok(match format::read(file, &options.rule(self.rule().parse::<lifejump::RuleSpec>()?)) {
            Ok(document) => Ok(Finish { pattern: document.pattern, cost, used: None }),
            Err(error) => Err(Setback::Failed(format!("its result cannot be read: {error}"))),
        })
    }

    /// Each run gets a fresh input, in case the one before wrote to it.
    fn write(&self, pattern: &Pattern, name: &str) -> anyhow::Result<PathBuf> {
        let path = self.path(name);
        let format = if name.ends_with(".rle") { Format::Rle } else { Format::Macrocell };
        let write = || -> anyhow::Result<()> {
            let mut file = BufWriter::new(File::create(&path)?);
            format::write(&mut file, pattern, &self.metadata, format)?;
            Ok(file.flush()?)
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    fn rule(&self) -> String {
        let Metadata { rule, grid, .. } = &self.metadata;
        if grid.is_plane() { rule.to_string() } else { format!("{rule}:{grid}") }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }
}
