//! What an image is drawn on. It is described once, to a [`Surface`]: a [`PixelBuffer`] for PNG
//! and GIF, or an [`Svg`].

use std::convert::Infallible;
use std::io::{self, Write};

use base64::prelude::BASE64_STANDARD;
use base64::write::EncoderWriter;
use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_9X15_BOLD};
use embedded_graphics::pixelcolor::Gray8;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};

use super::palette::{DEAD, LABEL, Palette, PaletteIndex};
use super::raster::Raster;
use crate::{Limits, Reservation};

/// The most that the PNG encoder holds: a compressor, and a few rows.
const PNG_ENCODER_BYTES: usize = 512 << 10;

/// The size in pixels of a label's characters.
pub(super) const CHARACTER: (u32, u32) = (9, 15);

/// A rectangle of pixels.
#[derive(Clone, Copy)]
pub(super) struct PixelRect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

pub(super) trait Surface {
    fn fill(
        &mut self,
        areas: impl IntoIterator<Item = PixelRect>,
        colour: PaletteIndex,
    ) -> io::Result<()>;

    /// Draws the dots of `raster` in `area`, as squares of side `zoom`.
    fn dots(&mut self, area: PixelRect, zoom: u32, raster: &Raster) -> io::Result<()>;

    /// Writes printable ASCII, centred on `middle`.
    fn label(&mut self, text: &str, middle: u32, top: u32) -> io::Result<()>;
}

/// Compresses a PNG a row at a time, from the top.
pub(super) fn write_png(
    out: impl Write,
    (width, height): (u32, u32),
    palette: &Palette,
    limits: &Limits,
    rows: impl Iterator<Item: AsRef<[PaletteIndex]>>,
) -> io::Result<()> {
    let _memory = limits.reserve(PNG_ENCODER_BYTES).map_err(io::Error::other)?;
    let mut encoder = png::Encoder::new(out, width, height);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(palette.colours.as_flattened().to_vec());
    encoder.set_filter(png::Filter::NoFilter);
    let mut writer = encoder.write_header()?;
    let mut stream = writer.stream_writer_with_size(1 << 15)?;
    for row in rows {
        limits.check().map_err(io::Error::other)?;
        stream.write_all(row.as_ref())?;
    }
    stream.finish()?;
    Ok(writer.finish()?)
}

pub(super) struct PixelBuffer {
    width: u32,
    height: u32,
    pub pixels: Vec<PaletteIndex>,
    pub palette: Palette,
    _memory: Reservation,
}

impl PixelBuffer {
    pub fn new(
        (width, height): (u32, u32),
        palette: Palette,
        limits: &Limits,
    ) -> crate::Result<Self> {
        let (mut pixels, mut memory) = (Vec::new(), limits.reserve(0)?);
        let count = width as usize * height as usize;
        memory.grow(&mut pixels, count)?;
        pixels.resize(count, DEAD);
        Ok(Self { width, height, pixels, palette, _memory: memory })
    }

    /// The pixels of row `y` from `x` on, up to `length` of them; none outside the buffer.
    fn run(&mut self, x: u32, y: u32, length: u32) -> &mut [PaletteIndex] {
        if x >= self.width || y >= self.height {
            return &mut [];
        }
        &mut self.pixels[(y * self.width + x) as usize..][..length.min(self.width - x) as usize]
    }
}

impl Surface for PixelBuffer {
    fn fill(
        &mut self,
        areas: impl IntoIterator<Item = PixelRect>,
        colour: PaletteIndex,
    ) -> io::Result<()> {
        for PixelRect { x, y, width, height } in areas {
            (y..y + height).for_each(|y| self.run(x, y, width).fill(colour));
        }
        Ok(())
    }

    fn dots(&mut self, area: PixelRect, zoom: u32, raster: &Raster) -> io::Result<()> {
        let mut colours = Vec::new();
        for y in 0..area.height {
            if y.is_multiple_of(zoom) {
                colours.clear();
                colours.extend(self.palette.row(raster, y / zoom));
            }
            let squares = self.run(area.x, area.y + y, area.width).chunks_mut(zoom as usize);
            for (square, &colour) in squares.zip(&colours) {
                if colour != DEAD {
                    square.fill(colour);
                }
            }
        }
        Ok(())
    }

    fn label(&mut self, text: &str, middle: u32, top: u32) -> io::Result<()> {
        let left = middle.saturating_sub(text.len() as u32 * CHARACTER.0 / 2);
        let style = MonoTextStyle::new(&FONT_9X15_BOLD, Gray8::new(LABEL));
        let corner = Point::new(left as i32, top as i32);
        let Ok(_) = Text::with_baseline(text, corner, style, Baseline::Top).draw(self);
        Ok(())
    }
}

/// For the font. Its "grey level" is a palette index.
impl DrawTarget for PixelBuffer {
    type Color = Gray8;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Gray8>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, colour) in pixels {
            self.run(at.x as u32, at.y as u32, 1).fill(colour.luma());
        }
        Ok(())
    }
}

impl OriginDimensions for PixelBuffer {
    fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

/// Cells become one path for each colour, with a rectangle for each run. A zoomed-out frame has no
/// shapes worth keeping, so it goes in as an embedded PNG.
pub(super) struct Svg<W> {
    out: W,
    palette: Palette,
    limits: Limits,
}

impl<W: Write> Svg<W> {
    pub fn begin(
        mut out: W,
        size: (u32, u32),
        palette: Palette,
        limits: &Limits,
    ) -> io::Result<Self> {
        let (width, height) = size;
        writeln!(
            out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             shape-rendering=\"crispEdges\">"
        )?;
        Ok(Self { out, palette, limits: limits.clone() })
    }

    pub fn end(mut self) -> io::Result<W> {
        writeln!(self.out, "</svg>")?;
        Ok(self.out)
    }

    fn colour(&self, colour: PaletteIndex) -> String {
        let [red, green, blue] = self.palette.colours[usize::from(colour)];
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    fn embed(&mut self, area: PixelRect, raster: &Raster) -> io::Result<()> {
        let PixelRect { x, y, width, height } = area;
        write!(
            self.out,
            "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
             style=\"image-rendering:pixelated\" xlink:href=\"data:image/png;base64,"
        )?;
        let mut base64 = EncoderWriter::new(&mut self.out, &BASE64_STANDARD);
        let row = |y| Vec::from_iter(self.palette.row(raster, y));
        write_png(&mut base64, (width, height), &self.palette, &self.limits, (0..height).map(row))?;
        writeln!(base64.finish()?, "\"/>")
    }
}

impl<W: Write> Surface for Svg<W> {
    fn fill(
        &mut self,
        areas: impl IntoIterator<Item = PixelRect>,
        colour: PaletteIndex,
    ) -> io::Result<()> {
        write!(self.out, "<path fill=\"{}\" d=\"", self.colour(colour))?;
        for (PixelRect { x, y, width, height }, count) in areas.into_iter().zip(1u64..) {
            let gap = if count % 8 == 0 { "\n" } else { "" };
            write!(self.out, "M{x} {y}h{width}v{height}h-{width}z{gap}")?;
        }
        writeln!(self.out, "\"/>")
    }

    fn dots(&mut self, area: PixelRect, zoom: u32, raster: &Raster) -> io::Result<()> {
        if raster.zoomed_out {
            return self.embed(area, raster);
        }
        let palette = &self.palette.clone();
        let mut is_used = [false; 256];
        (0..raster.rows())
            .flat_map(|row| palette.row(raster, row))
            .for_each(|it| is_used[usize::from(it)] = true);
        for colour in (DEAD + 1..=u8::MAX).filter(|&it| is_used[usize::from(it)]) {
            self.limits.check().map_err(io::Error::other)?;
            let runs = (0..raster.rows()).flat_map(|row| {
                let mut dots = (0..).zip(palette.row(raster, row)).peekable();
                std::iter::from_fn(move || {
                    let (first, _) = dots.find(|&(_, found)| found == colour)?;
                    let more = std::iter::from_fn(|| dots.next_if(|&(_, found)| found == colour));
                    let (x, width) = (area.x + first * zoom, (1 + more.count() as u32) * zoom);
                    Some(PixelRect { x, y: area.y + row * zoom, width, height: zoom })
                })
            });
            self.fill(runs, colour)?;
        }
        Ok(())
    }

    fn label(&mut self, text: &str, middle: u32, top: u32) -> io::Result<()> {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        writeln!(
            self.out,
            "<text x=\"{middle}\" y=\"{}\" fill=\"{}\" font-family=\"monospace\" font-size=\"14\" \
             text-anchor=\"middle\">{text}</text>",
            top + CHARACTER.1 - 3,
            self.colour(LABEL),
        )
    }
}
