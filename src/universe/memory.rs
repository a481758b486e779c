//! Keeping a universe within its memory limit, and steady when it has none to speak of.

use num_bigint::BigUint;

use super::Universe;
use crate::geometry::Rect;

/// The share of the limit that is kept from the store, for the collector's marks and the like.
pub(super) const RESERVE: usize = 8;

/// What counting or saving may need for each distinct square of the pattern.
const BYTES_TO_SAVE_A_SQUARE: usize = 160;
/// A leaf is up to 21 lines of a macrocell file, each with its entry in a table.
const BYTES_TO_SAVE_A_LEAF: usize = 1200;

/// After this many short runs, most of what the first ones remembered is of no more use.
const RUNS_BETWEEN_COLLECTIONS: u32 = 32;
const NEVER_WORTH_COLLECTING: usize = 48 << 20;

#[derive(Default)]
pub(super) struct Housekeeping {
    runs: u32,
    /// The size of the store at which to look for garbage next.
    threshold: usize,
}

impl Universe {
    /// Collects between runs, so that a long series of them does not fill the limit with the past.
    pub(super) fn tidy(&mut self) {
        let (store, root) = (&mut self.pattern.store, &mut self.pattern.tree.root);
        let Housekeeping { runs, threshold } = &mut self.housekeeping;
        *runs = runs.saturating_add(1);
        if *runs >= RUNS_BETWEEN_COLLECTIONS
            && store.content_bytes() > NEVER_WORTH_COLLECTING.max(*threshold)
        {
            // Room for the pattern, and for the work of the last several runs.
            let per_run = store.content_bytes().saturating_sub(*threshold / 2) / *runs as usize;
            let pattern = store.reach(*root).len() * BYTES_TO_SAVE_A_SQUARE;
            let budget = (NEVER_WORTH_COLLECTING / 2).max(pattern + 8 * per_run);
            store.collect(&mut [root], &[], budget);
            (*runs, *threshold) = (0, 2 * store.content_bytes());
            self.finite = Default::default();
        }
    }

    /// Drops remembered results if their memory is needed to count, draw or save the pattern within
    /// the [limit](super::Settings::memory_limit). Call it before those, when the limit is strict.
    pub fn make_room(&mut self) {
        let (store, tree) = (&mut self.pattern.store, &mut self.pattern.tree);
        let spare = store.budget().available().saturating_sub(self.tally.bytes());
        let fits = |(leaves, nodes): (usize, usize)| {
            leaves.saturating_mul(BYTES_TO_SAVE_A_LEAF)
                <= spare.saturating_sub(nodes * BYTES_TO_SAVE_A_SQUARE)
        };
        if !fits((store.len(), 0)) && !fits(tree.count_squares(store)) {
            store.keep_only(&mut [&mut tree.root]);
            self.tally = Default::default();
            self.finite = Default::default();
        }
    }

    /// The population and the bounding box.
    ///
    /// Unlike the pattern's own methods, this remembers what it finds for each square, so measuring
    /// again a little later costs only the squares that are new.
    pub fn measure(&mut self) -> (BigUint, Option<Rect>) {
        let store = &self.pattern.store;
        if self.tally.bytes() > store.limit() / RESERVE / 2 {
            self.tally.clear();
        }
        self.tally.measure(store, &self.pattern.tree)
    }
}
