//! Any generation count in one pass over the tree.
//!
//! A square of level k can be advanced by up to 2^(k-2) generations, in two rounds of up to
//! 2^(k-3). If the count has that bit, the first round goes at full speed and the second takes the
//! lower bits; if not, the first takes them all and the second stands still. So within one jump a
//! level sees only two steps: full speed, and the count's bits below it. A full-speed result is
//! the same in every jump and is kept in the node. The other is kept in the memo table, under a tag that
//! names those bits.
//!
//! How far a level jumps is said by [`full`] and its two inverses, and nowhere else.

use ahash::AHashMap;
use num_bigint::BigUint;

/// The level whose full step is one generation.
pub const LOWEST_LEVEL: u32 = 2;

/// How far a square of `level` jumps at full speed: a quarter of its side.
pub fn full(level: u32) -> BigUint {
    BigUint::from(1_u8) << (level - LOWEST_LEVEL)
}

/// The highest level whose [`full`] step is no longer than `generations`, or else the lowest of all.
pub fn level_within(generations: &BigUint) -> u32 {
    LOWEST_LEVEL + generations.bits().saturating_sub(1) as u32
}

/// The levels whose [`full`] steps add up to `generations`, lowest first.
fn levels_in(generations: &BigUint) -> impl Iterator<Item = u32> {
    (0..).step_by(64).zip(generations.iter_u64_digits()).flat_map(|(position, digit)| {
        let rests = std::iter::successors(Some(digit), |rest| Some(rest & rest.wrapping_sub(1)));
        rests
            .take_while(|&rest| rest != 0)
            .map(move |rest| LOWEST_LEVEL + position + rest.trailing_zeros())
    })
}

/// How far a square is advanced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Step {
    /// Its [`full`] step.
    Full,
    /// The sum of this many of the jump's lowest parts, which is less than that and not zero.
    Lowest(u32),
}

/// The tags of all short steps so far: a sum of parts is its highest part on top of the rest.
#[derive(Default)]
pub(in crate::engine) struct Tags(AHashMap<(u32, u32), u32>);

impl Tags {
    const FULL: u32 = 0;
    const FROM_EVEN: u32 = 1;
    const FROM_ODD: u32 = 2;

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn of(&mut self, lower_parts: u32, level: u32) -> u32 {
        let fresh = Self::FROM_ODD + 1 + self.0.len() as u32;
        *self.0.entry((lower_parts, level)).or_insert(fresh)
    }
}

/// The length of one jump, as a sum of full steps.
pub(in crate::engine) struct Steps {
    /// The level of each part, lowest first, with the tag of the parts up to it.
    parts: Vec<(u32, u32)>,
    /// The generations in the base case's full step, and in the parts below its level.
    at_base: [u32; 2],
    /// Whether it starts at an odd generation of a rule that cares. Its length is then 1.
    pub starts_odd: bool,
}

impl Steps {
    pub fn new(generations: &BigUint, starts_odd: bool, base_level: u32, tags: &mut Tags) -> Self {
        let mut tag = if starts_odd { Tags::FROM_ODD } else { Tags::FROM_EVEN };
        let tagged = |level| {
            tag = tags.of(tag, level);
            (level, tag)
        };
        let small = |level| u32::try_from(full(level)).expect("the base case is small");
        let short = levels_in(generations).take_while(|&level| level < base_level).map(small).sum();
        let parts = levels_in(generations).map(tagged).collect();
        let steps = Self { parts, at_base: [small(base_level), short], starts_odd };
        assert!(!starts_odd || steps.is_single(), "results are remembered from even generations");
        steps
    }

    pub fn whole(&self) -> Step {
        Step::Lowest(self.parts.len() as u32)
    }

    /// Whether the jump is of one generation, and so cannot be shortened.
    pub fn is_single(&self) -> bool {
        matches!(self.parts[..], [(LOWEST_LEVEL, _)])
    }

    /// The lowest level at which the jump is no more than half of the full step.
    pub fn level_needed(&self) -> u32 {
        let highest = self.parts.last().map_or(LOWEST_LEVEL, |&(level, _)| level);
        highest + 1 + u32::from(self.parts.len() > 1)
    }

    /// The steps of the two rounds that advance a square of `level`. `None` stands still.
    #[inline]
    pub fn rounds(&self, level: u32, step: Step) -> (Step, Option<Step>) {
        match step {
            Step::Full => (Step::Full, Some(Step::Full)),
            Step::Lowest(count) if self.parts[count as usize - 1].0 == level - 1 => {
                (Step::Full, (count > 1).then(|| Step::Lowest(count - 1)))
            }
            Step::Lowest(_) => (step, None),
        }
    }

    #[inline]
    pub fn tag(&self, step: Step) -> u32 {
        match step {
            Step::Full => Tags::FULL,
            Step::Lowest(count) => self.parts[count as usize - 1].1,
        }
    }

    /// The generations in a step of the base case, which is four leaves.
    #[inline]
    pub fn at_base(&self, step: Step) -> u32 {
        self.at_base[usize::from(step != Step::Full)]
    }
}
