//! Writes the smallest root that the format allows around the cells, and every node below it.
//!
//! The walk goes depth first, north-west to south-east, and a square takes its line number when it
//! is first complete. So the numbers depend on the cells alone, as long as there is memory.
//!
//! Where little repeats, the tables of squares seen are several times the size of the pattern. When
//! they outgrow their room they are emptied, and a square that comes again gets a second line,
//! which the format allows. Only large squares are never forgotten: walking those again would
//! cost their area, which has no bound.
//!
//! The header counts the lines, so they are all numbered first. If there is no memory to keep them
//! meanwhile, they are numbered a second time as they are written.

use std::hash::Hash;

use num_bigint::BigInt;

use super::layout::{
    FIRST_LINE, RULE_KEY, Sixteen, TruncationCheck, eights_in, root_corner, sixteen_in,
};
use crate::format::document::Metadata;
use crate::format::error::{WriteError, WriteResult};
use crate::format::kind::Format;
use crate::format::sink::{MAX_COMMENT_CHARACTERS, Sink, comment_lines, rule_and_grid};
use crate::format::text::value_of;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, with_leaf};
use crate::pattern::realign::{Overlap, View};
use crate::store::{MAX_LEVEL, Quad, Store};
use crate::{Pattern, Point, Rect, Reservation};

/// Golly loads a root that is a lone 8x8 leaf as empty.
const MIN_ROOT_LEVEL: u64 = 4;
/// The level of the largest squares that may be forgotten.
const MAX_FORGOTTEN_LEVEL: u32 = Leaf::LEVEL + 2;
/// About how many lines are handed over at a time.
const BATCH: usize = 1 << 10;

/// One line of the file: a level, then four children; or [`PICTURE`], then its two halves.
type NodeLine = [u32; 5];
const PICTURE: u32 = 0;
/// Takes a batch of lines.
type Take<'a> = &'a mut dyn FnMut(&[NodeLine]) -> WriteResult;

pub(crate) fn write(sink: &mut Sink, pattern: &Pattern, metadata: &Metadata) -> WriteResult {
    let offset = metadata.grid.file_offset();
    let Some(bounds) = pattern.bounds() else {
        return header(sink, metadata, TruncationCheck::default());
    };
    if metadata.rule.colours().is_empty() && pattern.store.kind() != LeafKind::Bits {
        return write(sink, &pattern.in_state(1)?, metadata);
    }
    let level = root_level(&bounds, &offset)?;
    let view = &View::new(&pattern.store, &pattern.tree, &(&root_corner(level) + &offset), level);

    // The room decides the file's content. It is rounded, so that the small differences between
    // one run and the next seldom do.
    let budget = sink.budget.clone();
    let quarter = (budget.available() / 4).max(1);
    let room = 1 << (3 * quarter).ilog2();
    let for_each_batch = |take: Take| {
        let (tables, memory) = (Tables::default(), budget.charge(0));
        // Golly reads pictures only under the two-state rules that it has built in.
        let has_pictures = metadata.rule.colours().is_empty();
        let one_to_one = has_pictures && view.is_aligned((level - 1).max(Leaf::LEVEL));
        Numbering { store: &pattern.store, view, has_pictures, one_to_one, tables, room, memory }
            .run(level, take)
    };

    let mut check = TruncationCheck::default();
    let mut kept = Some((Vec::new(), budget.part(quarter).charge(0)));
    for_each_batch(&mut |lines| {
        check.nodes += lines.len();
        check.root = lines.last().copied().unwrap_or(check.root);
        kept.take_if(|(_, memory)| memory.resize(check.nodes * size_of::<NodeLine>()).is_err());
        if let Some((batches, _)) = &mut kept {
            batches.push(lines.to_vec());
        }
        Ok(())
    })?;
    header(sink, metadata, check)?;
    match kept {
        Some((batches, _memory)) => batches.iter().try_for_each(|lines| nodes(sink, lines)),
        None => for_each_batch(&mut |lines| nodes(sink, lines)),
    }
}

fn header(sink: &mut Sink, metadata: &Metadata, check: TruncationCheck) -> WriteResult {
    sink.line(FIRST_LINE)?;
    sink.line(format_args!("#R {}", rule_and_grid(metadata)))?;
    if metadata.generation.bits() > 0 {
        sink.line(format_args!("#G {}", metadata.generation))?;
    }
    sink.name("#N", metadata)?;
    let is_ours = |line: &[u8]| {
        TruncationCheck::is_meant_by(line) || value_of(line.trim_ascii(), RULE_KEY).is_some()
    };
    sink.comments("#C", comment_lines(metadata).filter(|line| !is_ours(line.as_bytes())))?;
    for line in metadata.rule.to_table().into_iter().flat_map(str::lines) {
        let (mut mark, mut rest) = ('|', line);
        while !rest.is_empty() {
            // A space at the end of a line would be lost.
            let limit = rest.ceil_char_boundary(MAX_COMMENT_CHARACTERS);
            let end = Some(rest[..limit].trim_end().len()).filter(|&end| end > 0).unwrap_or(limit);
            sink.line(format_args!("#C {RULE_KEY} {mark}{}", &rest[..end]))?;
            (mark, rest) = ('+', &rest[end..]);
        }
    }
    // The check comes last, so that no cut can lose a line above it unnoticed.
    Ok(sink.line(check)?)
}

fn nodes(sink: &mut Sink, lines: &[NodeLine]) -> WriteResult {
    for &[level, ref children @ ..] in lines {
        if level == PICTURE {
            picture(sink, u64::from(children[1]) << 32 | u64::from(children[0]));
        } else {
            sink.number(level.into());
            for &child in children {
                sink.byte(b' ');
                sink.number(child.into());
            }
        }
        sink.end_line()?;
    }
    Ok(())
}

/// The lowest level whose root covers `bounds`, when the file's origin is at `origin`.
fn root_level(bounds: &Rect, origin: &Point) -> WriteResult<u32> {
    let (start, end) = (&bounds.corner() - origin, &bounds.end() - origin);
    // Half the side must be more than each of these.
    let reaches = [-start.x - 1, end.x - 1, -start.y, end.y - 2];
    let bits = reaches.map(|reach: BigInt| reach.max(BigInt::ZERO).bits());
    let level = bits.into_iter().fold(MIN_ROOT_LEVEL, |level, bits| level.max(bits + 1));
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

/// The line numbers of the squares of one kind that have been seen.
type Numbers<K> = hashbrown::HashMap<K, u32, ahash::RandomState>;

/// The most memory that a table takes while one more leaf is numbered.
fn peak_bytes<K: Hash + Eq>(table: &Numbers<K>) -> usize {
    // While it grows, the old table and one of twice its size exist together.
    table.allocation_size() * if table.capacity() - table.len() <= 16 { 3 } else { 1 }
}

#[derive(Default)]
struct Tables {
    lines: Lines,
    small: SmallSquares,
    /// The squares that are never forgotten, by where their cells come from.
    large: Numbers<Quad>,
}

/// What is known of the squares that may be forgotten.
#[derive(Default)]
struct SmallSquares {
    /// By their upper and lower halves.
    eights: Numbers<(u32, u32)>,
    sixteens: Numbers<Sixteen>,
    /// Squares of 2x2, by their states.
    twos: Numbers<[u8; 4]>,
    /// Larger squares, by their children's numbers.
    parents: Numbers<[u32; 4]>,
    /// Larger squares, by where their cells come from, so that none is walked twice.
    overlaps: Numbers<Quad>,
}

#[derive(Default)]
struct Lines {
    count: u32,
    batch: Vec<NodeLine>,
}

impl Lines {
    fn add(&mut self, level: u32, [a, b, c, d]: [u32; 4]) -> u32 {
        self.batch.push([level, a, b, c, d]);
        self.count += 1;
        self.count
    }
}

/// Gives each distinct square of a view its line. The same room gives the same lines.
struct Numbering<'a> {
    store: &'a Store,
    view: &'a View,
    has_pictures: bool,
    /// Whether each overlap is one node, so that a new overlap is sure to be a new square.
    one_to_one: bool,
    tables: Tables,
    /// The bytes at which small squares are forgotten.
    room: usize,
    memory: Reservation,
}

/// A square whose quarters are being numbered.
struct Visit {
    square: Overlap,
    quarters: [Overlap; 4],
    children: [u32; 4],
    done: usize,
}

impl Numbering<'_> {
    /// Hands `take` all the lines for the view's root, which is of level `top`.
    fn run(mut self, top: u32, take: Take) -> WriteResult {
        let root = self.view.root;
        if top > self.store.leaf_level() {
            self.tree(top, take)?;
        } else {
            self.leaf(root, top);
        }
        take(&self.tables.lines.batch)
    }

    /// Keeps its own stack, since a tree can be a million levels deep.
    fn tree(&mut self, top: u32, take: Take) -> WriteResult {
        let mut path = vec![self.visit(self.view.root, top)];
        while let Some(&Visit { square, ref quarters, children, done }) = path.last() {
            let level = top - path.len() as u32;
            let number = match quarters.get(done).copied() {
                None => {
                    path.pop();
                    let number = self.parent(level + 1, children);
                    self.remember(square, level + 1, number, path.len())?;
                    number
                }
                Some(quarter) if quarter.is_empty() => 0,
                Some(quarter) => {
                    match quarter.key().and_then(|key| self.overlaps(level).get(&key).copied()) {
                        Some(number) => number,
                        None if level == self.store.leaf_level() => {
                            let number = self.leaf(quarter, level);
                            self.remember(quarter, level, number, path.len())?;
                            number
                        }
                        None => {
                            if path.len().is_multiple_of(BATCH) {
                                self.keep_within_room(path.len() + BATCH)?;
                            }
                            path.push(self.visit(quarter, level));
                            continue;
                        }
                    }
                }
            };
            if let Some(parent) = path.last_mut() {
                parent.children[parent.done] = number;
                parent.done += 1;
            }
            let lines = &mut self.tables.lines;
            if lines.batch.len() >= BATCH {
                if lines.count > u32::MAX - 2 * BATCH as u32 {
                    let reason = "it would take 2^32 lines or more";
                    return Err(WriteError::unfit(Format::Macrocell, reason));
                }
                take(&lines.batch)?;
                lines.batch.clear();
            }
        }
        Ok(())
    }

    fn visit(&self, square: Overlap, level: u32) -> Visit {
        let quarters = self.view.quarters(self.store, square, level);
        Visit { square, quarters, children: [0; 4], done: 0 }
    }

    fn overlaps(&mut self, level: u32) -> &mut Numbers<Quad> {
        let Tables { large, small, .. } = &mut self.tables;
        if level > MAX_FORGOTTEN_LEVEL { large } else { &mut small.overlaps }
    }

    /// Notes the number of a new square, `depth` levels below the root.
    fn remember(&mut self, square: Overlap, level: u32, number: u32, depth: usize) -> WriteResult {
        if let Some(key) = square.key() {
            self.overlaps(level).insert(key, number);
        }
        self.keep_within_room(depth)
    }

    /// Pays for the tables and for a path of `depth` squares, forgetting small squares if need be.
    fn keep_within_room(&mut self, depth: usize) -> WriteResult {
        let SmallSquares { eights, sixteens, twos, parents, overlaps } = &self.tables.small;
        let mut small = peak_bytes(eights)
            + peak_bytes(sixteens)
            + peak_bytes(twos)
            + peak_bytes(parents)
            + peak_bytes(overlaps);
        let large = peak_bytes(&self.tables.large) + depth * size_of::<Visit>();
        // Small squares always get a share, or even the commonest would be written over and over.
        if small > self.room.saturating_sub(large).max(self.room / 8) {
            (self.tables.small, small) = (SmallSquares::default(), 0);
        }
        // Memory that has once been used seldom goes back to the system.
        if small + large > self.memory.bytes() {
            self.memory.resize(small + large)?;
        }
        Ok(())
    }

    /// The number of a square of the size of a leaf, or of its top-left part of a lower `level`.
    fn leaf(&mut self, square: Overlap, level: u32) -> u32 {
        if !self.has_pictures {
            let (store, view) = (self.store, self.view);
            return with_leaf!(store.kind(), L => self.part(&view.leaf::<L>(store, square), level, (0, 0)));
        }
        let leaf = self.view.leaf(self.store, square);
        if level < Leaf::LEVEL {
            return self.sixteen(sixteen_in(&leaf, 0));
        }
        let children = [0, 1, 2, 3].map(|quarter| self.sixteen(sixteen_in(&leaf, quarter)));
        self.parent(Leaf::LEVEL, children)
    }

    fn part(&mut self, leaf: &impl AnyLeaf, level: u32, (x, y): (usize, usize)) -> u32 {
        let half = 1 << (level - 1);
        let corners = [(x, y), (x + half, y), (x, y + half), (x + half, y + half)];
        if level > 1 {
            let children = corners.map(|corner| self.part(leaf, level - 1, corner));
            return self.parent(level, children);
        }
        let Tables { lines, small, .. } = &mut self.tables;
        match corners.map(|(x, y)| leaf.state(x, y)) {
            [0, 0, 0, 0] => 0,
            states => {
                *small.twos.entry(states).or_insert_with(|| lines.add(1, states.map(u32::from)))
            }
        }
    }

    #[inline]
    fn sixteen(&mut self, rows: Sixteen) -> u32 {
        if rows == [0; 16] {
            return 0;
        }
        let Tables { lines, small: SmallSquares { eights, sixteens, .. }, .. } = &mut self.tables;
        *sixteens.entry(rows).or_insert_with(|| {
            let children =
                eights_in(&rows).map(|cells| match (cells as u32, (cells >> 32) as u32) {
                    (0, 0) => 0,
                    key => *eights
                        .entry(key)
                        .or_insert_with(|| lines.add(PICTURE, [key.0, key.1, 0, 0])),
                });
            lines.add(4, children)
        })
    }

    fn parent(&mut self, level: u32, children: [u32; 4]) -> u32 {
        let Tables { lines, small, .. } = &mut self.tables;
        match children {
            [0, 0, 0, 0] => 0,
            _ if self.one_to_one => lines.add(level, children),
            _ => *small.parents.entry(children).or_insert_with(|| lines.add(level, children)),
        }
    }
}
