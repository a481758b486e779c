//! The base case of Larger than Life.
//!
//! A block must be four times as wide as the range, so it may be a tree of many leaves. That becomes
//! one patch of cells, whose later centre is cut into leaves again.

use super::{Context, Solver, Stop};
use crate::engine::hashlife::step::Step;
use crate::kernel::patches::{Area, Counter, Patch, Plan};
use crate::leaf::with_leaf;
use crate::pattern::Tree;
use crate::store::{Id, StoredLeaf};
use crate::{Error, Point, Result};

impl Solver<'_> {
    /// Appends the result of each of `squares` to `results`, or if it `traces`, the cells that change.
    #[inline(never)]
    pub(super) fn brute_force_ranged(
        &mut self,
        (plan, step, traces): (&Plan, Step, bool),
        squares: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (side, kind) = (1_i64 << self.base_level, self.store.kind());
        let centre = Area::square([side / 4; 2], side / 2);
        for &square in squares {
            let later =
                with_leaf!(kind, L => self.later_centre::<L>(plan, square, centre, step, traces));
            let later = later.map_err(|error| match error {
                Error::Cancelled | Error::TimedOut => Stop::Interrupted,
                _ => Stop::TooDeep(self.context.budget.limit() + 1),
            })?;
            results.push(later.map_or(
                Ok(Id::EMPTY),
                |patch| with_leaf!(kind, L => self.square_of::<L>(&patch, centre)),
            )?);
        }
        // A batch takes long enough to pay for a look at the quota.
        self.polls |= Self::POLLS_BETWEEN_CHECKS - 1;
        Ok(())
    }

    fn later_centre<L: StoredLeaf>(
        &mut self,
        plan: &Plan,
        square: Id,
        centre: Area,
        step: Step,
        traces: bool,
    ) -> Result<Option<Patch>> {
        let Context { base_case, steps, interrupt, budget, .. } = self.context;
        interrupt.check()?;
        let mut leaves = Vec::new();
        let tree = Tree { root: square, level: self.base_level, corner: Point::default() };
        tree.for_each_leaf(self.store, |x, y, leaf: &L| leaves.push(([x as i64, y as i64], *leaf)));
        let areas = leaves.iter().map(|&(corner, _)| Area::square(corner, L::SIDE as i64));
        let Some(hull) = areas.reduce(Area::hull) else { return Ok(None) };
        let mut patch = Patch::new(hull, budget)?;
        leaves.iter().for_each(|(corner, leaf)| patch.paint(*corner, leaf));

        let mut changes = traces.then(|| Patch::new(centre, budget)).transpose()?;
        let (mut now, counter) =
            (patch.trimmed(), self.counter.get_or_insert_with(|| Counter::new(budget)));
        for to_follow in (0..steps.at_base(step)).rev() {
            let (sources, cone) = (
                now.iter().map(|it| (it, [0; 2])),
                centre.grown(plan.range * i64::from(to_follow)),
            );
            let next = counter.next((plan, base_case.kernel()), sources, cone, interrupt)?;
            changes.iter_mut().for_each(|it| it.mark_differences([now.as_ref(), next.as_ref()]));
            now = next;
        }
        let converted = leaves.len() * L::SIDE * L::SIDE / 2;
        self.report.counts.rows += std::mem::take(&mut counter.work) + converted as u64;
        Ok(if traces { changes } else { now })
    }

    /// The cells of `patch` in the square `area`.
    fn square_of<L: StoredLeaf>(&mut self, patch: &Patch, area: Area) -> Result<Id, Stop> {
        let along = |axis: usize| (area.low[axis]..area.high[axis]).step_by(L::SIDE);
        let leaves: Vec<L> =
            along(1).flat_map(|y| along(0).map(move |x| patch.leaf([x, y]))).collect();
        let mut grid = Vec::new();
        self.writer.add_leaves(&leaves, &mut grid)?;
        while grid.len() > 1 {
            let across = grid.len().isqrt();
            self.quads.clear();
            for (upper, lower) in grid.chunks(2 * across).map(|rows| rows.split_at(across)) {
                self.quads.extend(
                    upper.chunks(2).zip(lower.chunks(2)).map(|(a, b)| [a[0], a[1], b[0], b[1]]),
                );
            }
            grid.clear();
            self.writer.join_all(&self.quads, &mut grid)?;
        }
        Ok(grid[0])
    }
}
