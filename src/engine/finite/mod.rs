//! Bounded grids at any generation: go on in turns until a state comes back, then skip the laps.
//!
//! A turn is a [`leap`] by Hashlife, which suits a grid that is mostly empty or repetitive, or a
//! [`walk`] by a direct stepper, which suits a small or chaotic one. The [`referee`] picks by
//! measuring both. Between turns the cells are a tree, so the [`cycle`] search is the same for
//! either, and every turn ends at a generation that can be saved. If no cycle turns up, the turns
//! simply go on.
//!
//! The direct engine on the plane is here too, as a series of walks.

mod background;
mod cycle;
mod leap;
mod referee;
mod unroll;
mod walk;

use std::time::Instant;

use num_bigint::BigUint;

use super::{Engine, Hashlife, Run, Setup};
use crate::direct::dense::Dense;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use cycle::Search;
use leap::Leaper;
use referee::{Method, Referee};

/// Walks leave their old trees behind. Fewer squares than this are not worth collecting.
const HARMLESS_GARBAGE: usize = 1 << 15;

/// What lasts from one run to the next. The universe replaces it with the default whenever the
/// cells, the generation, the rule, the grid or the settings are changed from outside, and when
/// it collects the store, in which the search keeps a root.
#[derive(Default)]
pub(crate) struct Finite {
    search: Search,
    referee: Referee,
    leaper: Leaper,
    dense: Option<Dense>,
    /// The squares that the last collection kept.
    squares_kept: usize,
}

impl Finite {
    /// Runs on any grid but the plane, and on the plane for `Engine::Direct`. Returns the engine
    /// that did the work. The memory limit is that of `pattern.store`.
    pub(crate) fn advance(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<Engine> {
        let mut shortages = 0;
        while !run.is_done() {
            run.interrupt.check()?;
            match self.turn(hashlife, pattern, setup, run) {
                Ok(()) => shortages = 0,
                Err(shortage @ Error::OutOfMemory { .. }) => {
                    shortages += 1;
                    self.collect(pattern);
                    if shortages > 1 && !self.ask_for_less() {
                        return Err(shortage);
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(self.referee.busiest(setup.engine))
    }

    fn turn(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let Setup { rule, grid, .. } = setup;
        let Pattern { store, tree, .. } = pattern;
        if tree.is_empty() && !(rule.births_from_nothing() && grid.is_finite()) {
            run.commit(&run.remaining().clone(), store.bytes());
            return Ok(());
        }
        if !grid.is_plane() {
            self.search.observe(store, tree, run.generation(), setup)?;
        }
        if let Some(cycle) = self.search.found.as_ref().filter(|c| c.fits_in(run.remaining())) {
            let generations;
            (*tree, generations) = cycle.skip(store, tree, grid, run)?;
            run.commit(&generations, store.bytes());
            return Ok(());
        }

        let method = self.referee.choose(pattern, setup);
        let garbage = pattern.store.len() > HARMLESS_GARBAGE.max(3 * self.squares_kept);
        if method != Method::Leap && garbage {
            self.collect(pattern);
        }
        let (started, remaining) = (Instant::now(), run.remaining().clone());
        let outcome = match method {
            Method::Leap => self.leaper.leap(hashlife, pattern, self.search.root(), setup, run),
            Method::Dense => walk::dense(&mut self.dense, pattern, &self.search, setup, run),
            Method::Sparse => walk::sparse(pattern, setup, run),
        };
        let generations: BigUint = remaining - run.remaining();
        self.referee.record(method, &generations, started.elapsed());
        outcome
    }

    fn collect(&mut self, pattern: &mut Pattern) {
        let mut roots: Vec<_> = self.search.root().into_iter().collect();
        roots.push(&mut pattern.tree.root);
        pattern.store.keep_only(&mut roots);
        self.squares_kept = pattern.store.len();
    }

    /// Gives up something that takes memory, the least useful first. False if nothing is left.
    fn ask_for_less(&mut self) -> bool {
        (self.referee.last() == Some(Method::Leap) && self.leaper.shorten())
            || self.referee.rule_out_last()
            || self.search.abandon()
    }
}
