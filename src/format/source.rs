//! A sliding window on a file's text, as UTF-8 in which every line ends in one line feed.
//!
//! Readers never count lines. They place an error by a slice of the window, and only then is its
//! line and column worked out.

use std::io::{self, Read};

use bstr::ByteSlice;
use encoding_rs_io::DecodeReaderBytes;

use super::error::{Place, ReadError, Result};
use super::text::{CHUNK, MAX_TEXT, first_line, show};
use crate::Error;
use crate::limits::{Budget, Reservation};

/// How many characters an excerpt shows on each side of an error.
const CONTEXT: usize = 36;
/// How far past an error to look for gzip damage that would explain it.
const SEARCH_FOR_DAMAGE: u64 = 64 << 20;

pub(crate) struct Source<'a> {
    input: DecodeReaderBytes<&'a mut dyn Read, Vec<u8>>,
    buffer: Vec<u8>,
    memory: Reservation,
    /// The window is `buffer[start..end]`. One more byte is held back if its meaning depends on the
    /// next chunk, as that of a carriage return does.
    start: usize,
    end: usize,
    ended: bool,
    /// Whether the text stops in the middle of a line.
    pub lacks_line_end: bool,
    /// Where in the buffer the window's last line starts.
    last_line: usize,
    /// The lines, and the bytes of the current line, that have left the buffer.
    lines_dropped: u64,
    columns_dropped: u64,
}

impl<'a> Source<'a> {
    pub fn new(input: &'a mut dyn Read, budget: &Budget) -> Self {
        Self {
            input: DecodeReaderBytes::new(input),
            buffer: Vec::new(),
            memory: budget.charge(0),
            start: 0,
            end: 0,
            ended: false,
            lacks_line_end: false,
            last_line: 0,
            lines_dropped: 0,
            columns_dropped: 0,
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

    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Ends the text after its first `length` bytes. The whole text must have been fetched.
    pub fn cut(&mut self, length: usize) {
        self.buffer.truncate(self.start + length);
        self.buffer.push(b'\n');
        (self.end, self.lacks_line_end) = (self.buffer.len(), false);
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

    /// Consumes white space, however much, without holding it.
    pub fn skip_blanks(&mut self) -> Result<()> {
        loop {
            self.consume(self.text().len() - self.text().trim_ascii_start().len());
            if !self.text().is_empty() || !self.fetch()? {
                return Ok(());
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
        if self.buffer.len() > MAX_TEXT {
            let limit = format!("{} GiB, except for RLE and macrocell", MAX_TEXT >> 30);
            return Err(Error::too_large("the text", limit).into());
        }
        // The first chunk may be only a few bytes, so it is counted once its size is known.
        if !self.buffer.is_empty() {
            self.memory.resize(self.memory.bytes().max(self.buffer.len() + CHUNK))?;
        }
        if self.buffer.try_reserve(CHUNK + 1).is_err() {
            return Err(Error::OutOfMemory { needed: self.buffer.len() as u64 }.into());
        }
        let fetched = self.input.by_ref().take(CHUNK as u64).read_to_end(&mut self.buffer);
        self.ended = fetched.map_err(ReadError::from_input)? < CHUNK;
        self.memory.set(self.memory.bytes().max(self.buffer.len()));
        if memchr::memchr(0, &self.buffer[self.end..]).is_some() {
            return Err(ReadError::not_a_pattern("binary data"));
        }
        if self.ended {
            // DOS ended a text file with Ctrl-Z.
            self.buffer.pop_if(|last| *last == 0x1a);
            self.end = self.end.min(self.buffer.len());
            self.lacks_line_end = self.buffer.last().is_some_and(|last| !b"\r\n".contains(last));
            if self.buffer.last().is_some_and(|&last| last != b'\n') {
                self.buffer.push(b'\n');
            }
        }
        self.normalize();
        Ok(true)
    }

    /// Takes the new bytes into the window, with plain line ends. A no-break space becomes a plain
    /// one, except in the text of a comment.
    fn normalize(&mut self) {
        let buffer = &mut self.buffer;
        let (mut from, mut to, mut searched) = (self.end, self.end, self.end);
        let held_back =
            usize::from(!self.ended && matches!(buffer.last(), Some(b'\r' | 0xc2 | 0x1a)));
        let stop = buffer.len() - held_back;
        let mut last_line_of = |text: &[u8]| {
            self.last_line =
                text[searched..].rfind_byte(b'\n').map_or(self.last_line, |end| searched + end + 1);
            searched = text.len();
            self.last_line
        };
        while let Some(gap) = memchr::memchr2(b'\r', 0xc2, &buffer[from..stop]) {
            buffer.copy_within(from..from + gap, to);
            (from, to) = (from + gap, to + gap);
            let (byte, length) = match buffer[from..stop] {
                [b'\r', b'\n', ..] => (b'\n', 2),
                [b'\r', ..] => (b'\n', 1),
                [0xc2, 0xa0, ..] if !opens_comment(&buffer[last_line_of(&buffer[..to])..to]) => {
                    (b' ', 2)
                }
                _ => (buffer[from], 1),
            };
            buffer[to] = byte;
            (from, to) = (from + length, to + 1);
        }
        buffer.drain(to..from);
        self.end = buffer.len() - held_back;
        last_line_of(&buffer[..self.end]);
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
        self.last_line = self.last_line.saturating_sub(count);
    }

    /// All that has not been consumed, fetched or not.
    pub fn rest(&mut self) -> impl Read {
        let unfetched = self.input.by_ref().take(if self.ended { 0 } else { u64::MAX });
        (&self.buffer[self.start..]).chain(unfetched)
    }

    /// Reads past the rest of the input to let gzip check it: to the very end, or else for
    /// a moment only.
    pub fn skip_rest(&mut self, to_the_end: bool) -> Result<()> {
        if !self.ended {
            let mut rest =
                self.input.by_ref().take(if to_the_end { u64::MAX } else { SEARCH_FOR_DAMAGE });
            io::copy(&mut rest, &mut io::sink()).map_err(ReadError::from_input)?;
        }
        Ok(())
    }

    /// Where `part`, a slice of [`Self::text`], starts within it.
    pub fn offset_of(&self, part: &[u8]) -> usize {
        part.as_ptr().addr().wrapping_sub(self.text().as_ptr().addr()).min(self.text().len())
    }

    /// The place where `part`, a slice of [`Self::text`], starts.
    pub fn place_of(&self, part: &[u8]) -> Place {
        self.place(self.start + self.offset_of(part))
    }

    /// An error at the start of `part`, a slice of [`Self::text`].
    #[cold]
    pub fn error_at(&self, part: &[u8], cause: impl Into<String>) -> ReadError {
        ReadError::Invalid { cause: cause.into(), place: Some(self.place_of(part)) }
    }

    /// An error at the last byte that was consumed.
    #[cold]
    pub fn error_before(&self, cause: impl Into<String>) -> ReadError {
        ReadError::Invalid { cause: cause.into(), place: Some(self.place(self.start - 1)) }
    }

    /// The place just after the last visible character, once all text is consumed.
    pub fn end(&self) -> Place {
        self.place(self.buffer.trim_ascii_end().len())
    }

    /// An error at the [end](Self::end).
    #[cold]
    pub fn error_at_end(&self, cause: impl Into<String>) -> ReadError {
        ReadError::Invalid { cause: cause.into(), place: Some(self.end()) }
    }

    fn place(&self, index: usize) -> Place {
        let (earlier, later) = self.buffer.split_at(index);
        let (left, dropped) = match memchr::memrchr(b'\n', earlier) {
            Some(last) => (&earlier[last + 1..], 0),
            None => (earlier, self.columns_dropped),
        };
        let from = left.char_indices().nth_back(CONTEXT - 1).map_or(0, |(start, ..)| start);
        let lead = format!("{}{}", if from > 0 { "..." } else { "" }, show(&left[from..], CONTEXT));
        let right = show(first_line(later), 2 * CONTEXT - left[from..].chars().count());
        Place {
            line: self.lines_dropped + memchr::memchr_iter(b'\n', earlier).count() as u64 + 1,
            column: dropped + left.chars().count() as u64 + 1,
            excerpt: format!("{lead}{right}").replace('\t', " "),
            indent: lead.chars().count(),
        }
    }
}

/// Whether the start of a line is the tag of a comment or a name, and maybe some of its text.
fn opens_comment(line: &[u8]) -> bool {
    // Looking past an endless indent, for each of its spaces, would take quadratic time.
    match line[..line.len().min(256)].trim_ascii_start() {
        [b'#', tag, b' ', ..] => b"CDN".contains(&tag.to_ascii_uppercase()),
        line => line.starts_with(b"!"),
    }
}
