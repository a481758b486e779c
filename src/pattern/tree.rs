//! A tree is a node and the place of its top-left corner, so shifting one moves no cells.
//!
//! A tree may be a million levels deep, and its coordinates a million bits long. Nothing here
//! does arithmetic on coordinates at each level. Instead, bit `k` of an offset from the corner
//! says which half of a square of side `2^(k+1)` to enter.

use num_bigint::{BigInt, BigUint};
use num_traits::One;

use crate::leaf::{AnyLeaf, Leaf, with_leaf};
use crate::store::{Id, MAX_LEVEL, Pin, Store};
use crate::{Error, Point, Rect, Result};

/// The live cells of a square of side `2^level`, as nodes of some [`Store`].
#[derive(Debug, Clone)]
pub(crate) struct Tree {
    pub root: Id,
    /// At least [`Self::MIN_LEVEL`].
    pub level: u32,
    /// The square's top-left cell.
    pub corner: Point,
}

impl Default for Tree {
    fn default() -> Self {
        Self { root: Id::EMPTY, level: Self::MIN_LEVEL, corner: Point::default() }
    }
}

/// A tree that stays valid when its store is collected.
#[derive(Clone)]
pub(crate) struct PinnedTree {
    root: Pin,
    level: u32,
    corner: Point,
}

impl PinnedTree {
    /// The tree, which is valid until the next collection.
    pub fn get(&self) -> Tree {
        Tree { root: self.root.id(), level: self.level, corner: self.corner.clone() }
    }
}

impl Tree {
    /// That of the larger kind of leaf, so that a frame suits a store of either kind.
    pub const MIN_LEVEL: u32 = Leaf::LEVEL;

    pub fn pin(&self, store: &mut Store) -> PinnedTree {
        PinnedTree { root: store.pin(self.root), level: self.level, corner: self.corner.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.root.is_empty()
    }

    /// The square that the root covers.
    pub fn square(&self) -> Rect {
        let side = BigInt::one() << self.level;
        Rect::new(self.corner.x.clone(), self.corner.y.clone(), side.clone(), side)
    }

    /// The same nodes, `by` further along.
    pub fn shifted(&self, by: &Point) -> Self {
        Self { root: self.root, level: self.level, corner: &self.corner + by }
    }

    /// The same square with other contents.
    pub fn with_root(&self, root: Id) -> Self {
        Self { root, level: self.level, corner: self.corner.clone() }
    }

    /// A copy in `store` of this tree of `from`. In a store of bits, every state but 0 becomes 1.
    pub fn import(&self, store: &mut Store, from: &Store) -> Result<Self> {
        if store.kind() != from.kind() {
            return self.convert(store, from, &|state| state);
        }
        Ok(self.with_root(store.import(from, self.root)?))
    }

    /// How many distinct leaves, and how many larger squares, have live cells.
    pub fn count_squares(&self, store: &Store) -> (usize, usize) {
        let reach = store.reach(self.root);
        let leaves = reach.levels().next().map_or(0, <[Id]>::len);
        (leaves, reach.len() - leaves)
    }

    /// The state of the cell at `point`.
    pub fn state(&self, store: &Store, point: &Point) -> u8 {
        let Some(offset) = self.offset_of(point) else { return 0 };
        let leaf = self.descend(store, &offset, store.leaf_level());
        let (x, y) = offset.within(store.leaf_level());
        with_leaf!(store.kind(), L => store.leaf_as::<L>(leaf).state(x, y))
    }

    /// This tree with one cell changed.
    pub fn set(&self, store: &mut Store, point: &Point, state: u8) -> Result<Self> {
        if self.state(store, point) == state {
            return Ok(self.clone());
        }
        let Some(offset) = self.offset_of(point) else {
            let cell = Rect::new(point.x.clone(), point.y.clone(), 1, 1);
            let wider = match self.bounds(store) {
                Some(bounds) => Self::empty_around(&bounds.hull(&cell), &self.corner)?,
                None => Self::empty_around(&cell, &Point::default())?,
            };
            return self.realign(store, &wider.corner, wider.level)?.set(store, point, state);
        };

        let mut path = Vec::new();
        let mut node = self.root;
        for level in (store.leaf_level()..self.level).rev() {
            let (quad, quadrant) = (store.children(node), offset.quadrant(level));
            node = quad[quadrant];
            path.push((quad, quadrant));
        }
        let (x, y) = offset.within(store.leaf_level());
        node = with_leaf!(store.kind(), L => {
            let mut leaf = *store.leaf_as::<L>(node);
            leaf.set_state(x, y, state);
            store.add_leaf(&leaf)?
        });
        for (mut quad, quadrant) in path.into_iter().rev() {
            quad[quadrant] = node;
            node = store.join(quad)?;
        }
        Ok(self.with_root(node))
    }

    /// A small empty square around `area`, placed so that its quadrants, and all the squares
    /// below them, line up with those of a tree whose corner is `anchor`.
    pub fn empty_around(area: &Rect, anchor: &Point) -> Result<Self> {
        let longest = (&area.width).max(&area.height).max(&BigUint::one()) - 1u8;
        let mut level = checked_level(longest.bits())?;
        let (start, end) = (&area.corner() - anchor, &area.end() - anchor);
        loop {
            let grain = (level - 1).max(Self::MIN_LEVEL);
            let corner = Point::new(&start.x >> grain << grain, &start.y >> grain << grain);
            let (reach, side) = (&end - &corner, BigInt::one() << level);
            if reach.x <= side && reach.y <= side {
                return Ok(Self { root: Id::EMPTY, level, corner: &corner + anchor });
            }
            level = checked_level(u64::from(level) + 1)?;
        }
    }

    /// Where `point` is in the square, if it is inside.
    pub(super) fn offset_of(&self, point: &Point) -> Option<Offset> {
        let offset = Offset::new(point - &self.corner)?;
        (offset.x.bits().max(offset.y.bits()) <= self.level.into()).then_some(offset)
    }

    /// The node of `level` that holds the cell at `offset`.
    pub(super) fn descend(&self, store: &Store, offset: &Offset, level: u32) -> Id {
        (level..self.level)
            .rev()
            .fold(self.root, |node, k| store.children(node)[offset.quadrant(k)])
    }
}

/// The level of a tree whose offsets have `bits` bits.
pub(super) fn checked_level(bits: u64) -> Result<u32> {
    match u32::try_from(bits) {
        Ok(level) if level <= MAX_LEVEL => Ok(level.max(Tree::MIN_LEVEL)),
        _ => Err(Error::too_large("the pattern", format!("2^{MAX_LEVEL} cells across"))),
    }
}

/// A position counted from a tree's corner, read as directions from the root.
#[derive(Debug, Clone, Default)]
pub(super) struct Offset {
    pub x: BigUint,
    pub y: BigUint,
}

impl Offset {
    /// `None` if a coordinate is negative.
    pub fn new(point: Point) -> Option<Self> {
        Some(Self { x: point.x.try_into().ok()?, y: point.y.try_into().ok()? })
    }

    /// Which child of `level` holds this position: 0 to 3 for nw, ne, sw, se.
    pub fn quadrant(&self, level: u32) -> usize {
        usize::from(self.x.bit(level.into())) + 2 * usize::from(self.y.bit(level.into()))
    }

    /// The column and row in a leaf of `level`.
    pub fn within(&self, level: u32) -> (usize, usize) {
        let low = |n: &BigUint| n.iter_u32_digits().next().unwrap_or(0) as usize % (1 << level);
        (low(&self.x), low(&self.y))
    }
}
