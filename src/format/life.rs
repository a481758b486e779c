//! Life 1.05, which places blocks of `.` and `*`, and Life 1.06, which lists one cell a line.
//!
//! ```text
//! #Life 1.05        #Life 1.06
//! #R 23/36          #D a comment
//! #P -1 0           -1 0
//! *.*               1 0
//! ```

use super::input::{CellList, Draft, Number, Result, Source};
use super::numbers;
use super::output::{self, Listing, Sink};
use super::text::{after, lines, quote_first, value_of};
use super::{Document, Format, Metadata};
use crate::Pattern;

pub(super) fn read_105(source: &Source, mut draft: Draft) -> Result<Document> {
    let mut cells = CellList::default();
    let (mut left, mut top, mut row) = (Number::Small(0), Number::Small(0), 0);
    let mut is_first_block = true;
    for line in lines(source.text()).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
        let place =
            after(line, "#P").filter(|rest| !rest.first().is_some_and(u8::is_ascii_alphabetic));
        if let Some(place) = place {
            if !(place.is_empty() && is_first_block) {
                (left, top) = numbers::pair(source, place)?;
            }
            (row, is_first_block) = (0, false);
        } else if line.starts_with(b"#") {
            hash_line(source, &mut draft, line)?;
        } else {
            for (x, byte) in line.iter().enumerate() {
                match byte {
                    b'.' => {}
                    b'*' | b'O' | b'o' => {
                        cells.add(source, &mut draft, left.plus(x), top.plus(row))?
                    }
                    _ => {
                        let found = quote_first(&line[x..]);
                        let cause = format!("found {found} in a Life 1.05 block; expected . or *");
                        return Err(source.fault(&line[x..], cause));
                    }
                }
            }
            (row, is_first_block) = (row + 1, false);
        }
    }
    let tree = cells.finish(source, &mut draft)?;
    draft.finish_centred(tree)
}

pub(super) fn read_106(source: &Source, mut draft: Draft) -> Result<Document> {
    let mut cells = CellList::default();
    for line in lines(source.text()).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()) {
        if line.starts_with(b"#") {
            hash_line(source, &mut draft, line)?;
        } else {
            let (x, y) = numbers::pair(source, line)?;
            cells.add(source, &mut draft, x, y)?;
        }
    }
    let tree = cells.finish(source, &mut draft)?;
    draft.finish_centred(tree)
}

fn hash_line(source: &Source, draft: &mut Draft, line: &[u8]) -> Result<()> {
    let rule = after(line, "#R").filter(|rest| !rest.first().is_some_and(u8::is_ascii_lowercase));
    if let Some(rule) = rule {
        draft.set_rule(source, rule.trim_ascii())?;
    } else if value_of(line, "#D").is_some() {
        draft.comment_or_name(&line[2..]);
    } else if after(line, "#Life").is_none() {
        // A bare #N means the normal rule, which is the default.
        draft.hash_comment(line);
    }
    Ok(())
}

pub(super) fn write_106(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> output::Result<()> {
    let listing = Listing::of(pattern, metadata.grid.file_offset(), Format::Life106)?;
    sink.line("#Life 1.06")?;
    sink.name("#D Name:", metadata)?;
    sink.comments("#D", output::comment_lines(metadata))?;
    if !metadata.rule.is_life() || !metadata.grid.is_plane() {
        sink.line(format_args!("#R {}", output::rule_and_grid(metadata)))?;
    }
    listing.write(sink, ["", " ", "\n"], "")
}
