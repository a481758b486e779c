//! Brent's search for a cycle: keep one old state, the *anchor*, and compare each new one with it.
//!
//! The anchor is replaced after 1, 2, 4, ... turns, so sooner or later it lies on the cycle and
//! stays long enough to be met again. Comparison is exact, so no period is ever guessed.
//!
//! Where a grid looks the same from everywhere, a state that returns *in another place* is a cycle
//! too. A glider on a torus is then known after four generations, not after its last lap.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::Zero;

use super::unroll::{moved, unroll};
use crate::engine::{Run, Setup};
use crate::pattern::Tree;
use crate::store::{Id, Store};
use crate::topology::Edges;
use crate::{Grid, Point, Rect, Result};

#[derive(Default)]
pub(super) struct CycleSearch {
    pub anchor: Option<Anchor>,
    pub found: Option<Cycle>,
    turns: u64,
    /// The generation seen last, as a turn that is interrupted may not get any further.
    latest: Option<BigUint>,
    abandoned: bool,
}

pub(super) struct Anchor {
    pub tree: Tree,
    bounds: Option<Rect>,
    generation: BigUint,
}

/// From now on, every `period` generations move the cells by `shift`.
pub(super) struct Cycle {
    period: BigUint,
    shift: Point,
}

impl CycleSearch {
    /// The anchor's root, for a collection to keep.
    pub fn root(&mut self) -> Option<&mut Id> {
        self.anchor.as_mut().map(|anchor| &mut anchor.tree.root)
    }

    /// Stops searching, for want of memory. False if that frees none.
    pub fn abandon(&mut self) -> bool {
        self.abandoned = true;
        self.anchor.take().is_some()
    }

    /// Takes note of the state between two turns.
    pub fn observe(
        &mut self,
        store: &mut Store,
        tree: &Tree,
        generation: &BigUint,
        Setup { rule, grid, .. }: Setup<'_>,
    ) -> Result<()> {
        if self.found.is_some() || self.abandoned || self.latest.as_ref() == Some(generation) {
            return Ok(());
        }
        let bounds = tree.bounds(store);
        if let Some(anchor) = &self.anchor
            && let Some(shift) = shift_between(&anchor.bounds, &bounds, grid)
            && tree.same_cells(store, &anchor.tree.shifted(&shift))?
        {
            let period = generation - &anchor.generation;
            // A blinking background is part of the state, though not of the tree.
            if period.is_even() || grid.is_finite() || !rule.background_blinks() {
                (self.found, self.anchor) = (Some(Cycle { period, shift }), None);
                return Ok(());
            }
        }
        (self.turns, self.latest) = (self.turns + 1, Some(generation.clone()));
        if self.turns.is_power_of_two() {
            self.anchor =
                Some(Anchor { tree: tree.clone(), bounds, generation: generation.clone() });
        }
        Ok(())
    }
}

/// The shift that takes the one box to the other, if the grid is the same after it.
fn shift_between(before: &Option<Rect>, after: &Option<Rect>, grid: &Grid) -> Option<Point> {
    let (Some(before), Some(after)) = (before, after) else {
        return (before == after).then(Point::default);
    };
    let shift = &after.corner() - &before.corner();
    let slides = matches!(grid.surface().edges, Edges::Torus | Edges::ShiftedTorus(..));
    let allowed =
        |along: &BigInt, side: Option<&BigUint>| slides || side.is_none() || along.is_zero();
    let allowed = allowed(&shift.x, grid.width()) && allowed(&shift.y, grid.height());
    (allowed && moved(before, &shift) == *after).then_some(shift)
}

impl Cycle {
    /// Goes round as often as fits in the run. Gives the cells then, and the generations taken.
    pub fn skip(
        &self,
        store: &mut Store,
        tree: &Tree,
        grid: &Grid,
        run: &Run<'_>,
    ) -> Result<(Tree, BigUint)> {
        let laps = run.remaining() / &self.period;
        let generations = &laps * &self.period;
        let laps = BigInt::from(laps);
        let shift = Point::new(&self.shift.x * &laps, &self.shift.y * &laps);
        let shift = grid.locate(&shift).expect("no shift crosses a dead edge");
        let tree = match tree.bounds(store) {
            Some(bounds) if grid.check_fits(&moved(&bounds, &shift)).is_err() => {
                let arriving = moved(&grid.across(&moved(&bounds, &shift)), &-&shift);
                unroll(store, tree, &bounds, grid, &arriving, run.interrupt)?
            }
            _ => tree.clone(),
        };
        Ok((tree.shifted(&shift), generations))
    }

    pub fn fits_in(&self, generations: &BigUint) -> bool {
        self.period <= *generations
    }
}
