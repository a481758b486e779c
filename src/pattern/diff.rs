//! Whether two patterns are the same, and where they differ.

use num_bigint::BigUint;

use super::{Op, Pattern};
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
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Diff {
    /// The turn that makes them the same; the identity if none does.
    pub symmetry: Symmetry,
    /// The shift that then makes them the same. If shifts are allowed and none does, it is the one
    /// that puts the corner of A's bounding box on that of B's.
    pub shift: Point,
    /// The cells that live in only one of them, or in both but in different states.
    pub cells: Pattern,
    /// The bounding box of those cells.
    pub bounds: Option<Rect>,
    /// How many of them are A's.
    pub only_in_a: BigUint,
    /// How many of them are B's.
    pub only_in_b: BigUint,
    /// How many of them live in both.
    pub in_other_states: BigUint,
    /// One of them, and whether it lives in A.
    pub example: Option<(Point, bool)>,
    /// The states of that one, in A and in B.
    pub example_states: [u8; 2],
    /// If empty space is alive in only one of them, whether that is A. Endless cells then differ, and
    /// no other field is filled in. Only [`Document::diff`](crate::format::Document::diff) can tell.
    pub background_in_a: Option<bool>,
}

impl Diff {
    /// Whether no cell differs.
    pub fn is_same(&self) -> bool {
        self.cells.is_empty() && self.background_in_a.is_none()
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
            return Ok(Diff { symmetry, shift, ..Diff::default() });
        }
        let shift = match (self.bounds(), other.bounds()) {
            (Some(from), Some(to)) if up_to != UpTo::Identity => &to.corner() - &from.corner(),
            _ => Point::default(),
        };
        let moved = (shift != Point::default()).then(|| self.try_clone()).transpose()?;
        let moved = moved.map(|copy| copy.shift(&shift));
        let a = moved.as_ref().unwrap_or(self);
        let cells = a.combine(other, Op::SymmetricDifference)?;
        let (differing, bounds) = (cells.population(), cells.bounds());
        let in_other_states = match cells.highest_state() {
            ..=1 => BigUint::ZERO,
            _ => (&(&cells & a)? & other)?.population(),
        };
        let in_one = differing - &in_other_states;
        let only_in_a = (&in_one + a.population() - other.population()) / 2u8;
        let example = cells.cells().next().map(|cell| (cell.clone(), a.get(cell)));
        let state_in = |it: &Self| example.as_ref().map_or(0, |(cell, _)| it.state(cell));
        let (symmetry, only_in_b) = (Symmetry::Identity, in_one - &only_in_a);
        let example_states = [a, other].map(state_in);
        Ok(Diff {
            symmetry,
            shift,
            cells,
            bounds,
            only_in_a,
            only_in_b,
            in_other_states,
            example,
            example_states,
            background_in_a: None,
        })
    }
}
