//! The pieces whose cells touch: a flood fill over the leaves, in machine words within each.

use std::collections::BTreeMap;

use num_bigint::BigInt;

use crate::leaf::{AnyLeaf, Leaf, with_leaf};
use crate::store::Id;
use crate::{Error, Grid, Limits, Pattern, Point, Reservation, Result};

/// A cell in the piece that it is part of, which may be the only one.
const BYTES_FOR_A_CELL: u64 = 48;

impl Pattern {
    /// The pieces in which cells touch by a side or a corner, also across the joined edges of `grid`.
    /// They come in the reading order of their first cells, each where it lies.
    ///
    /// This visits every cell, so a pattern with more than fit the limits is refused at once.
    ///
    /// ```
    /// use lifejump::{Grid, Pattern};
    ///
    /// let row: Pattern = "2obo!".parse()?;
    /// assert_eq!(row.components(&Grid::plane())?.count(), 2);
    /// assert_eq!(row.components(&Grid::torus(4, 3)?)?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn components(
        &self,
        grid: &Grid,
    ) -> Result<impl Iterator<Item = Result<Pattern>> + use<'_>> {
        let mut fill = Fill::new(self, grid.clone())?;
        let mut starts = fill.rows_in_order().into_iter().peekable();
        Ok(std::iter::from_fn(move || {
            loop {
                let &(place, y) = starts.peek()?;
                match fill.places[place as usize].left[usize::from(y)] {
                    0 => _ = starts.next(),
                    row => return Some(fill.piece_at((place, row.trailing_zeros() as u8, y))),
                }
            }
        }))
    }
}

/// A leaf where it lies.
struct Place {
    corner: Point,
    leaf: Id,
    /// Its live cells that are in no piece yet, a row to a word.
    left: [u32; Leaf::SIDE],
    /// Whether no edge of the grid runs through it.
    is_whole: bool,
}

/// The number of a place, and a column and a row within it.
type Cell = (u32, u8, u8);

struct Fill<'a> {
    pattern: &'a Pattern,
    grid: Grid,
    /// A place is 2^`level` cells across.
    level: u32,
    places: Vec<Place>,
    /// The number of each place, by its row and column.
    numbers: BTreeMap<(BigInt, BigInt), u32>,
    limits: Limits,
    _memory: Reservation,
}

impl<'a> Fill<'a> {
    fn new(pattern: &'a Pattern, grid: Grid) -> Result<Self> {
        let (limits, Pattern { store, tree, .. }) = (pattern.limits(), pattern);
        let level = store.leaf_level();
        // That keeps the number of places within 32 bits too.
        let for_cells = u32::try_from(pattern.population())
            .ok()
            .and_then(|cells| usize::try_from(u64::from(cells) * BYTES_FOR_A_CELL).ok())
            .ok_or(Error::OutOfMemory { needed: u64::from(u32::MAX) * BYTES_FOR_A_CELL })?;
        let (mut memory, mut bytes) = (limits.reserve(for_cells)?, for_cells);
        let (mut places, mut numbers) = (Vec::new(), BTreeMap::new());
        for (corner, leaf) in tree.leaves(store) {
            limits.check()?;
            let offset = &corner - &tree.corner;
            let digits = [&corner, &offset].map(|it| (it.x.bits() + it.y.bits()) as usize / 8);
            // It is in the list, which may be half empty, in the map, and in the order of the rows.
            bytes +=
                2 * size_of::<Place>() + 3 * Point::BYTES + (8 << level) + digits[0] + digits[1];
            memory.resize(bytes)?;
            let mut left = [0; Leaf::SIDE];
            with_leaf!(store.kind(), L => for (x, y, _) in store.leaf_as::<L>(leaf).cells() {
                left[y as usize] |= 1 << x;
            });
            let last = &corner + &Point::new((1 << level) - 1, (1 << level) - 1);
            let is_whole = [&corner, &last].iter().all(|&it| grid.locate(it).as_ref() == Some(it));
            numbers.insert((offset.y >> level, offset.x >> level), places.len() as u32);
            places.push(Place { corner, leaf, left, is_whole });
        }
        Ok(Self { pattern, grid, level, places, numbers, limits, _memory: memory })
    }

    /// Each row of each place, in reading order.
    fn rows_in_order(&self) -> Vec<(u32, u8)> {
        let mut rows = Vec::with_capacity(self.places.len() << self.level);
        for band in Vec::from_iter(&self.numbers).chunk_by(|(a, _), (b, _)| a.0 == b.0) {
            for y in 0..1 << self.level {
                rows.extend(band.iter().map(|&(_, &place)| (place, y)));
            }
        }
        rows
    }

    fn piece_at(&mut self, start: Cell) -> Result<Pattern> {
        let (mut cells, mut done) = (Vec::from_iter(self.take(start)), 0);
        while let Some(&cell) = cells.get(done) {
            if done % 1024 == 0 {
                self.limits.check()?;
            }
            for offset in Grid::OFFSETS {
                cells.extend(self.neighbour(cell, offset).and_then(|it| self.take(it)));
            }
            done += 1;
        }
        let store = &self.pattern.store;
        let with_state = |(place, x, y): Cell| {
            let Place { corner, leaf, .. } = &self.places[place as usize];
            let state =
                with_leaf!(store.kind(), L => store.leaf_as::<L>(*leaf).state(x.into(), y.into()));
            (Point::new(&corner.x + x, &corner.y + y), state)
        };
        Pattern::from_states_within(cells.into_iter().map(with_state), &self.limits)
    }

    /// Gives `cell` to a piece, if it lives and is in none yet.
    fn take(&mut self, cell @ (place, x, y): Cell) -> Option<Cell> {
        let row = &mut self.places[place as usize].left[usize::from(y)];
        (std::mem::replace(row, *row & !(1 << x)) != *row).then_some(cell)
    }

    /// The cell at this offset, if any place holds it.
    fn neighbour(&self, (place, x, y): Cell, (dx, dy): (i32, i32)) -> Option<Cell> {
        let Place { corner, is_whole, .. } = &self.places[place as usize];
        let (x, y) = (i32::from(x) + dx, i32::from(y) + dy);
        if *is_whole && (x | y) >> self.level == 0 {
            return Some((place, x as u8, y as u8));
        }
        let cell = self.grid.locate(&Point::new(&corner.x + x, &corner.y + y))?;
        let offset = &cell - &self.pattern.tree.corner;
        let &place = self.numbers.get(&(offset.y >> self.level, offset.x >> self.level))?;
        let within = &cell - &self.places[place as usize].corner;
        Some((place, within.x.try_into().ok()?, within.y.try_into().ok()?))
    }
}
