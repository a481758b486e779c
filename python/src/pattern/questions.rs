//! What a pattern is, and what it holds.

use lifejump::analysis::{self, Analyzer};
use lifejump::{BigInt, BigUint, Match};
use pyo3::prelude::*;

use super::{Object, Pattern};
use crate::errors::{Result, refusal};
use crate::job::{Job, Memory};
use crate::values::{self};

/// What a `Match` takes in Python, with its numbers and its place in a list.
const BYTES_FOR_A_MATCH: usize = 400;
/// And an `Object`, with its pattern.
const BYTES_FOR_AN_OBJECT: usize = 8000;

#[pymethods]
impl Pattern {
    /// The name of a still life, an oscillator or a ship, such as "xq4_153". Any other pattern raises.
    #[getter]
    fn apgcode(&self, py: Python<'_>) -> Result<String> {
        Job::new(py).run(|turn| Ok(analysis::apgcode(&self.copy(turn)?)?))
    }

    /// The least period of a still life, an oscillator or a ship. Any other pattern raises.
    #[getter]
    fn period(&self, py: Python<'_>) -> Result<BigUint> {
        Job::new(py).run(|turn| Ok(analysis::period(&self.universe(turn)?)?.0))
    }

    /// The (x, y) that a pattern moves in its `period`.
    #[getter]
    fn displacement(&self, py: Python<'_>) -> Result<(BigInt, BigInt)> {
        let by = Job::new(py).run(|turn| Ok(analysis::period(&self.universe(turn)?)?.1))?;
        Ok((by.x, by.y))
    }

    /// What becomes of the pattern, as an `Analysis`.
    ///
    /// It looks so many `generations` ahead, or until `timeout`, or else for about 15 seconds' work. A
    /// limit that is reached gives the fate "unknown". A claimed `period` is checked first.
    #[pyo3(signature = (generations = None, *, period = None, memory = None, timeout = None, threads = None))]
    fn analyze<'py>(
        &self,
        py: Python<'py>,
        generations: Option<BigInt>,
        period: Option<BigInt>,
        memory: Option<Memory>,
        timeout: Option<f64>,
        threads: Option<BigInt>,
    ) -> Result<Object<'py>> {
        let mut analyzer = Analyzer::new();
        if generations.is_some() || timeout.is_some() {
            analyzer = analyzer.patience(None);
        }
        if let Some(generations) = generations {
            analyzer = analyzer.generations(values::generations(generations)?);
        }
        if let Some(period) = period {
            analyzer = analyzer.period(values::generations(period)?);
        }
        let mut job = Job::limited(py, memory, timeout, threads)?;
        job.winds_up = true;
        let analysis = job.run(|turn| Ok(analyzer.analyze(&self.universe(turn)?)?))?;
        Ok(values::result(
            py,
            "analysis_from_json",
            (serde_json::to_string(&analysis).map_err(refusal)?,),
        )?)
    }

    /// Each `Object` of a pattern that has settled, in reading order. Any other pattern raises.
    #[pyo3(signature = (*, memory = None, timeout = None))]
    fn objects<'py>(
        &self,
        py: Python<'py>,
        memory: Option<Memory>,
        timeout: Option<f64>,
    ) -> Result<Vec<Object<'py>>> {
        let objects = Job::limited(py, memory, timeout, None)?.run(|turn| {
            let objects = analysis::objects(&self.universe(turn)?)?;
            let _list = turn.limits.reserve(objects.len() * BYTES_FOR_AN_OBJECT)?;
            Ok(objects)
        })?;
        let convert = |it: analysis::Object| {
            py.check_signals()?;
            let pattern = Self::wrap(py, self.with_cells(it.pattern()?))?;
            let (lane, timing) = it.course.map(|course| (course.lane, course.timing)).unzip();
            let (at, by) = (it.corner, it.displacement);
            let fields =
                (it.apgcode, it.name, at.x, at.y, it.period, by.x, by.y, lane, timing, pattern);
            Ok(values::result(py, "Object", fields)?)
        };
        objects.into_iter().map(convert).collect()
    }

    /// A `Match` for each copy of `needle`: its cells live, and every other that touches them is dead.
    ///
    /// With `orientations` its rotations and reflections are copies too, and with `phases` its other phases.
    #[pyo3(signature = (needle, *, orientations = false, phases = false, memory = None, timeout = None))]
    fn find<'py>(
        &self,
        py: Python<'py>,
        needle: &Self,
        orientations: bool,
        phases: bool,
        memory: Option<Memory>,
        timeout: Option<f64>,
    ) -> Result<Vec<Object<'py>>> {
        let copies: Vec<_> = Job::limited(py, memory, timeout, None)?.run(|turn| {
            let matches = self
                .copy(turn)?
                .pattern
                .find(&self.needle(needle, orientations, phases)?, &self.0.metadata.grid)?;
            let _list = turn
                .limits
                .reserve((matches.count() * BYTES_FOR_A_MATCH).try_into().unwrap_or(usize::MAX))?;
            Ok(matches
                .list()?
                .map(|copy| turn.limits.check().map(|()| copy))
                .collect::<lifejump::Result<_>>()?)
        })?;
        let convert = |Match { corner, symmetry, phase, .. }| {
            py.check_signals()?;
            values::result(py, "Match", (corner.x, corner.y, symmetry.to_string(), phase))
        };
        Ok(copies.into_iter().map(convert).collect::<PyResult<_>>()?)
    }

    /// The number of copies that `find` would list, however large.
    #[pyo3(signature = (needle, *, orientations = false, phases = false, memory = None, timeout = None))]
    fn count(
        &self,
        py: Python<'_>,
        needle: &Self,
        orientations: bool,
        phases: bool,
        memory: Option<Memory>,
        timeout: Option<f64>,
    ) -> Result<BigUint> {
        Job::limited(py, memory, timeout, None)?.run(|turn| {
            Ok(self
                .copy(turn)?
                .pattern
                .find(&self.needle(needle, orientations, phases)?, &self.0.metadata.grid)?
                .count())
        })
    }

    /// The pieces whose cells touch, in reading order, each where it lies.
    fn components(&self, py: Python<'_>) -> Result<Vec<Self>> {
        let pieces: Vec<_> = Job::new(py).run(|turn| {
            Ok(self
                .copy(turn)?
                .pattern
                .components(&self.0.metadata.grid)?
                .collect::<lifejump::Result<_>>()?)
        })?;
        pieces
            .into_iter()
            .map(|piece| {
                py.check_signals()?;
                Self::wrap(py, self.with_cells(piece))
            })
            .collect()
    }
}
