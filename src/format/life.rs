//! Life 1.05, which places blocks of `.` and `*`, and Life 1.06, which lists one cell a line.
//!
//! ```text
//! #Life 1.05        #Life 1.06
//! #R 23/36          #D a comment
//! #P -1 0           -1 0
//! *.*               1 0
//! ```

use super::builder::{CellList, DocumentBuilder, Number};
use super::cellwise::Listing;
use super::document::Metadata;
use super::error::{Result, WriteResult};
use super::kind::Format;
use super::numbers;
use super::sink::{Sink, comment_lines, rule_and_grid};
use super::source::Source;
use super::text::{after, filled_lines, quote_first, setting, value_of};
use crate::Pattern;
use crate::pattern::Tree;

pub(super) fn read_105(source: &Source, document: &mut DocumentBuilder) -> Result<Tree> {
    let mut cells = CellList::new(&document.store);
    let (mut left, mut top, mut row) = (Number::Small(0), Number::Small(0), 0);
    let mut is_first_block = true;
    for line in filled_lines(source.text()) {
        let place =
            after(line, "#P").filter(|rest| !rest.first().is_some_and(u8::is_ascii_alphabetic));
        if let Some(place) = place {
            if !(place.is_empty() && is_first_block) {
                (left, top) = numbers::pair(source, place)?;
            }
            (row, is_first_block) = (0, false);
        } else if line.starts_with(b"#") {
            hash_line(source, document, line)?;
        } else {
            for (x, byte) in line.iter().enumerate() {
                match byte {
                    b'.' => {}
                    b'*' | b'O' | b'o' => cells.add(left.plus(x), top.plus(row))?,
                    _ => {
                        let found = quote_first(&line[x..]);
                        let cause = format!("found {found} in a Life 1.05 block; expected . or *");
                        return Err(source.error_at(&line[x..], cause));
                    }
                }
            }
            (row, is_first_block) = (row + 1, false);
        }
    }
    let tree = cells.finish(&mut document.store)?;
    Ok(document.centred(tree))
}

pub(super) fn read_106(source: &Source, document: &mut DocumentBuilder) -> Result<Tree> {
    let mut cells = CellList::new(&document.store);
    for line in filled_lines(source.text()) {
        if line.starts_with(b"#") {
            hash_line(source, document, line)?;
        } else {
            let (x, y) = numbers::pair(source, line)?;
            cells.add(x, y)?;
        }
    }
    let tree = cells.finish(&mut document.store)?;
    Ok(document.centred(tree))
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
