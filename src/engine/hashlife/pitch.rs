//! The side of Hashlife's leaves, and the length of its steps.
//!
//! Hashlife recognises a square only at the same alignment, in space and in time. On leaves of 32
//! cells and steps of 16 generations, a machine of period 30 must be met in 15 phases. On leaves of 30
//! and steps of 15 it is met in one. The recursion is the same: each level doubles both.
//!
//! Under Larger than Life news travels several cells a generation, so its rules have a shorter step.
//!
//! A smaller leaf lies in the top left of an ordinary one. Only the base case knows that.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigUint;
use num_integer::Integer;

use crate::kernel::set_bits;
use crate::leaf::{AnyLeaf, Leaf, LeafKind};
use crate::{Error, Result, Rule};

/// The level whose full step is one generation, under a rule of range 1.
pub(in crate::engine) const LOWEST_LEVEL: u32 = 2;

/// The side of Hashlife's leaves in cells, and its step in generations. Longer jumps are the step times a
/// power of two.
///
/// A pitch that suits a pattern's period saves much work, and any other costs more. The cells are the
/// same at every pitch. It is written as `30/15`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pitch {
    side: u32,
    step: u32,
    /// The lowest level that can jump a whole step. Those below it have powers of two.
    level: u32,
    /// The level whose full step is one generation.
    lowest: u32,
}

impl Default for Pitch {
    fn default() -> Self {
        Self::PLAIN
    }
}

impl Pitch {
    /// Powers of two, as in every other Hashlife.
    pub const PLAIN: Self =
        Self { side: Leaf::SIDE as u32, step: 16, level: Leaf::LEVEL + 1, lowest: LOWEST_LEVEL };

    /// The side is even and from 16 to 32. The step is from 8 to half the side, or with a side of 32 up to 1,024.
    pub fn new(side: u32, step: u32) -> Result<Self> {
        let longest = if side == Self::PLAIN.side { 1024 } else { side / 2 };
        if side.is_odd() || !(16..=32).contains(&side) || !(8..=longest).contains(&step) {
            return Err(Error::Unsupported(format!(
                "there is no pitch {side}/{step}: the side is even and from 16 to 32, and the step is from 8 \
                 to half the side, or with a side of 32 up to 1024"
            )));
        }
        let level = Self::PLAIN.level.max(LOWEST_LEVEL + step.next_power_of_two().ilog2());
        Ok(Self { side, step, level, lowest: LOWEST_LEVEL })
    }

    /// Ordinary leaves, and as many generations as the smallest block allows that has room for the rule's range.
    pub(in crate::engine) fn of_rule(rule: &Rule) -> Self {
        let level = Self::PLAIN.level.max(LOWEST_LEVEL + rule.range().next_power_of_two().ilog2());
        let step = (1 << (level - LOWEST_LEVEL)) / rule.range();
        Self { step, level, lowest: level - step.next_power_of_two().ilog2(), ..Self::PLAIN }
    }

    /// The cells along a leaf.
    pub fn side(self) -> u32 {
        self.side
    }

    /// The generations in a step.
    pub fn step(self) -> u32 {
        self.step
    }

    /// Leaves of many states keep their side.
    pub(in crate::engine) fn for_leaves(self, kind: LeafKind) -> Self {
        match kind {
            LeafKind::Bits => self,
            LeafKind::States => Self { side: Self::PLAIN.side, ..self },
        }
    }

    pub(super) fn level(self) -> u32 {
        self.level
    }

    /// How far a square of `level` jumps at full speed. That is a quarter of its side at most.
    ///
    /// This and the next two functions, which invert it, are all that knows.
    pub(in crate::engine) fn full(self, level: u32) -> BigUint {
        match level.checked_sub(self.level()) {
            Some(doublings) => BigUint::from(self.step) << doublings,
            None => BigUint::from(1_u8) << level.saturating_sub(self.lowest),
        }
    }

    /// The highest level whose full step is no longer than `generations`, or else the lowest of all.
    pub(in crate::engine) fn level_within(self, generations: &BigUint) -> u32 {
        let doublings = |n: &BigUint| n.bits().saturating_sub(1) as u32;
        match self != Self::PLAIN && *generations >= self.step.into() {
            true => self.level() + doublings(&(generations / self.step)),
            false => self.lowest + doublings(generations),
        }
    }

    /// The levels whose full steps add up to `generations`, lowest first.
    pub(super) fn levels_in(self, generations: &BigUint) -> Vec<u32> {
        let levels = |number: &BigUint, first: u32| {
            let digits = (first..).step_by(64).zip(number.iter_u64_digits());
            let of_digit = |(level, digit)| set_bits(digit).map(move |bit| level + bit as u32);
            Vec::from_iter(digits.flat_map(of_digit))
        };
        if self == Self::PLAIN {
            return levels(generations, LOWEST_LEVEL);
        }
        let (steps, rest) = generations.div_rem(&self.step.into());
        [levels(&rest, self.lowest), levels(&steps, self.level())].concat()
    }

    /// Four leaves (nw, ne, sw, se), moved together so that they meet in the middle of an ordinary block.
    #[inline]
    pub(super) fn joined(self, leaves: [&Leaf; 4]) -> [Leaf; 4] {
        let (gap, mut block) = (Self::PLAIN.side - self.side, [Leaf::EMPTY; 4]);
        for (at, (leaf, moved)) in leaves.into_iter().zip(&mut block).enumerate() {
            let (right, down) = (gap * u32::from(at % 2 == 0), gap * u32::from(at < 2));
            let rows = moved.bit_rows_mut()[down as usize..].iter_mut();
            rows.zip(leaf.bit_rows()).for_each(|(moved, row)| *moved = row << right);
        }
        block
    }

    /// The leaf that lies in the middle of the centre of such a block.
    #[inline]
    pub(super) fn cut(self, centre: &Leaf) -> Leaf {
        let (margin, mut leaf) = ((Self::PLAIN.side - self.side) / 2, Leaf::EMPTY);
        let rows = leaf.bit_rows_mut()[..self.side as usize].iter_mut();
        let columns = u32::MAX >> (2 * margin);
        rows.zip(&centre.bit_rows()[margin as usize..])
            .for_each(|(cut, row)| *cut = row >> margin & columns);
        leaf
    }

    /// The middle of four leaves.
    pub(super) fn middle(self, leaves: [&Leaf; 4]) -> Leaf {
        self.cut(&Leaf::centre_of(self.joined(leaves).each_ref()))
    }
}

impl fmt::Display for Pitch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.side, self.step)
    }
}

impl FromStr for Pitch {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(side, step)| side.parse().ok().zip(step.parse().ok()));
        let (side, step) = numbers
            .ok_or_else(|| Error::Unsupported("a pitch is SIDE/STEP, such as 30/15".into()))?;
        Self::new(side, step)
    }
}
