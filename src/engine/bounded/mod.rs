//! Bounded grids, one turn at a time.
//!
//! A turn is one of the [`jumps`] of Hashlife, which suits a grid that is mostly empty or repetitive,
//! or many [`steps`] of a direct stepper, which suits a small or chaotic one. The [`selector`] picks
//! by measuring both. Between turns the cells are a tree, so the search for a cycle is the same for
//! either, and every turn ends at a generation that can be saved.
//!
//! The direct engine on the plane is here too, as turns of the set-based stepper.

mod background;
mod dense;
mod jumps;
mod selector;
mod steps;
mod unroll;

use std::time::Instant;

use num_bigint::BigUint;

use super::{Engine, Hashlife, Run, Setup};
use crate::error::{Error, Result};
use crate::pattern::{Pattern, PinnedTree};
use dense::Dense;
pub(super) use jumps::{Jumper, Landing};
use selector::{Method, Selector};
pub(super) use unroll::moved;
pub(crate) use unroll::unroll;

/// Direct steps leave their old trees behind. Fewer squares than this are not worth collecting.
const MIN_GARBAGE: usize = 1 << 15;

/// The counted work of getting out of the tree and back, or of laying out the copies of a grid.
const COST_OF_A_TURN: u64 = 50_000;

/// What lasts from one turn to the next, while the cells and the settings are left alone.
#[derive(Default)]
pub(super) struct Bounded {
    selector: Selector,
    jumper: Jumper,
    dense: Option<Dense>,
    /// The squares that the last collection kept.
    squares_kept: usize,
}

impl Bounded {
    /// Takes one turn on any grid but the plane, or on the plane for `Engine::Direct`. It may end
    /// early where it meets the `anchor`. Returns the engine that has done most of the work.
    pub(super) fn advance(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        anchor: Option<&PinnedTree>,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<Engine> {
        let mut has_collected = false;
        loop {
            run.interrupt.check()?;
            match self.turn(hashlife, pattern, anchor, setup, run) {
                Err(Error::OutOfMemory { .. }) => {
                    self.collect(pattern);
                    if std::mem::replace(&mut has_collected, true) && !self.ask_for_less() {
                        // What this method needs says nothing of the others, which may need far less.
                        return Err(pattern.store.out_of_memory());
                    }
                }
                outcome => return outcome.map(|()| self.selector.busiest(setup.engine)),
            }
        }
    }

    /// Whether the last turn compared every generation with the anchor.
    pub(super) fn steps_densely(&self) -> bool {
        self.selector.last() == Some(Method::Dense)
    }

    fn turn(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        anchor: Option<&PinnedTree>,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let Setup { rule, grid, .. } = setup;
        if pattern.is_empty() && !(rule.births_from_nothing() && grid.is_finite()) {
            run.commit(&run.remaining().clone(), pattern.store.bytes());
            return Ok(());
        }
        let method = self.selector.choose(pattern, setup);
        let garbage = pattern.store.len() > MIN_GARBAGE.max(3 * self.squares_kept);
        if method != Method::Hashlife && garbage {
            self.collect(pattern);
        }
        let (started, remaining) = (Instant::now(), run.remaining().clone());
        let outcome = match method {
            Method::Hashlife => self.jumper.jump(hashlife, pattern, setup, run),
            Method::Dense => {
                let threads = &mut hashlife.workers.threads;
                steps::dense(&mut self.dense, threads, pattern, anchor, setup, run)
            }
            Method::Sparse => steps::sparse(pattern, setup, run),
        };
        run.spend(COST_OF_A_TURN);
        let generations: BigUint = remaining - run.remaining();
        self.selector.record(method, &generations, started.elapsed());
        outcome
    }

    fn collect(&mut self, pattern: &mut Pattern) {
        pattern.store.keep_only(&mut [&mut pattern.tree.root]);
        self.squares_kept = pattern.store.len();
    }

    /// Gives up something that takes memory, the least useful first. False if nothing is left.
    fn ask_for_less(&mut self) -> bool {
        (self.selector.last() == Some(Method::Hashlife) && self.jumper.size.shorten())
            || self.selector.rule_out_last()
    }
}
