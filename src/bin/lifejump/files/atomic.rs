//! Replacing a file in one step: write a sibling, sync it, and rename it over the old one.
//!
//! Whenever the program stops, the path holds the whole old file or the whole new one. A device or
//! a pipe cannot be replaced and is written directly, and a symbolic link stays a link.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use super::{is_standard_stream, name_of};

/// The siblings being written, for a program that must quit at once.
static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// What a path leads to.
pub(super) enum Target {
    StandardOutput,
    /// A device or a pipe.
    Stream,
    /// A regular file, or a place for one, at the end of any links.
    File(PathBuf),
}

impl Target {
    pub(super) fn of(path: &Path) -> Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::StandardOutput);
        }
        let spelled = path.as_os_str().to_string_lossy();
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => bail!("it is a directory"),
            Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ if path.file_name().is_none() || spelled.ends_with(std::path::is_separator) => {
                bail!("it is not the name of a file")
            }
            _ => {}
        }
        // The system has just followed these links, so they end. The last may lead nowhere yet.
        let mut end = path.to_path_buf();
        loop {
            if end.starts_with("/dev/fd") || end.starts_with("/proc") {
                // An open descriptor, as behind /dev/stdout: its owner would not see a new file.
                return Ok(Self::Stream);
            }
            let Ok(next) = fs::read_link(&end) else { return Ok(Self::File(end)) };
            end = directory_of(&end).join(next);
        }
    }
}

/// Fails if [`write_atomically`] could not write to `path`, and changes nothing there.
pub fn check_writable(path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    let check = || match Target::of(path)? {
        Target::File(file) => Sibling::of(&file).map(drop),
        // Opening a pipe would wait for its reader, and closing it would send the reader away.
        Target::Stream | Target::StandardOutput => Ok(()),
    };
    check().with_context(|| format!("cannot write {}", name_of(path)))
}

/// Gives the file at `path` (standard output for `-`) all that `fill` writes, or leaves it as it
/// was. The writer is buffered.
pub fn write_atomically<T>(
    path: impl AsRef<Path>,
    fill: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let path = path.as_ref();
    let write = || match Target::of(path)? {
        Target::StandardOutput => buffered(io::stdout().lock(), fill),
        Target::Stream => buffered(OpenOptions::new().append(true).open(path)?, fill),
        Target::File(file) => {
            let sibling = Sibling::of(&file)?;
            let result = buffered(sibling.file.as_file(), fill)?;
            sibling.replace(&file)?;
            Ok(result)
        }
    };
    write().with_context(|| match is_standard_stream(path) {
        true => "cannot write to standard output".into(),
        false => format!("cannot write {}", name_of(path)),
    })
}

/// Removes the half-written siblings, for a program about to quit. No file is saved after this.
pub fn discard_unfinished() {
    let paths = unfinished();
    for path in paths.iter() {
        // One that is gone already was renamed, and is whole.
        let _ = fs::remove_file(path);
    }
    std::mem::forget(paths);
}

fn buffered<T>(output: impl Write, fill: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let mut output = BufWriter::new(output);
    let result = fill(&mut output)?;
    output.flush()?;
    Ok(result)
}

fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A temporary file beside its target, which is removed unless it replaces the target.
struct Sibling {
    file: NamedTempFile,
    _listed: Listed,
}

/// An entry in [`UNFINISHED`].
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().retain(|path| *path != self.0);
    }
}

impl Sibling {
    fn of(target: &Path) -> Result<Self> {
        let directory = directory_of(target);
        if !directory.is_dir() {
            bail!("there is no directory {}", name_of(directory));
        }
        // A rename would succeed even where the file itself is protected.
        let old = match OpenOptions::new().write(true).open(target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?.metadata()?.permissions()),
        };
        let mut listed = unfinished();
        let mut builder = tempfile::Builder::new();
        let file = builder
            .prefix(".lifejump-")
            .suffix(".tmp")
            .make_in(directory, |path| File::create_new(path))?;
        if let Some(permissions) = old {
            // Some file systems have no permissions to set.
            let _ = file.as_file().set_permissions(permissions);
        }
        listed.push(file.path().into());
        Ok(Self { _listed: Listed(file.path().into()), file })
    }

    fn replace(self, target: &Path) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(target)?;
        // This makes the rename outlast a power cut, on the systems that allow it.
        let _ = File::open(directory_of(target)).and_then(|directory| directory.sync_all());
        Ok(())
    }
}
