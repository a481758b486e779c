//! Paths: opening inputs, and saving results so that neither they nor an older file can be lost.

mod atomic;
mod output;

use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
pub use atomic::{check_writable, discard_unfinished, write_atomically};
use lifejump::format::{self, Document, ReadError, ReadOptions, WriteError};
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
    document.context(name)
}

/// Whether the reader of our output has gone, as `head` does once it has enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        let error = match cause.downcast_ref() {
            Some(WriteError::Io(error)) => Some(error),
            _ => cause.downcast_ref::<io::Error>(),
        };
        error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    })
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// The path as it is safe to show.
pub fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy())
}
