//! Cuts a text into rows. They are lines, the way spreadsheets save them, or innermost brackets,
//! the way programs print lists: JSON, Python, Clojure, C, MATLAB.

use bstr::ByteSlice;

use super::row::{Row, Titles, is_padding, is_separator};
use crate::format::error::Result;
use crate::format::source::Source;
use crate::format::text::{first_line, quote_first, split_while};
use crate::geometry::Axis;

const MAX_DEPTH: usize = 16;

type Visit<'v, 'a> = &'v mut dyn FnMut(Row<'a>) -> Result<()>;

/// Calls `visit` with each row of a table, which may stand below titles and a header.
pub(super) fn table<'a>(source: &'a Source, visit: Visit<'_, 'a>) -> Result<Titles<'a>> {
    let mut titles = Titles::default();
    // How many empty columns the first row has on its left.
    let mut margin = None;
    for line in source.text().lines().filter(|&line| !Row(line).content().is_empty()) {
        let comment = Row(line).content().strip_prefix(b"#");
        if let Some(comment) = comment.filter(|_| !Row(line).is_faulty_data()) {
            // numpy writes its header as a comment.
            if margin.is_none() && Row(comment).fields().count() == 2 {
                titles.first_axis = Row(comment).header().or(titles.first_axis);
            }
        } else if margin.is_none() && is_title(Row(line), &titles) {
            titles.add(Row(line));
        } else {
            let blank = split_while(line, is_separator).0;
            let columns = blank.iter().filter(|&&byte| !is_padding(byte)).count();
            let shifted = (*margin.get_or_insert(columns) != columns).then_some(line);
            if let Some(gap) = shifted.or_else(|| empty_field(Row(line))) {
                let cause = "a field is empty; expected a number in each column";
                return Err(source.error_at(gap, cause));
            }
            visit(Row(line))?;
        }
    }
    Ok(titles)
}

/// Whether a line above the first row is no row itself. Skipping a faulty one would lose a cell.
fn is_title(line: Row, above: &Titles) -> bool {
    let follows_header = (above.first_axis.is_some() && line.0.iter().any(u8::is_ascii_digit))
        || (above.ends_in_header && line.0.iter().any(u8::is_ascii_alphabetic));
    line.header().is_some() || (line.is_title() && !line.is_faulty_data() && !follows_header)
}

/// The place of an empty field between two others, which would move the later ones to the left.
fn empty_field(row: Row<'_>) -> Option<&[u8]> {
    let mut after_delimiter = false;
    let gap = row.content().iter().position(|&byte| {
        let is_delimiter = is_separator(byte);
        !is_padding(byte) && std::mem::replace(&mut after_delimiter, is_delimiter) && is_delimiter
    });
    gap.map(|index| &row.content()[index..])
}

fn is_opening(byte: u8) -> bool {
    matches!(byte, b'[' | b'(' | b'{')
}

fn is_bracket(byte: u8) -> bool {
    is_opening(byte) || matches!(byte, b']' | b')' | b'}')
}

fn is_comment(text: &[u8]) -> bool {
    text.starts_with(b"#") && !text.starts_with(b"#{")
}

/// Whether the rows of `text` are in brackets. A table's titles may have brackets too, but then a
/// line of numbers stands outside them all.
pub(super) fn has_brackets(text: &[u8]) -> bool {
    let (mut depth, mut found) = (0usize, false);
    for line in text.lines().map(<[u8]>::trim_ascii).filter(|line| !is_comment(line)) {
        let mut brackets = line.iter().filter(|&&byte| is_bracket(byte)).peekable();
        let is_plain = brackets.peek().is_none();
        if is_plain && depth == 0 && !Row(line).content().is_empty() && !Row(line).is_title() {
            return false;
        }
        found |= !is_plain;
        depth = brackets
            .fold(depth, |n, &byte| if is_opening(byte) { n + 1 } else { n.saturating_sub(1) });
    }
    found
}

/// Calls `visit` with each innermost bracket, from the first.
pub(super) fn brackets<'a>(source: &'a Source, visit: Visit<'_, 'a>) -> Result<Titles<'a>> {
    let mut titles = Titles::default();
    let mut open: Vec<&[u8]> = Vec::new();
    let (mut has_rows, mut list_ended) = (false, false);
    let mut rest = source.text();
    loop {
        let is_first = open.is_empty() && !has_rows;
        let (between, bracket) = up_to_bracket(rest);
        let is_row = rest.len() < source.text().len()
            && open.last().is_some_and(|opening| opening.len() == rest.len() + 1)
            && !bracket.first().is_some_and(|&byte| is_opening(byte));
        if is_first {
            let lines = between.lines().filter(|line| !line.contains(&b'='));
            lines.for_each(|line| titles.add(Row(line)));
        } else if !is_row {
            check_between(source, between, has_rows)?;
        }
        let Some(&byte) = bracket.first() else { break };
        rest = &bracket[1..];
        if is_opening(byte) {
            if open.len() == MAX_DEPTH || list_ended {
                let cause = "a second list starts; expected one list of rows";
                return Err(source.error_at(bracket, cause));
            }
            let is_set = byte == b'{' && between.ends_with(b"#");
            let tuple_in_braces = byte == b'(' && open.last().is_some_and(|outer| outer[0] == b'{');
            if is_set || tuple_in_braces {
                titles.first_axis.get_or_insert(Axis::X);
            }
            open.push(bracket);
            continue;
        }
        let opening = open.pop().map_or(0, |opening| opening[0]);
        if !matches!(&[opening, byte], b"[]" | b"()" | b"{}") {
            let cause = format!("this {} closes no bracket of its kind", char::from(byte));
            return Err(source.error_at(bracket, cause));
        }
        if !is_row {
            list_ended = has_rows;
        } else if !has_rows && Row(between).is_title() && Row(between).keyed().is_none() {
            // Only a header or a title's own brackets are passed over, and never a faulty row.
            if (!open.is_empty() || Row(between).is_faulty_data())
                && Row(between).header().is_none()
            {
                visit(Row(between))?;
            }
            titles.add(Row(between));
        } else {
            has_rows = true;
            let content = Row(between).content();
            content.split(|&byte| byte == b';').try_for_each(|row| visit(Row(row)))?;
        }
    }
    let Some(opening) = open.last() else { return Ok(titles) };
    Err(source.error_at(opening, "truncated list: this bracket is never closed"))
}

/// Splits `text` before its first bracket that is not in a comment.
fn up_to_bracket(text: &[u8]) -> (&[u8], &[u8]) {
    let mut index = 0;
    while index < text.len() && !is_bracket(text[index]) {
        index += if is_comment(&text[index..]) { first_line(&text[index..]).len() } else { 1 };
    }
    text.split_at(index)
}

/// Allows only separators and comments between rows, and names such as `"cells":` before them.
fn check_between(source: &Source, mut text: &[u8], has_rows: bool) -> Result<()> {
    loop {
        text = split_while(text, is_separator).1;
        let (word, rest) = split_while(text, |byte| !is_separator(byte));
        let is_name = !has_rows && !word.iter().any(u8::is_ascii_digit);
        text = match word {
            [] => return Ok(()),
            [b'#', ..] => &text[first_line(text).len()..],
            _ if is_name || word.starts_with(b"dtype=") => rest,
            _ => {
                let cause =
                    format!("found {} outside a row; expected a bracket", quote_first(word));
                return Err(source.error_at(word, cause));
            }
        };
    }
}
