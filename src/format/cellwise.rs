//! Outputs that spend text on every cell: a picture of a rectangle, or a list of the live cells.
//!
//! Their size is known beforehand, and they refuse to write more than a reader would take.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::document::Metadata;
use super::error::{WriteError, WriteResult};
use super::kind::Format;
use super::sink::Sink;
use super::text::MAX_TEXT;
use crate::{Pattern, Point, Rect};

/// The most cells in a list that is 2^64 or more across, and is therefore sorted in memory.
const MAX_SCATTERED_CELLS: u32 = 100_000;

/// What stands before, between and after the items of one row or pair.
type Punctuation = [&'static str; 3];

fn check_size(bytes: BigUint, format: Format) -> WriteResult {
    // The rest is room for comments.
    if bytes > (MAX_TEXT - MAX_TEXT / 64).into() {
        let reason = format!("cell by cell it would pass the limit of {} GiB", MAX_TEXT >> 30);
        return Err(WriteError::unfit(format, reason));
    }
    Ok(())
}

pub(crate) struct Picture<'a> {
    pattern: &'a Pattern,
    pub frame: Rect,
}

impl<'a> Picture<'a> {
    /// The picture of a whole finite grid, or else of the bounding box.
    pub fn of(
        pattern: &'a Pattern,
        metadata: &Metadata,
        format: Format,
        cell_bytes: usize,
    ) -> WriteResult<Self> {
        let frame = match (metadata.grid.rect(), pattern.bounds()) {
            (Some(grid), Some(bounds)) => grid.hull(&bounds),
            (grid, bounds) => grid.or(bounds).unwrap_or(Rect::new(0, 0, 1, 1)),
        };
        check_size((&frame.width * cell_bytes + 1u8) * &frame.height, format)?;
        Ok(Self { pattern, frame })
    }

    /// Writes one line a row, with one symbol for a dead cell and one for a live cell.
    pub fn draw(&self, sink: &mut Sink, marks: Punctuation, [dead, alive]: [u8; 2]) -> WriteResult {
        let [before, between, after] = marks;
        let [width, height] =
            [&self.frame.width, &self.frame.height].map(|side| side.to_u64().unwrap_or(0));
        // Positions are (y, x), which compare in reading order.
        let mut next = (0, 0);
        let budget = sink.budget.clone();
        let mut fill = |end: (u64, u64), symbol: u8| -> WriteResult {
            while next < end {
                sink.bytes(if next.1 == 0 { before } else { between }.as_bytes());
                sink.byte(symbol);
                next.1 += 1;
                if next.1 == width {
                    sink.line(after)?;
                    next = (next.0 + 1, 0);
                }
                sink.spill()?;
            }
            Ok(())
        };
        self.pattern.for_each_run(&self.frame, &budget, |y, run, _| {
            fill((y, run.start), dead)?;
            fill((y, run.end), alive)
        })?;
        fill((height, 0), dead)
    }
}

pub(crate) struct Listing<'a> {
    pattern: &'a Pattern,
    /// The cell that is written as (0,0).
    origin: Point,
    pub bounds: Option<Rect>,
}

impl<'a> Listing<'a> {
    pub fn of(pattern: &'a Pattern, origin: Point, format: Format) -> WriteResult<Self> {
        let bounds = pattern.bounds();
        if let Some(bounds) = &bounds {
            let (start, end) = (&bounds.corner() - &origin, &bounds.end() - &origin);
            let digits = |a: &BigInt, b: &BigInt| a.bits().max(b.bits()) * 31 / 100 + 2;
            let line =
                digits(&start.x, &end.x) + digits(&start.y, &end.y) + "[, ],\n ".len() as u64;
            let population = pattern.population();
            check_size(&population * line, format)?;
            if !fits_words(bounds) && population > MAX_SCATTERED_CELLS.into() {
                let reason = format!(
                    "it is 2^64 cells or more across, where the limit is {MAX_SCATTERED_CELLS} live cells"
                );
                return Err(WriteError::unfit(format, reason));
            }
        }
        Ok(Self { pattern, origin, bounds })
    }

    /// Writes the pairs in reading order, with `separator` between them.
    pub fn write(&self, sink: &mut Sink, marks: Punctuation, separator: &str) -> WriteResult {
        let [before, between, after] = marks;
        let Some(bounds) = &self.bounds else { return Ok(()) };
        let (mut lead, budget) = ("", sink.budget.clone());
        let mut pair = |x: &str, y: &str| {
            for piece in [std::mem::replace(&mut lead, separator), before, x, between, y, after] {
                sink.bytes(piece.as_bytes());
            }
            sink.spill()
        };
        let corner = &bounds.corner() - &self.origin;
        if !fits_words(bounds) {
            let end = &bounds.end() - &self.origin;
            let bits = corner.x.bits() + corner.y.bits() + end.x.bits() + end.y.bits();
            let bytes = self.pattern.population() * (Point::BYTES as u64 + bits / 8);
            let _memory = budget.reserve(bytes.to_usize().unwrap_or(usize::MAX))?;
            let mut cells: Vec<Point> =
                self.pattern.cells().map(|cell| &cell - &self.origin).collect();
            cells.sort_unstable_by(|a, b| (&a.y, &a.x).cmp(&(&b.y, &b.x)));
            cells.iter().try_for_each(|cell| pair(&cell.x.to_string(), &cell.y.to_string()))?;
            return Ok(());
        }
        let (left, mut digits) = (corner.x.to_i64(), itoa::Buffer::new());
        let (mut last_row, mut y) = (None, String::new());
        self.pattern.for_each_run(bounds, &budget, |row, mut run, _| {
            if last_row.replace(row) != Some(row) {
                y = (&corner.y + row).to_string();
            }
            Ok(run.try_for_each(|column| match left {
                Some(left) => pair(digits.format(i128::from(left) + i128::from(column)), &y),
                None => pair(&(&corner.x + column).to_string(), &y),
            })?)
        })
    }
}

/// Whether both sides are below 2^64.
pub(super) fn fits_words(bounds: &Rect) -> bool {
    bounds.width.bits().max(bounds.height.bits()) <= 64
}
