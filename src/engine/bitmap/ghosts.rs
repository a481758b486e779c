//! The ring of cells around a board, as a few runs to copy.

use super::BoardShape;
use crate::Result;
use crate::limits::Interrupt;
use crate::topology::Surface;

/// A cell that no step writes, so that it is always dead.
const DEAD_CELL: i64 = 0;

pub(super) struct Ghosts(Vec<GhostRun>);

/// Ghosts at even distances whose sources are at even distances too. All are indices of cells.
struct GhostRun {
    ghost: i64,
    source: i64,
    ghost_step: i64,
    source_step: i64,
    length: i64,
}

impl Ghosts {
    pub fn new(surface: &Surface<i64>, shape: BoardShape, interrupt: &Interrupt) -> Result<Self> {
        let (width, height) = (shape.width as i64, shape.height as i64);
        let rows = [-1, height].into_iter().flat_map(|y| (0..width).map(move |x| (x, y)));
        let columns = [-1, width].into_iter().flat_map(|x| (-1..=height).map(move |y| (x, y)));
        let mut runs: Vec<GhostRun> = Vec::new();
        for (index, (x, y)) in rows.chain(columns).enumerate() {
            if index % (1 << 16) == 0 {
                interrupt.check()?;
            }
            let ghost = shape.cell(x, y);
            let source = surface.locate(x, y).map_or(DEAD_CELL, |(x, y)| shape.cell(x, y));
            if !runs.last_mut().is_some_and(|run| run.extend(ghost, source)) {
                runs.push(GhostRun { ghost, source, ghost_step: 0, source_step: 0, length: 1 });
            }
        }
        Ok(Self(runs))
    }

    pub fn fill(&self, words: &mut [u64]) {
        self.0.iter().for_each(|run| run.copy(words));
    }

    pub fn fill_states(&self, cells: &mut [u8]) {
        for run in &self.0 {
            (0..run.length)
                .map(|index| run.at(index))
                .for_each(|(ghost, source)| cells[ghost] = cells[source]);
        }
    }
}

impl GhostRun {
    /// Takes in one more ghost, if it continues the run.
    fn extend(&mut self, ghost: i64, source: i64) -> bool {
        if self.length == 1 {
            (self.ghost_step, self.source_step) = (ghost - self.ghost, source - self.source);
        }
        let continues = self.at(self.length) == (ghost as usize, source as usize);
        self.length += i64::from(continues);
        continues
    }

    fn at(&self, index: i64) -> (usize, usize) {
        let (ghost, source) = (index * self.ghost_step, index * self.source_step);
        ((self.ghost + ghost) as usize, (self.source + source) as usize)
    }

    fn copy(&self, words: &mut [u64]) {
        let along_a_row = self.ghost_step == 1 && matches!(self.source_step, 0 | 1);
        let mut done = 0;
        while along_a_row && done < self.length {
            let (ghost, source) = self.at(done);
            let count = (self.length - done).min(64 - (ghost % 64).max(source % 64) as i64);
            let bits = words[source / 64] >> (source % 64);
            let bits = if self.source_step == 0 { (bits & 1).wrapping_neg() } else { bits };
            write(words, ghost, bits, u64::MAX >> (64 - count));
            done += count;
        }
        for index in done..self.length {
            let (ghost, source) = self.at(index);
            write(words, ghost, words[source / 64] >> (source % 64), 1);
        }
    }
}

/// Writes the `bits` under `mask` from the bit `at` on, within one word.
#[inline]
fn write(words: &mut [u64], at: usize, bits: u64, mask: u64) {
    let word = &mut words[at / 64];
    *word ^= (*word ^ bits << (at % 64)) & mask << (at % 64);
}
