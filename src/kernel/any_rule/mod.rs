//! The base case for every rule but Life: the table becomes a Boolean circuit.
//!
//! A table lookup decides one cell, but a gate decides a whole vector of them. So a rule is
//! compiled once ([`synthesis`]) into a short list of gates, whose inputs are the nine cells and
//! the bits of the neighbour count. The list is interpreted ([`circuit`]), and that costs little,
//! because each gate runs over all the rows of a block before the next one is looked at.
//!
//! Under B0 the engine holds the cells that differ from the background. If that blinks, even and
//! odd generations each have a circuit of their own.

mod circuit;
mod synthesis;
#[cfg(test)]
mod tests;

pub(crate) use circuit::{Circuit, Registers};

use super::{Job, Kernel, Leaf, Vector};
use crate::rule::Rule;

/// A rule compiled for the vector kernels.
pub(crate) struct Law {
    /// From even generations, and from odd ones.
    circuits: [Circuit; 2],
}

impl Law {
    pub(crate) fn new(rule: &Rule) -> Self {
        let even = Circuit::new(&rule.against_background(false));
        let blinks = rule.background_blinks();
        let odd = if blinks { Circuit::new(&rule.against_background(true)) } else { even.clone() };
        Self { circuits: [even, odd] }
    }

    /// See [`super::BaseCase::advance`].
    pub(crate) fn advance(
        &self,
        kernel: Kernel,
        squares: &[[&Leaf; 4]],
        generations: u32,
        starts_odd: bool,
        centres: &mut [Leaf],
    ) {
        kernel.run(Advance { law: self, squares, generations, starts_odd, centres });
    }
}

struct Advance<'a> {
    law: &'a Law,
    squares: &'a [[&'a Leaf; 4]],
    generations: u32,
    starts_odd: bool,
    centres: &'a mut [Leaf],
}

impl Job for Advance<'_> {
    type Output = ();

    /// As for Life, each generation is written one row higher, and has two rows fewer that matter.
    #[inline(always)]
    fn run<V: Vector>(self) {
        let generations = self.generations.min(16) as usize;
        let mut registers = Registers::new(&self.law.circuits);
        for (&square, centre) in self.squares.iter().zip(self.centres) {
            registers.output().fill(square);
            for done in 0..generations {
                let circuit = &self.law.circuits[(done + usize::from(self.starts_odd)) % 2];
                // With a constant number of rows, a gate is straight-line code.
                match 62 - 2 * done {
                    57.. => step::<V, 64>(circuit, &mut registers),
                    49.. => step::<V, 56>(circuit, &mut registers),
                    41.. => step::<V, 48>(circuit, &mut registers),
                    _ => step::<V, 40>(circuit, &mut registers),
                }
            }
            *centre = registers.output().middle_from(16 - generations);
        }
    }
}

#[inline(always)]
fn step<V: Vector, const ROWS: usize>(circuit: &Circuit, registers: &mut Registers) {
    let (block, mut inputs) = registers.output_and_inputs();
    for vector in 0..ROWS / V::LANES {
        let y = vector * V::LANES;
        let rows = &block.0[y..];
        let (above, row, below) = (V::load(rows), V::load(&rows[1..]), V::load(&rows[2..]));
        // Adding up each column first leaves two words to shift instead of three.
        let (ones, twos) = (above.xor3(below, row), above.majority(below, row));
        let ones = [ones.shl::<1>(), above ^ below, ones.shr::<1>()];
        let twos = [twos.shl::<1>(), above & below, twos.shr::<1>()];
        inputs.set_count(y, ones, twos);
        inputs.set_centre(y, row);
        if circuit.reads_neighbours() {
            inputs.set_neighbours(y, [beside(above), beside(row), beside(below)]);
        }
    }
    circuit.run::<V, ROWS>(registers);
}

/// For each cell of `row`: the cell to its left, itself, and the cell to its right.
#[inline(always)]
fn beside<V: Vector>(row: V) -> [V; 3] {
    [row.shl::<1>(), row, row.shr::<1>()]
}
