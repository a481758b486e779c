//! Builds a tree from runs of live cells that arrive row by row, from the top.
//!
//! Only the rows of one leaf are ever held as cells: the [`Band`]. They become a strip, which is one row of
//! nodes of one level. Strips 2n and 2n+1 make strip n of the level above, like the carries of a
//! binary counter, so each level has at most one strip waiting for its partner. Equal neighbours
//! are stored once, which is why a run of 10^12 cells costs a few nodes a level.

use std::ops::Range;

use super::Tree;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, Op, StateLeaf};
use crate::limits::Reservation;
use crate::store::{Full, Id, Quad, Store, StoredLeaf, Writer};
use crate::{Point, Result};

/// Runs that start before this column and are no longer than a leaf are painted directly.
const NEAR: u128 = 1 << 18;

/// How many squares are worth adding together.
pub(crate) const BATCH: usize = 64;

pub(crate) struct TreeBuilder {
    /// One of the two bands is used, by the kind of the store.
    kind: LeafKind,
    band: Band,
    state_band: StateBand,
    strips: Strips,
    y: u128,
    cells_painted: u64,
    memory: Reservation,
}

impl TreeBuilder {
    /// An empty builder, which counts against the budget of `store`.
    pub fn new(store: &Store) -> Self {
        let (band, state_band, strips) = Default::default();
        Self {
            kind: store.kind(),
            band,
            state_band,
            strips,
            y: 0,
            cells_painted: 0,
            memory: store.budget().charge(0),
        }
    }

    /// The current row.
    pub fn y(&self) -> u128 {
        self.y
    }

    /// Puts `length` cells of the current row in `state`, from column `x`, right of all earlier runs.
    #[inline]
    pub fn paint_state(&mut self, x: u128, length: u64, state: u8) {
        match self.kind {
            _ if state == 0 => {}
            LeafKind::Bits => self.paint(x, length),
            LeafKind::States => self.state_band.0[self.y as usize % StateLeaf::SIDE]
                .push((x..x + u128::from(length), state)),
        }
    }

    /// Brings `length` cells of a store of bits to life in the current row, from column `x`. Runs must
    /// not overlap.
    pub fn paint(&mut self, x: u128, length: u64) {
        let row = self.y % 32;
        if x >= NEAR || length > 32 {
            return self.band.ends.extend([x, x + u128::from(length)].map(|x| 32 * x + row));
        }
        self.band.widen(x as usize);
        self.band.paint_near(x as usize, row as usize, length as u32);
    }

    /// Paints runs, each a distance from column `left` and a length, in order from the left.
    #[inline]
    pub fn paint_all(&mut self, left: u128, runs: &[(u32, u32)]) {
        let Some(&(last, _)) = runs.last() else { return };
        if left + u128::from(last) >= NEAR {
            runs.iter().for_each(|&(x, length)| self.paint(left + u128::from(x), length.into()));
            return;
        }
        let row = self.y as usize % 32;
        self.band.widen(left as usize + last as usize);
        for &(x, length) in runs {
            match length {
                ..=32 => self.band.paint_near(left as usize + x as usize, row, length),
                _ => self.paint(left + u128::from(x), length.into()),
            }
        }
    }

    /// Paints one cell, and now and then checks the limits.
    pub fn paint_cell(&mut self, store: &Store, x: usize) -> Result<()> {
        self.paint(x as u128, 1);
        self.cells_painted += 1;
        if self.cells_painted.is_multiple_of(4096) { self.check_limits(store) } else { Ok(()) }
    }

    /// Moves down by `rows`.
    #[inline]
    pub fn move_down(&mut self, store: &mut Store, rows: u64) -> Result<()> {
        let y = self.y + u128::from(rows);
        if y >> self.kind.level() != self.y >> self.kind.level() {
            self.flush(store)?;
        }
        self.y = y;
        Ok(())
    }

    /// Fails if the work must stop, or has outgrown the budget. Painting runs cannot fail, so call
    /// this after every few thousand.
    pub fn check_limits(&mut self, store: &Store) -> Result<()> {
        store.interrupt.check()?;
        self.memory.resize(self.band.bytes() + self.state_band.bytes() + self.strips.bytes())
    }

    /// The tree of all that was painted, with its (0,0) at `corner`.
    pub fn finish(mut self, store: &mut Store, corner: Point) -> Result<Tree> {
        self.check_limits(store)?;
        self.flush(store)?;
        let (mut root, height) = self.strips.finish(store)?;
        let level = self.kind.level() + height;
        for _ in level..Tree::MIN_LEVEL {
            root = store.join([root, Id::EMPTY, Id::EMPTY, Id::EMPTY])?;
        }
        Ok(Tree { root, level: level.max(Tree::MIN_LEVEL), corner })
    }

    fn flush(&mut self, store: &mut Store) -> Result<()> {
        let leaves = match self.kind {
            LeafKind::Bits => self.band.take(store)?,
            LeafKind::States => self.state_band.take(store)?,
        };
        self.strips.push(store, 0, self.y >> self.kind.level(), leaves)
    }
}

/// Thirty-two rows of any width, on their way to becoming leaves.
///
/// Short runs near the left edge, which is nearly all of them, are painted straight into leaves.
/// Any other run is kept as its two ends. At the end one sweep from left to right flips a row at
/// each end, and between two ends every leaf is the same.
#[derive(Default)]
struct Band {
    near: Vec<Leaf>,
    /// 1 for each of the near leaves that may have been painted.
    touched: Vec<u8>,
    /// The ends of the other runs, as 32 * column + row.
    ends: Vec<u128>,
}

impl Band {
    /// Makes room for a short run that starts at `x`.
    #[inline]
    fn widen(&mut self, x: usize) {
        if x / 32 + 2 > self.near.len() {
            self.near.resize(x / 32 + 2, Leaf::EMPTY);
            self.touched.resize(x / 32 + 2, 0);
        }
    }

    #[inline]
    fn paint_near(&mut self, x: usize, row: usize, length: u32) {
        let (index, cells) = (x / 32, ((1u64 << length) - 1) << (x % 32));
        self.near[index].bit_rows_mut()[row] |= cells as u32;
        self.near[index + 1].bit_rows_mut()[row] |= (cells >> 32) as u32;
        self.touched[index..index + 2].fill(1);
    }

    /// The memory in use, and that the strip will take at most.
    fn bytes(&self) -> usize {
        let spans = self.near.len() + 2 * self.ends.len();
        size_of_val(&self.near[..]) + size_of_val(&self.ends[..]) + spans * size_of::<Span>()
    }

    /// The leaves painted so far, which leaves the band empty.
    fn take(&mut self, store: &mut Store) -> Result<Strip> {
        let column_of = |end: u128| end / (32 * 32);
        self.ends.sort_unstable();
        let mut ends = self.ends.drain(..).peekable();
        let mut touched = memchr::memchr_iter(1, &self.touched).map(|i| i as u128).peekable();
        let (mut strip, mut swept) = (StripBuilder::new(), 0);
        // The rows that a long run is passing through.
        let mut passing = Leaf::EMPTY;
        while let Some(column) =
            ends.peek().map(|&end| column_of(end)).into_iter().chain(touched.peek().copied()).min()
        {
            if column > swept && passing != Leaf::EMPTY {
                strip.push(store, swept..column, passing)?;
            }
            let mut leaf = passing;
            while let Some(end) = ends.next_if(|&end| column_of(end) == column) {
                let row = end as usize % 32;
                leaf.bit_rows_mut()[row] ^= u32::MAX << (end / 32 % 32);
                passing.bit_rows_mut()[row] ^= u32::MAX;
            }
            if touched.next_if_eq(&column).is_some() {
                let painted = std::mem::replace(&mut self.near[column as usize], Leaf::EMPTY);
                leaf = leaf.combine(&painted, Op::Union);
            }
            swept = column + 1;
            strip.push(store, column..swept, leaf)?;
        }
        self.touched.fill(0);
        strip.finish(store)
    }
}

/// The band for leaves with states: the runs of each row, from the left.
#[derive(Default)]
struct StateBand([Vec<(Range<u128>, u8)>; StateLeaf::SIDE]);

impl StateBand {
    /// The memory in use, and that the strip will take at most.
    fn bytes(&self) -> usize {
        let each = 2 * size_of::<(Range<u128>, u8)>() + 2 * size_of::<Span>();
        self.0.iter().map(Vec::len).sum::<usize>() * each
    }

    /// The leaves painted so far, which leaves the band empty.
    fn take(&mut self, store: &mut Store) -> Result<Strip> {
        const SIDE: u128 = StateLeaf::SIDE as u128;
        let (mut strip, mut left) = (StripBuilder::new(), 0);
        let mut rows = self.0.each_ref().map(Vec::as_slice);
        while rows.iter().any(|runs| !runs.is_empty()) {
            // The leaf repeats up to the first place where any row changes.
            let (mut leaf, mut change) = (StateLeaf::EMPTY, u128::MAX);
            for (cells, runs) in leaf.0.iter_mut().zip(&mut rows) {
                *runs = &runs[runs.iter().take_while(|(run, _)| run.end <= left).count()..];
                if let Some((run, _)) = runs.first() {
                    change = change.min(if run.start > left { run.start } else { run.end });
                }
                for (run, state) in runs.iter().take_while(|(run, _)| run.start < left + SIDE) {
                    let within = |x: u128| x.saturating_sub(left).min(SIDE) as usize;
                    cells[within(run.start)..within(run.end)].fill(*state);
                }
            }
            let end = (change / SIDE).max(left / SIDE + 1);
            strip.push(store, left / SIDE..end, leaf)?;
            left = end * SIDE;
        }
        self.0.iter_mut().for_each(Vec::clear);
        strip.finish(store)
    }
}

/// One non-empty node, repeated over some columns.
struct Span {
    columns: Range<u128>,
    node: Id,
}

/// Spans from left to right.
type Strip = Vec<Span>;

/// Makes a strip from squares that are not yet in the store, given from left to right.
struct StripBuilder<S> {
    strip: Strip,
    columns: Vec<Range<u128>>,
    squares: Vec<S>,
}

impl<S: Batched> StripBuilder<S> {
    fn new() -> Self {
        Self { strip: Strip::new(), columns: Vec::new(), squares: Vec::new() }
    }

    fn push(&mut self, store: &mut Store, columns: Range<u128>, square: S) -> Result<()> {
        self.columns.push(columns);
        self.squares.push(square);
        if self.squares.len() == BATCH { self.flush(store) } else { Ok(()) }
    }

    fn finish(mut self, store: &mut Store) -> Result<Strip> {
        self.flush(store)?;
        Ok(self.strip)
    }

    fn flush(&mut self, store: &mut Store) -> Result<()> {
        let mut ids = Vec::new();
        S::add_all(store, &self.squares, &mut ids)?;
        self.squares.clear();
        for (columns, node) in self.columns.drain(..).zip(ids) {
            match self.strip.last_mut() {
                Some(last) if last.node == node && last.columns.end == columns.start => {
                    last.columns.end = columns.end;
                }
                _ if node.is_empty() => {}
                _ => self.strip.push(Span { columns, node }),
            }
        }
        Ok(())
    }
}

/// The strips that wait for their partners.
#[derive(Default)]
struct Strips {
    /// For each height above the leaves, the waiting strip and its row.
    waiting: Vec<Option<(u128, Strip)>>,
}

impl Strips {
    fn bytes(&self) -> usize {
        // A strip's parent is made while the strip is still there.
        2 * self.waiting.iter().flatten().map(|(_, strip)| size_of_val(&strip[..])).sum::<usize>()
    }

    /// Adds a strip below all earlier ones of its height.
    fn push(&mut self, store: &mut Store, height: usize, row: u128, strip: Strip) -> Result<()> {
        if strip.is_empty() {
            return Ok(());
        }
        if height == self.waiting.len() {
            self.waiting.push(None);
        }
        match self.waiting[height].take() {
            Some((above, upper)) if above / 2 == row / 2 => {
                let joined = join(store, &upper, &strip)?;
                return self.push(store, height + 1, row / 2, joined);
            }
            Some(alone) => self.lift(store, height, alone)?,
            None => {}
        }
        self.waiting[height] = Some((row, strip));
        Ok(())
    }

    /// The root and its height above the leaves.
    fn finish(mut self, store: &mut Store) -> Result<(Id, u32)> {
        let mut height = 0;
        while height < self.waiting.len() {
            if let Some((row, strip)) = self.waiting[height].take() {
                let is_top = height + 1 == self.waiting.len();
                if let [only] = &strip[..]
                    && (is_top && row == 0 && only.columns == (0..1))
                {
                    return Ok((only.node, height as u32));
                }
                self.lift(store, height, (row, strip))?;
            }
            height += 1;
        }
        Ok((Id::EMPTY, 0))
    }

    /// Takes up a level a strip whose partner is empty.
    fn lift(&mut self, store: &mut Store, height: usize, alone: (u128, Strip)) -> Result<()> {
        let (row, strip) = &alone;
        let joined = if row % 2 == 0 { join(store, strip, &[]) } else { join(store, &[], strip) };
        self.push(store, height + 1, row / 2, joined?)
    }
}

/// The strip of the level above whose nodes have `upper` and `lower` as their halves.
fn join(store: &mut Store, mut upper: &[Span], mut lower: &[Span]) -> Result<Strip> {
    let (mut joined, mut column) = (StripBuilder::new(), 0);
    loop {
        let (nw, upper_end) = node_at(&mut upper, 2 * column);
        let (sw, lower_end) = node_at(&mut lower, 2 * column);
        if upper.is_empty() && lower.is_empty() {
            return joined.finish(store);
        }
        let (ne, _) = node_at(&mut upper, 2 * column + 1);
        let (se, _) = node_at(&mut lower, 2 * column + 1);
        let end = (upper_end.min(lower_end) / 2).max(column + 1);
        joined.push(store, column..end, [nw, ne, sw, se])?;
        column = end;
    }
}

/// The node at `column`, and the column where the strip next changes. Drops the spans before it.
fn node_at(strip: &mut &[Span], column: u128) -> (Id, u128) {
    while let [first, rest @ ..] = *strip {
        match &first.columns {
            columns if column < columns.start => return (Id::EMPTY, columns.start),
            columns if column < columns.end => return (first.node, columns.end),
            _ => *strip = rest,
        }
    }
    (Id::EMPTY, u128::MAX)
}

/// A leaf's cells or a node's children, added to the store many at a time so that their cache
/// misses overlap.
pub(crate) trait Batched: Sized {
    fn try_add(writer: &mut Writer, squares: &[Self], ids: &mut Vec<Id>) -> Result<(), Full>;

    /// Replaces the contents of `ids` by the id of each square.
    fn add_all(store: &mut Store, squares: &[Self], ids: &mut Vec<Id>) -> Result<()> {
        loop {
            ids.clear();
            if Self::try_add(&mut store.writer(), squares, ids).is_ok() {
                return Ok(());
            }
            store.grow()?;
        }
    }
}

impl<L: StoredLeaf> Batched for L {
    fn try_add(writer: &mut Writer, leaves: &[Self], ids: &mut Vec<Id>) -> Result<(), Full> {
        writer.add_leaves(leaves, ids)
    }
}

impl Batched for Quad {
    fn try_add(writer: &mut Writer, quads: &[Self], ids: &mut Vec<Id>) -> Result<(), Full> {
        writer.join_all(quads, ids)
    }
}
