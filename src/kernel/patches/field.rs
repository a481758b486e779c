//! A pattern as patches: one for each square tile that has live cells, and only as large as those.
//!
//! A tile is computed only if a cell within range of it has just changed. Each reads the last
//! generation and writes a new patch, so tiles go to any thread, and a failed step changes nothing.

use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use ahash::AHashMap;
use rayon::prelude::*;

use super::counter::Counter;
use super::patch::{Area, Patch};
use super::plan::Plan;
use crate::Result;
use crate::kernel::Kernel;
use crate::limits::{Budget, Interrupt};

/// A tile's column and row.
type Position = [i64; 2];

/// What finding a tile's neighbours costs.
const COST_OF_A_TILE: u64 = 200;

pub(crate) struct Field {
    plan: Arc<Plan>,
    kernel: Kernel,
    /// The cells along a tile, which is a power of two.
    side: i64,
    /// The width and the height of the grid, where it has them, and whether its edges are joined.
    size: [Option<i64>; 2],
    wraps: bool,
    patches: AHashMap<Position, Patch>,
    awake: Vec<Position>,
    counters: Mutex<Vec<Counter>>,
    budget: Budget,
}

impl Field {
    /// An empty one, on a torus or a grid with dead edges. Without a `size` both are the plane.
    pub fn new(
        plan: Arc<Plan>,
        kernel: Kernel,
        size: [Option<i64>; 2],
        wraps: bool,
        budget: &Budget,
    ) -> Self {
        // Each tile also reads a margin, which a large one shares among more cells.
        let side = (16 * plan.range as u64).next_power_of_two().clamp(128, 2048) as i64;
        let (patches, awake, counters) = Default::default();
        Self { plan, kernel, side, size, wraps, patches, awake, counters, budget: budget.clone() }
    }

    /// Fills an empty field. `pieces` is called twice, and shows its visitor the same squares each
    /// time, none of which crosses a multiple of 32. In the second call it must paint them too.
    pub fn fill(
        &mut self,
        mut pieces: impl FnMut(&mut dyn FnMut(Area, &dyn Fn(&mut Patch)) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (side, mut hulls) = (self.side, AHashMap::new());
        let (position, mut memory) =
            (|area: Area| area.low.map(|at| at.div_euclid(side)), self.budget.charge(0));
        pieces(&mut |area, _| {
            hulls.entry(position(area)).and_modify(|hull| *hull = area.hull(*hull)).or_insert(area);
            memory.resize(hulls.len() * 4 * size_of::<Area>())
        })?;
        let blank = |(position, hull)| Ok((position, Patch::new(hull, &self.budget)?));
        let mut patches = hulls.into_iter().map(blank).collect::<Result<AHashMap<_, _>>>()?;
        pieces(&mut |area, paint| {
            paint(patches.get_mut(&position(area)).expect("the first call has shown it"));
            Ok(())
        })?;
        self.replace(patches.into_iter().map(|(position, patch)| (position, patch.trimmed())));
        Ok(())
    }

    pub fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.patches.values()
    }

    pub fn has_same_cells(&self, other: &Self) -> bool {
        self.patches == other.patches
    }

    /// Whether no cell will ever change.
    pub fn is_asleep(&self) -> bool {
        self.awake.is_empty()
    }

    /// Advances by one generation, and returns the work that it took. `in_parallel` uses the caller's pool.
    pub fn step(&mut self, in_parallel: bool, interrupt: &Interrupt) -> Result<u64> {
        let idle = || self.counters.lock().unwrap_or_else(PoisonError::into_inner);
        let next = |(index, &position): (usize, &Position)| {
            if index % 64 == 63 || self.plan.range > 32 {
                interrupt.check()?;
            }
            let mut counter = idle().pop().unwrap_or_else(|| Counter::new(&self.budget));
            let tile = self.on_grid(Area::square(position.map(|at| at * self.side), self.side));
            let near = self.tiles_over(tile.grown(self.plan.range));
            let sources =
                near.filter_map(|(position, by)| Some((self.patches.get(&position)?, by)));
            let patch = counter.next((&self.plan, self.kernel), sources, tile, interrupt);
            idle().push(counter);
            Ok((position, patch?))
        };
        let later: Vec<_> = match in_parallel && self.awake.len() > 1 {
            true => self.awake.par_iter().enumerate().map(next).collect::<Result<_>>()?,
            false => self.awake.iter().enumerate().map(next).collect::<Result<_>>()?,
        };
        let counted: u64 = idle().iter_mut().map(|it| std::mem::take(&mut it.work)).sum();
        let work = counted + later.len() as u64 * COST_OF_A_TILE;
        self.replace(later);
        Ok(work)
    }

    /// Gives some tiles new patches, and wakes those that can see a change.
    fn replace(&mut self, patches: impl IntoIterator<Item = (Position, Option<Patch>)>) {
        let mut awake = std::mem::take(&mut self.awake);
        awake.clear();
        for (position, patch) in patches {
            let old = self.patches.get(&position);
            let areas = old.into_iter().chain(&patch).map(|it| it.area);
            let Some(changed) = areas.reduce(Area::hull).filter(|_| old != patch.as_ref()) else {
                continue;
            };
            let mut seen = changed.grown(self.plan.range);
            // Once round a small torus is enough.
            for axis in (0..2).filter(|_| self.wraps) {
                seen.high[axis] = self.size[axis]
                    .map_or(seen.high[axis], |it| seen.high[axis].min(seen.low[axis] + it));
            }
            awake.extend(self.tiles_over(seen).map(|(position, _)| position));
            match patch {
                Some(patch) => self.patches.insert(position, patch),
                None => self.patches.remove(&position),
            };
        }
        awake.sort_unstable();
        awake.dedup();
        self.awake = awake;
    }

    fn on_grid(&self, Area { low, high }: Area) -> Area {
        Area { low, high: [0, 1].map(|axis| high[axis].min(self.size[axis].unwrap_or(i64::MAX))) }
    }

    /// The tiles that have the cells of `area`, each with how far they are from there.
    fn tiles_over(&self, area: Area) -> impl Iterator<Item = (Position, [i64; 2])> + Clone {
        let along =
            move |axis: usize| self.tiles_along(area.low[axis]..area.high[axis], self.size[axis]);
        along(1)
            .flat_map(move |(row, dy)| along(0).map(move |(column, dx)| ([column, row], [dx, dy])))
    }

    fn tiles_along(
        &self,
        Range { start, end }: Range<i64>,
        length: Option<i64>,
    ) -> impl Iterator<Item = (i64, i64)> + Clone {
        let bits = self.side.ilog2();
        let copies = match length {
            Some(length) if self.wraps && (start < 0 || end > length) => {
                start.div_euclid(length)..(end - 1).div_euclid(length) + 1
            }
            _ => 0..1,
        };
        copies.flat_map(move |copy| {
            let by = copy * length.unwrap_or(0);
            let (start, end) =
                length.map_or((start, end), |length| ((start - by).max(0), (end - by).min(length)));
            (start >> bits..((end - 1) >> bits) + 1).map(move |tile| (tile, by))
        })
    }
}
