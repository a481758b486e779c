//! Half a cache line of the index: six entry numbers, and a byte of the hash of each.
//!
//! The six tags share one word, so one subtraction compares them all, on any processor, and one
//! atomic load sees them all.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::sync::{AtomicU32, AtomicU64, Zeroable};

pub(super) const WAYS: usize = 6;

/// Each tag has a clear bit above it, which a subtraction sets if the tag was zero.
const TAG_STRIDE: usize = 9;
/// The lowest bit of each tag. The byte below them all says which ways have theirs.
const LOW_BITS: u64 = 0o001_001_001_001_001_001 << 8;
const GUARD_BITS: u64 = LOW_BITS << 8;

#[derive(Default)]
#[repr(C, align(32))]
pub(super) struct Bucket {
    /// A way has no tag while it is vacant, or while its entry is being added.
    pub tags: AtomicU64,
    /// Zero for a vacant way. Ways fill in order, and never change.
    pub entries: [AtomicU32; WAYS],
}

// SAFETY: this holds nothing but integers.
#[allow(unsafe_code)]
unsafe impl Zeroable for Bucket {}

impl Bucket {
    /// The first entry with `tag`. If there is none, that of the last way, which is most
    /// often 0.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn likeliest(&self, tag: u8) -> u32 {
        const LAST_WAY: u64 = 1 << GUARD_BITS.ilog2();
        let ways = Ways::holding(tag, self.tags.load(Relaxed)).0 | LAST_WAY;
        // SAFETY: the bit of the last way is set, so the first set bit is in one of the ways.
        unsafe { self.entries.get_unchecked(way_of_first(ways)) }.load(Acquire)
    }
}

/// What the word of tags gains when `way` is given an entry with `tag`.
#[inline(always)]
pub(super) fn tag_at(tag: u8, way: usize) -> u64 {
    u64::from(tag) << (8 + TAG_STRIDE * way) | 1 << way
}

/// The guard of way n lies in byte n + 2.
#[inline(always)]
fn way_of_first(guards: u64) -> usize {
    guards.trailing_zeros() as usize / 8 - 2
}

/// The first way that has no tag, or [`WAYS`].
#[inline(always)]
pub(super) fn first_untagged(tags: u64) -> usize {
    tags.trailing_ones() as usize
}

/// The ways that hold a tag, and perhaps some others.
#[derive(Clone, Copy)]
pub(super) struct Ways(u64);

impl Ways {
    #[inline(always)]
    pub(super) fn holding(tag: u8, tags: u64) -> Self {
        let difference = tags ^ (u64::from(tag) * LOW_BITS);
        Self(difference.wrapping_sub(LOW_BITS) & GUARD_BITS)
    }
}

impl Iterator for Ways {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let way = (self.0 != 0).then(|| way_of_first(self.0));
        self.0 &= self.0.wrapping_sub(1);
        way
    }
}
