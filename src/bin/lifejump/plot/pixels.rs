//! A plotters backend that draws to memory, with a built-in bitmap font and smooth lines.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::io::Write;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, ascii::FONT_9X15};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Alignment, Baseline, Text, TextStyleBuilder};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingBackend, DrawingErrorKind,
};

const FONT: &MonoFont = &FONT_9X15;

type Drawn<T = ()> = Result<T, DrawingErrorKind<Infallible>>;

pub struct Pixels {
    width: u32,
    height: u32,
    colours: Vec<[u8; 3]>,
}

impl Pixels {
    pub fn new((width, height): (u32, u32)) -> Self {
        Self { width, height, colours: vec![[0; 3]; (width * height) as usize] }
    }

    pub fn write_png(&self, out: impl Write) -> anyhow::Result<()> {
        let mut encoder = png::Encoder::new(out, self.width, self.height);
        encoder.set_color(png::ColorType::Rgb);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(self.colours.as_flattened())?;
        Ok(writer.finish()?)
    }

    fn blend(&mut self, (x, y): BackendCoord, (red, green, blue): (u8, u8, u8), alpha: f64) {
        if (0..self.width as i32).contains(&x) && (0..self.height as i32).contains(&y) {
            let pixel = &mut self.colours[(y * self.width as i32 + x) as usize];
            for (old, new) in pixel.iter_mut().zip([red, green, blue]) {
                *old = (f64::from(*old) * (1.0 - alpha) + f64::from(new) * alpha).round() as u8;
            }
        }
    }

    /// Paints everything within `radius` of a path, fading over the last pixel.
    fn stroke(&mut self, path: &[BackendCoord], radius: f64, colour: BackendColor) {
        let around =
            |a: i32, b: i32| a.min(b) - radius.ceil() as i32..=a.max(b) + radius.ceil() as i32;
        // Each pixel is painted once, or the joints would be darker than the rest.
        let mut covers = BTreeMap::new();
        for (&from, &to) in path.iter().zip(path.iter().skip(1)) {
            let (dx, dy) = (f64::from(to.0 - from.0), f64::from(to.1 - from.1));
            for y in around(from.1, to.1) {
                for x in around(from.0, to.0) {
                    let (px, py) = (f64::from(x - from.0), f64::from(y - from.1));
                    let along =
                        ((px * dx + py * dy) / (dx * dx + dy * dy).max(1.0)).clamp(0.0, 1.0);
                    let cover = radius + 0.5 - (px - along * dx).hypot(py - along * dy);
                    if cover > 0.0 {
                        let most = covers.entry((x, y)).or_insert(0.0);
                        *most = cover.clamp(*most, 1.0);
                    }
                }
            }
        }
        for (at, cover) in covers {
            self.blend(at, colour.rgb, cover * colour.alpha);
        }
    }
}

impl DrawingBackend for &mut Pixels {
    type ErrorType = Infallible;

    fn get_size(&self) -> (u32, u32) {
        (self.width, self.height)
    }

    fn ensure_prepared(&mut self) -> Drawn {
        Ok(())
    }

    fn present(&mut self) -> Drawn {
        Ok(())
    }

    fn draw_pixel(&mut self, at: BackendCoord, colour: BackendColor) -> Drawn {
        self.blend(at, colour.rgb, colour.alpha);
        Ok(())
    }

    fn draw_path<S, I>(&mut self, path: I, style: &S) -> Drawn
    where
        S: BackendStyle,
        I: IntoIterator<Item = BackendCoord>,
    {
        let points: Vec<_> = path.into_iter().collect();
        self.stroke(&points, f64::from(style.stroke_width()) / 2.0, style.color());
        Ok(())
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        at: BackendCoord,
        radius: u32,
        style: &S,
        _filled: bool,
    ) -> Drawn {
        self.stroke(&[at, at], radius.into(), style.color());
        Ok(())
    }

    fn draw_text<S: BackendTextStyle>(&mut self, text: &str, style: &S, at: BackendCoord) -> Drawn {
        let alignment = match style.anchor().h_pos {
            HPos::Left => Alignment::Left,
            HPos::Center => Alignment::Center,
            HPos::Right => Alignment::Right,
        };
        let baseline = match style.anchor().v_pos {
            VPos::Top => Baseline::Top,
            VPos::Center => Baseline::Middle,
            VPos::Bottom => Baseline::Bottom,
        };
        let (red, green, blue) = style.color().rgb;
        let font = MonoTextStyle::new(FONT, Rgb888::new(red, green, blue));
        let placing = TextStyleBuilder::new().alignment(alignment).baseline(baseline).build();
        let Ok(_) = Text::with_text_style(text, at.into(), font, placing).draw(*self);
        Ok(())
    }

    fn estimate_text_size<S: BackendTextStyle>(&self, text: &str, _: &S) -> Drawn<(u32, u32)> {
        Ok((text.len() as u32 * FONT.character_size.width, FONT.character_size.height))
    }
}

impl DrawTarget for Pixels {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, colour) in pixels {
            self.blend(at.into(), (colour.r(), colour.g(), colour.b()), 1.0);
        }
        Ok(())
    }
}

impl OriginDimensions for Pixels {
    fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}
