//! A text of many patterns: RLEs one after another, or a word on each line.
//!
//! It is only cut here. Each piece goes to the usual reader, so a bad one spoils no other.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;

use super::error::{ReadError, Result};
use super::gzip;
use super::rle::Header;
use super::text::MAX_TEXT;
use crate::{Error, Limits};

/// The text of one pattern may take one part in this many of the memory limit.
const SHARE: usize = 64;

/// One pattern of a list.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// The line that it starts on, from 1.
    pub line: u64,
    /// Its text, or why there is none.
    pub text: Result<String>,
}

/// Cuts `input`, plain or gzipped, into the texts of its patterns, each as soon as it has ended.
///
/// An RLE starts at its comments and ends with the line of its `!`, whatever else is on that. Any other line that is not
/// blank is a pattern by itself, such as an apgcode. One pattern may take a 64th of the memory limit.
///
/// ```
/// use lifejump::{Limits, format};
///
/// let list = "#N Glider\nx = 3, y = 3\nbo$2bo$\n3o!\n\nxs4_33\n3o!\n";
/// let mut populations = Vec::new();
/// for listed in format::split(list.as_bytes(), &Limits::default())? {
///     populations.push(format::parse(&listed.text?)?.pattern.population());
/// }
/// assert_eq!(populations, [5u8, 4, 3].map(Into::into));
/// # Ok::<(), format::ReadError>(())
/// ```
pub fn split<'a, R: Read + 'a>(
    input: R,
    limits: &Limits,
) -> Result<impl Iterator<Item = Listed> + use<'a, R>> {
    // A short first line must not wait for the second.
    let input = gzip::unpack(input, gzip::SIGNATURE.len(), limits)?.bytes;
    let input = BufReader::new(DecodeReaderBytes::new(input));
    let longest = (limits.memory_limit() / SHARE).min(MAX_TEXT);
    Ok(List {
        input: Some(input),
        longest,
        line: Vec::new(),
        number: 0,
        is_held: false,
        after_return: false,
        has_line_end: false,
    })
}

struct List<R> {
    /// `None` once it has ended or failed.
    input: Option<R>,
    longest: usize,
    line: Vec<u8>,
    number: u64,
    /// Whether the line has been read, but belongs to the next pattern.
    is_held: bool,
    after_return: bool,
    /// Whether the last line of the pattern has its end.
    has_line_end: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    Comment,
    Header,
    /// Nothing but what the body of an RLE is made of.
    Runs,
    Word,
}

impl Kind {
    fn of(line: &[u8]) -> Self {
        let is_of_runs = |byte: &u8| {
            byte.is_ascii_digit() || b"bo.$ \t".contains(byte) || (b'A'..=b'X').contains(byte)
        };
        match line {
            [] | [0x1a] => Self::Blank,
            [b'#', ..] => Self::Comment,
            _ if Header::parse(line).is_some() => Self::Header,
            _ if line.iter().all(is_of_runs) || line.contains(&b'$') => Self::Runs,
            _ => Self::Word,
        }
    }
}

impl<R: BufRead> List<R> {
    /// Reads a line, with any kind of end. False if there is none.
    fn next_line(&mut self) -> Result<bool> {
        if std::mem::take(&mut self.is_held) {
            return Ok(true);
        }
        self.line.clear();
        self.number += 1;
        while let Some(input) = &mut self.input {
            let bytes = input.fill_buf().map_err(ReadError::from_input)?;
            if bytes.is_empty() {
                self.input = None;
            } else if std::mem::take(&mut self.after_return) && bytes[0] == b'\n' {
                input.consume(1);
            } else {
                let end = memchr::memchr2(b'\r', b'\n', bytes);
                let part = &bytes[..end.unwrap_or(bytes.len())];
                if part.contains(&0) {
                    return Err(ReadError::invalid("this is binary data, not a list of patterns"));
                }
                self.line
                    .extend(part.iter().take((self.longest + 1).saturating_sub(self.line.len())));
                self.after_return = end.is_some_and(|end| bytes[end] == b'\r');
                let taken = part.len() + usize::from(end.is_some());
                input.consume(taken);
                if self.line.len() > self.longest {
                    return Err(self.too_long());
                } else if end.is_some() {
                    return Ok(true);
                }
            }
        }
        Ok(!self.line.is_empty())
    }

    fn too_long(&self) -> ReadError {
        Error::too_large(
            "a pattern in a list",
            format!("{} bytes, a {SHARE}th of the memory", self.longest),
        )
        .into()
    }

    /// The outer error ends the list.
    fn pattern(&mut self, first_line: &mut u64) -> Result<Option<Result<String>>> {
        let (mut text, mut has_header, mut lines_of_runs) = (Vec::new(), false, 0);
        let mut is_closed = false;
        while !is_closed && self.next_line()? {
            let (line, is_begun) = (self.line.trim_ascii(), has_header || lines_of_runs > 0);
            if line.starts_with(b"[M2]") || line.starts_with(b"@RULE") {
                return Err(ReadError::invalid("a list cannot hold macrocell or a rule file"));
            }
            match Kind::of(line) {
                Kind::Blank if lines_of_runs > 0 && !has_header => break,
                Kind::Blank => continue,
                Kind::Comment if lines_of_runs == 0 || has_header => {}
                Kind::Header if !is_begun => (has_header, is_closed) = (true, line.contains(&b'!')),
                Kind::Word if !is_begun && !line.contains(&b'!') => {
                    *first_line = self.number;
                    return Ok(Some(Ok(String::from_utf8_lossy(line).into())));
                }
                kind @ (Kind::Runs | Kind::Word)
                    if kind == Kind::Runs || has_header || line.contains(&b'!') =>
                {
                    (lines_of_runs, is_closed) = (lines_of_runs + 1, line.contains(&b'!'));
                }
                _ => {
                    self.is_held = true;
                    break;
                }
            }
            if text.is_empty() {
                *first_line = self.number;
            } else {
                text.push(b'\n');
            }
            text.extend(line);
            self.has_line_end = self.input.is_some();
            if text.len() > self.longest {
                return Err(self.too_long());
            }
        }
        Ok(match (has_header, lines_of_runs) {
            (false, 0) => None,
            (false, 2..) if !is_closed => Some(Err(ReadError::invalid(
                "these lines have no !, so they may be one RLE or several",
            ))),
            // The reader tells by the line end whether a text without its ! was cut.
            (true, _) if !is_closed && self.has_line_end => {
                Some(Ok(String::from_utf8_lossy(&text).into_owned() + "\n"))
            }
            _ => Some(Ok(String::from_utf8_lossy(&text).into())),
        })
    }
}

impl<R: BufRead> Iterator for List<R> {
    type Item = Listed;

    fn next(&mut self) -> Option<Listed> {
        let mut line = 0;
        let text = self.pattern(&mut line).unwrap_or_else(|error| {
            (self.input, line) = (None, self.number);
            Some(Err(error))
        })?;
        Some(Listed { line, text })
    }
}
