//! Advancing by any number of generations.
//!
//! A [`Job`] is a pattern and the generations that it has still to go. A [`Method`](job::Method) is one
//! way to advance it, and each has a folder: `hashlife`, `pitched` and `streams` jump, and `tiles`, `patches`,
//! `bitmap` and `sparse` step. One loop, [`Driver::advance`], runs them all on every grid. At each turn the search
//! for a `cycle` may look or skip, the `chooser` picks a method, and that does a measured amount of work.
//!
//! Work is counted, in units of about a nanosecond, so no choice depends on how busy the machine is.
//! `trace` is a run of its own kind, which also sees what happens between the ends of its jumps.

mod bitmap;
mod chooser;
mod cycle;
mod hashlife;
mod job;
mod patches;
mod pitched;
mod settings;
mod shared;
mod sparse;
mod streams;
mod tiles;
mod trace;

pub(crate) use chooser::Chooser;
pub use cycle::Repeat;
pub(crate) use cycle::{CycleSearch, Snapshot};
pub use hashlife::Pitch;
pub(crate) use hashlife::unroll;
pub(crate) use job::Job;
pub use job::Progress;
pub use settings::{Engine, Settings};
pub(crate) use trace::Tracer;

use crate::{Error, Result};

/// What has been learnt of a job's cells: which method suits them, and whether they repeat.
#[derive(Default)]
pub(crate) struct Driver {
    pub chooser: Chooser,
    pub search: CycleSearch,
}

impl Driver {
    /// Advances `job` to its end, or by about `work`. The method may keep the cells in its own form,
    /// so the tree is out of date until [`Chooser::update_tree`] is called.
    pub fn advance(&mut self, job: &mut Job, work: u64) -> Result<()> {
        let Self { chooser, search } = self;
        let end = job.run.work.saturating_add(work);
        while !job.is_done() && job.run.work < end {
            job.check()?;
            let before = job.run.work;
            let outcome = match search.take_turn(job, chooser) {
                Ok(Some(until_next_look)) => job.up_to(search.claim_due(), |job| {
                    chooser.choose(job, until_next_look.min(end - before))?.advance(job)
                }),
                skipped => skipped.map(drop),
            };
            search.work += job.run.work - before;
            match outcome {
                Err(shortage @ Error::OutOfMemory { .. }) => match chooser.recover(job, shortage) {
                    Err(_) if search.abandon(job) => {}
                    outcome => outcome?,
                },
                outcome => outcome?,
            }
        }
        Ok(())
    }
}
