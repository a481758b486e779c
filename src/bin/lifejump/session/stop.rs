//! An early stop says why it happened, what was saved, and the exact command that goes on.

use std::fmt;
use std::path::{Path, PathBuf};

use lifejump::{BigUint, Error};

use super::{Loaded, memory, signals};
use crate::args::Invocation;
use crate::{files, text};

/// The options that a checkpoint has absorbed, and the time limit that has been used up.
const SPENT: [&str; 8] =
    ["generations", "rule", "torus", "set", "clear", "toggle", "from", "timeout"];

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
            Error::Cancelled => Some(signals::reason()),
            Error::TimedOut => Some(Self::Timeout),
            Error::OutOfMemory { needed, .. } => {
                Some(Self::Memory { needed: memory::process_needs(*needed) })
            }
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
}

/// The error of a run that stopped short. It displays as the whole message for the user.
#[derive(Debug)]
pub struct Stopped {
    reason: Reason,
    reached: Option<BigUint>,
    work: Work,
}

/// What became of the work done.
#[derive(Debug)]
enum Work {
    NoneDone,
    NotKept,
    SaveFailed(String),
    Saved { path: PathBuf, resume: Box<Invocation> },
}

impl Stopped {
    pub(super) fn new(
        reason: Reason,
        loaded: &Loaded,
        saved: Option<anyhow::Result<&Path>>,
    ) -> Self {
        let work = match saved {
            None => Work::NotKept,
            Some(Err(error)) => Work::SaveFailed(format!("{error:#}")),
            Some(Ok(path)) => {
                Work::Saved { path: path.into(), resume: resume(reason, loaded, path).into() }
            }
        };
        Self { reason, reached: Some(loaded.universe.generation().clone()), work }
    }

    /// Before any work, it is plain that the library would need this many bytes.
    pub fn out_of_memory(needed: u64) -> Self {
        let reason = Reason::Memory { needed: memory::process_needs(needed) };
        Self { reason, reached: None, work: Work::NoneDone }
    }

    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// Adds `--option value` to the command that resumes.
    pub fn resume_with(&mut self, option: &str, value: &impl fmt::Display) {
        if let Work::Saved { resume, .. } = &mut self.work {
            **resume = resume.clone().with(option, value.to_string());
        }
    }
}

impl std::error::Error for Stopped {}

impl fmt::Display for Stopped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.reached {
            Some(reached) => write!(f, "stopped at generation {}", text::shorten(reached))?,
            None => write!(f, "stopped")?,
        }
        write!(f, ": {}", self.reason)?;
        match &self.work {
            Work::NoneDone => Ok(()),
            Work::NotKept => write!(f, "\nNothing was saved; --checkpoint FILE keeps such work."),
            Work::SaveFailed(cause) => write!(f, "\nThat generation could not be saved: {cause}"),
            Work::Saved { path, resume } => {
                let path = files::name_of(path);
                write!(f, "\nThat generation is saved in {path}. To resume:\n  {}", resume.line())
            }
        }
    }
}

/// The command that was typed, changed to start from the checkpoint and end at the same generation.
fn resume(reason: Reason, loaded: &Loaded, checkpoint: &Path) -> Invocation {
    let typed = Invocation::typed();
    // An expression can be thousands of times shorter than its digits.
    let expression = match (typed.value("generations"), &loaded.metadata.generation) {
        (Some(count), start) if *start == BigUint::ZERO => Some(count.to_owned()),
        (Some(count), start) => Some(format!("{start}+({count})")),
        (None, _) => typed.value("to").map(str::to_owned),
    };
    // A film goes on past its first frame, and cannot resume at a generation that has passed.
    let reached = loaded.universe.generation();
    let expression = expression.filter(|_| *reached <= loaded.target);
    let spellings = expression.into_iter().chain([reached.max(&loaded.target).to_string()]);
    let target = spellings.min_by_key(String::len).expect("there are always the digits");

    let looks_like_option = checkpoint.as_os_str().as_encoded_bytes().starts_with(b"-");
    let pattern = Path::new(if looks_like_option { "." } else { "" }).join(checkpoint);
    let resume = typed.without(&SPENT).with_pattern(pattern).with("to", target);
    if matches!(reason, Reason::Memory { .. }) { resume.without(&["memory"]) } else { resume }
}
