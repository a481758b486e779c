//! From transitions to a [`TransitionList`], in which every arrangement is spelled out.

use super::matching::StateSet;
use super::table::Compiler;
use super::{Fault, Result};
use crate::rule::list::TransitionList;
use crate::{Limits, Reservation};

/// With more transitions than this, one cell would take most of a millisecond.
pub(super) const MAX_TRANSITIONS: usize = 1 << 23;
/// With many states a transition is large, so fewer are taken.
const MAX_BYTES: usize = 1 << 30;

pub(super) struct Lister<'a> {
    pub list: TransitionList,
    /// The memory of the table's variables.
    bytes: usize,
    memory: Reservation,
    limits: &'a Limits,
}

impl<'a> Lister<'a> {
    pub fn new(states: usize, places: &[usize], limits: &'a Limits) -> Result<Self> {
        let list = TransitionList::new(states, places);
        Ok(Self { list, bytes: 0, memory: limits.reserve(0)?, limits })
    }
}

impl Compiler for Lister<'_> {
    fn spend(&mut self, _: usize, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        self.memory.resize(self.bytes + self.list.bytes())?;
        Ok(self.limits.check()?)
    }

    fn add(&mut self, centre: StateSet, ring: &[StateSet], output: u8) -> Result<()> {
        if self.list.len() == MAX_TRANSITIONS || self.list.bytes() > MAX_BYTES {
            let problem = "with its symmetries and repeated variables, it has too many transitions";
            return Err(Fault::Broken(
                None,
                format!("{problem}: the limit is {}", self.list.len()),
            ));
        }
        self.list.push([centre].iter().chain(ring).map(|set| set.states()), output);
        if self.list.len() % 64 == 1 { self.spend(0, 0) } else { Ok(()) }
    }

    fn add_in_any_order(&mut self, centre: StateSet, ring: &[StateSet], output: u8) -> Result<()> {
        let mut ring = ring.to_vec();
        ring.sort_unstable();
        loop {
            self.add(centre, &ring, output)?;
            // The next order in the dictionary, which passes over swaps of equal sets.
            let Some(rise) = ring.windows(2).rposition(|pair| pair[0] < pair[1]) else {
                return Ok(());
            };
            ring[rise + 1..].reverse();
            let larger = rise + 1 + ring[rise + 1..].partition_point(|set| *set <= ring[rise]);
            ring.swap(rise, larger);
        }
    }
}
