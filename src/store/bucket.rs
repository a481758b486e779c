//! Half a cache line of the index: six entry numbers, and a byte of the hash of each.
//!
//! The six tags share one word, so one subtraction compares them all, on any processor, and one
//! atomic load sees them all.

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::sync::{AtomicU32, AtomicU64, Zeroable};

pub(super) const WAYS: usize = 6;

const LOW_BITS: u64 = 0x0000_0101_0101_0101;
const HIGH_BITS: u64 = LOW_BITS << 7;
/// From this bit up, the word of tags says which ways have theirs.
const TAGGED: usize = 56;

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
    /// The first entry with the tag of `hash`. If there is none, that of the last way, which is most
    /// often 0.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn likeliest(&self, hash: u64) -> u32 {
        const LAST_WAY: u64 = 0x80 << (8 * (WAYS - 1));
        let ways = Ways::holding(hash, self.tags.load(Relaxed)).0 | LAST_WAY;
        // SAFETY: the bit of the last way is set, so the first set bit is in one of the ways.
        unsafe { self.entries.get_unchecked(ways.trailing_zeros() as usize / 8) }.load(Acquire)
    }
}

/// What the word of tags gains when `way` is given an entry with `hash`.
#[inline(always)]
pub(super) fn tag_at(hash: u64, way: usize) -> u64 {
    (hash & 0xff) << (8 * way) | 1 << (TAGGED + way)
}

/// The first way that has no tag, or [`WAYS`].
#[inline(always)]
pub(super) fn first_untagged(tags: u64) -> usize {
    (tags >> TAGGED).trailing_ones() as usize
}

/// The ways that hold the tag of a hash, and perhaps some others.
#[derive(Clone, Copy)]
pub(super) struct Ways(u64);

impl Ways {
    #[inline(always)]
    pub(super) fn holding(hash: u64, tags: u64) -> Self {
        let difference = tags ^ ((hash & 0xff) * LOW_BITS);
        Self(difference.wrapping_sub(LOW_BITS) & !difference & HIGH_BITS)
    }
}

impl Iterator for Ways {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let way = (self.0 != 0).then_some(self.0.trailing_zeros() as usize / 8);
        self.0 &= self.0.wrapping_sub(1);
        way
    }
}
