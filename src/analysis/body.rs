//! A periodic object at a place, and whether two of them ever touch.
//!
//! A body stays inside a box that glides at a constant velocity. "The two boxes are within touching
//! distance at time t" is therefore four linear inequalities in t, and their solutions are one
//! interval. Outside it the bodies cannot touch, however long one waits; inside it we look at the
//! cells. If the velocities differ the interval is finite, whether the bodies cross, meet head on
//! or one overtakes the other. If they are equal it is all or nothing, and the pair repeats, so one
//! common period decides. Places and times are integers of any size, and nothing is rounded inwards.

use std::sync::Arc;

use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::budget::Budget;
use super::cells::{self, Bounds, Cell, TOUCH};
use super::orbit::{Orbit, Velocity};
use crate::{BigInt, Point, Result};

/// Time counts from the generation that was surveyed, and runs both ways.
#[derive(Clone)]
pub(super) struct Body {
    pub orbit: Arc<Orbit>,
    /// Where the orbit's (0,0) is at `epoch`.
    pub origin: Point,
    /// A time at which the body is in its first phase.
    pub epoch: BigInt,
}

/// `slope * unknown <= bound`.
pub(super) struct Inequality {
    pub slope: BigInt,
    pub bound: BigInt,
}

/// The integers from `first` to `last`, or onward without end.
pub(super) struct Span {
    pub first: BigInt,
    pub last: Option<BigInt>,
}

impl Span {
    /// The integers from `first` on that satisfy all the inequalities, if there are any.
    pub fn solve(mut first: BigInt, all: impl IntoIterator<Item = Inequality>) -> Option<Self> {
        let mut last = None;
        for Inequality { slope, bound } in all {
            if slope.is_positive() {
                last = last.into_iter().chain([bound.div_floor(&slope)]).min();
            } else if slope.is_negative() {
                first = first.max(Integer::div_ceil(&bound, &slope));
            } else if bound.is_negative() {
                return None;
            }
        }
        last.as_ref().is_none_or(|last| first <= *last).then_some(Self { first, last })
    }
}

impl Body {
    pub fn new(orbit: Arc<Orbit>, origin: Point) -> Self {
        Self { orbit, origin, epoch: BigInt::ZERO }
    }

    pub fn velocity(&self) -> Velocity {
        self.orbit.velocity
    }

    /// The body's shape at a time.
    pub fn phase(&self, time: &BigInt) -> &[Cell] {
        if let [only] = &self.orbit.phases[..] {
            return only;
        }
        let phase = (time - &self.epoch).mod_floor(&self.orbit.period().into());
        &self.orbit.phases[phase.to_usize().expect("less than the period")]
    }

    /// The body's cells at a time, and the point they are measured from.
    pub fn at(&self, time: &BigInt) -> (&[Cell], Point) {
        if self.velocity().is_zero() {
            return (self.phase(time), self.origin.clone());
        }
        let laps = (time - &self.epoch).div_floor(&self.orbit.period().into());
        let (dx, dy) = self.orbit.shift;
        let place = Point::new(&self.origin.x + &laps * dx, &self.origin.y + &laps * dy);
        (self.phase(time), place)
    }

    /// What a time must satisfy for the two bodies to touch then.
    pub fn conditions_to_touch(&self, other: &Self) -> [Inequality; 4] {
        let sides = [(self, other, 0), (other, self, 0), (self, other, 1), (other, self, 1)];
        sides.map(|(a, b, axis)| {
            // a's low side <= b's high side + TOUCH, times both denominators.
            let (va, vb) = (a.velocity(), b.velocity());
            let (speed_a, speed_b) = (va.cells[axis] * vb.per, vb.cells[axis] * va.per);
            let gap = if axis == 0 { &b.origin.x - &a.origin.x } else { &b.origin.y - &a.origin.y };
            let slack = gap + (b.orbit.reach.high[axis] + TOUCH - a.orbit.reach.low[axis]);
            let bound = slack * (va.per * vb.per) + &a.epoch * speed_a - &b.epoch * speed_b;
            Inequality { slope: (speed_a - speed_b).into(), bound }
        })
    }

    /// For how many generations from `time` the two are sure not to touch: 0 if they touch then.
    /// Cells spread by at most one a generation, so a wide gap takes long to close. That matters
    /// when one box holds much empty space.
    pub fn clearance(&self, other: &Self, time: &BigInt) -> i64 {
        let ((own, here), (others, there)) = (self.at(time), other.at(time));
        if own.len() < others.len() {
            return other.clearance(self, time);
        }
        let Some(offset) = small(&(&there - &here)) else { return 1 };
        let bounds = Bounds::of(others).moved(offset);
        let gap = own.iter().map(|&cell| bounds.distance(cell)).min().unwrap_or(0);
        if gap > TOUCH {
            (gap - TOUCH + 1) / 2
        } else {
            i64::from(!cells::touch(own, others, offset))
        }
    }

    /// Whether the two, each keeping its course, touch at any time from `from` on.
    pub fn ever_touches(&self, other: &Self, from: &BigInt, budget: &Budget) -> Result<bool> {
        let Some(span) = Span::solve(from.clone(), self.conditions_to_touch(other)) else {
            return Ok(false);
        };
        let common_period = self.orbit.period().lcm(&other.orbit.period());
        let last = span.last.unwrap_or_else(|| &span.first + (common_period - 1));
        let mut time = span.first;
        while time <= last {
            budget.check()?;
            match self.clearance(other, &time) {
                0 => return Ok(true),
                clear => time += clear,
            }
        }
        Ok(false)
    }
}

/// The offset in machine words, unless it is far larger than any object.
pub(super) fn small(offset: &Point) -> Option<Cell> {
    let small = |length: &BigInt| length.to_i64().filter(|_| length.bits() < 60);
    Some((small(&offset.x)?, small(&offset.y)?))
}

/// The least common multiple of the bodies' periods.
pub(super) fn common_period<'a>(bodies: impl IntoIterator<Item = &'a Body>) -> BigInt {
    bodies.into_iter().fold(BigInt::from(1), |common, body| {
        let period = body.orbit.period();
        if (&common % period).is_zero() { common } else { common.lcm(&period.into()) }
    })
}
