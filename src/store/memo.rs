//! Where results are remembered: in the node for a full-speed step, and in the memo table for all
//! else that is known of one square or two.

use super::{Id, MemoId, Slot, Store};

/// Something with a slot for a result: a node's [`Id`], or a [`MemoId`].
pub(crate) trait Entry: Copy + Default + Ord + Send + Sync {
    fn slot(self, store: &Store) -> &Slot;

    /// Tells the collector that these results have been asked for.
    fn note_uses(used: &[Recalled<Self>], store: &Store);
}

impl Entry for Id {
    #[inline(always)]
    fn slot(self, store: &Store) -> &Slot {
        store.nodes.value(self.node_index())
    }

    #[inline]
    fn note_uses(used: &[Recalled<Self>], store: &Store) {
        store.recency[0].stamp(|| store.nodes.len(), used.iter().map(|it| it.entry.node_index()));
    }
}

impl Entry for MemoId {
    #[inline(always)]
    fn slot(self, store: &Store) -> &Slot {
        store.memo.value(self.0)
    }

    #[inline]
    fn note_uses(used: &[Recalled<Self>], store: &Store) {
        store.recency[1].stamp(|| store.memo.len(), used.iter().map(|it| it.entry.0));
    }
}

impl MemoId {
    /// The squares that the entry is about.
    #[inline]
    pub(crate) fn squares(self, store: &Store) -> [Id; 2] {
        store.memo.key(self.0).squares
    }
}

/// An entry, and what its slot held when it was looked at.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Recalled<E> {
    pub entry: E,
    /// Meaningless while the result is unknown.
    pub result: Id,
}

impl<E: Entry> Recalled<E> {
    /// Also tells whether the result is known.
    #[inline(always)]
    pub(crate) fn new(entry: E, slot: &Slot) -> (Self, bool) {
        let (known, result) = slot.peek();
        (Self { entry, result }, known)
    }
}
