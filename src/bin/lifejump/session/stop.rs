//! Why a command stops short. The first signal asks the work to stop, so that it can be saved.
//! A second SIGINT or SIGTERM quits at once.
//!
//! Signals are received on an ordinary thread, where it is safe to print, remove files and exit.

use std::sync::atomic::{AtomicBool, AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{io, thread};

use lifejump::{CancelHandle, Error};
use signal_hook::consts::{SIGINT, SIGTERM};

use super::memory::cap_for;
use super::signals::subscribe;
use crate::{files, resume, text};

/// `timeout` and its like signal the process and then its whole group. That counts as once.
const REPEAT: Duration = Duration::from_millis(100);

/// How long killable work may go on past the deadline.
pub const GRACE: Duration = Duration::from_millis(500);

/// How often the deadlines are looked at, and how long a last message may take.
const TICK: Duration = Duration::from_millis(100);

/// The first signal that the process got, or 0.
static SIGNAL: AtomicI32 = AtomicI32::new(0);

/// Why a run stopped short.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum Reason {
    #[error("interrupted")]
    Interrupted,
    #[error("terminated by {}", signal_hook::low_level::signal_name(*signal).unwrap_or("a signal"))]
    Terminated { signal: i32 },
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
            Self::Terminated { signal } => 128 + signal as u8,
            Self::Timeout | Self::Memory { .. } => 3,
        }
    }

    fn cancelled() -> Self {
        match SIGNAL.load(SeqCst) {
            0 | SIGINT => Self::Interrupted,
            signal => Self::Terminated { signal },
        }
    }
}

/// Waits for signals and for deadlines.
#[derive(Clone, Default)]
pub struct StopListener {
    cancel: CancelHandle,
    /// The calls of [`Self::killable`] that are under way, each with the end of its time. It stays
    /// locked while the process is being ended, so that none of them returns to report the stop again.
    killable: Arc<Mutex<Vec<Option<Instant>>>>,
    has_grace: Arc<AtomicBool>,
}

impl StopListener {
    pub fn start(has_deadlines: bool) -> io::Result<Self> {
        let listener = Self::default();
        let (next_signal, own) = (subscribe()?, listener.clone());
        thread::Builder::new().spawn(move || own.on_signals(next_signal))?;
        if has_deadlines {
            let own = listener.clone();
            thread::Builder::new().spawn(move || own.on_deadlines())?;
        }
        Ok(listener)
    }

    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    /// Gives killable work a [`GRACE`] after a signal too, for a command that then has something to print.
    pub fn allow_grace(&self) {
        self.has_grace.store(true, SeqCst);
    }

    /// While `work` runs, a signal ends the process, and so does `deadline` after a [`GRACE`].
    pub fn killable<T>(&self, deadline: Option<Instant>, work: impl FnOnce() -> T) -> T {
        let end = deadline.and_then(|deadline| deadline.max(Instant::now()).checked_add(GRACE));
        self.calls().push(end);
        if SIGNAL.load(SeqCst) != 0 && !self.has_grace.load(SeqCst) {
            self.quit_if_any(Reason::cancelled(), |_| true);
        }
        let value = work();
        let mut calls = self.calls();
        let own = calls.iter().position(|call| *call == end).expect("it was pushed above");
        calls.swap_remove(own);
        value
    }

    fn on_signals(&self, mut next_signal: impl FnMut() -> i32) {
        let mut signal = next_signal();
        SIGNAL.store(signal, SeqCst);
        self.cancel.cancel();
        if self.has_grace.load(SeqCst) {
            thread::sleep(GRACE);
            self.has_grace.store(false, SeqCst);
        }
        self.quit_if_any(Reason::cancelled(), |_| true);
        // The others come again by themselves: SIGXCPU does every second.
        let mut first_request = None;
        loop {
            if [SIGINT, SIGTERM].contains(&signal)
                && first_request.get_or_insert_with(Instant::now).elapsed() >= REPEAT
            {
                quit(Reason::cancelled());
            }
            signal = next_signal();
        }
    }

    fn on_deadlines(&self) {
        loop {
            thread::sleep(TICK);
            self.quit_if_any(Reason::Timeout, |end| end.is_some_and(|end| end <= Instant::now()));
        }
    }

    fn quit_if_any(&self, reason: Reason, is_over: impl Fn(&Option<Instant>) -> bool) {
        let calls = self.calls();
        if calls.iter().any(is_over) {
            quit(reason);
        }
    }

    fn calls(&self) -> MutexGuard<'_, Vec<Option<Instant>>> {
        self.killable.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn quit(reason: Reason) -> ! {
    // This exit flushes nothing, so a full pipe cannot hold it up.
    let exit = move || signal_hook::low_level::exit(reason.status().into());
    let _in_case_standard_error_is_full = thread::Builder::new().spawn(move || {
        thread::sleep(2 * TICK);
        files::discard_unfinished();
        exit()
    });
    // A save that is called off fails, and must not get to report that and set the status.
    let _only_speaker = io::stderr().lock();
    files::discard_unfinished();
    text::note(format_args!("stopped: {reason}{}", resume::after_the_run()));
    exit()
}
