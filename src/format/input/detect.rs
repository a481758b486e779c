//! Tells the format of a text, and narrows the source to the part that holds the pattern.
//!
//! Most formats have a *landmark*: a line that only they contain. The search stops at the first, so
//! a large file is not fetched whole. A text without one is told by the characters that it uses.

use std::ops::Range;

use super::{Result, Source, fence};
use crate::format::rle::Header;
use crate::format::text::{after, is_prose, lines, value_of, words};
use crate::format::{Format, ReadError, apgcode, numbers, plaintext};

/// The reader that a text needs. Only RLE and macrocell leave any of it unfetched.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Found {
    /// Anything above the header that is no comment is prose.
    RleWithHeader,
    /// Rows of numbers, which may be coordinates or a matrix.
    Numbers,
    Other(Format),
}

enum Landmark {
    Of(Format),
    Fence,
}

pub(super) fn format(
    source: &mut Source,
    wanted: Option<Format>,
    warnings: &mut Vec<String>,
) -> Result<Found> {
    let mut mind_fences = true;
    let landmark = loop {
        source.fetch_up_to(2 * source.text().len() + 1)?;
        match landmark(source.text(), mind_fences) {
            Some((line, Landmark::Fence)) => {
                let start = source.offset_of(line);
                source.fetch_up_to(usize::MAX)?;
                fence::narrow(source, start);
                mind_fences = false;
            }
            Some((line, Landmark::Of(format))) => break Some((source.offset_of(line), format)),
            None if source.has_ended() => break None,
            None => {}
        }
    };
    refuse_other_documents(source.text())?;
    let found = match landmark.filter(|&(_, format)| wanted.is_none_or(|wanted| wanted == format)) {
        Some((_, Format::Rle)) => return Ok(Found::RleWithHeader),
        Some((start, format)) => {
            source.consume(start);
            Some(format)
        }
        None => None,
    };
    if found != Some(Format::Macrocell) {
        source.fetch_up_to(usize::MAX)?;
    }
    if found.is_none() && data_lines(source.text()).next().is_none() {
        return Err(ReadError::invalid("there is no pattern in it, only comments"));
    }
    match found.or(wanted) {
        Some(format) => Ok(Found::Other(format)),
        None => by_characters(source, warnings),
    }
}

/// The refusal of a file that is something else.
pub(super) fn not_a_pattern(kind: &str) -> ReadError {
    let formats = Format::list(|_| true);
    ReadError::invalid(format!("this is {kind}, not a pattern; the formats read are {formats}"))
}

fn landmark(text: &[u8], mind_fences: bool) -> Option<(&[u8], Landmark)> {
    let mut below_comment = false;
    lines(text).map(<[u8]>::trim_ascii).find_map(|line| {
        let landmark = match line.first()? {
            b'#' if !std::mem::replace(&mut below_comment, true) => Landmark::Of(announced(line)?),
            b'#' | b'!' => return None,
            b'[' if after(line, "[M2]").is_some() => Landmark::Of(Format::Macrocell),
            b'x' | b'X' if Header::parse(line).is_some() => Landmark::Of(Format::Rle),
            _ => mind_fences.then(|| fence::opening(line)).flatten().map(|_| Landmark::Fence)?,
        };
        Some((line, landmark))
    })
}

/// The format that names itself in a first `#` line.
fn announced(line: &[u8]) -> Option<Format> {
    match after(line, "#Life").and_then(|rest| words(rest).next()) {
        Some(b"1.05") => Some(Format::Life105),
        Some(b"1.06") => Some(Format::Life106),
        _ => after(line, "#MCell").map(|_| Format::MCell),
    }
}

fn refuse_other_documents(text: &[u8]) -> Result<()> {
    match text.trim_ascii_start() {
        [] => Err(ReadError::invalid("it is empty: there is no pattern in it")),
        [b'<', ..] => Err(not_a_pattern("an HTML page or other markup")),
        text if text.starts_with(b"{\\rtf") => {
            Err(not_a_pattern("rich text (save it as plain text)"))
        }
        text if after(text, "@RULE").is_some() => {
            Err(not_a_pattern("a rule table (@RULE), which is not supported"))
        }
        _ => Ok(()),
    }
}

/// The lines that are neither blank nor comments, trimmed.
fn data_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> + Clone {
    let is_data = |line: &&[u8]| line.starts_with(b"#{") || !plaintext::is_comment(line);
    lines(text).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).filter(is_data)
}

fn by_characters(source: &mut Source, warnings: &mut Vec<String>) -> Result<Found> {
    let text = source.text();
    let starts_block = |line: &[u8]| value_of(line.trim_ascii(), "#P").is_some();
    let in_stars = |line: &[u8]| line.iter().all(|byte| b".*".contains(byte));
    if data_lines(text).all(in_stars) && lines(text).any(starts_block) {
        return Ok(Found::Other(Format::Life105));
    }
    if let Some(format) = drawing(text) {
        return Ok(Found::Other(format));
    }
    let Some((part, format)) = drawing_amid_prose(source) else {
        return nearest(source);
    };
    source.consume(part.start);
    source.cut(part.len());
    warnings.push(format!("the text around the {format} pattern was skipped"));
    Ok(Found::Other(format))
}

/// Where the drawing is, and its format, if only prose stands above and below it.
fn drawing_amid_prose(source: &Source) -> Option<(Range<usize>, Format)> {
    let text = source.text();
    let mut not_prose = data_lines(text).filter(|line| !is_prose(line) || apgcode::resembles(line));
    let first = not_prose.next()?;
    let last = not_prose.last().unwrap_or(first);
    let above = memchr::memrchr(b'\n', &text[..source.offset_of(first)]);
    let part = above.map_or(0, |end| end + 1)..source.offset_of(last) + last.len();
    let middle = &text[part.clone()];
    let format = drawing(middle)?;
    // Prose also has lines like "..." and "***", but hardly both together.
    let is_telling = format != Format::Plaintext
        || (middle.contains(&b'.') && middle.iter().any(|&byte| plaintext::is_alive(byte)));
    is_telling.then_some((part, format))
}

/// The format that a text comes closest to. If it is faulty, that reader can point at the fault.
fn nearest(source: &Source) -> Result<Found> {
    let data = data_lines(source.text());
    let assigns_x = |line: &&[u8]| {
        after(line, "x").is_some_and(|rest| rest.trim_ascii_start().starts_with(b"="))
    };
    if let Some(line) = data.clone().find(assigns_x).filter(|_| source.text().contains(&b'!')) {
        return Err(
            source.fault(line, "a faulty RLE header; expected x = WIDTH, y = HEIGHT, rule = RULE")
        );
    }
    let mostly = |alphabet: &[u8]| {
        let bytes = || data.clone().flatten();
        4 * bytes().filter(|byte| alphabet.contains(byte)).count() >= 3 * bytes().count()
    };
    if data.clone().any(|line| line.contains(&b'$')) && mostly(b"0123456789bo$!.ABCDEF") {
        Ok(Found::Other(Format::Rle))
    } else if data.clone().any(numbers::resembles) {
        Ok(Found::Numbers)
    } else if mostly(b".Oo*Xx# ") {
        Ok(Found::Other(Format::Plaintext))
    } else {
        Err(not_a_pattern("unrecognised text"))
    }
}

/// The format of a text that is nothing but comments and an apgcode, a picture or RLE's runs.
fn drawing(text: &[u8]) -> Option<Format> {
    let mut data = data_lines(text);
    if data.next().is_some_and(apgcode::resembles) && data.next().is_none() {
        Some(Format::Apgcode)
    } else if data_lines(text).all(plaintext::is_row) {
        Some(Format::Plaintext)
    } else {
        is_rle_body(text).then_some(Format::Rle)
    }
}

fn is_rle_body(text: &[u8]) -> bool {
    let (mut tagged_lines, mut has_runs, mut has_rows) = (0, false, false);
    for line in lines(text).map(<[u8]>::trim_ascii).filter(|line| !line.starts_with(b"#")) {
        let end = memchr::memchr(b'!', line);
        let items = &line[..end.unwrap_or(line.len())];
        if !items.iter().all(|byte| {
            matches!(
                byte,
                b'0'..=b'9' | b' ' | b'\t' | b'b' | b'o' | b'B' | b'O' | b'.' | b'A' | b'$'
            )
        }) {
            return false;
        }
        tagged_lines += usize::from(items.iter().any(|byte| b"boBO.A".contains(byte)));
        has_runs |= items.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'b' | b'B'));
        has_rows |= items.contains(&b'$');
        if let Some(end) = end {
            // Otherwise this is a faulty picture with a comment, and would be read as one row.
            return tagged_lines > 0 && (has_rows || has_runs || (tagged_lines == 1 && end > 0));
        }
    }
    tagged_lines > 0 && has_rows
}
