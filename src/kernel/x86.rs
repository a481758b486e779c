//! AVX2 and AVX-512 as [`Vector`]s.
//!
//! The vector types are private, and only the two entry points name them. So wherever one of
//! their methods runs, the processor has been checked: that is the "checked" of the safety notes.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::Not;

use super::vector::{Job, Vector, operator};

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run_avx2<J: Job>(job: J) -> J::Output {
    job.run::<Avx2>()
}

#[target_feature(enable = "avx512f,bmi1,bmi2,popcnt")]
pub(super) fn run_avx512<J: Job>(job: J) -> J::Output {
    job.run::<Avx512>()
}

#[inline(always)]
pub(super) fn prefetch(address: *const i8) {
    // SAFETY: every x86-64 has this instruction, and it is a hint that never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T0>(address) }
}

/// Calls an intrinsic that works on registers alone.
macro_rules! checked {
    ($call:expr) => {
        // SAFETY: the processor was checked, and the intrinsic touches no memory.
        unsafe { $call }
    };
}

#[derive(Clone, Copy)]
struct Avx2(__m256i);

operator!(Avx2, BitAnd::bitand, |a, b| checked!(_mm256_and_si256(a, b)));
operator!(Avx2, BitOr::bitor, |a, b| checked!(_mm256_or_si256(a, b)));
operator!(Avx2, BitXor::bitxor, |a, b| checked!(_mm256_xor_si256(a, b)));

impl Not for Avx2 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }
}

impl Vector for Avx2 {
    const LANES: usize = 4;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(checked!(_mm256_set1_epi64x(word.cast_signed())))
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        // SAFETY: the processor was checked, and the slicing proves that four words are there.
        Self(unsafe { _mm256_loadu_si256(words[..4].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: the processor was checked, and the slicing proves that four words are there.
        unsafe { _mm256_storeu_si256(words[..4].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shl<const BITS: i32>(self) -> Self {
        Self(checked!(_mm256_slli_epi64::<BITS>(self.0)))
    }

    #[inline(always)]
    fn shr<const BITS: i32>(self) -> Self {
        Self(checked!(_mm256_srli_epi64::<BITS>(self.0)))
    }

    #[inline(always)]
    fn occupied(self) -> u32 {
        let empty = checked!(_mm256_cmpeq_epi64(self.0, _mm256_setzero_si256()));
        checked!(_mm256_movemask_pd(_mm256_castsi256_pd(empty))).cast_unsigned() ^ 0b1111
    }

    #[inline(always)]
    fn where_occupied(self, other: Self) -> Self {
        other.and_not(Self(checked!(_mm256_cmpeq_epi64(self.0, _mm256_setzero_si256()))))
    }
}

#[derive(Clone, Copy)]
struct Avx512(__m512i);

operator!(Avx512, BitAnd::bitand, |a, b| checked!(_mm512_and_si512(a, b)));
operator!(Avx512, BitOr::bitor, |a, b| checked!(_mm512_or_si512(a, b)));
operator!(Avx512, BitXor::bitxor, |a, b| checked!(_mm512_xor_si512(a, b)));

impl Not for Avx512 {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }
}

/// The truth table of each input of a ternary-logic instruction. An expression in these is the
/// truth table of that expression.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;

impl Vector for Avx512 {
    const LANES: usize = 8;

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self(checked!(_mm512_set1_epi64(word.cast_signed())))
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        // SAFETY: the processor was checked, and the slicing proves that eight words are there.
        Self(unsafe { _mm512_loadu_si512(words[..8].as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        // SAFETY: the processor was checked, and the slicing proves that eight words are there.
        unsafe { _mm512_storeu_si512(words[..8].as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn shl<const BITS: i32>(self) -> Self {
        Self(checked!(_mm512_sllv_epi64(self.0, _mm512_set1_epi64(BITS.into()))))
    }

    #[inline(always)]
    fn shr<const BITS: i32>(self) -> Self {
        Self(checked!(_mm512_srlv_epi64(self.0, _mm512_set1_epi64(BITS.into()))))
    }

    #[inline(always)]
    fn occupied(self) -> u32 {
        checked!(_mm512_test_epi64_mask(self.0, self.0)).into()
    }

    #[inline(always)]
    fn where_occupied(self, other: Self) -> Self {
        Self(checked!(_mm512_maskz_mov_epi64(_mm512_test_epi64_mask(self.0, self.0), other.0)))
    }

    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        Self(checked!(_mm512_ternarylogic_epi64::<{ A ^ B ^ C }>(self.0, b.0, c.0)))
    }

    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        Self(checked!(_mm512_ternarylogic_epi64::<{ A & B | A & C | B & C }>(self.0, b.0, c.0)))
    }

    #[inline(always)]
    fn select(self, b: Self, c: Self) -> Self {
        Self(checked!(_mm512_ternarylogic_epi64::<{ A & B | !A & C }>(self.0, b.0, c.0)))
    }
}
