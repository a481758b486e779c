//! Patterns that repeat as a whole, under any rule and on any grid.
//!
//! If a universe is exactly what it was P generations before, moved in a way that leaves the grid
//! as it is, then it repeats for ever. Only an unbounded direction allows a move: on a torus the
//! period is that of the whole grid. A blinking B0 background must be in the same phase too.
//!
//! Every period is a multiple of the least one, so dividing by each prime for as long as the result
//! is still a period gives the least. Once a generation is in the cycle so are all later ones, so
//! bisection finds the first. Digests only suggest where to look; the cells decide.

use num_traits::{One, Zero};

use super::budget::Budget;
use super::timeline::Timeline;
use super::{Analysis, Fate};
use crate::{BigInt, BigUint, Digest, Point, Result, Universe};

/// Primes are looked for up to here, which factors any period below 2^40 and most others.
const LARGEST_TRIAL: u32 = 1 << 20;

/// Equal for universes that are the same but for an allowed move, and nearly only for those.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Fingerprint(Digest, bool, Option<BigInt>);

impl Fingerprint {
    pub fn of(universe: &Universe) -> Self {
        let (pattern, grid) = (universe.pattern(), universe.grid());
        if grid.is_finite() {
            return Self(pattern.digest(), false, None);
        }
        let bounds = if grid.is_plane() { None } else { pattern.bounds() };
        let across = bounds.map(|bounds| if grid.width().is_some() { bounds.x } else { bounds.y });
        Self(pattern.shape_digest(), universe.background_alive(), across)
    }
}

/// The allowed move that makes `before` into `after`, if there is one.
pub(super) fn displacement(before: &Universe, after: &Universe) -> Option<Point> {
    if before.background_alive() != after.background_alive() {
        return None;
    }
    let (from, to) = match (before.pattern().bounds(), after.pattern().bounds()) {
        (None, None) => return Some(Point::default()),
        (from, to) => (from?, to?),
    };
    let (by, grid) = (&to.corner() - &from.corner(), before.grid());
    let allowed =
        (grid.width().is_none() || by.x.is_zero()) && (grid.height().is_none() || by.y.is_zero());
    let same_size = (from.width, from.height) == (to.width, to.height);
    (allowed && same_size && before.pattern().clone().shift(&by) == *after.pattern()).then_some(by)
}

/// The verdict, if generation `from` really comes back after `multiple` generations.
pub(super) fn prove(
    timeline: &Timeline,
    from: &BigUint,
    multiple: &BigUint,
    budget: &Budget,
) -> Result<Option<Analysis>> {
    let base = timeline.at(from, budget)?;
    let returns =
        |period: &BigUint| Ok(displacement(&base, &timeline.at(&(from + period), budget)?));
    let Some(shift) = returns(multiple)? else { return Ok(None) };
    let (period, is_least) = reduce(multiple, |period| Ok(returns(period)?.is_some()))?;
    let laps = BigInt::from(multiple / &period);
    let shift = Point::new(shift.x / &laps, shift.y / &laps);

    // With B0 an empty grid can fill again, and each phase of the background needs a look.
    let dies =
        base.pattern().is_empty() && timeline.at(&(from + 1_u8), budget)?.pattern().is_empty();
    let lifespan = timeline.first(timeline.start(), from, budget, |universe| {
        if dies {
            return Ok(universe.pattern().is_empty());
        }
        let mut later = universe.fork();
        budget.advance(&mut later, period.clone())?;
        Ok(displacement(universe, &later).is_some())
    })?;
    let population = timeline.at(&lifespan, budget)?.population();
    let verdict = if dies {
        Analysis::proven(Fate::Dies, lifespan, population)
    } else {
        Analysis::periodic(lifespan, population, period, shift)
    };
    Ok(Some(Analysis { proven: is_least, ..verdict }))
}

/// The least divisor of `multiple` that is a period, and whether it is sure to be the least: it
/// may keep a large factor that could not be split.
pub(super) fn reduce(
    multiple: &BigUint,
    mut is_period: impl FnMut(&BigUint) -> Result<bool>,
) -> Result<(BigUint, bool)> {
    let (mut factors, mut rest) = (Vec::new(), multiple.clone());
    let mut trials = (2..LARGEST_TRIAL).filter(|trial| trial % 2 == 1 || *trial == 2);
    let rest_is_prime = loop {
        let Some(trial) = trials.next() else { break false };
        if rest < BigUint::from(u64::from(trial).pow(2)) {
            break true;
        }
        let mut power = 0_u32;
        while (&rest % trial).is_zero() {
            rest /= trial;
            power += 1;
        }
        factors.extend((power > 0).then(|| (BigUint::from(trial), power)));
    };

    let mut period = multiple.clone();
    let rest_dropped = rest.is_one() || is_period(&(multiple / &rest))?;
    if rest_dropped {
        period /= &rest;
    }
    for (prime, power) in factors {
        // Dividing by prime^spare leaves a period. Try one first: mostly there is none to spare.
        let (mut spare, mut too_many) = (0, power + 1);
        while spare + 1 < too_many {
            let trial = if spare == 0 { 1 } else { u32::midpoint(spare, too_many) };
            if is_period(&(&period / prime.pow(trial)))? {
                spare = trial;
            } else {
                too_many = trial;
            }
        }
        period /= prime.pow(spare);
    }
    Ok((period, rest_dropped || rest_is_prime))
}
