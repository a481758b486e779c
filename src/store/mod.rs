//! Hash-consing: every distinct square is stored once, and known by a 32-bit id.
//!
//! The smallest square is a *leaf* and holds its cells. A larger one is a *node* and holds
//! the ids of its four quarters. Before making either we look for an equal one, so two squares are
//! equal exactly when their ids are, and a pattern that repeats itself costs little however large
//! it is. Because a square has one home, what we learn about it can be kept there: each node has
//! a slot for its result at full speed, and the *memo table* holds all else, such as shorter steps.
//!
//! The store only grows or is collected through `&mut`, with the world stopped. In between, any
//! number of threads add to it through [`Writer`]s, without locks.

mod abort;
mod bucket;
mod capacity;
mod collect;
mod cursor;
mod id;
mod key;
mod leaves;
mod marks;
mod memo;
#[cfg(test)]
mod model;
mod pages;
mod pin;
mod reach;
mod recency;
mod table;
#[cfg(test)]
mod tests;
mod writer;

pub(crate) use cursor::Full;
pub(crate) use id::{Id, MemoId, MemoKey, MemoKind, Quad, Slot};
pub(crate) use leaves::StoredLeaf;
pub(crate) use memo::{Entry, Recalled};
pub(crate) use pin::Pin;
pub(crate) use writer::{Shared, Writer};

use crate::error::Result;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, with_leaf};
use crate::limits::{Interrupt, Limits, Reservation};
use abort::Abort;
use leaves::{Leaves, either};
use pin::Pins;
use recency::Recency;
use table::Table;

/// What the lock-free table is made of. `model` builds the same table from loom's instead.
mod sync {
    pub(super) use std::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

    pub(super) use super::pages::{KeyCell, Pages, Zeroable};
}

/// The deepest tree: room for a generation count of 2^20 bits, and for padding.
pub(crate) const MAX_LEVEL: u32 = (1 << 20) + 64;

/// Calls `f`, on a fresh piece of stack if this one is nearly used up.
///
/// Every recursion over levels goes through here, as a tree can be [`MAX_LEVEL`] deep.
#[inline]
pub(crate) fn ensure_stack<T>(f: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, f)
}

pub(crate) struct Store {
    leaves: Leaves,
    nodes: Table<Quad, Slot>,
    memo: Table<MemoKey, Slot>,
    /// For the nodes, and for the memo table.
    recency: [Recency; 2],
    pins: Pins,
    /// What the tables take, as far as they may be filled.
    reservation: Reservation,
    /// The most that the reservation has been since the tables were last resized.
    most_paid: usize,
    ceiling: usize,
    /// Whether it was the system that set the ceiling, by refusing memory.
    refused: bool,
    /// Checked as the store grows, which stops any long work that makes squares.
    pub interrupt: Interrupt,
    abort: Abort,
    peak_bytes: usize,
    collections: u64,
    may_hold_results: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Nodes<'s>(&'s [table::Entry<Quad, Slot>]);

impl<'s> Nodes<'s> {
    /// A node's quarters, and the slot for its result at full speed.
    #[inline(always)]
    pub(crate) fn get(self, id: Id) -> (&'s Quad, &'s Slot) {
        let entry = &self.0[id.node_index() as usize];
        (entry.published_key(), &entry.value)
    }

    /// Starts loading the children of a node, which are nodes too.
    #[inline(always)]
    pub(crate) fn prefetch_children(self, id: Id) {
        self.get(id).0.iter().for_each(|child| table::prefetch_entry(self.0, child.node_index()));
    }
}

impl Store {
    /// An empty store for leaves of one `kind`, which counts against `limits` and is stopped by them.
    pub(crate) fn new(limits: &Limits, kind: LeafKind) -> Self {
        let (leaves, nodes, memo) = (Leaves::new(kind), Table::new(), Table::new());
        let mut store = Self {
            leaves,
            nodes,
            memo,
            recency: Default::default(),
            pins: Pins::default(),
            reservation: limits.budget.charge(0),
            most_paid: 0,
            ceiling: usize::MAX,
            refused: false,
            interrupt: limits.interrupt.clone(),
            abort: Abort::default(),
            peak_bytes: 0,
            collections: 0,
            may_hold_results: false,
        };
        // The result of the empty square is preset to empty, which spares the solver a branch.
        Slot::set(store.nodes.value(0), Id::EMPTY);
        Slot::set(store.memo.value(0), Id::EMPTY);
        store.open();
        store
    }

    /// A leaf of a store of bits.
    #[inline]
    pub(crate) fn leaf(&self, id: Id) -> &Leaf {
        self.leaf_as(id)
    }

    #[inline]
    pub(crate) fn leaf_as<L: StoredLeaf>(&self, id: Id) -> &L {
        debug_assert!(id.is_leaf() || id.is_empty());
        L::table(&self.leaves).key(id.leaf_index())
    }

    #[inline]
    pub(crate) fn leaf_population(&self, id: Id) -> u64 {
        with_leaf!(self.kind(), L => self.leaf_as::<L>(id).population())
    }

    #[inline]
    pub(crate) fn children(&self, id: Id) -> Quad {
        debug_assert!(!id.is_leaf());
        *self.nodes.key(id.node_index())
    }

    /// Starts loading a node that will be read soon.
    #[inline]
    pub(crate) fn prefetch_node(&self, id: Id) {
        self.nodes.prefetch(id.index());
    }

    /// Starts loading a leaf that will be read soon.
    #[inline]
    pub(crate) fn prefetch_leaf(&self, id: Id) {
        either!(&self.leaves, table => table.prefetch(id.index()));
    }

    /// The nodes alone, in a form that a loop can keep in registers.
    #[inline]
    pub(crate) fn nodes(&self) -> Nodes<'_> {
        Nodes(&self.nodes.entries)
    }

    /// The id of the leaf with these cells.
    #[inline]
    pub(crate) fn add_leaf<L: StoredLeaf>(&mut self, leaf: &L) -> Result<Id> {
        loop {
            match L::table_mut(&mut self.leaves).intern_alone(leaf) {
                Ok(index) => return Ok(Id::leaf(index)),
                Err(Full) => self.grow()?,
            }
        }
    }

    /// The id of the node with these quarters, which are of one level.
    #[inline]
    pub(crate) fn join(&mut self, quad: Quad) -> Result<Id> {
        loop {
            match self.nodes.intern_alone(&quad) {
                Ok(index) => return Ok(Id::node(index)),
                Err(Full) => self.grow()?,
            }
        }
    }

    /// Copies the square `root` of another store, which is of the same kind, into this one.
    pub(crate) fn import(&mut self, from: &Self, root: Id) -> Result<Id> {
        let reach = from.reach(root);
        let _copies = self.budget().reserve(reach.len() * size_of::<Id>())?;
        let mut copies = vec![Id::EMPTY; reach.len()];
        let mut copy = Id::EMPTY;
        for &id in reach.levels().flatten() {
            copy = if id.is_leaf() {
                with_leaf!(from.kind(), L => self.add_leaf(from.leaf_as::<L>(id))?)
            } else {
                let copy_of = |id: Id| if id.is_empty() { id } else { copies[reach.index(id)] };
                self.join(from.children(id).map(copy_of))?
            };
            copies[reach.index(id)] = copy;
        }
        Ok(copy)
    }

    /// The number of leaves and nodes.
    pub(crate) fn len(&self) -> usize {
        self.leaves.len() + self.nodes.len() - 2
    }

    pub(crate) fn collections(&self) -> u64 {
        self.collections
    }

    /// Names this store and its numbering. A side table by id is void once this changes.
    pub(crate) fn epoch(&self) -> u64 {
        self.nodes.seed.wrapping_add(self.collections)
    }

    /// Forgets every result, as is needed before another rule is used. Ids stay valid.
    pub(crate) fn forget_results(&mut self) {
        if std::mem::take(&mut self.may_hold_results) {
            (1..self.nodes.len() as u32).for_each(|index| self.nodes.value(index).forget());
            (1..self.memo.len() as u32).for_each(|index| self.memo.value(index).forget());
        }
    }
}
