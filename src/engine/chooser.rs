//! Which method takes the next turn, and what gives way when memory is short.
//!
//! What stepping will cost can be foreseen. What jumping will cost cannot: it may speed up without
//! bound once it has met every square. So jumping always gets a fixed share of what stepping would
//! take, and stepping takes over only if jumping is still the slower after that. On the plane that
//! is a share of the whole run, so a very long run never steps. A bounded grid may repeat at any
//! moment, so there it is a share of the run so far.

use std::ops::RangeInclusive;

use num_bigint::BigUint;

use super::bitmap::Bitmap;
use super::hashlife::Hashlife;
use super::job::{Job, Method, as_float};
use super::patches::Patches;
use super::pitched::Pitched;
use super::settings::Engine::{self, Auto};
use super::sparse::Sparse;
use super::streams::Streams;
use super::tiles::Tiles;
use crate::pattern::Tree;
use crate::{Error, Rect, Result};

/// A method, the engine that it is reported as, and the other engines that may use it.
type Entry = (fn() -> Box<dyn Method>, Engine, &'static [Engine]);

const METHODS: [Entry; 7] = [
    (new::<Hashlife>, Engine::Hashlife, &[Auto, Engine::Stream]),
    (new::<Pitched>, Engine::Hashlife, &[Auto]),
    (new::<Streams>, Engine::Stream, &[Auto]),
    (new::<Tiles>, Engine::Tiles, &[Auto]),
    (new::<Patches>, Engine::Tiles, &[Auto]),
    (new::<Bitmap>, Engine::Direct, &[Auto]),
    (new::<Sparse>, Engine::Direct, &[]),
];

fn new<M: Method + Default + 'static>() -> Box<dyn Method> {
    Box::<M>::default()
}

/// Jumping gets one part in this many of the work...
const SHARE: f64 = 16.0;
/// ...and must then be this many times slower.
const MARGIN: f64 = 1.1;
/// A turn adds a quarter to the method's work, and at least this much.
const MIN_TURN: u64 = 200_000;

/// On a bounded grid the methods are compared over so many generations, and jumping is tried for so many.
const GRID_HORIZON: f64 = 2048.0;
const GRID_TRIAL: f64 = 16.0;

/// Where chaos is expected, stepping may do this much work first. Few soups need more.
const HEAD_START: f64 = 1e7;
/// Hashlife has nothing cached on a first run, so a first run of this length gets a tenth of the head start.
const SHORT_RUNS: RangeInclusive<f64> = 32.0..=1024.0;

struct Candidate {
    method: Box<dyn Method>,
    engine: Engine,
    spent: u64,
    /// Whether it has run out of memory.
    is_ruled_out: bool,
}

impl Candidate {
    fn jumps(&self) -> bool {
        matches!(self.engine, Engine::Hashlife | Engine::Stream)
    }
}

#[derive(Default)]
pub(crate) struct Chooser {
    candidates: Vec<Candidate>,
    current: Option<usize>,
    /// The job's work when it was last put down to a method, and when the choice is next reviewed.
    counted: u64,
    next_review: u64,
    head_start: f64,
    /// The generation at which memory was last short.
    short_at: Option<BigUint>,
}

impl Chooser {
    /// Has a small pattern start by stepping, as suits a young soup.
    pub fn expect_chaos(&mut self) {
        self.head_start = HEAD_START;
    }

    /// The method for the next turn, which ends after `work` at most.
    pub(super) fn choose(&mut self, job: &mut Job, work: u64) -> Result<&mut dyn Method> {
        if self.candidates.is_empty() {
            self.list_candidates(job);
        }
        let since = job.run.work - std::mem::replace(&mut self.counted, job.run.work);
        self.current.into_iter().for_each(|current| self.candidates[current].spent += since);
        let goes_on = self.jumps() && job.run.work < self.next_review;
        let index = match self.current.filter(|_| goes_on) {
            Some(current) => current,
            None => self.review(job)?,
        };
        job.run.pause_at = self.next_review.min(job.run.work.saturating_add(work));
        Ok(&mut *self.candidates[index].method)
    }

    fn list_candidates(&mut self, job: &Job) {
        let asked = job.engine();
        let allowed =
            METHODS.iter().filter(|(_, own, others)| *own == asked || others.contains(&asked));
        let candidate = |&(new, engine, _): &Entry| Candidate {
            method: new(),
            engine,
            spent: 0,
            is_ruled_out: false,
        };
        self.candidates = allowed.map(candidate).filter(|it| it.method.applies(job)).collect();
        if SHORT_RUNS.contains(&as_float(&job.run.remaining)) {
            self.head_start = self.head_start.max(HEAD_START / 10.0);
        }
    }

    fn review(&mut self, job: &mut Job) -> Result<usize> {
        // The last run may have ended with a tree that did not fit.
        if self.candidates.iter().all(|it| it.is_ruled_out) {
            self.candidates.iter_mut().for_each(|it| it.is_ruled_out = false);
        }
        let is_alone = self.candidates.len() == 1;
        let best = if is_alone { Some(0) } else { self.best(job) };
        let best = best.ok_or_else(|| job.pattern.store.out_of_memory())?;
        if self.current != Some(best) {
            self.update_tree(job)?;
            self.current.into_iter().for_each(|current| self.candidates[current].method.leave());
            self.current = Some(best);
        }
        let turn = if is_alone { u64::MAX } else { MIN_TURN.max(self.candidates[best].spent / 4) };
        self.next_review = job.run.work.saturating_add(turn);
        Ok(best)
    }

    fn best(&mut self, job: &mut Job) -> Option<usize> {
        let is_plane = job.grid.is_plane();
        let generations = job.horizon().min(if is_plane { 1e30 } else { GRID_HORIZON });
        let Some((jumper, jumping)) = self.cheapest(job, true, generations, f64::INFINITY) else {
            return Some(self.cheapest(job, false, generations, f64::INFINITY)?.0);
        };
        let [jumped, stepped] = [true, false].map(|jumps| {
            self.candidates
                .iter()
                .filter(|it| it.jumps() == jumps)
                .map(|it| it.spent as f64)
                .sum::<f64>()
        });
        // To stay is easier than to take over, or the two would change places at every turn.
        let is_stepping = self.current.is_some() && !self.jumps();
        let (share, margin) = if is_stepping { (2.0 * SHARE, 1.0) } else { (SHARE, MARGIN) };
        let earned = match is_plane {
            true => jumped * share - stepped,
            false if (jumped + jumping / generations * GRID_TRIAL) * share < stepped => 0.0,
            false => f64::INFINITY,
        };
        let head_start = if stepped < self.head_start { self.head_start / 2.0 } else { 0.0 };
        let most = earned.min(jumping / margin).max(head_start);
        Some(self.cheapest(job, false, generations, most).map_or(jumper, |(stepper, _)| stepper))
    }

    /// Of the methods that jump, or of those that step, the cheapest within `most`, with its estimate.
    fn cheapest(
        &mut self,
        job: &mut Job,
        jumps: bool,
        generations: f64,
        most: f64,
    ) -> Option<(usize, f64)> {
        let all = self.candidates.iter_mut().enumerate().rev();
        all.filter(|(_, it)| it.jumps() == jumps && !it.is_ruled_out)
            .filter_map(|(index, it)| Some((index, it.method.estimate(job, generations, most)?)))
            .filter(|&(_, work)| work <= most)
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// Answers a `shortage` of memory in the mildest way that has not been tried, or else returns it.
    pub(super) fn recover(&mut self, job: &mut Job, shortage: Error) -> Result<()> {
        let Some(current) = self.current else { return Err(shortage) };
        let has_cells = self.update_tree(job).is_ok();
        self.leave();
        job.collect(0);
        let is_new = self.short_at.as_ref().is_none_or(|then| *then < job.run.generation);
        self.short_at = Some(job.run.generation.clone());
        let candidate = &mut self.candidates[current];
        if has_cells && !candidate.is_ruled_out && (is_new || candidate.method.ask_for_less(job)) {
            return Ok(());
        }
        candidate.is_ruled_out = !candidate.method.is_last_resort(job);
        self.next_review = 0;
        if candidate.is_ruled_out && self.best(job).is_some() {
            return Ok(());
        }
        // The next run starts afresh. What this method needs says nothing of those before it.
        let ruled_out = self.candidates.iter_mut().map(|it| std::mem::take(&mut it.is_ruled_out));
        let is_only_one = ruled_out.filter(|&was| was).count() <= 1;
        Err(if is_only_one { shortage } else { job.pattern.store.out_of_memory() })
    }

    /// Whether the present method jumps.
    pub(super) fn jumps(&self) -> bool {
        self.current.is_some_and(|current| self.candidates[current].jumps())
    }

    /// See [`Method::meets_anchor`].
    pub(super) fn meets_anchor(&self) -> bool {
        self.current.is_some_and(|current| self.candidates[current].method.meets_anchor())
    }

    /// The engine of the present method.
    pub fn engine(&self) -> Option<Engine> {
        self.current.map(|current| self.candidates[current].engine)
    }

    /// The population and the bounds, if the tree is out of date and they can be told without it.
    pub fn measure(&mut self, job: &Job) -> Option<(BigUint, Option<Rect>)> {
        self.candidates[self.current.filter(|_| job.is_ahead())?].method.measure(job)
    }

    /// Likewise, the bounds alone.
    pub(super) fn bounds(&mut self, job: &Job) -> Option<Option<Rect>> {
        self.candidates[self.current.filter(|_| job.is_ahead())?].method.bounds(job)
    }

    /// A tree of the present cells, which may lack those outside `rect`.
    pub fn cells(&mut self, job: &mut Job, rect: Option<&Rect>) -> Result<Tree> {
        match self.current.filter(|_| job.is_ahead()) {
            Some(current) => job.with_room(|job| self.candidates[current].method.cells(job, rect)),
            None => Ok(job.pattern.tree.clone()),
        }
    }

    /// Brings the tree up to date. If that does not fit, the job goes back to the tree's generation.
    pub fn update_tree(&mut self, job: &mut Job) -> Result<()> {
        if !job.is_ahead() {
            return Ok(());
        }
        let updated = self.cells(job, None).map(|tree| job.set_tree(tree));
        if let Some((earlier, current)) = job.run.tree_generation.take().zip(self.current) {
            job.run.remaining +=
                std::mem::replace(&mut job.run.generation, earlier.clone()) - earlier;
            self.candidates[current].is_ruled_out = true;
            self.leave();
        }
        updated
    }

    /// Has the methods forget all that they hold. The tree must be up to date.
    pub fn leave(&mut self) {
        self.candidates.iter_mut().for_each(|it| it.method.forget());
        self.current.into_iter().for_each(|current| self.candidates[current].method.leave());
    }
}
