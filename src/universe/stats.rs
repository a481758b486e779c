//! What a universe tells about its own work.

use num_bigint::BigUint;

use crate::engine::Engine;
use crate::kernel::Kernel;

/// How far a run has got. See [`Universe::on_progress`](super::Universe::on_progress).
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Progress {
    /// The last finished generation.
    pub generation: BigUint,
    /// The bytes that the pattern and the remembered results take.
    pub memory: usize,
}

/// The work that a universe has done. With several threads the counts vary from run to run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Stats {
    /// The engine that did the latest work; never [`Engine::Auto`].
    pub engine: Engine,
    /// The vector instructions in use.
    pub kernel: Kernel,
    /// How many threads may be used.
    pub threads: usize,
    /// The distinct squares that are stored now.
    pub nodes: u64,
    /// How many results of squares were computed.
    pub solved: u64,
    /// How many were asked for.
    pub lookups: u64,
    /// How many of those asked for were known already.
    pub hits: u64,
    /// How many times garbage was collected.
    pub collections: u64,
    /// The most bytes that the squares have taken at once.
    pub peak_memory: usize,
    /// Whether whole periods of a [repeat](super::Universe::repeats) have been skipped.
    pub has_skipped: bool,
}
