//! One run of a command, from loading a pattern to reaching a generation or stopping short of it.
//!
//! The library knows a deadline, a cancellation handle and a memory limit, and can always go on
//! after stopping. A session builds the rest from those: signals cancel, a checkpoint is a short
//! deadline followed by a save, and an early stop saves what was reached and says how to resume.

mod checkpoint;
mod loaded;
mod memory;
mod progress;
mod signals;
mod stop;

use std::ffi::OsStr;
use std::fmt::Display;
use std::path::Path;
use std::time::Instant;

use anyhow::{Context, bail};
use lifejump::format::{Document, Format, Metadata};
use lifejump::{BigUint, CancelHandle, Error, Limits, Pattern, Rect, RuleSpec, Settings, Universe};

use crate::args::Evolve;
use crate::files::Output;
use crate::{input, report, text};
use checkpoint::Checkpoint;
pub use loaded::Loaded;
pub use memory::library_limit;
use progress::{Progress, Showing};
use signals::Watch;
pub use stop::{Reason, Stopped};

/// The limits, signals, progress line and checkpoints that the options ask for.
pub struct Session {
    options: Evolve,
    deadline: Option<Instant>,
    limits: Limits,
    watch: Watch,
    progress: Progress,
    checkpoint: Option<Checkpoint>,
}

impl Session {
    /// Starts the clock and takes over SIGINT and SIGTERM, which from now on cancel the work.
    pub fn new(options: &Evolve) -> anyhow::Result<Self> {
        let deadline = options.timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        let periodic = |path: &Path| Checkpoint::periodic(path, options.checkpoint_every);
        let checkpoint = options.checkpoint.as_deref().map(periodic).transpose()?;
        let limits = Limits::new(library_limit(options.memory)?).deadline(deadline);
        let watch = Watch::start(deadline).context("cannot watch for signals")?;
        Ok(Self {
            options: options.clone(),
            deadline,
            checkpoint,
            limits: limits.cancel_handle(watch.cancel_handle()),
            watch,
            progress: Progress::new(options.quiet),
        })
    }

    /// Without `--checkpoint`, has an early stop saved beside `output` under another name.
    pub fn rescue_beside(&mut self, output: &Path) {
        self.checkpoint = self.checkpoint.take().or_else(|| Checkpoint::beside(output));
    }

    /// The options as settings for a universe, with the deadline and the cancellation handle.
    pub fn settings(&self) -> Settings {
        let settings = Settings::new()
            .engine(self.options.engine)
            .kernel(self.options.kernel)
            .threads(self.options.thread_count())
            .limits(self.limits.clone());
        // Each save, periodic or at the time limit, should find a newly finished generation.
        let saves = self.checkpoint.iter().flat_map(|it| [it.interval(), self.options.timeout]);
        match saves.flatten().min() {
            Some(interval) => settings.commit_interval(interval / 4),
            None => settings,
        }
    }

    /// The bytes that the library may use.
    pub fn memory_limit(&self) -> usize {
        self.limits.memory_limit()
    }

    /// The one memory budget of the command, its deadline, and the handle that signals cancel.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The handle that SIGINT and SIGTERM cancel.
    pub fn cancel_handle(&self) -> CancelHandle {
        self.watch.cancel_handle()
    }

    /// Fails if a signal has come or `--timeout` has passed: for loops outside the library.
    pub fn check(&self) -> Result<(), Error> {
        if self.cancel_handle().is_cancelled() {
            return Err(Error::Cancelled);
        }
        if self.is_overdue() { Err(Error::TimedOut) } else { Ok(()) }
    }

    /// Runs work that cannot be cancelled and has nothing to save, such as waiting for input.
    /// Meanwhile a signal or the time limit ends the process.
    pub fn abandonable<T>(&self, work: impl FnOnce() -> T) -> T {
        self.watch.abandonable(work)
    }

    /// Prints a warning, unless `--quiet` was given.
    pub fn warn(&self, message: impl Display) {
        if !self.options.quiet {
            self.progress.suspend(|| text::note(format_args!("warning: {message}")));
        }
    }

    /// Reads `pattern` as it is, and prints the reader's warnings.
    pub fn open(
        &self,
        pattern: impl AsRef<OsStr>,
        format: Option<Format>,
        rule: Option<RuleSpec>,
    ) -> anyhow::Result<Document> {
        let (memory_limit, threads) = (self.memory_limit(), self.options.thread_count());
        let reading = input::Reading { format, rule, memory_limit, threads };
        let mut document = self.abandonable(|| input::open(pattern, &reading))?;
        document.warnings.drain(..).for_each(|warning| self.warn(warning));
        Ok(document)
    }

    /// Saves a result, and prints the writer's warnings.
    pub fn save(&self, output: &Output, cells: &Pattern, about: &Metadata) -> anyhow::Result<()> {
        output.save(cells, about)?.iter().for_each(|warning| self.warn(warning));
        Ok(())
    }

    /// Reads `PATTERN` and applies the rule, the grid and the changes to cells.
    pub fn load(&self, pattern: impl AsRef<OsStr>) -> anyhow::Result<Loaded> {
        let options = &self.options;
        let document = self.open(pattern, options.from, options.rule.clone())?;
        let mut loaded = self.abandonable(|| Loaded::new(document, options, self.settings()))?;
        let universe = &mut loaded.universe;
        if options.fold.is_some() && !universe.grid().is_plane() {
            bail!(
                "--fold wraps a result on the plane, but the pattern is on the grid {}; \
                 add --rule {}:T0,0 to evolve it on the plane",
                universe.grid(),
                universe.rule()
            );
        }
        if report::has_background(universe.rule(), universe.grid()) {
            self.warn(
                "under a B0 rule empty space comes alive, so the cells reported \
                 are those that differ from the background",
            );
        }
        self.progress.follow(universe);
        Ok(loaded)
    }

    /// Goes back to `start`, an earlier fork of the universe, and has the progress line follow.
    pub fn rewind(&self, loaded: &mut Loaded, start: Universe) {
        loaded.universe = start;
        self.progress.follow(&mut loaded.universe);
    }

    /// Advances to the generation that `-g` or `--to` asks for, and applies `--fold`.
    pub fn advance(&self, loaded: &mut Loaded) -> anyhow::Result<()> {
        self.advance_to(loaded, &loaded.target.clone())?;
        self.finish(loaded)
    }

    /// Advances to `generation`, saving checkpoints on the way. If it stops early, the error is a
    /// [`Stopped`] and what was reached has been saved.
    pub fn advance_to(&self, loaded: &mut Loaded, generation: &BigUint) -> anyhow::Result<()> {
        let _showing = self.show_progress();
        while loaded.universe.generation() != generation {
            self.check().map_err(|error| self.stop(loaded, error))?;
            let pause = self.checkpoint.as_ref().and_then(|checkpoint| {
                checkpoint.save_if_due(loaded).unwrap_or_else(|error| {
                    self.warn(format_args!("going on without a checkpoint: {error:#}"));
                });
                checkpoint.due()
            });
            loaded.universe.set_deadline(self.deadline.into_iter().chain(pause).min());
            let outcome = loaded.universe.advance_to(generation.clone());
            loaded.universe.set_deadline(self.deadline);
            match outcome {
                // `check` tells the time limit from a pause for a checkpoint.
                Ok(()) | Err(Error::TimedOut) => {}
                Err(error) => return Err(self.stop(loaded, error)),
            }
        }
        Ok(())
    }

    /// What follows the last step: the final checkpoint, `--stats` and `--fold`.
    pub fn finish(&self, loaded: &mut Loaded) -> anyhow::Result<()> {
        loaded.universe.make_room();
        if let Some(Err(error)) = self.checkpoint.as_ref().map(|it| it.save_final(loaded)) {
            self.warn(format_args!("the final checkpoint was not saved: {error:#}"));
        }
        // A run whose result is to be saved must not be abandoned this close to the end.
        let fold = || self.fold(loaded.universe.pattern());
        let folded = if self.checkpoint.is_some() { fold() } else { self.abandonable(fold) };
        let folded = folded.map_err(|error| self.stop(loaded, error))?;
        self.print_stats(loaded);
        if let Some(folded) = folded {
            loaded.replace_pattern(folded);
        }
        Ok(())
    }

    /// The cells in `rect` at the generation asked for. Only their light cone is evolved, unless
    /// something needs the whole universe: a fold, a checkpoint, statistics, or a B0 background.
    pub fn window(&self, loaded: &mut Loaded, rect: &Rect) -> anyhow::Result<Pattern> {
        let Evolve { fold, checkpoint, stats, .. } = &self.options;
        let has_background = report::has_background(loaded.universe.rule(), loaded.universe.grid());
        if fold.is_some() || checkpoint.is_some() || *stats || has_background {
            self.advance(loaded)?;
            return Ok(self.abandonable(|| loaded.universe.pattern().crop(rect))?);
        }
        let (_showing, generations) = (self.show_progress(), loaded.remaining());
        Ok(loaded.universe.window_after(rect, &generations)?)
    }

    /// `pattern` as `--fold` shows it, or `None` without that option.
    pub fn fold(&self, pattern: &Pattern) -> Result<Option<Pattern>, Error> {
        self.options.fold.as_ref().map(|size| pattern.fold(&size.width, &size.height)).transpose()
    }

    /// Shows the progress line, after a second and on a terminal, until the value is dropped.
    pub fn show_progress(&self) -> Showing<'_> {
        self.progress.show()
    }

    /// Turns the library's error into the command's. For an early stop that means saving the last
    /// finished generation, and a [`Stopped`] that says how to resume.
    pub fn stop(&self, loaded: &mut Loaded, error: Error) -> anyhow::Error {
        let Some(reason) = Reason::of(&error) else {
            return error.into();
        };
        loaded.universe.make_room();
        let saved = self.checkpoint.as_ref().map(|checkpoint| checkpoint.save(loaded));
        self.print_stats(loaded);
        Stopped::new(reason, loaded, saved).into()
    }

    fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn print_stats(&self, loaded: &Loaded) {
        if self.options.stats {
            self.progress.suspend(|| text::note(report::stats(&loaded.universe.stats())));
        }
    }
}
