//! The 256 colours of an image. With one palette a pixel is a byte, and GIF loses nothing.
//!
//! With two states, the colours for live cells run from the faintest shade to the fullest. With more,
//! they are shared out among the states, and each fades towards the background.

use super::options::{ImageOptions, Theme};
use super::raster::Raster;

/// A position in the palette.
pub(super) type PaletteIndex = u8;

/// Dead cells. The indices from 1 to [`LIVE`] are for live ones.
pub(super) const DEAD: PaletteIndex = 0;
const LIVE: PaletteIndex = 251;
pub(super) const GRID_LINE: PaletteIndex = 252;
pub(super) const BORDER: PaletteIndex = 253;
pub(super) const LABEL: PaletteIndex = 254;
/// What surrounds the frames of a sheet.
pub(super) const PAGE: PaletteIndex = 255;

/// The faintest shade of a state is this much of the way from the background to its colour.
const FAINTEST: f32 = 0.5;

#[derive(Clone)]
pub(super) struct Palette {
    /// Red, green and blue at each index.
    pub colours: Box<[[u8; 3]; 256]>,
    /// For each state, the index before that of its faintest shade.
    starts: Box<[PaletteIndex; 256]>,
    shades: u8,
}

impl Palette {
    pub fn new(options: &ImageOptions) -> Self {
        let mut palette =
            Self { colours: options.theme.palette().into(), starts: [0; 256].into(), shades: LIVE };
        let [background, states @ ..] = &options.colours[..options.colours.len().min(256)] else {
            return palette;
        };
        let distinct = |mut known: Vec<[u8; 3]>, colour: &[u8; 3]| {
            known.extend((!known.contains(colour) && known.len() < LIVE.into()).then_some(colour));
            known
        };
        let distinct = states.iter().fold(Vec::new(), distinct);
        palette.shades = LIVE / distinct.len().max(1) as u8;
        palette.colours[usize::from(DEAD)] = *background;
        palette.colours[usize::from(GRID_LINE)] = mix(*background, [128; 3], 0.25);
        let ramps = palette.colours[1..].chunks_mut(palette.shades.into()).zip(&distinct);
        for (ramp, &colour) in ramps {
            let last = (ramp.len() - 1).max(1) as f32;
            for (fading, entry) in ramp.iter_mut().rev().enumerate() {
                *entry = mix(colour, *background, fading as f32 / last * (1.0 - FAINTEST));
            }
        }
        // Only a rule with more than 251 colours has a state without its own.
        for (start, colour) in palette.starts[1..].iter_mut().zip(states) {
            let distance = |&at: &usize| {
                (0..3).map(|c| u32::from(colour[c].abs_diff(distinct[at][c]))).sum::<u32>()
            };
            *start = (0..distinct.len()).min_by_key(distance).unwrap_or(0) as u8 * palette.shades;
        }
        palette
    }

    /// The colours of one row of dots.
    pub fn row<'a>(
        &'a self,
        raster: &'a Raster,
        row: u32,
    ) -> impl Iterator<Item = PaletteIndex> + 'a {
        (0..).zip(raster.row(row)).map(move |(column, &shade)| {
            let step = (u32::from(shade) * u32::from(self.shades)).div_ceil(255) as u8;
            self.starts[usize::from(raster.state(column, row))] + step
        })
    }
}

impl Theme {
    /// Red, green and blue at each index.
    fn palette(self) -> [[u8; 3]; 256] {
        let (dead, shades, others) = match self {
            Self::Dark => (
                0x0d1117,
                [0x3763b8, 0x368fe0, 0x4cc0ec, 0xa5e7f2, 0xf4fbff],
                [0x222a35, 0x566273, 0xb4bfcc, 0x181e27],
            ),
            Self::Light => (
                0xffffff,
                [0x8db6e4, 0x5593d6, 0x2b68b3, 0x183f7a, 0x0f1c33],
                [0xdfe4ea, 0x8b96a5, 0x3d4754, 0xf2f4f7],
            ),
        };
        let mut palette = [rgb(dead); 256];
        for index in 1..=LIVE {
            palette[usize::from(index)] =
                blend(&shades, f32::from(index - 1) / f32::from(LIVE - 1));
        }
        for (index, colour) in [GRID_LINE, BORDER, LABEL, PAGE].into_iter().zip(others) {
            palette[usize::from(index)] = rgb(colour);
        }
        palette
    }
}

fn rgb(colour: u32) -> [u8; 3] {
    let [_, red, green, blue] = colour.to_be_bytes();
    [red, green, blue]
}

/// The colour `fraction` of the way through evenly spaced `stops`.
fn blend(stops: &[u32], fraction: f32) -> [u8; 3] {
    let position = fraction * (stops.len() - 1) as f32;
    let stop = (position as usize).min(stops.len() - 2);
    mix(rgb(stops[stop]), rgb(stops[stop + 1]), position - stop as f32)
}

fn mix(from: [u8; 3], to: [u8; 3], part: f32) -> [u8; 3] {
    [0, 1, 2].map(|c| (f32::from(from[c]) * (1.0 - part) + f32::from(to[c]) * part).round() as u8)
}
