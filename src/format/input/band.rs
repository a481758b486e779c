//! Thirty-two rows of any width, on their way to becoming leaves.
//!
//! Short runs near the left edge, which is nearly all of them, are painted straight into leaves.
//! Any other run is kept as its two ends. At the end one sweep from left to right flips a row at
//! each end, and between two ends every leaf is the same.

use super::strips::{Span, Strip, StripBuilder};
use crate::Result;
use crate::leaf::{Leaf, Op};
use crate::store::Store;

/// Runs that start before this column and are no longer than a leaf are painted directly.
const NEAR: u128 = 1 << 18;

#[derive(Default)]
pub(super) struct Band {
    near: Vec<Leaf>,
    /// 1 for each of the near leaves that may have been painted.
    touched: Vec<u8>,
    /// The ends of the other runs, as 32 * column + row.
    ends: Vec<u128>,
}

impl Band {
    /// Paints runs, each a distance from column `left` and a length, in order from the left.
    #[inline]
    pub fn paint_all(&mut self, left: u128, row: usize, runs: &[(u32, u32)]) {
        let Some(&(last, _)) = runs.last() else { return };
        if left + u128::from(last) >= NEAR {
            return runs
                .iter()
                .for_each(|&(x, length)| self.paint(left + u128::from(x), row, length.into()));
        }
        self.widen(left as usize + last as usize);
        for &(x, length) in runs {
            match length {
                ..=32 => self.paint_near(left as usize + x as usize, row, length),
                _ => self.paint(left + u128::from(x), row, length.into()),
            }
        }
    }

    pub fn paint(&mut self, x: u128, row: usize, length: u64) {
        if x >= NEAR || length > 32 {
            return self.ends.extend([x, x + u128::from(length)].map(|x| 32 * x + row as u128));
        }
        self.widen(x as usize);
        self.paint_near(x as usize, row, length as u32);
    }

    /// Makes room for a short run that starts at `x`.
    #[inline]
    fn widen(&mut self, x: usize) {
        if x / 32 + 2 > self.near.len() {
            self.near.resize(x / 32 + 2, Leaf::EMPTY);
            self.touched.resize(x / 32 + 2, 0);
        }
    }

    #[inline]
    fn paint_near(&mut self, x: usize, row: usize, length: u32) {
        let (index, cells) = (x / 32, ((1u64 << length) - 1) << (x % 32));
        self.near[index].bit_rows_mut()[row] |= cells as u32;
        self.near[index + 1].bit_rows_mut()[row] |= (cells >> 32) as u32;
        self.touched[index..index + 2].fill(1);
    }

    /// The memory in use, and that the strip will take at most.
    pub fn bytes(&self) -> usize {
        let spans = self.near.len() + 2 * self.ends.len();
        size_of_val(&self.near[..]) + size_of_val(&self.ends[..]) + spans * size_of::<Span>()
    }

    /// The leaves painted so far, which leaves the band empty.
    pub fn take(&mut self, store: &mut Store) -> Result<Strip> {
        let column_of = |end: u128| end / (32 * 32);
        self.ends.sort_unstable();
        let mut ends = self.ends.drain(..).peekable();
        let mut touched = memchr::memchr_iter(1, &self.touched).map(|i| i as u128).peekable();
        let (mut strip, mut swept) = (StripBuilder::new(), 0);
        // The rows that a long run is passing through.
        let mut passing = Leaf::EMPTY;
        loop {
            let next_end = ends.peek().map(|&end| column_of(end));
            let Some(column) = next_end.into_iter().chain(touched.peek().copied()).min() else {
                break;
            };
            if column > swept && passing != Leaf::EMPTY {
                strip.push(store, swept..column, passing)?;
            }
            let mut leaf = passing;
            while let Some(end) = ends.next_if(|&end| column_of(end) == column) {
                let row = end as usize % 32;
                leaf.bit_rows_mut()[row] ^= u32::MAX << (end / 32 % 32);
                passing.bit_rows_mut()[row] ^= u32::MAX;
            }
            if touched.next_if_eq(&column).is_some() {
                let painted = std::mem::replace(&mut self.near[column as usize], Leaf::EMPTY);
                leaf = leaf.combine(&painted, Op::Union);
            }
            swept = column + 1;
            strip.push(store, column..swept, leaf)?;
        }
        self.touched.fill(0);
        strip.finish(store)
    }
}
