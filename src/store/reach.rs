//! The distinct squares of one tree, level by level.
//!
//! Whatever is known of a node from its quarters (population, bounds, its line in a file) can be
//! computed over these lists from the leaves up, with no recursion and no hash map.

use super::marks::{Marks, Ranks};
use super::{Id, Store};
use crate::limits::Reservation;

/// The non-empty squares that a root reaches.
pub(crate) struct Reach {
    /// The root, then each level below it.
    ids: Vec<Id>,
    /// Where each level starts in `ids`, and where the last ends.
    starts: Vec<usize>,
    ranks: Ranks,
    _memory: Reservation,
}

impl Store {
    pub(crate) fn reach(&self, root: Id) -> Reach {
        const AHEAD: usize = 16;
        let mut marks = Marks::new(self);
        let mut ids: Vec<Id> = marks.insert(root).then_some(root).into_iter().collect();
        let mut starts = vec![0];
        let mut start = 0;
        while start < ids.len() {
            let end = ids.len();
            starts.push(end);
            if ids[start].is_leaf() {
                break;
            }
            for i in start..end {
                self.prefetch_node(ids[(i + AHEAD).min(end - 1)]);
                let quad = self.children(ids[i]);
                ids.extend(quad.into_iter().filter(|&child| marks.insert(child)));
            }
            start = end;
        }
        let _memory = self.budget().charge(size_of_val(&ids[..]) + self.len() / 5);
        Reach { ids, starts, ranks: marks.ranked(), _memory }
    }
}

impl Reach {
    /// The squares of each level, leaves first, in an order that depends only on the tree.
    pub(crate) fn levels(&self) -> impl DoubleEndedIterator<Item = &[Id]> + ExactSizeIterator {
        self.starts.windows(2).rev().map(|level| &self.ids[level[0]..level[1]])
    }

    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }

    /// A number below [`Self::len`] for a non-empty square of the tree, for side tables.
    #[inline]
    pub(crate) fn index(&self, id: Id) -> usize {
        debug_assert!(!id.is_empty() && self.ranks.marks.contains(id));
        self.ranks.rank(id) as usize
    }
}
