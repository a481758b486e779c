//! One generation at a time, with nothing remembered: the cross-check for the engines that jump.
//!
//! [`generations`] and [`advance`] step a set of live cells by the definition of the rule. They
//! share no stepping code with Hashlife, the tiles or the bitmap, and take any rule, grid and size of coordinate. The
//! price is time in proportion to cells times generations.
//!
//! ```
//! use lifejump::{Grid, Pattern, Rule, direct};
//!
//! let blinker = Pattern::from_cells([(1, 0), (1, 1), (1, 2)])?;
//! let mut generations = direct::generations(&blinker, &Rule::life(), &Grid::plane());
//! assert_eq!(generations.next().unwrap()?, blinker);
//! assert_eq!(generations.next().unwrap()?, Pattern::from_cells([(0, 1), (1, 1), (2, 1)])?);
//! assert_eq!(generations.next().unwrap()?, blinker);
//! # Ok::<(), lifejump::Error>(())
//! ```

mod sparse;
mod stepper;

pub(crate) use stepper::{Stepper, relative_cost};

use crate::{Grid, Pattern, Result, Rule};

/// The generations of `pattern`, starting with `pattern` itself as generation 0.
///
/// Under a B0 rule they are the true cells on a finite grid, and elsewhere the cells that differ
/// from the background.
pub fn generations(pattern: &Pattern, rule: &Rule, grid: &Grid) -> Steps {
    let stepper = Stepper::new(pattern, rule, grid, false, &pattern.limits());
    Steps { stepper: Some(stepper), started: false }
}

/// Generation `count` of [`generations`].
///
/// # Errors
/// If `pattern` does not lie on `grid`, or the pattern's limits stop the work.
pub fn advance(pattern: &Pattern, rule: &Rule, grid: &Grid, count: u64) -> Result<Pattern> {
    let mut stepper = Stepper::new(pattern, rule, grid, false, &pattern.limits())?;
    (0..count).try_for_each(|_| stepper.step())?;
    stepper.pattern()
}

/// The iterator of [`generations`]. It ends only after an error, as described for [`advance`].
pub struct Steps {
    stepper: Option<Result<Stepper>>,
    started: bool,
}

impl Iterator for Steps {
    type Item = Result<Pattern>;

    fn next(&mut self) -> Option<Self::Item> {
        self.nth(0)
    }

    /// Skips generations without making patterns of them.
    fn nth(&mut self, skipped: usize) -> Option<Self::Item> {
        let first = usize::from(!std::mem::replace(&mut self.started, true));
        Some(self.stepper.take()?.and_then(|mut stepper| {
            (first..=skipped).try_for_each(|_| stepper.step())?;
            let pattern = stepper.pattern()?;
            self.stepper = Some(Ok(stepper));
            Ok(pattern)
        }))
    }
}

impl std::fmt::Debug for Steps {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Steps").finish_non_exhaustive()
    }
}
