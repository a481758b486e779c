//! The few operations that a kernel needs from a processor, and the portable version of them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use super::bytes::{Bytes, CELLS};

/// [`Self::LANES`] words of 64 cells, operated on together.
pub(crate) trait Vector:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> + Not<Output = Self>
{
    const LANES: usize;

    /// The same processor's vector for cells with many states.
    type Bytes: Bytes;

    fn splat(word: u64) -> Self;

    /// The first [`Self::LANES`] words. Panics if there are fewer.
    fn load(words: &[u64]) -> Self;

    /// Overwrites the first [`Self::LANES`] words. Panics if there are fewer.
    fn store(self, words: &mut [u64]);

    /// Shifts each word towards its high bits, which moves cells to the right.
    fn shl<const BITS: i32>(self) -> Self;

    /// Shifts each word towards its low bits, which moves cells to the left.
    fn shr<const BITS: i32>(self) -> Self;

    /// Bit n is set if word n has a live cell.
    fn occupied(self) -> u32;

    /// The words of `other` beside those of `self` that have a live cell, and zeros elsewhere.
    fn where_occupied(self, other: Self) -> Self;

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.occupied() == 0
    }

    /// The bits that are set in any word.
    #[inline(always)]
    fn union(self) -> u64 {
        let mut words = [0; 8];
        self.store(&mut words);
        words[..Self::LANES].iter().fold(0, |union, word| union | word)
    }

    /// `self & !other`.
    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self & !other
    }

    /// The low bit of the sum of three bits.
    #[inline(always)]
    fn xor3(self, b: Self, c: Self) -> Self {
        self ^ b ^ c
    }

    /// The high bit of the sum of three bits.
    #[inline(always)]
    fn majority(self, b: Self, c: Self) -> Self {
        (self & b) | ((self ^ b) & c)
    }

    /// `if_set` where `self` has a 1, and `if_clear` elsewhere.
    #[inline(always)]
    fn select(self, if_set: Self, if_clear: Self) -> Self {
        (self & if_set) | if_clear.and_not(self)
    }
}

/// A routine written once for every [`Vector`], for [`super::Kernel::run`].
///
/// `run` and all that it calls must be `#[inline(always)]`: only code inlined into the kernel's
/// entry point is compiled with the kernel's instructions.
pub(crate) trait Job {
    type Output;

    fn run<V: Vector>(self) -> Self::Output;
}

/// Plain words, for any processor. The compiler vectorises these where it can.
#[derive(Clone, Copy)]
pub(crate) struct Words<const LANES: usize>([u64; LANES]);

/// Implements a binary operator of a vector type by an expression in its two inner values.
macro_rules! operator {
    ($vector:ty $(where const $lanes:ident)?, $name:ident::$method:ident, |$a:ident, $b:ident| $body:expr) => {
        impl$(<const $lanes: usize>)? std::ops::$name for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                let ($a, $b) = (self.0, other.0);
                Self($body)
            }
        }
    };
}
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub(super) use operator;

operator!(Words<N> where const N, BitAnd::bitand, |a, b| std::array::from_fn(|i| a[i] & b[i]));
operator!(Words<N> where const N, BitOr::bitor, |a, b| std::array::from_fn(|i| a[i] | b[i]));
operator!(Words<N> where const N, BitXor::bitxor, |a, b| std::array::from_fn(|i| a[i] ^ b[i]));

impl<const N: usize> Not for Words<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(u64::MAX)
    }
}

impl<const N: usize> Vector for Words<N> {
    const LANES: usize = N;
    type Bytes = [u8; CELLS];

    #[inline(always)]
    fn splat(word: u64) -> Self {
        Self([word; N])
    }

    #[inline(always)]
    fn load(words: &[u64]) -> Self {
        let mut lanes = [0; N];
        lanes.copy_from_slice(&words[..N]);
        Self(lanes)
    }

    #[inline(always)]
    fn store(self, words: &mut [u64]) {
        words[..N].copy_from_slice(&self.0);
    }

    #[inline(always)]
    fn shl<const BITS: i32>(self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] << BITS))
    }

    #[inline(always)]
    fn shr<const BITS: i32>(self) -> Self {
        Self(std::array::from_fn(|i| self.0[i] >> BITS))
    }

    #[inline(always)]
    fn occupied(self) -> u32 {
        self.0.iter().rev().fold(0, |lanes, &word| lanes << 1 | u32::from(word != 0))
    }

    #[inline(always)]
    fn where_occupied(self, other: Self) -> Self {
        Self(std::array::from_fn(|i| if self.0[i] == 0 { 0 } else { other.0[i] }))
    }
}
