//! The runs of an RLE body, taken in pieces that may be cut anywhere, even inside a count.
//!
//! [`RunParser::step`] is the whole grammar, one byte at a time. Nearly every byte of a large file
//! is a digit, `b` or `o`, in an order that no processor can predict, so [`RunParser::skim`] takes
//! stretches of those without a branch on which it is.

use std::ops::Range;

use crate::format::builder::DocumentBuilder;
use crate::format::error::{Place, Result};
use crate::format::source::Source;
use crate::format::text::{CHUNK, quote, quote_first, split_while};
use crate::leaf::LeafKind;
use crate::pattern::builder::TreeBuilder;

/// The most bytes skimmed at once, and the largest count. Their product fits 32 bits.
const STRETCH: usize = 255;
const SMALL_COUNT: u32 = 1 << 23;

pub(crate) struct RunParser {
    pub builder: TreeBuilder,
    x: u128,
    /// The count that waits for its tag.
    count: Option<u64>,
    /// A small letter, which is the first half of a state if a capital follows.
    prefix: Option<u8>,
    /// The ten that can be.
    prefixes: Range<u8>,
    has_states: bool,
    /// Whether `.` or `A` has been seen, and `A` by itself.
    has_dots: bool,
    has_a: bool,
    /// The first `B` and the first `O` that were taken for `b` and `o`.
    capitals: [Option<Place>; 2],
    /// How many rows from the top reach down to the last cell tag.
    pub rows_seen: u128,
    /// Whether the final `!` has been seen.
    pub closed: bool,
}

impl RunParser {
    /// Wherever letters stand for states or colours, the prefixes start at `first_prefix`.
    pub fn new(document: &mut DocumentBuilder, first_prefix: u8) -> Self {
        let has_states = document.begin_cells() == LeafKind::States;
        let (builder, prefixes) =
            (TreeBuilder::new(&document.store), first_prefix..first_prefix + 10);
        Self {
            builder,
            x: 0,
            count: None,
            prefix: None,
            prefixes,
            has_states,
            has_dots: false,
            has_a: false,
            capitals: [None, None],
            rows_seen: 0,
            closed: false,
        }
    }

    /// Takes `text`, a slice of the source, up to a `#` or through the `!`. Gives the bytes taken.
    pub fn feed(
        &mut self,
        source: &Source,
        document: &mut DocumentBuilder,
        text: &[u8],
    ) -> Result<usize> {
        let mut runs = [(0, 0); STRETCH + 1];
        let (mut taken, mut checked) = (0, 0);
        while !self.closed {
            if taken - checked >= CHUNK {
                self.builder.check_limits(&document.store)?;
                checked = taken;
            }
            if !self.has_states && !document.may_have_colours {
                taken += self.skim(&text[taken..], &mut runs);
            }
            if text.get(taken).is_none_or(|&byte| byte == b'#') {
                break;
            }
            self.step(source, document, &text[taken..])?;
            taken += 1;
        }
        self.builder.check_limits(&document.store)?;
        if !self.has_a
            && let Some(first) = memchr::memchr2(b'.', b'A', &text[..taken])
        {
            (self.has_dots, self.has_a) = (true, text[first..taken].contains(&b'A'));
        }
        Ok(taken)
    }

    /// Under a rule of two states, `B` and `O` are `b` and `o` in capitals. But beside the letters of
    /// states they are more likely states too.
    pub fn check_capitals(&mut self, document: &mut DocumentBuilder) -> Result<()> {
        let (place, letter, state, guess) = match std::mem::take(&mut self.capitals) {
            [Some(place), _] if self.has_dots => (place, 'B', 2, "reads it as dead"),
            [_, Some(place)] if self.has_a => (place, 'O', 15, "reads it as alive"),
            _ => return Ok(()),
        };
        let rule = &document.metadata.rule;
        let cause =
            format!("beside . or A, {letter} is state {state}, but {rule} has only states 0 to 1");
        document.doubt(Some(place), cause, guess)
    }

    /// Whether the text so far ends with a whole item. Call it once, after the last piece.
    pub fn ends_whole(&mut self) -> bool {
        if let (Some(b'x' | b'y'), false) = (self.prefix, self.has_states) {
            self.prefix = None;
            let length = self.take_count().unwrap_or(1);
            self.run(length, 1);
        }
        self.count.is_none() && self.prefix.is_none()
    }

    /// Takes the plain bytes at the start of `text`, and gives their number.
    fn skim(&mut self, text: &[u8], runs: &mut [(u32, u32); STRETCH + 1]) -> usize {
        let mut count = match (self.count, self.prefix) {
            (None, None) => 0,
            (Some(count @ 1..), None) if count < u64::from(SMALL_COUNT) => count as u32,
            _ => return 0,
        };
        let (mut x, mut live_runs, mut taken) = (0, 0u8, 0);
        for &byte in &text[..text.len().min(STRETCH)] {
            let class = &CLASSES[usize::from(byte)];
            let next_count = count * class.scale + class.digit;
            if next_count.wrapping_sub(class.min) >= SMALL_COUNT {
                break;
            }
            let length = count.max(1) & class.tag;
            runs[usize::from(live_runs)] = (x, length);
            live_runs += class.alive;
            (x, count, taken) = (x + length, next_count, taken + 1);
        }
        self.builder.paint_all(self.x, &runs[..usize::from(live_runs)]);
        if x > 0 {
            self.run(x.into(), 0);
        }
        self.count = (count > 0).then_some(count.into());
        taken
    }

    /// Takes the first byte of `text`.
    fn step(&mut self, source: &Source, document: &mut DocumentBuilder, text: &[u8]) -> Result<()> {
        let byte = text[0];
        // Markdown puts a backslash before $ and !.
        if byte.is_ascii_whitespace() || byte == b'\\' {
            return Ok(());
        }
        let error = |cause: String| source.error_at(text, cause);
        let letter = || u32::from(byte - b'A') + 1;
        let state = match (self.prefix.take(), byte) {
            (Some(prefix), b'A'..=b'X') => {
                24 * u32::from(prefix + 1 - self.prefixes.start) + letter()
            }
            (Some(b'x' | b'y'), _) if !self.has_states => {
                let length = self.take_count().map_err(error)?;
                self.run(length, 1);
                return self.step(source, document, text);
            }
            (Some(prefix), _) => return Err(error(not_a_tag(&[prefix]))),
            (None, b'0'..=b'9') => return self.digit(source, text),
            (None, b'$') => {
                let rows = self.take_count().map_err(error)?;
                self.x = 0;
                return Ok(self.builder.move_down(&mut document.store, rows)?);
            }
            (None, b'!') => {
                self.closed = true;
                return Ok(());
            }
            (None, _) if self.prefixes.contains(&byte) => {
                self.prefix = Some(byte);
                return Ok(());
            }
            (None, b'b' | b'.') => 0,
            (None, b'o' | b'z') => 1,
            (None, b'B' | b'O') if !document.has_letters() => {
                let first = &mut self.capitals[usize::from(byte == b'O')];
                first.get_or_insert_with(|| source.place_of(text));
                u32::from(byte == b'O')
            }
            (None, b'A'..=b'X') => letter(),
            (None, _) => return Err(error(not_a_tag(text))),
        };
        let state = document.state(state).map_err(error)?;
        let length = self.take_count().map_err(error)?;
        self.run(length, state);
        Ok(())
    }

    fn digit(&mut self, source: &Source, text: &[u8]) -> Result<()> {
        let count = self.count.unwrap_or(0);
        self.count =
            count.checked_mul(10).and_then(|tens| tens.checked_add((text[0] - b'0').into()));
        if self.count.is_none() {
            let rest = split_while(text, |byte| byte.is_ascii_digit()).0;
            let number = quote(&[count.to_string().as_bytes(), rest].concat());
            let cause = format!("the run count {number} is too large: the limit is {}", u64::MAX);
            return Err(source.error_at(text, cause));
        }
        Ok(())
    }

    fn take_count(&mut self) -> Result<u64, String> {
        match self.count.take() {
            Some(0) => Err(format!("the run count is 0; expected 1 to {}", u64::MAX)),
            count => Ok(count.unwrap_or(1)),
        }
    }

    fn run(&mut self, length: u64, state: u8) {
        self.builder.paint_state(self.x, length, state);
        self.x += u128::from(length);
        self.rows_seen = self.builder.y() + 1;
    }
}

fn not_a_tag(text: &[u8]) -> String {
    format!("{} is not an RLE tag; expected a count, b, o, $ or !", quote_first(text))
}

/// What a byte does while skimming, as numbers to compute with.
#[derive(Clone, Copy)]
struct Class {
    /// The count becomes `count * scale + digit`. If that is below `min`, skimming stops.
    scale: u32,
    digit: u32,
    min: u32,
    /// All ones if the byte ends a run.
    tag: u32,
    alive: u8,
}

static CLASSES: [Class; 256] = {
    const STOP: Class = Class { scale: 0, digit: 0, min: 1, tag: 0, alive: 0 };
    let mut classes = [STOP; 256];
    let mut byte = 0;
    while byte < 128u8 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => Class { scale: 10, digit: (byte - b'0') as u32, ..STOP },
            b'b' | b'.' => Class { min: 0, tag: u32::MAX, ..STOP },
            b'o' | b'A' => Class { min: 0, tag: u32::MAX, alive: 1, ..STOP },
            b'\n' | b' ' => Class { scale: 1, min: 0, ..STOP },
            _ => STOP,
        };
        byte += 1;
    }
    classes
};
