//! Many copies of one pattern, made by doubling: each union makes twice as many as the last.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::memo::Memo;
use super::{Op, Tree};
use crate::leaf::{AnyLeaf, with_leaf};
use crate::limits::Interrupt;
use crate::store::{Id, Quad, Store, ensure_stack};
use crate::{Error, Point, Rect, Result};

/// Each doubling may cut every level anew, so the time grows as the square of this.
const MAX_DOUBLINGS: u64 = 512;

fn check_copies(count: &BigUint) -> Result<()> {
    if count.bits() > MAX_DOUBLINGS {
        let limit = format!("2^{MAX_DOUBLINGS} - 1 along each side");
        return Err(Error::too_large("the number of copies", limit));
    }
    Ok(())
}

/// A lower bound on the nodes of a tiling, from the count, pitch and unit's length on each axis.
/// It spares a hopeless tiling the minutes that it would take to fill the memory.
///
/// Where copies stand well apart, a square that spans the pitch shows where in the pitch it starts.
/// Neighbouring squares start in as many different places as the odd part of the pitch.
fn min_nodes(axes: [(&BigUint, &BigInt, &BigUint); 2]) -> usize {
    let apart = axes.into_iter().filter(|(_, pitch, length)| *pitch.magnitude() >= *length * 2u8);
    let apart: Vec<_> = apart.map(|(count, pitch, _)| (count, pitch.magnitude())).collect();
    let lowest =
        apart.iter().map(|(_, pitch)| pitch.bits()).fold(Tree::MIN_LEVEL.into(), u64::max) + 1;
    let saturated = |n: BigUint| n.to_usize().unwrap_or(usize::MAX);
    let mut nodes = vec![1usize; MAX_DOUBLINGS as usize];
    for (count, pitch) in apart {
        let places = saturated(pitch >> pitch.trailing_zeros().unwrap_or(0));
        let squares = ((count - 1u8) * pitch) >> lowest;
        for (above, nodes) in nodes.iter_mut().enumerate() {
            let whole_squares = saturated(&squares >> above).saturating_sub(1);
            *nodes = nodes.saturating_mul(whole_squares.clamp(1, places));
        }
    }
    nodes.into_iter().filter(|&nodes| nodes > 1).fold(0, usize::saturating_add)
}

impl Tree {
    /// The union of `columns` by `rows` copies, where copy (i, j) is shifted by
    /// (i * `pitch.x`, j * `pitch.y`).
    pub fn tile(
        &self,
        store: &mut Store,
        columns: &BigUint,
        rows: &BigUint,
        pitch: &Point,
    ) -> Result<Self> {
        check_copies(columns.max(rows))?;
        if let Some(unit) = self.bounds(store).filter(|_| columns.min(rows).bits() > 0) {
            let axes = [(columns, &pitch.x, &unit.width), (rows, &pitch.y, &unit.height)];
            drop(store.budget().reserve(min_nodes(axes).saturating_mul(size_of::<Quad>()))?);
        }
        let interrupt = &store.interrupt.clone();
        let row = self.repeat(store, columns, &Point::new(pitch.x.clone(), 0), interrupt)?;
        row.repeat(store, rows, &Point::new(0, pitch.y.clone()), interrupt)
    }

    /// The union of `count` copies, each `step` further along than the last.
    ///
    /// A block of 2^k copies is only ever shifted by a multiple of 2^k steps, which leaves all its
    /// squares up to level k as they are.
    pub fn repeat(
        &self,
        store: &mut Store,
        count: &BigUint,
        step: &Point,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let length = |bit: u64| Point::new(&step.x << bit, &step.y << bit);
        let (mut block, mut copies) = (self.clone(), Self::default());
        for bit in 0..count.bits() {
            interrupt.check()?;
            if bit > 0 {
                let twin = block.shifted(&length(bit - 1));
                block = block.combine(store, &twin, Op::Union)?;
            }
            if count.bit(bit) {
                // The smaller blocks go after this one.
                let rest = copies.shifted(&length(bit));
                copies = block.combine(store, &rest, Op::Union)?;
            }
        }
        Ok(copies)
    }

    /// For each cell (x, y) of `area`, a copy of `on` if it lives and of `off` if not, shifted by
    /// (x * `pitch`, y * `pitch`).
    pub fn metafy(
        &self,
        store: &mut Store,
        [off, on]: [&Self; 2],
        pitch: &BigUint,
        area: &Rect,
    ) -> Result<Self> {
        check_copies((&area.width).max(&area.height))?;
        let live = self.crop(store, area)?.trim(store)?;
        let dead = Self::solid(store, area)?.combine(store, &live, Op::Difference)?;
        let pitch = BigInt::from(pitch.clone());
        let (dead, live) = (dead.stamp(store, off, &pitch)?, live.stamp(store, on, &pitch)?);
        dead.combine(store, &live, Op::Union)
    }

    /// A copy of `unit` for each live cell (x, y), shifted by (x * `pitch`, y * `pitch`).
    pub fn stamp(&self, store: &mut Store, unit: &Self, pitch: &BigInt) -> Result<Self> {
        let unit = unit.trim(store)?;
        let mut stamp = Stamp { unit, pitch, known: Memo::new(store), store };
        let image = stamp.image(self.root, self.level)?;
        Ok(image.shifted(&Point::new(&self.corner.x * pitch, &self.corner.y * pitch)))
    }
}

struct Stamp<'a> {
    unit: Tree,
    pitch: &'a BigInt,
    store: &'a mut Store,
    /// The root and level of each image. All have the unit's corner, so that with a pitch that is
    /// a power of two their squares line up, and nothing is cut anew.
    known: Memo<(Id, u32), (Id, u32)>,
}

impl Stamp<'_> {
    /// The copies for a square of `level` at the origin. Below the level of a leaf, a square is the
    /// top-left part of a leaf.
    fn image(&mut self, square: Id, level: u32) -> Result<Tree> {
        if square.is_empty() || level == 0 {
            let root = if square.is_empty() { square } else { self.unit.root };
            return Ok(self.unit.with_root(root));
        }
        let (root, image_level) = match self.known.get(&(square, level)) {
            Some(known) => known,
            None => {
                let image = ensure_stack(|| self.join_quadrants(square, level))?;
                self.known.insert((square, level), (image.root, image.level))?
            }
        };
        Ok(Tree { root, level: image_level, corner: self.unit.corner.clone() })
    }

    fn join_quadrants(&mut self, square: Id, level: u32) -> Result<Tree> {
        let half = self.pitch << (level - 1);
        let mut parts = Vec::new();
        for quadrant in 0..4 {
            let part = self.quadrant(square, level, quadrant)?;
            let shift = Point::new(&half * (quadrant % 2), &half * (quadrant / 2));
            parts.push(self.image(part, level - 1)?.shifted(&shift));
        }
        let span = self.unit.square().width + (half * 2u8 - self.pitch).magnitude();
        let corner = self.unit.corner.clone();
        let area = Rect::new(corner.x.clone(), corner.y.clone(), span.clone(), span);
        let frame = Tree::empty_around(&area, &corner)?;
        parts.iter().try_fold(frame, |image, part| image.combine(self.store, part, Op::Union))
    }

    fn quadrant(&mut self, square: Id, level: u32, quadrant: usize) -> Result<Id> {
        if level > self.store.leaf_level() {
            return Ok(self.store.children(square)[quadrant]);
        }
        let half = 1 << (level - 1);
        let (x, y) = (quadrant % 2 * half, quadrant / 2 * half);
        with_leaf!(self.store.kind(), L => {
            let part = L::window([self.store.leaf_as(square); 4], x, y).mask(0..half, 0..half);
            self.store.add_leaf(&part)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pattern;

    #[test]
    fn no_tiling_has_fewer_nodes_than_the_bound() {
        let unit = Pattern::from_cells([(0, 0), (4, 0), (2, 2)]).unwrap();
        let (width, height) = (BigUint::from(5u8), BigUint::from(3u8));
        let mut largest = 0;
        for (x, y) in [(10, 6), (-11, 7), (4, 13), (96, 0), (75, -3), (21, 300)] {
            for counts in [[1u32, 5000], [5000, 1], [37, 900], [100_000, 100_000]] {
                let [columns, rows] = counts.map(BigUint::from);
                let axes = [(&columns, &x.into(), &width), (&rows, &y.into(), &height)];
                let bound = min_nodes(axes);
                let field = unit.tile(columns, rows, (x, y)).unwrap();
                assert!(bound <= field.tree.count_squares(&field.store).1, "{counts:?} at {x},{y}");
                largest = largest.max(bound);
            }
        }
        assert!(largest > 10_000);
    }
}
