//! Counting cells: a node's population is the sum of its children's.
//!
//! Counts stay in machine words while they fit. The rest are big integers, of which only two
//! levels are held at a time, since a deep tree has long counts at every level.

use num_bigint::BigUint;

use super::Tree;
use crate::store::{Id, Store};

/// A word from here up is not a count, but says where to find a big one. Four below it still add
/// up without overflow.
pub(super) const BIG: u64 = 1 << 62;

/// The sum of four counts, if it and they are below [`BIG`].
pub(super) fn small_sum(words: [u64; 4]) -> Option<u64> {
    Some(words.into_iter().fold(0, u64::saturating_add)).filter(|&sum| sum < BIG)
}

/// The sum of four counts, where `big` finds the one that a quadrant's word stands for.
pub(super) fn big_sum<'a>(words: [u64; 4], big: impl Fn(usize) -> &'a BigUint) -> BigUint {
    let mut large = (0..4).filter(|&quadrant| words[quadrant] >= BIG).map(big);
    let mut sum = large.next().cloned().unwrap_or_default();
    large.for_each(|count| sum += count);
    sum + words.into_iter().filter(|&word| word < BIG).sum::<u64>()
}

impl Tree {
    pub fn population(&self, store: &Store) -> BigUint {
        const AHEAD: usize = 8;
        let reach = store.reach(self.root);
        let _words = store.budget().charge(reach.len() * size_of::<u64>());
        let mut words = vec![0u64; reach.len()];
        let word_of =
            |words: &[u64], node: Id| if node.is_empty() { 0 } else { words[reach.index(node)] };

        let mut levels = reach.levels();
        let leaves = levels.next().unwrap_or_default();
        for (i, &leaf) in leaves.iter().enumerate() {
            store.prefetch_leaf(*leaves.get(i + AHEAD).unwrap_or(&leaf));
            words[reach.index(leaf)] = store.leaf(leaf).population();
        }
        let mut below = Vec::new();
        for nodes in levels {
            let mut counts = Vec::new();
            for (i, &node) in nodes.iter().enumerate() {
                store.prefetch_node(*nodes.get(i + AHEAD).unwrap_or(&node));
                let parts = store.children(node).map(|child| word_of(&words, child));
                words[reach.index(node)] = small_sum(parts).unwrap_or_else(|| {
                    counts
                        .push(big_sum(parts, |quadrant| &below[(parts[quadrant] - BIG) as usize]));
                    BIG + (counts.len() - 1) as u64
                });
            }
            below = counts;
        }
        below.pop().unwrap_or_else(|| word_of(&words, self.root).into())
    }
}
