//! When to stop. Every loop of the analysis asks its budget, and so does every jump.

use std::time::Instant;

use crate::limits::Interrupt;
use crate::{BigUint, Result, Universe};

#[derive(Clone, Default)]
pub(super) struct Budget(pub Interrupt);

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
        Self(Interrupt { deadline, ..self.0.clone() })
    }

    pub fn advance(&self, universe: &mut Universe, generations: impl Into<BigUint>) -> Result<()> {
        self.check()?;
        universe.set_deadline(self.deadline());
        universe.advance(generations)
    }
}
