//! When each entry of a table was last used, from which the collector judges what it is worth.
//!
//! An arena is in order of age, so how full it is serves as a clock, and an entry's place tells when
//! it was made. One byte more tells when it was last asked for. Most results are asked for by their
//! neighbours at once and then never again, but one that has been in use for long tends to stay so.
//! Worth therefore rises with the span of an entry's use, and falls with the time since.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use crate::kernel::prefetch;

/// The clock runs through this many ticks as the arena fills.
const TICKS: usize = 64;

/// A stamp for each entry, or none at all while a collection is far off.
#[derive(Default)]
pub(super) struct Recency {
    stamps: Vec<AtomicU8>,
}

/// The entries that were made in one tick, and last used in another.
#[derive(Clone, Copy)]
pub(super) struct Class {
    made: usize,
    used: usize,
    pub worth: f32,
}

impl Recency {
    #[inline]
    pub(super) fn is_on(&self) -> bool {
        !self.stamps.is_empty()
    }

    fn entries_in_a_tick(&self) -> usize {
        self.stamps.len().div_ceil(TICKS)
    }

    /// Keeps stamps for a table of this capacity from now on.
    pub(super) fn cover(&mut self, capacity: usize) {
        let before = self.stamps.len();
        if capacity != before {
            self.stamps.truncate(capacity);
            self.rescale(before, capacity);
            self.stamps.reserve_exact(capacity - self.stamps.len());
            self.stamps.resize_with(capacity, AtomicU8::default);
            self.stamps.shrink_to_fit();
        }
    }

    fn rescale(&mut self, numerator: usize, denominator: usize) {
        let scaled: [u8; TICKS] =
            std::array::from_fn(|tick| (tick * numerator / denominator).min(TICKS - 1) as u8);
        for stamp in self.stamps.iter_mut().map(AtomicU8::get_mut) {
            *stamp = scaled[usize::from(*stamp) % TICKS];
        }
    }

    /// Records that `entries` are used while their table is `len` long.
    #[inline]
    pub(super) fn stamp(
        &self,
        len: impl Fn() -> usize,
        entries: impl Iterator<Item = u32> + Clone,
    ) {
        if !self.is_on() {
            return;
        }
        let (stamps, now) = (&self.stamps[..], ((len() - 1) / self.entries_in_a_tick()) as u8);
        entries.clone().for_each(|entry| prefetch(stamps.as_ptr().wrapping_add(entry as usize)));
        entries.for_each(|entry| stamps[entry as usize].store(now, Relaxed));
    }

    /// The classes of a table that is `len` long, in no order.
    pub(super) fn classes(&mut self, len: usize) -> impl Iterator<Item = Class> + use<> {
        let tick = self.entries_in_a_tick();
        for (made, stamps) in (0..).zip(self.stamps.chunks_mut(tick)) {
            stamps.iter_mut().map(AtomicU8::get_mut).for_each(|used| *used = made.max(*used));
        }
        let ticks = len.div_ceil(tick);
        let class = move |made: usize, used: usize| {
            let worth = ((used - made + 1) as f32).sqrt() / (ticks - used) as f32;
            Class { made, used, worth }
        };
        (0..ticks).flat_map(move |made| (made..ticks).map(move |used| class(made, used)))
    }

    /// The entries of one of the [`Self::classes`], the youngest first.
    #[allow(unsafe_code)]
    pub(super) fn members(&mut self, class: Class, len: usize) -> impl Iterator<Item = u32> {
        let tick = self.entries_in_a_tick();
        let start = (class.made * tick).max(1);
        let stamps = &mut self.stamps[start..len.min((class.made + 1) * tick)];
        // SAFETY: an `AtomicU8` is laid out as a `u8`, and `&mut` rules out a write meanwhile.
        let stamps = unsafe { &*(std::ptr::from_mut(stamps) as *const [u8]) };
        memchr::memrchr_iter(class.used as u8, stamps).map(move |at| (start + at) as u32)
    }

    /// Follows an entry that a collection has moved down.
    #[inline]
    pub(super) fn moved(&mut self, from: u32, to: usize) {
        if self.is_on() {
            self.stamps[to] = (*self.stamps[from as usize].get_mut()).into();
        }
    }

    /// Turns the clock back, as a collection has shortened the table from `before` to `after`.
    pub(super) fn compacted(&mut self, before: usize, after: usize) {
        self.stamps.iter_mut().skip(after).for_each(|stamp| *stamp = 0.into());
        self.rescale(after, before);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_stays_in_use_ranks_above_what_is_only_young() {
        let (mut recency, len) = (Recency::default(), 10 * TICKS);
        recency.cover(len);
        let [lasting, forgotten, young] = [5, 6, len as u32 - 25];
        recency.stamp(|| 100, [lasting, forgotten].into_iter());
        recency.stamp(|| len - 20, [lasting, young].into_iter());

        let mut classes: Vec<_> = recency.classes(len).collect();
        classes.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        let mut order = Vec::new();
        classes.into_iter().for_each(|class| order.extend(recency.members(class, len)));
        let rank = |entry| order.iter().position(|&it| it == entry).unwrap();
        assert!(rank(lasting) < rank(young) && rank(young) < rank(forgotten));
        order.sort_unstable();
        assert!(order.into_iter().eq(1..len as u32));
    }
}
