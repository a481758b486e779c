//! An output buffer that takes small pieces without a check or a call for each.

use std::fmt::Display;
use std::io::{self, Write};

use super::short_lines;
use crate::format::Metadata;

const CHUNK: usize = 1 << 16;

pub(in crate::format) struct Sink<'a> {
    output: &'a mut dyn Write,
    buffer: Vec<u8>,
    has_drained: bool,
}

impl<'a> Sink<'a> {
    pub fn new(output: &'a mut dyn Write) -> Self {
        Self { output, buffer: Vec::new(), has_drained: false }
    }

    /// All that has been written, if it is still here.
    pub fn all_text(&self) -> Option<&[u8]> {
        (!self.has_drained).then_some(&self.buffer)
    }

    #[inline]
    pub fn byte(&mut self, byte: u8) {
        self.buffer.push(byte);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        self.buffer.extend_from_slice(bytes);
    }

    /// Adds the first `count` of `bytes`. Copying them all is quicker than a copy of unknown size.
    #[inline]
    pub fn first_of<const N: usize>(&mut self, bytes: [u8; N], count: usize) {
        let length = self.buffer.len() + count;
        self.buffer.extend_from_slice(&bytes);
        self.buffer.truncate(length);
    }

    #[inline]
    pub fn number(&mut self, number: u64) {
        if number >= 100_000_000 {
            return self.bytes(itoa::Buffer::new().format(number).as_bytes());
        }
        // Split into halves, quarters and single digits side by side, with the first digit lowest.
        let fours = (number / 10_000) | (number % 10_000) << 32;
        let hundreds = ((fours * 10_486) >> 20) & 0x0000_007f_0000_007f;
        let pairs = hundreds | (fours - 100 * hundreds) << 16;
        let tens = ((pairs * 103) >> 10) & 0x000f_000f_000f_000f;
        let digits = tens | (pairs - 10 * tens) << 8;
        let zeros = (digits | 1 << 56).trailing_zeros() / 8;
        let text = (digits | 0x3030_3030_3030_3030) >> (8 * zeros);
        self.first_of(text.to_le_bytes(), 8 - zeros as usize);
    }

    #[inline]
    pub fn end_line(&mut self) -> io::Result<()> {
        self.byte(b'\n');
        self.spill()
    }

    pub fn line(&mut self, text: impl Display) -> io::Result<()> {
        write!(self.buffer, "{text}")?;
        self.end_line()
    }

    /// Writes the name on one line after `tag`, if there is a name.
    pub fn name(&mut self, tag: &str, metadata: &Metadata) -> io::Result<()> {
        let first = metadata.name.iter().flat_map(|name| short_lines(name.trim())).take(1);
        self.comments(tag, first.filter(|name| !name.is_empty()))
    }

    pub fn comments(&mut self, tag: &str, lines: impl Iterator<Item = String>) -> io::Result<()> {
        for line in lines {
            self.line(format!("{tag} {line}").trim_end())?;
        }
        Ok(())
    }

    /// Passes the buffer on if it is large enough.
    #[inline]
    pub fn spill(&mut self) -> io::Result<()> {
        if self.buffer.len() >= CHUNK { self.drain() } else { Ok(()) }
    }

    pub fn drain(&mut self) -> io::Result<()> {
        self.output.write_all(&self.buffer)?;
        self.buffer.clear();
        self.has_drained = true;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let edges = (0..20).flat_map(|power| [0, 1].map(|less| 10u64.pow(power) - less));
        let mut nowhere = io::sink();
        let mut sink = Sink::new(&mut nowhere);
        for number in (0..10_000).flat_map(|n| [n, n * 10_000, n * 10_001]).chain(edges) {
            sink.buffer.clear();
            sink.number(number);
            assert_eq!(sink.buffer, number.to_string().as_bytes());
        }
    }
}
