//! Looking keys up in a table, many at a time, and adding the new ones.
//!
//! A lookup is two cache misses, the bucket and then the entry. One at a time they would cost ten
//! times what they do overlapped. So the keys go through three stages in groups, and while one group
//! is compared, the entries of the next and the buckets of a third are on their way. Each stage is
//! a short loop of its own, as a processor overlaps only the misses that lie close together.
//!
//! Threads add entries without locks. Each takes a run of numbers, writes a key under the next of
//! them, and publishes that number with one compare-and-swap on the bucket. Whoever loses the race
//! for a way compares keys with the winner, so no key is ever added twice.

#![allow(unsafe_code)]

use std::mem::{ManuallyDrop, MaybeUninit};
use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use super::bucket::{Bucket, WAYS, Ways, first_untagged, tag_at};
use super::key::Key;
use super::sync::Zeroable;
use super::table::{Table, home, prefetch_entry};
use crate::kernel::{prefetch, set_bits};

/// A table has no room left. The store must grow, or be collected, with the world stopped.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Full;

/// How many keys go through a stage together.
const GROUP: usize = 48;

/// The most entry numbers that a cursor takes at once.
const LONGEST_RUN: usize = 1024;

/// Asks another thread to prefault the pages of some entries.
pub(super) type Helper = Box<dyn Fn(Range<usize>) + Send>;

/// One thread's means of adding to a table, and the run of entry numbers that it has taken.
pub(crate) struct Cursor<'t, K, V> {
    table: &'t Table<K, V>,
    next: usize,
    end: usize,
    shared: bool,
    pub helper: Option<Helper>,
}

impl<K: Key, V: Zeroable + Sync> Table<K, V> {
    /// A way to add entries. Unless it is `shared` it skips the compare-and-swap, and if it is
    /// then used beside another, a key may be added twice.
    pub(super) fn cursor(&self, shared: bool) -> Cursor<'_, K, V> {
        Cursor { table: self, next: 0, end: 0, shared, helper: None }
    }

    /// The number of `key`, which is added if it is new.
    #[inline]
    pub(super) fn intern_alone(&mut self, key: &K) -> Result<u32, Full> {
        let (next, end) = (self.len(), self.usable);
        self.len.store(end, Relaxed);
        // `&mut self` shows that there is no other cursor, so the run is returned by a plain store.
        let mut cursor =
            ManuallyDrop::new(Cursor { table: self, next, end, shared: false, helper: None });
        let index = cursor.intern(key);
        self.len.store(cursor.next, Relaxed);
        index
    }
}

/// A lookup in flight.
#[derive(Clone, Copy)]
struct Probe<'t> {
    bucket: &'t Bucket,
    likeliest: u32,
    tag: u8,
}

/// The probes for one group of keys.
struct Probes<'r, 't> {
    room: &'r mut [MaybeUninit<Probe<'t>>; GROUP],
    len: usize,
}

impl<'t> Probes<'_, 't> {
    /// The first stage: starts a probe for each of `keys` that there is room for.
    #[inline(always)]
    fn fetch_buckets<K: Key, V>(&mut self, table: &'t Table<K, V>, keys: &[K]) {
        let (buckets, seed) = (&*table.buckets, table.seed);
        for (key, probe) in keys.iter().zip(&mut *self.room) {
            let hash = key.hash(seed);
            // SAFETY: `home` is below the number of buckets.
            let bucket = unsafe { buckets.get_unchecked(home(hash, buckets.len())) };
            prefetch(bucket);
            probe.write(Probe { bucket, likeliest: 0, tag: hash as u8 });
        }
        self.len = keys.len().min(GROUP);
    }

    /// The second stage.
    #[inline(always)]
    fn fetch_entries<E>(&mut self, entries: &[E]) {
        for probe in self.started() {
            probe.likeliest = probe.bucket.likeliest(probe.tag);
            prefetch_entry(entries, probe.likeliest);
        }
    }

    #[inline(always)]
    fn started(&mut self) -> &mut [Probe<'t>] {
        // SAFETY: only `fetch_buckets` raises `len`, and it has written that many.
        unsafe { self.room[..self.len].assume_init_mut() }
    }
}

impl<'t, K: Key, V: Zeroable + Sync> Cursor<'t, K, V> {
    /// Looks up each of `keys`, adding the new ones, and writes to `found` what `read` makes of
    /// its number and value. Where `read` also says false, `on_unsettled` is told the key's position.
    #[inline(always)]
    pub(super) fn intern_all<T>(
        &mut self,
        keys: &[K],
        found: &mut [T],
        read: impl Fn(u32, &V) -> (T, bool),
        mut on_unsettled: impl FnMut(usize),
    ) -> Result<(), Full> {
        let (table, found) = (self.table, &mut found[..keys.len()]);
        let mut room = [const { [MaybeUninit::uninit(); GROUP] }; 3];
        let [mut first, mut second, mut third] =
            room.each_mut().map(|room| Probes { room, len: 0 });
        let group = |start: usize| start.min(keys.len())..(start + GROUP).min(keys.len());
        third.fetch_buckets(table, keys);
        second.fetch_buckets(table, &keys[group(GROUP)]);
        third.fetch_entries(&table.entries);
        let mut start = 0;
        loop {
            let (now, next) = (group(start), group(start + GROUP));
            if !next.is_empty() {
                first.fetch_buckets(table, &keys[group(start + 2 * GROUP)]);
                second.fetch_entries(&table.entries);
            }
            let (keys, found) = (&keys[now.clone()], &mut found[now]);
            self.settle(third.started(), keys, found, &read, |at| on_unsettled(start + at))?;
            if next.is_empty() {
                return Ok(());
            }
            (first, second, third, start) = (third, first, second, next.start);
        }
    }

    /// The last stage.
    #[inline(always)]
    fn settle<T>(
        &mut self,
        probes: &[Probe<'t>],
        keys: &[K],
        found: &mut [T],
        read: impl Fn(u32, &V) -> (T, bool),
        mut on_unsettled: impl FnMut(usize),
    ) -> Result<(), Full> {
        let (entries, mut misses) = (&*self.table.entries, 0);
        let mut settled;
        let (probes, found) = (&probes[..keys.len()], &mut found[..keys.len()]);
        // Hit or miss is a coin toss, so the misses are listed without a branch.
        for at in (0..keys.len()).rev() {
            let index = probes[at].likeliest;
            // SAFETY: this table's buckets hold only published numbers, which are in its arena.
            let entry = unsafe { entries.get_unchecked(index as usize) };
            let same = entry.published_key().same(&keys[at]);
            (found[at], settled) = read(index, &entry.value);
            misses = 2 * misses + u64::from(!(same & settled));
        }
        for at in set_bits(misses) {
            let index = match self.add_if_plainly_new(probes[at].bucket, &keys[at], probes[at].tag)
            {
                Some(index) => index,
                None => self.intern(&keys[at])?,
            };
            (found[at], settled) = read(index, &entries[index as usize].value);
            if !settled {
                on_unsettled(at);
            }
        }
        Ok(())
    }

    /// The commonest end of a miss: no way has the tag, one is vacant, and a number is at hand.
    #[inline(always)]
    fn add_if_plainly_new(&mut self, bucket: &Bucket, key: &K, tag: u8) -> Option<u32> {
        let tags = bucket.tags.load(Acquire);
        let way = first_untagged(tags);
        if Ways::holding(tag, tags).next().is_some() || way >= WAYS || self.next == self.end {
            return None;
        }
        self.add(bucket, way, key, tag).ok()
    }

    /// Adds `key` at a way that had no tag, or returns the entry that another thread has put there.
    /// The cursor must have a number.
    #[inline(always)]
    fn add(&mut self, bucket: &Bucket, way: usize, key: &K, tag: u8) -> Result<u32, u32> {
        let (fresh, cell) = (self.next as u32, &self.table.entries[self.next].key);
        assert!(self.next < self.end);
        // SAFETY: this cursor alone holds the number, and has not published it.
        unsafe { cell.write(*key) };
        if !self.shared {
            bucket.entries[way].store(fresh, Release);
            bucket.tags.store(bucket.tags.load(Relaxed) | tag_at(tag, way), Release);
        } else if let Err(winner) = bucket.entries[way].compare_exchange(0, fresh, AcqRel, Acquire)
        {
            // SAFETY: as above, since the number has not been published after all.
            unsafe { cell.write(K::ZERO) };
            return Err(winner);
        } else {
            bucket.tags.fetch_or(tag_at(tag, way), Release);
        }
        self.next += 1;
        Ok(fresh)
    }

    #[inline(never)]
    fn intern(&mut self, key: &K) -> Result<u32, Full> {
        let (table, hash) = (self.table, key.hash(self.table.seed));
        let (mut position, tag) = (table.home(hash), hash as u8);
        loop {
            let bucket = &table.buckets[position];
            let tags = bucket.tags.load(Acquire);
            for way in Ways::holding(tag, tags) {
                let index = bucket.entries[way].load(Acquire);
                if table.key(index).same(key) {
                    return Ok(index);
                }
            }
            for way in first_untagged(tags)..WAYS {
                if self.next == self.end {
                    self.refill()?;
                }
                match self.add(bucket, way, key, tag) {
                    Err(winner) if !table.key(winner).same(key) => {}
                    Ok(index) | Err(index) => return Ok(index),
                }
            }
            position = table.after(position);
        }
    }

    #[cold]
    fn refill(&mut self) -> Result<(), Full> {
        let (table, capacity) = (self.table, self.table.usable);
        let run = if self.shared { (capacity / 1024).clamp(4, LONGEST_RUN) } else { LONGEST_RUN };
        let end_from = |start: usize| (start + run).min(capacity);
        let take = |start| (start < capacity).then(|| end_from(start));
        self.next = table.len.fetch_update(AcqRel, Acquire, take).map_err(|_| Full)?;
        self.end = end_from(self.next);
        // Even with no helper this pays: threads that met at a fresh page would each zero one.
        if let Some(pages) = table.claim_pages(self.end) {
            match &self.helper {
                Some(helper) => helper(pages),
                None => table.entries.prefault(pages),
            }
        }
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
