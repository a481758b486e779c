//! The distinct squares of one tree, level by level.
//!
//! Whatever is known of a node from its quarters (population, bounds, its line in a file) can be
//! computed over these lists from the leaves up, with no recursion and no hash map.

use super::marks::{IdSet, Ranks};
use super::{Id, Store};
use crate::limits::Reservation;

/// Some of the squares of a tree, grouped by level.
pub(crate) struct Levels {
    /// The root, then each level below it.
    ids: Vec<Id>,
    /// Where each level starts in `ids`, and where the last ends.
    starts: Vec<usize>,
    memory: Reservation,
}

/// All the non-empty squares that a root reaches, numbered densely.
pub(crate) struct Reachable {
    levels: Levels,
    ranks: Ranks,
}

impl Store {
    /// The squares that `wanted` accepts, going down from `root` through those alone. It is asked
    /// each time that a square is met, the empty one too, and should accept a square only once.
    pub(crate) fn levels(&self, root: Id, mut wanted: impl FnMut(Id) -> bool) -> Levels {
        const AHEAD: usize = 16;
        let mut ids: Vec<Id> = wanted(root).then_some(root).into_iter().collect();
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
                ids.extend(quad.into_iter().filter(|&child| wanted(child)));
            }
            start = end;
        }
        let memory = self.budget().charge(size_of_val(&ids[..]) + size_of_val(&starts[..]));
        Levels { ids, starts, memory }
    }

    pub(crate) fn reach(&self, root: Id) -> Reachable {
        let mut seen = IdSet::new(self);
        let mut levels = self.levels(root, |id| seen.insert(id));
        let ranks = seen.ranked();
        levels.memory.set(levels.memory.bytes() + ranks.bytes());
        Reachable { levels, ranks }
    }
}

impl Levels {
    /// The squares of each level, the lowest first, in an order that depends only on the tree.
    pub(crate) fn iter(&self) -> impl DoubleEndedIterator<Item = &[Id]> + ExactSizeIterator {
        self.starts.windows(2).rev().map(|level| &self.ids[level[0]..level[1]])
    }

    pub(crate) fn len(&self) -> usize {
        self.ids.len()
    }
}

impl Reachable {
    /// The squares of each level, leaves first.
    pub(crate) fn levels(&self) -> impl DoubleEndedIterator<Item = &[Id]> + ExactSizeIterator {
        self.levels.iter()
    }

    pub(crate) fn len(&self) -> usize {
        self.levels.len()
    }

    /// A number below [`Self::len`] for a non-empty square of the tree, for side tables.
    #[inline]
    pub(crate) fn index(&self, id: Id) -> usize {
        debug_assert!(!id.is_empty() && self.ranks.marks.contains(id));
        self.ranks.rank(id) as usize
    }
}
