//! Population and bounding box over time. One universe goes from sample to sample, so each reuses
//! the results and counts of those before it.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::ToPrimitive;

use super::{Running, Universe};
use crate::{Error, Rect, Result};

/// A universe at one generation, in brief.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sample {
    /// The generation.
    pub generation: BigUint,
    /// The number of live cells.
    pub population: BigUint,
    /// The smallest rectangle around them.
    pub bounds: Option<Rect>,
    /// See [`Universe::background`].
    pub background: Option<bool>,
}

/// An iterator over some of the generations in a range: the first, those spaced from it, and the
/// last.
#[derive(Debug, Clone)]
pub struct Schedule {
    /// `None` for doubling.
    step: Option<BigUint>,
    origin: BigUint,
    /// The earliest generation that can come next.
    next: BigUint,
    last: BigUint,
}

impl Schedule {
    /// A generation every `step`, which must be at least 1.
    pub fn every(step: impl Into<BigUint>, range: RangeInclusive<BigUint>) -> Result<Self> {
        let step = step.into();
        if step == BigUint::ZERO {
            return Err(Error::Unsupported("the step of a series must be at least 1".into()));
        }
        Ok(Self { step: Some(step), ..Self::doubling(range) })
    }

    /// The generations that are 0, 1, 2, 4, 8, ... after the first.
    pub fn doubling(range: RangeInclusive<BigUint>) -> Self {
        let (next, last) = range.into_inner();
        Self { step: None, origin: next.clone(), next, last }
    }

    /// Spaces the generations from `origin` instead, as when a series is resumed. The first of the
    /// range then comes up only if it fits that spacing, and none before the origin does.
    #[must_use]
    pub fn origin(self, origin: impl Into<BigUint>) -> Self {
        let origin = origin.into();
        Self { next: self.next.max(origin.clone()), origin, ..self }
    }
}

impl Iterator for Schedule {
    type Item = BigUint;

    fn next(&mut self) -> Option<BigUint> {
        if self.next > self.last {
            return None;
        }
        let distance = &self.next - &self.origin;
        let spaced = match &self.step {
            Some(step) => distance.next_multiple_of(step),
            None if distance.count_ones() <= 1 => distance,
            None => BigUint::from(1u8) << distance.bits(),
        };
        let generation = (&self.origin + spaced).min(self.last.clone());
        self.next = &generation + 1u8;
        Some(generation)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        if self.next > self.last {
            return (0, None);
        }
        let left = match &self.step {
            Some(step) => ((&self.last - &self.next) / step).to_usize(),
            None => {
                ((&self.last - &self.origin).bits() - (&self.next - &self.origin).bits()).to_usize()
            }
        };
        (left.unwrap_or(usize::MAX), None)
    }
}

impl Universe {
    /// Whether empty space is alive, or `None` if the rule and the grid never let it be.
    /// See [`Self::background_alive`].
    pub fn background(&self) -> Option<bool> {
        let can_live = self.rule().births_from_nothing() && !self.grid().is_finite();
        can_live.then(|| self.background_alive())
    }

    /// [Measures](Self::measure) the present generation.
    pub fn sample(&mut self) -> Sample {
        let measured = self.measure();
        self.sample_of(measured)
    }

    pub(super) fn sample_of(&self, (population, bounds): (BigUint, Option<Rect>)) -> Sample {
        Sample {
            generation: self.generation().clone(),
            population,
            bounds,
            background: self.background(),
        }
    }

    /// Like [`Self::sample`], for the cells in `rect` alone. Across joined edges it wraps.
    pub fn sample_in(&mut self, rect: &Rect) -> Result<Sample> {
        Running::new(self, 0_u8).sample_in(rect)
    }

    /// Advances to each of `generations` in turn, as it is asked for, and samples it. The iterator
    /// ends after an error. If it is dropped early, the universe stays at the last sample.
    ///
    /// ```
    /// use lifejump::{Schedule, Universe, catalog};
    ///
    /// let mut diehard = Universe::new(catalog::find("diehard").unwrap().pattern());
    /// let schedule = Schedule::every(50u8, 0u8.into()..=130u8.into())?;
    /// let samples = diehard.series(schedule).collect::<Result<Vec<_>, _>>()?;
    /// assert_eq!((samples.len(), &samples[3].bounds), (4, &None));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn series(
        &mut self,
        generations: impl IntoIterator<Item = impl Into<BigUint>>,
    ) -> impl Iterator<Item = Result<Sample>> {
        let mut generations = generations.into_iter().map(Into::into);
        let (mut running, mut last_step) = (Some(Running::new(self, 0_u8)), BigUint::ZERO);
        std::iter::from_fn(move || {
            let (mut run, generation): (_, BigUint) = (running.take()?, generations.next()?);
            // The steps to come are taken to be like this one, or to go on doubling.
            let step = &generation - run.generation().min(&generation);
            let (doubles, left) = (step == &last_step * 2_u8, generations.size_hint().0);
            run.set_end(&generation + if doubles { &step << left.min(64) } else { &step * left });
            last_step = step;
            let sample = run.advance_to(generation).and_then(|()| run.sample());
            running = sample.is_ok().then_some(run);
            Some(sample)
        })
    }
}
