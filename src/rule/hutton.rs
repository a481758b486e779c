//! Tim Hutton's rule. It has the states of Nobili's, but an arrow builds relative to its own
//! direction, and can extend and retract the path that it is the tip of.

use super::von_neumann::{ACROSS, DOWN, SIDES, confluent_pulse};

/// A cell's state and its neighbours, as far as they matter. Each set has a bit for each side.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Surroundings {
    centre: u8,
    /// The state of the cell that an arrow points at.
    ahead: u8,
    /// Arrows that point at it: ordinary ones at rest, and the excited of each kind.
    resting: u8,
    ordinary: u8,
    special: u8,
    confluent: u8,
    /// How many arrows of any kind point at it, and how many elsewhere.
    inputs: u8,
    outputs: u8,
}

impl Surroundings {
    pub fn of(centre: u8) -> Self {
        Self { centre, ..Self::default() }
    }

    pub fn with(mut self, place: usize, state: u8) -> Self {
        let side = SIDES.iter().position(|&it| it == place).expect("it is one of the four") as u8;
        let (bit, counts) = (1 << side, u8::from(self.centre == 25));
        if (9..=24).contains(&self.centre) && (self.centre - 9) % 4 == side {
            self.ahead = state;
        }
        match state {
            9..=24 if (state - 9) % 4 != (side + 2) % 4 => self.outputs += counts,
            9..=24 => {
                self.inputs += counts;
                match state {
                    ..=12 => self.resting |= bit,
                    13..=16 => self.ordinary |= bit,
                    17..=20 => {}
                    _ => self.special |= bit,
                }
            }
            _ => self.confluent |= confluent_pulse(state, bit),
        }
        self
    }

    pub fn next(self) -> u8 {
        match self.centre {
            0..=8 => self.under_construction(),
            9..=24 => self.arrow(),
            _ if self.special != 0 => 0,
            _ => self.at_a_junction(),
        }
    }

    fn under_construction(self) -> u8 {
        // The direction of the first arrow among these that points at the cell.
        let first = |sides: u8| (0..4).find(|direction| sides >> ((direction + 2) % 4) & 1 == 1);
        let turned = |kind: u8, direction: u8, left_turns: u8| kind + (direction + left_turns) % 4;
        let any = first(self.ordinary | self.special).unwrap_or(0);
        match (self.centre, first(self.ordinary), first(self.special)) {
            (centre @ 0..=3, Some(_), _) => 2 * centre + 1,
            (0 | 8, None, Some(special)) => turned(9, special, 0),
            (0, None, None) => 0,
            (centre @ 1..=4, None, _) => 2 * centre,
            (4, Some(_), _) => turned(9, any, 2),
            (5, Some(ordinary), Some(special)) if special < ordinary => 25 + special,
            (5, Some(ordinary), _) => turned(17, ordinary, 0),
            (5, None, Some(special)) => turned(9, special, 3),
            (6, Some(_), _) => turned(17, any, 2),
            (6, None, Some(special)) => turned(17, special, 1),
            (7, Some(_), _) => 25,
            (7, None, Some(special)) => turned(17, special, 3),
            (8, Some(_), _) => turned(9, any, 1),
            (5, ..) => 7,
            (6, ..) => 17,
            (7, ..) => 15,
            _ => 8,
        }
    }

    fn arrow(self) -> u8 {
        let Self { centre, ahead, resting, ordinary, special, confluent, .. } = self;
        let direction = (centre - 9) % 4;
        let from_behind = |sides: u8| sides & !(1 << direction) != 0;
        let [at_rest, excited, special_at_rest, special_excited] =
            [9, 13, 17, 21].map(|first| first + direction);
        if centre <= 16 {
            return match (centre <= 12, ahead, from_behind(ordinary | confluent)) {
                _ if special != 0 => 0,
                (true, 5 | 8 | 17..=20, true) | (false, 4 | 8 | 17..=20, true) => 0,
                (false, 7, is_fed) => is_fed.into(),
                (false, 0..=3, false) => special_excited,
                (_, _, true) => excited,
                (_, _, false) => at_rest,
            };
        }
        let is_fed = from_behind(special | confluent);
        let as_usual = if is_fed { special_excited } else { special_at_rest };
        match (centre >= 21, ahead) {
            (true, 0) if special != 0 => special_excited,
            (true, 0) => special_at_rest,
            (true, 1..=4) if ordinary != 0 => excited,
            _ if ordinary != 0 => 0,
            (true, 1..=4) if resting != 0 => special_excited,
            (true, 5..=8) if resting != 0 => at_rest,
            _ => as_usual,
        }
    }

    fn at_a_junction(self) -> u8 {
        let Self { centre, resting, ordinary, inputs, outputs, .. } = self;
        if centre >= 29 || (inputs, outputs) == (2, 2) {
            let across = usize::from(ordinary & ACROSS != 0);
            return [25, 29, 30, 31][across + 2 * usize::from(ordinary & DOWN != 0)];
        }
        25 + u8::from(ordinary != 0 && resting == 0) + 2 * u8::from(matches!(centre, 26 | 28))
    }
}
