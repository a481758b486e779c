//! A document becomes a universe: on the grid, and with the cells, that the options ask for.

use std::mem::ManuallyDrop;

use anyhow::{Context, bail};
use lifejump::format::{Document, Metadata};
use lifejump::{BigUint, Grid, Pattern, Settings, Universe};

use crate::args::{Edit, Evolve};

/// A pattern that is ready to evolve.
pub struct Loaded {
    pub universe: Universe,
    /// The name and comments; [`Self::current_metadata`] has the generation reached.
    pub metadata: Metadata,
    /// The generation that `-g` or `--to` asks for.
    pub target: BigUint,
}

impl Loaded {
    pub(super) fn new(
        mut document: Document,
        options: &Evolve,
        settings: Settings,
    ) -> anyhow::Result<Self> {
        if let Some(size) = &options.torus {
            if options.rule.as_ref().is_some_and(|rule| rule.grid.is_some()) {
                bail!("--torus and the suffix of --rule both name a grid; give only one of them");
            }
            document.metadata.grid = Grid::torus(size.width.clone(), size.height.clone())?;
            document.pattern = document.pattern.fold(&size.width, &size.height)?;
        }
        let metadata = document.metadata.clone();
        let start = &metadata.generation;
        let target = match (&options.to, &options.generations) {
            (Some(to), _) if to < start => bail!(
                "generation {} has passed: the pattern is at generation {}",
                crate::text::shorten(to),
                crate::text::shorten(start)
            ),
            (Some(to), _) => to.clone(),
            (None, Some(generations)) => start + generations,
            (None, None) => start.clone(),
        };
        let mut universe = Universe::from_document(document)?.with_settings(settings);
        for (edit, cell) in &options.edits.0 {
            let changed = match edit {
                Edit::Set => universe.set(cell, true),
                Edit::Clear => universe.set(cell, false),
                Edit::Toggle => universe.toggle(cell),
            };
            changed.with_context(|| format!("cannot change the cell {cell}"))?;
        }
        Ok(Self { universe, metadata, target })
    }

    /// The generations still to go.
    pub fn remaining(&self) -> BigUint {
        &self.target - self.universe.generation().min(&self.target)
    }

    /// What to save with the pattern as it is now.
    pub fn current_metadata(&self) -> Metadata {
        let mut metadata = self.metadata.clone();
        metadata.generation.clone_from(self.universe.generation());
        metadata
    }

    /// Leaves the memory to the end of the process, which returns it faster than freeing does.
    pub fn abandon(self) {
        let _ = ManuallyDrop::new(self);
    }

    pub(super) fn replace_pattern(&mut self, pattern: Pattern) {
        self.universe = Universe::new(pattern)
            .with_rule(self.universe.rule().clone())
            .with_generation(self.universe.generation().clone())
            .with_settings(self.universe.settings().clone());
    }
}
