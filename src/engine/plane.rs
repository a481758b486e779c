//! A run on the unbounded plane: a series of jumps, each committed when it ends, or of steps.

use std::time::{Duration, Instant};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::attempt::{Layers, Workers};
use super::choice::Engine;
use super::jump::{COST_OF_A_JUMP, Hashlife, Jumped, Options};
use super::jump_size::JumpSize;
use super::layering::Layering;
use super::run::{Run, Setup};
use super::square::Square;
use super::tiles::Tiles;
use super::tiling::Tiling;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::pattern::{Op, Pattern, Tree};
use crate::store::{Id, Store};

/// Two layers are merged, so that their generation can be committed, about this often.
const MERGE_INTERVAL: Duration = Duration::from_millis(500);

/// A tree this many levels deeper than a run needs may be a small pattern that has flown far from
/// its centre, and every jump would pay for the empty levels.
const WORTH_RECENTRING: u64 = 64;

/// No run that is longer than this is worth a look at the tiles.
const MAX_TILED_GENERATIONS: f64 = 1e12;

/// The tiles look at the clock, and commit, after about this many nanoseconds of work.
const TILE_STRETCH: f64 = 1e6;

/// What lasts from one run to the next.
#[derive(Default)]
pub(crate) struct Plane {
    jump_size: JumpSize,
    layering: Layering,
    pub tiling: Tiling,
    /// The cells, if they are in tiles, and the generation that the tree was left at.
    tiles: Option<(Tiles, BigUint)>,
    /// The time spent on the present jump before its last interruption.
    trying: Duration,
    /// The layers that the last run ended with, and the store's epoch and the tree at that time.
    last_layers: Option<(Square, u64, Tree)>,
}

/// The state of one run.
struct PlaneRun<'a, 'r> {
    plane: &'a mut Plane,
    hashlife: &'a mut Hashlife,
    store: &'a mut Store,
    setup: Setup<'a>,
    run: &'a mut Run<'r>,
}

impl Plane {
    /// Gets ready for a run.
    pub(super) fn start(
        &mut self,
        Pattern { store, tree, .. }: &mut Pattern,
        setup: Setup<'_>,
        run: &Run<'_>,
    ) {
        if self.tiles.is_none()
            && u64::from(tree.level) > run.remaining().bits() + WORTH_RECENTRING
            && let Ok(trimmed) = tree.trim(store)
        {
            *tree = trimmed;
        }
        self.layering.start(setup);
        self.tiling.start(setup.engine, run.remaining(), store, tree);
        if self.tiling.suspects_chaos(store) {
            self.jump_size.start_short(run.remaining(), store.len());
        }
    }

    /// Goes on to the end of the run or a pause, and returns the engine that did the last of the
    /// work. If that was the tiles, the tree is out of date until [`Self::update_tree`] is called.
    pub(super) fn advance(
        &mut self,
        hashlife: &mut Hashlife,
        Pattern { store, tree, .. }: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<Engine> {
        let mut state = PlaneRun { plane: self, hashlife, store, setup, run };
        loop {
            let engine = if state.plane.tiling.in_tiles {
                state.in_tiles(tree).map(|()| Engine::Tiles)
            } else if state.plane.layering.two {
                state.in_two_layers(tree).map(|()| Engine::Stream)
            } else {
                state.in_one_layer(tree).map(|()| Engine::Hashlife)
            }?;
            if !state.run.goes_on() {
                return Ok(engine);
            }
        }
    }

    pub(crate) fn is_in_tiles(&self) -> bool {
        self.tiles.is_some()
    }

    pub(super) fn is_layered(&self) -> bool {
        self.layering.two
    }

    /// [`Self::update_tree`] in the middle of a run.
    pub(super) fn leave_tiles(
        &mut self,
        store: &mut Store,
        tree: &mut Tree,
        run: &mut Run<'_>,
    ) -> Result<()> {
        let mut generation = run.generation().clone();
        let updated = self.update_tree(store, tree, &mut generation);
        run.go_back_to(generation);
        updated
    }

    /// The population and the bounds, if the cells are in tiles.
    pub(crate) fn measure(&mut self, hashlife: &Hashlife) -> Option<(BigUint, Option<Rect>)> {
        Some(self.tiles.as_mut()?.0.measure(&hashlife.workers.base_case))
    }

    /// Turns any tiles back into the tree. If that does not fit, `generation` goes back to the tree's.
    pub(crate) fn update_tree(
        &mut self,
        store: &mut Store,
        tree: &mut Tree,
        generation: &mut BigUint,
    ) -> Result<()> {
        let Some((mut tiles, left_at)) = self.tiles.take() else { return Ok(()) };
        let converted = tiles.build_tree(store).or_else(|_| {
            store.keep_only(&mut [&mut tree.root]);
            tiles.build_tree(store)
        });
        *tree = converted.inspect_err(|_| *generation = left_at)?;
        self.tiling.converted(store, tree);
        Ok(())
    }
}

impl PlaneRun<'_, '_> {
    fn in_one_layer(&mut self, tree: &mut Tree) -> Result<()> {
        let mut square = Square::new(tree);
        let mut outcome = Ok(());
        while outcome.is_ok()
            && self.run.goes_on()
            && !self.plane.layering.two
            && !self.plane.tiling.in_tiles
        {
            let jumped = self.jump(&mut square, &BigUint::ZERO, &mut []);
            outcome = jumped.map(|generations| {
                self.run.commit(&generations, self.store.bytes());
                self.consider_tiles(&square, &generations);
            });
        }
        square.trim(self.store);
        *tree = square.tree(0);
        outcome
    }

    fn consider_tiles(&mut self, square: &Square, jumped: &BigUint) {
        let (horizon, Workers { base_case, threads, .. }) =
            (self.run.horizon(), &self.hashlife.workers);
        let tiling = &mut self.plane.tiling;
        if *jumped != BigUint::ZERO
            && let Some(rate) = tiling.jumped(jumped, threads.count())
            && (1.0..MAX_TILED_GENERATIONS).contains(&horizon)
        {
            tiling.review(rate, horizon, base_case, self.store, &square.tree(0));
        }
    }

    fn in_tiles(&mut self, tree: &mut Tree) -> Result<()> {
        let mut outcome = self.step_tiles(tree);
        let is_short = matches!(outcome, Err(Error::OutOfMemory { .. } | Error::TooLarge { .. }));
        if is_short || !self.plane.tiling.in_tiles {
            outcome = outcome.and(self.plane.leave_tiles(self.store, tree, self.run));
        }
        match outcome {
            // Hashlife may need far less.
            Err(Error::OutOfMemory { .. } | Error::TooLarge { .. })
                if self.plane.tiling.give_up() =>
            {
                Ok(())
            }
            outcome => outcome,
        }
    }

    /// The tiles never pause, as it takes a tree to make use of a pause.
    fn step_tiles(&mut self, tree: &mut Tree) -> Result<()> {
        let (mut horizon, base_case) = (self.run.horizon(), &self.hashlife.workers.base_case);
        let Plane { tiles, tiling, .. } = self.plane;
        let (tiles, _) = match tiles {
            Some(tiles) => tiles,
            None => {
                if self.store.budget().available() < self.store.bytes() {
                    self.store.keep_only(&mut [&mut tree.root]);
                }
                let trimmed = tree.trim(self.store)?;
                let (odd, interrupt) = (self.run.is_odd(), self.run.interrupt);
                let made = Tiles::from_tree(self.store, &trimmed, odd, interrupt)?;
                tiles.insert((made, self.run.generation().clone()))
            }
        };
        while !self.run.is_done() && tiling.in_tiles {
            self.run.interrupt.check()?;
            let most = self.run.remaining().to_u64().unwrap_or(u64::MAX);
            let (mut done, mut cost) = (0, 0.0);
            let outcome = tiles.step_while(base_case, |work| {
                (done, horizon) = (done + 1, horizon - 1.0);
                cost += tiling.stepped(work, horizon, base_case);
                done < most && cost < TILE_STRETCH && tiling.in_tiles
            });
            let mut generations = BigUint::from(done);
            if outcome.is_ok() && tiles.is_asleep() {
                generations.clone_from(self.run.remaining());
                tiles.skip(generations.bit(0) != (done % 2 == 1));
            }
            self.run.spend(cost as u64);
            self.run.commit(&generations, self.store.bytes() + tiles.bytes());
            outcome?;
        }
        Ok(())
    }

    /// `tree` stays at the last commit while the layers run ahead of it.
    fn in_two_layers(&mut self, tree: &mut Tree) -> Result<()> {
        let mut square = match self.plane.last_layers.take() {
            Some((square, epoch, then)) if epoch == self.store.epoch() && is_same(&then, tree) => {
                square
            }
            _ => Square::new(tree),
        };
        loop {
            let (mut ahead, started) = (BigUint::ZERO, Instant::now());
            let mut outcome = Ok(());
            let interval = MERGE_INTERVAL.min(self.run.commit_interval);
            while outcome.is_ok()
                && self.plane.layering.two
                && self.run.goes_on()
                && &ahead < self.run.remaining()
                && (ahead == BigUint::ZERO || started.elapsed() < interval)
            {
                let jumped = self.jump(&mut square, &ahead, &mut [&mut tree.root]);
                outcome = jumped.map(|generations| ahead += generations);
            }
            match self
                .merge(&mut square, tree)
                .map(|()| self.run.commit(&ahead, self.store.bytes()))
                .and(outcome)
            {
                // One layer needs less.
                Err(Error::OutOfMemory { .. }) => {
                    self.plane.layering.give_up();
                    return Ok(());
                }
                Ok(()) if self.plane.layering.two && self.run.goes_on() => {}
                outcome => {
                    self.plane.last_layers = Some((square, self.store.epoch(), tree.clone()));
                    return outcome;
                }
            }
        }
    }

    fn merge(&mut self, square: &mut Square, tree: &mut Tree) -> Result<()> {
        let store = &mut *self.store;
        square.trim(store);
        let union = |square: &Square, store: &mut Store| {
            square.tree(0).combine(store, &square.tree(1), Op::Union)
        };
        *tree = union(square, store).or_else(|_| {
            let [first, second] = &mut square.layers;
            store.collect(&mut [first, second, &mut tree.root], &[], store.limit() / 4, None);
            union(square, store)
        })?;
        Ok(())
    }

    /// Works on the next jump of a square that is `ahead` of the last commit, and returns how many
    /// generations it has moved, which is none if the jump is unfinished.
    fn jump(
        &mut self,
        square: &mut Square,
        ahead: &BigUint,
        keep: &mut [&mut Id],
    ) -> Result<BigUint> {
        let Plane { jump_size, layering, tiling, trying, .. } = self.plane;
        let (run, interval) = (&*self.run, self.run.commit_interval);
        let remaining = run.remaining() - ahead;
        let generations = if square.is_empty() {
            remaining
        } else {
            jump_size.next(&remaining, self.store.len())
        };
        let allowed = jump_size.time_budget(&generations, interval);
        let time_budget = allowed.saturating_sub(*trying);
        let until_solved = layering.due().min(self.hashlife.solved_after(run.allowance()));
        let options = Options {
            starts_odd: run.is_odd(),
            time_budget,
            until_solved,
            interrupt: run.interrupt,
            keep,
        };

        let (started, before) = (Instant::now(), self.hashlife.work());
        let jumped = self.hashlife.jump_square(
            self.store,
            square,
            Layers::two_if(layering.two),
            &generations,
            options,
        );
        *trying += started.elapsed();
        let work = self.hashlife.work() - before;
        tiling.unfinished += work;
        self.run.spend(COST_OF_A_JUMP + work);
        layering.review_if_due(self.hashlife, self.setup, self.store);
        match jumped? {
            Jumped::Done => {
                jump_size.finished(&generations, std::mem::take(trying), interval);
                return Ok(generations);
            }
            Jumped::TooSlow if *trying < allowed => {}
            Jumped::TooSlow | Jumped::TooLarge => {
                jump_size.gave_up(&generations, std::mem::take(trying))
            }
        }
        Ok(BigUint::ZERO)
    }
}

fn is_same(a: &Tree, b: &Tree) -> bool {
    (a.root, a.level, &a.corner) == (b.root, b.level, &b.corner)
}
