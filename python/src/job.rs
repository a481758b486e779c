//! One call from Python: without the GIL, within its limits, and stopped by Ctrl-C.
//!
//! Python handles signals only on its main thread, between calls. So work that is not done in a
//! moment starts again on a thread of its own, while the caller's looks for signals and reports progress.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use lifejump::{BigInt, BigUint, CancelHandle, Limits, Settings, Universe};
use pyo3::prelude::*;

use crate::errors::{Result, refusal};
use crate::values::count;

pub const MOMENT: Duration = Duration::from_millis(10);
const TICK: Duration = Duration::from_millis(50);

/// Asking the system takes longer than a small job does, so these are asked once.
pub static MEMORY: LazyLock<usize> = LazyLock::new(lifejump::fs::default_memory_limit);
pub static CORES: LazyLock<usize> =
    LazyLock::new(|| thread::available_parallelism().map_or(1, usize::from));

/// A number of bytes, or a text such as `2GiB`.
#[derive(FromPyObject)]
pub enum Memory {
    Bytes(BigInt),
    Text(String),
}

pub struct Job<'py> {
    py: Python<'py>,
    pub memory: usize,
    pub threads: usize,
    pub cancel: CancelHandle,
    deadline: Option<Instant>,
    progress: Option<(Bound<'py, PyAny>, BigUint)>,
    pub reached: Reached,
    /// The work ends a little before a deadline, with a lesser result and no error.
    pub winds_up: bool,
}

/// The latest generation that a universe has told of.
#[derive(Clone, Default)]
pub struct Reached(Arc<Mutex<BigUint>>);

impl Reached {
    pub fn follow(&self, universe: &mut Universe) {
        let reached = self.0.clone();
        universe.on_progress(move |now| {
            reached.lock().unwrap_or_else(PoisonError::into_inner).clone_from(&now.generation)
        });
    }
}

/// What one try at the work may use.
pub struct Turn {
    pub limits: Limits,
    pub deadline: Option<Instant>,
    threads: usize,
}

impl Turn {
    pub fn settings(&self) -> Settings {
        Settings::new().threads(self.threads).limits(self.limits.clone())
    }
}

impl<'py> Job<'py> {
    pub fn new(py: Python<'py>) -> Self {
        let (cancel, reached) = Default::default();
        Self {
            py,
            memory: *MEMORY,
            threads: *CORES,
            cancel,
            deadline: None,
            progress: None,
            reached,
            winds_up: false,
        }
    }

    pub fn limited(
        py: Python<'py>,
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
    ) -> Result<Self> {
        let memory = match memory {
            None => *MEMORY,
            Some(Memory::Bytes(bytes)) => count(bytes, "memory")?.try_into().unwrap_or(usize::MAX),
            Some(Memory::Text(text)) => {
                let size = text.parse::<bytesize::ByteSize>().map_err(|_| {
                    refusal(format!("memory={text:?} is no size, as '200M' and '8GiB' are"))
                })?;
                size.0.try_into().unwrap_or(usize::MAX)
            }
        };
        if timeout.is_some_and(|seconds| seconds.is_nan() || seconds < 0.0) {
            return Err(refusal("a timeout is a number of seconds, and not negative"));
        }
        let threads = match count(threads.unwrap_or_default(), "threads")?.try_into() {
            Ok(0) => *CORES,
            threads => threads.unwrap_or(usize::MAX),
        };
        let deadline = timeout.and_then(|seconds| {
            Instant::now().checked_add(Duration::try_from_secs_f64(seconds).ok()?)
        });
        Ok(Self { memory, deadline, threads, ..Self::new(py) })
    }

    /// Has `callback` told how many more generations are done, counting from `start`.
    pub fn reporting(self, callback: Option<Bound<'py, PyAny>>, start: &BigUint) -> Self {
        Self { progress: callback.map(|callback| (callback, start.clone())), ..self }
    }

    pub fn turn(&self, deadline: Option<Instant>) -> Turn {
        let limits = Limits::new(self.memory).cancel_handle(self.cancel.clone()).deadline(deadline);
        Turn { limits, deadline, threads: self.threads }
    }

    /// Does `work`, which must give the same result if it is cut short and then called again.
    pub fn run<T: Send>(&mut self, mut work: impl FnMut(&Turn) -> Result<T> + Send) -> Result<T> {
        let started = Instant::now();
        let end = self.deadline.into_iter().fold(started + MOMENT, Instant::min);
        let turn = self.turn(Some(end));
        let (outcome, took) = self.py.detach(|| (work(&turn), started.elapsed()));
        let is_cut_short = took >= MOMENT * 4 / 5 && (outcome.is_err() || self.winds_up);
        if !is_cut_short || self.deadline == Some(end) {
            return self.report().map_err(Into::into).and(outcome);
        }
        drop(outcome);
        self.run_once(work)
    }

    /// Does `work` on another thread. After an exception here it is cancelled, and waited for.
    pub fn run_once<T: Send>(&mut self, work: impl FnOnce(&Turn) -> Result<T> + Send) -> Result<T> {
        let ((sender, mut ended), turn) = (mpsc::channel::<()>(), self.turn(self.deadline));
        thread::scope(|scope| {
            let worker =
                thread::Builder::new().stack_size(8 << 20).spawn_scoped(scope, move || {
                    let _hangs_up = sender;
                    work(&turn)
                })?;
            let watched = loop {
                let ended = &mut ended;
                let goes_on = self.py.detach(move || ended.recv_timeout(TICK))
                    == Err(RecvTimeoutError::Timeout);
                let watched = self.py.check_signals().and_then(|()| self.report());
                if watched.is_err() || !goes_on {
                    break watched.inspect_err(|_| self.cancel.cancel());
                }
            };
            let outcome =
                self.py.detach(|| worker.join()).unwrap_or_else(|bug| panic::resume_unwind(bug));
            watched?;
            outcome
        })
    }

    fn report(&mut self) -> PyResult<()> {
        let Some((callback, told)) = &mut self.progress else { return Ok(()) };
        let reached = self.reached.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if reached > *told {
            callback.call1((&reached - std::mem::replace(told, reached.clone()),))?;
        }
        Ok(())
    }
}
