//! The census of a pattern that grows: its engine, and the ash that the engine did not make.
//!
//! The engine has Catagolue's name for linear growth, such as `yl144_1_16_afb5…`. That is made from the
//! populations of the engine and its output alone, so it is the same in every phase and in every soup.

use ahash::AHashMap;
use md5::{Digest, Md5};
use num_traits::ToPrimitive;

use super::cells::{self, Cell};
use super::growth::{Source, linear_from};
use super::object::{self, PeriodicObject, PlacedObject};
use super::{CensusEntry, census};
use crate::{BigInt, Limits, Point, Result, Rule};

/// The trail is followed back until this many outputs in a row have left nothing.
const LONGEST_GAP: u32 = 16;
/// The longest common period of an engine and its output that gets a name.
const MAX_PERIOD: usize = 1 << 16;
/// What a population takes in its list.
const BYTES_PER_GENERATION: usize = 96;

/// The census of `source`, unless its period is too long for a name.
pub(super) fn census(
    rule: &Rule,
    source: &Source,
    limits: &Limits,
) -> Result<Option<Vec<CensusEntry>>> {
    let bystanders = bystanders(rule, &source.engine.periodic, limits)?;
    let Some(name) = name(source, &bystanders, limits)? else { return Ok(None) };
    let named = bystanders.iter().map(|object| census::code(rule, object, limits));
    let named: Vec<_> = named.collect::<Result<_>>()?;

    let older = parts(rule, &source.older, limits)?;
    let mut ash = AHashMap::from_iter(older.iter().map(|(part, code)| (cells_now(part), *code)));
    let output = parts(rule, &source.output, limits)?;
    let (mut m, mut gap) = (BigInt::ZERO, 0);
    while gap < LONGEST_GAP {
        limits.spend(output.len() * object::COST_OF_A_PAIR)?;
        let before = ash.len();
        m -= 1;
        output.iter().for_each(|(part, _)| _ = ash.remove(&cells_now(&source.copy(part, &m))));
        gap = if ash.len() < before { 0 } else { gap + 1 };
    }
    let codes = ash.into_values().chain(named.iter().chain([&name]).map(String::as_str));
    Ok(Some(census::count(codes.collect())))
}

/// The independent parts of `objects`, each with its code.
fn parts<'a>(
    rule: &Rule,
    objects: &'a [PlacedObject],
    limits: &Limits,
) -> Result<Vec<(PlacedObject, &'a str)>> {
    let mut all = Vec::new();
    for object in objects {
        for part in census::parts(rule, &object.periodic, limits)? {
            let placed = PlacedObject { periodic: part.periodic.clone(), ..object.clone() };
            all.push((placed, &*part.apgcode));
        }
    }
    Ok(all)
}

/// The place and the shape of an object at time 0.
fn cells_now(object: &PlacedObject) -> (Point, Vec<Cell>) {
    let (cells, origin) = object.at(&BigInt::ZERO);
    (&origin + &cells[0].place().into(), cells::normalized(cells))
}

/// The periodic objects that the guess at an engine took in, though the engine does not need them.
fn bystanders(
    rule: &Rule,
    engine: &PeriodicObject,
    limits: &Limits,
) -> Result<Vec<PeriodicObject>> {
    let after_a_period = |it: &PeriodicObject| cells::step(rule, &it.phases[it.phases.len() - 1]);
    let mut parts = census::split(rule, engine, limits)?;
    // The split does not see the output, which two parts may make together in the last step.
    let apart = cells::sorted(parts.iter().flat_map(|part| {
        let periods = engine.period() / part.period() - 1;
        Vec::from_iter(cells::moved(
            &after_a_period(part),
            (part.shift.0 * periods, part.shift.1 * periods),
        ))
    }));
    if apart != after_a_period(engine) {
        return Ok(Vec::new());
    }
    parts.retain(|part| cells::translation(&part.phases[0], &after_a_period(part)).is_some());
    Ok(parts)
}

/// `yl`, the period p of the growth, the period q of the gains over p generations, the sum of p
/// gains over q generations, and a hash of the sums of their squares and their cubes.
fn name(source: &Source, bystanders: &[PeriodicObject], limits: &Limits) -> Result<Option<String>> {
    let common = object::common_period(source.output.iter().chain([&source.engine]));
    let Some(common) = common.to_usize().filter(|&it| it <= MAX_PERIOD) else { return Ok(None) };
    let _memory = limits.reserve(4 * common * BYTES_PER_GENERATION)?;
    let engine = &source.engine.periodic;
    let size = |object: &PeriodicObject, age: usize| object.phases[age % object.phases.len()].len();

    // The cells of all the outputs that have been made by each time.
    let mut made = vec![0; engine.phases.len()];
    for age in 0..4 * common {
        limits.spend(200 + 5 * (source.output.len() + bystanders.len()))?;
        made.push(
            made[age] + source.output.iter().map(|it| size(&it.periodic, age)).sum::<usize>(),
        );
    }
    let population = |time| {
        made[time] + size(engine, time) - bystanders.iter().map(|it| size(it, time)).sum::<usize>()
    };
    let populations = Vec::from_iter((0..4 * common).map(|time| BigInt::from(population(time))));
    let gain = |time: usize, over: usize| &populations[time + over] - &populations[time];
    let least_divisor = |of: usize, holds: &dyn Fn(usize) -> bool| {
        (1..of).find(|&divisor| of.is_multiple_of(divisor) && holds(divisor)).unwrap_or(of)
    };
    let p = least_divisor(common, &|p| linear_from(&populations, p) == 0);
    let q = least_divisor(p, &|q| (0..p).all(|time| gain(time, p) == gain(time + q, p)));
    let [sum, squares, cubes] =
        [1, 2, 3].map(|power| (0..p).map(|time| gain(time, q).pow(power)).sum::<BigInt>());
    let hash = u128::from_be_bytes(Md5::digest(format!("{squares}#{cubes}")).into());
    Ok(Some(format!("yl{p}_{q}_{sum}_{hash:032x}")))
}
