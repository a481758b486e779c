//! Proving that periodic objects never disturb one another, and finding since when that is so.
//!
//! **Collisions.** A cell's future depends on its neighbourhood alone. If no neighbourhood sees
//! two objects, the whole evolves as its objects do apart. `separation` makes sure that objects of
//! one velocity never touch, and two of different velocities can touch only in one finite interval
//! (see `object`). So finitely many moments need a look. At each, the objects that touch are
//! stepped together, three or more at once if need be, and compared with what each does alone. A
//! ship that grazes the ash without any effect passes that test; one that makes a spark fails it.
//!
//! **The lifespan** is the first generation from which the pattern is always just those objects,
//! each run backwards on its course. Agreeing once is not enough: a ship can graze the ash, make a
//! spark and fly on unharmed. So bisection finds a generation that agrees after one that does not,
//! and the objects are then checked for a collision from there on. If there is none, the pattern
//! follows them for ever, and the generation is the lifespan. If there is one, the lifespan is
//! later than the collision, and the search starts again from there.

use std::collections::BTreeMap;

use super::cells::{self, Cell, UnionFind};
use super::object::{self, COST_OF_A_CLEARANCE, COST_OF_A_PAIR, Interval, PlacedObject, Velocity};
use super::timeline::Timeline;
use super::verdict::{Analysis, Fate};
use super::{census, cycle};
use crate::{BigInt, BigUint, Limits, Pattern, Point, Reservation, Result, Rule, Universe};

/// More near misses than this are not worth holding in memory.
const MAX_ENCOUNTERS: usize = 1 << 18;
const BYTES_PER_ENCOUNTER: usize = 256;

#[derive(Debug, PartialEq)]
pub(super) enum Collision {
    Never,
    /// The objects keep their courses up to this time, but not to the next.
    At(BigInt),
    /// There are too many encounters to check.
    Undecided,
}

/// Two objects, and the times at which they may touch.
struct Encounter {
    pair: [usize; 2],
    first: BigInt,
    last: BigInt,
}

/// The first collision from time `from` on. All the objects must have epoch 0, and no two of the
/// same velocity may ever touch.
pub(super) fn first_collision(
    rule: &Rule,
    objects: &[PlacedObject],
    from: &BigInt,
    limits: &Limits,
) -> Result<Collision> {
    let mut memory = limits.reserve(0)?;
    let Some(mut waiting) = encounters(objects, from, &mut memory, limits)? else {
        return Ok(Collision::Undecided);
    };
    waiting.sort_unstable_by(|a, b| b.first.cmp(&a.first));
    let (mut current, mut time) = (Vec::<Encounter>::new(), from.clone());
    loop {
        limits.spend(COST_OF_A_CLEARANCE)?;
        current.retain(|encounter| encounter.last >= time);
        if current.is_empty() {
            let Some(next) = waiting.last() else { return Ok(Collision::Never) };
            time.clone_from(&next.first);
        }
        while let Some(begun) = waiting.pop_if(|encounter| encounter.first <= time) {
            current.push(begun);
        }
        let (mut touching, mut wait) = (Vec::new(), i64::MAX);
        for &Encounter { pair: [a, b], .. } in &current {
            limits.spend(objects[a].cost_of_clearance(&objects[b]))?;
            let clear = objects[a].clearance(&objects[b], &time);
            touching.extend((clear == 0).then_some([a, b]));
            wait = wait.min(clear.max(1));
        }
        if !clusters(&touching).iter().all(|cluster| is_harmless(rule, objects, cluster, &time)) {
            return Ok(Collision::At(time));
        }
        time += wait;
        if let Some(next) = waiting.last().filter(|next| next.first < time) {
            time.clone_from(&next.first);
        }
    }
}

/// All encounters from time `from` on, unless they are too many to hold.
fn encounters(
    objects: &[PlacedObject],
    from: &BigInt,
    memory: &mut Reservation,
    limits: &Limits,
) -> Result<Option<Vec<Encounter>>> {
    let mut by_velocity = BTreeMap::<Velocity, Vec<usize>>::new();
    for (index, object) in objects.iter().enumerate() {
        by_velocity.entry(object.velocity()).or_default().push(index);
    }
    let by_velocity: Vec<_> = by_velocity.into_values().collect();
    let mut found = Vec::new();
    for (count, ours) in by_velocity.iter().enumerate() {
        for theirs in &by_velocity[..count] {
            let lanes = Lanes::new(objects, ours, theirs);
            for &a in ours {
                limits.spend(COST_OF_A_CLEARANCE)?;
                for b in lanes.beside(&objects[a]) {
                    limits.spend(COST_OF_A_PAIR)?;
                    let interval =
                        Interval::solve(from.clone(), objects[a].conditions_to_touch(&objects[b]));
                    let Some(Interval { first, last }) = interval else { continue };
                    let last = last.expect("at different velocities the interval is finite");
                    let digits = (first.bits() + last.bits()) as usize / 8;
                    let bytes = memory.bytes() + BYTES_PER_ENCOUNTER + digits;
                    if found.len() == MAX_ENCOUNTERS || memory.resize(bytes).is_err() {
                        return Ok(None);
                    }
                    found.push(Encounter { pair: [a, b], first, last });
                }
            }
        }
    }
    Ok(Some(found))
}

/// The objects of one velocity, sorted across the direction in which those of another move relative
/// to them. That coordinate never changes, so only objects in nearby lanes can meet.
struct Lanes {
    direction: [i64; 2],
    width: BigInt,
    sorted: Vec<(BigInt, usize)>,
}

impl Lanes {
    fn new(objects: &[PlacedObject], ours: &[usize], theirs: &[usize]) -> Self {
        let (a, b) = (objects[ours[0]].velocity(), objects[theirs[0]].velocity());
        let direction = [0, 1].map(|axis| a.cells[axis] * b.per - b.cells[axis] * a.per);
        let radius = |members: &[usize]| {
            let envelopes = members.iter().map(|&index| objects[index].periodic.envelope);
            let sides = envelopes.flat_map(|envelope| [envelope.low, envelope.high]).flatten();
            sides.map(i64::abs).max().unwrap_or(0)
        };
        let width = BigInt::from(radius(ours) + radius(theirs) + objects[ours[0]].periodic.reach)
            * (direction[0].abs() + direction[1].abs());
        let mut sorted: Vec<_> =
            theirs.iter().map(|&index| (lane(direction, &objects[index].origin), index)).collect();
        sorted.sort_unstable();
        Self { direction, width, sorted }
    }

    fn beside(&self, object: &PlacedObject) -> impl Iterator<Item = usize> {
        let own = lane(self.direction, &object.origin);
        let (low, high) = (&own - &self.width, own + &self.width);
        let first = self.sorted.partition_point(|(lane, _)| *lane < low);
        let near = self.sorted[first..].iter().take_while(move |(lane, _)| *lane <= high);
        near.map(|&(_, index)| index)
    }
}

fn lane([dx, dy]: [i64; 2], place: &Point) -> BigInt {
    &place.x * dy - &place.y * dx
}

/// The groups of objects linked by these pairs.
fn clusters(pairs: &[[usize; 2]]) -> Vec<Vec<usize>> {
    let mut members = pairs.concat();
    members.sort_unstable();
    members.dedup();
    let mut sets = UnionFind::new(members.len());
    for pair in pairs {
        let [a, b] = pair.map(|object| members.partition_point(|&member| member < object));
        sets.join(a, b);
    }
    sets.gather(members)
}

/// Whether these objects, stepped together from `time`, do just what they do apart.
fn is_harmless(rule: &Rule, objects: &[PlacedObject], cluster: &[usize], time: &BigInt) -> bool {
    let (_, anchor) = objects[cluster[0]].at(time);
    let together = |time: &BigInt| -> Vec<Cell> {
        cells::sorted(cluster.iter().flat_map(|&index| {
            let (cells, place) = objects[index].at(time);
            cells::moved(cells, object::small(&(&place - &anchor)).expect("they touch"))
        }))
    };
    let now = together(time);
    let overlap = now.windows(2).any(|pair| pair[0].place() == pair[1].place());
    !overlap && cells::step(rule, &now) == together(&(time + 1))
}

/// `objects` are the pattern at generation `time_zero`, and never collide after it.
pub(super) fn verdict(
    rule: &Rule,
    objects: &[PlacedObject],
    time_zero: &BigUint,
    timeline: &Timeline,
    limits: &Limits,
) -> Result<Option<Analysis>> {
    let time_of =
        |generation: &BigUint| BigInt::from(generation.clone()) - BigInt::from(time_zero.clone());
    let agrees = |universe: &Universe| {
        let time = time_of(universe.generation());
        if universe.population() != population(objects, &time) {
            return Ok(false);
        }
        match small_cells(objects, &time).zip(universe.pattern().small_cells()) {
            Some((expected, cells)) => Ok(cells::sorted(expected) == cells::sorted(cells)),
            None => pattern(objects, &time, limits)?.same_cells(universe.pattern()),
        }
    };
    let mut earliest = timeline.start().clone();
    let lifespan = loop {
        let candidate = timeline.first(&earliest, time_zero, limits, agrees)?;
        match first_collision(rule, objects, &time_of(&candidate), limits)? {
            Collision::Never => break candidate,
            Collision::At(time) => earliest = time_zero - time.magnitude() + 1_u8,
            Collision::Undecided => return Ok(None),
        }
    };

    let population = population(objects, &time_of(&lifespan));
    let verdict = match objects.first().map(PlacedObject::velocity) {
        None => Analysis::proven(Fate::Dies, lifespan, population),
        Some(velocity) if objects.iter().all(|object| object.velocity() == velocity) => {
            let (period, shift) = least_period(objects, limits)?;
            Analysis::periodic(lifespan, population, period, shift)
        }
        Some(_) => Analysis::proven(Fate::Settles, lifespan, population),
    };
    let census = Some(census::take(rule, objects, limits)?);
    let period_of_population = Some(object::common_period(objects).into_parts().1);
    Ok(Some(Analysis { census, period_of_population, ..verdict }))
}

/// The period and displacement of objects that move together. It can be less than their common
/// period, if they take each other's places.
fn least_period(objects: &[PlacedObject], limits: &Limits) -> Result<(BigUint, Point)> {
    let velocity = objects[0].velocity();
    let shift = |time: &BigInt| {
        let [dx, dy] = velocity.cells.map(|cells| time * cells / velocity.per);
        Point::new(dx, dy)
    };
    let (period, _) = cycle::reduce(object::common_period(objects).magnitude(), |period| {
        let time = BigInt::from(period.clone());
        Ok(&time % velocity.per == BigInt::ZERO
            && pattern(objects, &BigInt::ZERO, limits)?
                .shift(shift(&time))
                .same_cells(&pattern(objects, &time, limits)?)?)
    })?;
    Ok((period.clone(), shift(&period.into())))
}

fn population(objects: &[PlacedObject], time: &BigInt) -> BigUint {
    objects.iter().map(|object| object.phase(time).len()).sum::<usize>().into()
}

/// The objects' cells at a time, unless they are too far out for machine words.
fn small_cells(objects: &[PlacedObject], time: &BigInt) -> Option<Vec<Cell>> {
    let mut all = Vec::new();
    for (cells, place) in objects.iter().map(|object| object.at(time)) {
        all.extend(cells::moved(cells, object::small(&place)?));
    }
    Some(all)
}

fn pattern(objects: &[PlacedObject], time: &BigInt, limits: &Limits) -> Result<Pattern> {
    if let Some(cells) = small_cells(objects, time) {
        return cells::to_pattern(&cells, limits);
    }
    let placed = objects.iter().map(|object| object.at(time));
    let cells = placed.flat_map(|(cells, at)| {
        cells.iter().map(move |cell| (&at + &cell.place().into(), cell.state))
    });
    Pattern::from_states_within(cells, limits)
}
