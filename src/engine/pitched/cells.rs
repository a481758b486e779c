//! A pattern at another pitch, in a store of its own.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;

use super::recut::recut;
use crate::engine::hashlife::{Hashlife, Pitch, Tags};
use crate::engine::job::{Job, Method};
use crate::leaf::Leaf;
use crate::pattern::{Pattern, Tree};
use crate::store::{MAX_LEVEL, Store};
use crate::{Point, Rect, Result};

const COST_OF_CUTTING_A_SQUARE: u64 = 400;
const COST_OF_COPYING_A_SQUARE: u64 = 100;

/// The pitch that was last in use, and how often its store was collected.
#[derive(Default, Clone, Copy)]
pub(crate) struct Usage {
    pub pitch: Pitch,
    pub collections: u64,
    /// The most that the job's store and those at other pitches have taken together.
    pub peak_bytes: usize,
}

/// Its tree has the coordinates that it would have if every leaf were full size.
pub(super) struct PitchedCells {
    pitch: Pitch,
    pattern: Pattern,
    tags: Tags,
    /// The cell that is at (0,0) of those.
    origin: Point,
}

impl PitchedCells {
    /// The work that [`Self::new`] takes for a tree of so many `squares`, unless the cut breaks up what is regular.
    pub fn usual_cost(pitch: Pitch, squares: u64) -> u64 {
        let is_copy = pitch.side() == Pitch::PLAIN.side();
        squares * if is_copy { COST_OF_COPYING_A_SQUARE } else { 3 * COST_OF_CUTTING_A_SQUARE }
    }

    /// The cells of `tree`, which is in the job's store. `None` if cutting them takes more than `work`.
    pub fn new(job: &mut Job, tree: &Tree, pitch: Pitch, work: u64) -> Result<Option<Self>> {
        let mut store = Store::new(&job.limits(), job.pattern.store.kind());
        let (copy, spent) =
            copy((&job.pattern.store, Pitch::PLAIN), (&mut store, pitch), tree, work)?;
        job.spend(spent);
        let Some(copy) = copy.filter(|copy| copy.level <= MAX_LEVEL) else { return Ok(None) };
        let pattern = Pattern::from_parts(store, Tree { corner: Point::default(), ..copy })?;
        Ok(Some(Self { pitch, pattern, tags: Tags::default(), origin: tree.corner.clone() }))
    }

    /// Lets Hashlife take a turn with these cells in the place of the job's.
    pub fn advance(&mut self, job: &mut Job) -> Result<()> {
        self.pattern.store.set_ceiling(job.pattern.store.ceiling());
        let samples = std::mem::take(&mut job.shared.samples);
        self.swap(job, self.pitch);
        let outcome = Hashlife.advance(job);
        self.swap(job, Pitch::PLAIN);
        job.shared.samples = samples;
        outcome
    }

    fn swap(&mut self, job: &mut Job, pitch: Pitch) {
        std::mem::swap(&mut self.pattern, &mut job.pattern);
        std::mem::swap(&mut self.tags, &mut job.shared.tags);
        job.shared.pitch = pitch;
    }

    pub fn peak_bytes(&self) -> usize {
        self.pattern.store.peak_bytes()
    }

    /// Names this pitch as the one in use.
    pub fn report(&self, usage: &mut Usage) {
        (usage.pitch, usage.collections) = (self.pitch, self.pattern.store.collections());
    }

    /// The true position of a cell.
    fn place(&self, Point { x, y }: &Point) -> Point {
        let along = |at: &BigInt| {
            let (leaves, cells) = at.div_mod_floor(&Leaf::SIDE.into());
            leaves * self.pitch.side() + cells
        };
        &self.origin + &Point::new(along(x), along(y))
    }

    pub fn population(&self, job: &Job) -> BigUint {
        let Pattern { store, tree, .. } = &self.pattern;
        let population = tree.population_on(store, job.shared.threads.pool(), &Default::default());
        population.expect("nothing stops it")
    }

    pub fn bounds(&self) -> Option<Rect> {
        let (bounds, one) = (self.pattern.tree.bounds(&self.pattern.store)?, Point::new(1, 1));
        let last = self.place(&(&bounds.end() - &one));
        Some(Rect::between(self.place(&bounds.corner()), &(&last + &one)))
    }

    /// The cells as an ordinary tree in the job's store.
    pub fn to_tree(&self, job: &mut Job) -> Result<Tree> {
        let Pattern { store, tree, .. } = &self.pattern;
        let (copy, work) =
            copy((store, self.pitch), (&mut job.pattern.store, Pitch::PLAIN), tree, u64::MAX)?;
        job.spend(work);
        Tree { corner: self.place(&tree.corner), ..copy.expect("there is no limit") }
            .trim(&mut job.pattern.store)
    }

    /// Drops the remembered results.
    pub fn collect(&mut self) {
        self.pattern.store.keep_only(&mut [&mut self.pattern.tree.root]);
    }
}

/// `tree` in another store and at another pitch, unless cutting takes more than `work`; and the work that was done.
fn copy(
    (source, from): (&Store, Pitch),
    (target, to): (&mut Store, Pitch),
    tree: &Tree,
    work: u64,
) -> Result<(Option<Tree>, u64)> {
    if from.side() == to.side() {
        let before = target.len();
        let copy = tree.import(target, source)?;
        return Ok((
            Some(copy),
            target.len().saturating_sub(before) as u64 * COST_OF_COPYING_A_SQUARE,
        ));
    }
    let most = work / COST_OF_CUTTING_A_SQUARE;
    let (root, squares) =
        recut((source, from.side()), (target, to.side()), (tree.root, tree.level), most)?;
    Ok((
        root.map(|root| Tree { root, level: tree.level + 1, ..tree.clone() }),
        squares * COST_OF_CUTTING_A_SQUARE,
    ))
}
