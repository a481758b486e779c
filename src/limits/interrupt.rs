//! Stopping early: a flag that another thread can raise, a deadline, and an allowance of work.
//!
//! Work is counted in units of about a nanosecond. Unlike time, the count does not depend on how
//! busy the machine is, so it is what every limit that the user did not set is measured in.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Instant;

use crate::error::{Error, Result};

/// Stops long work from another thread. Clones share one flag.
///
/// ```
/// use lifejump::{CancelHandle, Error, Limits, Settings, Universe};
///
/// let handle = CancelHandle::new();
/// let settings = Settings::new().limits(Limits::default().cancel_handle(handle.clone()));
/// let mut universe = Universe::new("b2o$2o$bo!".parse()?).with_settings(settings);
///
/// handle.cancel();
/// assert_eq!(universe.advance_to(1103u32), Err(Error::Cancelled));
/// handle.reset();
/// universe.advance_to(1103u32)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct CancelHandle(Arc<AtomicBool>);

impl CancelHandle {
    /// A handle that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Makes all work under this handle end with [`Error::Cancelled`], until [`Self::reset`].
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets work go on again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] has been called since the last reset.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// What long work polls, a few times a second at least.
#[derive(Debug, Clone, Default)]
pub(crate) struct Interrupt {
    pub cancel: CancelHandle,
    pub deadline: Option<Instant>,
    /// Like the deadline, but the work is going to be resumed.
    pause: Option<Instant>,
    meter: Option<Meter>,
}

#[derive(Debug, Clone)]
struct Meter {
    /// The work done under this interrupt and all its clones.
    spent: Arc<AtomicU64>,
    limit: u64,
}

impl Interrupt {
    /// This interrupt, which also fires for a pause at `time`.
    #[cfg(feature = "fs")]
    pub(crate) fn pausing_at(&self, time: Option<Instant>) -> Self {
        Self { pause: self.pause.into_iter().chain(time).min(), ..self.clone() }
    }

    /// Whether the user's own limits have fired.
    pub(crate) fn is_final(&self) -> bool {
        self.cancel.is_cancelled() || has_passed(self.deadline)
    }

    /// This interrupt, which counts work and fires after `work` more, whatever it allowed before.
    pub(crate) fn allowing(&self, work: u64) -> Self {
        let spent = self.meter.as_ref().map(|meter| meter.spent.clone()).unwrap_or_default();
        let limit = self.spent().saturating_add(work);
        Self { meter: Some(Meter { spent, limit }), ..self.clone() }
    }

    /// The work counted so far.
    pub(crate) fn spent(&self) -> u64 {
        self.meter.as_ref().map_or(0, |meter| meter.spent.load(Ordering::Relaxed))
    }

    /// The work that may still be done.
    pub(crate) fn allowance(&self) -> u64 {
        self.meter.as_ref().map_or(u64::MAX, |meter| meter.limit.saturating_sub(self.spent()))
    }

    pub(crate) fn spend(&self, work: u64) {
        if let Some(meter) = &self.meter {
            meter.spent.fetch_add(work, Ordering::Relaxed);
        }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            Err(Error::Cancelled)
        } else if self.allowance() == 0 || has_passed(self.deadline) || has_passed(self.pause) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }
}

fn has_passed(time: Option<Instant>) -> bool {
    time.is_some_and(|time| Instant::now() >= time)
}
