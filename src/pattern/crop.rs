//! Cropping to a rectangle, which only changes the nodes that its edges pass through.
//!
//! All the nodes of one level that the left edge crosses, it crosses at the same place. So what
//! becomes of a node depends only on the node and on which of the four edges cross it.

use num_bigint::BigUint;

use super::Tree;
use super::memo::Memo;
use super::population::BigCounts;
use super::tree::Offset;
use crate::leaf::{AnyLeaf, with_leaf};
use crate::store::{Id, Store, StoredLeaf, ensure_stack};
use crate::{Point, Rect, Result};

/// Whether a rectangle's first and last column, and its first and last row, lie within a node.
type Edges = [[bool; 2]; 2];
const ALL_EDGES: Edges = [[true; 2]; 2];
const NO_EDGES: Edges = [[false; 2]; 2];

/// The part of a rectangle that lies in a tree's square, by its first and last cell.
struct Clip {
    first: Offset,
    last: Offset,
}

impl Clip {
    fn new(tree: &Tree, rect: &Rect) -> Option<Self> {
        let rect = Some(rect.intersection(&tree.square())).filter(|rect| !rect.is_empty())?;
        let last = &rect.end() - &Point::new(1, 1);
        Some(Self { first: tree.offset_of(&rect.corner())?, last: tree.offset_of(&last)? })
    }

    /// The edges in one child, of `level`, of a node that has `edges`; `None` if it is outside.
    fn enter(&self, edges: Edges, level: u32, quadrant: usize) -> Option<Edges> {
        let (first, last) = (self.first.quadrant(level), self.last.quadrant(level));
        let along = |axis: usize| {
            let [has_first, has_last] = edges[axis];
            let [half, first, last] = [quadrant, first, last].map(|q| q >> axis & 1);
            let outside = has_first && half < first || has_last && half > last;
            (!outside).then_some([has_first && half == first, has_last && half == last])
        };
        Some([along(0)?, along(1)?])
    }

    fn mask<L: AnyLeaf>(&self, leaf: &L, [across, down]: Edges) -> L {
        let ((left, top), (right, bottom)) =
            (self.first.within(L::LEVEL), self.last.within(L::LEVEL));
        let span = |[has_first, has_last]: [bool; 2], first, last| {
            (if has_first { first } else { 0 })..(if has_last { last + 1 } else { L::SIDE })
        };
        leaf.mask(span(across, left, right), span(down, top, bottom))
    }
}

impl Tree {
    /// The cells inside `rect`, with this tree's corner and level.
    pub fn crop(&self, store: &mut Store, rect: &Rect) -> Result<Self> {
        self.crop_from(store, None, rect)
    }

    /// Like [`Self::crop`]; but if `from` is given, this tree is one of that store, and only
    /// what is kept is copied to `store`, which is of the same kind.
    pub fn crop_from(&self, store: &mut Store, from: Option<&Store>, rect: &Rect) -> Result<Self> {
        let Some(clip) = Clip::new(self, rect) else { return Ok(self.with_root(Id::EMPTY)) };
        let mut crop = Crop { clip, known: Memo::new(store), store, source: from };
        Ok(self.with_root(crop.node(self.root, self.level, ALL_EDGES)?))
    }

    /// Every cell of `rect`, alive.
    pub fn solid(store: &mut Store, rect: &Rect) -> Result<Self> {
        let frame = Self::empty_around(rect, &rect.corner())?;
        let mut full = with_leaf!(store.kind(), L => store.add_leaf(&L::FULL)?);
        for _ in store.leaf_level()..frame.level {
            full = store.join([full; 4])?;
        }
        frame.with_root(full).crop(store, rect)
    }

    /// The number of live cells in `rect`.
    pub fn population_in(&self, store: &Store, rect: &Rect) -> BigUint {
        let mut total = BigUint::ZERO;
        with_leaf!(store.kind(), L => self.for_each_distinct_leaf(store, rect, |leaf: L, copies| {
            total += copies * leaf.population();
        }));
        total
    }

    /// Visits the part in `rect` of each leaf, with the number of its copies. It makes no nodes: going
    /// down a level at a time, it counts how often each node occurs in the rectangle.
    pub(super) fn for_each_distinct_leaf<L: StoredLeaf>(
        &self,
        store: &Store,
        rect: &Rect,
        mut visit: impl FnMut(L, BigUint),
    ) {
        let Some(clip) = Clip::new(self, rect) else { return };
        let (mut copies, mut counts) = (vec![((self.root, ALL_EDGES), 1)], BigCounts::default());
        for level in (L::LEVEL..self.level).rev() {
            let mut below = Vec::new();
            for ((node, edges), count) in copies {
                for (quadrant, child) in store.children(node).into_iter().enumerate() {
                    let edges = clip.enter(edges, level, quadrant).filter(|_| !child.is_empty());
                    below.extend(edges.map(|edges| ((child, edges), count)));
                }
            }
            below.sort_unstable();
            let above = std::mem::take(&mut counts);
            let mut total = |same: &[(_, u64)]| counts.sum(same.iter().map(|it| it.1), &above);
            copies =
                below.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, total(same))).collect();
        }
        for ((leaf, edges), count) in copies {
            visit(clip.mask(store.leaf_as(leaf), edges), counts.value(count));
        }
    }
}

struct Crop<'a> {
    clip: Clip,
    store: &'a mut Store,
    source: Option<&'a Store>,
    known: Memo<(Id, Edges), Id>,
}

impl Crop<'_> {
    fn node(&mut self, node: Id, level: u32, edges: Edges) -> Result<Id> {
        if node.is_empty() || edges == NO_EDGES && self.source.is_none() {
            return Ok(node);
        }
        if let Some(cropped) = self.known.get(&(node, edges)) {
            return Ok(cropped);
        }
        let source = self.source.unwrap_or(self.store);
        let cropped = if node.is_leaf() {
            with_leaf!(source.kind(), L => {
                let leaf = self.clip.mask(source.leaf_as::<L>(node), edges);
                self.store.add_leaf(&leaf)?
            })
        } else {
            let mut quad = source.children(node);
            for (quadrant, child) in quad.iter_mut().enumerate() {
                *child = match self.clip.enter(edges, level - 1, quadrant) {
                    Some(edges) => ensure_stack(|| self.node(*child, level - 1, edges))?,
                    None => Id::EMPTY,
                };
            }
            self.store.join(quad)?
        };
        self.known.insert((node, edges), cropped)
    }
}
