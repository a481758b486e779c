//! Reading and writing pattern files.
//!
//! A reader takes whatever has exactly one meaning and refuses the rest, saying where and why. It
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
use caveats::{what_golly_misreads, what_is_lost};
pub use document::{Document, Metadata};
use error::Result;
pub use error::{Place, ReadError, WriteError};
use gzip::{GzipWriter, Unpacked};
pub use kind::{Format, UnknownFormat};
pub use list::{Listed, split};
pub use options::ReadOptions;
use sink::Sink;
use source::Source;

pub use crate::escape::escape_control;

use crate::pattern::Tree;
use crate::{Limits, Pattern};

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
    read(text.as_bytes(), &ReadOptions::default().limits(Limits::default()))
}

/// The cells of a text in any [`Format`], without its rule or other [`Metadata`].
impl FromStr for Pattern {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self> {
        Ok(parse(text)?.pattern)
    }
}

/// The rule and the grid that `options` give to a pattern that comes from no file.
#[cfg(feature = "fs")]
pub(crate) fn metadata_of(options: &ReadOptions) -> Result<Metadata> {
    let mut document = DocumentBuilder::new(options, &options.limits)?;
    document.resolve_rule().map(|()| document.metadata)
}

fn read_any(input: &mut dyn Read, options: &ReadOptions, may_be_zip: bool) -> Result<Document> {
    let limits = options.limits.inherit();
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

/// Writes a pattern. It warns if the format has no room for its rule or grid, or if Golly would
/// misread the file.
///
/// The output needs no buffering, and is flushed at the end. If the format cannot hold the pattern
/// ([`WriteError::Unfit`]), nothing is written; [`Format::Macrocell`] holds any pattern.
///
/// The writer takes its memory from what the pattern's [`Limits`] have left. Their deadline and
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
    format: Format,
) -> Result<Vec<String>, WriteError> {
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
) -> Result<Vec<String>, WriteError> {
    let mut packed = GzipWriter::new(&mut output, pattern.store.budget());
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
) -> Result<Vec<String>, WriteError> {
    let sink = &mut Sink::new(output, pattern.store.budget());
    let highest = pattern.highest_state();
    metadata.rule.check_states(highest).map_err(|it| WriteError::unfit(format, it.to_string()))?;
    if highest > 1 && !matches!(format, Format::Rle | Format::Macrocell) {
        return Err(WriteError::unfit(format, "it has no room for states; RLE and macrocell have"));
    }
    sink.warnings.extend(what_is_lost(metadata, format));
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
    sink.drain()?;
    sink.warnings.extend(what_golly_misreads(pattern, metadata, format));
    Ok(std::mem::take(&mut sink.warnings))
}
