//! The names of squares and of memo entries, and the slot that remembers a result.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// A square in one [`super::Store`]. The top bit tells a leaf from a node.
///
/// Only the store makes ids, and only for entries that it has published.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub(crate) struct Id(pub(super) u32);

/// The quarters of a node: nw, ne, sw, se.
pub(crate) type Quad = [Id; 4];

impl Id {
    /// The empty square, at every level.
    pub(crate) const EMPTY: Self = Self(0);

    const LEAF: u32 = 1 << 31;

    /// How many entries a table may have. A few numbers are left over for [`Slot`]'s own use.
    pub(super) const MAX_ENTRIES: usize = Self::LEAF as usize - 8;

    #[inline]
    pub(super) fn leaf(index: u32) -> Self {
        Self(if index == 0 { 0 } else { index | Self::LEAF })
    }

    #[inline]
    pub(super) fn node(index: u32) -> Self {
        Self(index)
    }

    /// The place in the table of leaves, or in that of nodes.
    #[inline]
    pub(crate) fn index(self) -> u32 {
        self.0 & !Self::LEAF
    }

    /// The place of a node. For a leaf it is past the end of any table, never some other node's.
    #[inline]
    pub(super) fn node_index(self) -> u32 {
        self.0
    }

    /// The place of a leaf. For a node it is the empty leaf's, never some other leaf's.
    #[inline]
    pub(super) fn leaf_index(self) -> u32 {
        self.0.saturating_sub(Self::LEAF)
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        self == Self::EMPTY
    }

    /// Whether this is a leaf with live cells.
    #[inline]
    pub(crate) fn is_leaf(self) -> bool {
        self.0 & Self::LEAF != 0
    }
}

/// What an entry of the memo table holds.
#[derive(Clone, Copy)]
pub(crate) enum MemoKind {
    /// A square's result after less than a full step. The detail names the step.
    ShortStep,
    /// The result of two layers, as the upper quarters of a node. The detail names the step.
    Pair,
    /// The lanes that a square occupies, packed into a leaf. The detail is the axis.
    Lanes,
    /// The cells of a square's centre that change at any time in a step, which the detail names.
    Changes,
    /// The cells that live in either of two squares.
    Union,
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

/// A result that is unknown, being worked on, or known.
///
/// A claim is advice only. Results are deterministic, so to compute one twice is harmless.
#[repr(transparent)]
pub(crate) struct Slot(AtomicU32);

impl Slot {
    const UNKNOWN: u32 = 0;
    const CLAIMED: u32 = 1;
    const FIRST_ID: u32 = 2;

    #[inline]
    pub(crate) fn get(&self) -> Option<Id> {
        self.0.load(Acquire).checked_sub(Self::FIRST_ID).map(Id)
    }

    /// [`Self::get`] without a branch: whether the result is known, and if so its id.
    #[inline]
    pub(crate) fn peek(&self) -> (bool, Id) {
        let held = self.0.load(Acquire);
        (held >= Self::FIRST_ID, Id(held.wrapping_sub(Self::FIRST_ID)))
    }

    #[inline]
    pub(crate) fn set(&self, result: Id) {
        self.0.store(result.0 + Self::FIRST_ID, Release);
    }

    /// Whether the caller is the first to take on this result.
    #[inline]
    pub(super) fn claim(&self, shared: bool) -> bool {
        if self.0.load(Relaxed) != Self::UNKNOWN {
            false
        } else if shared {
            self.0.compare_exchange(Self::UNKNOWN, Self::CLAIMED, Relaxed, Relaxed).is_ok()
        } else {
            self.0.store(Self::CLAIMED, Relaxed);
            true
        }
    }

    /// Gives up a claim, unless the result has been found meanwhile.
    pub(crate) fn release(&self) {
        let _ = self.0.compare_exchange(Self::CLAIMED, Self::UNKNOWN, Relaxed, Relaxed);
    }

    pub(super) fn forget(&self) {
        self.0.store(Self::UNKNOWN, Relaxed);
    }

    pub(super) fn holding(result: Option<Id>) -> Self {
        Self(AtomicU32::new(result.map_or(Self::UNKNOWN, |id| id.0 + Self::FIRST_ID)))
    }
}
