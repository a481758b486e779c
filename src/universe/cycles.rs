//! What a universe knows of its own cycle, and the means by which an analysis finds out more.

use num_bigint::BigUint;

use super::Universe;
use crate::engine::Snapshot;
use crate::pattern::{Pattern, Tree};
use crate::{Repeat, Result};

impl Universe {
    /// How the whole pattern repeats, if a run has found that it does.
    ///
    /// A run looks for that when it has far more generations ahead than behind, and then skips whole
    /// periods. On the plane only [`Engine::Auto`](crate::Engine::Auto) does so. The universe and
    /// its forks remember a repeat until the cells, the rule or the grid are changed.
    ///
    /// ```
    /// use lifejump::{BigUint, Point, Settings, Universe};
    ///
    /// let settings = Settings::new().period(4_u8);
    /// let mut glider = Universe::new("bo$2bo$3o!".parse()?).with_settings(settings);
    /// glider.advance(BigUint::from(10_u8).pow(100))?;
    /// assert_eq!(glider.repeats().unwrap().shift, Point::new(1, 1));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn repeats(&self) -> Option<&Repeat> {
        self.driver.search.found()
    }

    /// Whether the [claimed period](crate::Settings::period) has been tried, and did not hold.
    pub fn period_is_refuted(&self) -> bool {
        self.driver.search.has_refuted_claim()
    }

    /// Looks for a repeat as a long run does at a pause. Unless it `scans`, that is nearly free.
    pub(crate) fn look_for_repeat(&mut self, scans: bool) -> Result<()> {
        self.run(BigUint::ZERO, |job, driver| driver.search.look_now(job, &driver.chooser, scans))
    }

    /// Looks for a repeat of any period up to `longest`, without advancing.
    pub(crate) fn scan_for_repeat(&mut self, longest: u64) -> Result<()> {
        self.run(BigUint::ZERO, |job, driver| driver.search.scan_up_to(job, longest))
    }

    /// The repeat, if this is `earlier` again.
    pub(crate) fn repeat_since(&mut self, earlier: &Self) -> Result<Option<Repeat>> {
        let tree = self.import(earlier)?;
        let earlier =
            Snapshot::new(&mut self.job.pattern.store, &tree, earlier.generation().clone());
        self.job.repeat_since(&earlier)
    }

    /// Becomes `other`, which is this universe at another generation, and forgets no result.
    pub(crate) fn become_like(&mut self, other: &Self) -> Result<()> {
        self.job.pattern.tree = self.import(other)?;
        self.job.run.generation.clone_from(other.generation());
        self.restart();
        Ok(())
    }

    /// Becomes `other` and forgets no result, if the two share their rule and grid and that fits.
    pub(crate) fn take_over(&mut self, other: &Self) -> bool {
        let is_alike = self.rule() == other.rule() && self.grid() == other.grid();
        if !is_alike || self.become_like(other).is_err() {
            return false;
        }
        self.invalidate();
        (self.name, self.comments) = (other.name.clone(), other.comments.clone());
        (self.job.rule, self.dropped_marks) = (other.rule().clone(), other.dropped_marks);
        true
    }

    fn import(&mut self, other: &Self) -> Result<Tree> {
        let Pattern { store, tree, .. } = other.pattern();
        self.before_run(BigUint::ZERO)?;
        self.job.pattern.store.set_ceiling(usize::MAX);
        self.job.with_room(|job| tree.import(&mut job.pattern.store, store))
    }
}
