//! One generation as it is to be drawn: the cells, folded if asked, and what is said about them.

use std::borrow::Cow;

use lifejump::{BigUint, Grid, Pattern, Rect, Result, Rule, Universe};

use crate::args::Size;
use crate::{report, text};

pub struct Scene<'a> {
    pub pattern: Cow<'a, Pattern>,
    pub generation: BigUint,
    pub rule: Rule,
    pub grid: Grid,
    /// The whole of a finite grid or a folded view.
    pub edges: Option<Rect>,
    /// Under a B0 rule: the cells drawn are the dead ones.
    pub background_alive: bool,
}

impl<'a> Scene<'a> {
    pub fn of(universe: &'a Universe, fold: Option<&Size>) -> Result<Self> {
        let (pattern, edges) = match fold {
            Some(Size { width, height }) => (
                Cow::Owned(universe.pattern().fold(width, height)?),
                Some(Rect::new(0, 0, width.clone(), height.clone())),
            ),
            None => (Cow::Borrowed(universe.pattern()), universe.grid().rect()),
        };
        Ok(Self {
            pattern,
            generation: universe.generation().clone(),
            rule: universe.rule().clone(),
            grid: universe.grid().clone(),
            edges,
            background_alive: universe.background_alive(),
        })
    }

    pub fn into_owned(self) -> Scene<'static> {
        Scene { pattern: Cow::Owned(self.pattern.into_owned()), ..self }
    }

    /// What a picture of everything must cover: the live cells, and each side that the grid bounds.
    pub fn extent(&self) -> Option<Rect> {
        if self.edges.is_some() {
            return self.edges.clone();
        }
        let mut extent = self.pattern.bounds()?;
        if let Some(width) = self.grid.width() {
            (extent.x, extent.width) = (0.into(), width.clone());
        }
        if let Some(height) = self.grid.height() {
            (extent.y, extent.height) = (0.into(), height.clone());
        }
        Some(extent)
    }

    /// The extent, grown to keep what `earlier` generations covered.
    pub fn extent_with(&self, earlier: Option<Rect>) -> Option<Rect> {
        self.extent().into_iter().chain(earlier).reduce(|a, b| a.hull(&b))
    }

    /// The cells to draw for `rect`. Zoomed out, a dot at its edge would show cells beyond it too.
    pub fn cropped(&self, rect: Option<&Rect>) -> Result<Cow<'_, Pattern>> {
        Ok(match rect {
            Some(rect) => Cow::Owned(self.pattern.crop(rect)?),
            None => Cow::Borrowed(&self.pattern),
        })
    }

    /// `generation 9, population 5`, and a warning if the picture is a negative.
    pub fn caption(&self) -> String {
        let population = report::population(&self.pattern.population(), self.background_alive);
        format!("generation {}, population {population}", text::shorten(&self.generation))
    }
}
