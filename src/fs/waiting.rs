//! A file that may be a pipe or a device, and so keep its user waiting. The limits end each wait.

use std::fs::{File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::Limits;
use crate::format::ReadError;

pub(super) struct Waiting<'a> {
    file: File,
    limits: &'a Limits,
}

impl<'a> Waiting<'a> {
    pub fn to_read(path: &Path, limits: &'a Limits) -> io::Result<Self> {
        Ok(Self { file: open(OpenOptions::new().read(true), path, limits)?, limits })
    }

    pub fn to_append(path: &Path, limits: &'a Limits) -> io::Result<Self> {
        Ok(Self { file: open(OpenOptions::new().append(true), path, limits)?, limits })
    }
}

impl Read for Waiting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            if is_ready(&self.file, false)? {
                match self.file.read(buffer) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    outcome => return outcome,
                }
            }
            self.limits.check().map_err(|stop| io::Error::other(ReadError::from(stop)))?;
        }
    }
}

impl Write for Waiting<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        loop {
            if is_ready(&self.file, true)? {
                match self.file.write(bytes) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                    outcome => return outcome,
                }
            }
            self.limits.check().map_err(io::Error::other)?;
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// How often the limits are looked at.
#[cfg(unix)]
const NAP: std::time::Duration = std::time::Duration::from_millis(20);

#[cfg(unix)]
fn open(options: &mut OpenOptions, path: &Path, limits: &Limits) -> io::Result<File> {
    use std::os::unix::fs::{FileTypeExt, OpenOptionsExt};

    options.custom_flags(rustix::fs::OFlags::NONBLOCK.bits() as i32);
    loop {
        match options.open(path) {
            // The pipe has no reader yet.
            Err(error)
                if error.raw_os_error() == Some(rustix::io::Errno::NXIO.raw_os_error())
                    && path.metadata()?.file_type().is_fifo() =>
            {
                limits.check().map_err(io::Error::other)?;
                std::thread::sleep(NAP);
            }
            outcome => return outcome,
        }
    }
}

/// Waits for a moment at most. A pipe that has had no writer yet is not ready, though it reads as ended.
#[cfg(unix)]
fn is_ready(file: &File, to_write: bool) -> io::Result<bool> {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};

    let nap = Timespec { tv_sec: 0, tv_nsec: NAP.subsec_nanos().into() };
    let event = if to_write { PollFlags::OUT } else { PollFlags::IN };
    match poll(&mut [PollFd::new(file, event)], Some(&nap)) {
        Err(rustix::io::Errno::INTR) => Ok(false),
        outcome => Ok(outcome? > 0),
    }
}

#[cfg(not(unix))]
fn open(options: &mut OpenOptions, path: &Path, _: &Limits) -> io::Result<File> {
    options.open(path)
}

#[cfg(not(unix))]
fn is_ready(_: &File, _: bool) -> io::Result<bool> {
    Ok(true)
}
