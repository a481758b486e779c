//! The soups of Catagolue: the 256 bits of the seed's SHA-256 hash, and their images under a symmetry.

use sha2::{Digest, Sha256};

use super::{Pattern, Tree};
use crate::leaf::LeafKind;
use crate::{Error, Limits, Rect, Result};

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
/// These leave an empty row, the gutter, between the halves, and shift one by 0, 1 or 2 cells.
const GUTTERS: [Map; 3] = [|x, y| (x, -2 - y), |x, y| (x - 1, -2 - y), |x, y| (x - 2, -2 - y)];
/// On the sheared hexagonal grid.
const THIRD_TURN: Map = |x, y| (-y, x - y);

/// Each doubles both sides of a soup.
const MAX_INFLATIONS: usize = 16;

/// Each name, with the length of a row of bits and the maps whose images are added in turn.
const SYMMETRIES: [(&str, i64, &[Map]); 24] = [
    ("C1", 16, &[]),
    ("C2_1", 16, &[HALF_TURN]),
    ("C2_2", 16, &[HALF_TURN_2]),
    ("C2_4", 16, &[HALF_TURN_4]),
    ("C4_1", 16, &[HALF_TURN, QUARTER_TURN]),
    ("C4_4", 16, &[HALF_TURN_4, QUARTER_TURN_4]),
    ("D2_+1", 16, &[FLIP_Y]),
    ("D2_+2", 16, &[FLIP_Y_2]),
    ("D2_+1_gO1s0", 16, &[GUTTERS[0]]),
    ("D2_+1_gO1s1", 16, &[GUTTERS[1]]),
    ("D2_+1_gO1s2", 16, &[GUTTERS[2]]),
    ("D2_x", 16, &[TRANSPOSE]),
    ("D2_xo", 16, &[TRANSPOSE]),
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

/// Each is three turned copies of a soup in another symmetry, and maybe a half turn of those.
const HEXAGONAL: [(&str, &str, bool); 5] = [
    ("C3_1", "C1", false),
    ("C6", "C2_1", false),
    ("D6_1", "D2_x", false),
    ("D6_1o", "D2_xo", false),
    ("D12", "D2_x", true),
];

impl Pattern {
    /// Catagolue's soup for `seed` in a `symmetry` such as `C1`, `D2_+1` or `8x32`. It lies as
    /// lifelib's `hashsoup` lays it. A leading `G` or `H` is `C` or `D`, and each `i` before the name
    /// makes every cell 2x2.
    ///
    /// ```
    /// assert_eq!(lifejump::Pattern::hashsoup("D8_1", "k_test7")?.population(), 497u32.into());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn hashsoup(symmetry: &str, seed: &str) -> Result<Self> {
        Self::hashsoup_within(symmetry, seed, &Limits::default())
    }

    pub(crate) fn hashsoup_within(symmetry: &str, seed: &str, limits: &Limits) -> Result<Self> {
        let plain = symmetry.trim_start_matches('i');
        let inflations = symmetry.len() - plain.len();
        let hexagonal = HEXAGONAL.iter().find(|(name, ..)| *name == symmetry);
        let square =
            hexagonal.map_or(plain, |(_, square, _)| square).replace('G', "C").replace('H', "D");
        let Some(mut cells) = square_soup(&square, seed).filter(|_| inflations <= MAX_INFLATIONS)
        else {
            let names = SYMMETRIES.iter().map(|it| it.0).chain(HEXAGONAL.iter().map(|it| it.0));
            return Err(Error::Unsupported(format!(
                "there is no symmetry {symmetry:?}; choose from {}, or put up to {MAX_INFLATIONS} of i before a square one",
                names.collect::<Vec<_>>().join(", ")
            )));
        };
        if let Some(&(.., has_half_turn)) = hexagonal {
            let thirds = |(x, y)| {
                std::iter::successors(Some((x - 15, y)), |&(x, y)| Some(THIRD_TURN(x, y))).take(3)
            };
            cells = cells.into_iter().flat_map(thirds).collect();
            cells = with_images(cells, if has_half_turn { &[HALF_TURN] } else { &[] });
        }
        let soup = Self::build(limits, LeafKind::Bits, |store| {
            Tree::from_small_cells(store, &cells, &[])
        })?;
        let (Some(area), side @ 2..) = (soup.bounds(), 1_u32 << inflations) else {
            return Ok(soup);
        };
        let cell = Self::build(limits, LeafKind::Bits, |store| {
            Tree::solid(store, &Rect::new(0, 0, side, side))
        })?;
        soup.metafy(&Self::new(), &cell, side, &area)
    }
}

/// The cells of a soup on the square grid, if there is such a `symmetry`.
fn square_soup(symmetry: &str, seed: &str) -> Option<Vec<(i64, i64)>> {
    let &(_, width, maps) = SYMMETRIES.iter().find(|(name, ..)| *name == symmetry)?;
    // To lifelib, this mark asks for a report and is no part of the seed.
    let seed = seed.strip_prefix('@').unwrap_or(seed);
    let hash = Sha256::digest(seed);
    let lives = |bit: &i64| hash[*bit as usize / 8] << (bit % 8) & 0x80 != 0;
    let mut cells = Vec::new();
    for (x, y) in (0..256).filter(lives).map(|bit| (bit % width, bit / width)) {
        // A diagonal mirror leaves room for half of the square. With two, the other half goes
        // between them.
        match symmetry {
            // The searches whose seeds start so did not transpose it.
            "C2_2" if !seed.starts_with("l_") => cells.push((y, x)),
            "D2_x" | "D2_xo" | "D4_x1" | "D4_x4" | "D8_1" | "D8_4" if x < y => {}
            _ => cells.push((x, y)),
        }
        match symmetry {
            "D4_x1" if x <= y => cells.push(QUARTER_TURN(x, y)),
            "D4_x4" if x <= y => cells.push(QUARTER_TURN_4(x, y)),
            _ => {}
        }
    }
    let margin = if matches!(symmetry, "C1" | "D2_x") { 8 } else { 0 };
    let down = if symmetry == "D2_xo" { -1 } else { 1 };
    let place = |(x, y): (i64, i64)| (margin + width - 1 - x, margin + down * y);
    Some(with_images(cells, maps).into_iter().map(place).collect())
}

fn with_images(cells: Vec<(i64, i64)>, maps: &[Map]) -> Vec<(i64, i64)> {
    maps.iter().fold(cells, |cells, map| {
        cells.into_iter().flat_map(|(x, y)| [(x, y), map(x, y)]).collect()
    })
}
