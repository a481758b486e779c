//! Finding out which futures are not known yet, and working through those in batches.

use std::time::{Duration, Instant};

use super::{BASE_LEVEL, Crew, Frame, Solver, Stop, Task};
use crate::engine::step::Step;
use crate::store::{Id, Memo, Note, ensure_stack};

/// What one level of the recursion holds, and what each square of its batch adds.
const BYTES_PER_LEVEL: usize = 3 << 10;
const BYTES_PER_SQUARE: usize = 512;

/// How long to wait for another thread's result before working it out too.
const WAIT: Duration = Duration::from_micros(30);

/// The kind of note that holds a short step's future.
const SHORT_FUTURE: u32 = 0;

/// One solved square in about this many is kept as a sample.
const SAMPLE_EVERY: u64 = 512;

impl<'a> Solver<'a> {
    /// Appends the future of each of `squares` to `futures`.
    pub(in crate::engine) fn advance(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let outcome = if task.layered {
            self.advance_layers(crew, task, squares, futures)
        } else {
            self.advance_plain(crew, task, squares, futures)
        };
        outcome.map_err(|stop| self.unwind(stop, squares))
    }

    fn advance_plain(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        squares: &[Id],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let mut frame = self.frames.take();
        frame.windows.clear();
        if task.step == Step::Full {
            for (place, square) in (0..).zip(squares) {
                let (recalled, known) = self.store.futures().recall(square.index());
                frame.windows.push(recalled);
                frame.unknown.extend((!known).then_some(place));
            }
        } else {
            let tag = self.attempt.steps.tag(task.step);
            self.quads.clear();
            self.quads
                .extend(squares.iter().map(|&id| Note::key([id, Id::EMPTY], tag, SHORT_FUTURE)));
            self.writer.open_notes(&self.quads, &mut frame.windows, &mut frame.unknown)?;
        }
        self.report.counts.lookups += squares.len() as u64;
        self.settle(crew, task, &mut frame)?;
        futures.extend(frame.windows.iter().map(|window| window.future));
        self.frames.put(frame);
        Ok(())
    }

    #[inline]
    fn memo(&self, task: Task) -> Memo<'a> {
        if task.step == Step::Full && !task.layered {
            self.store.futures()
        } else {
            self.store.notes()
        }
    }

    /// Works out the futures of the frame's unknown windows, and writes them in.
    #[inline]
    pub(in crate::engine) fn settle(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        Frame { windows, unknown, slots, batch }: &mut Frame,
    ) -> Result<(), Stop> {
        if unknown.is_empty() {
            return Ok(());
        }
        slots.clear();
        slots.extend(unknown.iter().map(|&place| windows[place as usize].slot));
        // The stack check leaves room for many levels, so it need not be made at each.
        if task.level.is_multiple_of(16) {
            ensure_stack(|| self.fill(crew, task, slots, batch))?;
        } else {
            self.fill(crew, task, slots, batch)?;
        }
        let memo = self.memo(task);
        for place in unknown.drain(..) {
            let window = &mut windows[place as usize];
            window.future = memo.slot(window.slot).get().expect("it was filled");
        }
        Ok(())
    }

    /// Fills `slots`, which may hold duplicates, or slots that other threads are working on.
    pub(super) fn fill(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        slots: &[u32],
        batch: &mut Vec<u32>,
    ) -> Result<(), Stop> {
        let memo = self.memo(task);
        let mut rest = slots;
        while !rest.is_empty() {
            if let Some(crew) = crew.filter(|crew| crew.wants(task, rest.len())) {
                crew.share(self, task, rest)?;
                break;
            }
            let next;
            (next, rest) = rest.split_at(rest.len().min(self.attempt.room.batch));
            batch.clear();
            batch.extend(next.iter().filter(|&&slot| self.writer.claim(memo.slot(slot))));
            let solved = self.solve(crew, task, batch);
            solved.inspect_err(|_| batch.iter().for_each(|&slot| memo.slot(slot).release()))?;
        }
        if crew.is_some() { self.lend_a_hand(crew, task, slots, batch) } else { Ok(()) }
    }

    /// Fills those of `slots` that other threads have claimed, if they are slow about it. To wait
    /// for good could deadlock, and going down into their squares finds work to share.
    fn lend_a_hand(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        slots: &[u32],
        missing: &mut Vec<u32>,
    ) -> Result<(), Stop> {
        let memo = self.memo(task);
        let is_missing = |slot: &u32| memo.slot(*slot).get().is_none();
        missing.clear();
        missing.extend(slots.iter().copied().filter(is_missing));
        if missing.is_empty() {
            return Ok(());
        }
        let since = Instant::now();
        while !missing.is_empty() && since.elapsed() < WAIT {
            std::hint::spin_loop();
            missing.retain(is_missing);
        }
        missing.sort_unstable();
        missing.dedup();
        missing.rchunks(self.attempt.room.batch).try_for_each(|batch| self.solve(crew, task, batch))
    }

    #[inline]
    fn solve(&mut self, crew: Option<&Crew<'a>>, task: Task, slots: &[u32]) -> Result<(), Stop> {
        if slots.is_empty() {
            return Ok(());
        }
        self.poll()?;
        let held = BYTES_PER_LEVEL + slots.len() * BYTES_PER_SQUARE;
        self.held += held;
        if self.held > self.attempt.room.bytes {
            return Err(Stop::TooDeep(self.held));
        }
        self.count_solved(task, slots);
        let memo = self.memo(task);
        let mut futures = self.ids.take();
        let full_speed = task.step == Step::Full && !task.layered;
        if full_speed && task.level > BASE_LEVEL {
            self.work_out_at_full_speed(crew, task, slots, &mut futures)?;
        } else {
            let mut squares = self.ids.take();
            let layer = |layer: usize| slots.iter().map(move |&slot| memo.key(slot)[layer]);
            if full_speed {
                squares.extend(slots.iter().copied().map(Id::node));
            } else {
                squares.extend(layer(0));
            }
            if task.layered {
                squares.extend(layer(1));
                self.work_out_layers(crew, task, &squares, &mut futures)?;
            } else {
                self.work_out(crew, task, &squares, &mut futures)?;
            }
            self.ids.put(squares);
        }
        for (&slot, &future) in slots.iter().zip(&futures) {
            memo.slot(slot).set(future);
        }
        self.ids.put(futures);
        self.held -= held;
        Ok(())
    }

    #[inline]
    fn count_solved(&mut self, task: Task, slots: &[u32]) {
        let solved = &mut self.report.counts.solved;
        let until_sample = (SAMPLE_EVERY - *solved % SAMPLE_EVERY - 1) as usize;
        *solved += slots.len() as u64;
        if let Some(&slot) = slots.get(until_sample).filter(|_| !task.layered) {
            let square = if task.step == Step::Full {
                Id::node(slot)
            } else {
                self.store.notes().key(slot)[0]
            };
            let samples = &mut self.report.samples;
            if samples.len() == 1024 {
                samples.drain(..512);
            }
            samples.push((square, task.level));
        }
    }
}
