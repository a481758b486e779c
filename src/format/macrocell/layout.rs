//! What the reader and the writer agree on: the root's place, the squares that are smaller than a
//! leaf of the store, and the comment by which a cut is noticed.

use std::array::from_fn;
use std::fmt;

use num_bigint::BigInt;

use crate::Point;
use crate::format::text::{after, value_of, words};
use crate::leaf::Leaf;

/// The top-left cell of a root of this level.
pub(super) fn root_corner(level: u32) -> Point {
    let half = BigInt::from(1) << (level - 1);
    Point::new(-&half, 1 - half)
}

/// 8x8 cells: row y is byte y, with the leftmost cell in its lowest bit.
pub(super) type Eight = u64;
/// 16x16 cells, a row to a word.
pub(super) type Sixteen = [u16; 16];

#[inline]
pub(super) fn sixteen_of(quarters: [Eight; 4]) -> Sixteen {
    let [nw, ne, sw, se] = quarters.map(Eight::to_le_bytes);
    let mut rows = [0; 16];
    for y in 0..8 {
        rows[y] = u16::from_le_bytes([nw[y], ne[y]]);
        rows[8 + y] = u16::from_le_bytes([sw[y], se[y]]);
    }
    rows
}

#[inline]
pub(super) fn leaf_of([nw, ne, sw, se]: &[Sixteen; 4]) -> Leaf {
    let mut leaf = Leaf::EMPTY;
    for y in 0..16 {
        leaf.bit_rows_mut()[y] = u32::from(nw[y]) | u32::from(ne[y]) << 16;
        leaf.bit_rows_mut()[16 + y] = u32::from(sw[y]) | u32::from(se[y]) << 16;
    }
    leaf
}

/// A quarter of a leaf: 0 to 3 for nw, ne, sw, se.
#[inline]
pub(super) fn sixteen_in(leaf: &Leaf, quarter: usize) -> Sixteen {
    from_fn(|y| (leaf.bit_rows()[quarter / 2 * 16 + y] >> (quarter % 2 * 16)) as u16)
}

#[inline]
pub(super) fn eights_in(rows: &Sixteen) -> [Eight; 4] {
    let eight =
        |x: usize, top: usize| Eight::from_le_bytes(from_fn(|y| (rows[top + y] >> x) as u8));
    [eight(0, 0), eight(8, 0), eight(0, 8), eight(8, 8)]
}

/// The first line of a file with a [`TruncationCheck`]. Other programs change it and may keep the
/// comment, which is then out of date.
pub(super) const FIRST_LINE: &str = "[M2] (lifejump)";
const KEY: &str = "lifejump-check";

/// A rule from a file is saved with the pattern, in comments that start with this word. In each, `|`
/// begins a line of the rule file, and `+` goes on with a long one.
pub(super) const RULE_KEY: &str = "lifejump-rule";

/// A comment by which a cut is noticed in a format that has no end mark.
///
/// ```text
/// [M2] (lifejump)
/// #R B3/S23
/// #C lifejump-check nodes=2 root=4,0,0,0,1
/// ```
///
/// It stands above the nodes and says how many follow and what the last one is. Saved files rely on
/// this form, so it never changes; a reader skips words that it does not know.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct TruncationCheck {
    pub nodes: usize,
    /// The five numbers of the last node, or zeros if there is none.
    pub root: [u32; 5],
}

impl TruncationCheck {
    /// Whether a comment with this text is a check, or what a cut left of one.
    pub fn is_meant_by(comment: &[u8]) -> bool {
        value_of(comment.trim_ascii(), KEY).is_some()
    }

    pub fn parse(comment: &[u8]) -> Option<Self> {
        let value = |key| str::from_utf8(words(comment).find_map(|word| after(word, key))?).ok();
        let root: Option<Vec<u32>> = value("root=")?.split(',').map(|n| n.parse().ok()).collect();
        Some(Self { nodes: value("nodes=")?.parse().ok()?, root: root?.try_into().ok()? })
    }

    /// Why a file that ends as `found` says is not the one that was saved, if it is not.
    pub fn mismatch(self, found: Self) -> Option<String> {
        let (promised, count) = (self.nodes, found.nodes);
        if count < promised {
            Some(format!("truncated macrocell: it has {count} of the {promised} nodes promised"))
        } else {
            (found != self).then(|| {
                format!(
                    "truncated or changed macrocell: it does not end as its {KEY} comment says; \
                     if you edited the nodes, change the first line to [M2]"
                )
            })
        }
    }
}

impl fmt::Display for TruncationCheck {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [level, nw, ne, sw, se] = self.root;
        write!(f, "#C {KEY} nodes={} root={level},{nw},{ne},{sw},{se}", self.nodes)
    }
}
