//! Where everything goes in an image, worked out before any memory is taken.
//!
//! An image is a table of equal *slots*. A slot holds a frame, centred, with its label below.
//! A dot is always a whole number of pixels, which keeps cells crisp and equal.

use std::cmp::Reverse;

use super::options::ImageOptions;
use super::viewport::{MAX_DOTS, Viewport};
use crate::{Error, Rect, Result};

const MAX_SIDE: u64 = 32_768;
const MAX_FRAMES: u32 = 10_000;

/// The size in pixels of a label's characters, and of the strip that holds a label.
pub(super) const CHARACTER: (u32, u32) = (9, 15);
const LABEL_STRIP: u32 = 26;

/// A rectangle of pixels.
#[derive(Debug, Clone, Copy)]
pub(super) struct PixelRect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

#[derive(Debug, Clone)]
pub(super) struct ImageLayout {
    pub width: u32,
    pub height: u32,
    pub viewport: Viewport,
    /// The side of a dot, in pixels.
    pub zoom: u32,
    pub grid_lines: bool,
    pub border: bool,
    columns: u32,
    slot: (u32, u32),
    spacing: Spacing,
}

/// The pixels that are not cells.
#[derive(Debug, Clone, Copy)]
struct Spacing {
    /// On each side of a slot, and again around the image.
    margin: u32,
    label: u32,
}

impl ImageLayout {
    pub(super) fn new(rect: &Rect, options: &ImageOptions) -> Result<Self> {
        if rect.is_empty() || options.frames == 0 || options.columns == Some(0) {
            return Err(Error::Unsupported("an image needs at least one cell and frame".into()));
        }
        if options.frames > MAX_FRAMES {
            return Err(Error::too_large("the number of frames", MAX_FRAMES));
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
        let viewport = Viewport::fit_exactly(rect, room, room)?;
        let zoom = zoom(&viewport, room, room).min(largest_zoom);
        let spacing = Spacing::new(options, 6);
        let label_width = options.label_length.min(200) * CHARACTER.0;
        let closing_line = u32::from(options.grid_lines);
        // A sliver, such as a long spaceship, gets some background beside it.
        let side = |dots: u32| (dots * zoom + closing_line).max(room / 12) + 2 * spacing.margin;
        let slot = (
            side(viewport.columns()).max(label_width + 2 * spacing.margin),
            side(viewport.rows()) + spacing.label,
        );
        let whole = |slots: u32, slot: u32| u64::from(slots * slot + 2 * spacing.margin);
        let (width, height) = (whole(columns, slot.0), whole(panels.div_ceil(columns), slot.1));
        check_size(width, height)?;
        let size = (width as u32, height as u32);
        Ok(Self::assemble(options, size, viewport, zoom, columns, slot, spacing))
    }

    /// The layout of an image of the given size, unless nothing fits.
    fn within(rect: &Rect, options: &ImageOptions, columns: u32, size: (u32, u32)) -> Option<Self> {
        let rows = options.panels().div_ceil(columns);
        let spacing =
            Spacing::new(options, ((size.0 / columns).min(size.1 / rows) / 28).clamp(1, 6));
        let margins = 2 * spacing.margin;
        let slot = (size.0.checked_sub(margins)? / columns, size.1.checked_sub(margins)? / rows);
        let room = |slot: u32, taken: u32| slot.checked_sub(taken).filter(|&room| room > 0);
        let (width, height) = (room(slot.0, margins)?, room(slot.1, margins + spacing.label)?);
        let viewport = Viewport::fit_exactly(rect, width, height).ok()?;
        let zoom = zoom(&viewport, width, height);
        Some(Self::assemble(options, size, viewport, zoom, columns, slot, spacing))
    }

    fn assemble(
        options: &ImageOptions,
        (width, height): (u32, u32),
        viewport: Viewport,
        zoom: u32,
        columns: u32,
        slot: (u32, u32),
        spacing: Spacing,
    ) -> Self {
        let (grid_lines, border) = (options.grid_lines && zoom >= 4, has_border(options));
        Self { width, height, viewport, zoom, grid_lines, border, columns, slot, spacing }
    }

    /// The pixels of the cells in the slot with this `index`.
    pub(super) fn frame(&self, index: u32) -> PixelRect {
        let (width, height) =
            (self.viewport.columns() * self.zoom, self.viewport.rows() * self.zoom);
        let Spacing { margin, label } = self.spacing;
        PixelRect {
            x: margin + index % self.columns * self.slot.0 + (self.slot.0 - width) / 2,
            y: margin + index / self.columns * self.slot.1 + (self.slot.1 - label - height) / 2,
            width,
            height,
        }
    }

    /// As much of `text` as fits below a frame, and the middle of its top edge.
    pub(super) fn label(&self, index: u32, text: &str) -> Option<(String, u32, u32)> {
        let room = (self.slot.0 / CHARACTER.0) as usize;
        if self.spacing.label == 0 || room == 0 {
            return None;
        }
        let mut shown: Vec<char> =
            text.chars().map(|c| if (' '..='~').contains(&c) { c } else { '?' }).collect();
        if shown.len() > room {
            // Marked, so that a number that was cut is not taken for a smaller one.
            shown.truncate(room);
            shown[room.saturating_sub(2)..].fill('.');
        }
        let frame = self.frame(index);
        let top = frame.y + frame.height + LABEL_STRIP - CHARACTER.1 - 2;
        Some((shown.into_iter().collect(), frame.x + frame.width / 2, top))
    }
}

impl Spacing {
    fn new(options: &ImageOptions, margin: u32) -> Self {
        let label = if options.label_length > 0 { LABEL_STRIP } else { 0 };
        Self { margin: if has_border(options) || label > 0 { margin } else { 0 }, label }
    }
}

fn has_border(options: &ImageOptions) -> bool {
    options.border || options.panels() > 1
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

impl PixelRect {
    /// The lines between the cells of this frame and around them, one pixel thick.
    pub(super) fn grid_lines(self, zoom: u32) -> impl Iterator<Item = PixelRect> {
        let Self { x, y, width, height } = self;
        let lines = move |length: u32| (0..=length).step_by(zoom as usize);
        let vertical = lines(width).map(move |dx| PixelRect { x: x + dx, y, width: 1, height });
        vertical.chain(lines(height).map(move |dy| PixelRect {
            x,
            y: y + dy,
            width: width + 1,
            height: 1,
        }))
    }

    /// The four sides of a line just outside this frame.
    pub(super) fn border(self) -> [PixelRect; 4] {
        let (x, y, width, height) = (self.x - 1, self.y - 1, self.width + 2, self.height + 2);
        [
            PixelRect { x, y, width, height: 1 },
            PixelRect { x, y: y + height - 1, width, height: 1 },
            PixelRect { x, y, width: 1, height },
            PixelRect { x: x + width - 1, y, width: 1, height },
        ]
    }
}
