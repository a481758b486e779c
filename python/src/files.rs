//! Patterns as text, files and pictures.

use std::ffi::CString;
use std::io;
use std::sync::LazyLock;

use lifejump::format::{self, Document, Format, ReadOptions};
use lifejump::render::{ImageFormat, ImageOptions, ImageWriter};
use lifejump::{Limits, Reservation};
use pyo3::exceptions::PyUserWarning;
use pyo3::prelude::*;

use crate::errors::{Result, refusal};
use crate::values::{Pair, count};

/// A picture in a notebook has cells of this many pixels, if that fits in this size.
const CELL_PIXELS: u32 = 8;
const PICTURE: (u32, u32) = (800, 600);

/// The keywords that say where a new pattern lives.
pub struct World {
    pub rule: Option<String>,
    pub torus: Option<Pair>,
    pub marks: bool,
}

impl World {
    /// What `reader` gives under this rule, on this grid.
    pub fn read(
        &self,
        limits: &Limits,
        reader: impl FnOnce(&ReadOptions) -> Result<Document>,
    ) -> Result<Document> {
        // Its clones share the latest rule, which spares compiling a table for each pattern.
        static OPTIONS: LazyLock<ReadOptions> = LazyLock::new(ReadOptions::default);
        let options = OPTIONS.clone().limits(limits.clone()).marks(self.marks).installed_rules();
        let mut document = reader(&self.rule.iter().fold(options, ReadOptions::rule_named))?;
        if let Some([width, height]) = self.torus.clone() {
            document.set_torus(count(width, "a width")?, count(height, "a height")?)?;
        }
        Ok(document)
    }

    pub fn holding(&self, limits: &Limits, cells: lifejump::Pattern) -> Result<Document> {
        // An empty soup has no rule or position of its own, so the keywords alone decide.
        let mut document =
            self.read(limits, |options| Ok(lifejump::fs::parse("soup:1:0:0", options)?))?;
        document.set_pattern(cells)?;
        Ok(document)
    }
}

pub fn parse_format(name: &str) -> Result<Format> {
    name.parse().map_err(refusal)
}

/// A text that grows within its limits.
struct Text<'a>(Vec<u8>, Reservation, &'a Limits);

impl io::Write for Text<'_> {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        let Self(bytes, memory, limits) = self;
        // Python gets a copy.
        let size = 2 * (bytes.len() + more.len());
        limits.check().and_then(|()| memory.resize(size)).map_err(io::Error::other)?;
        bytes.write(more)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The text of a file, and what the writer has to warn of.
pub fn text(document: &Document, format: Format, limits: &Limits) -> Result<(String, Vec<String>)> {
    let mut text = Text(Vec::new(), limits.reserve(0)?, limits);
    let warnings = format::write(&mut text, &document.pattern, &document.metadata, format)?;
    Ok((String::from_utf8(text.0).map_err(refusal)?, warnings))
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
