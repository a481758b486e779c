//! Finding a period of any length, by baby steps and giant steps.
//!
//! A round records the signatures of m consecutive generations, and then jumps m at a time. A cycle
//! of any period P lands on a recorded generation after P/m jumps. Each round goes four times as far,
//! and starts a little later, so that it leaves behind whatever came before the cycle.
//!
//! Single steps are what Hashlife does worst, so a signature covers only the two *ends* of the
//! pattern, and the baby steps evolve only the cells that can reach those. The giant steps move the
//! whole, in the run's own store, so each of the two finds the squares that the other has solved.
//! A signature only suggests a period. If the cells then differ, the ends are made deeper.

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::repeat::{Repeat, Snapshot, allowed_part, background};
use crate::engine::hashlife::Pitch;
use crate::engine::hashlife::{Jumped, Layers, Square};
use crate::engine::job::{Job, Run};
use crate::engine::{Chooser, Engine};
use crate::pattern::memo::Memo;
use crate::pattern::{Op, Pattern, PinnedTree, Tree};
use crate::store::{Id, Store};
use crate::{Digest, Error, Grid, Point, Rect, Result, Rule};

const FIRST_SPAN: u64 = 1 << 10;
const MAX_ROUNDS: u32 = 19;
/// The next round starts one part in this many of the way along.
const LEAD: u64 = 8;
/// A round takes up to this many giant steps for each baby step.
const GIANTS_FOR_A_BABY: u64 = 4;
/// The ends of a long pattern are cheap to step, so it starts with more baby steps, up to this many.
const MAX_FIRST_STRIDE: u64 = 512;
/// A suggestion is mostly right, so checking it is charged one part in this many.
const DISCOUNT_ON_CHECKS: u64 = 4;

/// The counted work of a signature, and of each distinct square in it.
const COST_OF_A_SIGNATURE: u64 = 10_000;
const COST_OF_SIGNING_A_SQUARE: u64 = 200;

#[derive(Default)]
pub(super) struct Scan {
    /// The work that the scan may still do; below zero if it has overspent.
    pub credit: i64,
    /// The longest period that a finished round would have found.
    pub covered: u64,
    /// Whether the run is in two layers.
    pub is_layered: bool,
    /// How many rounds have ended.
    rounds: u32,
    /// How far in from each end a signature reaches, if that is more than the stride.
    depth: BigUint,
    round: Option<Round>,
    /// Where the next round starts, unless the run has left that far behind.
    next_start: Option<Snapshot>,
    /// Its own run of other cells, and the chooser for that where it cannot simply jump.
    run: Run,
    chooser: Chooser,
}

struct Round {
    start: Snapshot,
    /// The number of baby steps, and the length of a giant one.
    stride: u64,
    /// `None` if signatures cover the whole pattern.
    ends: Option<Ends>,
    /// The first age at which each signature was seen. Ages count from the start.
    babies: Memo<(Digest, bool), u64>,
    stage: Stage,
    /// The cells at `age`, which are on their way to the age `goal`.
    layers: [PinnedTree; 2],
    age: u64,
    goal: u64,
}

/// The *base* is what a suggested period is checked against: the first giant step, or the earlier of
/// two baby steps that look alike.
enum Stage {
    Babies,
    ToBase { suggested: Option<u64> },
    Giants { base: Snapshot },
    Checking { base: Snapshot },
}

impl Scan {
    /// How far the giant steps of this round go.
    fn span(&self) -> u64 {
        FIRST_SPAN << (2 * self.rounds)
    }

    /// Drops all that it holds in the store. The round will start again.
    pub fn release(&mut self) -> bool {
        self.round.take().is_some() | self.next_start.take().is_some()
    }

    /// Does a little work. Returns a repeat, with the cells at its `from`. After an error it can be
    /// called again. No period above `longest` is looked for.
    pub fn step(&mut self, job: &mut Job, longest: u64) -> Result<Option<(Repeat, Snapshot)>> {
        job.check()?;
        let Some(round) = &self.round else {
            let (Pattern { store, tree, .. }, now) = (&mut job.pattern, &job.run.generation);
            let start = match self.next_start.clone() {
                Some(start) if *now <= &start.generation + self.span() => start,
                _ => {
                    let trimmed = tree.trim(store)?;
                    Snapshot::new(store, &trimmed, now.clone())
                }
            };
            self.round = Some(self.begin(job, start)?);
            self.next_start = None;
            return Ok(None);
        };
        if round.age < round.goal {
            let is_check = matches!(round.stage, Stage::Checking { .. });
            let discount = if is_check { DISCOUNT_ON_CHECKS } else { 1 };
            let allowance = self.credit.unsigned_abs().saturating_mul(discount);
            self.credit -= (self.advance(job, allowance)? / discount) as i64;
            return Ok(None);
        }
        self.arrive(job, longest)
    }

    fn begin(&self, job: &mut Job, start: Snapshot) -> Result<Round> {
        let jumps_on_the_plane = job.jumps_on_the_plane();
        let (store, whole) = (&mut job.pattern.store, start.tree.get());
        let bounds = start.bounds.as_ref().filter(|_| jumps_on_the_plane);
        let length = bounds.map(|it| (&it.width).max(&it.height).clone()).unwrap_or_default();
        // With that stride, the baby steps cost about as much as a few steps of the whole.
        let cheap = if self.depth == BigUint::ZERO { (length.bits().max(1) - 1) / 2 } else { 0 };
        let cheap = 1 << cheap.min(MAX_FIRST_STRIDE.ilog2().into());
        let stride = (self.span() / GIANTS_FOR_A_BABY).isqrt().max(cheap);
        let stride =
            Pitch::PLAIN.full(Pitch::PLAIN.level_within(&stride.into())).to_u64().unwrap_or(stride);
        let depth = self.depth.clone().max(stride.into());
        // Errors from the cut spread by the range each generation, and the end can retreat as fast.
        let reach = &depth + 2 * stride * u64::from(job.rule.range());
        let (ends, probe) = match bounds {
            Some(bounds) if length > &reach * 4_u8 => {
                let is_wide = bounds.width > bounds.height;
                let probe = Ends { is_wide, depth: reach }.cut(store, &[whole])?;
                (Some(Ends { is_wide, depth }), probe)
            }
            _ => (None, whole),
        };
        let (layers, babies) = (one_layer(store, &probe), Memo::new(store));
        Ok(Round { start, stride, ends, babies, stage: Stage::Babies, layers, age: 0, goal: 0 })
    }

    /// Looks at the cells that have reached their goal, and sets the next.
    fn arrive(&mut self, job: &mut Job, longest: u64) -> Result<Option<(Repeat, Snapshot)>> {
        let (span, round) = (self.span(), self.round.as_mut().expect("a round is under way"));
        let (stride, Job { pattern: Pattern { store, .. }, rule, grid, settings, .. }) =
            (round.stride, job);
        let mut signature = |round: &Round, store: &mut Store| {
            let (signature, work) = round.signature(store, rule, grid)?;
            settings.interrupt.spend(work);
            self.credit -= work as i64;
            Ok(signature)
        };
        match &round.stage {
            Stage::Babies => {
                let signature = signature(round, store)?;
                let earlier = round.babies.get(&signature);
                round.babies.insert(signature, round.age)?;
                round.goal += 1;
                if earlier.is_some() || round.goal == stride {
                    round.stage = Stage::ToBase { suggested: earlier.map(|it| round.age - it) };
                    round.layers = one_layer(store, &round.start.tree.get());
                    (round.age, round.goal) = (0, earlier.unwrap_or(stride));
                }
            }
            &Stage::ToBase { suggested } => {
                let base = round.snapshot(store)?;
                round.goal += suggested.unwrap_or(0);
                round.stage = match suggested {
                    Some(_) => Stage::Checking { base },
                    None => Stage::Giants { base },
                };
            }
            Stage::Giants { base } => {
                if let Some(earlier) = round.babies.get(&signature(round, store)?) {
                    round.goal += stride - earlier;
                    round.stage = Stage::Checking { base: base.clone() };
                } else if round.age >= span.min(longest) {
                    self.covered = round.age;
                    self.next_round();
                } else {
                    if round.age >= span / LEAD && self.next_start.is_none() {
                        self.next_start = Some(round.snapshot(store)?);
                    }
                    round.goal += stride;
                }
            }
            Stage::Checking { base } => {
                let later = round.snapshot(store)?;
                if let Some(repeat) = base.repeated_by(&later, store, rule, grid)? {
                    return Ok(Some((repeat, base.clone())));
                }
                match &round.ends {
                    Some(ends) => {
                        self.depth = &ends.depth * 4_u8;
                        self.next_start = self.round.take().map(|round| round.start);
                    }
                    // Only a collision of digests comes here.
                    None => self.next_round(),
                }
            }
        }
        Ok(None)
    }

    /// Goes towards the round's goal, for about `allowance` of work at most. Returns the work done.
    fn advance(&mut self, job: &mut Job, allowance: u64) -> Result<u64> {
        let round = self.round.as_mut().expect("a round is under way");
        (self.run.generation, self.run.remaining) =
            (round.generation(), (round.goal - round.age).into());
        let before = self.run.work;
        std::mem::swap(&mut job.run, &mut self.run);
        let outcome = if job.jumps_on_the_plane() {
            let is_layered = self.is_layered && !matches!(round.stage, Stage::Babies);
            jump(job, &mut round.layers, is_layered, allowance)
        } else {
            let Self { chooser, .. } = self;
            let own = std::mem::replace(&mut job.pattern.tree, round.layers[0].get());
            let own = own.pin(&mut job.pattern.store);
            let outcome = match chooser.choose(job, allowance).and_then(|it| it.advance(job)) {
                Err(shortage @ Error::OutOfMemory { .. }) => chooser.recover(job, shortage),
                outcome => outcome.and(chooser.update_tree(job)),
            };
            chooser.leave();
            let reached = std::mem::replace(&mut job.pattern.tree, own.get());
            round.layers = one_layer(&mut job.pattern.store, &reached);
            outcome
        };
        std::mem::swap(&mut job.run, &mut self.run);
        round.age = round.goal - self.run.remaining.to_u64().expect("it was one at the start");
        outcome.map(|()| self.run.work - before)
    }

    fn next_round(&mut self) {
        (self.round, self.rounds) = (None, MAX_ROUNDS.min(self.rounds + 1));
    }
}

impl Round {
    fn generation(&self) -> BigUint {
        &self.start.generation + self.age
    }

    fn snapshot(&self, store: &mut Store) -> Result<Snapshot> {
        let whole = self.whole(store)?;
        Ok(Snapshot::new(store, &whole, self.generation()))
    }

    fn whole(&self, store: &mut Store) -> Result<Tree> {
        self.layers[0].get().combine(store, &self.layers[1].get(), Op::Union)
    }

    /// What is equal for two generations if the one is the other again, and the work that it took.
    fn signature(
        &self,
        store: &mut Store,
        rule: &Rule,
        grid: &Grid,
    ) -> Result<((Digest, bool), u64)> {
        let cells = match &self.ends {
            Some(ends) => ends.cut(store, &self.layers.each_ref().map(PinnedTree::get))?,
            None => self.whole(store)?,
        };
        let corner = cells.bounds(store).map(|bounds| bounds.corner()).unwrap_or_default();
        let at_origin = cells.shifted(&-&allowed_part(&corner, grid));
        let (digest, squares) = at_origin.digest_of_few(store);
        let work = COST_OF_A_SIGNATURE + squares as u64 * COST_OF_SIGNING_A_SQUARE;
        Ok(((digest, background(rule, grid, &self.generation())), work))
    }
}

fn one_layer(store: &mut Store, tree: &Tree) -> [PinnedTree; 2] {
    [tree.pin(store), tree.with_root(Id::EMPTY).pin(store)]
}

impl Job {
    pub(super) fn jumps_on_the_plane(&self) -> bool {
        self.grid.is_plane() && self.engine() != Engine::Direct
    }
}

/// Makes the rest of the run in one jump of `layers`, if `work` is enough for that.
fn jump(job: &mut Job, layers: &mut [PinnedTree; 2], is_layered: bool, work: u64) -> Result<()> {
    let mut square = Square::of_layers(layers, job.starts_odd());
    let generations = square.jump_length(job.run.remaining.clone(), &job.run.remaining);
    let kind = if is_layered || !square.layers[1].is_empty() { Layers::Two } else { Layers::One };
    match job.jump(&mut square, kind, &generations, work.min(job.settings.interrupt.allowance()))? {
        Jumped::Done => {
            *layers = square.pin(&mut job.pattern.store);
            job.commit(&generations);
            Ok(())
        }
        Jumped::Paused => Ok(()),
        Jumped::TooLarge => Err(job.pattern.store.out_of_memory()),
    }
}

/// The cells within `depth` of the left and right of a pattern, or of its top and bottom.
struct Ends {
    is_wide: bool,
    depth: BigUint,
}

impl Ends {
    /// The ends of the union of `layers`, which share one square.
    fn cut(&self, store: &mut Store, layers: &[Tree]) -> Result<Tree> {
        let mut cells = layers[0].with_root(Id::EMPTY);
        let bounds = layers.iter().filter_map(|layer| layer.bounds(store));
        let Some(bounds) = bounds.reduce(|all, more| all.hull(&more)) else { return Ok(cells) };
        let depth = BigInt::from(self.depth.clone());
        let size = match self.is_wide {
            true => Point::new(depth, bounds.height.clone()),
            false => Point::new(bounds.width.clone(), depth),
        };
        for corner in [bounds.corner(), &bounds.end() - &size] {
            let end = Rect::between(corner.clone(), &(&corner + &size));
            for layer in layers {
                let part = layer.crop(store, &end)?;
                cells = cells.combine(store, &part, Op::Union)?;
            }
        }
        Ok(cells)
    }
}
