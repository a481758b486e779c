//! What each operation does to the cells, and to the grid that they are on.

use std::ffi::OsString;

use anyhow::bail;
use lifejump::format::{Document, Metadata};
use lifejump::{BigInt, BigUint, Grid, Pattern, Point, Rect, Symmetry, Universe};

use super::operations::Operation;
use crate::args::Size;

/// The pattern being edited.
pub struct Scene {
    pub pattern: Pattern,
    pub metadata: Metadata,
}

/// What operations need besides their own value.
pub struct Tools<'a> {
    pub open: &'a dyn Fn(&OsString) -> anyhow::Result<Document>,
    pub pitch: BigUint,
    pub margin: BigUint,
}

impl Scene {
    pub fn apply(mut self, operation: &Operation, tools: &Tools) -> anyhow::Result<Self> {
        self.pattern = match operation {
            Operation::Crop(rect) => self.pattern.crop(rect)?,
            Operation::Shift(by) => self.pattern.shift(by),
            Operation::ToOrigin => placed(self.pattern, &Point::default()),
            Operation::Turn(symmetry) => self.turn(*symmetry)?,
            Operation::Tile { copies, pitch } => self.tile(copies, pitch.clone())?,
            Operation::Combine { how, other, at } => {
                let other = (tools.open)(other)?.pattern;
                how(&self.pattern, &if let Some(at) = at { placed(other, at) } else { other })?
            }
            Operation::Metafy { off, on } => {
                self.metafy((tools.open)(off)?, (tools.open)(on)?, tools)?
            }
        };
        self.pattern = match self.torus() {
            Some(torus) => self.pattern.fold(&torus.width, &torus.height)?,
            None => {
                // A universe refuses cells that are off its grid.
                Universe::new(self.pattern).with_grid(self.metadata.grid.clone())?.into_pattern()
            }
        };
        Ok(self)
    }

    /// The cells of the grid, if it is a plain torus.
    fn torus(&self) -> Option<Rect> {
        let rect = self.metadata.grid.rect()?;
        let torus = Grid::torus(rect.width.clone(), rect.height.clone()).ok()?;
        (torus == self.metadata.grid).then_some(rect)
    }

    /// A finite grid turns as a whole, about its middle.
    fn turn(&mut self, symmetry: Symmetry) -> anyhow::Result<Pattern> {
        let turned = self.pattern.transform(symmetry)?;
        let Some(grid) = self.metadata.grid.rect() else { return Ok(turned) };
        let last = symmetry.apply(&(&grid.end() - &Point::new(1, 1)));
        if self.torus().is_some() {
            self.metadata.grid = Grid::torus(last.x.magnitude() + 1u8, last.y.magnitude() + 1u8)?;
        }
        Ok(turned.shift((-last.x.min(BigInt::ZERO), -last.y.min(BigInt::ZERO))))
    }

    /// Without a pitch the copies touch: those of the bounding box, or of a whole torus.
    fn tile(&mut self, copies: &Size, pitch: Option<Point>) -> anyhow::Result<Pattern> {
        let pitch = match (pitch, self.torus(), self.pattern.bounds()) {
            (Some(pitch), ..) => pitch,
            (None, Some(torus), _) => {
                let (width, height) =
                    (&torus.width * &copies.width, &torus.height * &copies.height);
                self.metadata.grid = Grid::torus(width, height)?;
                torus.end()
            }
            (None, None, bounds) => {
                bounds.map(|b| Point::new(b.width, b.height)).unwrap_or_default()
            }
        };
        Ok(self.pattern.tile(copies.width.clone(), copies.height.clone(), pitch)?)
    }

    /// The result is a new pattern under the unit cells' rule, and a torus grows by the pitch.
    fn metafy(&mut self, off: Document, on: Document, tools: &Tools) -> anyhow::Result<Pattern> {
        let Tools { pitch, margin, .. } = tools;
        let mut metadata = Metadata::default();
        metadata.rule = on.metadata.rule;
        let area = if let Some(torus) = self.torus() {
            metadata.grid = Grid::torus(&torus.width * pitch, &torus.height * pitch)?;
            torus
        } else if self.metadata.grid.is_plane() {
            self.pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0)).grown(margin.clone())
        } else {
            bail!("it works on the plane and on a torus, not on the grid {}", self.metadata.grid);
        };
        self.metadata = metadata;

        // The two move together, as their files say how one lies relative to the other.
        let boxes = off.pattern.bounds().into_iter().chain(on.pattern.bounds());
        let back = -&boxes.reduce(|a, b| a.hull(&b)).map(|both| both.corner()).unwrap_or_default();
        let (off, on) = (off.pattern.shift(&back), on.pattern.shift(&back));
        Ok(self.pattern.metafy(&off, &on, pitch.clone(), &area)?)
    }
}

/// `pattern` with the top left of its bounding box at `corner`.
fn placed(pattern: Pattern, corner: &Point) -> Pattern {
    let now = pattern.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
    pattern.shift(corner - &now)
}
