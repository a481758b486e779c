//! A run of traced jumps, each of which also gives the cells that changed at any time within it.
//!
//! Their union is the envelope. And since a longer jump can only change more cells, the first change
//! in a rectangle is found by halving, even if it heals a generation later.

use num_bigint::{BigInt, BigUint};
use num_traits::One;

use super::hashlife::Pitch;
use super::hashlife::{Jumped, Layers, Layout, Square};
use super::job::Job;
use crate::leaf::LeafKind;
use crate::pattern::{Op, Pattern, PinnedTree, Tree};
use crate::store::Store;
use crate::{Error, Point, Rect, Result};

pub(crate) struct Tracer<'a> {
    job: &'a mut Job,
    /// The cells after the last number of jumps that was a power of two, and their generation.
    anchor: Option<(PinnedTree, BigUint)>,
    jumps: u64,
}

/// The length of a jump that has not been committed, and the cells after it.
struct Landing(BigUint, Tree);

impl<'a> Tracer<'a> {
    pub fn new(job: &'a mut Job) -> Self {
        (job.run.pause_at, job.run.size) = (u64::MAX, Default::default());
        Self { job, anchor: None, jumps: 0 }
    }

    /// Goes on until a cell in one of `places` has changed, or it is certain that none will in this
    /// run, and says which.
    pub(crate) fn until_change(mut self, places: &[Rect]) -> Result<bool> {
        if self.job.rule.background_blinks() && !self.job.grid.is_finite() {
            return self.until_change_by_steps(places);
        }
        while !self.job.is_done() && self.can_reach(places) && !self.has_come_round() {
            let (landing, changed) =
                self.try_jump(self.next_lap().as_ref(), true, |store, it| {
                    changed_parts(store, it, places)
                })?;
            if !changed.is_empty() {
                let end = &self.job.run.generation + landing.0;
                return self.advance_to_change(changed, end).map(|()| true);
            }
            self.commit(landing);
        }
        Ok(false)
    }

    /// The tree holds the cells that differ from a blinking background, so a cell keeps its state
    /// only if it changes in the tree at every step.
    fn until_change_by_steps(mut self, places: &[Rect]) -> Result<bool> {
        let area: BigUint = places.iter().map(|place| &place.width * &place.height).sum();
        while !self.job.is_done() && area > BigUint::ZERO && !self.has_come_round() {
            let next = &self.job.run.generation + 1u8;
            let (landing, kept) = self.try_jump(Some(&next), true, |store, changes| {
                let count = |place| Ok(changes.crop(store, place)?.population(store));
                places.iter().map(count).sum::<Result<BigUint>>()
            })?;
            self.commit(landing);
            if kept != area {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Advances to the first change in `places`, which comes no later than `end`.
    fn advance_to_change(&mut self, mut places: Vec<Rect>, mut end: BigUint) -> Result<()> {
        loop {
            let mut quiet = BigUint::ZERO;
            let level = Pitch::PLAIN.level_within(&(&end - &self.job.run.generation - 1u8)) + 1;
            match self.halve_in_window(&mut places, level, &mut quiet) {
                Ok(level) => {
                    end = end.min(&self.job.run.generation + &quiet + Pitch::PLAIN.full(level))
                }
                Err(Error::OutOfMemory { .. }) => self.job.collect(0),
                Err(error) => return Err(error),
            }
            self.advance_to(&(&self.job.run.generation + quiet))?;

            let now = self.job.run.generation.clone();
            if (&end - &now).is_one() {
                return self.advance_to(&end);
            }
            let halfway = &now + Pitch::PLAIN.full(Pitch::PLAIN.level_within(&(&end - &now - 1u8)));
            let (landing, changed) =
                self.try_jump(Some(&halfway), true, |store, it| changed_parts(store, it, &places))?;
            match changed.is_empty() {
                true => self.commit(landing),
                false => (places, end) = (changed, now + landing.0),
            }
        }
    }

    fn advance_to(&mut self, generation: &BigUint) -> Result<()> {
        while self.job.run.generation < *generation {
            let (landing, ()) = self.try_jump(Some(generation), false, |_, _| Ok(()))?;
            self.commit(landing);
        }
        Ok(())
    }

    /// Every cell that lives at any time in the run. If the cells repeat, the run is left unfinished.
    pub(crate) fn envelope(mut self) -> Result<Pattern> {
        let Pattern { store, tree, .. } = &mut self.job.pattern;
        let mut envelope = tree.pin(store);
        while !self.job.is_done() && !self.has_come_round() {
            let (landing, wider) =
                self.try_jump(self.next_lap().as_ref(), true, |store, changes| {
                    // The union is cut as its first operand is, and the next changes nearly so.
                    changes.combine(store, &envelope.get(), Op::Union)
                })?;
            envelope = wider.pin(&mut self.job.pattern.store);
            self.commit(landing);
        }
        self.job.with_room(|Job { pattern, .. }| {
            Pattern::build(&pattern.limits(), LeafKind::Bits, |store| {
                envelope.get().import(store, &pattern.store)
            })
        })
    }

    /// On the plane and at range 1, halves the full step of `level` within which the one place changes, for as long
    /// as the place is small beside it. Only its surroundings are evolved, where each jump of the
    /// whole would cost every level. Adds the generations that pass without a change to `quiet`, and
    /// returns the new level.
    ///
    /// The surroundings are 3x3 squares, with the place's corner in the middle one. Each 2x2 of them
    /// gives its later centre, and those four hold the next 3x3, whose squares are half as wide.
    fn halve_in_window(
        &mut self,
        places: &mut [Rect],
        mut level: u32,
        quiet: &mut BigUint,
    ) -> Result<u32> {
        let job = &mut *self.job;
        let ([place], true) = (places, job.grid.is_plane() && job.rule.range() == 1) else {
            return Ok(level);
        };
        let (origin, mut cells) =
            (job.pattern.tree.corner.clone(), job.pattern.tree.pin(&mut job.pattern.store));
        while level > Tree::MIN_LEVEL + 2
            && u64::from(level) > (&place.width).max(&place.height).bits() + 2
        {
            let (generations, mut later, mut changed) =
                (Pitch::PLAIN.full(level - 1), Vec::new(), Vec::new());
            for (column, row) in [(-1, -1), (0, -1), (-1, 0), (0, 0)] {
                let start = |at: &BigInt, origin: &BigInt, squares: i8| {
                    ((((at - origin) >> (level - 1)) + squares) << (level - 1)) + origin
                };
                let corner =
                    Point::new(start(&place.x, &origin.x, column), start(&place.y, &origin.y, row));
                let mut square = Square::new(
                    &cells.get().realign(&mut job.pattern.store, &corner, level)?,
                    false,
                );
                if job.jump(&mut square, Layers::TracedWindow, &generations, u64::MAX)?
                    != Jumped::Done
                {
                    return Ok(level);
                }
                let store = &mut job.pattern.store;
                changed.extend(square.tree(1).crop(store, place)?.bounds(store));
                later.push(square.tree(0).pin(store));
            }
            if let Some(changed) = changed.into_iter().reduce(|a, b| a.hull(&b)) {
                *place = changed;
            } else {
                let store = &mut job.pattern.store;
                let unite =
                    |all: Tree, part: &PinnedTree| all.combine(store, &part.get(), Op::Union);
                cells = later[1..].iter().try_fold(later[0].get(), unite)?.pin(store);
                *quiet += generations;
            }
            level -= 1;
        }
        Ok(level)
    }

    /// Works out the next jump, to no further than `end`, and what `examine` makes of its changes.
    fn try_jump<T>(
        &mut self,
        end: Option<&BigUint>,
        traces: bool,
        examine: impl Fn(&mut Store, &Tree) -> Result<T>,
    ) -> Result<(Landing, T)> {
        let job = &mut *self.job;
        loop {
            let jump = |job: &mut Job| {
                let longest = job.next_jump();
                let mut layout = Layout::new(job, longest, traces)?;
                let (square, generations) = (&mut layout.square, &layout.generations);
                let layers =
                    if traces && !generations.is_one() { Layers::Traced } else { Layers::One };
                let jumped =
                    job.jump(square, layers, generations, job.allowance_for(generations))?;
                if !job.record_jump(generations, jumped) {
                    return Ok(None);
                }
                let cells = layout.cells(job)?;
                let changes = if traces { layout.changes(job, &cells)? } else { Tree::default() };
                let seen = examine(&mut job.pattern.store, &changes)?;
                Ok(Some((Landing(layout.generations, cells), seen)))
            };
            match job.up_to(end, |job| job.with_room(jump)) {
                Ok(Some(done)) => return Ok(done),
                Err(Error::OutOfMemory { .. }) if job.run.size.shorten() => {}
                outcome => _ = outcome?,
            }
        }
    }

    fn commit(&mut self, Landing(generations, cells): Landing) {
        self.job.pattern.tree = cells;
        self.job.commit(&generations);
    }

    /// False if the speed of light keeps every cell from `places` until the end of the run.
    fn can_reach(&self, places: &[Rect]) -> bool {
        let reaches = |bounds: Rect| {
            let reach = bounds.grown(&self.job.run.remaining * self.job.rule.range());
            places.iter().any(|place| !place.intersection(&reach).is_empty())
        };
        match self.job.grid.is_plane() {
            true => self.job.pattern.bounds().is_some_and(reaches),
            false => places.iter().any(|place| !place.is_empty()),
        }
    }

    /// On a finite grid, the next generation at which a ship may be back where the anchor has it:
    /// a multiple of one of the sides later.
    fn next_lap(&self) -> Option<BigUint> {
        let (sides, now) =
            ([self.job.grid.width()?, self.job.grid.height()?], &self.job.run.generation);
        let (age, longer) = (now - &self.anchor.as_ref()?.1, sides[0].max(sides[1]));
        let laps = sides.map(|side| longer / side * side);
        laps.into_iter().map(|lap| now + &lap - &age % &lap).min()
    }

    /// Whether the cells are as they were after an earlier jump, so that nothing new can happen.
    /// It must be called once after each jump.
    fn has_come_round(&mut self) -> bool {
        let (blinks, is_odd) = (self.job.rule.background_blinks(), self.job.is_odd());
        let Pattern { store, tree, .. } = &mut self.job.pattern;
        // Without the memory to compare them, the run just goes on.
        let is_same = |(anchor, then): &(PinnedTree, BigUint)| {
            (!blinks || then.bit(0) == is_odd) && anchor.get().same_cells(store, tree) == Ok(true)
        };
        if self.anchor.as_ref().is_some_and(is_same) {
            return true;
        }
        self.jumps += 1;
        if self.jumps.is_power_of_two() {
            self.anchor = Some((tree.pin(store), self.job.run.generation.clone()));
        }
        false
    }
}

/// The bounds of the `changes` in each of the `places` that has any.
fn changed_parts(store: &mut Store, changes: &Tree, places: &[Rect]) -> Result<Vec<Rect>> {
    let part = |place| changes.crop(store, place).map(|it| it.bounds(store)).transpose();
    places.iter().filter_map(part).collect()
}
