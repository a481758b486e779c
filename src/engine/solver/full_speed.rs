//! The two rounds at full speed, where nearly all of a long jump is spent.
//!
//! This does what `rounds` does, with half the instructions: a full-speed future lies in the node
//! itself, so it is read by the very lookup that finds the window, and nothing is rearranged.

use super::rounds::{five_between, four_windows};
use super::{Crew, Frame, Solver, Stop, Task};
use crate::store::{Id, Recalled};

/// The first `len` items of a scratch list, whatever they hold.
#[inline(always)]
fn at_least<T: Default + Clone>(list: &mut Vec<T>, len: usize) -> &mut [T] {
    if list.len() < len {
        list.resize(len, T::default());
    }
    &mut list[..len]
}

impl<'a> Solver<'a> {
    /// Appends the future of each of the nodes with these indices to `futures`.
    pub(super) fn work_out_at_full_speed(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        nodes: &[u32],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        // The windows are in three runs: 4 corners, 5 between, then 4 of the second round, for each node.
        let mut frame = self.frames.take();
        let count = nodes.len();
        at_least(&mut frame.windows, 13 * count);
        self.report.counts.lookups += 13 * count as u64;
        let below = Task { level: task.level - 1, ..task };

        self.find_nine(nodes, &mut frame)?;
        self.settle(crew, below, &mut frame)
            .map_err(|stop| self.abandon(stop, &frame.windows[..9 * count]))?;
        self.find_four(count, &mut frame)
            .map_err(|stop| self.abandon(stop, &frame.windows[..9 * count]))?;
        let later = self.settle(crew, below, &mut frame).and_then(|()| {
            let quarters = frame.windows[9 * count..13 * count].as_chunks::<4>().0;
            let quads = at_least(&mut self.quads, count);
            for (quad, [a, b, c, d]) in quads.iter_mut().zip(quarters) {
                *quad = [a.future, b.future, c.future, d.future];
            }
            Ok(self.writer.join_all(quads, futures)?)
        });
        later.map_err(|stop| self.abandon(stop, &frame.windows[..13 * count]))?;
        self.frames.put(frame);
        Ok(())
    }

    #[inline]
    fn find_nine(&mut self, nodes: &[u32], frame: &mut Frame) -> Result<(), Stop> {
        let (store, memo, count) = (self.store, self.store.futures(), nodes.len());
        for &node in nodes {
            memo.key(node).iter().for_each(|&child| store.prefetch_node(child));
        }
        let (corners, between) = frame.windows.split_at_mut(4 * count);
        let quads = at_least(&mut self.quads, 5 * count);
        let lists = corners.as_chunks_mut::<4>().0.iter_mut().zip(quads.as_chunks_mut::<5>().0);
        for ((place, &node), (corners, quads)) in (0..).step_by(4).zip(nodes).zip(lists) {
            let mut unknown = 0u32;
            let mut quarters = [[Id::EMPTY; 4]; 4];
            for (corner, &child) in memo.key(node).iter().enumerate() {
                let known;
                (corners[corner], known) = memo.recall(child.index());
                unknown |= u32::from(!known) << corner;
                quarters[corner] = *memo.key(child.index());
            }
            *quads = five_between(quarters);
            while unknown != 0 {
                frame.unknown.push(place + unknown.trailing_zeros());
                unknown &= unknown - 1;
            }
        }
        Ok(self.writer.join_and_recall(quads, between, 4 * count, &mut frame.unknown)?)
    }

    #[inline]
    fn find_four(&mut self, count: usize, frame: &mut Frame) -> Result<(), Stop> {
        let (nine, four) = frame.windows.split_at_mut(9 * count);
        let (corners, between) = nine.split_at(4 * count);
        let quads = at_least(&mut self.quads, 4 * count);
        let firsts = corners.as_chunks::<4>().0.iter().zip(between.as_chunks::<5>().0);
        for ((corners, between), quads) in firsts.zip(quads.as_chunks_mut::<4>().0) {
            let (corner, side) = (|at: usize| corners[at].future, |at: usize| between[at].future);
            let (a, c, g, i) = (corner(0), corner(1), corner(2), corner(3));
            let (b, d, e, f, h) = (side(0), side(1), side(2), side(3), side(4));
            *quads = four_windows(&[a, b, c, d, e, f, g, h, i]);
        }
        Ok(self.writer.join_and_recall(quads, four, 9 * count, &mut frame.unknown)?)
    }

    #[cold]
    fn abandon(&mut self, stop: Stop, windows: &[Recalled]) -> Stop {
        self.report.unfinished.extend(windows.iter().map(|window| Id::node(window.slot)));
        self.unwind(stop, &[])
    }
}
