//! Writes the smallest root that the format allows around the cells, and every node below it.
//!
//! The header counts the lines, so they are all numbered first. If there is no memory to keep them
//! meanwhile, they are numbered a second time as they are written.

use num_bigint::BigInt;

use super::numbering::{Line, for_each_batch};
use super::root_corner;
use super::seal::{FIRST_LINE, Seal};
use crate::format::output::{self, Result, Sink, View};
use crate::format::{Format, Metadata, WriteError};
use crate::leaf::Leaf;
use crate::store::{MAX_LEVEL, Quad};
use crate::{Pattern, Point, Rect};

/// Golly loads a root that is a lone 8x8 leaf as empty.
const SMALLEST_ROOT: u64 = 4;
/// What the store spends on a square beside its content, generously.
const INDEX_BYTES: usize = 16;
/// With smaller tables, even the commonest squares would be written over and over.
const LEAST_ROOM: usize = 512 << 10;

pub(in crate::format) fn write(
    sink: &mut Sink,
    pattern: &Pattern,
    metadata: &Metadata,
) -> Result<()> {
    let offset = metadata.grid.file_offset();
    let Some(bounds) = pattern.bounds() else { return header(sink, metadata, Seal::default()) };
    let level = root_level(&bounds, &offset)?;
    let view = View::new(pattern, &(&root_corner(level) + &offset), level);
    let room = room_for_tables(pattern);

    let mut seal = Seal::default();
    let most_kept = pattern.memory_limit().saturating_sub(pattern.memory()) / 4 / size_of::<Line>();
    let mut kept = Some(Vec::new());
    for_each_batch(&view, level, room, |lines| {
        seal.nodes += lines.len();
        seal.root = lines.last().map_or(seal.root, |line| line.0);
        match &mut kept {
            Some(kept) if seal.nodes <= most_kept => kept.push(lines.to_vec()),
            _ => kept = None,
        }
        Ok(())
    })?;
    header(sink, metadata, seal)?;
    match kept {
        Some(kept) => kept.iter().try_for_each(|lines| nodes(sink, lines)),
        None => for_each_batch(&view, level, room, |lines| nodes(sink, lines)),
    }
}

/// The bytes for the tables of squares. They decide the file's content, so they are reckoned from
/// the pattern's own squares: what else its store holds depends on how threads happened to run.
fn room_for_tables(pattern: &Pattern) -> usize {
    let (leaves, nodes) = pattern.tree.count_squares(&pattern.store);
    let own =
        leaves * (size_of::<Leaf>() + INDEX_BYTES) + nodes * (size_of::<Quad>() + INDEX_BYTES);
    (pattern.memory_limit().saturating_sub(own) / 4 * 3).max(LEAST_ROOM)
}

fn header(sink: &mut Sink, metadata: &Metadata, seal: Seal) -> Result<()> {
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
    Ok(sink.line(seal)?)
}

fn nodes(sink: &mut Sink, lines: &[Line]) -> Result<()> {
    for line in lines {
        if let Some(cells) = line.picture() {
            picture(sink, cells);
        } else {
            let [level, children @ ..] = line.0;
            sink.number(level.into());
            for child in children {
                sink.byte(b' ');
                sink.number(child.into());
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
