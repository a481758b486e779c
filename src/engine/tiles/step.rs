//! One generation of the tiles that are awake, and their summaries, on the kernel's vectors.

use super::plane::{HEIGHT, INTERIOR, Summary, TOP, TiledPlane, UNLINKED, WIDTH};
use crate::error::Result;
use crate::kernel::any_rule::{Circuit, RowBatch};
use crate::kernel::{BaseCase, Block, Job, Vector, Words, life, occupied_rows, vectors_over};

/// The tiles whose rows go through a circuit together.
const TILES_AT_ONCE: usize = 16;

/// From a tile's first row on, the bits that are its own cells.
static OWN_CELLS: Block = {
    let (mut own, mut y) = (Block::EMPTY, 0);
    while y < HEIGHT as usize {
        (own.0[y], y) = (INTERIOR, y + 1);
    }
    own
};

/// What a generation took, for comparing the engines.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub tiles: u64,
    pub rows: u64,
}

impl TiledPlane {
    /// Advances a generation at a time, for as long as `goes_on` says after each, and any tile is awake.
    /// After an error the cells are those of the last that it was told of, and cannot be advanced.
    pub fn step_while(
        &mut self,
        base_case: &BaseCase,
        goes_on: impl FnMut(Work) -> bool,
    ) -> Result<()> {
        base_case.kernel().run(Steps { tiles: self, base_case, goes_on })
    }

    /// Passes on the cells of a tile that has just been filled, as if they were all new.
    pub(super) fn publish(&mut self, tile: usize) -> Result<()> {
        let mut changes = Block::EMPTY;
        let cells = self.tiles[tile].cells[self.now].0[TOP..].iter().zip(&OWN_CELLS.0);
        changes.0.iter_mut().zip(cells).for_each(|(change, (row, own))| *change = row & own);
        let rows = occupied_rows::<Words<2>>(&changes.0, u64::MAX);
        self.spread::<Words<2>>(tile, self.now, &changes, [rows; 2], u64::MAX)
    }

    /// Given the `changes` in some `rows` of a tile's `block`, which all lie in `columns`, makes them
    /// in the neighbours' ghosts too, and wakes whatever they touch for the generation after.
    /// `changes` holds only the vectors over the `computed` rows.
    #[inline(always)]
    fn spread<V: Vector>(
        &mut self,
        tile: usize,
        block: usize,
        changes: &Block,
        [rows, computed]: [u64; 2],
        columns: u64,
    ) -> Result<()> {
        if rows == 0 {
            return Ok(());
        }
        self.summaries[block][tile] = None;
        self.wake(tile, 1 - block, around(rows));
        for dx in [-1, 1] {
            if as_ghosts(columns, dx) != 0 {
                let neighbour = self.neighbour(tile, dx, 0)?;
                let (ghosts, mut touched) = (&mut self.tiles[neighbour].cells[block].0[TOP..], 0);
                for y in vectors_over::<V>(computed) {
                    let change = V::load(&changes.0[y..]);
                    let edge = if dx < 0 { change.shl::<62>() } else { change.shr::<62>() };
                    let edge = edge & V::splat(!INTERIOR);
                    (V::load(&ghosts[y..]) ^ edge).store(&mut ghosts[y..]);
                    touched |= u64::from(edge.occupied()) << y;
                }
                self.wake(neighbour, 1 - block, around(touched));
            }
        }
        const LAST: usize = HEIGHT as usize - 1;
        for (dy, row, ghost_row) in [(-1, 0, TOP + LAST + 1), (1, LAST, TOP - 1)] {
            if rows >> row & 1 == 1 {
                for dx in [-1, 0, 1] {
                    let change = as_ghosts(changes.0[row], dx);
                    if change != 0 {
                        let neighbour = self.neighbour(tile, dx, dy)?;
                        self.tiles[neighbour].cells[block].0[ghost_row] ^= change;
                        self.wake(neighbour, 1 - block, 1 << (LAST - row));
                    }
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn wake(&mut self, tile: usize, block: usize, rows: u64) {
        let pending = &mut self.tiles[tile].pending[block];
        if *pending == 0 && rows != 0 {
            self.awake[block].push(tile as u32);
        }
        *pending |= rows;
    }

    #[inline(always)]
    fn neighbour(&mut self, tile: usize, dx: i64, dy: i64) -> Result<usize> {
        let link = (4 + dx + 3 * dy) as usize;
        if self.tiles[tile].neighbours[link] == UNLINKED {
            let (x, y) = self.tiles[tile].position;
            self.tiles[tile].neighbours[link] = self.tile_at((x + dx, y + dy))? as u32;
        }
        Ok(self.tiles[tile].neighbours[link] as usize)
    }
}

/// These rows, and those next to them.
#[inline(always)]
fn around(rows: u64) -> u64 {
    rows << 1 | rows | rows >> 1
}

/// Cells of a row, as the tile `dx` to the right has them in its ghosts.
#[inline(always)]
fn as_ghosts(row: u64, dx: i64) -> u64 {
    match dx {
        ..0 => row << WIDTH & !INTERIOR,
        0 => row,
        _ => row >> WIDTH & !INTERIOR,
    }
}

/// The rows above, at and below the vector that starts at row `y` of a tile.
#[inline(always)]
fn rows_around<V: Vector>(block: &Block, y: usize) -> [V; 3] {
    let rows = &block.0[TOP + y - 1..][..V::LANES + 2];
    [V::load(rows), V::load(&rows[1..]), V::load(&rows[2..])]
}

struct Steps<'a, F> {
    tiles: &'a mut TiledPlane,
    base_case: &'a BaseCase,
    goes_on: F,
}

impl<F: FnMut(Work) -> bool> Job for Steps<'_, F> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<()> {
        let Self { tiles, base_case, mut goes_on } = self;
        let (mut batch, mut changes) = (std::mem::take(&mut tiles.batch), Block::EMPTY);
        while !tiles.is_asleep() {
            if tiles.tiles.len() >= tiles.sweep_at {
                tiles.sweep();
            }
            let circuit = base_case.circuits().map(|circuits| &circuits[tiles.now]);
            if !goes_on(tiles.generation::<V>(circuit, &mut batch, &mut changes)?) {
                break;
            }
        }
        tiles.batch = batch;
        Ok(())
    }
}

impl TiledPlane {
    /// Life has no `circuit`. `batch` and `changes` are room to work in.
    #[inline(always)]
    fn generation<V: Vector>(
        &mut self,
        circuit: Option<&Circuit>,
        batch: &mut RowBatch,
        changes: &mut Block,
    ) -> Result<Work> {
        let (now, next) = (self.now, 1 - self.now);
        let mut awake = std::mem::take(&mut self.awake[next]);
        let mut work = Work { tiles: awake.len() as u64, rows: 0 };
        for some in awake.chunks(TILES_AT_ONCE) {
            let mut computed: &[u64] = &[];
            if let Some(circuit) = circuit {
                for tile in some.iter().map(|&index| &self.tiles[index as usize]) {
                    for y in vectors_over::<V>(tile.pending[next]) {
                        batch.push::<V>(rows_around(&tile.cells[now], y), circuit);
                    }
                }
                computed = batch.finish::<V>(circuit);
            }
            let mut taken = 0;
            for &index in some {
                let tile = &mut *self.tiles[index as usize];
                let [before, after] =
                    tile.cells.get_disjoint_mut([now, next]).expect("they differ");
                let (mut rows, mut columns) = (0, V::splat(0));
                let pending = std::mem::take(&mut tile.pending[next]);
                for y in vectors_over::<V>(pending) {
                    let cells = if circuit.is_some() {
                        V::load(&computed[taken..])
                    } else {
                        let [above, row, below] = rows_around(before, y);
                        life::next::<V>(above, row, below)
                    };
                    taken += V::LANES;
                    let old = V::load(&after.0[TOP + y..]);
                    let change = (cells ^ old) & V::load(&OWN_CELLS.0[y..]);
                    (old ^ change).store(&mut after.0[TOP + y..]);
                    change.store(&mut changes.0[y..]);
                    rows |= u64::from(change.occupied()) << y;
                    columns = columns | change;
                }
                let edge =
                    |column: u64| if (columns & V::splat(column)).is_zero() { 0 } else { column };
                self.spread::<V>(
                    index as usize,
                    next,
                    changes,
                    [rows, pending],
                    edge(2) | edge(1 << WIDTH),
                )?;
            }
            work.rows += taken as u64;
        }
        awake.clear();
        (self.awake[next], self.now) = (awake, next);
        Ok(work)
    }
}

/// Gives the summary of all the tiles together.
pub(super) struct Measure<'a>(pub &'a mut TiledPlane);

impl Job for Measure<'_> {
    type Output = Summary;

    #[inline(always)]
    fn run<V: Vector>(self) -> Summary {
        let TiledPlane { tiles, summaries, now, .. } = self.0;
        let mut total = Summary::EMPTY;
        for (summary, tile) in summaries[*now].iter_mut().zip(tiles) {
            let Summary { population, extremes: [left, top, right, bottom] } = match summary {
                Some(known) => *known,
                None => *summary.insert(summarise::<V>(&tile.cells[*now], tile.position)),
            };
            let [l, t, r, b] = total.extremes;
            total.extremes = [l.min(left), t.min(top), r.max(right), b.max(bottom)];
            total.population += population;
        }
        total
    }
}

#[inline(always)]
fn summarise<V: Vector>(block: &Block, (x, y): (i64, i64)) -> Summary {
    let rows = occupied_rows::<V>(&block.0[TOP..], INTERIOR);
    if rows == 0 {
        return Summary::EMPTY;
    }
    let (first, last) = (rows.trailing_zeros() as usize, rows.ilog2() as usize);
    let (mut population, mut columns) = (0, 0);
    for row in &block.0[TOP + first..=TOP + last] {
        population += u64::from((row & INTERIOR).count_ones());
        columns |= row & INTERIOR;
    }
    let (x, y) = (x * WIDTH - 1, y * HEIGHT);
    let (left, right) = (x + i64::from(columns.trailing_zeros()), x + i64::from(columns.ilog2()));
    Summary { population, extremes: [left, y + first as i64, right, y + last as i64] }
}
