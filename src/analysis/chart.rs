//! A pattern's cells in machine words, however far apart they lie.
//!
//! Any run of empty columns or rows longer than [`FAR`] is shortened to that. Objects are much
//! smaller, so every object keeps its shape, and pieces that were far apart still are.

use num_traits::ToPrimitive;

use super::cells::{self, Cell};
use crate::{BigInt, Pattern, Point};

pub(super) const FAR: i64 = 1 << 32;

/// The way back from the chart to the plane.
#[derive(Default)]
pub(super) struct Chart {
    axes: [Axis; 2],
}

/// Where each unbroken stretch starts, on the chart and on the plane. None means no change.
#[derive(Default)]
struct Axis(Vec<(i64, BigInt)>);

impl Chart {
    /// Lists the cells, of which there must be fewer than 2^24.
    pub fn draw(pattern: &Pattern) -> (Self, Vec<Cell>) {
        let is_near = |&(x, y): &Cell| x.unsigned_abs().max(y.unsigned_abs()) < 1 << 56;
        if let Some(cells) = pattern.small_cells().filter(|cells| cells.iter().all(is_near)) {
            return (Self::default(), cells::sorted(cells));
        }
        let (xs, ys): (Vec<_>, Vec<_>) = pattern.cells().map(|cell| (cell.x, cell.y)).unzip();
        let ((across, xs), (down, ys)) = (Axis::shorten(&xs), Axis::shorten(&ys));
        (Self { axes: [across, down] }, cells::sorted(xs.into_iter().zip(ys)))
    }

    /// Where one of the listed cells is on the plane.
    pub fn locate(&self, (x, y): Cell) -> Point {
        Point::new(self.axes[0].locate(x), self.axes[1].locate(y))
    }
}

impl Axis {
    fn shorten(places: &[BigInt]) -> (Self, Vec<i64>) {
        let mut order: Vec<usize> = (0..places.len()).collect();
        order.sort_unstable_by_key(|&index| &places[index]);
        let (mut stretches, mut short) = (Vec::new(), vec![0; places.len()]);
        let (mut at, mut previous) = (0, None);
        for index in order {
            let place = &places[index];
            let gap = previous.replace(place).and_then(|previous| (place - previous).to_i64());
            at += gap.map_or(FAR, |gap| gap.min(FAR));
            if gap.is_none_or(|gap| gap > FAR) {
                stretches.push((at, place.clone()));
            }
            short[index] = at;
        }
        (Self(stretches), short)
    }

    fn locate(&self, at: i64) -> BigInt {
        let begun = &self.0[..self.0.partition_point(|&(start, _)| start <= at)];
        begun.last().map_or_else(|| at.into(), |(start, place)| place + (at - start))
    }
}
