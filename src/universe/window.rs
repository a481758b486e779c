//! Light cones: in a generation nothing travels further than the rule's range, so after n generations
//! a window depends only on the cells that were within n ranges of it.
//!
//! Dropping all the others usually saves work, but not always. A cut through a machine breaks it,
//! and the chaos from that, which never reaches the window, can be harder to compute than the whole
//! machine was. So a cone that does not finish at once takes turns with the whole universe, and the
//! first to arrive answers.

use num_bigint::{BigInt, BigUint};

use super::{Running, Universe};
use crate::engine::Job;
use crate::pattern::{Op, Pattern, Tree};
use crate::store::Store;
use crate::topology::{Edges, Grid};
use crate::{Error, Limits, Rect, Result};

/// The work of the cone's first turn. Each later one is twice as long, and the whole gets half as much.
const FIRST_TURN: u64 = 40_000_000;

impl Universe {
    /// The cells that will be in `rect` after `generations`. The universe itself does not advance.
    ///
    /// Only the cells that can reach the window are evolved. As with [`Self::pattern`], under B0
    /// on an unbounded grid the result is the cells that differ from the background.
    /// Across joined edges `rect` wraps, as the position of [`Self::get`] does.
    ///
    /// ```
    /// use lifejump::{Pattern, Rect, Universe};
    ///
    /// let blinker = Pattern::from_cells([(0, 1), (1, 1), (2, 1)])?;
    /// let far_soup = Pattern::soup(500, 500, 1, 0.5)?.shift((1u64 << 40, 0));
    /// let universe = Universe::new((&blinker | &far_soup)?);
    /// let window = universe.window_after(&Rect::new(0, 0, 3, 3), &1_000_001u32.into())?;
    /// assert_eq!(window, Pattern::from_cells([(1, 0), (1, 1), (1, 2)])?);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn window_after(&self, rect: &Rect, generations: &BigUint) -> Result<Pattern> {
        self.job.grid.check_suits(self.rule())?;
        let pieces = self.job.grid.cover(rect)?;
        let hull = pieces.iter().fold(pieces[0].clone(), |hull, piece| hull.hull(piece));
        let cells = self.window_by_turns(&hull, generations, FIRST_TURN)?;
        if pieces.len() == 1 { Ok(cells) } else { cells.crop_to_any(&pieces) }
    }

    fn window_by_turns(&self, rect: &Rect, generations: &BigUint, turn: u64) -> Result<Pattern> {
        let window = self.job.grid.clip(rect);
        if window.is_empty() || *generations == BigUint::ZERO {
            return self.job.pattern.crop(&window);
        }
        let end = &self.job.run.generation + generations;
        let mut cone = Cone::new(self, &window, generations, &self.helper_limits(1))?;
        let whole = if cone.is_whole { None } else { self.race(&mut cone, &end, turn)? };
        let mut cells = match whole {
            Some(mut whole) => {
                drop(cone);
                whole.make_room();
                whole.job.pattern.crop_within(&window, &self.limits())?
            }
            None => {
                cone.universe.set_settings(self.job.settings.clone().limits(self.helper_limits(1)));
                cone.universe.advance_to(end.clone())?;
                cone.universe.make_room();
                cone.window(&cone.universe.job.pattern, &end)?
            }
        };
        cells.set_limits(self.job.pattern.limits());
        Ok(cells)
    }

    /// Lets `cone` and a copy of the whole universe take turns, each in half of the free memory.
    /// Returns the copy if it reaches `end` first. If either does not fit, the cone is left to go
    /// on alone, as it is the smaller.
    fn race(&self, cone: &mut Cone, end: &BigUint, mut turn: u64) -> Result<Option<Self>> {
        let (first_half, second_half) = (self.helper_limits(2), self.helper_limits(2));
        cone.universe.set_settings(self.job.settings.clone().limits(first_half));
        let mut whole: Option<Self> = None;
        let mut take_turns = || loop {
            if Running::new(&mut cone.universe, end.clone()).advance_for(turn)? {
                return Ok(None);
            }
            cone.narrow(end)?;
            let rival = match &mut whole {
                Some(rival) => rival,
                None if self.job.pattern.memory() > second_half.memory_limit() / 2 => {
                    return Ok(None);
                }
                None => whole.insert(self.fork_within(&second_half)?),
            };
            if Running::new(rival, end.clone()).advance_for(turn / 2)? {
                return Ok(whole.take());
            }
            turn *= 2;
        };
        match take_turns() {
            Err(Error::OutOfMemory { .. }) => Ok(None),
            outcome => outcome,
        }
    }

    /// The limits of a universe that works for this one, in one of `parts` of the free memory.
    pub(super) fn helper_limits(&self, parts: usize) -> Limits {
        let limits = self.limits();
        limits.part(if parts == 1 { usize::MAX } else { limits.memory_available() / parts })
    }
}

/// A universe of just the cells that can reach a window in time.
pub(super) struct Cone {
    pub universe: Universe,
    window: Rect,
    /// Whether no cell was left out.
    is_whole: bool,
    /// Whether it comes from a finite grid, which holds true cells, but is itself on the plane,
    /// where they are held as differences from the background.
    left_a_finite_grid: bool,
}

impl Cone {
    /// `window` must lie on the grid of `of`.
    pub fn new(
        of: &Universe,
        window: &Rect,
        generations: &BigUint,
        limits: &Limits,
    ) -> Result<Self> {
        let distance = generations * of.rule().range();
        let reach = window.grown(distance.clone());
        let meets_an_edge = of.job.grid.clip(&reach) != reach;
        let grid = if meets_an_edge { of.job.grid.clone() } else { Grid::plane() };
        let left_a_finite_grid = of.job.grid.is_finite() && !meets_an_edge;

        let mut is_whole = false;
        let pattern = Pattern::build(limits, of.job.pattern.store.kind(), |store| {
            let source = Some(&of.job.pattern.store);
            let (region, hole) = within_reach(&grid, &reach, &distance);
            let mut cells = of.job.pattern.tree.crop_from(store, source, &region)?;
            if let Some(hole) = hole {
                let near = cells.crop(store, &reach)?;
                let far = cells.crop(store, &hole)?.combine(store, &near, Op::Difference)?;
                cells = cells.combine(store, &far, Op::Difference)?;
                is_whole = far.is_empty();
            } else {
                is_whole = true;
            }
            is_whole &= of.job.pattern.bounds().is_none_or(|all| all.intersection(&region) == all);
            if left_a_finite_grid && of.job.rule.background_alive(of.job.run.generation.bit(0)) {
                cells = inverted(store, &cells, &reach)?;
            }
            cells.trim(store)
        })?;
        let mut universe = of.fork_with(pattern, of.job.settings.clone().limits(limits.clone()));
        universe.set_grid(grid)?;
        if is_whole && universe.job.grid == of.job.grid {
            universe.driver.search = of.driver.search.fork();
        }
        Ok(Self { universe, window: window.clone(), is_whole, left_a_finite_grid })
    }

    /// The window in `cells`, which are what the cone has become at `generation`.
    pub fn window(&self, cells: &Pattern, generation: &BigUint) -> Result<Pattern> {
        let mut window = cells.crop(&self.window)?;
        if self.left_a_finite_grid && self.universe.job.rule.background_alive(generation.bit(0)) {
            window.tree = inverted(&mut window.store, &window.tree, &self.window)?;
        }
        Ok(window)
    }

    /// Drops what can no longer reach the window by `end`, and with it the chaos from the last cut.
    fn narrow(&mut self, end: &BigUint) -> Result<()> {
        let Job { pattern, rule, grid, run, .. } = &mut *self.universe.job;
        if grid.is_plane() {
            let reach = self.window.grown((end - &run.generation) * rule.range());
            pattern.tree = pattern.tree.crop(&mut pattern.store, &reach)?;
            self.universe.invalidate();
        }
        Ok(())
    }
}

/// The cells that are within `distance` of a window: those in the first rectangle, except those
/// in the second that are not in `reach`, the window grown by that.
///
/// To come in over a joined edge, a cell must first get to an edge, so it cannot be in the middle.
fn within_reach(grid: &Grid, reach: &Rect, distance: &BigUint) -> (Rect, Option<Rect>) {
    if grid.is_plane() || grid.surface().edges == Edges::Dead {
        return (reach.clone(), None);
    }
    let region = grid.across(reach);
    let middle = region.grown(-BigInt::from(distance.clone()));
    (region, Some(middle))
}

fn inverted(store: &mut Store, cells: &Tree, rect: &Rect) -> Result<Tree> {
    Tree::solid(store, rect)?.combine(store, cells, Op::Difference)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Turns so short that the cone is narrowed many times, and the whole sometimes wins.
    #[test]
    fn taking_turns_changes_no_cell() {
        for seed in 0..12 {
            let mut universe = Universe::new(Pattern::soup(400, 400, seed, 0.4).unwrap());
            let (rect, generations) = (Rect::new(150, 170, 40, 30), BigUint::from(100 + seed));
            let window = universe.window_by_turns(&rect, &generations, 5000);
            universe.advance(generations).unwrap();
            assert_eq!(window, universe.job.pattern.crop(&rect));
        }
    }
}
