//! Stepping Larger than Life, on the plane and on bounded grids, as a [`Field`] of patches.
//!
//! On a bounded grid it compares every generation with the anchor, as the bitmap does. It makes a tree
//! for the search when it meets the anchor, and otherwise now and then.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::job::{Job, Method};
use crate::kernel::patches::{Area, Field, Plan};
use crate::leaf::{AnyLeaf, with_leaf};
use crate::pattern::{Pattern, Tree};
use crate::store::{Store, StoredLeaf};
use crate::topology::Edges;
use crate::{Error, Point, Rect, Result};

/// Cells are counted in machine words, which leaves room for a pattern of this level to grow.
const MAX_LEVEL: u32 = usize::BITS - 4;

/// From a leaf to a patch and back.
const COST_OF_CONVERTING_A_CELL: f64 = 1.5;
/// A generation of this much work is worth other threads.
const WORTH_THREADS: f64 = 60_000.0;
/// The limits are looked at, and generations committed, after about this much work.
const STRETCH: u64 = 4_000_000;
/// A tree is made when the generations have grown by half, and by at least so many.
const GENERATIONS_BETWEEN_TREES: u64 = 256;

#[derive(Default)]
pub(super) struct Patches {
    /// The cells, and the place of their (0,0).
    field: Option<(Field, Point)>,
    anchor: Option<Field>,
    /// What a generation has cost lately.
    rate: Option<f64>,
    stepped: u64,
    next_tree: u64,
    /// Whether memory is too short for each thread to have room to work in.
    works_alone: bool,
}

/// The cells of `tree`, with their (0,0) at `origin`. That is on the edge of any bounded side.
fn field_of(job: &mut Job, tree: &Tree, origin: &Point) -> Result<Field> {
    let too_large = || {
        Error::too_large(
            "the pattern or its grid",
            format!("2^{} cells across for the tile engine", MAX_LEVEL - 1),
        )
    };
    let surface = job.grid.surface().small().ok_or_else(too_large)?;
    let (store, interrupt) = (&mut job.pattern.store, &job.settings.interrupt);
    let (size, wraps) = ([surface.width, surface.height], surface.edges == Edges::Torus);
    let mut field =
        Field::new(Plan::of(&job.rule), job.settings.kernel, size, wraps, store.budget());
    let Some(bounds) = tree.bounds(store) else { return Ok(field) };
    let frame = Tree::empty_around(&bounds, origin)?;
    let offset = &frame.corner - origin;
    let (Some(left), Some(top), ..=MAX_LEVEL) = (offset.x.to_i64(), offset.y.to_i64(), frame.level)
    else {
        return Err(too_large());
    };
    let tree = tree.realign(store, &frame.corner, frame.level)?;
    with_leaf!(store.kind(), L => field.fill(|visit| {
        // A small tree may stand for more leaves than the memory holds.
        let mut leaves = 0_u64;
        tree.try_for_each_leaf(store, |x, y, leaf: &L| {
            leaves += 1;
            if leaves.is_multiple_of(1 << 12) {
                interrupt.check()?;
            }
            let corner = [left + x as i64, top + y as i64];
            visit(Area::square(corner, L::SIDE as i64), &|patch| patch.paint(corner, leaf))
        })
    }))?;
    Ok(field)
}

fn tree_of<L: StoredLeaf>(field: &Field, store: &mut Store) -> Result<Tree> {
    let (side, mut pieces, mut memory) = (L::SIDE as i64, Vec::new(), store.budget().charge(0));
    for patch in field.patches() {
        let along = |axis: usize| {
            (patch.area.low[axis].div_euclid(side) * side..patch.area.high[axis]).step_by(L::SIDE)
        };
        pieces.extend(along(1).flat_map(|y| along(0).map(move |x| ((x, y), (patch, [x, y])))));
        memory.resize(2 * pieces.capacity() * size_of_val(&pieces[0]))?;
    }
    Tree::from_pieces(store, &pieces, |leaf: &mut L, (patch, corner)| *leaf = patch.leaf(*corner))
}

impl Method for Patches {
    fn applies(&self, job: &Job) -> bool {
        job.rule.range() > 1
    }

    fn estimate(&mut self, job: &mut Job, generations: f64, most: f64) -> Option<f64> {
        let Pattern { store, tree, .. } = &job.pattern;
        if let (Some(rate), Some(_)) = (self.rate, &self.field) {
            return Some(rate * generations);
        } else if tree.level > MAX_LEVEL || job.grid.surface().small().is_none() {
            return None;
        }
        // Before it has run this is a hopeful guess, as it is soon left if that is wrong.
        let for_a_cell =
            Plan::of(&job.rule).cost_of_a_cell * generations + COST_OF_CONVERTING_A_CELL;
        let (mut cells, most_cells) = (0.0, (most / for_a_cell).min(store.limit() as f64));
        with_leaf!(store.kind(), L => tree.try_for_each_leaf(store, |_, _, _: &L| {
            cells += (L::SIDE * L::SIDE) as f64;
            if cells > most_cells { Err(()) } else { Ok(()) }
        }))
        .ok()?;
        Some((cells * for_a_cell).max(self.rate.unwrap_or(0.0) * generations))
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        if self.field.is_none() {
            let tree = job.pattern.tree.trim(&mut job.pattern.store)?;
            let start =
                |side: Option<&BigUint>, at: &BigInt| side.map_or(at.clone(), |_| BigInt::ZERO);
            let origin = Point::new(
                start(job.grid.width(), &tree.corner.x),
                start(job.grid.height(), &tree.corner.y),
            );
            self.field = Some((field_of(job, &tree, &origin)?, origin));
        }
        let (field, origin) = self.field.as_mut().expect("it has been made");
        let is_bounded = !job.grid.is_plane();
        if is_bounded && !job.is_ahead() {
            self.anchor = None;
            self.next_tree = self.stepped + GENERATIONS_BETWEEN_TREES.max(self.stepped / 2);
            // Without room for the anchor, a cycle is still found among the trees.
            let anchor =
                job.run.anchor.as_ref().filter(|_| !job.pattern.store.budget().is_half_used());
            self.anchor =
                anchor.map(|it| it.tree.get()).and_then(|it| field_of(job, &it, origin).ok());
        }
        let mut wants_tree = false;
        while !wants_tree && job.goes_on() {
            job.check()?;
            let (most, stretch) =
                (job.run.remaining.to_u64().unwrap_or(u64::MAX), job.allowance().min(STRETCH));
            let is_wide = self.rate > Some(WORTH_THREADS) && !self.works_alone;
            let pool =
                is_wide.then(|| job.shared.threads.start(job.pattern.store.budget())).flatten();
            let (mut done, mut spent, interrupt) = (0, 0, &job.settings.interrupt);
            let mut steps = || loop {
                spent += field.step(pool.is_some(), interrupt)?;
                done += 1;
                let has_met = self.anchor.as_ref().is_some_and(|it| field.has_same_cells(it));
                wants_tree = is_bounded && (has_met || self.stepped + done >= self.next_tree);
                if wants_tree || done == most || spent >= stretch || field.is_asleep() {
                    return Ok(());
                }
            };
            let outcome: Result<()> = match pool {
                Some(pool) => pool.install(steps),
                None => steps(),
            };
            (self.stepped, self.rate) =
                (self.stepped + done, Some(spent as f64 / done.max(1) as f64));
            job.spend(spent);
            job.commit_ahead(&if field.is_asleep() {
                job.run.remaining.clone()
            } else {
                done.into()
            });
            outcome?;
        }
        if wants_tree {
            let tree = self.cells(job, None)?;
            job.set_tree(tree);
        }
        Ok(())
    }

    fn measure(&mut self, _: &Job) -> Option<(BigUint, Option<Rect>)> {
        let (field, origin) = self.field.as_ref()?;
        let place = |[x, y]: [i64; 2]| origin + &Point::new(x, y);
        let bounds = field.patches().map(|patch| patch.area).reduce(Area::hull);
        let population: u64 = field.patches().map(|patch| patch.population()).sum();
        Some((population.into(), bounds.map(|it| Rect::between(place(it.low), &place(it.high)))))
    }

    fn cells(&mut self, job: &mut Job, _: Option<&Rect>) -> Result<Tree> {
        let (field, origin) = self.field.as_ref().expect("they are ahead of the tree");
        job.collect_old_trees();
        let cells: usize =
            field.patches().map(|patch| patch.area.size().iter().product::<usize>()).sum();
        job.spend((cells as f64 * COST_OF_CONVERTING_A_CELL) as u64);
        let store = &mut job.pattern.store;
        Ok(with_leaf!(store.kind(), L => tree_of::<L>(field, store))?.shifted(origin))
    }

    fn ask_for_less(&mut self, _: &mut Job) -> bool {
        !std::mem::replace(&mut self.works_alone, true)
    }

    fn leave(&mut self) {
        (self.field, self.anchor) = (None, None);
    }
}
