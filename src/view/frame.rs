//! A frame: the dots of one rectangle at one scale, with the status that goes with them.
//!
//! ```text
//! length of the header   4 bytes, lowest first
//! header                 JSON
//! dots                   deflated; left out if the page has them already
//! ```
//!
//! The dots are one or more planes of a byte for each, row by row: the shades; then the states, if the
//! header says `has_states`; then the shades of the copies that were found, if it says `has_found`.

use std::io::Write;

use flate2::Compression;
use flate2::write::DeflateEncoder;
use serde::Deserialize;
use serde_json::{Value, json};

use super::intents::{Integer, Place, Refusal};
use super::status::Status;
use crate::render::{Exposure, Raster, Viewport};
use crate::{Buffer, Limits, Point};

/// From this scale on, a frame needs the counts of most squares.
const COUNTED_SCALE: u32 = 64;

/// The part of the plane that a page shows.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub(super) struct View {
    corner: Place,
    /// The cells along the side of a dot.
    scale: Integer,
    columns: u32,
    rows: u32,
}

/// The dots of `view`, and the keys that the header needs for them.
pub(super) fn dots(
    status: &Status,
    view: &View,
    exposure: &mut Exposure,
    limits: &Limits,
) -> Result<(Value, Buffer), Refusal> {
    let corner = Point::from(view.corner.clone());
    let viewport =
        Viewport::new(&corner, view.scale.0.magnitude().clone(), view.columns, view.rows)?;
    let snapshot = &status.snapshot;
    let counts = (*viewport.scale() >= COUNTED_SCALE.into()).then(|| snapshot.counts()).flatten();
    let cells = Raster::exposed(&snapshot.pattern, &viewport, counts, exposure, limits)?;
    let draw = |found: &(_, _)| {
        Raster::exposed(&found.0, &viewport, None, &mut Exposure::default(), limits)
    };
    let found = status.found.as_deref().map(draw).transpose()?;
    let [shades, states] = cells.planes();
    let bytes = Buffer::fill(limits, |out| {
        let mut packed = DeflateEncoder::new(out, Compression::fast());
        let mut planes = [shades, states].into_iter().chain(found.iter().map(|it| it.planes()[0]));
        planes.try_for_each(|plane| packed.write_all(plane))?;
        packed.finish().map(drop)
    })?;
    let header = json!({
        "corner": corner,
        "scale": viewport.scale().to_string(),
        "columns": view.columns,
        "rows": view.rows,
        "has_states": !states.is_empty(),
        "has_found": found.is_some(),
    });
    Ok((header, bytes))
}

pub(super) fn encode(header: &Value, dots: &[u8]) -> Vec<u8> {
    let header = header.to_string();
    [&(header.len() as u32).to_le_bytes(), header.as_bytes(), dots].concat()
}
