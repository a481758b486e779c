//! John von Neumann's rule of 29 states, and Renato Nobili's of 32, numbered as in Golly's files.
//!
//! | states | are |
//! |---|---|
//! | 0 | the ground |
//! | 1 to 8 | under construction: each pulse or pause takes a step towards an arrow or a confluent |
//! | 9 to 16 | ordinary arrows, pointing east, north, west and south; then the same, excited |
//! | 17 to 24 | special arrows, likewise. Either kind destroys the other |
//! | 25 to 28 | confluents, which pass on the AND of their inputs two generations later |
//! | 29 to 31 | Nobili's confluents at a crossing, with a pulse going across, down or both |

use super::tree::{E, N, RuleTree, S, W};
use super::{Definition, Family, Transitions, colours, hutton};
use crate::{Limits, Result, Symmetry};

/// The neighbours in the order of the arrows' directions.
pub(super) const SIDES: [usize; 4] = [E, N, W, S];
pub(super) const ACROSS: u8 = 0b0101;
pub(super) const DOWN: u8 = 0b1010;

/// What states 0 to 8 become without a pulse, and with one.
const CONSTRUCTION: [[u8; 2]; 9] =
    [[0, 1], [2, 3], [4, 5], [6, 7], [8, 11], [12, 17], [18, 19], [20, 25], [9, 10]];

/// A cell's state, and on which sides it has each kind of neighbour.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Surroundings {
    centre: u8,
    /// Ordinary arrows that point at it, and those of them that are excited.
    inputs: u8,
    ordinary_pulses: u8,
    special_pulses: u8,
    confluent_pulses: u8,
    /// How many arrows point elsewhere.
    outputs: u8,
}

impl Surroundings {
    fn with(mut self, place: usize, state: u8) -> Self {
        let side = SIDES.iter().position(|&it| it == place).expect("it is one of the four") as u8;
        let bit = 1 << side;
        match state {
            9..=24 if (state - 9) % 4 != (side + 2) % 4 => self.outputs += 1,
            9..=12 => self.inputs |= bit,
            13..=16 => {
                self.inputs |= bit;
                self.ordinary_pulses |= bit;
            }
            21..=24 => self.special_pulses |= bit,
            _ => self.confluent_pulses |= confluent_pulse(state, bit),
        }
        self
    }

    fn next(self, is_nobili: bool) -> u8 {
        let Self { centre, ordinary_pulses: ordinary, special_pulses: special, .. } = self;
        let arrow = |first: u8, own_kind: u8| {
            let direction = (centre - first) % 4;
            let is_excited = (own_kind | self.confluent_pulses) & !(1 << direction) != 0;
            first + direction + 4 * u8::from(is_excited)
        };
        match centre {
            0..=8 => CONSTRUCTION[usize::from(centre)][usize::from(ordinary | special != 0)],
            17..=24 if ordinary != 0 => 0,
            17..=24 => arrow(17, special),
            _ if special != 0 => 0,
            9..=16 => arrow(9, ordinary),
            _ => self.confluent(is_nobili),
        }
    }

    fn confluent(self, is_nobili: bool) -> u8 {
        let Self { centre, inputs, ordinary_pulses: pulses, outputs, .. } = self;
        let fires = inputs != 0 && pulses == inputs;
        if is_nobili && outputs == 2 && inputs & ACROSS != 0 && inputs & DOWN != 0 {
            let across = usize::from(pulses & ACROSS != 0);
            [25, 29, 30, 31][across + 2 * usize::from(pulses & DOWN != 0)]
        } else if is_nobili && outputs == 0 && !fires && centre <= 28 {
            // With nowhere to go, a pulse is stored.
            centre
        } else {
            25 + u8::from(fires) + 2 * u8::from(matches!(centre, 26 | 28))
        }
    }
}

/// The bit of a `side`, if a confluent in this `state` sends a pulse from there.
pub(super) fn confluent_pulse(state: u8, side: u8) -> u8 {
    match state {
        27 | 28 | 31 => side,
        29 => side & ACROSS,
        30 => side & DOWN,
        _ => 0,
    }
}

/// What a state becomes when its cell is turned. One under construction has no such counterpart.
pub(super) fn turned(state: u8, symmetry: Symmetry) -> Option<u8> {
    const DIRECTIONS: [(i32, i32); 4] = [(1, 0), (0, -1), (-1, 0), (0, 1)];
    match state {
        1..=8 => None,
        9..=24 => {
            let direction = (state - 9) % 4;
            let (x, y) = DIRECTIONS[usize::from(direction)];
            let turned = DIRECTIONS.iter().position(|&it| it == symmetry.map(x, y))?;
            Some(state - direction + turned as u8)
        }
        29 | 30 if symmetry.map(1, 0).0 == 0 => Some(59 - state),
        _ => Some(state),
    }
}

/// The three rules of the family.
#[derive(Clone, Copy, Debug)]
pub(super) enum Variant {
    JvN29,
    Nobili32,
    Hutton32,
}

impl Variant {
    pub fn definition(self, limits: &Limits) -> Result<Definition> {
        let states = if matches!(self, Self::JvN29) { 29 } else { 32 };
        let tree = if matches!(self, Self::Hutton32) {
            use hutton::Surroundings as Own;
            RuleTree::from_fold(limits, states, &SIDES, Own::of, Own::with, Own::next)
        } else {
            let of = |centre| Surroundings { centre, ..Surroundings::default() };
            let next = |surroundings: Surroundings| surroundings.next(states == 32);
            RuleTree::from_fold(limits, states, &SIDES, of, Surroundings::with, next)
        };
        let colours = colours::listed(&colours::VON_NEUMANN[..states]);
        let definition = Definition::new(format!("{self:?}"), Transitions::Tree(tree?), colours);
        Ok(Definition { family: Family::VonNeumann, ..definition })
    }
}
