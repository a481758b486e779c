//! The thread that owns the editor, and the queue of its jobs.
//!
//! The [`Worker`] answers each job with a copy of the cells, which the screen can pan and zoom over
//! while the next job runs. The [`Player`] sends it one job at a time. So the cancellation handle
//! is only ever reset while the worker is idle, and a request to stop cannot be lost.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use lifejump::editor::{Edit, Editor, Unsaved};
use lifejump::render::Scene;
use lifejump::{BigUint, CancelHandle, Point, Universe};
use num_traits::One;

use crate::args::Size;
use crate::{frame, text};

/// How many times a step of one generation can be slowed to half.
const MAX_SLOWDOWN: u32 = 7;

/// A delay of zero is slowed from this.
const MIN_SLOWED_DELAY: Duration = Duration::from_millis(10);

#[derive(Debug)]
pub enum Job {
    /// One frame of playing, which pausing abandons.
    Play(BigUint),
    Advance(BigUint),
    /// As far as that, or to the start.
    Back(BigUint),
    GoTo(BigUint),
    Restart,
    DropEdits,
    Undo,
    Redo,
    Toggle(Point),
}

impl Job {
    fn is_edit(&self) -> bool {
        matches!(self, Self::Toggle(_))
    }
}

/// A copy of one generation, with its caption, which is slow to make.
pub struct Snapshot {
    pub scene: Scene,
    pub caption: String,
    pub unsaved: Unsaved,
}

impl Snapshot {
    pub fn of(editor: &mut Editor, fold: Option<&Size>) -> Result<Arc<Self>> {
        let scene = frame::scene(Universe::from_document(editor.to_document()?)?, fold)?;
        Ok(Arc::new(Self { caption: frame::caption(&scene), scene, unsaved: editor.unsaved() }))
    }

    pub fn generation(&self) -> &BigUint {
        self.scene.universe().generation()
    }
}

/// How a job ended, and what the universe is like now.
pub type JobResult = (Result<()>, Arc<Snapshot>);

pub struct Worker<'a> {
    pub editor: &'a mut Editor,
    pub fold: Option<&'a Size>,
    pub shown: Arc<Snapshot>,
}

impl Worker<'_> {
    pub fn run(&mut self, job: Job) -> Result<JobResult> {
        let outcome = self.apply(job);
        self.editor.stop();
        self.shown = Snapshot::of(self.editor, self.fold)?;
        Ok((outcome, self.shown.clone()))
    }

    fn apply(&mut self, job: Job) -> Result<()> {
        let editor = &mut *self.editor;
        let (first, now) = (editor.start().clone(), editor.generation().clone());
        match job {
            Job::Play(step) => editor.play_to(&(now + &step), &step)?,
            Job::Advance(step) => editor.go_to(&(now + step))?,
            Job::Back(step) => {
                ensure!(now > first, "this is the start");
                editor.go_to(&(&now - step.min(&now - first)))?;
            }
            Job::GoTo(generation) => editor.go_to(&generation)?,
            Job::Restart => editor.go_to(&first)?,
            Job::DropEdits => editor.revert()?,
            Job::Undo => _ = editor.undo()?,
            Job::Redo => _ = editor.redo()?,
            Job::Toggle(cell) => {
                ensure!(self.fold.is_none(), "a folded view cannot be edited");
                let universe = self.shown.scene.universe();
                let inside = universe.grid().locate(&cell).is_some_and(|found| found == cell);
                ensure!(inside, "that cell is outside the grid");
                let cells = vec![(cell.clone(), u8::from(!universe.get(cell)))];
                editor.edit(&Edit::Draw { cells, continues: false })?;
            }
        }
        Ok(())
    }
}

#[derive(Debug, Clone)]
pub struct Playback {
    pub playing: bool,
    /// Generations from one frame to the next.
    pub step: BigUint,
    pub delay: Duration,
}

pub struct Player {
    playback: Playback,
    slowdown: u32,
    last_frame: Instant,
    waiting: VecDeque<Job>,
    running: Option<Running>,
    jobs: Sender<Job>,
    cancel: CancelHandle,
}

struct Running {
    since: Instant,
    is_frame: bool,
    is_edit: bool,
}

impl Player {
    pub fn new(playback: Playback, jobs: Sender<Job>, cancel: CancelHandle) -> Self {
        let (waiting, last_frame) = (VecDeque::new(), Instant::now());
        Self { playback, slowdown: 0, last_frame, waiting, running: None, jobs, cancel }
    }

    pub fn is_playing(&self) -> bool {
        self.playback.playing
    }

    pub fn step(&self) -> &BigUint {
        &self.playback.step
    }

    /// How long the current job has run.
    pub fn busy_for(&self) -> Option<Duration> {
        self.running.as_ref().map(|running| running.since.elapsed())
    }

    /// `step 1,024`, `step 2^40` or `step 1, 1/4 speed`.
    pub fn speed(&self) -> String {
        let step = match self.step().bits() - 1 {
            power @ 17.. if self.step().count_ones() == 1 => format!("2^{power}"),
            _ => text::shorten(self.step()),
        };
        match self.slowdown {
            0 => format!("step {step}"),
            slowdown => format!("step {step}, 1/{} speed", 1 << slowdown),
        }
    }

    pub fn set_playing(&mut self, playing: bool) {
        self.playback.playing = playing;
        self.abandon_frame();
    }

    pub fn faster(&mut self) {
        match self.slowdown {
            0 => self.playback.step <<= 1u8,
            _ => self.slowdown -= 1,
        }
    }

    pub fn slower(&mut self) {
        if self.step().is_one() {
            self.slowdown = (self.slowdown + 1).min(MAX_SLOWDOWN);
        } else {
            self.playback.step >>= 1u8;
            self.abandon_frame();
        }
    }

    /// Pauses, and has `job` done after those that were asked for before it.
    pub fn request(&mut self, job: Job) {
        self.set_playing(false);
        self.waiting.push_back(job);
    }

    /// Pauses, stops the current job and forgets those that wait, but for edits.
    pub fn stop(&mut self) {
        self.playback.playing = false;
        self.waiting.retain(Job::is_edit);
        if !self.running.as_ref().is_some_and(|it| it.is_edit) {
            self.cancel.cancel();
        }
    }

    /// Whether an edit has been asked for and not yet made.
    pub fn is_editing(&self) -> bool {
        self.waiting.iter().any(Job::is_edit) || self.running.as_ref().is_some_and(|it| it.is_edit)
    }

    pub fn job_done(&mut self) {
        self.running = None;
    }

    /// Gives an idle worker its next job, or else says when a frame will be due.
    pub fn dispatch(&mut self) -> Option<Instant> {
        if self.running.is_some() {
            return None;
        }
        let now = Instant::now();
        let job = match self.waiting.pop_front() {
            Some(job) => job,
            None if self.playback.playing => {
                let due = self.last_frame.checked_add(self.delay())?;
                if due > now {
                    return Some(due);
                }
                // Counting from when the frame was due keeps the rate, unless it cannot be kept.
                self.last_frame = if now - due < self.delay() { due } else { now };
                Job::Play(self.step().clone())
            }
            None => return None,
        };
        let (is_frame, is_edit) = (matches!(job, Job::Play(_)), job.is_edit());
        self.running = Some(Running { since: now, is_frame, is_edit });
        self.cancel.reset();
        // This fails only after a panic in the worker, which the main loop notices.
        let _ = self.jobs.send(job);
        None
    }

    fn delay(&self) -> Duration {
        match self.slowdown {
            0 => self.playback.delay,
            slowdown => self.playback.delay.max(MIN_SLOWED_DELAY).saturating_mul(1 << slowdown),
        }
    }

    fn abandon_frame(&self) {
        if self.running.as_ref().is_some_and(|running| running.is_frame) {
            self.cancel.cancel();
        }
    }
}

impl Drop for Player {
    fn drop(&mut self) {
        self.stop();
    }
}
