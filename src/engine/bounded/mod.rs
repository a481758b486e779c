//! Bounded grids at any generation: go on in turns until a state comes back, then skip the laps.
//!
//! A turn is one of the [`jumps`] of Hashlife, which suits a grid that is mostly empty or repetitive,
//! or many [`steps`] of a direct stepper, which suits a small or chaotic one. The [`selector`] picks
//! by measuring both. Between turns the cells are a tree, so the [`cycle`] search is the same for
//! either, and every turn ends at a generation that can be saved. If no cycle turns up, the turns
//! simply go on.
//!
//! The direct engine on the plane is here too, as turns of the set-based stepper.

mod background;
mod cycle;
mod dense;
mod jumps;
mod selector;
mod steps;
mod unroll;

use std::time::Instant;

use num_bigint::BigUint;

use super::{Engine, Hashlife, Run, Setup};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use cycle::CycleSearch;
use dense::Dense;
use jumps::Jumper;
use selector::{Method, Selector};

/// Direct steps leave their old trees behind. Fewer squares than this are not worth collecting.
const MIN_GARBAGE: usize = 1 << 15;

/// What lasts from one run to the next. The universe replaces it with the default whenever the
/// cells, the generation, the rule, the grid or the settings are changed from outside.
#[derive(Default)]
pub(crate) struct Bounded {
    search: CycleSearch,
    selector: Selector,
    jumper: Jumper,
    dense: Option<Dense>,
    /// The squares that the last collection kept.
    squares_kept: usize,
    /// The store's epoch when the last run ended. The search keeps a root of that epoch.
    epoch: u64,
}

impl Bounded {
    /// Runs on any grid but the plane, and on the plane for `Engine::Direct`. Returns the engine
    /// that did the work.
    pub(crate) fn advance(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<Engine> {
        if self.epoch != pattern.store.epoch() {
            self.search.anchor = None;
        }
        let outcome = self.take_turns(hashlife, pattern, setup, run);
        self.epoch = pattern.store.epoch();
        outcome.map(|()| self.selector.busiest(setup.engine))
    }

    fn take_turns(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let mut shortages = 0;
        while !run.is_done() {
            run.interrupt.check()?;
            match self.turn(hashlife, pattern, setup, run) {
                Ok(()) => shortages = 0,
                Err(Error::OutOfMemory { .. }) => {
                    shortages += 1;
                    self.collect(pattern);
                    if shortages > 1 && !self.ask_for_less() {
                        // What this method needs says nothing of the others, which may need far less.
                        return Err(pattern.store.out_of_memory());
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(())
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

        let method = self.selector.choose(pattern, setup);
        let garbage = pattern.store.len() > MIN_GARBAGE.max(3 * self.squares_kept);
        if method != Method::Hashlife && garbage {
            self.collect(pattern);
        }
        let (started, remaining) = (Instant::now(), run.remaining().clone());
        let outcome = match method {
            Method::Hashlife => self.jumper.jump(hashlife, pattern, self.search.root(), setup, run),
            Method::Dense => steps::dense(
                &mut self.dense,
                &mut hashlife.workers.threads,
                pattern,
                &self.search,
                setup,
                run,
            ),
            Method::Sparse => steps::sparse(pattern, setup, run),
        };
        let generations: BigUint = remaining - run.remaining();
        self.selector.record(method, &generations, started.elapsed());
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
        (self.selector.last() == Some(Method::Hashlife) && self.jumper.size.shorten())
            || self.selector.rule_out_last()
            || self.search.abandon()
    }
}
