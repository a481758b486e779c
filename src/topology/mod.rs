//! Where the cells live: on the endless plane, or on a rectangle whose edges are dead or joined.
//!
//! A grid answers one question: which of its cells does a position mean? On the plane, that
//! position itself. Beyond a dead edge, none. Beyond a joined edge, a cell on the other side, maybe
//! shifted or mirrored. Neighbours, wrapping and the direct steppers all follow from that answer.
//!
//! A bounded side runs from 0 to its length less one, so (0,0) is a finite grid's top-left cell.

mod cover;
mod spec;
mod suffix;
mod surface;
#[cfg(test)]
mod tests;

use std::fmt;

use num_bigint::{BigInt, BigUint};
use num_traits::Signed;

pub(crate) use spec::split_suffix;
pub use spec::{RuleSpec, RuleSpecError};
pub use suffix::GridError;
pub(crate) use surface::{Edges, Surface};

pub(crate) use crate::geometry::Axis;
use crate::{Error, Point, Rect, Result, Rule, Symmetry};

/// The plane (the default), or one of Golly's bounded grids.
///
/// It is parsed from and displayed as a rule's suffix, without the colon: `T100,37` is a torus,
/// `P` a rectangle with dead edges, `K` a Klein bottle, `C` a cross-surface and `S` a sphere.
///
/// ```
/// use lifejump::{Grid, Point};
///
/// let torus = Grid::torus(100, 37)?;
/// assert_eq!(torus, "T100,37".parse()?);
/// assert_eq!(torus.locate(&Point::new(-1, 40)), Some(Point::new(99, 3)));
/// # Ok::<(), lifejump::GridError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Grid {
    surface: Surface<BigInt>,
}

impl Grid {
    /// From a cell to its eight neighbours, in reading order.
    pub(crate) const OFFSETS: [(i32, i32); 8] =
        [(-1, -1), (0, -1), (1, -1), (-1, 0), (1, 0), (-1, 1), (0, 1), (1, 1)];

    /// The endless plane.
    pub fn plane() -> Self {
        Self::default()
    }

    /// The rectangle whose opposite edges are joined.
    ///
    /// # Errors
    /// If a side is less than 1 or more than 2^(2^20).
    pub fn torus(width: impl Into<BigInt>, height: impl Into<BigInt>) -> Result<Self, GridError> {
        let (width, height) = (width.into(), height.into());
        let refuse = |problem| GridError::new(&format!("T{width},{height}"), problem);
        if !width.is_positive() || !height.is_positive() {
            return Err(refuse("a torus is at least 1 cell wide and 1 cell high".into()));
        }
        [&width, &height].into_iter().try_for_each(suffix::check_length).map_err(refuse)?;
        let edges = Edges::Torus;
        Ok(Self { surface: Surface { width: Some(width), height: Some(height), edges } })
    }

    /// Whether the grid is unbounded both ways.
    pub fn is_plane(&self) -> bool {
        self.width().is_none() && self.height().is_none()
    }

    /// Whether the grid is bounded both ways. A cylinder and a strip are not.
    pub fn is_finite(&self) -> bool {
        self.width().is_some() && self.height().is_some()
    }

    /// The number of columns, or `None` if there is no end to them.
    pub fn width(&self) -> Option<&BigUint> {
        self.surface.width.as_ref().map(BigInt::magnitude)
    }

    /// The number of rows, or `None` if there is no end to them.
    pub fn height(&self) -> Option<&BigUint> {
        self.surface.height.as_ref().map(BigInt::magnitude)
    }

    /// All the cells of a finite grid.
    pub fn rect(&self) -> Option<Rect> {
        Some(Rect::new(0, 0, self.surface.width.clone()?, self.surface.height.clone()?))
    }

    /// The cell that a position means, going round joined edges as often as needed, or `None` if
    /// it lies beyond a dead edge.
    pub fn locate(&self, position: &Point) -> Option<Point> {
        self.surface.locate(position.x.clone(), position.y.clone()).map(Point::from)
    }

    /// The cells at the eight offsets from `position`, in reading order, less those beyond a dead
    /// edge. On a small grid a cell can come up more than once, and can be its own neighbour.
    pub fn neighbors(&self, position: &Point) -> Vec<Point> {
        let Some(cell) = self.locate(position) else { return Vec::new() };
        Self::OFFSETS
            .into_iter()
            .filter_map(|offset| self.locate(&(&cell + &offset.into())))
            .collect()
    }

    pub(crate) fn surface(&self) -> &Surface<BigInt> {
        &self.surface
    }

    /// The grid turned as a whole, or `None` if no suffix names it.
    pub(crate) fn transformed(&self, symmetry: Symmetry) -> Option<Self> {
        let Surface { mut width, mut height, edges } = self.surface.clone();
        let (right, down) = (symmetry.map(1, 0), symmetry.map(0, 1));
        let swaps = right.0 == 0;
        if swaps {
            std::mem::swap(&mut width, &mut height);
        }
        let turned = |axis| if (axis == Axis::X) != swaps { Axis::X } else { Axis::Y };
        let is_reversed = |axis| {
            let (x, y) = if axis == Axis::X { right } else { down };
            x + y < 0
        };
        let reverses_one = is_reversed(Axis::X) != is_reversed(Axis::Y);
        let edges = match edges {
            Edges::ShiftedTorus(axis, shift) => {
                Edges::ShiftedTorus(turned(axis), if reverses_one { -shift } else { shift })
            }
            Edges::Klein(axis, shift) => {
                // Reversed, the shift of 1 would be -1, which is the same only on a side of 2.
                let side = if turned(axis) == Axis::X { &width } else { &height };
                if shift.is_positive() && is_reversed(axis) && *side != Some(2.into()) {
                    return None;
                }
                Edges::Klein(turned(axis), shift)
            }
            Edges::Sphere if reverses_one => return None,
            edges => edges,
        };
        Some(Self { surface: Surface { width, height, edges } })
    }

    /// What to add to a position in one of Golly's files, which centre a grid on (0,0).
    pub(crate) fn file_offset(&self) -> Point {
        let half = |side: Option<&BigUint>| side.map_or(BigUint::ZERO, |side| side / 2_u8);
        Point::new(half(self.width()), half(self.height()))
    }

    /// The whole grid along each bounded side, and as much as `rect` along an unbounded one.
    pub(crate) fn across(&self, rect: &Rect) -> Rect {
        let mut own = rect.clone();
        if let Some(width) = self.width() {
            (own.x, own.width) = (BigInt::ZERO, width.clone());
        }
        if let Some(height) = self.height() {
            (own.y, own.height) = (BigInt::ZERO, height.clone());
        }
        own
    }

    /// How many cells the positions in `rect` mean, on a grid that has an unbounded side.
    pub(crate) fn area_of(&self, rect: &Rect) -> BigUint {
        let rect = if self.surface.edges == Edges::Dead { &self.clip(rect) } else { rect };
        let along =
            |length: &BigUint, side: Option<&BigUint>| side.unwrap_or(length).min(length).clone();
        along(&rect.width, self.width()) * along(&rect.height, self.height())
    }

    /// The part of `rect` that lies on the grid.
    pub(crate) fn clip(&self, rect: &Rect) -> Rect {
        self.across(rect).intersection(rect)
    }

    /// Fails unless `rule` can run on the grid.
    pub(crate) fn check_suits(&self, rule: &Rule) -> Result<()> {
        if rule.range() > 1 && !matches!(self.surface.edges, Edges::Dead | Edges::Torus) {
            return Err(Error::Unsupported(format!(
                "Larger than Life runs on the plane, on a torus with no shift (T) and within dead edges (P), but not on {self}"
            )));
        }
        Ok(())
    }

    /// Fails unless a pattern with these bounds lies on the grid.
    pub(crate) fn check_fits(&self, bounds: &Rect) -> Result<()> {
        if bounds.is_empty() || self.clip(bounds) == *bounds {
            return Ok(());
        }
        let grid = match (self.width(), self.height()) {
            (Some(width), Some(height)) => format!("{width}x{height}"),
            (Some(width), None) => format!("{width} wide"),
            (None, Some(height)) => format!("{height} high"),
            (None, None) => unreachable!("the plane holds every pattern"),
        };
        Err(Error::OutsideGrid { pattern: bounds.to_string(), grid })
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Grid({self})")
    }
}
