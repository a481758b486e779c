//! RESULT for pairs of layers: apart where they cannot meet, and in lockstep where they may.

use super::lanes;
use crate::engine::solver::{BASE_LEVEL, Crew, Solver, Stop, Task};
use crate::leaf::{Leaf, Op};
use crate::store::{Id, Note};

/// The kind of note that holds a pair's future, as the two upper quarters of a node.
const PAIR_FUTURE: u32 = 1;

/// What is known of a pair: [`APART`], or else the axes whose lanes are still worth comparing.
type Verdict = u32;
const APART: Verdict = u32::MAX;

impl<'a> Solver<'a> {
    /// Appends the later first layers, then the later second layers, to `futures`.
    pub(in crate::engine) fn advance_layers(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        if task.level == BASE_LEVEL {
            return self.advance_merged(crew, task, squares, futures);
        }
        let (firsts, seconds) = squares.split_at(squares.len() / 2);
        let mut verdicts = self.indices.take();
        self.find_headings(task.level, squares)?;
        self.judge(task.level, firsts, seconds, &mut verdicts)?;

        let (mut apart, mut together) = (self.ids.take(), self.frames.take());
        let tag = self.attempt.steps.tag(task.step);
        self.quads.clear();
        for ((&first, &second), &verdict) in firsts.iter().zip(seconds).zip(&verdicts) {
            match (verdict, first, second) {
                (APART, only, Id::EMPTY) | (APART, Id::EMPTY, only) => {
                    apart.extend(self.sorted(only, only))
                }
                (APART, ..) => apart.extend([first, second]),
                _ => self.quads.push(Note::key([first, second], tag, PAIR_FUTURE)),
            }
        }
        together.windows.clear();
        self.writer.open_notes(&self.quads, &mut together.windows, &mut together.unknown)?;
        self.report.counts.lookups += together.windows.len() as u64;
        let mut later_apart = self.ids.take();
        self.advance(crew, Task { layered: false, ..task }, &apart, &mut later_apart)?;
        self.settle(crew, task, &mut together)?;

        for layer in 0..2 {
            let mut apart = later_apart.chunks(2).map(|pair| pair[layer]);
            let mut together =
                together.windows.iter().map(|pair| self.store.children(pair.future)[layer]);
            let next = |&verdict| if verdict == APART { apart.next() } else { together.next() };
            futures.extend(verdicts.iter().filter_map(next));
        }
        [later_apart, apart].into_iter().for_each(|list| self.ids.put(list));
        self.frames.put(together);
        self.indices.put(verdicts);
        Ok(())
    }

    /// `cells` in the layer that suits the directions of `like`, and nothing in the other.
    fn sorted(&self, cells: Id, like: Id) -> [Id; 2] {
        let second = self.attempt.headings.of(like).suit_second_layer();
        if second { [Id::EMPTY, cells] } else { [cells, Id::EMPTY] }
    }

    /// Appends a verdict for each pair, whose headings are known.
    pub(super) fn judge(
        &mut self,
        level: u32,
        firsts: &[Id],
        seconds: &[Id],
        verdicts: &mut Vec<Verdict>,
    ) -> Result<(), Stop> {
        let headings = self.attempt.headings;
        let mut axes_to_try = 0;
        verdicts.extend(firsts.iter().zip(seconds).map(|(&first, &second)| {
            let axes = Verdict::from(headings.of(first).opposed_axes(headings.of(second)));
            if axes != 0 && (first.is_empty() || second.is_empty()) {
                return APART;
            }
            axes_to_try |= axes;
            axes
        }));
        if level > lanes::HIGHEST_LEVEL {
            return Ok(());
        }
        for axis in (0..4).filter(|axis| axes_to_try >> (2 * axis) & 1 != 0) {
            let is_open = |verdict: Verdict| verdict != APART && verdict >> (2 * axis) & 1 != 0;
            let (mut layers, mut lanes) = (self.ids.take(), self.ids.take());
            let open = (0..firsts.len()).filter(|&pair| is_open(verdicts[pair]));
            layers.extend(open.flat_map(|pair| [firsts[pair], seconds[pair]]));
            self.find_lanes(level, axis, &layers, &mut lanes)?;
            let open = verdicts.iter_mut().filter(|verdict| is_open(**verdict));
            for (verdict, pair) in open.zip(lanes.chunks(2)) {
                if lanes::are_disjoint(self.store.leaf(pair[0]), self.store.leaf(pair[1])) {
                    *verdict = APART;
                    self.report.counts.passings += 1;
                }
            }
            [lanes, layers].into_iter().for_each(|list| self.ids.put(list));
        }
        Ok(())
    }

    /// Appends one node for each pair, whose upper quarters are its later layers.
    pub(in crate::engine) fn work_out_layers(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let mut later = self.ids.take();
        self.work_out(crew, task, squares, &mut later)?;
        let (firsts, seconds) = later.split_at(later.len() / 2);
        self.quads.clear();
        self.quads.extend(firsts.iter().zip(seconds).map(|(&a, &b)| [a, b, Id::EMPTY, Id::EMPTY]));
        self.writer.join_all(&self.quads, futures)?;
        self.ids.put(later);
        Ok(())
    }

    /// At the base a pair is advanced as one square. This is where cells change layers.
    fn advance_merged(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let (mut merged, mut later) = (self.ids.take(), self.ids.take());
        self.merge(task.level, squares, &mut merged)?;
        self.advance(crew, Task { layered: false, ..task }, &merged, &mut later)?;
        self.find_headings(task.level, &merged)?;
        for layer in 0..2 {
            futures.extend(
                later.iter().zip(&merged).map(|(&cells, &like)| self.sorted(cells, like)[layer]),
            );
        }
        [later, merged].into_iter().for_each(|list| self.ids.put(list));
        Ok(())
    }

    /// Appends the union of each pair to `merged`.
    fn merge(&mut self, level: u32, squares: &[Id], merged: &mut Vec<Id>) -> Result<(), Stop> {
        let store = self.store;
        let (firsts, seconds) = squares.split_at(squares.len() / 2);
        let pairs = || firsts.iter().zip(seconds).map(|(&a, &b)| [a, b]);
        let is_mixed = |[a, b]: &[Id; 2]| !a.is_empty() && !b.is_empty();
        let (mut parts, mut unions) = (self.ids.take(), self.ids.take());
        if level == Leaf::LEVEL {
            let union = |[a, b]: [Id; 2]| store.leaf(a).combine(store.leaf(b), Op::Union);
            self.leaves.clear();
            self.leaves.extend(pairs().filter(is_mixed).map(union));
            self.writer.add_leaves(&self.leaves, &mut unions)?;
        } else if pairs().any(|pair| is_mixed(&pair)) {
            for layer in 0..2 {
                parts.extend(pairs().filter(is_mixed).flat_map(|pair| store.children(pair[layer])));
            }
            let mut quarters = self.ids.take();
            self.merge(level - 1, &parts, &mut quarters)?;
            self.writer.join_all(quarters.as_chunks().0, &mut unions)?;
            self.ids.put(quarters);
        }
        let mut made = unions.iter().copied();
        merged.extend(pairs().filter_map(|pair| {
            if is_mixed(&pair) { made.next() } else { Some(pair[0].max(pair[1])) }
        }));
        [unions, parts].into_iter().for_each(|list| self.ids.put(list));
        Ok(())
    }
}
