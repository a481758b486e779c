//! Rules that add states to a two-state rule, their *base*: Generations, History, Super and
//! Investigator. WireWorld is here too, as it counts neighbours in the same way.
//!
//! Each says what a cell has to know of its neighbours, and what it then becomes. Part of that is
//! always which cells count as alive, for the base to decide on.

use super::colours::{self, Colour};
use super::tree::{C, RuleTree, bit_of};
use super::{CENTRE, Definition, Family, MOORE, Marks, Rule, Transitions, hensel};
use crate::{Limits, Result, Symmetry};

/// A two-state rule, and the cells that its spelling makes neighbours.
pub(super) struct Base {
    pub rule: Rule,
    pub neighbours: u16,
}

/// A set of states, as bits.
const fn set_of<const N: usize>(states: [u8; N]) -> u32 {
    let (mut set, mut at) = (0, 0);
    while at < N {
        (set, at) = (set | 1 << states[at], at + 1);
    }
    set
}

fn bit_if(alive: bool, place: usize) -> u16 {
    if alive { bit_of(place) } else { 0 }
}

impl Base {
    fn places(&self) -> Vec<usize> {
        (0..9).filter(|&place| self.neighbours & bit_of(place) != 0).collect()
    }

    fn definition(&self, name: String, tree: RuleTree, colours: Vec<Colour>) -> Definition {
        let holds = |&symmetry: &Symmetry| {
            self.rule.has_symmetry(symmetry)
                && hensel::image(self.neighbours, symmetry) == self.neighbours
        };
        let symmetries = Symmetry::ALL.into_iter().filter(holds).collect();
        Definition { symmetries, ..Definition::new(name, Transitions::Tree(tree), colours) }
    }

    /// Only state 1 is alive. A cell that does not survive passes through the other states.
    pub fn generations(&self, name: String, states: usize, limits: &Limits) -> Result<Definition> {
        let tree = RuleTree::from_fold(
            limits,
            states,
            &self.places(),
            |centre| (centre, bit_if(centre == 1, C)),
            |(centre, alive), place, state| {
                (centre, alive | bit_if(state == 1 && centre <= 1, place))
            },
            |(centre, alive)| match centre {
                0 | 1 if self.rule.next(alive) => 1,
                0 => 0,
                _ => ((usize::from(centre) + 1) % states) as u8,
            },
        )?;
        Ok(Definition {
            family: Family::Generations(self.rule.clone()),
            ..self.definition(name, tree, colours::gradient(states))
        })
    }

    /// Odd states are alive, and the rest is marks. History is the first 7 of Super's 26 states.
    pub fn marked(&self, name: String, marks: Marks, limits: &Limits) -> Result<Definition> {
        let states = usize::from(marks.highest_state()) + 1;
        let tree = RuleTree::from_fold(
            limits,
            states,
            &self.places(),
            |centre| (centre, bit_if(centre % 2 == 1, C), 0),
            |(centre, alive, seen), place, state| {
                let seen = worth_knowing(centre, seen | 1 << state);
                (centre, alive | bit_if(state % 2 == 1, place), seen)
            },
            |(centre, alive, seen)| next_mark(centre, self.rule.next(alive), seen),
        )?;
        let colours = if states == 7 { &colours::HISTORY[..] } else { &colours::SUPER };
        Ok(self.definition(name, tree, colours::listed(colours)))
    }

    /// States above 1 are fixed, or blink, and act on the ordinary cells beside them.
    pub fn investigator(&self, name: String, limits: &Limits) -> Result<Definition> {
        const KILL: u32 = set_of([2, 3, 6, 7, 14, 16]);
        const BEGET: u32 = set_of([8, 9, 12, 13, 14]);
        const INHIBIT: u32 = set_of([15, 16]);
        const ALIVE: u32 = set_of([1, 2, 4, 6, 8, 10, 12, 15, 16]);
        const ALIVE_BESIDE: [u32; 2] = [ALIVE | set_of([17, 19]), ALIVE | set_of([18, 20])];
        const KINDS: [u32; 4] = [KILL, BEGET, INHIBIT, set_of([1])];
        let tree = RuleTree::from_fold(
            limits,
            21,
            &self.places(),
            |centre| (centre, bit_if(centre == 1, C), [false; 4]),
            |(centre, alive, seen), place, state| {
                let Some(counted) = ALIVE_BESIDE.get(usize::from(centre)) else {
                    return (centre, alive, seen);
                };
                let seen = std::array::from_fn(|kind| seen[kind] || KINDS[kind] >> state & 1 == 1);
                (centre, alive | bit_if(counted >> state & 1 == 1, place), seen)
            },
            |(centre, alive, [kills, begets, inhibits, ordinary])| match centre {
                1 if kills => 0,
                0 if begets => 1,
                0 if inhibits && !ordinary => 0,
                0 | 1 => self.rule.next(alive).into(),
                6 | 10 | 12 | 19 => centre + 1,
                7 | 11 | 13 | 20 => centre - 1,
                _ => centre,
            },
        )?;
        Ok(self.definition(name, tree, colours::listed(&colours::INVESTIGATOR)))
    }
}

/// Brian Silverman's rule: a head (1) becomes a tail (2), a tail wire (3), and wire beside one or
/// two heads a head.
pub(super) fn wireworld(limits: &Limits) -> Result<Definition> {
    let sparks = Rule::from_fn(|cells| matches!((cells & !CENTRE).count_ones(), 1 | 2));
    let base = Base { rule: sparks, neighbours: MOORE };
    let tree = RuleTree::from_fold(
        limits,
        4,
        &base.places(),
        |centre| (centre, 0),
        |(centre, heads), place, state| (centre, heads | bit_if(state == 1, place)),
        |(centre, heads)| match centre {
            3 if base.rule.next(heads) => 1,
            1 | 2 => centre + 1,
            _ => centre,
        },
    )?;
    Ok(base.definition("WireWorld".into(), tree, colours::listed(&colours::WIREWORLD)))
}

const WALL: u32 = 1 << 6;
const ODD: u32 = 0xaaaa_aaaa;
/// Parents from these states alone have a child in state 13.
const UNTRACED: u32 = ODD >> 13 << 13 | 1 << 7;

/// What a cell of Super becomes, given whether the base has it live, and its neighbours' states.
fn next_mark(centre: u8, lives: bool, seen: u32) -> u8 {
    let has = |state: u8| seen >> state & 1 == 1;
    let (parents, is_odd) = (seen & ODD, centre % 2 == 1);
    match centre {
        6 => 6,
        7 | 8 | 13.. if has(6) => 0,
        _ if is_odd && lives && !has(6) => centre,
        5 => 4,
        ..13 if is_odd => centre + 1,
        _ if is_odd => 0,
        4 | 8 if lives => centre - 1,
        _ if lives => child_of(parents),
        14 => 0,
        16 if parents != 0 || has(14) => 14,
        24 if parents != 0 || has(14) || has(18) => 18,
        18 if has(22) => 22,
        20 if has(18) => 18,
        22 if has(20) => 20,
        _ => centre,
    }
}

/// The state of a cell that is born beside this set of odd states.
fn child_of(parents: u32) -> u8 {
    let highest = parents.checked_ilog2().unwrap_or(0);
    match (highest, parents & !(1 << highest)) {
        (9.., 0) | (13.., 0b1000) | (9 | 11, 0b1000_0000) => highest as u8,
        _ if parents != 0 && parents & !UNTRACED == 0 => 13,
        _ => 1,
    }
}

/// A simpler set of neighbours' states that has the same effect on `centre`, whatever is added.
fn worth_knowing(centre: u8, seen: u32) -> u32 {
    let seen = seen
        & match centre {
            4 | 6 => 0,
            0 | 2 | 10 | 12 => ODD,
            14 => ODD | WALL,
            16 => ODD | WALL | set_of([14]),
            18 => ODD | WALL | set_of([22]),
            20 => ODD | WALL | set_of([18]),
            22 => ODD | WALL | set_of([20]),
            24 => ODD | WALL | set_of([14, 18]),
            _ => WALL,
        };
    let parents = seen & ODD;
    let is_mixed = parents.count_ones() > 2 || (parents & !set_of([3, 7])).count_ones() > 1;
    match parents & !UNTRACED {
        0 if is_mixed => seen & !ODD | set_of([13, 15]),
        others if is_mixed || others & set_of([1, 5]) != 0 => seen & !ODD | set_of([1]),
        _ => seen,
    }
}
