//! Cells as a value: a [`Pattern`] is a set of live cells on the unbounded plane, with no notion
//! of time.
//!
//! It is a quadtree in which equal squares are one node, so it can hold far more cells than any
//! list. Every query and operation here works on that tree and handles each distinct node once:
//! the cost follows the nodes, not the cells. The work is done by [`Tree`], inside one store.
//! `Pattern` is the public face that owns a store and hides the node ids.

mod algebra;
mod bounds;
mod cells;
mod combine;
mod crop;
mod digest;
mod fold;
mod memo;
mod population;
mod realign;
mod repeat;
mod soup;
mod tally;
mod transform;
mod tree;

use std::fmt;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub(crate) use combine::Op;
pub use digest::Digest;
pub(crate) use tally::Tally;
pub(crate) use tree::Tree;

use crate::store::Store;
use crate::{Error, Point, Rect, Result};

/// A set of live cells on the unbounded plane. Coordinates and counts are exact at any size.
///
/// ```
/// use lifejump::{Pattern, Rect};
///
/// let glider = Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)])?;
/// let pair = (&glider | &glider.clone().shift((1000, 0)))?;
/// assert_eq!(pair.population(), 10u8.into());
/// assert_eq!(pair.bounds(), Some(Rect::new(0, 0, 1003, 3)));
/// assert_eq!(pair.crop(&Rect::new(0, 0, 10, 10))?, glider);
/// # Ok::<(), lifejump::Error>(())
/// ```
///
/// An operation whose result would pass the [memory limit](Self::set_memory_limit) fails with
/// [`Error::OutOfMemory`]. Cloning and `==` cannot fail, so they ignore the limit.
pub struct Pattern {
    pub(crate) store: Store,
    pub(crate) tree: Tree,
}

impl Pattern {
    /// The memory limit of a new pattern, in bytes: 4 GiB, or 1 GiB on a 32-bit machine.
    pub const DEFAULT_MEMORY_LIMIT: usize = 1 << if usize::BITS < 64 { 30 } else { 32 };

    /// No live cells.
    pub fn new() -> Self {
        Self { store: Store::new(Self::DEFAULT_MEMORY_LIMIT), tree: Tree::default() }
    }

    /// The pattern that `make` builds in a fresh store of `limit` bytes.
    pub(crate) fn build(
        limit: usize,
        make: impl FnOnce(&mut Store) -> Result<Tree>,
    ) -> Result<Self> {
        let mut store = Store::new(limit);
        let tree = make(&mut store)?;
        Ok(Self { store, tree })
    }

    /// The pattern in which these cells live. A cell may be named more than once.
    pub fn from_cells(cells: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        let mut cells = cells.into_iter().map(Into::into).fuse();
        let mut small = Vec::new();
        while let Some(cell) = cells.next() {
            let Some(pair) = cell.x.to_i64().zip(cell.y.to_i64()) else {
                let all = small.into_iter().map(Point::from).chain([cell]).chain(cells);
                let all: Vec<_> = all.collect();
                return Self::build(Self::DEFAULT_MEMORY_LIMIT, |s| Tree::from_points(s, &all));
            };
            small.push(pair);
        }
        Self::from_small_cells(&small)
    }

    pub(crate) fn from_small_cells(cells: &[(i64, i64)]) -> Result<Self> {
        Self::build(Self::DEFAULT_MEMORY_LIMIT, |store| Tree::from_small_cells(store, cells))
    }

    /// A random rectangle at the origin, in which each cell lives with probability `density`.
    ///
    /// The same arguments give the same cells on every machine and in every version. The area
    /// may be up to that of 65536 by 65536.
    pub fn soup(width: u64, height: u64, seed: u64, density: f64) -> Result<Self> {
        let size = (width, height);
        Self::build(Self::DEFAULT_MEMORY_LIMIT, |store| Tree::soup(store, size, seed, density))
    }

    /// Whether no cell lives.
    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    /// The number of live cells.
    pub fn population(&self) -> BigUint {
        self.tree.population(&self.store)
    }

    /// The number of live cells inside `rect`.
    pub fn population_in(&self, rect: &Rect) -> BigUint {
        self.tree.population_in(&self.store, rect)
    }

    /// The smallest rectangle around the live cells, or `None` if there are none.
    pub fn bounds(&self) -> Option<Rect> {
        self.tree.bounds(&self.store)
    }

    /// A fingerprint that depends only on the live cells and where they are.
    pub fn digest(&self) -> Digest {
        self.tree.digest(&self.store)
    }

    /// The digest after moving the corner of the bounds to the origin: no shift changes it.
    pub fn shape_digest(&self) -> Digest {
        let corner = self.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
        self.tree.shifted(&-&corner).digest(&self.store)
    }

    /// Whether the cell at `point` lives.
    pub fn get(&self, point: impl Into<Point>) -> bool {
        self.tree.get(&self.store, &point.into())
    }

    /// Makes the cell at `point` live or die. For many cells, [`Self::from_cells`] is quicker.
    pub fn set(&mut self, point: impl Into<Point>, alive: bool) -> Result<()> {
        let point = point.into();
        self.tree = match self.tree.set(&mut self.store, &point, alive) {
            Err(Error::OutOfMemory { .. }) => {
                // Every earlier change left the nodes that it replaced behind.
                self.store.keep_only(&mut [&mut self.tree.root]);
                self.tree.set(&mut self.store, &point, alive)?
            }
            result => result?,
        };
        Ok(())
    }

    /// The live cells, square by square: not in rows or columns.
    ///
    /// They are found as they are asked for, so taking a few from a huge pattern is cheap.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.tree.leaves(&self.store).flat_map(|(corner, leaf)| {
            cells::cells_of(leaf).map(move |(x, y)| Point::new(&corner.x + x, &corner.y + y))
        })
    }

    /// The live cells, unless a coordinate is too large or the list would pass the memory limit.
    pub(crate) fn small_cells(&self) -> Option<Vec<(i64, i64)>> {
        let count = self.population().to_usize()?;
        if count.checked_mul(size_of::<(i64, i64)>())? > self.store.limit() {
            return None;
        }
        let mut cells = Vec::new();
        cells.try_reserve_exact(count).ok()?;
        for (corner, leaf) in self.tree.leaves(&self.store) {
            let (left, top) = (corner.x.to_i128()?, corner.y.to_i128()?);
            let narrow = |start: i128, n: u32| i64::try_from(start.checked_add(n.into())?).ok();
            for (x, y) in cells::cells_of(leaf) {
                cells.push((narrow(left, x)?, narrow(top, y)?));
            }
        }
        Some(cells)
    }

    /// The same cells, each moved by `by`. This takes no time, whatever the distance.
    #[must_use]
    pub fn shift(mut self, by: impl Into<Point>) -> Self {
        self.tree = self.tree.shifted(&by.into());
        self
    }

    /// The bytes that the pattern's nodes take.
    pub fn memory(&self) -> usize {
        self.store.bytes()
    }

    /// The bytes that this pattern, and each pattern made from it, may take.
    pub fn memory_limit(&self) -> usize {
        self.store.limit()
    }

    /// Sets the [memory limit](Self::memory_limit), which also covers the working memory of an
    /// operation. It applies to growth from now on.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.store.set_limit(bytes);
    }
}

impl Default for Pattern {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Pattern {
    fn clone(&self) -> Self {
        let copy = Self::build(usize::MAX, |store| self.tree.import(store, &self.store));
        let mut copy = copy.expect("the system refused the memory to copy a pattern");
        copy.set_memory_limit(self.memory_limit());
        copy
    }
}

/// Two patterns are equal when the same cells live in the same places.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.same_cells_within(other, usize::MAX)
            .expect("the system refused the memory to compare two patterns")
    }
}

impl Eq for Pattern {}

impl fmt::Debug for Pattern {
    /// The population and bounds, and a picture if it is small.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const LARGEST_PICTURE: u8 = 64;
        let Some(bounds) = self.bounds() else { return f.write_str("Pattern(empty)") };
        write!(f, "Pattern({} cells in {bounds})", self.population())?;
        if let (Some(width @ ..=LARGEST_PICTURE), Some(height @ ..=LARGEST_PICTURE)) =
            (bounds.width.to_u8(), bounds.height.to_u8())
        {
            for y in 0..height {
                let cell = |x| if self.get((&bounds.x + x, &bounds.y + y)) { 'O' } else { '.' };
                write!(f, "\n{}", (0..width).map(cell).collect::<String>())?;
            }
        }
        Ok(())
    }
}
