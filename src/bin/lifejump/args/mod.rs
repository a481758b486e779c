//! Words on the command line become typed values here, so that no command parses text.
//!
//! The functions are clap value parsers: `#[arg(value_parser = args::number)]`. Options whose
//! value may start with `-` ([`point`], [`rect`]) also need `allow_hyphen_values = true`.

pub mod choices;
mod evolve;
mod in_order;
mod operations;
mod values;

use std::ffi::OsString;

pub use evolve::Evolve;
pub use in_order::InOrder;
pub use operations::{Forms, OPERATIONS, Operation, Placement};
pub use values::{Size, count, dimensions, duration, number, point, positive, rect, scale, state};

/// The help text of every command's `PATTERN`.
pub const PATTERN_HELP: &str = "A file, FILE.zip:MEMBER, - for standard input, a built-in name (see `lifejump \
    patterns`), soup:WxH[:SEED[:DENSITY]], hashsoup:SYMMETRY:SEED, an apgcode, or RLE text such as 'bo$2bo$3o!'";

/// The help text of `--envelope`.
pub const ENVELOPE_HELP: &str =
    "Take as the result every cell that lived in any generation of the run";

/// This process's arguments, as clap must see them.
///
/// The `X,Y` of `cell` may start with `-`. Told to allow that, clap would also take `-g4` or a
/// misspelt option for the cell. So the sign is hidden behind a space, which numbers ignore.
pub fn words() -> Vec<OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    if words.get(1).is_some_and(|command| command == "cell") {
        for word in words.iter_mut().take_while(|word| *word != "--") {
            if let Some(point) = word.to_str().filter(|text| is_negative_point(text)) {
                *word = format!(" {point}").into();
            }
        }
    }
    words
}

fn is_negative_point(word: &str) -> bool {
    let is_point = |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit() || c == '(');
    word.contains(',') && word.strip_prefix('-').is_some_and(is_point)
}
