//! Remembering what an operation made of each node is what lets it cost nodes, not cells.

use std::hash::Hash;

use ahash::AHashMap;

use crate::limits::{Interrupt, Limits, Reservation};
use crate::store::Store;
use crate::{Error, Result};

/// A hash map that keeps to the limits of a store, as it can outgrow the store itself.
pub(crate) struct Memo<K, V> {
    map: AHashMap<K, V>,
    memory: Reservation,
    interrupt: Interrupt,
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    const CHECK_EVERY: usize = 1 << 12;

    pub fn new(store: &Store) -> Self {
        Self::within(&store.limits())
    }

    pub fn within(limits: &Limits) -> Self {
        let (memory, interrupt) = (limits.budget.charge(0), limits.interrupt.clone());
        Self { map: AHashMap::new(), memory, interrupt }
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.map.get(key).cloned()
    }

    /// Remembers `value`, and hands it back.
    pub fn insert(&mut self, key: K, value: V) -> Result<V> {
        if self.map.len() == self.map.capacity() {
            // While it grows, the old table and one of twice its size exist together.
            let bytes = self.bytes();
            self.memory.resize(3 * bytes)?;
            self.map.try_reserve(1).map_err(|_| Error::OutOfMemory { needed: bytes as u64 })?;
            self.memory.set(self.bytes());
        }
        if (self.map.len() + 1).is_multiple_of(Self::CHECK_EVERY) {
            self.interrupt.check()?;
        }
        self.map.insert(key, value.clone());
        Ok(value)
    }

    fn bytes(&self) -> usize {
        self.map.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7
    }
}
