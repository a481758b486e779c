//! Patterns as text, files and pictures.

use std::ffi::CString;

use lifejump::format::{self, Document, Format, ReadOptions};
use lifejump::render::{ImageFormat, ImageOptions, ImageWriter};
use lifejump::{BigInt, Limits};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::errors::{Result, refusal};
use crate::job::MEMORY;
use crate::values::count;

/// A picture in a notebook has cells of this many pixels, if that fits in this size.
const CELL_PIXELS: u32 = 8;
const PICTURE: (u32, u32) = (800, 600);

/// The keywords that say where a new pattern lives.
pub struct World {
    pub rule: Option<String>,
    pub torus: Option<(BigInt, BigInt)>,
    pub marks: bool,
}

impl World {
    /// What `reader` gives under this rule, on this grid.
    pub fn read(
        &self,
        limits: &Limits,
        reader: impl FnOnce(&ReadOptions) -> Result<Document>,
    ) -> Result<Document> {
        let options =
            ReadOptions::default().limits(limits.clone()).marks(self.marks).installed_rules();
        let mut document = reader(&self.rule.iter().fold(options, ReadOptions::rule_named))?;
        if let Some((width, height)) = self.torus.clone() {
            document.set_torus(count(width, "a width")?, count(height, "a height")?)?;
        }
        Ok(document)
    }

    pub fn holding(&self, limits: &Limits, cells: lifejump::Pattern) -> Result<Document> {
        let mut document =
            self.read(limits, |options| Ok(lifejump::fs::parse("soup:1:0:0", options)?))?;
        document.set_pattern(cells)?;
        Ok(document)
    }
}

pub fn parse_format(name: &str) -> Result<Format> {
    name.parse().map_err(refusal)
}

/// The text of a file, and what the writer has to warn of.
pub fn text(document: &Document, format: Format) -> Result<(String, Vec<String>)> {
    /// More than any format but macrocell spends on a cell, with its copy in Python.
    const BYTES_FOR_A_CELL: u8 = 100;
    if format != Format::Macrocell {
        let bytes = document.pattern.population() * BYTES_FOR_A_CELL;
        drop(Limits::new(*MEMORY).reserve(bytes.try_into().unwrap_or(usize::MAX))?);
    }
    let mut bytes = Vec::new();
    let warnings = format::write(&mut bytes, &document.pattern, &document.metadata, format)?;
    Ok((String::from_utf8(bytes).map_err(refusal)?, warnings))
}

pub fn warn(py: Python<'_>, warnings: Vec<String>) -> Result<()> {
    for warning in warnings {
        PyErr::warn(
            py,
            &py.get_type::<PyUserWarning>(),
            &CString::new(warning).map_err(refusal)?,
            1,
        )?;
    }
    Ok(())
}

/// A PNG of a finite grid or of the live cells, unless there is neither.
pub fn picture(
    Document { pattern, metadata, .. }: &Document,
    limits: &Limits,
) -> Result<Option<Vec<u8>>> {
    let Some(rect) = metadata.grid.rect().or_else(|| Some(pattern.bounds()?.grown(1))) else {
        return Ok(None);
    };
    let mut options = ImageOptions::new(ImageFormat::Png);
    options.colours = metadata.rule.colours().into();
    if rect.width <= (PICTURE.0 / CELL_PIXELS).into()
        && rect.height <= (PICTURE.1 / CELL_PIXELS).into()
    {
        options.scale = Some((CELL_PIXELS, 1u8.into()));
    } else {
        options.size = Some(PICTURE);
    }
    let mut image = ImageWriter::with_limits(Vec::new(), &rect, &options, limits)?;
    image.add_frame(pattern, "")?;
    Ok(Some(image.finish()?))
}
