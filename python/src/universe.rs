//! The class `Universe`, and the rows of its series.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, TryLockError};
use std::thread::{self, ThreadId};
use std::time::Instant;

use lifejump::format::Document;
use lifejump::{BigInt, BigUint, CancelHandle, Error, Limits, Running, Schedule};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyCFunction};

use crate::errors::Result;
use crate::job::{Job, MEMORY, MOMENT, Memory};
use crate::pattern::Pattern;
use crate::values::{self, SampleMaker, brief};

/// How many forks lie between the process that imported this module and this one. To ask for the
/// process's id instead would take a fifth of the time of a short step.
static FORKS: AtomicU64 = AtomicU64::new(0);

/// Has Python count its forks, where it has any.
pub fn count_forks(py: Python<'_>) -> PyResult<()> {
    let Some(register) = py.import("os")?.getattr_opt("register_at_fork")? else { return Ok(()) };
    let count = PyCFunction::new_closure(py, None, None, |_, _| _ = FORKS.fetch_add(1, Relaxed))?;
    register.call((), Some(&[("after_in_child", count)].into_py_dict(py)?)).map(drop)
}

/// A pattern that advances in place, and keeps what it has learned within `memory`.
///
/// After any exception, KeyboardInterrupt too, it stands at the last generation that it finished,
/// and can go on. Only one thread may use it at a time. A `progress` callback may read it, and
/// sees the last finished generation.
#[pyclass(frozen, module = "lifejump")]
pub struct Universe {
    /// With the count of [`FORKS`] in the process that has its threads.
    inner: Mutex<(Running, u64)>,
    cancel: CancelHandle,
    /// The thread that is in a call to advance. It is locked only while the GIL is held.
    advancing: Mutex<Option<ThreadId>>,
    /// How often that thread has stopped the run to read the universe.
    pauses: AtomicU64,
}

impl Universe {
    /// Lets `work` have the whole universe, without the GIL.
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut lifejump::Universe) -> T + Send,
    ) -> Result<T> {
        Ok(self.with_run(py, |running| running.universe().map(work))??)
    }

    fn with_run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut Running) -> T + Send,
    ) -> Result<T> {
        let advancing = *self.advancing.lock().unwrap_or_else(PoisonError::into_inner);
        if advancing == Some(thread::current().id()) {
            // This is a callback. The run gives way, and goes on when it has returned.
            self.pauses.fetch_add(1, Relaxed);
            self.cancel.cancel();
            return Ok(py.detach(|| {
                work(here(&mut self.inner.lock().unwrap_or_else(PoisonError::into_inner)))
            }));
        }
        py.detach(|| match self.inner.try_lock() {
            _ if advancing.is_some() => Err(in_use().into()),
            Ok(mut inner) => Ok(work(here(&mut inner))),
            Err(TryLockError::Poisoned(inner)) => Ok(work(here(&mut inner.into_inner()))),
            Err(TryLockError::WouldBlock) => Err(in_use().into()),
        })
    }

    /// Advances to `generation`, on the way to the end that has been set.
    fn run_to(
        &self,
        py: Python<'_>,
        generation: &BigUint,
        timeout: Option<f64>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> Result<()> {
        let job = Job::limited(py, None, timeout, None)?;
        let advancing = || self.advancing.lock().unwrap_or_else(PoisonError::into_inner);
        let reached = job.reached.clone();
        if progress.is_some() {
            self.with(py, |universe| reached.follow(universe))?;
        }
        let start = self.with_run(py, |running| running.generation().clone())?;
        match &mut *advancing() {
            Some(_) => return Err(in_use().into()),
            idle => *idle = Some(thread::current().id()),
        }
        let mut job = job.reporting(progress, &start);
        job.cancel = self.cancel.clone();
        let outcome = loop {
            let pauses = self.pauses.load(Relaxed);
            let outcome = job.run(|turn| {
                let running = &mut self.inner.lock().unwrap_or_else(PoisonError::into_inner).0;
                match advance_until(running, generation, turn.deadline) {
                    Err(Error::Cancelled) if self.pauses.load(Relaxed) > pauses => Ok(false),
                    outcome => Ok(outcome.map(|()| true)?),
                }
            });
            self.cancel.reset();
            if !matches!(outcome, Ok(false)) {
                break outcome;
            }
        };
        *advancing() = None;
        outcome.map(drop)
    }
}

fn advance_until(
    running: &mut Running,
    generation: &BigUint,
    deadline: Option<Instant>,
) -> lifejump::Result<()> {
    running.set_deadline(deadline);
    let outcome = running.advance_to(generation.clone());
    running.set_deadline(None);
    outcome
}

/// In a forked process the threads are gone, and waiting for them would never end.
fn here((running, owner): &mut (Running, u64)) -> &mut Running {
    if std::mem::replace(owner, FORKS.load(Relaxed)) != *owner
        && let Ok(universe) = running.universe()
    {
        // A new rule gets a new engine.
        universe.set_rule(universe.rule().clone());
    }
    running
}

fn in_use() -> PyErr {
    PyRuntimeError::new_err("the universe is in use by another call")
}

#[pymethods]
impl Universe {
    #[new]
    #[pyo3(signature = (pattern, *, memory = None, threads = None))]
    fn new(
        py: Python<'_>,
        pattern: &Pattern,
        memory: Option<Memory>,
        threads: Option<BigInt>,
    ) -> Result<Self> {
        let job = Job::limited(py, memory, None, threads)?;
        let turn = job.turn(None);
        Ok(Self {
            inner: Mutex::new((
                Running::new(py.detach(|| pattern.universe(&turn))?, 0_u8),
                FORKS.load(Relaxed),
            )),
            cancel: job.cancel,
            advancing: Mutex::default(),
            pauses: AtomicU64::default(),
        })
    }

    /// Advances by so many generations. The keywords are those of `Pattern.advance`.
    #[pyo3(signature = (generations = BigInt::from(1), *, timeout = None, progress = None), text_signature = "($self, generations=1, *, timeout=None, progress=None)")]
    fn advance(
        &self,
        py: Python<'_>,
        generations: BigInt,
        timeout: Option<f64>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> Result<()> {
        let end = self.generation(py)? + values::generations(generations)?;
        self.advance_to(py, end.into(), timeout, progress)
    }

    /// Advances until the generation is `generation`, as is handy after a stop.
    #[pyo3(signature = (generation, *, timeout = None, progress = None))]
    fn advance_to(
        &self,
        py: Python<'_>,
        generation: BigInt,
        timeout: Option<f64>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> Result<()> {
        let end = values::generations(generation)?;
        self.with_run(py, |running| running.set_end(end.clone()))?;
        self.run_to(py, &end, timeout, progress)
    }

    /// A `Sample` of this generation, of one in `every`, and of the last. The universe advances as they are asked for.
    #[pyo3(signature = (generations, every = BigInt::from(1)), text_signature = "($self, generations, every=1)")]
    fn series(this: Bound<'_, Self>, generations: BigInt, every: BigInt) -> Result<Series> {
        let start = this.get().generation(this.py())?;
        let end = &start + values::generations(generations)?;
        Ok(Series {
            schedule: Schedule::every(values::generations(every)?, start..=end.clone())?,
            end,
            next: None,
            rows: SampleMaker::new(this.py())?,
            universe: this.unbind(),
        })
    }

    /// A copy of the present generation.
    #[getter]
    fn pattern(&self, py: Python<'_>) -> Result<Pattern> {
        let copy = self.with(py, |universe| {
            let cells = universe.pattern().copy_within(&Limits::new(*MEMORY));
            cells.map(|cells| Document::new(cells, universe.metadata()))
        });
        Pattern::wrap(py, copy??)
    }

    /// The number of live cells. While the background is alive they are endless, and this raises.
    #[getter]
    fn population(&self, py: Python<'_>) -> Result<BigUint> {
        self.with(py, |it| {
            values::check_countable(it.background_alive()).map(|()| it.population())
        })?
    }

    /// The present generation.
    #[getter]
    fn generation(&self, py: Python<'_>) -> Result<BigUint> {
        self.with_run(py, |running| running.generation().clone())
    }

    fn __repr__(&self, py: Python<'_>) -> Result<String> {
        self.with(py, |it| {
            format!("<Universe at generation {} under {}>", brief(it.generation()), it.rule())
        })
    }
}

#[pyclass(module = "lifejump")]
struct Series {
    universe: Py<Universe>,
    schedule: Schedule,
    end: BigUint,
    /// The generation of a row that was stopped, which the next call tries again.
    next: Option<BigUint>,
    rows: SampleMaker,
}

#[pymethods]
impl Series {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        self.next = self.next.take().or_else(|| self.schedule.next());
        let Some(next) = &self.next else { return Ok(None) };
        let universe = self.universe.get();
        // Most rows are quick, and need no thread that looks for Ctrl-C.
        let quick = universe.with_run(py, |running| {
            running.set_end(self.end.clone());
            advance_until(running, next, Some(Instant::now() + MOMENT))
                .and_then(|()| running.sample())
        })?;
        let sample = match quick {
            Err(Error::TimedOut) => {
                universe.run_to(py, next, None, None)?;
                universe.with_run(py, Running::sample)?
            }
            quick => quick,
        }?;
        py.check_signals()?;
        self.next = None;
        Ok(Some(self.rows.make(py, sample)?))
    }
}
