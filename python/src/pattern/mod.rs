//! The class `Pattern`. It never changes: every operation works on a copy, within the call's limits.

mod editing;
mod output;
mod questions;
mod running;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use lifejump::format::{self, Allow, Document, ReadOptions};
use lifejump::render::Film;
use lifejump::{BigUint, Combination, Limits, Needle, Symmetry, Universe, fs};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::arrays::{self, Cells};
use crate::errors::Result;
use crate::files::{self, RuleName, World};
use crate::job::{Job, MEMORY, Memory, Turn};
use crate::pictures;
use crate::values::{self, Bounds, Pair};

type Object<'py> = Bound<'py, PyAny>;

/// Cells with their rule, grid and generation: an immutable value.
///
/// `text` is a built-in name, a soup, an apgcode, or the text of a file such as RLE. `rule` replaces
/// its rule, and may name a grid too. `torus` is (width, height). `wrap` folds a larger pattern onto it.
/// `marks` keeps or drops the states of a History or Super rule. `lenient` takes the likeliest meaning
/// of a doubtful text, and `first` the first of several patterns.
///
/// Patterns are equal if their cells are. The operators |, &, - and ^ keep the generation of the left
/// one, and refuse two that state different rules. `q <= p` says if p has every live cell of q, in the same state.
/// `(x, y) in pattern` says if a cell lives, and `pattern[x, y]` is its state. `print` shows the cells of a small pattern.
#[pyclass(frozen, mapping, module = "lifejump")]
pub struct Pattern(pub Document);

impl Pattern {
    /// Frees `document` of the limits of the call that made it, and gives its warnings.
    pub fn wrap(py: Python<'_>, mut document: Document) -> Result<Self> {
        document.pattern.set_limits(Limits::new(*MEMORY));
        document.allow = Allow::default();
        files::warn(py, std::mem::take(&mut document.warnings))?;
        Ok(Self(document))
    }

    fn copy(&self, turn: &Turn) -> Result<Document> {
        Ok(self.with_cells(self.0.pattern.copy_within(&turn.limits)?))
    }

    fn with_cells(&self, cells: lifejump::Pattern) -> Document {
        let mut document = Document::new(cells, self.0.metadata.clone());
        document.states_rule = self.0.states_rule;
        document
    }

    pub fn universe(&self, turn: &Turn) -> Result<Universe> {
        Ok(Universe::from_document(self.copy(turn)?)?.with_settings(turn.settings()))
    }

    fn edited(
        &self,
        py: Python<'_>,
        mut job: Job,
        edit: impl Fn(&mut Document) -> lifejump::Result<()> + Sync,
    ) -> Result<Self> {
        Self::wrap(
            py,
            job.run(|turn| {
                let mut document = self.copy(turn)?;
                edit(&mut document)?;
                Ok(document)
            })?,
        )
    }

    fn combined(&self, py: Python<'_>, other: &Self, how: Combination) -> Result<Self> {
        self.edited(py, Job::new(py), |it| it.combine(&other.0, how))
    }

    fn turned(&self, py: Python<'_>, symmetry: Symmetry, cells_only: bool) -> Result<Self> {
        self.edited(py, Job::new(py), |it| {
            it.allow.cells_only = cells_only;
            it.transform(symmetry)
        })
    }

    fn image<'py>(
        &self,
        mut job: Job<'py>,
        py: Python<'py>,
        film: &Film,
    ) -> Result<Bound<'py, PyBytes>> {
        let bytes = job.run(|turn| {
            files::in_memory(&turn.limits, |out| pictures::write(film, out, self.universe(turn)?))
        })?;
        Ok(PyBytes::new(py, bytes.as_ref()))
    }

    fn needle(&self, object: &Self, orientations: bool, phases: bool) -> lifejump::Result<Needle> {
        let needle = Needle::new(&object.0.pattern)?;
        let needle = if orientations { needle.in_any_orientation() } else { needle };
        if phases { needle.in_any_phase(&self.0.metadata.rule) } else { Ok(needle) }
    }
}

#[pymethods]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
impl Pattern {
    #[new]
    #[pyo3(signature = (text = "empty", *, rule = None, torus = None, marks = None, wrap = false, lenient = false, first = false))]
    fn new(
        py: Python<'_>,
        text: &str,
        rule: Option<RuleName>,
        torus: Option<Pair>,
        marks: Option<bool>,
        wrap: bool,
        lenient: bool,
        first: bool,
    ) -> Result<Self> {
        let world = World { rule, torus, marks, wrap, lenient, first };
        let parse = |options: ReadOptions| Ok(fs::parse(text, &options.rule_folder("."))?);
        Self::wrap(py, Job::new(py).run(|turn| world.read(&turn.limits, parse))?)
    }

    /// The pattern with these cells: an array of shape (n, 2), or any (x, y) pairs. A third number is a state.
    #[staticmethod]
    #[pyo3(signature = (cells, *, rule = None, torus = None, marks = None, wrap = false))]
    fn from_cells(
        cells: &Object<'_>,
        rule: Option<RuleName>,
        torus: Option<Pair>,
        marks: Option<bool>,
        wrap: bool,
    ) -> Result<Self> {
        let world = World { rule, torus, marks, wrap, ..World::default() };
        let (py, cells) = (cells.py(), Cells::of(cells)?);
        let fill = |Turn { limits, .. }: &Turn| {
            let mut document = world.blank(limits)?;
            document.set_pattern(cells.pattern(limits)?)?;
            Ok(document)
        };
        Self::wrap(py, Job::new(py).run(fill)?)
    }

    /// The pattern whose states are `array[y, x]`, with `array[0, 0]` at `origin`, or else at (0, 0).
    #[staticmethod]
    #[pyo3(signature = (array, origin = None, *, rule = None, torus = None, marks = None, wrap = false))]
    fn from_array(
        array: &Object<'_>,
        origin: Option<Pair>,
        rule: Option<RuleName>,
        torus: Option<Pair>,
        marks: Option<bool>,
        wrap: bool,
    ) -> Result<Self> {
        let world = World { rule, torus, marks, wrap, ..World::default() };
        let (py, (states, width)) = (array.py(), arrays::states(array)?);
        let (states, origin) = (states.as_bytes(), values::point(origin.unwrap_or_default()));
        let fill = |Turn { limits, .. }: &Turn| {
            let mut document = world.blank(limits)?;
            let is_inverted = document.metadata.background_alive();
            let inverse: Option<Vec<_>> =
                is_inverted.then(|| states.iter().map(|it| it ^ 1).collect());
            let cells =
                lifejump::Pattern::from_array(inverse.as_deref().unwrap_or(states), width, limits)?;
            document.set_pattern(cells.shift(&origin))?;
            Ok(document)
        };
        Self::wrap(py, Job::new(py).run(fill)?)
    }

    /// The number of live cells. While the background is alive they are endless, and this raises.
    #[getter]
    fn population<'py>(&self, py: Python<'py>) -> Result<Object<'py>> {
        values::check_countable(self.background_alive())?;
        Ok(self.differing(py)?)
    }

    /// The number of cells that differ from the background: the live ones, unless `background_alive`.
    #[getter]
    fn differing<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        values::to_int(py, py.detach(|| self.0.pattern.population()))
    }

    /// The number of cells in each state above 0 that occurs.
    #[getter]
    fn population_by_state(&self, py: Python<'_>) -> Result<BTreeMap<u8, BigUint>> {
        values::check_countable(self.background_alive())?;
        Ok(py.detach(|| self.0.pattern.population_by_state()).into_iter().collect())
    }

    /// The generation.
    #[getter]
    fn generation(&self) -> BigUint {
        self.0.metadata.generation.clone()
    }

    /// The rule, in its canonical spelling. As `rule=` it gives the same rule, even one from a file.
    #[getter]
    fn rule<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let rule = &self.0.metadata.rule;
        match rule.to_table() {
            Some(file) => values::result(py, "rule_with_file", (rule.to_string(), file)),
            None => rule.to_string().into_bound_py_any(py),
        }
    }

    /// The rule's number of states.
    #[getter]
    fn states(&self) -> u16 {
        self.0.metadata.rule.states()
    }

    /// A suffix such as "T100,37", or None for the plane.
    #[getter]
    fn grid(&self) -> Option<String> {
        Some(&self.0.metadata.grid).filter(|grid| !grid.is_plane()).map(ToString::to_string)
    }

    /// Whether all of empty space is alive, as under B0. `cells`, `bounds` and `find` are then about the dead cells.
    #[getter]
    fn background_alive(&self) -> bool {
        self.0.metadata.background_alive()
    }

    /// A fingerprint of the cells and their places, the same on every machine and in every release.
    #[getter]
    fn digest(&self, py: Python<'_>) -> String {
        py.detach(|| self.0.pattern.digest()).to_string()
    }

    /// (x, y, width, height) around the live cells, or None if there are none.
    #[getter]
    fn bounds(&self, py: Python<'_>) -> Option<Bounds> {
        py.detach(|| self.0.pattern.bounds()).map(values::bounds)
    }

    fn __eq__(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        Ok(self.background_alive() == other.background_alive()
            && Job::new(py)
                .run(|turn| Ok(self.copy(turn)?.pattern.same_cells(&other.0.pattern)?))?)
    }

    fn __ge__(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        Job::new(py).run(|turn| Ok(self.copy(turn)?.contains(&other.0)?))
    }

    fn __le__(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        other.__ge__(py, self)
    }

    fn __gt__(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        Ok(self.__ge__(py, other)? && !self.__eq__(py, other)?)
    }

    fn __lt__(&self, py: Python<'_>, other: &Self) -> Result<bool> {
        other.__gt__(py, self)
    }

    fn __hash__(&self, py: Python<'_>) -> u64 {
        let mut hasher = DefaultHasher::new();
        py.detach(|| self.0.pattern.digest()).hash(&mut hasher);
        hasher.finish()
    }

    fn __bool__(&self) -> bool {
        !self.0.pattern.is_empty() || self.background_alive()
    }

    fn __getitem__(&self, cell: Pair) -> u8 {
        self.0
            .metadata
            .grid
            .locate(&values::point(cell))
            .map_or(0, |cell| self.0.pattern.state(cell) ^ u8::from(self.background_alive()))
    }

    fn __contains__(&self, cell: Pair) -> bool {
        self.__getitem__(cell) != 0
    }
}

/// The pattern in a file of any format, gzipped or not. The keywords are those of `Pattern` and of its `advance`.
#[pyfunction]
#[pyo3(signature = (path, *, rule = None, torus = None, marks = None, wrap = false, lenient = false, first = false, memory = None, timeout = None))]
#[expect(clippy::too_many_arguments, reason = "they are Python's keywords")]
pub fn load(
    py: Python<'_>,
    path: PathBuf,
    rule: Option<RuleName>,
    torus: Option<Pair>,
    marks: Option<bool>,
    wrap: bool,
    lenient: bool,
    first: bool,
    memory: Option<Memory>,
    timeout: Option<f64>,
) -> Result<Pattern> {
    let world = World { rule, torus, marks, wrap, lenient, first };
    let mut job = Job::limited(py, memory, timeout, None)?;
    // The file may be a pipe, which cannot be read again.
    Pattern::wrap(
        py,
        job.run_once(|turn| world.read(&turn.limits, |options| Ok(fs::load(&path, &options)?)))?,
    )
}

/// Every pickle of a pattern calls this by name, with its macrocell text and what that has no room for.
#[pyfunction(name = "_restore")]
#[pyo3(signature = (macrocell, states_rule = true, dropped_marks = false))]
pub fn restore(
    py: Python<'_>,
    macrocell: &str,
    states_rule: bool,
    dropped_marks: bool,
) -> Result<Pattern> {
    let read = |options| Ok(format::read(macrocell.as_bytes(), &options)?);
    let mut document = Job::new(py).run(|turn| World::default().read(&turn.limits, read))?;
    (document.states_rule, document.metadata.dropped_marks) = (states_rule, dropped_marks);
    Pattern::wrap(py, document)
}
