//! From cells to their apgcode. The prefix states a period, so the cells are stepped to find it.

use super::canonical;
use crate::format::output::{Result, Sink};
use crate::format::{Format, Metadata, WriteError};
use crate::{Grid, Pattern, Point, direct};

const MAX_CELLS: u32 = 10_000;
const MAX_SIDE: u32 = 10_000;
const MAX_PERIOD: usize = 10_000;
/// The most cells in all phases together.
const MAX_PHASE_CELLS: usize = 500_000;

type Cells = Vec<(i64, i64)>;

pub(in crate::format) fn write(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> Result<()> {
    let unfit = |reason: &str| WriteError::unfit(Format::Apgcode, reason);
    if pattern.is_empty() || metadata.rule.births_from_nothing() {
        return Err(unfit("there is none for an empty pattern, or under a B0 rule"));
    }
    let Some((start, first)) = shape(pattern) else {
        return Err(unfit(&format!(
            "the limit is {MAX_CELLS} live cells, {MAX_SIDE} cells across"
        )));
    };
    let mut total = first.len();
    let mut phases = vec![first];
    let later = direct::generations(pattern, &metadata.rule, &Grid::plane()).skip(1);
    for (corner, cells) in later.take(MAX_PERIOD).map_while(|later| shape(&later.ok()?)) {
        if cells == phases[0] {
            let (prefix, number) = match phases.len() {
                period if corner != start => ("xq", period),
                1 => ("xs", cells.len()),
                period => ("xp", period),
            };
            return Ok(sink.line(format_args!("{prefix}{number}_{}", canonical(&phases)))?);
        }
        total += cells.len();
        if total > MAX_PHASE_CELLS {
            break;
        }
        phases.push(cells);
    }
    Err(unfit(&format!(
        "that names a still life, oscillator or spaceship, and this did not recur in {} generations",
        phases.len()
    )))
}

/// The corner of the bounding box and the sorted cells relative to it, if within the limits.
fn shape(pattern: &Pattern) -> Option<(Point, Cells)> {
    let bounds = pattern.bounds()?;
    if *(&bounds.width).max(&bounds.height) > MAX_SIDE.into()
        || pattern.population() > MAX_CELLS.into()
    {
        return None;
    }
    let mut cells = pattern.clone().shift(-&bounds.corner()).small_cells()?;
    cells.sort_unstable();
    Some((bounds.corner(), cells))
}
