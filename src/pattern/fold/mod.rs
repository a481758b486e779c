//! Folding the plane onto a W by H view: cell (x, y) lands on (x mod W, y mod H).
//!
//! A node's *image* is its own cells, folded. It is the union of its children's images, each
//! rolled round the view by that child's offset. So every distinct node is folded once, level by
//! level, however many cells it stands for. Images are bitmaps where those are small enough, and
//! trees otherwise, so that a view of 2^40 by 2^40 works too.

mod bitmap;

use ahash::{AHashMap, AHashSet};
use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::memo::Memo;
use super::{Op, Tree};
use crate::leaf::{AnyLeaf, with_leaf};
use crate::store::{Id, Store};
use crate::{Error, Point, Rect, Result};

/// Rolling images may go through so many nodes for each level of the view, up to 64 of them, and
/// for each node of the pattern. Images that keep changing among the same few nodes would
/// otherwise take hours before they filled the memory.
const ROLLED_FOR_EACH_LEVEL: usize = 1 << 16;
const ROLLED_FOR_EACH_NODE: usize = 32;
/// An image's entry in the hash maps of two levels.
const BYTES_PER_IMAGE: usize = 48;
/// Bitmaps of this many cells in all take about a second.
const QUICK_BITMAP_CELLS: u64 = 1 << 33;

impl Tree {
    /// The cells wrapped onto the `width` by `height` rectangle at the origin.
    pub fn fold(&self, store: &mut Store, width: &BigUint, height: &BigUint) -> Result<Self> {
        let view = Torus::new(width, height)?;
        let Some(bounds) = self.bounds(store) else { return Ok(Self::default()) };
        if &bounds.width <= width && &bounds.height <= height {
            return view.wrap(store, self);
        }
        let tree = self.trim(store)?;
        let levels = view.levels_of(store, &tree);
        let widest = levels.nodes.iter().map(Vec::len).max().unwrap_or(0);
        let _lists =
            store.budget().reserve(levels.len() * size_of::<Id>() + widest * BYTES_PER_IMAGE)?;
        let image = view.image(store, &levels)?;
        view.wrap(store, &image.shifted(&tree.corner))
    }
}

struct Torus {
    rect: Rect,
    size: Point,
    /// An empty tree at the origin that covers the view.
    frame: Tree,
}

/// The distinct nodes of a tree, from the largest that need no folding (or else the leaves) up.
struct FoldedNodes {
    lowest: u32,
    nodes: Vec<Vec<Id>>,
    /// How many nodes the tree has, with the smaller ones.
    whole_tree: usize,
}

impl FoldedNodes {
    fn len(&self) -> usize {
        self.nodes.iter().map(Vec::len).sum()
    }
}

impl Torus {
    fn new(width: &BigUint, height: &BigUint) -> Result<Self> {
        let rect = Rect::new(0, 0, width.clone(), height.clone());
        if rect.is_empty() {
            return Err(Error::Unsupported(format!("cannot fold onto {width}x{height} cells")));
        }
        Ok(Self { size: rect.end(), frame: Tree::empty_around(&rect, &Point::default())?, rect })
    }

    fn too_intricate(&self, allowance: usize) -> Error {
        let Rect { width, height, .. } = &self.rect;
        let what = format!("the work of folding this pattern onto {width}x{height}");
        Error::too_large(what, format!("{allowance} steps; a smaller view takes fewer"))
    }

    fn reduce(&self, point: &Point) -> Point {
        Point::new(point.x.mod_floor(&self.size.x), point.y.mod_floor(&self.size.y))
    }

    fn levels_of(&self, store: &Store, tree: &Tree) -> FoldedNodes {
        let fitting = self.size.x.bits().min(self.size.y.bits()) as u32 - 1;
        let lowest =
            if fitting < Tree::MIN_LEVEL { store.leaf_level() } else { fitting.min(tree.level) };
        let reach = store.reach(tree.root);
        let nodes =
            reach.levels().skip((lowest - store.leaf_level()) as usize).map(Vec::from).collect();
        FoldedNodes { lowest, nodes, whole_tree: reach.len() }
    }

    /// The offsets of the four quadrants of a node, modulo the view, for each level above `lowest`.
    fn quadrant_offsets(&self, lowest: u32) -> impl Iterator<Item = [Point; 4]> {
        let side = BigInt::from(1) << lowest;
        let first = self.reduce(&Point::new(side.clone(), side));
        std::iter::successors(Some(first), |half| Some(self.reduce(&(half + half)))).map(|half| {
            [Point::default(), Point::new(half.x.clone(), 0), Point::new(0, half.y.clone()), half]
        })
    }

    /// Folds a tree whose cells span no more than the view, and so fall into at most four pieces.
    fn wrap(&self, store: &mut Store, tree: &Tree) -> Result<Tree> {
        let Some(bounds) = tree.bounds(store) else { return Ok(self.frame.clone()) };
        let tree = tree.shifted(&(&self.reduce(&bounds.corner()) - &bounds.corner()));
        let mut image = self.frame.clone();
        for (across, down) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            let back = Point::new(&self.size.x * -across, &self.size.y * -down);
            let piece = tree.shifted(&back).crop(store, &self.rect)?;
            image = image.combine(store, &piece, Op::Union)?;
        }
        Ok(image)
    }

    /// The image of the top node of `levels`. A small tree is drawn whole, which takes least memory.
    /// Otherwise bitmaps take a known time, and trees often far less, so where that time is long
    /// the trees get the first try.
    fn image(&self, store: &mut Store, levels: &FoldedNodes) -> Result<Tree> {
        if let Some(top) = bitmap::top_alone(levels)
            && let Some(image) = bitmap::fold(store, self, &top)?
        {
            Ok(image)
        } else if &self.rect.width * &self.rect.height * levels.len() > QUICK_BITMAP_CELLS.into() {
            self.fold_trees(store, levels)
                .or_else(|refusal| bitmap::fold(store, self, levels)?.ok_or(refusal))
        } else {
            bitmap::fold(store, self, levels)?.map_or_else(|| self.fold_trees(store, levels), Ok)
        }
    }

    /// The image of the top node of `levels`, with every image a tree.
    fn fold_trees(&self, store: &mut Store, levels: &FoldedNodes) -> Result<Tree> {
        let mut images = AHashMap::new();
        for &root in &levels.nodes[0] {
            store.interrupt.check()?;
            let tree = if root.is_leaf() {
                let wrapped = |(x, y, state)| (self.reduce(&Point::new(x, y)), state);
                let (cells, states): (Vec<_>, Vec<_>) = with_leaf!(store.kind(), L => {
                    store.leaf_as::<L>(root).cells().map(wrapped).unzip()
                });
                Tree::from_points(store, &cells, &states)?
            } else {
                Tree { root, level: levels.lowest, corner: Point::default() }
            };
            images.insert(root, tree.realign(store, &self.frame.corner, self.frame.level)?.root);
        }
        let allowance = ROLLED_FOR_EACH_LEVEL * self.frame.level.min(64) as usize
            + ROLLED_FOR_EACH_NODE * levels.whole_tree;
        let mut spent = 0;
        for (nodes, offsets) in levels.nodes[1..].iter().zip(self.quadrant_offsets(levels.lowest)) {
            let (mut above, mut rolled) = (AHashMap::new(), Memo::new(store));
            for &node in nodes {
                store.interrupt.check()?;
                let mut union = self.frame.clone();
                for (quadrant, child) in store.children(node).into_iter().enumerate() {
                    let Some(&image) = images.get(&child) else { continue };
                    let part = match rolled.get(&(image, quadrant)) {
                        Some(part) => part,
                        None => {
                            let mut seen = AHashSet::from([Id::EMPTY]);
                            spent += store.levels(image, |id| seen.insert(id)).len();
                            if spent > allowance {
                                return Err(self.too_intricate(allowance));
                            }
                            let moved = self.frame.with_root(image).shifted(&offsets[quadrant]);
                            let part = self.wrap(store, &moved)?.root;
                            rolled.insert((image, quadrant), part)?
                        }
                    };
                    union = union.combine(store, &self.frame.with_root(part), Op::Union)?;
                }
                above.insert(node, union.root);
            }
            images = above;
        }
        Ok(self.frame.with_root(images.into_values().next().unwrap_or(Id::EMPTY)))
    }
}
