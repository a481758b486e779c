//! A finite grid as one long string of bits, stepped by the rule's circuit. With more than two
//! states it is a string of bytes, and the rule's tables step it.
//!
//! Rows follow each other in memory, with a ring of *ghost* cells around the grid. Before each
//! generation the ghosts are copied from the cells that their positions mean, which is all that
//! tells a torus from a sphere. After that every cell is alike: its neighbours are one bit and one
//! row away, so a vector may run straight across the ends of rows, and any width fills its lanes.

use std::sync::Arc;

use rayon::ThreadPool;
use rayon::prelude::*;

use super::board::{Board, BoardShape};
use super::ghosts::Ghosts;
use super::sweep::Sweep;
use crate::kernel::any_rule::{Circuit, Registers};
use crate::kernel::states::{SweepStates, Tables};
use crate::leaf::LeafKind;
use crate::limits::Interrupt;
use crate::{Grid, Kernel, Result, Rule, Settings};

/// The words that one thread takes at a time: about 10 microseconds of work.
const BAND: usize = 1 << 13;

/// The stepper for one rule on one finite grid. It gives the true cells, even under B0.
pub(super) struct Dense {
    shape: BoardShape,
    compiled: Compiled,
    ghosts: Ghosts,
    kernel: Kernel,
}

enum Compiled {
    Circuit(Circuit),
    Tables(Arc<Tables>),
}

impl Dense {
    pub fn new(rule: &Rule, grid: &Grid, shape: BoardShape, settings: &Settings) -> Result<Self> {
        let surface = grid.surface().small().expect("a board fits");
        let (ghosts, kernel) =
            (Ghosts::new(&surface, shape, &settings.interrupt)?, settings.kernel);
        let compiled = match shape.kind {
            LeafKind::Bits => Compiled::Circuit(Circuit::new(rule)),
            LeafKind::States => Compiled::Tables(Tables::of(rule)),
        };
        Ok(Self { shape, compiled, ghosts, kernel })
    }

    /// Steps `board`, with `next` as its working copy, up to `most` times, and stops early at a generation that is `enough`.
    /// Returns the generations that it finished, and what interrupted it.
    pub fn advance(
        &self,
        [board, next]: [&mut Board; 2],
        most: u64,
        pool: Option<&ThreadPool>,
        interrupt: &Interrupt,
        mut enough: impl FnMut(&Board) -> bool + Send,
    ) -> (u64, Result<()>) {
        let mut work = || {
            let mut registers = Registers::default();
            // Reading the clock can take longer than a small generation.
            let steps_per_check = (BAND / self.shape.words()).max(1) as u64;
            for done in 0..most {
                let interrupt = (done % steps_per_check == 0).then_some(interrupt);
                if let Err(error) =
                    self.step(board, next, &mut registers, pool.is_some(), interrupt)
                {
                    return (done, Err(error));
                }
                std::mem::swap(board, next);
                if enough(board) {
                    return (done + 1, Ok(()));
                }
            }
            (most, Ok(()))
        };
        match pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    fn step(
        &self,
        board: &mut Board,
        next: &mut Board,
        registers: &mut Registers,
        in_parallel: bool,
        interrupt: Option<&Interrupt>,
    ) -> Result<()> {
        let Self { shape, compiled, ghosts, kernel } = self;
        match compiled {
            Compiled::Circuit(_) => ghosts.fill(&mut board.words),
            Compiled::Tables(_) => ghosts.fill_states(bytemuck::cast_slice_mut(&mut board.words)),
        }
        let (swept, words) = (shape.swept(), &board.words[..]);
        let step_band = |registers: &mut Registers, (index, band): (usize, &mut [u64])| {
            interrupt.map_or(Ok(()), Interrupt::check)?;
            let (start, stride) = (swept.start + index * BAND, shape.stride);
            match compiled {
                Compiled::Circuit(circuit) => {
                    kernel.run(Sweep { circuit, registers, words, start, stride, band })
                }
                Compiled::Tables(tables) => {
                    let (cells, band) =
                        (bytemuck::cast_slice(words), bytemuck::cast_slice_mut(band));
                    kernel.run(SweepStates {
                        tables,
                        cells,
                        start: 8 * start,
                        stride: 8 * stride,
                        band,
                    });
                }
            }
            Ok(())
        };
        let next = &mut next.words[swept.clone()];
        if in_parallel {
            next.par_chunks_mut(BAND)
                .with_min_len(2)
                .enumerate()
                .try_for_each_init(Registers::default, step_band)
        } else {
            next.chunks_mut(BAND).enumerate().try_for_each(|band| step_band(registers, band))
        }
    }
}
