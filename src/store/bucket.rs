//! Half a cache line of the index: six entry numbers, and ten bits of the hash of each.
//!
//! The six tags share one word, so one subtraction compares them all, on any processor, and one
//! atomic load sees them all.

#![allow(unsafe_code)]

use std::sync::atomic::Ordering::{Acquire, Relaxed};

use super::sync::{AtomicU32, AtomicU64, Zeroable};

pub(super) const WAYS: usize = 6;

const TAG_BITS: u32 = 10;
const LOW_BITS: u64 = ((1 << (TAG_BITS * WAYS as u32)) - 1) / ((1 << TAG_BITS) - 1);
const HIGH_BITS: u64 = LOW_BITS << (TAG_BITS - 1);

#[derive(Default)]
#[repr(C, align(32))]
pub(super) struct Bucket {
    /// Zero for a way that is vacant, or whose entry is being added just now.
    pub tags: AtomicU64,
    /// Zero for a vacant way, which has no tag either. Ways fill in order, and never change.
    pub entries: [AtomicU32; WAYS],
}

// SAFETY: this holds nothing but integers.
unsafe impl Zeroable for Bucket {}

impl Bucket {
    /// The first entry with `tag`. If there is none, that of the last way, which is most often 0.
    #[inline(always)]
    pub(super) fn likeliest(&self, tag: u64) -> u32 {
        const LAST_WAY: u64 = 1 << (TAG_BITS * WAYS as u32 - 1);
        let ways = Ways::holding(tag, self.tags.load(Relaxed)).0 | LAST_WAY;
        // SAFETY: the bit of the last way is set, so the first set bit is in one of the ways.
        unsafe { self.entries.get_unchecked(Ways(ways).first()) }.load(Acquire)
    }
}

/// The part of a hash that a bucket keeps. It is never zero.
#[inline(always)]
pub(super) fn tag_of(hash: u64) -> u64 {
    hash & ((1 << TAG_BITS) - 1) | 1
}

/// `tag` as it stands in the word of tags at `way`.
#[inline(always)]
pub(super) fn tag_at(tag: u64, way: usize) -> u64 {
    tag << (way as u32 * TAG_BITS)
}

/// The ways that hold a tag. The first is exact; later ones may be false alarms.
#[derive(Clone, Copy)]
pub(super) struct Ways(u64);

impl Ways {
    #[inline(always)]
    pub(super) fn holding(tag: u64, tags: u64) -> Self {
        let difference = tags ^ (tag * LOW_BITS);
        Self(difference.wrapping_sub(LOW_BITS) & !difference & HIGH_BITS)
    }

    /// The first way, or [`WAYS`] if there is none.
    #[inline(always)]
    pub(super) fn first(self) -> usize {
        (self.0.trailing_zeros() / TAG_BITS) as usize
    }
}

impl Iterator for Ways {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let way = self.first();
            self.0 &= self.0 - 1;
            way
        })
    }
}
