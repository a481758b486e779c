//! What the terminal can show, and taking it over so that it is restored however the program ends.

use std::io::{self, BufWriter, IsTerminal, Stdout};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::{env, panic};

use crossterm::event::{DisableMouseCapture, EnableMouseCapture};
use crossterm::terminal::{self, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute};
use ratatui::backend::CrosstermBackend;
use ratatui::{Frame, Terminal};

/// Whether standard output is a terminal that can do more than print lines.
pub fn has_screen() -> bool {
    io::stdout().is_terminal() && variable("TERM").is_none_or(|name| name != "dumb")
}

pub fn has_colour() -> bool {
    has_screen() && variable("NO_COLOR").is_none()
}

pub fn has_unicode() -> bool {
    match ["LC_ALL", "LC_CTYPE", "LANG"].into_iter().find_map(variable) {
        Some(locale) => locale.to_ascii_lowercase().replace('-', "").contains("utf8"),
        None => cfg!(windows),
    }
}

/// The columns and lines of standard output, if it is a terminal.
pub fn size() -> Option<(u32, u32)> {
    let (columns, lines) = io::stdout().is_terminal().then(terminal::size)?.ok()?;
    (columns > 0 && lines > 0).then_some((columns.into(), lines.into()))
}

fn variable(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into())
}

/// A process has one terminal, and the panic hook must know its state.
static TAKEN: AtomicBool = AtomicBool::new(false);

pub struct Screen(Terminal<CrosstermBackend<BufWriter<Stdout>>>);

impl Screen {
    pub fn open() -> io::Result<Self> {
        // A message printed before the switch back would vanish with the alternate screen.
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report(panic);
        }));
        let screen = Self(Terminal::new(CrosstermBackend::new(BufWriter::new(io::stdout())))?);
        take()?;
        Ok(screen)
    }

    pub fn draw(&mut self, paint: impl FnOnce(&mut Frame)) -> io::Result<()> {
        if TAKEN.load(Ordering::SeqCst) { self.0.draw(paint).map(drop) } else { Ok(()) }
    }

    /// Ctrl-Z: the shell has the terminal until the job is continued.
    pub fn suspend(&mut self) -> io::Result<()> {
        if cfg!(unix) {
            restore();
            suspend()?;
            take()?;
            // The new screen is blank, so what was drawn last must be forgotten.
            self.0.swap_buffers();
        }
        Ok(())
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Shown through ratatui, which would otherwise try again and complain on a closed terminal.
        let _ = self.0.show_cursor();
        restore();
    }
}

fn take() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    TAKEN.store(true, Ordering::SeqCst);
    let clear = terminal::Clear(terminal::ClearType::All);
    execute!(io::stdout(), EnterAlternateScreen, clear, EnableMouseCapture)
}

fn restore() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        // These fail only when the terminal has gone, and then there is nothing to restore.
        let _ = execute!(io::stdout(), DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = terminal::disable_raw_mode();
    }
}

pub enum Signal {
    #[cfg_attr(not(unix), allow(dead_code))]
    Suspend,
    Fatal(i32),
}

/// Catches the signals that would stop or end the process before it has cleaned up, and holds the
/// number of the last, or 0. Those that ask for a stop are the session's.
pub struct Signals(Arc<AtomicUsize>);

impl Signals {
    pub fn register() -> io::Result<Self> {
        let latest = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        {
            use signal_hook::consts::{SIGALRM, SIGQUIT, SIGTSTP, SIGUSR2};
            for signal in not_ignored(&[SIGALRM, SIGQUIT, SIGTSTP, SIGUSR2]) {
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

/// Those of `signals` that the process was not started ignoring, as `nohup` does with SIGHUP.
///
/// Only Linux tells that to safe code. Elsewhere `nohup` shows by having taken the terminal away.
#[cfg(unix)]
pub fn not_ignored(signals: &[i32]) -> Vec<i32> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|digits| u128::from_str_radix(digits.trim(), 16).ok());
    let is_ignored = |signal: i32| match mask {
        Some(mask) => mask >> (signal - 1) & 1 == 1,
        None => signal == signal_hook::consts::SIGHUP && !io::stderr().is_terminal(),
    };
    signals.iter().copied().filter(|&signal| !is_ignored(signal)).collect()
}

/// Ends the process as the signal would have, and returns only if that fails.
pub fn die_of(number: i32) -> io::Error {
    crate::files::discard_unfinished();
    let failure = signal_hook::low_level::emulate_default_handler(number).err();
    failure.unwrap_or_else(|| io::ErrorKind::Interrupted.into())
}

/// Stops the process as Ctrl-Z would have, and returns when it is continued.
pub fn suspend() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
    Ok(())
}
