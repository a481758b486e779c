//! Editing a pattern on its grid. On a torus, cells that leave one edge come in at the other. On
//! any other bounded grid, a cell that leaves is an error.

use num_bigint::{BigInt, BigUint};

use crate::format::{Document, Metadata};
use crate::{Error, Grid, Pattern, Point, Rect, Result, Symmetry};

/// Edits that keep the cells on the grid, as [`Self::set_pattern`] does. After an error the
/// document is as it was.
///
/// ```
/// use lifejump::{Symmetry, format};
///
/// let mut document = format::parse("o!")?;
/// document.set_torus(5u8, 3u8)?;
/// document.shift((-1, 0))?;
/// document.transform(Symmetry::Rotate90)?;
/// assert_eq!(document.metadata.grid.to_string(), "T3,5");
/// assert!(document.pattern.get((2, 4)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Document {
    /// Replaces the cells. A torus wraps them, and other bounded grids refuse any that lie outside.
    /// States that the rule lacks are refused too.
    pub fn set_pattern(&mut self, pattern: Pattern) -> Result<()> {
        self.metadata.rule.check_states(pattern.highest_state())?;
        self.put(pattern, self.metadata.grid.clone())
    }

    /// Makes the grid a torus, on which the cell (x, y) goes to (x mod `width`, y mod `height`).
    pub fn set_torus(
        &mut self,
        width: impl Into<BigUint>,
        height: impl Into<BigUint>,
    ) -> Result<()> {
        self.set_grid(torus(width.into(), height.into())?)
    }

    /// Moves every cell.
    pub fn shift(&mut self, by: impl Into<Point>) -> Result<()> {
        let by = by.into();
        self.pattern.tree = self.pattern.tree.shifted(&by);
        self.set_grid(self.metadata.grid.clone()).inspect_err(|_| {
            self.pattern.tree = self.pattern.tree.shifted(&-&by);
        })
    }

    /// Adds the live cells of `piece`, with the top left of their bounding box at `corner`. They
    /// replace any that are there.
    pub fn paste(&mut self, piece: Pattern, corner: impl Into<Point>) -> Result<()> {
        let piece = piece.move_to(corner);
        let pasted = match self.metadata.rule.states() {
            2 => self.pattern.union(&piece)?,
            _ => {
                let piece = self.wrapped(piece)?;
                self.pattern.difference(&piece)?.union(&piece)?
            }
        };
        self.set_pattern(pasted)
    }

    /// Keeps the cells in `rect`, which wraps across joined edges.
    pub fn crop(&mut self, rect: &Rect) -> Result<()> {
        self.pattern = self.pattern.crop_to_any(&self.metadata.grid.cover(rect)?)?;
        Ok(())
    }

    /// Rotates or reflects about the cell (0,0). A bounded grid turns as a whole, with the way its
    /// edges are joined; if no [`Grid`] is joined like that, this fails. The rule stays as it is,
    /// with a [warning](Self::warnings) if the turned cells will have another future.
    pub fn transform(&mut self, symmetry: Symmetry) -> Result<()> {
        let Metadata { grid, rule, .. } = &self.metadata;
        let turned_grid = grid.transformed(symmetry).ok_or_else(|| {
            Error::Unsupported(format!("no suffix names the grid {grid} after {symmetry}"))
        })?;
        let last = &grid.across(&Rect::new(0, 0, 1, 1)).end() - &Point::new(1, 1);
        let last = symmetry.apply(&last);
        let back = (-last.x.min(BigInt::ZERO), -last.y.min(BigInt::ZERO));
        let (is_not, will) =
            if rule.states() == 2 { ("is not", "will") } else { ("may not be", "may") };
        let warning = (!rule.has_symmetry(symmetry)).then(|| {
format!("the rule {rule} {is_not} symmetric under {symmetry}, so the cells {will} evolve differently")
});
        self.put(self.pattern.transform(symmetry)?.shift(back), turned_grid)?;
        self.warnings.extend(warning);
        Ok(())
    }

    /// Makes `columns` by `rows` [copies](Pattern::tile), `pitch` apart. Without a pitch they
    /// touch: the copies of the bounding box, or those of a whole torus, which grows to hold them.
    pub fn tile(
        &mut self,
        columns: impl Into<BigUint>,
        rows: impl Into<BigUint>,
        pitch: Option<Point>,
    ) -> Result<()> {
        let (columns, rows, mut grid) = (columns.into(), rows.into(), self.metadata.grid.clone());
        let size = |rect: Rect| Point::new(rect.width, rect.height);
        let pitch = match (pitch, plain_torus(&grid)) {
            (Some(pitch), _) => pitch,
            (None, Some(rect)) => {
                grid = torus(&rect.width * &columns, &rect.height * &rows)?;
                size(rect)
            }
            (None, None) => self.pattern.bounds().map(size).unwrap_or_default(),
        };
        self.put(self.pattern.tile(columns, rows, pitch)?, grid)
    }

    /// Replaces each cell by a [unit cell](Pattern::metafy): those of a whole torus, which grows
    /// by the pitch, or on the plane those of the bounding box and `margin` more on each side.
    ///
    /// The result is a new pattern under the rule of `on`, at generation 0.
    pub fn metafy(
        &mut self,
        off: Self,
        on: Self,
        pitch: impl Into<BigUint>,
        margin: impl Into<BigUint>,
    ) -> Result<()> {
        let (pitch, grid) = (pitch.into(), &self.metadata.grid);
        let (grid, area) = if let Some(rect) = plain_torus(grid) {
            (torus(&rect.width * &pitch, &rect.height * &pitch)?, rect)
        } else if grid.is_plane() {
            let bounds = self.pattern.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
            (Grid::plane(), bounds.grown(margin.into()))
        } else {
            let message = format!("unit cells need the plane or a torus, not the grid {grid}");
            return Err(Error::Unsupported(message));
        };
        // The two move together, as their files say how one lies relative to the other.
        let boxes = off.pattern.bounds().into_iter().chain(on.pattern.bounds());
        let back = -&boxes.reduce(|a, b| a.hull(&b)).map(|both| both.corner()).unwrap_or_default();
        let units = [off.pattern, on.pattern].map(|unit| unit.shift(&back));
        let cells = self.pattern.metafy(&units[0], &units[1], pitch, &area)?;
        on.metadata.rule.check_states(cells.highest_state())?;
        self.put(cells, grid.clone())?;
        self.metadata = Metadata { rule: on.metadata.rule, grid, ..Metadata::default() };
        Ok(())
    }

    /// `pattern` as it would lie on the grid.
    pub(crate) fn wrapped(&self, pattern: Pattern) -> Result<Pattern> {
        Ok(wrap(&pattern, &self.metadata.grid)?.unwrap_or(pattern))
    }

    fn set_grid(&mut self, grid: Grid) -> Result<()> {
        if let Some(wrapped) = wrap(&self.pattern, &grid)? {
            self.pattern = wrapped;
        }
        self.metadata.grid = grid;
        Ok(())
    }

    fn put(&mut self, pattern: Pattern, grid: Grid) -> Result<()> {
        self.pattern = wrap(&pattern, &grid)?.unwrap_or(pattern);
        self.metadata.grid = grid;
        Ok(())
    }
}

impl Pattern {
    /// The same cells, [shifted](Self::shift) so that their bounding box starts at `corner`.
    #[must_use]
    pub fn move_to(self, corner: impl Into<Point>) -> Self {
        let now = self.bounds().map(|bounds| bounds.corner()).unwrap_or_default();
        self.shift(&corner.into() - &now)
    }
}

/// `pattern` wrapped onto `grid`, or `None` if it lies there already.
fn wrap(pattern: &Pattern, grid: &Grid) -> Result<Option<Pattern>> {
    if grid.is_plane() {
        return Ok(None);
    }
    match (pattern.bounds().map_or(Ok(()), |bounds| grid.check_fits(&bounds)), plain_torus(grid)) {
        (Err(_), Some(rect)) => pattern.fold(&rect.width, &rect.height).map(Some),
        (fits, _) => fits.map(|()| None),
    }
}

/// The cells of `grid`, if it is a finite torus whose edges are joined without a shift.
fn plain_torus(grid: &Grid) -> Option<Rect> {
    grid.rect().filter(|rect| torus(rect.width.clone(), rect.height.clone()).as_ref() == Ok(grid))
}

fn torus(width: BigUint, height: BigUint) -> Result<Grid> {
    Grid::torus(width, height).map_err(|error| Error::Unsupported(error.to_string()))
}
