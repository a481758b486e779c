//! When to stop. Every loop of the analysis asks its budget, and so does every jump.

use std::time::Instant;

use crate::watch::Watch;
use crate::{BigUint, Result, Universe};

#[derive(Clone, Default)]
pub(super) struct Budget(pub Watch);

impl Budget {
    pub fn check(&self) -> Result<()> {
        self.0.check()
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.0.deadline
    }

    /// This budget, ending at `deadline` if that is sooner.
    pub fn until(&self, deadline: Option<Instant>) -> Self {
        let deadline = self.deadline().into_iter().chain(deadline).min();
        Self(Watch { deadline, ..self.0.clone() })
    }

    pub fn advance(&self, universe: &mut Universe, generations: impl Into<BigUint>) -> Result<()> {
        self.check()?;
        universe.set_deadline(self.deadline());
        universe.advance(generations)
    }
}
