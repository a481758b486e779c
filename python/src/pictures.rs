//! Patterns as images and as text for people.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use lifejump::format::Document;
use lifejump::render::{Film, ImageFormat, ImageOptions, Raster, TextStyle, Theme, Viewport};
use lifejump::{BigInt, BigUint, Rect};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::{Result, refusal};
use crate::values::{self, count};

/// A picture in a notebook has cells of this many pixels, if that fits in this size.
const CELL_PIXELS: u32 = 8;
const PICTURE: (u32, u32) = (800, 600);

/// `print` shows the cells if they are within this many columns and lines.
const MOST_PRINTED: u32 = 200;

/// The fields of `lifejump._images.Look`, which has checked the names of the keywords.
#[derive(FromPyObject)]
struct Look {
    rect: Option<[BigInt; 4]>,
    ratio: Option<(u32, BigUint)>,
    grid: bool,
    size: Option<(u32, u32)>,
    theme: String,
    frames: Option<BigInt>,
    step: BigInt,
    labels: Option<bool>,
    columns: Option<u32>,
    delay: f64,
}

/// The format that `name` or else the extension of `path` stands for, if it is that of an image.
pub fn format_of(name: Option<&str>, path: &Path) -> Option<ImageFormat> {
    ImageFormat::from_extension(name.or_else(|| path.extension()?.to_str())?)
}

/// The picture that these keywords ask for.
pub fn film(format: ImageFormat, keywords: &Bound<'_, PyDict>) -> Result<Film> {
    let images = keywords.py().import("lifejump._images")?;
    let look: Look = images.call_method("Look", (), Some(keywords))?.extract()?;
    let mut options = ImageOptions::new(format);
    let usual_frames = if format == ImageFormat::Gif { Film::USUAL_GIF_FRAMES } else { 1 };
    let frames = look.frames.map(|it| count(it, "frames")).transpose()?;
    options.frames = frames.map_or(usual_frames, |it| it.try_into().unwrap_or(u32::MAX));
    (options.size, options.scale, options.columns) = (look.size, look.ratio, look.columns);
    options.grid_lines = look.grid;
    options.delay = Duration::try_from_secs_f64(look.delay)
        .map_err(|_| refusal("delay is a number of seconds, and not negative"))?;
    options.theme = match &*look.theme {
        "dark" => Theme::Dark,
        "light" => Theme::Light,
        _ => return Err(refusal("theme is 'dark' or 'light'")),
    };
    let mut film = Film::new(options);
    (film.step, film.labels) = (count(look.step, "step")?, look.labels);
    film.rect = look.rect.map(values::rect).transpose()?;
    Ok(film)
}

/// The grid if it is finite, or else the live cells with a margin.
fn extent(Document { pattern, metadata, .. }: &Document, margin: u8) -> Option<Rect> {
    metadata.grid.rect().or_else(|| Some(pattern.bounds()?.grown(margin)))
}

/// The picture by which a pattern shows itself in a notebook, unless there is nothing to see.
pub fn thumbnail(document: &Document) -> Option<Film> {
    let (rect, mut film) = (extent(document, 1)?, Film::new(ImageOptions::new(ImageFormat::Png)));
    if rect.width <= (PICTURE.0 / CELL_PIXELS).into()
        && rect.height <= (PICTURE.1 / CELL_PIXELS).into()
    {
        film.options.scale = Some((CELL_PIXELS, 1u8.into()));
    } else {
        film.options.size = Some(PICTURE);
    }
    film.rect = Some(rect);
    Some(film)
}

/// Writes `film`, which may be asked for again if it is cut short.
pub fn write(film: &Film, out: impl Write, mut universe: lifejump::Universe) -> Result<()> {
    Ok(film.clone().write(out, &mut universe).map(drop)?)
}

/// A character for each cell, if they are few enough.
pub fn rows(document: &Document) -> Result<Option<String>> {
    let is_small = |rect: &Rect| *(&rect.width).max(&rect.height) <= MOST_PRINTED.into();
    let is_plain = !document.metadata.background_alive();
    let Some(rect) = extent(document, 0).filter(|it| is_plain && is_small(it)) else {
        return Ok(None);
    };
    let viewport = Viewport::fit(&rect, MOST_PRINTED, MOST_PRINTED)?;
    let text = Raster::try_new(&document.pattern, &viewport)?.to_text(TextStyle::Ascii);
    Ok(Some(text.trim_end().into()))
}
