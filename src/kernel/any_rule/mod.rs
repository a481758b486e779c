//! Every rule but Life: the table becomes a Boolean circuit.
//!
//! A table lookup decides one cell, but a gate decides a whole vector of them. So a rule is
//! compiled once ([`synthesis`]) into a short list of gates, whose inputs are the nine cells and
//! the bits of the neighbour count. The list is interpreted ([`circuit`]), and that costs little,
//! because each gate runs over many rows before the next one is looked at. Where the list
//! would be long, a processor that can shuffle bytes uses a [`lookup`] instead.
//!
//! Under B0 the engine holds the cells that differ from the background. If that blinks, even and
//! odd generations each have a circuit of their own.

mod circuit;
mod lookup;
mod synthesis;
#[cfg(test)]
mod tests;

use circuit::beside;
pub(crate) use circuit::{Circuit, Registers};

use super::Vector;
use crate::rule::Rule;

/// A rule compiled for the vector kernels.
pub(crate) struct CompiledRule {
    /// From even generations, and from odd ones.
    pub circuits: [Circuit; 2],
}

impl CompiledRule {
    pub(crate) fn new(rule: &Rule) -> Self {
        let even = Circuit::new(&rule.against_background(false));
        let blinks = rule.background_blinks();
        let odd = if blinks { Circuit::new(&rule.against_background(true)) } else { even.clone() };
        Self { circuits: [even, odd] }
    }
}

/// The words that go through a circuit together.
const CHUNK: usize = 64;

/// Rows from here and there, gathered so that they share the cost of interpreting a circuit.
#[derive(Default)]
pub(crate) struct RowBatch {
    registers: Registers,
    /// How many words wait in the registers.
    waiting: usize,
    /// The next states so far, and then what is left from earlier batches.
    computed: Vec<u64>,
    done: usize,
}

impl RowBatch {
    /// Adds a vector of rows, with those above and below them.
    #[inline(always)]
    pub fn push<V: Vector>(&mut self, rows: [V; 3], circuit: &Circuit) {
        if let Some(lookup) = &circuit.lookup {
            let cells = lookup.next([beside(rows[0]), beside(rows[1]), beside(rows[2])]);
            self.make_room(V::LANES);
            cells.store(&mut self.computed[self.done..]);
            self.done += V::LANES;
            return;
        }
        self.registers.inputs().set_rows(self.waiting % CHUNK, rows, circuit);
        self.waiting += V::LANES;
        if self.waiting == CHUNK {
            self.run::<V, CHUNK>(circuit);
        }
    }

    #[inline(always)]
    fn make_room(&mut self, words: usize) {
        if self.computed.len() < self.done + words {
            self.computed.resize(self.done + CHUNK, 0);
        }
    }

    #[inline(always)]
    fn run<V: Vector, const WORDS: usize>(&mut self, circuit: &Circuit) {
        self.make_room(WORDS);
        let output = circuit.run::<V, WORDS>(&mut self.registers);
        self.computed[self.done..][..WORDS].copy_from_slice(&output.0[..WORDS]);
        self.done += std::mem::take(&mut self.waiting);
    }

    /// The next states of the rows, in order. This empties the batch.
    #[inline(always)]
    pub fn finish<V: Vector>(&mut self, circuit: &Circuit) -> &[u64] {
        match self.waiting {
            0 => {}
            1..=16 => self.run::<V, 16>(circuit),
            17..=32 => self.run::<V, 32>(circuit),
            _ => self.run::<V, CHUNK>(circuit),
        }
        &self.computed[..std::mem::take(&mut self.done)]
    }
}
