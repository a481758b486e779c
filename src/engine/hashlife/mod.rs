//! Hashlife: a run as a series of jumps, each committed when it ends.
//!
//! Read `reference` first: it is the whole algorithm on one screen. `solver` computes the same
//! function in batches and on many threads. `jump` calls it until the result is known, and finds
//! more memory in between. Hashlife knows only the plane, so `grid` lays a bounded grid out on that.

mod background;
mod grid;
mod jump;
mod jump_size;
mod pitch;
#[cfg(test)]
mod reference;
pub(super) mod solver;
mod square;
pub(super) mod step;
#[cfg(test)]
mod tests;
mod unroll;

pub(super) use grid::Layout;
pub(super) use jump::{Jumped, Layers};
pub(super) use jump_size::JumpSize;
pub use pitch::Pitch;
pub(super) use solver::Counts;
pub(super) use square::Square;
pub(super) use step::Tags;
pub(super) use unroll::moved;
pub(crate) use unroll::unroll;

use super::job::{Job, Method};
use crate::Result;
use crate::store::Id;

/// A tree this many levels deeper than a run needs may be a small pattern that has flown far from
/// its centre, and every jump would pay for the empty levels.
const WORTH_RECENTRING: u64 = 64;

/// What a generation on a bounded grid is taken to cost before any jump, and each square to add.
const GUESS_FOR_A_GRID: f64 = 12_000.0;
const GUESS_FOR_A_SQUARE: f64 = 300.0;

#[derive(Default)]
pub(super) struct Hashlife;

impl Method for Hashlife {
    fn estimate(&mut self, job: &mut Job, generations: f64, _: f64) -> Option<f64> {
        let squares = || job.pattern.store.reach(job.pattern.tree.root).len() as f64;
        // On the plane it goes first, as only its own jumps can tell what it costs.
        let guess = || {
            if job.grid.is_plane() {
                0.0
            } else {
                GUESS_FOR_A_GRID + squares() * GUESS_FOR_A_SQUARE
            }
        };
        Some(*job.run.size.rate.get_or_insert_with(guess) * generations)
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        if !job.grid.is_plane() {
            // One jump makes a turn, as the search for a cycle looks between turns.
            let longest = job.next_jump();
            let mut layout = Layout::new(job, longest, false)?;
            let (square, generations) = (&mut layout.square, &layout.generations);
            let jumped =
                job.jump(square, Layers::One, generations, job.allowance_for(generations))?;
            if job.record_jump(generations, jumped) {
                job.pattern.tree = layout.cells(job)?;
                job.commit(&layout.generations);
            }
            return Ok(());
        }
        let tree = &mut job.pattern.tree;
        if u64::from(tree.level) > job.run.remaining.bits() + WORTH_RECENTRING {
            *tree = tree.trim(&mut job.pattern.store).unwrap_or_else(|_| tree.clone());
        }
        let (mut square, mut outcome) = (Square::new(&job.pattern.tree, job.starts_odd()), Ok(()));
        // No collection need keep the cells that the turn began with.
        job.pattern.tree.root = Id::EMPTY;
        while outcome.is_ok() && job.goes_on() {
            let generations = square.jump_length(job.next_jump(), &job.run.remaining);
            let jumped =
                job.jump(&mut square, Layers::One, &generations, job.allowance_for(&generations));
            outcome = jumped.map(|jumped| {
                if job.record_jump(&generations, jumped) {
                    job.commit(&generations);
                }
            });
        }
        square.trim(&mut job.pattern.store);
        job.pattern.tree = square.tree(0);
        outcome
    }

    fn ask_for_less(&mut self, job: &mut Job) -> bool {
        job.run.size.shorten()
    }

    fn is_last_resort(&self, job: &Job) -> bool {
        job.grid.is_plane() && job.rule.range() == 1
    }
}
