//! Stopping early: a flag that another thread can raise, and a deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::error::{Error, Result};

/// Stops long work from another thread. Clones share one flag.
///
/// ```
/// use lifejump::{CancelHandle, Error, Settings, Universe};
///
/// let handle = CancelHandle::new();
/// let settings = Settings::new().cancel_handle(handle.clone());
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
}

impl Interrupt {
    /// This interrupt, which also fires at `deadline`.
    pub(crate) fn until(&self, deadline: Option<Instant>) -> Self {
        Self { deadline: self.deadline.into_iter().chain(deadline).min(), ..self.clone() }
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.cancel.is_cancelled() {
            Err(Error::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Err(Error::TimedOut)
        } else {
            Ok(())
        }
    }
}
