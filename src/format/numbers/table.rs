//! Rows as lines, the way spreadsheets save them, maybe below titles and a header.

use super::row::{Layout, Row, is_padding, is_separator};
use crate::format::input::{Result, Source};
use crate::format::text::{lines, split_while};

/// Calls `visit` with each row, from the top.
pub(super) fn scan<'a>(
    source: &'a Source,
    visit: &mut dyn FnMut(Row<'a>) -> Result<()>,
) -> Result<Layout<'a>> {
    let mut layout = Layout::default();
    // How many empty columns the first row has on its left.
    let mut margin = None;
    for line in lines(source.text()).filter(|&line| !Row(line).content().is_empty()) {
        let comment = Row(line).content().strip_prefix(b"#");
        if let Some(comment) = comment.filter(|_| !Row(line).is_faulty_data()) {
            // numpy writes its header as a comment.
            if margin.is_none() && Row(comment).fields().count() == 2 {
                layout.first_axis = Row(comment).header().or(layout.first_axis);
            }
        } else if margin.is_none() && is_title(Row(line), &layout) {
            layout.title(Row(line));
        } else {
            let blank = split_while(line, is_separator).0;
            let columns = blank.iter().filter(|&&byte| !is_padding(byte)).count();
            let shifted = (*margin.get_or_insert(columns) != columns).then_some(line);
            if let Some(gap) = shifted.or_else(|| empty_field(Row(line))) {
                return Err(source.fault(gap, "a field is empty; expected a number in each column"));
            }
            visit(Row(line))?;
        }
    }
    Ok(layout)
}

/// Whether a line above the first row is no row itself. Skipping a faulty one would lose a cell.
fn is_title(line: Row, above: &Layout) -> bool {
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
