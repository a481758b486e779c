//! Paths: opening inputs, and saving results so that neither they nor an older file can be lost.

mod atomic;
mod output;

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
pub use atomic::{check_writable, discard_unfinished, write_atomically};
use lifejump::format::{self, Document, ReadError, ReadOptions};
pub use output::Output;

use crate::text::printable;

/// Reads the pattern file at `path`, or standard input for `-`. An error names the file.
pub fn read(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Document> {
    let path = path.as_ref();
    let (name, document) = if is_standard_stream(path) {
        ("standard input".into(), format::read(io::stdin().lock(), options))
    } else {
        let file = File::open(path).map_err(ReadError::from);
        (name_of(path), file.and_then(|file| format::read(file, options)))
    };
    // The exit status depends on the innermost error's type, which a transparent wrapper hides.
    let unwrapped = document.map_err(|error| match error {
        ReadError::Pattern(error) => anyhow::Error::from(error),
        error => error.into(),
    });
    unwrapped.context(name)
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The path as it is safe to show.
fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy()).to_string()
}
