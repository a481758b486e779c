//! What it is to come back, and how whole periods are then skipped.
//!
//! If the cells are exactly what they were P generations before, moved in a way that leaves the
//! grid as it is, they do the same again for ever. The plane and a torus look the same from
//! everywhere, so a glider is known after four generations. Other edges allow no move across them.

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use crate::engine::hashlife::{moved, unroll};
use crate::limits::Interrupt;
use crate::pattern::{PinnedTree, Tree};
use crate::store::Store;
use crate::topology::Edges;
use crate::{Grid, Point, Rect, Result, Rule};

/// From generation `from` on, every `period` generations move the whole pattern by `shift`.
///
/// This has been checked cell for cell. But it is only the first such fact that a run came upon:
/// for the least period and the earliest generation, see [`analysis`](crate::analysis).
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repeat {
    /// A generation in the cycle.
    pub from: BigUint,
    /// The least period, or a multiple of it.
    pub period: BigUint,
    /// How far the cells move in that time. On a torus they wrap.
    pub shift: Point,
}

impl Repeat {
    /// What `tree`, which is in the cycle, becomes in so many periods.
    pub(super) fn after(
        &self,
        periods: BigUint,
        store: &mut Store,
        tree: &Tree,
        grid: &Grid,
        interrupt: &Interrupt,
    ) -> Result<Tree> {
        let periods = BigInt::from(periods);
        let shift = Point::new(&self.shift.x * &periods, &self.shift.y * &periods);
        let shift = grid.locate(&shift).expect("no shift crosses a dead edge");
        let tree = match tree.bounds(store) {
            Some(bounds) if grid.check_fits(&moved(&bounds, &shift)).is_err() => {
                let arriving = moved(&grid.across(&moved(&bounds, &shift)), &-&shift);
                unroll(store, tree, &bounds, grid, &arriving, interrupt)?
            }
            _ => tree.clone(),
        };
        Ok(tree.shifted(&shift))
    }
}

/// The cells of one generation, kept through collections.
#[derive(Clone)]
pub(crate) struct Snapshot {
    pub tree: PinnedTree,
    pub(super) bounds: Option<Rect>,
    pub(super) generation: BigUint,
}

impl Snapshot {
    pub(crate) fn new(store: &mut Store, tree: &Tree, generation: BigUint) -> Self {
        Self { bounds: tree.bounds(store), tree: tree.pin(store), generation }
    }

    /// The repeat, if `later` is this again.
    pub(crate) fn repeated_by(
        &self,
        later: &Self,
        store: &mut Store,
        rule: &Rule,
        grid: &Grid,
    ) -> Result<Option<Repeat>> {
        let Some(shift) = shift_between(&self.bounds, &later.bounds, grid) else {
            return Ok(None);
        };
        let is_same = background(rule, grid, &self.generation)
            == background(rule, grid, &later.generation)
            && later.tree.get().same_cells(store, &self.tree.get().shifted(&shift))?;
        let (from, period) = (self.generation.clone(), &later.generation - &self.generation);
        Ok(is_same.then_some(Repeat { from, period, shift }))
    }
}

/// Whether empty space is alive. That is part of the state, though not of the tree.
pub(super) fn background(rule: &Rule, grid: &Grid, generation: &BigUint) -> bool {
    !grid.is_finite() && rule.background_alive(generation.bit(0))
}

/// As much of `shift` as leaves the grid the same.
pub(super) fn allowed_part(shift: &Point, grid: &Grid) -> Point {
    let slides = matches!(grid.surface().edges, Edges::Torus | Edges::ShiftedTorus(..));
    let allowed = |along: &BigInt, side: Option<&BigUint>| {
        if slides || side.is_none() { along.clone() } else { BigInt::zero() }
    };
    Point::new(allowed(&shift.x, grid.width()), allowed(&shift.y, grid.height()))
}

/// The shift that takes the one box to the other, if the grid is the same after it.
fn shift_between(before: &Option<Rect>, after: &Option<Rect>, grid: &Grid) -> Option<Point> {
    let (Some(before), Some(after)) = (before, after) else {
        return (before == after).then(Point::default);
    };
    let shift = allowed_part(&(&after.corner() - &before.corner()), grid);
    (moved(before, &shift) == *after).then_some(shift)
}
