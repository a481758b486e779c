//! A rule of many states as the list of its transitions, for a table whose tree would be too large.
//!
//! Each transition is a bit. For each place and each state, a word says which of 64 transitions
//! allow that state there. So the AND of a word for each cell leaves those that match, and the lowest
//! bit is the first. That is slower than a tree, but its size follows the table's.

use super::tree::C;

#[derive(Clone, PartialEq, Eq)]
pub(crate) struct TransitionList {
    pub states: usize,
    /// The cells that a transition lists. The first is the centre.
    pub places: Vec<usize>,
    /// By group of 64 transitions, then place, then state.
    words: Vec<u64>,
    outputs: Vec<u8>,
    /// For each state of the centre, the groups that have a transition for it.
    groups: Vec<Vec<u32>>,
}

impl TransitionList {
    pub(super) fn new(states: usize, places: &[usize]) -> Self {
        let (words, outputs, groups) = (Vec::new(), Vec::new(), vec![Vec::new(); states]);
        Self { states, places: places.into(), words, outputs, groups }
    }

    pub(super) fn len(&self) -> usize {
        self.outputs.len()
    }

    pub(super) fn bytes(&self) -> usize {
        let listed = self.words.len() / self.places.len() * size_of::<u32>();
        self.words.capacity() * size_of::<u64>() + self.outputs.capacity() + 2 * listed
    }

    /// Adds a transition after all the others. It has the states that each place allows.
    pub(super) fn push(
        &mut self,
        inputs: impl Iterator<Item = impl Iterator<Item = usize>>,
        output: u8,
    ) {
        let (group, bit, size) = (self.len() / 64, self.len() % 64, self.words_in_a_group());
        self.words.resize((group + 1) * size, 0);
        for (at, states) in inputs.enumerate() {
            for state in states {
                let word = &mut self.words[group * size + at * self.states + state];
                if at == 0 && *word == 0 {
                    self.groups[state].push(group as u32);
                }
                *word |= 1 << bit;
            }
        }
        self.outputs.push(output);
    }

    /// What the middle one of `cells` becomes. Each must be a state of the rule.
    #[inline]
    pub fn next(&self, cells: [u8; 9]) -> u8 {
        let first_match = |&group: &u32| {
            let words = &self.words[group as usize * self.words_in_a_group()..];
            let mut matches = u64::MAX;
            for (at, &place) in self.places.iter().enumerate() {
                matches &= words[at * self.states + usize::from(cells[place])];
                if matches == 0 {
                    return None;
                }
            }
            Some(self.outputs[64 * group as usize + matches.trailing_zeros() as usize])
        };
        self.groups[usize::from(cells[C])].iter().find_map(first_match).unwrap_or(cells[C])
    }

    /// Whether no transition could change a cell in state `centre` among neighbours that are `quiet`.
    pub fn keeps(&self, centre: usize, quiet: &[usize]) -> bool {
        self.groups[centre].iter().map(|&group| group as usize).all(|group| {
            let mut places = self.words[group * self.words_in_a_group()..].chunks(self.states);
            let own = places.next().map_or(0, |words| words[centre]);
            let allowing = |words: &[u64]| quiet.iter().fold(0, |any, &state| any | words[state]);
            let around = places.take(self.places.len() - 1);
            let matches = around.fold(own, |matches, words| matches & allowing(words));
            let changes = |bit: usize| usize::from(self.outputs[64 * group + bit]) != centre;
            !(0..64).any(|bit| matches >> bit & 1 == 1 && changes(bit))
        })
    }

    fn words_in_a_group(&self) -> usize {
        self.places.len() * self.states
    }
}
