//! A run that can be looked at on its way.
//!
//! An engine that steps keeps the cells in a form of its own, and to make a tree of them can cost far
//! more than a step does. So a running universe makes one only when it is asked for.

use std::borrow::BorrowMut;
use std::time::Instant;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Sample, Universe};
use crate::limits::Budget;
use crate::{Pattern, Rect, Result};

/// A universe on its way to a generation, which gives samples and cells between its turns.
///
/// Many short turns cost much less this way than as calls of [`Universe::advance`], and the engine
/// is chosen for the whole run. `U` is `Universe` or `&mut Universe`.
///
/// ```
/// use lifejump::{Rect, Running, Universe, catalog};
///
/// let acorn = Universe::new(catalog::find("acorn").unwrap().pattern());
/// let mut running = Running::new(acorn, 5206u32);
/// running.advance_to(1000u32)?;
/// assert_eq!(running.sample()?.population, 457u32.into());
/// while !running.advance_for(1_000_000)? {
///     let middle = running.view(&Rect::new(-40, -20, 80, 40))?;
///     println!("{}: {middle:?}", running.generation());
/// }
/// assert_eq!(running.finish().population(), 633u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
pub struct Running<U: BorrowMut<Universe> = Universe> {
    /// Taken only by [`Self::finish`].
    universe: Option<U>,
    end: BigUint,
}

impl<U: BorrowMut<Universe>> Running<U> {
    /// A run of `universe` that is expected to reach generation `end`.
    pub fn new(universe: U, end: impl Into<BigUint>) -> Self {
        Self { universe: Some(universe), end: end.into() }
    }

    fn inner(&mut self) -> &mut Universe {
        self.universe.as_mut().expect("it has not finished").borrow_mut()
    }

    /// Changes the generation that the run is expected to reach.
    pub fn set_end(&mut self, end: impl Into<BigUint>) {
        self.end = end.into();
    }

    /// See [`Universe::set_deadline`].
    pub fn set_deadline(&mut self, deadline: Option<Instant>) {
        self.inner().set_deadline(deadline);
    }

    /// The last finished generation.
    pub fn generation(&self) -> &BigUint {
        self.as_it_was().generation()
    }

    /// The universe, for all but its cells, which may be those of an earlier generation.
    pub(crate) fn as_it_was(&self) -> &Universe {
        self.universe.as_ref().expect("it has not finished").borrow()
    }

    /// Advances until the generation is `generation`, which may be before or after the end.
    pub fn advance_to(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        let generation = generation.into();
        let to_follow = (&self.end).max(&generation) - &generation;
        self.inner().advance_ahead(generation, to_follow.to_f64().unwrap_or(f64::MAX), u64::MAX)
    }

    /// Advances towards the end by about `work`, and tells whether it has arrived.
    ///
    /// Work is counted in units of roughly a nanosecond. A long jump may take several turns, in which
    /// the generation stays as it is.
    pub fn advance_for(&mut self, work: u64) -> Result<bool> {
        let end = self.end.clone();
        self.inner().advance_ahead(end, 0.0, work.max(1))?;
        Ok(*self.generation() == self.end)
    }

    /// See [`Universe::sample`].
    pub fn sample(&mut self) -> Result<Sample> {
        let universe = self.inner();
        match universe.driver.chooser.measure(&universe.job) {
            Some(measured) => Ok(universe.sample_of(measured)),
            None => universe.catch_up().map(|()| universe.sample()),
        }
    }

    /// Like [`Self::sample`], for the cells in [view](Self::view).
    pub fn sample_in(&mut self, rect: &Rect) -> Result<Sample> {
        let cells = self.view(rect)?;
        Ok(self.inner().sample_of((cells.population(), cells.bounds())))
    }

    /// A copy of the cells in `rect`, which wraps across joined edges.
    pub fn view(&mut self, rect: &Rect) -> Result<Pattern> {
        let universe = self.inner();
        universe.make_room();
        let Universe { job, driver, .. } = universe;
        let (pieces, wanted) = (job.grid.cover(rect)?, job.grid.is_plane().then_some(rect));
        let cells = driver.chooser.cells(job, wanted)?;
        let whole = std::mem::replace(&mut job.pattern.tree, cells);
        let view = job.pattern.crop_to_any(&pieces);
        job.pattern.tree = whole;
        view
    }

    /// The whole universe at the last finished generation. If its cells do not fit in memory, this
    /// fails, and the run goes back to a generation that did.
    pub fn universe(&mut self) -> Result<&mut Universe> {
        self.inner().catch_up().map(|()| self.inner())
    }

    /// Ends the run at the last finished generation, as dropping it does, and gives the universe.
    pub fn finish(mut self) -> U {
        self.settle();
        self.universe.take().expect("it has not finished")
    }

    /// Never goes back behind a generation that has been seen. The tree may pass the memory limit for
    /// a moment, until the engine's own form of the cells is freed.
    fn settle(&mut self) {
        let Some(universe) =
            self.universe.as_mut().map(U::borrow_mut).filter(|it| it.job.is_ahead())
        else {
            return;
        };
        universe.make_room();
        let budget = universe.job.pattern.store.budget().clone();
        universe.job.pattern.store.set_budget(&Budget::new(usize::MAX));
        // This fails only if the system itself refuses memory.
        let _ = universe.catch_up();
        universe.driver.chooser.leave();
        universe.job.pattern.store.set_budget(&budget);
    }
}

impl<U: BorrowMut<Universe>> Drop for Running<U> {
    fn drop(&mut self) {
        self.settle();
    }
}

impl<U: BorrowMut<Universe>> std::fmt::Debug for Running<U> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Running(generation {} of {})", self.generation(), self.end)
    }
}
