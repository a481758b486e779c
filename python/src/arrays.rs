//! numpy's arrays, which cross as bytes. numpy itself is imported only when one is wanted.

use lifejump::{BigInt, Limits, Pattern, Point};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyByteArray, PyBytes};

use crate::errors::{Result, refusal};
use crate::job::MEMORY;

/// A table of `dtype` with these bytes.
pub fn table<'py>(
    py: Python<'py>,
    bytes: &[u8],
    dtype: &str,
    shape: (usize, usize),
) -> PyResult<Bound<'py, PyAny>> {
    let buffer = PyByteArray::new_with(py, bytes.len(), |buffer| {
        buffer.copy_from_slice(bytes);
        Ok(())
    })?;
    py.import("numpy")?.call_method1("ndarray", (shape, dtype, buffer))
}

/// Fails if copies of `array` at so many `bytes` an item cannot fit. A view or a mapped file can have any size.
fn check_fits(array: &Bound<'_, PyAny>, bytes: usize) -> Result<()> {
    let items: usize = array.getattr("size")?.extract()?;
    Ok(Limits::new(*MEMORY).reserve(items.saturating_mul(bytes)).map(drop)?)
}

/// The states in anything that numpy takes for a table, and how many make a row.
pub fn states<'py>(array: &Bound<'py, PyAny>) -> Result<(Bound<'py, PyBytes>, usize)> {
    let array = array.py().import("numpy")?.call_method1("asarray", (array,))?;
    let [_, width] = array.getattr("shape")?.extract::<Vec<usize>>()?[..] else {
        return Err(refusal("an array of states has two dimensions, [y, x]"));
    };
    check_fits(&array, 3)?;
    let wrong = || refusal("a state is a whole number from 0 to 255");
    let is_numbers = "biuf".contains(array.getattr("dtype")?.getattr("kind")?.extract::<char>()?);
    let is_empty = array.getattr("size")?.eq(0)?;
    if !is_numbers
        || !(is_empty || array.call_method0("min")?.ge(0)? && array.call_method0("max")?.le(255)?)
    {
        return Err(wrong());
    }
    let states = array.call_method1("astype", ("uint8",))?;
    if !states.call_method1("__eq__", (&array,))?.call_method0("all")?.is_truthy()? {
        return Err(wrong());
    }
    Ok((states.call_method0("tobytes")?.cast_into().map_err(PyErr::from)?, width))
}

/// Cells that can be read without the GIL.
pub enum Cells {
    /// The bytes of a table of int64, and its number of columns.
    Table(PyBackedBytes, usize),
    List(Vec<(Point, u8)>),
}

const WHAT_A_CELL_IS: &str = "a cell is (x, y) or (x, y, state), where a state is from 0 to 255";

impl Cells {
    /// Those of a table of machine integers, or of any iterable of (x, y) or (x, y, state).
    pub fn of(rows: &Bound<'_, PyAny>) -> Result<Self> {
        /// A cell's size with the least that the allocator gives its two numbers.
        const BYTES: usize = size_of::<(Point, u8)>() + 64;
        if let Some(dtype) = rows.getattr_opt("dtype")?
            && let 'i' | 'u' = dtype.getattr("kind")?.extract()?
            && let [(1..), columns @ (2 | 3)] = rows.getattr("shape")?.extract::<Vec<usize>>()?[..]
            && check_fits(rows, 2 * size_of::<i64>())
                .and_then(|()| Ok(rows.call_method0("max")?.le(i64::MAX)?))?
        {
            let numpy = rows.py().import("numpy")?;
            let bytes = numpy.call_method1("asarray", (rows, "int64"))?.call_method0("tobytes")?;
            return Ok(Self::Table(bytes.extract().map_err(PyErr::from)?, columns));
        }
        let (mut cells, mut memory, mut bytes) =
            (Vec::new(), Limits::new(*MEMORY / 2).reserve(0)?, 0);
        for row in rows.try_iter()? {
            rows.py().check_signals()?;
            let mut row = row?.extract::<Vec<BigInt>>()?.into_iter();
            let (Some(x), Some(y), Ok(state), None) =
                (row.next(), row.next(), row.next().map_or(Ok(1), u8::try_from), row.next())
            else {
                return Err(refusal(WHAT_A_CELL_IS));
            };
            bytes += BYTES + (x.bits() + y.bits()) as usize / 8;
            memory.resize(bytes)?;
            cells.push((Point::new(x, y), state));
        }
        Ok(Self::List(cells))
    }

    pub fn pattern(&self, limits: &Limits) -> Result<Pattern> {
        let (bytes, columns) = match self {
            Self::List(cells) => {
                return Ok(Pattern::from_states_within(cells.iter().cloned(), limits)?);
            }
            Self::Table(bytes, columns) => (bytes, *columns),
        };
        let rows = || bytes.as_chunks().0.chunks(columns);
        let state =
            |row: &[[u8; 8]]| u8::try_from(row.get(2).copied().map_or(1, i64::from_ne_bytes));
        if rows().any(|row| state(row).is_err()) {
            return Err(refusal(WHAT_A_CELL_IS));
        }
        let cells = rows().filter_map(|row| {
            Some(((i64::from_ne_bytes(row[0]), i64::from_ne_bytes(row[1])), state(row).ok()?))
        });
        Ok(Pattern::from_states_within(cells, limits)?)
    }
}

/// The bytes of a table of int64, with x, y and perhaps the state of each live cell.
pub fn coordinates(pattern: &Pattern, columns: usize, limits: &Limits) -> Result<Vec<u8>> {
    // They are held twice for a moment.
    let size =
        usize::try_from(pattern.population() * columns * size_of::<i64>()).unwrap_or(usize::MAX);
    let _memory = limits.reserve(size.saturating_mul(2))?;
    let mut bytes = Vec::with_capacity(size);
    for (index, (cell, state)) in pattern.cells_with_states().enumerate() {
        if index % 4096 == 0 {
            limits.check()?;
        }
        let (Ok(x), Ok(y)) = (i64::try_from(cell.x), i64::try_from(cell.y)) else {
            return Err(refusal(
                "a cell lies beyond 64-bit coordinates; crop or shift the pattern first",
            ));
        };
        [x, y, state.into()][..columns]
            .iter()
            .for_each(|number| bytes.extend(number.to_ne_bytes()));
    }
    Ok(bytes)
}
