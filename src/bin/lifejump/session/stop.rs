//! Why a command stops short. The first signal asks the work to stop, so that it can be saved.
//! The second quits at once.
//!
//! Signals are received on an ordinary thread, where it is safe to print, remove files and exit.

use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use lifejump::{CancelHandle, Error};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::memory::cap_for;
use crate::{files, text};

/// `timeout` and its like signal the process and then its whole group. That counts as once.
const REPEAT: Duration = Duration::from_millis(100);

/// How long anything but evolving may go on past the deadline. A load that ends within it is
/// followed by an ordinary stop, which saves and says how to resume.
pub const GRACE: Duration = Duration::from_millis(500);

/// The first signal that the process got, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Why a run stopped short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("interrupted")]
    Interrupted,
    #[error("terminated")]
    Terminated,
    #[error("the time limit was reached")]
    Timeout,
    /// `needed` is for the whole process, as `--memory` is.
    #[error("out of memory; at least {} MiB is needed (see --memory)", needed.div_ceil(1 << 20))]
    Memory { needed: u64 },
}

impl Reason {
    /// The reason behind one of the library's errors, if it is an early stop.
    pub fn of(error: &Error) -> Option<Self> {
        match error {
            Error::Cancelled => Some(Self::cancelled()),
            Error::TimedOut => Some(Self::Timeout),
            Error::OutOfMemory { needed, .. } => Some(Self::Memory { needed: cap_for(*needed) }),
            _ => None,
        }
    }

    /// The exit status.
    pub fn status(self) -> u8 {
        match self {
            Self::Interrupted => 130,
            Self::Terminated => 143,
            Self::Timeout | Self::Memory { .. } => 3,
        }
    }

    fn cancelled() -> Self {
        if SIGNAL.load(SeqCst) == SIGTERM { Self::Terminated } else { Self::Interrupted }
    }
}

/// Waits for signals and for the deadline.
#[derive(Clone, Default)]
pub struct StopListener {
    cancel: CancelHandle,
    /// How many calls of [`Self::killable`] are under way. It stays locked while the process is
    /// being ended, so that none of them returns to report the stop again.
    killable: Arc<Mutex<usize>>,
}

impl StopListener {
    pub fn start(deadline: Option<Instant>) -> io::Result<Self> {
        let listener = Self::default();
        let (next_signal, own) = (subscribe()?, listener.clone());
        thread::Builder::new().spawn(move || own.on_signals(next_signal))?;
        if let Some(deadline) = deadline {
            let own = listener.clone();
            thread::Builder::new().spawn(move || own.on_deadline(deadline))?;
        }
        Ok(listener)
    }

    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    /// While `work` runs, a signal ends the process, and so does the deadline after a [`GRACE`].
    pub fn killable<T>(&self, work: impl FnOnce() -> T) -> T {
        *self.count() += 1;
        if SIGNAL.load(SeqCst) != 0 {
            self.quit_if_killable(Reason::cancelled());
        }
        let value = work();
        *self.count() -= 1;
        value
    }

    fn on_signals(&self, mut next_signal: impl FnMut() -> i32) {
        SIGNAL.store(next_signal(), SeqCst);
        let first = Instant::now();
        self.cancel.cancel();
        self.quit_if_killable(Reason::cancelled());
        next_signal();
        while first.elapsed() < REPEAT {
            next_signal();
        }
        quit(Reason::cancelled());
    }

    fn on_deadline(&self, deadline: Instant) {
        thread::sleep(deadline.saturating_duration_since(Instant::now()));
        loop {
            thread::sleep(GRACE);
            self.quit_if_killable(Reason::Timeout);
        }
    }

    fn quit_if_killable(&self, reason: Reason) {
        let count = self.count();
        if *count > 0 {
            quit(reason);
        }
    }

    fn count(&self) -> MutexGuard<'_, usize> {
        self.killable.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn quit(reason: Reason) -> ! {
    // A save that is called off fails, and must not get to report that and set the status.
    let _only_speaker = io::stderr().lock();
    files::discard_unfinished();
    text::note(format_args!("stopped: {reason}"));
    std::process::exit(reason.status().into())
}

/// A function that waits for the next SIGINT or SIGTERM.
#[cfg(unix)]
fn subscribe() -> io::Result<impl FnMut() -> i32> {
    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    Ok(move || signals.forever().next().expect("the stream of signals is never closed"))
}

#[cfg(not(unix))]
fn subscribe() -> io::Result<impl FnMut() -> i32> {
    let latest = Arc::new(std::sync::atomic::AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&latest), signal as usize)?;
    }
    Ok(move || {
        loop {
            match latest.swap(0, SeqCst) {
                0 => thread::sleep(REPEAT / 2),
                signal => return signal as i32,
            }
        }
    })
}
