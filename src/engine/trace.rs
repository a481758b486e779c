//! A run of traced jumps, each of which also gives the cells that changed at any time within it.
//!
//! Their union is the envelope. And since a longer jump can only change more cells, the first change
//! in a rectangle is found by halving, even if it heals a generation later.

use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use num_traits::One;

use super::attempt::Layers;
use super::bounded::{Jumper, Landing};
use super::jump::{Hashlife, Jumped, Options};
use super::run::{Run, Setup};
use super::square::Square;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::leaf::LeafKind;
use crate::pattern::{Op, Pattern, PinnedTree, Tree};
use crate::store::Store;

pub(crate) struct Tracer<'a, 'r> {
    hashlife: &'a mut Hashlife,
    pattern: &'a mut Pattern,
    setup: Setup<'a>,
    run: &'a mut Run<'r>,
    jumper: Jumper,
    /// The cells after the last number of jumps that was a power of two, and their generation.
    anchor: Option<(PinnedTree, BigUint)>,
    jumps: u64,
}

impl<'a, 'r> Tracer<'a, 'r> {
    pub(super) fn new(
        hashlife: &'a mut Hashlife,
        pattern: &'a mut Pattern,
        setup: Setup<'a>,
        run: &'a mut Run<'r>,
    ) -> Self {
        Self { hashlife, pattern, setup, run, jumper: Jumper::default(), anchor: None, jumps: 0 }
    }

    /// Goes on until a cell in one of `places` has changed, or it is certain that none will in this
    /// run, and says which.
    pub(crate) fn until_change(mut self, places: &[Rect]) -> Result<bool> {
        if self.setup.rule.background_blinks() && !self.setup.grid.is_finite() {
            return self.until_change_by_steps(places);
        }
        while !self.run.is_done() && self.can_reach(places) && !self.has_come_round() {
            let (landing, changed) =
                self.try_jump(self.next_lap().as_ref(), true, |store, it| {
                    changed_parts(store, it, places)
                })?;
            if !changed.is_empty() {
                let end = self.run.generation() + landing.generations;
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
        while !self.run.is_done() && area > BigUint::ZERO && !self.has_come_round() {
            let next = self.run.generation() + 1u8;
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
            let log2 = (&end - self.run.generation() - 1u8).bits();
            match self.halve_in_window(&mut places, log2, &mut quiet) {
                Ok(log2) => end = end.min(self.run.generation() + &quiet + power_of_two(log2)),
                Err(Error::OutOfMemory { .. }) => self.collect(),
                Err(error) => return Err(error),
            }
            self.advance_to(&(self.run.generation() + quiet))?;

            let now = self.run.generation().clone();
            let Some(log2) = (&end - &now - 1u8).bits().checked_sub(1) else {
                return self.advance_to(&end);
            };
            let halfway = &now + power_of_two(log2);
            let (landing, changed) =
                self.try_jump(Some(&halfway), true, |store, it| changed_parts(store, it, &places))?;
            match changed.is_empty() {
                true => self.commit(landing),
                false => (places, end) = (changed, now + landing.generations),
            }
        }
    }

    fn advance_to(&mut self, generation: &BigUint) -> Result<()> {
        while self.run.generation() < generation {
            let (landing, ()) = self.try_jump(Some(generation), false, |_, _| Ok(()))?;
            self.commit(landing);
        }
        Ok(())
    }

    /// Every cell that lives at any time in the run. If the cells repeat, the run is left unfinished.
    pub(crate) fn envelope(mut self) -> Result<Pattern> {
        let Pattern { store, tree, .. } = self.pattern;
        let mut envelope = tree.pin(store);
        while !self.run.is_done() && !self.has_come_round() {
            let (landing, wider) =
                self.try_jump(self.next_lap().as_ref(), true, |store, changes| {
                    // The union is cut as its first operand is, and the next changes nearly so.
                    changes.combine(store, &envelope.get(), Op::Union)
                })?;
            envelope = wider.pin(&mut self.pattern.store);
            self.commit(landing);
        }
        let copy = |pattern: &Pattern| {
            Pattern::build(&pattern.limits(), LeafKind::Bits, |store| {
                envelope.get().import(store, &pattern.store)
            })
        };
        copy(self.pattern).or_else(|_| {
            self.collect();
            copy(self.pattern)
        })
    }

    /// On the plane, halves the 2^`log2` generations within which the one place changes, for as long
    /// as the place is small beside them. Only its surroundings are evolved, where each jump of the
    /// whole would cost every level. Adds the generations that pass without a change to `quiet`, and
    /// returns the new `log2`.
    ///
    /// The surroundings are 3x3 squares, with the place's corner in the middle one. Each 2x2 of them
    /// gives its later centre, and those four hold the next 3x3, whose squares are half as wide.
    fn halve_in_window(
        &mut self,
        places: &mut [Rect],
        mut log2: u64,
        quiet: &mut BigUint,
    ) -> Result<u64> {
        let ([place], true) = (places, self.setup.grid.is_plane()) else { return Ok(log2) };
        let Pattern { store, tree, .. } = &mut *self.pattern;
        let mut cells = tree.pin(store);
        while log2 > (&place.width).max(&place.height).bits().max(Tree::MIN_LEVEL.into()) {
            let (level, generations) = (log2 + 1, power_of_two(log2 - 1));
            let (mut later, mut changed) = (Vec::new(), Vec::new());
            for (column, row) in [(-1, -1), (0, -1), (-1, 0), (0, 0)] {
                let start = |at: &BigInt, origin: &BigInt, squares: i8| {
                    ((((at - origin) >> level) + squares) << level) + origin
                };
                let x = start(&place.x, &tree.corner.x, column);
                let corner = Point::new(x, start(&place.y, &tree.corner.y, row));
                let mut square =
                    Square::new(&cells.get().realign(store, &corner, level as u32 + 1)?);
                let options = Options {
                    starts_odd: false,
                    time_budget: Duration::MAX,
                    until_solved: u64::MAX,
                    interrupt: self.run.interrupt,
                    keep: &mut [&mut tree.root],
                };
                let layers = Layers::TracedWindow;
                if self.hashlife.jump_square(store, &mut square, layers, &generations, options)?
                    != Jumped::Done
                {
                    return Ok(log2);
                }
                changed.extend(square.tree(1).crop(store, place)?.bounds(store));
                later.push(square.tree(0).pin(store));
            }
            match changed.into_iter().reduce(|a, b| a.hull(&b)) {
                Some(changed) => *place = changed,
                None => {
                    let unite =
                        |all: Tree, part: &PinnedTree| all.combine(store, &part.get(), Op::Union);
                    cells = later[1..].iter().try_fold(later[0].get(), unite)?.pin(store);
                    *quiet += generations;
                }
            }
            log2 -= 1;
        }
        Ok(log2)
    }

    /// Works out the next jump, to no further than `end`, and what `examine` makes of its changes.
    fn try_jump<T>(
        &mut self,
        end: Option<&BigUint>,
        traces: bool,
        examine: impl Fn(&mut Store, &Tree) -> Result<T>,
    ) -> Result<(Landing, T)> {
        let mut has_collected = false;
        loop {
            self.run.interrupt.check()?;
            let Self { hashlife, pattern, setup, run, jumper, .. } = self;
            let mut jump = |run: &mut Run<'_>| {
                let Some(landing) = jumper.try_jump(hashlife, pattern, *setup, run, traces)? else {
                    return Ok(None);
                };
                examine(&mut pattern.store, &landing.changes).map(|seen| Some((landing, seen)))
            };
            match if let Some(end) = end { run.up_to(end, jump) } else { jump(run) } {
                Ok(Some(done)) => return Ok(done),
                Ok(None) => {}
                Err(shortage @ Error::OutOfMemory { .. }) => {
                    self.collect();
                    if std::mem::replace(&mut has_collected, true) && !self.jumper.size.shorten() {
                        return Err(shortage);
                    }
                }
                Err(error) => return Err(error),
            }
        }
    }

    fn collect(&mut self) {
        self.pattern.store.keep_only(&mut [&mut self.pattern.tree.root]);
    }

    fn commit(&mut self, landing: Landing) {
        self.pattern.tree = landing.cells;
        self.run.commit(&landing.generations, self.pattern.store.bytes());
    }

    /// False if the speed of light keeps every cell from `places` until the end of the run.
    fn can_reach(&self, places: &[Rect]) -> bool {
        let reaches = |bounds: Rect| {
            let reach = bounds.grown(BigInt::from(self.run.remaining().clone()));
            places.iter().any(|place| !place.intersection(&reach).is_empty())
        };
        match self.setup.grid.is_plane() {
            true => self.pattern.bounds().is_some_and(reaches),
            false => places.iter().any(|place| !place.is_empty()),
        }
    }

    /// On a finite grid, the next generation at which a ship may be back where the anchor has it:
    /// a multiple of one of the sides later.
    fn next_lap(&self) -> Option<BigUint> {
        let (sides, now) =
            ([self.setup.grid.width()?, self.setup.grid.height()?], self.run.generation());
        let (age, longer) = (now - &self.anchor.as_ref()?.1, sides[0].max(sides[1]));
        let laps = sides.map(|side| longer / side * side);
        laps.into_iter().map(|lap| now + &lap - &age % &lap).min()
    }

    /// Whether the cells are as they were after an earlier jump, so that nothing new can happen.
    /// It must be called once after each jump.
    fn has_come_round(&mut self) -> bool {
        let Pattern { store, tree, .. } = self.pattern;
        let blinks = self.setup.rule.background_blinks();
        // Without the memory to compare them, the run just goes on.
        let is_same = |(anchor, then): &(PinnedTree, BigUint)| {
            (!blinks || then.bit(0) == self.run.is_odd())
                && anchor.get().same_cells(store, tree) == Ok(true)
        };
        if self.anchor.as_ref().is_some_and(is_same) {
            return true;
        }
        self.jumps += 1;
        if self.jumps.is_power_of_two() {
            self.anchor = Some((tree.pin(store), self.run.generation().clone()));
        }
        false
    }
}

/// The bounds of the `changes` in each of the `places` that has any.
fn changed_parts(store: &mut Store, changes: &Tree, places: &[Rect]) -> Result<Vec<Rect>> {
    let part = |place| changes.crop(store, place).map(|it| it.bounds(store)).transpose();
    places.iter().filter_map(part).collect()
}

fn power_of_two(log2: u64) -> BigUint {
    BigUint::one() << log2
}
