//! The thread that owns the editor. It carries out intents in order, and runs the pattern between them.

mod orders;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::watch;

use super::chart::Chart;
use super::inbox::{Inbox, Next, Order};
use super::intents::Refusal;
use super::status::{Busy, Playback, Snapshot, Status};
use super::{Options, files};
use crate::editor::Editor;
use crate::format::{Document, ReadOptions};
use crate::{BigUint, Error, Limits, Result, Settings, Universe};

/// Playing waits for a page to take each frame, so that it keeps the screen's rate, but no longer than this.
const LONGEST_WAIT: Duration = Duration::from_millis(25);

/// The work of a jump's first turn. Later ones take an eighth of the time so far, up to the most.
const FIRST_TURN: Duration = Duration::from_millis(40);
const LONGEST_TURN: Duration = Duration::from_secs(2);

/// When it speeds up by itself, the step doubles after this many in a row that were this quick.
const QUICK_STEPS: u32 = 8;
const QUICK: Duration = Duration::from_millis(100);

pub(super) struct Player {
    editor: Editor,
    inbox: Arc<Inbox>,
    status: Status,
    publisher: watch::Sender<Arc<Status>>,
    chart: Chart,
    reading: ReadOptions,
    settings: Settings,
    limits: Limits,
    /// Where a jump or a step of playing is going.
    goal: Option<BigUint>,
    /// Whether the cells have changed since the snapshot.
    is_stale: bool,
    last_step: Instant,
    quick_steps: u32,
}

impl Player {
    pub fn new(
        universe: &Universe,
        limits: &Limits,
        inbox: Arc<Inbox>,
        Options { reading, plays, step, delay, goal, file_name, .. }: Options,
    ) -> Result<(Self, watch::Receiver<Arc<Status>>)> {
        let limits = limits.clone().cancel_handle(inbox.cancel_handle());
        let mut metadata = universe.metadata();
        files::name(&mut metadata, universe.pattern(), file_name.as_deref());
        let mut editor = Editor::named(universe, &metadata, &limits)?;
        let snapshot = Arc::new(Snapshot::new(editor.to_document()?, editor.unsaved(), None));
        let mut chart = Chart::default();
        chart.add(editor.generation(), &snapshot.population);
        let status = Status {
            snapshot,
            found: None,
            playback: Playback { is_playing: plays, speeds_up: false, step, delay },
            busy: None,
            selection: None,
            start: editor.start().clone(),
            undo: None,
            redo: None,
            chart: chart.to_json().into(),
            openings: 0,
            failure: None,
        };
        let (publisher, receiver) = watch::channel(Arc::new(status.clone()));
        let mut player = Self {
            editor,
            inbox,
            status,
            publisher,
            chart,
            reading: reading.limits(limits.clone()),
            settings: universe.settings().clone().limits(limits.clone()),
            limits,
            goal: None,
            is_stale: false,
            last_step: Instant::now(),
            quick_steps: 0,
        };
        goal.into_iter().for_each(|goal| player.jump_to(goal));
        Ok((player, receiver))
    }

    pub fn run(mut self) -> Editor {
        loop {
            self.publish();
            match self.inbox.next(|shown| self.run_at(shown)) {
                Next::Order(Order { intent, answer, memory }) => {
                    let busy =
                        Busy { activity: intent.activity(), since: Instant::now(), jump: None };
                    self.announce(busy);
                    let outcome = self.obey(intent);
                    drop(memory);
                    // A page that has its answer finds the change in the next frame.
                    self.publish();
                    let _ = answer.send(outcome);
                }
                Next::Run => self.take_turn(),
                Next::Close => {
                    self.editor.stop();
                    return self.editor;
                }
            }
        }
    }

    /// When the next turn is due, given the latest snapshot that a page has been sent.
    fn run_at(&self, shown: Option<u64>) -> Option<Instant> {
        let Status { playback, snapshot, .. } = &self.status;
        if self.goal.is_some() {
            return Some(self.last_step);
        }
        let wait = if shown? >= snapshot.serial { Duration::ZERO } else { LONGEST_WAIT };
        self.last_step.checked_add(wait.max(playback.delay)).filter(|_| playback.is_playing)
    }

    fn take_turn(&mut self) {
        let (started, step) = (Instant::now(), self.status.playback.step.clone());
        let from = self.editor.generation().clone();
        let goal = self.goal.get_or_insert_with(|| &from + &step).clone();
        let outcome = match &self.status.busy {
            Some(Busy { since, .. }) => {
                let work = (since.elapsed() / 8).clamp(FIRST_TURN, LONGEST_TURN);
                self.editor.go_towards(&goal, work.as_nanos() as u64)
            }
            None => {
                self.announce(Busy { activity: "Stepping", since: started, jump: None });
                self.last_step = started;
                self.editor.play_to(&goal, &step).map(|()| self.speed_up(started)).map(|()| true)
            }
        };
        match outcome {
            // An intent has come, and the run goes on after it. Part of a step is no frame.
            Err(Error::Cancelled) => return self.is_stale |= self.status.busy.is_some(),
            Ok(false) => {}
            Ok(true) => (self.goal, self.status.busy) = (None, None),
            Err(error) => self.fail(error),
        }
        self.mark_stale_if_moved();
    }

    fn speed_up(&mut self, started: Instant) {
        let counts = self.status.playback.speeds_up && started.elapsed() < QUICK;
        self.quick_steps = if counts { (self.quick_steps + 1) % QUICK_STEPS } else { 0 };
        if counts && self.quick_steps == 0 {
            self.status.playback.faster();
        }
    }

    fn fail(&mut self, error: Error) {
        self.halt();
        let number = self.status.failure.as_ref().map_or(1, |(last, _)| last + 1);
        self.status.failure = Some((number, Refusal::from(error).0));
    }

    /// Ends playing and any jump, at the last finished generation.
    fn halt(&mut self) {
        self.status.playback.is_playing = false;
        self.end_jump();
    }

    fn end_jump(&mut self) {
        self.editor.stop();
        (self.goal, self.status.busy) = (None, None);
        self.mark_stale_if_moved();
    }

    fn mark_stale_if_moved(&mut self) {
        self.is_stale |= *self.editor.generation() != self.status.snapshot.metadata.generation;
    }

    fn jump_to(&mut self, goal: BigUint) {
        let jump = Some([self.editor.generation().clone(), goal.clone()]);
        self.status.busy = Some(Busy { activity: "Jumping", since: Instant::now(), jump });
        self.goal = Some(goal);
    }

    /// Tells of work that may take long. The pages are not woken for it, but see it when they next look.
    fn announce(&self, busy: Busy) {
        self.publisher.send_if_modified(|status| {
            Arc::make_mut(status).busy.get_or_insert(busy);
            false
        });
    }

    fn publish(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            match self.editor.to_document() {
                Ok(document) => self.show(document),
                // What cannot be shown is taken back, so that the page never shows other cells than there are.
                Err(error) => {
                    self.fail(error);
                    let earlier = self.editor.undo().and_then(|_| self.editor.to_document());
                    earlier.into_iter().for_each(|document| self.show(document));
                    self.is_stale = false;
                }
            }
        }
        let (status, editor) = (&mut self.status, &self.editor);
        (status.selection, status.start) = (editor.selection().cloned(), editor.start().clone());
        (status.undo, status.redo) = (editor.next_undo(), editor.next_redo());
        self.publisher.send_replace(Arc::new(status.clone()));
    }

    fn show(&mut self, document: Document) {
        let snapshot = Snapshot::new(document, self.editor.unsaved(), Some(&self.status.snapshot));
        if self.status.busy.is_some() {
            // A frame would have to share the cores with the jump for this.
            snapshot.counts();
        }
        self.chart.add(&snapshot.metadata.generation, &snapshot.population);
        self.status.chart = self.chart.to_json().into();
        (self.status.snapshot, self.status.found) = (snapshot.into(), None);
    }
}
