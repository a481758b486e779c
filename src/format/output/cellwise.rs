//! Outputs that spend text on every cell: a picture of a rectangle, or a list of the live cells.
//!
//! Their size is known beforehand, and they refuse to write more than a reader would take.

use std::io;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::{Result, Sink, for_each_row};
use crate::format::text::MAX_TEXT;
use crate::format::{Format, Metadata, WriteError};
use crate::{Pattern, Point, Rect};

/// The most cells in a list that is 2^64 or more across, and is therefore sorted in memory.
const MAX_SCATTERED_CELLS: u32 = 100_000;

/// What stands before, between and after the items of one row or pair.
type Punctuation = [&'static str; 3];

fn check_size(bytes: BigUint, format: Format) -> Result<()> {
    // The rest is room for comments.
    if bytes > (MAX_TEXT - MAX_TEXT / 64).into() {
        let reason = format!("cell by cell it would pass the limit of {} GiB", MAX_TEXT >> 30);
        return Err(WriteError::unfit(format, reason));
    }
    Ok(())
}

pub(in crate::format) struct Picture<'a> {
    pattern: &'a Pattern,
    frame: Rect,
}

impl<'a> Picture<'a> {
    /// The picture of a whole finite grid, or else of the bounding box.
    pub fn of(
        pattern: &'a Pattern,
        metadata: &Metadata,
        format: Format,
        cell_bytes: usize,
    ) -> Result<Self> {
        let frame = match (metadata.grid.rect(), pattern.bounds()) {
            (Some(grid), Some(bounds)) => grid.hull(&bounds),
            (grid, bounds) => grid.or(bounds).unwrap_or(Rect::new(0, 0, 1, 1)),
        };
        check_size((&frame.width * cell_bytes + 1u8) * &frame.height, format)?;
        Ok(Self { pattern, frame })
    }

    /// Writes one line a row, with `symbols` for a dead and a live cell.
    pub fn draw(
        &self,
        sink: &mut Sink,
        [before, between, after]: Punctuation,
        symbols: [u8; 2],
    ) -> Result<()> {
        let [width, height] =
            [&self.frame.width, &self.frame.height].map(|side| side.to_u64().unwrap_or(0));
        let mut row = |runs: &[std::ops::Range<u64>]| {
            let mut runs = runs.iter().peekable();
            for x in 0..width {
                runs.next_if(|run| run.end == x);
                sink.bytes(if x == 0 { before } else { between }.as_bytes());
                sink.byte(symbols[usize::from(runs.peek().is_some_and(|run| run.start <= x))]);
                sink.spill()?;
            }
            sink.line(after)
        };
        let mut rows_done = 0;
        for_each_row(self.pattern, &self.frame, u64::MAX, |y, runs| {
            (rows_done..y).try_for_each(|_| row(&[]))?;
            rows_done = y + 1;
            row(runs)
        })?;
        Ok((rows_done..height).try_for_each(|_| row(&[]))?)
    }
}

pub(in crate::format) struct Listing<'a> {
    pattern: &'a Pattern,
    /// The cell that is written as (0,0).
    origin: Point,
    bounds: Option<Rect>,
}

impl<'a> Listing<'a> {
    pub fn of(pattern: &'a Pattern, origin: Point, format: Format) -> Result<Self> {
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
    pub fn write(
        &self,
        sink: &mut Sink,
        [before, between, after]: Punctuation,
        separator: &str,
    ) -> Result<()> {
        let Some(bounds) = &self.bounds else { return Ok(()) };
        let mut lead = "";
        let mut pair = |x: &str, y: &str| {
            for piece in [std::mem::replace(&mut lead, separator), before, x, between, y, after] {
                sink.bytes(piece.as_bytes());
            }
            sink.spill()
        };
        if !fits_words(bounds) {
            let mut cells: Vec<Point> =
                self.pattern.cells().map(|cell| &cell - &self.origin).collect();
            cells.sort_unstable_by(|a, b| (&a.y, &a.x).cmp(&(&b.y, &b.x)));
            return Ok(cells
                .iter()
                .try_for_each(|cell| pair(&cell.x.to_string(), &cell.y.to_string()))?);
        }
        let corner = &bounds.corner() - &self.origin;
        let (left, mut digits) = (corner.x.to_i64(), itoa::Buffer::new());
        for_each_row(self.pattern, bounds, u64::MAX, |row, runs| -> io::Result<()> {
            let y = (&corner.y + row).to_string();
            runs.iter().cloned().flatten().try_for_each(|column| match left {
                Some(left) => pair(digits.format(i128::from(left) + i128::from(column)), &y),
                None => pair(&(&corner.x + column).to_string(), &y),
            })
        })?;
        Ok(())
    }
}

fn fits_words(bounds: &Rect) -> bool {
    bounds.width.bits().max(bounds.height.bits()) <= 64
}
