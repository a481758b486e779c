//! What a universe tells about its own work.

use super::Universe;
use crate::{Engine, Kernel, Pitch};

/// The work that a universe has done. With several threads the counts vary from run to run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Stats {
    /// The engine that did the latest work; never [`Engine::Auto`].
    pub engine: Engine,
    /// The last pitch that Hashlife changed to, or else the plain one.
    pub pitch: Pitch,
    /// The vector instructions in use.
    pub kernel: Kernel,
    /// How many threads may be used.
    pub threads: usize,
    /// The distinct squares that are stored now.
    pub nodes: u64,
    /// How many results of squares were computed.
    pub solved: u64,
    /// The batches that they were computed in. The squares of a batch do not depend on each other.
    pub batches: u64,
    /// How many results were asked for.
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

impl Universe {
    /// The work done so far.
    pub fn stats(&self) -> Stats {
        let (store, counts, settings) =
            (&self.pattern().store, self.job.shared.counts, self.settings());
        let pitched = self.job.shared.pitched;
        // Tracing is Hashlife's, and the chooser does not hear of it.
        let asked =
            Some(settings.engine).filter(|&engine| engine != Engine::Auto && counts.lookups == 0);
        Stats {
            engine: self.driver.chooser.engine().or(asked).unwrap_or(Engine::Hashlife),
            pitch: pitched.pitch,
            kernel: settings.kernel,
            threads: settings.thread_count(),
            nodes: store.len() as u64,
            solved: counts.solved,
            batches: counts.batches,
            lookups: counts.lookups,
            hits: counts.lookups.saturating_sub(counts.solved),
            collections: store.collections() + pitched.collections,
            peak_memory: store.peak_bytes().max(pitched.peak_bytes),
            has_skipped: self.driver.search.has_skipped(),
        }
    }
}
