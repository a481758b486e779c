//! Points, rectangles and symmetries, exact at any size. x grows to the right and y downward.

use std::fmt;
use std::ops::{Add, Neg, Sub};

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

/// The position of a cell, or the offset between two. Points sort by x, then y.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Point {
    /// The column, growing to the right.
    pub x: BigInt,
    /// The row, growing downward.
    pub y: BigInt,
}

impl Point {
    /// A point's size with the least that the allocator gives its two numbers.
    pub(crate) const BYTES: usize = size_of::<Self>() + 64;

    /// The point (`x`, `y`), from integers of any type.
    pub fn new(x: impl Into<BigInt>, y: impl Into<BigInt>) -> Self {
        Self { x: x.into(), y: y.into() }
    }
}

impl<X: Into<BigInt>, Y: Into<BigInt>> From<(X, Y)> for Point {
    fn from((x, y): (X, Y)) -> Self {
        Self::new(x, y)
    }
}

impl From<&Point> for Point {
    fn from(point: &Point) -> Self {
        point.clone()
    }
}

impl Add for &Point {
    type Output = Point;
    fn add(self, other: &Point) -> Point {
        Point::new(&self.x + &other.x, &self.y + &other.y)
    }
}

impl Sub for &Point {
    type Output = Point;
    fn sub(self, other: &Point) -> Point {
        Point::new(&self.x - &other.x, &self.y - &other.y)
    }
}

impl Neg for &Point {
    type Output = Point;
    fn neg(self) -> Point {
        Point::new(-&self.x, -&self.y)
    }
}

impl fmt::Display for Point {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.x, self.y)
    }
}

/// The direction of a row, or of a column.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Axis {
    X,
    Y,
}

/// A rectangle of cells, given by its top-left cell and its size.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Rect {
    /// The leftmost column.
    pub x: BigInt,
    /// The top row.
    pub y: BigInt,
    /// The number of columns.
    pub width: BigUint,
    /// The number of rows.
    pub height: BigUint,
}

impl Rect {
    /// The rectangle whose top-left cell is (`x`, `y`). A negative width or height counts as 0.
    pub fn new(
        x: impl Into<BigInt>,
        y: impl Into<BigInt>,
        width: impl Into<BigInt>,
        height: impl Into<BigInt>,
    ) -> Self {
        let size = |length: BigInt| BigUint::try_from(length).unwrap_or_default();
        Self { x: x.into(), y: y.into(), width: size(width.into()), height: size(height.into()) }
    }

    /// The cells from `corner` up to, but not including, the column and row of `end`.
    pub(crate) fn between(corner: Point, end: &Point) -> Self {
        let size = end - &corner;
        Self::new(corner.x, corner.y, size.x, size.y)
    }

    /// The top-left cell.
    pub fn corner(&self) -> Point {
        Point::new(self.x.clone(), self.y.clone())
    }

    /// The first column to the right of the rectangle and the first row below it.
    pub fn end(&self) -> Point {
        &self.corner() + &Point::new(self.width.clone(), self.height.clone())
    }

    /// Whether the rectangle holds no cell.
    pub fn is_empty(&self) -> bool {
        self.width.is_zero() || self.height.is_zero()
    }

    /// Whether the cell at `point` lies inside.
    pub fn contains(&self, point: &Point) -> bool {
        let end = self.end();
        (&self.x..&end.x).contains(&&point.x) && (&self.y..&end.y).contains(&&point.y)
    }

    /// The rectangle with `margin` more cells on every side, or fewer if it is negative.
    #[must_use]
    pub fn grown(&self, margin: impl Into<BigInt>) -> Self {
        let margin = margin.into();
        let margin = Point::new(margin.clone(), margin);
        Self::between(&self.corner() - &margin, &(&self.end() + &margin))
    }

    /// The cells in both rectangles, which may be none.
    #[must_use]
    pub fn intersection(&self, other: &Self) -> Self {
        let (a, b) = (self.end(), other.end());
        let corner = Point::new((&self.x).max(&other.x).clone(), (&self.y).max(&other.y).clone());
        Self::between(corner, &Point::new(a.x.min(b.x), a.y.min(b.y)))
    }

    /// The smallest rectangle around both.
    #[must_use]
    pub fn hull(&self, other: &Self) -> Self {
        let (a, b) = (self.end(), other.end());
        let corner = Point::new((&self.x).min(&other.x).clone(), (&self.y).min(&other.y).clone());
        Self::between(corner, &Point::new(a.x.max(b.x), a.y.max(b.y)))
    }
}

impl fmt::Display for Rect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{} at ({},{})", self.width, self.height, self.x, self.y)
    }
}

/// A rotation or reflection of the plane that keeps the cell (0,0) in place.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Default)]
#[non_exhaustive]
pub enum Symmetry {
    /// (x, y) stays.
    #[default]
    Identity,
    /// A quarter turn clockwise: (x, y) goes to (-y, x).
    Rotate90,
    /// A half turn: (x, y) goes to (-x, -y).
    Rotate180,
    /// A quarter turn anticlockwise: (x, y) goes to (y, -x).
    Rotate270,
    /// Left and right change places: (x, y) goes to (-x, y).
    FlipX,
    /// Top and bottom change places: (x, y) goes to (x, -y).
    FlipY,
    /// (x, y) goes to (y, x).
    Transpose,
    /// (x, y) goes to (-y, -x).
    AntiTranspose,
}

impl Symmetry {
    /// All eight, the identity first.
    pub const ALL: [Self; 8] = [
        Self::Identity,
        Self::Rotate90,
        Self::Rotate180,
        Self::Rotate270,
        Self::FlipX,
        Self::FlipY,
        Self::Transpose,
        Self::AntiTranspose,
    ];

    /// Where the cell at `point` goes.
    pub fn apply(self, point: &Point) -> Point {
        self.map(point.x.clone(), point.y.clone()).into()
    }

    /// [`Self::apply`] for any signed type.
    pub(crate) fn map<T: Neg<Output = T>>(self, x: T, y: T) -> (T, T) {
        match self {
            Self::Identity => (x, y),
            Self::Rotate90 => (-y, x),
            Self::Rotate180 => (-x, -y),
            Self::Rotate270 => (y, -x),
            Self::FlipX => (-x, y),
            Self::FlipY => (x, -y),
            Self::Transpose => (y, x),
            Self::AntiTranspose => (-y, -x),
        }
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Identity => "identity",
            Self::Rotate90 => "rotate-90",
            Self::Rotate180 => "rotate-180",
            Self::Rotate270 => "rotate-270",
            Self::FlipX => "flip-x",
            Self::FlipY => "flip-y",
            Self::Transpose => "transpose",
            Self::AntiTranspose => "anti-transpose",
        })
    }
}

/// Parses the names that [`Symmetry`] displays as.
impl std::str::FromStr for Symmetry {
    type Err = crate::Error;

    fn from_str(name: &str) -> crate::Result<Self> {
        Self::ALL.into_iter().find(|symmetry| symmetry.to_string() == name).ok_or_else(|| {
            let names = Self::ALL.map(|symmetry| symmetry.to_string()).join(", ");
            crate::Error::Unsupported(format!("there is no symmetry {name:?}; choose from {names}"))
        })
    }
}
