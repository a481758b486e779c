//! Bounded grids, and the direct engine.

use super::{Engine, Hashlife, Run, Setup};
use crate::error::{Error, Result};
use crate::pattern::Pattern;

/// What lasts from one run to the next. The universe replaces it with the default whenever the
/// cells, the generation, the rule, the grid or the settings are changed from outside.
#[derive(Default)]
pub(crate) struct Finite;

impl Finite {
    /// Runs on any grid but the plane, and on the plane for `Engine::Direct`. Returns the engine
    /// that did the work. The memory limit is that of `pattern.store`.
    pub(crate) fn advance(
        &mut self,
        _hashlife: &mut Hashlife,
        _pattern: &mut Pattern,
        _setup: Setup<'_>,
        _run: &mut Run<'_>,
    ) -> Result<Engine> {
        Err(Error::Unsupported("bounded grids and the direct engine".into()))
    }
}
