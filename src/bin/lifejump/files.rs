//! The library's files as the command line has them: `-` is a standard stream, errors point to
//! options, and a process that must quit at once leaves no temporary file behind.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use lifejump::editor::Editor;
use lifejump::format::{self, Document, Format, ReadOptions};
use lifejump::fs::{self, Destination, LoadError, Output, SaveError, TempFiles};

use crate::args::Evolve;
use crate::exit;
use crate::text::{note, printable};

/// One list for the process, as any thread may have to end it.
static TEMP_FILES: LazyLock<TempFiles> = LazyLock::new(TempFiles::default);

/// Reads whatever `PATTERN` names.
pub fn open(pattern: &OsStr, options: &ReadOptions) -> Result<Document> {
    if pattern == "-" {
        return format::read(io::stdin().lock(), &options.clone().rule_folder("."))
            .context("standard input");
    }
    let is_name = !pattern.to_string_lossy().contains(['.', '/', '\\']);
    fs::open(pattern, options).map_err(|error| match error {
        LoadError::NotFound { suggestion: None, .. } if is_name => {
            anyhow!("{error}, and `lifejump patterns` lists them all")
        }
        _ => error.into(),
    })
}

pub fn destination(path: &Path) -> Destination {
    let destination = if path == "-" { Destination::standard_output() } else { path.into() };
    destination.temp_files(TEMP_FILES.clone())
}

/// Where `-o` and `--format` send a pattern, checked before the work.
pub fn output(path: &Path, format: Option<Format>, options: &Evolve) -> Result<Output> {
    let output = Output::new(destination(path), format).map(|it| it.cells_only(options.cells_only));
    output.map_err(|error| match error {
        SaveError::UnknownFormat { .. } => anyhow!("{error}, or give --format"),
        SaveError::ReadOnly { format: Format::Png, .. } => {
            anyhow!("{error} (`render` draws pictures)")
        }
        _ => error.into(),
    })
}

/// Fails if [`write_atomically`] could not write to `path`, and changes nothing there.
pub fn check_writable(path: &Path) -> Result<()> {
    destination(path).check().with_context(|| format!("cannot write {}", name_of(path)))
}

/// Gives the file at `path` all that `fill` writes, or leaves it as it was.
pub fn write_atomically<T>(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    destination(path).write_with(fill).with_context(|| format!("cannot write {}", name_of(path)))
}

/// Keeps the edits of a user who could not be asked, in `COMMAND.rescued.mc`.
pub fn rescue_edits(editor: &mut Editor, command: &str) {
    for path in Output::macrocell(destination(command.as_ref())).rescue_edits(editor) {
        match path {
            Some(path) => note(format_args!("the edited pattern is saved in {}", name_of(&path))),
            None => exit::fail_at_the_end("the edited pattern could not be saved"),
        }
    }
}

/// Removes the half-written files, for a process about to quit. No file is saved after this.
pub fn discard_unfinished() {
    TEMP_FILES.discard();
}

/// The path as it is safe to show.
pub fn name_of(path: &Path) -> String {
    printable(&path.to_string_lossy())
}
