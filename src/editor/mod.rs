//! A pattern that is run and edited by hand: going back, a selection, a clipboard and undo.
//!
//! An edit belongs to its generation. Going back passes behind it, and going forward meets it
//! again. An edit before others takes their place, and undo brings them back.
//!
//! ```
//! use lifejump::editor::{Edit, Editor};
//! use lifejump::{Limits, Rect, Symmetry, Universe};
//!
//! let mut editor = Editor::new(&Universe::new("bo$2bo$3o!".parse()?), &Limits::default())?;
//! editor.go_to(&400_u32.into())?;
//! editor.select(Some(Rect::new(100, 100, 3, 3)));
//! editor.edit(&Edit::Turn(Symmetry::Rotate180))?;
//! editor.go_to(&800_u32.into())?;
//! assert_eq!(editor.to_document()?.pattern.bounds(), Some(Rect::new(0, 0, 3, 3)));
//!
//! assert_eq!((editor.undo()?, editor.undo()?), ("run", "turn"));
//! assert_eq!(*editor.generation(), 400_u32.into());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod archive;
mod edits;
mod history;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

pub use edits::Edit;

use crate::expression::shorten;
use crate::format::{Document, Metadata};
use crate::{BigUint, Error, Limits, Pattern, Rect, Result, Running, Settings, Universe};
use archive::{Archive, State};
use edits::{Draft, Layers};
use history::{History, Selection, Timeline, Version};

/// The eighths of the memory that the running universe may take, and those for earlier states. What
/// is left is always there for a copy of the cells.
const RUNNING_EIGHTHS: usize = 5;
const ARCHIVE_EIGHTHS: usize = 2;

/// Playing is expected to go on for this many steps, and the engine is chosen for that.
const STEPS_AHEAD: u8 = 64;

const RUN: &str = "run";

/// A universe with its history. After an error it is as it was, but for a run that was stopped.
pub struct Editor {
    running: Running,
    settings: Settings,
    history: History,
    /// The present generation, if it is in the archive.
    now: Option<Arc<State>>,
    /// Where the run that is under way began.
    departure: Option<Version>,
    selection: Option<Selection>,
    clipboard: Option<Pattern>,
    limits: Limits,
}

/// Which edits are in no file yet, as seen from one generation. It follows later saves.
#[derive(Debug, Clone, Default)]
pub struct Unsaved {
    up_to_here: Vec<Arc<AtomicBool>>,
    elsewhere: Vec<Arc<AtomicBool>>,
}

impl Unsaved {
    /// Whether there are any.
    pub fn any(&self) -> bool {
        self.any_elsewhere() || self.up_to_here.iter().any(|it| it.load(Relaxed))
    }

    /// Whether there are any that saving this generation would not keep.
    pub fn any_elsewhere(&self) -> bool {
        self.elsewhere.iter().any(|it| it.load(Relaxed))
    }

    /// Records that this generation has been saved.
    pub fn mark_saved(&self) {
        self.up_to_here.iter().for_each(|it| it.store(false, Relaxed));
    }
}

impl Editor {
    /// What [`Self::undo`] calls an [opening](Self::open).
    pub const OPENING: &str = "opening";

    /// An editor of a copy of `universe`, with its settings. All that it holds counts against `limits`,
    /// whose handle stops a run or an edit.
    ///
    /// # Errors
    /// If the pattern takes more than a quarter of the memory.
    pub fn new(universe: &Universe, limits: &Limits) -> Result<Self> {
        Self::named(universe, &universe.metadata(), limits)
    }

    /// Like [`Self::new`], with `metadata` in place of the universe's own.
    pub(crate) fn named(universe: &Universe, metadata: &Metadata, limits: &Limits) -> Result<Self> {
        let eighths = |count| limits.part(limits.memory_limit() / 8 * count);
        let mut archive = Archive::new(eighths(ARCHIVE_EIGHTHS).unstoppable());
        let opened = Arc::new(archive.keep_state(universe.pattern(), metadata)?);
        let settings = universe.settings().clone().limits(eighths(RUNNING_EIGHTHS));
        let own = Universe::from_document(archive.document(&opened, &limits.unstoppable())?)?;
        Ok(Self {
            running: Running::new(own.with_settings(settings.clone()), 0_u8),
            settings,
            history: History::new(archive, opened.clone()),
            now: Some(opened),
            departure: None,
            selection: None,
            clipboard: None,
            limits: limits.clone(),
        })
    }

    /// The last finished generation.
    pub fn generation(&self) -> &BigUint {
        self.running.generation()
    }

    /// See [`Universe::background_alive`].
    pub fn background_alive(&self) -> bool {
        self.running.as_it_was().background_alive()
    }

    /// The earliest generation that it can go back to.
    pub fn start(&self) -> &BigUint {
        &self.history.timeline.keyframes[0].generation
    }

    /// A copy of the present generation. Stopping a run does not stop the work on it.
    pub fn to_document(&mut self) -> Result<Document> {
        let limits = self.limits.unstoppable();
        self.with_room(|editor| {
            let universe = editor.running.universe()?;
            Ok(Document::new(universe.pattern().copy_within(&limits)?, universe.metadata()))
        })
    }

    /// Drops the remembered results if half of the memory is in use, so that other work has room.
    pub fn make_room(&mut self) {
        if self.limits.memory_available() < self.limits.memory_limit() / 2 {
            self.forget_results();
        }
    }

    fn forget_results(&mut self) {
        self.running.universe().into_iter().for_each(Universe::forget_results);
    }

    /// Gives up the history for the universe.
    pub fn into_universe(self) -> Universe {
        self.running.finish()
    }

    /// Goes to `generation`, forwards or back.
    pub fn go_to(&mut self, generation: &BigUint) -> Result<()> {
        let outcome = self.go_towards(generation, u64::MAX);
        self.stop();
        outcome.map(drop)
    }

    /// Like [`Self::go_to`], by about so much [work](Running::advance_for), and tells whether it has arrived.
    ///
    /// If it is cancelled it stays at the last finished generation, and can go on. After any other error
    /// it goes back to where it was before the first of these calls.
    pub fn go_towards(&mut self, generation: &BigUint, work: u64) -> Result<bool> {
        self.travel(generation, |running| {
            running.set_end(generation.clone());
            running.advance_for(work)
        })
    }

    /// Advances to `generation`, which is one `step` of many.
    pub fn play_to(&mut self, generation: &BigUint, step: &BigUint) -> Result<()> {
        let advance = |running: &mut Running| {
            running.set_end(generation + step * STEPS_AHEAD);
            running.advance_to(generation.clone()).map(|()| true)
        };
        self.travel(generation, advance).map(drop)
    }

    fn travel(
        &mut self,
        goal: &BigUint,
        advance: impl FnOnce(&mut Running) -> Result<bool>,
    ) -> Result<bool> {
        if self.departure.is_none() {
            self.departure = Some(self.version()?);
        }
        let outcome = self.set_out_for(goal).and_then(|()| advance(&mut self.running));
        // The cells must fit in a tree, or the generation has not been reached.
        let outcome = outcome.and_then(|has_arrived| match has_arrived {
            true => self.running.universe().map(|_| true),
            false => Ok(false),
        });
        self.now.take_if(|now| now.generation != *self.running.generation());
        match &outcome {
            Ok(true) => self.stop(),
            Ok(false) | Err(Error::Cancelled | Error::TimedOut) => {}
            Err(_) => self.departure.take().into_iter().try_for_each(|it| self.restore(it))?,
        }
        outcome
    }

    /// Takes the latest state on the way to `goal`, unless that is the present one.
    fn set_out_for(&mut self, goal: &BigUint) -> Result<()> {
        let Some(nearest) = self.history.before(goal).cloned() else {
            return Err(Error::Unsupported(format!(
                "the start is generation {}",
                shorten(self.start())
            )));
        };
        let now = self.generation();
        if goal < now || nearest.generation > *now {
            self.load(nearest)?;
        }
        Ok(())
    }

    /// Ends a run that has not arrived, at the last finished generation.
    pub fn stop(&mut self) {
        let Some(departure) = self.departure.take() else { return };
        if departure.now.generation != *self.generation() {
            self.selection.iter_mut().for_each(|selection| selection.floating = None);
            self.history.add_checkpoint(departure.now.clone());
            if self.next_undo() != Some(RUN) {
                self.history.push((RUN, departure));
            }
        }
    }

    /// The selected cells.
    pub fn selection(&self) -> Option<&Rect> {
        self.selection.as_ref().map(|selection| &selection.rect)
    }

    /// Selects a rectangle, or nothing. Cells that were being placed stay where they are.
    pub fn select(&mut self, rect: Option<Rect>) {
        let grid = self.running.as_it_was().grid();
        let rect = rect.map(|rect| grid.clip(&rect)).filter(|rect| !rect.is_empty());
        self.selection = rect.map(|rect| Selection { rect, floating: None });
    }

    /// The cells of the selection, in place, under the rule but on the plane.
    pub fn selected(&mut self) -> Result<Document> {
        self.with_room(|editor| {
            let mut draft = editor.draft()?;
            let (_, Layers { piece, .. }) = draft.lift()?;
            let Metadata { rule, generation, .. } = draft.document.metadata;
            // Only a background that blinks needs the generation.
            let generation = u8::from(rule.background_blinks() && generation.bit(0)).into();
            Ok(Document::new(piece, Metadata { rule, generation, ..Metadata::default() }))
        })
    }

    /// Puts the [selected](Self::selected) cells on the clipboard, and gives them. To cut is to [clear](Edit::Clear) them after that.
    pub fn copy(&mut self) -> Result<Document> {
        let selected = self.selected()?;
        self.clipboard = Some(selected.pattern.copy_within(&self.limits)?);
        Ok(selected)
    }

    /// What was last copied.
    pub fn clipboard(&self) -> Option<&Pattern> {
        self.clipboard.as_ref()
    }

    /// Makes an edit in the present generation, and gives its warnings.
    pub fn edit(&mut self, edit: &Edit) -> Result<Vec<String>> {
        self.stop();
        let before = self.version()?;
        let Draft { document, selection, layers } = self.with_room(|editor| {
            let mut draft = editor.draft()?;
            draft.apply(edit).map(|()| draft)
        })?;
        let now = self.keep(&document)?;
        now.is_unsaved.store(true, Relaxed);
        let mut keep =
            |cells: &Pattern| self.history.with_room(cells, |archive| archive.keep(cells));
        let floating =
            layers.map(|it| Ok::<_, Error>((keep(&it.under)?, keep(&it.piece)?, it.how)));
        let (floating, warnings) = (floating.transpose()?, document.warnings);
        drop(document.pattern);

        let selection = selection.map(|rect| Selection { rect, floating });
        self.restore(Version {
            timeline: self.history.timeline.edited(now.clone()),
            now,
            selection,
        })?;
        // A run between two parts of a stroke is undone with it.
        let steps = self.history.undo.iter().rev().skip_while(|step| step.0 == RUN);
        let continues = matches!(edit, Edit::Draw { continues: true, .. })
            && steps.map(|step| step.0).next() == Some(edit.name());
        if continues {
            self.history.undo.pop_back_if(|step| step.0 == RUN);
        } else {
            self.history.push((edit.name(), before));
        }
        self.history.redo.clear();
        Ok(warnings)
    }

    /// Goes on with another pattern. This can be undone.
    pub fn open(&mut self, document: &Document) -> Result<()> {
        document.metadata.grid.check_suits(&document.metadata.rule)?;
        let opened = self.keep(document)?;
        self.begin(Self::OPENING, self.history.timeline.followed_by(opened))
    }

    /// Goes back to the pattern as it was opened, without any edit. This can be undone.
    pub fn revert(&mut self) -> Result<()> {
        self.begin("dropping the edits", Timeline::new(self.history.timeline.opened.clone()))
    }

    fn begin(&mut self, name: &'static str, timeline: Timeline) -> Result<()> {
        self.stop();
        let before = self.version()?;
        self.restore(Version { now: timeline.opened.clone(), timeline, selection: None })?;
        self.history.push((name, before));
        self.history.redo.clear();
        Ok(())
    }

    /// The name of what [`Self::undo`] would take back. Runs in a row count as one.
    pub fn next_undo(&self) -> Option<&'static str> {
        self.history.undo.back().map(|step| step.0)
    }

    /// Likewise for [`Self::redo`].
    pub fn next_redo(&self) -> Option<&'static str> {
        self.history.redo.back().map(|step| step.0)
    }

    /// Takes back the last edit, opening or run, and gives its name.
    pub fn undo(&mut self) -> Result<&'static str> {
        self.retrace(true)
    }

    /// Does again what was last taken back, and gives its name.
    pub fn redo(&mut self) -> Result<&'static str> {
        self.retrace(false)
    }

    fn retrace(&mut self, undoes: bool) -> Result<&'static str> {
        self.stop();
        let present = self.version()?;
        let steps = if undoes { &self.history.undo } else { &self.history.redo };
        let (name, version) = steps.back().cloned().ok_or_else(|| {
            Error::Unsupported(format!(
                "there is nothing to {}",
                if undoes { "undo" } else { "redo" }
            ))
        })?;
        self.restore(version)?;
        let History { undo, redo, .. } = &mut self.history;
        let (from, to) = if undoes { (undo, redo) } else { (redo, undo) };
        from.pop_back();
        to.push_back((name, present));
        Ok(name)
    }

    /// The edits that are in no file yet.
    pub fn unsaved(&self) -> Unsaved {
        let Timeline { keyframes, replaced, .. } = &self.history.timeline;
        let flag = |state: &Arc<State>| state.is_unsaved.clone();
        let here = keyframes.partition_point(|it| it.generation <= *self.generation());
        Unsaved {
            up_to_here: keyframes[..here].iter().map(flag).collect(),
            elsewhere: keyframes[here..].iter().chain(replaced.iter()).map(flag).collect(),
        }
    }

    /// Those edits, each as the generation that it was made in. Of many on one run, the first and the last.
    pub fn unsaved_documents(&mut self) -> impl Iterator<Item = Result<Document>> {
        self.forget_results();
        let (states, limits) = (self.history.timeline.unsaved(), self.limits.unstoppable());
        (0..states.len()).map(move |at| self.history.archive.document(&states[at], &limits))
    }

    fn draft(&mut self) -> Result<Draft> {
        let mut document = self.to_document()?;
        document.pattern.set_limits(self.limits.clone());
        let copy = |cells| self.history.archive.pattern(cells, &self.limits);
        let layers = match self.selection.as_ref().and_then(|it| it.floating.as_ref()) {
            // A run that is under way has left them behind.
            Some((under, piece, how)) if self.now.is_some() => {
                Some(Layers { under: copy(under)?, piece: copy(piece)?, how: *how })
            }
            _ => None,
        };
        Ok(Draft { document, selection: self.selection().cloned(), layers })
    }

    fn keep(&mut self, Document { pattern, metadata, .. }: &Document) -> Result<Arc<State>> {
        self.history
            .with_room(pattern, |archive| archive.keep_state(pattern, metadata))
            .map(Arc::new)
    }

    /// The present, put in the archive if it is not there yet.
    fn version(&mut self) -> Result<Version> {
        let now = match &self.now {
            Some(now) => now.clone(),
            None => {
                let universe = self.running.universe()?;
                let (pattern, metadata) = (universe.pattern(), universe.metadata());
                self.history
                    .with_room(pattern, |archive| archive.keep_state(pattern, &metadata))?
                    .into()
            }
        };
        self.now = Some(now.clone());
        Ok(Version {
            timeline: self.history.timeline.clone(),
            now,
            selection: self.selection.clone(),
        })
    }

    fn restore(&mut self, Version { timeline, now, selection }: Version) -> Result<()> {
        self.load(now)?;
        self.history.set_timeline(timeline);
        self.selection = selection;
        Ok(())
    }

    fn load(&mut self, state: Arc<State>) -> Result<()> {
        let limits = self.limits.unstoppable();
        let document = self.with_room(|editor| editor.history.archive.document(&state, &limits))?;
        let other = Universe::from_document(document)?;
        // Under the same rule, the results that are remembered still hold.
        if !self.running.universe().is_ok_and(|own| own.take_over(&other)) {
            self.running = Running::new(other.with_settings(self.settings.clone()), 0_u8);
        }
        self.now = Some(state);
        Ok(())
    }

    /// Does `work`, and if remembered results leave no room for it, drops them and does it again.
    fn with_room<T>(&mut self, mut work: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        match work(self) {
            Err(Error::OutOfMemory { .. }) => {
                self.forget_results();
                work(self)
            }
            outcome => outcome,
        }
    }
}

impl fmt::Debug for Editor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Editor(generation {})", self.generation())
    }
}
