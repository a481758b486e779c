//! The few operations on bytes that the kernels need, and the portable version of them.

use std::array::from_fn;

use bytemuck::Pod;
use num_traits::{PrimInt, WrappingAdd, WrappingSub};

/// How many cells are worked on together.
pub(crate) const CELLS: usize = 32;

/// An unsigned number of one or more bytes.
pub(crate) trait Lane: Pod + PrimInt + WrappingAdd + WrappingSub + From<bool> {}
impl<T: Pod + PrimInt + WrappingAdd + WrappingSub + From<bool>> Lane for T {}

/// [`CELLS`] bytes, operated on together.
pub(crate) trait Bytes: Copy {
    /// As many numbers of 16 bits.
    type Shorts: Copy;

    fn load(bytes: &[u8; CELLS]) -> Self;

    fn store(self, bytes: &mut [u8; CELLS]);

    #[inline(always)]
    fn all(byte: u8) -> Self {
        Self::load(&[byte; CELLS])
    }

    /// Each byte's entry in `table`. One past the end takes the last.
    fn translate(self, table: &[u8; 32]) -> Self;

    /// [`Self::translate`] for bytes that are all below 16. Any other gives some entry, or 0.
    #[inline(always)]
    fn translate_small(self, table: &[u8; 32]) -> Self {
        self.translate(table)
    }

    /// Two to the power of each byte, which is below 8.
    #[inline(always)]
    fn one_bit(self) -> Self {
        const POWERS: [u8; 32] = {
            let (mut powers, mut bit) = ([0; 32], 0);
            while bit < 8 {
                (powers[bit], bit) = (1 << bit, bit + 1);
            }
            powers
        };
        self.translate_small(&POWERS)
    }

    fn at_most(self, limit: u8) -> Self;

    fn and(self, other: Self) -> Self;

    /// Each byte shifted up by so many bits, or down. The bits that enter it may be anything.
    fn shifted(self, bits: i32) -> Self;

    /// 255 for each byte that is 0, and else 0.
    fn zeros(self) -> Self;

    /// `if_set` where a byte has its top bit, and `if_clear` elsewhere.
    fn by_top_bit(self, if_set: Self, if_clear: Self) -> Self;

    /// Each byte, which is even, shifted down, with a new top bit where `bits` has 255 and not 0.
    fn push_top_bit(self, bits: Self) -> Self;

    /// No sum may pass 255.
    fn plus(self, other: Self) -> Self;

    /// Bit n is set if byte n of the two differs.
    fn differences(self, other: Self) -> u32;

    /// The wrapping sums of the numbers of type `T` that the bytes make.
    fn add_as<T: Lane>(self, other: Self) -> Self;

    fn subtract_as<T: Lane>(self, other: Self) -> Self;

    /// Adds to each such number all those before it that are a multiple of `gap` away, which is 1
    /// or 2. Also gives the last `gap` of these sums, repeated.
    fn running_sums<T: Lane>(self, gap: usize) -> [Self; 2];

    fn widen(self) -> Self::Shorts;

    /// `numbers` in this `base`, with these bytes as one more digit at the low end.
    fn append_to(self, numbers: Self::Shorts, base: u16) -> Self::Shorts;

    fn store_shorts(numbers: Self::Shorts, to: &mut [u16; CELLS]);
}

impl Bytes for [u8; CELLS] {
    type Shorts = [u16; CELLS];

    #[inline(always)]
    fn load(bytes: &Self) -> Self {
        *bytes
    }

    #[inline(always)]
    fn store(self, bytes: &mut Self) {
        *bytes = self;
    }

    #[inline(always)]
    fn translate(self, table: &[u8; 32]) -> Self {
        self.map(|byte| table[usize::from(byte.min(31))])
    }

    #[inline(always)]
    fn at_most(self, limit: u8) -> Self {
        self.map(|byte| byte.min(limit))
    }

    #[inline(always)]
    fn and(self, other: Self) -> Self {
        from_fn(|at| self[at] & other[at])
    }

    #[inline(always)]
    fn shifted(self, bits: i32) -> Self {
        self.map(|byte| byte.rotate_left(bits.cast_unsigned()))
    }

    #[inline(always)]
    fn zeros(self) -> Self {
        self.map(|byte| if byte == 0 { u8::MAX } else { 0 })
    }

    #[inline(always)]
    fn by_top_bit(self, if_set: Self, if_clear: Self) -> Self {
        from_fn(|at| if self[at] >= 128 { if_set[at] } else { if_clear[at] })
    }

    #[inline(always)]
    fn push_top_bit(self, bits: Self) -> Self {
        from_fn(|at| self[at] >> 1 | bits[at] & 128)
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        from_fn(|at| self[at] + other[at])
    }

    #[inline(always)]
    fn differences(self, other: Self) -> u32 {
        (0..CELLS).map(|at| u32::from(self[at] != other[at]) << at).sum()
    }

    #[inline(always)]
    fn add_as<T: Lane>(self, other: Self) -> Self {
        of_lanes(|at| lane::<T>(&self, at).wrapping_add(&lane(&other, at)))
    }

    #[inline(always)]
    fn subtract_as<T: Lane>(self, other: Self) -> Self {
        of_lanes(|at| lane::<T>(&self, at).wrapping_sub(&lane(&other, at)))
    }

    #[inline(always)]
    fn running_sums<T: Lane>(self, gap: usize) -> [Self; 2] {
        let mut totals = [T::zero(); 2];
        let sums = of_lanes(|at| {
            totals[at % gap] = totals[at % gap].wrapping_add(&lane(&self, at));
            totals[at % gap]
        });
        [sums, of_lanes(|at| totals[at % gap])]
    }

    #[inline(always)]
    fn widen(self) -> Self::Shorts {
        self.map(u16::from)
    }

    #[inline(always)]
    fn append_to(self, numbers: Self::Shorts, base: u16) -> Self::Shorts {
        from_fn(|at| numbers[at] * base + u16::from(self[at]))
    }

    #[inline(always)]
    fn store_shorts(numbers: Self::Shorts, to: &mut Self::Shorts) {
        *to = numbers;
    }
}

#[inline(always)]
fn lane<T: Lane>(bytes: &[u8; CELLS], at: usize) -> T {
    bytemuck::pod_read_unaligned(&bytes[at * size_of::<T>()..][..size_of::<T>()])
}

#[inline(always)]
fn of_lanes<T: Lane>(mut lane: impl FnMut(usize) -> T) -> [u8; CELLS] {
    let mut bytes = [0; CELLS];
    for (at, bytes) in bytes.chunks_exact_mut(size_of::<T>()).enumerate() {
        bytes.copy_from_slice(bytemuck::bytes_of(&lane(at)));
    }
    bytes
}
