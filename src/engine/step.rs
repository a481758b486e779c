//! Any generation count in one pass over the tree.
//!
//! A square of level k can be advanced by up to 2^(k-2) generations, in two rounds of up to
//! 2^(k-3). If the count has that bit, the first round goes at full speed and the second takes the
//! lower bits; if not, the first takes them all and the second stands still. So within one jump a
//! level sees only two steps: full speed, and the count's bits below it. A full-speed result is
//! the same in every jump and is kept in the node. The other is kept in the memo table, under a tag that
//! names those bits.

use ahash::AHashMap;
use num_bigint::BigUint;

/// How far a square is advanced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    /// A quarter of its side.
    Full,
    /// The sum of this many of the jump's lowest set bits, which is less than that and not zero.
    Lowest(u32),
}

/// The tags of all short steps so far: a set of bits is its highest bit on top of the rest.
#[derive(Default)]
pub(super) struct Tags(AHashMap<(u32, u32), u32>);

impl Tags {
    const FULL: u32 = 0;
    const FROM_EVEN: u32 = 1;
    const FROM_ODD: u32 = 2;

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    fn of(&mut self, lower_bits: u32, bit: u32) -> u32 {
        let fresh = Self::FROM_ODD + 1 + self.0.len() as u32;
        *self.0.entry((lower_bits, bit)).or_insert(fresh)
    }
}

/// The length of one jump.
pub(super) struct Steps {
    /// Its set bits, lowest first, each with the tag of the bits up to it.
    bits: Vec<(u32, u32)>,
    /// Whether it starts at an odd generation of a rule that cares. Its length is then 1.
    pub starts_odd: bool,
}

impl Steps {
    pub(super) fn new(generations: &BigUint, starts_odd: bool, tags: &mut Tags) -> Self {
        let mut tag = if starts_odd { Tags::FROM_ODD } else { Tags::FROM_EVEN };
        let mut bits = Vec::new();
        for (position, mut digit) in (0..).step_by(64).zip(generations.iter_u64_digits()) {
            while digit != 0 {
                let bit = position + digit.trailing_zeros();
                tag = tags.of(tag, bit);
                bits.push((bit, tag));
                digit &= digit - 1;
            }
        }
        Self { bits, starts_odd }
    }

    pub(super) fn whole(&self) -> Step {
        Step::Lowest(self.bits.len() as u32)
    }

    /// Whether the jump is of one generation, and so cannot be shortened.
    pub(super) fn is_single(&self) -> bool {
        matches!(self.bits[..], [(0, _)])
    }

    /// The lowest level at which the jump is no more than an eighth of the side.
    pub(super) fn level_needed(&self) -> u32 {
        let highest = self.bits.last().map_or(0, |&(bit, _)| bit);
        highest + 3 + u32::from(self.bits.len() > 1)
    }

    /// The steps of the two rounds that advance a square of `level`. `None` stands still.
    #[inline]
    pub(super) fn rounds(&self, level: u32, step: Step) -> (Step, Option<Step>) {
        match step {
            Step::Full => (Step::Full, Some(Step::Full)),
            Step::Lowest(count) if self.bits[count as usize - 1].0 == level - 3 => {
                (Step::Full, (count > 1).then(|| Step::Lowest(count - 1)))
            }
            Step::Lowest(_) => (step, None),
        }
    }

    #[inline]
    pub(super) fn tag(&self, step: Step) -> u32 {
        match step {
            Step::Full => Tags::FULL,
            Step::Lowest(count) => self.bits[count as usize - 1].1,
        }
    }

    /// The generations in a step of the base case, which is four leaves.
    #[inline]
    pub(super) fn at_base(&self, leaf_side: usize, step: Step) -> u32 {
        match step {
            Step::Full => leaf_side as u32 / 2,
            Step::Lowest(count) => {
                self.bits[..count as usize].iter().map(|(bit, _)| 1 << bit).sum()
            }
        }
    }
}
