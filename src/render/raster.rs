//! From the population of each dot to its shade.
//!
//! True density would draw nearly every pattern black: a stream of gliders fills 10^-98 of a dot
//! at generation 10^100. So shades are relative, like a camera's exposure. The fullest dots of the
//! picture are the brightest, and the faintest stay well clear of the background.

use std::sync::Arc;

use super::sample::{Counts, Sampler};
use super::viewport::Viewport;
use crate::leaf::LeafKind;
use crate::{Limits, Pattern, Reservation, Result};

/// The share of the occupied dots that stay below full brightness.
const UNSATURATED: f64 = 0.97;

/// Below 1, this spreads out the faint end of the scale.
const GAMMA: f32 = 0.7;

/// A dot with no occupied neighbour is easy to miss, so it is at least this bright.
const LONE_SHADE: u8 = 190;

/// How far the exposure of an animation moves to that of its next frame. More would flicker.
const ADAPTATION: f64 = 0.25;

/// Most of a picture is empty, and is passed over so many dots at a time.
const RUN: usize = 64;

/// The most dots that the exposure is chosen from.
const MAX_SAMPLES: usize = 1 << 17;

/// The dots of a picture, each with a shade: 0 where nothing lives, up to 255 where most does.
///
/// At a scale of 1 the shades are 0 and 255. Below a scale of 64, a dot is lit exactly when one of
/// its cells lives. From 64 on, a cell may light a neighbouring dot instead, but every live cell in
/// view lights one.
#[derive(Debug, Clone)]
pub struct Raster {
    columns: u32,
    rows: u32,
    /// Row by row. Clones share them, and so take no more of the budget.
    shades: Arc<(Vec<u8>, Reservation)>,
    /// Likewise, but empty if the cells have only two.
    states: Arc<Vec<u8>>,
    /// Whether a dot stands for more than one cell.
    pub(super) zoomed_out: bool,
}

impl PartialEq for Raster {
    fn eq(&self, other: &Self) -> bool {
        let shape = |raster: &Self| (raster.columns, raster.rows, raster.zoomed_out);
        shape(self) == shape(other)
            && self.shades.0 == other.shades.0
            && self.states == other.states
    }
}

impl Eq for Raster {}

/// The logarithm of the number of cells that makes a dot fully bright, carried from frame to frame.
#[derive(Debug, Default)]
pub(crate) struct Exposure(Option<f64>);

impl Raster {
    /// Draws the part of `pattern` that `viewport` covers.
    ///
    /// It keeps to the pattern's [limits](Pattern::limits). A dot takes a byte, or two with many states.
    pub fn try_new(pattern: &Pattern, viewport: &Viewport) -> Result<Self> {
        Self::exposed(pattern, viewport, None, &mut Exposure::default(), &pattern.limits())
    }

    pub(crate) fn exposed(
        pattern: &Pattern,
        viewport: &Viewport,
        counts: Option<&Counts>,
        exposure: &mut Exposure,
        limits: &Limits,
    ) -> Result<Self> {
        let (columns, rows) = (viewport.columns(), viewport.rows());
        let (mut shades, mut memory) = (Vec::new(), limits.reserve(0)?);
        memory.grow(&mut shades, columns as usize * rows as usize)?;
        let mut states = Vec::new();
        if pattern.store.kind() == LeafKind::States {
            memory.grow(&mut states, columns as usize * rows as usize)?;
        }
        let mut sampler = Sampler::new(pattern, viewport, counts, limits)?;
        let zoomed_out = viewport.blocks() != (1, 0);
        let full = if zoomed_out { exposure.adapt(&mut sampler, limits)? } else { 1.0 };
        let shade = |&population: &f32| match population {
            0.0 => 0,
            _ if population >= full => u8::MAX,
            _ => 1 + ((population / full).powf(GAMMA) * 254.0) as u8,
        };
        // Close up, a population is a small whole number.
        let common: [u8; 64] = std::array::from_fn(|cells| shade(&(cells as f32)));
        let shade = |population: &f32| match common.get(*population as usize) {
            Some(&known) if f32::from(*population as u8) == *population => known,
            _ => shade(population),
        };
        for band in sampler.bands() {
            for run in sampler.populations(band)?.chunks(RUN) {
                match is_blank(run) {
                    true => shades.resize(shades.len() + run.len(), 0),
                    false => shades.extend(run.iter().map(shade)),
                }
            }
            states.extend(sampler.states());
        }
        if states.iter().all(|&state| state <= 1) {
            states = Vec::new();
        }
        if zoomed_out {
            brighten_lone_dots(&mut shades, columns as usize, rows as usize);
        }
        Ok(Self {
            columns,
            rows,
            shades: Arc::new((shades, memory)),
            states: states.into(),
            zoomed_out,
        })
    }

    /// The number of dots across.
    pub fn columns(&self) -> u32 {
        self.columns
    }

    /// The number of dots down.
    pub fn rows(&self) -> u32 {
        self.rows
    }

    /// The shade of one dot; 0 outside the picture.
    pub fn shade(&self, column: u32, row: u32) -> u8 {
        if column < self.columns && row < self.rows { self.row(row)[column as usize] } else { 0 }
    }

    /// The state of one dot; 0 outside the picture. Zoomed out it is a state that some of the dot's
    /// cells are in, and as a rule the commonest above 0.
    pub fn state(&self, column: u32, row: u32) -> u8 {
        match self.shade(column, row) {
            0 => 0,
            _ => self
                .states
                .get(row as usize * self.columns as usize + column as usize)
                .map_or(1, |&it| it),
        }
    }

    /// The shades and the states, row by row. There are no states if all are 0 or 1.
    #[cfg(feature = "view")]
    pub(crate) fn planes(&self) -> [&[u8]; 2] {
        [&self.shades.0, &self.states]
    }

    pub(super) fn row(&self, row: u32) -> &[u8] {
        &self.shades.0[row as usize * self.columns as usize..][..self.columns as usize]
    }
}

fn is_blank(populations: &[f32]) -> bool {
    populations.iter().fold(0, |all, population| all | population.to_bits()) == 0
}

fn brighten_lone_dots(shades: &mut [u8], columns: usize, rows: usize) {
    let around = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
    for start in (0..shades.len()).step_by(RUN) {
        let run = start..shades.len().min(start + RUN);
        if shades[run.clone()].iter().fold(0, |all, shade| all | shade) == 0 {
            continue;
        }
        for index in run {
            let row = |y| around(index % columns, columns).map(move |x| y * columns + x);
            if (1..LONE_SHADE).contains(&shades[index])
                && around(index / columns, rows)
                    .flat_map(row)
                    .all(|at| at == index || shades[at] == 0)
            {
                shades[index] = LONE_SHADE;
            }
        }
    }
}

impl Exposure {
    /// Takes in the next frame, and gives the population that is fully bright in it.
    fn adapt(&mut self, sampler: &mut Sampler, limits: &Limits) -> Result<f32> {
        let (mut sample, mut memory) = (Vec::new(), limits.reserve(0)?);
        let (mut stride, mut seen) = (1, 0);
        for band in sampler.bands() {
            let runs = sampler.populations(band)?.chunks(RUN).filter(|run| !is_blank(run));
            for &population in runs.flatten().filter(|&&it| it > 0.0) {
                if sample.len() == MAX_SAMPLES {
                    // An odd stride does not fall in step with patterns built on powers of two.
                    let mut keep = [true, false, false].into_iter().cycle();
                    sample.retain(|_| keep.next() == Some(true));
                    stride *= 3;
                }
                if seen % stride == 0u32 {
                    memory.grow(&mut sample, 1)?;
                    sample.push(population);
                }
                seen += 1;
            }
        }
        if sample.is_empty() {
            return Ok(1.0);
        }
        let rank = (sample.len() as f64 * UNSATURATED) as usize;
        let own = *sample.select_nth_unstable_by(rank, f32::total_cmp).1;
        let wanted = f64::from(own).log2() + sampler.unit_log2();
        // The lag is bounded, so that a sudden change does not leave many frames too dark.
        let lag =
            self.0.map_or(0.0, |last| ((last - wanted) * (1.0 - ADAPTATION)).clamp(-1.0, 1.0));
        self.0 = Some(wanted + lag);
        Ok(own * lag.exp2() as f32)
    }
}

#[cfg(all(test, feature = "view"))]
mod tests {
    use super::*;

    #[test]
    fn counting_rows_gives_the_shades_of_counting_cells() {
        let bits = Pattern::soup(700, 500, 1, 0.05).unwrap();
        let mut bytes = bits.clone();
        bytes.change_leaves(LeafKind::States).unwrap();
        for scale in 11..64_u32 {
            let viewport = Viewport::new((37, -5), scale, 9, 11).unwrap();
            assert_eq!(
                Raster::try_new(&bits, &viewport),
                Raster::try_new(&bytes, &viewport),
                "{scale}"
            );
        }
    }

    #[test]
    fn counts_that_are_kept_give_the_same_dots() {
        for seed in 0..6 {
            let soup = |seed| Pattern::soup(700, 500, seed, 0.05).unwrap();
            let other = soup(seed + 9).difference(&soup(seed)).unwrap();
            let other = other.recoloured(&|state| state.min(1) * (1 + seed as u8 % 2)).unwrap();
            let cells = soup(seed).union(&other).unwrap().tile(9_u8, 9_u8, (1001, 777)).unwrap();
            let (counts, limits) = (Counts::of(&cells).unwrap(), cells.limits());
            for scale in [1_u32, 40, 96, 4096] {
                let viewport = Viewport::new((-77, 5), scale, 90, 70).unwrap();
                let kept = Raster::exposed(
                    &cells,
                    &viewport,
                    Some(&counts),
                    &mut Exposure::default(),
                    &limits,
                );
                assert_eq!(kept, Raster::try_new(&cells, &viewport), "{seed} {scale}");
            }
        }
    }
}
