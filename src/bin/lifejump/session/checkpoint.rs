//! A checkpoint is an ordinary macrocell file, replaced atomically, so a kill costs one interval.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::bail;
use lifejump::format::Metadata;
use lifejump::{BigUint, Pattern};

use super::Loaded;
use crate::files::{self, Output};

/// A pause unwinds the jump in progress, so pauses are never closer together than this.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(10);

/// Where, and how often, unfinished work is saved.
pub struct Checkpoint {
    output: Output,
    interval: Option<Duration>,
    wait: Cell<Duration>,
    due: Cell<Option<Instant>>,
    saved_generation: RefCell<Option<BigUint>>,
}

impl Checkpoint {
    /// For `--checkpoint`. Fails now, rather than hours in, if the file cannot be written.
    pub fn periodic(path: &Path, interval: Duration) -> anyhow::Result<Self> {
        if path == "-" {
            bail!("--checkpoint needs a file, as standard output cannot be replaced");
        }
        files::check_writable(path)?;
        Ok(Self::new(path.into(), Some(interval.max(SHORTEST_INTERVAL))))
    }

    /// `OUTPUT.partial.mc`, which nobody takes for the result. Streams and devices have no sibling.
    pub fn beside(output: &Path) -> Option<Self> {
        let is_stream = output == "-" || output.metadata().is_ok_and(|found| !found.is_file());
        let is_alias = output.starts_with("/dev") || output.starts_with("/proc");
        let mut name = output.as_os_str().to_owned();
        name.push(".partial.mc");
        (!is_stream && !is_alias).then(|| Self::new(name.into(), None))
    }

    fn new(path: PathBuf, interval: Option<Duration>) -> Self {
        Self {
            output: Output::macrocell(path),
            interval,
            wait: Cell::new(interval.unwrap_or_default()),
            due: Cell::new(interval.and_then(|interval| Instant::now().checked_add(interval))),
            saved_generation: RefCell::new(None),
        }
    }

    /// The time between saves, unless it is written only on stopping early.
    pub fn interval(&self) -> Option<Duration> {
        self.interval
    }

    /// When the engine should next pause.
    pub fn due(&self) -> Option<Instant> {
        self.due.get()
    }

    /// Saves if it is time to, and sets the next time.
    pub fn save_if_due(&self, loaded: &mut Loaded) -> anyhow::Result<()> {
        let (Some(interval), Some(due)) = (self.interval, self.due()) else {
            return Ok(());
        };
        let started = Instant::now();
        if started < due {
            return Ok(());
        }
        let (wait, outcome) = if self.is_current(loaded) {
            // Not one step finished in the last wait, so the next must be longer.
            (self.wait.get().saturating_mul(2), Ok(()))
        } else {
            loaded.universe.make_room();
            // The run goes on after a failure, so a rescued copy would only be litter.
            let outcome = self.update(loaded, Output::write);
            // However short the interval, most of the time goes to computing.
            (interval.max(started.elapsed() * 4), outcome)
        };
        self.wait.set(wait);
        self.due.set(Instant::now().checked_add(wait));
        outcome
    }

    /// Brings a periodic checkpoint up to the end, so that a later run can go further.
    pub fn save_final(&self, loaded: &Loaded) -> anyhow::Result<()> {
        if self.interval.is_some() { self.save(loaded).map(drop) } else { Ok(()) }
    }

    /// Saves the last finished generation, and says where. If the file cannot be written, the
    /// error says where it was rescued to.
    pub fn save(&self, loaded: &Loaded) -> anyhow::Result<&Path> {
        self.update(loaded, Output::save)?;
        Ok(self.output.path())
    }

    fn update(
        &self,
        loaded: &Loaded,
        write: fn(&Output, &Pattern, &Metadata) -> anyhow::Result<Vec<String>>,
    ) -> anyhow::Result<()> {
        if !self.is_current(loaded) {
            write(&self.output, loaded.universe.pattern(), &loaded.current_metadata())?;
            self.saved_generation.replace(Some(loaded.universe.generation().clone()));
        }
        Ok(())
    }

    fn is_current(&self, loaded: &Loaded) -> bool {
        self.saved_generation.borrow().as_ref() == Some(loaded.universe.generation())
    }
}
