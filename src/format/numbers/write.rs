//! CSV, JSON and matrices: numbers and nothing else, so that any program can take them.

use crate::format::output::{Listing, Picture, Result, Sink};
use crate::format::{Format, Metadata};
use crate::{Pattern, Point};

pub(in crate::format) fn write_csv(sink: &mut Sink, pattern: &Pattern) -> Result<()> {
    let listing = Listing::of(pattern, Point::default(), Format::Csv)?;
    sink.line("x,y")?;
    listing.write(sink, ["", ",", "\n"], "")
}

pub(in crate::format) fn write_json(sink: &mut Sink, pattern: &Pattern) -> Result<()> {
    let listing = Listing::of(pattern, Point::default(), Format::Json)?;
    sink.byte(b'[');
    listing.write(sink, ["[", ", ", "]"], ",\n ")?;
    Ok(sink.line("]")?)
}

pub(in crate::format) fn write_matrix(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> Result<()> {
    Picture::of(pattern, metadata, Format::Matrix, "0, ".len())?.draw(
        sink,
        ["[", ", ", "]"],
        *b"01",
    )
}
