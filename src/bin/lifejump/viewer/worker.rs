//! The thread that owns the universe, and the queue of its jobs.
//!
//! The [`Worker`] answers each job with a copy of the cells, which the screen can pan and zoom over
//! while the next job runs. The [`Player`] sends it one job at a time. So the cancellation handle
//! is only ever reset while the worker is idle, and a request to stop cannot be lost.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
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
    /// How many edits have been made, and whether these cells come after them all.
    pub edits: usize,
    pub has_all_edits: bool,
}

impl Snapshot {
    /// The copy leaves out the settings, so that stopping a jump does not stop a picture.
    pub fn of(universe: &mut Universe, fold: Option<&Size>, edits: &[Edit]) -> Result<Arc<Self>> {
        let copy = universe.to_document()?;
        let scene = frame::scene(Universe::from_document(copy)?, fold)?;
        let has_all_edits = edits.iter().all(|edit| edit.generation <= *universe.generation());
        Ok(Arc::new(Self {
            caption: frame::caption(&scene),
            scene,
            edits: edits.len(),
            has_all_edits,
        }))
    }

    pub fn generation(&self) -> &BigUint {
        self.scene.universe().generation()
    }
}

/// How a job ended, and what the universe is like now.
pub type JobResult = (Result<()>, Arc<Snapshot>);

/// A cell that the user has set. It is set again whenever the run passes that generation.
pub struct Edit {
    generation: BigUint,
    cell: Point,
    state: u8,
}

pub struct Worker<'a> {
    pub universe: &'a mut Universe,
    pub fold: Option<&'a Size>,
    /// Life does not run backwards, so going back starts again from one of these.
    pub start: Arc<Snapshot>,
    pub last_edit: Option<Arc<Snapshot>>,
    pub edits: Vec<Edit>,
}

impl Worker<'_> {
    pub fn run(&mut self, job: Job) -> Result<JobResult> {
        let is_edit = job.is_edit();
        let outcome = self.apply(job);
        let snapshot = Snapshot::of(self.universe, self.fold, &self.edits)?;
        if is_edit && outcome.is_ok() {
            self.last_edit = Some(snapshot.clone());
        }
        Ok((outcome, snapshot))
    }

    fn apply(&mut self, job: Job) -> Result<()> {
        match job {
            Job::Play(step) | Job::Advance(step) => {
                self.advance_to(self.universe.generation() + step)?
            }
            Job::Back(step) => {
                let (first, now) = (self.start.generation(), self.universe.generation());
                ensure!(now > first, "this is the start");
                self.apply(Job::GoTo(now - step.min(now - first)))?;
            }
            Job::GoTo(generation) => {
                let first = self.start.generation();
                ensure!(generation >= *first, "the start is generation {}", text::shorten(first));
                if generation < *self.universe.generation() {
                    self.go_back(&generation)?;
                }
                self.advance_to(generation)?;
            }
            Job::Restart => self.go_back(&self.start.generation().clone())?,
            Job::DropEdits => {
                (self.last_edit, self.edits) = (None, Vec::new());
                self.apply(Job::Restart)?;
            }
            Job::Toggle(cell) => {
                ensure!(self.fold.is_none(), "a folded view cannot be edited");
                let inside = self.universe.grid().locate(&cell).is_some_and(|found| found == cell);
                ensure!(inside, "that cell is outside the grid");
                self.universe.toggle(&cell)?;
                let (generation, state) =
                    (self.universe.generation().clone(), self.universe.state(&cell));
                self.edits.push(Edit { generation, cell, state });
            }
        }
        Ok(())
    }

    /// Advances to `end`, making the edits on the way.
    fn advance_to(&mut self, end: BigUint) -> Result<()> {
        while *self.universe.generation() < end {
            let later = self.edits.iter().map(|edit| &edit.generation);
            let next =
                later.filter(|&it| it > self.universe.generation()).fold(&end, Ord::min).clone();
            let outcome = self.universe.advance_to(next.clone());
            if *self.universe.generation() == next {
                self.make_edits()?;
            }
            outcome?;
        }
        Ok(())
    }

    fn make_edits(&mut self) -> Result<()> {
        let now = self.universe.generation().clone();
        let mut due = self.edits.iter().filter(|edit| edit.generation == now);
        Ok(due.try_for_each(|edit| self.universe.set_state(&edit.cell, edit.state))?)
    }

    /// Goes back to `generation` or before it.
    fn go_back(&mut self, generation: &BigUint) -> Result<()> {
        self.universe.forget_results();
        let edited = self.last_edit.as_ref().filter(|it| it.generation() <= generation);
        let earlier = edited.unwrap_or(&self.start).scene.universe();
        *self.universe = earlier.try_fork()?.with_settings(self.universe.settings().clone());
        self.make_edits()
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
        self.cancel.cancel();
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
