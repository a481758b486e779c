//! The first time at which periodic bodies disturb one another, or a proof that they never do.
//!
//! A cell's future depends on its 3x3 neighbourhood alone. If no neighbourhood sees two bodies,
//! the whole evolves as its bodies do apart. Bodies of one velocity were made never to touch by the
//! survey, and two of different velocities can touch only in one finite interval (see `body`). So
//! finitely many moments need a look. At each, the bodies that touch are stepped together, three or
//! more at once if need be, and compared with what each does alone. A ship that grazes the ash
//! without any effect passes that test; one that makes so much as a spark fails it.

use std::collections::BTreeMap;

use super::body::{self, Body, Span};
use super::budget::Budget;
use super::cells::{self, Cell, TOUCH};
use super::orbit::Velocity;
use super::sets::Sets;
use crate::{BigInt, Point, Result, Rule};

/// More near misses than this are not worth holding in memory.
const MOST_ENCOUNTERS: usize = 1 << 18;

#[derive(Debug, PartialEq)]
pub(super) enum Clash {
    Never,
    /// The bodies keep their courses up to this time, but not to the next.
    At(BigInt),
    Undecided,
}

/// Two bodies, and the times at which they may touch.
struct Encounter {
    pair: [usize; 2],
    first: BigInt,
    last: BigInt,
}

/// The first clash from time `from` on. All the bodies must have epoch 0, and no two of the same
/// velocity may ever touch.
pub(super) fn first(rule: &Rule, bodies: &[Body], from: &BigInt, budget: &Budget) -> Result<Clash> {
    let Some(mut waiting) = encounters(bodies, from, budget)? else { return Ok(Clash::Undecided) };
    waiting.sort_unstable_by(|a, b| b.first.cmp(&a.first));
    let (mut current, mut time) = (Vec::<Encounter>::new(), from.clone());
    loop {
        budget.check()?;
        current.retain(|encounter| encounter.last >= time);
        if current.is_empty() {
            let Some(next) = waiting.last() else { return Ok(Clash::Never) };
            time.clone_from(&next.first);
        }
        while let Some(begun) = waiting.pop_if(|encounter| encounter.first <= time) {
            current.push(begun);
        }
        let (mut touching, mut wait) = (Vec::new(), i64::MAX);
        for &Encounter { pair: [a, b], .. } in &current {
            let clear = bodies[a].clearance(&bodies[b], &time);
            touching.extend((clear == 0).then_some([a, b]));
            wait = wait.min(clear.max(1));
        }
        if !huddles(&touching).iter().all(|huddle| is_harmless(rule, bodies, huddle, &time)) {
            return Ok(Clash::At(time));
        }
        time += wait;
        if let Some(next) = waiting.last().filter(|next| next.first < time) {
            time.clone_from(&next.first);
        }
    }
}

fn encounters(bodies: &[Body], from: &BigInt, budget: &Budget) -> Result<Option<Vec<Encounter>>> {
    let mut fleets = BTreeMap::<Velocity, Vec<usize>>::new();
    for (index, body) in bodies.iter().enumerate() {
        fleets.entry(body.velocity()).or_default().push(index);
    }
    let fleets: Vec<_> = fleets.into_values().collect();
    let mut found = Vec::new();
    for (count, ours) in fleets.iter().enumerate() {
        for theirs in &fleets[..count] {
            let lanes = Lanes::new(bodies, ours, theirs);
            for &a in ours {
                budget.check()?;
                for b in lanes.beside(&bodies[a]) {
                    let span = Span::solve(from.clone(), bodies[a].conditions_to_touch(&bodies[b]));
                    found.extend(span.map(|Span { first, last }| {
                        let last = last.expect("different velocities part company");
                        Encounter { pair: [a, b], first, last }
                    }));
                }
                if found.len() > MOST_ENCOUNTERS {
                    return Ok(None);
                }
            }
        }
    }
    Ok(Some(found))
}

/// One fleet sorted across the direction in which another moves relative to it. That coordinate
/// never changes, so only bodies in nearby lanes can meet, and not all pairs need to be tried.
struct Lanes {
    direction: [i64; 2],
    width: BigInt,
    sorted: Vec<(BigInt, usize)>,
}

impl Lanes {
    fn new(bodies: &[Body], ours: &[usize], theirs: &[usize]) -> Self {
        let (a, b) = (bodies[ours[0]].velocity(), bodies[theirs[0]].velocity());
        let direction = [0, 1].map(|axis| a.cells[axis] * b.per - b.cells[axis] * a.per);
        let radius = |fleet: &[usize]| {
            let reaches = fleet.iter().map(|&index| bodies[index].orbit.reach);
            let sides = reaches.flat_map(|reach| [reach.low, reach.high]).flatten();
            sides.map(i64::abs).max().unwrap_or(0)
        };
        let width = BigInt::from(radius(ours) + radius(theirs) + TOUCH)
            * (direction[0].abs() + direction[1].abs());
        let mut sorted: Vec<_> =
            theirs.iter().map(|&index| (lane(direction, &bodies[index].origin), index)).collect();
        sorted.sort_unstable();
        Self { direction, width, sorted }
    }

    fn beside(&self, body: &Body) -> impl Iterator<Item = usize> {
        let own = lane(self.direction, &body.origin);
        let (low, high) = (&own - &self.width, own + &self.width);
        let first = self.sorted.partition_point(|(lane, _)| *lane < low);
        let near = self.sorted[first..].iter().take_while(move |(lane, _)| *lane <= high);
        near.map(|&(_, index)| index)
    }
}

fn lane([dx, dy]: [i64; 2], place: &Point) -> BigInt {
    &place.x * dy - &place.y * dx
}

/// The groups of bodies linked by these pairs.
fn huddles(pairs: &[[usize; 2]]) -> Vec<Vec<usize>> {
    let mut members = pairs.concat();
    members.sort_unstable();
    members.dedup();
    let mut sets = Sets::new(members.len());
    for pair in pairs {
        let [a, b] = pair.map(|body| members.partition_point(|&member| member < body));
        sets.join(a, b);
    }
    sets.gather(members)
}

/// Whether these bodies, stepped together from `time`, do just what they do apart.
fn is_harmless(rule: &Rule, bodies: &[Body], huddle: &[usize], time: &BigInt) -> bool {
    let (_, anchor) = bodies[huddle[0]].at(time);
    let together = |time: &BigInt| -> Vec<Cell> {
        cells::sorted(huddle.iter().flat_map(|&index| {
            let (cells, place) = bodies[index].at(time);
            cells::moved(cells, body::small(&(&place - &anchor)).expect("they touch"))
        }))
    };
    let now = together(time);
    let overlap = now.windows(2).any(|pair| pair[0] == pair[1]);
    !overlap && cells::step(rule, &now) == together(&(time + 1))
}
