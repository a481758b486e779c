//! When to stop. Every loop of the analysis asks its budget, and so does every jump.

use std::time::Instant;

use crate::{BigUint, CancelHandle, Error, Result, Universe};

#[derive(Clone, Default)]
pub(super) struct Budget {
    pub cancel: CancelHandle,
    pub deadline: Option<Instant>,
}

impl Budget {
    pub fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            Err(Error::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }

    /// This budget, ending at `deadline` if that is sooner.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        let deadline = self.deadline.into_iter().chain(deadline).min();
        Self { cancel: self.cancel.clone(), deadline }
    }

    pub fn advance(&self, universe: &mut Universe, generations: impl Into<BigUint>) -> Result<()> {
        self.check()?;
        universe.set_deadline(self.deadline);
        universe.advance(generations)
    }
}
