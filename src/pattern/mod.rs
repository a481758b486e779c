//! Cells as a value: a [`Pattern`] is a set of live cells on the unbounded plane, with no notion
//! of time.
//!
//! It is a quadtree in which equal squares are one node, so it can hold far more cells than any
//! list. Every query and operation here works on that tree and handles each distinct node once:
//! the cost follows the nodes, not the cells. The work is done by [`Tree`], inside one store.
//! `Pattern` is the public face that owns a store and hides the node ids.

mod algebra;
mod array;
mod bounds;
pub(crate) mod builder;
mod cells;
mod combine;
mod crop;
mod diff;
mod digest;
mod fold;
mod hashsoup;
pub(crate) mod memo;
mod population;
pub(crate) mod realign;
mod repeat;
pub(crate) mod rows;
mod soup;
pub(crate) mod states;
mod transform;
mod tree;

use std::fmt;

use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub use diff::{Diff, UpTo};
pub use digest::Digest;
pub(crate) use population::PopulationCache;
pub(crate) use tree::{PinnedTree, Tree};

use crate::apgcode::Cell;
pub(crate) use crate::leaf::Op;
use crate::leaf::{AnyLeaf, LeafKind, with_leaf};
use crate::limits::{self, Interrupt, Limits};
use crate::store::Store;
use crate::{Point, Rect, Result};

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
/// An operation that makes a pattern keeps to the [limits](Self::set_limits) of its first operand.
/// `clone` and `==` have no way to fail, so they ignore the limits, and panic if the system
/// itself refuses memory; [`Self::try_clone`] and [`Self::same_cells`] give an error instead.
pub struct Pattern {
    pub(crate) store: Store,
    pub(crate) tree: Tree,
    /// Stops the work on patterns made from this one. The store's own is never raised, so that an
    /// engine that has been stopped can still put its last generation together.
    interrupt: Interrupt,
}

impl Pattern {
    /// The memory limit of a new pattern together with all that are made from it, in bytes: 4 GiB, or 1 GiB on a 32-bit machine.
    pub const DEFAULT_MEMORY_LIMIT: usize = limits::DEFAULT_MEMORY_LIMIT;

    /// What the population or the digest takes for each distinct square, while it is computed.
    pub(crate) const BYTES_TO_COUNT_A_SQUARE: usize = 21;

    /// No live cells.
    pub fn new() -> Self {
        let (store, tree) = (Store::new(&Limits::default(), LeafKind::Bits), Tree::default());
        Self { store, tree, interrupt: Interrupt::default() }
    }

    /// The pattern that `make` builds in a fresh store, which counts against `limits`.
    pub(crate) fn build(
        limits: &Limits,
        kind: LeafKind,
        make: impl FnOnce(&mut Store) -> Result<Tree>,
    ) -> Result<Self> {
        let mut store = Store::new(limits, kind);
        let tree = make(&mut store)?;
        Self::from_parts(store, tree)
    }

    /// The pattern of a finished tree, with the limits of its store.
    ///
    /// Counting has no way to fail, so a pattern that leaves no room to be counted is refused here.
    pub(crate) fn from_parts(mut store: Store, tree: Tree) -> Result<Self> {
        store.finish();
        if store.budget().available() < store.len() * Self::BYTES_TO_COUNT_A_SQUARE {
            return Err(store.budget().exceeded(0));
        }
        let interrupt = std::mem::take(&mut store.interrupt);
        Ok(Self { store, tree, interrupt })
    }

    /// Like `clone`, but within the limits.
    pub fn try_clone(&self) -> Result<Self> {
        self.copy_within(&self.limits())
    }

    /// A copy that counts against `limits` and is stopped by them, as are the patterns made from it.
    pub fn copy_within(&self, limits: &Limits) -> Result<Self> {
        Self::build(limits, self.store.kind(), |store| self.tree.import(store, &self.store))
    }

    /// The pattern in which these cells live. A cell may be named more than once.
    pub fn from_cells(cells: impl IntoIterator<Item = impl Into<Point>>) -> Result<Self> {
        Self::from_states(cells.into_iter().map(|cell| (cell, 1)))
    }

    /// A random rectangle at the origin, in which each cell lives with probability `density`.
    ///
    /// The same arguments give the same cells on every machine and in every version. The area
    /// may be up to that of 65536 by 65536.
    pub fn soup(width: u64, height: u64, seed: u64, density: f64) -> Result<Self> {
        Self::soup_within((width, height), seed, density, &Limits::default())
    }

    pub(crate) fn soup_within(
        size: (u64, u64),
        seed: u64,
        density: f64,
        limits: &Limits,
    ) -> Result<Self> {
        Self::build(limits, LeafKind::Bits, |store| Tree::soup(store, size, seed, density))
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

    /// A fingerprint that depends only on the live cells, their states and where they are.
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
        self.state(point) != 0
    }

    /// Makes the cell at `point` live or die. For many cells, [`Self::from_cells`] is quicker.
    pub fn set(&mut self, point: impl Into<Point>, alive: bool) -> Result<()> {
        self.set_state(point, alive.into())
    }

    /// The live cells, square by square: not in rows or columns.
    ///
    /// They are found as they are asked for, so taking a few from a huge pattern is cheap.
    pub fn cells(&self) -> impl Iterator<Item = Point> {
        self.cells_with_states().map(|(cell, _)| cell)
    }

    /// A live cell near `point`, though perhaps not the nearest. It is found at once at any size.
    pub fn cell_near(&self, point: &Point) -> Option<Point> {
        self.tree.cell_near(&self.store, point)
    }

    /// The live cells, unless a coordinate is too large or the list alone would pass the limit.
    /// The caller counts the list against its budget.
    pub(crate) fn small_cells(&self) -> Option<Vec<Cell>> {
        let most = self.store.budget().limit() / size_of::<Cell>();
        let mut cells = Vec::new();
        cells.try_reserve_exact(self.population().to_usize().filter(|&n| n <= most)?).ok()?;
        for (corner, leaf) in self.tree.leaves(&self.store) {
            let (left, top) = (corner.x.to_i128()?, corner.y.to_i128()?);
            let narrow = |start: i128, n: u32| i64::try_from(start.checked_add(n.into())?).ok();
            with_leaf!(self.store.kind(), L => for (x, y, state) in self.store.leaf_as::<L>(leaf).cells() {
                cells.push(Cell { x: narrow(left, x)?, y: narrow(top, y)?, state });
            });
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

    /// The limits of the patterns that are made from this one.
    pub fn limits(&self) -> Limits {
        Limits { budget: self.store.budget().clone(), interrupt: self.interrupt.clone() }
    }

    /// Counts this pattern, and all that are made from it, against `limits`. Their deadline and
    /// handle stop the operations that make a pattern, but not counting or saving.
    pub fn set_limits(&mut self, limits: Limits) {
        self.store.set_budget(&limits.budget);
        self.interrupt = limits.interrupt;
    }
}

impl Default for Pattern {
    fn default() -> Self {
        Self::new()
    }
}

impl Clone for Pattern {
    fn clone(&self) -> Self {
        let mut copy =
            self.copy_within(&Limits::new(usize::MAX)).expect("the system refused memory");
        copy.set_limits(self.limits());
        copy
    }
}

/// Two patterns are equal when every cell is in the same state.
impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.same_cells_within(other, &Limits::new(usize::MAX)).expect("the system refused memory")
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
                let cell = |x| match self.state((&bounds.x + x, &bounds.y + y)) {
                    0 => '.',
                    1 => 'O',
                    state => char::from_digit(state.into(), 36).unwrap_or('#'),
                };
                write!(f, "\n{}", (0..width).map(cell).collect::<String>())?;
            }
        }
        Ok(())
    }
}
