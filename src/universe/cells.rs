//! The simple operations of a grid of cells, one cell at a time.
//!
//! They are about the true cells, also where the pattern holds those that differ from a live background.

use num_bigint::BigUint;

use super::Universe;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};

/// The most cells that [`Universe::rows`] lists.
const MAX_CELLS_IN_ROWS: usize = 1 << 28;

impl Universe {
    /// Whether a cell is alive. On a grid that wraps, any position names one of its cells.
    pub fn get(&self, position: impl Into<Point>) -> bool {
        self.state(position) != 0
    }

    /// The state of a cell, found as by [`Self::get`].
    pub fn state(&self, position: impl Into<Point>) -> u8 {
        self.job
            .grid
            .locate(&position.into())
            .map_or(0, |cell| self.job.pattern.state(cell) ^ self.background_state())
    }

    /// Makes a cell alive or dead. Nothing can live beyond a dead border.
    pub fn set(&mut self, position: impl Into<Point>, alive: bool) -> Result<()> {
        self.set_state(position, alive.into())
    }

    /// Like [`Self::set`], for any state that the rule has.
    pub fn set_state(&mut self, position: impl Into<Point>, state: u8) -> Result<()> {
        self.job.rule.check_states(state)?;
        let position = position.into();
        match self.job.grid.locate(&position) {
            Some(cell) => {
                self.invalidate();
                let state = state ^ self.background_state();
                self.job.pattern.set_state(cell, state)
            }
            None if state != 0 => Err(Error::Unsupported(format!(
                "the cell {position} lies outside the grid {}",
                self.job.grid
            ))),
            None => Ok(()),
        }
    }

    /// Kills a live cell, or brings a dead one to life.
    pub fn toggle(&mut self, position: impl Into<Point>) -> Result<()> {
        let position = position.into();
        self.set(&position, !self.get(&position))
    }

    /// How many of the eight cells around a position are alive.
    ///
    /// On a grid so small that a cell is a neighbour twice, it counts twice.
    pub fn neighbors(&self, position: impl Into<Point>) -> u8 {
        let around = self.job.grid.neighbors(&position.into());
        around.into_iter().map(|cell| u8::from(self.get(cell))).sum()
    }

    /// Every cell of a finite grid, or else of the pattern's bounding box, row by row from the top.
    ///
    /// More than 2^28 cells are refused.
    pub fn rows(&self) -> Result<Vec<Vec<bool>>> {
        let Some(rect) = self.job.grid.rect().or_else(|| self.job.pattern.bounds()) else {
            return Ok(Vec::new());
        };
        let size = usize::try_from(&rect.width).ok().zip(usize::try_from(&rect.height).ok());
        let (width, height) = size
            .filter(|(width, height)| width.saturating_mul(*height) <= MAX_CELLS_IN_ROWS)
            .ok_or_else(|| Error::too_large(format!("a list of rows of {rect}"), "2^28 cells"))?;
        let mut rows = vec![vec![self.background_alive(); width]; height];
        let corner = rect.corner();
        for cell in self.job.pattern.cells() {
            let Point { x, y } = &cell - &corner;
            if let (Ok(x), Ok(y)) = (usize::try_from(x), usize::try_from(y)) {
                rows[y][x] ^= true;
            }
        }
        Ok(rows)
    }

    /// The number of live cells in `rect`, which wraps across joined edges.
    pub fn population_in(&self, rect: &Rect) -> Result<BigUint> {
        let differing = self.job.pattern.crop_to_any(&self.job.grid.cover(rect)?)?.population();
        Ok(if self.background_alive() {
            self.job.grid.area_of(rect) - differing
        } else {
            differing
        })
    }

    fn background_state(&self) -> u8 {
        self.background_alive().into()
    }
}
