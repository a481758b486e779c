//! Takes off the wrappers that the first bytes announce: gzip, then a byte order mark or UTF-16.

use std::cell::Cell;
use std::io::{self, Cursor, ErrorKind, Read};
use std::rc::Rc;

use flate2::read::MultiGzDecoder;

use super::Result;
use crate::format::{Format, ReadError};

/// Gzip within gzip happens by accident once or twice, and more often only on purpose.
const MAX_LAYERS: usize = 4;
/// Gzip data may inflate to this size whatever its own size is...
const FREE_BYTES: u64 = 64 << 20;
/// ...and beyond that by this factor. Patterns reach about 10, and a bomb 1000 a layer.
const MAX_RATIO: u64 = 200;

type Bytes<'a> = Box<dyn Read + 'a>;

/// An input without its wrappers.
pub(super) struct Unpacked<'a> {
    pub bytes: Bytes<'a>,
    pub gzipped: bool,
    /// The format, if the bytes are an image and not text.
    pub image: Option<Format>,
}

pub(super) fn open(input: &mut dyn Read) -> Result<Unpacked<'_>> {
    let fetched = Rc::new(Cell::new(0));
    let mut bytes: Bytes = Box::new(Counted { input, fetched: Rc::clone(&fetched) });
    for layer in 0..=MAX_LAYERS {
        let mut head = Vec::new();
        bytes.by_ref().take(16).read_to_end(&mut head).map_err(explain)?;
        if head.starts_with(&[0x1f, 0x8b]) {
            let decoder = MultiGzDecoder::new(Box::new(Cursor::new(head).chain(bytes)) as Bytes);
            bytes = Box::new(Inflated { decoder, fetched: Rc::clone(&fetched), inflated: 0 });
            continue;
        }
        if let Some(kind) = foreign(&head) {
            return Err(super::detect::not_a_pattern(kind));
        }
        let image = match head[..] {
            [0x89, b'P', b'N', b'G', ..] => Some(Format::Png),
            // "P4 oscillator" may open a forum post.
            [b'P', b'1' | b'4', b'\n' | b'\r' | b' ' | b'\t', ref rest @ ..]
                if matches!(rest.trim_ascii_start(), [b'0'..=b'9' | b'#', ..]) =>
            {
                Some(Format::Pbm)
            }
            _ => None,
        };
        let (mark, unit): (usize, Option<Unit>) = match head[..] {
            [0xef, 0xbb, 0xbf, ..] => (3, None),
            [0xff, 0xfe, ..] => (2, Some(u16::from_le_bytes)),
            [0xfe, 0xff, ..] => (2, Some(u16::from_be_bytes)),
            [9..128, 0, 9..128, 0, ..] => (0, Some(u16::from_le_bytes)),
            [0, 9..128, 0, 9..128, ..] => (0, Some(u16::from_be_bytes)),
            _ => (0, None),
        };
        bytes = Box::new(Cursor::new(head.split_off(mark)).chain(bytes));
        if let Some(unit) = unit {
            bytes = Box::new(Utf16 { bytes, unit, raw: Vec::new(), decoded: Cursor::default() });
        }
        return Ok(Unpacked { bytes, gzipped: layer > 0, image });
    }
    Err(ReadError::invalid(format!("the gzip data is packed more than {MAX_LAYERS} layers deep")))
}

/// What kind of file starts with `head`, if it is one that people mistake for a pattern.
fn foreign(head: &[u8]) -> Option<&'static str> {
    Some(match head {
        [b'P', b'K', 3 | 5 | 7, ..] => "a zip archive or a spreadsheet (unpack or export it first)",
        [b'B', b'Z', b'h', ..] => "bzip2 data (unpack it first)",
        [0xfd, b'7', b'z', b'X', b'Z', ..] => "xz data (unpack it first)",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd data (unpack it first)",
        [b'G', b'I', b'F', b'8', ..] => "a GIF image",
        [0xff, 0xd8, 0xff, ..] => "a JPEG image",
        [b'B', b'M', _, _, _, 0, ..] => "a BMP image",
        [b'P', b'2' | b'3' | b'5' | b'6', b'\n' | b'\r', ..] => "a grey or colour Netpbm image",
        [b'%', b'P', b'D', b'F', ..] => "a PDF document",
        _ => return None,
    })
}

/// A fault in the content, carried through the layers of [`Read`] as an I/O error.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Damage(String);

/// Tells a fault in the content from a failure to fetch it.
pub(super) fn explain(error: io::Error) -> ReadError {
    error.downcast().map_or_else(ReadError::Io, |Damage(cause)| ReadError::invalid(cause))
}

/// The raw input, with a count of the bytes taken from it.
struct Counted<'a> {
    input: &'a mut dyn Read,
    fetched: Rc<Cell<u64>>,
}

impl Read for Counted<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.fetched.set(self.fetched.get() + count as u64);
        Ok(count)
    }
}

/// One layer of gzip, watched for growth.
struct Inflated<'a> {
    decoder: MultiGzDecoder<Bytes<'a>>,
    fetched: Rc<Cell<u64>>,
    inflated: u64,
}

impl Read for Inflated<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let damage = |cause: String| io::Error::other(Damage(cause));
        let count = self.decoder.read(buffer).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => {
                damage("truncated gzip data: it ends early, so fetch or save it again".into())
            }
            ErrorKind::InvalidInput | ErrorKind::InvalidData if error.raw_os_error().is_none() => {
                damage(format!("damaged gzip data ({error}), so fetch or save it again"))
            }
            _ => error,
        })?;
        self.inflated += count as u64;
        if self.inflated > FREE_BYTES.max(MAX_RATIO.saturating_mul(self.fetched.get())) {
            return Err(damage(format!(
                "the gzip data inflates past the limit of {} MiB or {MAX_RATIO} times its own \
                 size; if it really is a pattern, unpack it first",
                FREE_BYTES >> 20
            )));
        }
        Ok(count)
    }
}

type Unit = fn([u8; 2]) -> u16;

/// UTF-16 read as UTF-8.
struct Utf16<'a> {
    bytes: Bytes<'a>,
    unit: Unit,
    raw: Vec<u8>,
    decoded: Cursor<String>,
}

impl Read for Utf16<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            let fetched = self.bytes.by_ref().take(1 << 16).read_to_end(&mut self.raw)?;
            let (pairs, odd) = self.raw.as_chunks();
            if !odd.is_empty() {
                let cause = "truncated UTF-16 text: it ends in the middle of a character";
                return Err(io::Error::other(Damage(cause.into())));
            }
            let mut units: Vec<u16> = pairs.iter().copied().map(self.unit).collect();
            // The first half of a surrogate pair waits for the second.
            units.pop_if(|unit| fetched > 2 && (0xd800..0xdc00).contains(unit));
            self.raw.drain(..2 * units.len());
            self.decoded = Cursor::new(String::from_utf16_lossy(&units));
        }
        self.decoded.read(buffer)
    }
}
