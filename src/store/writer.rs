//! Adding to the store in batches, from one thread or from many.

use super::table::{Cursor, Full, Table};
use super::{Id, Quad, Slot, Store};
use crate::leaf::Leaf;

/// One thread's means of adding to a store. It never grows the store, and reports [`Full`] instead.
pub(crate) struct Writer<'s> {
    pub store: &'s Store,
    leaves: Cursor,
    nodes: Cursor,
    notes: Cursor,
    shared: bool,
}

/// A store that is open to several writers at once.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'s>(&'s Store);

impl Store {
    /// The only writer, which therefore needs no atomic operations.
    pub(crate) fn writer(&mut self) -> Writer<'_> {
        self.may_hold_futures = true;
        Writer::new(self, false)
    }

    pub(crate) fn share(&mut self) -> Shared<'_> {
        self.may_hold_futures = true;
        Shared(self)
    }

    /// Each node's future at full speed, under the node's own index.
    pub(crate) fn futures(&self) -> Memo<'_> {
        Memo(&self.nodes)
    }

    /// Other futures, under the indices that [`Writer::open_notes`] gives.
    pub(crate) fn notes(&self) -> Memo<'_> {
        Memo(&self.notes)
    }
}

impl<'s> Shared<'s> {
    pub(crate) fn writer(self) -> Writer<'s> {
        Writer::new(self.0, true)
    }
}

/// What a note is about: two squares, and two numbers that the collector leaves alone.
pub(crate) struct Note;

impl Note {
    /// A note about empty squares is known from the start: their future is empty.
    #[inline]
    pub(crate) fn key(squares: [Id; 2], step: u32, kind: u32) -> Quad {
        let mask = if squares == [Id::EMPTY; 2] { 0 } else { u32::MAX };
        [squares[0], squares[1], Id(step & mask), Id(kind & mask)]
    }
}

/// An entry of a [`Memo`], and what it held when it was looked at.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Recalled {
    pub slot: u32,
    /// Meaningless while the future is unknown.
    pub future: Id,
}

impl Recalled {
    #[inline(always)]
    fn from_slot(slot: u32, value: &Slot) -> (Self, bool) {
        let (known, future) = value.peek();
        (Self { slot, future }, known)
    }
}

/// A table of remembered futures.
#[derive(Clone, Copy)]
pub(crate) struct Memo<'s>(&'s Table<Quad, Slot>);

impl<'s> Memo<'s> {
    #[inline]
    pub(crate) fn slot(self, index: u32) -> &'s Slot {
        self.0.value(index)
    }

    /// The entry at `index`, and whether its future is known.
    #[inline(always)]
    pub(crate) fn recall(self, index: u32) -> (Recalled, bool) {
        Recalled::from_slot(index, self.slot(index))
    }

    /// The children of a node, or the key of a note.
    #[inline]
    pub(crate) fn key(self, index: u32) -> &'s Quad {
        self.0.key(index)
    }
}

impl<'s> Writer<'s> {
    fn new(store: &'s Store, shared: bool) -> Self {
        let cursor = || Cursor::new(shared);
        Self { store, leaves: cursor(), nodes: cursor(), notes: cursor(), shared }
    }

    /// Appends the id of each leaf to `ids`.
    pub(crate) fn add_leaves(&mut self, leaves: &[Leaf], ids: &mut Vec<Id>) -> Result<(), Full> {
        let (table, ids) = (&self.store.leaves, extended(ids, leaves.len()));
        table.intern_all(leaves, &mut self.leaves, ids, |index, ()| (Id::leaf(index), true), drop)
    }

    /// Appends the id of each node to `ids`.
    pub(crate) fn join_all(&mut self, quads: &[Quad], ids: &mut Vec<Id>) -> Result<(), Full> {
        let (table, ids) = (&self.store.nodes, extended(ids, quads.len()));
        table.intern_all(quads, &mut self.nodes, ids, |index, _| (Id::node(index), true), drop)
    }

    /// Writes each node with its future at full speed to `found`. Where that future is not known,
    /// the node's position plus `offset` goes to `unknown`.
    pub(crate) fn join_and_recall(
        &mut self,
        quads: &[Quad],
        found: &mut [Recalled],
        offset: usize,
        unknown: &mut Vec<u32>,
    ) -> Result<(), Full> {
        let store = self.store;
        let revisit = |position: usize| {
            unknown.push((offset + position) as u32);
            // Working out its future will start with these.
            for child in quads[position] {
                if child.is_leaf() {
                    store.prefetch_leaf(child)
                } else {
                    store.prefetch_node(child)
                }
            }
        };
        self.store.nodes.intern_all(quads, &mut self.nodes, found, Recalled::from_slot, revisit)
    }

    /// Like [`Self::join_and_recall`], for the notes under these [`Note::key`]s.
    pub(crate) fn open_notes(
        &mut self,
        keys: &[Quad],
        found: &mut Vec<Recalled>,
        unknown: &mut Vec<u32>,
    ) -> Result<(), Full> {
        let (table, offset) = (&self.store.notes, found.len());
        let revisit = |position| unknown.push((offset + position) as u32);
        table.intern_all(
            keys,
            &mut self.notes,
            extended(found, keys.len()),
            Recalled::from_slot,
            revisit,
        )
    }

    /// Whether this writer is the first to take on the result in `slot`.
    #[inline]
    pub(crate) fn claim(&self, slot: &Slot) -> bool {
        slot.claim(self.shared)
    }
}

#[inline]
fn extended<T: Default + Clone>(list: &mut Vec<T>, more: usize) -> &mut [T] {
    let start = list.len();
    list.resize(start + more, T::default());
    &mut list[start..]
}

impl Drop for Writer<'_> {
    fn drop(&mut self) {
        self.store.leaves.give_back(&mut self.leaves);
        self.store.nodes.give_back(&mut self.nodes);
        self.store.notes.give_back(&mut self.notes);
    }
}
