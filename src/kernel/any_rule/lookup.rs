//! A rule whose circuit would be long, looked up by byte shuffles instead.
//!
//! A shuffle looks up each byte of a vector in a table of 16. So take one cell from every byte. The
//! three cells above it and the three below choose one of 64 bytes, by four shuffles, and its own row
//! chooses a bit of that. Eight such passes decide every cell, in the same time for any rule.

use crate::kernel::Vector;
use crate::kernel::bytes::{Bytes, CELLS};
use crate::rule::Rule;

/// The words in a vector of bytes.
const WORDS: usize = CELLS / 8;

/// For each state of the south and south-east cells, a table by the row above and the south-west cell.
/// A bit is set where the cell dies or stays dead.
#[derive(Debug, Clone)]
pub(crate) struct Lookup([[u8; 32]; 4]);

impl Lookup {
    pub(super) fn new(rule: &Rule) -> Self {
        let mut tables = [[0; 32]; 4];
        for cells in (0..512).filter(|&cells| !rule.next(cells)) {
            // A neighbourhood has its north-west cell in the highest bit, and a word in the lowest.
            let [above, row, below] =
                [0, 3, 6].map(|shift| usize::from(cells.reverse_bits() >> (7 + shift) & 7));
            tables[below >> 1][(below & 1) << 3 | above] |= 1 << row;
        }
        Self(tables)
    }

    /// The next states of a vector of cells, given three rows of three, from the top left.
    #[inline(always)]
    pub fn next<V: Vector>(&self, [[nw, _, ne], [w, _, e], [sw, s, se]]: [[V; 3]; 3]) -> V {
        let mut words = [0; 8];
        for part in 0..V::LANES.div_ceil(WORDS) {
            let (above, row) =
                ([bytes(nw, part), bytes(ne, part)], [bytes(w, part), bytes(e, part)]);
            let below = [bytes(sw, part), bytes(s, part), bytes(se, part)];
            let mut next = V::Bytes::all(0);
            // Written out, so that every shift is a constant.
            next = next.push_top_bit(self.lives(above, row, below, 0));
            next = next.push_top_bit(self.lives(above, row, below, 1));
            next = next.push_top_bit(self.lives(above, row, below, 2));
            next = next.push_top_bit(self.lives(above, row, below, 3));
            next = next.push_top_bit(self.lives(above, row, below, 4));
            next = next.push_top_bit(self.lives(above, row, below, 5));
            next = next.push_top_bit(self.lives(above, row, below, 6));
            next = next.push_top_bit(self.lives(above, row, below, 7));
            next.store(bytemuck::cast_mut(&mut words.as_chunks_mut::<WORDS>().0[part]));
        }
        V::load(&words)
    }

    /// 255 for each byte whose cell in this `bit` will be alive, and else 0.
    #[inline(always)]
    fn lives<B: Bytes>(&self, above: [B; 2], row: [B; 2], [sw, s, se]: [B; 3], bit: i32) -> B {
        let index = three(above, bit).plus(sw.shifted(3 - bit).and(B::all(8)));
        let (south, south_east) =
            (s.shifted(7 - bit), if bit == 7 { se } else { s.shifted(6 - bit) });
        let [a, b, c, d] = &self.0;
        let dead = south_east.by_top_bit(
            south.by_top_bit(index.translate_small(d), index.translate_small(c)),
            south.by_top_bit(index.translate_small(b), index.translate_small(a)),
        );
        dead.and(three(row, bit).one_bit()).zeros()
    }
}

/// The cell in `bit` and those beside it, as a number, given all their west and east neighbours.
#[inline(always)]
fn three<B: Bytes>([west, east]: [B; 2], bit: i32) -> B {
    if bit < 6 { west.shifted(-bit) } else { east.shifted(2 - bit) }.and(B::all(7))
}

/// A part of a vector of words, as bytes.
#[inline(always)]
fn bytes<V: Vector>(cells: V, part: usize) -> V::Bytes {
    let mut words = [0; 8];
    cells.store(&mut words);
    Bytes::load(bytemuck::cast_ref(&words.as_chunks::<WORDS>().0[part]))
}
