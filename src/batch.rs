//! Many patterns at once: one thread each, and their results in the order given.
//!
//! A worker that takes a pattern first queues the slot in which its result will appear, and the
//! calling thread waits on those slots in turn. The memory is divided beforehand between the queue
//! and the workers, so no result depends on what another thread holds.

use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::Duration;

use crate::{Error, Limits, Settings};

/// Fewer workers are started than would leave each with less memory than this.
const MIN_WORKER_MEMORY: usize = 24 << 20;
/// What a thread's stack and its share of the allocator take.
const BYTES_PER_THREAD: usize = 256 << 10;

/// The results that wait for a slow one may take one part in this many of the memory.
const QUEUE_SHARE: usize = 16;
const MAX_SLOTS: usize = 4096;
/// A slot takes half of this when its result is small.
const MIN_SLOT_BYTES: usize = 6 << 10;

/// Waking the calling thread costs as much as a small pattern does. So it sleeps this long before it
/// waits for a result, and finds many.
const PAUSE: Duration = Duration::from_micros(500);

/// Does some work for each of `patterns` on up to `threads` threads, and calls `report` for each,
/// in order, on this thread. `report` is also told whether the next call follows at once, so that
/// it need not flush what it writes.
///
/// 0 threads means one for each core, and little memory means fewer. Each thread calls `new_worker`
/// once, with its fixed part of `limits`, and gives patterns to the result. `bytes` says about how much
/// a pattern and its result hold, as they may have to wait for a slow one.
///
/// ```
/// use lifejump::{Error, Limits, Pattern, Settings, Universe, batch};
///
/// let new_worker = |limits: Limits| {
///     move |seed: &&str| {
///         let settings = Settings::new().threads(1).limits(limits.clone());
///         let mut soup = Universe::new(Pattern::hashsoup("C1", seed)?).with_settings(settings);
///         soup.advance(100u8).map(|()| soup.population())
///     }
/// };
/// let mut populations = Vec::new();
/// batch::run(["k_test7", "k_test8"], 0, &Limits::new(1 << 30), new_worker, |_, _| 0, |_, population, _| {
///     population.map(|population| populations.push(population))
/// })?;
/// assert_eq!(populations[0], 60u8.into());
/// # Ok::<(), Error>(())
/// ```
///
/// # Errors
/// If no thread can be started, or `report` fails. The work under way is then finished first, unless
/// `report` has cancelled it. The error of one pattern goes to `report`.
pub fn run<P: Send, T: Send, E: From<Error> + Send, W: FnMut(&P) -> Result<T, E>>(
    patterns: impl IntoIterator<Item = P, IntoIter: Send>,
    threads: usize,
    limits: &Limits,
    new_worker: impl Fn(Limits) -> W + Sync,
    bytes: impl Fn(&P, &Result<T, E>) -> usize + Sync,
    mut report: impl FnMut(P, Result<T, E>, bool) -> Result<(), E>,
) -> Result<(), E> {
    let threads = Settings::new().threads(threads).thread_count();
    let memory = limits.memory_available();
    let workers = threads.min(memory / MIN_WORKER_MEMORY).max(1);
    let queue_bytes = memory / QUEUE_SHARE;
    let slots = (queue_bytes / MIN_SLOT_BYTES).clamp(1, MAX_SLOTS);
    let overhead = limits.reserve(queue_bytes + workers * BYTES_PER_THREAD)?;
    let share = (memory - overhead.bytes()) / workers;

    let is_too_large = |pattern: &P, result: &Result<T, E>| {
        MIN_SLOT_BYTES / 2 + bytes(pattern, result) > queue_bytes / slots
    };
    let (queue, waiting) = mpsc::sync_channel(slots);
    let jobs = Mutex::new(Some((patterns.into_iter(), queue)));
    let work = || {
        let mut worker = new_worker(limits.part(share));
        while let Some((pattern, slot)) = next_job(&jobs) {
            let result = worker(&pattern);
            let must_wait = is_too_large(&pattern, &result);
            // If the calling thread has stopped, the next job finds that out.
            let _ = slot.send(Some((pattern, result)));
            if must_wait {
                // A slot holds one message, so this waits until the result is taken. Meanwhile the
                // result has the worker's part of the memory to itself.
                let _ = slot.send(None);
            }
        }
    };
    thread::scope(|scope| {
        let start = |_| thread::Builder::new().spawn_scoped(scope, work).map(drop);
        start(0).map_err(|error| Error::Unsupported(format!("cannot start a thread: {error}")))?;
        // With one thread started, another that the system refuses only costs time.
        let _ = (1..workers).try_for_each(start);
        // It is dropped on an error, which ends the workers.
        let waiting = waiting;
        let (mut slot, mut ready) = (None, None);
        // A slot is left empty only by a worker that panicked, and the scope passes that on.
        while let Some((pattern, result)) =
            ready.take().or_else(|| wait(&slot.take().or_else(|| waiting.recv().ok())?))
        {
            // Taking a large result frees its worker, so only one of those is held here.
            if !is_too_large(&pattern, &result) {
                slot = waiting.try_recv().ok();
                ready = slot.as_ref().and_then(|slot| slot.try_recv().ok().flatten());
            }
            report(pattern, result, ready.is_some())?;
            slot.take_if(|_| ready.is_some());
        }
        Ok(())
    })
}

fn wait<T>(slot: &Receiver<Option<T>>) -> Option<T> {
    let after_a_pause = |_| {
        thread::sleep(PAUSE);
        slot.recv()
    };
    slot.try_recv().or_else(after_a_pause).ok().flatten()
}

type Jobs<I, T> = Mutex<Option<(I, SyncSender<Receiver<T>>)>>;

fn next_job<I: Iterator, T>(jobs: &Jobs<I, T>) -> Option<(I::Item, SyncSender<T>)> {
    let mut jobs = jobs.lock().ok()?;
    // Taken, and put back only if there was a job: dropping the queue ends the batch.
    let (mut patterns, queue) = jobs.take()?;
    let (pattern, (slot, waiting)) = (patterns.next()?, mpsc::sync_channel(1));
    queue.send(waiting).ok()?;
    *jobs = Some((patterns, queue));
    Some((pattern, slot))
}
