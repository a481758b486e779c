//! Tells the format of a text, and narrows the source to the part that holds the pattern.

use super::{Result, Source};
use crate::format::text::after;
use crate::format::{Format, ReadError};

pub(super) fn format(source: &mut Source, _: Option<Format>) -> Result<Format> {
    source.fetch_up_to(4)?;
    Ok(if after(source.text(), "[M2]").is_some() { Format::Macrocell } else { Format::Rle })
}

/// The refusal of a file that is something else.
pub(super) fn not_a_pattern(kind: &str) -> ReadError {
    let formats = Format::list(|_| true);
    ReadError::invalid(format!("this is {kind}, not a pattern; the formats read are {formats}"))
}
