//! A pattern on its way to the generation asked for: on the grid and with the cells that the
//! options name, with checkpoints on the way, and saved if it stops short.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use lifejump::format::{Document, Metadata, ReadOptions};
use lifejump::fs::{Checkpoint, Output, SaveError};
use lifejump::{BigUint, Engine, Error, Grid, Pattern, Rect, Running, Universe};

use crate::args::Evolve;
use crate::resume::Stopped;
use crate::session::{Reason, Session};
use crate::{exit, files, report, text};

/// A pattern that is ready to evolve.
pub struct Loaded<'a> {
    pub universe: Universe,
    /// The generation that `-g` or `--to` asks for.
    pub target: BigUint,
    /// See [`Document::states_rule`].
    pub states_rule: bool,
    /// The generation of the file.
    start: BigUint,
    session: &'a Session,
    options: &'a Evolve,
    checkpoint: Option<Checkpoint>,
    /// Where an early stop is saved.
    stop_file: Option<PathBuf>,
    /// A generation that has been saved for a stop, in place of whichever is reached.
    held: Option<(BigUint, Saved)>,
    /// Whether the universe is still the one that made the run.
    has_notes: bool,
}

type Saved = Option<Result<PathBuf, SaveError>>;

impl<'a> Loaded<'a> {
    /// Reads `PATTERN` and applies the rule, the grid and the changes to cells.
    pub fn new(
        session: &'a Session,
        options: &'a Evolve,
        pattern: impl AsRef<OsStr>,
    ) -> Result<Self> {
        Self::read(session, options, |reading| files::open(pattern.as_ref(), reading))
    }

    /// Like [`Self::new`], but `text` is never the name of a file. Its rule file may be in `folder`.
    pub fn from_text(
        session: &'a Session,
        options: &'a Evolve,
        text: &str,
        folder: &Path,
    ) -> Result<Self> {
        Self::read(session, options, |reading| {
            Ok(lifejump::fs::parse(text, &reading.clone().rule_folder(folder))?)
        })
    }

    fn read(
        session: &'a Session,
        options: &'a Evolve,
        reader: impl FnOnce(&ReadOptions) -> Result<Document>,
    ) -> Result<Self> {
        let Evolve { rule, from, checkpoint: stop_file, .. } = options;
        let checkpoint = match stop_file {
            Some(path) if path == "-" => {
                bail!("--checkpoint needs a file, as standard output cannot be replaced")
            }
            Some(path) => {
                Some(Checkpoint::new(files::destination(path), options.checkpoint_every)?)
            }
            None => None,
        };
        let choose =
            |reading: ReadOptions| rule.iter().fold(reading.format(*from), ReadOptions::rule_named);
        let mut document = session.read(choose, |reading| {
            if options.torus.is_some() && reading.replaces_grid() {
                bail!("--torus and the suffix of --rule both name a grid; give only one of them");
            }
            reader(reading)
        })?;
        if let Some(path) = stop_file {
            Output::macrocell(path).check(&document.metadata)?;
        }
        document.allow = options.allow();
        let states_rule = document.states_rule;
        if let Some(size) = &options.torus {
            document.set_torus(size.width.clone(), size.height.clone())?;
        }
        let start = document.metadata.generation.clone();
        let target = match (&options.to, &options.generations) {
            (Some(to), _) if *to < start => bail!(
                "generation {} has passed: the pattern is at generation {}",
                text::shorten(to),
                text::shorten(&start)
            ),
            (Some(to), _) => to.clone(),
            (None, generations) => &start + generations.as_ref().unwrap_or(&BigUint::ZERO),
        };
        let mut universe = Universe::from_document(document)?.with_settings(session.settings());
        for (_, edit) in &options.edits.0 {
            let state = edit.state.unwrap_or_else(|| (!universe.get(&edit.cell)).into());
            let changed = universe.set_state(&edit.cell, state);
            changed.with_context(|| format!("cannot change the cell {}", edit.cell))?;
        }
        if options.fold.is_some() && !universe.grid().is_plane() {
            bail!(
                "--fold wraps a result on the plane, but the pattern is on the grid {}; \
                 add --rule {}:T0,0 to evolve it on the plane",
                universe.grid(),
                universe.rule()
            );
        }
        session.progress.follow(&mut universe);
        let stop_file = stop_file.clone();
        let loaded = Self {
            universe,
            target,
            states_rule,
            start,
            session,
            options,
            checkpoint,
            stop_file,
            held: None,
            has_notes: true,
        };
        if options.fold.is_some() && loaded.background_lives_at(&loaded.target) {
            bail!("{}, which would fill the fold", loaded.live_background(&loaded.target));
        }
        Ok(loaded)
    }

    /// What the result will be saved with.
    pub fn metadata_at_target(&self) -> Metadata {
        let mut metadata = self.universe.metadata();
        metadata.generation.clone_from(&self.target);
        metadata
    }

    /// The rectangle of a fold or of a finite grid.
    pub fn edges(&self) -> Option<Rect> {
        let fold = self.options.fold.as_ref();
        fold.map(|it| Rect::new(0, 0, it.width.clone(), it.height.clone()))
            .or(self.universe.grid().rect())
    }

    /// Whether all of empty space is alive at `generation`.
    pub fn background_lives_at(&self, generation: &BigUint) -> bool {
        self.universe.background().is_some() && {
            let mut metadata = self.universe.metadata();
            metadata.generation.clone_from(generation);
            metadata.background_alive()
        }
    }

    /// Refuses a bare answer about `generation` if it would be about the dead cells.
    pub fn check_answer_at(&self, generation: &BigUint) -> Result<()> {
        if !self.options.json && self.background_lives_at(generation) {
            let cause = self.live_background(generation);
            bail!(
                "{cause}, so the live cells are endless; --json says so, and is about the dead ones"
            );
        }
        Ok(())
    }

    fn live_background(&self, generation: &BigUint) -> String {
        let (rule, generation) = (self.universe.rule(), text::shorten(generation));
        format!("under {rule} all of empty space is alive at generation {generation}")
    }

    /// Without `--checkpoint`, has an early stop saved as `OUTPUT.partial.mc`, which nobody takes
    /// for the result. Streams and devices have no file beside them.
    pub fn save_stop_beside(&mut self, output: &Path) {
        if !files::destination(output).is_stream() {
            self.stop_file.get_or_insert_with(|| output.with_added_extension("partial.mc"));
        }
    }

    /// Saves the present generation as the one to resume from, however far the run goes on. That is
    /// for output which cannot be continued, only made again.
    pub fn hold_checkpoint(&mut self) {
        let saved = self.save_stop();
        if let Some(Err(error)) = &saved {
            exit::fail_at_the_end(format_args!("the checkpoint failed: {error}"));
        }
        self.held = Some((self.universe.generation().clone(), saved));
    }

    /// The generations still to go.
    pub fn remaining(&self) -> BigUint {
        &self.target - self.universe.generation().min(&self.target)
    }

    /// Advances to the target, and [finishes](Self::finish).
    pub fn advance(&mut self) -> Result<()> {
        self.advance_to(&self.target.clone())?;
        self.finish()
    }

    /// Advances to `generation`, saving checkpoints on the way. If it stops early, the error is a
    /// [`Stopped`] and what was reached has been saved.
    pub fn advance_to(&mut self, generation: &BigUint) -> Result<()> {
        if self.universe.generation() == generation {
            return Ok(());
        }
        let _showing = self.session.progress.show();
        self.run(|universe| universe.advance_to(generation.clone()))
    }

    /// Like [`Self::advance_to`], for any `work`. It is called again after each checkpoint.
    pub fn run<T>(
        &mut self,
        mut work: impl FnMut(&mut Universe) -> lifejump::Result<T>,
    ) -> Result<T> {
        let session = self.session;
        let warn = |error| {
            let message = format!("going on without a checkpoint: {error}");
            session.progress.suspend(|| exit::fail_at_the_end(message));
        };
        let checkpoint = self.checkpoint.as_mut().filter(|_| self.held.is_none());
        let outcome = session.limits().check().and_then(|()| match checkpoint {
            Some(checkpoint) => checkpoint.during(&mut self.universe, work, warn),
            None => work(&mut self.universe),
        });
        outcome.map_err(|error| self.stop(error))
    }

    /// Advances to each of `generations` on the way to `end`, and lets `visit` look at it.
    pub fn visit(
        &mut self,
        generations: impl Iterator<Item = BigUint>,
        end: &BigUint,
        mut visit: impl FnMut(&mut Running<&mut Universe>) -> Result<()>,
    ) -> Result<()> {
        let mut generations = generations.peekable();
        // The present generation needs no run, so even a time limit of zero has it.
        if generations.next_if_eq(self.universe.generation()).is_some() {
            visit(&mut Running::new(&mut self.universe, end.clone()))?;
        }
        if generations.peek().is_none() {
            return Ok(());
        }
        self.run(|universe| {
            let mut running = Running::new(universe, end.clone());
            while let Some(generation) = generations.peek() {
                running.advance_to(generation.clone())?;
                if let failure @ Err(_) = visit(&mut running) {
                    return Ok(failure);
                }
                generations.next();
            }
            Ok(Ok(()))
        })?
    }

    /// Like [`Self::advance`], but keeps only the cells in `rect`. Only their light cone is evolved,
    /// unless an option needs the whole universe, or it has a B0 background.
    pub fn advance_window(&mut self, rect: &Rect) -> Result<()> {
        if self.needs_the_whole_run() {
            self.advance()?;
        }
        let _showing = self.session.progress.show();
        let grid = self.universe.grid().clone();
        if let Some(size) = &self.options.fold {
            // Positions wrap around a fold as they do around a torus.
            self.universe.set_grid(Grid::torus(size.width.clone(), size.height.clone())?)?;
        }
        let window = self.universe.window_after(rect, &self.remaining())?;
        self.universe.set_grid(grid)?;
        self.universe = self.with_cells(window)?.with_generation(self.target.clone());
        Ok(())
    }

    /// Advances to the target, and then takes every cell that has lived on the way for the result.
    /// That cannot be continued, so there is no checkpoint.
    pub fn advance_envelope(&mut self) -> Result<()> {
        let (_showing, generations) = (self.session.progress.show(), self.remaining());
        let envelope = self.run(|universe| universe.envelope(generations.clone()))?;
        self.print_notes();
        let settings = self.session.settings().engine(Engine::Hashlife);
        let mut metadata = self.universe.metadata();
        metadata.dropped_marks = false;
        self.universe =
            Universe::from_document(Document::new(envelope, metadata))?.with_settings(settings);
        self.has_notes = false;
        Ok(())
    }

    /// Whether no short cut may take the place of evolving the universe itself.
    pub fn needs_the_whole_run(&self) -> bool {
        let Evolve { fold, checkpoint, stats, period, .. } = self.options;
        let is_asked_for = fold.is_some() || checkpoint.is_some() || *stats || period.is_some();
        is_asked_for || self.universe.background().is_some()
    }

    /// What follows the last step: the final checkpoint, `--stats` and `--fold`.
    pub fn finish(&mut self) -> Result<()> {
        self.save_last_checkpoint();
        let folded = self.folded()?;
        self.print_notes();
        if let Some(folded) = folded {
            self.universe = folded;
        }
        Ok(())
    }

    /// [`Self::finish`] and [`Self::leak`], for a command that has made all its output.
    pub fn end(mut self) {
        self.save_last_checkpoint();
        self.print_notes();
        self.leak();
    }

    fn save_last_checkpoint(&mut self) {
        match self.checkpoint.take().map(|it| it.save(&mut self.universe)) {
            Some(Ok(())) => {
                let (reached, saved) =
                    (self.universe.generation().clone(), self.stop_file.clone().map(Ok));
                self.stopped(Reason::Interrupted, reached, saved).keep_advice();
            }
            Some(Err(error)) => {
                exit::fail_at_the_end(format_args!("the checkpoint failed: {error}"))
            }
            None => {}
        }
    }

    /// The universe as `--fold` shows it, or `None` without that option.
    fn folded(&mut self) -> Result<Option<Universe>> {
        let Some(size) = &self.options.fold else { return Ok(None) };
        let folded = self.universe.folded(&size.width, &size.height);
        folded.and_then(|cells| self.with_cells(cells)).map(Some).map_err(|error| self.stop(error))
    }

    /// Turns the library's error into the command's. For an early stop that means saving the last
    /// finished generation, and a [`Stopped`].
    pub fn stop(&mut self, error: Error) -> anyhow::Error {
        let Some(reason) = Reason::of(&error) else { return error.into() };
        let held = self.held.take();
        let (reached, saved) =
            held.unwrap_or_else(|| (self.universe.generation().clone(), self.save_stop()));
        self.print_notes();
        self.stopped(reason, reached, saved).into()
    }

    fn stopped(&self, reason: Reason, reached: BigUint, saved: Saved) -> Stopped {
        let (start, target) = (self.start.clone(), self.target.clone());
        Stopped { reason, start, reached, target, saved, changes: Vec::new() }
    }

    /// [`Self::stop`], if it was a limit that ended a picture or a write.
    pub fn stop_output(&mut self, error: anyhow::Error) -> anyhow::Error {
        error.downcast().map_or_else(|other| other, |error| self.stop(error))
    }

    fn save_stop(&mut self) -> Saved {
        let path = self.stop_file.clone()?;
        let output = Output::macrocell(files::destination(&path));
        Some(output.save_universe(&mut self.universe).map(|_| path))
    }

    /// Leaves the memory to the end of the process, which returns it faster than freeing does.
    pub fn leak(self) {
        std::mem::forget(self);
    }

    /// A universe like this one, with other cells.
    fn with_cells(&self, cells: Pattern) -> Result<Universe, Error> {
        let universe = Universe::from_document(Document::new(cells, self.universe.metadata()))?;
        Ok(universe.with_settings(self.universe.settings().clone()))
    }

    /// What there is to say about the run, at its end or at a stop.
    fn print_notes(&self) {
        if !self.has_notes {
            return;
        }
        let Evolve { period, engine, .. } = self.options;
        if let Some(period) = period.as_ref().map(text::shorten) {
            if self.universe.period_is_refuted() {
                let cause = format!("the pattern did not come back after {period} generations");
                self.session.warn(format_args!("{cause}, so --period was not used"));
            } else if *engine != Engine::Auto && self.universe.grid().is_plane() {
                self.session.warn(format_args!("--engine {engine} skips no periods on the plane"));
            }
        }
        if self.options.stats {
            self.session.progress.suspend(|| text::note(report::stats(&self.universe.stats())));
        }
    }
}
