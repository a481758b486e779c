//! Colours. Every image has one palette of 256, so a pixel is a byte and GIF loses nothing.

/// A position in the palette.
pub(super) type Ink = u8;

/// Dead cells. The inks from 1 to [`LIVE`] run from the faintest shade to the fullest.
pub(super) const DEAD: Ink = 0;
pub(super) const LIVE: Ink = 251;
pub(super) const GRID_LINE: Ink = 252;
pub(super) const BORDER: Ink = 253;
pub(super) const LABEL: Ink = 254;
/// What surrounds the frames of a sheet.
pub(super) const PAGE: Ink = 255;

pub(super) fn ink(shade: u8) -> Ink {
    (u32::from(shade) * u32::from(LIVE)).div_ceil(255) as Ink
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
    /// Red, green and blue of each ink.
    pub(super) fn palette(self) -> [[u8; 3]; 256] {
        let (dead, shades, furniture) = match self {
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
        for ink in 1..=LIVE {
            palette[usize::from(ink)] = blend(&shades, f32::from(ink - 1) / f32::from(LIVE - 1));
        }
        for (ink, colour) in [GRID_LINE, BORDER, LABEL, PAGE].into_iter().zip(furniture) {
            palette[usize::from(ink)] = rgb(colour);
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
