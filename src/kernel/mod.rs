//! Brute force: a row of 64 cells is one machine word, and a vector holds several rows.
//!
//! Below a certain size it is cheaper to compute a square's result than to look it up. Each
//! routine here is written once, over the [`Vector`] trait, and a [`Kernel`] runs it with the
//! widest instructions that the processor turned out to have.

pub(crate) mod any_rule;
mod block;
mod bytes;
mod dispatch;
mod drift;
pub(crate) mod life;
#[cfg(target_arch = "aarch64")]
mod neon;
pub(crate) mod patches;
mod stack;
pub(crate) mod states;
#[cfg(test)]
mod tests;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

pub(crate) use block::{Block, occupied_rows, set_bits, vectors_over};
pub use dispatch::Kernel;
pub(crate) use drift::Drift;
pub(crate) use stack::Stack;
pub(crate) use vector::{Job, Vector, Words};

use std::sync::Arc;

use crate::leaf::{Leaf, StateLeaf};
use crate::rule::Rule;

/// The base case of one rule on one processor: four leaves in, their later centre out.
pub(crate) struct BaseCase {
    kernel: Kernel,
    compiled: Compiled,
}

enum Compiled {
    /// It has a circuit of its own.
    Life,
    Circuits(Arc<any_rule::CompiledRule>),
    Tables(Arc<states::Tables>),
    Ranged(Arc<patches::Plan>),
}

impl BaseCase {
    /// The most generations that a block of bits determines for its centre.
    pub(crate) const GENERATIONS: u32 = 16;

    pub(crate) fn new(kernel: Kernel, rule: &Rule) -> Self {
        let compiled = match rule.transitions() {
            _ if rule.range() > 1 => Compiled::Ranged(patches::Plan::of(rule)),
            Some(_) => Compiled::Tables(states::Tables::of(rule)),
            None if rule.is_life() => Compiled::Life,
            None => Compiled::Circuits(rule.derived(any_rule::CompiledRule::new)),
        };
        Self { kernel, compiled }
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The circuits from even and from odd generations, of a two-state rule other than Life.
    pub(crate) fn circuits(&self) -> Option<&[any_rule::Circuit; 2]> {
        match &self.compiled {
            Compiled::Circuits(compiled) => Some(&compiled.circuits),
            _ => None,
        }
    }

    /// That of a rule of Larger than Life, for which the other methods here are of no use.
    pub(crate) fn plan(&self) -> Option<&patches::Plan> {
        let Compiled::Ranged(plan) = &self.compiled else { return None };
        Some(plan)
    }

    /// About how many nanoseconds one generation of a row takes, or of a vector of states, for comparing engines.
    pub(crate) fn cost_of_a_row(&self) -> f64 {
        match &self.compiled {
            Compiled::Life => 0.5,
            Compiled::Circuits(compiled) => 1.0 + compiled.circuits[0].len() as f64 / 10.0,
            Compiled::Tables(tables) => tables.cost_of_a_vector(),
            // It counts in nanoseconds already.
            Compiled::Ranged(_) => 1.0,
        }
    }

    /// Writes to `centres` the centre of each of `blocks` (nw, ne, sw, se) after `generations`, and
    /// returns how many rows it computed.
    ///
    /// `starts_odd` is the parity of the starting generation, on which some B0 rules depend.
    pub(crate) fn advance(
        &self,
        stack: &mut Stack,
        blocks: &[[&Leaf; 4]],
        generations: u32,
        starts_odd: bool,
        centres: &mut [Leaf],
    ) -> u64 {
        debug_assert!(blocks.len() == centres.len());
        let circuits =
            self.circuits().map(|[even, odd]| if starts_odd { [odd, even] } else { [even, odd] });
        self.kernel.run(stack::Advance { stack, blocks, generations, circuits, centres })
    }

    /// Like [`Self::advance`] from an even generation, but writes the cells of each centre that
    /// change at any time.
    pub(crate) fn trace(
        &self,
        stack: &mut Stack,
        blocks: &[[&Leaf; 4]],
        generations: u32,
        centres: &mut [Leaf],
    ) -> u64 {
        let circuits = self.circuits().map(|both| both.each_ref());
        self.kernel.run(stack::Trace(stack::Advance {
            stack,
            blocks,
            generations,
            circuits,
            centres,
        }))
    }

    /// [`Self::advance`] for a rule of many states, or with `TRACE`, [`Self::trace`].
    pub(crate) fn advance_states<const TRACE: bool>(
        &self,
        blocks: &[[&StateLeaf; 4]],
        generations: u32,
        centres: &mut [StateLeaf],
    ) -> u64 {
        let Compiled::Tables(tables) = &self.compiled else {
            unreachable!("the rule has two states")
        };
        self.kernel.run(states::AdvanceBlocks::<TRACE> { tables, blocks, generations, centres })
    }
}

/// Starts loading both cache lines of a leaf.
#[inline(always)]
fn prefetch_leaf(leaf: &Leaf) {
    prefetch(&leaf.bit_rows()[0]);
    prefetch(&leaf.bit_rows()[Leaf::SIDE / 2]);
}

/// Starts loading the cache line at `address`, so that several misses can overlap.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(address.cast());
    #[cfg(target_arch = "aarch64")]
    neon::prefetch(address.cast());
    let _ = address;
}
