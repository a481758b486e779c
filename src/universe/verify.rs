//! Checking a jump against the direct stepper, which shares no stepping code with the engines.
//!
//! If that can afford every generation, every cell is compared. If not, the jump is made again in
//! stages. Each stage ends with a short jump, of which a few windows are stepped directly from
//! their light cones; and the last stage must arrive at the very cells that the one long jump did.

use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::Universe;
use super::window::Cone;
use crate::direct::{Stepper, relative_cost};
use crate::engine::Job;
use crate::pattern::Op;
use crate::{Error, Pattern, Point, Rect, Result};

/// The direct stepper's allowance, in live cells times generations: a few seconds for the whole
/// jump, and about as much for all the windows together.
const WHOLE_BUDGET: u64 = 30_000_000;
const WINDOW_BUDGET: u64 = 2_000_000;

const STAGES: u32 = 8;
const WINDOWS_PER_STAGE: u64 = 4;
const WINDOW_SIDE: u32 = 64;
/// The generations of the short jump that ends a stage, at range 1.
const SHORT_JUMP: u32 = 64;

/// What [`Universe::advance_verified`] checked, and what it found. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Verification {
    /// `None` if every cell was checked.
    samples: Option<Samples>,
    difference: Option<Difference>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
struct Samples {
    windows: u32,
    stages: u32,
    generations: u32,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Difference {
    generation: BigUint,
    cell: Point,
    /// What the engine's result was held against.
    reference: &'static str,
}

impl Verification {
    /// Whether no difference was found.
    pub fn passed(&self) -> bool {
        self.difference.is_none()
    }

    /// The generation and a cell at which the check failed, if it did.
    pub fn difference(&self) -> Option<(&BigUint, &Point)> {
        self.difference.as_ref().map(|found| (&found.generation, &found.cell))
    }

    /// Whether the direct stepper made the whole run, rather than samples of it.
    pub fn is_whole(&self) -> bool {
        self.samples.is_none()
    }
}

impl fmt::Display for Verification {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.difference, self.samples) {
            (Some(Difference { generation, cell, reference }), _) => write!(
                f,
                "verification failed: at generation {generation}, the cell {cell} is not as {reference} has it"
            ),
            (None, None) => write!(f, "wholly: the direct stepper gives the same cells"),
            (None, Some(Samples { windows, stages, generations })) => write!(
                f,
                "by sampling: a second run in {stages} stage{} gives the same cells, and the direct \
                 stepper agrees on {windows} windows over {generations} generations each",
                if stages == 1 { "" } else { "s" }
            ),
        }
    }
}

impl Universe {
    /// Advances like [`Self::advance`], and then checks the result against the direct stepper:
    /// wholly if that takes no more than a few seconds, and otherwise on samples.
    ///
    /// ```
    /// use lifejump::{Pattern, Universe};
    ///
    /// let mut universe = Universe::new(Pattern::soup(20, 20, 1, 0.5)?);
    /// let verification = universe.advance_verified(&100u8.into())?;
    /// assert!(verification.passed() && verification.is_whole());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn advance_verified(&mut self, generations: &BigUint) -> Result<Verification> {
        self.make_room();
        let start = self.fork_within(&self.helper_limits(1))?;
        self.advance(generations.clone())?;
        if self.job.pattern.store.budget().available() / 2 < self.job.pattern.memory() {
            self.forget_results();
        }
        self.verify_from(start, WHOLE_BUDGET)
    }

    /// Checks that `start` becomes this universe.
    fn verify_from(&self, mut start: Self, whole_budget: u64) -> Result<Verification> {
        let generations = &self.job.run.generation - &start.job.run.generation;
        if let Some(expected) = start.step_directly(&generations, whole_budget)? {
            let difference = self.difference(&self.job.pattern, &expected, "the direct stepper")?;
            return Ok(Verification { samples: None, difference });
        }

        // The windows need a copy from before each short jump, and room of their own.
        start.set_settings(self.job.settings.clone().limits(self.helper_limits(2)));
        let longest = SHORT_JUMP.div_ceil(self.rule().range());
        let short = generations.to_u32().map_or(longest, |all| all.min(longest));
        let mut samples = Samples { generations: short, ..Samples::default() };
        let first = start.job.run.generation.clone();
        for stage in 0..STAGES {
            let from = &first + (&generations - short) * stage / (STAGES - 1);
            if from < start.job.run.generation {
                continue;
            }
            start.advance_to(from)?;
            let before = start.job.pattern.copy_within(&self.helper_limits(1))?;
            let before = start.fork_with(before, self.job.settings.clone());
            start.advance(short)?;
            samples.stages += 1;
            if let difference @ Some(_) = start.check_windows(&before, &mut samples)? {
                return Ok(Verification { samples: Some(samples), difference });
            }
        }
        start.advance_to(self.job.run.generation.clone())?;
        start.forget_results();
        let difference =
            self.difference(&self.job.pattern, &start.job.pattern, "a run in stages")?;
        Ok(Verification { samples: Some(samples), difference })
    }

    /// Checks a few windows of the jump from `before` to this universe.
    fn check_windows(&self, before: &Self, samples: &mut Samples) -> Result<Option<Difference>> {
        let generations = &self.job.run.generation - &before.job.run.generation;
        for sample in 0..WINDOWS_PER_STAGE {
            // Cells from before show what was lost, and cells from after what was made up.
            let Pattern { tree, store, .. } =
                if sample % 2 == 0 { &before.job.pattern } else { &self.job.pattern };
            let seed = u64::from(samples.stages) * WINDOWS_PER_STAGE + sample;
            let Some(Point { x, y }) = tree.some_cell(store, seed) else { continue };
            let window = Rect::new(x, y, 0, 0).grown(BigInt::from(WINDOW_SIDE / 2));
            let window = self.job.grid.clip(&window);

            let cone = Cone::new(before, &window, &generations, &self.helper_limits(1))?;
            let Some(later) = cone.universe.step_directly(&generations, WINDOW_BUDGET)? else {
                continue;
            };
            let expected = cone.window(&later, &self.job.run.generation)?;
            samples.windows += 1;
            let difference =
                self.difference(&self.job.pattern.crop(&window)?, &expected, "the direct stepper")?;
            if difference.is_some() {
                return Ok(difference);
            }
        }
        Ok(None)
    }

    /// The pattern after `generations`, unless that takes too much memory or more than `budget`.
    fn step_directly(&self, generations: &BigUint, budget: u64) -> Result<Option<Pattern>> {
        /// How often the cells are counted.
        const COUNT_EVERY: u64 = 16;
        /// Many patterns thin out, so a forecast must be this far over the budget to be believed.
        const MARGIN: u64 = 4;
        /// With more cells than this, a step is many times slower for each, as they miss the cache.
        const MAX_CELLS: u64 = 1 << 20;

        let busy_grid = self.job.grid.rect().filter(|_| self.job.rule.births_from_nothing());
        let cost_of = |pattern: &Pattern| {
            let cells =
                busy_grid.as_ref().map_or_else(|| pattern.population(), |g| &g.width * &g.height);
            cells.to_u64().unwrap_or(u64::MAX).max(1)
        };
        let Some(mut remaining) = generations.to_u64() else { return Ok(None) };
        let (mut cost, mut allowance) =
            (cost_of(&self.job.pattern), budget / relative_cost(self.rule()));
        let affordable = |cost: u64, remaining, allowance| {
            cost <= MAX_CELLS && cost.saturating_mul(remaining) / MARGIN < allowance
        };
        if !affordable(cost, remaining, allowance) {
            return Ok(None);
        }
        let mut run = || {
            let Job { pattern, rule, grid, run, .. } = &*self.job;
            let mut stepper =
                Stepper::new(pattern, rule, grid, run.generation.bit(0), &self.limits())?;
            loop {
                let stretch = remaining.min(COUNT_EVERY);
                (0..stretch).try_for_each(|_| stepper.step())?;
                let pattern = stepper.pattern()?;
                (remaining, allowance) =
                    (remaining - stretch, allowance.saturating_sub(cost * stretch));
                cost = cost_of(&pattern);
                if remaining == 0 || !affordable(cost, remaining, allowance) {
                    return Ok((remaining == 0).then_some(pattern));
                }
            }
        };
        match run() {
            Err(Error::OutOfMemory { .. }) => Ok(None),
            outcome => outcome,
        }
    }

    fn difference(
        &self,
        found: &Pattern,
        expected: &Pattern,
        reference: &'static str,
    ) -> Result<Option<Difference>> {
        let cell = found.combine(expected, Op::SymmetricDifference)?.cells().next();
        Ok(cell.map(|cell| Difference {
            generation: self.job.run.generation.clone(),
            cell,
            reference,
        }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn soup_before_and_after(generations: u32) -> (Universe, Universe) {
        let before = Universe::new(Pattern::soup(24, 24, 3, 0.5).unwrap());
        let mut after = before.try_fork().unwrap();
        after.advance(generations).unwrap();
        (before, after)
    }

    #[test]
    fn one_wrong_cell_is_named_by_either_method() {
        for budget in [WHOLE_BUDGET, 0] {
            let (before, mut after) = soup_before_and_after(600);
            let verification = after.verify_from(before.try_fork().unwrap(), budget).unwrap();
            assert!(verification.passed());
            assert_eq!(verification.is_whole(), budget > 0);

            after.toggle((5, -7)).unwrap();
            let verification = after.verify_from(before, budget).unwrap();
            assert!(!verification.passed());
            assert_eq!(verification.difference(), Some((&600u16.into(), &Point::new(5, -7))));
            assert!(verification.to_string().contains("generation 600, the cell (5,-7)"));
        }
    }

    #[test]
    fn windows_catch_an_engine_that_is_wrong_in_the_same_way_every_time() {
        let (before, after) = soup_before_and_after(21);
        let samples = &mut Samples::default();
        assert_eq!(after.check_windows(&before, samples), Ok(None));
        assert_eq!(u64::from(samples.windows), WINDOWS_PER_STAGE);

        let one_too_many = after.with_generation(20u8);
        assert!(one_too_many.check_windows(&before, samples).unwrap().is_some());
    }
}
