//! The two rounds of RESULT at any step, and the base case, for a batch of squares of one level.

use super::{Context, Query, Solver, SolverPool, Stop, Task};
use crate::engine::hashlife::step::Step;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, StateLeaf};
use crate::store::{Full, Id, MemoId, MemoKey, MemoKind, Quad, Store, StoredLeaf};

/// How many squares ahead their parts are fetched.
pub(super) const AHEAD: usize = 8;

/// How many blocks of smaller leaves go to the kernel at once.
const JOINED: usize = 8;

/// RESULT for less than a full step, which is remembered in the memo table.
#[derive(Clone, Copy)]
struct ShortStep(Task);

impl Query for ShortStep {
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
        solver.count_solved(task.level, &squares);
        if task.level == solver.base_level {
            solver.brute_force(task.step, &squares, results)?;
        } else {
            solver.two_rounds(task, &squares, results, |solver, task, windows, centres| {
                solver.advance(pool, task, windows, centres)
            })?;
        }
        solver.ids.put(squares);
        Ok(())
    }
}

impl<'a> Solver<'a> {
    /// Appends the result of each of `squares` to `results`.
    pub fn advance(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        task: Task,
        squares: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        self.report.counts.lookups += squares.len() as u64;
        let mut advance = || {
            if task.step == Step::Full {
                return self.advance_at_full_speed(pool, task.level, squares, results);
            }
            let tag = self.context.steps.tag(task.step);
            let key = |&square| MemoKey::new(MemoKind::ShortStep, [square, Id::EMPTY], tag);
            self.keys.extend(squares.iter().map(key));
            let mut frame = self.recall_keys()?;
            self.resolve(pool, ShortStep(task), &mut frame)?;
            results.extend(frame.windows.iter().map(|window| window.result));
            self.recycle(frame);
            Ok(())
        };
        advance().map_err(|stop| self.unwind(stop, squares))
    }

    /// Appends the result of each of `squares`, which lie above the base level, to `results`.
    /// `advance` does the same for their windows.
    pub fn two_rounds(
        &mut self,
        task: Task,
        squares: &[Id],
        results: &mut Vec<Id>,
        advance: impl Fn(&mut Self, Task, &[Id], &mut Vec<Id>) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        let (first, second) = self.context.steps.rounds(task.level, task.step);
        let below = |step| Task { level: task.level - 1, step };
        let [mut nine, mut centres, mut four] = [(); 3].map(|()| self.ids.take_empty());

        self.nine_windows(squares, &mut nine)?;
        advance(self, below(first), &nine, &mut centres)?;
        let mut second_round = || {
            self.quads.clear();
            for nine in centres.as_chunks().0 {
                self.quads.extend_from_slice(&four_windows(nine));
            }
            centres.clear();
            if let Some(second) = second {
                self.writer.join_all(&self.quads, &mut four)?;
                advance(self, below(second), &four, &mut centres)?;
            } else {
                self.middles(task.level - 1, &mut centres)?;
            }
            Ok(self.writer.join_all(centres.as_chunks().0, results)?)
        };
        if let Err(stop) = second_round() {
            self.unwind(stop, &four);
            return Err(self.unwind(stop, &nine));
        }

        for list in [four, centres, nine] {
            self.ids.put(list);
        }
        Ok(())
    }

    /// Appends each square's nine half-size windows, row by row. Those at its corners are its
    /// children, so only five need looking up.
    pub fn nine_windows(&mut self, squares: &[Id], windows: &mut Vec<Id>) -> Result<(), Full> {
        let store = self.store;
        let prefetch = |&square: &Id| store.nodes().prefetch_children(square);
        squares.iter().take(AHEAD).for_each(prefetch);
        let first = windows.len();
        windows.resize(first + 9 * squares.len(), Id::EMPTY);
        let windows = windows[first..].as_chunks_mut::<9>().0;
        self.quads.clear();
        for (at, (&square, nine)) in squares.iter().zip(&mut *windows).enumerate() {
            squares.get(at + AHEAD).into_iter().for_each(prefetch);
            let [nw, ne, sw, se] = store.children(square);
            (nine[0], nine[2], nine[6], nine[8]) = (nw, ne, sw, se);
            let quarters =
                [store.children(nw), store.children(ne), store.children(sw), store.children(se)];
            self.quads.extend_from_slice(&five_between(quarters));
        }
        let mut between = self.ids.take_empty();
        self.writer.join_all(&self.quads, &mut between)?;
        for (nine, &five) in windows.iter_mut().zip(between.as_chunks().0) {
            [nine[1], nine[3], nine[4], nine[5], nine[7]] = five;
        }
        self.ids.put(between);
        Ok(())
    }

    /// Appends the centre half, as it is now, of each square of `level` in `self.quads`.
    pub(super) fn middles(&mut self, level: u32, centres: &mut Vec<Id>) -> Result<(), Full> {
        let store = self.store;
        if level == store.leaf_level() + 1 {
            let Self { writer, quads, leaves, state_leaves, context, .. } = self;
            let pitch = context.steps.pitch;
            return match store.kind() {
                LeafKind::Bits if pitch.side() < Leaf::SIDE as u32 => {
                    leaves.clear();
                    leaves.extend(
                        quads.iter().map(|quad| pitch.middle(quad.map(|leaf| store.leaf(leaf)))),
                    );
                    writer.add_leaves(leaves, centres)
                }
                LeafKind::Bits => writer.add_leaves(middles_of(store, quads, leaves), centres),
                LeafKind::States => {
                    writer.add_leaves(middles_of(store, quads, state_leaves), centres)
                }
            };
        }
        for quad in &mut self.quads {
            *quad = std::array::from_fn(|corner| store.children(quad[corner])[3 - corner]);
        }
        self.writer.join_all(&self.quads, centres)
    }

    /// Sets `self.blocks` to the leaves of `squares`, which are of the base level.
    pub fn load_blocks(&mut self, squares: &[Id]) {
        let store = self.store;
        self.blocks.clear();
        self.blocks.extend(squares.iter().map(|&square| {
            let [nw, ne, sw, se] = store.children(square);
            [store.leaf(nw), store.leaf(ne), store.leaf(sw), store.leaf(se)]
        }));
    }

    pub(super) fn brute_force(
        &mut self,
        step: Step,
        squares: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        if let Some(plan) = self.context.base_case.plan() {
            return self.brute_force_ranged((plan, step, false), squares, results);
        } else if self.store.kind() == LeafKind::States {
            return Ok(self.brute_force_states::<false>(step, squares, results)?);
        }
        let Context { steps, base_case, .. } = self.context;
        self.load_blocks(squares);
        if self.leaves.len() < squares.len() {
            self.leaves.resize(squares.len(), Leaf::EMPTY);
        }
        let centres = &mut self.leaves[..squares.len()];
        let generations = steps.at_base(step);
        let mut advance = |blocks: &[[&Leaf; 4]], centres: &mut [Leaf]| {
            self.report.counts.rows +=
                base_case.advance(&mut self.stack, blocks, generations, steps.starts_odd, centres);
        };
        if steps.pitch.side() == Leaf::SIDE as u32 {
            advance(&self.blocks, centres);
        } else {
            squares
                .iter()
                .flat_map(|&square| self.store.children(square))
                .for_each(|leaf| self.store.prefetch_leaf(leaf));
            for (blocks, centres) in self.blocks.chunks(JOINED).zip(centres.chunks_mut(JOINED)) {
                self.joined.clear();
                self.joined.extend(blocks.iter().map(|&block| steps.pitch.joined(block)));
                let joined: [_; JOINED] =
                    std::array::from_fn(|at| self.joined[at.min(blocks.len() - 1)].each_ref());
                advance(&joined[..blocks.len()], centres);
                centres.iter_mut().for_each(|centre| *centre = steps.pitch.cut(centre));
            }
        }
        Ok(self.writer.add_leaves(centres, results)?)
    }

    #[inline(never)]
    pub(super) fn brute_force_states<const TRACE: bool>(
        &mut self,
        step: Step,
        squares: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Full> {
        let (Context { steps, base_case, .. }, store) = (self.context, self.store);
        self.state_blocks.clear();
        self.state_blocks.extend(squares.iter().map(|&square| {
            let leaves = store.children(square);
            leaves.iter().for_each(|&leaf| store.prefetch_leaf(leaf));
            leaves.map(|leaf| store.leaf_as(leaf))
        }));
        self.state_leaves.resize(squares.len(), StateLeaf::EMPTY);
        let generations = steps.at_base(step);
        self.report.counts.rows += base_case.advance_states::<TRACE>(
            &self.state_blocks,
            generations,
            &mut self.state_leaves,
        );
        self.writer.add_leaves(&self.state_leaves, results)
    }
}

/// Replaces `middles` by the middle of each four leaves in `quads`.
#[inline]
fn middles_of<'l, L: StoredLeaf>(
    store: &Store,
    quads: &[Quad],
    middles: &'l mut Vec<L>,
) -> &'l [L] {
    middles.clear();
    middles.extend(quads.iter().map(|quad| L::centre_of(quad.map(|leaf| store.leaf_as(leaf)))));
    middles
}

/// The windows that straddle a square's quarters, given the children of each: n, w, middle, e, s.
#[inline(always)]
pub(super) fn five_between(quarters: [Quad; 4]) -> [Quad; 5] {
    let [[_, b, e, f], [c, _, g, h], [i, j, _, n], [k, l, o, _]] = quarters;
    [[b, c, f, g], [e, f, i, j], [f, g, j, k], [g, h, k, l], [j, k, n, o]]
}

#[inline(always)]
pub(super) fn four_windows(&[a, b, c, d, e, f, g, h, i]: &[Id; 9]) -> [Quad; 4] {
    [[a, b, d, e], [b, c, e, f], [d, e, g, h], [e, f, h, i]]
}
