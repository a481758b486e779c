//! The verdict on a pattern that has become bodies which never clash, and its exact lifespan.
//!
//! Run every body backwards on its course. The lifespan is the first generation from which the
//! pattern is always just those bodies. Agreeing once is not enough: a ship can graze the ash, make
//! a spark and fly on unharmed. So bisection finds a generation that agrees after one that does
//! not, and the bodies are then checked for a clash from there on. If there is none, the pattern
//! follows them for ever, and the generation is the lifespan. If there is one, the lifespan is
//! later than the clash, and the search starts again from there.

use super::body::{self, Body};
use super::budget::Budget;
use super::clash::{self, Clash};
use super::timeline::Timeline;
use super::{Analysis, Fate, census, cycle};
use crate::{BigInt, BigUint, Pattern, Point, Result, Rule, Universe};

/// `bodies` are the pattern at generation `surveyed`, and never clash after it.
pub(super) fn verdict(
    rule: &Rule,
    bodies: &[Body],
    surveyed: &BigUint,
    timeline: &Timeline,
    budget: &Budget,
) -> Result<Option<Analysis>> {
    let time_of =
        |generation: &BigUint| BigInt::from(generation.clone()) - BigInt::from(surveyed.clone());
    let agrees = |universe: &Universe| {
        let time = time_of(universe.generation());
        Ok(universe.population() == population(bodies, &time)
            && *universe.pattern() == pattern(bodies, &time)?)
    };
    let mut earliest = timeline.start().clone();
    let lifespan = loop {
        let candidate = timeline.first(&earliest, surveyed, budget, agrees)?;
        match clash::first(rule, bodies, &time_of(&candidate), budget)? {
            Clash::Never => break candidate,
            Clash::At(time) => earliest = surveyed - time.magnitude() + 1_u8,
            Clash::Undecided => return Ok(None),
        }
    };

    let population = population(bodies, &time_of(&lifespan));
    let verdict = match bodies.first().map(Body::velocity) {
        None => Analysis::proven(Fate::Dies, lifespan, population),
        Some(velocity) if bodies.iter().all(|body| body.velocity() == velocity) => {
            let (period, shift) = least_period(bodies)?;
            Analysis::periodic(lifespan, population, period, shift)
        }
        Some(_) => Analysis::proven(Fate::Settles, lifespan, population),
    };
    Ok(Some(Analysis { census: Some(census::take(rule, bodies, budget)?), ..verdict }))
}

/// The period and displacement of bodies that move together. It can be less than their common
/// period, if they take each other's places.
fn least_period(bodies: &[Body]) -> Result<(BigUint, Point)> {
    let velocity = bodies[0].velocity();
    let shift = |time: &BigInt| {
        let [dx, dy] = velocity.cells.map(|cells| time * cells / velocity.per);
        Point::new(dx, dy)
    };
    let (period, _) = cycle::reduce(body::common_period(bodies).magnitude(), |period| {
        let time = BigInt::from(period.clone());
        Ok(&time % velocity.per == BigInt::ZERO
            && pattern(bodies, &BigInt::ZERO)?.shift(shift(&time)) == pattern(bodies, &time)?)
    })?;
    Ok((period.clone(), shift(&period.into())))
}

fn population(bodies: &[Body], time: &BigInt) -> BigUint {
    bodies.iter().map(|body| body.phase(time).len()).sum::<usize>().into()
}

fn pattern(bodies: &[Body], time: &BigInt) -> Result<Pattern> {
    let placed: Vec<_> = bodies.iter().map(|body| body.at(time)).collect();
    if let Some(places) =
        placed.iter().map(|(_, place)| body::small(place)).collect::<Option<Vec<_>>>()
    {
        let cells =
            placed.iter().zip(places).flat_map(|((cells, _), at)| super::cells::moved(cells, at));
        return Pattern::from_small_cells(&cells.collect::<Vec<_>>());
    }
    let cells =
        placed.iter().flat_map(|(cells, at)| cells.iter().map(move |&cell| at + &cell.into()));
    Pattern::from_cells(cells)
}
