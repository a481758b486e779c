//! Patterns that repeat as a whole, under any rule and on any grid.
//!
//! The engine's search for a cycle gives a [`Repeat`], which it has checked cell for cell. That may
//! slide the cells round a torus, while the period of a verdict is that of the whole grid: only an
//! unbounded direction allows a move.
//!
//! Every period is a multiple of the least one, so dividing by each prime for as long as the result
//! is still a period gives the least. Once a generation is in the cycle so are all later ones, so
//! bisection finds the first.

use num_traits::{One, Zero};

use super::timeline::Timeline;
use super::verdict::{Analysis, Fate};
use crate::{BigInt, BigUint, Grid, Limits, Point, Repeat, Result, Universe};

/// Primes are looked for up to here, which factors any period below 2^40 and most others.
const MAX_TRIAL_DIVISOR: u32 = 1 << 20;

fn slides(shift: &Point, grid: &Grid) -> bool {
    grid.width().is_some() && !shift.x.is_zero() || grid.height().is_some() && !shift.y.is_zero()
}

/// A period after which no cell has moved along a bounded side, and the move along the others.
fn without_sliding(Repeat { period, shift, .. }: &Repeat, grid: &Grid) -> (BigUint, Point) {
    if !slides(shift, grid) {
        return (period.clone(), shift.clone());
    }
    // However the edges are joined, the slides are a group of this size.
    let laps: BigUint = grid.width().into_iter().chain(grid.height()).product();
    let unbounded = |along: &BigInt, side: Option<&BigUint>| match side {
        Some(_) => BigInt::ZERO,
        None => along * BigInt::from(laps.clone()),
    };
    let shift = Point::new(unbounded(&shift.x, grid.width()), unbounded(&shift.y, grid.height()));
    (period * laps, shift)
}

/// The verdict on a `repeat`, whose first generation is `base`. The runs are made by `worker`.
pub(super) fn verdict(
    timeline: &Timeline,
    worker: &mut Universe,
    repeat: &Repeat,
    base: Universe,
    limits: &Limits,
) -> Result<Analysis> {
    // With B0 an empty grid can fill again, and each phase of the background needs a look.
    let dies = base.pattern().is_empty()
        && timeline.at(&(&repeat.from + 1_u8), limits)?.pattern().is_empty();
    let mut comes_back = |earlier: &Universe, period: &BigUint| {
        timeline.bring(worker, &(earlier.generation() + period), Some(earlier), limits)?;
        let repeat = worker.repeat_since(earlier)?;
        Ok(repeat.is_some_and(|repeat| !slides(&repeat.shift, earlier.grid())))
    };

    let (multiple, shift) = without_sliding(repeat, base.grid());
    let shift_in = |period: &BigUint| {
        let periods = BigInt::from(&multiple / period);
        let is_whole = (&shift.x % &periods).is_zero() && (&shift.y % &periods).is_zero();
        is_whole.then(|| Point::new(&shift.x / &periods, &shift.y / &periods))
    };
    let (period, is_least) =
        reduce(&multiple, |period| Ok(shift_in(period).is_some() && comes_back(&base, period)?))?;
    drop(base);

    let lifespan =
        timeline.first(timeline.start(), &repeat.from, limits, |universe| match dies {
            true => Ok(universe.pattern().is_empty()),
            false => comes_back(universe, &period),
        })?;
    let population = timeline.population_at(&lifespan, limits)?;
    let verdict = if dies {
        Analysis::proven(Fate::Dies, lifespan, population)
    } else {
        let shift = shift_in(&period).expect("it was checked for each period");
        Analysis::periodic(lifespan, population, period, shift)
    };
    Ok(Analysis { proven: is_least, ..verdict })
}

/// The least divisor of `multiple` that is a period, and whether it is sure to be the least: it
/// may keep a large factor that could not be split.
pub(super) fn reduce(
    multiple: &BigUint,
    mut is_period: impl FnMut(&BigUint) -> Result<bool>,
) -> Result<(BigUint, bool)> {
    let (mut factors, mut rest) = (Vec::new(), multiple.clone());
    let mut trials = (2..MAX_TRIAL_DIVISOR).filter(|trial| trial % 2 == 1 || *trial == 2);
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
        // Dividing by prime^spare leaves a period. Mostly even one is too many, so that goes first.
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
