//! A set of ids as one bit each, which can number its members densely.

use super::{Id, Store};

pub(super) struct IdSet {
    /// The leaves' bits, then the nodes'.
    words: Vec<u64>,
    first_node: usize,
}

impl IdSet {
    pub(super) fn new(store: &Store) -> Self {
        let first_node = store.leaves.len().next_multiple_of(64);
        Self { words: vec![0; (first_node + store.nodes.len()).div_ceil(64)], first_node }
    }

    #[inline]
    fn position(&self, id: Id) -> (usize, u64) {
        let bit = id.index() as usize + if id.is_leaf() { 0 } else { self.first_node };
        (bit / 64, 1 << (bit % 64))
    }

    /// Whether `id` is marked. The empty square always is.
    #[inline]
    pub(super) fn contains(&self, id: Id) -> bool {
        let (word, bit) = self.position(id);
        id.is_empty() | (self.words[word] & bit != 0)
    }

    /// Marks `id`, and tells whether it was unmarked.
    #[inline]
    pub(super) fn insert(&mut self, id: Id) -> bool {
        let (word, bit) = self.position(id);
        let fresh = !self.contains(id);
        self.words[word] |= bit * u64::from(fresh);
        fresh
    }

    pub(super) fn ranked(self) -> Ranks {
        let mut total = 0;
        let count = |word: &u64| {
            total += word.count_ones();
            total - word.count_ones()
        };
        let before: Vec<u32> = self.words.iter().map(count).collect();
        Ranks { leaves: before[self.first_node / 64], before, marks: self }
    }
}

/// The marked ids, numbered from 0 in order: leaves, then nodes.
pub(super) struct Ranks {
    pub marks: IdSet,
    before: Vec<u32>,
    leaves: u32,
}

impl Ranks {
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.marks.words[..]) + size_of_val(&self.before[..])
    }

    #[inline]
    pub(super) fn rank(&self, id: Id) -> u32 {
        let (word, bit) = self.marks.position(id);
        self.before[word] + (self.marks.words[word] & (bit - 1)).count_ones()
    }

    /// What a marked id becomes once the unmarked ones are squeezed out.
    #[inline(always)]
    pub(super) fn renumber(&self, id: Id) -> Id {
        let rank = self.rank(id);
        let renumbered =
            if id.is_leaf() { Id::leaf(rank + 1) } else { Id::node(rank - self.leaves + 1) };
        std::hint::select_unpredictable(id.is_empty(), id, renumbered)
    }
}
