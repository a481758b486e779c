//! Random rectangles that are the same on every machine and in every version.
//!
//! Cell number `y * width + x` takes that draw of the SplitMix64 generator, which can be computed
//! out of order, so the soup is built leaf by leaf and never held as a list.

use super::Tree;
use crate::leaf::Leaf;
use crate::store::Store;
use crate::{Error, Result};

/// The leaves of a 65536 by 65536 soup.
const MAX_LEAVES: u64 = 1 << 22;

impl Tree {
    pub fn soup(store: &mut Store, size: (u64, u64), seed: u64, density: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&density) {
            let message = format!("a soup's density must be from 0 to 1, not {density}");
            return Err(Error::Unsupported(message));
        }
        let (width, height) = size;
        let blocks = |length: u64| length.div_ceil(Leaf::SIDE as u64);
        match blocks(width).saturating_mul(blocks(height)) {
            0 => return Ok(Self::default()),
            1..=MAX_LEAVES => {}
            _ => {
                let what = format!("a soup of {width}x{height}");
                return Err(Error::too_large(what, "the area of 65536x65536"));
            }
        }
        // A cell lives if the top 53 bits of its draw are below this.
        let threshold = (density * (1u64 << 53) as f64) as u64;
        let start = scramble(seed);
        let lives = |x: u64, y: u64| {
            const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
            let state = start.wrapping_add((y * width + x + 1).wrapping_mul(GOLDEN_RATIO));
            scramble(state) >> 11 < threshold
        };
        Self::from_leaves(store, size, &|x, y, (columns, rows)| {
            Leaf::from_fn(columns, rows, |column, row| lives(x + column as u64, y + row as u64))
        })
    }
}

/// The output function of SplitMix64.
pub(super) fn scramble(mut z: u64) -> u64 {
    z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ z >> 31
}
