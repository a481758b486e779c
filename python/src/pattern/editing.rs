//! Patterns that are made from this one.

use lifejump::format::Document;
use lifejump::{BigInt, Combination, Symmetry};
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use super::{Object, Pattern};
use crate::errors::{Result, refusal};
use crate::files::{RuleName, World};
use crate::job::{Job, Memory};
use crate::values::{self, Pair};

#[pymethods]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
impl Pattern {
    /// The same cells, moved. On a torus they wrap.
    fn shift(
        &self,
        py: Python<'_>,
        #[pyo3(from_py_with = values::integer)] x: BigInt,
        #[pyo3(from_py_with = values::integer)] y: BigInt,
    ) -> Result<Self> {
        self.edited(py, Job::new(py), |it| it.shift((x.clone(), y.clone())))
    }

    /// Turned clockwise about (0, 0), by a multiple of 90 degrees.
    ///
    /// That is refused if the cells would then evolve differently, unless `cells_only`.
    #[pyo3(signature = (degrees, *, cells_only = false))]
    fn rotate(&self, py: Python<'_>, degrees: i64, cells_only: bool) -> Result<Self> {
        if degrees % 90 != 0 {
            return Err(refusal("a rotation is a multiple of 90 degrees"));
        }
        let turns =
            [Symmetry::Identity, Symmetry::Rotate90, Symmetry::Rotate180, Symmetry::Rotate270];
        self.turned(py, turns[(degrees / 90).rem_euclid(4) as usize], cells_only)
    }

    /// Mirrored: "x" or "y" negates that coordinate, and "diagonal" or "antidiagonal" is the mirror.
    #[pyo3(signature = (axis, *, cells_only = false))]
    fn flip(&self, py: Python<'_>, axis: &str, cells_only: bool) -> Result<Self> {
        self.turned(
            py,
            match axis {
                "x" => Symmetry::FlipX,
                "y" => Symmetry::FlipY,
                "diagonal" => Symmetry::Transpose,
                "antidiagonal" => Symmetry::AntiTranspose,
                _ => return Err(refusal("an axis is 'x', 'y', 'diagonal' or 'antidiagonal'")),
            },
            cells_only,
        )
    }

    /// Turned by a symmetry such as "rotate-90" or "flip-x", as a `Match` names it.
    #[pyo3(signature = (symmetry, *, cells_only = false))]
    fn transform(&self, py: Python<'_>, symmetry: &str, cells_only: bool) -> Result<Self> {
        self.turned(py, symmetry.parse()?, cells_only)
    }

    /// With the live cells of `other` in the place of whatever is there. Under `mode="copy"` the dead cells
    /// of its bounding box count too; "or", "and" and "xor" are the operators. `cells_only` ignores its rule and grid.
    #[pyo3(signature = (other, mode = "live", *, cells_only = false, wrap = false))]
    fn paste(
        &self,
        py: Python<'_>,
        other: &Self,
        mode: &str,
        cells_only: bool,
        wrap: bool,
    ) -> Result<Self> {
        let how = match mode {
            "live" => Combination::Paste,
            "copy" => Combination::Copy,
            "or" => Combination::Union,
            "and" => Combination::Intersection,
            "xor" => Combination::SymmetricDifference,
            _ => return Err(refusal("mode is 'live', 'copy', 'or', 'and' or 'xor'")),
        };
        self.edited(py, Job::new(py), |it| {
            (it.allow.cells_only, it.allow.wrap) = (cells_only, wrap);
            it.combine(&other.0, how)
        })
    }

    /// With each (x, y) of `cells` in the state that it maps to, where 0 is dead.
    fn set(&self, py: Python<'_>, cells: &Bound<'_, PyMapping>) -> Result<Self> {
        let cell = |item: Object<'_>| {
            let (place, state): (Pair, BigInt) = item.extract()?;
            let state = u8::try_from(state).map_err(|_| refusal("a state is from 0 to 255"))?;
            Ok((values::point(place), state))
        };
        let cells: Vec<_> = cells.items()?.into_iter().map(cell).collect::<Result<_>>()?;
        self.edited(py, Job::new(py), |it| it.set_states(cells.iter().cloned()))
    }

    /// The same cells under another rule, and on its grid if it names one.
    fn with_rule(&self, py: Python<'_>, rule: RuleName) -> Result<Self> {
        let world = World { rule: Some(rule), ..World::default() };
        let spec = Job::new(py).run(|turn| world.spec(&turn.limits))?;
        self.edited(py, Job::new(py), |it| it.set_rule(spec.clone()))
    }

    /// The same cells, said to be at this generation.
    fn with_generation(&self, py: Python<'_>, generation: BigInt) -> Result<Self> {
        let generation = values::count(generation, "a generation")?;
        self.edited(py, Job::new(py), |it| it.set_generation(generation.clone()))
    }

    /// The live cells of a History or Super rule, under its rule of two states.
    fn without_marks(&self, py: Python<'_>) -> Result<Self> {
        self.edited(py, Job::new(py), Document::drop_marks)
    }

    /// The cells in a rectangle: (x, y, width, height), or those four numbers. None is the `bounds` of no cells.
    #[pyo3(signature = (x, y = None, width = None, height = None))]
    fn crop(
        &self,
        py: Python<'_>,
        x: &Object<'_>,
        y: Option<BigInt>,
        width: Option<BigInt>,
        height: Option<BigInt>,
    ) -> Result<Self> {
        let rect = values::rect(match (y, width, height) {
            (None, None, None) => x.extract::<Option<_>>()?.unwrap_or_default(),
            (Some(y), Some(width), Some(height)) => [x.extract()?, y, width, height],
            _ => return Err(refusal("a rectangle is (x, y, width, height)")),
        })?;
        self.edited(py, Job::new(py), |it| it.crop(&rect))
    }

    /// So many copies, `pitch` = (x, y) apart, or else touching.
    #[pyo3(signature = (columns, rows, pitch = None, *, wrap = false))]
    fn tile(
        &self,
        py: Python<'_>,
        columns: BigInt,
        rows: BigInt,
        pitch: Option<Pair>,
        wrap: bool,
    ) -> Result<Self> {
        let (columns, rows) = (
            values::count(columns, "a number of copies")?,
            values::count(rows, "a number of copies")?,
        );
        self.edited(py, Job::new(py), |it| {
            it.allow.wrap = wrap;
            it.tile(columns.clone(), rows.clone(), pitch.clone().map(values::point))
        })
    }

    /// With `new` for each copy of `old`: placed relative to it as given, and turned and advanced as that copy is.
    #[pyo3(signature = (old, new, *, orientations = false, phases = false, cells_only = false, wrap = false, memory = None, timeout = None))]
    fn replace(
        &self,
        py: Python<'_>,
        old: &Self,
        new: &Self,
        orientations: bool,
        phases: bool,
        cells_only: bool,
        wrap: bool,
        memory: Option<Memory>,
        timeout: Option<f64>,
    ) -> Result<Self> {
        let job = Job::limited(py, memory, timeout, None)?;
        self.edited(py, job, |it| {
            (it.allow.cells_only, it.allow.wrap) = (cells_only, wrap);
            it.share_rule(&new.0, Combination::Paste)?;
            it.replace(&self.needle(old, orientations, phases)?, &new.0.pattern).map(drop)
        })
    }

    fn __or__(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.combined(py, other, Combination::Union)
    }

    fn __and__(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.combined(py, other, Combination::Intersection)
    }

    fn __sub__(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.combined(py, other, Combination::Difference)
    }

    fn __xor__(&self, py: Python<'_>, other: &Self) -> Result<Self> {
        self.combined(py, other, Combination::SymmetricDifference)
    }
}
