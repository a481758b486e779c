//! Life 1.05, which places blocks of `.` and `*`, and Life 1.06, which lists one cell a line.
//!
//! ```text
//! #Life 1.05        #Life 1.06
//! #R 23/36          #D a comment
//! #P -1 0           -1 0
//! *.*               1 0
//! ```
//!
//! Both come from Xlife, whose files may mix the two. There `#R x y` moves the lines below it.

use super::builder::DocumentBuilder;
use super::cell_list::{CellList, Number};
use super::cellwise::Listing;
use super::document::Metadata;
use super::error::{Result, WriteResult};
use super::kind::Format;
use super::numbers;
use super::sink::{Sink, comment_lines, rule_and_grid};
use super::source::Source;
use super::text::{after, filled_lines, quote_first, setting, value_of, words};
use crate::Pattern;
use crate::pattern::Tree;

pub(super) fn read(
    source: &Source,
    document: &mut DocumentBuilder,
    format: Format,
) -> Result<Tree> {
    let mut cells = CellList::new(&document.store);
    let mut origin = (Number::Small(0), Number::Small(0));
    // The next row of the block, if one has begun.
    let mut row = None;
    for line in filled_lines(source.text()) {
        let has_blocks = format == Format::Life105;
        let place =
            after(line, "#P").filter(|rest| !rest.first().is_some_and(u8::is_ascii_alphabetic));
        if let Some(place) = place.filter(|_| has_blocks) {
            if !(place.is_empty() && row.is_none()) {
                origin = numbers::pair(source, place)?;
            }
            row = Some(0);
        } else if let Some(offset) = xlife_offset(line) {
            (origin, row) = (numbers::pair(source, offset)?, None);
        } else if line.starts_with(b"#") {
            hash_line(source, document, line)?;
        } else if !has_blocks || (row.is_none() && starts_with_number(line)) {
            let (x, y) = numbers::pair(source, line)?;
            cells.add(x.moved(&origin.0), y.moved(&origin.1))?;
        } else {
            let y = row.unwrap_or(0);
            for (x, byte) in line.iter().enumerate() {
                match byte {
                    b'.' => {}
                    b'*' | b'O' | b'o' => cells.add(origin.0.plus(x), origin.1.plus(y))?,
                    _ => {
                        let found = quote_first(&line[x..]);
                        let cause = format!("found {found} in a Life 1.05 block; expected . or *");
                        return Err(source.error_at(&line[x..], cause));
                    }
                }
            }
            row = Some(y + 1);
        }
    }
    let tree = cells.finish(&mut document.store)?;
    Ok(document.centred(tree))
}

pub(super) fn starts_with_number(line: &[u8]) -> bool {
    matches!(line, [b'0'..=b'9', ..] | [b'-' | b'+', b'0'..=b'9', ..])
}

/// The `x y` of `#R x y`.
pub(super) fn xlife_offset(line: &[u8]) -> Option<&[u8]> {
    value_of(line, "#R").filter(|rest| words(rest).count() == 2 && are_integers(words(rest)))
}

/// Refuses Xlife's `#I NAME x y ...`, which places another block or file, and the block `#B NAME`.
pub(super) fn refuse_includes(source: &Source) -> Result<()> {
    let tags = filled_lines(source.text()).filter(|line| line[0] == b'#');
    let includes = |line: &&[u8]| {
        line.starts_with(b"#I ") && words(line).count() >= 2 && are_integers(words(line).skip(2))
    };
    let has_end = tags.clone().any(|line| line == b"#E");
    let block = tags.clone().find(|line| has_end && line.starts_with(b"#B "));
    let Some(line) = tags.clone().find(includes).or(block) else { return Ok(()) };
    Err(source.error_at(line, "Xlife's includes (#I) and named blocks (#B) are not supported"))
}

fn are_integers<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> bool {
    words.all(|word| starts_with_number(word) && word[1..].iter().all(u8::is_ascii_digit))
}

fn hash_line(source: &Source, document: &mut DocumentBuilder, line: &[u8]) -> Result<()> {
    if let Some(rule) = setting(line, "#R") {
        document.set_rule(source, rule)?;
    } else if value_of(line, "#D").is_some() {
        document.comment_or_name(&line[2..])?;
    } else if after(line, "#Life").is_none() {
        // A bare #N means the normal rule, which is the default.
        document.hash_comment(line)?;
    }
    Ok(())
}

pub(super) fn write_106(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let listing = Listing::of(pattern, metadata.grid.file_offset(), Format::Life106)?;
    sink.line("#Life 1.06")?;
    sink.name("#D Name:", metadata)?;
    sink.comments("#D", comment_lines(metadata))?;
    if !metadata.rule.is_life() || !metadata.grid.is_plane() {
        sink.line(format_args!("#R {}", rule_and_grid(metadata)))?;
    }
    listing.write(sink, ["", " ", "\n"], "")
}
