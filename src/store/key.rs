//! Hashing each kind of key.
//!
//! Keys have a fixed size and hashing them is the innermost loop, so this is one folded
//! multiplication per 16 bytes, with none of a general hasher's state or finishing rounds.

use super::pages::Zeroable;
use super::{Id, MemoKey, Quad};
use crate::leaf::{AnyLeaf, Leaf, StateLeaf};

/// What a table is keyed by. The key of all zeros is the empty square.
pub(crate) trait Key: Copy + Zeroable + Send + Sync {
    const ZERO: Self;

    fn hash(&self, seed: u64) -> u64;

    /// Equality, without a branch or a call.
    fn same(&self, other: &Self) -> bool;
}

/// Arbitrary odd numbers with about half their bits set.
const SALT: [u64; 17] = {
    let (mut salt, mut i, mut state) = ([0; 17], 0, 0x9e37_79b9_7f4a_7c15);
    while i < salt.len() {
        state = fold(state, 0xd1b5_4a32_d192_ed03);
        salt[i] = state | 1;
        i += 1;
    }
    salt
};

#[inline(always)]
const fn fold(a: u64, b: u64) -> u64 {
    let product = a as u128 * b as u128;
    product as u64 ^ (product >> 64) as u64
}

#[inline(always)]
fn word(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

#[inline(always)]
#[allow(unsafe_code)]
fn halves(quad: &Quad) -> (u64, u64) {
    // SAFETY: both types are 16 bytes of plain integers. Shifts would make four loads of two.
    unsafe { std::ptr::from_ref(quad).cast::<[u64; 2]>().read_unaligned() }.into()
}

impl Key for Quad {
    const ZERO: Self = [Id::EMPTY; 4];

    #[inline(always)]
    fn hash(&self, seed: u64) -> u64 {
        let (north, south) = halves(self);
        fold(north ^ seed, south ^ SALT[0])
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        let (a, b) = (halves(self), halves(other));
        (a.0 ^ b.0) | (a.1 ^ b.1) == 0
    }
}

impl MemoKey {
    #[inline(always)]
    fn as_quad(&self) -> Quad {
        [self.squares[0], self.squares[1], Id(self.detail), Id(self.kind)]
    }
}

impl Key for MemoKey {
    const ZERO: Self = Self { squares: [Id::EMPTY; 2], detail: 0, kind: 0 };

    #[inline(always)]
    fn hash(&self, seed: u64) -> u64 {
        self.as_quad().hash(seed)
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        self.as_quad().same(&other.as_quad())
    }
}

impl Key for Leaf {
    const ZERO: Self = Self::EMPTY;

    #[inline(always)]
    fn hash(&self, seed: u64) -> u64 {
        let mut sum = 0u64;
        for (i, rows) in self.bit_rows().chunks_exact(4).enumerate() {
            let upper = word(rows[0], rows[1]) ^ SALT[2 * i].wrapping_add(seed);
            sum = sum.wrapping_add(fold(upper, word(rows[2], rows[3]) ^ SALT[2 * i + 1]));
        }
        fold(sum, SALT[16])
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        let rows = self.bit_rows().iter().zip(other.bit_rows());
        rows.fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
    }
}

impl Key for StateLeaf {
    const ZERO: Self = Self::EMPTY;

    #[inline(always)]
    fn hash(&self, seed: u64) -> u64 {
        let mut sum = 0u64;
        let words = self.0.as_flattened().as_chunks().0;
        for (i, &[upper, lower]) in words.as_chunks().0.iter().enumerate() {
            let upper = u64::from_le_bytes(upper) ^ SALT[2 * i].wrapping_add(seed);
            sum = sum.wrapping_add(fold(upper, u64::from_le_bytes(lower) ^ SALT[2 * i + 1]));
        }
        fold(sum, SALT[16])
    }

    #[inline(always)]
    fn same(&self, other: &Self) -> bool {
        let cells = self.0.as_flattened().iter().zip(other.0.as_flattened());
        cells.fold(0, |difference, (a, b)| difference | (a ^ b)) == 0
    }
}
