//! One parser for each kind of value. Every number in them is an expression.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use lifejump::expression::evaluate;
use lifejump::{BigInt, BigUint, Point, Rect, RuleSpec};
use num_traits::{ToPrimitive, Zero};

/// A width and a height, both at least 1.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Size {
    pub width: BigUint,
    pub height: BigUint,
}

/// `N`: zero or more.
pub fn number(text: &str) -> Result<BigUint, String> {
    integer(text)?.try_into().map_err(|_| "the number cannot be negative".into())
}

/// `N`: one or more.
pub fn positive(text: &str) -> Result<BigUint, String> {
    let value = integer(text)?.try_into().ok().filter(|value: &BigUint| !value.is_zero());
    value.ok_or_else(|| "the number must be at least 1".into())
}

/// `N`: a count of frames or columns.
pub fn count(text: &str) -> Result<u32, String> {
    positive(text)?.to_u32().ok_or_else(|| format!("the most is {}", u32::MAX))
}

/// `K`: the state of a cell.
pub fn state(text: &str) -> Result<u8, String> {
    text.trim().parse().map_err(|_| "a state is a whole number from 0 to 255".into())
}

/// A rule string is checked now. Anything that may be a file's name waits for the pattern.
pub fn rule(text: &str) -> Result<String, String> {
    let is_string = text.trim().is_empty() || (text.contains('/') && !text.contains('.'));
    match is_string.then(|| RuleSpec::check(text)) {
        Some(Err(error)) => Err(error.to_string()),
        _ => Ok(text.into()),
    }
}

/// A folder that exists.
pub fn folder(text: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(text))
        .filter(|path| path.is_dir())
        .ok_or_else(|| "there is no such folder".into())
}

/// A number of threads.
pub fn threads(text: &str) -> Result<NonZeroUsize, String> {
    text.parse().map_err(|_| "expected a whole number, 1 or more".into())
}

/// `X,Y`.
pub fn point(text: &str) -> Result<Point, String> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y] => Ok(Point::new(integer(x)?, integer(y)?)),
        _ => Err("expected X,Y, such as 3,-4".into()),
    }
}

/// `X,Y,W,H`: the top-left cell and the size.
pub fn rect(text: &str) -> Result<Rect, String> {
    match text.split(',').collect::<Vec<_>>()[..] {
        [x, y, w, h] => Ok(Rect::new(integer(x)?, integer(y)?, number(w)?, number(h)?)),
        _ => Err("expected X,Y,W,H (the top-left cell and the size), such as -5,-5,10,10".into()),
    }
}

/// `WxH`, or `N` for a square.
pub fn size(text: &str) -> Result<Size, String> {
    let (width, height) = text.split_once(['x', 'X', '×']).unwrap_or((text, text));
    let side = |side| positive(side).map_err(|why| format!("expected WxH, such as 100x37: {why}"));
    Ok(Size { width: side(width)?, height: side(height)? })
}

/// `WxH` in pixels or characters.
pub fn dimensions(text: &str) -> Result<(u32, u32), String> {
    let Size { width, height } = size(text)?;
    let side = |side: BigUint| side.to_u32().filter(|&side| side <= 1 << 20);
    side(width).zip(side(height)).ok_or_else(|| "that is far too large for a picture".into())
}

/// `N` or `N:1` pixels to a cell, or `1:N` for cells to a pixel.
pub fn scale(text: &str) -> Result<(u32, BigUint), String> {
    let (pixels, cells) = text.split_once(':').unwrap_or((text, "1"));
    match (count(pixels)?, positive(cells)?) {
        (2.., cells) if cells.bits() > 1 => Err("expected N:1 or 1:N, such as 8:1".into()),
        scale => Ok(scale),
    }
}

/// `30s`, `0.5s`, `2h 30m`, or a bare number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    if text.split(|character: char| !character.is_alphabetic()).any(|unit| unit == "M") {
        let [minutes, months] = ["m", "months"].map(|unit| text.replace('M', unit));
        return Err(format!("M could be minutes or months; write {minutes} or {months}"));
    }
    let duration = match text.parse() {
        Ok(seconds) => Duration::try_from_secs_f64(seconds).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    duration.ok_or_else(|| "expected a duration such as 500ms, 30s, 5m or 2h".into())
}

/// `200M` (powers of 1000) or `8GiB` (powers of 1024), in bytes.
pub fn memory(text: &str) -> Result<u64, String> {
    let size = text.parse::<bytesize::ByteSize>();
    size.map(|size| size.0).map_err(|_| "expected a size such as 200M or 8GiB".into())
}

fn integer(text: &str) -> Result<BigInt, String> {
    evaluate(text).map_err(|error| error.to_string())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn coordinates_are_signed_expressions_and_sizes_are_not_negative() {
        assert_eq!(point("-2^64, 3"), Ok(Point::new(-(1i128 << 64), 3)));
        assert_eq!(rect("-1,-2,1e3,0"), Ok(Rect::new(-1, -2, 1000, 0)));
        assert_eq!(size("2^4x3"), Ok(Size { width: 16u8.into(), height: 3u8.into() }));
        assert_eq!(size("7"), size("7x7"));
        assert!(point("1,000,2").is_err() && rect("0,0,-1,1").is_err() && number("-5").is_err());
        assert!(size("0x5").is_err() && size("5x").is_err() && size("1x2x3").is_err());
    }

    #[test]
    fn durations_and_memory_take_units() {
        assert_eq!(duration("0.5s"), Ok(Duration::from_millis(500)));
        assert_eq!(duration("90"), duration("1m 30s"));
        assert!(["-1", "nan", "inf", "soon", ""].iter().all(|text| duration(text).is_err()));
        assert_eq!((memory("200M"), memory("8GiB")), (Ok(200_000_000), Ok(8 << 30)));
        assert!(memory("-1G").is_err() && memory("lots").is_err());
    }
}
