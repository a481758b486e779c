//! The first signal asks the work to stop, so that it can be saved. The second quits at once.
//!
//! Signals are received on an ordinary thread, where it is safe to print, remove files and exit.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use lifejump::CancelHandle;
use signal_hook::consts::{SIGINT, SIGTERM};

use super::Reason;
use crate::{files, text};

/// `timeout` and its like signal the process and then its whole group. That counts as once.
const ECHO: Duration = Duration::from_millis(100);

/// How long work that cannot be cancelled may go on past the deadline. A load that ends within it
/// is followed by an ordinary stop, which saves and says how to resume.
const GRACE: Duration = Duration::from_millis(500);

/// The first signal that came, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Why the work was cancelled.
pub fn reason() -> Reason {
    if SIGNAL.load(SeqCst) == SIGTERM { Reason::Terminated } else { Reason::Interrupted }
}

/// Watches for signals and for the deadline.
#[derive(Clone, Default)]
pub struct Watch {
    cancel: CancelHandle,
    abandonable: Arc<AtomicBool>,
}

impl Watch {
    pub fn start(deadline: Option<Instant>) -> io::Result<Self> {
        let watch = Self::default();
        let (next_signal, own) = (subscribe()?, watch.clone());
        thread::Builder::new().spawn(move || own.on_signals(next_signal))?;
        if let Some(deadline) = deadline {
            let own = watch.clone();
            thread::Builder::new().spawn(move || own.on_deadline(deadline))?;
        }
        Ok(watch)
    }

    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    /// While `work` runs, a signal ends the process, and so does the deadline after a [`GRACE`].
    pub fn abandonable<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.abandonable.swap(true, SeqCst);
        if SIGNAL.load(SeqCst) != 0 {
            quit(reason());
        }
        let value = work();
        self.abandonable.store(before, SeqCst);
        value
    }

    fn on_signals(&self, mut next_signal: impl FnMut() -> i32) {
        SIGNAL.store(next_signal(), SeqCst);
        let first = Instant::now();
        self.cancel.cancel();
        if !self.abandonable.load(SeqCst) {
            while {
                next_signal();
                first.elapsed() < ECHO
            } {}
        }
        quit(reason());
    }

    fn on_deadline(&self, deadline: Instant) {
        thread::sleep(deadline.saturating_duration_since(Instant::now()));
        loop {
            thread::sleep(GRACE);
            if self.abandonable.load(SeqCst) {
                quit(Reason::Timeout);
            }
        }
    }
}

fn quit(reason: Reason) -> ! {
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
                0 => thread::sleep(ECHO / 2),
                signal => return signal as i32,
            }
        }
    })
}
