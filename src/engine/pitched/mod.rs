//! Hashlife at a [`Pitch`] that suits the pattern.
//!
//! `recut` moves a tree to other leaves and back, `cells` holds it there, and `trial` finds the pitch.

mod cells;
mod recut;
#[cfg(test)]
mod tests;
mod trial;

use std::ops::RangeInclusive;

use cells::PitchedCells;
pub(super) use cells::Usage;
use num_bigint::BigUint;
use trial::Trial;

use super::Engine;
use super::hashlife::{Hashlife, Pitch};
use super::job::{Job, Method};
use crate::pattern::Tree;
use crate::{Error, Rect, Result};

/// The bits in the length of a run that has a trial. A shorter run meets few phases of anything. A longer one
/// ends only if the pattern turns regular, and then each level costs less at the plain pitch.
const LENGTH_BITS: RangeInclusive<u64> = 13..=64;

#[derive(Default)]
pub(super) struct Pitched {
    cells: Option<PitchedCells>,
    trial: Option<Trial>,
    /// The end of the run that had the last trial. Its outcome says nothing of a run in other steps.
    end: Option<BigUint>,
}

/// The pitch that the settings name, if that is not the plain one.
fn asked_for(job: &Job) -> Option<Pitch> {
    job.settings
        .pitch
        .map(|pitch| pitch.for_leaves(job.rule.leaf_kind()))
        .filter(|&pitch| pitch != Pitch::PLAIN)
}

impl Pitched {
    /// Begins, follows or ends the trial. False if this run has none, or has none any more.
    fn keep_trial(&mut self, job: &mut Job) -> bool {
        let remaining = &job.run.remaining;
        let is_long = LENGTH_BITS.contains(&remaining.bits())
            && u64::from(job.pattern.tree.level) <= *LENGTH_BITS.end();
        if self.end.is_none() && !is_long {
            return false;
        }
        let end = &job.run.generation + remaining;
        if self.end.as_ref() != Some(&end) {
            self.forget();
            if !is_long || job.is_ahead() || self.cells.is_some() {
                return false;
            }
            (self.trial, self.end) = (Trial::new(job), Some(end));
        }
        self.trial.take_if(|_| job.pattern.store.budget().is_half_used());
        self.trial.iter_mut().for_each(|trial| trial.follow(&job.run));
        true
    }

    fn note_memory(&self, job: &mut Job) {
        let others = self.cells.iter().chain(self.trial.iter().flat_map(Trial::cells));
        let bytes = job.pattern.store.bytes() + others.map(PitchedCells::peak_bytes).sum::<usize>();
        job.shared.pitched.peak_bytes = bytes.max(job.shared.pitched.peak_bytes);
    }

    /// Gives a candidate of the trial its turn, and takes over its cells once it has caught up.
    fn try_pitch(&mut self, job: &mut Job, index: usize) -> Result<()> {
        let outcome = self.trial.as_mut().expect("it named the candidate").take_turn(job, index);
        self.note_memory(job);
        match outcome {
            Ok(Some((cells, run))) => {
                (self.cells, self.trial, job.run.size) = (Some(cells), None, run.size);
                job.commit_ahead(&(run.generation - &job.run.generation));
                job.collect(0);
            }
            // The trial is optional, so its own shortage of memory only ends it.
            Err(Error::OutOfMemory { .. }) => self.trial = None,
            outcome => _ = outcome?,
        }
        Ok(())
    }
}

impl Method for Pitched {
    fn applies(&self, job: &Job) -> bool {
        match job.settings.pitch {
            _ if job.rule.range() > 1 => false,
            Some(_) => asked_for(job).is_some(),
            None => job.settings.engine == Engine::Auto,
        }
    }

    /// It costs what its jumps have, and wins a tie with plain Hashlife whenever it wants a turn.
    fn estimate(&mut self, job: &mut Job, generations: f64, most: f64) -> Option<f64> {
        if !job.grid.is_plane() || job.rule.background_blinks() {
            return None;
        }
        let wants_a_turn = job.settings.pitch.is_some() || {
            // Chaos has no period, and may end at any moment.
            let has_earned = |trial: &Trial, job: &Job| {
                !job.pattern.store.is_mostly_leaves() && trial.next().is_some()
            };
            self.keep_trial(job)
                && (self.cells.is_some()
                    || self.trial.as_ref().is_some_and(|it| has_earned(it, job)))
        };
        wants_a_turn.then(|| Hashlife.estimate(job, generations, most))?
    }

    fn advance(&mut self, job: &mut Job) -> Result<()> {
        if let Some(pitch) = asked_for(job).filter(|_| self.cells.is_none()) {
            self.cells = PitchedCells::new(job, &job.pattern.tree.clone(), pitch, u64::MAX)?;
        }
        if let Some(cells) = &mut self.cells {
            let before = job.run.generation.clone();
            let outcome = cells.advance(job);
            cells.report(&mut job.shared.pitched);
            self.note_memory(job);
            if job.run.generation != before {
                job.run.tree_generation.get_or_insert(before);
            }
            return outcome;
        }
        let is_same_run = self.end.as_ref() == Some(&(&job.run.generation + &job.run.remaining));
        match self.trial.as_ref().filter(|_| is_same_run).and_then(Trial::next) {
            Some(index) => self.try_pitch(job, index),
            None => Hashlife.advance(job),
        }
    }

    fn measure(&mut self, job: &Job) -> Option<(BigUint, Option<Rect>)> {
        self.cells.as_ref().map(|cells| (cells.population(job), cells.bounds()))
    }

    fn bounds(&mut self, _: &Job) -> Option<Option<Rect>> {
        self.cells.as_ref().map(PitchedCells::bounds)
    }

    fn cells(&mut self, job: &mut Job, _: Option<&Rect>) -> Result<Tree> {
        let cells = self.cells.as_mut().expect("they are ahead of the tree");
        cells.to_tree(job).inspect_err(|_| cells.collect())
    }

    fn leave(&mut self) {
        self.cells = None;
    }

    fn forget(&mut self) {
        (self.trial, self.end) = (None, None);
    }

    fn ask_for_less(&mut self, job: &mut Job) -> bool {
        Hashlife.ask_for_less(job)
    }
}
