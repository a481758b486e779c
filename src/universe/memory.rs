//! How much of its budget a universe spends on remembered results.
//!
//! They are worth all the memory that nothing else needs, and are dropped when something does.

use num_bigint::BigUint;

use super::Universe;
use crate::format::Document;
use crate::pattern::{Pattern, PopulationCache, Tree};
use crate::{Rect, Result};

/// One part in this many is kept from the store, for the recursion, the threads and the collector.
const HEADROOM: usize = 24;
/// But one part in this many of the budget's first megabytes, and of all of it for a deep recursion.
const WIDE_HEADROOM: usize = 8;
const FIRST_MEGABYTES: usize = 32 << 20;
const SHALLOW: u64 = 100;

/// What saving or copying may need for each distinct square of the pattern.
const BYTES_TO_SAVE_A_SQUARE: usize = 160;
/// A leaf is up to 21 lines of a macrocell file, each with its entry in a table.
const BYTES_TO_SAVE_A_LEAF: usize = 1200;

/// After this many short runs, most of what the first ones remembered is of no more use.
const RUNS_BETWEEN_COLLECTIONS: u32 = 32;
const NEVER_WORTH_COLLECTING: usize = 48 << 20;

impl Universe {
    /// Leaves headroom for a run, and collects now and then, so that a long series of runs does not
    /// fill the limit with the past.
    pub(super) fn limit_results(&mut self) {
        let levels = self.job.run.remaining.bits().max(self.job.pattern.tree.level.into());
        let Pattern { store, tree: Tree { root, .. }, .. } = &mut self.job.pattern;
        let limit = store.limit();
        let wide =
            if levels > SHALLOW { limit } else { limit.min(FIRST_MEGABYTES) } / WIDE_HEADROOM;
        store.set_ceiling(limit - wide.max(limit / HEADROOM));
        let (runs, threshold) = (&mut self.runs_since_collection, &mut self.collect_at);
        *runs = runs.saturating_add(1);
        if *runs >= RUNS_BETWEEN_COLLECTIONS
            && store.content_bytes() > NEVER_WORTH_COLLECTING.max(*threshold)
        {
            // Room for the pattern, and for the work of the last several runs.
            let per_run = store.content_bytes().saturating_sub(*threshold / 2) / *runs as usize;
            let pattern = store.reach(*root).len() * BYTES_TO_SAVE_A_SQUARE;
            let kept = (NEVER_WORTH_COLLECTING / 2).max(pattern + 8 * per_run);
            store.collect(&mut [root], &[], kept, None);
            (*runs, *threshold) = (0, 2 * store.content_bytes());
        }
    }

    /// Leaves room to count the pattern, as counting has no way to fail.
    pub(super) fn after_run(&mut self) {
        self.job.pattern.store.set_ceiling(usize::MAX);
        self.make_room_for(Pattern::BYTES_TO_COUNT_A_SQUARE, Pattern::BYTES_TO_COUNT_A_SQUARE);
    }

    /// Drops the remembered results if their memory is needed to copy, draw or save the pattern
    /// within the limits.
    pub(crate) fn make_room(&mut self) {
        self.make_room_for(BYTES_TO_SAVE_A_LEAF, BYTES_TO_SAVE_A_SQUARE);
    }

    fn make_room_for(&mut self, each_leaf: usize, each_node: usize) {
        let Pattern { store, tree, .. } = &self.job.pattern;
        let available = store.budget().available();
        let fits = |(leaves, nodes): (usize, usize)| {
            leaves.saturating_mul(each_leaf) <= available.saturating_sub(nodes * each_node)
        };
        if fits((store.len(), 0)) {
            return;
        }
        let (leaves, nodes) = tree.count_squares(store);
        if fits((leaves, nodes)) {
            return;
        }
        let needed = leaves.saturating_mul(each_leaf).saturating_add(nodes * each_node);
        if store.len() > leaves + nodes {
            self.forget_results();
        } else if !self.job.is_ahead() {
            self.driver.chooser.leave();
        }
        if needed > self.pattern().store.budget().available()
            && self.driver.search.release(&mut self.job)
        {
            self.forget_results();
        }
    }

    /// Frees all but the cells, and the few generations that the search for a repeat keeps.
    pub fn forget_results(&mut self) {
        if !self.job.is_ahead() {
            self.driver.chooser.leave();
        }
        self.job.collect(0);
        self.populations = None;
    }

    /// A copy of the present generation, with no settings and nothing remembered.
    ///
    /// This and the next two methods first drop remembered results, if their memory is needed.
    pub fn to_document(&mut self) -> Result<Document> {
        self.make_room();
        Ok(Document::new(self.pattern().try_clone()?, self.metadata()))
    }

    /// The cells [folded](Pattern::fold) onto `width` by `height`.
    pub fn folded(&mut self, width: &BigUint, height: &BigUint) -> Result<Pattern> {
        self.make_room();
        self.pattern().fold(width, height)
    }

    /// See [`Pattern::population_by_state`].
    pub fn population_by_state(&mut self) -> Vec<(u8, BigUint)> {
        self.make_room();
        self.pattern().population_by_state()
    }

    /// The population and the bounding box.
    ///
    /// Unlike the pattern's own methods, this remembers what it finds for each square, so measuring
    /// again a little later costs only the squares that are new.
    pub fn measure(&mut self) -> (BigUint, Option<Rect>) {
        (self.count(), self.pattern().bounds())
    }

    /// The population of [`Self::measure`] alone, as the bounds visit every square along the edges.
    pub(crate) fn count(&mut self) -> BigUint {
        let Pattern { store, tree, .. } = &self.job.pattern;
        PopulationCache::count(&mut self.populations, store, tree)
    }
}
