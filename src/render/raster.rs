//! From weights to shades.
//!
//! True density would draw nearly every pattern black: a stream of gliders fills 10^-98 of a dot
//! at generation 10^100. So shades are relative, like a camera's exposure. The fullest dots of the
//! picture are the brightest, and the faintest stay well clear of the background.

use super::Viewport;
use super::sample::{Weights, sample};
use crate::Pattern;

/// The share of the occupied dots that stay below full brightness.
const UNSATURATED: f64 = 0.97;

/// Below 1, this spreads out the faint end of the scale.
const GAMMA: f32 = 0.7;

/// A dot with no occupied neighbour is easy to miss, so it is at least this bright.
const LONE_SHADE: u8 = 190;

/// How far the exposure of an animation moves to that of its next frame. More would flicker.
const ADAPTATION: f64 = 0.25;

/// The dots of a picture, each with a shade: 0 where nothing lives, up to 255 where most does.
///
/// At a scale of 1 the shades are 0 and 255. Below a scale of 64, a dot is lit exactly when one of
/// its cells lives. From 64 on, a cell may light a neighbouring dot instead, but every live cell in
/// view lights one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Raster {
    columns: u32,
    rows: u32,
    shades: Vec<u8>,
    zoomed_out: bool,
}

/// The logarithm of the number of cells that makes a dot fully bright, carried from frame to frame.
#[derive(Debug, Default)]
pub(super) struct Exposure(Option<f64>);

impl Raster {
    /// Draws the part of `pattern` that `viewport` covers.
    pub fn new(pattern: &Pattern, viewport: &Viewport) -> Self {
        Self::exposed(pattern, viewport, &mut Exposure::default())
    }

    pub(super) fn exposed(pattern: &Pattern, viewport: &Viewport, exposure: &mut Exposure) -> Self {
        let weights = sample(pattern, viewport);
        let full = exposure.adapt(&weights);
        let shade = |&weight: &f32| match weight {
            0.0 => 0,
            _ if weight >= full => u8::MAX,
            _ => 1 + ((weight / full).powf(GAMMA) * 254.0) as u8,
        };
        let mut raster = Self {
            columns: viewport.columns(),
            rows: viewport.rows(),
            shades: weights.dots.iter().map(shade).collect(),
            zoomed_out: viewport.blocks() != (1, 0),
        };
        if raster.zoomed_out {
            raster.brighten_lone_dots();
        }
        raster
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

    pub(super) fn row(&self, row: u32) -> &[u8] {
        &self.shades[row as usize * self.columns as usize..][..self.columns as usize]
    }

    /// Whether a dot stands for more than one cell.
    pub(super) fn is_zoomed_out(&self) -> bool {
        self.zoomed_out
    }

    fn brighten_lone_dots(&mut self) {
        let around = |at: u32| at.saturating_sub(1)..=at + 1;
        for index in 0..self.shades.len() as u32 {
            if (1..LONE_SHADE).contains(&self.shades[index as usize]) {
                let (column, row) = (index % self.columns, index / self.columns);
                let mut near = around(row).flat_map(|y| around(column).map(move |x| (x, y)));
                if near.all(|(x, y)| (x, y) == (column, row) || self.shade(x, y) == 0) {
                    self.shades[index as usize] = LONE_SHADE;
                }
            }
        }
    }
}

impl Exposure {
    /// Takes in the next frame, and gives the weight that is fully bright in it.
    fn adapt(&mut self, weights: &Weights) -> f32 {
        let occupied = || weights.dots.iter().copied().filter(|&weight| weight > 0.0);
        // An odd stride does not fall in step with patterns built on powers of two.
        let mut sample: Vec<f32> = occupied().step_by((occupied().count() >> 16) | 1).collect();
        if sample.is_empty() {
            return 1.0;
        }
        let rank = (sample.len() as f64 * UNSATURATED) as usize;
        let own = *sample.select_nth_unstable_by(rank, f32::total_cmp).1;
        let wanted = f64::from(own).log2() + weights.unit.log2();
        // The lag is bounded, so that a sudden change does not leave many frames too dark.
        let lag =
            self.0.map_or(0.0, |last| ((last - wanted) * (1.0 - ADAPTATION)).clamp(-1.0, 1.0));
        self.0 = Some(wanted + lag);
        own * lag.exp2() as f32
    }
}
