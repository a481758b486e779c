//! Writes the bounding box as RLE, in lines of at most 70 columns.

use std::convert::Infallible;
use std::io;

use crate::format::output::{self, Result, Sink, for_each_row};
use crate::format::{Format, Metadata, WriteError};
use crate::{Pattern, Point, Rect};

const LINE_WIDTH: usize = 70;
/// A pattern of up to this many cells is always written...
const MAX_CELLS: u32 = 1_000_000_000;
/// ...and a larger one if they lie in so few runs that a trial finds them in this many steps.
const TRIAL_EFFORT: u64 = 1 << 21;

pub(in crate::format) fn write(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> Result<()> {
    let bounds = pattern.bounds();
    if let Some(bounds) = &bounds {
        check_size(pattern, bounds)?;
    }
    // Golly honours this line only at the very top.
    let mut extension = String::new();
    if let Some(bounds) = &bounds {
        let position = &bounds.corner() - &metadata.grid.file_offset();
        if position != Point::default() || !metadata.grid.is_plane() {
            extension += &format!(" Pos={},{}", position.x, position.y);
        }
    }
    if metadata.generation.bits() > 0 {
        extension += &format!(" Gen={}", metadata.generation);
    }
    if !extension.is_empty() {
        sink.line(format_args!("#CXRLE{extension}"))?;
    }
    sink.name("#N", metadata)?;
    sink.comments("#C", output::comment_lines(metadata))?;

    let frame = bounds.unwrap_or(Rect::new(0, 0, 0, 0));
    let rule = output::rule_and_grid(metadata);
    sink.line(format_args!("x = {}, y = {}, rule = {rule}", frame.width, frame.height))?;
    let (mut items, mut last_row) = (Items { sink, column: 0 }, 0);
    for_each_row(pattern, &frame, u64::MAX, |y, runs| {
        items.add(y - last_row, b'$')?;
        last_row = y;
        let mut x = 0;
        for run in runs {
            items.add(run.start - x, b'b')?;
            items.add(run.end - run.start, b'o')?;
            x = run.end;
        }
        io::Result::Ok(())
    })?;
    items.add(1, b'!')?;
    Ok(sink.end_line()?)
}

fn check_size(pattern: &Pattern, bounds: &Rect) -> Result<()> {
    if bounds.width.bits().max(bounds.height.bits()) > 64 {
        let reason = "it is 2^64 cells or more across, which is the limit of a run count";
        return Err(WriteError::unfit(Format::Rle, reason));
    }
    let trial = || for_each_row(pattern, bounds, TRIAL_EFFORT, |_, _| Ok::<_, Infallible>(()));
    let small = &bounds.width * &bounds.height <= MAX_CELLS.into();
    if small || pattern.population() <= MAX_CELLS.into() || trial() == Ok(true) {
        return Ok(());
    }
    Err(WriteError::unfit(Format::Rle, "it has more live cells than the limit of 10^9"))
}

/// The body, wrapped between items.
struct Items<'a, 'b> {
    sink: &'a mut Sink<'b>,
    column: usize,
}

impl Items<'_, '_> {
    #[inline]
    fn add(&mut self, count: u64, tag: u8) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        if let Some(&(digits, width)) = SHORT_COUNTS.get(count.min(1000) as usize) {
            self.make_room(usize::from(width) + 1)?;
            let item = digits | u32::from(tag) << (8 * width);
            self.sink.first_of(item.to_le_bytes(), usize::from(width) + 1);
        } else {
            self.make_room(count.ilog10() as usize + 2)?;
            self.sink.number(count);
            self.sink.byte(tag);
        }
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, width: usize) -> io::Result<()> {
        self.column += width;
        if self.column > LINE_WIDTH {
            self.column = width;
            self.sink.end_line()?;
        }
        Ok(())
    }
}

/// The digits of each count below 1000, the first lowest, and their number. A count of 1 has none.
static SHORT_COUNTS: [(u32, u8); 1000] = {
    let mut table = [(0, 0); 1000];
    let mut count = 2;
    while count < 1000 {
        let (mut rest, entry) = (count as u32, &mut table[count]);
        while rest > 0 {
            *entry = (entry.0 << 8 | (b'0' as u32 + rest % 10), entry.1 + 1);
            rest /= 10;
        }
        count += 1;
    }
    table
};
