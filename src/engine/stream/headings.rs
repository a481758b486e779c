//! The directions in which everything in a square may be flying.
//!
//! A direction holds if, away from the square's rim, generation 4 is generation 0 moved that way.
//! The insides of a square's nine windows cover its own, so it has the directions that they share.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::engine::solver::{BASE_LEVEL, Solver, Stop};
use crate::kernel::{Drift, Kernel};
use crate::store::{Id, Store, ensure_stack};

/// A set of directions. Axis n has bit 2n for the first layer's way, and 2n + 1 for the second's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Directions(pub u8);

impl Directions {
    const FIRST_LAYER: u8 = 0x55;

    pub(super) fn of_block(kernel: Kernel, store: &Store, block: Id) -> Self {
        Self(kernel.run(Drift(store.children(block).map(|leaf| store.leaf(leaf)))))
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn suit_second_layer(self) -> bool {
        self.0 & !Self::FIRST_LAYER != 0
    }

    /// Bit 2n is set if these and `other` include opposite ways along axis n.
    pub(super) fn opposed_axes(self, other: Self) -> u8 {
        (self.0 & other.0 >> 1 | self.0 >> 1 & other.0) & Self::FIRST_LAYER
    }
}

/// The directions found so far, by node. Plain Hashlife never pays for this table.
pub(in crate::engine) struct Headings {
    pub(super) kernel: Kernel,
    /// The directions that are ruled out, and [`Self::KNOWN`].
    found: Vec<AtomicU16>,
    epoch: u64,
}

impl Headings {
    const KNOWN: u16 = 0x100;

    pub(in crate::engine) fn new(kernel: Kernel) -> Self {
        Self { kernel, found: Vec::new(), epoch: 0 }
    }

    /// Gets ready for every node that `store` can hold before it next grows or is collected.
    pub(in crate::engine) fn cover(&mut self, store: &Store) {
        if std::mem::replace(&mut self.epoch, store.epoch()) != store.epoch() {
            self.found.clear();
        }
        self.found.reserve_exact(store.node_capacity().saturating_sub(self.found.len()));
        self.found.resize_with(store.node_capacity(), AtomicU16::default);
        self.set(Id::EMPTY, Directions(u8::MAX));
    }

    fn is_known(&self, square: Id) -> bool {
        self.found[square.index() as usize].load(Relaxed) != 0
    }

    /// Every direction, until the square has been through [`Solver::find_headings`].
    pub(super) fn of(&self, square: Id) -> Directions {
        Directions(!self.found[square.index() as usize].load(Relaxed) as u8)
    }

    fn shared_by(&self, squares: &[Id]) -> Directions {
        Directions(squares.iter().fold(u8::MAX, |shared, &square| shared & self.of(square).0))
    }

    fn set(&self, square: Id, directions: Directions) {
        self.found[square.index() as usize].store(Self::KNOWN | u16::from(!directions.0), Relaxed);
    }
}

impl Solver<'_> {
    pub(super) fn find_headings(&mut self, level: u32, squares: &[Id]) -> Result<(), Stop> {
        let headings = self.attempt.headings;
        let mut unknown = self.ids.take();
        unknown.extend(squares.iter().filter(|&&square| !headings.is_known(square)));
        if level > BASE_LEVEL {
            unknown.sort_unstable();
            unknown.dedup();
        }
        for batch in unknown.chunks(128) {
            self.poll()?;
            if level == BASE_LEVEL {
                for &block in batch.iter().filter(|&&block| !headings.is_known(block)) {
                    headings.set(block, Directions::of_block(headings.kernel, self.store, block));
                }
            } else {
                ensure_stack(|| self.combine_headings(level, batch))?;
            }
        }
        self.ids.put(unknown);
        Ok(())
    }

    fn combine_headings(&mut self, level: u32, squares: &[Id]) -> Result<(), Stop> {
        let (headings, store) = (self.attempt.headings, self.store);
        let (mut parts, mut hopeful) = (self.ids.take(), self.ids.take());
        hopeful.extend_from_slice(squares);
        // Most squares fail on what is known of their children already, and most others once that
        // is complete, before any window has to be made.
        for children_are_known in [false, true] {
            if children_are_known {
                parts.extend(hopeful.iter().flat_map(|&square| store.children(square)));
                self.find_headings(level - 1, &parts)?;
            }
            hopeful.retain(|&square| {
                let shared = headings.shared_by(&store.children(square));
                if shared.is_empty() {
                    headings.set(square, shared);
                }
                !shared.is_empty()
            });
        }
        parts.clear();
        self.nine_windows(&hopeful, &mut parts)?;
        self.find_headings(level - 1, &parts)?;
        for (&square, windows) in hopeful.iter().zip(parts.chunks(9)) {
            headings.set(square, headings.shared_by(windows));
        }
        self.ids.put(hopeful);
        self.ids.put(parts);
        Ok(())
    }
}
