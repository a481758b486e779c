//! Text for people: numbers short enough to read, and words that cannot drive the terminal.
//!
//! Everything is printed through [`print`] and [`note`], because `println!` panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

pub use lifejump::format::escape_control as printable;
use lifejump::{BigUint, Rect, Remedy};

use crate::streams::{self, Stream};

/// Numbers with more digits than this are shortened. 2^64 has 20.
const FULL_DIGITS: usize = 21;

/// Writes a line of the result to standard output.
pub fn print(line: impl Display) -> anyhow::Result<()> {
    streams::output(|out| Ok(writeln!(out, "{line}")?))
}

/// Writes a result to standard output as one line of JSON.
pub fn print_json(result: impl serde::Serialize) -> anyhow::Result<()> {
    print(json(result)?)
}

/// JSON itself escapes only the first 32 of the characters that can steer a terminal.
pub fn json(result: impl serde::Serialize) -> anyhow::Result<String> {
    let text = serde_json::to_string(&result)?;
    let spelled = |character: char| match String::from(character) {
        plain if printable(&plain) == plain => plain,
        _ => format!("\\u{:04x}", u32::from(character)),
    };
    Ok(if text.bytes().all(|byte| byte < 0x7f) {
        text
    } else {
        text.chars().map(spelled).collect()
    })
}

/// A message of the library's, naming the command line's options in place of its own.
pub fn with_options(message: impl Display) -> String {
    Remedy::reword(&message.to_string(), |remedy| match remedy {
        Remedy::Lenient => "--lenient",
        Remedy::First => "--first",
        Remedy::Each => "--each",
        Remedy::Marks => "--marks",
        Remedy::NoMarks => "--no-marks",
        Remedy::CellsOnly => "--cells-only",
        Remedy::Wrap => "--wrap",
        Remedy::Paste => "--paste",
        Remedy::Rule => "--rule",
        Remedy::RuleFolder => "--rules or LIFEJUMP_RULES",
    })
}

/// Writes `lifejump: MESSAGE` to standard error, with control characters but newlines escaped.
pub fn note(message: impl Display) {
    let lines: Vec<String> = with_options(message).lines().map(printable).collect();
    // With standard error closed there is nobody to tell.
    let _ = Stream(io::stderr().lock())
        .write_all(format!("lifejump: {}\n", lines.join("\n")).as_bytes());
}

/// `846,909` in full, or `1.67e99 (100 digits)` for a number too long to read.
pub fn shorten(number: &BigUint) -> String {
    let digits = number.to_string();
    if digits.len() <= FULL_DIGITS {
        return grouped(&digits);
    }
    format!("{} ({} digits)", scientific(&digits), grouped(&digits.len().to_string()))
}

/// `-240` or `-1.67e99`: for coordinates and sizes, where commas and brackets would confuse.
pub fn brief(integer: &impl Display) -> String {
    let text = integer.to_string();
    let (sign, digits) = text.split_at(usize::from(text.starts_with('-')));
    if digits.len() <= FULL_DIGITS { text } else { format!("{sign}{}", scientific(digits)) }
}

/// `501 x 525 at (-240,-258)`.
pub fn place(rect: &Rect) -> String {
    let Rect { x, y, width, height, .. } = rect;
    format!("{} x {} at ({},{})", brief(width), brief(height), brief(x), brief(y))
}

/// `12.5 MiB`.
pub fn bytes(count: u64) -> String {
    bytesize::ByteSize(count).display().iec().to_string()
}

fn grouped(digits: &str) -> String {
    let groups = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy);
    groups.collect::<Vec<_>>().join(",")
}

/// Rounds a number of at least four digits to three.
fn scientific(digits: &str) -> String {
    let leading = digits.bytes().take(4).fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
    let (rounded, exponent) = match (leading + 5) / 10 {
        1000 => (100, digits.len()),
        rounded => (rounded, digits.len() - 1),
    };
    format!("{}.{:02}e{exponent}", rounded / 100, rounded % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_numbers_are_rounded_and_short_ones_grouped() {
        let googol = BigUint::from(10u8).pow(100);
        assert_eq!(shorten(&0u8.into()), "0");
        assert_eq!(shorten(&846_909u32.into()), "846,909");
        assert_eq!(shorten(&(&googol / 6u8)), "1.67e99 (100 digits)");
        assert_eq!(shorten(&(&googol - 1u8)), "1.00e100 (100 digits)");
        assert_eq!(brief(&-240), "-240");
        assert_eq!(brief(&-lifejump::BigInt::from(googol)), "-1.00e100");
    }

    #[test]
    fn escape_codes_become_visible_text() {
        assert_eq!(printable("é\x1b[2J\n\u{202e}"), r"é\u{1b}[2J\u{a}\u{202e}");
    }
}
