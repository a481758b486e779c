//! The directions in which everything in a square may be flying.
//!
//! A direction holds if, away from the square's rim, generation 4 is generation 0 moved that way.
//! The insides of a square's nine windows cover its own, so it has the directions that they share.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use crate::engine::hashlife::solver::{BASE_LEVEL, Solver, Stop};
use crate::error::Result;
use crate::kernel::{Drift, Kernel, Stack, prefetch, set_bits};
use crate::limits::Reservation;
use crate::store::{Id, Store, ensure_stack};

/// The most squares whose directions are found together.
const BATCH: usize = 128;

/// A set of directions. Axis n has bit 2n for the first layer's way, and 2n + 1 for the second's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Directions(pub u8);

impl Directions {
    const FIRST_LAYER: u8 = 0x55;

    pub(super) fn of_block(kernel: Kernel, stack: &mut Stack, store: &Store, block: Id) -> Self {
        let (blocks, mut found) = (&[store.children(block).map(|leaf| store.leaf(leaf))], [0]);
        kernel.run(Drift { stack, blocks, directions: &mut found });
        Self(found[0])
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
pub struct DirectionTable {
    pub(super) kernel: Kernel,
    /// The directions that are ruled out, and [`Self::KNOWN`].
    found: Vec<AtomicU16>,
    epoch: u64,
    memory: Option<Reservation>,
}

impl DirectionTable {
    const KNOWN: u16 = 0x100;

    pub fn new(kernel: Kernel) -> Self {
        Self { kernel, found: Vec::new(), epoch: 0, memory: None }
    }

    /// Frees the table.
    pub fn clear(&mut self) {
        *self = Self::new(self.kernel);
    }

    /// Gets ready for every node that `store` can hold before it next grows or is collected.
    pub fn cover(&mut self, store: &Store) -> Result<()> {
        if self.epoch != store.epoch() {
            self.clear();
            self.epoch = store.epoch();
        }
        let more = store.node_capacity().saturating_sub(self.found.len());
        let memory = self.memory.get_or_insert_with(|| store.budget().charge(0));
        memory.grow(&mut self.found, more)?;
        self.found.resize_with(self.found.len() + more, AtomicU16::default);
        self.set(Id::EMPTY, Directions(u8::MAX));
        Ok(())
    }

    fn is_known(&self, square: Id) -> bool {
        self.found[square.index() as usize].load(Relaxed) != 0
    }

    /// Every direction, until the square has been through [`Self::find`].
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

impl DirectionTable {
    /// Finds the directions of `squares`, which are of `level`.
    pub(super) fn find(
        &self,
        solver: &mut Solver<'_>,
        level: u32,
        squares: &[Id],
    ) -> Result<(), Stop> {
        let mut unknown = solver.ids.take_empty();
        for square in squares {
            prefetch(self.found.as_ptr().wrapping_add(square.index() as usize));
        }
        // Known or not is a coin toss, so the unknown are listed without a branch.
        for squares in squares.chunks(64) {
            let bits =
                squares.iter().rfold(0, |bits, &it| 2 * bits + u64::from(!self.is_known(it)));
            unknown.extend(set_bits(bits).map(|at| squares[at]));
        }
        unknown.sort_unstable();
        unknown.dedup();
        for batch in unknown.chunks(BATCH) {
            solver.poll()?;
            if level == BASE_LEVEL {
                solver.load_blocks(batch);
                let (stack, blocks, directions) =
                    (&mut solver.stack, &solver.blocks, &mut [0; BATCH]);
                self.kernel.run(Drift { stack, blocks, directions });
                for (&block, &found) in batch.iter().zip(&*directions) {
                    self.set(block, Directions(found));
                }
            } else {
                ensure_stack(|| self.combine(solver, level, batch))?;
            }
        }
        solver.ids.put(unknown);
        Ok(())
    }

    fn combine(&self, solver: &mut Solver<'_>, level: u32, squares: &[Id]) -> Result<(), Stop> {
        let store = solver.store;
        let (mut parts, mut undecided) = (solver.ids.take_empty(), solver.ids.take_empty());
        undecided.extend_from_slice(squares);
        // Most squares fail on what is known of their children already, and most others once that
        // is complete, before any window has to be made.
        for children_are_known in [false, true] {
            if children_are_known {
                parts.extend(undecided.iter().flat_map(|&square| store.children(square)));
                self.find(solver, level - 1, &parts)?;
            }
            undecided.retain(|&square| {
                let shared = self.shared_by(&store.children(square));
                if shared.is_empty() {
                    self.set(square, shared);
                }
                !shared.is_empty()
            });
        }
        parts.clear();
        solver.nine_windows(&undecided, &mut parts)?;
        self.find(solver, level - 1, &parts)?;
        for (&square, windows) in undecided.iter().zip(parts.chunks(9)) {
            self.set(square, self.shared_by(windows));
        }
        solver.ids.put(undecided);
        solver.ids.put(parts);
        Ok(())
    }
}
