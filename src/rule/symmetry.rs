//! Whether cells keep their future when they are turned, or put under another rule.

use super::{FULL, Family, Rule, hensel, von_neumann};
use crate::Symmetry;

/// Rules are compared on every neighbourhood if there are no more than this.
const MAX_NEIGHBOURHOODS: usize = 1 << 24;

impl Rule {
    /// The rotations and reflections of a neighbourhood.
    pub(crate) fn images(cells: u16) -> [u16; 8] {
        hensel::images(cells)
    }

    /// Whether a rotated or mirrored pattern has the rotated or mirrored future.
    pub(crate) fn is_isotropic(&self) -> bool {
        Symmetry::ALL.into_iter().all(|symmetry| self.has_symmetry(symmetry))
    }

    /// With more than two states, this is whether the rule has it by its construction.
    pub(crate) fn has_symmetry(&self, symmetry: Symmetry) -> bool {
        if let Some(definition) = self.definition.as_ref().filter(|_| self.states() > 2) {
            return symmetry == Symmetry::Identity || definition.symmetries.contains(&symmetry);
        } else if let Some(rule) = self.ranged() {
            return rule.is_kept_by(|dx, dy| symmetry.map(dx, dy));
        }
        let index = Symmetry::ALL.iter().position(|&it| it == symmetry).expect("all are listed");
        self.is_life()
            || (0..=FULL).all(|cells| self.next(cells) == self.next(hensel::images(cells)[index]))
    }

    /// Like [`Self::has_symmetry`], but also tries every neighbourhood if they are few enough.
    pub(crate) fn proves_symmetric(&self, symmetry: Symmetry) -> bool {
        self.has_symmetry(symmetry) || self.agrees_with(self, symmetry)
    }

    /// What each state becomes when its cell is turned, if the states stand for directions.
    pub(crate) fn turning(&self, symmetry: Symmetry) -> Option<impl Fn(u8) -> Option<u8> + use<>> {
        let has_arrows = matches!(self.family(), Family::VonNeumann);
        has_arrows.then_some(move |state| von_neumann::turned(state, symmetry))
    }

    /// Whether every pattern under `other` is known to have the same future under this rule, but for
    /// any marks that this one adds.
    pub(crate) fn includes(&self, other: &Self) -> bool {
        match self.family() {
            Family::Marked(_, base) => {
                other.states() <= self.states() && *base == other.without_marks()
            }
            _ => self == other || self.agrees_with(other, Symmetry::Identity),
        }
    }

    /// Whether `other` makes of each turned neighbourhood what this rule makes of it as it is. False
    /// if they are too many to try, or the rules have only two states.
    fn agrees_with(&self, other: &Self, symmetry: Symmetry) -> bool {
        let (Some(own), Some(other)) = (self.transitions(), other.transitions()) else {
            return false;
        };
        // The place that each place is turned to.
        let turned: [usize; 9] = std::array::from_fn(|place| {
            let (x, y) = symmetry.map(place as i32 % 3 - 1, place as i32 / 3 - 1);
            (3 * y + x + 4) as usize
        });
        let (states, asked) = (own.states(), [own.places(), other.places()]);
        let matters =
            |&place: &usize| asked[0].contains(&place) || asked[1].contains(&turned[place]);
        let places: Vec<_> = (0..9).filter(matters).collect();
        let count = states.checked_pow(places.len() as u32).filter(|&it| it <= MAX_NEIGHBOURHOODS);
        let agree = |mut number: usize| {
            let (mut cells, mut image) = ([0; 9], [0; 9]);
            for &place in &places {
                cells[place] = (number % states) as u8;
                (image[turned[place]], number) = (cells[place], number / states);
            }
            own.next(cells) == other.next(image)
        };
        states == other.states() && count.is_some_and(|count| (0..count).all(agree))
    }
}
