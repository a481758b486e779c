//! The surface made of shapes. Cells become one path, with a rectangle for each run of live cells.
//! A zoomed-out frame has no shapes worth keeping, so it goes in as an embedded PNG.

use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};

use super::canvas::{Canvas, Surface};
use super::layout::{Area, CHARACTER};
use super::theme::{self, Ink};
use super::{Raster, Theme};

pub(super) struct Svg<W> {
    out: W,
    theme: Theme,
    palette: Box<[[u8; 3]; 256]>,
}

impl<W: Write> Svg<W> {
    pub(super) fn begin(mut out: W, width: u32, height: u32, theme: Theme) -> io::Result<Self> {
        writeln!(
            out,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" xmlns:xlink=\"http://www.w3.org/1999/xlink\" \
             width=\"{width}\" height=\"{height}\" viewBox=\"0 0 {width} {height}\" \
             shape-rendering=\"crispEdges\">"
        )?;
        Ok(Self { out, theme, palette: Box::new(theme.palette()) })
    }

    pub(super) fn end(mut self) -> io::Result<W> {
        writeln!(self.out, "</svg>")?;
        Ok(self.out)
    }

    fn colour(&self, ink: Ink) -> String {
        let [red, green, blue] = self.palette[usize::from(ink)];
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    fn embed(&mut self, Area { x, y, width, height }: Area, raster: &Raster) -> io::Result<()> {
        let (mut canvas, mut png) = (Canvas::new(width, height), Vec::new());
        canvas.dots(Area { x: 0, y: 0, width, height }, 1, raster)?;
        canvas.write_png(&mut png, self.theme)?;
        writeln!(
            self.out,
            "<image x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{height}\" \
             style=\"image-rendering:pixelated\" xlink:href=\"data:image/png;base64,{}\"/>",
            BASE64_STANDARD.encode(png)
        )
    }
}

impl<W: Write> Surface for Svg<W> {
    fn fill(&mut self, areas: impl IntoIterator<Item = Area>, ink: Ink) -> io::Result<()> {
        write!(self.out, "<path fill=\"{}\" d=\"", self.colour(ink))?;
        for (Area { x, y, width, height }, count) in areas.into_iter().zip(1u64..) {
            let gap = if count % 8 == 0 { "\n" } else { "" };
            write!(self.out, "M{x} {y}h{width}v{height}h-{width}z{gap}")?;
        }
        writeln!(self.out, "\"/>")
    }

    fn dots(&mut self, area: Area, zoom: u32, raster: &Raster) -> io::Result<()> {
        if raster.is_zoomed_out() {
            return self.embed(area, raster);
        }
        let runs = (0..raster.rows()).flat_map(|row| {
            let mut end = area.x;
            raster.row(row).chunk_by(|a, b| a == b).filter_map(move |run| {
                let (x, width) = (end, run.len() as u32 * zoom);
                end += width;
                (run[0] > 0).then_some(Area { x, y: area.y + row * zoom, width, height: zoom })
            })
        });
        self.fill(runs, theme::LIVE)
    }

    fn label(&mut self, text: &str, middle: u32, top: u32) -> io::Result<()> {
        let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
        writeln!(
            self.out,
            "<text x=\"{middle}\" y=\"{}\" fill=\"{}\" font-family=\"monospace\" font-size=\"14\" \
             text-anchor=\"middle\">{text}</text>",
            top + CHARACTER.1 - 3,
            self.colour(theme::LABEL),
        )
    }
}
