//! A row of fields, and what the text around the rows says about them.

use super::field::{self, Axis};

/// A slice of the source that holds one row.
#[derive(Clone, Copy)]
pub(super) struct Row<'a>(pub &'a [u8]);

/// What a text says about its rows.
#[derive(Default)]
pub(super) struct Layout<'a> {
    /// The first column's axis, if a header or a set's brackets say that the rows are coordinates.
    pub first_axis: Option<Axis>,
    /// Whether the last title is a bare header, which with no rows below it is an empty list.
    pub ends_in_header: bool,
    /// A title with numbers in it, which could be a faulty first row.
    pub doubtful_title: Option<Row<'a>>,
}

impl<'a> Layout<'a> {
    /// Takes note of a line above the first row.
    pub fn title(&mut self, title: Row<'a>) {
        self.first_axis = title.header().or(self.first_axis);
        if title.0.iter().any(u8::is_ascii_alphanumeric) {
            let are_words = title.fields().all(|field| field::axis(field).is_some());
            self.ends_in_header = title.header().is_some() && are_words;
        }
        let has_number = title.fields().any(|field| field::number(field).is_ok());
        let is_delimited = title.0.iter().any(|byte| b",;\t".contains(byte));
        self.doubtful_title = (has_number && is_delimited).then_some(title);
    }
}

pub(super) fn is_padding(byte: u8) -> bool {
    byte.is_ascii_whitespace() || matches!(byte, b'"' | b'\'')
}

pub(super) fn is_separator(byte: u8) -> bool {
    is_padding(byte) || matches!(byte, b',' | b';' | b'|')
}

fn trim(text: &[u8], unwanted: impl Fn(u8) -> bool) -> &[u8] {
    let start = text.iter().take_while(|&&byte| unwanted(byte)).count();
    let end = text[start..].iter().rev().take_while(|&&byte| unwanted(byte)).count();
    &text[start..text.len() - end]
}

impl<'a> Row<'a> {
    /// The row from its first field to its last.
    pub fn content(self) -> &'a [u8] {
        trim(self.0, is_separator)
    }

    /// The fields that are not empty. Between semicolons, a comma is a decimal point.
    pub fn fields(self) -> impl Iterator<Item = &'a [u8]> {
        let by_semicolons = self.content().contains(&b';');
        let splits =
            move |&byte: &u8| if by_semicolons { byte == b';' } else { is_separator(byte) };
        let fields = self.content().split(splits).map(|field| trim(field, is_padding));
        fields.filter(|field| !field.is_empty())
    }

    /// Whether this is no row of numbers but words, or a rule drawn under them.
    pub fn is_title(self) -> bool {
        let is_word = |field: &[u8]| {
            let has_letter =
                field.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
            let is_numeric = field.iter().all(|byte| b"0123456789+-.,eE".contains(byte));
            let has_digit = field.iter().any(u8::is_ascii_digit);
            (!has_digit || (has_letter && !is_numeric)) && field::number(field).is_err()
        };
        self.fields().any(is_word)
    }

    /// Whether a row with words in it is a row of numbers all the same, with faults.
    pub fn is_faulty_data(self) -> bool {
        let is_number = |field: &[u8]| field::number(trim(field, is_padding)).is_ok();
        let cells = || self.content().split(|byte| b",;\t".contains(byte));
        let is_dirty =
            cells().any(is_number) && cells().all(|cell| cell.iter().any(u8::is_ascii_digit));
        is_dirty || self.fields().all(|field| is_number(field) || field::is_missing_value(field))
    }

    /// The first column's axis, if this row is a header that names both.
    pub fn header(self) -> Option<Axis> {
        let delimiters: &[u8] = match self.content().iter().any(|byte| b",;\t|".contains(byte)) {
            true => b",;\t|",
            // Two words, for a sentence may mention x and y in either order.
            false if self.fields().count() == 2 => b" ",
            false => return None,
        };
        let mut axes =
            self.content().split(|byte| delimiters.contains(byte)).filter_map(field::axis);
        let (first, second) = (axes.next()?, axes.next()?);
        (first != second).then_some(first)
    }

    /// The x and y of a row such as `"x": 1, "y": 2`.
    pub fn keyed(self) -> Option<[&'a [u8]; 2]> {
        let pieces = self.0.split(|&byte| is_separator(byte) || matches!(byte, b':' | b'='));
        let mut pieces = pieces.filter(|piece| !piece.is_empty());
        let mut entry = || Some((field::axis(pieces.next()?)?, pieces.next()?));
        let cell = match (entry()?, entry()?) {
            ((Axis::X, x), (Axis::Y, y)) | ((Axis::Y, y), (Axis::X, x)) => [x, y],
            _ => return None,
        };
        pieces.next().is_none().then_some(cell)
    }
}
