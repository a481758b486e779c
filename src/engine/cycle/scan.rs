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

use std::time::Duration;

use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;

use super::repeat::{Repeat, Snapshot, allowed_part, background};
use crate::engine::attempt::Layers;
use crate::engine::bounded::Bounded;
use crate::engine::jump::{COST_OF_A_JUMP, Hashlife, Jumped, Options};
use crate::engine::square::Square;
use crate::engine::{Run, Setup};
use crate::limits::Interrupt;
use crate::pattern::memo::Memo;
use crate::pattern::{Op, Pattern, PinnedTree, Tree};
use crate::store::{Id, Store};
use crate::{Digest, Point, Rect, Result};

const FIRST_SPAN: u64 = 1 << 10;
const MAX_SPAN: u64 = 1 << 48;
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

/// What the scan borrows from a run. It leaves the run's own cells as they are.
pub(in crate::engine) struct Job<'a> {
    pub hashlife: &'a mut Hashlife,
    pub pattern: &'a mut Pattern,
    pub setup: Setup<'a>,
    pub interrupt: &'a Interrupt,
    /// Whether the run is in two layers.
    pub layered: bool,
}

pub(super) struct Scan {
    /// The work that the scan may still do; below zero if it has overspent.
    pub credit: i64,
    /// The longest period that a finished round would have found.
    pub covered: u64,
    /// How far the giant steps of this round go.
    span: u64,
    /// How far in from each end a signature reaches, if that is more than the stride.
    depth: BigUint,
    round: Option<Round>,
    /// Where the next round starts, unless the run has left that far behind.
    next_start: Option<Snapshot>,
    bounded: Bounded,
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

impl Default for Scan {
    fn default() -> Self {
        Self {
            credit: 0,
            covered: 0,
            span: FIRST_SPAN,
            depth: BigUint::ZERO,
            round: None,
            next_start: None,
            bounded: Bounded::default(),
        }
    }
}

impl Scan {
    /// Drops all that it holds in the store. The round will start again.
    pub fn release(&mut self) -> bool {
        self.round.take().is_some() | self.next_start.take().is_some()
    }

    /// Does a little work. Returns a repeat, with the cells at its `from`. After an error it can be
    /// called again. `now` is the run's generation, and no period above `longest` is looked for.
    pub fn step(
        &mut self,
        job: &mut Job<'_>,
        now: &BigUint,
        longest: u64,
    ) -> Result<Option<(Repeat, Snapshot)>> {
        job.interrupt.check()?;
        let Some(round) = &mut self.round else {
            let Pattern { store, tree, .. } = job.pattern;
            let start = match self.next_start.clone() {
                Some(start) if *now <= &start.generation + self.span => start,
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
            self.credit -= (round.advance(job, &mut self.bounded, allowance)? / discount) as i64;
            return Ok(None);
        }
        self.arrive(job, longest)
    }

    fn begin(&self, job: &mut Job<'_>, start: Snapshot) -> Result<Round> {
        let (store, whole) = (&mut job.pattern.store, start.tree.get());
        let bounds = start.bounds.as_ref().filter(|_| job.setup.is_for_plane());
        let length = bounds.map(|it| (&it.width).max(&it.height).clone()).unwrap_or_default();
        // With that stride, the baby steps cost about as much as a few steps of the whole.
        let cheap = if self.depth == BigUint::ZERO { (length.bits().max(1) - 1) / 2 } else { 0 };
        let cheap = 1 << cheap.min(MAX_FIRST_STRIDE.ilog2().into());
        let stride = (self.span / GIANTS_FOR_A_BABY).isqrt().max(cheap);
        let depth = self.depth.clone().max(stride.into());
        // The cut's wreckage moves outwards, and the end itself may move in, a cell a generation.
        let reach = &depth + 2 * stride;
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
    fn arrive(&mut self, job: &mut Job<'_>, longest: u64) -> Result<Option<(Repeat, Snapshot)>> {
        let round = self.round.as_mut().expect("a round is under way");
        let (stride, span) = (round.stride, self.span);
        let store = &mut job.pattern.store;
        let mut signature = |round: &Round, store: &mut Store| {
            let (signature, work) = round.signature(store, job.setup)?;
            job.interrupt.spend(work);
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
                    if round.age == (span / LEAD).max(stride) {
                        self.next_start = Some(round.snapshot(store)?);
                    }
                    round.goal += stride;
                }
            }
            Stage::Checking { base } => {
                let later = round.snapshot(store)?;
                if let Some(repeat) = base.repeated_by(&later, store, job.setup)? {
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

    fn next_round(&mut self) {
        (self.round, self.span) = (None, MAX_SPAN.min(4 * self.span));
    }
}

impl Round {
    fn generation(&self) -> BigUint {
        &self.start.generation + self.age
    }

    /// Goes towards the goal, for about `allowance` of work at most. Returns the work done.
    fn advance(&mut self, job: &mut Job<'_>, bounded: &mut Bounded, allowance: u64) -> Result<u64> {
        let (mut generation, generations) = (self.generation(), (self.goal - self.age).into());
        let Job { hashlife, pattern, setup, interrupt, layered } = job;
        let report = &mut |_: &BigUint, _| {};
        let mut run = Run::new(&mut generation, generations, interrupt, Duration::MAX, report);
        run.pause_at = allowance;
        let outcome = if setup.is_for_plane() {
            let layered = *layered && !matches!(self.stage, Stage::Babies);
            jump(&mut self.layers, layered, hashlife, pattern, &mut run)
        } else {
            let own = std::mem::replace(&mut pattern.tree, self.layers[0].get());
            let own = own.pin(&mut pattern.store);
            let outcome = bounded.advance(hashlife, pattern, None, *setup, &mut run);
            let reached = std::mem::replace(&mut pattern.tree, own.get());
            self.layers = one_layer(&mut pattern.store, &reached);
            outcome.map(drop)
        };
        self.age = self.goal - run.remaining().to_u64().expect("it was one at the start");
        outcome.map(|()| run.work)
    }

    fn snapshot(&self, store: &mut Store) -> Result<Snapshot> {
        let whole = self.whole(store)?;
        Ok(Snapshot::new(store, &whole, self.generation()))
    }

    fn whole(&self, store: &mut Store) -> Result<Tree> {
        self.layers[0].get().combine(store, &self.layers[1].get(), Op::Union)
    }

    /// What is equal for two generations if the one is the other again, and the work that it took.
    fn signature(&self, store: &mut Store, setup: Setup<'_>) -> Result<((Digest, bool), u64)> {
        let cells = match &self.ends {
            Some(ends) => ends.cut(store, &self.layers.each_ref().map(PinnedTree::get))?,
            None => self.whole(store)?,
        };
        let corner = cells.bounds(store).map(|bounds| bounds.corner()).unwrap_or_default();
        let at_origin = cells.shifted(&-&allowed_part(&corner, setup.grid));
        let (digest, squares) = at_origin.digest_of_few(store);
        let work = COST_OF_A_SIGNATURE + squares as u64 * COST_OF_SIGNING_A_SQUARE;
        Ok(((digest, background(setup, &self.generation())), work))
    }
}

fn one_layer(store: &mut Store, tree: &Tree) -> [PinnedTree; 2] {
    [tree.pin(store), tree.with_root(Id::EMPTY).pin(store)]
}

/// Makes the whole of `run` in one jump on the plane, unless it pauses first.
fn jump(
    layers: &mut [PinnedTree; 2],
    layered: bool,
    hashlife: &mut Hashlife,
    Pattern { store, tree, .. }: &mut Pattern,
    run: &mut Run<'_>,
) -> Result<()> {
    let mut square = Square::new(&layers[0].get());
    square.layers[1] = layers[1].get().root;
    let options = Options {
        starts_odd: run.is_odd(),
        time_budget: Duration::MAX,
        until_solved: hashlife.solved_after(run.allowance()),
        interrupt: run.interrupt,
        keep: &mut [&mut tree.root],
    };
    let (layered, before) = (layered || !square.layers[1].is_empty(), hashlife.work());
    let jumped =
        hashlife.jump_square(store, &mut square, Layers::two_if(layered), run.remaining(), options);
    run.spend(COST_OF_A_JUMP + hashlife.work() - before);
    match jumped? {
        Jumped::Done => {
            square.trim(store);
            *layers = [0, 1].map(|layer| square.tree(layer).pin(store));
            run.commit(&run.remaining().clone(), 0);
            Ok(())
        }
        Jumped::TooSlow => Ok(()),
        Jumped::TooLarge => Err(store.out_of_memory()),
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
