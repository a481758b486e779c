//! A whole run, on any grid: the engines go on until a pause, the search for a cycle takes its turn,
//! and once there is a cycle its periods are skipped.

use num_bigint::BigUint;

use super::bounded::Bounded;
use super::choice::Engine;
use super::cycle::{self, CycleSearch, Job, Repeat, Snapshot};
use super::jump::Hashlife;
use super::plane::Plane;
use super::run::{Run, Setup};
use super::trace::Tracer;
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// What lasts from one run to the next.
#[derive(Default)]
pub(crate) struct Driver {
    pub plane: Plane,
    bounded: Bounded,
    search: CycleSearch,
}

/// A driver with all that it needs to work on one pattern.
pub(crate) struct Driving<'a, 'r> {
    plane: &'a mut Plane,
    bounded: &'a mut Bounded,
    search: &'a mut CycleSearch,
    job: Job<'a>,
    run: Run<'r>,
}

impl Driver {
    pub(crate) fn drive<'a, 'r: 'a>(
        &'a mut self,
        hashlife: &'a mut Hashlife,
        pattern: &'a mut Pattern,
        setup: Setup<'a>,
        run: Run<'r>,
    ) -> Driving<'a, 'r> {
        let Self { plane, bounded, search } = self;
        let (interrupt, layered) = (run.interrupt, plane.is_layered());
        let job = Job { hashlife, pattern, setup, interrupt, layered };
        Driving { plane, bounded, search, job, run }
    }

    pub(crate) fn search(&self) -> &CycleSearch {
        &self.search
    }

    /// The driver of a copy of the same cells. It knows only the repeat.
    pub(crate) fn fork(&self) -> Self {
        Self { search: self.search.fork(), ..Self::default() }
    }

    /// Forgets what it has learnt of the cells, as they have been changed from outside.
    pub(crate) fn forget_cells(&mut self) {
        (self.bounded, self.search) = Default::default();
    }

    /// Forgets all that it has learnt but a repeat, as the settings or the generation have changed.
    pub(crate) fn restart(&mut self) {
        self.bounded = Bounded::default();
        self.search.restart();
    }

    /// Lets go of the other generations that it keeps in the store. False if there were none.
    pub(crate) fn release(&mut self) -> bool {
        self.search.release()
    }
}

impl Driving<'_, '_> {
    /// Makes the run, and returns the engine that did the last of the work, if any was needed.
    /// `claim` is a period to try before any is searched for.
    pub(crate) fn advance(&mut self, claim: Option<&BigUint>) -> Result<Option<Engine>> {
        let setup = self.job.setup;
        // The other engines stay plain on the plane, so that there is something to check against.
        let skips = !setup.grid.is_plane() || setup.engine == Engine::Auto;
        if setup.is_for_plane() {
            self.plane.start(self.job.pattern, setup, &self.run);
        }
        let mut engine = None;
        while !self.run.is_done() {
            self.run.interrupt.check()?;
            let outcome = if skips && self.search.can_skip(&self.run) {
                self.leave_tiles().and_then(|()| self.search.skip(&mut self.job, &mut self.run))
            } else {
                let searched = if skips { self.search(claim) } else { Ok(()) };
                searched.and_then(|()| match skips && self.search.can_skip(&self.run) {
                    true => Ok(()),
                    false => self.evolve().map(|used| engine = Some(used)),
                })
            };
            self.unless_search_gives_way(outcome)?;
        }
        Ok(engine)
    }

    /// A shortage of memory is no error if ending the search frees some.
    fn unless_search_gives_way(&mut self, outcome: Result<()>) -> Result<()> {
        match outcome {
            Err(Error::OutOfMemory { .. }) if self.search.abandon() => Ok(()),
            outcome => outcome,
        }
    }

    /// Gives the search its turn, if one is due, and sets the next pause.
    fn search(&mut self, claim: Option<&BigUint>) -> Result<()> {
        while let Some(period) = claim.filter(|period| self.search.wants_to_try(period, &self.run))
        {
            self.leave_tiles()?;
            self.search.try_claim(&mut self.job, self.run.generation(), period)?;
        }
        let (now, is_bounded) = (self.run.generation(), !self.job.setup.grid.is_plane());
        let share = self.search.share(now, self.run.horizon());
        let may_look = share > 0.0 && !self.plane.is_in_tiles() && !self.bounded.steps_densely();
        let is_due = may_look && self.search.until_look(&self.run) == 0;
        let outcome = (|| {
            if is_due {
                self.search.look(&mut self.job, now, share)?;
            }
            if is_due || is_bounded { self.search.watch(&mut self.job, now) } else { Ok(()) }
        })();
        self.run.pause_at =
            if share > 0.0 { self.search.until_look(&self.run).max(1) } else { u64::MAX };
        self.despite_shortage(outcome)
    }

    /// The search is optional, so its own shortage of memory only ends it.
    fn despite_shortage(&mut self, outcome: Result<()>) -> Result<()> {
        if let Err(Error::OutOfMemory { .. }) = outcome {
            self.search.abandon();
            return Ok(());
        }
        outcome
    }

    /// Has the engines go on until a pause.
    fn evolve(&mut self) -> Result<Engine> {
        let Self { plane, bounded, search, job: Job { hashlife, pattern, setup, .. }, run } = self;
        let mut evolve = |run: &mut Run<'_>| match setup.is_for_plane() {
            true => plane.advance(hashlife, pattern, *setup, run),
            false => bounded.advance(hashlife, pattern, search.anchor(), *setup, run),
        };
        let outcome = match search.claim_due() {
            Some(due) => run.up_to(due, evolve),
            None => evolve(run),
        };
        search.count_work(run);
        self.job.layered = self.plane.is_layered();
        outcome
    }

    fn leave_tiles(&mut self) -> Result<()> {
        let Pattern { store, tree, .. } = self.job.pattern;
        self.plane.leave_tiles(store, tree, &mut self.run)
    }

    /// Makes the run by traced jumps instead.
    pub(crate) fn trace<T>(&mut self, work: impl FnOnce(Tracer<'_, '_>) -> Result<T>) -> Result<T> {
        let Job { hashlife, pattern, setup, .. } = &mut self.job;
        work(Tracer::new(hashlife, pattern, *setup, &mut self.run))
    }

    /// Between runs, and under any engine: compares the cells with the anchor, and if it `scans`
    /// gives the scan its full share of the work so far.
    pub(crate) fn look(&mut self, scans: bool) -> Result<()> {
        let now = self.run.generation();
        let scans = scans && !self.bounded.steps_densely();
        let share = if scans { self.search.share(now, f64::INFINITY) } else { 0.0 };
        let outcome = self.search.watch(&mut self.job, now);
        let outcome = outcome.and_then(|()| self.search.look(&mut self.job, now, share));
        self.despite_shortage(outcome)
    }

    /// Between runs: looks for every period up to `longest`, until it is interrupted.
    pub(crate) fn scan_up_to(&mut self, longest: u64) -> Result<()> {
        self.search.scan_up_to(&mut self.job, self.run.generation(), longest)
    }

    /// Between runs: the repeat, if the cells are again those of `earlier` at `generation`.
    pub(crate) fn repeat_since(
        &mut self,
        earlier: &Pattern,
        generation: &BigUint,
    ) -> Result<Option<Repeat>> {
        let earlier = self.import(earlier, generation)?;
        let Pattern { store, tree, .. } = self.job.pattern;
        let present = Snapshot::new(store, tree, self.run.generation().clone());
        cycle::compare(&mut self.job, &earlier, &present)
    }

    /// Between runs: takes the cells of `other`, and keeps every result that is remembered.
    pub(crate) fn take_cells(&mut self, other: &Pattern) -> Result<()> {
        let import = |job: &mut Job<'_>| other.tree.import(&mut job.pattern.store, &other.store);
        self.job.pattern.tree = cycle::with_room(&mut self.job, import)?;
        Ok(())
    }

    fn import(&mut self, other: &Pattern, generation: &BigUint) -> Result<Snapshot> {
        cycle::with_room(&mut self.job, |job| {
            let tree = other.tree.import(&mut job.pattern.store, &other.store)?;
            Ok(Snapshot::new(&mut job.pattern.store, &tree, generation.clone()))
        })
    }
}
