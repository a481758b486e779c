//! One line on the terminal that shows a long run is alive: generation, rate, memory and time.
//!
//! The engine only notes where it is. A thread of its own draws the line, so the clock keeps
//! ticking through one huge jump. When nobody is watching there is no thread at all.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use lifejump::{BigUint, Universe};

use crate::text;

/// Work that is done sooner than this never shows a line.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(200);

/// The progress line, or nothing if standard error is no terminal.
#[derive(Clone)]
pub struct Progress(Option<Arc<Mutex<State>>>);

/// While one of these lives, the line may be drawn.
pub struct Showing<'a> {
    progress: &'a Progress,
    outermost: bool,
}

struct State {
    started: Instant,
    showing_since: Option<Instant>,
    bar: Option<ProgressBar>,
    /// `None` while loading.
    position: Option<Position>,
}

struct Position {
    first: BigUint,
    /// When the universe was at `first`.
    since: Instant,
    generation: BigUint,
    memory: u64,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        if quiet || !io::stderr().is_terminal() {
            return Self(None);
        }
        let state =
            State { started: Instant::now(), showing_since: None, bar: None, position: None };
        let state = Arc::new(Mutex::new(state));
        let watched = Arc::downgrade(&state);
        let ticker = thread::Builder::new().spawn(move || {
            while let Some(state) = watched.upgrade() {
                lock(&state).draw();
                thread::sleep(TICK);
            }
        });
        Self(ticker.is_ok().then_some(state))
    }

    /// Has `universe` report to the line.
    pub fn follow(&self, universe: &mut Universe) {
        let Some(state) = self.0.clone() else { return };
        let first = universe.generation().clone();
        let memory = universe.pattern().memory() as u64;
        let since = Instant::now();
        lock(&state).position = Some(Position { generation: first.clone(), first, since, memory });
        universe.on_progress(move |progress| {
            if let Some(position) = &mut lock(&state).position {
                position.generation.clone_from(&progress.generation);
                position.memory = progress.memory as u64;
            }
        });
    }

    /// Shows the line, after a second and on a terminal, until the value is dropped.
    pub fn show(&self) -> Showing<'_> {
        let hidden = self.0.as_deref().map(lock).filter(|state| state.showing_since.is_none());
        let outermost =
            hidden.map(|mut state| state.showing_since = Some(Instant::now())).is_some();
        Showing { progress: self, outermost }
    }

    /// Takes the line off the screen while `print` runs.
    pub fn suspend(&self, print: impl FnOnce()) {
        let mut state = self.0.as_deref().map(lock);
        state.iter_mut().for_each(|state| state.clear());
        print();
    }
}

impl Drop for Showing<'_> {
    fn drop(&mut self) {
        if let (true, Some(state)) = (self.outermost, &self.progress.0) {
            let mut state = lock(state);
            state.showing_since = None;
            state.clear();
        }
    }
}

impl State {
    fn draw(&mut self) {
        // While loading, the user may be typing the pattern on this very terminal.
        let Some(position) = &self.position else {
            return;
        };
        if self.showing_since.is_none_or(|since| since.elapsed() < DELAY) {
            return;
        }
        let elapsed = self.started.elapsed();
        let done = &position.generation - (&position.first).min(&position.generation);
        let line = format!(
            "generation {}, {} a second, {}, {}",
            text::shorten(&position.generation),
            text::shorten(&(done * 1000u32 / position.since.elapsed().as_millis().max(1))),
            text::bytes(position.memory),
            humantime::format_duration(Duration::from_secs(elapsed.as_secs())),
        );
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template("{spinner} {wide_msg}");
            ProgressBar::new_spinner().with_style(style.expect("the template is valid"))
        });
        bar.set_message(line);
        bar.tick();
    }

    fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

fn lock(state: &Mutex<State>) -> MutexGuard<'_, State> {
    state.lock().unwrap_or_else(PoisonError::into_inner)
}
