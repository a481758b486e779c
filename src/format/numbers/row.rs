//! A row of fields, and what the text around the rows says about them. A field is a whole number,
//! however it is spelled, or the name of an axis.

use bstr::ByteSlice;
use num_bigint::BigInt;

use crate::format::cell_list::Number;
use crate::format::text::{integer, split_while};
use crate::geometry::Axis;

/// A slice of the source that holds one row.
#[derive(Clone, Copy)]
pub(super) struct Row<'a>(pub &'a [u8]);

/// What a text says about its rows.
#[derive(Default)]
pub(super) struct Titles<'a> {
    /// The first column's axis, if a header or a set's brackets say that the rows are coordinates.
    pub first_axis: Option<Axis>,
    /// Whether the last title is a bare header, which with no rows below it is an empty list.
    pub ends_in_header: bool,
    /// The first title below any header that could as well be a mistyped row.
    pub doubtful_title: Option<Row<'a>>,
}

impl<'a> Titles<'a> {
    /// Takes note of a line above the first row.
    pub fn add(&mut self, title: Row<'a>) {
        self.first_axis = title.header().or(self.first_axis);
        if title.0.iter().any(u8::is_ascii_alphanumeric) {
            let are_words = title.fields().all(|field| axis(field).is_some());
            self.ends_in_header = title.header().is_some() && are_words;
            let doubtful = self.doubtful_title.or(title.may_be_mistyped().then_some(title));
            self.doubtful_title = doubtful.filter(|_| title.header().is_none());
        }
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
            (!has_digit || (has_letter && !is_numeric)) && number(field).is_err()
        };
        self.fields().any(is_word)
    }

    /// Whether a row with words in it is a row of numbers all the same, with mistakes.
    pub fn is_faulty_data(self) -> bool {
        let is_number = |field: &[u8]| number(trim(field, is_padding)).is_ok();
        let cells = || self.content().split(|byte| b",;\t".contains(byte));
        let is_dirty =
            cells().any(is_number) && cells().all(|cell| cell.iter().any(u8::is_ascii_digit));
        is_dirty || self.fields().all(|field| is_number(field) || is_missing_value(field))
    }

    /// Whether a title is much like a row: half of it is numbers, or all of it could be.
    fn may_be_mistyped(self) -> bool {
        let is_number = |field: &&[u8]| number(field).is_ok();
        let is_like_digits =
            |field: &[u8]| field.iter().all(|byte| b"0123456789-OolI".contains(byte));
        let is_short = |field: &[u8]| field.len() <= 2 || field.iter().any(u8::is_ascii_digit);
        let is_delimited = self.content().iter().any(|byte| b",;\t".contains(byte));
        let (fields, numbers) = (self.fields().count(), self.fields().filter(is_number).count());
        fields > 1
            && (self.fields().all(is_like_digits)
                || (2 * numbers >= fields && (is_delimited || self.fields().all(is_short))))
    }

    /// The first column's axis, if this row is a header that names both.
    pub fn header(self) -> Option<Axis> {
        let delimiters: &[u8] = match self.content().iter().any(|byte| b",;\t|".contains(byte)) {
            true => b",;\t|",
            // Two words, for a sentence may mention x and y in either order.
            false if self.fields().count() == 2 => b" ",
            false => return None,
        };
        let mut axes = self.content().split(|byte| delimiters.contains(byte)).filter_map(axis);
        let (first, second) = (axes.next()?, axes.next()?);
        (first != second).then_some(first)
    }

    /// The x and y of a row such as `"x": 1, "y": 2`.
    pub fn keyed(self) -> Option<[&'a [u8]; 2]> {
        let pieces = self.0.split(|&byte| is_separator(byte) || matches!(byte, b':' | b'='));
        let mut pieces = pieces.filter(|piece| !piece.is_empty());
        let mut entry = || Some((axis(pieces.next()?)?, pieces.next()?));
        let cell = match (entry()?, entry()?) {
            ((Axis::X, x), (Axis::Y, y)) | ((Axis::Y, y), (Axis::X, x)) => [x, y],
            _ => return None,
        };
        pieces.next().is_none().then_some(cell)
    }
}

/// The largest exponent of a floating-point number, which is where exponents come from.
const MAX_EXPONENT: u64 = 308;

/// The exact value of `12`, `-3.0`, `1.2e+01` or `true`, or a description of what was expected.
pub(super) fn number(field: &[u8]) -> Result<Number, String> {
    if let Some(small) = str::from_utf8(field).ok().and_then(|field| field.parse().ok()) {
        return Ok(Number::Small(small));
    }
    let is = |word: &&str| field.eq_ignore_ascii_case(word.as_bytes());
    if let Some(truth) = ["false", "true"].iter().position(is) {
        return Ok(Number::Small(truth as i64));
    }
    let expected = || "a whole number".to_string();
    if !field.is_ascii() {
        let plain: Option<Vec<u8>> = field.chars().map(plain_form).collect();
        return number(&plain.ok_or_else(expected)?);
    }
    let negative = field.strip_prefix(b"-");
    let unsigned = negative.or(field.strip_prefix(b"+")).unwrap_or(field);
    let (whole, rest) = split_while(unsigned, |byte| byte.is_ascii_digit());
    let (fraction, rest) = match rest {
        [b'.' | b',', rest @ ..] => split_while(rest, |byte| byte.is_ascii_digit()),
        _ => rest.split_at(0),
    };
    let exponent: Option<i64> = match rest {
        [] => Some(0),
        [b'e' | b'E', digits @ ..] => str::from_utf8(digits).ok().and_then(|it| it.parse().ok()),
        _ => None,
    };
    let exponent = exponent.filter(|n| n.unsigned_abs() <= MAX_EXPONENT).ok_or_else(expected)?;
    let digits = integer(&[whole, fraction].concat())?;
    let shift = exponent - fraction.len() as i64;
    let scale = BigInt::from(10).pow(shift.unsigned_abs() as u32);
    let value = match shift {
        0.. => digits * scale,
        _ if (&digits % &scale).bits() == 0 => digits / scale,
        _ => return Err(expected()),
    };
    Ok(if negative.is_some() { -value } else { value }.into())
}

/// The ASCII form of a character, which may be a typeset minus or from a full-width keyboard.
fn plain_form(character: char) -> Option<u8> {
    match character {
        '\u{2212}' => Some(b'-'),
        '\u{ff01}'..='\u{ff5e}' => Some((u32::from(character) - 0xfee0) as u8),
        _ => u8::try_from(character).ok().filter(u8::is_ascii),
    }
}

/// Whether a field is what programs and spreadsheets write in place of a number that they lack.
fn is_missing_value(field: &[u8]) -> bool {
    const MARKS: &str = "nan na n/a null none nil inf -inf infinity -infinity ? \
                         #n/a #div/0! #value! #ref! #name? #num! #null!";
    MARKS.split(' ').any(|mark| field.eq_ignore_ascii_case(mark.as_bytes()))
}

/// Whether a field such as `2.000` is 2 in one country and 2000 in another.
pub(super) fn may_be_thousands(field: &[u8]) -> bool {
    matches!(field, [.., b'0'..=b'9', b'.' | b',', b'0', b'0', b'0'])
}

/// The axis that a heading such as `x`, `Row` or `pos_y (cells)` names, if it names just one.
fn axis(heading: &[u8]) -> Option<Axis> {
    let words = heading.split(|byte| !byte.is_ascii_alphabetic());
    let words = words.filter(|word| !word.is_empty());
    if words.clone().count() > 3 || heading.contains(&b'=') {
        return None;
    }
    let mut axes = words.filter_map(|word| {
        let is =
            |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name.as_bytes()));
        let x = is(&["x", "col", "cols", "column", "columns"]).then_some(Axis::X);
        x.or(is(&["y", "row", "rows"]).then_some(Axis::Y))
    });
    axes.next().filter(|_| axes.next().is_none())
}
