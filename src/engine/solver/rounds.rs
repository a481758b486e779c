//! The two rounds of RESULT, and the base case, for a batch of squares of one level.

use super::{BASE_LEVEL, Crew, Solver, Stop, Task};
use crate::leaf::Leaf;
use crate::store::{Full, Id, Quad};

/// How many squares ahead their parts are fetched.
const AHEAD: usize = 8;

impl<'a> Solver<'a> {
    /// Appends the future of each of `squares` to `futures`, without asking if it is known.
    pub(in crate::engine) fn work_out(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        if task.level == BASE_LEVEL {
            return Ok(self.brute_force(task, squares, futures)?);
        }
        let (first, second) = self.attempt.steps.rounds(task.level, task.step);
        let below = |step| Task { level: task.level - 1, step, ..task };
        let (mut nine, mut centres, mut four) = (self.ids.take(), self.ids.take(), self.ids.take());

        self.nine_windows(squares, &mut nine)?;
        self.advance(crew, below(first), &nine, &mut centres)?;
        let mut second_round = || {
            self.quads.clear();
            for nine in centres.as_chunks().0 {
                self.quads.extend_from_slice(&four_windows(nine));
            }
            centres.clear();
            if let Some(second) = second {
                self.writer.join_all(&self.quads, &mut four)?;
                self.advance(crew, below(second), &four, &mut centres)?;
            } else {
                self.middles(task.level - 1, &mut centres)?;
            }
            Ok(self.writer.join_all(centres.as_chunks().0, futures)?)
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
    pub(in crate::engine) fn nine_windows(
        &mut self,
        squares: &[Id],
        windows: &mut Vec<Id>,
    ) -> Result<(), Full> {
        let store = self.store;
        let prefetch = |&square: &Id| {
            store.children(square).into_iter().for_each(|child| store.prefetch_node(child))
        };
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
        let mut between = self.ids.take();
        self.writer.join_all(&self.quads, &mut between)?;
        for (nine, &five) in windows.iter_mut().zip(between.as_chunks().0) {
            [nine[1], nine[3], nine[4], nine[5], nine[7]] = five;
        }
        self.ids.put(between);
        Ok(())
    }

    /// Appends the centre half, as it is now, of each square of `level` in `self.quads`.
    fn middles(&mut self, level: u32, centres: &mut Vec<Id>) -> Result<(), Full> {
        let store = self.store;
        if level == BASE_LEVEL {
            let middle = |quad: &Quad| Leaf::centre_of(quad.map(|leaf| store.leaf(leaf)));
            self.leaves.clear();
            self.leaves.extend(self.quads.iter().map(middle));
            return self.writer.add_leaves(&self.leaves, centres);
        }
        for quad in &mut self.quads {
            *quad = std::array::from_fn(|corner| store.children(quad[corner])[3 - corner]);
        }
        self.writer.join_all(&self.quads, centres)
    }

    fn brute_force(
        &mut self,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Full> {
        let (store, steps) = (self.store, self.attempt.steps);
        self.squares.clear();
        self.squares.extend(squares.iter().map(|&square| {
            let [nw, ne, sw, se] = store.children(square);
            [store.leaf(nw), store.leaf(ne), store.leaf(sw), store.leaf(se)]
        }));
        if self.leaves.len() < squares.len() {
            self.leaves.resize(squares.len(), Leaf::EMPTY);
        }
        let centres = &mut self.leaves[..squares.len()];
        let generations = steps.at_base(task.step);
        self.attempt.base_case.advance(&self.squares, generations, steps.starts_odd, centres);
        self.writer.add_leaves(centres, futures)
    }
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
