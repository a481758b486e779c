//! Finding the engine of a gun or puffer, and proving that it runs for ever.
//!
//! A *source* is a set of cells that, alone, becomes after P generations itself moved by d, plus a
//! *litter* of periodic bodies. If nothing disturbs anything, litter m is litter 0 moved by m * d
//! and born m * P generations later, and the population grows linearly. Nothing is disturbed if no
//! two things ever touch. Moving everything by d and P maps the source to itself and each litter to
//! the next, so it is enough to check the source against litter 0 and against the older bodies, and
//! litter 0 and the older bodies against every litter m.
//!
//! That last check has infinitely many cases, but the conditions to touch (see `body`) are linear
//! in m as well as in time. Eliminating time leaves an interval of m. If it is finite we try each
//! case. If it is not, the proof is given up, unless the body keeps pace with the source: then the
//! cases repeat.

use std::sync::Arc;

use num_traits::Signed;

use super::body::{Body, Inequality, Span};
use super::budget::Budget;
use super::cells::{self, Bounds, Cell};
use super::chart::{Chart, FAR};
use super::orbit::Orbit;
use super::survey::{self, Group, Surveyor};
use crate::{BigInt, Point, Result};

/// How far around the loose cells an engine may extend.
const RADII: [i64; 4] = [8, 20, 48, 128];

/// The most cells in an engine. A larger one would not get through a period in time.
pub(super) const LARGEST_ENGINE: usize = 20_000;

/// A pattern as a source and the periodic bodies around it.
pub(super) struct Source {
    /// Its last phase steps to its first phase together with the litter.
    pub engine: Body,
    /// Litter 0, born after one period. If it is empty, the engine is just a large periodic body.
    pub litter: Vec<Body>,
    pub older: Vec<Body>,
}

/// How hard to try each guess at an engine.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    pub generations: usize,
    pub cell_steps: usize,
}

impl Source {
    /// Looks for a source whose engine and litters touch nothing, ever. Whether the older bodies
    /// clash with one another is left to the caller.
    pub fn find(
        surveyor: &mut Surveyor,
        chart: &Chart,
        cells: &[Cell],
        effort: Effort,
    ) -> Result<Option<Self>> {
        let Some(groups) = surveyor.groups(cells, LARGEST_ENGINE)? else { return Ok(None) };
        let mut guesses = guesses(&groups);
        guesses.dedup();
        for inside in guesses {
            surveyor.budget.check()?;
            let part = |wanted| groups.iter().zip(&inside).filter(move |pair| *pair.1 == wanted);
            let core = survey::union(part(true).map(|(group, _)| group));
            // On the chart, cells this far apart may be nearer than they really are.
            if !(1..=LARGEST_ENGINE).contains(&core.len()) || Bounds::of(&core).size() >= FAR / 2 {
                continue;
            }
            let origin = chart.locate(core[0]);
            let Some((engine, litter)) = run(surveyor, &core, origin, effort)? else { continue };
            let older = part(false).map(|(group, _)| group.body(chart));
            let older = older.collect::<Option<_>>().expect("every guess holds all loose groups");
            let source = Self { engine, litter, older };
            if source.runs_for_ever(surveyor.budget)? {
                return Ok(Some(source));
            }
        }
        Ok(None)
    }

    fn runs_for_ever(&self, budget: &Budget) -> Result<bool> {
        for body in self.older.iter().chain(&self.litter) {
            if self.engine.ever_touches(body, &body.epoch, budget)? {
                return Ok(false);
            }
        }
        for (index, young) in self.litter.iter().enumerate() {
            let older = self.older.iter().map(|body| (body, 0));
            // Within litter 0, a body is not checked against itself.
            let own =
                self.litter.iter().enumerate().map(|(at, body)| (body, u8::from(at == index)));
            for (body, first) in older.chain(own) {
                if self.may_touch_a_copy(body, young, first.into(), budget)? {
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }

    /// The body that corresponds to `young` in litter `m`.
    fn copy(&self, young: &Body, m: &BigInt) -> Body {
        let (dx, dy) = self.engine.orbit.shift;
        Body {
            orbit: young.orbit.clone(),
            origin: &young.origin + &Point::new(m * dx, m * dy),
            epoch: &young.epoch + m * self.engine.orbit.period(),
        }
    }

    /// False only if `body` never touches the copy of `young` in any litter from `first` on.
    fn may_touch_a_copy(
        &self,
        body: &Body,
        young: &Body,
        first: BigInt,
        budget: &Budget,
    ) -> Result<bool> {
        budget.check()?;
        let Some(litters) = Span::solve(first, self.conditions_on_litter(body, young)) else {
            return Ok(false);
        };
        let last = match litters.last {
            Some(last) => last,
            // As many litters later as the body's period, the pair is the same again.
            None if body.velocity() == self.engine.velocity() => {
                &litters.first + (body.orbit.period() - 1)
            }
            None => return Ok(true),
        };
        let mut m = litters.first;
        while m <= last {
            budget.check()?;
            let copy = self.copy(young, &m);
            if body.ever_touches(&copy, &copy.epoch, budget)? {
                return Ok(true);
            }
            m += 1;
        }
        Ok(false)
    }

    /// What m must satisfy for `body` to touch the copy of `young` in litter m after its birth.
    fn conditions_on_litter(&self, body: &Body, young: &Body) -> Vec<Inequality> {
        let on_time = |young: &Body| {
            let born = Inequality { slope: BigInt::from(-1), bound: -&young.epoch };
            body.conditions_to_touch(young).into_iter().chain([born]).collect::<Vec<_>>()
        };
        // Each condition is `per_time * time + slope * m <= bound`; two values of m give the slope.
        let both = on_time(young).into_iter().zip(on_time(&self.copy(young, &BigInt::from(1))));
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
/// lifes and ships, all those among the cells that do not fly.
fn guesses(groups: &[Group]) -> Vec<Vec<bool>> {
    let around = |centres: &[Bounds], radius| -> Vec<bool> {
        let is_near = |group: &Group| centres.iter().any(|&at| at.is_within(radius, group.bounds));
        groups.iter().map(is_near).collect()
    };
    let loose = groups.iter().filter(|group| group.orbit.is_none());
    let loose: Vec<Bounds> = loose.map(|group| group.bounds).collect();
    let flies = |group: &Group| group.orbit.as_ref().is_some_and(|orbit| !orbit.velocity.is_zero());
    let grounded = groups.iter().filter(|group| !flies(group)).map(|group| group.bounds);
    let hull = grounded.reduce(Bounds::hull).map(|hull| around(&[hull], RADII[0]));
    RADII.iter().map(|&radius| around(&loose, radius)).chain(hull).collect()
}

/// Steps `core` alone until it is there again, beside nothing but periodic bodies.
fn run(
    surveyor: &mut Surveyor,
    core: &[Cell],
    origin: Point,
    effort: Effort,
) -> Result<Option<(Body, Vec<Body>)>> {
    let mut phases = vec![cells::normalized(core)];
    let mut held = core.len();
    while phases.len() <= effort.generations && held <= effort.cell_steps {
        surveyor.budget.check()?;
        let next = cells::step(&surveyor.bestiary.rule, &phases[phases.len() - 1]);
        if next.is_empty() {
            break;
        }
        if let Some((shift, rest)) = find_apart(&phases[0], &next) {
            if let Some(mut litter) = surveyor.bodies(&Chart::default(), &rest)? {
                for body in &mut litter {
                    (body.origin, body.epoch) = (&body.origin + &origin, phases.len().into());
                }
                return Ok(Some((Body::new(Arc::new(Orbit::new(phases, shift)), origin), litter)));
            }
            // A failed survey costs about as much as this many steps.
            held += 32 * rest.len();
        }
        held += next.len();
        phases.push(next);
    }
    Ok(None)
}

/// Where `shape` occurs in `cells` without touching the other cells, and those other cells.
fn find_apart(shape: &[Cell], cells: &[Cell]) -> Option<(Cell, Vec<Cell>)> {
    let places = cells.get(..(cells.len() + 1).checked_sub(shape.len())?)?;
    places.iter().find_map(|&place| {
        // From the far end, which differs soonest.
        let mut wanted = shape.iter().rev().map(|&(x, y)| (x + place.0, y + place.1));
        if !wanted.all(|cell| cells.binary_search(&cell).is_ok()) {
            return None;
        }
        let is_other = |&(x, y): &Cell| shape.binary_search(&(x - place.0, y - place.1)).is_err();
        let rest: Vec<Cell> = cells.iter().copied().filter(is_other).collect();
        (!cells::touch(&rest, shape, place)).then_some((place, rest))
    })
}
