//! Counting one generation after another, where most nodes were counted before.

use ahash::AHashMap;
use num_bigint::BigUint;

use super::Tree;
use super::population::{BIG, big_sum, small_sum};
use crate::Rect;
use crate::store::{Id, Store};

/// No square with cells has the count 0, so a fresh table is all unknown.
const UNKNOWN: u64 = 0;
const QUEUED: u64 = u64::MAX;

/// The most memory that big counts may take. A tree 100,000 levels deep has gigabytes of them.
const MAX_BIG_BYTES: usize = 64 << 20;

/// The populations of the nodes of one store, kept between calls.
///
/// It notices by itself when the store has been collected. Bounds need no table, as finding them
/// visits only the nodes along the edges.
#[derive(Default)]
pub(crate) struct Tally {
    /// By the index of an id: a count, or [`BIG`] for one that is in `big`.
    leaves: Vec<u64>,
    nodes: Vec<u64>,
    /// Each with the number of the last call that needed it.
    big: AHashMap<Id, (BigUint, u64)>,
    big_bytes: usize,
    calls: u64,
    epoch: u64,
}

impl Tally {
    /// The population and the bounds of `tree`.
    pub fn measure(&mut self, store: &Store, tree: &Tree) -> (BigUint, Option<Rect>) {
        if self.epoch != store.epoch() {
            *self = Self { epoch: store.epoch(), ..Self::default() };
        }
        (self.population(store, tree.root), tree.bounds(store))
    }

    /// Forgets every count, and frees their memory.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    pub fn bytes(&self) -> usize {
        (self.leaves.capacity() + self.nodes.capacity()) * size_of::<u64>() + self.big_bytes
    }

    fn population(&mut self, store: &Store, root: Id) -> BigUint {
        let budget = MAX_BIG_BYTES.min(store.limit() / 16);
        if self.big_bytes > budget {
            let stale = self.big.iter().filter(|(_, (_, needed))| *needed < self.calls);
            stale
                .map(|(&node, _)| node)
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|n| self.forget(n));
        }
        self.calls += 1;

        let (queue, starts) = self.uncounted(store, root);
        let levels: Vec<_> = starts.windows(2).rev().map(|at| &queue[at[0]..at[1]]).collect();
        let mut forgotten = 0;
        for (done, nodes) in levels.iter().enumerate() {
            nodes.iter().for_each(|&node| self.count(store, node));
            // The lowest levels go first: a growing pattern builds on the highest.
            while self.big_bytes > 2 * budget && forgotten < done {
                levels[forgotten].iter().for_each(|&node| self.forget(node));
                forgotten += 1;
            }
        }
        match *self.word(root) {
            BIG => self.big[&root].0.clone(),
            count => count.into(),
        }
    }

    /// The nodes below `root` that have no count, from the top down, and where each level starts.
    fn uncounted(&mut self, store: &Store, root: Id) -> (Vec<Id>, Vec<usize>) {
        let (mut queue, mut starts) = (Vec::new(), vec![0]);
        self.enqueue(&mut queue, root);
        let mut start = 0;
        while start < queue.len() {
            let end = queue.len();
            starts.push(end);
            if !queue[start].is_leaf() {
                for i in start..end {
                    for child in store.children(queue[i]) {
                        self.enqueue(&mut queue, child);
                    }
                }
            }
            start = end;
        }
        (queue, starts)
    }

    fn enqueue(&mut self, queue: &mut Vec<Id>, node: Id) {
        match self.word(node) {
            word @ &mut UNKNOWN if !node.is_empty() => {
                *word = QUEUED;
                queue.push(node);
            }
            &mut BIG => _ = self.big.entry(node).and_modify(|(_, needed)| *needed = self.calls),
            _ => {}
        }
    }

    /// Counts a node whose children have been counted.
    fn count(&mut self, store: &Store, node: Id) {
        *self.word(node) = if node.is_leaf() {
            store.leaf(node).population()
        } else {
            let children = store.children(node);
            let parts = children.map(|child| *self.word(child));
            small_sum(parts).unwrap_or_else(|| {
                let count = big_sum(parts, |quadrant| &self.big[&children[quadrant]].0);
                self.big_bytes += entry_bytes(&count);
                self.big.insert(node, (count, self.calls));
                BIG
            })
        };
    }

    /// Drops a node's count if it is a big one.
    fn forget(&mut self, node: Id) {
        if let Some((count, _)) = self.big.remove(&node) {
            self.big_bytes -= entry_bytes(&count);
            *self.word(node) = UNKNOWN;
        }
    }

    fn word(&mut self, node: Id) -> &mut u64 {
        let table = if node.is_leaf() { &mut self.leaves } else { &mut self.nodes };
        let index = node.index() as usize;
        if index >= table.len() {
            table.resize(index + 1, UNKNOWN);
        }
        &mut table[index]
    }
}

/// The digits of a big count, with about what the table and the allocator add to them.
fn entry_bytes(count: &BigUint) -> usize {
    count.bits() as usize / 8 + 96
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Point;
    use crate::pattern::Op;

    /// Doubles a soup `doublings` times, measuring it each time.
    fn assert_tallies(store: &mut Store, doublings: usize, collect: bool) -> Tally {
        let mut tally = Tally::default();
        assert_eq!(tally.measure(store, &Tree::default()), (BigUint::ZERO, None));
        let mut tree = Tree::soup(store, (64, 64), 1, 0.5).unwrap();
        let soup = tree.population(store);
        for done in 0..doublings {
            assert_eq!(tally.measure(store, &tree), (&soup << done, tree.bounds(store)));
            let side = tree.square().width;
            let copy = tree.shifted(&Point::new(side.clone(), side));
            tree = tree.combine(store, &copy, Op::Union).unwrap();
            if collect {
                store.keep_only(&mut [&mut tree.root]);
            }
        }
        tally
    }

    #[test]
    fn counts_stay_right_past_machine_words_and_across_collections() {
        assert_tallies(&mut Store::new(&crate::Limits::new(usize::MAX)), 100, false);
        assert_tallies(&mut Store::new(&crate::Limits::new(usize::MAX)), 100, true);
    }

    #[test]
    fn big_counts_keep_to_their_share_of_the_memory() {
        let limit = 1 << 19;
        for collect in [false, true] {
            let tally = assert_tallies(&mut Store::new(&crate::Limits::new(limit)), 700, collect);
            assert!(tally.big_bytes <= limit / 8, "{}", tally.big_bytes);
        }
    }
}
