//! Small objects as sorted lists of cells.
//!
//! The proofs look at many objects of a few cells, one generation at a time. For that a list of
//! machine words is quicker than a tree. Every list here is sorted by x, then y.

use num_traits::ToPrimitive;

pub(super) use crate::apgcode::{Cell, Offset, moved, neighbourhood_bit, step, translation};
use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::{BigInt, Limits, Pattern, Point, Result, Rule};

/// Two cells *touch* if neither coordinate differs by more than this. Only then can one
/// neighbourhood hold both, so objects that do not touch cannot affect each other.
pub(super) fn reach(rule: &Rule) -> i64 {
    2 * i64::from(rule.range())
}

/// A box of cells, both corners included, indexed by axis.
#[derive(Debug, Clone, Copy)]
pub(super) struct Bounds {
    pub low: [i64; 2],
    pub high: [i64; 2],
}

impl Bounds {
    /// The box around some cells, of which there must be at least one.
    pub fn of(cells: &[Cell]) -> Self {
        let boxes = cells.iter().map(|&Cell { x, y, .. }| Self { low: [x, y], high: [x, y] });
        boxes.reduce(Self::hull).expect("objects have cells")
    }

    pub fn hull(self, other: Self) -> Self {
        Self {
            low: [0, 1].map(|axis| self.low[axis].min(other.low[axis])),
            high: [0, 1].map(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    pub fn moved(self, (dx, dy): Offset) -> Self {
        let moved = |[x, y]: [i64; 2]| [x + dx, y + dy];
        Self { low: moved(self.low), high: moved(self.high) }
    }

    /// Whether some cell of this box is within `distance` of some cell of the other.
    pub fn is_within(self, distance: i64, other: Self) -> bool {
        (0..2).all(|axis| {
            self.low[axis] <= other.high[axis] + distance
                && other.low[axis] <= self.high[axis] + distance
        })
    }

    /// The distance from this box to a cell, along the axis on which it is greater.
    pub fn distance(self, Cell { x, y, .. }: Cell) -> i64 {
        let along = |axis: usize, at: i64| (self.low[axis] - at).max(at - self.high[axis]);
        along(0, x).max(along(1, y)).max(0)
    }

    /// The longer side.
    pub fn size(self) -> i64 {
        (self.high[0] - self.low[0]).max(self.high[1] - self.low[1]) + 1
    }
}

/// The same shape with its first cell at (0,0).
pub(super) fn normalized(cells: &[Cell]) -> Vec<Cell> {
    let (x, y) = cells.first().map(|cell| cell.place()).unwrap_or_default();
    moved(cells, (-x, -y)).collect()
}

pub(super) fn sorted(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut cells: Vec<Cell> = cells.into_iter().collect();
    cells.sort_unstable();
    cells
}

/// The indices of the cells within `distance` of a position.
pub(super) fn near(cells: &[Cell], (x, y): Offset, distance: i64) -> impl Iterator<Item = usize> {
    (x - distance..=x + distance).flat_map(move |column| {
        let first = cells.partition_point(|cell| cell.place() < (column, y - distance));
        (first..cells.len())
            .take_while(move |&index| cells[index].place() <= (column, y + distance))
    })
}

/// Whether `a` touches `b` moved by `offset`.
pub(super) fn touch(a: &[Cell], b: &[Cell], offset: Offset, reach: i64) -> bool {
    if a.len() < b.len() {
        return touch(b, a, (-offset.0, -offset.1), reach);
    }
    moved(b, offset).any(|cell| near(a, cell.place(), reach).next().is_some())
}

/// The smallest pieces of which no two touch.
pub(super) fn pieces(cells: &[Cell], reach: i64) -> Vec<Vec<Cell>> {
    let mut sets = UnionFind::new(cells.len());
    // Where the cells that touch the current one start, in its own column and the next ones.
    let mut starts = vec![0; reach as usize + 1];
    for (index, &Cell { x, y, .. }) in cells.iter().enumerate() {
        for (column, start) in (x..).zip(&mut starts) {
            while cells.get(*start).is_some_and(|cell| cell.place() < (column, y - reach)) {
                *start += 1;
            }
            let touching =
                cells[*start..].iter().take_while(|cell| cell.place() <= (column, y + reach));
            for (other, _) in (*start..).zip(touching) {
                sets.join(index, other);
            }
        }
    }
    sets.gather(cells.iter().copied())
}

/// Disjoint sets of indices, for gathering cells into objects.
#[derive(Clone)]
pub(super) struct UnionFind {
    /// Each index points to a smaller one in its set, or to itself if it is the smallest.
    parents: Vec<usize>,
}

impl UnionFind {
    pub fn new(len: usize) -> Self {
        Self { parents: (0..len).collect() }
    }

    /// The smallest member of the set that holds `index`.
    pub fn find(&mut self, mut index: usize) -> usize {
        while self.parents[index] != index {
            self.parents[index] = self.parents[self.parents[index]];
            index = self.parents[index];
        }
        index
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.parents[a.max(b)] = a.min(b);
    }

    /// The number of sets.
    pub fn count(&self) -> usize {
        self.parents.iter().enumerate().filter(|&(index, &parent)| index == parent).count()
    }

    /// For each index, the number of its set, counting sets in order of their smallest members.
    pub fn labels(&self) -> Vec<usize> {
        let (mut labels, mut count) = (Vec::with_capacity(self.parents.len()), 0);
        for (index, &parent) in self.parents.iter().enumerate() {
            labels.push(if parent == index { count } else { labels[parent] });
            count += usize::from(parent == index);
        }
        labels
    }

    /// Puts one item per index into one list per set, keeping their order.
    pub fn gather<T>(&self, items: impl IntoIterator<Item = T>) -> Vec<Vec<T>> {
        let mut lists: Vec<Vec<T>> = (0..self.count()).map(|_| Vec::new()).collect();
        for (label, item) in self.labels().into_iter().zip(items) {
            lists[label].push(item);
        }
        lists
    }
}

/// The pattern of these cells, in any order.
pub(super) fn to_pattern(cells: &[Cell], limits: &Limits) -> Result<Pattern> {
    let (places, states): (Vec<_>, Vec<_>) = cells.iter().map(|it| (it.place(), it.state)).unzip();
    let kind = if states.iter().all(|&it| it == 1) { LeafKind::Bits } else { LeafKind::States };
    Pattern::build(limits, kind, |store| Tree::from_small_cells(store, &places, &states))
}

/// Far more than the size of any object.
pub(super) const MAX_GAP: i64 = 1 << 32;

/// Coordinate compression: a pattern's cells in machine words, however far apart they lie.
///
/// Any run of empty columns or rows longer than [`MAX_GAP`] is shortened to that. So every object
/// keeps its shape, and pieces that were far apart still are.
#[derive(Default)]
pub(super) struct Coordinates {
    axes: [CompressedAxis; 2],
}

/// Where each unbroken stretch starts, compressed and on the plane. Empty if nothing moved.
#[derive(Default)]
struct CompressedAxis(Vec<(i64, BigInt)>);

impl Coordinates {
    /// Lists the cells, of which there must be fewer than 2^24.
    pub fn compress(pattern: &Pattern) -> (Self, Vec<Cell>) {
        let is_near = |&Cell { x, y, .. }: &Cell| x.unsigned_abs().max(y.unsigned_abs()) < 1 << 56;
        if let Some(cells) = pattern.small_cells().filter(|cells| cells.iter().all(is_near)) {
            return (Self::default(), sorted(cells));
        }
        let (xs, ys, states): (Vec<_>, Vec<_>, Vec<_>) =
            pattern.cells_with_states().map(|(cell, state)| (cell.x, cell.y, state)).collect();
        let ((across, xs), (down, ys)) =
            (CompressedAxis::shorten(&xs), CompressedAxis::shorten(&ys));
        let cells = xs.into_iter().zip(ys).zip(states).map(|((x, y), state)| Cell { x, y, state });
        (Self { axes: [across, down] }, sorted(cells))
    }

    /// Where one of the listed cells is on the plane.
    pub fn locate(&self, Cell { x, y, .. }: Cell) -> Point {
        Point::new(self.axes[0].locate(x), self.axes[1].locate(y))
    }
}

impl CompressedAxis {
    fn shorten(places: &[BigInt]) -> (Self, Vec<i64>) {
        let mut order: Vec<usize> = (0..places.len()).collect();
        order.sort_unstable_by_key(|&index| &places[index]);
        let (mut stretches, mut short) = (Vec::new(), vec![0; places.len()]);
        let (mut at, mut previous) = (0, None);
        for index in order {
            let place = &places[index];
            let gap = previous.replace(place).and_then(|previous| (place - previous).to_i64());
            at += gap.map_or(MAX_GAP, |gap| gap.min(MAX_GAP));
            if gap.is_none_or(|gap| gap > MAX_GAP) {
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
