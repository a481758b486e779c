//! The search for a cycle, on every grid: when to look, in which way, and at what price.
//!
//! Three things can suggest that a pattern has come back. Only an exact comparison decides.
//!
//! - The user's *claim* of a period: the run stops at that generation, twice at most.
//! - The *anchor*, after Brent: one old state is compared with each that the run pauses at, and is
//!   replaced ever more rarely. That costs next to nothing, but finds only a period that divides
//!   the distance between two pauses.
//! - The [`scan`], which finds any period, and is paid with a share of the run's own work. It gets
//!   none while the pattern grows, and little unless the run has far more ahead than behind.

mod repeat;
mod scan;

use num_bigint::BigUint;

use super::job::{Job, as_float};
use super::{Chooser, Engine};
use crate::pattern::Pattern;
use crate::{Error, Rect, Result};
pub use repeat::Repeat;
pub(crate) use repeat::Snapshot;
use scan::Scan;

/// A claim gets a second try, in case the pattern had not yet entered its cycle.
const TRIES_OF_A_CLAIM: u8 = 2;

/// The search looks each time the run's work has grown by a quarter, or by at least this.
const MIN_PAUSE: u64 = 200_000;

/// The scan may do as much work as the run if the generations ahead are this many times those behind.
const FULL_SHARE_FROM: f64 = 4096.0;
/// Until the run has done this much work, the scan's share is cut in proportion. Hashlife's first
/// generations are its dearest, so the rest may cost too little to be worth a search.
const TELLING_WORK: f64 = 2e9;
/// With fewer times as many, nothing is looked for on the plane.
const NO_SHARE_BELOW: f64 = 32.0;
/// A younger run counts as this old, as few periods worth skipping are shorter.
const MIN_AGE: f64 = 256.0;
/// The scan starts with a share of this much work, which is enough for a small pattern.
const HEAD_START: u64 = 2_000_000;

/// A box has grown if its sides have gained an eighth, and this many cells, in a doubling of age.
const PULSATION: u32 = 64;

/// The scan holds several generations, so it needs room for this many copies of the pattern.
const COPIES: usize = 8;

#[derive(Default)]
pub(crate) struct CycleSearch {
    found: Option<Repeat>,
    /// The cells at its `from`. What is left after a skip from there has been solved before.
    base: Option<Snapshot>,
    has_skipped: bool,

    /// The state that a claim is being tried on, and the generation at which it should be back.
    claim: Option<(Snapshot, BigUint)>,
    failed_claims: u8,

    /// How many states the anchor has been offered, and the generation of the last.
    offers: (u64, Option<BigUint>),

    scan: Scan,
    /// The first generation seen, from which ages count.
    birth: Option<BigUint>,
    /// An age and the size of the box then: one at most half as old as now, and a later one.
    sizes: [(BigUint, BigUint); 2],
    /// The run's work in all, and as it was at the last look.
    pub(super) work: u64,
    work_at_look: u64,
    abandoned: bool,
}

impl CycleSearch {
    pub fn found(&self) -> Option<&Repeat> {
        self.found.as_ref()
    }

    pub fn has_skipped(&self) -> bool {
        self.has_skipped
    }

    pub fn has_refuted_claim(&self) -> bool {
        self.failed_claims > 0
    }

    /// A search that knows what this one has found, for a copy of the cells in another store.
    pub fn fork(&self) -> Self {
        Self { found: self.found.clone(), ..Self::default() }
    }

    /// Starts afresh, except for what has been found.
    pub fn restart(&mut self, job: &mut Job) {
        job.run.anchor = None;
        *self = Self { base: self.base.take(), has_skipped: self.has_skipped, ..self.fork() };
    }

    /// Drops all that it holds in the store. False if that was nothing.
    pub fn release(&mut self, job: &mut Job) -> bool {
        let held = self.base.take().is_some() | self.claim.take().is_some();
        held | job.run.anchor.take().is_some() | self.scan.release()
    }

    /// Stops searching, for want of memory. False if that frees none.
    pub(super) fn abandon(&mut self, job: &mut Job) -> bool {
        self.abandoned = true;
        self.release(job)
    }

    fn is_over(&self) -> bool {
        self.found.is_some() || self.abandoned
    }

    fn accept(&mut self, job: &mut Job, repeat: Repeat, base: Snapshot) {
        self.release(job);
        (self.found, self.base) = (Some(repeat), Some(base));
    }

    /// Looks for a repeat if that is due, and returns the work that the run may do until the next
    /// look. Or else it skips the periods of a repeat, and returns `None`.
    pub(super) fn take_turn(
        &mut self,
        job: &mut Job,
        chooser: &mut Chooser,
    ) -> Result<Option<u64>> {
        // The other engines stay plain on the plane, so that there is something to check against.
        let is_bounded = !job.grid.is_plane();
        if !is_bounded && job.settings.engine != Engine::Auto {
            return Ok(Some(u64::MAX));
        }
        while let Some(period) = self.claim_to_try(job) {
            chooser.update_tree(job)?;
            self.try_claim(job, &period)?;
        }
        let share = self.share(&job.run.generation, job.horizon());
        // A method that steps in a form of its own would have to make a tree for each look.
        let may_look =
            share > 0.0 && (chooser.jumps() || !job.is_ahead()) && !chooser.meets_anchor();
        let mut is_due = may_look && self.until_look(job) == 0;
        // To see that the pattern is growing may take much less than to make its tree.
        if is_due
            && let Some(bounds) = chooser.bounds(job)
            && self.is_growing(bounds, &job.run.generation)
        {
            (is_due, self.work_at_look) = (false, self.work);
        }
        if is_due {
            chooser.update_tree(job)?;
        }
        if is_due || (is_bounded && !job.is_ahead()) {
            self.look(job, chooser, if is_due { share } else { 0.0 })?;
        }
        if self.can_skip(job) {
            chooser.update_tree(job)?;
            chooser.leave();
            return self.skip(job).map(|()| None);
        }
        Ok(Some(if may_look { self.until_look(job).max(1) } else { u64::MAX }))
    }

    /// Between runs, and under any engine: compares the cells with the anchor, and if it `scans`
    /// gives the scan its full share of the work so far.
    pub fn look_now(&mut self, job: &mut Job, chooser: &Chooser, scans: bool) -> Result<()> {
        let scans = scans && !chooser.meets_anchor();
        self.look(
            job,
            chooser,
            if scans { self.share(&job.run.generation, f64::INFINITY) } else { 0.0 },
        )
    }

    fn look(&mut self, job: &mut Job, chooser: &Chooser, share: f64) -> Result<()> {
        self.scan.is_layered = chooser.engine() == Some(Engine::Stream);
        match self.watch(job).and_then(|()| self.scan(job, share)) {
            // The search is optional, so its own shortage of memory only ends it.
            Err(Error::OutOfMemory { .. }) => _ = self.abandon(job),
            outcome => outcome?,
        }
        Ok(())
    }

    fn can_skip(&self, Job { run, .. }: &Job) -> bool {
        self.found.as_ref().is_some_and(|Repeat { from, period, .. }| {
            *period <= run.remaining
                && (*from <= run.generation
                    || self.base.is_some() && *from <= &run.generation + &run.remaining)
        })
    }

    /// Skips whole periods, until less than one is left of the run.
    fn skip(&mut self, job: &mut Job) -> Result<()> {
        let (repeat, now) = (self.found.as_ref().expect("it can skip"), &job.run.generation);
        let from = self.base.as_ref().map_or(now, |base| &base.generation);
        let periods = (now + &job.run.remaining - from) / &repeat.period;
        let generations = from + &periods * &repeat.period - now;
        job.pattern.tree = job.with_room(|Job { pattern, grid, settings, .. }| {
            let tree =
                self.base.as_ref().map_or_else(|| pattern.tree.clone(), |base| base.tree.get());
            repeat.after(periods.clone(), &mut pattern.store, &tree, grid, &settings.interrupt)
        })?;
        self.has_skipped = true;
        job.commit(&generations);
        Ok(())
    }

    /// The generation at which the run must stop for the claim that is being tried.
    pub(super) fn claim_due(&self) -> Option<&BigUint> {
        self.claim.as_ref().map(|(_, due)| due)
    }

    /// The claimed period, if it is time to [try](Self::try_claim) that.
    fn claim_to_try(&self, Job { settings, run, .. }: &Job) -> Option<BigUint> {
        let period = settings.period.as_ref()?;
        let fits = *period < run.remaining || as_float(period) < run.to_follow;
        let may_begin = !self.is_over() && self.failed_claims < TRIES_OF_A_CLAIM && fits;
        self.claim_due().map_or(may_begin, |due| *due == run.generation).then(|| period.clone())
    }

    /// Ends one try of a claim, or begins the next.
    fn try_claim(&mut self, job: &mut Job, period: &BigUint) -> Result<()> {
        let Some((earlier, _)) = self.claim.clone() else {
            self.claim = Some((job.snapshot(), &job.run.generation + period));
            return Ok(());
        };
        match job.repeat_since(&earlier)? {
            Some(repeat) => {
                self.failed_claims = 0;
                self.accept(job, repeat, earlier);
            }
            None => (self.claim, self.failed_claims) = (None, self.failed_claims + 1),
        }
        Ok(())
    }

    /// The part of the run's work that the scan may add to it, with `horizon` generations to come.
    fn share(&self, now: &BigUint, horizon: f64) -> f64 {
        let age = self.birth.as_ref().map_or(0.0, |birth| as_float(&(now - birth)));
        let ratio = horizon / age.clamp(MIN_AGE, f64::MAX);
        if self.is_over() || self.claim.is_some() || ratio < NO_SHARE_BELOW {
            return 0.0;
        }
        let weight = ((HEAD_START + self.work) as f64 / TELLING_WORK).min(1.0);
        (weight * ratio / FULL_SHARE_FROM).min(1.0)
    }

    /// The work that the run may do before the next look. The scan that follows is as long, so this
    /// keeps to the wish for frequent commits.
    fn until_look(&self, job: &Job) -> u64 {
        let pause = (self.work_at_look / 4).min(job.commit_work()).max(MIN_PAUSE);
        self.birth.as_ref().map_or(0, |_| (self.work_at_look + pause).saturating_sub(self.work))
    }

    /// Gives the scan its `share` of the work since the last look, if it can make use of it.
    fn scan(&mut self, job: &mut Job, share: f64) -> Result<()> {
        if share == 0.0 {
            return Ok(());
        }
        let head_start = if self.work_at_look == 0 { HEAD_START } else { 0 };
        let work = self.work - std::mem::replace(&mut self.work_at_look, self.work);
        if self.is_growing(job.pattern.bounds(), &job.run.generation) || work == 0 || self.is_over()
        {
            return Ok(());
        }
        if !has_room_for_copies(&job.pattern) {
            self.scan.release();
            return Ok(());
        }
        self.scan.credit += ((head_start + work) as f64 * share) as i64;
        while self.scan.credit > 0 && !self.is_over() {
            self.step_scan(job, u64::MAX)?;
        }
        Ok(())
    }

    /// Between runs: scans for every period up to `longest`, whatever that costs.
    pub fn scan_up_to(&mut self, job: &mut Job, longest: u64) -> Result<()> {
        self.scan = Scan::default();
        self.scan.credit = i64::MAX;
        while self.scan.covered < longest && !self.is_over() {
            self.step_scan(job, longest)?;
        }
        Ok(())
    }

    fn step_scan(&mut self, job: &mut Job, longest: u64) -> Result<()> {
        if let Some((repeat, base)) = job.with_room(|job| self.scan.step(job, longest))? {
            self.accept(job, repeat, base);
        }
        Ok(())
    }

    fn is_growing(&mut self, bounds: Option<Rect>, now: &BigUint) -> bool {
        let size = bounds.map(|bounds| bounds.width + bounds.height).unwrap_or_default();
        let [earlier, later] = &mut self.sizes;
        let age = now - &*self.birth.get_or_insert_with(|| now.clone());
        if age == BigUint::ZERO {
            later.1.clone_from(&size);
        }
        if age >= &later.0 * 2_u8 {
            *earlier = std::mem::replace(later, (age, size.clone()));
        }
        size > &earlier.1 + &earlier.1 / 8_u8 + PULSATION
    }

    /// Compares the present generation with the anchor, and now and then makes it the anchor.
    fn watch(&mut self, job: &mut Job) -> Result<()> {
        if self.is_over() || self.offers.1.as_ref() == Some(&job.run.generation) {
            return Ok(());
        }
        if let Some(anchor) = job.run.anchor.clone()
            && let Some(repeat) = job.repeat_since(&anchor)?
        {
            self.accept(job, repeat, anchor);
            return Ok(());
        }
        let now = &job.run.generation;
        self.offers = (self.offers.0 + 1, Some(now.clone()));
        // Jumps that double leave an anchor behind faster than offers are made.
        let birth = &*self.birth.get_or_insert_with(|| now.clone());
        let is_stale = |anchor: &Snapshot| now + birth * 3_u8 > &anchor.generation * 4_u8;
        if self.offers.0.is_power_of_two() || job.run.anchor.as_ref().is_none_or(is_stale) {
            let fits = !job.jumps_on_the_plane() || has_room_for_copies(&job.pattern);
            job.run.anchor = fits.then(|| job.snapshot());
        }
        Ok(())
    }
}

impl Job {
    fn snapshot(&mut self) -> Snapshot {
        Snapshot::new(&mut self.pattern.store, &self.pattern.tree, self.run.generation.clone())
    }

    /// The repeat, if the cells are again those of `earlier`.
    pub fn repeat_since(&mut self, earlier: &Snapshot) -> Result<Option<Repeat>> {
        let present = self.snapshot();
        self.with_room(|job| {
            earlier.repeated_by(&present, &mut job.pattern.store, &job.rule, &job.grid)
        })
    }
}

fn has_room_for_copies(Pattern { store, tree, .. }: &Pattern) -> bool {
    let most = store.limit() / COPIES;
    store.content_bytes() <= most || {
        let (leaves, nodes) = tree.count_squares(store);
        store.bytes_for(leaves, nodes) <= most
    }
}
