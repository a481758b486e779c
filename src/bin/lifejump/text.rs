//! Text for people: numbers short enough to read, and words that cannot drive the terminal.
//!
//! Everything is printed through [`print`] and [`note`], because `println!` panics on a closed pipe.

use std::fmt::Display;
use std::io::{self, Write};

pub use lifejump::expression::{brief, shorten};
pub use lifejump::format::escape_control as printable;
use lifejump::{Rect, Remedy};

use crate::streams::{self, Stream};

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

/// `501 x 525 at (-240,-258)`.
pub fn place(rect: &Rect) -> String {
    let Rect { x, y, width, height, .. } = rect;
    format!("{} x {} at ({},{})", brief(width), brief(height), brief(x), brief(y))
}

/// `12.5 MiB`.
pub fn bytes(count: u64) -> String {
    bytesize::ByteSize(count).display().iec().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_become_visible_text() {
        assert_eq!(printable("é\x1b[2J\n\u{202e}"), r"é\u{1b}[2J\u{a}\u{202e}");
    }
}
