//! Whether two patterns are the same, and where they differ.

use num_bigint::BigUint;

use super::Pattern;
use crate::{Point, Rect, Result, Symmetry};

/// The motions that [`Pattern::diff`] does not count as a difference.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum UpTo {
    /// None: the same cells must live in the same places.
    Identity,
    /// Any shift.
    Shift,
    /// Any rotation or reflection, and then any shift.
    Symmetry,
}

/// How a pattern B differs from A, once A has been turned by `symmetry` and moved by `shift`.
#[derive(Debug)]
#[non_exhaustive]
pub struct Diff {
    /// The turn that makes them the same; the identity if none does.
    pub symmetry: Symmetry,
    /// The shift that then makes them the same. If shifts are allowed and none does, it is the one
    /// that puts the corner of A's bounding box on that of B's.
    pub shift: Point,
    /// The cells that live in only one of them.
    pub cells: Pattern,
    /// The bounding box of those cells.
    pub bounds: Option<Rect>,
    /// How many of them are A's.
    pub only_in_a: BigUint,
    /// How many of them are B's.
    pub only_in_b: BigUint,
    /// One of them, and whether it is A's.
    pub example: Option<(Point, bool)>,
}

impl Diff {
    /// Whether no cell differs.
    pub fn is_same(&self) -> bool {
        self.cells.is_empty()
    }
}

impl Pattern {
    /// How `other` (B) differs from this pattern (A).
    ///
    /// ```
    /// use lifejump::{Pattern, Point, UpTo};
    ///
    /// let (a, b): (Pattern, Pattern) = ("3o!".parse()?, "b3o!".parse()?);
    /// assert_eq!(a.diff(&b, UpTo::Identity)?.example, Some((Point::new(0, 0), true)));
    /// assert!(a.diff(&b, UpTo::Shift)?.is_same());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn diff(&self, other: &Self, up_to: UpTo) -> Result<Diff> {
        let motion = match up_to {
            UpTo::Identity => {
                self.same_cells(other)?.then(|| (Symmetry::Identity, Point::default()))
            }
            UpTo::Shift => self.shift_to(other)?.map(|shift| (Symmetry::Identity, shift)),
            UpTo::Symmetry => self.motion_to(other)?,
        };
        if let Some((symmetry, shift)) = motion {
            let (cells, bounds, only_in_a, only_in_b, example) = Default::default();
            return Ok(Diff { symmetry, shift, cells, bounds, only_in_a, only_in_b, example });
        }

        let shift = match (self.bounds(), other.bounds()) {
            (Some(from), Some(to)) if up_to != UpTo::Identity => &to.corner() - &from.corner(),
            _ => Point::default(),
        };
        let cells = match shift == Point::default() {
            true => (self ^ other)?,
            false => (&self.try_clone()?.shift(&shift) ^ other)?,
        };
        let (differing, bounds) = (cells.population(), cells.bounds());
        let only_in_a = (&differing + self.population() - other.population()) / 2u8;
        let example = cells.cells().next().map(|cell| (cell.clone(), !other.get(cell)));
        let (symmetry, only_in_b) = (Symmetry::Identity, differing - &only_in_a);
        Ok(Diff { symmetry, shift, cells, bounds, only_in_a, only_in_b, example })
    }
}
