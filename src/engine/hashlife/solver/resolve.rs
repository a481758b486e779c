//! Filling the slots whose results are not known yet, in batches and by work stealing.
//!
//! Splitting a list narrows its batches, so a thread offers half of one only when it has nothing
//! else on offer. That one offer is then its oldest and largest piece of work. Results travel
//! through the store, so a finished half has nothing to hand back.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use rayon::ThreadPool;

use super::{Context, Frame, Report, Solver, Stop};
use crate::store::{Entry, Id, Shared, ensure_stack};

/// What one level of the recursion holds, and what each square of its batch adds.
const BYTES_PER_LEVEL: usize = 3 << 10;
const BYTES_PER_SQUARE: usize = 512;

/// How long to wait for another thread's result before computing it too.
const WAIT: Duration = Duration::from_micros(30);

/// One solved square in about this many is kept as a sample.
const SAMPLE_EVERY: u64 = 512;

/// A function of the squares of one level whose values the store remembers.
pub trait Query: Copy + Send + Sync {
    type Entry: Entry;

    fn level(self) -> u32;

    /// Appends the value for each of `entries` to `results`, without asking if it is known.
    fn compute<'a>(
        self,
        solver: &mut Solver<'a>,
        pool: Option<&SolverPool<'a>>,
        entries: &[Self::Entry],
        results: &mut Vec<Id>,
    ) -> Result<(), Stop>;
}

impl<'a> Solver<'a> {
    /// Computes the results of the frame's unknown windows, and writes them in.
    #[inline]
    pub fn resolve<Q: Query>(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        query: Q,
        Frame { windows, unknown, entries, batch }: &mut Frame<Q::Entry>,
    ) -> Result<(), Stop> {
        if unknown.is_empty() {
            return Ok(());
        }
        entries.clear();
        entries.extend(unknown.iter().map(|&place| windows[place as usize].entry));
        // The stack check leaves room for many levels, so it need not be made at each.
        if query.level().is_multiple_of(16) {
            ensure_stack(|| self.fill(pool, query, entries, batch))?;
        } else {
            self.fill(pool, query, entries, batch)?;
        }
        for place in unknown.drain(..) {
            let window = &mut windows[place as usize];
            window.result = window.entry.slot(self.store).get().expect("it was filled");
        }
        Ok(())
    }

    /// Fills `entries`, which may hold duplicates, or entries that other threads are working on.
    fn fill<Q: Query>(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        query: Q,
        entries: &[Q::Entry],
        batch: &mut Vec<Q::Entry>,
    ) -> Result<(), Stop> {
        let store = self.store;
        let mut rest = entries;
        while !rest.is_empty() {
            if let Some(pool) =
                pool.filter(|pool| pool.wants(query.level() - self.base_level, rest.len()))
            {
                pool.share(self, query, rest, batch)?;
                break;
            }
            let next;
            (next, rest) = rest.split_at(rest.len().min(self.context.batch));
            batch.clear();
            batch.extend(next.iter().filter(|entry| self.writer.claim(entry.slot(store))));
            let solved = self.solve(pool, query, batch);
            solved.inspect_err(|_| batch.iter().for_each(|entry| entry.slot(store).release()))?;
        }
        if self.writer.is_shared() { self.help(pool, query, entries, batch) } else { Ok(()) }
    }

    /// Fills those of `entries` that other threads have claimed, if they are slow about it. To wait
    /// for good could deadlock, and going down into their squares finds work to share.
    fn help<Q: Query>(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        query: Q,
        entries: &[Q::Entry],
        missing: &mut Vec<Q::Entry>,
    ) -> Result<(), Stop> {
        let store = self.store;
        let is_missing = |entry: &Q::Entry| entry.slot(store).get().is_none();
        missing.clear();
        missing.extend(entries.iter().copied().filter(is_missing));
        if missing.is_empty() {
            return Ok(());
        }
        let since = Instant::now();
        while !missing.is_empty() && since.elapsed() < WAIT {
            // What the others have on offer is likely a part of what this waits for. An offer of its
            // own would come first, and would hold up its claims.
            if pool.is_some_and(SolverPool::offers_nothing) {
                rayon::yield_now();
            } else {
                std::hint::spin_loop();
            }
            missing.retain(is_missing);
        }
        missing.sort_unstable();
        missing.dedup();
        missing.rchunks(self.context.batch).try_for_each(|batch| self.solve(pool, query, batch))
    }

    #[inline]
    fn solve<Q: Query>(
        &mut self,
        pool: Option<&SolverPool<'a>>,
        query: Q,
        entries: &[Q::Entry],
    ) -> Result<(), Stop> {
        if entries.is_empty() {
            return Ok(());
        }
        self.poll()?;
        let held = BYTES_PER_LEVEL + entries.len() * BYTES_PER_SQUARE;
        self.held += held;
        if self.held > self.memory.bytes() {
            self.memory.resize(self.held).map_err(|_| Stop::TooDeep(self.held))?;
        }
        let mut results = self.ids.take_empty();
        query.compute(self, pool, entries, &mut results)?;
        for (entry, &result) in entries.iter().zip(&results) {
            entry.slot(self.store).set(result);
        }
        self.ids.put(results);
        self.held -= held;
        Ok(())
    }

    /// Counts `squares` as solved, and keeps one if a sample is due.
    #[inline]
    pub(super) fn count_solved(&mut self, level: u32, squares: &[Id]) {
        self.report.counts.add_batch(squares.len());
        let since_due = (self.report.counts.solved % SAMPLE_EVERY) as usize;
        if let Some(&square) = squares.iter().rev().nth(since_due) {
            let samples = &mut self.report.samples;
            if samples.len() == 1024 {
                samples.drain(..512);
            }
            samples.push((square, level));
        }
    }
}

/// The solvers of one attempt on several threads.
pub struct SolverPool<'a> {
    threads: &'a ThreadPool,
    context: &'a Context<'a>,
    store: Shared<'a>,
    /// Idle solvers, by thread. A thread needs several, as it steals while it waits.
    idle: Vec<CachePadded<Mutex<Vec<Solver<'a>>>>>,
}

impl<'a> SolverPool<'a> {
    pub fn new(threads: &'a ThreadPool, context: &'a Context<'a>, store: Shared<'a>) -> Self {
        let idle = (0..threads.current_num_threads()).map(|_| CachePadded::default()).collect();
        Self { threads, context, store, idle }
    }

    /// Runs `work` with an idle solver of the current thread.
    pub fn with_solver<T>(&self, work: impl FnOnce(&mut Solver<'a>) -> T) -> T {
        let own = &self.idle[self.threads.current_thread_index().unwrap_or(0)];
        let idle = || own.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut solver = spare.unwrap_or_else(|| Solver::new(self.context, self.store.writer()));
        let outcome = work(&mut solver);
        idle().push(solver);
        outcome
    }

    /// Whether `count` squares, `height` levels above the base case, are worth sharing just now.
    #[inline]
    fn wants(&self, height: u32, count: usize) -> bool {
        // A few neighbouring windows mostly need the same squares below them, so they stay together.
        let enough = match height {
            0 => 32,
            1..4 => 16,
            _ => 4,
        };
        count >= enough && self.offers_nothing()
    }

    #[inline]
    fn offers_nothing(&self) -> bool {
        self.threads.current_thread_has_pending_tasks() == Some(false)
    }

    /// Fills one half of `entries` with `solver`, and offers the other.
    fn share<Q: Query>(
        &self,
        solver: &mut Solver<'a>,
        query: Q,
        entries: &[Q::Entry],
        batch: &mut Vec<Q::Entry>,
    ) -> Result<(), Stop> {
        let (ours, offered) = entries.split_at(entries.len() / 2);
        let fill = |solver: &mut Solver<'a>, entries, batch: &mut Vec<_>| {
            solver.fill(Some(self), query, entries, batch).map_err(|stop| solver.unwind(stop, &[]))
        };
        let (ours, offered) = rayon::join(
            || fill(solver, ours, batch),
            || self.with_solver(|solver| fill(solver, offered, &mut Vec::new())),
        );
        ours.err().max(offered.err()).map_or(Ok(()), Err)
    }

    pub fn into_report(self) -> Report {
        let mut total = Report::default();
        for idle in self.idle.into_iter().map(CachePadded::into_inner) {
            for Solver { report, .. } in idle.into_inner().unwrap_or_else(PoisonError::into_inner) {
                total.counts.add(report.counts);
                total.unfinished.extend(report.unfinished);
                total.samples.extend(report.samples);
            }
        }
        total
    }
}
