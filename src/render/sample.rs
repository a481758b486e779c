//! From the tree to the weight of each dot.
//!
//! Big numbers are used once: the bits of the viewport's offset lead down to the four nodes
//! around it. From there positions are machine integers, counted in *blocks*. Zoomed in, a block is
//! a cell. Zoomed out, it is a node that is weighed and never opened, and the viewport moves by at
//! most half a block to line up with the tree.

use std::ops::Range;

use num_bigint::BigInt;
use num_traits::{One, Signed, ToPrimitive};

use super::Viewport;
use super::mass::{Mass, Masses};
use crate::Pattern;
use crate::leaf::Leaf;
use crate::store::{Id, Store};

/// How much lives in each dot, row by row. A dot weighs 0 only if nothing does.
pub(super) struct Weights {
    pub dots: Vec<f32>,
    /// The cells that a weight of 1 stands for.
    pub unit: Mass,
}

pub(super) fn sample(pattern: &Pattern, viewport: &Viewport) -> Weights {
    let (store, tree) = (&pattern.store, &pattern.tree);
    let (per_dot, block_level) = viewport.blocks();
    let (columns, rows) = (viewport.columns(), viewport.rows());
    let dots = vec![0.0; columns as usize * rows as usize];
    if dots.is_empty() {
        return Weights { dots, unit: Mass::ONE };
    }

    // A window is a square of 2^height blocks. Two of them span the viewport, wherever it starts.
    let span = per_dot as u64 * u64::from(columns.max(rows)) + 1;
    let height = span.next_power_of_two().ilog2().max(Leaf::LEVEL);
    let offset = &viewport.rect().corner() - &tree.corner;
    let (left, across) = Axis::new(&offset.x, block_level, height, per_dot, columns);
    let (top, down) = Axis::new(&offset.y, block_level, height, per_dot, rows);

    let window_level = block_level + u64::from(height);
    let windows = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y): (i64, i64)| {
        (node_at(pattern, window_level, &(&left + x), &(&top + y)), x << height, y << height)
    });
    // A tree smaller than a window sits in the window's top-left corner.
    let height = u64::from(tree.level).min(window_level).saturating_sub(block_level) as u32;

    let mut masses = Masses::new(store);
    let unit = match block_level {
        0 => Mass::ONE,
        _ => windows.iter().fold(Mass::ONE, |sum, &(id, ..)| sum + masses.of(id)),
    };
    let mut walk = Walk { store, masses, across, down, weights: Weights { dots, unit } };
    for (id, x, y) in windows {
        walk.visit(id, height, x, y);
    }
    walk.weights
}

/// The node in `column` and `row` of the squares of side 2^`level` that start at the tree's corner.
fn node_at(pattern: &Pattern, level: u64, column: &BigInt, row: &BigInt) -> Id {
    let depth = u64::from(pattern.tree.level).saturating_sub(level);
    if [column, row].iter().any(|index| index.is_negative() || index.bits() > depth) {
        return Id::EMPTY;
    }
    (0..depth).rev().fold(pattern.tree.root, |node, bit| {
        pattern.store.children(node)[usize::from(row.bit(bit)) * 2 + usize::from(column.bit(bit))]
    })
}

/// The viewport along x or y, in blocks from the edge of the first window.
struct Axis {
    /// The blocks that have any cell in view.
    visible: Range<i64>,
    /// The block at which dot 0 starts.
    start: i64,
    per_dot: i64,
    dots: i64,
}

impl Axis {
    /// The index of the first window, and the axis, for a viewport `offset` cells into the tree.
    fn new(offset: &BigInt, level: u64, height: u32, per_dot: i64, dots: u32) -> (BigInt, Self) {
        let block = offset >> level;
        let window = &block >> height;
        let first = (&block - (&window << height)).to_i64().expect("less than a window's side");
        let into_block = offset - (block << level);
        let past_middle = &into_block * 2 > (BigInt::one() << level);
        let dots = i64::from(dots);
        let visible = first..first + dots * per_dot + i64::from(into_block.is_positive());
        (window, Self { visible, start: first + i64::from(past_middle), per_dot, dots })
    }

    /// The part of the `side` blocks from `from` that is in view.
    fn clip(&self, from: i64, side: i64) -> Range<i64> {
        from.max(self.visible.start)..(from + side).min(self.visible.end)
    }

    /// A block that is only partly in view goes to the dot at the edge, so that no cell is missed.
    fn dot(&self, block: i64) -> usize {
        ((block - self.start) / self.per_dot).clamp(0, self.dots - 1) as usize
    }

    /// The dot that holds all of the `side` blocks from `from`, if one does.
    fn only_dot(&self, from: i64, side: i64) -> Option<usize> {
        if side > self.per_dot || self.clip(from, side) != (from..from + side) {
            return None;
        }
        Some(self.dot(from)).filter(|&dot| side == 1 || dot == self.dot(from + side - 1))
    }
}

struct Walk<'a> {
    store: &'a Store,
    masses: Masses<'a>,
    across: Axis,
    down: Axis,
    weights: Weights,
}

impl Walk<'_> {
    /// Adds the node of side 2^`height` blocks whose corner is the block (`x`, `y`).
    fn visit(&mut self, id: Id, height: u32, x: i64, y: i64) {
        let side = 1 << height;
        if id.is_empty()
            || self.across.clip(x, side).is_empty()
            || self.down.clip(y, side).is_empty()
        {
            return;
        }
        if let Some(column) = self.across.only_dot(x, side)
            && let Some(row) = self.down.only_dot(y, side)
        {
            let weight = self.masses.of(id).over(self.weights.unit) as f32;
            self.weights.dots[row * self.across.dots as usize + column] +=
                weight.max(f32::MIN_POSITIVE);
        } else if id.is_leaf() {
            self.add_cells(id, x, y);
        } else {
            let half = side / 2;
            for (child, quarter) in self.store.children(id).into_iter().zip(0..) {
                self.visit(child, height - 1, x + quarter % 2 * half, y + quarter / 2 * half);
            }
        }
    }

    /// Shares out a leaf that lies across several dots. Blocks are cells here.
    fn add_cells(&mut self, leaf: Id, x: i64, y: i64) {
        const SIDE: i64 = 1 << Leaf::LEVEL;
        let columns = self.across.clip(x, SIDE);
        let in_view = (u32::MAX >> (SIDE - (columns.end - columns.start))) << (columns.start - x);
        let cells = self.store.leaf(leaf).bit_rows();
        for row in self.down.clip(y, SIDE) {
            let mut bits = u64::from(cells[(row - y) as usize] & in_view);
            while bits != 0 {
                let column = self.across.dot(x + i64::from(bits.trailing_zeros()));
                let dot_end = self.across.start + (column as i64 + 1) * self.across.per_dot;
                let in_dot = bits & ((1 << (dot_end - x).min(SIDE)) - 1);
                self.weights.dots[self.down.dot(row) * self.across.dots as usize + column] +=
                    in_dot.count_ones() as f32;
                bits ^= in_dot;
            }
        }
    }
}
