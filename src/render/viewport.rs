//! Which cells each dot of a picture covers.
//!
//! The *scale* is the side of a dot, in cells. Below 64 it is any whole number. From there on it
//! is a power of two times 1, 3, 5 or 7, so that a dot is made of a few whole nodes of the tree,
//! while a fitted pattern still fills most of its picture.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, ToPrimitive};

use crate::leaf::Leaf;
use crate::{Error, Point, Rect, Result};

/// The most dots in one picture.
pub(super) const MAX_DOTS: u64 = 1 << 26;

/// Below this scale, every cell is counted in exactly the dot that covers it.
const EXACT_SCALES: u32 = 64;

/// A grid of square dots laid over the plane.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Viewport {
    corner: Point,
    scale: BigUint,
    columns: u32,
    rows: u32,
    /// If given, only its cells are drawn. It starts at `corner`.
    pub(super) crop: Option<Rect>,
}

impl Viewport {
    /// `columns` by `rows` dots whose top-left cell is `corner`, each at least `scale` cells wide.
    ///
    /// A scale above 64 is rounded up to a multiple of 32 with at most three significant bits.
    ///
    /// # Errors
    /// [`Error::TooLarge`] for more than 2^26 dots.
    pub fn new(
        corner: impl Into<Point>,
        scale: impl Into<BigUint>,
        columns: u32,
        rows: u32,
    ) -> Result<Self> {
        if u64::from(columns.max(1)) * u64::from(rows.max(1)) > MAX_DOTS {
            // A side that is too long to count comes here as the longest.
            let more = if columns.max(rows) == u32::MAX { " or more" } else { "" };
            let what = format!("a picture of {columns}x{rows}{more}");
            return Err(Error::too_large(what, format!("{MAX_DOTS} dots")));
        }
        Ok(Self { corner: corner.into(), scale: drawable(scale.into()), columns, rows, crop: None })
    }

    /// The finest view of all of `rect` that takes at most `columns` by `rows` dots.
    ///
    /// It starts at the corner of `rect` and has only the dots that `rect` needs.
    ///
    /// # Errors
    /// [`Error::TooLarge`] for more than 2^26 dots.
    pub fn fit(rect: &Rect, columns: u32, rows: u32) -> Result<Self> {
        let cells_per_dot = |cells: &BigUint, dots: u32| cells.div_ceil(&dots.max(1).into());
        Self::at_scale(
            rect,
            cells_per_dot(&rect.width, columns).max(cells_per_dot(&rect.height, rows)),
        )
    }

    /// All of `rect`, with dots of at least `scale` cells that show nothing beyond it.
    pub(super) fn exactly_at_scale(rect: &Rect, scale: BigUint) -> Result<Self> {
        Ok(Self { crop: Some(rect.clone()), ..Self::at_scale(rect, scale)? })
    }

    fn at_scale(rect: &Rect, scale: BigUint) -> Result<Self> {
        let scale = drawable(scale);
        let dots = |cells: &BigUint| cells.div_ceil(&scale).to_u32().unwrap_or(u32::MAX);
        let (columns, rows) = (dots(&rect.width), dots(&rect.height));
        Self::new(rect.corner(), scale, columns, rows)
    }

    /// Like [`Self::fit`], but the dots at the edge show no cells beyond `rect`.
    pub(super) fn fit_exactly(rect: &Rect, columns: u32, rows: u32) -> Result<Self> {
        Ok(Self { crop: Some(rect.clone()), ..Self::fit(rect, columns, rows)? })
    }

    /// The number of dots across.
    pub fn columns(&self) -> u32 {
        self.columns
    }

    /// The number of dots down.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    /// The side of one dot, in cells.
    pub fn scale(&self) -> &BigUint {
        &self.scale
    }

    /// The cells in view.
    pub fn rect(&self) -> Rect {
        let side = |dots: u32| BigInt::from(&self.scale * dots);
        let Point { x, y } = self.corner.clone();
        Rect::new(x, y, side(self.columns), side(self.rows))
    }

    /// The scale as `(count, level)`: a dot is `count` blocks wide, and a block 2^`level` cells.
    /// Blocks are single cells or whole nodes, never parts of a leaf.
    pub(super) fn blocks(&self) -> (i64, u64) {
        let exact = self.scale < EXACT_SCALES.into();
        let level = if exact { 0 } else { self.scale.trailing_zeros().unwrap_or(0) };
        ((&self.scale >> level).to_i64().expect("a scale has few significant bits"), level)
    }
}

/// The first scale from `wanted` on that can be drawn.
fn drawable(wanted: BigUint) -> BigUint {
    if wanted < EXACT_SCALES.into() {
        return wanted.max(BigUint::one());
    }
    let level = (wanted.bits() - 3).max(Leaf::LEVEL.into());
    (((wanted - 1u32) >> level) + 1u32) << level
}
