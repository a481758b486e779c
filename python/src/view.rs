//! The viewer's server, for `lifejump/_viewer.py`.

use std::sync::{Mutex, MutexGuard, PoisonError};

use lifejump::format::Document;
use lifejump::fs::Output;
use lifejump::view::{self, Options};
use pyo3::prelude::*;

use crate::errors::{Result, refusal};
use crate::files::World;
use crate::job::Job;
use crate::pattern::Pattern;

#[pyclass(frozen, name = "_Server", module = "lifejump._core")]
pub struct Server {
    /// That of the page, and the one to start a browser with.
    #[pyo3(get)]
    addresses: (String, String),
    /// Locked only without the GIL.
    stage: Mutex<Stage>,
}

enum Stage {
    Open(view::Server),
    /// With the last generation, if it fitted.
    Closed(Option<Box<Document>>),
}

impl Server {
    pub fn start(
        pattern: &Pattern,
        job: &Job,
        py: Python<'_>,
        port: u16,
        plays: bool,
    ) -> Result<Self> {
        let (turn, mut options) = (job.turn(None), Options::default());
        (options.port, options.plays) = (port, plays);
        options.reading = World::default().options(&turn.limits).marks(true);
        let server =
            py.detach(|| Result::Ok(view::Server::start(&pattern.universe(&turn)?, options)?))?;
        let addresses = (server.address(), server.launch_address());
        Ok(Self { addresses, stage: Stage::Open(server).into() })
    }

    fn stage(&self) -> MutexGuard<'_, Stage> {
        self.stage.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl Server {
    fn is_running(&self, py: Python<'_>) -> bool {
        py.detach(|| matches!(&*self.stage(), Stage::Open(server) if server.is_running()))
    }

    fn pattern(&self, py: Python<'_>) -> Result<Pattern> {
        let document = Job::new(py).run(|turn| match &*self.stage() {
            Stage::Open(server) => Ok(server.to_document(&turn.limits)?),
            Stage::Closed(Some(last)) => {
                Ok(Document::new(last.pattern.copy_within(&turn.limits)?, last.metadata.clone()))
            }
            Stage::Closed(None) => {
                Err(refusal("the viewer's last generation did not fit in memory"))
            }
        })?;
        Pattern::wrap(py, document)
    }

    /// Gives the file that each unsaved edit was rescued to, or None if that failed.
    fn close(&self, py: Python<'_>) -> Vec<Option<String>> {
        py.detach(|| {
            let mut stage = self.stage();
            let mut editor = match std::mem::replace(&mut *stage, Stage::Closed(None)) {
                Stage::Open(server) => server.close(),
                closed => {
                    *stage = closed;
                    return Vec::new();
                }
            };
            let paths = Output::macrocell("view").rescue_edits(&mut editor);
            *stage = Stage::Closed(editor.to_document().ok().map(Box::new));
            paths.into_iter().map(|path| Some(path?.display().to_string())).collect()
        })
    }
}
