//! Something to draw on. An image is described once, to a [`Surface`]; [`Canvas`] is the surface
//! made of pixels, behind PNG and GIF.

use std::convert::Infallible;
use std::io::{self, Write};

use embedded_graphics::mono_font::{MonoTextStyle, ascii::FONT_9X15_BOLD};
use embedded_graphics::pixelcolor::Gray8;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};

use super::layout::{Area, CHARACTER};
use super::theme::{self, Ink};
use super::{Raster, Theme};

pub(super) trait Surface {
    fn fill(&mut self, areas: impl IntoIterator<Item = Area>, ink: Ink) -> io::Result<()>;

    /// Draws the dots of `raster` in `area`, as squares of side `zoom`.
    fn dots(&mut self, area: Area, zoom: u32, raster: &Raster) -> io::Result<()>;

    /// Writes printable ASCII, centred on `middle`.
    fn label(&mut self, text: &str, middle: u32, top: u32) -> io::Result<()>;
}

pub(super) struct Canvas {
    width: u32,
    height: u32,
    pub inks: Vec<Ink>,
}

impl Canvas {
    pub(super) fn new(width: u32, height: u32) -> Self {
        Self { width, height, inks: vec![theme::DEAD; width as usize * height as usize] }
    }

    pub(super) fn write_png(&self, out: impl Write, theme: Theme) -> io::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(png::ColorType::Indexed);
        encoder.set_palette(theme.palette().as_flattened().to_vec());
        encoder.set_filter(png::Filter::NoFilter);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.inks)?;
        Ok(writer.finish()?)
    }

    /// The pixels of row `y` from `x` on, up to `length` of them; none outside the canvas.
    fn span(&mut self, x: u32, y: u32, length: u32) -> &mut [Ink] {
        if x >= self.width || y >= self.height {
            return &mut [];
        }
        &mut self.inks[(y * self.width + x) as usize..][..length.min(self.width - x) as usize]
    }
}

impl Surface for Canvas {
    fn fill(&mut self, areas: impl IntoIterator<Item = Area>, ink: Ink) -> io::Result<()> {
        for Area { x, y, width, height } in areas {
            (y..y + height).for_each(|y| self.span(x, y, width).fill(ink));
        }
        Ok(())
    }

    fn dots(&mut self, area: Area, zoom: u32, raster: &Raster) -> io::Result<()> {
        for y in 0..area.height {
            let squares = self.span(area.x, area.y + y, area.width).chunks_mut(zoom as usize);
            for (square, &shade) in squares.zip(raster.row(y / zoom)) {
                if shade > 0 {
                    square.fill(theme::ink(shade));
                }
            }
        }
        Ok(())
    }

    fn label(&mut self, text: &str, middle: u32, top: u32) -> io::Result<()> {
        let left = middle.saturating_sub(text.len() as u32 * CHARACTER.0 / 2);
        let style = MonoTextStyle::new(&FONT_9X15_BOLD, Gray8::new(theme::LABEL));
        let corner = Point::new(left as i32, top as i32);
        let Ok(_) = Text::with_baseline(text, corner, style, Baseline::Top).draw(self);
        Ok(())
    }
}

/// For the font. Its "grey level" is an ink.
impl DrawTarget for Canvas {
    type Color = Gray8;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Gray8>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, ink) in pixels {
            self.span(at.x as u32, at.y as u32, 1).fill(ink.luma());
        }
        Ok(())
    }
}

impl OriginDimensions for Canvas {
    fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}
