//! Patterns made from other patterns. Each operation copies its operands into a fresh store, under
//! the limits of the first, so the operands never change and the result is on its own.

use std::ops::{BitAnd, BitOr, BitXor, Sub};

use num_bigint::BigUint;

use super::{Op, Pattern, Tree};
use crate::leaf::LeafKind;
use crate::store::Store;
use crate::{Error, Limits, Point, Rect, Remedy, Result, Symmetry};

impl Pattern {
    /// The live cells inside `rect`.
    pub fn crop(&self, rect: &Rect) -> Result<Self> {
        self.crop_within(rect, &self.limits())
    }

    pub(crate) fn crop_within(&self, rect: &Rect, limits: &Limits) -> Result<Self> {
        Self::build(limits, self.store.kind(), |store| {
            self.tree.crop_from(store, Some(&self.store), rect)?.trim(store)
        })
    }

    /// The cells that lie in any of `rects`.
    pub(crate) fn crop_to_any(&self, rects: &[Rect]) -> Result<Self> {
        if let [rect] = rects {
            return self.crop(rect);
        }
        Self::build(&self.limits(), self.store.kind(), |store| {
            rects.iter().try_fold(Tree::default(), |all, rect| {
                let part = self.tree.crop_from(store, Some(&self.store), rect)?;
                all.combine(store, &part, Op::Union)?.trim(store)
            })
        })
    }

    /// The pattern rotated or reflected about the cell (0,0).
    pub fn transform(&self, symmetry: Symmetry) -> Result<Self> {
        self.derive(|store, tree| tree.transform(store, symmetry))
    }

    /// The cells that live in either pattern; also `&a | &b`. This fails if a cell lives in both, but
    /// in different states.
    pub fn union(&self, other: &Self) -> Result<Self> {
        self.check_states_agree(other)?;
        self.combine(other, Op::Union)
    }

    /// The cells that live in both patterns, in the states of this one; also `&a & &b`.
    pub fn intersection(&self, other: &Self) -> Result<Self> {
        self.combine(other, Op::Intersection)
    }

    /// The cells that live in this pattern but not in `other`; also `&a - &b`.
    pub fn difference(&self, other: &Self) -> Result<Self> {
        self.combine(other, Op::Difference)
    }

    /// The cells that live in just one of the patterns; also `&a ^ &b`. This fails as [`Self::union`] does.
    pub fn symmetric_difference(&self, other: &Self) -> Result<Self> {
        self.check_states_agree(other)?;
        self.combine(other, Op::SymmetricDifference)
    }

    /// `columns` by `rows` copies, `pitch` apart: the copy in column i and row j is shifted by
    /// (i * `pitch.x`, j * `pitch.y`). Where copies overlap, their states must agree.
    ///
    /// Each count must be below 2^512.
    ///
    /// ```
    /// use lifejump::{BigUint, Pattern};
    ///
    /// let block = Pattern::from_cells([(0, 0), (1, 0), (0, 1), (1, 1)])?;
    /// let field = block.tile(1_000_000_000u32, 1_000_000_000u32, (3, 3))?;
    /// assert_eq!(field.population(), BigUint::from(4u8) * 10u64.pow(18));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn tile(
        &self,
        columns: impl Into<BigUint>,
        rows: impl Into<BigUint>,
        pitch: impl Into<Point>,
    ) -> Result<Self> {
        let (columns, rows, pitch) = (columns.into(), rows.into(), pitch.into());
        let tile =
            |unit: &Self| unit.derive(|store, tree| tree.tile(store, &columns, &rows, &pitch));
        let overlaps = |bounds: Rect| {
            (columns.bits() > 1 && *pitch.x.magnitude() < bounds.width)
                || (rows.bits() > 1 && *pitch.y.magnitude() < bounds.height)
        };
        if self.bounds().is_some_and(overlaps) {
            self.copied_without_clash(tile)
        } else {
            tile(self)
        }
    }

    /// The union of copies that `copy` makes of this pattern, unless they overlap in different states.
    pub(crate) fn copied_without_clash(
        &self,
        copy: impl Fn(&Self) -> Result<Self>,
    ) -> Result<Self> {
        let copies = copy(self)?;
        // A cell takes its highest state, so with the states in reverse order it takes its lowest.
        if let highest @ 2.. = self.highest_state() {
            let reverse = |state: u8| highest.saturating_sub(state) + 1;
            copies.check_states_agree(&copy(&self.recoloured(&reverse)?)?.recoloured(&reverse)?)?;
        }
        Ok(copies)
    }

    fn check_states_agree(&self, other: &Self) -> Result<()> {
        if self.highest_state().max(other.highest_state()) <= 1 {
            return Ok(());
        }
        let (own, others) = (self.intersection(other)?, other.intersection(self)?);
        let Some(cell) = own.combine(&others, Op::SymmetricDifference)?.cells().next() else {
            return Ok(());
        };
        let (first, second) = (own.state(&cell), others.state(&cell));
        Err(Error::Unsupported(format!(
            "the cell {cell} would be in both state {first} and state {second}; {} lets one pattern \
             replace the other's cells",
            Remedy::Paste
        )))
    }

    /// The plane wrapped onto a `width` by `height` view: each live cell (x, y) makes
    /// (x mod `width`, y mod `height`) live. Neither side may be 0.
    ///
    /// A view of millions of cells that a huge pattern crosses in ever new places can be too
    /// intricate to work out, which is [`Error::TooLarge`].
    pub fn fold(&self, width: &BigUint, height: &BigUint) -> Result<Self> {
        self.derive(|store, tree| tree.fold(store, width, height))
    }

    /// Replaces each cell (x, y) of `area` by a unit cell, `on` if it lives and `off` if not,
    /// shifted by (x * `pitch`, y * `pitch`). Cells outside `area` are left out.
    ///
    /// Unit cells may overlap, as OTCA metapixels do at their pitch of 2048.
    pub fn metafy(
        &self,
        off: &Self,
        on: &Self,
        pitch: impl Into<BigUint>,
        area: &Rect,
    ) -> Result<Self> {
        let pitch = pitch.into();
        if pitch == BigUint::ZERO {
            return Err(Error::Unsupported("the pitch of unit cells must be at least 1".into()));
        }
        if self.highest_state() > 1 {
            return Err(Error::Unsupported("there are unit cells only for states 0 and 1".into()));
        }
        self.derive_with(&[off, on], |store, tree| {
            let off = off.tree.import(store, &off.store)?;
            let on = on.tree.import(store, &on.store)?;
            tree.metafy(store, [&off, &on], &pitch, area)
        })
    }

    /// Like `==`, but within the limits.
    pub fn same_cells(&self, other: &Self) -> Result<bool> {
        self.same_cells_within(other, &self.limits())
    }

    /// The shift that takes this pattern to `other`, if there is one.
    pub fn shift_to(&self, other: &Self) -> Result<Option<Point>> {
        Ok(self.motion_among(other, &[Symmetry::Identity])?.map(|(_, shift)| shift))
    }

    /// A symmetry, and a shift after it, that take this pattern to `other`. If several do, it is
    /// the first in [`Symmetry::ALL`].
    ///
    /// ```
    /// use lifejump::{Pattern, Point, Symmetry};
    ///
    /// let across = Pattern::from_cells([(0, 0), (1, 0), (2, 0)])?;
    /// let down = Pattern::from_cells([(7, 0), (7, 1), (7, 2)])?;
    /// assert_eq!(across.motion_to(&down)?, Some((Symmetry::Rotate90, Point::new(7, 0))));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn motion_to(&self, other: &Self) -> Result<Option<(Symmetry, Point)>> {
        self.motion_among(other, &Symmetry::ALL)
    }

    fn motion_among(
        &self,
        other: &Self,
        symmetries: &[Symmetry],
    ) -> Result<Option<(Symmetry, Point)>> {
        let (Some(from), Some(to)) = (self.bounds(), other.bounds()) else {
            let both_empty = self.is_empty() && other.is_empty();
            return Ok(both_empty.then(|| (Symmetry::Identity, Point::default())));
        };
        let digest = other.digest();
        for &symmetry in symmetries {
            let diagonal = symmetry.apply(&Point::new(from.width.clone(), from.height.clone()));
            if (diagonal.x.magnitude(), diagonal.y.magnitude()) != (&to.width, &to.height) {
                continue;
            }
            let store = &mut Store::new(&self.limits(), self.kind_with(&[other]));
            let turned = self.tree.import(store, &self.store)?.transform(store, symmetry)?;
            let corner = turned.bounds(store).map(|bounds| bounds.corner()).unwrap_or_default();
            let shift = &to.corner() - &corner;
            let moved = turned.shifted(&shift);
            if moved.digest(store) == digest
                && other.tree.import(store, &other.store)?.same_cells(store, &moved)?
            {
                return Ok(Some((symmetry, shift)));
            }
        }
        Ok(None)
    }

    pub(super) fn same_cells_within(&self, other: &Self, limits: &Limits) -> Result<bool> {
        // Realigning can make a tree far larger, but not if it turns out to equal the other one.
        // So the digests go first.
        if self.bounds() != other.bounds() || self.digest() != other.digest() {
            return Ok(false);
        }
        let store = &mut Store::new(limits, self.kind_with(&[other]));
        let other = other.tree.import(store, &other.store)?;
        self.tree.import(store, &self.store)?.same_cells(store, &other)
    }

    /// Where a cell is kept in two states, it takes the higher.
    pub(crate) fn combine(&self, other: &Self, op: Op) -> Result<Self> {
        self.derive_with(&[other], |store, first| {
            let before = store.len();
            let second = other.tree.import(store, &other.store)?;
            // The second operand is the one that gets cut anew, so let it be the smaller.
            let commutes =
                op != Op::Difference && (op != Op::Intersection || store.kind() == LeafKind::Bits);
            if commutes && store.len() > 2 * before {
                second.combine(store, &first, op)
            } else {
                first.combine(store, &second, op)
            }
        })
    }

    /// The pattern that `make` builds from a copy of this one, without the nodes it used on the way.
    fn derive(&self, make: impl FnOnce(&mut Store, Tree) -> Result<Tree>) -> Result<Self> {
        self.derive_with(&[], make)
    }

    /// The kind of leaf that holds this pattern and the `others`.
    fn kind_with(&self, others: &[&Self]) -> LeafKind {
        others.iter().map(|other| other.store.kind()).fold(self.store.kind(), Ord::max)
    }

    /// [`Self::derive`], in a store that can take the `others` too.
    fn derive_with(
        &self,
        others: &[&Self],
        make: impl FnOnce(&mut Store, Tree) -> Result<Tree>,
    ) -> Result<Self> {
        Self::build(&self.limits(), self.kind_with(others), |store| {
            let copy = self.tree.import(store, &self.store)?;
            let mut tree = make(store, copy)?.trim(store)?;
            if store.can_shrink() {
                store.keep_only(&mut [&mut tree.root]);
            }
            Ok(tree)
        })
    }
}

macro_rules! operator {
    ($trait:ident :: $method:ident, $operation:ident) => {
        #[doc = concat!("The same as [`Pattern::", stringify!($operation), "`].")]
        impl $trait for &Pattern {
            type Output = Result<Pattern>;

            fn $method(self, other: Self) -> Result<Pattern> {
                self.$operation(other)
            }
        }
    };
}

operator!(BitOr::bitor, union);
operator!(BitAnd::bitand, intersection);
operator!(Sub::sub, difference);
operator!(BitXor::bitxor, symmetric_difference);
