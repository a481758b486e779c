//! RESULT for pairs of layers: apart where they cannot meet, and in lockstep where they may.
//!
//! A list of pairs holds all the first layers, then all the second.

use std::hint::select_unpredictable as choose;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::directions::DirectionTable;
use super::lanes;
use crate::engine::hashlife::solver::{BASE_LEVEL, Query, Solver, SolverPool, Stop, Task};
use crate::kernel::{Kernel, set_bits};
use crate::leaf::{AnyLeaf, Leaf, Op};
use crate::store::{Id, MemoId, MemoKey, MemoKind};

/// What is known of a pair: [`APART`], or else the axes whose lanes are still worth comparing.
type Verdict = u8;
const APART: Verdict = u8::MAX;

/// What the stream engine knows beside the store. It does its work with a plain [`Solver`].
pub struct PairSolver {
    pub directions: DirectionTable,
    /// How many pairs of occupied layers were found to pass each other.
    passings: AtomicU64,
}

/// RESULT for a pair whose layers may meet.
#[derive(Clone, Copy)]
struct Lockstep<'s>(&'s PairSolver, Task);

impl Query for Lockstep<'_> {
    type Entry = MemoId;

    fn level(self) -> u32 {
        self.1.level
    }

    fn compute<'a>(
        self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        entries: &[MemoId],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let Self(pair_solver, task) = self;
        solver.report.counts.add_batch(entries.len());
        let (mut pairs, mut later) = (solver.ids.take_empty(), solver.ids.take_empty());
        for layer in 0..2 {
            pairs.extend(entries.iter().map(|entry| entry.squares(solver.store)[layer]));
        }
        solver.two_rounds(task, &pairs, &mut later, |solver, task, windows, centres| {
            pair_solver.advance(solver, pool, task, windows, centres)
        })?;
        solver.quads.clear();
        solver.quads.extend(each_pair(&later).map(|[a, b]| [a, b, Id::EMPTY, Id::EMPTY]));
        solver.writer.join_all(&solver.quads, results)?;
        [later, pairs].into_iter().for_each(|list| solver.ids.put(list));
        Ok(())
    }
}

fn each_pair(pairs: &[Id]) -> impl Iterator<Item = [Id; 2]> {
    let (firsts, seconds) = pairs.split_at(pairs.len() / 2);
    firsts.iter().zip(seconds).map(|(&first, &second)| [first, second])
}

impl PairSolver {
    pub fn new(kernel: Kernel) -> Self {
        Self { directions: DirectionTable::new(kernel), passings: AtomicU64::new(0) }
    }

    pub fn passings(&self) -> u64 {
        self.passings.load(Relaxed)
    }

    /// Appends the results of `pairs` to `results`, as a list of pairs.
    pub fn advance<'a>(
        &self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        task: Task,
        pairs: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let outcome = if task.level == BASE_LEVEL {
            self.advance_merged(solver, pool, task, pairs, results)
        } else {
            self.advance_layers(solver, pool, task, pairs, results)
        };
        outcome.map_err(|stop| solver.unwind(stop, pairs))
    }

    fn advance_layers<'a>(
        &self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        task: Task,
        pairs: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let verdicts = self.judge(solver, task.level, pairs)?;
        let (count, tag) = (verdicts.len(), solver.context.steps.tag(task.step));
        // Each pair's layers if they are apart, and else nothing. The verdicts are coin tosses, so
        // no loop here branches on them.
        let mut apart = solver.ids.take_empty();
        apart.resize(pairs.len(), Id::EMPTY);
        let (firsts, seconds) = apart.split_at_mut(count);
        for (((pair @ [a, b], &verdict), first), second) in
            each_pair(pairs).zip(&verdicts).zip(firsts).zip(seconds)
        {
            let only = a.max(b);
            let layers = choose(a.min(b).is_empty(), self.sorted(only, only), pair);
            [*first, *second] = choose(verdict == APART, layers, [Id::EMPTY; 2]);
        }
        let mut places = Vec::with_capacity(count);
        for (start, verdicts) in (0..).step_by(64).zip(verdicts.chunks(64)) {
            let bits = verdicts.iter().rfold(0, |bits, &it| 2 * bits + u64::from(it != APART));
            places.extend(set_bits(bits).map(|at| start + at));
        }
        let key = |&at: &usize| MemoKey::new(MemoKind::Pair, [pairs[at], pairs[count + at]], tag);
        solver.keys.extend(places.iter().map(key));
        let mut together = solver.recall_keys()?;
        together.windows.iter().for_each(|pair| solver.store.prefetch_node(pair.result));

        let start = results.len();
        solver.advance(pool, task, &apart, results)?;
        solver.report.counts.lookups -= places.len() as u64;
        solver.resolve(pool, Lockstep(self, task), &mut together)?;
        for (at, pair) in places.into_iter().zip(&together.windows) {
            [results[start + at], results[start + count + at], _, _] =
                solver.store.children(pair.result);
        }
        solver.ids.put(apart);
        solver.recycle(together);
        Ok(())
    }

    /// `cells` in the layer that suits the directions of `like`, and nothing in the other.
    fn sorted(&self, cells: Id, like: Id) -> [Id; 2] {
        let second = self.directions.of(like).suit_second_layer();
        choose(second, [Id::EMPTY, cells], [cells, Id::EMPTY])
    }

    /// A verdict for each pair.
    pub(super) fn judge(
        &self,
        solver: &mut Solver<'_>,
        level: u32,
        pairs: &[Id],
    ) -> Result<Vec<Verdict>, Stop> {
        self.directions.find(solver, level, pairs)?;
        let mut axes_to_try = 0;
        let by_directions = |[first, second]: [Id; 2]| {
            let axes = self.directions.of(first).opposed_axes(self.directions.of(second));
            let is_alone = (axes != 0) & first.min(second).is_empty();
            axes_to_try |= choose(is_alone, 0, axes);
            choose(is_alone, APART, axes)
        };
        let mut verdicts: Vec<_> = each_pair(pairs).map(by_directions).collect();
        if level > lanes::HIGHEST_LEVEL {
            return Ok(verdicts);
        }
        for axis in (0..4).filter(|axis| axes_to_try >> (2 * axis) & 1 != 0) {
            let is_open = |verdict: Verdict| verdict != APART && verdict >> (2 * axis) & 1 != 0;
            let (mut layers, mut lanes) = (solver.ids.take_empty(), solver.ids.take_empty());
            let open = each_pair(pairs).zip(&verdicts).filter(|(_, verdict)| is_open(**verdict));
            layers.extend(open.flat_map(|(pair, _)| pair));
            lanes::find(solver, level, axis, &layers, &mut lanes)?;
            let open = verdicts.iter_mut().filter(|verdict| is_open(**verdict));
            let mut passings = 0;
            for (verdict, pair) in open.zip(lanes.chunks(2)) {
                if lanes::are_disjoint(solver.store.leaf(pair[0]), solver.store.leaf(pair[1])) {
                    *verdict = APART;
                    passings += 1;
                }
            }
            self.passings.fetch_add(passings, Relaxed);
            [lanes, layers].into_iter().for_each(|list| solver.ids.put(list));
        }
        Ok(verdicts)
    }

    /// At the base a pair is advanced as one square. This is where cells change layers.
    fn advance_merged<'a>(
        &self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        task: Task,
        pairs: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (mut merged, mut later) = (solver.ids.take_empty(), solver.ids.take_empty());
        merge(solver, task.level, pairs, &mut merged)?;
        solver.advance(pool, task, &merged, &mut later)?;
        self.directions.find(solver, task.level, &merged)?;
        for layer in 0..2 {
            let sorted = later.iter().zip(&merged).map(|(&cells, &like)| self.sorted(cells, like));
            results.extend(sorted.map(|pair| pair[layer]));
        }
        [later, merged].into_iter().for_each(|list| solver.ids.put(list));
        Ok(())
    }
}

/// Appends the union of each pair to `merged`.
fn merge(
    solver: &mut Solver<'_>,
    level: u32,
    pairs: &[Id],
    merged: &mut Vec<Id>,
) -> Result<(), Stop> {
    let store = solver.store;
    let is_mixed = |[a, b]: &[Id; 2]| !a.is_empty() && !b.is_empty();
    let mixed = || each_pair(pairs).filter(is_mixed);
    let [mut parts, mut quarters, mut unions] = [(); 3].map(|()| solver.ids.take_empty());
    if level == Leaf::LEVEL {
        solver.leaves.clear();
        solver.leaves.extend(mixed().map(|[a, b]| store.leaf(a).combine(store.leaf(b), Op::Union)));
        solver.writer.add_leaves(&solver.leaves, &mut unions)?;
    } else if mixed().next().is_some() {
        for layer in 0..2 {
            parts.extend(mixed().flat_map(|pair| store.children(pair[layer])));
        }
        merge(solver, level - 1, &parts, &mut quarters)?;
        solver.writer.join_all(quarters.as_chunks().0, &mut unions)?;
    }
    let mut made = unions.iter().copied();
    merged.extend(
        each_pair(pairs).filter_map(|pair| {
            if is_mixed(&pair) { made.next() } else { Some(pair[0].max(pair[1])) }
        }),
    );
    [unions, quarters, parts].into_iter().for_each(|list| solver.ids.put(list));
    Ok(())
}
