//! Rows of numbers: a list of coordinates, or a matrix of 0 and 1.
//!
//! Both come from spreadsheets and programs in many spellings, so [`scan`] first cuts the text into
//! rows of fields. One pass over those decides which of the two it is, and a second builds it.
//!
//! What is written is numbers and nothing else, so that any program can take it.

mod row;
mod scan;

use row::{Row, Titles};

use super::builder::DocumentBuilder;
use super::cell_list::{CellList, Number};
use super::cellwise::{Listing, Picture};
use super::document::Metadata;
use super::error::{ReadError, Result, WriteResult};
use super::kind::Format;
use super::sink::Sink;
use super::source::Source;
use super::text::quote;
use crate::geometry::Axis;
use crate::pattern::Tree;
use crate::pattern::builder::TreeBuilder;
use crate::{Pattern, Point, Rect};

/// Different rows of two bits are a matrix as well as a list of cells. Such a list is written with
/// this opening, which is the same to JSON and tells the reader which it is.
const SHORT_LIST: &str = "[\t[";

/// Whether a line suggests that its text is rows of numbers.
pub(super) fn resembles(line: &[u8]) -> bool {
    let mut pieces = line.split(|byte| b"[](){}#".contains(byte)).map(Row);
    let is_numbers =
        |row: Row| !row.content().is_empty() && (!row.is_title() || row.keyed().is_some());
    matches!(line, b"[]" | b"[[]]" | b"[" | b"#{}")
        || Row(line).header().is_some()
        || pieces.any(is_numbers)
}

/// The two numbers that make up `text`, a slice of the source.
pub(super) fn pair(source: &Source, text: &[u8]) -> Result<(Number, Number)> {
    let mut fields = Row(text).fields();
    let mut next = || match fields.next() {
        Some(field) => number(source, field),
        None => Err(source.error_at(&text[text.len()..], "a number is missing; expected x and y")),
    };
    let cell = (next()?, next()?);
    let Some(extra) = fields.next() else { return Ok(cell) };
    Err(source.error_at(extra, format!("found {}; expected only x and y", quote(extra))))
}

pub(super) fn read(
    source: &Source,
    document: &mut DocumentBuilder,
    wanted: Option<Format>,
) -> Result<Tree> {
    let in_brackets = scan::has_brackets(source.text());
    let scan = if in_brackets { scan::brackets } else { scan::table };
    let mut summary = RowSummary { bare_digits: !in_brackets, ..RowSummary::default() };
    let titles = scan(source, &mut |row| summary.add(source, row))?;
    let wanted = wanted.or(source
        .text()
        .starts_with(SHORT_LIST.as_bytes())
        .then_some(Format::Json)
        .filter(|_| summary.columns == 2 && !summary.has_repeat));
    let is_matrix = summary.is_matrix(source, &titles, wanted)?;
    if let Some(title) = titles.doubtful_title {
        let cause = format!("{} may be a title or a mistyped row", quote(title.0.trim_ascii()));
        document.doubt(Some(source.place_of(title.content())), cause, "skips it")?;
    }

    if !is_matrix {
        let mut cells = CellList::new(&document.store);
        scan(source, &mut |row| {
            let (x, y) = match row.keyed() {
                _ if summary.columns == 0 => return Ok(()),
                Some([x, y]) => (number(source, x)?, number(source, y)?),
                None if titles.first_axis == Some(Axis::Y) => {
                    pair(source, row.0).map(|(y, x)| (x, y))?
                }
                None => pair(source, row.0)?,
            };
            cells.add(x, y)
        })?;
        cells.finish(&mut document.store)
    } else {
        let mut builder = TreeBuilder::new(&document.store);
        scan(source, &mut |row| {
            let mut paint = |(x, alive)| {
                if alive { builder.paint_cell(&document.store, x) } else { Ok(()) }
            };
            if summary.bare_digits {
                let is_one = |&digit: &u8| digit == b'1';
                row.content().iter().map(is_one).enumerate().try_for_each(&mut paint)?;
            } else {
                let is_one = |field| row::number(field) == Ok(Number::Small(1));
                row.fields().map(is_one).enumerate().try_for_each(&mut paint)?;
            }
            Ok(builder.move_down(&mut document.store, 1)?)
        })?;
        Ok(builder.finish(&mut document.store, Point::default())?)
    }
}

fn number(source: &Source, field: &[u8]) -> Result<Number> {
    let found = |expected| format!("found {}; expected {expected}", quote(field));
    row::number(field).map_err(|expected| source.error_at(field, found(expected)))
}

/// What the first pass learns.
#[derive(Default)]
struct RowSummary<'a> {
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

impl<'a> RowSummary<'a> {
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
                let doubtful = !zero && row::may_be_thousands(field);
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

    /// Whether the rows are a matrix, or else coordinates.
    fn is_matrix(&self, source: &Source, titles: &Titles, wanted: Option<Format>) -> Result<bool> {
        if let Some(field) = self.maybe_thousands.filter(|_| self.has_plain_integer) {
            let cause = "is ambiguous: write it with no decimals or thousands mark";
            return Err(source.error_at(field, format!("{} {cause}", quote(field))));
        }
        let Some(first) = self.first_row else {
            let no_rows = || ReadError::invalid("there is no pattern in it, only titles");
            return titles.ends_in_header.then_some(false).ok_or_else(no_rows);
        };
        let is_matrix = match wanted {
            _ if self.keyed || self.columns == 0 => false,
            Some(format) => format == Format::Matrix,
            None if titles.first_axis.is_some() => false,
            None if self.columns != 2 => true,
            None if self.first_non_bit.is_some() => false,
            None if self.has_repeat => true,
            None => {
                let cause = "ambiguous: two columns of 0 and 1 may be a coordinate list or a matrix \
                             two cells wide; name the input's format, csv or matrix, or add an \
                             x,y header, or write the matrix as bare digits";
                return Err(source.error_at(first.content(), cause));
            }
        };
        if is_matrix {
            self.check_matrix(source, first)?;
        }
        Ok(is_matrix)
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
            return Err(source.error_at(field, cause));
        }
        // Ones that are placed by blanks alone would all slide to the left.
        match self.other_text.filter(|_| !self.has_zero) {
            Some(row) => Err(source
                .error_at(row.0, "the matrix has blanks and no 0; expected 0 for each dead cell")),
            None => Ok(()),
        }
    }
}

fn uneven(source: &Source, row: Row, found: usize, expected: usize) -> ReadError {
    let cause =
        format!("uneven rows: this one has length {found}; expected {expected}, as in the first");
    source.error_at(row.content(), cause)
}

pub(super) fn write_csv(sink: &mut Sink, pattern: &Pattern) -> WriteResult {
    let listing = Listing::of(pattern, Point::default(), Format::Csv)?;
    sink.line("x,y")?;
    listing.write(sink, ["", ",", "\n"], "")
}

pub(super) fn write_json(sink: &mut Sink, pattern: &Pattern) -> WriteResult {
    let listing = Listing::of(pattern, Point::default(), Format::Json)?;
    let two_by_two = Rect::new(0, 0, 2, 2);
    let is_short = listing.bounds.as_ref().is_some_and(|it| it.hull(&two_by_two) == two_by_two);
    sink.bytes(&SHORT_LIST.as_bytes()[..if is_short { 2 } else { 1 }]);
    listing.write(sink, ["[", ", ", "]"], ",\n ")?;
    Ok(sink.line("]")?)
}

pub(super) fn write_matrix(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let mut picture = Picture::of(pattern, metadata, Format::Matrix, "0, ".len())?;
    let Rect { x, y, width, height, .. } = &picture.frame;
    if let (Ok(2u8), Ok(height @ ..=4u8)) = (width.try_into(), height.try_into()) {
        let bits = |row: u8| [0, 1].map(|column| pattern.get((x + column, y + row)));
        // With a dead third column, different rows cannot be taken for a list of cells.
        if !metadata.grid.is_finite()
            && (0..height).all(|row| (0..row).all(|above| bits(above) != bits(row)))
        {
            picture.frame.width += 1u8;
        }
    }
    picture.draw(sink, ["[", ", ", "]"], *b"01")
}
