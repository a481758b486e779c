//! Periodic objects, and whether two of them ever touch.
//!
//! An object is stepped alone until its exact cells come back, perhaps moved. The rule is the same
//! everywhere and at all times, so it then repeats for ever.
//!
//! It stays inside its *envelope*, a box that moves at a constant velocity. "The two envelopes are
//! within touching distance at time t" is therefore four linear inequalities in t, and their
//! solutions are one interval. Outside it the objects cannot touch, however long one waits; inside
//! it we look at the cells. If the velocities differ the interval is finite, whether the objects
//! cross, meet head on or one overtakes the other. If they are equal it is all or nothing, and the
//! pair repeats, so one common period decides. Places and times are integers of any size, and
//! nothing is rounded inwards.

use std::sync::{Arc, OnceLock};

use ahash::AHashMap;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

use super::cells::{self, Bounds, Cell, Offset};
use crate::apgcode::{self, Period};
use crate::{BigInt, Limits, Point, Reservation, Result, Rule};

/// The most cells in the phases of one object, and the share of the memory that allows one.
pub(super) const MAX_LISTED_CELLS: usize = 1 << 22;
pub(super) const MEMORY_PER_LISTED_CELL: usize = 512;

/// What an entry of the cache takes besides its cells.
const BYTES_PER_ENTRY: usize = 512;

/// The memory of one phase: stepping leaves it spare room, and its parts hold its cells again.
pub(super) fn phase_bytes(cells: &[Cell]) -> usize {
    3 * size_of_val(cells) + 128
}

/// Cells per generations, in lowest terms.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Velocity {
    pub cells: [i64; 2],
    pub per: i64,
}

impl Velocity {
    pub fn is_zero(self) -> bool {
        self.cells == [0, 0]
    }
}

/// A still life, oscillator or spaceship, wherever it is.
pub(super) struct PeriodicObject {
    /// The cells in each generation of one period. None is empty.
    pub phases: Vec<Vec<Cell>>,
    /// How far it moves in a period.
    pub shift: Offset,
    pub velocity: Velocity,
    /// A box that holds it for ever, if the box moves at its velocity.
    pub envelope: Bounds,
    /// The [reach](cells::reach) of its rule.
    pub reach: i64,
    /// Its independent parts, once a census has asked for them.
    pub parts: OnceLock<Vec<Part>>,
}

/// What a census counts as one object. Its cells are where they are in the whole.
pub(super) struct Part {
    pub periodic: Arc<PeriodicObject>,
    pub apgcode: String,
}

impl PeriodicObject {
    pub fn new(phases: Vec<Vec<Cell>>, shift: Offset, reach: i64) -> Self {
        let (period, step) = (phases.len() as i64, [shift.0, shift.1]);
        let boxes = (0_i64..).zip(&phases).map(|(time, phase)| {
            // The box has moved `time / period` of the shift; round outwards.
            let Bounds { low, high } = Bounds::of(phase);
            Bounds {
                low: [0, 1].map(|axis| low[axis] + (-step[axis] * time).div_euclid(period)),
                high: [0, 1].map(|axis| high[axis] - (step[axis] * time).div_euclid(period)),
            }
        });
        let envelope = boxes.reduce(Bounds::hull).expect("a period is at least 1");
        let common = period.gcd(&shift.0).gcd(&shift.1);
        let velocity = Velocity { cells: step.map(|cells| cells / common), per: period / common };
        Self { phases, shift, velocity, envelope, reach, parts: OnceLock::new() }
    }

    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }
}

/// The periodic objects met so far under one rule. Ash is nearly all the same few dozen.
///
/// Nothing is forgotten during an attempt at a proof, so its memory covers every object in use.
pub(super) struct ObjectCache {
    /// Never has B0.
    pub rule: Rule,
    /// The most cells in all the phases of one object.
    pub max_cells: usize,
    known: AHashMap<Vec<Cell>, Arc<PeriodicObject>>,
    memory: Reservation,
}

impl ObjectCache {
    pub fn new() -> Self {
        let memory = Limits::default().budget.charge(0);
        Self { rule: Rule::life(), max_cells: 0, known: AHashMap::new(), memory }
    }

    /// Gets ready for a pattern under `rule`, and counts against `limits` from now on.
    ///
    /// Returns the bytes that an analysis has to work with. They include the cache's own, so that
    /// they do not depend on which patterns came before.
    pub fn prepare(&mut self, rule: Rule, limits: &Limits) -> usize {
        let held = self.memory.bytes();
        self.memory = limits.budget.charge(0);
        let available = limits.memory_available();
        self.max_cells = (available / MEMORY_PER_LISTED_CELL).min(MAX_LISTED_CELLS);
        if self.rule != rule || self.memory.resize(held).is_err() {
            (self.rule, self.known) = (rule, AHashMap::new());
        }
        self.trim();
        available
    }

    /// Forgets everything if there is too much. Call it only while no object is in use.
    pub fn trim(&mut self) {
        if self.memory.bytes() > self.max_cells * size_of::<Cell>() {
            self.known = AHashMap::new();
            self.memory.set(0);
        }
    }

    /// The object that these cells are, with the first of them at (0,0), if they come back within
    /// `max_period` generations. `None` proves nothing.
    pub fn find(
        &mut self,
        cells: &[Cell],
        max_period: usize,
        limits: &Limits,
    ) -> Result<Option<Arc<PeriodicObject>>> {
        let shape = cells::normalized(cells);
        if let Some(known) = self.known.get(&shape).filter(|it| it.phases.len() <= max_period) {
            // As much as finding it took, or a verdict would depend on the patterns before it.
            limits.spend(known.phases[1..].iter().map(|phase| cost_of_a_phase(phase)).sum())?;
            return Ok(Some(known.clone()));
        }
        let before = self.memory.bytes();
        let found = self.find_period(&shape, max_period, limits);
        let Ok(Some(Period { phases, shift })) = found else {
            self.memory.set(before);
            return found.map(|_| None);
        };
        let periodic = Arc::new(PeriodicObject::new(phases, shift, cells::reach(&self.rule)));
        self.known.insert(shape, periodic.clone());
        Ok(Some(periodic))
    }

    /// Reserves memory for the phases as it goes. It gives up early on cells that grow a lot, that
    /// enter a cycle without their first shape, or that do not fit.
    fn find_period(
        &mut self,
        shape: &[Cell],
        max_period: usize,
        limits: &Limits,
    ) -> Result<Option<Period>> {
        let Self { rule, max_cells, memory, .. } = self;
        let mut reserve = |more| memory.resize(memory.bytes() + more).is_ok();
        if !reserve(BYTES_PER_ENTRY + phase_bytes(shape)) {
            return Ok(None);
        }
        let mut held = shape.len();
        apgcode::find_period(rule, shape.to_vec(), |phases, next| {
            held += next.len();
            let is_other_cycle = cells::translation(&phases[phases.len() / 2], next).is_some();
            let is_too_large = next.len() > 4 * shape.len() + 64 || held > *max_cells;
            if is_other_cycle || is_too_large || phases.len() >= max_period {
                return Ok(false);
            }
            limits.spend(cost_of_a_phase(next)).map(|()| reserve(phase_bytes(next)))
        })
    }
}

/// The counted work of stepping to a phase, or of spelling it.
pub(super) fn cost_of_a_phase(cells: &[Cell]) -> usize {
    100 + 20 * cells.len()
}

/// That of finding when two objects could touch, and how far apart they are at one time.
pub(super) const COST_OF_A_PAIR: usize = 1500;
pub(super) const COST_OF_A_CLEARANCE: usize = 500;

/// A periodic object at a place. Time 0 is the generation whose cells were separated into objects,
/// and earlier times are negative.
#[derive(Clone)]
pub(super) struct PlacedObject {
    pub periodic: Arc<PeriodicObject>,
    /// Where the (0,0) of its phases is at `epoch`.
    pub origin: Point,
    /// A time at which the object is in its first phase.
    pub epoch: BigInt,
}

/// `slope * unknown <= bound`.
pub(super) struct Inequality {
    pub slope: BigInt,
    pub bound: BigInt,
}

/// The integers from `first` to `last`, or onward without end.
pub(super) struct Interval {
    pub first: BigInt,
    pub last: Option<BigInt>,
}

impl Interval {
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

impl PlacedObject {
    pub fn new(periodic: Arc<PeriodicObject>, origin: Point) -> Self {
        Self { periodic, origin, epoch: BigInt::ZERO }
    }

    pub fn velocity(&self) -> Velocity {
        self.periodic.velocity
    }

    /// The object's shape at a time.
    pub fn phase(&self, time: &BigInt) -> &[Cell] {
        if let [only] = &self.periodic.phases[..] {
            return only;
        }
        let phase = (time - &self.epoch).mod_floor(&self.periodic.period().into());
        &self.periodic.phases[phase.to_usize().expect("less than the period")]
    }

    /// The object's cells at a time, and the point they are measured from.
    pub fn at(&self, time: &BigInt) -> (&[Cell], Point) {
        if self.velocity().is_zero() {
            return (self.phase(time), self.origin.clone());
        }
        let periods = (time - &self.epoch).div_floor(&self.periodic.period().into());
        let (dx, dy) = self.periodic.shift;
        let place = Point::new(&self.origin.x + &periods * dx, &self.origin.y + &periods * dy);
        (self.phase(time), place)
    }

    /// What a time must satisfy for the two objects to touch then.
    pub fn conditions_to_touch(&self, other: &Self) -> [Inequality; 4] {
        let sides = [(self, other, 0), (other, self, 0), (self, other, 1), (other, self, 1)];
        sides.map(|(a, b, axis)| {
            // a's low side <= b's high side + the reach, times both denominators.
            let (va, vb) = (a.velocity(), b.velocity());
            let (speed_a, speed_b) = (va.cells[axis] * vb.per, vb.cells[axis] * va.per);
            let gap = if axis == 0 { &b.origin.x - &a.origin.x } else { &b.origin.y - &a.origin.y };
            let slack = gap
                + (b.periodic.envelope.high[axis] + a.periodic.reach
                    - a.periodic.envelope.low[axis]);
            let bound = slack * (va.per * vb.per) + &a.epoch * speed_a - &b.epoch * speed_b;
            Inequality { slope: (speed_a - speed_b).into(), bound }
        })
    }

    /// For how many generations from `time` the two are sure not to touch: 0 if they touch then.
    /// Cells spread by at most the range in a generation, so a wide gap takes long to close. That matters
    /// when one box holds much empty space.
    pub fn clearance(&self, other: &Self, time: &BigInt) -> i64 {
        let ((own, here), (others, there)) = (self.at(time), other.at(time));
        if own.len() < others.len() {
            return other.clearance(self, time);
        }
        let Some(offset) = small(&(&there - &here)) else { return 1 };
        let bounds = Bounds::of(others).moved(offset);
        let gap = own.iter().map(|&cell| bounds.distance(cell)).min().unwrap_or(0);
        let reach = self.periodic.reach;
        if gap > reach {
            (gap - 1) / reach
        } else {
            i64::from(!cells::touch(own, others, offset, reach))
        }
    }

    pub fn cost_of_clearance(&self, other: &Self) -> usize {
        COST_OF_A_CLEARANCE + 2 * (self.periodic.phases[0].len() + other.periodic.phases[0].len())
    }

    /// Whether the two, each keeping its course, touch at any time from `from` on.
    pub fn ever_touches(&self, other: &Self, from: &BigInt, limits: &Limits) -> Result<bool> {
        limits.spend(COST_OF_A_PAIR)?;
        let Some(interval) = Interval::solve(from.clone(), self.conditions_to_touch(other)) else {
            return Ok(false);
        };
        let common_period = self.periodic.period().lcm(&other.periodic.period());
        let last = interval.last.unwrap_or_else(|| &interval.first + (common_period - 1));
        let mut time = interval.first;
        while time <= last {
            limits.spend(self.cost_of_clearance(other))?;
            match self.clearance(other, &time) {
                0 => return Ok(true),
                clear => time += clear,
            }
        }
        Ok(false)
    }
}

/// The offset in machine words, unless it is far larger than any object.
pub(super) fn small(offset: &Point) -> Option<Offset> {
    let small = |length: &BigInt| length.to_i64().filter(|_| length.bits() < 60);
    Some((small(&offset.x)?, small(&offset.y)?))
}

/// The least common multiple of the objects' periods.
pub(super) fn common_period<'a>(objects: impl IntoIterator<Item = &'a PlacedObject>) -> BigInt {
    objects.into_iter().fold(BigInt::from(1), |common, object| {
        let period = object.periodic.period();
        if (&common % period).is_zero() { common } else { common.lcm(&period.into()) }
    })
}
