//! Patterns that repeat as a whole, under any rule and on any grid.
//!
//! If a universe is exactly what it was P generations before, moved in a way that leaves the grid
//! as it is, then it repeats for ever. Only an unbounded direction allows a move: on a torus the
//! period is that of the whole grid. A blinking B0 background must be in the same phase too.
//!
//! Every period is a multiple of the least one, so dividing by each prime for as long as the result
//! is still a period gives the least. Once a generation is in the cycle so are all later ones, so
//! bisection finds the first. Digests only suggest where to look; the cells decide.

use ahash::AHashMap;
use num_traits::{One, Zero};

use super::timeline::{Timeline, advance};
use super::verdict::{Analysis, Fate};
use crate::{BigInt, BigUint, Digest, Limits, Point, Reservation, Result, Universe};

/// Primes are looked for up to here, which factors any period below 2^40 and most others.
const MAX_TRIAL_DIVISOR: u32 = 1 << 20;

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
fn displacement(before: &Universe, after: &Universe, limits: &Limits) -> Result<Option<Point>> {
    if before.background_alive() != after.background_alive() {
        return Ok(None);
    }
    let (from, to) = match (before.pattern().bounds(), after.pattern().bounds()) {
        (None, None) => return Ok(Some(Point::default())),
        (Some(from), Some(to)) => (from, to),
        _ => return Ok(None),
    };
    let (by, grid) = (&to.corner() - &from.corner(), before.grid());
    let allowed =
        (grid.width().is_none() || by.x.is_zero()) && (grid.height().is_none() || by.y.is_zero());
    if !allowed || (from.width, from.height) != (to.width, to.height) {
        return Ok(None);
    }
    let moved = before.pattern().copy_within(limits)?.shift(&by);
    Ok(moved.same_cells(after.pattern())?.then_some(by))
}

/// The verdict, if generation `from` really comes back after `multiple` generations.
pub(super) fn prove(
    timeline: &Timeline,
    from: &BigUint,
    multiple: &BigUint,
    limits: &Limits,
) -> Result<Option<Analysis>> {
    let base = timeline.at(from, limits)?;
    let returns =
        |period: &BigUint| displacement(&base, &timeline.at(&(from + period), limits)?, limits);
    let Some(shift) = returns(multiple)? else { return Ok(None) };
    let (period, is_least) = reduce(multiple, |period| Ok(returns(period)?.is_some()))?;
    let periods = BigInt::from(multiple / &period);
    let shift = Point::new(shift.x / &periods, shift.y / &periods);

    // With B0 an empty grid can fill again, and each phase of the background needs a look.
    let dies =
        base.pattern().is_empty() && timeline.at(&(from + 1_u8), limits)?.pattern().is_empty();
    drop(base);
    let lifespan = timeline.first(timeline.start(), from, limits, |universe| {
        if dies {
            return Ok(universe.pattern().is_empty());
        }
        let mut later = timeline.fork(universe)?;
        advance(&mut later, period.clone(), limits)?;
        Ok(displacement(universe, &later, limits)?.is_some())
    })?;
    let population = timeline.at(&lifespan, limits)?.population();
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

/// Enough for periods up to 287.
const FIRST_STRIDE: usize = 16;

/// About what one baby step takes in the table.
const BYTES_PER_BABY_STEP: usize = 256;

/// The search for a period of any length, by baby steps and giant steps.
///
/// It records B consecutive generations, then jumps B at a time: a cycle of up to B * B generations
/// lands on a recorded one, after at most 2B steps. Each round doubles B and starts from a recent
/// generation, so that it leaves behind whatever came before the cycle.
pub(super) struct Scan {
    stride: usize,
    max_stride: usize,
    round: Option<Round>,
    /// Whether a round has covered every period that fits before the last generation allowed.
    pub is_exhausted: bool,
}

struct Round {
    universe: Universe,
    start: BigUint,
    baby_steps: AHashMap<Fingerprint, usize>,
    steps: usize,
    _memory: Reservation,
}

impl Scan {
    /// A scan whose table takes up to `bytes`.
    pub fn new(bytes: usize) -> Self {
        let max_stride = 1 << (bytes / BYTES_PER_BABY_STEP).max(FIRST_STRIDE).ilog2();
        Self { stride: FIRST_STRIDE, max_stride, round: None, is_exhausted: false }
    }

    /// Frees the memory of the round under way, which will start again.
    pub fn abandon_round(&mut self) {
        self.round = None;
    }

    /// How many times longer the pattern should run than be scanned. Most periods are short, so the
    /// first round is the most worthwhile.
    pub fn run_time_ratio(&self) -> u32 {
        if self.stride == FIRST_STRIDE { 1 } else { 4 }
    }

    /// Takes one step. Returns an earlier generation and a later one that seem to be the same,
    /// having put the later one on the timeline. Goes no further than generation `last`.
    pub fn step(
        &mut self,
        timeline: &mut Timeline,
        reached: &BigUint,
        last: Option<&BigUint>,
        limits: &Limits,
    ) -> Result<Option<(BigUint, BigUint)>> {
        let round = match &mut self.round {
            Some(round) => round,
            none => {
                let length = BigUint::from(self.stride).pow(2) + self.stride;
                let latest = last.map(|last| last.max(&(timeline.start() + &length)) - &length);
                let start = latest.as_ref().map_or(reached, |latest| latest.min(reached)).clone();
                let universe = timeline.at(&start, limits)?;
                let _memory = limits.reserve(self.stride * BYTES_PER_BABY_STEP)?;
                none.insert(Round {
                    universe,
                    start,
                    baby_steps: AHashMap::new(),
                    steps: 0,
                    _memory,
                })
            }
        };
        let (fingerprint, now) = (Fingerprint::of(&round.universe), round.universe.generation());
        if let Some(&offset) = round.baby_steps.get(&fingerprint) {
            timeline.keep(&round.universe);
            let seen = (&round.start + offset, now.clone());
            self.round = None;
            return Ok(Some(seen));
        }
        if round.steps < self.stride {
            round.baby_steps.insert(fingerprint, round.steps);
        }
        round.steps += 1;
        let step = BigUint::from(if round.steps < self.stride { 1 } else { self.stride });
        let step = last.map(|last| last - now).into_iter().fold(step, BigUint::min);
        if step == BigUint::ZERO || round.steps > 2 * self.stride {
            self.is_exhausted = step == BigUint::ZERO && round.start == *timeline.start();
            self.stride = (2 * self.stride).min(self.max_stride);
            self.round = None;
        } else {
            advance(&mut round.universe, step, limits)?;
        }
        Ok(None)
    }
}
