//! The way from a pattern to bytes, shared by all writers.
//!
//! A writer looks at the pattern through a [`View`] placed where its format needs one, so it copies
//! no nodes, and nothing it writes can depend on how the tree happens to be laid out. It checks
//! its limits before the first byte.

mod cellwise;
mod gzip;
mod interner;
mod rows;
mod sink;
mod view;

use std::io::Write;

pub(super) use cellwise::{Listing, Picture};
use gzip::Gzip;
pub(super) use interner::{Hashed, Interner};
pub(super) use rows::for_each_row;
pub(super) use sink::Sink;
pub(super) use view::{View, Window};

use super::text::harmless;
use super::{Format, Metadata, WriteError, apgcode, life, macrocell, numbers, plaintext, rle};
use crate::{Pattern, RuleSpec};

/// The result of a step in writing.
pub(super) type Result<T, E = WriteError> = std::result::Result<T, E>;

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
    let sink = &mut Sink::new(output);
    match format {
        Format::Macrocell => macrocell::write(sink, pattern, metadata)?,
        Format::Rle => rle::write(sink, pattern, metadata)?,
        Format::Plaintext => plaintext::write(sink, pattern, metadata)?,
        Format::Life106 => life::write_106(sink, pattern, metadata)?,
        Format::Apgcode => apgcode::write(sink, pattern, metadata)?,
        Format::Csv => numbers::write_csv(sink, pattern)?,
        Format::Json => numbers::write_json(sink, pattern)?,
        Format::Matrix => numbers::write_matrix(sink, pattern, metadata)?,
        Format::Life105 | Format::MCell | Format::Png | Format::Pbm => {
            return Err(WriteError::unfit(format, "that format is only read"));
        }
    }
    let mut warnings = Vec::from_iter(what_is_lost(metadata, format));
    // Up to four rows of two bits are a list of cells as well as a matrix.
    let short_text = sink.all_text().filter(|text| text.len() <= 40);
    if short_text.is_some_and(|text| super::read(text, &Default::default()).is_err()) {
        warnings.push(format!("so short a text is ambiguous: read it back with --from {format}"));
    }
    sink.drain()?;
    Ok(warnings)
}

/// A warning of what `format` leaves out that changes how the cells evolve.
fn what_is_lost(metadata: &Metadata, format: Format) -> Option<String> {
    let Metadata { rule, grid, generation, .. } = metadata;
    let has_generation = matches!(format, Format::Rle | Format::Macrocell);
    let has_rule = has_generation || format == Format::Life106;
    // Under such a rule the background blinks, and the generation says which way it is now.
    let blinks = rule.births_from_nothing() && !rule.next(511) && !grid.is_finite();
    let lost = [
        (!has_rule && !rule.is_life()).then(|| format!("the rule {rule}")),
        (!has_rule && !grid.is_plane()).then(|| format!("the grid {grid}")),
        (!has_generation && blinks && generation.bit(0)).then(|| "the odd generation".into()),
    ];
    let lost = lost.into_iter().flatten().collect::<Vec<String>>().join(" or ");
    let title = format.title();
    (!lost.is_empty()).then(|| format!("{title} has no room for {lost}; RLE and macrocell have"))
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
