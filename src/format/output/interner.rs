//! Numbers distinct values in the order they are first seen.
//!
//! Saving happens when memory is scarcest, so each value is held once, in a list, and the hash
//! table has only places in that list.

use std::hash::Hash;

use ahash::RandomState;

pub(in crate::format) struct Interner<T> {
    items: Vec<T>,
    /// An open-addressed table, at most half full, of indices plus one.
    slots: Vec<u32>,
    hasher: RandomState,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self { items: Vec::new(), slots: vec![0; 64], hasher: RandomState::new() }
    }
}

impl<T: Hash + Eq> Interner<T> {
    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The index of `item`, and whether it is new.
    #[inline]
    pub fn intern(&mut self, item: T) -> (u32, bool) {
        let slot = self.probe(&item, |index| self.items[index] == item);
        if let Some(index) = self.slots[slot].checked_sub(1) {
            return (index, false);
        }
        self.items.push(item);
        self.slots[slot] = self.items.len() as u32;
        if 2 * self.items.len() > self.slots.len() {
            self.grow();
        }
        (self.items.len() as u32 - 1, true)
    }

    /// The first slot on the item's path that is free or whose index `matches`.
    #[inline]
    fn probe(&self, item: &T, matches: impl Fn(usize) -> bool) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = self.hasher.hash_one(item) as usize & mask;
        while self.slots[slot] != 0 && !matches(self.slots[slot] as usize - 1) {
            slot = (slot + 1) & mask;
        }
        slot
    }

    #[cold]
    fn grow(&mut self) {
        let size = 2 * std::mem::take(&mut self.slots).len();
        self.slots = vec![0; size];
        for (item, number) in self.items.iter().zip(1..) {
            let slot = self.probe(item, |_| false);
            self.slots[slot] = number;
        }
    }
}
