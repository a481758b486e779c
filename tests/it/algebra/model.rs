//! Sets of cells, and seeded ways to come by them.

use std::collections::BTreeSet;

use lifejump::{BigInt, Pattern, Point, Rect};
use proptest::prelude::*;

pub type Cells = BTreeSet<Point>;

/// Mostly near the origin, where patterns meet; sometimes at the limits of machine words.
pub fn coordinate() -> impl Strategy<Value = BigInt> {
    let far = (prop::sample::select(vec![10, 31, 32, 62, 63, 64, 127, 200]), -1..=1, -40..40);
    prop_oneof![
        6 => (-70..70).prop_map(BigInt::from),
        1 => (-2..=2).prop_map(|leaves| BigInt::from(32 * leaves)),
        1 => far.prop_map(|(bits, sign, near)| (BigInt::from(sign) << bits) + near),
    ]
}

pub fn point() -> impl Strategy<Value = Point> {
    (coordinate(), coordinate()).prop_map(Point::from)
}

pub fn rect() -> impl Strategy<Value = Rect> {
    (point(), point()).prop_map(|(a, b)| {
        let size = &b - &a;
        Rect::new(
            a.x.min(b.x),
            a.y.min(b.y),
            size.x.magnitude().clone(),
            size.y.magnitude().clone(),
        )
    })
}

/// A pattern of up to three clumps, whose tree is cut at a random offset, and its cells.
pub fn sample() -> impl Strategy<Value = (Pattern, Cells)> {
    let clump = (point(), prop::sample::select(vec![3, 12, 70])).prop_flat_map(|(corner, side)| {
        let cell = (0..side, 0..side).prop_map(move |cell| &corner + &cell.into());
        prop::collection::vec(cell, 1..60)
    });
    (prop::collection::vec(clump, 0..4), point()).prop_map(|(clumps, offset)| {
        let cells: Cells = clumps.into_iter().flatten().collect();
        let pattern = Pattern::from_cells(cells.iter().map(|cell| cell - &offset)).unwrap();
        (pattern.shift(offset), cells)
    })
}

pub fn cells_of(pattern: &Pattern) -> Cells {
    pattern.cells().collect()
}

pub fn shifted(cells: &Cells, by: &Point) -> Cells {
    cells.iter().map(|cell| cell + by).collect()
}

pub fn inside(cells: &Cells, rect: &Rect) -> Cells {
    cells.iter().filter(|cell| rect.contains(cell)).cloned().collect()
}

pub fn glider() -> Pattern {
    Pattern::from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]).unwrap()
}
