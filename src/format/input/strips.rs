//! Rows of nodes that pair up into a tree, like the carries of a binary counter.
//!
//! A strip is one row of nodes of one level. Strips 2n and 2n+1 make strip n of the level above, so
//! each level has at most one strip waiting for its partner. Equal neighbours are stored once,
//! which is why a run of 10^12 cells costs a few nodes a level.

use std::ops::Range;

use super::{BATCH, Square};
use crate::Result;
use crate::store::{Id, Store};

/// One non-empty node, repeated over some columns.
pub(super) struct Span {
    columns: Range<u128>,
    node: Id,
}

/// Spans from left to right.
pub(super) type Strip = Vec<Span>;

/// Makes a strip from squares that are not yet in the store, given from left to right.
pub(super) struct StripBuilder<S> {
    strip: Strip,
    columns: Vec<Range<u128>>,
    squares: Vec<S>,
}

impl<S: Square> StripBuilder<S> {
    pub fn new() -> Self {
        Self { strip: Strip::new(), columns: Vec::new(), squares: Vec::new() }
    }

    pub fn push(&mut self, store: &mut Store, columns: Range<u128>, square: S) -> Result<()> {
        self.columns.push(columns);
        self.squares.push(square);
        if self.squares.len() == BATCH { self.flush(store) } else { Ok(()) }
    }

    pub fn finish(mut self, store: &mut Store) -> Result<Strip> {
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

#[derive(Default)]
pub(super) struct Strips {
    /// For each height above the leaves, the waiting strip and its row.
    waiting: Vec<Option<(u128, Strip)>>,
}

impl Strips {
    pub fn bytes(&self) -> usize {
        // A strip's parent is made while the strip is still there.
        2 * self.waiting.iter().flatten().map(|(_, strip)| size_of_val(&strip[..])).sum::<usize>()
    }

    /// Adds a strip below all earlier ones of its height.
    pub fn push(
        &mut self,
        store: &mut Store,
        height: usize,
        row: u128,
        strip: Strip,
    ) -> Result<()> {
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
            Some((above, upper)) => self.lift_alone(store, height, above, &upper)?,
            None => {}
        }
        self.waiting[height] = Some((row, strip));
        Ok(())
    }

    /// The root and its height above the leaves.
    pub fn finish(mut self, store: &mut Store) -> Result<(Id, u32)> {
        let mut height = 0;
        while height < self.waiting.len() {
            if let Some((row, strip)) = self.waiting[height].take() {
                let is_top = height + 1 == self.waiting.len();
                if let [only] = &strip[..]
                    && (is_top && row == 0 && only.columns == (0..1))
                {
                    return Ok((only.node, height as u32));
                }
                self.lift_alone(store, height, row, &strip)?;
            }
            height += 1;
        }
        Ok((Id::EMPTY, 0))
    }

    /// Takes up a level a strip whose partner is empty.
    fn lift_alone(
        &mut self,
        store: &mut Store,
        height: usize,
        row: u128,
        strip: &[Span],
    ) -> Result<()> {
        let joined =
            if row.is_multiple_of(2) { join(store, strip, &[]) } else { join(store, &[], strip) };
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
