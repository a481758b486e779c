//! One generation printed as lines of text or as JSON. Each is written as it is made, as the text
//! can be far larger than the pattern.

use std::borrow::Borrow;
use std::io::{self, Write};

use anyhow::{Result, bail};
use lifejump::render::{Glyph, Raster, Scene, TextPicture, TextStyle, Viewport};
use lifejump::{BigUint, Point, Rect, Rule, Universe};
use num_traits::{One, Zero};
use serde_json::json;

use crate::args::Size;
use crate::session::Session;
use crate::{report, streams, terminal, text};

/// The size of a picture that goes to a file or a pipe.
const PLAIN_SIZE: (u32, u32) = (100, 54);

/// From sparse to full, among the 256 colours. Each is legible on black and on white.
const SHADE_COLOURS: [u8; 7] = [61, 32, 37, 35, 106, 178, 208];

const MAX_MATRIX_CELLS: u32 = 1 << 24;

/// A matrix is drawn this many cells at a time.
const TILE_CELLS: u32 = 1 << 16;

/// The lines of the screen that the caption and the next prompt need.
const OTHER_LINES: u32 = 4;

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Style {
    /// Half blocks, two dots a character
    Blocks,
    /// Braille, eight dots a character
    Braille,
    /// O and . for cells, :+o*#@ for density
    Ascii,
    /// Every row as [0, 1, 0], never scaled
    Matrix,
}

impl Style {
    /// `None` for the matrix, which is not made of dots.
    pub fn text(self) -> Option<TextStyle> {
        match self {
            Self::Blocks => Some(TextStyle::Blocks),
            Self::Braille => Some(TextStyle::Braille),
            Self::Ascii => Some(TextStyle::Ascii),
            Self::Matrix => None,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct TextOptions {
    pub style: Style,
    /// Columns and lines of characters.
    pub size: (u32, u32),
    pub colour: bool,
}

impl TextOptions {
    /// What suits standard output, with the user's `style` if there is one.
    pub fn detect(style: Option<Style>) -> Self {
        let usual = if terminal::has_unicode() { Style::Blocks } else { Style::Ascii };
        let size = terminal::size().unwrap_or(PLAIN_SIZE);
        Self { style: style.unwrap_or(usual), size, colour: terminal::has_colour() }
    }

    /// The character for a `glyph`, and its colour and that of its background if it has them: by
    /// state where the `rule` has colours, and otherwise by density.
    pub fn paint(&self, glyph: Glyph, rule: &Rule) -> (char, [Option<u8>; 2]) {
        let by_state =
            |state: u8| rule.colours().get(usize::from(state)).copied().map(nearest_colour);
        let by_shade = SHADE_COLOURS[usize::from(glyph.shade) * SHADE_COLOURS.len() / 256];
        match glyph.states {
            _ if !self.colour => (glyph.symbol, [None; 2]),
            _ if rule.colours().is_empty() => {
                (glyph.symbol, [(glyph.shade > 0).then_some(by_shade), None])
            }
            [0, 0] => (glyph.symbol, [None; 2]),
            [upper, lower] if glyph.symbol == '█' && upper != lower => {
                ('▀', [upper, lower].map(by_state))
            }
            [0, state] | [state, _] => (glyph.symbol, [by_state(state), None]),
        }
    }
}

/// The nearest in the terminal's cube of 6 by 6 by 6 colours.
fn nearest_colour(colour: [u8; 3]) -> u8 {
    let step = |channel: u8| if channel < 48 { 0 } else { ((channel - 35) / 40).max(1) };
    16 + colour.into_iter().fold(0, |index, channel| 6 * index + step(channel))
}

/// The present generation, folded if `--fold` asks for that.
pub fn scene<U: Borrow<Universe>>(universe: U, fold: Option<&Size>) -> lifejump::Result<Scene<U>> {
    match fold {
        Some(Size { width, height }) => Scene::folded(universe, width, height),
        None => Ok(Scene::new(universe)),
    }
}

/// `generation 9, population 5`, and a warning if the picture is a negative.
pub fn caption(scene: &Scene<impl Borrow<Universe>>) -> String {
    let universe = scene.universe();
    let population = report::population(&scene.pattern().population(), universe.background_alive());
    format!("generation {}, population {population}", text::shorten(universe.generation()))
}

/// Fails if `rect` is too large to draw with these `options`.
pub fn check_size(rect: Option<&Rect>, options: TextOptions) -> Result<()> {
    let one = BigUint::one();
    let cells = |rect: &Rect| (&rect.width).max(&one) * (&rect.height).max(&one);
    match rect {
        Some(rect) if options.style == Style::Matrix && cells(rect) > MAX_MATRIX_CELLS.into() => {
            bail!(
                "a matrix of {} is too large: the limit is {} cells; choose a part with --rect, \
             or another --style",
                size(rect),
                text::shorten(&MAX_MATRIX_CELLS.into()),
            )
        }
        _ => Ok(()),
    }
}

pub struct TextFrame<'a> {
    scene: &'a Scene<&'a Universe>,
    options: TextOptions,
    /// The cells shown; none for an empty plane.
    rect: Option<&'a Rect>,
    /// A matrix has none.
    picture: Option<TextPicture>,
}

impl<'a> TextFrame<'a> {
    pub fn new(
        scene: &'a Scene<&Universe>,
        rect: Option<&'a Rect>,
        options: TextOptions,
    ) -> Result<Self> {
        let room = (options.size.0, options.size.1.saturating_sub(OTHER_LINES));
        check_size(rect, options)?;
        let picture = match (rect, options.style.text()) {
            (Some(rect), Some(style)) => Some(TextPicture::fit(scene, rect, style, room)?),
            _ => None,
        };
        Ok(Self { scene, options, rect, picture })
    }

    /// The facts about the scene and the picture, on one line if that fits the screen.
    pub fn caption(&self) -> String {
        let caption = caption(self.scene);
        let Some(rect) = self.rect else { return caption };
        let (x, y, scale) =
            (text::brief(&rect.x), text::brief(&rect.y), text::brief(&self.scale()));
        let place = format!("{} at ({x},{y}), scale 1:{scale}", size(rect));
        let fits = caption.len() + place.len() + 2 <= self.options.size.0 as usize;
        format!("{caption}{}{place}", if fits { ", " } else { "\n" })
    }

    pub fn print(&self) -> Result<()> {
        streams::output(|out| self.write_lines(out, ["", "\n", "\n"]))
    }

    pub fn print_json(&self, session: &Session) -> Result<()> {
        let universe = self.scene.universe();
        let mut object = json!({
            "generation": universe.generation().to_string(),
            "population": self.scene.pattern().population().to_string(),
            "rect": self.rect,
            "scale": self.rect.map(|_| self.scale().to_string()),
            "lines": [],
        });
        if let Some(alive) = universe.background() {
            object["background"] = if alive { "alive" } else { "dead" }.into();
        }
        let object = session.json(object)?;
        let (before, after) = object.split_at(object.find(']').expect("the lines are a list"));
        streams::output(|out| {
            write!(out, "{before}")?;
            // Without colour, no character of a picture needs an escape.
            self.write_lines(out, ["\"", "\",\"", "\""])?;
            Ok(writeln!(out, "{after}")?)
        })
    }

    fn scale(&self) -> BigUint {
        self.picture.as_ref().map_or(1u8.into(), |picture| picture.scale().clone())
    }

    /// Writes the lines, if there are any, with `texts` before, between and after them.
    pub fn write_lines(&self, out: &mut dyn Write, texts: [&str; 3]) -> Result<()> {
        let [before, between, after] = texts;
        let Some(rect) = self.rect.filter(|rect| !rect.height.is_zero()) else { return Ok(()) };
        let prefix = |line: u32| if line == 0 { before } else { between };
        match &self.picture {
            Some(picture) => (0..picture.size().1).try_for_each(|line| {
                write!(out, "{}", prefix(line))?;
                self.write_line(out, picture, line)
            })?,
            None => self.write_matrix(out, rect, prefix)?,
        }
        Ok(write!(out, "{after}")?)
    }

    /// One line, without its trailing spaces.
    fn write_line(&self, out: &mut dyn Write, picture: &TextPicture, line: u32) -> io::Result<()> {
        let last = (0..picture.size().0).rfind(|&column| picture.glyph(column, line).symbol != ' ');
        let mut current = [None; 2];
        let mut change_to = |out: &mut dyn Write, colours: [Option<u8>; 2]| {
            let layers =
                [3, 4].into_iter().zip(std::mem::replace(&mut current, colours)).zip(colours);
            layers.filter(|((_, old), new)| old != new).try_for_each(
                |((layer, _), new)| match new {
                    Some(colour) => write!(out, "\x1b[{layer}8;5;{colour}m"),
                    None => write!(out, "\x1b[{layer}9m"),
                },
            )
        };
        for column in 0..last.map_or(0, |last| last + 1) {
            let (symbol, colours) =
                self.options.paint(picture.glyph(column, line), self.scene.universe().rule());
            change_to(out, colours)?;
            write!(out, "{symbol}")?;
        }
        change_to(out, [None; 2])
    }

    /// A tile is several whole rows or a part of one, so the cells come in reading order.
    /// With no caption to say otherwise, a matrix has the true states under a live background too.
    fn write_matrix<'p>(
        &self,
        out: &mut dyn Write,
        rect: &Rect,
        prefix: impl Fn(u32) -> &'p str,
    ) -> Result<()> {
        let (width, height) = (u32::try_from(&rect.width)?, u32::try_from(&rect.height)?);
        if width == 0 {
            return Ok((0..height).try_for_each(|y| write!(out, "{}[]", prefix(y)))?);
        }
        let (universe, tile_rows) = (self.scene.universe(), (TILE_CELLS / width).max(1));
        for top in (0..height).step_by(tile_rows as usize) {
            for left in (0..width).step_by(TILE_CELLS as usize) {
                let (columns, rows) = (TILE_CELLS.min(width - left), tile_rows.min(height - top));
                let tile =
                    Viewport::new(&rect.corner() + &Point::new(left, top), 1u8, columns, rows)?;
                let raster = Raster::try_new(self.scene.pattern(), &tile)?;
                for (x, y) in (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y))) {
                    if left + x == 0 {
                        write!(out, "{}[", prefix(top + y))?;
                    }
                    let state = match universe.background_alive() {
                        true => universe.state(&rect.corner() + &Point::new(left + x, top + y)),
                        false => raster.state(x, y),
                    };
                    out.write_all(itoa::Buffer::new().format(state).as_bytes())?;
                    out.write_all(if left + x + 1 == width { b"]" } else { b", " })?;
                }
            }
        }
        Ok(())
    }
}

fn size(rect: &Rect) -> String {
    format!("{}x{}", text::brief(&rect.width), text::brief(&rect.height))
}
