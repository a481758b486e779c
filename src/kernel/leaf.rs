//! The smallest square that the tree stores.

/// 32x32 cells: row y is word y, and column x is bit x, so the lowest bit is the leftmost.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub(crate) struct Leaf(pub [u32; 32]);

impl Leaf {
    pub(crate) const EMPTY: Self = Self([0; 32]);

    /// Starts loading both cache lines.
    #[inline(always)]
    pub(crate) fn prefetch(&self) {
        super::prefetch(&self.0[0]);
        super::prefetch(&self.0[16]);
    }

    /// The middle 32x32 cells of four leaves (nw, ne, sw, se).
    pub(crate) fn centre_of([nw, ne, sw, se]: [&Self; 4]) -> Self {
        let mut centre = Self::EMPTY;
        for y in 0..16 {
            centre.0[y] = nw.0[y + 16] >> 16 | ne.0[y + 16] << 16;
            centre.0[y + 16] = sw.0[y] >> 16 | se.0[y] << 16;
        }
        centre
    }
}
