//! The cells that a rectangle of positions means, where it reaches across joined edges.
//!
//! The rectangle is cut wherever it enters another copy of the grid, and each piece is laid on the
//! grid itself. Pieces may overlap there.

use num_bigint::BigInt;
use num_integer::Integer;

use super::{Axis, Edges, Grid, Surface};
use crate::{Error, Point, Rect, Result};

/// Only on a shifted torus can each of many copies add other cells.
const MAX_COPIES: usize = 4096;

/// Where a stretch of one coordinate starts, and its length.
type Stretch = (BigInt, BigInt);

impl Grid {
    /// Rectangles on the grid that hold just the cells which the positions in `rect` mean.
    pub(crate) fn cover(&self, rect: &Rect) -> Result<Vec<Rect>> {
        let clipped = self.clip(rect);
        if self.surface.edges == Edges::Dead || clipped == *rect || rect.is_empty() {
            return Ok(vec![clipped]);
        }
        let on_grid = |piece: &Rect| {
            let [first, last] = [piece.corner(), &piece.end() - &Point::new(1, 1)].map(|corner| {
                let Point { x, y } = self.locate(&corner).expect("no edge is dead");
                Rect::new(x, y, 1, 1)
            });
            first.hull(&last)
        };
        Ok(self.pieces(rect)?.iter().map(on_grid).collect())
    }

    /// `rect`, cut wherever it enters another copy of the grid. Once the copies are laid as
    /// earlier ones were, the rest is left out.
    pub(crate) fn pieces(&self, rect: &Rect) -> Result<Vec<Rect>> {
        let Surface { width, height, edges } = &self.surface;
        let (axis, shift) = match edges {
            Edges::ShiftedTorus(axis, shift) | Edges::Klein(axis, shift) => (*axis, shift.clone()),
            _ => (Axis::X, BigInt::ZERO),
        };
        let x = (rect.x.clone(), BigInt::from(rect.width.clone()));
        let y = (rect.y.clone(), BigInt::from(rect.height.clone()));
        let (along, side, across, other_side) =
            if axis == Axis::X { (x, width, y, height) } else { (y, height, x, width) };
        // After so many copies across, they are laid as before.
        let is_shifted = matches!(edges, Edges::ShiftedTorus(..));
        let copies = match side {
            Some(side) if is_shifted && along.1 < *side => side / side.gcd(&shift),
            _ => 2.into(),
        };
        let mut pieces = Vec::new();
        for (index, strip) in cut(&across, other_side, &BigInt::ZERO, &copies).enumerate() {
            if index > MAX_COPIES {
                let limit = format!("{MAX_COPIES} laps of a shifted torus");
                return Err(Error::too_large("the rectangle", limit));
            }
            let copy = other_side.as_ref().map_or(BigInt::ZERO, |side| strip.0.div_floor(side));
            let offset = if is_shifted { copy } else { copy.mod_floor(&2.into()) } * &shift;
            for stretch in cut(&along, side, &offset, &2.into()) {
                let (x, y) = if axis == Axis::X { (&stretch, &strip) } else { (&strip, &stretch) };
                let [width, height] = [&x.1, &y.1].map(|length| length.magnitude().clone());
                pieces.push(Rect::new(x.0.clone(), y.0.clone(), width, height));
            }
        }
        Ok(pieces)
    }
}

/// At most `copies` sides of a stretch, cut where a position plus `offset` is a multiple of `side`.
fn cut<'a>(
    (start, length): &Stretch,
    side: &'a Option<BigInt>,
    offset: &'a BigInt,
    copies: &BigInt,
) -> impl Iterator<Item = Stretch> + use<'a> {
    let length = side.iter().fold(length.clone(), |length, side| length.min(side * copies));
    let (mut start, end) = (start.clone(), start + length);
    std::iter::from_fn(move || {
        let room = side.as_ref().map(|side| side - (&start + offset).mod_floor(side));
        let length = room.into_iter().fold(&end - &start, BigInt::min);
        let next = &start + &length;
        (start < end).then(|| (std::mem::replace(&mut start, next), length))
    })
}
