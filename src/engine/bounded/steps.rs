//! A turn of a direct stepper: out of the tree, some generations one by one, and back.
//!
//! A turn that is interrupted still commits the generations that it finished.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::dense::{Advanced, Board, BoardShape, Dense};
use crate::direct::Stepper;
use crate::engine::threads::Threads;
use crate::engine::{Run, Setup};
use crate::error::Result;
use crate::limits::Limits;
use crate::pattern::{Pattern, PinnedTree};

/// Enough generations to make the way out of the tree and back a small part of a turn.
const GENERATIONS: usize = 1 << 11;
/// On a small board, the fixed costs of a turn take as many words to cover.
const WORDS: usize = 1 << 20;
/// On a large one, a turn ends after this long, for the sake of progress reports.
const LONGEST: Duration = Duration::from_secs(1);

/// Counted work, besides one unit for each word of a board.
const COST_OF_A_DENSE_GENERATION: u64 = 50;
const COST_OF_A_SPARSE_CELL: u64 = 200;

fn at_most(generations: usize, run: &Run<'_>) -> u64 {
    run.remaining().to_u64().unwrap_or(u64::MAX).min(generations as u64)
}

fn time_to_end(run: &Run<'_>) -> Instant {
    Instant::now() + LONGEST.min(run.commit_interval / 2)
}

/// Steps a board, and stops early if it meets the `anchor`.
pub(super) fn dense(
    stepper: &mut Option<Dense>,
    threads: &mut Threads,
    pattern: &mut Pattern,
    anchor: Option<&PinnedTree>,
    Setup { rule, grid, kernel, .. }: Setup<'_>,
    run: &mut Run<'_>,
) -> Result<()> {
    let (shape, surface) =
        BoardShape::of(grid, rule.leaf_kind()).zip(grid.surface().small()).expect("a board fits");
    let stepper = match stepper {
        Some(stepper) => stepper,
        None => stepper.insert(Dense::new(rule, &surface, shape, kernel, run.interrupt)?),
    };
    let Pattern { store, tree, .. } = pattern;
    let mut board = Board::from_tree(shape, store, tree)?;
    // Without room for the anchor, a cycle is still found between turns.
    let anchor = anchor.filter(|_| store.budget().available() / 4 > shape.bytes());
    let anchor = anchor.map(|anchor| Board::from_tree(shape, store, &anchor.get())).transpose()?;
    let most = at_most(GENERATIONS.max((WORDS / shape.words()).next_power_of_two()), run);
    let (mut suspect, end) = (0, time_to_end(run));
    let is_slow = shape.words() * GENERATIONS > WORDS;
    let enough = move |board: &Board| {
        anchor.as_ref().is_some_and(|anchor| board.same_cells(anchor, &mut suspect))
            || (is_slow && Instant::now() >= end)
    };
    let next = Board::new(shape, store.budget())?;
    let pool = shape.is_worth_threads().then(|| threads.start(store.budget())).flatten();
    let Advanced { generations, interruption } =
        stepper.advance([&mut board, &mut { next }], most, pool, run.interrupt, enough);
    *tree = board.to_tree(store)?;
    run.spend(generations * (shape.words() as u64 + COST_OF_A_DENSE_GENERATION));
    run.commit(&BigUint::from(generations), store.bytes() + 2 * shape.bytes());
    interruption
}

/// Steps a set of cells.
pub(super) fn sparse(pattern: &mut Pattern, setup: Setup<'_>, run: &mut Run<'_>) -> Result<()> {
    let limits =
        Limits { budget: pattern.store.budget().clone(), interrupt: run.interrupt.clone() };
    let mut stepper = Stepper::new(pattern, setup.rule, setup.grid, run.is_odd(), &limits)?;
    let (most, end) = (at_most(GENERATIONS, run), time_to_end(run));
    let (mut generations, mut interruption) = (0, Ok(()));
    while generations < most && interruption.is_ok() && (generations == 0 || Instant::now() < end) {
        interruption = stepper.step();
        generations += u64::from(interruption.is_ok());
    }
    if generations > 0 {
        pattern.tree = stepper.tree(&mut pattern.store)?;
        let cells = pattern.population().to_u64().unwrap_or_default();
        run.spend(generations * cells * COST_OF_A_SPARSE_CELL);
        run.commit(&BigUint::from(generations), pattern.store.bytes());
    }
    interruption
}
