//! Writes the bounding box as RLE, in lines of at most 70 columns or all on one.

use std::io;

use crate::format::cellwise::fits_words;
use crate::format::document::Metadata;
use crate::format::error::{WriteError, WriteResult};
use crate::format::kind::Format;
use crate::format::sink::{Sink, comment_lines, rule_and_grid};
use crate::limits::Budget;
use crate::{Pattern, Rect};

const LINE_WIDTH: usize = 70;
/// A pattern of up to this many cells is always written...
const MAX_CELLS: u32 = 1_000_000_000;
/// ...and a larger one if a trial finds no more runs than this, within this much memory.
const MAX_TRIAL_RUNS: u32 = 1 << 21;
const MAX_TRIAL_BYTES: usize = 256 << 20;

pub(crate) fn write(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let frame = frame(sink, pattern)?;
    let settings = settings(&frame, metadata).map(|(key, value)| format!(" {key}={value}"));
    let settings: String = settings.collect();
    // Golly honours this line only at the very top.
    if !settings.is_empty() {
        sink.line(format_args!("#CXRLE{settings}"))?;
    }
    sink.name("#N", metadata)?;
    sink.comments("#C", comment_lines(metadata))?;
    sink.line(header(&frame, metadata))?;
    body(Items { sink, column: 0, width: LINE_WIDTH }, pattern, &frame, metadata)?;
    let mut rule_file = metadata.rule.to_table().into_iter().flat_map(str::lines);
    Ok(rule_file.try_for_each(|line| sink.line(line))?)
}

/// Writes one line, on which the settings are keys of the header.
pub(crate) fn write_line(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let frame = frame(sink, pattern)?;
    let key = |(key, value): (&str, String)| format!(", {} = {value}", key.to_ascii_lowercase());
    let keys: String = settings(&frame, metadata).map(key).collect();
    sink.bytes(format!("{}{keys} ", header(&frame, metadata)).as_bytes());
    body(Items { sink, column: 0, width: usize::MAX }, pattern, &frame, metadata)
}

fn frame(sink: &Sink, pattern: &Pattern) -> WriteResult<Rect> {
    let Some(bounds) = pattern.bounds() else { return Ok(Rect::new(0, 0, 0, 0)) };
    check_size(pattern, &bounds, &sink.budget).map(|()| bounds)
}

fn header(frame: &Rect, metadata: &Metadata) -> String {
    format!("x = {}, y = {}, rule = {}", frame.width, frame.height, rule_and_grid(metadata))
}

/// What the header has no room for.
fn settings(frame: &Rect, metadata: &Metadata) -> impl Iterator<Item = (&'static str, String)> {
    let position = &frame.corner() - &metadata.grid.file_offset();
    let settings = [
        // Even 0,0 is written, as a pattern with no position is centred on a bounded grid.
        (!frame.is_empty()).then(|| ("Pos", format!("{},{}", position.x, position.y))),
        (metadata.generation.bits() > 0).then(|| ("Gen", metadata.generation.to_string())),
        metadata.rule.marks().map(|_| ("Marks", "1".into())),
    ];
    settings.into_iter().flatten()
}

fn body(mut items: Items, pattern: &Pattern, frame: &Rect, metadata: &Metadata) -> WriteResult {
    let (budget, mut x, mut y) = (items.sink.budget.clone(), 0, 0);
    let has_letters = metadata.rule.states() > 2;
    pattern.for_each_run(frame, &budget, |row, run, state| {
        if row != y {
            items.add(row - y, b'$')?;
            (x, y) = (0, row);
        }
        items.add(run.start - x, if has_letters { b'.' } else { b'b' })?;
        x = run.end;
        match has_letters {
            true => items.add_state(run.end - run.start, state),
            false => items.add(run.end - run.start, b'o'),
        }
        .map_err(WriteError::Io)
    })?;
    items.add(1, b'!')?;
    Ok(items.sink.end_line()?)
}

fn check_size(pattern: &Pattern, bounds: &Rect, budget: &Budget) -> WriteResult {
    if !fits_words(bounds) {
        let reason = "it is 2^64 cells or more across, which is the limit of a run count";
        return Err(WriteError::unfit(Format::Rle, reason));
    }
    let max = MAX_CELLS.into();
    if &bounds.width * &bounds.height <= max || pattern.population() <= max {
        return Ok(());
    }
    let too_many =
        || WriteError::unfit(Format::Rle, "it has more live cells than the limit of 10^9");
    let mut runs_left = 0..MAX_TRIAL_RUNS;
    let count = |_, _, _| runs_left.next().map(drop).ok_or_else(too_many);
    pattern.for_each_run(bounds, &budget.part(MAX_TRIAL_BYTES), count).map_err(|_| too_many())
}

/// The body, wrapped between items.
struct Items<'a, 'b> {
    sink: &'a mut Sink<'b>,
    column: usize,
    width: usize,
}

impl Items<'_, '_> {
    #[inline]
    fn add(&mut self, count: u64, tag: u8) -> io::Result<()> {
        if count == 0 {
            return Ok(());
        }
        if count < 10 {
            // A count of 1 is left out. That is as likely as not, so it is done without a branch.
            let digits = usize::from(count > 1);
            self.make_room(digits + 1)?;
            let item = u16::from_le_bytes([b'0' + count as u8, tag]) >> (8 - 8 * digits);
            self.sink.first_of(item.to_le_bytes(), digits + 1);
        } else {
            self.make_room(count.ilog10() as usize + 2)?;
            self.sink.number(count);
            self.sink.byte(tag);
        }
        Ok(())
    }

    fn add_state(&mut self, count: u64, state: u8) -> io::Result<()> {
        let (prefix, letter) = ((state - 1) / 24, b'A' + (state - 1) % 24);
        if prefix == 0 {
            return self.add(count, letter);
        }
        // The two letters stay on one line.
        self.make_room(if count > 1 { count.ilog10() as usize + 3 } else { 2 })?;
        if count > 1 {
            self.sink.number(count);
        }
        self.sink.bytes(&[b'o' + prefix, letter]);
        Ok(())
    }

    #[inline]
    fn make_room(&mut self, width: usize) -> io::Result<()> {
        self.column += width;
        if self.column > self.width {
            self.column = width;
            self.sink.end_line()?;
        }
        Ok(())
    }
}
