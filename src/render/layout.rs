//! Where everything goes in an image, worked out before any memory is taken, and drawing it there.
//!
//! An image is a table of equal *slots*. A slot holds a frame, centred, with its label below.
//! A dot is always a whole number of pixels, which keeps cells crisp and equal.

use std::cmp::Reverse;
use std::io;

use super::options::{ImageFormat, ImageOptions};
use super::palette::{BORDER, DEAD, GRID_LINE, PAGE};
use super::raster::Raster;
use super::surface::{CHARACTER, PixelRect, Surface};
use super::viewport::{MAX_DOTS, Viewport};
use crate::{Error, Rect, Result};

const MAX_SIDE: u64 = 32_768;
const MAX_FRAMES: u32 = 10_000;

/// The height in pixels of the strip that holds a label.
const LABEL_STRIP: u32 = 26;

impl ImageOptions {
    /// The width and height in pixels that an image of `rect` would have.
    ///
    /// # Errors
    /// If it would be more than 32,768 pixels a side, 2^26 pixels in all or 10,000 frames, or if
    /// the frames do not fit the size.
    pub fn size_for(&self, rect: &Rect) -> Result<(u32, u32)> {
        ImageLayout::new(rect, self).map(|layout| layout.size)
    }

    /// The frames that are seen side by side.
    fn panels(&self) -> u32 {
        if self.format == ImageFormat::Gif { 1 } else { self.frames }
    }

    fn has_border(&self) -> bool {
        self.border || self.panels() > 1
    }

    fn label_strip(&self) -> u32 {
        if self.label_length > 0 { LABEL_STRIP } else { 0 }
    }

    /// A lone frame with no border or label fills its image.
    fn margin(&self, wanted: u32) -> u32 {
        if self.has_border() || self.label_length > 0 { wanted } else { 0 }
    }
}

pub(super) struct ImageLayout {
    pub options: ImageOptions,
    pub size: (u32, u32),
    pub viewport: Viewport,
    /// The side of a dot, in pixels.
    zoom: u32,
    columns: u32,
    slot: (u32, u32),
    /// On each side of a slot, and again around the image.
    margin: u32,
}

impl ImageLayout {
    pub fn new(rect: &Rect, options: &ImageOptions) -> Result<Self> {
        if rect.is_empty() || options.frames == 0 || options.columns == Some(0) {
            return Err(Error::Unsupported("an image needs at least one cell and frame".into()));
        }
        if options.frames > MAX_FRAMES {
            return Err(Error::too_large("the number of frames", MAX_FRAMES));
        }
        if let Some((pixels, cells)) = &options.scale
            && (options.size.is_some() || cells.min(&(*pixels).into()) != &1u8.into())
        {
            return Err(Error::Unsupported(
                "a scale is N:1 or 1:N, and takes the place of a size".into(),
            ));
        }
        let panels = options.panels();
        let columns = options.columns.map(|columns| columns.min(panels));
        let Some((width, height)) = options.size else {
            // Up to ten frames go in a row, and many make a square.
            let rows = panels.div_ceil(panels.isqrt().max(10));
            return Self::natural(rect, options, columns.unwrap_or(panels.div_ceil(rows)));
        };
        check_size(width.into(), height.into())?;
        columns
            .map_or(1..=panels, |columns| columns..=columns)
            .filter_map(|columns| Self::within(rect, options, columns, (width, height)))
            .max_by_key(|layout| {
                let gaps = panels.next_multiple_of(layout.columns) - panels;
                (Reverse(layout.viewport.scale().clone()), layout.zoom, Reverse(gaps))
            })
            .ok_or_else(|| {
                let frames = if panels > 1 { format!("{panels} frames") } else { "a frame".into() };
                Error::Unsupported(format!("{width}x{height} pixels leave no room for {frames}"))
            })
    }

    /// The layout whose size follows from the cells.
    fn natural(rect: &Rect, options: &ImageOptions, columns: u32) -> Result<Self> {
        let panels = options.panels();
        let (room, largest_zoom) = match (panels, options.frames) {
            (1, 1) => (1200, 32),
            (1, _) => (720, 24),
            _ => ((1800 / columns).clamp(100, 600), 20),
        };
        let (viewport, zoom, least_side) = match &options.scale {
            Some((pixels, cells)) => (Viewport::exactly_at_scale(rect, cells.clone())?, *pixels, 0),
            None => {
                let viewport = Viewport::fit_exactly(rect, room, room)?;
                let zoom = zoom(&viewport, room, room).min(largest_zoom);
                // A sliver, such as a long spaceship, gets some background beside it.
                (viewport, zoom, room / 12)
            }
        };
        let pixels = |dots: u32| u64::from(dots) * u64::from(zoom);
        check_size(pixels(viewport.columns()), pixels(viewport.rows()))?;
        let margin = options.margin(6);
        let label_width = options.label_length.min(200) * CHARACTER.0;
        let closing_line = u32::from(options.grid_lines);
        let side = |dots: u32| (dots * zoom + closing_line).max(least_side) + 2 * margin;
        let slot = (
            side(viewport.columns()).max(label_width + 2 * margin),
            side(viewport.rows()) + options.label_strip(),
        );
        let whole = |slots: u32, slot: u32| u64::from(slots * slot + 2 * margin);
        let (width, height) = (whole(columns, slot.0), whole(panels.div_ceil(columns), slot.1));
        check_size(width, height)?;
        let size = (width as u32, height as u32);
        Ok(Self { options: options.clone(), size, viewport, zoom, columns, slot, margin })
    }

    /// The layout of an image of the given size, unless nothing fits.
    fn within(rect: &Rect, options: &ImageOptions, columns: u32, size: (u32, u32)) -> Option<Self> {
        let rows = options.panels().div_ceil(columns);
        let margin = options.margin(((size.0 / columns).min(size.1 / rows) / 28).clamp(1, 6));
        let margins = 2 * margin;
        let slot = (size.0.checked_sub(margins)? / columns, size.1.checked_sub(margins)? / rows);
        let room = |slot: u32, taken: u32| slot.checked_sub(taken).filter(|&room| room > 0);
        let width = room(slot.0, margins)?;
        let height = room(slot.1, margins + options.label_strip())?;
        let viewport = Viewport::fit_exactly(rect, width, height).ok()?;
        let zoom = zoom(&viewport, width, height);
        Some(Self { options: options.clone(), size, viewport, zoom, columns, slot, margin })
    }

    /// The pixels of the cells in the slot with this `index`.
    fn frame(&self, index: u32) -> PixelRect {
        let Self { viewport, zoom, columns, slot, margin, .. } = self;
        let (width, height) = (viewport.columns() * zoom, viewport.rows() * zoom);
        let x = margin + index % columns * slot.0 + (slot.0 - width) / 2;
        let y =
            margin + index / columns * slot.1 + (slot.1 - self.options.label_strip() - height) / 2;
        PixelRect { x, y, width, height }
    }

    pub fn draw_page(&self, surface: &mut impl Surface) -> io::Result<()> {
        let page = PixelRect { x: 0, y: 0, width: self.size.0, height: self.size.1 };
        surface.fill([page], if self.options.has_border() { PAGE } else { DEAD })
    }

    pub fn draw_frame(
        &self,
        surface: &mut impl Surface,
        index: u32,
        raster: &Raster,
        label: &str,
    ) -> io::Result<()> {
        let frame = self.frame(index);
        if self.options.has_border() {
            surface.fill([frame], DEAD)?;
        }
        surface.dots(frame, self.zoom, raster)?;
        if self.options.grid_lines && self.zoom >= 4 {
            surface.fill(grid_lines(frame, self.zoom), GRID_LINE)?;
        }
        if self.options.has_border() {
            surface.fill(border(frame), BORDER)?;
        }
        let room = (self.slot.0 / CHARACTER.0) as usize;
        if self.options.label_length > 0 && room > 0 {
            let top = frame.y + frame.height + LABEL_STRIP - CHARACTER.1 - 2;
            surface.label(&shortened(label, room), frame.x + frame.width / 2, top)?;
        }
        Ok(())
    }
}

/// At most `room` characters of a label, in printable ASCII.
fn shortened(label: &str, room: usize) -> String {
    let mut shown: Vec<char> =
        label.chars().map(|c| if (' '..='~').contains(&c) { c } else { '?' }).collect();
    if shown.len() > room {
        // Marked, so that a number that was cut is not taken for a smaller one.
        shown.truncate(room);
        shown[room.saturating_sub(2)..].fill('.');
    }
    shown.into_iter().collect()
}

fn zoom(viewport: &Viewport, width: u32, height: u32) -> u32 {
    match viewport.blocks() {
        (1, 0) => (width / viewport.columns()).min(height / viewport.rows()),
        _ => 1,
    }
}

fn check_size(width: u64, height: u64) -> Result<()> {
    if width.max(height) > MAX_SIDE || width * height > MAX_DOTS {
        let limit = format!("{MAX_SIDE} pixels a side and {MAX_DOTS} in all");
        return Err(Error::too_large(format!("an image of {width}x{height} pixels"), limit));
    }
    Ok(())
}

/// The lines between the cells of a frame and around them, one pixel thick.
fn grid_lines(frame: PixelRect, zoom: u32) -> impl Iterator<Item = PixelRect> {
    let PixelRect { x, y, width, height } = frame;
    let lines = |from: u32, length: u32| (from..=from + length).step_by(zoom as usize);
    let vertical = lines(x, width).map(move |x| PixelRect { x, y, width: 1, height });
    let horizontal = lines(y, height).map(move |y| PixelRect { x, y, width: width + 1, height: 1 });
    vertical.chain(horizontal)
}

/// The four sides of a line just outside a frame.
fn border(frame: PixelRect) -> [PixelRect; 4] {
    let (x, y, width, height) = (frame.x - 1, frame.y - 1, frame.width + 2, frame.height + 2);
    [
        PixelRect { x, y, width, height: 1 },
        PixelRect { x, y: y + height - 1, width, height: 1 },
        PixelRect { x, y, width: 1, height },
        PixelRect { x: x + width - 1, y, width: 1, height },
    ]
}
