//! Standard output and standard error, written so that a full pipe cannot hold up a stop.
//!
//! A write to a pipe whose reader has paused would block for ever. So each waits for room first,
//! and then offers no more than the system takes at once.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use lifejump::Limits;

/// What a pipe that has room takes at once.
const PIPE_BUF: usize = if cfg!(target_os = "linux") { 4096 } else { 512 };
/// For a line that comes sooner than this after the last, a write would be much of the cost.
const QUICK_SUCCESSION: Duration = Duration::from_micros(100);

/// Those of the command. The streams are the whole process's, so this is too.
static LIMITS: OnceLock<Limits> = OnceLock::new();

/// From now on, a write that has to wait fails once `limits` have stopped the work.
pub fn obey(limits: &Limits) {
    LIMITS.get_or_init(|| limits.clone());
}

/// One of the two streams, without a buffer. A stop is an error that holds the library's.
pub struct Stream<S>(pub S);

#[cfg(unix)]
impl<S: std::os::fd::AsFd> Write for Stream<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

        use rustix::event::{PollFd, PollFlags, Timespec, poll};

        const NAP: Timespec = Timespec { tv_sec: 0, tv_nsec: 10_000_000 };
        /// A reader that is only slow gets this long, in all, to take the last lines.
        const NAPS_AFTER_A_STOP: u32 = 25;
        static NAPS: AtomicU32 = AtomicU32::new(0);

        while poll(&mut [PollFd::new(&self.0, PollFlags::OUT)], Some(&NAP))? == 0 {
            if let Some(Err(stop)) = LIMITS.get().map(Limits::check)
                && NAPS.fetch_add(1, Relaxed) >= NAPS_AFTER_A_STOP
            {
                return Err(io::Error::other(stop));
            }
        }
        Ok(rustix::io::write(&self.0, &bytes[..bytes.len().min(PIPE_BUF)])?)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(not(unix))]
impl<S: Write> Write for Stream<S> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes).and_then(|count| self.0.flush().map(|()| count))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes to standard output with `write`. A stop comes back as the library's own error.
pub fn output(write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let mut out = io::BufWriter::new(Stream(io::stdout().lock()));
    let written = write(&mut out).and_then(|()| Ok(out.flush()?));
    // Dropping the writer would try again.
    drop(out.into_parts());
    written.map_err(|error| match error.downcast().map(io::Error::downcast::<lifejump::Error>) {
        Ok(Ok(stop)) => stop.into(),
        Ok(Err(error)) => anyhow::Error::new(error).context("cannot write to standard output"),
        Err(other) => other,
    })
}

/// Lines for standard output, of which those that come in quick succession share a write.
#[derive(Default)]
pub struct Lines {
    held: String,
    last: Option<Instant>,
}

impl Lines {
    pub fn print(&mut self, line: &str) -> anyhow::Result<()> {
        let now = Instant::now();
        let is_quick = self.last.replace(now).is_some_and(|last| now - last < QUICK_SUCCESSION);
        self.hold(line)?;
        if is_quick { Ok(()) } else { self.flush() }
    }

    /// Leaves `line` for the next write.
    pub fn hold(&mut self, line: &str) -> anyhow::Result<()> {
        if self.held.len() + line.len() >= PIPE_BUF {
            self.flush()?;
        }
        // A long line is not worth its copy.
        if line.len() >= PIPE_BUF {
            return output(|out| Ok(writeln!(out, "{line}")?));
        }
        self.held.extend([line, "\n"]);
        Ok(())
    }

    /// Writes the lines that are held. Dropping does not.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        let written = output(|out| Ok(out.write_all(self.held.as_bytes())?));
        self.held.clear();
        written
    }
}
