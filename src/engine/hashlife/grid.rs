//! A bounded grid, laid out on the plane for one jump.
//!
//! In a generation nothing travels further than the rule's range. So to jump n generations, lay out the grid with a
//! margin of n ranges taken from the copies around it, jump on the plane, and cut the grid out again. Copies
//! cost little, as equal squares are stored once.
//!
//! That needs the copies to evolve as the grid does. Where they would not (beyond a dead edge, or
//! mirrored under a rule that tells left from right) they are good for one generation only. There
//! a jump is as long as the cells are far from the edges, and single steps take them across.

use num_bigint::BigUint;
use num_traits::One;

use super::background::Background;
use super::square::Square;
use super::unroll::unroll;
use crate::engine::job::Job;
use crate::pattern::{Op, Pattern, Tree};
use crate::topology::Edges;
use crate::{Grid, Rect, Result};

/// Copies of a side are cut into squares in as many ways as the side's odd part. Up to this many
/// bits of that, any number of copies cost little more than a few.
const CHEAP_ODD_BITS: u64 = 12;

/// The work of laying out a grid and cutting it out again, and for each square that this makes.
const COST_OF_A_LAYOUT: u64 = 50_000;
const COST_OF_A_SQUARE: u64 = 300;

/// The cells to jump with, and how far that gives the true ones.
pub(in crate::engine) struct Layout {
    pub square: Square,
    pub generations: BigUint,
    background: Background,
}

impl Layout {
    /// The layout for a jump of up to `longest` generations, on the plane too. A jump that `traces`
    /// sees only the differences from an even generation, so under B0 it may have to be a single step.
    pub fn new(job: &mut Job, longest: BigUint, traces: bool) -> Result<Self> {
        let (background, squares) = (Background::of(job), job.pattern.store.len());
        let (range, Pattern { store, tree, .. }) = (job.rule.range(), &mut job.pattern);
        let cells = background.differences(store, tree, false)?;
        let bounds = (!job.grid.is_plane()).then(|| cells.bounds(store)).flatten();
        let clearance = bounds.as_ref().map(|bounds| clearance(bounds, &job.grid) / range);
        // Cells that differ from the background all over the grid mostly die at once, so jumping
        // further would only compute the chaos at the margin's cut edge.
        let is_single = background.starts_odd
            || background.has_dead_border
            || background.is_mostly_absent
            || (traces && background.rect.is_some());
        let generations = match &clearance {
            _ if is_single => BigUint::one(),
            Some(clearance) => {
                longest_true_jump(job, clearance).into_iter().fold(longest, Ord::min)
            }
            None => longest,
        };
        let (store, grid) = (&mut job.pattern.store, &job.grid);
        let plane = match bounds.filter(|_| clearance.is_some_and(|gap| gap < generations)) {
            Some(bounds) if grid.surface().edges != Edges::Dead => {
                let area = grid.across(&bounds).grown(&generations * range);
                unroll(store, &cells, &bounds, grid, &area, &job.settings.interrupt)?
            }
            _ => background.with_dead_border(store, &cells)?,
        };
        let made = store.len() - squares;
        job.spend(COST_OF_A_LAYOUT + made as u64 * COST_OF_A_SQUARE);
        Ok(Self { square: Square::new(&plane, background.starts_odd), generations, background })
    }

    /// The cells on the grid after the jump.
    pub fn cells(&self, job: &mut Job) -> Result<Tree> {
        let cells = self.on_grid(job, 0)?;
        self.background.differences(&mut job.pattern.store, &cells, self.generations.bit(0))
    }

    /// The cells that changed on the way to `cells`. Unless the jump was a single step, it must have been traced.
    pub fn changes(&self, job: &mut Job, cells: &Tree) -> Result<Tree> {
        match self.generations.is_one() {
            true => {
                job.pattern.tree.combine(&mut job.pattern.store, cells, Op::SymmetricDifference)
            }
            false => self.on_grid(job, 1),
        }
    }

    fn on_grid(&self, job: &mut Job, layer: usize) -> Result<Tree> {
        let (tree, store) = (self.square.tree(layer), &mut job.pattern.store);
        tree.crop(store, &job.grid.clip(&tree.square()))?.trim(store)
    }
}

/// How far a layout can jump with cells that are `clearance` generations from the nearest edge, if there is a limit.
fn longest_true_jump(
    Job { rule, grid, shared, run, .. }: &mut Job,
    clearance: &BigUint,
) -> Option<BigUint> {
    let copies_are_true = match grid.surface().edges {
        Edges::Dead => false,
        Edges::Torus | Edges::ShiftedTorus(..) => true,
        _ => *shared.is_isotropic.get_or_insert_with(|| rule.is_isotropic()),
    };
    if !copies_are_true {
        return Some(shared.pitch.full(shared.pitch.level_within(clearance)));
    }
    let margin = widest_margin(grid)
        .map(|margin| (margin / rule.range()).max(BigUint::one()).max(clearance.clone()));
    margin.into_iter().chain(lap(grid).map(|lap| lap - &run.generation % lap)).min()
}

/// The empty cells between `bounds` and the nearest edge of `grid`.
fn clearance(bounds: &Rect, grid: &Grid) -> BigUint {
    let end = bounds.end();
    let gaps = [(&bounds.x, &end.x, grid.width()), (&bounds.y, &end.y, grid.height())];
    let gaps = gaps.into_iter().filter_map(|(start, end, side)| {
        Some(start.magnitude().clone().min(side? - end.magnitude()))
    });
    gaps.min().unwrap_or_default()
}

/// The widest margin that [`unroll`] can fill at a fair price, if there is a limit.
fn widest_margin(grid: &Grid) -> Option<BigUint> {
    let is_costly = |side: &&BigUint| {
        let odd_bits = side.bits() - side.trailing_zeros().unwrap_or(0);
        grid.surface().edges != Edges::Torus || odd_bits > CHEAP_ODD_BITS
    };
    [grid.width(), grid.height()].into_iter().flatten().filter(is_costly).min().cloned()
}

/// The longer side of a finite grid.
///
/// A ship is back after some multiple of that many generations. Jumps stop at each multiple, or
/// with their powers of two they would pass over its return on every lap.
fn lap(grid: &Grid) -> Option<&BigUint> {
    Some(grid.width()?.max(grid.height()?))
}
