//! A rule of many states as a decision diagram, which Golly calls a rule tree.
//!
//! A table of all n^9 neighbourhoods is out of reach. Instead the cells are asked for their states
//! one after another, and each answer leads to a node of the next level. Equal nodes are stored
//! once, so the size follows what the rule has to tell apart, and not the number of states.

use std::hash::Hash;

use ahash::AHashMap;

use crate::{Limits, Reservation, Result};

// The places of the nine cells, in reading order.
pub(super) const NW: usize = 0;
pub(super) const N: usize = 1;
pub(super) const NE: usize = 2;
pub(super) const W: usize = 3;
pub(crate) const C: usize = 4;
pub(super) const E: usize = 5;
pub(super) const SW: usize = 6;
pub(super) const S: usize = 7;
pub(super) const SE: usize = 8;

/// The bit of a place in a two-state neighbourhood.
pub(super) const fn bit_of(place: usize) -> u16 {
    256 >> place
}

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct RuleTree {
    pub states: usize,
    /// The first has one node, the root.
    pub levels: Vec<Level>,
}

/// The nodes that ask about one cell.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Level {
    pub place: usize,
    /// For each node and each state of the cell: a node of the next level, or at last the new state.
    pub entries: Vec<u32>,
}

impl RuleTree {
    /// What the middle one of `cells` becomes. Each must be a state of the rule.
    pub fn next(&self, cells: [u8; 9]) -> u8 {
        let follow = |node: u32, level: &Level| {
            level.entries[node as usize * self.states + usize::from(cells[level.place])]
        };
        self.levels.iter().fold(0, follow) as u8
    }

    /// Whether a cell in state `centre` stays so among any neighbours that are `quiet`.
    pub fn keeps(&self, centre: usize, quiet: &[usize]) -> bool {
        let descend = |nodes: Vec<u32>, level: &Level| {
            let states = if level.place == C { &[centre][..] } else { quiet };
            let child = |node: u32, state| level.entries[node as usize * self.states + state];
            let children = |&node: &u32| states.iter().map(move |&state| child(node, state));
            let mut below: Vec<_> = nodes.iter().flat_map(children).collect();
            below.sort_unstable();
            below.dedup();
            below
        };
        self.levels.iter().fold(vec![0], descend) == [centre as u32]
    }

    /// The rule that starts from `summary(centre)`, lets `add` take in the place and the state of
    /// each of `neighbours`, and gives the `outcome`. The less a summary holds, the quicker this is.
    pub(super) fn from_fold<T: Copy + Hash + Eq>(
        limits: &Limits,
        states: usize,
        neighbours: &[usize],
        summary: impl Fn(u8) -> T,
        add: impl Fn(T, usize, u8) -> T,
        outcome: impl Fn(T) -> u8,
    ) -> Result<Self> {
        let builder = RuleTreeBuilder::new(states, &[&[C], neighbours].concat());
        let memory = limits.reserve(0)?;
        let mut fold = Fold { builder, known: AHashMap::new(), add, outcome, memory };
        let mut root = Vec::new();
        for centre in 0..states {
            // A summary holds the centre, so none is met again under another.
            fold.known.clear();
            root.push(fold.node(1, summary(centre as u8))?);
        }
        fold.builder.add(0, &root);
        Ok(fold.builder.tree)
    }
}

struct Fold<T, Add, Outcome> {
    builder: RuleTreeBuilder,
    known: AHashMap<(usize, T), u32>,
    add: Add,
    outcome: Outcome,
    memory: Reservation,
}

impl<T: Copy + Hash + Eq, Add: Fn(T, usize, u8) -> T, Outcome: Fn(T) -> u8> Fold<T, Add, Outcome> {
    fn node(&mut self, depth: usize, summary: T) -> Result<u32> {
        let RuleTree { states, ref levels } = self.builder.tree;
        let Some(&Level { place, .. }) = levels.get(depth) else {
            return Ok((self.outcome)(summary).into());
        };
        if let Some(&node) = self.known.get(&(depth, summary)) {
            return Ok(node);
        }
        let mut children = Vec::with_capacity(states);
        for state in 0..states {
            children.push(self.node(depth + 1, (self.add)(summary, place, state as u8))?);
        }
        let node = self.builder.add(depth, &children);
        // While a table grows, it is held three times over.
        let entries = self.known.capacity().max(3 * self.known.len());
        self.memory.resize(self.builder.bytes + entries * size_of::<((usize, T), u32)>())?;
        self.known.insert((depth, summary), node);
        Ok(node)
    }
}

/// Takes nodes from the bottom up, and stores equal ones once.
pub(super) struct RuleTreeBuilder {
    pub tree: RuleTree,
    known: Vec<AHashMap<Box<[u32]>, u32>>,
    /// The memory that the nodes take.
    pub bytes: usize,
}

impl RuleTreeBuilder {
    /// `places` are the cells in the order in which they are asked.
    pub fn new(states: usize, places: &[usize]) -> Self {
        let levels = places.iter().map(|&place| Level { place, entries: Vec::new() }).collect();
        let known = vec![AHashMap::new(); places.len()];
        Self { tree: RuleTree { states, levels }, known, bytes: 0 }
    }

    /// The number, within its level, of the node with these children.
    pub fn add(&mut self, depth: usize, children: &[u32]) -> u32 {
        let known = &mut self.known[depth];
        known.get(children).copied().unwrap_or_else(|| {
            self.tree.levels[depth].entries.extend_from_slice(children);
            self.bytes += 3 * size_of_val(children) + 64;
            let node = known.len() as u32;
            known.insert(children.into(), node);
            node
        })
    }
}
