//! A turn of Hashlife, which knows only the plane.
//!
//! Nothing travels faster than one cell a generation. So to jump n generations, lay out the grid with a margin of
//! n cells taken from the copies around it, jump on the plane, and cut the grid out again. Copies
//! cost little, as equal squares are stored once.
//!
//! That needs the copies to evolve as the grid does. Where they would not (beyond a dead edge, or
//! mirrored under a rule that tells left from right) they are good for one generation only. There
//! a jump is as long as the cells are far from the edges, and single steps take them across.

use std::time::{Duration, Instant};

use num_bigint::{BigInt, BigUint};
use num_traits::One;

use super::background::Background;
use super::unroll::unroll;
use crate::engine::attempt::Layers;
use crate::engine::jump::{Hashlife, Jumped, Options};
use crate::engine::jump_size::JumpSize;
use crate::engine::square::Square;
use crate::engine::{Run, Setup};
use crate::error::Result;
use crate::pattern::{Op, Pattern, Tree};
use crate::store::Store;
use crate::topology::Edges;
use crate::{Grid, Rect};

/// The first jump is of two to the power of this many generations.
pub(super) const FIRST_LOG2: u64 = 4;

/// Turns are shorter than on the plane, as a cycle can only be found between them.
const QUICK: Duration = Duration::from_millis(250);

/// Copies of a side are cut into squares in as many ways as the side's odd part. Up to this many
/// bits of that, any number of copies cost little more than a few.
const CHEAP_ODD_BITS: u64 = 12;

pub(in crate::engine) struct Jumper {
    pub size: JumpSize,
    /// Whether the copies of the grid evolve as the grid does, once that is known.
    copies_are_true: Option<bool>,
}

impl Default for Jumper {
    fn default() -> Self {
        Self { size: JumpSize::starting_at(FIRST_LOG2, QUICK), copies_are_true: None }
    }
}

/// Where a jump has come down. Its trees are valid until the store is next collected.
pub(in crate::engine) struct Landing {
    pub generations: BigUint,
    pub cells: Tree,
    /// If the jump was traced, a live cell wherever one has changed on the way.
    pub changes: Tree,
}

impl Jumper {
    /// Makes one jump, or finds that the next must be shorter.
    pub fn jump(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<()> {
        if let Some(landing) = self.try_jump(hashlife, pattern, setup, run, false)? {
            pattern.tree = landing.cells;
            run.commit(&landing.generations, pattern.store.bytes());
        }
        Ok(())
    }

    /// Works out one jump, on the plane too, and leaves the pattern and the run where they are.
    /// `None` if the next must be shorter.
    pub fn try_jump(
        &mut self,
        hashlife: &mut Hashlife,
        Pattern { store, tree, .. }: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
        traces: bool,
    ) -> Result<Option<Landing>> {
        let started = Instant::now();
        let grid = setup.grid;
        let background = Background::of(store, tree, setup, run.is_odd());
        let cells = background.differences(store, tree, false)?;
        let bounds = (!grid.is_plane()).then(|| cells.bounds(store)).flatten();
        let clearance = bounds.as_ref().map(|bounds| clearance(bounds, grid));
        let generations = match traces && background.hides_changes() {
            true => BigUint::one(),
            false => self.length(clearance.clone(), &background, setup, run),
        };
        let mut plane = match bounds.filter(|_| clearance.is_some_and(|gap| gap < generations)) {
            Some(bounds) if grid.surface().edges != Edges::Dead => {
                let area = grid.across(&bounds).grown(BigInt::from(generations.clone()));
                unroll(store, &cells, &bounds, grid, &area, run.interrupt)?
            }
            _ => background.with_dead_border(store, &cells)?,
        };

        let time_budget = self.size.time_budget(&generations, run.commit_interval);
        let (keep, before) = (&mut [&mut tree.root], hashlife.work());
        let (starts_odd, interrupt) = (background.starts_odd, run.interrupt);
        let options = Options { starts_odd, time_budget, until_solved: u64::MAX, interrupt, keep };
        let mut changes = Tree::default();
        let jumped = if traces && !generations.is_one() {
            let mut square = Square::new(&plane);
            let jumped =
                hashlife.jump_square(store, &mut square, Layers::Traced, &generations, options)?;
            (plane, changes) = (square.tree(0), square.tree(1));
            jumped
        } else {
            hashlife.jump(store, &mut plane, &generations, options)?
        };
        run.spend(hashlife.work() - before);
        if jumped != Jumped::Done {
            self.size.gave_up(&generations, started.elapsed());
            return Ok(None);
        }

        let on_grid = |store: &mut Store, tree: &Tree| {
            tree.crop(store, &grid.clip(&tree.square()))?.trim(store)
        };
        let cells = on_grid(store, &plane)?;
        let cells = background.differences(store, &cells, generations.bit(0))?;
        let changes = match traces && generations.is_one() {
            true => tree.combine(store, &cells, Op::SymmetricDifference)?,
            false => on_grid(store, &changes)?,
        };
        self.size.finished(&generations, started.elapsed(), run.commit_interval);
        Ok(Some(Landing { generations, cells, changes }))
    }

    /// The generations of the next jump, for cells that are `clearance` from the nearest edge.
    fn length(
        &mut self,
        clearance: Option<BigUint>,
        background: &Background<'_>,
        Setup { rule, grid, .. }: Setup<'_>,
        run: &Run<'_>,
    ) -> BigUint {
        if grid.is_plane() {
            return self.size.next(run.remaining(), 0);
        }
        let edges = &grid.surface().edges;
        let copies_are_true = *self.copies_are_true.get_or_insert_with(|| match edges {
            Edges::Dead => false,
            Edges::Torus | Edges::ShiftedTorus(..) => true,
            Edges::Klein(..) | Edges::CrossSurface | Edges::Sphere => rule.is_isotropic(),
        });
        let mut limits = vec![self.size.next(run.remaining(), 0)];
        if background.has_dead_border() {
            limits.push(BigUint::one());
        } else if copies_are_true {
            limits.extend(
                widest_margin(grid).map(|margin| margin.max(clearance.unwrap_or_default())),
            );
            limits.extend(lap(grid).map(|lap| lap - run.generation() % lap));
        } else {
            limits.extend(clearance.map(|gap| BigUint::one() << gap.bits().saturating_sub(1)));
        }
        // Cells that differ from the background all over the grid mostly die at once, so jumping
        // further would only compute the chaos at the margin's cut edge.
        if background.is_mostly_absent {
            limits.push(BigUint::one());
        }
        limits.into_iter().min().unwrap_or_default()
    }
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
