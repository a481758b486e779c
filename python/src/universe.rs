//! The class `Universe`, and the rows of its series.

use std::process;

use lifejump::format::Document;
use lifejump::{BigInt, BigUint, CancelHandle, Limits, Sample, Schedule};
use pyo3::prelude::*;

use crate::errors::Result;
use crate::job::{Job, MEMORY, Memory};
use crate::pattern::Pattern;
use crate::values::{self, brief};

/// A pattern that advances in place, and keeps what it has learned within `memory`.
///
/// After any exception, KeyboardInterrupt too, it stands at the last generation that it finished,
/// and can go on. Only one thread may use it at a time.
#[pyclass(module = "lifejump")]
pub struct Universe {
    inner: lifejump::Universe,
    cancel: CancelHandle,
    /// The process that has its threads.
    process: u32,
}

impl Universe {
    /// In a forked process the threads are gone, and waiting for them would never end.
    fn here(&mut self) -> &mut lifejump::Universe {
        if std::mem::replace(&mut self.process, process::id()) != self.process {
            // A new rule gets a new engine.
            self.inner.set_rule(self.inner.rule().clone());
        }
        &mut self.inner
    }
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
            inner: py.detach(|| pattern.universe(&turn))?,
            cancel: job.cancel,
            process: process::id(),
        })
    }

    /// Advances by so many generations. The keywords are those of `Pattern.advance`.
    #[pyo3(signature = (generations = BigInt::from(1), *, timeout = None, progress = None), text_signature = "($self, generations=1, *, timeout=None, progress=None)")]
    fn advance(
        &mut self,
        py: Python<'_>,
        generations: BigInt,
        timeout: Option<f64>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> Result<()> {
        let end = self.inner.generation() + values::generations(generations)?;
        self.advance_to(py, end.into(), timeout, progress)
    }

    /// Advances until the generation is `generation`, as is handy after a stop.
    #[pyo3(signature = (generation, *, timeout = None, progress = None))]
    fn advance_to(
        &mut self,
        py: Python<'_>,
        generation: BigInt,
        timeout: Option<f64>,
        progress: Option<Bound<'_, PyAny>>,
    ) -> Result<()> {
        let (end, cancel) = (values::generations(generation)?, self.cancel.clone());
        let universe = self.here();
        let mut job =
            Job::limited(py, None, timeout, None)?.reporting(progress, universe.generation());
        job.cancel = cancel;
        job.reached.follow(universe);
        let outcome = job.run(|turn| {
            universe.set_deadline(turn.deadline);
            Ok(universe.advance_to(end.clone())?)
        });
        universe.set_deadline(None);
        self.cancel.reset();
        outcome
    }

    /// A `Sample` of this generation, of one in `every`, and of the last. The universe advances as they are asked for.
    #[pyo3(signature = (generations, every = BigInt::from(1)), text_signature = "($self, generations, every=1)")]
    fn series(this: Bound<'_, Self>, generations: BigInt, every: BigInt) -> Result<Series> {
        let start = this.try_borrow().map_err(PyErr::from)?.generation();
        let end = &start + values::generations(generations)?;
        Ok(Series {
            schedule: Schedule::every(values::generations(every)?, start..=end)?,
            universe: this.unbind(),
        })
    }

    /// A copy of the present generation.
    #[getter]
    fn pattern(&self, py: Python<'_>) -> Result<Pattern> {
        let cells = py.detach(|| self.inner.pattern().copy_within(&Limits::new(*MEMORY)))?;
        Pattern::wrap(py, Document::new(cells, self.inner.metadata()))
    }

    /// The number of live cells.
    #[getter]
    fn population(&mut self, py: Python<'_>) -> BigUint {
        py.detach(|| self.here().population())
    }

    /// The present generation.
    #[getter]
    fn generation(&self) -> BigUint {
        self.inner.generation().clone()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Universe at generation {} under {}>",
            brief(self.inner.generation()),
            self.inner.rule()
        )
    }
}

#[pyclass(module = "lifejump")]
struct Series {
    universe: Py<Universe>,
    schedule: Schedule,
}

#[pymethods]
impl Series {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        // A row that is stopped is tried again by the next call.
        let mut rest = self.schedule.clone();
        let Some(next) = rest.next() else { return Ok(None) };
        let universe = &mut *self.universe.try_borrow_mut(py).map_err(PyErr::from)?;
        universe.advance_to(py, next.into(), None, None)?;
        let Sample { generation, population, bounds, .. } = py.detach(|| universe.inner.sample());
        let row =
            values::result(py, "Sample", (generation, population, bounds.map(values::bounds)))?;
        self.schedule = rest;
        Ok(Some(row))
    }
}
