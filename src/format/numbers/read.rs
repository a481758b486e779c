//! Decides in one pass whether the rows are coordinates or a matrix, and builds them in a second.

use super::field::{self, Axis};
use super::row::{Layout, Row};
use super::{brackets, table};
use crate::Point;
use crate::format::input::{Canvas, CellList, Draft, Number, Result, Source};
use crate::format::text::quote;
use crate::format::{Document, ReadError};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::format) enum Reading {
    Coordinates,
    Matrix,
}

type Scan =
    for<'a, 'b> fn(&'a Source<'b>, &mut dyn FnMut(Row<'a>) -> Result<()>) -> Result<Layout<'a>>;

/// Whether a line suggests that its text is rows of numbers.
pub(in crate::format) fn resembles(line: &[u8]) -> bool {
    let mut pieces = line.split(|byte| b"[](){}#".contains(byte)).map(Row);
    let is_numbers =
        |row: Row| !row.content().is_empty() && (!row.is_title() || row.keyed().is_some());
    matches!(line, b"[]" | b"[[]]" | b"[" | b"#{}")
        || Row(line).header().is_some()
        || pieces.any(is_numbers)
}

/// The two numbers that make up `text`, a slice of the source.
pub(in crate::format) fn pair(source: &Source, text: &[u8]) -> Result<(Number, Number)> {
    let mut fields = Row(text).fields();
    let mut next = || match fields.next() {
        Some(field) => number(source, field),
        None => Err(source.fault(&text[text.len()..], "a number is missing; expected x and y")),
    };
    let cell = (next()?, next()?);
    match fields.next() {
        Some(extra) => {
            Err(source.fault(extra, format!("found {}; expected only x and y", quote(extra))))
        }
        None => Ok(cell),
    }
}

pub(in crate::format) fn read(
    source: &Source,
    mut draft: Draft,
    wanted: Option<Reading>,
) -> Result<Document> {
    let in_brackets = brackets::are_used(source.text());
    let scan: Scan = if in_brackets { brackets::scan } else { table::scan };
    let mut survey = Survey { bare_digits: !in_brackets, ..Survey::default() };
    let layout = scan(source, &mut |row| survey.add(source, row))?;
    let reading = survey.decide(source, &layout, wanted)?;
    if let Some(title) = layout.doubtful_title {
        draft
            .warnings
            .push(format!("the line {} was taken for a title", quote(title.0.trim_ascii())));
    }

    let tree = if reading == Reading::Coordinates {
        let mut cells = CellList::default();
        scan(source, &mut |row| {
            let (x, y) = match row.keyed() {
                _ if survey.columns == 0 => return Ok(()),
                Some([x, y]) => (number(source, x)?, number(source, y)?),
                None if layout.first_axis == Some(Axis::Y) => {
                    pair(source, row.0).map(|(y, x)| (x, y))?
                }
                None => pair(source, row.0)?,
            };
            cells.add(source, &mut draft, x, y)
        })?;
        cells.finish(source, &mut draft)?
    } else {
        let mut canvas = Canvas::default();
        scan(source, &mut |row| {
            let mut paint = |(x, alive)| {
                if alive { canvas.paint_cell(&mut draft, source.bytes(), x) } else { Ok(()) }
            };
            if survey.bare_digits {
                row.content()
                    .iter()
                    .map(|&digit| digit == b'1')
                    .enumerate()
                    .try_for_each(&mut paint)?;
            } else {
                let is_one = |field| field::number(field) == Ok(Number::Small(1));
                row.fields().map(is_one).enumerate().try_for_each(&mut paint)?;
            }
            Ok(canvas.descend(&mut draft.store, 1)?)
        })?;
        canvas.finish(&mut draft.store, Point::default())?
    };
    draft.finish(tree)
}

fn number(source: &Source, field: &[u8]) -> Result<Number> {
    let found = |expected| format!("found {}; expected {expected}", quote(field));
    field::number(field).map_err(|expected| source.fault(field, found(expected)))
}

/// What the first pass learns.
#[derive(Default)]
struct Survey<'a> {
    first_row: Option<Row<'a>>,
    columns: usize,
    keyed: bool,
    /// Whether each row is one word of 0 and 1.
    bare_digits: bool,
    /// The first row whose text is not as long as the first row's, and the first that differs.
    other_length: Option<Row<'a>>,
    other_text: Option<Row<'a>>,
    first_non_bit: Option<&'a [u8]>,
    has_zero: bool,
    /// Which of the four rows of two bits have been seen, and whether one came twice.
    pairs_seen: u8,
    has_repeat: bool,
    maybe_thousands: Option<&'a [u8]>,
    has_plain_integer: bool,
}

impl<'a> Survey<'a> {
    fn add(&mut self, source: &Source, row: Row<'a>) -> Result<()> {
        let first = *self.first_row.get_or_insert(row);
        let is_first = std::ptr::eq(first.0, row.0);
        self.bare_digits &= row.content().iter().all(|digit| b"01".contains(digit));
        self.other_length =
            self.other_length.or((row.content().len() != first.content().len()).then_some(row));
        self.other_text =
            self.other_text.or((row.0.trim_ascii_end() != first.0.trim_ascii_end()).then_some(row));
        let (mut columns, mut bits) = (0, 0u8);
        if self.bare_digits {
            columns = 1;
            self.has_zero |= row.0.contains(&b'0');
            let is_bit = row.content().len() == 1;
            self.first_non_bit = self.first_non_bit.or((!is_bit).then_some(row.0));
        } else if row.keyed().is_some() {
            (columns, self.keyed) = (2, true);
        } else {
            for field in row.fields() {
                let value = number(source, field)?;
                let (zero, one) = (value == Number::Small(0), value == Number::Small(1));
                self.has_zero |= zero;
                self.first_non_bit = self.first_non_bit.or((!zero && !one).then_some(field));
                let doubtful = !zero && field::may_be_thousands(field);
                self.maybe_thousands = self.maybe_thousands.or(doubtful.then_some(field));
                self.has_plain_integer |= !field.iter().any(|byte| b".,".contains(byte));
                (columns, bits) = (columns + 1, (2 * bits + u8::from(one)) % 4);
            }
        }
        self.has_repeat |= self.pairs_seen >> bits & 1 == 1;
        self.pairs_seen |= 1 << bits;
        if is_first {
            self.columns = columns;
        } else if columns != self.columns {
            return Err(uneven(source, row, columns, self.columns));
        }
        Ok(())
    }

    fn decide(&self, source: &Source, layout: &Layout, wanted: Option<Reading>) -> Result<Reading> {
        if let Some(field) = self.maybe_thousands.filter(|_| self.has_plain_integer) {
            let cause = format!(
                "{} is ambiguous: write it with no decimals or thousands mark",
                quote(field)
            );
            return Err(source.fault(field, cause));
        }
        let is_list = self.keyed || layout.first_axis.is_some();
        let Some(first) = self.first_row else {
            let no_rows = || ReadError::invalid("there is no pattern in it, only titles");
            return layout.ends_in_header.then_some(Reading::Coordinates).ok_or_else(no_rows);
        };
        let reading = match wanted {
            _ if self.keyed || self.columns == 0 => Reading::Coordinates,
            Some(reading) => reading,
            None if is_list => Reading::Coordinates,
            None if self.columns != 2 => Reading::Matrix,
            None if self.first_non_bit.is_some() => Reading::Coordinates,
            None if self.has_repeat => Reading::Matrix,
            None => {
                let cause = "ambiguous: two columns of 0 and 1 may be a coordinate list or a matrix \
                             two cells wide; choose with --from csv or --from matrix, or add an \
                             x,y header, or write the matrix as bare digits";
                return Err(source.fault(first.content(), cause));
            }
        };
        if reading == Reading::Matrix {
            self.check_matrix(source, first)?;
        }
        Ok(reading)
    }

    fn check_matrix(&self, source: &Source, first: Row) -> Result<()> {
        if let Some(row) = self.other_length.filter(|_| self.bare_digits) {
            return Err(uneven(source, row, row.content().len(), first.content().len()));
        }
        if let Some(field) = self.first_non_bit.filter(|_| !self.bare_digits) {
            let (found, columns) = (quote(field), self.columns);
            let cause = format!(
                "found {found} in {columns} columns; expected 0 or 1 in a matrix, or two columns of coordinates"
            );
            return Err(source.fault(field, cause));
        }
        // Ones that are placed by blanks alone would all slide to the left.
        match self.other_text.filter(|_| !self.has_zero) {
            Some(row) => Err(source
                .fault(row.0, "the matrix has blanks and no 0; expected 0 for each dead cell")),
            None => Ok(()),
        }
    }
}

fn uneven(source: &Source, row: Row, found: usize, expected: usize) -> ReadError {
    let cause =
        format!("uneven rows: this one has length {found}; expected {expected}, as in the first");
    source.fault(row.content(), cause)
}
