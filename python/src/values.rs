//! Numbers, rectangles and the plain results of `lifejump/_results.py`.

use lifejump::{BigInt, BigUint, Point, Rect, Sample};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::{IntoPyObjectExt, intern};

use crate::errors::{Result, refusal};

/// Any sequence of two integers.
pub type Pair = [BigInt; 2];
/// x, y, width and height, as a tuple.
pub type Bounds = (BigInt, BigInt, BigInt, BigInt);

pub fn point([x, y]: Pair) -> Point {
    Point::new(x, y)
}

/// Under the stable ABI a big integer crosses as bytes, which takes as long as a small edit does.
pub fn integer(value: &Bound<'_, PyAny>) -> PyResult<BigInt> {
    value.extract::<i64>().map(BigInt::from).or_else(|_| value.extract())
}

/// The way back from [`integer`].
pub fn to_int(py: Python<'_>, value: BigUint) -> PyResult<Bound<'_, PyAny>> {
    u64::try_from(&value)
        .map_or_else(|_| value.into_bound_py_any(py), |small| small.into_bound_py_any(py))
}

fn to_signed_int(py: Python<'_>, value: BigInt) -> PyResult<Bound<'_, PyAny>> {
    i64::try_from(&value)
        .map_or_else(|_| value.into_bound_py_any(py), |small| small.into_bound_py_any(py))
}

pub fn count(value: BigInt, what: &str) -> Result<BigUint> {
    value.try_into().map_err(|_| refusal(format!("{what} cannot be negative")))
}

/// Fails if the live cells are endless.
pub fn check_countable(background_alive: bool) -> Result<()> {
    if background_alive {
        return Err(refusal(
            "all of empty space is alive; a pattern's `differing` counts the dead cells",
        ));
    }
    Ok(())
}

pub fn generations(value: BigInt) -> Result<BigUint> {
    count(value, "a number of generations")
}

pub fn rect([x, y, width, height]: [BigInt; 4]) -> Result<Rect> {
    Ok(Rect::new(x, y, count(width, "a width")?, count(height, "a height")?))
}

pub fn bounds(rect: Rect) -> Bounds {
    (rect.x, rect.y, rect.width.into(), rect.height.into())
}

/// Calls a class or a function of `lifejump._results`.
pub fn result<'py>(
    py: Python<'py>,
    name: &str,
    arguments: impl PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("lifejump._results")?.call_method1(name, arguments)
}

/// Makes `Sample`s by filling in their fields, as the constructor of a frozen class takes longer than a step.
pub struct SampleMaker {
    class: Py<PyAny>,
    new: Py<PyAny>,
}

impl SampleMaker {
    pub fn new(py: Python<'_>) -> PyResult<Self> {
        let class = py.import("lifejump._results")?.getattr("Sample")?;
        Ok(Self { new: class.getattr("__new__")?.unbind(), class: class.unbind() })
    }

    pub fn make<'py>(&self, py: Python<'py>, sample: Sample) -> PyResult<Bound<'py, PyAny>> {
        let row = self.new.bind(py).call1((&self.class,))?;
        let fields = row.getattr(intern!(py, "__dict__"))?;
        let number = |value| to_signed_int(py, value);
        let numbers = |(x, y, width, height)| {
            PyResult::Ok((number(x)?, number(y)?, number(width)?, number(height)?))
        };
        fields.set_item(intern!(py, "generation"), to_int(py, sample.generation)?)?;
        fields.set_item(intern!(py, "population"), to_int(py, sample.population)?)?;
        fields
            .set_item(intern!(py, "bounds"), sample.bounds.map(bounds).map(numbers).transpose()?)?;
        fields.set_item(intern!(py, "background_alive"), sample.background == Some(true))?;
        Ok(row)
    }
}

/// Digits, or their number where they are too many to read.
pub fn brief(number: &impl ToString) -> String {
    match number.to_string() {
        digits if digits.len() > 24 => {
            format!("{}...({} digits)", &digits[..6], digits.trim_start_matches('-').len())
        }
        digits => digits,
    }
}
