//! The way from bytes to a document, shared by all readers.
//!
//! ```text
//! unpack          source              detect         a reader       draft
//! gzip, UTF-16 -> plain line ends, -> the format  -> cells, via  -> rule, grid, position,
//!                 line numbers                       the canvas     comments
//! ```
//!
//! RLE and macrocell files can be huge, so they pass through a chunk at a time. The other formats
//! are told apart only by their whole text, which is then held in memory.

mod band;
mod canvas;
mod detect;
mod draft;
mod relay;
mod source;
mod strips;
mod unpack;

use std::io::Read;
use std::str::FromStr;

pub(super) use canvas::Canvas;
pub(super) use draft::Draft;
pub(super) use source::Source;

use super::{Document, Format, ReadError, ReadOptions, macrocell, rle};
use crate::Pattern;

/// The result of a step in reading.
pub(super) type Result<T> = std::result::Result<T, ReadError>;

/// Reads a pattern in any [`Format`], gzipped or not, up to the end of `input`.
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
    read_any(&mut input, options)
}

/// Reads a pattern from text in any [`Format`].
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

/// The cells of a text in any [`Format`], without its rule or other [`Metadata`](super::Metadata).
impl FromStr for Pattern {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self> {
        Ok(parse(text)?.pattern)
    }
}

fn read_any(input: &mut dyn Read, options: &ReadOptions) -> Result<Document> {
    let mut unpacked = unpack::open(input)?;
    if unpacked.gzipped && options.threads > 1 {
        relay::run(&mut unpacked.bytes, |bytes| read_text(bytes, options))
    } else {
        read_text(&mut unpacked.bytes, options)
    }
}

fn read_text(input: &mut dyn Read, options: &ReadOptions) -> Result<Document> {
    let mut source = Source::new(input, options.memory_limit);
    let draft = Draft::new(options);
    let document = match detect::format(&mut source, options.format)? {
        Format::Macrocell => macrocell::read(&mut source, draft),
        _ => rle::read(&mut source, draft, false),
    };
    // A gzip file's checksum comes last, and a failed check explains any fault found earlier.
    if let Ok(_) | Err(ReadError::Invalid { .. }) = document {
        source.skip_rest(document.is_ok())?;
    }
    document
}
