//! Cells in more states than two: counting them, and moving between the two kinds of leaf.
//!
//! A pattern is kept in bits until it needs more. The two kinds of tree are alike from the size of
//! the larger leaf up, so one is made from the other a [`Block`] of that size at a time.

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::memo::Memo;
use super::{Pattern, Tree};
use crate::leaf::{AnyLeaf, Leaf, LeafKind, StateLeaf, with_leaf};
use crate::store::{Id, Store, StoredLeaf, ensure_stack};
use crate::{Limits, Point, Result};

/// The states of a square of level [`Tree::MIN_LEVEL`], row by row.
pub(crate) struct Block(pub [[u8; Leaf::SIDE]; Leaf::SIDE]);

impl Block {
    pub const EMPTY: Self = Self([[0; Leaf::SIDE]; Leaf::SIDE]);

    fn load(store: &Store, square: Id) -> Self {
        let (mut block, tree) = (Self::EMPTY, Tree::default().with_root(square));
        with_leaf!(store.kind(), L => tree.for_each_leaf(store, |left, top, leaf: &L| {
            leaf.cells().for_each(|(x, y, state)| block.0[top + y as usize][left + x as usize] = state);
        }));
        block
    }

    /// Adds the block to `store`. If that holds bits, every state but 0 becomes 1.
    pub fn add_to(&self, store: &mut Store) -> Result<Id> {
        if store.kind() == LeafKind::Bits {
            return store
                .add_leaf(&Leaf::from_fn(Leaf::SIDE, Leaf::SIDE, |x, y| self.0[y][x] != 0));
        }
        let leaf_at = |left: u64, top: u64, _| {
            StateLeaf::from_fn(|x, y| self.0[top as usize + y][left as usize + x])
        };
        Ok(Tree::from_leaves(store, (Leaf::SIDE as u64, Leaf::SIDE as u64), &leaf_at)?.root)
    }
}

impl Tree {
    /// A copy in `store` of this tree of `from`, with each state but 0 changed by `change`.
    pub fn convert(
        &self,
        store: &mut Store,
        from: &Store,
        change: &dyn Fn(u8) -> u8,
    ) -> Result<Self> {
        let states = std::array::from_fn(|state| if state == 0 { 0 } else { change(state as u8) });
        let mut conversion = Conversion { known: Memo::new(store), store, from, states };
        Ok(self.with_root(conversion.square(self.root, self.level)?))
    }

    /// The live cells with their states, leaf by leaf.
    pub fn cells<'a>(&self, store: &'a Store) -> impl Iterator<Item = (Point, u8)> + use<'a> {
        self.leaves(store).flat_map(|(corner, leaf)| {
            let cells: Vec<_> =
                with_leaf!(store.kind(), L => store.leaf_as::<L>(leaf).cells().collect());
            cells.into_iter().map(move |cell| placed_at(&corner, cell))
        })
    }

    /// The highest state that any cell is in.
    pub fn highest_state(&self, store: &Store) -> u8 {
        if store.kind() == LeafKind::Bits {
            return u8::from(!self.is_empty());
        }
        let reach = store.reach(self.root);
        let leaves = reach.levels().next().unwrap_or_default().iter();
        let highest = |&id| store.leaf_as::<StateLeaf>(id).0.as_flattened().iter().copied().max();
        leaves.filter_map(highest).max().unwrap_or(0)
    }

    fn population_by_state<L: StoredLeaf>(&self, store: &Store) -> Vec<BigUint> {
        let mut totals = vec![BigUint::ZERO; 256];
        self.for_each_distinct_leaf(store, &self.square(), |leaf: L, copies| {
            leaf.cells().for_each(|(_, _, state)| totals[usize::from(state)] += &copies);
        });
        totals
    }
}

struct Conversion<'a> {
    store: &'a mut Store,
    from: &'a Store,
    states: [u8; 256],
    known: Memo<Id, Id>,
}

impl Conversion<'_> {
    fn square(&mut self, square: Id, level: u32) -> Result<Id> {
        if let Some(known) = square.is_empty().then_some(square).or_else(|| self.known.get(&square))
        {
            return Ok(known);
        }
        let converted = if level == Tree::MIN_LEVEL {
            let mut block = Block::load(self.from, square);
            let cells = block.0.as_flattened_mut().iter_mut();
            cells.for_each(|state| *state = self.states[usize::from(*state)]);
            block.add_to(self.store)?
        } else {
            let mut quad = self.from.children(square);
            for child in &mut quad {
                *child = ensure_stack(|| self.square(*child, level - 1))?;
            }
            self.store.join(quad)?
        };
        self.known.insert(square, converted)
    }
}

/// A cell is in a state from 0 to 255. For every method that does not speak of states, it lives
/// unless that is 0, and comes to life in state 1.
///
/// ```
/// use lifejump::Pattern;
///
/// let mut wire = Pattern::from_states([((0, 0), 2), ((1, 0), 1), ((2, 0), 3)])?;
/// wire.set_state((3, 0), 3)?;
/// assert_eq!(wire.state((1, 0)), 1);
/// assert_eq!(wire.population_by_state()[2], (3, 2u8.into()));
/// assert_eq!(wire.in_state(3)?, Pattern::from_cells([(2, 0), (3, 0)])?);
/// # Ok::<(), lifejump::Error>(())
/// ```
impl Pattern {
    /// The pattern with these cells in these states. One that is named twice takes the higher.
    pub fn from_states(cells: impl IntoIterator<Item = (impl Into<Point>, u8)>) -> Result<Self> {
        Self::from_states_within(cells, &Limits::default())
    }

    /// [`Self::from_states`], counted against `limits` and stopped by them, even if `cells` has no end.
    pub fn from_states_within(
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
        limits: &Limits,
    ) -> Result<Self> {
        // The cells are kept in machine words for as long as they all fit.
        let (mut small, mut large, mut states) = (Vec::new(), Vec::new(), Vec::new());
        let (mut list, mut digits) = (limits.clone().reserve(0)?, 0);
        for (cell, state) in cells {
            let cell: Point = cell.into();
            match cell.x.to_i64().zip(cell.y.to_i64()) {
                Some(pair) if large.is_empty() => small.push(pair),
                _ => {
                    digits += (cell.x.bits() + cell.y.bits()) as usize / 8;
                    large.extend(std::mem::take(&mut small).into_iter().map(Point::from));
                    large.push(cell);
                }
            }
            states.push(state);
            if states.len().is_multiple_of(1024) {
                limits.check()?;
                let each = if large.is_empty() { size_of::<(i64, i64)>() } else { Point::BYTES };
                list.resize(states.len() * (each + 1) + digits)?;
            }
        }
        let kind = if states.iter().max() > Some(&1) { LeafKind::States } else { LeafKind::Bits };
        let states = if states.iter().all(|&state| state == 1) { &[] } else { &states[..] };
        Self::build(limits, kind, |store| match large.is_empty() {
            true => Tree::from_small_cells(store, &small, states),
            false => Tree::from_points(store, &large, states),
        })
    }

    /// The state of the cell at `point`.
    pub fn state(&self, point: impl Into<Point>) -> u8 {
        self.tree.state(&self.store, &point.into())
    }

    /// Puts the cell at `point` in `state`. For many cells, [`Self::from_states`] is quicker.
    pub fn set_state(&mut self, point: impl Into<Point>, state: u8) -> Result<()> {
        if state > 1 {
            self.change_leaves(LeafKind::States)?;
        }
        let point = point.into();
        self.tree = match self.tree.set(&mut self.store, &point, state) {
            Err(crate::Error::OutOfMemory { .. }) => {
                // Every earlier change left the nodes that it replaced behind.
                self.store.keep_only(&mut [&mut self.tree.root]);
                self.tree.set(&mut self.store, &point, state)?
            }
            result => result?,
        };
        Ok(())
    }

    /// The highest state that any cell is in.
    pub fn highest_state(&self) -> u8 {
        self.tree.highest_state(&self.store)
    }

    /// The live cells with their states, in the order of [`Self::cells`].
    pub fn cells_with_states(&self) -> impl Iterator<Item = (Point, u8)> {
        self.tree.cells(&self.store)
    }

    /// Each state above 0 that any cell is in, from the lowest, with the number of those cells.
    pub fn population_by_state(&self) -> Vec<(u8, BigUint)> {
        let totals = match self.store.kind() {
            LeafKind::Bits => vec![BigUint::ZERO, self.population()],
            LeafKind::States => self.tree.population_by_state::<StateLeaf>(&self.store),
        };
        (0..=u8::MAX).zip(totals).filter(|(_, total)| *total != BigUint::ZERO).collect()
    }

    /// The cells that are in `state`, as a pattern of two states. For state 0 it is empty.
    pub fn in_state(&self, state: u8) -> Result<Self> {
        Self::build(&self.limits(), LeafKind::Bits, |store| {
            self.tree.convert(store, &self.store, &|found| u8::from(found == state))
        })
    }

    /// The same cells, with each state but 0 changed by `change`.
    pub(crate) fn recoloured(&self, change: &dyn Fn(u8) -> u8) -> Result<Self> {
        let has_states = (1..=u8::MAX).any(|state| change(state) > 1);
        let kind = if has_states { LeafKind::States } else { LeafKind::Bits };
        Self::build(&self.limits(), kind, |store| self.tree.convert(store, &self.store, change))
    }

    /// Moves the cells to a new store if they are not in leaves of this `kind`.
    /// The store counts against the same budget.
    pub(crate) fn change_leaves(&mut self, kind: LeafKind) -> Result<()> {
        if self.store.kind() == kind {
            return Ok(());
        }
        let mut store = Store::new(&self.store.limits(), kind);
        self.tree = self.tree.import(&mut store, &self.store)?;
        store.finish();
        self.store = store;
        Ok(())
    }
}

fn placed_at(corner: &Point, (x, y, state): (u32, u32, u8)) -> (Point, u8) {
    (Point::new(&corner.x + x, &corner.y + y), state)
}
