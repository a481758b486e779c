//! What one command has of the process: its memory, its time, its signals and its terminal.

mod memory;
mod progress;
mod stop;

use std::ffi::OsStr;
use std::fmt::Display;
use std::time::Instant;

use anyhow::Context;
use lifejump::format::{Document, Metadata, ReadOptions};
use lifejump::fs::Output;
use lifejump::{CancelHandle, Limits, Pattern, Settings};

use crate::args::Evolve;
use crate::{files, text};
use memory::library_limit;
use progress::Progress;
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
    quiet: bool,
}

impl Session {
    /// Starts the clock and takes over SIGINT and SIGTERM, which from now on cancel the work.
    pub fn new(options: &Evolve) -> anyhow::Result<Self> {
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let limits = Limits::new(library_limit(options.memory)?).deadline(deadline);
        let listener = StopListener::start(deadline).context("cannot watch for signals")?;
        let limits = limits.cancel_handle(listener.cancel_handle());

        let threads = options.thread_count();
        let settings = Settings::new().engine(options.engine).kernel(options.kernel);
        let settings = settings.period(options.period.clone().unwrap_or_default());
        let mut settings = settings.threads(threads).limits(limits.clone());
        if let Some(timeout) = options.timeout {
            // A stop at the time limit should find a newly finished generation.
            settings = settings.commit_interval(timeout / 4);
        }
        let with_grace = limits.clone().deadline(deadline.and_then(|at| at.checked_add(GRACE)));
        let reading = ReadOptions::default().limits(with_grace).threads(threads);
        let (progress, quiet) = (Progress::new(options.quiet), options.quiet);
        Ok(Self { progress, limits, settings, reading, listener, quiet })
    }

    /// The one memory budget of the command, its deadline, and the handle that signals cancel.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The session of one worker, whose patterns count against `part` of the limits.
    pub fn within(&self, part: &Limits) -> Self {
        let settings = self.settings().limits(part.clone());
        let reading = self.reading.clone().limits(part.clone());
        Self { limits: part.clone(), settings, reading, ..self.clone() }
    }

    /// The options as settings for a universe, with the limits.
    pub fn settings(&self) -> Settings {
        self.settings.clone()
    }

    /// The handle that SIGINT and SIGTERM cancel.
    pub fn cancel_handle(&self) -> CancelHandle {
        self.listener.cancel_handle()
    }

    /// Runs work that the limits cannot stop and that has nothing to save, such as counting or
    /// waiting for input. Meanwhile a signal or the time limit ends the process.
    pub fn killable<T>(&self, work: impl FnOnce() -> T) -> T {
        self.listener.killable(work)
    }

    /// Prints a warning, unless `--quiet` was given.
    pub fn warn(&self, message: impl Display) {
        if !self.quiet {
            self.progress.suspend(|| text::note(format_args!("warning: {message}")));
        }
    }

    /// Reads `pattern` within the limits, and prints the reader's warnings. `choose` may set the
    /// format or the rule.
    pub fn open(
        &self,
        pattern: &OsStr,
        choose: impl FnOnce(ReadOptions) -> ReadOptions,
    ) -> anyhow::Result<Document> {
        // A pipe or a terminal can keep the reader waiting for ever.
        let mut document = self.killable(|| files::open(pattern, &choose(self.reading.clone())))?;
        document.warnings.drain(..).for_each(|warning| self.warn(warning));
        Ok(document)
    }

    /// Saves a result, and prints the writer's warnings.
    pub fn save(&self, output: &Output, cells: &Pattern, about: &Metadata) -> anyhow::Result<()> {
        output.save(cells, about)?.iter().for_each(|warning| self.warn(warning));
        Ok(())
    }
}
