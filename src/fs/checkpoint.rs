//! Saving a long run as it goes. A universe can always go on after a deadline, so a checkpoint is
//! a short deadline followed by a save.

use std::time::{Duration, Instant};

use num_bigint::BigUint;

use super::atomic::Destination;
use super::save::{Output, SaveError};
use crate::format::Format;
use crate::{Error, Universe};

/// A pause unwinds the jump in progress, so pauses are never closer together than this.
const MIN_INTERVAL: Duration = Duration::from_millis(10);

/// An ordinary macrocell file that is replaced atomically now and then, so that a kill costs one
/// interval. To resume, [`load`](super::load()) it. `examples/checkpoint.rs` is a whole program.
#[derive(Debug)]
pub struct Checkpoint {
    output: Output,
    interval: Duration,
    /// The time from the last pause to the next.
    wait: Duration,
    last_pause: Instant,
    saved_generation: Option<BigUint>,
}

impl Checkpoint {
    /// Starts the clock. Fails now, rather than hours in, if the file cannot be written.
    ///
    /// The interval is lengthened while no step finishes within it, and so that saving takes at
    /// most a fifth of the time.
    pub fn new(destination: impl Into<Destination>, interval: Duration) -> Result<Self, SaveError> {
        let (output, interval) =
            (Output::new(destination, Format::Macrocell)?, interval.max(MIN_INTERVAL));
        let last_pause = Instant::now();
        Ok(Self { output, interval, wait: interval, last_pause, saved_generation: None })
    }

    /// Like [`Universe::advance_to`], but saves whenever that is due. If a save fails,
    /// `on_failure` is told and the run goes on.
    ///
    /// It does not save at the end or after an error, so that many short runs stay cheap. Call
    /// [`Self::save`] for that.
    pub fn advance_to(
        &mut self,
        universe: &mut Universe,
        generation: impl Into<BigUint>,
        on_failure: impl FnMut(SaveError),
    ) -> Result<(), Error> {
        let generation = generation.into();
        if *universe.generation() == generation {
            return Ok(());
        }
        self.during(universe, |universe| universe.advance_to(generation.clone()), on_failure)
    }

    /// Like [`Self::advance_to`] for any `work` that advances the universe, such as a series. When a
    /// save is due the work is stopped by a deadline, and afterwards it is called again.
    pub fn during<T>(
        &mut self,
        universe: &mut Universe,
        mut work: impl FnMut(&mut Universe) -> Result<T, Error>,
        mut on_failure: impl FnMut(SaveError),
    ) -> Result<T, Error> {
        // Each save should find a newly finished generation.
        let commit_interval = self.interval / 4;
        if universe.settings().commit_interval.is_none_or(|own| own > commit_interval) {
            universe.set_settings(universe.settings().clone().commit_interval(commit_interval));
        }
        let interrupt = universe.settings().interrupt.clone();
        loop {
            interrupt.check()?;
            self.save_if_due(universe).unwrap_or_else(&mut on_failure);
            universe.set_interrupt(&interrupt.pausing_at(self.last_pause.checked_add(self.wait)));
            let outcome = work(universe);
            universe.set_interrupt(&interrupt);
            // The check above tells the universe's own deadline from a pause.
            if !matches!(outcome, Err(Error::TimedOut)) {
                return outcome;
            }
        }
    }

    /// Saves the last finished generation now, and [rescues](Output::save) it if that fails.
    pub fn save(&self, universe: &mut Universe) -> Result<(), SaveError> {
        self.output.save_universe(universe).map(drop)
    }

    fn save_if_due(&mut self, universe: &mut Universe) -> Result<(), SaveError> {
        if self.last_pause.elapsed() < self.wait {
            return Ok(());
        }
        let (started, generation) = (Instant::now(), Some(universe.generation().clone()));
        if self.saved_generation == generation {
            // Not one step finished in the last wait, so the next must be longer.
            (self.last_pause, self.wait) = (started, self.wait.saturating_mul(2));
            return Ok(());
        }
        // The run goes on after a failure, so nothing is rescued.
        let outcome = self.output.write_universe(universe);
        (self.last_pause, self.wait) = (Instant::now(), self.interval.max(started.elapsed() * 4));
        outcome.map(|_| self.saved_generation = generation)
    }
}
