//! The two rounds at full speed, where nearly all of a long jump is spent.
//!
//! This does what `rounds` does, with half the instructions: a full-speed result lies in the node
//! itself, so it is read by the very lookup that finds the window, and nothing is rearranged.

use super::rounds::{AHEAD, five_between, four_windows};
use super::{Frame, Query, Solver, SolverPool, Stop, Task};
use crate::engine::hashlife::step::Step;
use crate::store::{Entry, Id, Nodes, Quad, Recalled};

/// The first `len` items of a scratch list, whatever they hold.
#[inline(always)]
fn at_least<T: Default + Clone>(list: &mut Vec<T>, len: usize) -> &mut [T] {
    if list.len() < len {
        list.resize(len, T::default());
    }
    &mut list[..len]
}

/// RESULT for a quarter of the side in generations, which is remembered in the node.
#[derive(Clone, Copy)]
struct FullSpeed {
    level: u32,
}

impl Query for FullSpeed {
    type Entry = Id;

    fn level(self) -> u32 {
        self.level
    }

    #[inline]
    fn compute<'a>(
        self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        nodes: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        solver.count_solved(self.level, nodes);
        if self.level == solver.base_level {
            return solver.brute_force(Step::Full, nodes, results);
        }
        if self.level == solver.context.steps.uneven_level {
            let task = Task { level: self.level, step: Step::Full };
            return solver.two_rounds(task, nodes, results, |solver, task, windows, centres| {
                solver.advance(pool, task, windows, centres)
            });
        }
        solver.fused_rounds(pool, Self { level: self.level - 1 }, nodes, results)
    }
}

impl<'a> Solver<'a> {
    pub(super) fn advance_at_full_speed(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        level: u32,
        nodes: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let mut frame = self.node_frames.take();
        let windows = at_least(&mut frame.windows, nodes.len());
        for ((place, &node), window) in (0..).zip(nodes).zip(windows) {
            let known;
            (*window, known) = Recalled::new(node, node.slot(self.store));
            frame.unknown.extend((!known).then_some(place));
        }
        self.resolve(pool, FullSpeed { level }, &mut frame)?;
        Id::note_uses(&frame.windows[..nodes.len()], self.store);
        results.extend(frame.windows[..nodes.len()].iter().map(|window| window.result));
        self.node_frames.put(frame);
        Ok(())
    }

    fn fused_rounds(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        below: FullSpeed,
        nodes: &[Id],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        // The windows are in three runs: 4 corners, 5 between, then 4 of the second round, for each node.
        let mut frame = self.node_frames.take();
        let count = nodes.len();
        at_least(&mut frame.windows, 13 * count);
        self.report.counts.lookups += 13 * count as u64;

        self.find_nine(nodes, &mut frame)?;
        self.resolve(pool, below, &mut frame)
            .map_err(|stop| self.abandon(stop, &frame.windows[..9 * count]))?;
        self.find_four(count, &mut frame)
            .map_err(|stop| self.abandon(stop, &frame.windows[..9 * count]))?;
        let later = self.resolve(pool, below, &mut frame).and_then(|()| {
            let quarters = frame.windows[9 * count..13 * count].as_chunks::<4>().0;
            let quads = at_least(&mut self.quads, count);
            for (quad, [a, b, c, d]) in quads.iter_mut().zip(quarters) {
                *quad = [a.result, b.result, c.result, d.result];
            }
            Ok(self.writer.join_all(quads, results)?)
        });
        later.map_err(|stop| self.abandon(stop, &frame.windows[..13 * count]))?;
        Id::note_uses(&frame.windows[..13 * count], self.store);
        self.node_frames.put(frame);
        Ok(())
    }

    #[inline]
    fn find_nine(&mut self, nodes: &[Id], frame: &mut Frame<Id>) -> Result<(), Stop> {
        let (stored, count) = (self.store.nodes(), nodes.len());
        let (corners, between) = frame.windows.split_at_mut(4 * count);
        let quads = at_least(&mut self.quads, 5 * count);
        frame.unknown.resize(4 * count, 0);
        let unknown = split(
            stored,
            nodes,
            corners.as_chunks_mut().0,
            quads.as_chunks_mut().0,
            &mut frame.unknown,
        );
        frame.unknown.truncate(unknown);
        Ok(self.writer.join_and_recall(quads, between, 4 * count, &mut frame.unknown)?)
    }

    #[inline]
    fn find_four(&mut self, count: usize, frame: &mut Frame<Id>) -> Result<(), Stop> {
        let (nine, four) = frame.windows.split_at_mut(9 * count);
        let (corners, between) = nine.split_at(4 * count);
        let quads = at_least(&mut self.quads, 4 * count);
        let firsts = corners.as_chunks::<4>().0.iter().zip(between.as_chunks::<5>().0);
        for ((corners, between), quads) in firsts.zip(quads.as_chunks_mut::<4>().0) {
            let (corner, side) = (|at: usize| corners[at].result, |at: usize| between[at].result);
            let (a, c, g, i) = (corner(0), corner(1), corner(2), corner(3));
            let (b, d, e, f, h) = (side(0), side(1), side(2), side(3), side(4));
            *quads = four_windows(&[a, b, c, d, e, f, g, h, i]);
        }
        Ok(self.writer.join_and_recall(quads, four, 9 * count, &mut frame.unknown)?)
    }

    #[cold]
    fn abandon(&mut self, stop: Stop, windows: &[Recalled<Id>]) -> Stop {
        self.report.unfinished.extend(windows.iter().map(|window| window.entry));
        self.unwind(stop, &[])
    }
}

/// Gives each of `nodes` its four corners with their results, and the keys of the five windows
/// between. Lists the corners whose results are not known, and returns how many those are.
#[inline(never)]
fn split(
    stored: Nodes<'_>,
    nodes: &[Id],
    corners: &mut [[Recalled<Id>; 4]],
    between: &mut [[Quad; 5]],
    unknown: &mut [u32],
) -> usize {
    nodes.iter().take(AHEAD).for_each(|&node| stored.prefetch_children(node));
    let (corners, between, mut listed) =
        (&mut corners[..nodes.len()], &mut between[..nodes.len()], 0);
    for at in 0..nodes.len() {
        if let Some(&later) = nodes.get(at + AHEAD) {
            stored.prefetch_children(later);
        }
        let children = stored.get(nodes[at]).0;
        let mut quarter = |corner: usize| {
            let (quad, slot) = stored.get(children[corner]);
            let known;
            (corners[at][corner], known) = Recalled::new(children[corner], slot);
            unknown[listed] = (4 * at + corner) as u32;
            listed += usize::from(!known);
            quad
        };
        let quarters = [quarter(0), quarter(1), quarter(2), quarter(3)];
        between[at] = five_between(quarters.map(|quad| *quad));
    }
    listed
}
