//! The way from a pattern to bytes, shared by all writers.
//!
//! A writer looks at the pattern through a [`View`] placed where its format needs one, so it copies
//! no nodes, and nothing it writes can depend on how the tree happens to be laid out. It checks
//! its limits before the first byte.

mod gzip;
mod interner;
mod rows;
mod sink;
mod view;

use std::io::Write;

use gzip::Gzip;
pub(super) use interner::Interner;
pub(super) use rows::for_each_row;
pub(super) use sink::Sink;
pub(super) use view::{View, Window};

use super::text::harmless;
use super::{Format, Metadata, WriteError, macrocell, rle};
use crate::{Pattern, RuleSpec};

/// The result of a step in writing.
pub(super) type Result<T> = std::result::Result<T, WriteError>;

/// Golly reads a line in pieces of a fixed size, and would take the second piece for cells.
const MAX_COMMENT_CHARACTERS: usize = 2000;

/// Writes a pattern, and gives a warning if the format has no room for its rule or grid.
///
/// The output needs no buffering, and is flushed at the end. If the format cannot hold the pattern
/// ([`WriteError::Unfit`]), nothing is written; [`Format::Macrocell`] holds any pattern.
///
/// ```
/// use lifejump::format::{self, Format, Metadata};
///
/// let blinker = lifejump::Pattern::from_cells([(0, 0), (1, 0), (2, 0)])?;
/// let mut file = Vec::new();
/// format::write(&mut file, &blinker, &Metadata::default(), Format::Rle)?;
/// assert_eq!(String::from_utf8(file)?, "x = 3, y = 1, rule = B3/S23\n3o!\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(
    mut output: impl Write,
    pattern: &Pattern,
    metadata: &Metadata,
    format: Format,
) -> Result<Vec<String>> {
    let warnings = write_any(&mut output, pattern, metadata, format)?;
    output.flush()?;
    Ok(warnings)
}

/// Like [`write()`], but compresses with gzip.
pub fn write_gzip(
    mut output: impl Write,
    pattern: &Pattern,
    metadata: &Metadata,
    format: Format,
) -> Result<Vec<String>> {
    let mut packed = Gzip::new(&mut output);
    let warnings = write_any(&mut packed, pattern, metadata, format)?;
    packed.finish()?;
    output.flush()?;
    Ok(warnings)
}

fn write_any(
    output: &mut dyn Write,
    pattern: &Pattern,
    metadata: &Metadata,
    format: Format,
) -> Result<Vec<String>> {
    let mut sink = Sink::new(output);
    match format {
        Format::Macrocell => macrocell::write(&mut sink, pattern, metadata)?,
        Format::Rle => rle::write(&mut sink, pattern, metadata)?,
        _ => return Err(WriteError::unfit(format, "that format is only read")),
    }
    sink.drain()?;
    Ok(Vec::new())
}

/// The rule string with its grid suffix.
pub(super) fn rule_and_grid(metadata: &Metadata) -> RuleSpec {
    RuleSpec::new(metadata.rule.clone(), metadata.grid.clone())
}

/// The comments as lines that are short, and hold nothing that could end a line.
pub(super) fn comment_lines(metadata: &Metadata) -> impl Iterator<Item = String> {
    metadata.comments.iter().flat_map(|comment| comment.split('\n')).flat_map(short_lines)
}

fn short_lines(text: &str) -> Vec<String> {
    let characters: Vec<char> = harmless(text.trim_end()).chars().collect();
    if characters.is_empty() {
        return vec![String::new()];
    }
    characters.chunks(MAX_COMMENT_CHARACTERS).map(String::from_iter).collect()
}
