//! Saving a pattern: the path is checked before the work, and a result that cannot be written
//! there is rescued to another file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::atomic::{Destination, directory_of, name_of};
use crate::editor::Editor;
use crate::format::{self, Document, Format, Metadata, WriteError, WriteOptions};
use crate::{Pattern, Universe};

/// Why a pattern was not saved. In each case `path` is `None` for standard output.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum SaveError {
    /// No format was given, and the extension names none.
    #[error("cannot tell the format for {}: end it in one of {}", target(path), extensions())]
    #[non_exhaustive]
    UnknownFormat { path: Option<PathBuf> },

    /// The format is one that is only read.
    #[error("cannot write {}: {format} is only read; choose from {}", target(path), formats())]
    #[non_exhaustive]
    ReadOnly { path: Option<PathBuf>, format: Format },

    /// The path cannot be written, or the format cannot hold the pattern.
    #[error("cannot write {}: {cause}", target(path))]
    #[non_exhaustive]
    Write { path: Option<PathBuf>, cause: WriteError },

    /// As [`Self::Write`], but a rescue was tried; `rescued` is its file, if that worked.
    #[error("cannot write {}: {cause}; {}", target(path), rescue_outcome(rescued))]
    #[non_exhaustive]
    Rescue { path: Option<PathBuf>, cause: WriteError, rescued: Option<PathBuf> },
}

fn target(path: &Option<PathBuf>) -> String {
    path.as_deref().map_or("to standard output".into(), name_of)
}

fn writable(word: fn(&Format) -> String, separator: &str) -> String {
    let words = Format::ALL.iter().filter(|format| format.is_writable()).map(word);
    words.collect::<Vec<_>>().join(separator)
}

fn formats() -> String {
    writable(Format::to_string, ", ")
}

fn extensions() -> String {
    writable(|format| format!(".{}", format.extensions()[0]), " ")
}

fn rescue_outcome(rescued: &Option<PathBuf>) -> String {
    match rescued {
        Some(path) => format!("saved it as macrocell in {} instead", name_of(path)),
        None => "it could not be saved anywhere else either".into(),
    }
}

/// A [`Destination`], and the format to write there. A path that ends in `.gz` is compressed.
///
/// The methods that write give the writer's warnings.
#[derive(Debug, Clone)]
pub struct Output {
    destination: Destination,
    options: WriteOptions,
}

impl Output {
    /// Fails now, rather than after the work, if the destination cannot be written.
    ///
    /// Without a `format`, the extension decides. Failing that, a stream gets RLE.
    pub fn new(
        destination: impl Into<Destination>,
        format: impl Into<Option<Format>>,
    ) -> Result<Self, SaveError> {
        let destination = destination.into();
        let path = destination.path().map(PathBuf::from);
        if let Err(error) = destination.check() {
            return Err(SaveError::Write { path, cause: error.into() });
        }
        let by_extension =
            || Format::from_extension(without_gz(path.as_ref()?).extension()?.to_str()?);
        let by_default = destination.is_stream().then_some(Format::Rle);
        match format.into().or_else(by_extension).or(by_default) {
            Some(format) if format.is_writable() => {
                Ok(Self { destination, options: format.into() })
            }
            Some(format) => Err(SaveError::ReadOnly { path, format }),
            None => Err(SaveError::UnknownFormat { path }),
        }
    }

    /// A macrocell file, which holds any pattern, whatever its extension. Nothing is checked yet.
    pub fn macrocell(destination: impl Into<Destination>) -> Self {
        Self { destination: destination.into(), options: Format::Macrocell.into() }
    }

    /// See [`WriteOptions::cells_only`].
    #[must_use]
    pub fn cells_only(self, cells_only: bool) -> Self {
        Self { options: self.options.cells_only(cells_only), ..self }
    }

    /// Fails if the format would lose the states, the rule or the grid of a pattern with this
    /// `metadata`, so that is known before the work.
    pub fn check(&self, metadata: &Metadata) -> Result<(), SaveError> {
        let path = || self.destination.path().map(PathBuf::from);
        self.options.check(metadata).map_err(|cause| SaveError::Write { path: path(), cause })
    }

    /// See [`Destination::is_stream`].
    pub fn is_stream(&self) -> bool {
        self.destination.is_stream()
    }

    /// Writes the pattern. After a failure, the file is as it was and no other is made.
    pub fn write(&self, pattern: &Pattern, metadata: &Metadata) -> Result<Vec<String>, SaveError> {
        let path = self.destination.path();
        let written = self.destination.write_with(|to| {
            let write = if path.is_some_and(is_gzip) { format::write_gzip } else { format::write };
            write(to, pattern, metadata, self.options)
        });
        written.map_err(|cause| SaveError::Write { path: path.map(PathBuf::from), cause })
    }

    /// Like [`Self::write`], but after a failure it saves the pattern as `NAME.rescued.mc`: beside
    /// the output, else in the working directory, else in the temporary directory. The error says
    /// where. A pipe whose reader has gone needs no rescue.
    pub fn save(&self, pattern: &Pattern, metadata: &Metadata) -> Result<Vec<String>, SaveError> {
        let is_closed_pipe = |cause: &WriteError| match cause {
            WriteError::Io(error) => error.kind() == ErrorKind::BrokenPipe,
            _ => false,
        };
        match self.write(pattern, metadata) {
            Err(SaveError::Write { path, cause }) if !is_closed_pipe(&cause) => {
                let rescued = self.rescue(pattern, metadata);
                Err(SaveError::Rescue { path, cause, rescued })
            }
            outcome => outcome,
        }
    }

    /// Saves the pattern as a failed [`Self::save`] does, and gives the path unless that fails too.
    pub fn rescue(&self, pattern: &Pattern, metadata: &Metadata) -> Option<PathBuf> {
        self.rescue_paths().find(|path| {
            let output = Self::macrocell(self.destination.with_path(path.clone())).cells_only(true);
            output.write(pattern, metadata).is_ok()
        })
    }

    /// [Rescues](Self::rescue) each edit that is in no file yet, and gives its path unless that fails.
    pub fn rescue_edits(&self, editor: &mut Editor) -> Vec<Option<PathBuf>> {
        let rescue = |document: Document| self.rescue(&document.pattern, &document.metadata);
        editor.unsaved_documents().map(|document| document.ok().and_then(rescue)).collect()
    }

    /// [Saves](Self::save) the present generation, first dropping remembered results if their memory is needed.
    pub fn save_universe(&self, universe: &mut Universe) -> Result<Vec<String>, SaveError> {
        universe.make_room();
        self.save(universe.pattern(), &universe.metadata())
    }

    /// Like [`Self::save_universe`], but as [`Self::write`] does, with no rescue.
    pub fn write_universe(&self, universe: &mut Universe) -> Result<Vec<String>, SaveError> {
        universe.make_room();
        self.write(universe.pattern(), &universe.metadata())
    }

    /// The first free name in each directory. The temporary one may be on another disk.
    fn rescue_paths(&self) -> impl Iterator<Item = PathBuf> {
        let file = self.destination.path().filter(|_| !self.destination.is_stream());
        let stem = file.and_then(|file| without_gz(file).file_stem().map(PathBuf::from));
        let stem = stem.unwrap_or_else(|| "lifejump".into());
        let beside =
            file.map(directory_of).filter(|&directory| directory != ".").map(PathBuf::from);
        let directories = beside.into_iter().chain([PathBuf::new(), std::env::temp_dir()]);
        directories.filter_map(move |directory| {
            let numbers = (1..10_000).map(|n| if n == 1 { String::new() } else { format!("-{n}") });
            let name = |number| stem.with_added_extension(format!("rescued{number}.mc"));
            numbers.map(|n| directory.join(name(n))).find(|path| path.symlink_metadata().is_err())
        })
    }
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn without_gz(path: &Path) -> PathBuf {
    if is_gzip(path) { path.with_extension("") } else { path.into() }
}
