//! Plaintext: a picture with one character a cell.
//!
//! ```text
//! !Name: Glider
//! .O.
//! ..O
//! OOO
//! ```
//!
//! dbLife's pictures may also count their runs, as in `.O3.O`.

use bstr::ByteSlice;

use super::builder::DocumentBuilder;
use super::cellwise::Picture;
use super::document::Metadata;
use super::error::{ReadError, Result, WriteResult};
use super::kind::Format;
use super::sink::{Sink, comment_lines};
use super::source::Source;
use super::text::{filled_lines, quote_first};
use crate::pattern::Tree;
use crate::pattern::builder::TreeBuilder;
use crate::{Pattern, Point};

pub(super) fn is_alive(byte: u8) -> bool {
    matches!(byte, b'O' | b'o' | b'*' | b'X' | b'x' | b'#')
}

/// Whether `line` could be a row of a picture.
pub(super) fn is_row(line: &[u8]) -> bool {
    line.iter().all(|&byte| is_alive(byte) || byte == b'.' || byte.is_ascii_whitespace())
}

/// Whether a trimmed line is a comment. `#` also draws live cells.
pub(super) fn is_comment(line: &[u8]) -> bool {
    line.starts_with(b"!") || (line.starts_with(b"#") && !is_row(line))
}

/// Whether `text` is a picture of dbLife's, with counts or with a line that moves its cursor.
pub(super) fn has_counts(text: &[u8]) -> bool {
    let mut rows = filled_lines(text).filter(|line| !is_comment(line)).peekable();
    let has_cursor = rows.next_if(|line| moves_cursor(line)).is_some();
    let mut runs = rows.flat_map(|row| row.split_inclusive(|byte| !byte.is_ascii_digit()));
    let is_run = |run: &[u8]| match run.split_last() {
        Some((b'.' | b'O' | b'*', digits)) => digits.is_empty() || count(digits).is_some(),
        _ => false,
    };
    runs.clone().all(is_run)
        && runs.clone().any(|run| !run.ends_with(b"."))
        && (has_cursor || runs.any(|run| run.len() > 1))
}

/// A line such as `2k17h@!`.
fn moves_cursor(line: &[u8]) -> bool {
    let is_move = |byte: &u8| byte.is_ascii_digit() || b"hjkl".contains(byte);
    line.strip_suffix(b"@!").is_some_and(|moves| moves.iter().all(is_move))
}

/// dbLife never counts 0 or 1, so those are more likely mistyped cells.
fn count(digits: &[u8]) -> Option<u64> {
    str::from_utf8(digits).ok()?.parse().ok().filter(|&count| count > 1 && digits[0] != b'0')
}

pub(super) fn read(source: &Source, document: &mut DocumentBuilder) -> Result<Tree> {
    let has_counts = has_counts(source.text());
    let all = source.text().lines().map(<[u8]>::trim_ascii_end);
    let all = all.filter(|line| !(has_counts && moves_cursor(line.trim_ascii())));
    for line in all.clone().map(<[u8]>::trim_ascii).filter(|line| is_comment(line)) {
        match line[0] {
            b'!' => document.comment_or_name(&line[1..])?,
            _ => document.hash_comment(line)?,
        }
    }
    let rows = all.clone().filter(|line| !is_comment(line.trim_ascii()));
    let rows = rows.skip_while(|line| line.is_empty());
    let has = |test: &dyn Fn(u8) -> bool| rows.clone().flatten().any(|&byte| test(byte));
    let has_dots = has(&|byte| byte == b'.');
    if rows.clone().next().is_none() {
        return Err(ReadError::invalid("there is no picture in it, only comments"));
    }
    if has(&|byte| byte == b'#') && has(&|byte| byte != b'#' && is_alive(byte)) {
        let place =
            rows.clone().find_map(|row| Some(source.place_of(&row[row.find_byte(b'#')?..])));
        let cause = "beside other live cells, # may be dead, alive or the start of a comment";
        document.doubt(place, cause, "reads it as alive")?;
    }
    let indents =
        all.filter(|line| !line.is_empty()).map(|line| line.len() - line.trim_ascii_start().len());
    let indent = indents.min().unwrap_or(0);

    let mut builder = TreeBuilder::new(&document.store);
    for row in rows {
        if has_counts {
            paint_runs(&mut builder, document, row.trim_ascii())?;
        } else {
            paint_cells(
                &mut builder,
                source,
                document,
                row.get(indent..).unwrap_or_default(),
                has_dots,
            )?;
        }
        builder.move_down(&mut document.store, 1)?;
    }
    Ok(builder.finish(&mut document.store, Point::default())?)
}

fn paint_runs(builder: &mut TreeBuilder, document: &DocumentBuilder, row: &[u8]) -> Result<()> {
    let mut x = 0;
    for run in row.split_inclusive(|byte| !byte.is_ascii_digit()) {
        let length = count(&run[..run.len() - 1]).unwrap_or(1);
        if !run.ends_with(b".") {
            builder.paint(x, length);
            builder.check_limits(&document.store)?;
        }
        x += u128::from(length);
    }
    Ok(())
}

fn paint_cells(
    builder: &mut TreeBuilder,
    source: &Source,
    document: &DocumentBuilder,
    row: &[u8],
    has_dots: bool,
) -> Result<()> {
    let mut x = 0;
    for (index, &byte) in row.iter().enumerate() {
        match byte {
            b' ' | b'\t' if has_dots => continue,
            b' ' | b'.' => {}
            _ if is_alive(byte) => builder.paint_cell(&document.store, x)?,
            b'\t' => {
                let cause = "a tab has no width; expected . for a dead cell";
                return Err(source.error_at(&row[index..], cause));
            }
            _ => {
                let found = quote_first(&row[index..]);
                let cause = format!("found {found} in a plaintext picture; expected . or O");
                return Err(source.error_at(&row[index..], cause));
            }
        }
        x += 1;
    }
    Ok(())
}

pub(super) fn write(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let picture = Picture::of(pattern, metadata, Format::Plaintext, 1)?;
    sink.name("!Name:", metadata)?;
    sink.comments("!", comment_lines(metadata))?;
    picture.draw(sink, ["", "", ""], *b".O")
}
