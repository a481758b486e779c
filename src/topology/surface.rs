//! The geometry of joined edges, for integers of any type.
//!
//! Think of the plane as tiled with copies of the grid. A position lies in some copy, and what
//! matters is how that copy was laid: as it is, shifted, mirrored or turned.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::ToPrimitive;

use crate::geometry::Axis;

/// What lies beyond the edges. Only `Dead` and `Torus` can have an unbounded side.
/// An [`Axis`] is the direction in which a shift or a mirroring moves cells.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) enum Edges<T> {
    #[default]
    Dead,
    Torus,
    /// A torus where one pair of edges is joined with an offset.
    ShiftedTorus(Axis, T),
    /// A torus where one pair of edges is joined in reverse, with an offset of 0 or 1.
    Klein(Axis, T),
    /// Both pairs of edges are joined in reverse.
    CrossSurface,
    /// The top edge is joined to the left one, and the bottom edge to the right one.
    Sphere,
}

/// A [`super::Grid`] over the integer type `T`, so that small grids need no big integers.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub(crate) struct Surface<T> {
    pub width: Option<T>,
    pub height: Option<T>,
    pub edges: Edges<T>,
}

impl<T: Integer + Clone> Surface<T> {
    /// See [`super::Grid::locate`].
    #[inline]
    pub fn locate(&self, x: T, y: T) -> Option<(T, T)> {
        let within = |at: &T, side: &Option<T>| {
            side.as_ref().is_none_or(|side| *at >= T::zero() && at < side)
        };
        if within(&x, &self.width) && within(&y, &self.height) {
            Some((x, y))
        } else {
            self.locate_outside(x, y)
        }
    }

    fn locate_outside(&self, x: T, y: T) -> Option<(T, T)> {
        let split = |at: T, side: &Option<T>| match side {
            Some(side) => at.div_mod_floor(side),
            None => (T::zero(), at),
        };
        let ((column, x), (row, y)) = (split(x, &self.width), split(y, &self.height));
        let mirrored = |at: T| T::zero() - T::one() - at;
        let mirrored_if_odd = |copy: &T, at: T| if copy.is_odd() { mirrored(at) } else { at };
        let (x, y) = match self.edges.clone() {
            Edges::Dead => return None,
            Edges::ShiftedTorus(Axis::X, shift) => (x + row * shift, y),
            Edges::ShiftedTorus(Axis::Y, shift) => (x, y + column * shift),
            Edges::Klein(Axis::X, shift) if row.is_odd() => (mirrored(x + shift), y),
            Edges::Klein(Axis::Y, shift) if column.is_odd() => (x, mirrored(y + shift)),
            Edges::Torus | Edges::Klein(..) => (x, y),
            Edges::CrossSurface => (mirrored_if_odd(&row, x), mirrored_if_odd(&column, y)),
            Edges::Sphere => {
                let (x, y) = (mirrored_if_odd(&column, x), mirrored_if_odd(&row, y));
                if column.is_odd() == row.is_odd() { (x, y) } else { (y, x) }
            }
        };
        Some((split(x, &self.width).1, split(y, &self.height).1))
    }
}

impl Surface<BigInt> {
    /// The same surface in machine words, if positions next to it cannot overflow them.
    pub fn small(&self) -> Option<Surface<i64>> {
        let small = |number: &BigInt| number.to_i64().filter(|_| number.bits() < 61);
        let side = |side: &Option<BigInt>| side.as_ref().map_or(Some(None), |s| small(s).map(Some));
        let edges = match &self.edges {
            Edges::Dead => Edges::Dead,
            Edges::Torus => Edges::Torus,
            Edges::ShiftedTorus(axis, shift) => Edges::ShiftedTorus(*axis, small(shift)?),
            Edges::Klein(axis, shift) => Edges::Klein(*axis, small(shift)?),
            Edges::CrossSurface => Edges::CrossSurface,
            Edges::Sphere => Edges::Sphere,
        };
        Some(Surface { width: side(&self.width)?, height: side(&self.height)?, edges })
    }
}
