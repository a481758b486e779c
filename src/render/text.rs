//! Dots as characters. A character is about twice as tall as it is wide, so half blocks (1 by 2
//! dots) and braille (2 by 4) both give square dots.

use super::Raster;

/// From sparse to full. A full stop is not among them, as it marks a dead cell when zoomed in.
const ASCII_SHADES: [char; 6] = [':', '+', 'o', '*', '#', '@'];

/// The bit of each dot in a braille character, row by row.
const BRAILLE_BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// The characters that a picture is drawn with.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TextStyle {
    /// Half blocks, `▀▄█`: two dots a character.
    Blocks,
    /// Braille, `⠬⠆`: eight dots a character.
    Braille,
    /// One dot a character: `O` and `.` for single cells, and `:+o*#@` by density when zoomed out.
    Ascii,
}

impl TextStyle {
    /// How many dots one character holds, across and down.
    pub fn dots(self) -> (u32, u32) {
        match self {
            Self::Blocks => (1, 2),
            Self::Braille => (2, 4),
            Self::Ascii => (1, 1),
        }
    }
}

/// One character of a picture.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub struct Glyph {
    /// The character.
    pub symbol: char,
    /// The mean shade of its lit dots, to colour it by; 0 if it has none.
    pub shade: u8,
}

impl Raster {
    /// The picture as lines of equal length, each ending in a newline.
    pub fn to_text(&self, style: TextStyle) -> String {
        let (across, down) = style.dots();
        let mut text = String::new();
        for row in 0..self.rows().div_ceil(down) {
            let columns = 0..self.columns().div_ceil(across);
            text.extend(columns.map(|column| self.glyph(style, 1, column, row).symbol));
            text.push('\n');
        }
        text
    }

    /// The character at `column` and `row` of the text, with dots made `zoom` times as large.
    pub fn glyph(&self, style: TextStyle, zoom: u32, column: u32, row: u32) -> Glyph {
        let (across, down) = style.dots();
        let dot = |character: u32, dots: u32, within: u32| {
            character.saturating_mul(dots).saturating_add(within) / zoom.max(1)
        };
        let (mut bits, mut total) = (0u8, 0u32);
        for y in 0..down {
            for x in 0..across {
                let shade = self.shade(dot(column, across, x), dot(row, down, y));
                if shade > 0 {
                    bits |= BRAILLE_BITS[y as usize][x as usize];
                    total += u32::from(shade);
                }
            }
        }
        let shade = (total / bits.count_ones().max(1)) as u8;
        let symbol = match (style, bits) {
            (TextStyle::Ascii, _) if !self.is_zoomed_out() => ['.', 'O'][usize::from(bits)],
            (_, 0) => ' ',
            (TextStyle::Ascii, _) => ASCII_SHADES[usize::from(shade) * ASCII_SHADES.len() / 256],
            (TextStyle::Blocks, _) => [' ', '▀', '▄', '█'][usize::from(bits)],
            (TextStyle::Braille, _) => char::from_u32(0x2800 + u32::from(bits)).unwrap_or(' '),
        };
        Glyph { symbol, shade }
    }
}
