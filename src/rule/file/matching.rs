//! From transitions to a rule tree, by the subset construction.
//!
//! After some cells have been asked, what is left of a transition is a *demand* on the others. A
//! node of the tree is the list of demands that are still open, in order of priority, and the next
//! cell's state strikes some off and shortens the rest. Equal lists are one node. Under `permute`
//! a demand has several ways to go on, one for each of its sets, so no order is ever spelled out.

use ahash::AHashMap;

use super::table::Compiler;
use super::{Fault, Result};
use crate::rule::tree::{RuleTree, RuleTreeBuilder};
use crate::{Limits, Reservation};

/// The tree is given up past this many steps, which take about a tenth of a second...
const MIN_WORK: usize = 1 << 22;
/// ...and this many more for each transition that a list would hold, as a long list is slow...
const WORK_FOR_A_TRANSITION: usize = 256;
/// ...up to a second or two.
const MAX_WORK: usize = 1 << 26;
/// The work of one lookup in a hash table.
const LOOKUP: usize = 8;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct StateSet([u64; 4]);

impl StateSet {
    pub fn of(states: &[u8]) -> Self {
        let mut set = Self::default();
        states.iter().for_each(|&state| set.0[usize::from(state / 64)] |= 1 << (state % 64));
        set
    }

    pub fn first(self) -> u8 {
        self.states().next().unwrap_or(0) as u8
    }

    fn and(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }

    fn without(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    pub fn states(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().enumerate().flat_map(|(word, bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            rests
                .take_while(|&rest| rest != 0)
                .map(move |rest| 64 * word + rest.trailing_zeros() as usize)
        })
    }
}

/// The ways to meet a demand: the next cell is in a set, and the others meet a shorter demand.
type Ways = Box<[(StateSet, u32)]>;

struct Demand {
    ways: Ways,
    /// Whether any cells at all meet it.
    is_sure: bool,
    /// The last list that it was seen in.
    seen_in: usize,
}

/// An output, and the number of its demand.
type Candidate = (u8, u32);

pub(super) struct Matcher<'a> {
    all_states: StateSet,
    /// The first asks nothing.
    demands: Vec<Demand>,
    by_ways: AHashMap<Ways, u32>,
    by_sorted_sets: AHashMap<Box<[StateSet]>, u32>,
    transitions: Vec<Candidate>,
    nodes: AHashMap<Box<[Candidate]>, u32>,
    builder: RuleTreeBuilder,
    lists: usize,
    work: usize,
    allowance: usize,
    bytes: usize,
    memory: Reservation,
    limits: &'a Limits,
}

impl Compiler for Matcher<'_> {
    fn spend(&mut self, work: usize, bytes: usize) -> Result<()> {
        let before = (self.work >> 16, self.bytes >> 16);
        (self.work, self.bytes) = (self.work + work, self.bytes + bytes);
        if before == (self.work >> 16, self.bytes >> 16) {
            return Ok(());
        }
        if self.work > self.allowance.min(MAX_WORK) {
            return Err(Fault::TreeTooLarge);
        }
        self.memory.resize(self.bytes + self.builder.bytes)?;
        Ok(self.limits.check()?)
    }

    fn add(&mut self, centre: StateSet, ring: &[StateSet], output: u8) -> Result<()> {
        let ring = ring.iter().try_rfold(0, |rest, &set| self.demand(&[(set, rest)]))?;
        self.allowance += WORK_FOR_A_TRANSITION;
        self.push(centre, ring, output)
    }

    fn add_in_any_order(&mut self, centre: StateSet, ring: &[StateSet], output: u8) -> Result<()> {
        let mut ring = ring.to_vec();
        ring.sort_unstable();
        let orders = |count: usize| (1..=count).product::<usize>();
        let alike: usize = ring.chunk_by(|a, b| a == b).map(|sets| orders(sets.len())).product();
        self.allowance =
            MAX_WORK.min(self.allowance + orders(ring.len()) / alike * WORK_FOR_A_TRANSITION);
        let ring = self.unordered_demand(&ring)?;
        self.push(centre, ring, output)
    }
}

impl<'a> Matcher<'a> {
    /// `places` are the cells of a transition, of which the first is the centre.
    pub fn new(states: usize, places: &[usize], limits: &'a Limits) -> Result<Self> {
        Ok(Self {
            all_states: StateSet::of(&(0..=u8::MAX).take(states).collect::<Vec<_>>()),
            demands: vec![Demand { ways: [].into(), is_sure: true, seen_in: 0 }],
            by_ways: AHashMap::new(),
            by_sorted_sets: AHashMap::from([([].into(), 0)]),
            transitions: Vec::new(),
            nodes: AHashMap::new(),
            builder: RuleTreeBuilder::new(states, places),
            lists: 0,
            work: 0,
            allowance: MIN_WORK,
            bytes: 0,
            memory: limits.reserve(0)?,
            limits,
        })
    }

    fn push(&mut self, centre: StateSet, ring: u32, output: u8) -> Result<()> {
        let whole = self.demand(&[(centre, ring)])?;
        self.transitions.push((output, whole));
        self.spend(0, 4 * size_of::<Candidate>())
    }

    fn unordered_demand(&mut self, sets: &[StateSet]) -> Result<u32> {
        self.spend(LOOKUP * sets.len(), 0)?;
        if let Some(&demand) = self.by_sorted_sets.get(sets) {
            return Ok(demand);
        }
        let mut ways = Vec::new();
        for at in (0..sets.len()).filter(|&at| at == 0 || sets[at] != sets[at - 1]) {
            ways.push((sets[at], self.unordered_demand(&[&sets[..at], &sets[at + 1..]].concat())?));
        }
        let demand = self.demand(&ways)?;
        self.by_sorted_sets.insert(sets.into(), demand);
        self.spend(0, size_of_val(sets) + 80).map(|()| demand)
    }

    fn demand(&mut self, ways: &[(StateSet, u32)]) -> Result<u32> {
        if let Some(&demand) = self.by_ways.get(ways) {
            return self.spend(LOOKUP, 0).map(|()| demand);
        }
        let is_sure = |&(set, rest): &(StateSet, u32)| {
            set == self.all_states && self.demands[rest as usize].is_sure
        };
        let (demand, is_sure) = (self.demands.len() as u32, ways.iter().any(is_sure));
        self.demands.push(Demand { ways: ways.into(), is_sure, seen_in: 0 });
        self.by_ways.insert(ways.into(), demand);
        self.spend(8 * LOOKUP, 2 * size_of_val(ways) + 160).map(|()| demand)
    }

    pub fn finish(mut self) -> Result<RuleTree> {
        // If nothing else matches, a cell keeps its state.
        let anything = vec![self.all_states; self.builder.tree.levels.len() - 1];
        for state in self.all_states.states().map(|state| state as u8) {
            self.add(StateSet::of(&[state]), &anything, state)?;
        }
        let transitions = std::mem::take(&mut self.transitions);
        self.node(0, transitions)?;
        Ok(self.builder.tree)
    }

    fn node(&mut self, depth: usize, mut candidates: Vec<Candidate>) -> Result<u32> {
        if depth == self.builder.tree.levels.len() {
            return Ok(candidates[0].0.into());
        }
        self.simplify(&mut candidates);
        if let Some(&node) = self.nodes.get(&candidates[..]) {
            return Ok(node);
        }
        let mut children = vec![0; self.builder.tree.states];
        for (class, open) in self.split(&candidates)? {
            let held = open.capacity() * size_of::<Candidate>();
            let child = self.node(depth + 1, open)?;
            class.states().for_each(|state| children[state] = child);
            self.bytes -= held;
        }
        let node = self.builder.add(depth, &children);
        self.spend(children.len(), size_of_val(&candidates[..]) + 80)?;
        self.nodes.insert(candidates.into(), node);
        Ok(node)
    }

    /// Drops the candidates that can make no difference, and sorts those whose order makes none.
    fn simplify(&mut self, candidates: &mut Vec<Candidate>) {
        let is_sure = |&(_, demand): &Candidate| self.demands[demand as usize].is_sure;
        if let Some(last) = candidates.iter().position(is_sure) {
            let sure = candidates[last];
            let others = candidates[..last].iter().rposition(|&(output, _)| output != sure.0);
            candidates.truncate(others.map_or(0, |other| other + 1));
            candidates.push(sure);
        }
        self.lists += 1;
        candidates.retain(|&(_, demand)| {
            std::mem::replace(&mut self.demands[demand as usize].seen_in, self.lists) != self.lists
        });
        candidates.chunk_by_mut(|a, b| a.0 == b.0).for_each(<[_]>::sort_unstable);
    }

    /// The classes of states that the next cell need not tell apart, each with what it leaves open.
    /// The lists count as memory in use.
    fn split(&mut self, candidates: &[Candidate]) -> Result<Vec<(StateSet, Vec<Candidate>)>> {
        let ways = |&(_, demand): &Candidate| self.demands[demand as usize].ways.iter();
        let mut sets: Vec<_> = candidates.iter().flat_map(ways).map(|way| way.0).collect();
        let count = sets.len();
        sets.sort_unstable();
        sets.dedup();
        let mut classes = vec![self.all_states];
        for &set in &sets {
            let parts = classes.iter().flat_map(|class| [class.and(set), class.without(set)]);
            classes = parts.filter(|part| *part != StateSet::default()).collect();
            self.spend(classes.len(), 0)?;
        }
        self.spend(count * LOOKUP / 2, 0)?;
        // In this order, tables that mean the same number their nodes alike.
        classes.sort_unstable_by_key(|class| class.first());

        let firsts = StateSet::of(&classes.iter().map(|class| class.first()).collect::<Vec<_>>());
        let mut open = vec![Vec::new(); self.builder.tree.states];
        for &(output, demand) in candidates {
            let mut added = 0;
            for &(set, rest) in &self.demands[demand as usize].ways {
                for state in set.and(firsts).states() {
                    let list: &mut Vec<_> = &mut open[state];
                    let before = list.capacity();
                    list.push((output, rest));
                    added += list.capacity() - before;
                }
            }
            self.spend(added, added * size_of::<Candidate>())?;
        }
        let with_list =
            |class: StateSet| (class, std::mem::take(&mut open[usize::from(class.first())]));
        Ok(classes.into_iter().map(with_list).collect())
    }
}
