//! Counting cells: a node's population is the sum of its children's.
//!
//! Counts stay in machine words while they fit. The rest are big integers, of which only two
//! levels are held at a time, since a deep tree has long counts at every level.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use ahash::AHashMap;
use num_bigint::BigUint;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::Tree;
use crate::Result;
use crate::limits::{Interrupt, Reservation};
use crate::store::{Id, Store};

/// A word from here up is not a count, but says where to find a big one.
const BIG: u64 = 1 << 62;

/// How many squares ahead their parts are fetched.
const AHEAD: usize = 8;
/// How many squares one thread takes at a time.
const COUNTED_AT_ONCE: usize = 1 << 12;

/// The sum of some counts, if it and they are below [`BIG`].
#[inline]
fn small_sum(words: impl IntoIterator<Item = u64>) -> Option<u64> {
    Some(words.into_iter().fold(0, u64::saturating_add)).filter(|&sum| sum < BIG)
}

/// The big counts of one level, to which words from [`BIG`] up refer.
#[derive(Default)]
pub(super) struct BigCounts(Vec<BigUint>);

impl BigCounts {
    /// The word for the sum of `words`, which are those of the level `before`.
    #[inline]
    pub fn sum(&mut self, words: impl Iterator<Item = u64> + Clone, before: &Self) -> u64 {
        small_sum(words.clone()).unwrap_or_else(|| {
            let add = |sum: BigUint, word: u64| match word.checked_sub(BIG) {
                Some(index) => sum + &before.0[index as usize],
                None => sum + word,
            };
            self.0.push(words.fold(BigUint::ZERO, add));
            BIG + (self.0.len() - 1) as u64
        })
    }

    pub fn value(&self, word: u64) -> BigUint {
        word.checked_sub(BIG).map_or_else(|| word.into(), |index| self.0[index as usize].clone())
    }
}

impl Tree {
    pub fn population(&self, store: &Store) -> BigUint {
        self.population_on(store, None, &Interrupt::default()).expect("nothing stops it")
    }

    /// [`Self::population`], with threads to share the wide levels, and stopped between two levels.
    pub fn population_on(
        &self,
        store: &Store,
        pool: Option<&ThreadPool>,
        interrupt: &Interrupt,
    ) -> Result<BigUint> {
        let reach = store.reach(self.root);
        let _words = store.budget().charge(reach.len() * size_of::<u64>());
        let words: Vec<AtomicU64> = (0..reach.len()).map(|_| 0.into()).collect();
        let word_of = |id: Id| if id.is_empty() { 0 } else { words[reach.index(id)].load(Relaxed) };
        let count = |squares: &[Id], below: &BigCounts| {
            let mut counts = BigCounts::default();
            for (i, &id) in squares.iter().enumerate() {
                let later = *squares.get(i + AHEAD).unwrap_or(&id);
                let word = if id.is_leaf() {
                    store.prefetch_leaf(later);
                    store.leaf_population(id)
                } else {
                    store.prefetch_node(later);
                    counts.sum(store.children(id).map(word_of).into_iter(), below)
                };
                words[reach.index(id)].store(word, Relaxed);
            }
            counts
        };

        let mut below = BigCounts::default();
        for (level, squares) in (store.leaf_level()..).zip(reach.levels()) {
            interrupt.check()?;
            // Below this level even a full square has a small count.
            match pool.filter(|_| 2 * level < BIG.ilog2() && squares.len() > COUNTED_AT_ONCE) {
                Some(pool) => pool.install(|| {
                    squares.par_chunks(COUNTED_AT_ONCE).for_each(|some| drop(count(some, &below)));
                }),
                None => below = count(squares, &below),
            }
        }
        Ok(below.value(word_of(self.root)))
    }
}

/// The populations of the nodes of one store, for counting one generation after another.
pub(crate) struct PopulationCache {
    /// By the index of an id: a count, [`BIG`] for one that is in `big`, or [`Self::UNKNOWN`].
    leaves: Vec<u64>,
    nodes: Vec<u64>,
    /// Each with the number of the last call that needed it.
    big: AHashMap<Id, (BigUint, u64)>,
    big_bytes: usize,
    calls: u64,
    epoch: u64,
    memory: Reservation,
}

impl PopulationCache {
    /// No square with cells has the count 0, so a fresh table is all unknown.
    const UNKNOWN: u64 = 0;
    const QUEUED: u64 = u64::MAX;

    /// The most memory that big counts may take. A tree 100,000 levels deep has gigabytes of them.
    const MAX_BIG_BYTES: usize = 64 << 20;

    /// The population of `tree`. The cache is started anew if the store has been collected, and is
    /// done without if it would take more than half of the free memory.
    pub fn count(cache: &mut Option<Self>, store: &Store, tree: &Tree) -> BigUint {
        let current = cache.take().filter(|cache| cache.epoch == store.epoch());
        let held = current.as_ref().map_or(0, |cache| cache.memory.bytes());
        let (room, words) =
            (store.budget().available().saturating_add(held) / 2, store.len() * size_of::<u64>());
        if words > room / 2 {
            drop(current);
            return tree.population(store);
        }
        let cache = cache.insert(current.unwrap_or_else(|| Self {
            leaves: Vec::new(),
            nodes: Vec::new(),
            big: AHashMap::new(),
            big_bytes: 0,
            calls: 0,
            epoch: store.epoch(),
            memory: store.budget().charge(0),
        }));
        let population = cache.update(store, tree.root, Self::MAX_BIG_BYTES.min(room / 8));
        cache.memory.set(words + cache.big_bytes);
        population
    }

    fn update(&mut self, store: &Store, root: Id, room_for_big: usize) -> BigUint {
        if self.big_bytes > room_for_big {
            let stale = self.big.iter().filter(|(_, (_, needed))| *needed < self.calls);
            let stale: Vec<_> = stale.map(|(&node, _)| node).collect();
            stale.into_iter().for_each(|node| self.forget(node));
        }
        self.calls += 1;

        let uncounted = store.levels(root, |node| self.enqueue(node));
        let levels: Vec<_> = uncounted.iter().collect();
        let mut forgotten = 0;
        for (done, nodes) in levels.iter().enumerate() {
            nodes.iter().for_each(|&node| self.add(store, node));
            // The lowest levels go first: a growing pattern builds on the highest.
            while self.big_bytes > 2 * room_for_big && forgotten < done {
                levels[forgotten].iter().for_each(|&node| self.forget(node));
                forgotten += 1;
            }
        }
        match *self.word(root) {
            BIG => self.big[&root].0.clone(),
            count => count.into(),
        }
    }

    /// Whether `node` has yet to be counted, and has not been met before in this call.
    fn enqueue(&mut self, node: Id) -> bool {
        match self.word(node) {
            word @ &mut Self::UNKNOWN if !node.is_empty() => {
                *word = Self::QUEUED;
                return true;
            }
            &mut BIG => _ = self.big.entry(node).and_modify(|(_, needed)| *needed = self.calls),
            _ => {}
        }
        false
    }

    /// Counts a node whose children have been counted.
    fn add(&mut self, store: &Store, node: Id) {
        *self.word(node) = if node.is_leaf() {
            store.leaf_population(node)
        } else {
            let parts = store.children(node).map(|child| (child, *self.word(child)));
            small_sum(parts.map(|(_, word)| word)).unwrap_or_else(|| {
                let add = |sum: BigUint, (child, word)| match word {
                    BIG => sum + &self.big[&child].0,
                    _ => sum + word,
                };
                let count = parts.into_iter().fold(BigUint::ZERO, add);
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
            *self.word(node) = Self::UNKNOWN;
        }
    }

    fn word(&mut self, node: Id) -> &mut u64 {
        let table = if node.is_leaf() { &mut self.leaves } else { &mut self.nodes };
        let index = node.index() as usize;
        if index >= table.len() {
            table.resize(index + 1, Self::UNKNOWN);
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
    use crate::pattern::Op;
    use crate::{Limits, Point};

    /// Doubles a soup `doublings` times, counting it each time.
    fn assert_counts(limit: usize, doublings: usize, collect: bool) -> PopulationCache {
        let (store, mut cache) =
            (&mut Store::new(&Limits::new(limit), crate::leaf::LeafKind::Bits), None);
        assert_eq!(PopulationCache::count(&mut cache, store, &Tree::default()), BigUint::ZERO);
        let mut tree = Tree::soup(store, (64, 64), 1, 0.5).unwrap();
        let soup = tree.population(store);
        for done in 0..doublings {
            assert_eq!(PopulationCache::count(&mut cache, store, &tree), &soup << done);
            let side = tree.square().width;
            let copy = tree.shifted(&Point::new(side.clone(), side));
            tree = tree.combine(store, &copy, Op::Union).unwrap();
            if collect {
                store.keep_only(&mut [&mut tree.root]);
            }
        }
        cache.unwrap()
    }

    #[test]
    fn counts_stay_right_past_machine_words_and_across_collections() {
        assert_counts(usize::MAX, 100, false);
        assert_counts(usize::MAX, 100, true);
    }

    #[test]
    fn threads_count_what_one_thread_counts() {
        let store = &mut Store::new(&Limits::new(usize::MAX), crate::leaf::LeafKind::Bits);
        let tree = Tree::soup(store, (4200, 4200), 1, 0.5).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert!(store.reach(tree.root).levels().nth(1).unwrap().len() > COUNTED_AT_ONCE);
        let alone = PopulationCache::count(&mut None, store, &tree);
        assert_eq!(tree.population_on(store, Some(&pool), &Interrupt::default()), Ok(alone));
    }

    #[test]
    fn big_counts_keep_to_their_share_of_the_memory() {
        let limit = 1 << 19;
        for collect in [false, true] {
            let cache = assert_counts(limit, 700, collect);
            assert!(cache.big_bytes <= limit / 8, "{}", cache.big_bytes);
        }
    }
}
