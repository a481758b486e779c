//! Writes the smallest root that the format allows around the cells, and every node below it.

use num_bigint::BigInt;

use super::numbering::{Line, Numbering};
use super::root_corner;
use super::seal::{FIRST_LINE, Seal};
use crate::format::output::{self, Result, Sink, View};
use crate::format::{Format, Metadata, WriteError};
use crate::store::MAX_LEVEL;
use crate::{Pattern, Point, Rect};

/// Golly loads a root that is a lone 8x8 leaf as empty.
const SMALLEST_ROOT: u64 = 4;

pub(in crate::format) fn write(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> Result<()> {
    let offset = metadata.grid.file_offset();
    let numbering = match pattern.bounds() {
        Some(bounds) => {
            let level = root_level(&bounds, &offset)?;
            Numbering::of(&View::new(pattern, &(&root_corner(level) + &offset), level), level)
        }
        None => Numbering::default(),
    };
    let root = match numbering.lines().next_back() {
        Some(Line::Parent(numbers)) => numbers,
        _ => [0; 5],
    };

    sink.line(FIRST_LINE)?;
    sink.line(format_args!("#R {}", output::rule_and_grid(metadata)))?;
    if metadata.generation.bits() > 0 {
        sink.line(format_args!("#G {}", metadata.generation))?;
    }
    sink.name("#N", metadata)?;
    let comments =
        output::comment_lines(metadata).filter(|line| !Seal::is_meant_by(line.as_bytes()));
    sink.comments("#C", comments)?;
    // The seal comes last, so that no cut can lose a line above it unnoticed.
    sink.line(Seal { nodes: numbering.lines().len(), root })?;
    for line in numbering.lines() {
        match line {
            Line::Picture(cells) => picture(sink, cells),
            Line::Parent([level, children @ ..]) => {
                sink.number(level.into());
                for child in children {
                    sink.byte(b' ');
                    sink.number(child.into());
                }
            }
        }
        sink.end_line()?;
    }
    Ok(())
}

/// The lowest level whose root covers `bounds`, when the file's origin is at `origin`.
fn root_level(bounds: &Rect, origin: &Point) -> Result<u32> {
    let (start, end) = (&bounds.corner() - origin, &bounds.end() - origin);
    // Half the side must be more than each of these.
    let reaches = [-start.x - 1, end.x - 1, -start.y, end.y - 2];
    let bits = reaches.map(|reach: BigInt| reach.max(BigInt::ZERO).bits());
    let level = bits.into_iter().fold(SMALLEST_ROOT, |level, bits| level.max(bits + 1));
    u32::try_from(level).ok().filter(|&level| level <= MAX_LEVEL).ok_or_else(|| {
        let reason = format!("it reaches more than 2^{} cells from the origin", MAX_LEVEL - 1);
        WriteError::unfit(Format::Macrocell, reason)
    })
}

fn picture(sink: &mut Sink, mut cells: u64) {
    while cells != 0 {
        let row = cells as u8;
        let drawn = std::array::from_fn(|x| if row >> x & 1 == 1 { b'*' } else { b'.' });
        sink.first_of::<8>(drawn, 8 - row.leading_zeros() as usize);
        sink.byte(b'$');
        cells >>= 8;
    }
}
