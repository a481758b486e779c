//! What surrounds the set-based step: the size of coordinates, B0, and the memory limit.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::sparse;
use crate::apgcode::Cell;
use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::store::Store;
use crate::topology::Surface;
use crate::{Grid, Limits, Pattern, Point, Reservation, Result, Rule};

/// Coordinates of fewer bits stay in a machine word for longer than anyone can step them.
const SMALL_BITS: u64 = 61;

/// How many times as long a cell takes under `rule` as under one of range 1.
pub(crate) fn relative_cost(rule: &Rule) -> u64 {
    u64::from(2 * rule.range() + 1).pow(2) / 9
}

/// A list of live cells that advances one generation at a time.
pub(crate) struct Stepper {
    cells: Cells,
    /// The state of each, unless the rule has only two.
    states: Vec<u8>,
    /// The rule for the next step, and for the one after it.
    rules: [Rule; 2],
    limits: Limits,
    memory: Reservation,
    /// For each cell that is alive or next to one: its entry in a hash table that is at its
    /// emptiest and being copied, and a place in two lists.
    bytes_per_cell: usize,
}

enum Cells {
    Small(Vec<(i64, i64)>, Surface<i64>),
    Big(Vec<(BigInt, BigInt)>, Surface<BigInt>),
}

impl Stepper {
    /// Starts from `pattern` at an even or an odd generation.
    pub fn new(
        pattern: &Pattern,
        rule: &Rule,
        grid: &Grid,
        odd_generation: bool,
        limits: &Limits,
    ) -> Result<Self> {
        rule.check_states(pattern.highest_state())?;
        grid.check_suits(rule)?;
        let bounds = pattern.bounds();
        bounds.iter().try_for_each(|bounds| grid.check_fits(bounds))?;
        let corners = bounds.iter().flat_map(|bounds| [bounds.corner(), bounds.end()]);
        let sides = [grid.width(), grid.height()].into_iter().flatten().map(BigUint::bits);
        let bits = corners.map(|c| c.x.bits().max(c.y.bits())).chain(sides).max().unwrap_or(0);
        let small = grid.surface().small().filter(|_| bits < SMALL_BITS);

        let bytes_per_cell = if small.is_some() { 128 } else { 512 + bits as usize / 2 };
        let busy_cells = match grid.rect() {
            Some(rect) if rule.births_from_nothing() => rect.width * rect.height,
            _ => pattern.population(),
        };
        let bytes = (busy_cells * bytes_per_cell).to_usize().unwrap_or(usize::MAX);
        let memory = limits.reserve(bytes)?;

        let cells = match small.and_then(|surface| Some((pattern.small_cells()?, surface))) {
            Some((cells, surface)) => {
                Cells::Small(cells.into_iter().map(Cell::place).collect(), surface)
            }
            None => {
                Cells::Big(pattern.cells().map(|c| (c.x, c.y)).collect(), grid.surface().clone())
            }
        };
        let rules = [odd_generation, !odd_generation].map(|odd| {
            match grid.is_finite() || !rule.births_from_nothing() {
                true => rule.clone(),
                false => rule.against_background(odd),
            }
        });
        let states = match rule.leaf_kind() {
            LeafKind::Bits => Vec::new(),
            LeafKind::States => pattern.cells_with_states().map(|(_, state)| state).collect(),
        };
        Ok(Self { cells, states, rules, limits: limits.clone(), memory, bytes_per_cell })
    }

    /// Advances one generation, unless the limits stop that.
    pub fn step(&mut self) -> Result<()> {
        let Self { rules: [rule, _], states, limits, memory, bytes_per_cell, .. } = self;
        let check = &mut |cells: usize| {
            memory.resize(memory.bytes().max(cells.saturating_mul(*bytes_per_cell)))?;
            limits.check()
        };
        let has_states = rule.leaf_kind() == LeafKind::States;
        match (&mut self.cells, rule.ranged()) {
            (Cells::Small(live, surface), Some(rule)) => {
                sparse::step_ranged(live, states, rule, surface, check)?
            }
            (Cells::Big(live, surface), Some(rule)) => {
                sparse::step_ranged(live, states, rule, surface, check)?
            }
            (Cells::Small(live, surface), _) if has_states => {
                sparse::step_states(live, states, rule, surface, check)?
            }
            (Cells::Big(live, surface), _) if has_states => {
                sparse::step_states(live, states, rule, surface, check)?
            }
            (Cells::Small(live, surface), _) => *live = sparse::step(live, rule, surface, check)?,
            (Cells::Big(live, surface), _) => *live = sparse::step(live, rule, surface, check)?,
        }
        self.rules.swap(0, 1);
        Ok(())
    }

    /// The live cells, as a tree in `store`.
    pub fn tree(&self, store: &mut Store) -> Result<Tree> {
        match &self.cells {
            Cells::Small(live, _) => Tree::from_small_cells(store, live, &self.states),
            Cells::Big(live, _) => Tree::from_points(
                store,
                &live.iter().cloned().map(Point::from).collect::<Vec<_>>(),
                &self.states,
            ),
        }
    }

    pub fn pattern(&self) -> Result<Pattern> {
        Pattern::build(&self.limits, self.rules[0].leaf_kind(), |store| self.tree(store))
    }
}
