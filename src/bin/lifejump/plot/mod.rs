//! Population against generation, as an SVG or PNG chart.
//!
//! plotters lays out the chart. It sees only small floats, which [`axis`] makes from numbers of
//! any size. The one font is bundled, so none is needed from the system.

mod axis;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use lifejump::render::ImageFormat;
use lifejump::{BigUint, Limits};
use plotters::prelude::*;
use plotters::style::register_font;

use crate::files;
use axis::ChartAxis;

const SIZE: (u32, u32) = (960, 540);
const PIXEL_BYTES: usize = 3 * (SIZE.0 * SIZE.1) as usize;
/// The family that an SVG names. A PNG gets the bundled font for it.
const FONT: &str = "sans-serif";
const LINE: RGBColor = RGBColor(0x1f, 0x66, 0xc1);
const TEXT: RGBColor = RGBColor(0x3d, 0x47, 0x54);
const MESH: RGBColor = RGBColor(0xe4, 0xe8, 0xed);

/// For the font, the points, and the file before it is written.
const WORKING_BYTES: usize = 3 << 19;

/// Up to this many rows, each is marked with a dot.
const MARKED_ROWS: usize = 70;

/// A chart's file, known to be writable.
pub struct Plot {
    path: PathBuf,
    format: ImageFormat,
}

impl Plot {
    /// Checks the path before any work is done.
    pub fn check(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_string_lossy();
        let Some(format @ (ImageFormat::Png | ImageFormat::Svg)) =
            ImageFormat::from_extension(&extension)
        else {
            bail!("{}: the name of a plot must end in .svg or .png", path.display());
        };
        files::check_writable(path)?;
        Ok(Self { path: path.into(), format })
    }

    /// The first name such as `NAME.2.svg` that is free, for the plot of a series that is resumed.
    pub fn name_of_the_next(&self) -> String {
        let extension = self.path.extension().unwrap_or_default().to_string_lossy();
        let stem = self.path.with_extension("");
        let is_numbered =
            stem.extension().is_some_and(|it| it.to_string_lossy().parse::<u32>().is_ok());
        let stem = if is_numbered { stem.with_extension("") } else { stem };
        let mut names = (2..).map(|number: u64| format!("{}.{number}.{extension}", stem.display()));
        names.find(|name| !Path::new(name).exists()).unwrap_or_default()
    }

    /// The memory that drawing takes.
    pub fn bytes(&self) -> usize {
        WORKING_BYTES + if self.format == ImageFormat::Png { PIXEL_BYTES } else { 0 }
    }

    /// Draws `rows` of generation and population, in order of generation.
    pub fn save(
        &self,
        rows: &[(BigUint, BigUint)],
        logarithmic: bool,
        limits: &Limits,
    ) -> Result<()> {
        files::write_atomically(&self.path, |out| {
            let _memory = limits.reserve(self.bytes())?;
            let font = epaint_default_fonts::HACK_REGULAR;
            ensure!(register_font(FONT, FontStyle::Normal, font).is_ok(), "the font is damaged");
            if self.format == ImageFormat::Svg {
                let mut svg = String::new();
                draw(SVGBackend::with_string(&mut svg, SIZE), rows, logarithmic)?;
                Ok(out.write_all(svg.as_bytes())?)
            } else {
                let mut pixels = vec![0; PIXEL_BYTES];
                draw(BitMapBackend::with_buffer(&mut pixels, SIZE), rows, logarithmic)?;
                let mut encoder = png::Encoder::new(out, SIZE.0, SIZE.1);
                encoder.set_color(png::ColorType::Rgb);
                let mut writer = encoder.write_header()?;
                writer.write_image_data(&pixels)?;
                Ok(writer.finish()?)
            }
        })
    }
}

fn draw<B>(backend: B, rows: &[(BigUint, BigUint)], logarithmic: bool) -> Result<()>
where
    B: DrawingBackend<ErrorType: 'static>,
{
    let (generations, populations) = (rows.iter().map(|row| &row.0), rows.iter().map(|row| &row.1));
    let (x, y) = if logarithmic {
        (ChartAxis::logarithmic(generations), ChartAxis::logarithmic(populations))
    } else {
        (ChartAxis::linear(generations), ChartAxis::linear(populations.chain([&BigUint::ZERO])))
    };
    let points = thinned(rows.iter().map(|row| (x.position(&row.0), y.position(&row.1))));

    let font = || (FONT, 17).into_font().color(&TEXT);
    let page = backend.into_drawing_area();
    page.fill(&WHITE)?;
    page.draw_text(&format!("population{}", y.remark), &font(), (16, 14))?;
    let title = format!("generation{}", x.remark);
    let mut chart = ChartBuilder::on(&page)
        .margin_top(50)
        .margin_right(56)
        .margin_bottom(10)
        .x_label_area_size(52)
        .y_label_area_size((y.longest_label() as u32 * 9 + 30).max(64))
        .build_cartesian_2d(x, y)?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(MESH)
        .axis_style(TEXT)
        .label_style(font())
        .x_desc(title)
        .draw()?;
    chart.draw_series(LineSeries::new(points.iter().copied(), LINE.stroke_width(2)))?;
    if rows.len() <= MARKED_ROWS {
        chart.draw_series(points.iter().map(|&point| Circle::new(point, 3, LINE.filled())))?;
    }
    Ok(page.present()?)
}

/// Only the lowest and highest point of each column of pixels: the same picture, in a small file.
fn thinned(points: impl Iterator<Item = (f64, f64)>) -> Vec<(f64, f64)> {
    let column = |point: &(f64, f64)| (point.0 * f64::from(SIZE.0)) as u32;
    let points: Vec<_> = points.collect();
    let mut kept = Vec::new();
    for group in points.chunk_by(|a, b| column(a) == column(b)) {
        let by_height = |&a: &usize, &b: &usize| group[a].1.total_cmp(&group[b].1);
        let (lowest, highest) =
            ((0..group.len()).min_by(by_height), (0..group.len()).max_by(by_height));
        let extremes = (0..group.len()).filter(|&index| [lowest, highest].contains(&Some(index)));
        kept.extend(extremes.map(|index| group[index]));
    }
    kept
}
