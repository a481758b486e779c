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
mod batch;
mod canvas;
mod cell_list;
mod detect;
mod draft;
mod fence;
mod relay;
mod source;
mod strips;
mod unpack;

use std::io::Read;
use std::str::FromStr;

pub(super) use batch::{BATCH, Square};
pub(super) use canvas::Canvas;
pub(super) use cell_list::{CellList, Number};
use detect::Found;
pub(super) use draft::Draft;
pub(super) use source::Source;

use super::numbers::{self, Reading};
use super::text::MAX_TEXT;
use super::{Document, Format, ReadError, ReadOptions};
use super::{apgcode, image, life, macrocell, mcell, plaintext, rle};
use crate::{Error, Pattern};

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
    if let Some(image) = unpacked.image {
        read_image(&mut unpacked.bytes, image, options)
    } else if unpacked.gzipped && options.threads > 1 {
        relay::run(&mut unpacked.bytes, |bytes| read_text(bytes, options))
    } else {
        read_text(&mut unpacked.bytes, options)
    }
}

fn read_image(input: &mut dyn Read, format: Format, options: &ReadOptions) -> Result<Document> {
    if let Some(wanted) = options.format.filter(|&wanted| wanted != format) {
        let (found, wanted) = (format.title(), wanted.title());
        return Err(ReadError::invalid(format!("this is a {found} image, not {wanted}")));
    }
    let (mut file, mut draft) = (Vec::new(), Draft::new(options));
    let room = MAX_TEXT.min(options.limits.memory_limit()) as u64;
    input.take(room + 1).read_to_end(&mut file).map_err(unpack::explain)?;
    draft.charge(file.len())?;
    match format {
        _ if file.len() > MAX_TEXT => Err(Error::too_large("the image file", "1 GiB").into()),
        Format::Png => image::read_png(&file, draft),
        _ => image::read_pbm(&file, draft),
    }
}

fn read_text(input: &mut dyn Read, options: &ReadOptions) -> Result<Document> {
    let source = &mut Source::new(input, options.limits.memory_limit());
    let mut draft = Draft::new(options);
    let document = match detect::format(source, options.format, &mut draft.warnings)? {
        Found::RleWithHeader => rle::read(source, draft, true),
        Found::Numbers => numbers::read(source, draft, None),
        Found::Other(format) => match format {
            Format::Rle => rle::read(source, draft, false),
            Format::Macrocell => macrocell::read(source, draft),
            Format::Plaintext => plaintext::read(source, draft),
            Format::Life105 => life::read_105(source, draft),
            Format::Life106 => life::read_106(source, draft),
            Format::MCell => mcell::read(source, draft),
            Format::Apgcode => apgcode::read(source, draft),
            Format::Csv | Format::Json => numbers::read(source, draft, Some(Reading::Coordinates)),
            Format::Matrix => numbers::read(source, draft, Some(Reading::Matrix)),
            Format::Png | Format::Pbm => {
                Err(ReadError::invalid(format!("this is text, not a {} image", format.title())))
            }
        },
    };
    // A gzip file's checksum comes last, and a failed check explains any fault found earlier.
    if let Ok(_) | Err(ReadError::Invalid { .. }) = document {
        source.skip_rest(document.is_ok())?;
    }
    document
}
