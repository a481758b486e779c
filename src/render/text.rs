//! Dots as characters. A character is about twice as tall as it is wide, so half blocks (1 by 2
//! dots) and braille (2 by 4) both give square dots.

use std::borrow::Borrow;

use num_bigint::BigUint;
use num_traits::One;

use super::raster::Raster;
use super::scene::Scene;
use super::viewport::Viewport;
use crate::{Rect, Result, Universe};

/// A small pattern is drawn with cells two characters wide and one high, up to this many lines.
const MAX_ENLARGED_LINES: u32 = 24;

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
    /// One dot a character: `O` and `.` for single cells, or a state above 1 as a digit of base
    /// 36, and `:+o*#@` by density when zoomed out.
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
    /// A state of the dots in its upper half, and one of those in its lower; 0 if none is lit.
    pub states: [u8; 2],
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
        let (mut bits, mut total, mut states) = (0u8, 0u32, [0; 2]);
        for y in 0..down {
            for x in 0..across {
                let at = (dot(column, across, x), dot(row, down, y));
                let shade = self.shade(at.0, at.1);
                if shade > 0 {
                    bits |= BRAILLE_BITS[y as usize][x as usize];
                    total += u32::from(shade);
                    states[(2 * y / down) as usize] = self.state(at.0, at.1);
                }
            }
        }
        let shade = (total / bits.count_ones().max(1)) as u8;
        let symbol = match (style, bits) {
            (TextStyle::Ascii, _) if !self.zoomed_out => match states[0] {
                0 => '.',
                1 => 'O',
                state => char::from_digit(state.into(), 36).unwrap_or('#'),
            },
            (_, 0) => ' ',
            (TextStyle::Ascii, _) => ASCII_SHADES[usize::from(shade) * ASCII_SHADES.len() / 256],
            (TextStyle::Blocks, _) => [' ', '▀', '▄', '█'][usize::from(bits)],
            (TextStyle::Braille, _) => char::from_u32(0x2800 + u32::from(bits)).unwrap_or(' '),
        };
        Glyph { symbol, shade, states }
    }
}

/// The columns and lines of the top-left and the bottom-right character of a rectangle.
pub(super) type Corners = ((i64, i64), (i64, i64));

/// A scene as a grid of characters, with a border around a finite grid.
///
/// ```
/// use lifejump::render::{Scene, TextPicture, TextStyle};
/// use lifejump::{Grid, Universe};
///
/// let universe = Universe::new("3o!".parse()?).with_grid(Grid::torus(5, 3)?)?;
/// let scene = Scene::new(&universe);
/// let picture = TextPicture::fit(&scene, scene.extent().unwrap(), TextStyle::Ascii, (80, 24))?;
/// let line: String = (0..picture.size().0).map(|x| picture.glyph(x, 1).symbol).collect();
/// assert_eq!(line, "|OOO..|");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
pub struct TextPicture {
    pub(super) raster: Raster,
    pub(super) scale: BigUint,
    pub(super) style: TextStyle,
    /// The side of one of the raster's dots, in the dots of the characters.
    pub(super) zoom: u32,
    pub(super) size: (u32, u32),
    /// The characters to the left of the raster, and above it.
    pub(super) margin: u32,
    /// The characters inside the border. All outside it is blank.
    pub(super) bordered: Option<Corners>,
}

impl TextPicture {
    /// The cells in `rect`, as finely as fits `size` columns and lines, and in no more of them than
    /// they need. It keeps to the [limits](crate::Pattern::limits) of the scene's pattern.
    pub fn fit(
        scene: &Scene<impl Borrow<Universe>>,
        rect: &Rect,
        style: TextStyle,
        size: (u32, u32),
    ) -> Result<Self> {
        let margin = u32::from(scene.edges() == Some(rect));
        let (across, down) = style.dots();
        let room =
            |length: u32, dots| length.saturating_sub(2 * margin).max(1).saturating_mul(dots);
        let (columns, rows) = (room(size.0, across), room(size.1, down));
        let viewport = Viewport::fit_exactly(rect, columns, rows)?;
        let enlarge = style == TextStyle::Blocks
            && viewport.scale().is_one()
            && viewport.columns() * 2 <= columns
            && viewport.rows() <= (rows / 2).min(MAX_ENLARGED_LINES);
        let zoom = if enlarge { 2 } else { 1 };
        let width = (viewport.columns() * zoom).div_ceil(across);
        let height = (viewport.rows() * zoom).div_ceil(down);
        Ok(Self {
            raster: Raster::try_new(scene.pattern(), &viewport)?,
            scale: viewport.scale().clone(),
            style,
            zoom,
            size: (width + 2 * margin, height + 2 * margin),
            margin,
            bordered: (margin > 0).then_some(((1, 1), (width.into(), height.into()))),
        })
    }

    /// The number of columns and of lines.
    pub fn size(&self) -> (u32, u32) {
        self.size
    }

    /// The side of one dot, in cells; 1 if single cells are shown.
    pub fn scale(&self) -> &BigUint {
        &self.scale
    }

    /// The character at `column` and `line`. Its shade is 0 unless the picture is zoomed out.
    pub fn glyph(&self, column: u32, line: u32) -> Glyph {
        if let Some(symbol) = self.border_at(column.into(), line.into()) {
            return Glyph { symbol, shade: 0, states: [0; 2] };
        }
        let glyph =
            self.raster.glyph(self.style, self.zoom, column - self.margin, line - self.margin);
        Glyph { shade: if self.raster.zoomed_out { glyph.shade } else { 0 }, ..glyph }
    }

    /// The character here, if it is on the border or outside it.
    fn border_at(&self, x: i64, y: i64) -> Option<char> {
        let ((left, top), (right, bottom)) = self.bordered?;
        if x < left - 1 || x > right + 1 || y < top - 1 || y > bottom + 1 {
            return Some(' ');
        }
        let symbols = match self.style {
            TextStyle::Ascii => [['+', '-', '+'], ['|', ' ', '|'], ['+', '-', '+']],
            _ => [['┌', '─', '┐'], ['│', ' ', '│'], ['└', '─', '┘']],
        };
        let third = |at, first, last| usize::from(at >= first) + usize::from(at > last);
        Some(symbols[third(y, top, bottom)][third(x, left, right)]).filter(|&symbol| symbol != ' ')
    }
}
