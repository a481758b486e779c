//! A turn of a direct stepper: out of the tree, some generations one by one, and back.
//!
//! A walk that is interrupted still commits the generations that it finished.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::cycle::Search;
use crate::direct::Stepper;
use crate::direct::dense::{Advanced, Board, Dense, Layout};
use crate::engine::{Run, Setup};
use crate::error::Result;
use crate::pattern::Pattern;

/// Enough generations to make the way out of the tree and back a small part of a walk.
const GENERATIONS: usize = 1 << 11;
/// On a small board, the fixed costs of a turn take as many words to cover.
const WORDS: usize = 1 << 20;
/// On a large one, a walk ends after this long, for the sake of progress reports.
const LONGEST: Duration = Duration::from_secs(1);

fn at_most(generations: usize, run: &Run<'_>) -> u64 {
    run.remaining().to_u64().unwrap_or(u64::MAX).min(generations as u64)
}

fn time_to_end(run: &Run<'_>) -> Instant {
    Instant::now() + LONGEST.min(run.commit_interval / 2)
}

/// Walks on a board, and stops early if it meets the search's anchor.
pub(super) fn dense(
    stepper: &mut Option<Dense>,
    pattern: &mut Pattern,
    search: &Search,
    Setup { rule, grid, kernel, threads, .. }: Setup<'_>,
    run: &mut Run<'_>,
) -> Result<()> {
    let (layout, surface) = Layout::of(grid).zip(grid.surface().small()).expect("a board fits");
    let stepper = match stepper {
        Some(stepper) => stepper,
        None => stepper.insert(Dense::new(rule, &surface, layout, kernel, threads, run.interrupt)?),
    };
    let Pattern { store, tree, .. } = pattern;
    let boards = 3 * size_of::<u64>() * layout.words();
    let _boards = store.budget().reserve(boards)?;
    {
        let mut board = Board::from_tree(layout, store, tree)?;
        let anchor = search.anchor.as_ref().map(|anchor| &anchor.tree);
        let anchor = anchor.map(|tree| Board::from_tree(layout, store, tree)).transpose()?;
        let most = at_most(GENERATIONS.max((WORDS / layout.words()).next_power_of_two()), run);
        let (mut suspect, end) = (0, time_to_end(run));
        let is_slow = layout.words() * GENERATIONS > WORDS;
        let enough = |board: &Board| {
            anchor.as_ref().is_some_and(|anchor| board.same_cells(anchor, &mut suspect))
                || (is_slow && Instant::now() >= end)
        };
        let Advanced { generations, interruption } =
            stepper.advance(&mut board, most, run.interrupt, enough)?;
        *tree = board.to_tree(store)?;
        run.commit(&BigUint::from(generations), store.bytes() + boards);
        interruption
    }
}

/// Walks on a set of cells.
pub(super) fn sparse(pattern: &mut Pattern, setup: Setup<'_>, run: &mut Run<'_>) -> Result<()> {
    // The tree that the walk ends in may need as much again as the store has now.
    let room = pattern.store.limit().saturating_sub(2 * pattern.store.bytes());
    let mut stepper = Stepper::new(pattern, setup.rule, setup.grid, run.is_odd(), room)?;
    let (most, end) = (at_most(GENERATIONS, run), time_to_end(run));
    let (mut generations, mut interruption) = (0, Ok(()));
    while generations < most && interruption.is_ok() && (generations == 0 || Instant::now() < end) {
        interruption = stepper.step(&|| run.interrupt.check());
        generations += u64::from(interruption.is_ok());
    }
    if generations > 0 {
        pattern.tree = stepper.tree(&mut pattern.store)?;
        run.commit(&BigUint::from(generations), pattern.store.bytes());
    }
    interruption
}
