//! Reading and writing pattern files.
//!
//! A reader takes whatever has exactly one meaning and refuses the rest, saying where and why. A
//! writer refuses a format that would lose the pattern's states, rule or grid. A reader
//! tells the format, the compression and the text encoding from the content, so it needs no file
//! name. A writer's output depends on the cells and the [`Metadata`]. Only a macrocell file also
//! depends on the memory that is free: with too little, it repeats some lines.
//!
//! ```
//! use lifejump::format::{self, Format};
//!
//! let glider = format::parse("#N Glider\nx = 3, y = 3\nbo$2bo$3o!")?;
//! assert_eq!(glider.metadata.name.as_deref(), Some("Glider"));
//!
//! let mut file = Vec::new();
//! format::write(&mut file, &glider.pattern, &glider.metadata, Format::Macrocell)?;
//! let again = format::read(file.as_slice(), &Default::default())?;
//! assert_eq!(again.pattern, glider.pattern);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// This file chooses the reader or the writer. The way in is
//
//     gzip  ->  source     ->  detect      ->  a reader  ->  builder
//     bytes     plain lines    the format      a tree        rule, grid, comments
//
// A `zip` is opened first, and the builder has `rules` find the rule.
//
// RLE and macrocell files can be huge, so they pass through a chunk at a time. The other formats
// are told apart only by their whole text, which is then held in memory.
//
// A writer checks its format's limits, then fills a `sink`. It sees the pattern through a view
// placed where the format needs one, so it copies no nodes, and nothing that it writes depends on
// how the tree happens to be laid out.

pub(crate) mod apgcode;
mod builder;
mod caveats;
mod cell_list;
mod cellwise;
mod detect;
mod document;
mod error;
mod gzip;
mod image;
mod kind;
mod life;
mod list;
mod macrocell;
mod mcell;
mod numbers;
mod options;
mod plaintext;
mod rle;
mod rules;
mod sink;
mod source;
mod text;
mod zip;

use std::io::{Read, Write};
use std::str::FromStr;

use builder::DocumentBuilder;
use caveats::what_golly_misreads;
pub use document::{Allow, Document, Metadata};
use error::Result;
pub use error::{Place, ReadError, WriteError};
use gzip::{GzipWriter, Unpacked};
pub use kind::{Format, UnknownFormat};
pub use list::{Listed, split};
pub use options::{ReadOptions, WriteOptions};
#[cfg(feature = "fs")]
pub(crate) use rules::Supplier;
use sink::Sink;
use source::Source;

pub use crate::escape::escape_control;

use crate::pattern::Tree;
use crate::{Pattern, RuleSpec};

/// Reads a pattern in any [`Format`], plain, gzipped or in a zip, up to the end of `input`.
///
/// The input needs no buffering.
///
/// ```no_run
/// use lifejump::format::{self, ReadOptions};
///
/// let file = std::fs::File::open("gemini.mc.gz")?;
/// let document = format::read(file, &ReadOptions::default())?;
/// println!("{} cells under {}", document.pattern.population(), document.metadata.rule);
/// # Ok::<(), format::ReadError>(())
/// ```
pub fn read(mut input: impl Read, options: &ReadOptions) -> Result<Document> {
    read_any(&mut input, options, true)
}

/// Reads a pattern from text in any [`Format`]. It gets the usual memory limit,
/// [`Pattern::DEFAULT_MEMORY_LIMIT`].
///
/// ```
/// let blinker = lifejump::format::parse("x = 3, y = 1, rule = B36/S23\n3o!")?;
/// assert_eq!(blinker.pattern.population(), 3u32.into());
/// assert_eq!(blinker.metadata.rule.to_string(), "B36/S23");
/// # Ok::<(), lifejump::format::ReadError>(())
/// ```
pub fn parse(text: &str) -> Result<Document> {
    read(text.as_bytes(), &ReadOptions::default())
}

/// The cells of a text in any [`Format`], which must be Life on the plane. [`parse`] reads any
/// other, and gives its rule and grid too.
impl FromStr for Pattern {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self> {
        let Document { pattern, metadata, .. } = parse(text)?;
        if metadata.rule.is_life() && metadata.grid.is_plane() && !metadata.dropped_marks {
            return Ok(pattern);
        }
        let lost = match metadata.dropped_marks {
            true => "marks".into(),
            false => format!("rule, {}", sink::rule_and_grid(&metadata)),
        };
        Err(ReadError::invalid(format!(
            "a Pattern is only cells, and would lose this text's {lost}; `format::parse` gives a Document"
        )))
    }
}

/// No cells, under the rule and on the grid that `options` give to a pattern that comes from no file.
pub fn blank(options: &ReadOptions) -> Result<Document> {
    DocumentBuilder::new(options, &options.limits)?.finish(Tree::default())
}

/// The rule that `options` [name](ReadOptions::rule_named), with its grid if they name one.
pub fn rule_of(options: &ReadOptions) -> Result<RuleSpec> {
    let Metadata { rule, grid, .. } = blank(options)?.metadata;
    Ok(RuleSpec { rule, grid: options.replaces_grid().then_some(grid) })
}

/// Like [`rule_of`] for a `text` from someone who may not name a file by its path.
#[cfg(feature = "view")]
pub(crate) fn rule_without_path(text: &str, options: &ReadOptions) -> Result<RuleSpec> {
    if let (.., true) = rules::split_grid(text) {
        return Err(ReadError::invalid(
            "open the rule file, and then give its name without the extension",
        ));
    }
    rule_of(&options.clone().rule_named(text))
}

fn read_any(input: &mut dyn Read, options: &ReadOptions, may_be_zip: bool) -> Result<Document> {
    let limits = options.limits.clone();
    let Unpacked { mut bytes, head, is_gzipped } = gzip::unpack(input, 16, &limits)?;
    if may_be_zip && zip::is_zip(&head) {
        return zip::read(&mut bytes, options, &limits, |member, options| {
            read_any(member, options, false)
        });
    }
    if may_be_zip && options.member.is_some() {
        return Err(ReadError::invalid("it is no zip, and so has no members"));
    }
    let mut document = DocumentBuilder::new(options, &limits)?;
    let mut parse = |bytes: &mut dyn Read| read_text(bytes, &mut document, options.format);
    let tree = match (detect::image_format(&head)?, options.format) {
        (Some(found), Some(wanted)) if found != wanted => {
            let (found, wanted) = (found.title(), wanted.title());
            Err(ReadError::invalid(format!("this is a {found} image, not {wanted}")))
        }
        (Some(format), _) => image::read(&mut bytes, &mut document, format),
        (None, _) if is_gzipped && options.threads > 1 => {
            gzip::parse_in_parallel(&mut bytes, &limits.budget, parse)
        }
        (None, _) => parse(&mut bytes),
    }?;
    drop(bytes);
    document.finish(tree)
}

fn read_text(
    input: &mut dyn Read,
    document: &mut DocumentBuilder,
    wanted: Option<Format>,
) -> Result<Tree> {
    let source = &mut Source::new(input, document.store.budget());
    let (format, has_signature) = detect::text_format(source, document, wanted)?;
    let tree = match format {
        Format::Rle => rle::read(source, document, has_signature),
        Format::Macrocell => macrocell::read(source, document),
        Format::Plaintext => plaintext::read(source, document),
        Format::Life105 | Format::Life106 => life::read(source, document, format),
        Format::MCell => mcell::read(source, document),
        Format::Apgcode => apgcode::read(source, document),
        Format::Csv | Format::Json | Format::Matrix => numbers::read(source, document, wanted),
        Format::Png | Format::Pbm => {
            Err(ReadError::invalid(format!("this is text, not a {} image", format.title())))
        }
    };
    // A gzip file's checksum comes last, and a failed check explains any error found earlier.
    if let Ok(_) | Err(ReadError::Invalid { .. }) = tree {
        source.skip_rest(tree.is_ok())?;
    }
    tree
}

/// Writes a pattern, and warns if Golly would misread the file.
///
/// The output needs no buffering, and is flushed at the end. If the format cannot hold the pattern
/// with its states, rule and grid ([`WriteError::Unfit`]), nothing is written; [`Format::Macrocell`] holds any pattern.
///
/// The writer takes its memory from what the pattern's [`Limits`](crate::Limits) have left. Their deadline and
/// handle do not stop it, so a job that they have stopped can still be saved.
///
/// ```
/// use lifejump::format::{self, Format, Metadata};
///
/// let blinker = lifejump::Pattern::from_cells([(0, 0), (1, 0), (2, 0)])?;
/// let mut file = Vec::new();
/// format::write(&mut file, &blinker, &Metadata::default(), Format::Rle)?;
/// assert_eq!(String::from_utf8(file)?, "#CXRLE Pos=0,0\nx = 3, y = 1, rule = B3/S23\n3o!\n");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn write(
    mut output: impl Write,
    pattern: &Pattern,
    metadata: &Metadata,
    options: impl Into<WriteOptions>,
) -> Result<Vec<String>, WriteError> {
    let warnings = write_any(&mut output, pattern, metadata, options.into())?;
    output.flush()?;
    Ok(warnings)
}

/// Like [`write()`], but compresses with gzip.
pub fn write_gzip(
    mut output: impl Write,
    pattern: &Pattern,
    metadata: &Metadata,
    options: impl Into<WriteOptions>,
) -> Result<Vec<String>, WriteError> {
    let mut packed = GzipWriter::new(&mut output, pattern.store.budget());
    let warnings = write_any(&mut packed, pattern, metadata, options.into())?;
    packed.finish()?;
    output.flush()?;
    Ok(warnings)
}

fn write_any(
    output: &mut dyn Write,
    pattern: &Pattern,
    metadata: &Metadata,
    options: WriteOptions,
) -> Result<Vec<String>, WriteError> {
    let (format, highest) = (options.format, pattern.highest_state());
    metadata.rule.check_states(highest).map_err(|it| WriteError::unfit(format, it.to_string()))?;
    options.check(metadata)?;
    let is_alive = |state| u8::from(metadata.rule.marks().is_none() || state % 2 == 1);
    let has_layers = format == Format::Apgcode;
    let live_cells =
        (highest > 1 && !format.has_states() && !has_layers).then(|| pattern.recoloured(&is_alive));
    let live_cells = live_cells.transpose()?;
    let pattern = live_cells.as_ref().unwrap_or(pattern);
    let sink = &mut Sink::new(output, pattern.store.budget());
    match format {
        Format::Macrocell => macrocell::write(sink, pattern, metadata)?,
        Format::Rle if options.is_one_line => rle::write_line(sink, pattern, metadata)?,
        Format::Rle => rle::write(sink, pattern, metadata)?,
        Format::Plaintext => plaintext::write(sink, pattern, metadata)?,
        Format::Life106 => life::write_106(sink, pattern, metadata)?,
        Format::Apgcode => apgcode::write(sink, pattern, metadata)?,
        Format::Csv => numbers::write_csv(sink, pattern)?,
        Format::Json => numbers::write_json(sink, pattern)?,
        Format::Matrix => numbers::write_matrix(sink, pattern, metadata)?,
        Format::Life105 | Format::MCell | Format::Png | Format::Pbm => {
            unreachable!("it was checked")
        }
    }
    sink.drain()?;
    Ok(what_golly_misreads(pattern, metadata, format).collect())
}
