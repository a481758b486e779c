//! The cells of the plane, held in tiles of 62 by 64, a row to a word. The two spare bits of a row, and a row
//! above and below, are *ghosts*: copies of the neighbours' edges. So a tile is stepped without a
//! look at any other, and afterwards passes on what changed along its own edges.
//!
//! A tile has one block for even generations and one for odd ones, and each generation overwrites
//! the one two before it. A row whose surroundings are as they were then will be as it was, so it is
//! not computed at all. Still lifes and blinkers, which is most of any ash, thus cost nothing.

use ahash::AHashMap;
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::kernel::any_rule::RowBatch;
use crate::kernel::{BaseCase, Block};
use crate::leaf::Leaf;
use crate::limits::{Interrupt, Reservation};
use crate::pattern::Tree;
use crate::store::Store;

pub(super) const WIDTH: i64 = 62;
pub(super) const HEIGHT: i64 = 64;
/// The bits of a row that are the tile's own cells.
pub(super) const INTERIOR: u64 = u64::MAX >> 2 << 1;
/// Where in a block the tile's first row is. This aligns the vectors, with a ghost row before them.
pub(super) const TOP: usize = 8;

/// A tile, its entries in the lists, and its part of the tree that the tiles are turned back into.
const BYTES_PER_TILE: usize = size_of::<Tile>() + 256;
const TREE_BYTES_PER_TILE: usize = 1024;

/// Tiles are counted in machine words, which leaves room for a pattern of this level to grow.
pub(super) const MAX_LEVEL: u32 = usize::BITS - 4;

/// With fewer tiles than this, the empty ones are not worth dropping.
const FIRST_SWEEP: usize = 32;

pub(super) const UNLINKED: u32 = u32::MAX;

pub(super) struct Tile {
    /// The cells at even generations, and at odd ones.
    pub cells: [Block; 2],
    /// For each of the two blocks, the rows to compute when it is next written.
    pub pending: [u64; 2],
    /// The tiles around it, row by row, as far as they have been needed.
    pub neighbours: [u32; 9],
    pub position: (i64, i64),
}

/// The population of a block, and its extremes: left, top, right, bottom.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub population: u64,
    pub extremes: [i64; 4],
}

impl Summary {
    pub const EMPTY: Self =
        Self { population: 0, extremes: [i64::MAX, i64::MAX, i64::MIN, i64::MIN] };
}

/// A pattern as tiles.
pub(super) struct TiledPlane {
    /// Boxed, so that the list can grow without being held twice.
    #[expect(clippy::vec_box)]
    pub tiles: Vec<Box<Tile>>,
    pub by_position: AHashMap<(i64, i64), u32>,
    /// For each of the two blocks, the tiles that have pending rows.
    pub awake: [Vec<u32>; 2],
    /// For each of the two blocks, each tile's summary if it has not changed since.
    pub summaries: [Vec<Option<Summary>>; 2],
    /// The parity of the generation, and so the block that holds it.
    pub now: usize,
    /// The top-left cell of tile (0,0).
    origin: Point,
    /// At this many tiles, the empty ones are dropped.
    pub sweep_at: usize,
    memory: Reservation,
    pub batch: RowBatch,
}

impl TiledPlane {
    /// The cells of `tree`, at an odd or an even generation.
    pub fn from_tree(store: &Store, tree: &Tree, odd: bool, interrupt: &Interrupt) -> Result<Self> {
        if tree.level > MAX_LEVEL {
            let limit = format!("2^{} cells across for the tile engine", MAX_LEVEL - 1);
            return Err(Error::too_large("the pattern", limit));
        }
        let mut tiles = Self {
            tiles: Vec::new(),
            by_position: AHashMap::new(),
            awake: Default::default(),
            summaries: Default::default(),
            now: odd.into(),
            origin: tree.corner.clone(),
            sweep_at: FIRST_SWEEP,
            memory: store.budget().charge(0),
            batch: RowBatch::default(),
        };
        // A small tree may stand for as many tiles as the memory holds.
        let mut leaves = 0u64;
        tree.try_for_each_leaf(store, |x, y, leaf: &Leaf| {
            leaves += 1;
            if leaves.is_multiple_of(1 << 12) {
                interrupt.check()?;
            }
            tiles.add_leaf(x as i64, y as i64, leaf)
        })?;
        for tile in 0..tiles.tiles.len() {
            tiles.publish(tile)?;
        }
        // No generation came before these cells, so the one after next cannot be guessed either.
        let (now, next) = (tiles.now, 1 - tiles.now);
        tiles.tiles.iter_mut().for_each(|tile| tile.pending[now] = tile.pending[next]);
        tiles.awake[now] = tiles.awake[next].clone();
        Ok(tiles)
    }

    fn add_leaf(&mut self, x: i64, y: i64, leaf: &Leaf) -> Result<()> {
        for column in x / WIDTH..=(x + Leaf::SIDE as i64 - 1) / WIDTH {
            let placed = |&row: &u32| shifted(row.into(), x - column * WIDTH + 1) & INTERIOR;
            if leaf.bit_rows().iter().any(|row| placed(row) != 0) {
                let tile = self.tile_at((column, y / HEIGHT))?;
                let rows = &mut self.tiles[tile].cells[self.now].0[TOP + (y % HEIGHT) as usize..];
                rows.iter_mut().zip(leaf.bit_rows()).for_each(|(row, cells)| *row |= placed(cells));
            }
        }
        Ok(())
    }

    /// The tile at `position`, which is made if there is none.
    pub fn tile_at(&mut self, position: (i64, i64)) -> Result<usize> {
        if let Some(&tile) = self.by_position.get(&position) {
            return Ok(tile as usize);
        }
        let tile = self.tiles.len();
        self.memory.resize((tile + 1) * (BYTES_PER_TILE + TREE_BYTES_PER_TILE))?;
        let (cells, neighbours) = ([Block::EMPTY, Block::EMPTY], [UNLINKED; 9]);
        self.tiles.push(Box::new(Tile { cells, pending: [0; 2], neighbours, position }));
        self.summaries.iter_mut().for_each(|summaries| summaries.push(Some(Summary::EMPTY)));
        self.by_position.insert(position, tile as u32);
        Ok(tile)
    }

    /// Drops the tiles that ships have left behind.
    #[cold]
    pub fn sweep(&mut self) {
        let is_blank = |block: &Block| block.0.iter().fold(0, |all, row| all | row) == 0;
        self.tiles.retain(|tile| tile.pending != [0; 2] || !tile.cells.iter().all(is_blank));
        self.by_position.clear();
        for (index, tile) in (0..).zip(&mut self.tiles) {
            tile.neighbours = [UNLINKED; 9];
            self.by_position.insert(tile.position, index);
        }
        for block in 0..2 {
            let awake = (0..).zip(&self.tiles).filter(|(_, tile)| tile.pending[block] != 0);
            self.awake[block] = awake.map(|(index, _)| index).collect();
            self.summaries[block] = vec![None; self.tiles.len()];
        }
        self.memory.set(self.tiles.len() * (BYTES_PER_TILE + TREE_BYTES_PER_TILE));
        self.sweep_at = self.tiles.len() + self.tiles.len() / 2 + FIRST_SWEEP;
    }

    /// Whether every generation from now on is the one two before it.
    pub fn is_asleep(&self) -> bool {
        self.awake.iter().all(Vec::is_empty)
    }

    /// Advances tiles that are asleep by an odd or an even number of generations.
    pub fn skip(&mut self, odd: bool) {
        self.now ^= usize::from(odd);
    }

    pub fn len(&self) -> usize {
        self.tiles.len()
    }

    /// The population and the bounds. Only the tiles that have changed are looked at again.
    pub fn measure(&mut self, base_case: &BaseCase) -> (BigUint, Option<Rect>) {
        let Summary { population, extremes: [left, top, right, bottom] } =
            base_case.kernel().run(super::step::Measure(self));
        let bounds = (population > 0).then(|| {
            let (x, y) = (&self.origin.x + left, &self.origin.y + top);
            Rect {
                x,
                y,
                width: (right.abs_diff(left) + 1).into(),
                height: (bottom.abs_diff(top) + 1).into(),
            }
        });
        (population.into(), bounds)
    }

    /// The cells as a tree whose squares line up with those of the tree that they came from. With a
    /// `rect`, only the tiles that meet it are taken.
    pub fn build_tree(&mut self, store: &mut Store, rect: Option<&Rect>) -> Result<Tree> {
        const SIDE: i64 = Leaf::SIDE as i64;
        self.memory.set(self.len() * BYTES_PER_TILE);
        let mut pieces = Vec::new();
        let span = |from: BigInt, to: BigInt, origin: &BigInt| {
            [from, to].map(|at| {
                (at - origin).clamp(i64::MIN.into(), i64::MAX.into()).to_i64().unwrap_or(0)
            })
        };
        let [[left_end, right_end], [top_end, bottom_end]] =
            rect.map_or([[i64::MIN, i64::MAX]; 2], |rect| {
                let (start, end) = (rect.corner(), rect.end());
                [span(start.x, end.x, &self.origin.x), span(start.y, end.y, &self.origin.y)]
            });
        for tile in &self.tiles {
            let (left, top) = (tile.position.0 * WIDTH, tile.position.1 * HEIGHT);
            if left + WIDTH <= left_end
                || left >= right_end
                || top + HEIGHT <= top_end
                || top >= bottom_end
            {
                continue;
            }
            let halves = tile.cells[self.now].0[TOP..][..HEIGHT as usize].chunks(Leaf::SIDE);
            for (y, rows) in (top..).step_by(Leaf::SIDE).zip(halves) {
                let columns = rows.iter().fold(0, |all, row| all | row) & INTERIOR;
                for x in (left.div_euclid(SIDE) * SIDE..left + WIDTH).step_by(Leaf::SIDE) {
                    if shifted(columns, left - 1 - x) as u32 != 0 {
                        pieces.push(((x, y), (rows, left - 1 - x)));
                    }
                }
            }
        }
        let tree = Tree::from_pieces(
            store,
            &pieces,
            |leaf: &mut Leaf, &(rows, shift): &(&[u64], i64)| {
                let cells = rows.iter().map(|row| shifted(row & INTERIOR, shift) as u32);
                leaf.bit_rows_mut().iter_mut().zip(cells).for_each(|(row, cells)| *row |= cells);
            },
        )?;
        Ok(tree.shifted(&self.origin))
    }
}

/// `row` moved to the right by `columns`, or to the left if they are negative.
#[inline]
fn shifted(row: u64, columns: i64) -> u64 {
    if columns >= 0 { row << columns } else { row >> -columns }
}
