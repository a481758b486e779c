//! Finding out which futures are not known yet, and working through those in batches.

use super::{Crew, Solver, Stop, Task};
use crate::engine::step::Step;
use crate::store::{Id, Memo, Note, deeper};

/// Enough squares to keep the memory system busy, and few enough for their lines to stay cached.
const BATCH: usize = 32;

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
        let mut slots = self.indices.take();
        if task.step == Step::Full {
            slots.extend(squares.iter().map(|square| square.index()));
        } else {
            let tag = self.attempt.steps.tag(task.step);
            self.quads.clear();
            self.quads
                .extend(squares.iter().map(|&id| Note::key([id, Id::EMPTY], tag, SHORT_FUTURE)));
            self.writer.open_notes(&self.quads, &mut slots)?;
        }
        self.recall(crew, task, &slots, futures)?;
        self.indices.put(slots);
        Ok(())
    }

    fn memo(&self, task: Task) -> Memo<'a> {
        if task.step == Step::Full && !task.layered {
            self.store.futures()
        } else {
            self.store.notes()
        }
    }

    /// Appends what each of `slots` holds to `futures`, filling the unknown ones first.
    pub(in crate::engine) fn recall(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        slots: &[u32],
        futures: &mut Vec<Id>,
    ) -> Result<(), Stop> {
        let memo = self.memo(task);
        self.report.counts.lookups += slots.len() as u64;
        let mut unknown = self.indices.take();
        unknown.resize(slots.len(), 0);
        // Known or not is a coin toss, so the list is made without a branch.
        let mut count = 0;
        for &slot in slots {
            unknown[count] = slot;
            count += usize::from(memo.slot(slot).get().is_none());
        }
        if count > 0 {
            deeper(|| self.fill(crew, task, &unknown[..count]))?;
        }
        self.indices.put(unknown);
        futures.extend(slots.iter().map(|&slot| memo.slot(slot).get().expect("it was filled")));
        Ok(())
    }

    /// Fills `slots`, which may hold duplicates, or slots that other threads are working on.
    pub(super) fn fill(
        &mut self,
        crew: Option<&Crew<'a>>,
        task: Task,
        mut slots: &[u32],
    ) -> Result<(), Stop> {
        let memo = self.memo(task);
        let (mut batch, mut taken) = (self.indices.take(), self.indices.take());
        while !slots.is_empty() {
            if let Some(crew) = crew.filter(|crew| crew.wants(task, slots.len())) {
                crew.share(self, task, slots)?;
                break;
            }
            batch.clear();
            while batch.len() < BATCH
                && let Some(&slot) = slots.split_off_first()
            {
                if self.writer.claim(memo.slot(slot)) { &mut batch } else { &mut taken }.push(slot);
            }
            let solved = self.solve(crew, task, &batch);
            solved.inspect_err(|_| batch.iter().for_each(|&slot| memo.slot(slot).release()))?;
        }
        // Never wait for another thread. Going down into its squares instead lends it a hand.
        taken.retain(|&slot| memo.slot(slot).get().is_none());
        taken.sort_unstable();
        taken.dedup();
        for batch in taken.rchunks(BATCH) {
            self.solve(crew, task, batch)?;
        }
        self.indices.put(taken);
        self.indices.put(batch);
        Ok(())
    }

    fn solve(&mut self, crew: Option<&Crew<'a>>, task: Task, slots: &[u32]) -> Result<(), Stop> {
        if slots.is_empty() {
            return Ok(());
        }
        self.poll()?;
        let memo = self.memo(task);
        let (mut squares, mut futures) = (self.ids.take(), self.ids.take());
        if task.layered {
            squares.extend(
                (0..2).flat_map(|layer| slots.iter().map(move |&slot| memo.key(slot)[layer])),
            );
            self.work_out_layers(crew, task, &squares, &mut futures)?;
        } else {
            let full = task.step == Step::Full;
            squares.extend(
                slots.iter().map(|&slot| if full { Id::node(slot) } else { memo.key(slot)[0] }),
            );
            self.work_out(crew, task, &squares, &mut futures)?;
        }
        for (&slot, &future) in slots.iter().zip(&futures) {
            memo.slot(slot).set(future);
        }
        self.count_solved(task, &squares[..slots.len()]);
        self.ids.put(futures);
        self.ids.put(squares);
        Ok(())
    }

    fn count_solved(&mut self, task: Task, squares: &[Id]) {
        let report = &mut self.report;
        let until_sample = (SAMPLE_EVERY - report.counts.solved % SAMPLE_EVERY - 1) as usize;
        report.counts.solved += squares.len() as u64;
        if let Some(&square) = squares.get(until_sample).filter(|_| !task.layered) {
            if report.samples.len() == 1024 {
                report.samples.drain(..512);
            }
            report.samples.push((square, task.level));
        }
    }
}
