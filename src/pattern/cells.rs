//! From lists of cells and from bitmaps to a tree, and back.

use std::convert::Infallible;

use num_bigint::BigUint;

use super::Tree;
use super::soup::scramble;
use super::tree::Offset;
use crate::BigInt;
use crate::leaf::{AnyLeaf, Leaf, with_leaf};
use crate::store::{Id, Store, StoredLeaf, ensure_stack};
use crate::{Point, Rect, Result};

/// A cell counted from a tree's corner, in machine words or in big integers.
trait TreePath {
    fn quadrant(&self, level: u32) -> usize;
    fn within(&self, level: u32) -> (usize, usize);
}

impl TreePath for Offset {
    fn quadrant(&self, level: u32) -> usize {
        Offset::quadrant(self, level)
    }

    fn within(&self, level: u32) -> (usize, usize) {
        Offset::within(self, level)
    }
}

impl TreePath for (u64, u64) {
    fn quadrant(&self, level: u32) -> usize {
        ((self.0 >> level & 1) + 2 * (self.1 >> level & 1)) as usize
    }

    fn within(&self, level: u32) -> (usize, usize) {
        (self.0 as usize % (1 << level), self.1 as usize % (1 << level))
    }
}

/// The root of `level` over `cells`, which are in `states`, or all in state 1 if that is empty.
fn assemble_cells<T: TreePath>(
    store: &mut Store,
    cells: impl ExactSizeIterator<Item = T>,
    states: &[u8],
    level: u32,
) -> Result<Id> {
    fn of<L: StoredLeaf, T: TreePath, S: Copy>(
        store: &mut Store,
        cells: impl ExactSizeIterator<Item = (T, S)>,
        level: u32,
        state: impl Fn(S) -> u8,
    ) -> Result<Id> {
        let _list = store.budget().reserve(cells.len() * size_of::<(T, S)>())?;
        assemble(store, &mut cells.collect::<Vec<_>>(), level, &|leaf: &mut L, (cell, extra)| {
            let (x, y) = cell.within(L::LEVEL);
            leaf.set_state(x, y, leaf.state(x, y).max(state(*extra)));
        })
    }
    with_leaf!(store.kind(), L => match states {
        [] => of::<L, _, _>(store, cells.map(|cell| (cell, ())), level, |()| 1),
        _ => of::<L, _, _>(store, cells.zip(states), level, |&state| state),
    })
}

impl Tree {
    /// The tree with `cells` in `states`, or all in state 1 if that list is empty.
    pub fn from_points(store: &mut Store, cells: &[Point], states: &[u8]) -> Result<Self> {
        let Some(frame) = frame_for(cells.iter().map(|cell| (&cell.x, &cell.y)), Clone::clone)?
        else {
            return Ok(Self::default());
        };
        let offsets = cells.iter().map(|cell| frame.offset_of(cell).expect("it is in the frame"));
        Ok(frame.with_root(assemble_cells(store, offsets, states, frame.level)?))
    }

    /// [`Self::from_points`] without a big integer for each cell.
    pub fn from_small_cells(
        store: &mut Store,
        cells: &[(i64, i64)],
        states: &[u8],
    ) -> Result<Self> {
        let Some(frame) = frame_for(cells.iter().copied(), Into::into)? else {
            return Ok(Self::default());
        };
        let corner = (i64::try_from(&frame.corner.x), i64::try_from(&frame.corner.y));
        let ((Ok(left), Ok(top)), ..=64) = (corner, frame.level) else {
            let cells: Vec<_> = cells.iter().map(|&cell| cell.into()).collect();
            return Self::from_points(store, &cells, states);
        };
        let offsets = cells.iter().map(|&(x, y)| (x.abs_diff(left), y.abs_diff(top)));
        Ok(frame.with_root(assemble_cells(store, offsets, states, frame.level)?))
    }

    /// The rectangle of `size` at the origin. `leaf_at` is given the corner of each leaf, and how
    /// many of its columns and rows are in the rectangle.
    pub fn from_leaves<L: StoredLeaf>(
        store: &mut Store,
        (width, height): (u64, u64),
        leaf_at: &impl Fn(u64, u64, (usize, usize)) -> L,
    ) -> Result<Self> {
        let level = width.max(height).next_power_of_two().ilog2().max(Self::MIN_LEVEL);
        let root = square_of_leaves(store, level, (0, 0), (width, height), leaf_at)?;
        Ok(Self { root, level, corner: Point::default() })
    }

    /// A bitmap at the origin, whose rows are `stride` words apart with the lowest bit leftmost.
    pub fn from_bitmap(
        store: &mut Store,
        (width, height): (usize, usize),
        words: &[u64],
        stride: usize,
    ) -> Result<Self> {
        Self::from_leaves(store, (width as u64, height as u64), &|x, y, (columns, rows)| {
            let (x, y) = (x as usize, y as usize);
            let row = |row: usize| (words[(y + row) * stride + x / 64] >> (x % 64)) as u32;
            let cells = std::array::from_fn(|at| if at < rows { row(at) } else { 0 });
            Leaf::from_bit_rows(cells).mask(0..columns, 0..rows)
        })
    }

    /// The leaves that `paint` makes from `pieces`, each of which comes with its leaf's corner.
    pub fn from_pieces<L: StoredLeaf, T>(
        store: &mut Store,
        pieces: &[((i64, i64), T)],
        paint: impl Fn(&mut L, &T),
    ) -> Result<Self> {
        let Some(frame) = frame_for(pieces.iter().map(|piece| piece.0), Into::into)? else {
            return Ok(Self::default());
        };
        let corner = [&frame.corner.x, &frame.corner.y]
            .map(|n| i64::try_from(n).expect("the pieces are near"));
        let mut placed: Vec<_> = pieces
            .iter()
            .map(|((x, y), piece)| ((x.abs_diff(corner[0]), y.abs_diff(corner[1])), piece))
            .collect();
        let root =
            assemble(store, &mut placed, frame.level, &|leaf, (_, piece)| paint(leaf, piece))?;
        Ok(frame.with_root(root))
    }

    /// Visits each non-empty leaf with its distance from the corner, which must fit a machine word.
    pub fn try_for_each_leaf<L: StoredLeaf, E>(
        &self,
        store: &Store,
        mut visit: impl FnMut(usize, usize, &L) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut pending = vec![(self.root, self.level, 0, 0)];
        while let Some((square, level, x, y)) = pending.pop() {
            if square.is_leaf() {
                visit(x, y, store.leaf_as(square))?;
            } else if !square.is_empty() {
                let half = 1 << (level - 1);
                let quarters = store.children(square).into_iter().enumerate();
                pending.extend(
                    quarters.map(|(n, id)| (id, level - 1, x + n % 2 * half, y + n / 2 * half)),
                );
            }
        }
        Ok(())
    }

    pub fn for_each_leaf<L: StoredLeaf>(
        &self,
        store: &Store,
        mut visit: impl FnMut(usize, usize, &L),
    ) {
        let Ok(()) = self.try_for_each_leaf::<L, Infallible>(store, |x, y, leaf| {
            visit(x, y, leaf);
            Ok(())
        });
    }

    /// A live cell, reached by turns that `seed` decides. Thin parts of a pattern get their share.
    pub fn some_cell(&self, store: &Store, seed: u64) -> Option<Point> {
        let mut state = seed;
        let mut pick = |count: usize| {
            state = scramble(state.wrapping_add(1));
            (state as usize).checked_rem(count)
        };
        let (mut node, mut offset) = (self.root, Offset::default());
        for level in (store.leaf_level()..self.level).rev() {
            let children = store.children(node);
            let mut occupied = (0..4).filter(|&quadrant| !children[quadrant].is_empty());
            let quadrant = occupied.nth(pick(occupied.clone().count())?)?;
            offset.x.set_bit(level.into(), quadrant % 2 == 1);
            offset.y.set_bit(level.into(), quadrant / 2 == 1);
            node = children[quadrant];
        }
        let index = pick(store.leaf_population(node) as usize)?;
        let (x, y, _) = with_leaf!(store.kind(), L => store.leaf_as::<L>(node).cells().nth(index)?);
        Some(&self.corner + &Point::new(offset.x + x, offset.y + y))
    }

    /// A live cell, reached by taking the nearest quarter that has any. The very nearest may be in another.
    pub fn cell_near(&self, store: &Store, point: &Point) -> Option<Point> {
        // From the corner of the node, to the point.
        let (mut node, mut offset) = (self.root, point - &self.corner);
        for level in (store.leaf_level()..self.level).rev() {
            let (children, side) = (store.children(node), BigInt::from(1) << level);
            let within = |at: usize| &offset - &Point::new(&side * (at % 2), &side * (at / 2));
            let gap = |along: BigInt| (-&along).max(along - &side + 1).max(BigInt::ZERO);
            let distance = |&at: &usize| gap(within(at).x) + gap(within(at).y);
            let nearest = (0..4).filter(|&at| !children[at].is_empty()).min_by_key(distance)?;
            (node, offset) = (children[nearest], within(nearest));
        }
        let distance =
            |&(x, y, _): &(u32, u32, u8)| (&offset.x - x).magnitude() + (&offset.y - y).magnitude();
        let (x, y, _) =
            with_leaf!(store.kind(), L => store.leaf_as::<L>(node).cells().min_by_key(distance)?);
        Some(&(point - &offset) + &Point::new(x, y))
    }

    /// Every non-empty leaf with its top-left cell, quadrant by quadrant.
    pub fn leaves<'a>(&self, store: &'a Store) -> impl Iterator<Item = (Point, Id)> + use<'a> {
        let (corner, top) = (self.corner.clone(), self.level);
        let (mut x, mut y) = (BigUint::ZERO, BigUint::ZERO);
        let mut pending = vec![(self.root, top, 0)];
        std::iter::from_fn(move || {
            loop {
                let (node, level, quadrant) = pending.pop()?;
                x.set_bit(level.into(), quadrant % 2 == 1);
                y.set_bit(level.into(), quadrant / 2 == 1);
                if node.is_leaf() && !node.is_empty() {
                    return Some((&corner + &Point::new(x.clone(), y.clone()), node));
                }
                let children = store.children(node).into_iter().enumerate().rev();
                let children = children.filter(|(_, child)| !child.is_empty());
                pending.extend(children.map(|(quadrant, child)| (child, level - 1, quadrant)));
            }
        })
    }
}

fn square_of_leaves<L: StoredLeaf>(
    store: &mut Store,
    level: u32,
    (x, y): (u64, u64),
    (width, height): (u64, u64),
    leaf_at: &impl Fn(u64, u64, (usize, usize)) -> L,
) -> Result<Id> {
    if x >= width || y >= height {
        return Ok(Id::EMPTY);
    }
    if level == L::LEVEL {
        let inside = |left: u64| left.min(L::SIDE as u64) as usize;
        if (x + y).is_multiple_of(1 << 12) {
            // A sparse soup may take seconds without ever making the store grow.
            store.interrupt.check()?;
        }
        return store.add_leaf(&leaf_at(x, y, (inside(width - x), inside(height - y))));
    }
    let (half, mut quad) = (1 << (level - 1), [Id::EMPTY; 4]);
    for (quadrant, child) in (0..).zip(&mut quad) {
        let corner = (x + quadrant % 2 * half, y + quadrant / 2 * half);
        *child = square_of_leaves(store, level - 1, corner, (width, height), leaf_at)?;
    }
    store.join(quad)
}

/// An empty tree around `cells`, if there are any.
fn frame_for<T: Ord + Copy>(
    mut cells: impl Iterator<Item = (T, T)>,
    widen: impl Fn(T) -> num_bigint::BigInt,
) -> Result<Option<Tree>> {
    let Some((x, y)) = cells.next() else { return Ok(None) };
    let [left, top, right, bottom] = cells
        .fold([x, y, x, y], |[l, t, r, b], (x, y)| [l.min(x), t.min(y), r.max(x), b.max(y)])
        .map(widen);
    let area = Rect::between(Point::new(left, top), &Point::new(right + 1, bottom + 1));
    Tree::empty_around(&area, &Point::default()).map(Some)
}

/// Sorts `cells` into quadrants, and those into theirs, down to the leaves.
fn assemble<L: StoredLeaf, T: TreePath, S>(
    store: &mut Store,
    cells: &mut [(T, S)],
    level: u32,
    paint: &impl Fn(&mut L, &(T, S)),
) -> Result<Id> {
    if cells.is_empty() {
        return Ok(Id::EMPTY);
    }
    if level == L::LEVEL {
        let mut leaf = L::EMPTY;
        cells.iter().for_each(|cell| paint(&mut leaf, cell));
        return store.add_leaf(&leaf);
    }
    let level = level - 1;
    let (north, south) = partition(cells, |(cell, _)| cell.quadrant(level) < 2);
    let (nw, ne) = partition(north, |(cell, _)| cell.quadrant(level) == 0);
    let (sw, se) = partition(south, |(cell, _)| cell.quadrant(level) == 2);
    let mut quad = [Id::EMPTY; 4];
    for (child, cells) in quad.iter_mut().zip([nw, ne, sw, se]) {
        *child = ensure_stack(|| assemble(store, cells, level, paint))?;
    }
    store.join(quad)
}

fn partition<T>(items: &mut [T], goes_first: impl Fn(&T) -> bool) -> (&mut [T], &mut [T]) {
    let mut count = 0;
    for i in 0..items.len() {
        let first = goes_first(&items[i]);
        items.swap(count, i);
        count += usize::from(first);
    }
    items.split_at_mut(count)
}
