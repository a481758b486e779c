//! How much of its budget a universe spends on remembered results.
//!
//! They are worth all the memory that nothing else needs, and are dropped when something does.

use num_bigint::BigUint;

use super::Universe;
use crate::geometry::Rect;
use crate::pattern::{Pattern, PopulationCache};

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
    /// Collects now and then, so that a long series of runs does not fill the limit with the past.
    pub(super) fn before_run(&mut self, generations: &BigUint) {
        let levels = generations.bits().max(self.pattern.tree.level.into());
        let (store, root) = (&mut self.pattern.store, &mut self.pattern.tree.root);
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
        self.pattern.store.set_ceiling(usize::MAX);
        self.make_room_for(Pattern::BYTES_TO_COUNT_A_SQUARE, Pattern::BYTES_TO_COUNT_A_SQUARE);
    }

    /// Drops the remembered results if their memory is needed to copy, draw or save the pattern
    /// within the limits. Counting never needs this, nor does [`Self::into_document`].
    pub fn make_room(&mut self) {
        self.make_room_for(BYTES_TO_SAVE_A_LEAF, BYTES_TO_SAVE_A_SQUARE);
    }

    fn make_room_for(&mut self, each_leaf: usize, each_node: usize) {
        let Pattern { store, tree, .. } = &self.pattern;
        let available = store.budget().available();
        let fits = |(leaves, nodes): (usize, usize)| {
            leaves.saturating_mul(each_leaf) <= available.saturating_sub(nodes * each_node)
        };
        if fits((store.len(), 0)) {
            return;
        }
        let (leaves, nodes) = tree.count_squares(store);
        if !fits((leaves, nodes)) && store.len() > leaves + nodes {
            self.forget_results();
            let needed = leaves.saturating_mul(each_leaf).saturating_add(nodes * each_node);
            if needed > self.pattern.store.budget().available() && self.driver.release() {
                self.forget_results();
            }
        }
    }

    /// Returns to the budget all but the pattern, and what the search for a cycle has pinned.
    pub(crate) fn forget_results(&mut self) {
        self.pattern.store.keep_only(&mut [&mut self.pattern.tree.root]);
        self.populations = None;
        if let Some(hashlife) = &mut self.hashlife {
            hashlife.drop_side_tables();
        }
    }

    /// The population and the bounding box.
    ///
    /// Unlike the pattern's own methods, this remembers what it finds for each square, so measuring
    /// again a little later costs only the squares that are new.
    pub fn measure(&mut self) -> (BigUint, Option<Rect>) {
        self.measure_tiles()
            .unwrap_or_else(|| (self.count(), self.pattern.tree.bounds(&self.pattern.store)))
    }

    /// The population of [`Self::measure`] alone, as the bounds visit every square along the edges.
    pub(crate) fn count(&mut self) -> BigUint {
        if let Some((population, _)) = self.measure_tiles() {
            return population;
        }
        PopulationCache::count(&mut self.populations, &self.pattern.store, &self.pattern.tree)
    }

    fn measure_tiles(&mut self) -> Option<(BigUint, Option<Rect>)> {
        self.driver.plane.measure(self.hashlife.as_ref()?)
    }
}
