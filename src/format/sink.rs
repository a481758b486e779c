//! The part of writing that is the same for every format: a buffer that takes small pieces without
//! a check or a call for each, comments, and the memory that a writer may use.

use std::fmt::Display;
use std::io::{self, Write};

use super::document::Metadata;
use super::text::CHUNK;
use crate::RuleSpec;
use crate::escape::escape_control;
use crate::limits::{Budget, Reservation};

/// Golly reads a line in pieces of a fixed size, and would take the second piece for cells.
pub(super) const MAX_COMMENT_CHARACTERS: usize = 2000;

/// A writer gets this much even from a spent budget, since that is when saving matters most.
const MIN_WRITER_BYTES: usize = 1 << 20;

pub(crate) struct Sink<'a> {
    output: &'a mut dyn Write,
    buffer: Vec<u8>,
    _memory: Reservation,
    /// For the writer's own tables.
    pub budget: Budget,
}

impl<'a> Sink<'a> {
    pub fn new(output: &'a mut dyn Write, budget: &Budget) -> Self {
        let _memory = budget.charge(2 * CHUNK);
        let is_spent = budget.available() < MIN_WRITER_BYTES;
        let budget = if is_spent { Budget::new(MIN_WRITER_BYTES) } else { budget.clone() };
        Self { output, buffer: Vec::new(), _memory, budget }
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

    /// Adds a number. For one below 10^8 this takes half the time of `itoa`, having no branches.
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
            self.line(format!("{tag} {line}").trim_ascii_end())?;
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
        Ok(())
    }
}

/// The rule string with its grid suffix.
pub(super) fn rule_and_grid(metadata: &Metadata) -> RuleSpec {
    RuleSpec::new(metadata.rule.clone(), metadata.grid.clone())
}

/// The comments as lines that are short, and hold nothing that could end a line.
pub(super) fn comment_lines(metadata: &Metadata) -> impl Iterator<Item = String> {
    metadata.comments.iter().flat_map(|comment| comment.split('\n')).flat_map(short_lines)
}

fn short_lines(text: &str) -> impl Iterator<Item = String> + use<> {
    let text = escape_control(text.trim_ascii_end());
    let starts = text.char_indices().step_by(MAX_COMMENT_CHARACTERS).map(|(start, _)| start);
    let ends: Vec<usize> = starts.skip(1).chain([text.len()]).collect();
    ends.into_iter()
        .scan(0, move |start, end| Some(text[std::mem::replace(start, end)..end].into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_as_the_standard_library_writes_them() {
        let edges = (0..20).flat_map(|power| [0, 1].map(|less| 10u64.pow(power) - less));
        let mut nowhere = io::sink();
        let mut sink = Sink::new(&mut nowhere, &Budget::new(0));
        for number in (0..10_000).flat_map(|n| [n, n * 10_000, n * 10_001]).chain(edges) {
            sink.buffer.clear();
            sink.number(number);
            assert_eq!(sink.buffer, number.to_string().as_bytes());
        }
    }
}
