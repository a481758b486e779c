//! The life of one periodic object on its own, and a memory of those already met.
//!
//! An object is stepped alone until its exact cells come back, perhaps moved. The rule is the same
//! everywhere and at all times, so it then repeats for ever.

use std::sync::{Arc, OnceLock};

use ahash::AHashMap;
use num_integer::Integer;

use super::budget::Budget;
use super::cells::{self, Bounds, Cell};
use crate::{Result, Rule};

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

pub(super) struct Orbit {
    /// The cells in each generation of one period. None is empty.
    pub phases: Vec<Vec<Cell>>,
    /// How far it moves in a period.
    pub shift: Cell,
    pub velocity: Velocity,
    /// A box that holds it for ever, if the box glides along at its velocity.
    pub reach: Bounds,
    /// The apgcodes of its independent parts, once a census has asked for them.
    pub parts: OnceLock<Vec<String>>,
}

impl Orbit {
    pub fn new(phases: Vec<Vec<Cell>>, shift: Cell) -> Self {
        let (period, step) = (phases.len() as i64, [shift.0, shift.1]);
        let boxes = (0_i64..).zip(&phases).map(|(time, phase)| {
            // The box has glided `time / period` of the shift; round outwards.
            let Bounds { low, high } = Bounds::of(phase);
            Bounds {
                low: [0, 1].map(|axis| low[axis] + (-step[axis] * time).div_euclid(period)),
                high: [0, 1].map(|axis| high[axis] - (step[axis] * time).div_euclid(period)),
            }
        });
        let reach = boxes.reduce(Bounds::hull).expect("a period is at least 1");
        let common = period.gcd(&shift.0).gcd(&shift.1);
        let velocity = Velocity { cells: step.map(|cells| cells / common), per: period / common };
        Self { phases, shift, velocity, reach, parts: OnceLock::new() }
    }

    pub fn period(&self) -> i64 {
        self.phases.len() as i64
    }

    /// Follows `start` for up to `longest` generations, and gives up early on a lost cause.
    fn follow(
        rule: &Rule,
        start: Vec<Cell>,
        longest: usize,
        room: usize,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let most_cells = 4 * start.len() + 64;
        let (mut held, mut phases) = (start.len(), vec![start]);
        loop {
            let next = cells::step(rule, &phases[phases.len() - 1]);
            if let Some(shift) = cells::translation(&phases[0], &next) {
                return Ok(Some(Self::new(phases, shift)));
            }
            held += next.len();
            let other_cycle = cells::translation(&phases[phases.len() / 2], &next).is_some();
            let too_much = next.len() > most_cells || held > room || phases.len() >= longest;
            if next.is_empty() || other_cycle || too_much {
                return Ok(None);
            }
            budget.check()?;
            phases.push(next);
        }
    }
}

/// The periodic objects met so far under one rule. Ash is nearly all the same few dozen.
#[derive(Default)]
pub(super) struct Bestiary {
    /// Never has B0.
    pub rule: Rule,
    /// The most cells that one pattern, or all the phases of one object, may take as lists.
    pub room: usize,
    orbits: AHashMap<Vec<Cell>, Arc<Orbit>>,
    held: usize,
}

impl Bestiary {
    /// Gets ready for a pattern, forgetting what another rule taught.
    pub fn prepare(&mut self, rule: Rule, room: usize) {
        if self.rule != rule {
            *self = Self { rule, ..Self::default() };
        }
        self.room = room;
    }

    /// The orbit of these cells, with the first of them at (0,0), if they come back within
    /// `longest` generations. `None` proves nothing.
    pub fn orbit(
        &mut self,
        cells: &[Cell],
        longest: usize,
        budget: &Budget,
    ) -> Result<Option<Arc<Orbit>>> {
        let shape = cells::normalized(cells);
        if let Some(known) = self.orbits.get(&shape) {
            return Ok(Some(known.clone()));
        }
        let found = Orbit::follow(&self.rule, shape.clone(), longest, self.room, budget)?;
        let Some(orbit) = found.map(Arc::new) else { return Ok(None) };
        if self.held > self.room {
            self.orbits.clear();
            self.held = 0;
        }
        self.held += orbit.phases.iter().map(Vec::len).sum::<usize>();
        self.orbits.insert(shape, orbit.clone());
        Ok(Some(orbit))
    }
}
