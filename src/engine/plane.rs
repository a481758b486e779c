//! A run on the unbounded plane: a series of jumps, each committed when it ends.

use std::time::Instant;

use super::choice::{Engine, Setup};
use super::jump::{Hashlife, Jumped, Options};
use super::pace::Pace;
use super::run::Run;
use super::square::Square;
use crate::error::Result;
use crate::pattern::Pattern;

#[derive(Default)]
pub(crate) struct Plane {
    pace: Pace,
    /// Whether the last jump used two layers.
    pub layered: bool,
}

impl Plane {
    pub(crate) fn advance(
        &mut self,
        hashlife: &mut Hashlife,
        pattern: &mut Pattern,
        _setup: Setup<'_>,
        run: &mut Run<'_>,
    ) -> Result<Engine> {
        let mut square = Square::new(&pattern.tree);
        let store = &mut pattern.store;
        let mut jumps = || {
            while !run.is_done() {
                let generations = if square.is_empty() {
                    run.remaining().clone()
                } else {
                    self.pace.next(run.remaining(), store.len())
                };
                let patience = self.pace.patience(&generations, run.commit_interval);
                let options =
                    Options { starts_odd: run.is_odd(), patience, watch: run.watch, keep: &mut [] };
                let started = Instant::now();
                if hashlife.jump_square(store, &mut square, false, &generations, options)?
                    == Jumped::Done
                {
                    self.pace.finished(&generations, started.elapsed(), run.commit_interval);
                    run.commit(&generations, store.bytes());
                } else {
                    self.pace.gave_up(&generations, started.elapsed());
                }
            }
            Ok(())
        };
        let outcome = jumps();
        square.trim(store);
        pattern.tree = square.tree(0);
        outcome.map(|()| Engine::Hashlife)
    }
}
