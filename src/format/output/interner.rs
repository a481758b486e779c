//! Numbers distinct values in the order they are first seen.
//!
//! Saving happens when memory is scarcest, so each value is held once, in a list, and the hash
//! table has only places in that list. The bits that a place does not need hold more of the hash,
//! so a lookup seldom reads a wrong value.

use std::hash::Hash;

use ahash::RandomState;

use crate::kernel::prefetch;

pub(in crate::format) struct Interner<T> {
    items: Vec<T>,
    /// Open addressing, at most three quarters full: 0, or an index plus one below some hash bits.
    slots: Vec<u32>,
    hasher: RandomState,
}

/// An item whose slot is on its way into the cache.
#[derive(Clone, Copy)]
pub(in crate::format) struct Hashed<T>(T, u64);

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), slots: vec![0; 64], hasher: RandomState::new() }
    }
}

impl<T: Hash + Eq + Copy> Interner<T> {
    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.slots[..])
    }

    /// The first half of a lookup. Doing it for several items overlaps their cache misses.
    #[inline]
    pub fn prepare(&self, item: T) -> Hashed<T> {
        let hash = self.hasher.hash_one(item);
        prefetch(&raw const self.slots[hash as usize & (self.slots.len() - 1)]);
        Hashed(item, hash)
    }

    /// The item's index, and whether it is new.
    #[inline]
    pub fn intern(&mut self, Hashed(item, hash): Hashed<T>) -> (usize, bool) {
        let (slot, tag) = self.probe(hash, |index| self.items[index] == item);
        if self.slots[slot] != 0 {
            return ((self.slots[slot] ^ tag) as usize - 1, false);
        }
        self.items.push(item);
        self.slots[slot] = tag | self.items.len() as u32;
        if 4 * self.items.len() > 3 * self.slots.len() {
            self.grow();
        }
        (self.items.len() - 1, true)
    }

    /// The first slot on the path of `hash` that is free or whose index `matches`, and its tag.
    #[inline]
    fn probe(&self, hash: u64, matches: impl Fn(usize) -> bool) -> (usize, u32) {
        let mask = self.slots.len() - 1;
        let (mut slot, tag) = (hash as usize & mask, (hash >> 32) as u32 & !(mask as u32));
        loop {
            let number = (self.slots[slot] ^ tag) as usize;
            if self.slots[slot] == 0 || (number <= mask && matches(number - 1)) {
                return (slot, tag);
            }
            slot = (slot + 1) & mask;
        }
    }

    #[cold]
    fn grow(&mut self) {
        let size = 2 * std::mem::take(&mut self.slots).len();
        self.slots = vec![0; size];
        for (item, number) in self.items.iter().zip(1..) {
            let (slot, tag) = self.probe(self.hasher.hash_one(item), |_| false);
            self.slots[slot] = tag | number;
        }
    }
}
