//! AVX2 and AVX-512 as [`Vector`]s.
//!
//! The vector types are private, and only the two entry points name them. So wherever one of
//! their methods runs, the processor has been checked: that is the "checked" of the safety notes.

#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::ops::Not;

use super::bytes::{Bytes, CELLS, Lane};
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
    type Bytes = Self;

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

impl Avx2 {
    /// Sixteen bytes in each half, as a shuffle keeps within its half.
    #[inline(always)]
    fn twice(bytes: &[u8]) -> __m256i {
        // SAFETY: the processor was checked, and the slicing proves that 16 bytes are there.
        unsafe { _mm256_broadcastsi128_si256(_mm_loadu_si128(bytes[..16].as_ptr().cast())) }
    }
}

impl Bytes for Avx2 {
    type Shorts = [__m256i; 2];

    #[inline(always)]
    fn load(bytes: &[u8; CELLS]) -> Self {
        // SAFETY: the processor was checked, and the array is as large as the vector.
        Self(unsafe { _mm256_loadu_si256(bytes.as_ptr().cast()) })
    }

    #[inline(always)]
    fn store(self, bytes: &mut [u8; CELLS]) {
        // SAFETY: the processor was checked, and the array is as large as the vector.
        unsafe { _mm256_storeu_si256(bytes.as_mut_ptr().cast(), self.0) }
    }

    #[inline(always)]
    fn translate(self, table: &[u8; 32]) -> Self {
        let (low, high) = (Self::twice(table), Self::twice(&table[16..]));
        let index = self.at_most(31).0;
        Self(checked!({
            let is_high = _mm256_slli_epi16::<3>(index);
            _mm256_blendv_epi8(
                _mm256_shuffle_epi8(low, index),
                _mm256_shuffle_epi8(high, index),
                is_high,
            )
        }))
    }

    #[inline(always)]
    fn translate_small(self, table: &[u8; 32]) -> Self {
        Self(checked!(_mm256_shuffle_epi8(Self::twice(table), self.0)))
    }

    #[inline(always)]
    fn at_most(self, limit: u8) -> Self {
        Self(checked!(_mm256_min_epu8(self.0, _mm256_set1_epi8(limit.cast_signed()))))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        self & other
    }

    #[inline(always)]
    fn shifted(self, bits: i32) -> Self {
        Self(checked!(match bits {
            0.. => _mm256_sll_epi16(self.0, _mm_cvtsi32_si128(bits)),
            _ => _mm256_srl_epi16(self.0, _mm_cvtsi32_si128(-bits)),
        }))
    }

    #[inline(always)]
    fn zeros(self) -> Self {
        Self(checked!(_mm256_cmpeq_epi8(self.0, _mm256_setzero_si256())))
    }

    #[inline(always)]
    fn by_top_bit(self, if_set: Self, if_clear: Self) -> Self {
        Self(checked!(_mm256_blendv_epi8(if_clear.0, if_set.0, self.0)))
    }

    #[inline(always)]
    fn push_top_bit(self, bits: Self) -> Self {
        Self(checked!(_mm256_avg_epu8(self.0, bits.0)))
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        Self(checked!(_mm256_add_epi8(self.0, other.0)))
    }

    #[inline(always)]
    fn differences(self, other: Self) -> u32 {
        !checked!(_mm256_movemask_epi8(_mm256_cmpeq_epi8(self.0, other.0))).cast_unsigned()
    }

    #[inline(always)]
    fn add_as<T: Lane>(self, other: Self) -> Self {
        Self(checked!(match size_of::<T>() {
            1 => _mm256_add_epi8(self.0, other.0),
            2 => _mm256_add_epi16(self.0, other.0),
            4 => _mm256_add_epi32(self.0, other.0),
            _ => _mm256_add_epi64(self.0, other.0),
        }))
    }

    #[inline(always)]
    fn subtract_as<T: Lane>(self, other: Self) -> Self {
        Self(checked!(match size_of::<T>() {
            1 => _mm256_sub_epi8(self.0, other.0),
            2 => _mm256_sub_epi16(self.0, other.0),
            4 => _mm256_sub_epi32(self.0, other.0),
            _ => _mm256_sub_epi64(self.0, other.0),
        }))
    }

    #[inline(always)]
    fn running_sums<T: Lane>(self, gap: usize) -> [Self; 2] {
        // Bytes move only within a half, so each half is summed first.
        let (gap, mut sums) = (gap * size_of::<T>(), self);
        if gap <= 1 {
            sums = sums.add_as::<T>(Self(checked!(_mm256_slli_si256::<1>(sums.0))));
        }
        if gap <= 2 {
            sums = sums.add_as::<T>(Self(checked!(_mm256_slli_si256::<2>(sums.0))));
        }
        if gap <= 4 {
            sums = sums.add_as::<T>(Self(checked!(_mm256_slli_si256::<4>(sums.0))));
        }
        if gap <= 8 {
            sums = sums.add_as::<T>(Self(checked!(_mm256_slli_si256::<8>(sums.0))));
        }
        let mut last = [0; 16];
        for (at, byte) in last.iter_mut().enumerate() {
            *byte = (16 - gap + at % gap) as u8;
        }
        let totals = Self(checked!(_mm256_shuffle_epi8(sums.0, Self::twice(&last))));
        let others = Self(checked!(_mm256_permute2x128_si256::<1>(totals.0, totals.0)));
        let lower = Self(checked!(_mm256_blend_epi32::<0x0f>(others.0, _mm256_setzero_si256())));
        [sums.add_as::<T>(lower), totals.add_as::<T>(others)]
    }

    #[inline(always)]
    fn widen(self) -> Self::Shorts {
        checked!({
            let halves = (_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
            [_mm256_cvtepu8_epi16(halves.0), _mm256_cvtepu8_epi16(halves.1)]
        })
    }

    #[inline(always)]
    fn append_to(self, [first, second]: Self::Shorts, base: u16) -> Self::Shorts {
        let digits = self.widen();
        checked!({
            let base = _mm256_set1_epi16(base.cast_signed());
            let shifted = (_mm256_mullo_epi16(first, base), _mm256_mullo_epi16(second, base));
            [_mm256_add_epi16(shifted.0, digits[0]), _mm256_add_epi16(shifted.1, digits[1])]
        })
    }

    #[inline(always)]
    fn store_shorts(numbers: Self::Shorts, to: &mut [u16; CELLS]) {
        // SAFETY: both types are 64 bytes of plain integers.
        unsafe { to.as_mut_ptr().cast::<Self::Shorts>().write_unaligned(numbers) }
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
    /// AVX-512F has nothing for bytes, but every processor with it has AVX2.
    type Bytes = Avx2;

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
