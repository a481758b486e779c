//! A grid with joined edges, laid out on the plane: the grid itself, and copies all around it.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Zero};

use crate::limits::Interrupt;
use crate::pattern::{Op, Tree};
use crate::store::Store;
use crate::topology::{Axis, Edges};
use crate::{Grid, Point, Rect, Result, Symmetry};

/// The cells that the positions in `area` mean, given the grid's own in `tree`, which has `bounds`.
///
/// Only on a plain torus may `area` reach beyond the grid by more than one of its sides.
pub(crate) fn unroll(
    store: &mut Store,
    tree: &Tree,
    bounds: &Rect,
    grid: &Grid,
    area: &Rect,
    interrupt: &Interrupt,
) -> Result<Tree> {
    let (surface, end) = (grid.surface(), area.end());
    let columns = copies_between(&area.x, &end.x, &surface.width);
    let rows = copies_between(&area.y, &end.y, &surface.height);
    let size = Point::new(
        surface.width.clone().unwrap_or_default(),
        surface.height.clone().unwrap_or_default(),
    );
    if surface.edges == Edges::Torus && (&columns.1).max(&rows.1) > &BigUint::from(3_u8) {
        let first = tree.shifted(&Point::new(columns.0 * &size.x, rows.0 * &size.y));
        // A power of two of copies takes the fewest unions.
        let enough = |count: &BigUint| BigUint::one() << (count - 1_u8).bits();
        let row = first.repeat(store, &enough(&columns.1), &Point::new(size.x, 0), interrupt)?;
        let field = row.repeat(store, &enough(&rows.1), &Point::new(0, size.y), interrupt)?;
        return field.crop(store, area);
    }

    // A shift can bring in a copy from two places away.
    let nearby = |side: &BigInt| if side.is_zero() { 0..=0 } else { -2..=2 };
    let mut unrolled = tree.crop(store, area)?;
    for (column, row) in nearby(&size.x).flat_map(|x| nearby(&size.y).map(move |y| (x, y))) {
        let copy = GridCopy::new(&surface.edges, &size, column, row);
        let wanted = copy.source_of(area).intersection(bounds);
        if (column, row) != (0, 0) && !wanted.is_empty() {
            interrupt.check()?;
            let part = tree.crop(store, &wanted)?.transform(store, copy.symmetry)?;
            unrolled = unrolled.combine(store, &part.shifted(&copy.offset), Op::Union)?;
        }
    }
    Ok(unrolled)
}

/// The first copy along one side that reaches from `start` up to `end`, and how many there are.
fn copies_between(start: &BigInt, end: &BigInt, side: &Option<BigInt>) -> (BigInt, BigUint) {
    let Some(side) = side else { return (BigInt::ZERO, BigUint::one()) };
    let first = start.div_floor(side);
    let count = end.div_ceil(side) - &first;
    (first, count.into_parts().1)
}

/// How one copy of the grid is laid: each cell is turned by `symmetry`, then moved by `offset`.
struct GridCopy {
    symmetry: Symmetry,
    offset: Point,
}

impl GridCopy {
    fn new(edges: &Edges<BigInt>, size: &Point, column: i8, row: i8) -> Self {
        use Symmetry::{FlipX, FlipY, Identity, Rotate90, Rotate180, Rotate270};
        let (symmetry, slide) = match (edges, column % 2 != 0, row % 2 != 0) {
            (Edges::ShiftedTorus(Axis::X, shift), ..) => (Identity, Point::new(shift * -row, 0)),
            (Edges::ShiftedTorus(Axis::Y, shift), ..) => (Identity, Point::new(0, shift * -column)),
            (Edges::Klein(Axis::X, shift), _, true) => (FlipX, Point::new(-shift, 0)),
            (Edges::Klein(Axis::Y, shift), true, _) => (FlipY, Point::new(0, -shift)),
            (Edges::CrossSurface | Edges::Sphere, true, true) => (Rotate180, Point::default()),
            (Edges::CrossSurface, false, true) => (FlipX, Point::default()),
            (Edges::CrossSurface, true, false) => (FlipY, Point::default()),
            (Edges::Sphere, false, true) => (Rotate270, Point::default()),
            (Edges::Sphere, true, false) => (Rotate90, Point::default()),
            _ => (Identity, Point::default()),
        };
        let corner = &Point::new(&size.x * column, &size.y * row) + &slide;
        let turned = match symmetry {
            Identity => Point::default(),
            _ => image(symmetry, &Rect::between(Point::default(), size)).corner(),
        };
        Self { symmetry, offset: &corner - &turned }
    }

    /// The cells that this copy puts in `area`, whether or not the grid has them.
    fn source_of(&self, area: &Rect) -> Rect {
        let inverse = match self.symmetry {
            Symmetry::Rotate90 => Symmetry::Rotate270,
            Symmetry::Rotate270 => Symmetry::Rotate90,
            its_own => its_own,
        };
        image(inverse, &moved(area, &-&self.offset))
    }
}

pub(in crate::engine) fn moved(rect: &Rect, by: &Point) -> Rect {
    Rect { x: &rect.x + &by.x, y: &rect.y + &by.y, ..rect.clone() }
}

/// Where the cells of a rectangle that is not empty go.
fn image(symmetry: Symmetry, rect: &Rect) -> Rect {
    let corners = [rect.corner(), &rect.end() - &Point::new(1, 1)];
    let [first, last] =
        corners.map(|cell| symmetry.apply(&cell)).map(|c| Rect::new(c.x, c.y, 1, 1));
    first.hull(&last)
}
