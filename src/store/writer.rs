//! Adding to the store in batches, from one thread or from many.

use std::sync::mpsc;

use rayon::ThreadPool;

use super::cursor::{Cursor, Full, Helper};
use super::leaves::{LeafCursor, StoredLeaf, either};
use super::{Id, MemoId, MemoKey, Quad, Recalled, Slot, Store};

/// One thread's means of adding to a store. It never grows the store, and reports [`Full`] instead.
pub(crate) struct Writer<'s> {
    pub store: &'s Store,
    leaves: LeafCursor<'s>,
    nodes: Cursor<'s, Quad, Slot>,
    memo: Cursor<'s, MemoKey, Slot>,
    shared: bool,
}

/// A store that is open to several writers at once.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'s>(&'s Store);

impl Store {
    /// The only writer, which therefore needs no atomic read-modify-write.
    pub(crate) fn writer(&mut self) -> Writer<'_> {
        self.may_hold_results = true;
        Writer::new(self, false)
    }

    /// Gives `work` the only writer, while a thread of the `idle` pool prefaults pages for it.
    pub(crate) fn with_writer<T>(
        &mut self,
        idle: Option<&ThreadPool>,
        work: impl FnOnce(Writer<'_>) -> T,
    ) -> T {
        let mut writer = self.writer();
        let Some(pool) = idle else { return work(writer) };
        let (store, (sender, requests)) = (writer.store, mpsc::channel());
        let helpers = [0, 1, 2].map(move |table| -> Option<Helper> {
            let sender = sender.clone();
            Some(Box::new(move |pages| _ = sender.send((table, pages))))
        });
        let for_leaves = either!(&mut writer.leaves, cursor => &mut cursor.helper);
        [*for_leaves, writer.nodes.helper, writer.memo.helper] = helpers;
        let prefault = |(table, pages)| match table {
            0 => either!(&store.leaves, table => table.entries.prefault(pages)),
            1 => store.nodes.entries.prefault(pages),
            _ => store.memo.entries.prefault(pages),
        };
        pool.in_place_scope(|scope| {
            // The requests end when the writer is dropped.
            scope.spawn(|_| requests.into_iter().for_each(prefault));
            work(writer)
        })
    }

    pub(crate) fn share(&mut self) -> Shared<'_> {
        self.may_hold_results = true;
        Shared(self)
    }
}

impl<'s> Shared<'s> {
    pub(crate) fn writer(self) -> Writer<'s> {
        Writer::new(self.0, true)
    }
}

impl<'s> Writer<'s> {
    fn new(store: &'s Store, shared: bool) -> Self {
        let Store { leaves, nodes, memo, .. } = store;
        let (leaves, nodes, memo) =
            (leaves.cursor(shared), nodes.cursor(shared), memo.cursor(shared));
        Self { store, leaves, nodes, memo, shared }
    }

    /// Appends the id of each leaf to `ids`.
    pub(crate) fn add_leaves<L: StoredLeaf>(
        &mut self,
        leaves: &[L],
        ids: &mut Vec<Id>,
    ) -> Result<(), Full> {
        let ids = extended(ids, leaves.len());
        L::cursor(&mut self.leaves).intern_all(
            leaves,
            ids,
            |index, ()| (Id::leaf(index), true),
            drop,
        )
    }

    /// Appends the id of each node to `ids`.
    pub(crate) fn join_all(&mut self, quads: &[Quad], ids: &mut Vec<Id>) -> Result<(), Full> {
        let ids = extended(ids, quads.len());
        self.nodes.intern_all(quads, ids, |index, _| (Id::node(index), true), drop)
    }

    /// Writes each node with its result at full speed to `found`. Where that result is not known,
    /// the node's position plus `offset` goes to `unknown`.
    pub(crate) fn join_and_recall(
        &mut self,
        quads: &[Quad],
        found: &mut [Recalled<Id>],
        offset: usize,
        unknown: &mut Vec<u32>,
    ) -> Result<(), Full> {
        let on_unknown = |position: usize| unknown.push((offset + position) as u32);
        let read = |index, slot: &Slot| Recalled::new(Id::node(index), slot);
        self.nodes.intern_all(quads, found, read, on_unknown)
    }

    /// Like [`Self::join_and_recall`] for the memo table, but `found` is replaced.
    pub(crate) fn recall_all(
        &mut self,
        keys: &[MemoKey],
        found: &mut Vec<Recalled<MemoId>>,
        unknown: &mut Vec<u32>,
    ) -> Result<(), Full> {
        found.resize(keys.len(), Recalled::default());
        let read = |index, slot: &Slot| Recalled::new(MemoId(index), slot);
        self.memo.intern_all(keys, found, read, |position| unknown.push(position as u32))
    }

    /// Whether there may be other writers.
    #[inline]
    pub(crate) fn is_shared(&self) -> bool {
        self.shared
    }

    /// Whether this writer is the first to take on the result in `slot`.
    #[inline]
    pub(crate) fn claim(&self, slot: &Slot) -> bool {
        slot.claim(self.shared)
    }
}

#[inline]
fn extended(ids: &mut Vec<Id>, more: usize) -> &mut [Id] {
    let start = ids.len();
    ids.resize(start + more, Id::EMPTY);
    &mut ids[start..]
}
