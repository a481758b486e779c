//! Replacing a file in one step: write a temporary file beside it, sync that, and rename it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tempfile::NamedTempFile;

use super::waiting::Waiting;
use crate::Limits;
use crate::format::escape_control;

/// A place to write to, made from any path.
///
/// Whenever the program stops, the path holds the whole old file or the whole new one. A symbolic
/// link stays a link, and a file keeps its permissions. A device or a pipe cannot be replaced, and
/// is written directly.
#[derive(Debug, Clone)]
pub struct Destination {
    /// `None` for standard output.
    path: Option<PathBuf>,
    temp_files: TempFiles,
    limits: Limits,
}

/// A writer that fails once its limits say stop.
struct Stoppable<'a>(&'a mut dyn Write, &'a Limits);

impl Write for Stoppable<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.check().map_err(io::Error::other)?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// What a destination leads to.
enum Target<'a> {
    StandardOutput,
    /// A device or a pipe.
    Stream(&'a Path),
    /// A regular file, or a place for one, at the end of any links.
    File(PathBuf),
}

impl<P: AsRef<Path>> From<P> for Destination {
    fn from(path: P) -> Self {
        Self::standard_output().with_path(path.as_ref().into())
    }
}

impl Destination {
    /// The standard output of the process.
    pub fn standard_output() -> Self {
        Self { path: None, temp_files: TempFiles::default(), limits: Limits::default() }
    }

    /// Lists the temporary file in `temp_files` while it is being written.
    #[must_use]
    pub fn temp_files(self, temp_files: TempFiles) -> Self {
        Self { temp_files, ..self }
    }

    /// Lets the cancellation or the deadline of `limits` end a write, which is otherwise allowed to finish.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The path, or `None` for standard output.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Whether it is standard output, a device or a pipe, rather than a place for a file.
    pub fn is_stream(&self) -> bool {
        matches!(self.target(), Ok(Target::StandardOutput | Target::Stream(_)))
    }

    /// Fails if [`Self::write_with`] could not start, and changes nothing there.
    pub fn check(&self) -> io::Result<()> {
        match self.target()? {
            Target::File(file) => TempFile::beside(&file, &self.temp_files).map(drop),
            // Opening a pipe would wait for its reader, and closing it would send the reader away.
            Target::Stream(_) | Target::StandardOutput => Ok(()),
        }
    }

    /// Gives the file all that `fill` writes, or leaves it as it was. The writer is buffered.
    pub fn write_with<T, E: From<io::Error>>(
        &self,
        fill: impl FnOnce(&mut dyn Write) -> Result<T, E>,
    ) -> Result<T, E> {
        let buffered = |output: &mut dyn Write| {
            let mut output = BufWriter::new(Stoppable(output, &self.limits));
            let result = fill(&mut output)?;
            output.flush()?;
            Ok(result)
        };
        match self.target()? {
            Target::StandardOutput => buffered(&mut io::stdout().lock()),
            Target::Stream(path) => buffered(&mut Waiting::to_append(path, &self.limits)?),
            Target::File(file) => {
                let temp = TempFile::beside(&file, &self.temp_files)?;
                let result = buffered(&mut temp.file.as_file())?;
                temp.replace(&file)?;
                Ok(result)
            }
        }
    }

    /// Another path, with the same limits and list of temporary files.
    pub(super) fn with_path(&self, path: PathBuf) -> Self {
        Self { path: Some(path), ..self.clone() }
    }

    fn target(&self) -> io::Result<Target<'_>> {
        let Some(path) = self.path() else { return Ok(Target::StandardOutput) };
        let is_named = path.file_name().is_some()
            && !path.to_string_lossy().ends_with(std::path::is_separator);
        match fs::metadata(path) {
            Ok(found) if found.is_dir() => {
                return Err(io::Error::new(ErrorKind::IsADirectory, "it is a directory"));
            }
            Ok(found) if !found.is_file() => return Ok(Target::Stream(path)),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error),
            _ if !is_named => return Err(io::Error::other("it is not the name of a file")),
            _ => {}
        }
        // The system has just followed these links, so they end. The last may lead nowhere yet.
        let mut end = path.to_path_buf();
        loop {
            if end.starts_with("/dev/fd") || end.starts_with("/proc") {
                // An open descriptor, as behind /dev/stdout: its owner would not see a new file.
                return Ok(Target::Stream(path));
            }
            let Ok(next) = fs::read_link(&end) else { return Ok(Target::File(end)) };
            end = directory_of(&end).join(next);
        }
    }
}

/// The temporary files being written, for a program that may have to quit in the middle of a save.
/// Clones share one list. See [`Destination::temp_files`].
#[derive(Debug, Clone, Default)]
pub struct TempFiles(Arc<Mutex<List>>);

#[derive(Debug, Default)]
struct List {
    paths: Vec<PathBuf>,
    is_closed: bool,
}

impl TempFiles {
    /// Removes the files, from any thread. The saves that are under way fail, as do later ones.
    pub fn discard(&self) {
        let mut list = self.lock();
        list.is_closed = true;
        for path in &list.paths {
            // One that is gone already was renamed, and is whole.
            let _ = fs::remove_file(path);
        }
    }

    fn lock(&self) -> MutexGuard<'_, List> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A file beside its target, which is removed unless it replaces the target.
struct TempFile<'a> {
    file: NamedTempFile,
    _entry: Entry<'a>,
}

/// Takes a path off the list when it is dropped.
struct Entry<'a>(&'a TempFiles, PathBuf);

impl Drop for Entry<'_> {
    fn drop(&mut self) {
        self.0.lock().paths.retain(|path| *path != self.1);
    }
}

impl<'a> TempFile<'a> {
    fn beside(target: &Path, temp_files: &'a TempFiles) -> io::Result<Self> {
        let directory = directory_of(target);
        if !directory.is_dir() {
            let message = format!("there is no directory {}", name_of(directory));
            return Err(io::Error::new(ErrorKind::NotFound, message));
        }
        // A rename would succeed even where the file itself is protected.
        let old = match OpenOptions::new().write(true).open(target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            opened => Some(opened?.metadata()?.permissions()),
        };
        let mut list = temp_files.lock();
        if list.is_closed {
            return Err(io::Error::other("saving has been called off"));
        }
        let file = tempfile::Builder::new()
            .prefix(".lifejump-")
            .suffix(".tmp")
            .make_in(directory, |path| File::create_new(path))?;
        if let Some(permissions) = old {
            // Some file systems have no permissions to set.
            let _ = file.as_file().set_permissions(permissions);
        }
        list.paths.push(file.path().into());
        Ok(Self { _entry: Entry(temp_files, file.path().into()), file })
    }

    fn replace(self, target: &Path) -> io::Result<()> {
        sync(self.file.as_file())?;
        self.file.persist(target)?;
        // This makes the rename outlast a power cut, on the systems that allow it.
        let _ = File::open(directory_of(target)).and_then(|directory| directory.sync_all());
        Ok(())
    }
}

fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        // macOS asks for a full flush of the drive, which network shares cannot do.
        #[cfg(unix)]
        Err(error) if error.raw_os_error() == Some(rustix::io::Errno::NOTSUP.raw_os_error()) => {
            Ok(rustix::fs::fsync(file)?)
        }
        outcome => outcome,
    }
}

pub(super) fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The path as it is safe to show.
pub(super) fn name_of(path: &Path) -> String {
    escape_control(&path.to_string_lossy())
}
