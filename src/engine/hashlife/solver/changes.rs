//! Which cells of a square's centre change at any time during a step.
//!
//! The recursion is that of RESULT. The changes of the first round are those of the nine windows,
//! and those of the second are those of the four that their results make. A cell that changes in
//! either has changed, so the two are united, which is itself remembered.

use super::rounds::four_windows;
use super::{Query, Solver, SolverPool, Stop, Task};
use crate::leaf::{AnyLeaf, Leaf, LeafKind, Op, with_leaf};
use crate::store::{Id, MemoId, MemoKey, MemoKind};

#[derive(Clone, Copy)]
struct Changes(Task);

impl Query for Changes {
    type Entry = MemoId;

    fn level(self) -> u32 {
        self.0.level
    }

    fn compute<'a>(
        self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        entries: &[MemoId],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (Self(task), mut squares) = (self, solver.ids.take_empty());
        squares.extend(entries.iter().map(|entry| entry.squares(solver.store)[0]));
        solver.report.counts.add_batch(squares.len());
        if task.level > solver.base_level {
            solver.changes_in_two_rounds(pool, task, &squares, results)?;
        } else if let Some(plan) = solver.context.base_case.plan() {
            solver.brute_force_ranged((plan, task.step, true), &squares, results)?;
        } else if solver.store.kind() == LeafKind::States {
            solver.brute_force_states::<true>(task.step, &squares, results)?;
        } else {
            solver.load_blocks(&squares);
            let Solver { context, stack, blocks, leaves, writer, report, .. } = solver;
            leaves.resize(squares.len(), Leaf::EMPTY);
            let generations = context.steps.at_base(task.step);
            report.counts.rows += context.base_case.trace(stack, blocks, generations, leaves);
            writer.add_leaves(leaves, results)?;
        }
        solver.ids.put(squares);
        Ok(())
    }
}

/// The union of two squares of this level.
#[derive(Clone, Copy)]
struct Union(u32);

impl Query for Union {
    type Entry = MemoId;

    fn level(self) -> u32 {
        self.0
    }

    fn compute<'a>(
        self,
        solver: &mut Solver<'a>,
        _: Option<&SolverPool<'a>>,
        entries: &[MemoId],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (Self(level), store) = (self, solver.store);
        let pairs = entries.iter().map(|entry| entry.squares(store));
        if level == store.leaf_level() {
            return with_leaf!(store.kind(), L => {
                let unite = |[a, b]: [Id; 2]| store.leaf_as::<L>(a).combine(store.leaf_as(b), Op::Union);
                Ok(solver.writer.add_leaves(&pairs.map(unite).collect::<Vec<_>>(), results)?)
            });
        }
        let [mut quarters, mut others] = [(); 2].map(|()| solver.ids.take_empty());
        for [a, b] in pairs {
            quarters.extend(store.children(a));
            others.extend(store.children(b));
        }
        solver.unite(level - 1, &mut quarters, &others)?;
        solver.writer.join_all(quarters.as_chunks().0, results)?;
        solver.ids.put(others);
        solver.ids.put(quarters);
        Ok(())
    }
}

impl<'a> Solver<'a> {
    /// Appends to `results`, for each of `squares`, a centre whose live cells are those that change.
    pub fn changes(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        task: Task,
        squares: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        self.report.counts.lookups += squares.len() as u64;
        let tag = self.context.steps.tag(task.step);
        let key = |&square| MemoKey::new(MemoKind::Changes, [square, Id::EMPTY], tag);
        self.keys.extend(squares.iter().map(key));
        let mut recall = || {
            let mut frame = self.recall_keys()?;
            self.resolve(pool, Changes(task), &mut frame)?;
            results.extend(frame.windows.iter().map(|window| window.result));
            self.recycle(frame);
            Ok(())
        };
        recall().map_err(|stop| self.unwind(stop, squares))
    }

    fn changes_in_two_rounds(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        task: Task,
        squares: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (first, second) = self.context.steps.rounds(task.level, task.step);
        let below = |step| Task { level: task.level - 1, step };
        let mut lists = [(); 4].map(|()| self.ids.take_empty());
        let [nine, four, centres, quarters] = &mut lists;
        let mut both_rounds = || {
            self.nine_windows(squares, nine)?;
            self.changes(pool, below(first), nine, centres)?;
            self.regroup(centres);
            self.middles(task.level - 1, quarters)?;
            if let Some(second) = second {
                self.advance(pool, below(first), nine, centres)?;
                self.regroup(centres);
                self.writer.join_all(&self.quads, four)?;
                self.changes(pool, below(second), four, centres)?;
                self.unite(task.level - 2, quarters, centres)?;
            }
            Ok(self.writer.join_all(quarters.as_chunks().0, results)?)
        };
        both_rounds().map_err(|stop| self.unwind(stop, lists.concat().as_slice()))?;
        lists.into_iter().for_each(|list| self.ids.put(list));
        Ok(())
    }

    /// Moves each nine `centres` to `self.quads`, as the four windows that they make.
    fn regroup(&mut self, centres: &mut Vec<Id>) {
        self.quads.clear();
        self.quads.extend(centres.as_chunks().0.iter().flat_map(four_windows));
        centres.clear();
    }

    /// Adds to each of `squares` the cells of its counterpart in `others`.
    fn unite(&mut self, level: u32, squares: &mut [Id], others: &[Id]) -> Result<(), Stop> {
        let is_obvious = |a: Id, b: Id| a == b || a.is_empty() || b.is_empty();
        let pairs = squares.iter().zip(others).filter(|(a, b)| !is_obvious(**a, **b));
        self.keys
            .extend(pairs.map(|(&a, &b)| MemoKey::new(MemoKind::Union, [a.min(b), a.max(b)], 0)));
        let mut frame = self.recall_keys()?;
        self.resolve(None, Union(level), &mut frame)?;
        let mut unions = frame.windows.iter();
        for (square, &other) in squares.iter_mut().zip(others) {
            if !is_obvious(*square, other) {
                *square = unions.next().expect("each has a key").result;
            } else if square.is_empty() {
                *square = other;
            }
        }
        self.recycle(frame);
        Ok(())
    }
}
