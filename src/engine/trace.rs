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
    /// The cells after the last number of jumps that was a power of two, and if that was at an odd generation.
    anchor: Option<(PinnedTree, bool)>,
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
        let mut changed_by: Option<BigUint> = None;
        while changed_by.is_some()
            || (!self.run.is_done() && self.can_reach(places) && !self.has_come_round())
        {
            let now = self.run.generation().clone();
            let halfway = changed_by
                .as_ref()
                .map(|end| &now + (BigUint::one() << (end - &now - 1u8).bits().saturating_sub(1)));
            if let Some(halfway) =
                halfway.as_ref().filter(|halfway| *halfway - &now > BigUint::one())
            {
                match self.change_in_window(places, &(halfway - &now)) {
                    Ok(Some(true)) => {
                        changed_by = Some(halfway.clone());
                        continue;
                    }
                    Ok(Some(false)) => {
                        while self.run.generation() < halfway {
                            let (landing, ()) =
                                self.try_jump(Some(halfway), false, |_, _| Ok(()))?;
                            self.commit(landing);
                        }
                        continue;
                    }
                    Ok(None) | Err(Error::OutOfMemory { .. }) => {}
                    Err(error) => return Err(error),
                }
            }
            let (landing, has_changed) =
                self.try_jump(halfway.as_ref(), true, |store, changes| {
                    places.iter().try_fold(false, |any, place| {
                        Ok(any || !changes.crop(store, place)?.is_empty())
                    })
                })?;
            if has_changed && !landing.generations.is_one() {
                changed_by = Some(now + landing.generations);
                continue;
            }
            self.commit(landing);
            if has_changed {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Every cell that lives at any time in the run. If the cells repeat, the run is left unfinished.
    pub(crate) fn envelope(mut self) -> Result<Pattern> {
        let Pattern { store, tree, .. } = self.pattern;
        let mut envelope = tree.pin(store);
        while !self.run.is_done() && !self.has_come_round() {
            let (landing, wider) = self.try_jump(None, true, |store, changes| {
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

    /// On the plane, whether a cell in the one place changes within `generations`, a power of two.
    /// Only a square around it is traced, where a short jump of the whole would cost every level.
    fn change_in_window(&mut self, places: &[Rect], generations: &BigUint) -> Result<Option<bool>> {
        let ([place], Pattern { store, tree, .. }) = (places, &mut *self.pattern) else {
            return Ok(None);
        };
        // The centre half is four grains across, and starts in the grain of the place's corner.
        let grain =
            generations.max(&place.width).max(&place.height).bits().max(Tree::MIN_LEVEL.into());
        if !self.setup.grid.is_plane()
            || self.setup.rule.background_blinks()
            || grain + 3 >= tree.level.into()
        {
            return Ok(None);
        }
        let start =
            |at: &BigInt, origin: &BigInt| ((((at - origin) >> grain) - 2) << grain) + origin;
        let corner = Point::new(start(&place.x, &tree.corner.x), start(&place.y, &tree.corner.y));
        let mut window = Square::new(&tree.realign(store, &corner, grain as u32 + 3)?);
        let (keep, interrupt) = (&mut [&mut tree.root], self.run.interrupt);
        let options = Options {
            starts_odd: self.run.is_odd(),
            time_budget: Duration::MAX,
            until_solved: u64::MAX,
            interrupt,
            keep,
        };
        Ok(
            match self.hashlife.jump_square(
                store,
                &mut window,
                Layers::TracedWindow,
                generations,
                options,
            )? {
                Jumped::Done => Some(!window.tree(1).crop(store, place)?.is_empty()),
                Jumped::TooSlow | Jumped::TooLarge => None,
            },
        )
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

    /// Whether the cells are as they were after an earlier jump, so that nothing new can happen.
    /// It must be called once after each jump.
    fn has_come_round(&mut self) -> bool {
        let Pattern { store, tree, .. } = self.pattern;
        let is_odd = self.run.is_odd() && self.setup.rule.background_blinks();
        // Without the memory to compare them, the run just goes on.
        let is_same = |(anchor, was_odd): &(PinnedTree, bool)| {
            *was_odd == is_odd && anchor.get().same_cells(store, tree) == Ok(true)
        };
        if self.anchor.as_ref().is_some_and(is_same) {
            return true;
        }
        self.jumps += 1;
        if self.jumps.is_power_of_two() {
            self.anchor = Some((tree.pin(store), is_odd));
        }
        false
    }
}
