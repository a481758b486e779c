//! The numbers that lifelib and Catagolue give to states, which are not always Golly's.

use super::Marks;

#[derive(Clone, Copy, Default)]
pub(crate) enum Numbering {
    #[default]
    AsInGolly,
    /// With this many states. The lowest bit is for alive, the next for dying, and the rest count down.
    Generations(usize),
    /// The bits are: alive, has lived, start, marked.
    History,
}

impl Numbering {
    pub fn of(marks: Marks) -> Self {
        if marks == Marks::History { Self::History } else { Self::AsInGolly }
    }

    /// The number of a state of a rule that has apgcodes: one of two states, or a Generations rule.
    pub fn number(self, state: u8) -> u32 {
        match self {
            Self::Generations(states) if state > 1 => (states as u32 - u32::from(state)) * 4 - 2,
            _ => state.into(),
        }
    }

    /// The state that has this `number`, or why there is none.
    pub fn state(self, number: u32) -> Result<u32, String> {
        Ok(match (self, number) {
            (Self::AsInGolly, _) | (_, 0) => number,
            (Self::Generations(_), _) if number % 2 == 1 => 1,
            (Self::Generations(states), _) => (states as u32)
                .checked_sub(number / 4 + 1)
                .filter(|&state| state > 1 && number % 4 == 2)
                .ok_or_else(|| format!("lifelib's number {number} is none of {states} states"))?,
            (Self::History, 1 | 3) => 1,
            (Self::History, 2) => 2,
            (Self::History, _) if number & 1 == 0 => 4,
            (Self::History, _) if number & 4 != 0 => 5,
            (Self::History, _) => 3,
        })
    }
}
