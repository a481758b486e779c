//! What the worker does next, and when.
//!
//! Jobs wait here and are sent one at a time. So the cancellation handle is only ever reset while
//! the worker is idle, and a request to stop cannot be lost.

use std::collections::VecDeque;
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use lifejump::{BigUint, CancelHandle};
use num_traits::One;

use super::worker::Job;
use crate::text;

/// How many times a step of one generation can be slowed to half.
const MAX_SLOWDOWN: u32 = 7;

/// A delay of zero is slowed from this.
const SHORTEST_SLOWED: Duration = Duration::from_millis(10);

#[derive(Debug, Clone)]
pub struct Pace {
    pub playing: bool,
    /// Generations from one frame to the next.
    pub step: BigUint,
    pub delay: Duration,
}

pub struct Player {
    pace: Pace,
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
}

impl Player {
    pub fn new(pace: Pace, jobs: Sender<Job>, cancel: CancelHandle) -> Self {
        let (waiting, last_frame) = (VecDeque::new(), Instant::now());
        Self { pace, slowdown: 0, last_frame, waiting, running: None, jobs, cancel }
    }

    pub fn is_playing(&self) -> bool {
        self.pace.playing
    }

    pub fn step(&self) -> &BigUint {
        &self.pace.step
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
        self.pace.playing = playing;
        self.abandon_frame();
    }

    pub fn faster(&mut self) {
        match self.slowdown {
            0 => self.pace.step <<= 1u8,
            _ => self.slowdown -= 1,
        }
    }

    pub fn slower(&mut self) {
        if self.step().is_one() {
            self.slowdown = (self.slowdown + 1).min(MAX_SLOWDOWN);
        } else {
            self.pace.step >>= 1u8;
            self.abandon_frame();
        }
    }

    /// Pauses, and has `job` done after those that were asked for before it.
    pub fn request(&mut self, job: Job) {
        self.set_playing(false);
        self.waiting.push_back(job);
    }

    /// Pauses, stops the current job and forgets those that wait.
    pub fn stop(&mut self) {
        self.pace.playing = false;
        self.waiting.clear();
        self.cancel.cancel();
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
            None if self.pace.playing => {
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
        self.running = Some(Running { since: now, is_frame: matches!(job, Job::Play(_)) });
        self.cancel.reset();
        // This fails only after a panic in the worker, which the main loop notices.
        let _ = self.jobs.send(job);
        None
    }

    fn delay(&self) -> Duration {
        match self.slowdown {
            0 => self.pace.delay,
            slowdown => self.pace.delay.max(SHORTEST_SLOWED).saturating_mul(1 << slowdown),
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
