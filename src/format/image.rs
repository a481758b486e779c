//! Images with one pixel a cell, dark for alive: PNG, and PBM as text (P1) or bits (P4).

use std::io::{Cursor, Read};

use png::{Decoder, DecodingError, Limits, Transformations};

use super::builder::DocumentBuilder;
use super::error::{ReadError, Result};
use super::kind::Format;
use super::text::{CHUNK, MAX_TEXT, split_while};
use crate::pattern::Tree;
use crate::pattern::builder::TreeBuilder;
use crate::{Error, Point};

const MAX_SIDE: u64 = 1 << 24;
const MAX_PIXELS: u64 = 1 << 30;

pub(super) fn read(
    input: &mut dyn Read,
    document: &mut DocumentBuilder,
    format: Format,
) -> Result<Tree> {
    let (mut file, mut memory) = (Vec::new(), document.store.budget().charge(0));
    while file.len() <= MAX_TEXT {
        memory.grow(&mut file, CHUNK)?;
        if input.take(CHUNK as u64).read_to_end(&mut file).map_err(ReadError::from_input)? < CHUNK {
            let read = if format == Format::Png { read_png } else { read_pbm };
            return read(&file, document);
        }
    }
    Err(Error::too_large("the image file", "1 GiB").into())
}

fn read_png(file: &[u8], document: &mut DocumentBuilder) -> Result<Tree> {
    let damaged = |error| match error {
        DecodingError::IoError(_) => ReadError::invalid("truncated PNG image: it ends early"),
        error => ReadError::invalid(format!("damaged PNG image: {error}")),
    };
    let mut decoder =
        Decoder::new_with_limits(Cursor::new(file), Limits { bytes: 16 * MAX_SIDE as usize });
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = decoder.read_header_info().map_err(damaged)?.size();
    check_size(width.into(), height.into())?;
    let mut reader = decoder.read_info().map_err(damaged)?;
    let channels = reader.output_color_type().0.samples();
    let row_bytes = channels * width as usize;

    // An interlaced image has no row complete until its last pass.
    let rows_at_once = if reader.info().interlaced { height as usize } else { 1 };
    // The decoder holds a few rows of its own, at up to 16 bits a sample.
    let _memory = document.store.budget().reserve((rows_at_once + 12).saturating_mul(row_bytes))?;
    let mut pixels = vec![0; rows_at_once * row_bytes];
    let (mut builder, mut shades) = (TreeBuilder::new(&document.store), [false; 256]);
    // Whether there are opaque pixels, and transparent ones.
    let mut opacities = [false; 2];
    for _ in (0..height).step_by(rows_at_once) {
        match reader.info().interlaced {
            true => _ = reader.next_frame(&mut pixels).map_err(damaged)?,
            false => _ = reader.read_row(&mut pixels).map_err(damaged)?,
        }
        for row in pixels.chunks_exact(row_bytes) {
            for (x, pixel) in row.chunks_exact(channels).enumerate() {
                let darkness = darkness(pixel);
                shades[darkness as usize] = true;
                opacities[usize::from(channels.is_multiple_of(2) && pixel[channels - 1] < 128)] =
                    true;
                if darkness >= 128 {
                    builder.paint_cell(&document.store, x)?;
                }
            }
            builder.move_down(&mut document.store, 1)?;
            builder.check_limits(&document.store)?;
        }
    }
    reader.finish().map_err(damaged)?;
    let is_light_on_clear = opacities == [true; 2] && !shades[128..].contains(&true);
    if is_light_on_clear
        || !is_two_tone(&Vec::from_iter((0..256).filter(|&darkness| shades[darkness])))
    {
        let cause = "the image is not dark on light, so it is not clear which pixels are alive";
        document.doubt(None, cause, "takes those that are darker than half")?;
    }
    Ok(builder.finish(&mut document.store, Point::default())?)
}

/// Whether these degrees of darkness, in order, are plainly those of dead cells and live ones.
fn is_two_tone(shades: &[usize]) -> bool {
    /// Compression blurs black and white by about this much.
    const NOISE: usize = 24;
    let (light, dark) = shades.split_at(shades.partition_point(|&darkness| darkness < 128));
    let spread = |shades: &[usize]| shades.last().map_or(0, |last| last - shades[0]);
    match (light.last(), dark.first()) {
        (Some(dead), Some(alive)) => alive - dead >= 64 && spread(light).max(spread(dark)) <= NOISE,
        _ => matches!(shades, [..64 | 192..]),
    }
}

/// How dark a pixel looks on white paper, from 0 to 255.
fn darkness(pixel: &[u8]) -> u32 {
    let (colour, opacity) = match pixel {
        [colour @ .., opacity] if pixel.len().is_multiple_of(2) => (colour, u32::from(*opacity)),
        colour => (colour, 255),
    };
    let brightness = match *colour {
        [red, green, blue] => (3 * u32::from(red) + 6 * u32::from(green) + u32::from(blue)) / 10,
        _ => colour[0].into(),
    };
    (255 - brightness) * opacity / 255
}

fn read_pbm(file: &[u8], document: &mut DocumentBuilder) -> Result<Tree> {
    let sized = size(&file[2..]).and_then(|(width, rest)| Some((width, size(rest)?)));
    let Some((width, (height, rest))) = sized.filter(|&(width, (height, _))| width.min(height) > 0)
    else {
        return Err(ReadError::invalid("damaged PBM image: expected its width and height"));
    };
    check_size(width, height)?;
    let (width, is_text) = (width as usize, file[1] == b'1');
    // Exactly one byte of white space precedes the bits, which may look like more of it.
    let mut rest = if is_text { rest } else { rest.get(1..).unwrap_or_default() };
    let mut builder = TreeBuilder::new(&document.store);
    for y in 0..height {
        let truncated =
            || ReadError::invalid(format!("truncated PBM image: it has {y} of {height} rows"));
        if !is_text && rest.len() < width.div_ceil(8) {
            return Err(truncated());
        }
        for x in 0..width {
            let bit = if is_text {
                let (digit, later) = skip_blanks(rest).split_first().ok_or_else(truncated)?;
                rest = later;
                digit.wrapping_sub(b'0')
            } else {
                rest[x / 8] >> (7 - x % 8) & 1
            };
            match bit {
                0 => {}
                1 => builder.paint_cell(&document.store, x)?,
                _ => {
                    let cause = format!("damaged PBM image: pixel ({x},{y}) is not 0 or 1");
                    return Err(ReadError::invalid(cause));
                }
            }
        }
        rest = &rest[if is_text { 0 } else { width.div_ceil(8) }..];
        builder.move_down(&mut document.store, 1)?;
    }
    if !skip_blanks(rest).is_empty() {
        let cause = format!("the PBM image has more than its {width}x{height} pixels");
        return Err(ReadError::invalid(cause));
    }
    Ok(builder.finish(&mut document.store, Point::default())?)
}

/// The next number in a PBM header, and what follows it.
fn size(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = split_while(skip_blanks(text), |byte| byte.is_ascii_digit());
    Some((str::from_utf8(digits).ok()?.parse().ok()?, rest))
}

/// Skips white space and comments.
fn skip_blanks(mut text: &[u8]) -> &[u8] {
    loop {
        text = text.trim_ascii_start();
        if !text.starts_with(b"#") {
            return text;
        }
        text = split_while(text, |byte| !b"\r\n".contains(&byte)).1;
    }
}

fn check_size(width: u64, height: u64) -> Result<()> {
    if width.max(height) > MAX_SIDE || width * height > MAX_PIXELS {
        let what = format!("an image of {width}x{height} pixels");
        return Err(Error::too_large(what, "2^30 pixels, and 2^24 a side").into());
    }
    Ok(())
}
