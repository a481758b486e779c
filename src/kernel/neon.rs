//! NEON as a [`Vector`].
//!
//! The vector type is private, and only the entry point names it. So wherever one of its methods
//! runs, the processor has been checked: that is the "checked" of the safety notes.

#![allow(unsafe_code)]

use std::arch::aarch64::*;
use std::ops::Not;

use super::bytes::CELLS;
use super::vector::{Job, Vector, operator};

#[target_feature(enable = "neon")]
pub(super) fn run_neon<J: Job>(job: J) -> J::Output {
    job.run::<Neon>()
}

#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: every AArch64 has this instruction, and it is a hint that never faults.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
}

/// Calls an intrinsic that works on registers alone.
macro_rules! checked {
    ($call:expr) => {
        // SAFETY: the processor was checked, and the intrinsic touches no memory.
        unsafe { $call }
    };
}

#[derive(Clone, Copy)]
struct Neon(uint64x2_t);

operator!(Neon, BitAnd::bitand, |a, b| checked!(vandq_u64(a, b)));
operator!(Neon, BitOr::bitor, |a, b| checked!(vorrq_u64(a, b)));
operator!(Neon, BitXor::bitxor, |a, b| checked!(veorq_u64(a, b)));

impl Not for Neon {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }
}

impl Vector for Neon {
    const LANES: usize = 2;
    type Bytes = [u8; CELLS];

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(checked!(vdupq_n_u64(word)))
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        // SAFETY: the processor was checked, and the slicing proves that two words are there.
        Self(unsafe { vld1q_u64(words[..2].as_ptr()) })
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: the processor was checked, and the slicing proves that two words are there.
        unsafe { vst1q_u64(words[..2].as_mut_ptr(), self.0) }
    }

    #[inline(always)]
    fn shl<const BITS: i32>(self) -> Self {
        Self(checked!(vshlq_n_u64::<BITS>(self.0)))
    }

    #[inline(always)]
    fn shr<const BITS: i32>(self) -> Self {
        Self(checked!(vshrq_n_u64::<BITS>(self.0)))
    }

    #[inline(always)]
    fn occupied(self) -> u32 {
        let lanes = Self(checked!(vtstq_u64(self.0, self.0))) & Self::load(&[1, 2]);
        checked!(vaddvq_u64(lanes.0)) as u32
    }

    #[inline(always)]
    fn where_occupied(self, other: Self) -> Self {
        Self(checked!(vtstq_u64(self.0, self.0))) & other
    }

    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        (self ^ b).select(c, b)
    }

    #[inline(always)]
    fn select(self, if_set: Self, if_clear: Self) -> Self {
        Self(checked!(vbslq_u64(self.0, if_set.0, if_clear.0)))
    }
}
