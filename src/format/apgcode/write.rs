//! From cells to their apgcode. The prefix states a period, so the cells are stepped to find it.

use crate::Pattern;
use crate::apgcode::{self, Cell, Period};
use crate::format::output::{Result, Sink};
use crate::format::{Format, Metadata, WriteError};

const MAX_CELLS: u32 = 10_000;
const MAX_SIDE: u32 = 10_000;
const MAX_PERIOD: usize = 10_000;
/// The most cells in all phases together.
const MAX_PHASE_CELLS: usize = 500_000;

pub(in crate::format) fn write(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> Result<()> {
    let unfit = |reason: &str| WriteError::unfit(Format::Apgcode, reason);
    if pattern.is_empty() || metadata.rule.births_from_nothing() {
        return Err(unfit("there is none for an empty pattern, or under a B0 rule"));
    }
    let Some(first) = list(pattern) else {
        return Err(unfit(&format!(
            "the limit is {MAX_CELLS} live cells, {MAX_SIDE} cells across"
        )));
    };
    let no_object = |reason: &str| {
        unfit(&format!("that names a still life, oscillator or spaceship, and this {reason}"))
    };
    let mut total = first.len();
    let period = apgcode::find_period(&metadata.rule, first, |phases, next| {
        total += next.len();
        if phases.len() >= MAX_PERIOD || total > MAX_PHASE_CELLS {
            return Err(no_object(&format!("did not recur in {} generations", phases.len())));
        }
        Ok(true)
    })?;
    let Period { phases, shift } = period.ok_or_else(|| no_object("dies"))?;
    let spelling = apgcode::best_spelling(&phases, &apgcode::symmetries(&metadata.rule));
    Ok(sink.line(format_args!("x{}_{spelling}", apgcode::prefix(&phases, shift != (0, 0))))?)
}

/// The sorted cells, from the corner of their bounding box, if they are within the limits.
fn list(pattern: &Pattern) -> Option<Vec<Cell>> {
    let bounds = pattern.bounds()?;
    if *(&bounds.width).max(&bounds.height) > MAX_SIDE.into()
        || pattern.population() > MAX_CELLS.into()
    {
        return None;
    }
    let mut cells = pattern.clone().shift(-&bounds.corner()).small_cells()?;
    cells.sort_unstable();
    Some(cells)
}
