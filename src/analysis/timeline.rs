//! Copies of the universe at some past generations, so that any other is a short run away.

use std::collections::BTreeMap;

use super::budget::Budget;
use crate::{BigUint, Result, Universe};

const MOST_COPIES: usize = 64;

pub(super) struct Timeline {
    /// Always holds the starting generation.
    copies: BTreeMap<BigUint, Universe>,
    /// The bytes that the copies may take.
    room: usize,
}

impl Timeline {
    pub fn new(start: Universe, room: usize) -> Self {
        Self { copies: BTreeMap::from([(start.generation().clone(), start)]), room }
    }

    pub fn start(&self) -> &BigUint {
        self.copies.keys().next().expect("the start is kept")
    }

    /// Keeps a copy. When there are too many, every other one goes, but never the first or last.
    pub fn keep(&mut self, universe: &Universe) {
        self.copies.entry(universe.generation().clone()).or_insert_with(|| universe.fork());
        while self.copies.len() > 2 && (self.copies.len() > MOST_COPIES || self.bytes() > self.room)
        {
            let (mut index, count) = (0, self.copies.len());
            self.copies.retain(|_, _| {
                index += 1;
                index % 2 == 1 || index == count
            });
        }
    }

    fn bytes(&self) -> usize {
        self.copies.values().map(|copy| copy.pattern().memory()).sum()
    }

    /// The universe at a generation no earlier than the start.
    pub fn at(&self, generation: &BigUint, budget: &Budget) -> Result<Universe> {
        let (kept, copy) = self.copies.range(..=generation).next_back().expect("after the start");
        let mut universe = copy.fork();
        if kept < generation {
            budget.advance(&mut universe, generation - kept)?;
        }
        Ok(universe)
    }

    /// The first generation from `earliest` on at which `holds`, by bisection. It must hold at
    /// `known`. Whatever `holds` is, it holds at the result, and not one generation before, unless
    /// the result is `earliest`.
    pub fn first(
        &self,
        earliest: &BigUint,
        known: &BigUint,
        budget: &Budget,
        mut holds: impl FnMut(&Universe) -> Result<bool>,
    ) -> Result<BigUint> {
        let mut known = known.clone();
        let opening;
        let mut failing = match self.copies.get(earliest) {
            Some(copy) => copy,
            None => {
                opening = self.at(earliest, budget)?;
                &opening
            }
        };
        if *earliest == known || holds(failing)? {
            return Ok(earliest.clone());
        }
        let between: Vec<_> = self.copies.range(earliest + 1_u8..known.clone()).collect();
        let mut between = &between[..];
        while let Some(&(generation, copy)) = between.get(between.len() / 2) {
            if holds(copy)? {
                known.clone_from(generation);
                between = &between[..between.len() / 2];
            } else {
                failing = copy;
                between = &between[between.len() / 2 + 1..];
            }
        }
        let mut failing = failing.fork();
        loop {
            let unknown = &known - failing.generation() - 1_u8;
            // A power of two is one jump.
            let Some(exponent) = unknown.bits().checked_sub(1) else { return Ok(known) };
            let mut probe = failing.fork();
            budget.advance(&mut probe, BigUint::from(1_u8) << exponent)?;
            if holds(&probe)? {
                known.clone_from(probe.generation());
            } else {
                failing = probe;
            }
        }
    }
}
