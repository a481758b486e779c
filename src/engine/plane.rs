//! A run on the unbounded plane: a series of jumps, each committed when it ends.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::choice::Engine;
use super::jump::{Hashlife, Jumped, Options};
use super::jump_size::JumpSize;
use super::layering::Layering;
use super::run::{Run, Setup};
use super::square::Square;
use crate::error::{Error, Result};
use crate::pattern::{Op, Pattern, Tree};
use crate::store::{Id, Store};

/// Two layers are merged, so that their generation can be committed, about this often.
const MERGE_INTERVAL: Duration = Duration::from_millis(500);

/// A tree this many levels deeper than a run needs may be a small pattern that has flown far from
/// its centre, and every jump would pay for the empty levels.
const WORTH_RECENTRING: u64 = 64;

/// What lasts from one run to the next.
#[derive(Default)]
pub(crate) struct Plane {
    jump_size: JumpSize,
    layering: Layering,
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
    /// Returns the engine that did the last of the work.
    pub(crate) fn advance(
        &mut self,
        hashlife: &mut Hashlife,
        Pattern { store, tree, .. }: &mut Pattern,
        setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<Engine> {
        if u64::from(tree.level) > run.remaining().bits() + WORTH_RECENTRING
            && let Ok(trimmed) = tree.trim(store)
        {
            *tree = trimmed;
        }
        self.layering.start(setup);
        let mut state = PlaneRun { plane: self, hashlife, store, setup, run };
        loop {
            let layered = state.plane.layering.two;
            if layered { state.in_two_layers(tree) } else { state.in_one_layer(tree) }?;
            if state.run.is_done() {
                return Ok(if layered { Engine::Stream } else { Engine::Hashlife });
            }
        }
    }
}

impl PlaneRun<'_, '_> {
    fn in_one_layer(&mut self, tree: &mut Tree) -> Result<()> {
        let mut square = Square::new(tree);
        let mut outcome = Ok(());
        while outcome.is_ok() && !self.run.is_done() && !self.plane.layering.two {
            let jumped = self.jump(&mut square, &BigUint::ZERO, &mut []);
            outcome = jumped.map(|generations| self.run.commit(&generations, self.store.bytes()));
        }
        square.trim(self.store);
        *tree = square.tree(0);
        outcome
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
                Ok(()) if self.plane.layering.two && !self.run.is_done() => {}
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
        let Plane { jump_size, layering, trying, .. } = self.plane;
        let (run, interval) = (&*self.run, self.run.commit_interval);
        let remaining = run.remaining() - ahead;
        let generations = if square.is_empty() {
            remaining
        } else {
            jump_size.next(&remaining, self.store.len())
        };
        let allowed = jump_size.time_budget(&generations, interval);
        let time_budget = allowed.saturating_sub(*trying).min(layering.until_review());
        let options =
            Options { starts_odd: run.is_odd(), time_budget, interrupt: run.interrupt, keep };

        let started = Instant::now();
        let jumped =
            self.hashlife.jump_square(self.store, square, layering.two, &generations, options);
        *trying += started.elapsed();
        layering.worked(started.elapsed(), self.hashlife, self.setup, self.store);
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
