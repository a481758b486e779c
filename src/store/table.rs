//! A set that numbers its keys: an append-only arena, and a hash index into it.
//!
//! The arena keeps entries in the order they were made, so that those used together lie together.
//! Entry 0 is the key of all zeros.

#![allow(unsafe_code)]

use std::io;
use std::ops::{Deref, Range};
use std::sync::atomic::Ordering::Relaxed;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::bucket::{Bucket, WAYS, first_untagged, tag_at};
use super::key::Key;
use super::sync::{AtomicUsize, KeyCell, Pages, Zeroable};
use crate::kernel::prefetch;
use crate::store::abort::Abort;

/// At most four of a bucket's six ways are used on average, so that few buckets overflow.
const ENTRIES_PER_BUCKET: usize = 4;

/// How many entries are indexed with their cache misses in flight together.
const OVERLAP: usize = 64;

const BUCKETS_IN_A_HUGE_PAGE: usize = 1 << 16;

pub(super) const SMALLEST_CAPACITY: usize = 16;

#[derive(Default)]
#[repr(C)]
pub(super) struct Entry<K, V> {
    pub key: KeyCell<K>,
    pub value: V,
}

impl<K, V> Entry<K, V> {
    #[inline(always)]
    pub(super) fn published_key(&self) -> &K {
        // SAFETY: the store reads only entries whose numbers it got from their table, which were
        // published, or else holds it exclusively. A published key is not written while the table
        // is borrowed.
        unsafe { self.key.read() }
    }
}

// SAFETY: both fields are `Zeroable`.
unsafe impl<K: Zeroable, V: Zeroable> Zeroable for Entry<K, V> {}

// SAFETY: a key is written only by the one thread whose `Cursor` holds its number, before that
// number is published with release ordering. Other threads learn numbers only by acquiring them.
unsafe impl<K: Send + Sync, V: Sync> Sync for Entry<K, V> {}

/// The bucket in which the search for a hash starts.
#[inline(always)]
pub(super) fn home(hash: u64, buckets: usize) -> usize {
    ((u128::from(hash) * buckets as u128) >> 64) as usize
}

/// An entry may lie across two cache lines.
#[inline(always)]
pub(super) fn prefetch_entry<E>(entries: &[E], index: u32) {
    let entry = entries.as_ptr().wrapping_add(index as usize);
    prefetch(entry);
    prefetch(entry.wrapping_add(1).wrapping_byte_sub(1));
}

/// A counter with cache lines of its own. Padding gives it those faster than an aligned allocation.
#[repr(C)]
pub(crate) struct Apart([u8; 120], AtomicUsize, [u8; 120]);

impl Deref for Apart {
    type Target = AtomicUsize;

    fn deref(&self) -> &AtomicUsize {
        &self.1
    }
}

pub(crate) struct Table<K, V> {
    pub(super) entries: Pages<Entry<K, V>>,
    pub(super) buckets: Pages<Bucket>,
    /// Random, so that no file can be made to collide.
    pub seed: u64,
    /// How many numbers have been handed out. Those left unused are holes, with a zero key.
    /// Threads write this, so it is kept off the cache lines that they only read.
    pub len: Box<Apart>,
    /// The table is full at this length, which is at most its capacity.
    pub usable: usize,
    /// How far the arena has been prefaulted, or was filled before it was last compacted.
    touched: std::sync::atomic::AtomicUsize,
}

impl<K: Key, V: Zeroable + Sync> Table<K, V> {
    pub(super) fn new() -> Self {
        let seed = ahash::RandomState::new().hash_one(0u8);
        let len = Box::new(Apart([0; 120], AtomicUsize::new(1), [0; 120]));
        let (entries, buckets) = (Pages::empty(), Pages::empty());
        let mut table = Self { entries, buckets, seed, len, usable: 1, touched: 0.into() };
        table
            .set_capacity(SMALLEST_CAPACITY, None, &Abort::default())
            .expect("a small table lives on the heap");
        table
    }

    pub(super) fn len(&self) -> usize {
        self.len.load(Relaxed)
    }

    /// How many entries lie in pages that have been written.
    pub(super) fn touched(&self) -> usize {
        self.len().max(self.touched.load(Relaxed))
    }

    /// The entries that the caller is to prefault, now that the numbers up to `end` are in use.
    pub(super) fn claim_pages(&self, end: usize) -> Option<Range<usize>> {
        let wanted = self.entries.worth_prefaulting(end).min(self.usable);
        let done = self.touched.load(Relaxed);
        (done.max(end) < wanted && self.touched.fetch_max(wanted, Relaxed) < wanted)
            .then_some(done.max(end)..wanted)
    }

    pub(super) fn set_usable(&mut self, entries: usize) {
        self.usable = entries.clamp(self.len(), self.capacity());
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
        self.entries[index as usize].published_key()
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
    pub(super) fn home(&self, hash: u64) -> usize {
        home(hash, self.buckets.len())
    }

    #[inline(always)]
    pub(super) fn after(&self, bucket: usize) -> usize {
        if bucket + 1 == self.buckets.len() { 0 } else { bucket + 1 }
    }

    /// Replaces each entry by what `change` makes of it, and closes the gaps where that is `None`.
    /// It is told the entry's number, and the one that it would get.
    ///
    /// The index is void until [`Self::set_capacity`] is called.
    pub(super) fn compact(
        &mut self,
        abort: &Abort,
        mut change: impl FnMut(u32, usize, &K, &V) -> Option<(K, V)>,
    ) {
        let (len, mut kept) = (self.len(), 1);
        for index in 1..len as u32 {
            if index as usize % Abort::STRIDE == 1 && abort.is_due() {
                return;
            }
            if let Some((key, value)) = change(index, kept, self.key(index), self.value(index)) {
                self.entries[kept] = Entry { key: KeyCell::new(key), value };
                kept += 1;
            }
        }
        self.entries.zero(kept, len);
        self.touched = self.touched().into();
        self.len.store(kept, Relaxed);
    }

    /// Makes room for `capacity` entries and rebuilds the index. If the system refuses, the table
    /// keeps its size and stays valid.
    pub(super) fn set_capacity(
        &mut self,
        capacity: usize,
        pool: Option<&ThreadPool>,
        abort: &Abort,
    ) -> io::Result<()> {
        if abort.is_due() {
            return Ok(());
        }
        let (len, old_capacity) = (self.len(), self.capacity());
        let capacity = capacity.max(len).max(SMALLEST_CAPACITY);
        // The index is rebuilt from the arena, so its pages are reused: there are never two.
        self.buckets.zero(0, self.buckets.len());
        // Whichever step is refused, the index has room for the whole arena, or a probe would not end.
        let buckets = |entries: usize| entries.div_ceil(ENTRIES_PER_BUCKET);
        let resized = self.buckets.resize(buckets(capacity.max(old_capacity)));
        let resized = resized.and_then(|()| self.entries.resize(capacity));
        let resized = resized.and(self.buckets.resize(buckets(self.capacity())));
        self.touched = self.touched().min(self.capacity()).into();
        self.set_usable(self.usable);
        let pool = pool.filter(|_| len > Abort::STRIDE);
        self.prefault_index(pool, abort);
        self.index_entry(0, K::ZERO.hash(self.seed), false);
        let index = |entries| self.index_entries(entries, pool.is_some());
        in_parts(1..len, Abort::STRIDE, pool, abort, index);
        resized
    }

    /// Left to the insertions, each page would fault once when it is read and again when it is
    /// written, and in every thread at once.
    fn prefault_index(&self, pool: Option<&ThreadPool>, abort: &Abort) {
        let prefault = |buckets| self.buckets.prefault(buckets);
        in_parts(0..self.buckets.len(), BUCKETS_IN_A_HUGE_PAGE, pool, abort, prefault);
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
            let with_ours = tags | tag_at(hash as u8, way);
            if !shared {
                bucket.tags.store(with_ours, Relaxed);
            } else if bucket.tags.compare_exchange(tags, with_ours, Relaxed, Relaxed).is_err() {
                continue;
            }
            return bucket.entries[way].store(index, Relaxed);
        }
    }
}

/// Calls `work` on `all`, a part at a time, on the threads of `pool` if there is one.
fn in_parts(
    all: Range<usize>,
    part: usize,
    pool: Option<&ThreadPool>,
    abort: &Abort,
    work: impl Fn(Range<usize>) + Sync,
) {
    let end = all.end;
    let each = |start| {
        if !abort.is_due() {
            work(start..end.min(start + part));
        }
    };
    match pool {
        Some(pool) => pool.install(|| all.into_par_iter().step_by(part).for_each(each)),
        None => all.step_by(part).for_each(each),
    }
}
