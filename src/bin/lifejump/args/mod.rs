//! Words on the command line become typed values here, so that no command parses text.
//!
//! The functions are clap value parsers: `#[arg(value_parser = args::number)]`. Options whose
//! value may start with `-` ([`point`], [`rect`]) also need `allow_hyphen_values = true`.

pub mod choices;
mod edits;
mod evolve;
mod expression;
mod invocation;
mod values;
mod words;

pub use edits::Edit;
pub use evolve::Evolve;
pub use invocation::Invocation;
pub use values::{Size, count, dimensions, duration, memory, number, point, positive, rect, size};
pub use words::words;

/// The help text of every command's `PATTERN`.
pub const PATTERN_HELP: &str = "A file, - for standard input, a built-in name (see `lifejump \
    patterns`), soup:WxH[:SEED[:DENSITY]], an apgcode, or RLE text such as 'bo$2bo$3o!'";
