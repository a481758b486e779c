//! B3/S23 as gates. It has no circuit to interpret, so its rows never leave the registers.

use super::Vector;

/// The next generation of the cells in `row`.
#[inline(always)]
pub(crate) fn next<V: Vector>(above: V, row: V, below: V) -> V {
    // Each column's three cells as a two-bit sum; a cell's own column without the cell itself.
    let (ones, twos) = (above.xor3(below, row), above.majority(below, row));
    let (own_ones, own_twos) = (above ^ below, above & below);
    let (left_ones, right_ones) = (ones.shl::<1>(), ones.shr::<1>());
    let (left_twos, right_twos) = (twos.shl::<1>(), twos.shr::<1>());

    // Two or three neighbours means that exactly one of the four twos is set.
    let odd = left_ones.xor3(right_ones, own_ones);
    let carry = left_ones.majority(right_ones, own_ones);
    let two_or_three = (left_twos.xor3(right_twos, own_twos) ^ carry)
        & ((left_twos | right_twos) ^ (own_twos | carry));
    two_or_three & (odd | row)
}
