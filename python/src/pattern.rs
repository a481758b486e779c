//! The class `Pattern`. It never changes: every operation works on a copy, within the call's limits.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use lifejump::analysis::{self, Analyzer};
use lifejump::format::{self, Allow, Document, Format, ReadOptions, WriteOptions};
use lifejump::render::{Film, ImageFormat};
use lifejump::{BigInt, BigUint, Combination, Limits, Match, Needle, Rect, Symmetry, Universe, fs};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyMapping};

use crate::arrays::{self, Cells};
use crate::errors::{Result, refusal};
use crate::files::{self, RuleName, World};
use crate::job::{Job, MEMORY, Memory, Turn};
use crate::pictures;
use crate::values::{self, Bounds, Pair, brief};
use crate::view::Server;

type Object<'py> = Bound<'py, PyAny>;

/// What a `Match` takes in Python, with its numbers and its place in a list.
const BYTES_FOR_A_MATCH: usize = 400;
/// And an `Object`, with its pattern.
const BYTES_FOR_AN_OBJECT: usize = 8000;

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

    /// The (x, y) of the live cells, in no useful order, as an int64 array of shape (n, 2). With `states` it is (n, 3).
    #[pyo3(signature = (*, states = false))]
    fn cells<'py>(&self, py: Python<'py>, states: bool) -> Result<Object<'py>> {
        let columns = 2 + usize::from(states);
        let bytes =
            Job::new(py).run(|turn| arrays::coordinates(&self.0.pattern, columns, &turn.limits))?;
        Ok(arrays::table(py, &bytes, "int64", (bytes.len() / size_of::<i64>() / columns, columns))?)
    }

    /// The states as a uint8 array, [y, x]: of (x, y, width, height), or else of a finite grid, or of the bounds.
    #[pyo3(signature = (rect = None))]
    fn to_array<'py>(&self, py: Python<'py>, rect: Option<[BigInt; 4]>) -> Result<Object<'py>> {
        let rect = rect
            .map(values::rect)
            .transpose()?
            .or_else(|| self.0.metadata.grid.rect())
            .or_else(|| self.0.pattern.bounds());
        let rect = rect.unwrap_or(Rect::new(0, 0, 0, 0));
        let mut job = Job::new(py);
        // The states are held twice for a moment.
        job.memory /= 2;
        let mut states = job.run(|turn| Ok(self.copy(turn)?.pattern.to_array(&rect)?))?;
        if self.background_alive() {
            states.iter_mut().for_each(|state| *state ^= 1);
        }
        let side = |side: &BigUint| {
            isize::try_from(side)
                .map(isize::unsigned_abs)
                .map_err(|_| refusal("no array has so long a side"))
        };
        Ok(arrays::table(py, &states, "uint8", (side(&rect.height)?, side(&rect.width)?))?)
    }

    /// The text of a file in a format such as "rle", "mc" or "cells". See `save`.
    #[pyo3(signature = (format = "rle", *, cells_only = false))]
    fn to_text(&self, py: Python<'_>, format: &str, cells_only: bool) -> Result<String> {
        let format = WriteOptions::from(files::parse_format(format)?).cells_only(cells_only);
        let (text, warnings) =
            Job::new(py).run(|turn| files::text(&self.0, format, &turn.limits))?;
        files::warn(py, warnings).map(|()| text)
    }

    /// Saves the pattern. The format follows the extension unless it is given, and .gz compresses.
    ///
    /// A format that would lose the states, the rule or the grid is refused, unless `cells_only`. A
    /// save that fails or is stopped midway leaves the file as it was.
    ///
    /// .png, .svg and .gif are images, and take the keywords of `show`. A GIF has 60 `frames` by default.
    #[pyo3(signature = (path, format = None, *, cells_only = false, memory = None, timeout = None, **options))]
    fn save(
        &self,
        py: Python<'_>,
        path: PathBuf,
        format: Option<&str>,
        cells_only: bool,
        memory: Option<Memory>,
        timeout: Option<f64>,
        options: Option<Bound<'_, PyDict>>,
    ) -> Result<()> {
        let (mut job, options) =
            (Job::limited(py, memory, timeout, None)?, options.unwrap_or_else(|| PyDict::new(py)));
        if let Some(format) = pictures::format_of(format, &path) {
            let film = pictures::film(format, &options)?;
            return job.run_once(|turn| {
                let file = fs::Destination::from(path).limits(turn.limits.clone());
                file.write_with(|out| pictures::write(&film, out, self.universe(turn)?))
            });
        }
        if let Some(keyword) = options.keys().into_iter().next() {
            return Err(refusal(format!("{keyword}= is for an image: .png, .svg or .gif")));
        }
        let format = format.map(files::parse_format).transpose()?;
        let warnings = job.run_once(|turn| {
            let file = fs::Destination::from(path).limits(turn.limits.clone());
            Ok(fs::Output::new(file, format)?
                .cells_only(cells_only)
                .write(&self.0.pattern, &self.0.metadata)?)
        })?;
        files::warn(py, warnings)
    }

    /// An `Image` of the cells in `rect`, or of them all, which a notebook displays.
    ///
    /// `scale` is the pixels along a cell, such as 8 or 1/8, and `grid` draws lines between the cells. The other
    /// options of `lifejump render` are keywords too: `size`, `theme`, `frames`, `step`, `labels`, `columns`, and
    /// `delay` in seconds. `format` is "png", "svg" or "gif".
    #[pyo3(signature = (rect = None, scale = None, grid = false, *, format = "png", memory = None, timeout = None, **options))]
    fn show<'py>(
        &self,
        py: Python<'py>,
        rect: Option<Object<'py>>,
        scale: Option<Object<'py>>,
        grid: bool,
        format: &str,
        memory: Option<Memory>,
        timeout: Option<f64>,
        options: Option<Bound<'py, PyDict>>,
    ) -> Result<Object<'py>> {
        let options = options.unwrap_or_else(|| PyDict::new(py));
        options.set_item("rect", rect)?;
        options.set_item("scale", scale)?;
        options.set_item("grid", grid)?;
        let kind = ImageFormat::from_extension(format)
            .ok_or_else(|| refusal("format is 'png', 'svg' or 'gif'"))?;
        let data = self.image(
            Job::limited(py, memory, timeout, None)?,
            py,
            &pictures::film(kind, &options)?,
        )?;
        Ok(py.import("lifejump._images")?.call_method1("Image", (format.to_lowercase(), data))?)
    }

    /// Opens the pattern in the viewer of `lifejump view`, and gives the `Viewer`. A notebook shows it inline.
    ///
    /// Elsewhere it prints the address and starts a `browser`, and a script then waits (`block`) until Ctrl-C.
    /// `memory` and `threads` are for the whole viewer.
    #[pyo3(signature = (*, port = 0, browser = None, block = None, play = false, memory = None, threads = None))]
    fn view<'py>(
        &self,
        py: Python<'py>,
        port: u16,
        browser: Option<bool>,
        block: Option<bool>,
        play: bool,
        memory: Option<Memory>,
        threads: Option<BigInt>,
    ) -> Result<Object<'py>> {
        let server =
            Server::start(self, &Job::limited(py, memory, None, threads)?, py, port, play)?;
        Ok(py.import("lifejump._viewer")?.call_method1("start", (server, browser, block))?)
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyBytes>>> {
        let film = py.detach(|| pictures::thumbnail(&self.0));
        film.map(|film| self.image(Job::new(py), py, &film)).transpose()
    }

    fn __str__(&self, py: Python<'_>) -> Result<String> {
        Ok(py.detach(|| pictures::rows(&self.0))?.unwrap_or_else(|| self.__repr__(py)))
    }

    fn __repr__(&self, py: Python<'_>) -> String {
        let (cells, generation) =
            (brief(&py.detach(|| self.0.pattern.population())), brief(&self.0.metadata.generation));
        let grid = self.grid().map(|grid| format!(":{grid}")).unwrap_or_default();
        let (rule, dead) =
            (&self.0.metadata.rule, if self.background_alive() { "dead " } else { "" });
        format!("<Pattern of {cells} {dead}cells at generation {generation} under {rule}{grid}>")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> Result<(Object<'py>, (String, bool, bool))> {
        let options = WriteOptions::from(Format::Macrocell).cells_only(true);
        let (macrocell, _) =
            Job::new(py).run(|turn| files::text(&self.0, options, &turn.limits))?;
        let arguments = (macrocell, self.0.states_rule, self.0.metadata.dropped_marks);
        Ok((py.import("lifejump._core")?.getattr("_restore")?, arguments))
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
