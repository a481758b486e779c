//! Sharing the memory budget among the three tables.
//!
//! A table's arena takes no memory until it is written. So the store pays the budget for its whole
//! indexes, but for its arenas only as far as they may be filled, and a table is full when it gets
//! there. A pattern thus pays a little at a time, and leaves the rest of the budget to others. A
//! jump pays for all the room at once, as a full table makes it unwind.

use rayon::ThreadPool;

use super::leaves::either;
use super::pages::{RESIZING_COPIES, release_free_heap};
use super::table::{SMALLEST_CAPACITY, Table};
use super::{Id, MemoKey, Quad, Slot, Store};
use crate::error::{Error, Result};
use crate::leaf::with_leaf;
use crate::limits::{Budget, Limits};

/// A number of entries for each table: leaves, nodes, memo.
type Sizes = [usize; 3];

pub(super) const NODE_BYTES: usize = Table::<Quad, Slot>::ENTRY_BYTES;

impl Store {
    pub(crate) fn ceiling(&self) -> usize {
        self.ceiling
    }

    pub(super) fn leaf_bytes(&self) -> usize {
        with_leaf!(self.kind(), L => Table::<L, ()>::ENTRY_BYTES)
    }

    /// The memory of tables with these capacities, when they are filled this far, and of their stamps.
    fn footprint(&self, capacities: Sizes, filled: Sizes) -> usize {
        // A copy writes to every page, and the tables are copied one at a time.
        let filled = if RESIZING_COPIES { capacities } else { filled };
        let tables = [
            with_leaf!(self.kind(), L => Table::<L, ()>::footprint(capacities[0], filled[0])),
            Table::<Quad, Slot>::footprint(capacities[1], filled[1]),
            Table::<MemoKey, Slot>::footprint(capacities[2], filled[2]),
        ];
        let copy = tables.into_iter().max().filter(|_| RESIZING_COPIES).unwrap_or(0);
        tables.iter().sum::<usize>() + copy + capacities[1] + capacities[2]
    }

    fn full_footprint(&self, capacities: Sizes) -> usize {
        self.footprint(capacities, capacities)
    }

    pub(crate) fn budget(&self) -> &Budget {
        self.reservation.budget()
    }

    /// The budget and the interrupt, for side tables and for other stores of the same work.
    pub(crate) fn limits(&self) -> Limits {
        Limits { budget: self.budget().clone(), interrupt: self.interrupt.clone() }
    }

    /// Counts the store against `budget` from now on, even if it is too large for it.
    pub(crate) fn set_budget(&mut self, budget: &Budget) {
        let bytes = self.reservation.bytes();
        self.reservation.set(0);
        (self.reservation, self.ceiling) = (budget.charge(bytes), usize::MAX);
    }

    /// The most that the tables could take just now.
    pub(crate) fn limit(&self) -> usize {
        self.reservation.bytes().saturating_add(self.budget().available()).min(self.ceiling)
    }

    /// Keeps the tables from growing past `bytes`, whatever the budget has.
    pub(crate) fn set_ceiling(&mut self, bytes: usize) {
        (self.ceiling, self.refused) = (bytes, false);
    }

    /// The memory in use.
    pub(crate) fn bytes(&self) -> usize {
        either!(&self.leaves, table => table.bytes()) + self.nodes.bytes() + self.memo.bytes()
    }

    pub(crate) fn peak_bytes(&self) -> usize {
        self.peak_bytes.max(self.bytes())
    }

    /// The memory that the entries would need in tables with no room to spare.
    pub(crate) fn content_bytes(&self) -> usize {
        let [leaves, nodes, memo] = self.lens();
        self.bytes_for(leaves, nodes + memo)
    }

    pub(crate) fn bytes_for(&self, leaves: usize, nodes: usize) -> usize {
        leaves * self.leaf_bytes() + nodes * NODE_BYTES
    }

    /// Whether there are many leaves, and far fewer nodes, as in a soup.
    pub(crate) fn is_mostly_leaves(&self) -> bool {
        self.leaves.len() > 64.max(2 * self.nodes.len())
    }

    /// Whether so little room is left that work would go mostly into collecting.
    pub(crate) fn is_crowded(&self) -> bool {
        self.content_bytes() > self.limit() / 8 * 7
    }

    /// Whether any table has grown, so that a collection could give memory back.
    pub(crate) fn can_shrink(&self) -> bool {
        self.capacities() != [SMALLEST_CAPACITY; 3]
    }

    /// Every node's index is below this, until the store next grows.
    pub(crate) fn node_capacity(&self) -> usize {
        self.nodes.capacity()
    }

    pub(super) fn lens(&self) -> Sizes {
        [self.leaves.len(), self.nodes.len(), self.memo.len()]
    }

    pub(super) fn capacities(&self) -> Sizes {
        [
            either!(&self.leaves, table => table.capacity()),
            self.nodes.capacity(),
            self.memo.capacity(),
        ]
    }

    /// Makes room for some more entries, or fails if the limit leaves too little.
    #[cold]
    pub(crate) fn grow(&mut self) -> Result<()> {
        self.grow_on(None)
    }

    /// [`Self::grow`], with threads to rebuild the indexes on.
    pub(crate) fn grow_on(&mut self, pool: Option<&ThreadPool>) -> Result<()> {
        self.interrupt.check()?;
        let (lens, capacities) = (self.lens(), self.capacities());
        let wanted = lens.map(|len| len + len / 16 + SMALLEST_CAPACITY);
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
        if sizes == capacities || self.full_footprint(sizes) > self.limit() {
            // Sharing out rebuilds every index, so most of the room that it gives must be used first.
            let has_room = |table: usize| lens[table] < capacities[table] - capacities[table] / 64;
            if (0..3).all(has_room) && self.cost(wanted) <= self.limit() {
                sizes = capacities;
            } else {
                sizes = self.share_out(lens);
                if (0..3).any(|table| sizes[table] <= lens[table] + lens[table] / 16) {
                    return Err(self.out_of_memory());
                }
            }
        }
        match self.resize(sizes, false, pool) {
            Ok(()) => self.pay_for(wanted),
            // A refusal lowers the limit, which may still leave room for a shorter stride.
            Err(_) if self.limit() > self.full_footprint(capacities) => self.grow_on(pool),
            refusal => refusal,
        }
    }

    /// Pays for all the room in the tables, making them smaller if the limit asks for that.
    pub(crate) fn open(&mut self) {
        if self.full_footprint(self.capacities()) > self.limit() {
            // Shrinking needs no memory to speak of, and a refusal leaves the tables valid.
            let _ = self.resize(self.share_out(self.lens()), false, None);
        }
        // If that is refused the tables are full at once, and the caller goes on from there.
        let _ = self.pay_for(self.capacities());
        if self.full_footprint(self.capacities()) > self.limit() / 4 {
            self.track_recency();
        }
    }

    /// Records from now on when each result is used. That costs a little, so it waits until a
    /// collection is in sight.
    pub(super) fn track_recency(&mut self) {
        self.recency[0].cover(self.nodes.capacity());
        self.recency[1].cover(self.memo.capacity());
    }

    /// Returns to the budget the room that has not been used.
    pub(crate) fn close(&mut self) {
        self.set_usable(self.lens());
    }

    /// Like [`Self::close`]; but if the budget is tight, the tables also give up their spare room,
    /// which holds index and parts of huge pages.
    pub(crate) fn finish(&mut self) {
        self.close();
        if self.budget().is_half_used() {
            // A refusal leaves the tables as large as they were, and valid.
            let _ = self.resize(self.lens(), false, None);
        }
    }

    /// The bytes to reserve if the tables may be filled this far.
    fn cost(&self, usable: Sizes) -> usize {
        let touched = [
            either!(&self.leaves, table => table.touched()),
            self.nodes.touched(),
            self.memo.touched(),
        ];
        self.footprint(
            self.capacities(),
            std::array::from_fn(|table| usable[table].max(touched[table])),
        )
    }

    fn pay_for(&mut self, usable: Sizes) -> Result<()> {
        let (before, after) = (self.reservation.bytes(), self.cost(usable));
        self.reservation.resize(after).map_err(|_| self.out_of_memory())?;
        if after >> 20 > before.max(self.most_paid) >> 20 && self.budget().is_half_used() {
            release_free_heap();
        }
        self.most_paid = self.most_paid.max(after);
        self.set_usable(usable);
        Ok(())
    }

    fn set_usable(&mut self, usable: Sizes) {
        either!(&mut self.leaves, table => table.set_usable(usable[0]));
        self.nodes.set_usable(usable[1]);
        self.memo.set_usable(usable[2]);
        self.reservation.set(self.cost(usable));
    }

    pub(crate) fn out_of_memory(&self) -> Error {
        if self.refused {
            return Error::OutOfMemory { needed: self.content_bytes() as u64 };
        }
        self.budget().exceeded(0)
    }

    /// The largest capacities within the limit whose free room is in proportion to `demand`.
    pub(super) fn share_out(&self, demand: Sizes) -> Sizes {
        let (lens, limit) = (self.lens(), self.limit());
        let entry_bytes = [self.leaf_bytes(), NODE_BYTES, NODE_BYTES];
        let total: usize = (0..3).map(|table| demand[table] * entry_bytes[table]).sum();
        let with_room = |scale: f64| -> Sizes {
            std::array::from_fn(|table| {
                // Every table gets some room, as demand changes.
                let spare = total / 64 / entry_bytes[table] + SMALLEST_CAPACITY;
                let room = (demand[table] + spare) as f64 * scale;
                lens[table].saturating_add(room as usize).min(Id::MAX_ENTRIES)
            })
        };
        let (mut fits, mut too_large) = (0.0, 4.0);
        for _ in 0..20 {
            let scale = f64::midpoint(fits, too_large);
            *(if self.full_footprint(with_room(scale)) <= limit {
                &mut fits
            } else {
                &mut too_large
            }) = scale;
        }
        with_room(fits)
    }

    /// Gives the tables these capacities, and with `reindex` rebuilds even those that keep theirs.
    /// None of their free room is paid for afterwards.
    pub(super) fn resize(
        &mut self,
        sizes: Sizes,
        reindex: bool,
        pool: Option<&ThreadPool>,
    ) -> Result<()> {
        self.peak_bytes = self.peak_bytes();
        let old = self.capacities();
        self.most_paid = 0;
        let mut tables = [0, 1, 2];
        // Those that shrink go first, so that the total stays within the limit throughout.
        tables.sort_by_key(|&table| sizes[table] > old[table]);
        let mut granted = true;
        for table in tables.into_iter().filter(|&table| reindex || sizes[table] != old[table]) {
            let resized = match table {
                0 => either!(&mut self.leaves, it => it.set_capacity(sizes[0], pool, &self.abort)),
                1 => self.nodes.set_capacity(sizes[1], pool, &self.abort),
                _ => self.memo.set_capacity(sizes[2], pool, &self.abort),
            };
            granted &= resized.is_ok();
        }
        if self.recency[0].is_on() && !self.abort.is_due() {
            self.track_recency();
        }
        self.close();
        if granted {
            return Ok(());
        }
        // The system has shown where the real limit is. Keep well clear of it, so that the rest of
        // the program can still allocate.
        let clear = (self.full_footprint(sizes) / 2).max(self.full_footprint(old) / 8 * 7);
        (self.ceiling, self.refused) = (self.ceiling.min(clear), true);
        Err(self.out_of_memory())
    }
}
