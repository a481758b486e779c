//! Image files, a frame at a time. The writer keeps at most one image in memory, and no pattern.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use super::canvas::{Canvas, Surface};
use super::layout::{Area, Layout};
use super::raster::Exposure;
use super::svg::Svg;
use super::{ImageFormat, ImageOptions, Raster, Viewport, theme};
use crate::{Pattern, Rect};

/// Writes one rectangle of the plane, in one or more frames, as a PNG, SVG or GIF file.
///
/// ```
/// use lifejump::render::{ImageFormat, ImageOptions, ImageWriter};
/// use lifejump::{Pattern, Rect};
///
/// let blinker = Pattern::from_cells([(0, 1), (1, 1), (2, 1)])?;
/// let mut options = ImageOptions::new(ImageFormat::Png);
/// options.size = Some((90, 90));
/// let mut image = ImageWriter::new(Vec::new(), &Rect::new(0, 0, 3, 3), &options)?;
/// image.add_frame(&blinker, "")?;
/// assert!(image.finish()?.starts_with(b"\x89PNG"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ImageWriter<W: Write> {
    target: Target<W>,
    layout: Layout,
    options: ImageOptions,
    exposure: Exposure,
    added: u32,
}

enum Target<W: Write> {
    Png(W, Canvas),
    Svg(Svg<W>),
    Gif(gif::Encoder<W>),
}

impl ImageOptions {
    /// The width and height in pixels that an image of `rect` would have.
    ///
    /// # Errors
    /// If it would be more than 32,768 pixels a side, 2^26 pixels in all or 10,000 frames, or if
    /// the frames do not fit the size.
    pub fn size_for(&self, rect: &Rect) -> crate::Result<(u32, u32)> {
        Layout::new(rect, self).map(|layout| (layout.width, layout.height))
    }
}

impl<W: Write> ImageWriter<W> {
    /// Starts an image of the cells in `rect`. Give it a buffered `out`.
    ///
    /// Zoomed out, the dots at the edge may also show cells just beyond `rect`; crop to prevent it.
    ///
    /// # Errors
    /// Those of `out`, and those of [`ImageOptions::size_for`] as [`ErrorKind::InvalidInput`].
    pub fn new(out: W, rect: &Rect, options: &ImageOptions) -> io::Result<Self> {
        let layout = Layout::new(rect, options)
            .map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))?;
        let (width, height) = (layout.width, layout.height);
        let target = match options.format {
            ImageFormat::Png => Target::Png(out, blank_canvas(&layout)?),
            ImageFormat::Svg => {
                let mut svg = Svg::begin(out, width, height, options.theme)?;
                draw_page(&mut svg, &layout)?;
                Target::Svg(svg)
            }
            ImageFormat::Gif => {
                let palette = options.theme.palette();
                let mut encoder =
                    gif::Encoder::new(out, width as u16, height as u16, palette.as_flattened())
                        .map_err(from_gif)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(from_gif)?;
                Target::Gif(encoder)
            }
        };
        Ok(Self {
            target,
            layout,
            options: options.clone(),
            exposure: Exposure::default(),
            added: 0,
        })
    }

    /// The dots of each frame, and the cells that they cover.
    pub fn viewport(&self) -> &Viewport {
        &self.layout.viewport
    }

    /// Draws the next frame. The `label` is printable ASCII, shown if the options left room for it.
    ///
    /// # Errors
    /// Those of the output, and [`ErrorKind::InvalidInput`] for more frames than the options said.
    pub fn add_frame(&mut self, pattern: &Pattern, label: &str) -> io::Result<()> {
        if self.added == self.options.frames {
            let message = format!("the image already has its {} frames", self.added);
            return Err(io::Error::new(ErrorKind::InvalidInput, message));
        }
        let layout = &self.layout;
        if self.options.format != ImageFormat::Gif {
            // The frames of a sheet may be ages apart, so each gets its own exposure.
            self.exposure = Exposure::default();
        }
        let raster = Raster::exposed(pattern, &layout.viewport, &mut self.exposure);
        match &mut self.target {
            Target::Png(_, canvas) => draw_frame(canvas, layout, self.added, &raster, label)?,
            Target::Svg(svg) => draw_frame(svg, layout, self.added, &raster, label)?,
            Target::Gif(encoder) => {
                let mut canvas = blank_canvas(layout)?;
                draw_frame(&mut canvas, layout, 0, &raster, label)?;
                // Browsers slow down delays below two hundredths.
                let hundredths = (self.options.delay.as_millis() + 5) / 10;
                let frame = gif::Frame {
                    width: layout.width as u16,
                    height: layout.height as u16,
                    delay: hundredths.clamp(2, u16::MAX.into()) as u16,
                    buffer: Cow::Owned(canvas.inks),
                    ..gif::Frame::default()
                };
                encoder.write_frame(&frame).map_err(from_gif)?;
            }
        }
        self.added += 1;
        Ok(())
    }

    /// Completes the file with the frames added so far, and hands back the output.
    ///
    /// # Errors
    /// Those of the output.
    pub fn finish(self) -> io::Result<W> {
        let mut out = match self.target {
            Target::Png(mut out, canvas) => {
                canvas.write_png(&mut out, self.options.theme)?;
                out
            }
            Target::Svg(svg) => svg.end()?,
            Target::Gif(encoder) => encoder.into_inner().map_err(from_gif)?,
        };
        out.flush()?;
        Ok(out)
    }
}

fn from_gif(error: gif::EncodingError) -> io::Error {
    match error {
        gif::EncodingError::Io(error) => error,
        other => io::Error::other(other),
    }
}

fn blank_canvas(layout: &Layout) -> io::Result<Canvas> {
    let mut canvas = Canvas::new(layout.width, layout.height);
    draw_page(&mut canvas, layout)?;
    Ok(canvas)
}

fn draw_page(surface: &mut impl Surface, layout: &Layout) -> io::Result<()> {
    let page = Area { x: 0, y: 0, width: layout.width, height: layout.height };
    surface.fill([page], if layout.border { theme::PAGE } else { theme::DEAD })
}

fn draw_frame(
    surface: &mut impl Surface,
    layout: &Layout,
    slot: u32,
    raster: &Raster,
    label: &str,
) -> io::Result<()> {
    let area = layout.frame(slot);
    if layout.border {
        surface.fill([area], theme::DEAD)?;
    }
    surface.dots(area, layout.zoom, raster)?;
    if layout.grid_lines {
        surface.fill(area.grid_lines(layout.zoom), theme::GRID_LINE)?;
    }
    if layout.border {
        surface.fill(area.border(), theme::BORDER)?;
    }
    match layout.label(slot, label) {
        Some((text, middle, top)) => surface.label(&text, middle, top),
        None => Ok(()),
    }
}
