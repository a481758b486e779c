//! The signals that would stop or end the process with the terminal still taken over. SIGINT and
//! SIGTERM are the session's.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

pub enum Signal {
    #[cfg_attr(not(unix), allow(dead_code))]
    Suspend,
    Fatal(i32),
}

/// The number of the signal that came last, or 0.
pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    pub fn register() -> io::Result<Self> {
        let latest = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGALRM, SIGHUP, SIGQUIT, SIGTSTP, SIGUSR1, SIGUSR2};
            for signal in [SIGALRM, SIGHUP, SIGQUIT, SIGTSTP, SIGUSR1, SIGUSR2] {
                signal_hook::flag::register_usize(signal, latest.clone(), signal as usize)?;
            }
        }
        Ok(Self(latest))
    }

    pub fn take(&self) -> Option<Signal> {
        match self.0.swap(0, Ordering::SeqCst) as i32 {
            0 => None,
            #[cfg(unix)]
            signal_hook::consts::SIGTSTP => Some(Signal::Suspend),
            number => Some(Signal::Fatal(number)),
        }
    }
}

/// Ends the process as the signal would have, and returns only if that fails.
pub fn die_of(number: i32) -> io::Error {
    crate::files::discard_unfinished();
    let failure = signal_hook::low_level::emulate_default_handler(number).err();
    failure.unwrap_or_else(|| io::ErrorKind::Interrupted.into())
}
