//! The soups of Catagolue: the 256 bits of the seed's SHA-256 hash, and their images under a symmetry.

use sha2::{Digest, Sha256};

use super::{Pattern, Tree};
use crate::leaf::LeafKind;
use crate::{Error, Limits, Result};

type Map = fn(i64, i64) -> (i64, i64);

/// A mirror or a centre is on a row or column of cells, or in the `_2` and `_4` forms between two.
const FLIP_X: Map = |x, y| (-x, y);
const FLIP_X_2: Map = |x, y| (-1 - x, y);
const FLIP_Y: Map = |x, y| (x, -y);
const FLIP_Y_2: Map = |x, y| (x, -1 - y);
const HALF_TURN: Map = |x, y| (-x, -y);
const HALF_TURN_2: Map = |x, y| (-1 - x, -y);
const HALF_TURN_4: Map = |x, y| (-1 - x, -1 - y);
const QUARTER_TURN: Map = |x, y| (y, -x);
const QUARTER_TURN_4: Map = |x, y| (y, -1 - x);
const TRANSPOSE: Map = |x, y| (y, x);

/// Each name, with the length of a row of bits and the maps whose images are added in turn.
const SYMMETRIES: [(&str, i64, &[Map]); 20] = [
    ("C1", 16, &[]),
    ("C2_1", 16, &[HALF_TURN]),
    ("C2_2", 16, &[HALF_TURN_2]),
    ("C2_4", 16, &[HALF_TURN_4]),
    ("C4_1", 16, &[HALF_TURN, QUARTER_TURN]),
    ("C4_4", 16, &[HALF_TURN_4, QUARTER_TURN_4]),
    ("D2_+1", 16, &[FLIP_Y]),
    ("D2_+2", 16, &[FLIP_Y_2]),
    ("D2_x", 16, &[TRANSPOSE]),
    ("D4_+1", 16, &[FLIP_Y, FLIP_X]),
    ("D4_+2", 16, &[FLIP_Y, FLIP_X_2]),
    ("D4_+4", 16, &[FLIP_Y_2, FLIP_X_2]),
    ("D4_x1", 16, &[TRANSPOSE, HALF_TURN]),
    ("D4_x4", 16, &[TRANSPOSE, HALF_TURN_4]),
    ("D8_1", 16, &[TRANSPOSE, HALF_TURN, QUARTER_TURN]),
    ("D8_4", 16, &[TRANSPOSE, HALF_TURN_4, QUARTER_TURN_4]),
    ("8x32", 32, &[]),
    ("4x64", 64, &[]),
    ("2x128", 128, &[]),
    ("1x256", 256, &[]),
];

impl Pattern {
    /// Catagolue's soup for `seed` in a `symmetry` such as `C1`, `D2_+1` or `8x32`. It lies as
    /// lifelib's `hashsoup` lays it.
    ///
    /// ```
    /// assert_eq!(lifejump::Pattern::hashsoup("D8_1", "k_test7")?.population(), 497u32.into());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn hashsoup(symmetry: &str, seed: &str) -> Result<Self> {
        Self::hashsoup_within(symmetry, seed, &Limits::default())
    }

    pub(crate) fn hashsoup_within(symmetry: &str, seed: &str, limits: &Limits) -> Result<Self> {
        let Some(&(_, width, maps)) = SYMMETRIES.iter().find(|(name, ..)| *name == symmetry) else {
            let names = SYMMETRIES.map(|(name, ..)| name).join(", ");
            return Err(Error::Unsupported(format!(
                "there is no symmetry {symmetry:?}; choose from {names}"
            )));
        };
        let hash = Sha256::digest(seed);
        let lives = |bit: &i64| hash[*bit as usize / 8] << (bit % 8) & 0x80 != 0;
        let mut cells = Vec::new();
        for (x, y) in (0..256).filter(lives).map(|bit| (bit % width, bit / width)) {
            // A diagonal mirror leaves room for half of the square. With two, the other half goes
            // between them.
            match symmetry {
                "C2_2" => cells.push((y, x)),
                "D2_x" | "D4_x1" | "D4_x4" | "D8_1" | "D8_4" if x < y => {}
                _ => cells.push((x, y)),
            }
            match symmetry {
                "D4_x1" if x <= y => cells.push(QUARTER_TURN(x, y)),
                "D4_x4" if x <= y => cells.push(QUARTER_TURN_4(x, y)),
                _ => {}
            }
        }
        for map in maps {
            cells = cells.into_iter().flat_map(|(x, y)| [(x, y), map(x, y)]).collect();
        }
        let margin = if matches!(symmetry, "C1" | "D2_x") { 8 } else { 0 };
        cells.iter_mut().for_each(|(x, y)| (*x, *y) = (margin + width - 1 - *x, margin + *y));
        Self::build(&limits.inherit(), LeafKind::Bits, |store| {
            Tree::from_small_cells(store, &cells, &[])
        })
    }
}
