//! Putting numbers to growth: the exact law of a proven source, or what the populations suggest.
//!
//! Growth is *linear with period q* from a generation if, sampled every q generations from there or
//! from any later generation, the population rises in equal steps.

use num_traits::ToPrimitive;

use super::body;
use super::budget::Budget;
use super::source::Source;
use super::timeline::Timeline;
use super::{Analysis, Fate, Growth, Trend, census};
use crate::{BigInt, BigUint, Error, Point, Result, Rule, Universe};

/// How far back from the proof to look for the start of the growth, and the longest period to try.
const LOOK_BACK: usize = 1 << 14;

/// A generation and its population.
pub(super) type Sample = (BigUint, BigUint);

/// The verdict on a source that was proved at generation `surveyed`. The earliest start and least
/// period are only looked for within `search`.
pub(super) fn proven(
    rule: &Rule,
    source: &Source,
    surveyed: &BigUint,
    timeline: &Timeline,
    (search, budget): (&Budget, &Budget),
) -> Result<Analysis> {
    // Each such period adds the same litters, in the same phases, to bodies that are as they were.
    let all = source.older.iter().chain(&source.litter).chain([&source.engine]);
    let common = body::common_period(all).into_parts().1;
    let (from, per) = match sharpen(timeline, surveyed, &common, search) {
        Ok(Some(sharper)) => sharper,
        Ok(None) | Err(Error::TimedOut) => (surveyed.clone(), common),
        Err(error) => return Err(error),
    };
    let mut universe = timeline.at(&from, budget)?;
    let population = universe.population();
    budget.advance(&mut universe, per.clone())?;
    let cells = universe.population() - &population;
    let engine = &source.engine.orbit;
    Ok(Analysis {
        period: Some(engine.phases.len().into()),
        displacement: Some(Point::from(engine.shift)),
        growth: Some(Growth { cells, per, from }),
        emits: Some(census::take(rule, &source.litter, budget)?),
        proven: true,
        ..Analysis::new(Fate::LinearGrowth, population)
    })
}

/// The earliest start and least period of growth that is linear with period `common` from
/// `surveyed`. Any sum of such populations rises in equal steps too, so a divisor that passes for
/// two common periods passes for ever.
fn sharpen(
    timeline: &Timeline,
    surveyed: &BigUint,
    common: &BigUint,
    budget: &Budget,
) -> Result<Option<(BigUint, BigUint)>> {
    let Some(common) = common.to_usize().filter(|&common| common <= LOOK_BACK) else {
        return Ok(None);
    };
    let back = (surveyed - timeline.start()).to_usize().map_or(LOOK_BACK, |all| all.min(LOOK_BACK));
    let (first, mut populations) = (surveyed - back, Vec::new());
    record(&mut timeline.at(&first, budget)?, &mut populations, back + 4 * common, budget)?;
    let divisors = (1..=common).filter(|per| common % per == 0);
    let mut starts = divisors.map(|per| (linear_from(&populations, per), per));
    Ok(starts.find(|&(from, _)| from <= back).map(|(from, per)| (first + from, per.into())))
}

/// Steps on until there are `count` consecutive populations.
fn record(
    universe: &mut Universe,
    populations: &mut Vec<BigInt>,
    count: usize,
    budget: &Budget,
) -> Result<()> {
    while populations.len() < count {
        populations.push(universe.measure().0.into());
        budget.advance(universe, 1_u8)?;
    }
    Ok(())
}

/// The first index from which the populations are linear with period `per`.
fn linear_from(populations: &[BigInt], per: usize) -> usize {
    let is_uneven = |window: &[BigInt]| &window[0] + &window[2 * per] != &window[per] * 2;
    populations.windows(2 * per + 1).rposition(is_uneven).map_or(0, |last| last + 1)
}

/// Linear growth that fits consecutive populations after the last sample, and also the samples
/// over at least the last three quarters of the run. That is evidence, and no proof.
pub(super) fn observed(
    samples: &[Sample],
    timeline: &Timeline,
    budget: &Budget,
) -> Result<Option<Analysis>> {
    let Some(trend) = trend(samples).filter(|trend| (0.5..1.5).contains(&trend.exponent)) else {
        return Ok(None);
    };
    let (now, _) = &samples[samples.len() - 1];
    let (mut universe, mut populations) = (timeline.at(now, budget)?, Vec::new());
    for count in (8..=LOOK_BACK.ilog2()).map(|exponent| 1 << exponent) {
        record(&mut universe, &mut populations, count, budget)?;
        for per in (1..=count / 4).filter(|&per| linear_from(&populations, per) == 0) {
            let gain = |phase: usize| &populations[phase + per] - &populations[phase];
            let phase_of = |generation: &BigUint| {
                let behind = ((now - generation) % per).to_usize().expect("less than `per`");
                (per - behind) % per
            };
            let fits = |(generation, population): &&Sample| {
                let phase = phase_of(generation);
                let periods = BigInt::from((now + phase - generation) / per);
                &populations[phase] - periods * gain(phase) == population.clone().into()
            };
            if let Some((from, population)) = samples.iter().rev().take_while(fits).last()
                && *from <= trend.from
                && let Some(cells) = gain(phase_of(from)).to_biguint()
                && cells > BigUint::ZERO
            {
                let growth = Some(Growth { cells, per: per.into(), from: from.clone() });
                let verdict = Analysis::new(Fate::LinearGrowth, population.clone());
                return Ok(Some(Analysis { growth, ..verdict }));
            }
        }
    }
    Ok(None)
}

/// How the population changed over the last three quarters of the samples' run, or a little more.
pub(super) fn trend(samples: &[Sample]) -> Option<Trend> {
    let ((start, _), (end, last)) = (samples.first()?, samples.last()?);
    let quarter = start + (end - start) / 4_u8;
    let (from, population) = samples[1..].iter().rev().find(|(at, _)| *at <= quarter)?;
    let exponent = (log2(last) - log2(population)) / (log2(&(end - start)) - log2(&(from - start)));
    exponent.is_finite().then(|| Trend {
        from: from.clone(),
        population: population.clone(),
        exponent,
    })
}

fn log2(number: &BigUint) -> f64 {
    let dropped = number.bits().saturating_sub(64);
    (number >> dropped).to_f64().unwrap_or(f64::NAN).log2() + dropped as f64
}
