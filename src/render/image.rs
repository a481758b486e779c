//! Image files, a frame at a time. The writer keeps at most one image in memory, and no pattern.

use std::borrow::Cow;
use std::io::{self, ErrorKind, Write};

use super::layout::ImageLayout;
use super::options::{ImageFormat, ImageOptions};
use super::palette::Palette;
use super::raster::{Exposure, Raster};
use super::surface::{PixelBuffer, Svg, write_png};
use super::viewport::Viewport;
use crate::{Limits, Pattern, Rect, Reservation};

/// Writes one rectangle of the plane, in one or more frames, as a PNG, SVG or GIF file.
///
/// ```
/// use lifejump::render::{ImageFormat, ImageOptions, ImageWriter};
/// use lifejump::{Pattern, Rect};
///
/// let blinker = Pattern::from_cells([(0, 1), (1, 1), (2, 1)])?;
/// let mut options = ImageOptions::new(ImageFormat::Png);
/// options.size = Some((90, 90));
/// let mut image = ImageWriter::with_limits(Vec::new(), &Rect::new(0, 0, 3, 3), &options, &Default::default())?;
/// image.add_frame(&blinker, "")?;
/// assert!(image.finish()?.starts_with(b"\x89PNG"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct ImageWriter<W: Write> {
    target: Target<W>,
    layout: ImageLayout,
    exposure: Exposure,
    added: u32,
    limits: Limits,
}

enum Target<W: Write> {
    Png(W, PixelBuffer),
    Svg(Svg<W>),
    /// The encoder holds one compressed frame, which the reservation is for.
    Gif {
        encoder: gif::Encoder<W>,
        buffer: PixelBuffer,
        _memory: Reservation,
    },
}

impl<W: Write> ImageWriter<W> {
    /// Starts an image of the cells in `rect`. Give it a buffered `out`. The pixels and the work on
    /// each frame count against `limits`.
    ///
    /// # Errors
    /// Those of `out`, and those of [`ImageOptions::size_for`] as [`ErrorKind::InvalidInput`]. When the
    /// limits stop this or a later call, its [`io::Error`] holds the [`Error`](crate::Error).
    pub fn with_limits(
        out: W,
        rect: &Rect,
        options: &ImageOptions,
        limits: &Limits,
    ) -> io::Result<Self> {
        let layout = ImageLayout::new(rect, options)
            .map_err(|error| io::Error::new(ErrorKind::InvalidInput, error))?;
        let (width, height) = layout.size;
        let buffer = || {
            PixelBuffer::new(layout.size, Palette::new(options), limits).map_err(io::Error::other)
        };
        let target = match options.format {
            ImageFormat::Png => {
                let mut buffer = buffer()?;
                layout.draw_page(&mut buffer)?;
                Target::Png(out, buffer)
            }
            ImageFormat::Svg => {
                let mut svg = Svg::begin(out, layout.size, Palette::new(options), limits)?;
                layout.draw_page(&mut svg)?;
                Target::Svg(svg)
            }
            ImageFormat::Gif => {
                // LZW spends at most twelve bits on a pixel.
                let compressed = width as usize * height as usize / 2 * 3;
                let _memory = limits.reserve(compressed).map_err(io::Error::other)?;
                let buffer = buffer()?;
                let palette = &buffer.palette.colours;
                let mut encoder =
                    gif::Encoder::new(out, width as u16, height as u16, palette.as_flattened())
                        .map_err(from_gif)?;
                encoder.set_repeat(gif::Repeat::Infinite).map_err(from_gif)?;
                Target::Gif { encoder, buffer, _memory }
            }
        };
        Ok(Self { target, layout, exposure: Exposure::default(), added: 0, limits: limits.clone() })
    }

    /// The dots of each frame, and the cells that they cover.
    pub fn viewport(&self) -> &Viewport {
        &self.layout.viewport
    }

    /// Draws the next frame. The `label` is printable ASCII, shown if the options left room for it.
    ///
    /// # Errors
    /// Those of the output, and [`ErrorKind::InvalidInput`] for more frames than the options said.
    /// The pattern's handle and deadline stop the drawing too.
    pub fn add_frame(&mut self, pattern: &Pattern, label: &str) -> io::Result<()> {
        let layout = &self.layout;
        if self.added == layout.options.frames {
            let message = format!("the image already has its {} frames", self.added);
            return Err(io::Error::new(ErrorKind::InvalidInput, message));
        }
        if layout.options.format != ImageFormat::Gif {
            // The frames of a sheet may be ages apart, so each gets its own exposure.
            self.exposure = Exposure::default();
        }
        let limits = Limits { budget: self.limits.budget.clone(), ..pattern.limits() };
        let draw =
            |()| Raster::exposed(pattern, &layout.viewport, None, &mut self.exposure, &limits);
        let raster = self.limits.check().and_then(draw).map_err(io::Error::other)?;
        match &mut self.target {
            Target::Png(_, buffer) => layout.draw_frame(buffer, self.added, &raster, label)?,
            Target::Svg(svg) => layout.draw_frame(svg, self.added, &raster, label)?,
            Target::Gif { encoder, buffer, .. } => {
                layout.draw_page(buffer)?;
                layout.draw_frame(buffer, 0, &raster, label)?;
                // Browsers slow down delays below two hundredths.
                let hundredths = (layout.options.delay.as_millis() + 5) / 10;
                let frame = gif::Frame {
                    width: layout.size.0 as u16,
                    height: layout.size.1 as u16,
                    delay: hundredths.clamp(2, u16::MAX.into()) as u16,
                    buffer: Cow::Borrowed(&buffer.pixels),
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
            Target::Png(mut out, buffer) => {
                let size = self.layout.size;
                let rows = buffer.pixels.chunks(size.0 as usize);
                write_png(&mut out, size, &buffer.palette, &self.limits, rows)?;
                out
            }
            Target::Svg(svg) => svg.end()?,
            Target::Gif { encoder, .. } => encoder.into_inner().map_err(from_gif)?,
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
