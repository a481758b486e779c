//! Folding with images that are plain rows of bits, which leave no garbage in the store.

use ahash::AHashMap;
use num_traits::ToPrimitive;

use super::{FoldedNodes, Torus};
use crate::leaf::{Leaf, LeafKind};
use crate::pattern::Tree;
use crate::store::{Id, Store};
use crate::{Point, Result};

/// Beyond this size an image is quicker as a tree, which skips what is empty or repeated.
const MAX_IMAGE_BYTES: usize = 1 << 21;
/// The most that the images of two levels may take.
const MAX_TOTAL_BYTES: usize = 1 << 28;

/// A tree up to this level has few enough leaves to draw each onto a single bitmap.
const DRAWN_WHOLE: u32 = 13;

/// The top node alone, if it is small enough to be drawn whole.
pub(super) fn top_alone(levels: &FoldedNodes) -> Option<FoldedNodes> {
    let (top, below) = levels.nodes.split_last()?;
    let lowest = levels.lowest + below.len() as u32;
    (lowest <= DRAWN_WHOLE).then(|| FoldedNodes { lowest, nodes: vec![top.clone()], ..*levels })
}

/// The image of the top node of `levels`, or `None` if bitmaps would take too much memory, or
/// cannot hold the states.
pub(super) fn fold(store: &mut Store, view: &Torus, levels: &FoldedNodes) -> Result<Option<Tree>> {
    let (Some(width), Some(height)) = (view.size.x.to_usize(), view.size.y.to_usize()) else {
        return Ok(None);
    };
    let image_bytes = width.div_ceil(64).saturating_mul(height).saturating_mul(8);
    let widest = levels.nodes.iter().map(Vec::len).max().unwrap_or(0);
    let total = image_bytes.saturating_add(128).saturating_mul(2 * widest);
    if store.kind() != LeafKind::Bits || image_bytes > MAX_IMAGE_BYTES || total > MAX_TOTAL_BYTES {
        return Ok(None);
    }
    let Ok(_images) = store.budget().reserve(total) else { return Ok(None) };

    let mut images = AHashMap::new();
    for &node in &levels.nodes[0] {
        store.interrupt.check()?;
        let mut image = Bitmap::new(width, height);
        let square = Tree { root: node, level: levels.lowest, corner: Point::default() };
        square.for_each_leaf(store, |x, y, leaf: &Leaf| {
            for (y, &row) in (y..).zip(leaf.bit_rows()) {
                image.add_word(x, y % height, row.into());
            }
        });
        images.insert(node, image);
    }
    for (nodes, offsets) in levels.nodes[1..].iter().zip(view.quadrant_offsets(levels.lowest)) {
        let small = |n: &num_bigint::BigInt| n.to_usize().expect("it is less than the view's side");
        let offsets = offsets.map(|offset| (small(&offset.x), small(&offset.y)));
        let image_of = |&node: &Id| {
            store.interrupt.check()?;
            let mut image = Bitmap::new(width, height);
            for (child, &(x, y)) in store.children(node).iter().zip(&offsets) {
                images.get(child).into_iter().for_each(|part| image.add_rolled(part, x, y));
            }
            Ok((node, image))
        };
        images = nodes.iter().map(image_of).collect::<Result<_>>()?;
    }
    let Some(image) = images.into_values().next() else { return Ok(None) };
    Tree::from_bitmap(store, (width, height), &image.words, image.stride).map(Some)
}

/// Rows of whole words, with the lowest bit leftmost and no bit set past the width.
struct Bitmap {
    width: usize,
    height: usize,
    stride: usize,
    words: Vec<u64>,
}

impl Bitmap {
    fn new(width: usize, height: usize) -> Self {
        let stride = width.div_ceil(64);
        Self { width, height, stride, words: vec![0; stride * height] }
    }

    /// Adds `other`, which is of the same size, moved right by `x` and down by `y`.
    fn add_rolled(&mut self, other: &Self, x: usize, y: usize) {
        let targets = (y..self.height).chain(0..y);
        for (y, row) in targets.zip(other.words.chunks_exact(other.stride)) {
            for (column, &word) in row.iter().enumerate().filter(|(_, word)| **word != 0) {
                self.add_word(x + 64 * column, y, word);
            }
        }
    }

    /// Adds 64 cells to row `y` from column `x` on, going round as often as it takes.
    #[inline]
    fn add_word(&mut self, mut x: usize, y: usize, mut bits: u64) {
        if x >= self.width {
            x %= self.width;
        }
        while bits != 0 {
            let room = (self.width - x).min(64) as u32;
            let placed = u128::from(bits & u64::MAX >> (64 - room)) << (x % 64);
            let at = y * self.stride + x / 64;
            self.words[at] |= placed as u64;
            if placed >> 64 != 0 {
                self.words[at + 1] |= (placed >> 64) as u64;
            }
            (x, bits) = (0, bits.unbounded_shr(room));
        }
    }
}
