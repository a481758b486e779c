//! Sharing a jump among threads by work stealing.
//!
//! Splitting a list narrows its batches, so a thread offers half of one only when it has nothing
//! else on offer. That one offer is then its oldest and largest piece of work. Results travel
//! through the store, so a finished half has nothing to hand back.

use std::sync::{Mutex, PoisonError};

use rayon::ThreadPool;

use super::{Attempt, BASE_LEVEL, Report, Solver, Stop, Task};
use crate::store::Shared;

pub(in crate::engine) struct Crew<'a> {
    pool: &'a ThreadPool,
    attempt: &'a Attempt<'a>,
    store: Shared<'a>,
    /// Idle solvers, by thread. A thread needs several, as it steals while it waits.
    idle: Vec<Bench<'a>>,
}

/// On a cache line of its own, and locked by one thread alone.
#[derive(Default)]
#[repr(align(128))]
struct Bench<'a>(Mutex<Vec<Solver<'a>>>);

impl<'a> Crew<'a> {
    pub(in crate::engine) fn new(
        pool: &'a ThreadPool,
        attempt: &'a Attempt<'a>,
        store: Shared<'a>,
    ) -> Self {
        let idle = (0..pool.current_num_threads()).map(|_| Bench::default()).collect();
        Self { pool, attempt, store, idle }
    }

    /// Runs `work` with an idle solver of the current thread.
    pub(in crate::engine) fn with_solver<T>(&self, work: impl FnOnce(&mut Solver<'a>) -> T) -> T {
        let bench = &self.idle[self.pool.current_thread_index().unwrap_or(0)];
        let idle = || bench.0.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut solver = spare.unwrap_or_else(|| Solver::new(self.attempt, self.store.writer()));
        let outcome = work(&mut solver);
        idle().push(solver);
        outcome
    }

    /// Whether `count` squares are worth sharing just now.
    #[inline]
    pub(super) fn wants(&self, task: Task, count: usize) -> bool {
        // A few neighbouring windows mostly need the same squares below them, so they stay together.
        let enough = match task.level - BASE_LEVEL {
            0 => 32,
            1 => 8,
            _ => 4,
        };
        count >= enough && self.pool.current_thread_has_pending_tasks() == Some(false)
    }

    /// Fills one half of `slots` with `solver`, and offers the other.
    pub(super) fn share(
        &self,
        solver: &mut Solver<'a>,
        task: Task,
        slots: &[u32],
    ) -> Result<(), Stop> {
        let (ours, offered) = slots.split_at(slots.len() / 2);
        let held = solver.held;
        let fill = |solver: &mut Solver<'a>, slots| {
            solver.held = held;
            let mut batch = solver.indices.take();
            let outcome = solver.fill(Some(self), task, slots, &mut batch);
            solver.indices.put(batch);
            outcome.map_err(|stop| solver.unwind(stop, &[]))
        };
        let (ours, offered) =
            rayon::join(|| fill(solver, ours), || self.with_solver(|solver| fill(solver, offered)));
        ours.err().max(offered.err()).map_or(Ok(()), Err)
    }

    pub(in crate::engine) fn into_report(self) -> Report {
        let mut total = Report::default();
        for bench in self.idle {
            for Solver { report, .. } in
                bench.0.into_inner().unwrap_or_else(PoisonError::into_inner)
            {
                total.counts.add(report.counts);
                total.unfinished.extend(report.unfinished);
                total.samples.extend(report.samples);
            }
        }
        total
    }
}
