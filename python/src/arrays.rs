//! numpy's arrays, which cross as bytes. numpy itself is imported only when one is wanted.

use lifejump::{BigInt, Limits, Pattern, Point};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes};

use crate::errors::{Result, refusal};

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

/// The states in anything that numpy takes for a table, and how many make a row.
pub fn states<'py>(array: &Bound<'py, PyAny>) -> Result<(Bound<'py, PyBytes>, usize)> {
    let array = array.py().import("numpy")?.call_method1("asarray", (array,))?;
    let [_, width] = array.getattr("shape")?.extract::<Vec<usize>>()?[..] else {
        return Err(refusal("an array of states has two dimensions, [y, x]"));
    };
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

/// The cells in a table of machine integers, or in any iterable of (x, y) or (x, y, state).
pub fn cells(rows: &Bound<'_, PyAny>) -> Result<Vec<(Point, u8)>> {
    let wrong = || refusal("a cell is (x, y) or (x, y, state), where a state is from 0 to 255");
    let cell = |row: Vec<BigInt>| -> Result<_> {
        let mut row = row.into_iter();
        match (row.next(), row.next(), row.next().map_or(Ok(1), u8::try_from), row.next()) {
            (Some(x), Some(y), Ok(state), None) => Ok((Point::new(x, y), state)),
            _ => Err(wrong()),
        }
    };
    let kind = rows
        .getattr_opt("dtype")?
        .map(|dtype| dtype.getattr("kind")?.extract::<char>())
        .transpose()?;
    if kind == Some('i')
        && let [_, width @ (2 | 3)] = rows.getattr("shape")?.extract::<Vec<usize>>()?[..]
    {
        let bytes: Bound<PyBytes> = rows
            .call_method1("astype", ("int64",))?
            .call_method0("tobytes")?
            .cast_into()
            .map_err(PyErr::from)?;
        let numbers = bytes.as_bytes().as_chunks().0;
        return numbers
            .chunks(width)
            .map(|row| cell(row.iter().map(|&it| i64::from_ne_bytes(it).into()).collect()))
            .collect();
    }
    rows.try_iter()?
        .map(|row| {
            rows.py().check_signals().map_err(Into::into).and_then(|()| cell(row?.extract()?))
        })
        .collect()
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
