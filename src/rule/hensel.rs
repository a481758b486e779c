//! Alan Hensel's letters: names for the shapes that a count of live neighbours can take.
//!
//! Up to rotation and reflection there are 51 shapes. `2a` is two adjacent neighbours, `2i` two
//! opposite ones, and so on. Five, six and seven neighbours are named after their dead ones.

use std::sync::LazyLock;

use super::MOORE;
use crate::Symmetry;

/// One neighbourhood for each letter, for the counts 1 to 4.
const SHAPES: [&[(char, u16)]; 4] = [
    &[('c', 0b100_000_000), ('e', 0b010_000_000)],
    &[
        ('a', 0b110_000_000),
        ('c', 0b101_000_000),
        ('e', 0b010_100_000),
        ('i', 0b010_000_010),
        ('k', 0b100_001_000),
        ('n', 0b100_000_001),
    ],
    &[
        ('a', 0b110_100_000),
        ('c', 0b101_000_100),
        ('e', 0b010_101_000),
        ('i', 0b111_000_000),
        ('j', 0b110_001_000),
        ('k', 0b100_001_010),
        ('n', 0b110_000_100),
        ('q', 0b110_000_001),
        ('r', 0b110_000_010),
        ('y', 0b101_000_010),
    ],
    &[
        ('a', 0b111_100_000),
        ('c', 0b101_000_101),
        ('e', 0b010_101_010),
        ('i', 0b110_000_110),
        ('j', 0b110_001_010),
        ('k', 0b110_001_100),
        ('n', 0b111_000_100),
        ('q', 0b110_100_001),
        ('r', 0b110_101_000),
        ('t', 0b111_000_010),
        ('w', 0b110_001_001),
        ('y', 0b110_000_101),
        ('z', 0b110_000_011),
    ],
];

/// The six neighbours of a hexagon, going round.
const HEXAGON: [u16; 6] = [256, 128, 8, 1, 2, 32];

/// The letter for some of a hexagon's neighbours, if they are two, three or four. As in chemistry, two
/// are *ortho* side by side, *meta* with one between, and *para* opposite.
pub(super) fn hexagonal_letter(cells: u16) -> Option<char> {
    let ring: u8 = (0..).zip(HEXAGON).map(|(at, bit)| u8::from(cells & bit != 0) << at).sum();
    let ring = if ring.count_ones() > 3 { !ring & 63 } else { ring };
    let pairs_at = |turn: u8| (ring & (ring << turn | ring >> (6 - turn))).count_ones();
    match (ring.count_ones(), pairs_at(1), pairs_at(2)) {
        (..2, ..) => None,
        (2, 1, _) | (3, 2, _) => Some('o'),
        (2, _, 1) | (3, 1, _) => Some('m'),
        _ => Some('p'),
    }
}

/// The letters of `count` in alphabetical order, each with one neighbourhood of its shape.
/// The counts 0 and 8 have none.
pub(super) fn shapes(count: u32) -> impl Iterator<Item = (char, u16)> {
    let (shapes, inverted) = match count {
        1..=4 => (SHAPES[count as usize - 1], 0),
        5..=7 => (SHAPES[7 - count as usize], MOORE),
        _ => (&[][..], 0),
    };
    shapes.iter().map(move |&(letter, cells)| (letter, cells ^ inverted))
}

/// The rotations and reflections of a neighbourhood.
pub(super) fn images(cells: u16) -> [u16; 8] {
    static ALL: LazyLock<[[u16; 8]; 512]> = LazyLock::new(|| {
        std::array::from_fn(|cells| Symmetry::ALL.map(|symmetry| image(cells as u16, symmetry)))
    });
    ALL[usize::from(cells)]
}

pub(super) fn image(cells: u16, symmetry: Symmetry) -> u16 {
    let alive = (0..9_i32).filter(|bit| cells >> bit & 1 == 1);
    let offsets = alive.map(|bit| symmetry.map(1 - bit % 3, 1 - bit / 3));
    offsets.map(|(dx, dy)| 1_u16 << (4 - 3 * dy - dx)).sum()
}
