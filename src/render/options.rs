//! The format, size and colours of an image.
//!
//! Every image has one palette of 256 colours, so a pixel is a byte and GIF loses nothing.

use std::time::Duration;

/// A position in the palette.
pub(super) type PaletteIndex = u8;

/// Dead cells. The indices from 1 to [`LIVE`] run from the faintest shade to the fullest.
pub(super) const DEAD: PaletteIndex = 0;
pub(super) const LIVE: PaletteIndex = 251;
pub(super) const GRID_LINE: PaletteIndex = 252;
pub(super) const BORDER: PaletteIndex = 253;
pub(super) const LABEL: PaletteIndex = 254;
/// What surrounds the frames of a sheet.
pub(super) const PAGE: PaletteIndex = 255;

pub(super) fn colour_of(shade: u8) -> PaletteIndex {
    (u32::from(shade) * u32::from(LIVE)).div_ceil(255) as PaletteIndex
}

/// The kind of an image file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ImageFormat {
    /// Pixels. Several frames make a sheet.
    Png,
    /// Shapes. Several frames make a sheet.
    Svg,
    /// Pixels. Several frames make a looping animation.
    Gif,
}

impl ImageFormat {
    /// The format that a file extension such as `png` names, in either case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        match extension.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "svg" => Some(Self::Svg),
            "gif" => Some(Self::Gif),
            _ => None,
        }
    }
}

/// The choices for an [`ImageWriter`](super::ImageWriter). Start from [`ImageOptions::new`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImageOptions {
    /// The kind of file.
    pub format: ImageFormat,
    /// Width and height of the whole image, in pixels. By default they suit the cells shown.
    pub size: Option<(u32, u32)>,
    /// The number of frames; 1 by default.
    pub frames: u32,
    /// The frames in one row of a sheet. By default it suits their number and the size.
    pub columns: Option<u32>,
    /// How long a GIF shows each frame, in whole hundredths of a second and at least two.
    pub delay: Duration,
    /// The colours.
    pub theme: Theme,
    /// Lines between cells, where cells are at least four pixels wide.
    pub grid_lines: bool,
    /// A line around each frame, as for a finite grid. The frames of a sheet always have one.
    pub border: bool,
    /// The number of characters to leave room for below each frame; 0, the default, for no labels.
    pub label_length: u32,
}

impl ImageOptions {
    /// One dark, unlabelled frame.
    pub fn new(format: ImageFormat) -> Self {
        Self {
            format,
            size: None,
            frames: 1,
            columns: None,
            delay: Duration::from_millis(100),
            theme: Theme::default(),
            grid_lines: false,
            border: false,
            label_length: 0,
        }
    }
}

/// The colours of an image.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Theme {
    /// Bright cells on near black.
    #[default]
    Dark,
    /// Dark cells on white.
    Light,
}

impl Theme {
    /// Red, green and blue at each index.
    pub(super) fn palette(self) -> [[u8; 3]; 256] {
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
    let (from, to, part) = (rgb(stops[stop]), rgb(stops[stop + 1]), position - stop as f32);
    [0, 1, 2].map(|c| (f32::from(from[c]) * (1.0 - part) + f32::from(to[c]) * part).round() as u8)
}
