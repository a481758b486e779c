//! Which signals ask a command to stop, on each kind of system.

use std::io;
use std::sync::Arc;

use signal_hook::consts::{SIGINT, SIGTERM};

/// Makes a write past `ulimit -f` fail like one to a full disk, instead of ending the process.
pub fn outlive_the_file_size_limit() {
    // If this fails, the signal does as it always did.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

/// A function that waits for the next request to stop: from the user, from a terminal that has
/// gone, or from a scheduler whose time is nearly up.
#[cfg(unix)]
pub fn subscribe() -> io::Result<impl FnMut() -> i32> {
    use signal_hook::consts::{SIGHUP, SIGUSR1, SIGXCPU};

    let all = [SIGINT, SIGTERM, SIGHUP, SIGXCPU, SIGUSR1];
    let mut signals = signal_hook::iterator::Signals::new(crate::terminal::not_ignored(&all))?;
    Ok(move || signals.forever().next().expect("the stream of signals is never closed"))
}

#[cfg(not(unix))]
pub fn subscribe() -> io::Result<impl FnMut() -> i32> {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    let latest = Arc::new(AtomicUsize::new(0));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, Arc::clone(&latest), signal as usize)?;
    }
    Ok(move || {
        loop {
            match latest.swap(0, SeqCst) {
                0 => std::thread::sleep(std::time::Duration::from_millis(50)),
                signal => return signal as i32,
            }
        }
    })
}
