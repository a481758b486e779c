//! Remembering what an operation made of each node is what lets it cost nodes, not cells.
//!
//! Such a table can outgrow the store it works on, so it counts against the store's limit.

use std::hash::Hash;

use ahash::AHashMap;

use crate::store::Store;
use crate::{Error, Result};

/// Fails unless `bytes` of working memory fit beside `store` within its limit.
pub(super) fn check_room(store: &Store, bytes: usize) -> Result<()> {
    let needed = store.bytes().saturating_add(bytes);
    if needed > store.limit() { Err(Error::OutOfMemory { needed: needed as u64 }) } else { Ok(()) }
}

pub(super) struct Memo<K, V>(AHashMap<K, V>);

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    const CHECK_EVERY: usize = 1 << 12;

    pub fn new() -> Self {
        Self(AHashMap::new())
    }

    pub fn get(&self, key: &K) -> Option<V> {
        self.0.get(key).cloned()
    }

    /// Remembers `value`, and hands it back.
    pub fn insert(&mut self, store: &Store, key: K, value: V) -> Result<V> {
        let bytes = self.0.capacity() * (size_of::<(K, V)>() + 1) * 8 / 7;
        if self.0.len() == self.0.capacity() {
            // While it grows, the old table and one of twice its size exist together.
            check_room(store, 3 * bytes)?;
            self.0.try_reserve(1).map_err(|_| Error::OutOfMemory { needed: 3 * bytes as u64 })?;
        } else if self.0.len().is_multiple_of(Self::CHECK_EVERY) {
            check_room(store, bytes)?;
        }
        self.0.insert(key, value.clone());
        Ok(value)
    }
}
