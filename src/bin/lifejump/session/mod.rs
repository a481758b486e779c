//! What one command has of the process: its memory, its time, its signals and its terminal.

mod memory;
mod progress;
mod signals;
mod stop;

use std::ffi::OsStr;
use std::fmt::Display;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Context;
use lifejump::format::{Document, Metadata, ReadOptions};
use lifejump::fs::{Output, SaveError};
use lifejump::{CancelHandle, Grid, Limits, Pattern, Rule, RuleSpec, Settings, Universe};
use serde::Serialize;

use crate::args::Evolve;
use crate::{files, streams, text};
use memory::library_limit;
use progress::Progress;
pub use signals::outlive_the_file_size_limit;
pub use stop::Reason;
use stop::{GRACE, StopListener};

/// The limits, signals and progress line that the options ask for.
#[derive(Clone)]
pub struct Session {
    pub progress: Progress,
    limits: Limits,
    settings: Settings,
    reading: ReadOptions,
    listener: StopListener,
    timeout: Option<Duration>,
    deadline: Option<Instant>,
    quiet: bool,
    /// The warnings that no JSON has had yet.
    warnings: Arc<Mutex<Vec<String>>>,
}

#[derive(Serialize)]
pub struct Warned<T> {
    #[serde(flatten)]
    pub result: T,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

impl Session {
    /// Starts the clock and takes over the signals that ask for a stop, which from now on cancel
    /// the work.
    pub fn new(options: &Evolve) -> anyhow::Result<Self> {
        Self::start(options, from_now(options.timeout))
    }

    /// Like [`Self::new`], but the time limit applies only [with a new clock](Self::with_new_clock).
    pub fn for_each_pattern(options: &Evolve) -> anyhow::Result<Self> {
        Self::start(options, None)
    }

    fn start(options: &Evolve, deadline: Option<Instant>) -> anyhow::Result<Self> {
        let Evolve { timeout, quiet, .. } = *options;
        let limits = Limits::new(library_limit(options.memory)?).deadline(deadline);
        let listener =
            StopListener::start(timeout.is_some()).context("cannot watch for signals")?;
        let limits = limits.cancel_handle(listener.cancel_handle());
        streams::obey(&limits);

        let threads = options.thread_count();
        let settings =
            Settings::new().engine(options.engine).kernel(options.kernel).pitch(options.tree_pitch);
        let settings = settings.period(options.period.clone().unwrap_or_default());
        let mut settings = settings.threads(threads).limits(limits.clone());
        if let Some(timeout) = timeout.filter(|_| deadline.is_some()) {
            // A stop at the time limit should find a newly finished generation.
            settings = settings.commit_interval(timeout / 4);
        }
        let marks = (options.marks || options.no_marks).then_some(options.marks);
        let reading = ReadOptions::default().threads(threads).marks(marks);
        let reading = reading.lenient(options.lenient).first(options.first);
        let reading =
            options.rules.iter().fold(reading, ReadOptions::rule_folder).installed_rules();
        let (progress, warnings) = (Progress::new(quiet), Arc::default());
        Ok(Self {
            progress,
            limits,
            settings,
            reading,
            listener,
            timeout,
            deadline,
            quiet,
            warnings,
        })
    }

    /// A session that has the whole time limit from now on, for reading and for killable work.
    pub fn with_new_clock(&self) -> Self {
        Self { deadline: from_now(self.timeout), ..self.clone() }
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    /// Prints a line, unless its reader keeps it waiting for longer than the time limit.
    pub fn print_in_time(&self, line: String) -> anyhow::Result<()> {
        match from_now(self.timeout) {
            None => text::print(line),
            deadline => self.listener.killable(deadline, || text::print(line)),
        }
    }

    /// The one memory budget of the command, its deadline, and the handle that signals cancel.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The session of one worker, whose patterns count against `part` of the limits.
    pub fn within(&self, part: &Limits) -> Self {
        let settings = self.settings().limits(part.clone());
        Self { limits: part.clone(), settings, warnings: Arc::default(), ..self.clone() }
    }

    /// A session that shows no progress line, as when many patterns run at once.
    pub fn without_progress(self) -> Self {
        Self { progress: Progress::new(true), ..self }
    }

    /// The options as settings for a universe, with the limits.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }

    /// The options as a way to read patterns, without the limits.
    pub fn reading(&self) -> ReadOptions {
        self.reading.clone()
    }

    /// Lets a signal stop the work, and not end the process, unless that takes long.
    pub fn allow_grace(&self) {
        self.listener.allow_grace();
    }

    /// The handle that signals cancel.
    pub fn cancel_handle(&self) -> CancelHandle {
        self.listener.cancel_handle()
    }

    /// Runs work that the limits cannot stop and that has nothing to save, such as counting or
    /// waiting for input. Meanwhile a signal or the time limit ends the process.
    pub fn killable<T>(&self, work: impl FnOnce() -> T) -> T {
        self.listener.killable(self.deadline, work)
    }

    /// Prints a warning, unless `--quiet` was given, and keeps it for the next [JSON](Self::json).
    pub fn warn(&self, message: impl Display) {
        let message = text::with_options(message);
        if !self.quiet {
            self.progress.suspend(|| text::note(format_args!("warning: {message}")));
        }
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).push(message);
    }

    /// The warnings since the last call.
    pub fn take_warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// A `result` as a line of JSON, with the key `warnings` if there have been any since the last.
    pub fn json(&self, result: impl Serialize) -> anyhow::Result<String> {
        text::json(Warned { result, warnings: self.take_warnings() })
    }

    pub fn print_json(&self, result: impl Serialize) -> anyhow::Result<()> {
        text::print(self.json(result)?)
    }

    /// Reads `pattern` within the limits, and prints the reader's warnings. `choose` may set the
    /// format or the rule.
    pub fn open(
        &self,
        pattern: &OsStr,
        choose: impl FnOnce(ReadOptions) -> ReadOptions,
    ) -> anyhow::Result<Document> {
        self.read(choose, |reading| files::open(pattern, reading))
    }

    /// The cells of an object that is to be found under `rule`.
    pub fn open_needle(&self, piece: &OsStr, rule: &Rule) -> anyhow::Result<Pattern> {
        // The letters of states mean nothing without a rule that has them.
        let spec = (rule.states() > 2).then(|| RuleSpec::new(rule.clone(), Grid::plane()));
        Ok(self.open(piece, |reading| reading.rule(spec))?.pattern)
    }

    /// Like [`Self::open`], by any `reader`.
    pub fn read(
        &self,
        choose: impl FnOnce(ReadOptions) -> ReadOptions,
        reader: impl FnOnce(&ReadOptions) -> anyhow::Result<Document>,
    ) -> anyhow::Result<Document> {
        // A load that ends soon after the deadline is followed by an ordinary stop, which saves.
        let deadline = self.deadline.and_then(|deadline| deadline.checked_add(GRACE / 2));
        let reading = choose(self.reading.clone().limits(self.limits.clone().deadline(deadline)));
        // A pipe or a terminal can keep the reader waiting for ever.
        let mut document = self.killable(|| reader(&reading))?;
        document.warnings.drain(..).for_each(|warning| self.warn(warning));
        Ok(document)
    }

    /// Saves a result, and prints the writer's warnings. After a failure it is rescued if it `is_new`,
    /// and not just the input again.
    pub fn save(
        &self,
        output: &Output,
        cells: &Pattern,
        about: &Metadata,
        is_new: bool,
    ) -> anyhow::Result<()> {
        let save = || if is_new { output.save(cells, about) } else { output.write(cells, about) };
        self.saving(output, save)
    }

    /// Like [`Self::save`], for a universe, which first makes room for that.
    pub fn save_universe(
        &self,
        output: &Output,
        universe: &mut Universe,
        is_new: bool,
    ) -> anyhow::Result<()> {
        self.saving(output, || {
            if is_new { output.save_universe(universe) } else { output.write_universe(universe) }
        })
    }

    fn saving(
        &self,
        output: &Output,
        save: impl FnOnce() -> Result<Vec<String>, SaveError>,
    ) -> anyhow::Result<()> {
        // A pipe can keep the writer waiting for ever.
        let warnings = if output.is_stream() { self.killable(save) } else { save() }?;
        warnings.iter().for_each(|warning| self.warn(warning));
        Ok(())
    }
}

fn from_now(time: Option<Duration>) -> Option<Instant> {
    Instant::now().checked_add(time?)
}
