//! RLE: rows of cells as counted runs.
//!
//! ```text
//! #CXRLE Pos=-1,5 Gen=20          the frame's top-left cell, and the generation
//! x = 3, y = 3, rule = B3/S23     the frame's size, and the rule
//! bo$2bo$3o!                      b is dead, o is alive, $ ends a row, ! ends the pattern
//! ```
//!
//! With more states, `.` is 0, `A` to `X` are 1 to 24, and `pA` to `yO` the rest. The rule's own file
//! may follow the `!`.
//!
//! This file reads the lines around the body, and decides where the body goes.

mod runs;
mod write;

use std::io::Read;

use num_bigint::BigUint;
pub(super) use runs::RunParser;
pub(super) use write::write;

use super::builder::DocumentBuilder;
use super::error::{ReadError, Result};
use super::source::Source;
use super::text::{CHUNK, after, first_line, integer, quote, split_while, value_of, words};
use crate::escape::escape_control;
use crate::pattern::Tree;
use crate::{Grid, Point, RuleSpec};

pub(super) const SEVERAL_PATTERNS: &str = "there are several patterns, and only the first was read";

/// Reads the lines outside the body.
struct Reader<'a> {
    document: &'a mut DocumentBuilder,
    frame: Frame,
}

/// What those lines say about the body.
#[derive(Default)]
struct Frame {
    size: Option<(u128, u128)>,
    position: Option<Point>,
    names_rule: bool,
    /// The refusal of an `#r` line, which counts only if the header has no rule.
    bad_old_rule: Option<ReadError>,
    /// A rule on an `#R` line, where only a position belongs.
    misplaced_rule: Option<String>,
}

/// Reads RLE. If it `has_header`, then whatever is above that and no comment is prose.
pub(super) fn read(
    source: &mut Source,
    document: &mut DocumentBuilder,
    has_header: bool,
) -> Result<Tree> {
    let mut reader = Reader { document, frame: Frame::default() };
    reader.preamble(source, has_header)?;
    let mut body = RunParser::new(reader.document, b'p');
    while !body.closed {
        source.fetch_up_to(1)?;
        match source.text() {
            [] => break,
            [b'#', ..] => reader.inner_comment(source)?,
            text => {
                let taken = body.feed(source, reader.document, text)?;
                source.consume(taken);
            }
        }
    }
    let Reader { document, frame } = reader;
    if !body.closed {
        frame.check_complete(source, &mut body)?;
        document.warn("the RLE has no final !, so its end may be missing");
    } else if !body.ends_whole() {
        if frame.size.is_none_or(|(_, rows)| body.rows_seen < rows) {
            let cause = "a run count stands before the final !; expected a tag";
            return Err(source.error_before(cause));
        }
        document.warn("the count before the final ! was ignored");
    }
    let trailer = source.trailer()?;
    let rule_file = memchr::memmem::find(&trailer, b"\n@RULE").unwrap_or(trailer.len());
    let (before, rule_file) = trailer.split_at(rule_file);
    if has_pattern(&before[..before.len().min(2 * CHUNK)]) {
        document.warn(SEVERAL_PATTERNS);
    }
    if let Some(start) = rule_file.get(1..).filter(|_| document.awaits_rule()) {
        document.embed_rule(start.chain(source.after_trailer()))?;
    }
    document.has_position = frame.position.is_some();
    if let Some(rule) = frame.misplaced_rule.as_ref().filter(|_| !frame.names_rule) {
        let rule = escape_control(rule);
        document.warn(format!("'#R {rule}' was ignored: RLE names its rule in the header"));
    }
    let tree = body.builder.finish(&mut document.store, frame.corner(&document.metadata.grid))?;
    Ok(document.centred(tree))
}

/// Whether `text` has a line that is an RLE header, or a whole body.
pub(super) fn has_pattern(text: &[u8]) -> bool {
    let is_body = |runs: &[u8]| {
        runs.contains(&b'o') && runs.iter().all(|byte| b"0123456789bo$".contains(byte))
    };
    text.split(|byte| b"\r\n[]`".contains(byte))
        .map(<[u8]>::trim_ascii)
        .any(|line| Header::parse(line).is_some() || line.strip_suffix(b"!").is_some_and(is_body))
}

impl Reader<'_> {
    fn preamble(&mut self, source: &mut Source, has_header: bool) -> Result<()> {
        loop {
            source.fetch_up_to(1)?;
            // A body without a header may be one endless line, and need not be held whole.
            if !has_header && source.text().first().is_none_or(|byte| !b"# \t\n".contains(byte)) {
                break;
            }
            if source.whole_line()? == 0 {
                break;
            }
            let whole = first_line(source.text());
            let line = whole.trim_ascii();
            if let Some(header) = Header::parse(line) {
                self.frame.size = Some(header.size);
                if let Some(rule) = header.rule {
                    self.document.set_rule(source, rule)?;
                    (self.frame.names_rule, self.frame.bad_old_rule) = (true, None);
                }
                if let Some(key) = header.other_key {
                    self.document.warn(format!("the header's key {} was ignored", quote(key)));
                }
                source.consume(source.offset_of(header.rest));
                break;
            } else if line.starts_with(b"#") {
                self.hash_line(source, line)?;
            } else if !has_header && !line.is_empty() {
                break;
            }
            source.consume(whole.len() + 1);
        }
        self.frame.bad_old_rule.take().map_or(Ok(()), Err)
    }

    /// Reads a comment below the header. In the middle of a line it could swallow cells unnoticed.
    fn inner_comment(&mut self, source: &mut Source) -> Result<()> {
        source.whole_line()?;
        let line = first_line(source.text());
        if !source.is_at_line_start() {
            let cause = "a comment must start its line; expected b, o, $ or !";
            return Err(source.error_at(line, cause));
        }
        self.hash_line(source, line.trim_ascii())?;
        source.consume(line.len());
        self.frame.bad_old_rule.take().map_or(Ok(()), Err)
    }

    fn hash_line(&mut self, source: &Source, line: &[u8]) -> Result<()> {
        if let Some(settings) = value_of(line, "#CXRLE") {
            return self.extension(source, settings);
        }
        match (value_of(line, "#R"), value_of(line, "#P")) {
            (Some(rule), _) if line[1] == b'r' => {
                if !self.frame.names_rule && !rule.is_empty() {
                    self.frame.bad_old_rule = self.document.set_rule(source, rule).err();
                }
            }
            (Some(hint), _) => {
                let short = (hint.len() < 100).then(|| String::from_utf8_lossy(hint).into_owned());
                self.frame.misplaced_rule =
                    short.filter(|text| text.contains('/') && text.parse::<RuleSpec>().is_ok());
            }
            (_, Some(_)) => {}
            _ => self.document.hash_comment(line)?,
        }
        Ok(())
    }

    /// Reads `Pos=x,y Gen=n`, with or without spaces around the punctuation.
    fn extension(&mut self, source: &Source, settings: &[u8]) -> Result<()> {
        let pieces = words(settings).flat_map(|word| word.split(|&byte| byte == b'='));
        let mut pieces = pieces.filter(|piece| !piece.is_empty());
        let end = &settings[settings.len()..];
        while let Some(key) = pieces.next() {
            if key.eq_ignore_ascii_case(b"Gen") {
                self.document.set_generation(source, pieces.next().unwrap_or(end))?;
            } else if key.eq_ignore_ascii_case(b"Pos") {
                let numbers = pieces.by_ref().flat_map(|piece| piece.split(|&byte| byte == b','));
                let mut numbers = numbers.filter(|number| !number.is_empty());
                let mut coordinate = || {
                    let number = numbers.next().unwrap_or(end);
                    integer(number).map_err(|expected| {
                        let found = quote(number);
                        source.error_at(number, format!("Pos=x,y has {found}; expected {expected}"))
                    })
                };
                self.frame.position = Some(Point::new(coordinate()?, coordinate()?));
            }
        }
        Ok(())
    }
}

impl Frame {
    /// Decides whether a body without its `!` is whole all the same.
    fn check_complete(&self, source: &Source, body: &mut RunParser) -> Result<()> {
        let whole = body.ends_whole();
        let found = body.rows_seen;
        let cause = match self.size {
            Some((_, rows)) if found < rows => format!("only {found} of the {rows} rows promised"),
            _ if !whole => "the last run is incomplete".into(),
            _ if found == 0 => "no cells".into(),
            _ => return Ok(()),
        };
        Err(source.error_at_end(format!("truncated RLE: no final !, and {cause}")))
    }

    /// The frame's top-left cell, in the file's coordinates.
    fn corner(self, grid: &Grid) -> Point {
        let (width, height) = self.size.unwrap_or_default();
        let fits = |size: u128, side: Option<&BigUint>| {
            size > 0 && side.is_none_or(|side| BigUint::from(size) <= *side)
        };
        let is_centred =
            !grid.is_plane() && fits(width, grid.width()) && fits(height, grid.height());
        match self.position {
            Some(position) => position,
            None if is_centred => -&Point::new(width / 2, height / 2),
            None => -&grid.file_offset(),
        }
    }
}

/// The parts of the line `x = 3, y = 3, rule = B3/S23`, as people and programs really write it.
pub(super) struct Header<'a> {
    /// The size that the header claims, which may be wrong. Saturates.
    pub size: (u128, u128),
    pub rule: Option<&'a [u8]>,
    /// The first of any other keys, such as the `fps` of `fps = 20`.
    pub other_key: Option<&'a [u8]>,
    /// What follows on the line: the body, if line breaks were lost.
    pub rest: &'a [u8],
}

impl<'a> Header<'a> {
    /// Takes a line apart, if it is a header.
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (width, rest) = size(line, "x")?;
        let (height, rest) = size(skip_separators(rest), "y")?;
        let rest = skip_separators(rest);
        let mut header = Self { size: (width, height), rule: None, other_key: None, rest };
        while let Some((key, value)) = key_and_value(header.rest) {
            let rest = if key.eq_ignore_ascii_case(b"rule") && header.rule.is_none() {
                let (rule, rest) = split_rule(value);
                header.rule = (!rule.is_empty()).then_some(rule);
                rest
            } else if [&b"rule"[..], b"x", b"y"].iter().any(|own| key.eq_ignore_ascii_case(own)) {
                break;
            } else {
                header.other_key.get_or_insert(key);
                split_while(value, |byte| !is_separator(byte)).1
            };
            header.rest = skip_separators(rest);
        }
        Some(header)
    }
}

/// Splits off a rule. It may hold spaces and commas, but a body always shows itself by $ or !, and
/// a further key by its =.
fn split_rule(value: &[u8]) -> (&[u8], &[u8]) {
    let (mut rule, _) = match memchr::memchr2(b'$', b'!', value) {
        Some(_) => split_while(value, |byte| !byte.is_ascii_whitespace()),
        None => value.split_at(value.len()),
    };
    let starts_key = |&comma: &usize| key_and_value(rule[comma + 1..].trim_ascii_start()).is_some();
    if let Some(comma) = memchr::memchr_iter(b',', rule).find(starts_key) {
        rule = &rule[..comma];
    }
    let (rest, rule) = (&value[rule.len()..], rule.trim_ascii_end());
    (rule.strip_suffix(b",").unwrap_or(rule), rest)
}

/// The word before a first `=`, and what follows that.
fn key_and_value(text: &[u8]) -> Option<(&[u8], &[u8])> {
    let (key, rest) = split_while(text, |byte| byte.is_ascii_alphabetic());
    assigned(rest, "").filter(|_| !key.is_empty()).map(|value| (key, value))
}

/// What follows `name =`.
fn assigned<'a>(text: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let rest = after(text.trim_ascii_start(), name)?.trim_ascii_start();
    Some(rest.strip_prefix(b"=")?.trim_ascii_start())
}

fn size<'a>(text: &'a [u8], name: &str) -> Option<(u128, &'a [u8])> {
    let (digits, rest) = split_while(assigned(text, name)?, |byte| byte.is_ascii_digit());
    let append =
        |size: u128, digit: &u8| size.saturating_mul(10).saturating_add((digit - b'0').into());
    (!digits.is_empty()).then(|| (digits.iter().fold(0, append), rest))
}

fn skip_separators(text: &[u8]) -> &[u8] {
    split_while(text, is_separator).1
}

fn is_separator(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b',' | b';')
}
