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
use num_traits::ToPrimitive;

use super::run::{Run, as_float};
use crate::pattern::{Pattern, PinnedTree};
use crate::{Error, Result};
pub use repeat::Repeat;
pub(crate) use repeat::Snapshot;
pub(super) use scan::Job;
use scan::Scan;

/// A claim gets a second try, in case the pattern had not yet entered its cycle.
const TRIES_OF_A_CLAIM: u8 = 2;

/// The run pauses each time its work has grown by a quarter, but within these bounds.
const MIN_PAUSE: u64 = 200_000;
const MAX_PAUSE: u64 = 500_000_000;

/// The scan's share is full if the generations ahead are this many times those behind.
const FULL_SHARE_FROM: f64 = 4096.0;
const FULL_SHARE: f64 = 1.0;
/// A run that has done less work than this needs more ahead in proportion: Hashlife's first
/// generations are its dearest, so they say little of what the rest will cost.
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

    anchor: Option<Snapshot>,
    /// How many states the anchor has been offered, and the generation of the last.
    offers: (u64, Option<BigUint>),

    scan: Scan,
    /// The first generation seen, from which ages count.
    birth: Option<BigUint>,
    /// An age and the size of the box then: one at most half as old as now, and a later one.
    sizes: [(BigUint, BigUint); 2],
    /// The run's work in all, and as it was at the last look.
    work: u64,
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
    pub(super) fn fork(&self) -> Self {
        Self { found: self.found.clone(), ..Self::default() }
    }

    /// Starts afresh, except for what has been found.
    pub(super) fn restart(&mut self) {
        *self = Self { base: self.base.take(), has_skipped: self.has_skipped, ..self.fork() };
    }

    /// Drops all that it holds in the store. False if that was nothing.
    pub(super) fn release(&mut self) -> bool {
        let held = self.base.take().is_some() | self.claim.take().is_some();
        held | self.anchor.take().is_some() | self.scan.release()
    }

    /// Stops searching, for want of memory. False if that frees none.
    pub(super) fn abandon(&mut self) -> bool {
        self.abandoned = true;
        self.release()
    }

    pub(super) fn anchor(&self) -> Option<&PinnedTree> {
        self.anchor.as_ref().map(|anchor| &anchor.tree)
    }

    /// Takes over the count of the work that the run has done.
    pub(super) fn count_work(&mut self, run: &mut Run<'_>) {
        self.work += std::mem::take(&mut run.work);
    }

    fn is_over(&self) -> bool {
        self.found.is_some() || self.abandoned
    }

    fn accept(&mut self, repeat: Repeat, base: Snapshot) {
        self.release();
        (self.found, self.base) = (Some(repeat), Some(base));
    }

    /// Whether [`Self::skip`] would get anywhere.
    pub(super) fn can_skip(&self, run: &Run<'_>) -> bool {
        self.found.as_ref().is_some_and(|Repeat { from, period, .. }| {
            period <= run.remaining()
                && (from <= run.generation()
                    || self.base.is_some() && *from <= run.generation() + run.remaining())
        })
    }

    /// Skips whole periods, until less than one is left of the run.
    pub(super) fn skip(&mut self, job: &mut Job<'_>, run: &mut Run<'_>) -> Result<()> {
        let repeat = self.found.as_ref().expect("`can_skip` has been asked");
        let from = self.base.as_ref().map_or(run.generation(), |base| &base.generation);
        let periods = (run.generation() + run.remaining() - from) / &repeat.period;
        let generations = from + &periods * &repeat.period - run.generation();
        job.pattern.tree = with_room(job, |job| {
            let Pattern { store, tree, .. } = job.pattern;
            let tree = self.base.as_ref().map_or_else(|| tree.clone(), |base| base.tree.get());
            repeat.after(periods.clone(), store, &tree, job.setup.grid, job.interrupt)
        })?;
        self.has_skipped = true;
        run.commit(&generations, job.pattern.store.bytes());
        Ok(())
    }

    /// The generation at which the run must stop for the claim that is being tried.
    pub(super) fn claim_due(&self) -> Option<&BigUint> {
        self.claim.as_ref().map(|(_, due)| due)
    }

    /// Whether it is time to [try](Self::try_claim) the claim of `period`.
    pub(super) fn wants_to_try(&self, period: &BigUint, run: &Run<'_>) -> bool {
        let fits = period < run.remaining() || as_float(period) < run.to_follow;
        let may_begin = !self.is_over() && self.failed_claims < TRIES_OF_A_CLAIM && fits;
        self.claim_due().map_or(may_begin, |due| due == run.generation())
    }

    /// Ends one try of a claim, or begins the next.
    pub(super) fn try_claim(
        &mut self,
        job: &mut Job<'_>,
        now: &BigUint,
        period: &BigUint,
    ) -> Result<()> {
        let present = snapshot(job, now);
        let Some((earlier, _)) = self.claim.clone() else {
            self.claim = Some((present, now + period));
            return Ok(());
        };
        match compare(job, &earlier, &present)? {
            Some(repeat) => {
                self.failed_claims = 0;
                self.accept(repeat, earlier);
            }
            None => (self.claim, self.failed_claims) = (None, self.failed_claims + 1),
        }
        Ok(())
    }

    /// The part of the run's work that the scan may add to it, with `horizon` generations to come.
    pub(super) fn share(&self, now: &BigUint, horizon: f64) -> f64 {
        let age = self.birth.as_ref().map_or(0.0, |birth| as_float(&(now - birth)));
        let ratio = horizon / age.clamp(MIN_AGE, f64::MAX);
        if self.is_over() || self.claim.is_some() || ratio < NO_SHARE_BELOW {
            return 0.0;
        }
        let weight = ((HEAD_START + self.work) as f64 / TELLING_WORK).min(1.0);
        FULL_SHARE * (weight * ratio / FULL_SHARE_FROM).min(1.0)
    }

    /// The work that the run may do before the next [look](Self::look). The scan that follows is
    /// as long, so this keeps to the run's wish for frequent commits.
    pub(super) fn until_look(&self, run: &Run<'_>) -> u64 {
        let longest =
            MAX_PAUSE.min(run.commit_interval.as_nanos().to_u64().unwrap_or(u64::MAX) / 2);
        let pause = (self.work_at_look / 4).min(longest).max(MIN_PAUSE);
        self.birth.as_ref().map_or(0, |_| (self.work_at_look + pause).saturating_sub(self.work))
    }

    /// Gives the scan its `share` of the work since the last look, if it can make use of it.
    pub(super) fn look(&mut self, job: &mut Job<'_>, now: &BigUint, share: f64) -> Result<()> {
        let head_start = if self.work_at_look == 0 { HEAD_START } else { 0 };
        let work = self.work - std::mem::replace(&mut self.work_at_look, self.work);
        if self.is_growing(job.pattern, now) || work == 0 || self.is_over() {
            return Ok(());
        }
        if !has_room_for_copies(job.pattern) {
            self.scan.release();
            return Ok(());
        }
        self.scan.credit += ((head_start + work) as f64 * share) as i64;
        while self.scan.credit > 0 && !self.is_over() {
            self.step_scan(job, now, u64::MAX)?;
        }
        Ok(())
    }

    /// Scans from the present generation for every period up to `longest`, whatever that costs.
    pub(super) fn scan_up_to(
        &mut self,
        job: &mut Job<'_>,
        now: &BigUint,
        longest: u64,
    ) -> Result<()> {
        self.scan = Scan::default();
        self.scan.credit = i64::MAX;
        while self.scan.covered < longest && !self.is_over() {
            self.step_scan(job, now, longest)?;
        }
        Ok(())
    }

    fn step_scan(&mut self, job: &mut Job<'_>, now: &BigUint, longest: u64) -> Result<()> {
        if let Some((repeat, base)) = with_room(job, |job| self.scan.step(job, now, longest))? {
            self.accept(repeat, base);
        }
        Ok(())
    }

    fn is_growing(&mut self, pattern: &Pattern, now: &BigUint) -> bool {
        let size = pattern.bounds().map(|bounds| bounds.width + bounds.height).unwrap_or_default();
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
    pub(super) fn watch(&mut self, job: &mut Job<'_>, now: &BigUint) -> Result<()> {
        if self.is_over() || self.offers.1.as_ref() == Some(now) {
            return Ok(());
        }
        let present = snapshot(job, now);
        if let Some(anchor) = self.anchor.clone()
            && let Some(repeat) = compare(job, &anchor, &present)?
        {
            self.accept(repeat, anchor);
            return Ok(());
        }
        self.offers = (self.offers.0 + 1, Some(now.clone()));
        // Jumps that double leave an anchor behind faster than offers are made.
        let birth = &*self.birth.get_or_insert_with(|| now.clone());
        let is_stale = |anchor: &Snapshot| now + birth * 3_u8 > &anchor.generation * 4_u8;
        if self.offers.0.is_power_of_two() || self.anchor.as_ref().is_none_or(is_stale) {
            let fits = !job.setup.is_for_plane() || has_room_for_copies(job.pattern);
            self.anchor = fits.then_some(present);
        }
        Ok(())
    }
}

fn snapshot(job: &mut Job<'_>, now: &BigUint) -> Snapshot {
    Snapshot::new(&mut job.pattern.store, &job.pattern.tree, now.clone())
}

/// The repeat, if `later` is `earlier` again.
pub(super) fn compare(
    job: &mut Job<'_>,
    earlier: &Snapshot,
    later: &Snapshot,
) -> Result<Option<Repeat>> {
    with_room(job, |job| earlier.repeated_by(later, &mut job.pattern.store, job.setup))
}

/// Does `work`, and if the store is full of remembered results, drops some and does it again.
pub(super) fn with_room<T>(
    job: &mut Job<'_>,
    mut work: impl FnMut(&mut Job<'_>) -> Result<T>,
) -> Result<T> {
    let mut allowances = [job.pattern.store.limit() / 2, 0].into_iter();
    loop {
        match (work(job), allowances.next()) {
            (Err(Error::OutOfMemory { .. }), Some(allowance)) => {
                let Pattern { store, tree, .. } = job.pattern;
                job.hashlife.drop_side_tables();
                store.collect(&mut [&mut tree.root], &[], allowance, job.hashlife.pool());
            }
            (outcome, _) => return outcome,
        }
    }
}

fn has_room_for_copies(Pattern { store, tree, .. }: &Pattern) -> bool {
    let most = store.limit() / COPIES;
    store.content_bytes() <= most || {
        let (leaves, nodes) = tree.count_squares(store);
        store.bytes_for(leaves, nodes) <= most
    }
}
