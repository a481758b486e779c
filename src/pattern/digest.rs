//! A fingerprint of the live cells: the sum of `state * A^x * B^y` over them, modulo a prime.
//!
//! Moving a square multiplies its sum by a power of `A` or `B`. So a node's sum follows from its
//! children's, each distinct node is visited once, and the shape of the tree does not matter.
//!
//! The constants are part of the file and JSON contract, and never change. The prime `P` is the
//! first above `sqrt(3) * 2^126` for which `(P - 1) / 2` and `(P - 3) / 4` are prime too. That
//! matters because patterns are so often moved by powers of two: modulo `2^127 - 1`, shifts by
//! `2^k` and `2^(k + 126)` would look alike, and here the cycle is longer than `2^124`.

use std::fmt;

use ahash::AHashMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::Tree;
use crate::Point;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, StateLeaf};
use crate::store::{Id, Store};

const P: u128 = 0x6ed9_eba1_6132_a9ce_c95d_0b5c_1e43_24cf;
/// `sqrt(2) * 2^125`, rounded down.
const A: Residue = Residue::new(0x2d41_3ccc_fe77_9921_165f_626c_dd52_afa7);
/// `sqrt(5) * 2^125`, rounded down.
const B: Residue = Residue::new(0x478d_de6e_5fd2_9f05_7ce7_3018_173b_720d);

/// A fingerprint of which cells live, where and in which states, shown as 32 hexadecimal digits.
///
/// It is the same on every machine and in every version. Different digests prove that two
/// patterns differ. Equal ones make it all but certain that they are equal, unless someone
/// built them to collide: this is not a cryptographic hash, and `==` on patterns is exact.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Digest(u128);

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:032x}", self.0))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Digest({self})")
    }
}

impl Tree {
    pub fn digest(&self, store: &Store) -> Digest {
        let reach = store.reach(self.root);
        self.sum_levels(store, reach.levels(), reach.len(), |id| reach.index(id))
    }

    /// The digest and the number of distinct squares, in a time that does not grow with the store.
    pub fn digest_of_few(&self, store: &Store) -> (Digest, usize) {
        let mut places = AHashMap::new();
        let levels = store.levels(self.root, |id| {
            let next = places.len();
            !id.is_empty() && *places.entry(id).or_insert(next) == next
        });
        let _places = store.budget().charge(2 * places.capacity() * size_of::<(Id, usize)>());
        (self.sum_levels(store, levels.iter(), places.len(), |id| places[&id]), places.len())
    }

    /// `levels` has the tree's `count` distinct squares, leaves first, and `place` numbers them.
    fn sum_levels<'a>(
        &self,
        store: &Store,
        mut levels: impl Iterator<Item = &'a [Id]>,
        count: usize,
        place: impl Fn(Id) -> usize,
    ) -> Digest {
        let _sums = store.budget().charge(count * size_of::<Residue>());
        let mut sums = vec![Residue::ZERO; count];
        for &leaf in levels.next().unwrap_or_default() {
            sums[place(leaf)] = match store.kind() {
                LeafKind::Bits => leaf_sum(store.leaf(leaf)),
                LeafKind::States => state_leaf_sum(store.leaf_as(leaf)),
            };
        }
        let sum_of = |sums: &[Residue], node: Id| {
            if node.is_empty() { Residue::ZERO } else { sums[place(node)] }
        };
        let (mut across, mut down) =
            (A.pow(1 << store.leaf_level()), B.pow(1 << store.leaf_level()));
        for nodes in levels {
            for &node in nodes {
                let [nw, ne, sw, se] = store.children(node).map(|child| sum_of(&sums, child));
                let (north, south) = (nw.add(ne.mul(across)), sw.add(se.mul(across)));
                sums[place(node)] = north.add(south.mul(down));
            }
            (across, down) = (across.mul(across), down.mul(down));
        }
        Digest(sum_of(&sums, self.root).mul(weight(&self.corner)).value())
    }
}

/// `A^x * B^y`. Exponents count modulo `P - 1`, by Fermat's little theorem.
fn weight(point: &Point) -> Residue {
    let exponent = |n: &BigInt| n.mod_floor(&(P - 1).into()).to_u128().expect("it is below P");
    A.pow(exponent(&point.x)).mul(B.pow(exponent(&point.y)))
}

/// `BYTE_SUMS[k][byte]` is the sum for a row that has `byte` in columns `8k` to `8k + 7`.
static BYTE_SUMS: [[Residue; 256]; 4] = {
    let mut sums = [[Residue::ZERO; 256]; 4];
    let mut x = 0;
    while x < 32 {
        let (column, bit, mut lower_bits) = (A.pow(x as u128), 1 << (x % 8), 0);
        while lower_bits < bit {
            sums[x / 8][bit + lower_bits] = sums[x / 8][lower_bits].add(column);
            lower_bits += 1;
        }
        x += 1;
    }
    sums
};

/// `B^y` for each row of a leaf.
static ROW_WEIGHTS: [Residue; 32] = {
    let mut weights = [Residue::new(1); 32];
    let mut y = 1;
    while y < 32 {
        weights[y] = weights[y - 1].mul(B);
        y += 1;
    }
    weights
};

fn leaf_sum(leaf: &Leaf) -> Residue {
    let live_rows = leaf.bit_rows().iter().zip(&ROW_WEIGHTS).filter(|(row, _)| **row != 0);
    live_rows.fold(Residue::ZERO, |sum, (row, &weight)| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|k| BYTE_SUMS[k][usize::from(row.to_le_bytes()[k])]);
        sum.add(a.add(b).add(c.add(d)).mul(weight))
    })
}

/// `STATE_SUMS[x][state]` is the sum for one cell of a row.
static STATE_SUMS: [[Residue; 256]; StateLeaf::SIDE] = {
    let mut sums = [[Residue::ZERO; 256]; StateLeaf::SIDE];
    let mut x = 0;
    while x < sums.len() {
        let (column, mut state) = (A.pow(x as u128), 1);
        while state < 256 {
            sums[x][state] = sums[x][state - 1].add(column);
            state += 1;
        }
        x += 1;
    }
    sums
};

fn state_leaf_sum(leaf: &StateLeaf) -> Residue {
    leaf.0.iter().zip(&ROW_WEIGHTS).fold(Residue::ZERO, |sum, (row, &weight)| {
        let cells = row.iter().zip(&STATE_SUMS).map(|(&state, sums)| sums[usize::from(state)]);
        sum.add(cells.fold(Residue::ZERO, Residue::add).mul(weight))
    })
}

/// A number modulo `P`, held times `2^128` so that products need no division (Montgomery's form).
#[derive(Clone, Copy)]
struct Residue(u128);

impl Residue {
    const ZERO: Self = Self(0);

    /// The inverse of `P` modulo `2^128`. Each round of Newton's method doubles the right bits.
    const P_INVERSE: u128 = {
        let mut inverse = 1u128;
        while P.wrapping_mul(inverse) != 1 {
            inverse = inverse.wrapping_mul(2u128.wrapping_sub(P.wrapping_mul(inverse)));
        }
        inverse
    };

    const fn new(value: u128) -> Self {
        let (mut residue, mut doublings) = (Self(value % P), 0);
        while doublings < 128 {
            residue = residue.add(residue);
            doublings += 1;
        }
        residue
    }

    const fn value(self) -> u128 {
        self.mul(Self(1)).0
    }

    const fn add(self, other: Self) -> Self {
        let sum = self.0 + other.0;
        Self(if sum >= P { sum - P } else { sum })
    }

    const fn mul(self, other: Self) -> Self {
        // Taking away this multiple of P clears the low half of the product.
        let multiple = self.0.wrapping_mul(other.0).wrapping_mul(Self::P_INVERSE);
        let (product, excess) = (high_half(self.0, other.0), high_half(multiple, P));
        Self(if product >= excess { product - excess } else { product + P - excess })
    }

    const fn pow(self, mut exponent: u128) -> Self {
        let (mut result, mut square) = (const { Self::new(1) }, self);
        while exponent > 0 {
            if exponent & 1 == 1 {
                result = result.mul(square);
            }
            square = square.mul(square);
            exponent >>= 1;
        }
        result
    }
}

/// The upper 128 bits of a 256-bit product.
const fn high_half(a: u128, b: u128) -> u128 {
    const LOW: u128 = u64::MAX as u128;
    let (a1, a0, b1, b0) = (a >> 64, a & LOW, b >> 64, b & LOW);
    let middle = a1 * b0 + ((a0 * b0) >> 64);
    a1 * b1 + (middle >> 64) + ((a0 * b1 + (middle & LOW)) >> 64)
}
