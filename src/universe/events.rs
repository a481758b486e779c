//! Questions about every generation of a run, not only its last.

use num_bigint::BigUint;

use super::Universe;
use crate::engine::Tracer;
use crate::{Error, Pattern, Rect, Result};

impl Universe {
    /// Advances to the first generation at which a cell in `rect` is not as it is now, and returns
    /// that generation. A change is found even if it heals at once.
    ///
    /// If there is none in the next `generations`, the universe stops where that became certain.
    /// Across joined edges `rect` wraps. The engine is always Hashlife.
    ///
    /// ```
    /// use lifejump::{BigUint, Rect, Universe, catalog};
    ///
    /// let mut gun = Universe::new(catalog::find("gosper-gun").unwrap().pattern());
    /// let arrival = gun.when(&Rect::new(300, 270, 30, 30), BigUint::from(10u8).pow(100))?;
    /// assert_eq!(arrival, Some(1130u32.into()));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn when(
        &mut self,
        rect: &Rect,
        generations: impl Into<BigUint>,
    ) -> Result<Option<BigUint>> {
        let places = self.grid().cover(rect)?;
        self.restart();
        let has_changed =
            self.run(generations.into(), |job, _| Tracer::new(job).until_change(&places))?;
        Ok(has_changed.then(|| self.generation().clone()))
    }

    /// Advances by `generations`, and returns every cell that lived at any time, both ends included.
    /// They are all in state 1. The engine is always Hashlife. This fails if the background is ever alive.
    ///
    /// ```
    /// use lifejump::Universe;
    ///
    /// let mut r_pentomino = Universe::new("b2o$2o$bo!".parse()?);
    /// assert_eq!(r_pentomino.envelope(1103u32)?.population(), 8403u32.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn envelope(&mut self, generations: impl Into<BigUint>) -> Result<Pattern> {
        let generations = generations.into();
        let end = &self.job.run.generation + &generations;
        if self.background_alive() || (self.background().is_some() && end > self.job.run.generation)
        {
            let cause = "all of empty space comes alive, so the envelope is endless";
            return Err(Error::Unsupported(format!("under {} {cause}", self.job.rule)));
        }
        self.restart();
        let envelope = self.run(generations, |job, _| Tracer::new(job).envelope())?;
        self.advance_to(end).map(|()| envelope)
    }
}
