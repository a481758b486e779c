//! Linear growth: proving that a gun or puffer runs for ever, and putting numbers to it.
//!
//! A *source* is a set of cells that, alone, becomes after P generations itself moved by d, plus an
//! *output* of periodic objects. If nothing disturbs anything, output m is output 0 moved by m * d
//! and made m * P generations later, and the population grows linearly. Nothing is disturbed if no
//! two things ever touch. Moving everything by d and P maps the source to itself and each output to
//! the next, so it is enough to check the source against output 0 and against the older objects,
//! and output 0 and the older objects against every output m.
//!
//! That last check has infinitely many cases, but the conditions to touch (see `object`) are linear
//! in m as well as in time. Eliminating time leaves an interval of m. If it is finite we try each
//! case. If it is not, the proof is given up, unless the object has the velocity of the source:
//! then the cases repeat.
//!
//! Growth is *linear with period q* from a generation if, sampled every q generations from there or
//! from any later generation, the population rises in equal steps.

use std::sync::Arc;

use num_integer::Integer;
use num_traits::{Signed, ToPrimitive};

use super::cells::{self, Bounds, Cell, Coordinates, MAX_GAP, Offset};
use super::object::{self, Inequality, Interval, PeriodicObject, PlacedObject};
use super::separation::{self, Group, Separator};
use super::timeline::{Timeline, advance};
use super::verdict::{Analysis, Fate, Growth, Trend};
use super::{census, listing};
use crate::{BigInt, BigUint, Error, Limits, Point, Reservation, Result, Rule, Universe};

/// How many ranges around the loose cells an engine may extend.
const RADII: [i64; 4] = [8, 20, 48, 128];

/// The most cells in an engine. A larger one would not get through a period in time.
pub(super) const MAX_ENGINE_CELLS: usize = 20_000;

/// A pattern as a source and the periodic objects around it.
pub(super) struct Source {
    /// Its last phase steps to its first phase together with the output.
    pub engine: PlacedObject,
    /// Output 0, made after one period. If it is empty, the engine is just a large periodic object.
    pub output: Vec<PlacedObject>,
    pub older: Vec<PlacedObject>,
    /// For the phases of the engine.
    _memory: Reservation,
}

/// How hard to try each guess at an engine.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub generations: usize,
    pub max_cells: usize,
}

impl Source {
    /// Looks for a source whose engine and outputs touch nothing, ever. Whether the older objects
    /// collide with one another is left to the caller.
    pub fn find(
        separator: &mut Separator,
        coordinates: &Coordinates,
        cells: &[Cell],
        effort: Effort,
    ) -> Result<Option<Self>> {
        let Some(groups) = separator.groups(cells, MAX_ENGINE_CELLS)? else { return Ok(None) };
        let mut guesses = guesses(&groups, separator.cache.rule.range().into());
        guesses.dedup();
        for inside in guesses {
            separator.limits.check()?;
            let part = |wanted| groups.iter().zip(&inside).filter(move |pair| *pair.1 == wanted);
            let core = separation::union(part(true).map(|(group, _)| group));
            // Compression may have brought cells this far apart nearer than they really are.
            if !(1..=MAX_ENGINE_CELLS).contains(&core.len())
                || Bounds::of(&core).size() >= MAX_GAP / 2
            {
                continue;
            }
            let origin = coordinates.locate(core[0]);
            let mut memory = separator.limits.reserve(0)?;
            let Some((engine, output)) = run_engine(separator, &core, origin, effort, &mut memory)?
            else {
                continue;
            };
            let older = part(false).map(|(group, _)| group.object(coordinates));
            let older = older.collect::<Option<_>>().expect("every guess holds all loose groups");
            let source = Self { engine, output, older, _memory: memory };
            if source.runs_for_ever(separator.limits)? {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    fn runs_for_ever(&self, limits: &Limits) -> Result<bool> {
        for object in self.older.iter().chain(&self.output) {
            if self.engine.ever_touches(object, &object.epoch, limits)? {
                return Ok(false);
            }
        }
        for (index, emitted) in self.output.iter().enumerate() {
            let older = self.older.iter().map(|object| (object, 0));
            // Within output 0, an object is not checked against itself.
            let own =
                self.output.iter().enumerate().map(|(at, object)| (object, u8::from(at == index)));
            for (object, first) in older.chain(own) {
                if self.may_touch_a_copy(object, emitted, first.into(), limits)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The object that corresponds to `emitted` in output `m`.
    pub fn copy(&self, emitted: &PlacedObject, m: &BigInt) -> PlacedObject {
        let (dx, dy) = self.engine.periodic.shift;
        PlacedObject {
            periodic: emitted.periodic.clone(),
            origin: &emitted.origin + &Point::new(m * dx, m * dy),
            epoch: &emitted.epoch + m * self.engine.periodic.period(),
        }
    }

    /// False only if `object` never touches the copy of `emitted` in any output from `first` on.
    fn may_touch_a_copy(
        &self,
        object: &PlacedObject,
        emitted: &PlacedObject,
        first: BigInt,
        limits: &Limits,
    ) -> Result<bool> {
        limits.spend(4 * object::COST_OF_A_PAIR)?;
        let Some(outputs) = Interval::solve(first, self.conditions_on_output(object, emitted))
        else {
            return Ok(false);
        };
        let last = match outputs.last {
            Some(last) => last,
            // As many outputs later as the object's period, the pair is the same again.
            None if object.velocity() == self.engine.velocity() => {
                &outputs.first + (object.periodic.period() - 1)
            }
            None => return Ok(true),
        };
        let mut m = outputs.first;
        while m <= last {
            let copy = self.copy(emitted, &m);
            if object.ever_touches(&copy, &copy.epoch, limits)? {
                return Ok(true);
            }
            m += 1;
        }
        Ok(false)
    }

    /// What m must satisfy for `object` to touch the copy of `emitted` in output m, once made.
    fn conditions_on_output(
        &self,
        object: &PlacedObject,
        emitted: &PlacedObject,
    ) -> Vec<Inequality> {
        let on_time = |emitted: &PlacedObject| {
            let born = Inequality { slope: BigInt::from(-1), bound: -&emitted.epoch };
            object.conditions_to_touch(emitted).into_iter().chain([born]).collect::<Vec<_>>()
        };
        // Each condition is `per_time * time + slope * m <= bound`; two values of m give the slope.
        let both = on_time(emitted).into_iter().zip(on_time(&self.copy(emitted, &BigInt::from(1))));
        let rows: Vec<(BigInt, Inequality)> = both
            .map(|(zero, one)| {
                (zero.slope, Inequality { slope: &zero.bound - one.bound, bound: zero.bound })
            })
            .collect();
        // Fourier-Motzkin: add each upper bound on time to each lower bound, so that time cancels.
        let mut conditions = Vec::new();
        for (up, upper) in rows.iter().filter(|(per_time, _)| per_time.is_positive()) {
            for (down, lower) in rows.iter().filter(|(per_time, _)| per_time.is_negative()) {
                conditions.push(Inequality {
                    slope: &lower.slope * up - &upper.slope * down,
                    bound: &lower.bound * up - &upper.bound * down,
                });
            }
        }
        let timeless = rows.into_iter().filter(|(per_time, _)| *per_time == BigInt::ZERO);
        conditions.extend(timeless.map(|(_, condition)| condition));
        conditions
    }
}

/// Which groups might make up the engine: those near the loose ones, or, for a gun made of still
/// lifes and ships, all those among the cells that do not move.
fn guesses(groups: &[Group], range: i64) -> Vec<Vec<bool>> {
    let around = |centres: &[Bounds], radius: i64| -> Vec<bool> {
        let is_near =
            |group: &Group| centres.iter().any(|&at| at.is_within(radius * range, group.bounds));
        groups.iter().map(is_near).collect()
    };
    let loose = groups.iter().filter(|group| group.periodic.is_none());
    let loose: Vec<Bounds> = loose.map(|group| group.bounds).collect();
    let moves = |group: &Group| {
        group.periodic.as_ref().is_some_and(|periodic| !periodic.velocity.is_zero())
    };
    let stationary = groups.iter().filter(|group| !moves(group)).map(|group| group.bounds);
    let hull = stationary.reduce(Bounds::hull).map(|hull| around(&[hull], RADII[0]));
    RADII.iter().map(|&radius| around(&loose, radius)).chain(hull).collect()
}

/// Steps `core` alone until it is there again, beside nothing but periodic objects.
fn run_engine(
    separator: &mut Separator,
    core: &[Cell],
    origin: Point,
    effort: Effort,
    memory: &mut Reservation,
) -> Result<Option<(PlacedObject, Vec<PlacedObject>)>> {
    let mut phases = vec![cells::normalized(core)];
    let (mut held, reach) = (core.len(), cells::reach(&separator.cache.rule));
    while phases.len() <= effort.generations && held <= effort.max_cells {
        let next = cells::step(&separator.cache.rule, &phases[phases.len() - 1]);
        // Looking for the first phase in it costs about as much again.
        separator.limits.spend(2 * object::cost_of_a_phase(&next))?;
        if next.is_empty() || memory.resize(memory.bytes() + object::phase_bytes(&next)).is_err() {
            break;
        }
        if let Some((shift, rest)) = find_apart(&phases[0], &next, reach) {
            if let Some(mut output) = separator.objects(&Coordinates::default(), &rest)? {
                for object in &mut output {
                    (object.origin, object.epoch) = (&object.origin + &origin, phases.len().into());
                }
                return Ok(Some((
                    PlacedObject::new(Arc::new(PeriodicObject::new(phases, shift, reach)), origin),
                    output,
                )));
            }
            // A failed separation costs about as much as this many steps.
            held += 32 * rest.len();
        }
        held += next.len();
        phases.push(next);
    }
    Ok(None)
}

/// Where `shape` occurs in `cells` without touching the other cells, and those other cells.
fn find_apart(shape: &[Cell], cells: &[Cell], reach: i64) -> Option<(Offset, Vec<Cell>)> {
    let places = cells.get(..(cells.len() + 1).checked_sub(shape.len())?)?;
    places.iter().map(|cell| cell.place()).find_map(|place @ (dx, dy)| {
        // From the far end, which differs soonest.
        let mut wanted = shape.iter().rev().map(|it| Cell { x: it.x + dx, y: it.y + dy, ..*it });
        if !wanted.all(|cell| cells.binary_search(&cell).is_ok()) {
            return None;
        }
        let is_other =
            |it: &Cell| shape.binary_search(&Cell { x: it.x - dx, y: it.y - dy, ..*it }).is_err();
        let rest: Vec<Cell> = cells.iter().copied().filter(is_other).collect();
        (!cells::touch(&rest, shape, place, reach)).then_some((place, rest))
    })
}

/// How far back from the proof to look for the start of the growth, and the longest period to try.
const MAX_LOOK_BACK: usize = 1 << 14;

/// What the allocator takes for the digits of a small integer.
const BYTES_PER_ALLOCATION: usize = 32;

/// A generation and its population.
pub(super) type PopulationAt = (BigUint, BigUint);

/// The verdict on a source that was proved at generation `time_zero`. The earliest start and least
/// period are only looked for within `search`.
pub(super) fn proven(
    rule: &Rule,
    source: &Source,
    time_zero: &BigUint,
    timeline: &Timeline,
    (search, limits): (&Limits, &Limits),
) -> Result<Analysis> {
    // Each such period adds the same outputs, in the same phases, to objects that are as they were.
    let all = source.older.iter().chain(&source.output).chain([&source.engine]);
    let common = object::common_period(all).into_parts().1;
    let (from, per) = match earliest_growth(timeline, time_zero, &common, search) {
        Ok(Some(earliest)) => earliest,
        Ok(None) | Err(Error::TimedOut | Error::OutOfMemory { .. }) => (time_zero.clone(), common),
        Err(error) => return Err(error),
    };
    let mut universe = timeline.at(&from, limits)?;
    let population = universe.population();
    advance(&mut universe, per.clone(), limits)?;
    let cells = universe.population() - &population;
    let engine = &source.engine.periodic;
    let mut streams = listing::list(rule, &source.output, time_zero, limits)?;
    // A gun's ships differ only by whole periods, so it does not matter which one the proof has met.
    for course in
        streams.iter_mut().flat_map(|it| &mut it.course).filter(|_| engine.shift == (0, 0))
    {
        course.timing = course.timing.mod_floor(&engine.period().into());
    }
    Ok(Analysis {
        period: Some(engine.phases.len().into()),
        displacement: Some(Point::from(engine.shift)),
        growth: Some(Growth { cells, per, from }),
        emits: Some(census::take(rule, &source.output, limits)?),
        streams: Some(streams),
        proven: true,
        ..Analysis::new(Fate::LinearGrowth, population)
    })
}

/// The earliest start and least period of growth that is linear with period `common` from
/// `time_zero`. Any sum of such populations rises in equal steps too, so a divisor that passes for
/// two common periods passes for ever.
fn earliest_growth(
    timeline: &Timeline,
    time_zero: &BigUint,
    common: &BigUint,
    limits: &Limits,
) -> Result<Option<(BigUint, BigUint)>> {
    let Some(common) = common.to_usize().filter(|&common| common <= MAX_LOOK_BACK) else {
        return Ok(None);
    };
    let back = (time_zero - timeline.start())
        .to_usize()
        .map_or(MAX_LOOK_BACK, |all| all.min(MAX_LOOK_BACK));
    let (first, mut populations) = (time_zero - back, Vec::new());
    let (mut universe, mut memory) = (timeline.at(&first, limits)?, limits.reserve(0)?);
    record(&mut universe, &mut populations, &mut memory, back + 4 * common, limits)?;
    let divisors = (1..=common).filter(|per| common % per == 0);
    let mut starts = divisors.map(|per| (linear_from(&populations, per), per));
    Ok(starts.find(|&(from, _)| from <= back).map(|(from, per)| (first + from, per.into())))
}

/// Steps on until there are `count` consecutive populations.
fn record(
    universe: &mut Universe,
    populations: &mut Vec<BigInt>,
    memory: &mut Reservation,
    count: usize,
    limits: &Limits,
) -> Result<()> {
    while populations.len() < count {
        let population = universe.count();
        memory.grow(populations, 1)?;
        memory.resize(memory.bytes() + population.bits() as usize / 8 + BYTES_PER_ALLOCATION)?;
        populations.push(population.into());
        advance(universe, 1_u8, limits)?;
    }
    Ok(())
}

/// The first index from which the populations are linear with period `per`.
pub(super) fn linear_from(populations: &[BigInt], per: usize) -> usize {
    let is_uneven = |window: &[BigInt]| &window[0] + &window[2 * per] != &window[per] * 2;
    populations.windows(2 * per + 1).rposition(is_uneven).map_or(0, |last| last + 1)
}

/// Linear growth that fits consecutive populations after the last sample, and also the samples
/// over at least the last three quarters of the run. That is evidence, and no proof.
pub(super) fn observed(
    samples: &[PopulationAt],
    timeline: &Timeline,
    limits: &Limits,
) -> Result<Option<Analysis>> {
    let Some(trend) = trend(samples).filter(|trend| (0.5..1.5).contains(&trend.exponent)) else {
        return Ok(None);
    };
    let (now, _) = &samples[samples.len() - 1];
    let (mut universe, mut populations) = (timeline.at(now, limits)?, Vec::new());
    let mut memory = limits.reserve(0)?;
    for count in (8..=MAX_LOOK_BACK.ilog2()).map(|exponent| 1 << exponent) {
        record(&mut universe, &mut populations, &mut memory, count, limits)?;
        for per in (1..=count / 4).filter(|&per| linear_from(&populations, per) == 0) {
            let gain = |phase: usize| &populations[phase + per] - &populations[phase];
            let phase_of = |generation: &BigUint| {
                let behind = ((now - generation) % per).to_usize().expect("less than `per`");
                (per - behind) % per
            };
            let fits = |(generation, population): &&PopulationAt| {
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
pub(super) fn trend(samples: &[PopulationAt]) -> Option<Trend> {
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
