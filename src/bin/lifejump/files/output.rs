//! Where a pattern will go: checked before the work, and with a second chance after it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use lifejump::Pattern;
use lifejump::format::{self, Format, Metadata};

use super::atomic::{Target, directory_of};
use super::{check_writable, is_closed_pipe, name_of, write_atomically};

/// A path that can be written, and the format to write there.
#[derive(Debug, Clone)]
pub struct Output {
    path: PathBuf,
    format: Format,
    gzip: bool,
}

impl Output {
    /// Takes the format from `format`, else from the extension. A final `.gz` compresses.
    /// Standard output (`-`), devices and pipes get RLE unless told otherwise.
    pub fn check(path: impl AsRef<Path>, format: Option<Format>) -> Result<Self> {
        let path = path.as_ref();
        check_writable(path)?;
        let gzip = is_gzip(path);
        let extension =
            without_gz(path).extension().map(|word| word.to_string_lossy().into_owned());
        let by_default =
            || (!matches!(Target::of(path), Ok(Target::File(_)))).then_some(Format::Rle);
        let format = format.or_else(|| Format::from_extension(&extension?)).or_else(by_default);
        let writable = || Format::ALL.iter().filter(|format| format.is_writable());
        let name = name_of(path);
        match format {
            Some(format) if format.is_writable() => Ok(Self { path: path.into(), format, gzip }),
            Some(format) => {
                let formats = writable().map(Format::to_string).collect::<Vec<_>>().join(", ");
                let pictures =
                    if format == Format::Png { " (`render` draws pictures)" } else { "" };
                bail!("cannot write {name}: {format} is only read{pictures}; choose from {formats}")
            }
            None => {
                let extensions = writable().map(|format| format.extensions()[0]);
                let extensions = extensions.collect::<Vec<_>>().join(" .");
                bail!(
                    "cannot tell the format for {name}: end it in one of .{extensions}, or give --format"
                )
            }
        }
    }

    /// A macrocell file, whatever its extension. The path is not checked.
    pub fn macrocell(path: PathBuf) -> Self {
        Self { gzip: is_gzip(&path), path, format: Format::Macrocell }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes the pattern, and gives the writer's warnings.
    pub fn write(&self, pattern: &Pattern, metadata: &Metadata) -> Result<Vec<String>> {
        write_atomically(&self.path, |to| {
            let write = if self.gzip { format::write_gzip } else { format::write };
            Ok(write(to, pattern, metadata, self.format)?)
        })
    }

    /// Like [`Self::write`], but after a failure it saves the pattern as macrocell wherever there
    /// is room, and the error says where.
    pub fn save(&self, pattern: &Pattern, metadata: &Metadata) -> Result<Vec<String>> {
        let error = match self.write(pattern, metadata) {
            Err(error) if !is_closed_pipe(&error) => error,
            outcome => return outcome,
        };
        let rescued =
            self.places_for_rescue().find_map(|stem| rescue(&stem, pattern, metadata).ok());
        Err(match rescued {
            Some(path) => anyhow!("{error:#}; saved it as macrocell in {} instead", name_of(&path)),
            None => anyhow!("{error:#}; it could not be saved anywhere else either"),
        })
    }

    /// Paths without an extension: beside the output, in the working directory, and in the
    /// temporary directory, which may be on another disk.
    fn places_for_rescue(&self) -> impl Iterator<Item = PathBuf> {
        let (beside, stem) = match Target::of(&self.path) {
            Ok(Target::StandardOutput | Target::Stream) => (None, None),
            _ => (
                Some(directory_of(&self.path)),
                without_gz(&self.path).file_stem().map(PathBuf::from),
            ),
        };
        let stem = stem.unwrap_or_else(|| "lifejump".into());
        let beside = beside.filter(|&directory| directory != ".").map(PathBuf::from);
        let directories = beside.into_iter().chain([PathBuf::new(), std::env::temp_dir()]);
        directories.map(move |directory| directory.join(&stem))
    }
}

/// Saves under the first free name that starts with `stem`.
fn rescue(stem: &Path, pattern: &Pattern, metadata: &Metadata) -> Result<PathBuf> {
    let numbers = (1..10_000).map(|n| if n == 1 { String::new() } else { format!("-{n}") });
    let mut names = numbers.map(|number| stem.with_added_extension(format!("rescued{number}.mc")));
    let path = names.find(|path| path.symlink_metadata().is_err()).context("no name is free")?;
    Output::macrocell(path.clone()).write(pattern, metadata)?;
    Ok(path)
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("gz"))
}

fn without_gz(path: &Path) -> PathBuf {
    if is_gzip(path) { path.with_extension("") } else { path.into() }
}
