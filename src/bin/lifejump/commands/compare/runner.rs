//! The starting pattern, and how each kind of engine is asked to advance it.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use lifejump::format::{self, Format, Metadata, ReadError, ReadOptions, WriteError, WriteOptions};
use lifejump::fs::golly_rule_folders;
use lifejump::{BigUint, Error, Pattern, RuleSpec, Universe};
use tempfile::TempDir;

use super::engines::{EngineSpec, GOLLY, Program, Template};
use super::process::{self, Cost, Failure, Supervisor};
use crate::args::Evolve;
use crate::loaded::Loaded;
use crate::session::Session;
use crate::{files, text};

/// The starting pattern waits in this file, which leaves the memory to the results.
const START: &str = "start.mc";

/// A built-in engine finds its count and any `--period` here, as they can be too long for arguments.
const NUMBERS: &str = "numbers";

/// What an engine made of the pattern.
pub struct EngineRun {
    pub pattern: Pattern,
    pub cost: Cost,
    /// For a built-in engine, the one that did the work.
    pub used: Option<String>,
}

pub struct Runner<'a> {
    pub timeout: Duration,
    /// The generation of the starting pattern.
    pub start: BigUint,
    session: &'a Session,
    options: &'a Evolve,
    supervisor: Supervisor<'a>,
    metadata: Metadata,
    directory: TempDir,
}

impl<'a> Runner<'a> {
    pub fn new(
        session: &'a Session,
        options: &'a Evolve,
        universe: Universe,
        timeout: Duration,
    ) -> Result<Self> {
        let mut metadata = universe.metadata();
        (metadata.name, metadata.comments, metadata.dropped_marks) = Default::default();
        // Programs differ on whether a count includes the file's generation, so the file has
        // none, unless it is needed to tell the phase of a B0 background.
        metadata.generation %= if universe.background().is_some() { 2u8 } else { 1 };
        let directory = tempfile::Builder::new().prefix("lifejump-compare-").tempdir();
        let runner = Self {
            timeout,
            start: universe.generation().clone(),
            session,
            options,
            supervisor: Supervisor::new(session)?,
            metadata,
            directory: directory.context("cannot make a temporary directory")?,
        };
        runner.write(universe.pattern(), START, Format::Macrocell)?;
        Ok(runner)
    }

    /// Has `spec` advance the starting pattern by `generations`.
    pub fn advance(&self, spec: &EngineSpec, generations: &BigUint) -> Result<EngineRun> {
        let mut run = match &spec.program {
            &Program::BuiltIn { engine, kernel, threads } => {
                let (kernel, threads) =
                    (kernel.unwrap_or(self.options.kernel), threads.or(self.options.threads));
                let mut command = Command::new(std::env::current_exe()?);
                command.args(["compare", "-q", "--marks"]);
                command.args([format!("--engine={engine}"), format!("--kernel={kernel}")]);
                command.args(threads.map(|threads| format!("--threads={threads}")));
                command.args(self.options.memory.map(|bytes| format!("--memory={bytes}")));
                let numbers = [generations].into_iter().chain(&self.options.period);
                let numbers: Vec<_> = numbers.map(|number| number.to_str_radix(16)).collect();
                fs::write(self.path(NUMBERS), numbers.join("\n"))?;
                self.built_in(command)?
            }
            Program::Golly => self.golly(generations)?,
            Program::External(template) => self.external(template, generations)?,
        };
        if let Some(size) = &self.options.fold {
            run.pattern = run.pattern.fold(&size.width, &size.height)?;
        }
        Ok(run)
    }

    fn built_in(&self, mut command: Command) -> Result<EngineRun> {
        let (input, output) = (self.fresh_input()?, self.path("output.mc"));
        command.arg("--worker").arg(&output).arg(input);
        let mut run = self.run(command, &output, self.timeout)?;
        let report = process::last_line(&self.path("log")).unwrap_or_default();
        if let Some((engine, peak)) = report.split_once(' ') {
            run.used = Some(engine.into());
            run.cost.memory = run.cost.memory.max(peak.parse().ok().filter(|&peak| peak > 0));
        }
        Ok(run)
    }

    /// Golly's hashing algorithm for the rule. Only those keep the cells in place in their output.
    fn golly(&self, generations: &BigUint) -> Result<EngineRun> {
        if self.metadata.rule.births_from_nothing() {
            bail!(Failure::Error("B0 rules cannot be compared with Golly".into()));
        } else if self.metadata.rule.range() > 1 {
            bail!(Failure::Error(
                "bgolly does not save where the cells of Larger than Life are".into()
            ));
        }
        let (input, output) = (self.fresh_input()?, self.path("output.mc"));
        let megabytes = (self.session.limits().memory_limit() >> 20).clamp(10, 1 << 20).to_string();
        let mut command = Command::new(GOLLY);
        let (algorithm, rules) = self.golly_algorithm()?;
        command.args(["-q", "-q", "-a", algorithm, "-M", &megabytes]);
        // It needs the final slash.
        command.arg("-s").arg(rules.join(""));
        // Golly 3.3 turns a MAP rule upside down if it has it from a macrocell file alone.
        command.args(["-r", &self.rule(), "-m", &generations.to_string()]);
        command.arg("-o").arg(&output).arg(input);
        self.run(command, &output, self.timeout)
    }

    /// bgolly's algorithm for the rule, and the folder that has its file if it needs one.
    fn golly_algorithm(&self) -> Result<(&'static str, PathBuf)> {
        let (rule, own) = (&self.metadata.rule, self.directory.path().to_owned());
        let (name, file) = (rule.to_string(), format!("{rule}.rule"));
        if let Some(table) = rule.to_table() {
            fs::write(self.path(&file), table)?;
            return Ok(("RuleLoader", own));
        }
        let installed =
            golly_rule_folders().into_iter().find(|folder| folder.join(&file).is_file());
        let has_suffix = ["History", "Super", "Investigator"].iter().any(|it| name.ends_with(it));
        Ok(match (rule.states(), installed) {
            (2, _) => ("HashLife", own),
            _ if ["JvN29", "Nobili32", "Hutton32"].contains(&name.as_str()) => ("JvN", own),
            (_, Some(folder)) => ("RuleLoader", folder),
            _ if has_suffix => ("Super", own),
            _ if name.contains('/') => ("Generations", own),
            _ => bail!(Failure::Error(format!("Golly's {file} was not found"))),
        })
    }

    /// A command with `{log2}` runs once for each bit of `generations`, each time on the last result.
    fn external(&self, template: &Template, generations: &BigUint) -> Result<EngineRun> {
        let by_bits = template.has("{log2}");
        let bits = (0..generations.bits()).rev().filter(|&bit| by_bits && generations.bit(bit));
        let counts =
            bits.map(|bit| bit.to_string()).chain((!by_bits).then(|| generations.to_string()));
        let output = self.path(&template.output.file_name);
        let rule = self.rule();

        let (mut pattern, mut total) = (self.read(File::open(self.path(START))?)?, Cost::default());
        for count in counts {
            let input = self
                .write(&pattern, &template.input.file_name, template.input.format)
                .map_err(|error| match error.downcast_ref() {
                    Some(WriteError::Unfit { .. }) => {
                        Failure::Error(text::with_options(format_args!("{error:#}"))).into()
                    }
                    _ => error,
                })?;
            // A picture has no position, so the program takes its top left for (0,0).
            let is_picture = matches!(template.input.format, Format::Plaintext | Format::Matrix);
            let bounds = (is_picture && !self.metadata.grid.is_finite()).then(|| pattern.bounds());
            let origin = bounds.flatten().map(|bounds| bounds.corner()).unwrap_or_default();
            drop(pattern);
            let mut command = Command::new(template.program());
            command.args(template.arguments(&[
                (&template.input.placeholder, input.as_ref()),
                (&template.output.placeholder, output.as_ref()),
                ("{generations}", count.as_ref()),
                ("{log2}", count.as_ref()),
                ("{rule}", rule.as_ref()),
            ]));
            let part = self.run(command, &output, self.timeout.saturating_sub(total.time))?;
            pattern = part.pattern.shift(origin);
            total.time += part.cost.time;
            total.memory = total.memory.max(part.cost.memory);
        }
        Ok(EngineRun { pattern, cost: total, used: None })
    }

    fn run(&self, command: Command, output: &Path, timeout: Duration) -> Result<EngineRun> {
        // One engine's file must never pass for the next one's.
        if output.symlink_metadata().is_ok() {
            fs::remove_file(output)?;
        }
        let log = self.path("log");
        let cost = self.supervisor.run(command, &log, timeout)?;
        let Ok(file) = File::open(output) else {
            let said =
                process::last_line(&log).map_or(String::new(), |it| format!(", and said: {it}"));
            bail!(Failure::Error(format!("it wrote no result{said}")));
        };
        let pattern = self.read(file).map_err(|error| match error.downcast_ref() {
            // Our own limits are no fault of the engine's.
            Some(ReadError::Pattern(Error::OutOfMemory { .. } | Error::Cancelled)) => error,
            _ => Failure::Error(text::with_options(format_args!(
                "its result cannot be read: {error}"
            )))
            .into(),
        })?;
        Ok(EngineRun { pattern, cost, used: None })
    }

    fn read(&self, file: File) -> Result<Pattern> {
        // The grid decides what a file's coordinates mean, and not every program writes it back.
        let rule = RuleSpec::new(self.metadata.rule.clone(), self.metadata.grid.clone());
        let options = ReadOptions::default().limits(self.session.limits().clone()).rule(rule);
        Ok(format::read(file, &options)?.pattern)
    }

    /// Each run gets a copy of the start, in case the one before wrote to its input.
    fn fresh_input(&self) -> Result<PathBuf> {
        let path = self.path("input.mc");
        fs::copy(self.path(START), &path).context("cannot copy the pattern for an engine")?;
        Ok(path)
    }

    fn write(&self, pattern: &Pattern, name: &str, format: Format) -> Result<PathBuf> {
        let path = self.path(name);
        let failed = || format!("cannot write {}", path.display());
        let file = File::create(&path).with_context(failed)?;
        // The program is told the rule and the grid, but the states must be in the file.
        let options = WriteOptions::from(format).cells_only(pattern.highest_state() <= 1);
        format::write(file, pattern, &self.metadata, options).with_context(failed)?;
        Ok(path)
    }

    fn rule(&self) -> String {
        RuleSpec::new(self.metadata.rule.clone(), self.metadata.grid.clone()).to_string()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }
}

/// A built-in engine as a child process. It is `run -o`, but ends by printing the engine that did
/// the work and its own peak memory, which a parent that only looks now and then could miss.
pub fn worker(input: &OsStr, options: &Evolve, output: &Path) -> Result<ExitCode> {
    let numbers = fs::read_to_string(output.with_file_name(NUMBERS))?;
    let mut numbers = numbers.lines().map(|digits| BigUint::parse_bytes(digits.as_bytes(), 16));
    let (generations, period) = (numbers.next().flatten(), numbers.next().flatten());
    let options = &Evolve { generations, period, ..options.clone() };
    let session = Session::new(options)?;
    let mut loaded = Loaded::new(&session, options, input)?;
    loaded.universe.advance_to(loaded.target.clone())?;
    let engine = loaded.universe.stats().engine;
    lifejump::fs::Output::macrocell(files::destination(output))
        .write_universe(&mut loaded.universe)?;
    let peak = process::peak_memory(std::process::id()).unwrap_or(0);
    text::print(format_args!("{engine} {peak}"))?;
    loaded.leak();
    Ok(ExitCode::SUCCESS)
}
