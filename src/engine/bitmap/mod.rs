//! Stepping a finite grid as a bitmap, which costs the same whatever the cells do.
//!
//! It compares every generation with the anchor, and so finds a cycle of any period. The search
//! sees only trees, so the bitmap makes one when it meets the anchor, and otherwise now and then.

mod board;
mod ghosts;
mod step;
mod sweep;

use board::{Board, BoardShape};
use step::Dense;

use super::job::{Job, Method};
use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::{Rect, Result};

/// So many generations, and so many words, make a tree a small part of the work.
const GENERATIONS_BETWEEN_TREES: usize = 1 << 11;
const WORDS_BETWEEN_TREES: usize = 1 << 20;
const COST_OF_A_GENERATION: f64 = 50.0;
const COST_OF_A_TREE: u64 = 50_000;

#[derive(Default)]
pub(super) struct Bitmap {
    stepper: Option<Dense>,
    /// The cells, a working copy, and the anchor.
    board: Option<Board>,
    next: Option<Board>,
    anchor: Option<Board>,
    until_tree: u64,
}

fn cost_of_a_generation(job: &Job, shape: BoardShape) -> f64 {
    let row = job.shared.base_case.cost_of_a_row();
    // A vector of states has four words.
    let word = if shape.kind == LeafKind::Bits { row.max(1.0) } else { row / 4.0 };
    COST_OF_A_GENERATION + shape.words() as f64 * word
}

impl Method for Bitmap {
    fn applies(&self, job: &Job) -> bool {
        job.rule.range() == 1
    }

    fn estimate(&mut self, job: &mut Job, generations: f64, _: f64) -> Option<f64> {
        let shape = BoardShape::of(&job.grid, job.rule.leaf_kind())?;
        let fits = self.board.is_some() || 2 * shape.bytes() <= job.pattern.store.limit();
        fits.then(|| cost_of_a_generation(job, shape) * generations)
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        let shape = BoardShape::of(&job.grid, job.rule.leaf_kind()).expect("it was estimated");
        let (cost, is_ahead) = (cost_of_a_generation(job, shape) as u64, job.is_ahead());
        let affordable = job.affordable_generations(cost);
        let Job { pattern, rule, grid, settings, shared, run } = job;
        let (store, interrupt) = (&mut pattern.store, &settings.interrupt);
        let stepper = or_make(&mut self.stepper, || Dense::new(rule, grid, shape, settings))?;
        let board = or_make(&mut self.board, || Board::from_tree(shape, store, &pattern.tree))?;
        if !is_ahead {
            self.anchor = None;
            // Without room for the anchor, a cycle is still found among the trees.
            let anchor =
                run.anchor.as_ref().filter(|_| store.budget().available() / 4 > shape.bytes());
            self.anchor =
                anchor.map(|it| Board::from_tree(shape, store, &it.tree.get())).transpose()?;
            let enough = (WORDS_BETWEEN_TREES / shape.words()).next_power_of_two();
            self.until_tree = GENERATIONS_BETWEEN_TREES.max(enough) as u64;
        }
        let next = or_make(&mut self.next, || Board::new(shape, store.budget()))?;
        let pool = shape.is_worth_threads().then(|| shared.threads.start(store.budget())).flatten();
        let (anchor, mut suspect, mut has_met) = (&self.anchor, 0, false);
        let meets_anchor = |board: &Board| {
            has_met = anchor.as_ref().is_some_and(|anchor| board.same_cells(anchor, &mut suspect));
            has_met
        };
        let (generations, outcome) = stepper.advance(
            [board, next],
            affordable.min(self.until_tree),
            pool,
            interrupt,
            meets_anchor,
        );
        job.spend(generations * cost);
        job.commit_ahead(&generations.into());
        self.until_tree -= generations;
        if has_met || self.until_tree == 0 {
            let tree = self.cells(job, None)?;
            job.set_tree(tree);
        }
        outcome
    }

    fn cells(&mut self, job: &mut Job, _: Option<&Rect>) -> Result<Tree> {
        self.next = None;
        job.collect_old_trees();
        job.spend(COST_OF_A_TREE);
        self.board.as_ref().expect("it is ahead of the tree").to_tree(&mut job.pattern.store)
    }

    fn meets_anchor(&self) -> bool {
        true
    }

    fn leave(&mut self) {
        (self.board, self.next, self.anchor) = (None, None, None);
    }
}

fn or_make<T>(slot: &mut Option<T>, make: impl FnOnce() -> Result<T>) -> Result<&mut T> {
    let value = slot.take().map_or_else(make, Ok)?;
    Ok(slot.insert(value))
}
