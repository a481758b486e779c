//! The base case for every rule but Life: the table becomes a Boolean circuit.
//!
//! A table lookup decides one cell, but a gate decides a whole vector of them. So a rule is
//! compiled once ([`synthesis`]) into a short list of gates, whose inputs are the nine cells and
//! the bits of the neighbour count. The list is interpreted ([`circuit`]), and that costs little,
//! because each gate runs over all the rows of a block before the next one is looked at.
//!
//! A circuit is dearer than Life's, so it pays to leave out rows. Most of a settling pattern is
//! still or has period 2, and a row whose surroundings are as they were two generations ago has the
//! same next state as then. Even and odd generations each have a block, so that state is in place.
//!
//! Under B0 the engine holds the cells that differ from the background. If that blinks, even and
//! odd generations each have a circuit of their own.

mod circuit;
mod synthesis;
#[cfg(test)]
mod tests;

pub(crate) use circuit::{Circuit, Registers};

use super::{Block, Job, Kernel, Vector};
use crate::leaf::Leaf;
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

    /// See [`super::BaseCase::advance`].
    pub(crate) fn advance(
        &self,
        kernel: Kernel,
        squares: &[[&Leaf; 4]],
        generations: u32,
        starts_odd: bool,
        centres: &mut [Leaf],
    ) {
        kernel.run(Advance { compiled: self, squares, generations, starts_odd, centres });
    }
}

struct Advance<'a> {
    compiled: &'a CompiledRule,
    squares: &'a [[&'a Leaf; 4]],
    generations: u32,
    starts_odd: bool,
    centres: &'a mut [Leaf],
}

impl Job for Advance<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let generations = self.generations.min(16) as usize;
        let mut registers = Registers::new(&self.compiled.circuits);
        let mut blocks = [Block::EMPTY, Block::EMPTY];
        for (&square, centre) in self.squares.iter().zip(self.centres) {
            let [mut now, mut before] = blocks.each_mut();
            now.fill(square);
            let mut changed = u64::MAX;
            for generation in 1..=generations {
                // The light cone, as a set of rows or of columns.
                let cone = u64::MAX << generation & u64::MAX >> generation;
                let rows = (changed << 1 | changed | changed >> 1) & cone;
                if rows != 0 {
                    let top = rows.trailing_zeros() as usize;
                    let odd = self.starts_odd != (generation % 2 == 0);
                    let circuit = &self.compiled.circuits[usize::from(odd)];
                    let step = RowStep { circuit, now, next: before, top, columns: cone };
                    // With a constant number of rows, a gate is straight-line code.
                    changed = match rows.ilog2() as usize - top {
                        ..8 => step.run::<V, 8>(&mut registers),
                        8..16 => step.run::<V, 16>(&mut registers),
                        16..24 => step.run::<V, 24>(&mut registers),
                        24..32 => step.run::<V, 32>(&mut registers),
                        32..40 => step.run::<V, 40>(&mut registers),
                        40..48 => step.run::<V, 48>(&mut registers),
                        _ => step.run::<V, 64>(&mut registers),
                    };
                }
                if generation == 1 {
                    // There was no generation to compare the first with.
                    changed = u64::MAX;
                }
                (now, before) = (before, now);
            }
            *centre = now.middle_from(16);
        }
    }
}

/// One generation of some rows, written over the generation before `now`.
struct RowStep<'a> {
    circuit: &'a Circuit,
    now: &'a Block,
    next: &'a mut Block,
    top: usize,
    /// The columns that still matter.
    columns: u64,
}

impl RowStep<'_> {
    /// Gives a set of rows that has all those that differ from two generations ago.
    #[inline(always)]
    fn run<V: Vector, const ROWS: usize>(self, registers: &mut Registers) -> u64 {
        let Self { circuit, now, next, top, columns } = self;
        let (now, next) = (&now.0[top - 1..][..ROWS + 2], &mut next.0[top..][..ROWS]);
        let mut inputs = registers.inputs();
        for vector in 0..ROWS / V::LANES {
            let y = vector * V::LANES;
            let rows = [V::load(&now[y..]), V::load(&now[y + 1..]), V::load(&now[y + 2..])];
            inputs.set_rows(y, rows, circuit);
        }
        let output = circuit.run::<V, ROWS>(registers);
        let mut changed = 0;
        for vector in 0..ROWS / V::LANES {
            let y = vector * V::LANES;
            let cells = V::load(&output.0[y..]);
            let differs = !((cells ^ V::load(&next[y..])) & V::splat(columns)).is_zero();
            changed |= (u64::from(differs) * ((1 << V::LANES) - 1)) << y;
            cells.store(&mut next[y..]);
        }
        changed << top
    }
}
