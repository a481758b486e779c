//! Cutting the same cells into leaves of another side.
//!
//! Measure each level in units of a leaf's cell, doubled once for each level above the leaves. At every
//! level an old square is then `from` units wide, and a new one `to`. So a new square lies over at most
//! 3x3 old ones of its own level, at one of a few offsets, and those decide its cells.

use crate::Result;
use crate::leaf::Leaf;
use crate::pattern::memo::Memo;
use crate::store::{Id, Store, ensure_stack};

/// The old squares under a new one, row by row, and how far it starts into the first.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Overlap {
    squares: [[Id; 3]; 3],
    offset: [u8; 2],
}

struct Recut<'a> {
    source: &'a Store,
    target: &'a mut Store,
    from: usize,
    to: usize,
    built: Memo<Overlap, Id>,
    /// How many more squares may be made.
    allowance: u64,
}

/// The square `root` of `source`, whose leaves are `from` cells wide, as one of `target` with the same
/// corner and leaves of `to`. That has one level more, and comes with the number of squares that were cut.
/// `None` if they would be more than `most`.
pub(super) fn recut(
    (source, from): (&Store, u32),
    (target, to): (&mut Store, u32),
    (root, level): (Id, u32),
    most: u64,
) -> Result<(Option<Id>, u64)> {
    let (from, to, built) = (from as usize, to as usize, Memo::new(target));
    let mut recut = Recut { source, target, from, to, built, allowance: most };
    let child = |x, y| if (x, y) == (0, 0) { root } else { Id::EMPTY };
    let root = recut.of_quarters(child, [0; 2], level)?;
    Ok((root, most - recut.allowance))
}

impl Recut<'_> {
    /// The new square at `offset` in a grid of old squares of `level`, which is that of its quarters.
    fn of_quarters(
        &mut self,
        old: impl Fn(usize, usize) -> Id,
        offset: [u8; 2],
        level: u32,
    ) -> Result<Option<Id>> {
        let mut quarters = [Id::EMPTY; 4];
        for (at, quarter) in quarters.iter_mut().enumerate() {
            let [x, y] = [(offset[0], at % 2), (offset[1], at / 2)]
                .map(|(offset, half)| 2 * usize::from(offset) + half * self.to);
            let mut part = Overlap {
                squares: [[Id::EMPTY; 3]; 3],
                offset: [x, y].map(|it| (it % self.from) as u8),
            };
            let covered = |start: usize| start / self.from..(start + self.to).div_ceil(self.from);
            for (squares, row) in part.squares.iter_mut().zip(covered(y)) {
                squares
                    .iter_mut()
                    .zip(covered(x))
                    .for_each(|(square, column)| *square = old(column, row));
            }
            let Some(square) = self.square(part, level)? else { return Ok(None) };
            *quarter = square;
        }
        self.target.join(quarters).map(Some)
    }

    fn square(&mut self, overlap: Overlap, level: u32) -> Result<Option<Id>> {
        if overlap.squares == [[Id::EMPTY; 3]; 3] {
            return Ok(Some(Id::EMPTY));
        }
        let known = self.built.get(&overlap);
        if known.is_some() || self.allowance == 0 {
            return Ok(known);
        }
        self.allowance -= 1;
        let square = if level == Leaf::LEVEL {
            Some(self.target.add_leaf(&self.leaf(overlap))?)
        } else {
            let children =
                overlap.squares.map(|row| row.map(|square| self.source.children(square)));
            let child = |x: usize, y: usize| children[y / 2][x / 2][x % 2 + 2 * (y % 2)];
            ensure_stack(|| self.of_quarters(child, overlap.offset, level - 1))?
        };
        square.map(|square| self.built.insert(overlap, square)).transpose()
    }

    fn leaf(&self, Overlap { squares, offset: [left, top] }: Overlap) -> Leaf {
        let (mut leaf, leaves) =
            (Leaf::EMPTY, squares.map(|row| row.map(|leaf| self.source.leaf(leaf))));
        let rows = leaves.iter().flat_map(|across| {
            (0..self.from).map(move |y| {
                across
                    .iter()
                    .rfold(0, |row, leaf| row << self.from | u128::from(leaf.bit_rows()[y]))
            })
        });
        for (cut, row) in leaf.bit_rows_mut()[..self.to].iter_mut().zip(rows.skip(top.into())) {
            *cut = (row >> left) as u32 & u32::MAX >> (Leaf::SIDE - self.to);
        }
        leaf
    }
}
