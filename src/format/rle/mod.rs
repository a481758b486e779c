//! RLE: rows of cells as counted runs.
//!
//! ```text
//! #CXRLE Pos=-1,5 Gen=20          the frame's top-left cell, and the generation
//! x = 3, y = 3, rule = B3/S23     the frame's size, and the rule
//! bo$2bo$3o!                      b is dead, o is alive, $ ends a row, ! ends the pattern
//! ```
//!
//! With more states, `.` is 0, `A` to `X` are 1 to 24, and `pA` to `yO` the rest. The rule's own file
//! may follow the `!`, and so may comments. `Marks=1` on the first line says that lifejump saved the
//! file with its marks. On one line of a list, those three settings are keys of the header.
//!
//! This file reads the lines around the body, and decides where the body goes.

mod header;
mod runs;
mod write;

pub(super) use header::Header;
use memchr::{memchr, memmem};
use num_bigint::BigUint;
pub(super) use runs::RunParser;
pub(super) use write::{write, write_line};

use super::builder::{DocumentBuilder, is_another_rule};
use super::error::{Place, ReadError, Result};
use super::source::Source;
use super::text::{after, first_line, integer, quote, setting, value_of, words};
use crate::pattern::Tree;
use crate::{Grid, Point, Remedy, RuleSpec};

/// Reads the lines outside the body.
struct Reader<'a, 'o> {
    document: &'a mut DocumentBuilder<'o>,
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
    /// The rule on an `#R` line, which counts only if no other line has one.
    spare_rule: Option<(String, Place)>,
    has_old_rule: bool,
}

/// Reads RLE. If it `has_header`, then whatever is above that and no comment is prose, which
/// is kept as one.
pub(super) fn read(
    source: &mut Source,
    document: &mut DocumentBuilder,
    has_header: bool,
) -> Result<Tree> {
    let mut reader = Reader { document, frame: Frame::default() };
    reader.preamble(source, has_header)?;
    reader.look_up_nickname(source)?;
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
        if frame.size.is_some() && source.lacks_line_end {
            let cause = "truncated RLE: it stops in the middle of a line, with no final !";
            document.doubt(Some(source.end()), cause, "reads the part that is there")?;
        }
    } else if !body.ends_whole() && frame.size.is_none_or(|(_, rows)| body.rows_seen < rows) {
        let cause = "a run count stands before the final !; expected a tag";
        return Err(source.error_before(cause));
    }
    body.check_capitals(document)?;
    trailer(source, document)?;
    let tree = body.builder.finish(&mut document.store, frame.corner(&document.metadata.grid))?;
    Ok(document.centred(tree))
}

/// Reads what follows the `!`: comments, and then maybe a rule file.
///
/// A pattern that those comments introduce with a colon is quoted by them, and is kept among them.
/// But if the first was introduced so too, the file is a list.
fn trailer(source: &mut Source, document: &mut DocumentBuilder) -> Result<()> {
    let (name, comments) = (document.metadata.name.clone(), document.metadata.comments.len());
    let ends_in_colon = |comments: &[String]| comments.last().is_some_and(|it| it.ends_with(':'));
    let may_quote = !ends_in_colon(&document.metadata.comments);
    let (mut is_skipping, mut is_quoting) = (false, false);
    while let length @ 1.. = source.skip_blanks().and_then(|()| source.whole_line())? {
        let line = source.text()[..length].trim_ascii();
        if line.starts_with(b"@RULE") {
            source.consume(source.offset_of(line));
            return document.embed_rule(source.rest(), false);
        } else if is_skipping {
        } else if is_quoting
            || (may_quote
                && ends_in_colon(&document.metadata.comments)
                && first_pattern(line).is_some())
        {
            document.comment(line)?;
            is_quoting = !line.contains(&b'!');
        } else if let Some(start) = first_pattern(line) {
            document.second_pattern(source.place_of(start), true)?;
            // What stood between the two is about the second.
            document.metadata.name.clone_from(&name);
            document.metadata.comments.truncate(comments);
            is_skipping = true;
        } else if line[0] == b'#' {
            document.hash_comment(line)?;
        } else {
            document.comment(line)?;
        }
        source.consume(length);
    }
    Ok(())
}

/// The first line of `text` that is an RLE header, the end of a body, or the start of macrocell.
pub(super) fn first_pattern(text: &[u8]) -> Option<&[u8]> {
    let ends_body = |line: &[u8]| {
        let Some(end) = memchr(b'!', line) else { return false };
        let only =
            |tags: &[u8]| line[..end].iter().all(|it| it.is_ascii_digit() || tags.contains(it));
        // Words such as "boo!" have neither a count nor a $.
        let is_telling = line[..end].iter().any(|it| it.is_ascii_digit() || *it == b'$');
        let is_plain = only(b"bo$") && line[..end].contains(&b'o');
        (is_plain && (is_telling || end + 1 == line.len()))
            || (line[..end].contains(&b'$') && only(b"$.ABCDEFGHIJKLMNOPQRSTUVWXbopqrstuvwxy"))
    };
    let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    lines.filter(|line| !line.starts_with(b"#")).find_map(|line| {
        let mut pieces = line.split(|byte| b"[]`".contains(byte)).map(<[u8]>::trim_ascii);
        let rle = pieces.find(|piece| Header::parse(piece).is_some() || ends_body(piece));
        rle.or(line.starts_with(b"[M2]").then_some(line))
    })
}

impl Reader<'_, '_> {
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
                self.header(source, &header)?;
                source.consume(source.offset_of(header.rest));
                break;
            } else if line.starts_with(b"#") {
                self.hash_line(source, line)?;
            } else if !line.is_empty() {
                if !has_header {
                    break;
                }
                self.document.comment(line)?;
            }
            source.consume(whole.len() + 1);
        }
        self.frame.bad_old_rule.take().map_or(Ok(()), Err)?;
        let Frame { spare_rule, names_rule, has_old_rule, .. } = &mut self.frame;
        match spare_rule.take().filter(|_| !*names_rule && !*has_old_rule) {
            Some((rule, place)) if self.document.knows_rule(&rule) => {
                self.document.set_rule_at(&rule, place)
            }
            Some((rule, place)) if !self.document.is_rule_replaced() => {
                let cause =
                    format!("{} is neither a position nor a known rule", quote(rule.as_bytes()));
                self.document.doubt(Some(place), cause, "ignores it")
            }
            _ => Ok(()),
        }
    }

    fn header(&mut self, source: &Source, header: &Header) -> Result<()> {
        self.frame.size = Some(header.size);
        for &(key, value) in &header.others {
            let is_ours =
                ["pos", "gen", "marks"].iter().any(|it| key.eq_ignore_ascii_case(it.as_bytes()));
            let is_numbers = value.iter().all(|byte| b"0123456789,-".contains(byte));
            let (start, end) = (source.offset_of(key), source.offset_of(value) + value.len());
            if is_ours && is_numbers {
                self.extension(source, &source.text()[start..end])?;
            } else {
                self.document.comment(&source.text()[start..end])?;
            }
        }
        if let Some(rule) = header.rule {
            self.document.set_rule(source, rule)?;
            (self.frame.names_rule, self.frame.bad_old_rule) = (true, None);
        }
        // A misspelt key may hold the rule that was meant.
        let document = &*self.document;
        let holds_rule = |&&(key, value): &&(&[u8], &[u8])| {
            let (is_like_rule, text) =
                (after(key, "rul").is_some(), String::from_utf8_lossy(value));
            let differs = is_another_rule(&text, &document.metadata.rule);
            let may_be_file =
                RuleSpec::check(&text).is_err() && (is_like_rule || document.knows_rule(&text));
            (header.rule.is_none() || (is_like_rule && header.rule != Some(value)))
                && (differs || may_be_file)
        };
        if let Some((key, _)) =
            header.others.iter().filter(|_| !document.is_rule_replaced()).find(holds_rule)
        {
            let cause = format!(
                "the key {} holds a rule, but is not 'rule'; {} names the rule",
                quote(key),
                Remedy::Rule
            );
            self.document.doubt(Some(source.place_of(key)), cause, "ignores the key")?;
        }
        Ok(())
    }

    /// A rule file after the `!` goes before a nickname. That is rare, and two states are far quicker
    /// to read, so the body waits for the rule only if such a file is in sight or letters call for one.
    fn look_up_nickname(&mut self, source: &Source) -> Result<()> {
        let text = source.text();
        let body = &text[..memchr(b'!', text).unwrap_or(text.len())];
        let has_states =
            || body.iter().any(|byte| (b'B'..=b'X').contains(byte)) && body.contains(&b'.');
        let may_hold_file = || {
            memmem::find(text, b"@RULE").is_some()
                || (!source.has_ended() && !self.document.has_marks() && has_states())
        };
        if self.document.has_nickname() && !may_hold_file() {
            self.document.resolve_rule()?;
        }
        Ok(())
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
        let is_position = |text: &[u8]| text.iter().all(|byte| b"0123456789+-, \t".contains(byte));
        let touching =
            setting(line, "#R").filter(|it| RuleSpec::check(&String::from_utf8_lossy(it)).is_ok());
        match value_of(line, "#R").or(touching) {
            Some(rule) if line[1] == b'r' => {
                if !self.frame.names_rule && !rule.is_empty() {
                    self.frame.bad_old_rule = self.document.set_rule(source, rule).err();
                    self.frame.has_old_rule = true;
                }
            }
            // Old programs put a position there, which Golly ignores.
            Some(hint) if is_position(hint) => {}
            Some(rule) if self.frame.size.is_none() => {
                self.frame.spare_rule =
                    Some((String::from_utf8_lossy(rule).into(), source.place_of(rule)));
            }
            _ if value_of(line, "#P").is_some() => {}
            _ => self.document.hash_comment(line)?,
        }
        Ok(())
    }

    /// Reads `Pos=x,y Gen=n Marks=1`, with or without spaces around the punctuation.
    fn extension(&mut self, source: &Source, settings: &[u8]) -> Result<()> {
        let pieces = words(settings).flat_map(|word| word.split(|&byte| byte == b'='));
        let mut pieces = pieces.filter(|piece| !piece.is_empty());
        let end = &settings[settings.len()..];
        while let Some(key) = pieces.next() {
            if key.eq_ignore_ascii_case(b"Gen") {
                self.document.set_generation(source, pieces.next().unwrap_or(end))?;
            } else if key.eq_ignore_ascii_case(b"Marks") {
                self.document.is_ours = pieces.next() == Some(b"1");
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
