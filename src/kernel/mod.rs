//! Brute force: a row of 64 cells is one machine word, and a vector holds several rows.
//!
//! Below a certain size it is cheaper to compute a square's result than to look it up. Each
//! routine here is written once, over the [`Vector`] trait, and a [`Kernel`] runs it with the
//! widest instructions that the processor turned out to have.

pub(crate) mod any_rule;
mod block;
mod dispatch;
mod drift;
pub(crate) mod life;
#[cfg(target_arch = "aarch64")]
mod neon;
mod stack;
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

use crate::leaf::Leaf;
use crate::rule::Rule;

/// The base case of one rule on one processor: 64x64 cells in, the later centre 32x32 out.
pub(crate) struct BaseCase {
    kernel: Kernel,
    /// `None` for Life, which has a circuit of its own.
    compiled: Option<Arc<any_rule::CompiledRule>>,
}

impl BaseCase {
    /// The most generations that a block determines for its centre.
    pub(crate) const GENERATIONS: u32 = 16;

    pub(crate) fn new(kernel: Kernel, rule: &Rule) -> Self {
        Self {
            kernel,
            compiled: (!rule.is_life()).then(|| rule.derived(any_rule::CompiledRule::new)),
        }
    }

    pub(crate) fn kernel(&self) -> Kernel {
        self.kernel
    }

    /// The circuits from even and from odd generations, unless the rule is Life.
    pub(crate) fn circuits(&self) -> Option<&[any_rule::Circuit; 2]> {
        self.compiled.as_ref().map(|compiled| &compiled.circuits)
    }

    /// About how many nanoseconds one generation of a row takes, for comparing engines.
    pub(crate) fn cost_of_a_row(&self) -> f64 {
        self.circuits().map_or(0.5, |[even, _]| 1.0 + even.len() as f64 / 10.0)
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
        debug_assert!(generations <= Self::GENERATIONS && blocks.len() == centres.len());
        let circuits =
            self.circuits().map(|[even, odd]| if starts_odd { [odd, even] } else { [even, odd] });
        self.kernel.run(stack::Advance { stack, blocks, generations, circuits, centres })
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
