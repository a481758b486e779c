//! A set that numbers its keys: an append-only arena, and a hash index into it.
//!
//! The arena keeps entries in the order they were made, so that those used together lie together.
//! Entry 0 is the key of all zeros.
//!
//! Threads add entries without locks. Each takes a run of numbers, writes a key under the next of
//! them, and publishes that number with one compare-and-swap on the bucket. Whoever loses the race
//! for a way compares keys with the winner, so no key is ever added twice.

#![allow(unsafe_code)]

use std::io;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use crossbeam_utils::CachePadded;
use rayon::ThreadPool;
use rayon::prelude::*;

use super::bucket::{Bucket, WAYS, Ways, first_untagged, tag_at};
use super::key::Key;
use super::sync::{AtomicUsize, KeyCell, Pages, Zeroable};
use crate::kernel::prefetch;

/// A table has no room left. The store must grow, or be collected, with the world stopped.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Full;

/// At most four of a bucket's six ways are used on average, so that few buckets overflow.
const ENTRIES_PER_BUCKET: usize = 4;

/// How many lookups have their cache misses in flight together.
const OVERLAP: usize = 64;

/// How many entries one thread takes at a time when the index is rebuilt.
const INDEXED_AT_ONCE: usize = 1 << 13;

pub(super) const SMALLEST_CAPACITY: usize = 16;

#[derive(Default)]
#[repr(C)]
struct Entry<K, V> {
    key: KeyCell<K>,
    value: V,
}

// SAFETY: both fields are `Zeroable`.
unsafe impl<K: Zeroable, V: Zeroable> Zeroable for Entry<K, V> {}

// SAFETY: a key is written only by the one thread whose `Cursor` holds its number, before that
// number is published with release ordering. Other threads learn numbers only by acquiring them.
unsafe impl<K: Send + Sync, V: Sync> Sync for Entry<K, V> {}

/// A lookup in flight.
#[derive(Clone, Copy)]
struct Probe<'t> {
    bucket: &'t Bucket,
    hash: u64,
}

/// One thread's means of adding to a table, and the run of entry numbers that it has taken.
pub(super) struct Cursor<'t, K, V> {
    table: &'t Table<K, V>,
    next: usize,
    end: usize,
    shared: bool,
}

/// The bucket in which the search for a hash starts.
#[inline(always)]
fn home(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

/// An entry may lie across two cache lines.
#[inline(always)]
fn prefetch_entry<E>(entries: &[E], index: u32) {
    let entry = entries.as_ptr().wrapping_add(index as usize);
    prefetch(entry);
    prefetch(entry.wrapping_add(1).wrapping_byte_sub(1));
}

pub(super) struct Table<K, V> {
    entries: Pages<Entry<K, V>>,
    buckets: Pages<Bucket>,
    /// Random, so that no file can be made to collide.
    seed: u64,
    /// How many numbers have been handed out. Those left unused are holes, with a zero key.
    /// Threads write this, so it is kept off the cache lines that they only read.
    len: Box<CachePadded<AtomicUsize>>,
    /// The table is full at this length, which is at most its capacity.
    usable: usize,
    /// How far the arena had been filled before it was last compacted.
    once_filled: usize,
}

impl<K: Key, V: Zeroable + Sync> Table<K, V> {
    pub(super) fn new() -> Self {
        let seed = ahash::RandomState::new().hash_one(0u8);
        let len = Box::new(CachePadded::new(AtomicUsize::new(1)));
        let (entries, buckets) = (Pages::empty(), Pages::empty());
        let mut table = Self { entries, buckets, seed, len, usable: 1, once_filled: 0 };
        table.set_capacity(SMALLEST_CAPACITY, None).expect("a small table lives on the heap");
        table
    }

    pub(super) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// How many entries lie in pages that have been written.
    pub(super) fn touched(&self) -> usize {
        self.len().max(self.once_filled)
    }

    pub(super) fn set_usable(&mut self, entries: usize) {
        self.usable = entries.clamp(self.len(), self.capacity());
    }

    pub(super) fn seed(&self) -> u64 {
        self.seed
    }

    pub(super) fn capacity(&self) -> usize {
        self.entries.len()
    }

    /// The bytes for one entry, with its share of the index.
    pub(super) const ENTRY_BYTES: usize =
        size_of::<Entry<K, V>>() + size_of::<Bucket>() / ENTRIES_PER_BUCKET;

    /// The most memory that a table of this capacity occupies with `filled` entries.
    pub(super) fn footprint(capacity: usize, filled: usize) -> usize {
        let buckets = capacity.div_ceil(ENTRIES_PER_BUCKET);
        Pages::<Entry<K, V>>::footprint(capacity, filled)
            + Pages::<Bucket>::footprint(buckets, buckets)
    }

    /// The memory that has been touched: the whole index, and the arena as far as it is filled.
    pub(super) fn bytes(&self) -> usize {
        self.len() * size_of::<Entry<K, V>>() + size_of_val(&*self.buckets)
    }

    #[inline(always)]
    pub(super) fn key(&self, index: u32) -> &K {
        // SAFETY: the store passes only numbers that it got from this table, which were published,
        // or else holds it exclusively. A published key is not written while the table is borrowed.
        unsafe { self.entries[index as usize].key.read() }
    }

    #[inline(always)]
    pub(super) fn value(&self, index: u32) -> &V {
        &self.entries[index as usize].value
    }

    #[inline(always)]
    pub(super) fn prefetch(&self, index: u32) {
        prefetch_entry(&self.entries, index);
    }

    #[inline(always)]
    fn home(&self, hash: u64) -> usize {
        home(hash, self.buckets.len())
    }

    #[inline(always)]
    fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }

    /// The number of `key`, which is added if it is new.
    #[inline]
    pub(super) fn intern_alone(&mut self, key: &K) -> Result<u32, Full> {
        let (next, end) = (self.len(), self.usable);
        self.len.store(end, Relaxed);
        // `&mut self` shows that there is no other cursor, so the run is returned by a plain store.
        let mut cursor = ManuallyDrop::new(Cursor { table: self, next, end, shared: false });
        let index = cursor.intern(key, key.hash(self.seed));
        self.len.store(cursor.next, Relaxed);
        index
    }

    /// A way to add entries. Unless it is `shared` it skips the compare-and-swap, and if it is
    /// then used beside another, a key may be added twice.
    pub(super) fn cursor(&self, shared: bool) -> Cursor<'_, K, V> {
        Cursor { table: self, next: 0, end: 0, shared }
    }

    /// Replaces each entry by what `change` makes of it, and closes the gaps where that is `None`.
    ///
    /// The index is void until [`Self::set_capacity`] is called.
    pub(super) fn compact(&mut self, mut change: impl FnMut(u32, &K, &V) -> Option<(K, V)>) {
        let (len, mut kept) = (self.len(), 1);
        for index in 1..len as u32 {
            if let Some((key, value)) = change(index, self.key(index), self.value(index)) {
                self.entries[kept] = Entry { key: KeyCell::new(key), value };
                kept += 1;
            }
        }
        self.entries.zero(kept, len);
        self.once_filled = self.touched();
        self.len.store(kept, Relaxed);
    }

    /// Makes room for `capacity` entries and rebuilds the index. If the system refuses, the table
    /// keeps its size and stays valid.
    pub(super) fn set_capacity(
        &mut self,
        capacity: usize,
        pool: Option<&ThreadPool>,
    ) -> io::Result<()> {
        let (len, old_capacity) = (self.len(), self.capacity());
        let capacity = capacity.max(len).max(SMALLEST_CAPACITY);
        // The index is rebuilt from the arena, so its pages are reused: there are never two.
        self.buckets.zero(0, self.buckets.len());
        // Whichever step is refused, the index has room for the whole arena, or a probe would not end.
        let buckets = |entries: usize| entries.div_ceil(ENTRIES_PER_BUCKET);
        let resized = self.buckets.resize(buckets(capacity.max(old_capacity)));
        let resized = resized.and_then(|()| self.entries.resize(capacity));
        let resized = resized.and(self.buckets.resize(buckets(self.capacity())));
        self.once_filled = self.once_filled.min(self.capacity());
        self.set_usable(self.usable);
        self.index_entry(0, K::ZERO.hash(self.seed), false);
        if let Some(pool) = pool.filter(|_| len > INDEXED_AT_ONCE) {
            let starts = (1..len).into_par_iter().step_by(INDEXED_AT_ONCE);
            let index = |start| self.index_entries(start..len.min(start + INDEXED_AT_ONCE), true);
            pool.install(|| starts.for_each(index));
        } else {
            self.index_entries(1..len, false);
        }
        resized
    }

    fn index_entries(&self, indices: Range<usize>, shared: bool) {
        for start in indices.clone().step_by(OVERLAP) {
            let batch = start as u32..indices.end.min(start + OVERLAP) as u32;
            let mut hashes = [0; OVERLAP];
            for (index, hash) in batch.clone().zip(&mut hashes) {
                *hash = self.key(index).hash(self.seed);
                prefetch(&self.buckets[self.home(*hash)]);
            }
            for (index, hash) in batch.zip(hashes) {
                if !self.key(index).same(&K::ZERO) {
                    self.index_entry(index, hash, shared);
                }
            }
        }
    }

    /// Indexes an entry that is known to be unlike all others, while nobody looks anything up.
    #[inline(always)]
    fn index_entry(&self, index: u32, hash: u64, shared: bool) {
        let mut position = self.home(hash);
        loop {
            let bucket = &self.buckets[position];
            let tags = bucket.tags.load(Relaxed);
            let way = first_untagged(tags);
            if way >= WAYS {
                position = self.after(position);
                continue;
            }
            let with_ours = tags | tag_at(hash, way);
            if !shared {
                bucket.tags.store(with_ours, Relaxed);
            } else if bucket.tags.compare_exchange(tags, with_ours, Relaxed, Relaxed).is_err() {
                continue;
            }
            return bucket.entries[way].store(index, Relaxed);
        }
    }
}

impl<K: Key, V: Zeroable + Sync> Cursor<'_, K, V> {
    /// Looks up each of `keys`, adding the new ones, and writes to `found` what `read` makes of
    /// its number and value. Where `read` also says false, `on_unsettled` is told the key's position.
    ///
    /// A lookup is two cache misses, the bucket and then the entry. One at a time they would cost
    /// ten times what they do overlapped, so each stage is done for many keys before the next.
    #[inline(always)]
    pub(super) fn intern_all<T>(
        &mut self,
        keys: &[K],
        found: &mut [T],
        read: impl Fn(u32, &V) -> (T, bool),
        mut on_unsettled: impl FnMut(usize),
    ) -> Result<(), Full> {
        let table = self.table;
        // Copies, which the compiler can keep in registers across the writes below.
        let (entries, buckets, seed) = (&*table.entries, &*table.buckets, table.seed);
        let mut probes = [const { MaybeUninit::<Probe<'_>>::uninit() }; OVERLAP];
        let (mut likeliest, mut unsettled) = ([MaybeUninit::uninit(); OVERLAP], [0u8; OVERLAP]);
        let mut start = 0;
        while start < keys.len() {
            let count = OVERLAP.min(keys.len() - start);
            let (keys, found) = (&keys[start..][..count], &mut found[start..][..count]);
            for (key, probe) in keys.iter().zip(&mut probes) {
                let hash = key.hash(seed);
                // SAFETY: `home` is below the number of buckets.
                let bucket = unsafe { buckets.get_unchecked(home(hash, buckets.len())) };
                prefetch(bucket);
                probe.write(Probe { bucket, hash });
            }
            // SAFETY: the loop above has written one probe for each key.
            let probes = unsafe { probes[..count].assume_init_ref() };
            for (probe, likeliest) in probes.iter().zip(&mut likeliest) {
                prefetch_entry(entries, *likeliest.write(probe.bucket.likeliest(probe.hash)));
            }
            // SAFETY: the loop above has written one number for each key.
            let likeliest: &[u32] = unsafe { likeliest[..count].assume_init_ref() };

            // Hit or miss is a coin toss, so the misses are listed without a branch.
            let mut misses = 0;
            for i in 0..count {
                // SAFETY: buckets hold only published numbers, which are below the capacity, and
                // the key under a published number is not written again while the table is borrowed.
                let (stored, value) = unsafe {
                    let entry = entries.get_unchecked(likeliest[i] as usize);
                    (entry.key.read(), &entry.value)
                };
                let settled;
                (found[i], settled) = read(likeliest[i], value);
                unsettled[misses % OVERLAP] = i as u8;
                misses += usize::from(!(stored.same(&keys[i]) & settled));
            }
            for i in unsettled[..misses].iter().map(|&i| usize::from(i)) {
                let (key, Probe { bucket, hash }) = (&keys[i], probes[i]);
                let index = match self.intern_in(bucket, key, hash)? {
                    Some(index) => index,
                    None => self.intern(key, hash)?,
                };
                let settled;
                (found[i], settled) = read(index, table.value(index));
                if !settled {
                    on_unsettled(start + i);
                }
            }
            start += count;
        }
        Ok(())
    }

    #[inline(never)]
    fn intern(&mut self, key: &K, hash: u64) -> Result<u32, Full> {
        let table = self.table;
        let mut position = table.home(hash);
        loop {
            if let Some(index) = self.intern_in(&table.buckets[position], key, hash)? {
                return Ok(index);
            }
            position = table.after(position);
        }
    }

    /// Finds or adds `key`, unless the bucket is full of others.
    #[inline(always)]
    fn intern_in(&mut self, bucket: &Bucket, key: &K, hash: u64) -> Result<Option<u32>, Full> {
        let (table, tags) = (self.table, bucket.tags.load(Acquire));
        for way in Ways::holding(hash, tags) {
            let index = bucket.entries[way].load(Acquire);
            if table.key(index).same(key) {
                return Ok(Some(index));
            }
        }
        for way in first_untagged(tags)..WAYS {
            let (fresh, entry) = (self.write_next(key)?, &bucket.entries[way]);
            if !self.shared {
                entry.store(fresh, Release);
                bucket.tags.store(tags | tag_at(hash, way), Release);
            } else if let Err(winner) = entry.compare_exchange(0, fresh, AcqRel, Acquire) {
                self.write_next(&K::ZERO)?;
                if table.key(winner).same(key) {
                    return Ok(Some(winner));
                }
                continue;
            } else {
                bucket.tags.fetch_or(tag_at(hash, way), Release);
            }
            self.next += 1;
            return Ok(Some(fresh));
        }
        Ok(None)
    }

    /// Writes `key` under the cursor's next number, without using that number up.
    #[inline(always)]
    fn write_next(&mut self, key: &K) -> Result<u32, Full> {
        if self.next == self.end {
            self.refill()?;
        }
        // SAFETY: this cursor alone holds the number, and has not published it.
        unsafe { self.table.entries[self.next].key.write(*key) };
        Ok(self.next as u32)
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Full> {
        let (table, capacity) = (self.table, self.table.usable);
        let run = if self.shared { (capacity / 1024).clamp(4, 1024) } else { capacity };
        let end_from = |start: usize| (start + run).min(capacity);
        let take = |start| (start < capacity).then(|| end_from(start));
        self.next = table.len.fetch_update(AcqRel, Acquire, take).map_err(|_| Full)?;
        self.end = end_from(self.next);
        Ok(())
    }
}

impl<K, V> Drop for Cursor<'_, K, V> {
    /// Returns the unused numbers, if none have been handed out after them.
    fn drop(&mut self) {
        if self.next < self.end {
            let _ = self.table.len.compare_exchange(self.end, self.next, AcqRel, Relaxed);
        }
    }
}
