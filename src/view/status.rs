//! What the player publishes: a copy of the last finished generation, and what it is doing.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::editor::Unsaved;
use crate::format::{Document, Metadata};
use crate::render::Counts;
use crate::{BigUint, Pattern, Rect, RuleSpec};

/// Halving a delay that is less than this gives the screen's rate, and doubling that gives this.
const SHORTEST_DELAY: Duration = Duration::from_nanos(1_000_000_000 / 32);
const LONGEST_DELAY: Duration = Duration::from_secs(2);

/// A page is sent this many bytes of comments.
const MAX_COMMENTS: usize = 1 << 16;

/// One generation, with the numbers that are slow to work out.
pub(super) struct Snapshot {
    /// It rises with each one that is made.
    pub serial: u64,
    pub pattern: Pattern,
    counts: OnceLock<Option<Counts>>,
    pub metadata: Metadata,
    pub population: BigUint,
    pub bounds: Option<Rect>,
    pub unsaved: Unsaved,
    pub numbers: Value,
    /// What seldom changes, and is sent only when it has.
    pub about: Arc<Value>,
}

impl Snapshot {
    pub fn new(document: Document, unsaved: Unsaved, last: Option<&Self>) -> Self {
        let Document { pattern, metadata, .. } = document;
        let (population, bounds) = (pattern.population(), pattern.bounds());
        let numbers = json!({
            "generation": metadata.generation.to_string(),
            "population": population.to_string(),
            "bounds": bounds,
            "is_negative": metadata.background_alive(),
        });
        let about = about(&metadata);
        let about =
            last.map(|it| it.about.clone()).filter(|it| **it == about).unwrap_or(about.into());
        let serial = last.map_or(0, |it| it.serial + 1);
        Self {
            serial,
            pattern,
            counts: OnceLock::new(),
            metadata,
            population,
            bounds,
            unsaved,
            numbers,
            about,
        }
    }

    /// The counts of its squares, which are made when they are first needed. If they do not fit, a
    /// frame only takes longer.
    pub fn counts(&self) -> Option<&Counts> {
        self.counts.get_or_init(|| Counts::of(&self.pattern).ok()).as_ref()
    }
}

fn about(Metadata { rule, grid, name, comments, .. }: &Metadata) -> Value {
    let mut comments = comments.join("\n");
    if comments.len() > MAX_COMMENTS {
        comments.truncate(comments.floor_char_boundary(MAX_COMMENTS));
        comments += "…\nThe rest is in the download.";
    }
    json!({
        "name": name,
        "comments": comments,
        "rule": RuleSpec::new(rule.clone(), grid.clone()).to_string(),
        "states": rule.states(),
        "colours": rule.colours(),
        "width": grid.width().map(ToString::to_string),
        "height": grid.height().map(ToString::to_string),
    })
}

#[derive(Clone)]
pub(super) struct Playback {
    pub is_playing: bool,
    /// Whether the step doubles for as long as steps are quick.
    pub speeds_up: bool,
    pub step: BigUint,
    pub delay: Duration,
}

impl Playback {
    pub fn faster(&mut self) {
        match self.delay / 2 {
            Duration::ZERO => self.step <<= 1_u8,
            half => self.delay = if half < SHORTEST_DELAY { Duration::ZERO } else { half },
        }
    }

    pub fn slower(&mut self) {
        self.speeds_up = false;
        if self.step > 1_u8.into() {
            self.step >>= 1_u8;
        } else if self.delay < LONGEST_DELAY {
            self.delay = (self.delay * 2).max(SHORTEST_DELAY);
        }
    }
}

/// Work that is under way.
#[derive(Clone)]
pub(super) struct Busy {
    pub activity: &'static str,
    pub since: Instant,
    /// Where a jump began, and its goal.
    pub jump: Option<[BigUint; 2]>,
}

#[derive(Clone)]
pub(super) struct Status {
    pub snapshot: Arc<Snapshot>,
    /// The copies of an object in that snapshot, and their number.
    pub found: Option<Arc<(Pattern, BigUint)>>,
    pub playback: Playback,
    pub busy: Option<Busy>,
    pub selection: Option<Rect>,
    pub start: BigUint,
    pub undo: Option<&'static str>,
    pub redo: Option<&'static str>,
    pub chart: Arc<Value>,
    /// It rises when another pattern takes the place of this one.
    pub openings: u64,
    /// The latest error of a run, with a number that tells it from the one before.
    pub failure: Option<(u64, String)>,
}

impl Status {
    pub fn to_json(&self) -> Value {
        let Playback { is_playing, speeds_up, step, delay } = &self.playback;
        let busy = self.busy.as_ref().map(|Busy { activity, since, jump }| {
            let jump = jump.as_ref().map(|ends| ends.each_ref().map(ToString::to_string));
            json!({"activity": activity, "seconds": since.elapsed().as_secs_f64(), "jump": jump})
        });
        json!({
            "numbers": self.snapshot.numbers,
            "chart": *self.chart,
            "found": self.found.as_ref().map(|it| it.1.to_string()),
            "is_playing": is_playing,
            "speeds_up": speeds_up,
            "step": step.to_string(),
            "delay": delay.as_secs_f64(),
            "busy": busy,
            "selection": self.selection,
            "is_at_start": self.start == self.snapshot.metadata.generation,
            "undo": self.undo,
            "redo": self.redo,
            "is_unsaved": self.snapshot.unsaved.any(),
            "openings": self.openings,
            "failure": self.failure,
        })
    }
}
