//! One picture as lines of text, with a caption.

use std::fmt::Write;

use anyhow::{Result, ensure};
use lifejump::render::{Raster, TextStyle, Viewport};
use lifejump::{BigUint, Rect};
use num_traits::{One, ToPrimitive};
use serde_json::{Value, json};

use super::look::border_characters;
use super::{Look, Scene};
use crate::{report, text};

/// A matrix takes three bytes for each cell.
const MAX_MATRIX_CELLS: u32 = 1 << 24;

/// The lines of the screen that the caption and the next prompt need.
const OTHER_LINES: u32 = 4;

/// A small pattern is drawn with cells two characters wide and one high, up to this many lines.
const MAX_ENLARGED_LINES: u32 = 24;

#[derive(Default)]
pub struct Still {
    pub lines: Vec<String>,
    /// The cells shown, and how many of them a dot is wide; nothing for an empty plane.
    shown: Option<(Rect, BigUint)>,
}

impl Still {
    /// The user's `rect` if there is one, or else `extent`, which holds all the live cells.
    pub fn new(
        scene: &Scene,
        rect: Option<&Rect>,
        extent: Option<&Rect>,
        look: &Look,
    ) -> Result<Self> {
        let Some(shown) = rect.or(extent) else {
            return Ok(Self::default());
        };
        let Some(style) = look.style.text() else {
            return Self::matrix(scene, shown);
        };
        let border = scene.edges.as_ref() == Some(shown);
        let taken = 2 * u32::from(border);
        let (across, down) = style.dots();
        let columns = look.size.0.saturating_sub(taken).max(1) * across;
        let rows = look.size.1.saturating_sub(taken + OTHER_LINES).max(1) * down;
        let viewport = Viewport::fit(shown, columns, rows)?;
        let enlarge = style == TextStyle::Blocks
            && viewport.scale().is_one()
            && viewport.columns() * 2 <= columns
            && viewport.rows() <= (rows / 2).min(MAX_ENLARGED_LINES);
        let zoom = if enlarge { 2 } else { 1 };

        let raster = Raster::new(&*scene.cropped(rect)?, &viewport);
        let look = Look { colour: look.colour && !viewport.scale().is_one(), ..*look };
        let width = (raster.columns() * zoom).div_ceil(across);
        let mut lines: Vec<String> = (0..(raster.rows() * zoom).div_ceil(down))
            .map(|row| {
                let glyphs = (0..width).map(|column| raster.glyph(style, zoom, column, row));
                coloured(glyphs.map(|glyph| (glyph.symbol, look.colour_of(glyph.shade))))
            })
            .collect();
        if border {
            lines = framed(lines, width as usize, style);
        }
        lines.iter_mut().for_each(|line| line.truncate(line.trim_end().len()));
        Ok(Self { lines, shown: Some((shown.clone(), viewport.scale().clone())) })
    }

    fn matrix(scene: &Scene, rect: &Rect) -> Result<Self> {
        ensure!(
            &rect.width * &rect.height <= MAX_MATRIX_CELLS.into(),
            "a matrix of {} is too large: the limit is {} cells; choose a part with --rect, \
             or another --style",
            size(rect),
            text::shorten(&MAX_MATRIX_CELLS.into()),
        );
        let side = |cells: &BigUint| cells.to_u32().unwrap_or(MAX_MATRIX_CELLS);
        let viewport = Viewport::new(rect.corner(), 1u8, side(&rect.width), side(&rect.height))?;
        let raster = Raster::new(&scene.pattern, &viewport);
        let line = |row| {
            let cells = (0..raster.columns()).map(|column| raster.shade(column, row) > 0);
            let cells: String = cells.map(|alive| if alive { "1, " } else { "0, " }).collect();
            format!("[{}]", cells.trim_end_matches([',', ' ']))
        };
        Ok(Self {
            lines: (0..raster.rows()).map(line).collect(),
            shown: Some((rect.clone(), 1u8.into())),
        })
    }

    /// `501x525 at (-240,-258), scale 1:7`: the cells shown, and how many make the side of a dot.
    pub fn place(&self) -> Option<String> {
        let (rect, scale) = self.shown.as_ref()?;
        let (x, y, scale) = (text::brief(&rect.x), text::brief(&rect.y), text::brief(scale));
        Some(format!("{} at ({x},{y}), scale 1:{scale}", size(rect)))
    }

    /// The facts about the scene and the picture, on one line if that fits the screen.
    pub fn caption(&self, scene: &Scene, look: &Look) -> String {
        let caption = scene.caption();
        match self.place() {
            Some(place) if caption.len() + place.len() + 2 > look.size.0 as usize => {
                format!("{caption}\n{place}")
            }
            Some(place) => format!("{caption}, {place}"),
            None => caption,
        }
    }

    pub fn json(&self, scene: &Scene) -> Value {
        let (rect, scale) = self.shown.as_ref().map(|(rect, scale)| (rect, scale)).unzip();
        let mut object = json!({
            "generation": scene.generation.to_string(),
            "population": scene.pattern.population().to_string(),
            "rect": rect.map(report::rect),
            "scale": scale.map(ToString::to_string),
            "lines": self.lines,
        });
        if report::has_background(&scene.rule, &scene.grid) {
            object["background"] = report::background(scene.background_alive);
        }
        object
    }
}

fn size(rect: &Rect) -> String {
    format!("{}x{}", text::brief(&rect.width), text::brief(&rect.height))
}

fn coloured(characters: impl Iterator<Item = (char, Option<u8>)>) -> String {
    let (mut line, mut current) = (String::new(), None);
    for (symbol, colour) in characters {
        if colour != current {
            let _ = match colour {
                Some(colour) => write!(line, "\x1b[38;5;{colour}m"),
                None => write!(line, "\x1b[39m"),
            };
            current = colour;
        }
        line.push(symbol);
    }
    line + if current.is_some() { "\x1b[39m" } else { "" }
}

fn framed(lines: Vec<String>, width: usize, style: TextStyle) -> Vec<String> {
    let [top_left, top_right, bottom_left, bottom_right, level, upright] = border_characters(style);
    let level = level.to_string().repeat(width);
    let inside = lines.into_iter().map(|line| format!("{upright}{line}{upright}"));
    let (top, bottom) =
        (format!("{top_left}{level}{top_right}"), format!("{bottom_left}{level}{bottom_right}"));
    [top].into_iter().chain(inside).chain([bottom]).collect()
}
