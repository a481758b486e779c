//! Any generation count in one pass over the tree.
//!
//! A square of level k can be advanced by up to 2^(k-2) generations, in two rounds of up to
//! 2^(k-3). If the count has that bit, the first round goes at full speed and the second takes the
//! lower bits; if not, the first takes them all and the second stands still. So within one jump a
//! level sees only two steps: full speed, and the count's bits below it. A full-speed result is
//! the same in every jump and is kept in the node. The other is kept in the memo table, under a tag that
//! names those bits.
//!
//! At another [`Pitch`] the parts of a count are not its bits, but all else is the same.

use ahash::AHashMap;
use num_bigint::BigUint;
use num_traits::One;

use super::pitch::{LOWEST_LEVEL, Pitch};

/// How far a square is advanced.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::engine) enum Step {
    /// Its [full](Pitch::full) step.
    Full,
    /// The part with this number, counting from 1, and all below it. That is less than a full step.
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

/// One full step in a sum of them.
#[derive(Clone, Copy)]
struct Part {
    level: u32,
    /// The tag of this part with those below it, and their generations if they are for the base case.
    tag: u32,
    generations: u32,
    is_lowest: bool,
}

/// The length of one jump, as a sum of full steps.
pub(in crate::engine) struct Steps {
    /// Those of the jump, lowest first. Then those of the pitch's step, if that is too long for the base case.
    parts: Vec<Part>,
    in_the_jump: usize,
    /// The level whose full step is those last parts, and not two steps of the level below; or 0.
    pub uneven_level: u32,
    /// The level that the kernel solves by brute force, and its full step.
    pub base_level: u32,
    full_at_base: u32,
    /// Whether the jump is of one generation, and so cannot be shortened.
    pub is_single: bool,
    pub pitch: Pitch,
    /// Whether it starts at an odd generation of a rule that cares. Its length is then 1.
    pub starts_odd: bool,
}

impl Steps {
    pub fn new(
        generations: &BigUint,
        starts_odd: bool,
        pitch: Pitch,
        base_level: u32,
        tags: &mut Tags,
    ) -> Self {
        let small = |level| u32::try_from(pitch.full(level)).expect("the base case is small");
        let mut parts = Vec::new();
        let mut add = |levels: Vec<u32>| {
            let (mut tag, mut generations) =
                (if starts_odd { Tags::FROM_ODD } else { Tags::FROM_EVEN }, 0);
            for (index, level) in levels.into_iter().enumerate() {
                tag = tags.of(tag, level);
                generations += if level < base_level { small(level) } else { 0 };
                parts.push(Part { level, tag, generations, is_lowest: index == 0 });
            }
            parts.len()
        };
        let in_the_jump = add(pitch.levels_in(generations));
        let is_uneven = pitch.level() > base_level
            && pitch.full(pitch.level()) != Pitch::PLAIN.full(pitch.level());
        if is_uneven {
            add(Pitch::PLAIN.levels_in(&pitch.step().into()));
        }
        let (uneven_level, full_at_base) =
            (if is_uneven { pitch.level() } else { 0 }, small(base_level));
        let is_single = generations.is_one();
        assert!(!starts_odd || is_single, "results are remembered from even generations");
        Self {
            parts,
            in_the_jump,
            uneven_level,
            base_level,
            full_at_base,
            is_single,
            pitch,
            starts_odd,
        }
    }

    pub fn whole(&self) -> Step {
        Step::Lowest(self.in_the_jump as u32)
    }

    /// The lowest level at which the jump is no more than half of the full step.
    pub fn level_needed(&self) -> u32 {
        let highest = self.parts[..self.in_the_jump].last().map_or(LOWEST_LEVEL, |part| part.level);
        highest + 1 + u32::from(self.in_the_jump > 1)
    }

    /// The steps of the two rounds that advance a square of `level`. `None` stands still.
    #[inline]
    pub fn rounds(&self, level: u32, step: Step) -> (Step, Option<Step>) {
        let number = match step {
            Step::Full if level == self.uneven_level => self.parts.len() as u32,
            Step::Full => return (Step::Full, Some(Step::Full)),
            Step::Lowest(number) => number,
        };
        match self.parts[number as usize - 1] {
            part if part.level == level - 1 => {
                (Step::Full, (!part.is_lowest).then(|| Step::Lowest(number - 1)))
            }
            _ => (step, None),
        }
    }

    #[inline]
    pub fn tag(&self, step: Step) -> u32 {
        match step {
            Step::Full => Tags::FULL,
            Step::Lowest(number) => self.parts[number as usize - 1].tag,
        }
    }

    /// The generations in a step of the base case.
    #[inline]
    pub fn at_base(&self, step: Step) -> u32 {
        match step {
            Step::Full => self.full_at_base,
            Step::Lowest(number) => self.parts[number as usize - 1].generations,
        }
    }
}
