//! Thirty-two rows of any width, on their way to becoming leaves.
//!
//! Short runs near the left edge, which is nearly all of them, are painted straight into leaves.
//! Any other run is kept as its two ends. At the end one sweep from left to right flips a row at
//! each end, and between two ends every leaf is the same.

use super::strips::{Span, Strip};
use crate::Result;
use crate::kernel::Leaf;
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
    #[inline]
    pub fn paint(&mut self, x: u128, row: usize, length: u64) {
        if x >= NEAR || length > 32 {
            return self.ends.extend([x, x + u128::from(length)].map(|x| 32 * x + row as u128));
        }
        let (index, cells) = (x as usize / 32, ((1u64 << length) - 1) << (x % 32));
        if index + 2 > self.near.len() {
            self.near.resize(index + 2, Leaf::EMPTY);
            self.touched.resize(index + 2, 0);
        }
        self.near[index].0[row] |= cells as u32;
        self.near[index + 1].0[row] |= (cells >> 32) as u32;
        self.touched[index..index + 2].fill(1);
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.near[..]) + size_of_val(&self.ends[..])
    }

    /// The leaves painted so far, which leaves the band empty.
    pub fn take(&mut self, store: &mut Store) -> Result<Strip> {
        let column_of = |end: u128| end / (32 * 32);
        self.ends.sort_unstable();
        let mut ends = self.ends.drain(..).peekable();
        let mut touched = memchr::memchr_iter(1, &self.touched).map(|i| i as u128).peekable();
        let (mut strip, mut swept) = (Strip::new(), 0);
        // The rows that a long run is passing through.
        let mut passing = Leaf::EMPTY;
        loop {
            let next_end = ends.peek().map(|&end| column_of(end));
            let Some(column) = next_end.into_iter().chain(touched.peek().copied()).min() else {
                break;
            };
            if column > swept && passing != Leaf::EMPTY {
                Span::append(&mut strip, swept..column, store.add_leaf(&passing)?);
            }
            let mut leaf = passing;
            while let Some(end) = ends.next_if(|&end| column_of(end) == column) {
                let row = end as usize % 32;
                leaf.0[row] ^= u32::MAX << (end / 32 % 32);
                passing.0[row] ^= u32::MAX;
            }
            if touched.next_if_eq(&column).is_some() {
                let painted = std::mem::replace(&mut self.near[column as usize], Leaf::EMPTY);
                leaf.0.iter_mut().zip(painted.0).for_each(|(row, cells)| *row |= cells);
            }
            swept = column + 1;
            Span::append(&mut strip, column..swept, store.add_leaf(&leaf)?);
        }
        self.touched.fill(0);
        Ok(strip)
    }
}
