//! Where results are remembered: in the node for a full-speed step, and in the memo table for all
//! else that is known of one square or two.

use super::{Id, Slot, Store};

/// What an entry of the memo table holds.
#[derive(Clone, Copy)]
pub(crate) enum MemoKind {
    /// A square's result after less than a full step. The detail names the step.
    ShortStep,
    /// The result of two layers, as the upper quarters of a node. The detail names the step.
    Pair,
    /// The lanes that a square occupies, packed into a leaf. The detail is the axis.
    Lanes,
}

/// A question about up to two squares. A collection keeps the answer only with both of them.
#[derive(Debug, Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct MemoKey {
    pub(super) squares: [Id; 2],
    pub(super) detail: u32,
    pub(super) kind: u32,
}

impl MemoKey {
    /// Every question about empty squares is the key of all zeros, whose answer is preset to empty.
    #[inline]
    pub(crate) fn new(kind: MemoKind, squares: [Id; 2], detail: u32) -> Self {
        let mask = if squares == [Id::EMPTY; 2] { 0 } else { u32::MAX };
        Self { squares, detail: detail & mask, kind: kind as u32 & mask }
    }
}

/// An entry of the memo table. Like an [`Id`], it is made only by the store.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct MemoId(pub(super) u32);

/// Something with a slot for a result: a node's [`Id`], or a [`MemoId`].
pub(crate) trait Entry: Copy + Default + Ord + Send + Sync {
    fn slot(self, store: &Store) -> &Slot;
}

impl Entry for Id {
    #[inline(always)]
    fn slot(self, store: &Store) -> &Slot {
        store.nodes.value(self.node_index())
    }
}

impl Entry for MemoId {
    #[inline(always)]
    fn slot(self, store: &Store) -> &Slot {
        store.memo.value(self.0)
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
    /// Empty while the result is unknown.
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
