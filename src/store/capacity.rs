//! Sharing the memory limit among the three tables.
//!
//! The limit bounds what the tables could occupy if they were full, so that nothing needs checking
//! between one growth and the next.

use super::table::{SMALLEST_CAPACITY, Table};
use super::{Id, Leaf, Quad, Slot, Store};
use crate::error::{Error, Result};

/// A number of entries for each table: leaves, nodes, notes.
type Sizes = [usize; 3];

pub(super) const LEAF_BYTES: usize = Table::<Leaf, ()>::ENTRY_BYTES;
pub(super) const NODE_BYTES: usize = Table::<Quad, Slot>::ENTRY_BYTES;

fn footprint([leaves, nodes, notes]: Sizes) -> usize {
    Table::<Leaf, ()>::footprint(leaves)
        + Table::<Quad, Slot>::footprint(nodes)
        + Table::<Quad, Slot>::footprint(notes)
}

impl Store {
    pub(crate) fn limit(&self) -> usize {
        self.limit
    }

    /// Bounds further growth. What is stored already stays until it is collected.
    pub(crate) fn set_limit(&mut self, bytes: usize) {
        self.limit = bytes;
        if footprint(self.capacities()) > bytes {
            // Shrinking needs no memory to speak of, and a refusal leaves the tables valid.
            let _ = self.resize(self.share_out(self.lens()), false);
        }
    }

    /// The memory in use.
    pub(crate) fn bytes(&self) -> usize {
        self.leaves.bytes() + self.nodes.bytes() + self.notes.bytes()
    }

    pub(crate) fn peak_bytes(&self) -> usize {
        self.peak_bytes.max(self.bytes())
    }

    /// The memory that the entries would need in tables with no room to spare.
    pub(crate) fn content_bytes(&self) -> usize {
        let [leaves, nodes, notes] = self.lens();
        leaves * LEAF_BYTES + (nodes + notes) * NODE_BYTES
    }

    /// Whether so little room is left that work would go mostly into collecting.
    pub(crate) fn is_crowded(&self) -> bool {
        self.content_bytes() > self.limit / 8 * 7
    }

    /// Every node's index is below this, until the store next grows.
    pub(crate) fn node_capacity(&self) -> usize {
        self.nodes.capacity()
    }

    pub(super) fn lens(&self) -> Sizes {
        [self.leaves.len(), self.nodes.len(), self.notes.len()]
    }

    pub(super) fn capacities(&self) -> Sizes {
        [self.leaves.capacity(), self.nodes.capacity(), self.notes.capacity()]
    }

    /// Makes room in the tables that are full, or fails if the limit leaves too little.
    #[cold]
    pub(crate) fn grow(&mut self) -> Result<()> {
        let (lens, capacities) = (self.lens(), self.capacities());
        let mut sizes: Sizes = std::array::from_fn(|table| {
            let (len, capacity) = (lens[table], capacities[table]);
            // Each growth rebuilds an index, so small tables take longer strides.
            let stride = if capacity < 1 << 22 { 4 } else { 2 };
            let nearly_full = len >= capacity - capacity / 16;
            if nearly_full {
                capacity.saturating_mul(stride).min(Id::MAX_ENTRIES)
            } else {
                capacity
            }
        });
        if footprint(sizes) > self.limit {
            sizes = self.share_out(lens);
        }
        let worthwhile = (0..3).all(|table| sizes[table] > lens[table] + lens[table] / 16);
        if !worthwhile {
            return Err(self.out_of_memory());
        }
        let outcome = self.resize(sizes, false);
        // A refusal lowers the limit, which may still leave room for a shorter stride.
        if outcome.is_err() && self.limit > footprint(capacities) { self.grow() } else { outcome }
    }

    pub(crate) fn out_of_memory(&self) -> Error {
        let needed =
            footprint(self.lens().map(|len| len + len / 8)).max(self.limit.min(self.bytes()));
        Error::OutOfMemory { needed: needed as u64 }
    }

    /// The largest capacities within the limit whose free room is in proportion to `demand`.
    pub(super) fn share_out(&self, demand: Sizes) -> Sizes {
        let lens = self.lens();
        let total: usize = demand.iter().sum();
        let with_room = |scale: f64| -> Sizes {
            std::array::from_fn(|table| {
                // Every table gets some room, as demand changes.
                let room = (demand[table] + total / 64 + SMALLEST_CAPACITY) as f64 * scale;
                lens[table].saturating_add(room as usize).min(Id::MAX_ENTRIES)
            })
        };
        let (mut fits, mut too_large) = (0.0, 4.0);
        for _ in 0..20 {
            let scale = f64::midpoint(fits, too_large);
            *(if footprint(with_room(scale)) <= self.limit { &mut fits } else { &mut too_large }) =
                scale;
        }
        with_room(fits)
    }

    /// Gives the tables these capacities, and with `reindex` rebuilds even those that keep theirs.
    pub(super) fn resize(&mut self, sizes: Sizes, reindex: bool) -> Result<()> {
        self.peak_bytes = self.peak_bytes();
        let old = self.capacities();
        let mut tables = [0, 1, 2];
        // Those that shrink go first, so that the total stays within the limit throughout.
        tables.sort_by_key(|&table| sizes[table] > old[table]);
        let mut granted = true;
        for table in tables.into_iter().filter(|&table| reindex || sizes[table] != old[table]) {
            let resized = match table {
                0 => self.leaves.set_capacity(sizes[0]),
                1 => self.nodes.set_capacity(sizes[1]),
                _ => self.notes.set_capacity(sizes[2]),
            };
            granted &= resized.is_ok();
        }
        if granted {
            return Ok(());
        }
        // The system has shown where the real limit is. Keep well clear of it, so that the rest of
        // the program can still allocate.
        self.limit = self.limit.min((footprint(sizes) / 2).max(footprint(old) / 8 * 7));
        Err(Error::OutOfMemory { needed: footprint(sizes) as u64 })
    }
}
