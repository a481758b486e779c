//! A sliding window on a file's text, in which every line ends in one line feed.
//!
//! Readers never count lines. They name a fault by a slice of the window, and only then is its line
//! and column worked out.

use std::io::{self, Read};

use super::{Result, detect, unpack};
use crate::Error;
use crate::format::text::{MAX_TEXT, character_start, decode, first_line, harmless};
use crate::format::{Place, ReadError};

const CHUNK: usize = 1 << 16;
/// How many bytes an excerpt shows on each side of a fault.
const CONTEXT: usize = 36;
/// How far past a fault to look for gzip damage that would explain it.
const SEARCH_FOR_DAMAGE: u64 = 64 << 20;

pub(in crate::format) struct Source<'a> {
    input: &'a mut dyn Read,
    memory_limit: usize,
    buffer: Vec<u8>,
    /// The window is `buffer[start..end]`. A byte after it waits to see what follows.
    start: usize,
    end: usize,
    ended: bool,
    /// The lines, and the bytes of the current line, that have left the buffer.
    lines_dropped: u64,
    columns_dropped: u64,
}

impl<'a> Source<'a> {
    pub fn new(input: &'a mut dyn Read, memory_limit: usize) -> Self {
        let (start, end, lines_dropped, columns_dropped) = (0, 0, 0, 0);
        let buffer = Vec::new();
        Self {
            input,
            memory_limit,
            buffer,
            start,
            end,
            ended: false,
            lines_dropped,
            columns_dropped,
        }
    }

    /// The text that has been fetched and not yet consumed.
    pub fn text(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    /// Whether the window reaches the end of the text.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// The memory that the window takes, beyond the first chunks that any input needs.
    pub fn bytes(&self) -> usize {
        self.buffer.len().saturating_sub(2 * CHUNK)
    }

    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Ends the text after its first `length` bytes. The whole text must have been fetched.
    pub fn cut(&mut self, length: usize) {
        self.buffer.truncate(self.start + length);
        self.buffer.push(b'\n');
        self.end = self.buffer.len();
    }

    /// Whether only blanks stand between the window and the start of its line.
    pub fn is_at_line_start(&self) -> bool {
        let mut earlier = self.buffer[..self.start].iter().rev();
        earlier.find(|byte| !b" \t".contains(byte)).is_none_or(|&byte| byte == b'\n')
    }

    /// Fetches until the window has a whole line, and gives that line's length with its end.
    /// That is 0 only at the end of the text.
    pub fn whole_line(&mut self) -> Result<usize> {
        let mut searched = 0;
        loop {
            if let Some(end) = memchr::memchr(b'\n', &self.text()[searched..]) {
                return Ok(searched + end + 1);
            }
            searched = self.text().len();
            if !self.fetch()? {
                return Ok(0);
            }
        }
    }

    /// Fetches until the window has at least `length` bytes, or all that there are.
    pub fn fetch_up_to(&mut self, length: usize) -> Result<()> {
        while self.text().len() < length && self.fetch()? {}
        Ok(())
    }

    /// Adds a chunk to the window, unless the text has ended.
    fn fetch(&mut self) -> Result<bool> {
        if self.ended {
            return Ok(false);
        }
        self.drop_consumed();
        if self.bytes() > MAX_TEXT {
            let limit = format!("{} GiB, except for RLE and macrocell", MAX_TEXT >> 30);
            return Err(Error::too_large("the text", limit).into());
        }
        if self.bytes() > self.memory_limit || self.buffer.try_reserve(CHUNK + 1).is_err() {
            return Err(Error::OutOfMemory { needed: self.buffer.len() as u64 }.into());
        }
        let fetched = self.input.take(CHUNK as u64).read_to_end(&mut self.buffer);
        self.ended = fetched.map_err(unpack::explain)? < CHUNK;
        if memchr::memchr(0, &self.buffer[self.end..]).is_some() {
            return Err(detect::not_a_pattern("binary data"));
        }
        if self.ended {
            // DOS ended a text file with Ctrl-Z.
            self.buffer.pop_if(|last| *last == 0x1a);
            self.end = self.end.min(self.buffer.len());
            if self.buffer.last().is_some_and(|&last| last != b'\n') {
                self.buffer.push(b'\n');
            }
        }
        self.tidy();
        Ok(true)
    }

    /// Takes the new bytes into the window, with plain line ends and plain spaces.
    fn tidy(&mut self) {
        let buffer = &mut self.buffer;
        let (mut from, mut to) = (self.end, self.end);
        let waits = !self.ended && matches!(buffer.last(), Some(b'\r' | 0xc2 | 0x1a));
        let stop = buffer.len() - usize::from(waits);
        while let Some(gap) = memchr::memchr3(b'\r', 0xc2, 0xa0, &buffer[from..stop]) {
            buffer.copy_within(from..from + gap, to);
            (from, to) = (from + gap, to + gap);
            let (byte, length) = match buffer[from..stop] {
                [b'\r', b'\n', ..] => (b'\n', 2),
                [b'\r', ..] => (b'\n', 1),
                [0xc2, 0xa0, ..] => (b' ', 2),
                // Latin-1's no-break space, since UTF-8 has this byte only inside a character.
                [0xa0, ..] if buffer[..to].last().is_none_or(u8::is_ascii) => (b' ', 1),
                _ => (buffer[from], 1),
            };
            buffer[to] = byte;
            (from, to) = (from + length, to + 1);
        }
        buffer.drain(to..from);
        self.end = buffer.len() - usize::from(waits);
    }

    /// Frees the consumed text, but for the little that an excerpt may show.
    fn drop_consumed(&mut self) {
        let count = self.start.saturating_sub(2 * CONTEXT);
        let dropped = &self.buffer[..count];
        self.lines_dropped += memchr::memchr_iter(b'\n', dropped).count() as u64;
        self.columns_dropped = match memchr::memrchr(b'\n', dropped) {
            Some(last) => (count - last - 1) as u64,
            None => self.columns_dropped + count as u64,
        };
        self.buffer.drain(..count);
        (self.start, self.end) = (self.start - count, self.end - count);
    }

    /// Reads past the rest of the input to let its wrappers check it: to the very end, or else for
    /// a moment only.
    pub fn skip_rest(&mut self, to_the_end: bool) -> Result<()> {
        if !self.ended {
            let mut rest = self.input.take(if to_the_end { u64::MAX } else { SEARCH_FOR_DAMAGE });
            io::copy(&mut rest, &mut io::sink()).map_err(unpack::explain)?;
        }
        Ok(())
    }

    /// Where `part`, a slice of [`Self::text`], starts within it.
    pub fn offset_of(&self, part: &[u8]) -> usize {
        part.as_ptr().addr().wrapping_sub(self.text().as_ptr().addr()).min(self.text().len())
    }

    /// The error for a fault at the start of `part`, a slice of [`Self::text`].
    #[cold]
    pub fn fault(&self, part: &[u8], cause: impl Into<String>) -> ReadError {
        let place = self.place(self.start + self.offset_of(part));
        ReadError::Invalid { cause: cause.into(), place: Some(place) }
    }

    /// The error for a fault just after the last visible character, once all text is consumed.
    #[cold]
    pub fn fault_at_end(&self, cause: impl Into<String>) -> ReadError {
        let place = self.place(self.buffer.trim_ascii_end().len());
        ReadError::Invalid { cause: cause.into(), place: Some(place) }
    }

    fn place(&self, index: usize) -> Place {
        let (earlier, later) = self.buffer.split_at(index);
        let (left, dropped) = match memchr::memrchr(b'\n', earlier) {
            Some(last) => (&earlier[last + 1..], 0),
            None => (earlier, self.columns_dropped),
        };
        let right = first_line(later);
        let from = character_start(left, left.len().saturating_sub(CONTEXT));
        let to =
            character_start(right, right.len().min(2 * CONTEXT - (left.len() - from).min(CONTEXT)));
        let show = |bytes| harmless(&decode(bytes)).replace('\t', " ");
        let dots = |hidden| if hidden { "..." } else { "" };
        let lead = format!("{}{}", dots(from > 0), show(&left[from..]));
        let characters = str::from_utf8(left).map_or(left.len(), |left| left.chars().count());
        Place {
            line: self.lines_dropped + memchr::memchr_iter(b'\n', earlier).count() as u64 + 1,
            column: dropped + characters as u64 + 1,
            excerpt: format!("{lead}{}{}", show(&right[..to]), dots(to < right.len())),
            indent: lead.chars().count(),
        }
    }
}
