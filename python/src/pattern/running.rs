//! Later and earlier generations, and what happens on the way.

use lifejump::analysis::{self};
use lifejump::format::Document;
use lifejump::{BigInt, BigUint};
use pyo3::prelude::*;

use super::{Object, Pattern};
use crate::errors::Result;
use crate::job::{Job, Memory, Turn};
use crate::values::{self};

#[pymethods]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
impl Pattern {
    /// The pattern so many generations later. One that has a `period` can also go back, though its
    /// generation stops at 0.
    ///
    /// `memory` is bytes or a text such as "2GiB", and `timeout` is seconds. `progress` is called now
    /// and then with the generations done since its last call, as `tqdm.update` expects.
    #[pyo3(signature = (generations, *, memory = None, timeout = None, threads = None, progress = None))]
    fn advance(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = values::integer)] generations: BigInt,
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
        progress: Option<Object<'_>>,
    ) -> Result<Self> {
        if generations < BigInt::ZERO {
            let back =
                |turn: &Turn| Ok(analysis::before(&self.universe(turn)?, generations.magnitude())?);
            return Self::wrap(py, Job::limited(py, memory, timeout, threads)?.run(back)?);
        }
        let start = &self.0.metadata.generation;
        let (end, mut job) = (
            start + values::generations(generations)?,
            Job::limited(py, memory, timeout, threads)?.reporting(progress, start),
        );
        let (reached, mut begun) = (job.reached.clone(), None);
        job.run(|turn| {
            let universe = match &mut begun {
                Some(universe) => universe,
                None => begun.insert(self.universe(turn)?),
            };
            reached.follow(universe);
            universe.set_deadline(turn.deadline);
            Ok(universe.advance_to(end.clone())?)
        })?;
        Self::wrap(py, py.detach(|| begun.expect("the work has made it").into_document()))
    }

    /// The number of live cells so many generations later, or of those in (x, y, width, height).
    ///
    /// This can be far quicker than `advance`: only the cells that can reach the rectangle are
    /// evolved, and a very deep count comes from a proven law. The keywords are those of `advance`.
    #[pyo3(signature = (generations, rect = None, *, memory = None, timeout = None, threads = None))]
    fn population_after(
        &self,
        py: Python<'_>,
        generations: BigInt,
        rect: Option<[BigInt; 4]>,
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
    ) -> Result<BigUint> {
        let end = &self.0.metadata.generation + values::generations(generations)?;
        let rect = rect.map(values::rect).transpose()?;
        Job::limited(py, memory, timeout, threads)?.run(|turn| {
            Ok(analysis::population_at(&mut self.universe(turn)?, &end, rect.as_ref())?)
        })
    }

    /// The cells in (x, y, width, height) so many generations later. Only those that can reach the
    /// rectangle are evolved. The keywords are those of `advance`.
    #[pyo3(signature = (generations, rect, *, memory = None, timeout = None, threads = None))]
    fn window_after(
        &self,
        py: Python<'_>,
        generations: BigInt,
        rect: [BigInt; 4],
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
    ) -> Result<Self> {
        let (generations, rect) = (values::generations(generations)?, values::rect(rect)?);
        let mut job = Job::limited(py, memory, timeout, threads)?;
        let mut window = self.with_cells(
            job.run(|turn| Ok(self.universe(turn)?.window_after(&rect, &generations)?))?,
        );
        window.metadata.generation += generations;
        Self::wrap(py, window)
    }

    /// Every cell that lives in any of the next generations, both ends included. The keywords are those of `advance`.
    #[pyo3(signature = (generations, *, memory = None, timeout = None, threads = None, progress = None))]
    fn envelope(
        &self,
        py: Python<'_>,
        generations: BigInt,
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
        progress: Option<Object<'_>>,
    ) -> Result<Self> {
        let mut job = Job::limited(py, memory, timeout, threads)?
            .reporting(progress, &self.0.metadata.generation);
        let (reached, generations) = (job.reached.clone(), values::generations(generations)?);
        Self::wrap(
            py,
            job.run(|turn| {
                let mut universe = self.universe(turn)?;
                reached.follow(&mut universe);
                let mut envelope =
                    Document::new(universe.envelope(generations.clone())?, universe.metadata());
                envelope.metadata.dropped_marks = false;
                Ok(envelope)
            })?,
        )
    }

    /// The first generation at which a cell in (x, y, width, height) changes, or None if none does within
    /// so many generations. The keywords are those of `advance`.
    #[pyo3(signature = (rect, generations, *, memory = None, timeout = None, threads = None, progress = None))]
    fn when(
        &self,
        py: Python<'_>,
        rect: [BigInt; 4],
        generations: BigInt,
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
        progress: Option<Object<'_>>,
    ) -> Result<Option<BigUint>> {
        let mut job = Job::limited(py, memory, timeout, threads)?
            .reporting(progress, &self.0.metadata.generation);
        let (reached, rect, generations) =
            (job.reached.clone(), values::rect(rect)?, values::generations(generations)?);
        job.run(|turn| {
            let mut universe = self.universe(turn)?;
            reached.follow(&mut universe);
            Ok(universe.when(&rect, generations.clone())?)
        })
    }
}
