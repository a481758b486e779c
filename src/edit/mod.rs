//! Editing a pattern on its grid. On a torus, cells that leave one edge come in at the other. On
//! any other bounded grid, a cell that leaves is an error.
//!
//! Moving, turning and combining keep the future of the cells, or are refused unless the document
//! [allows](crate::format::Allow) them.

mod setting;

use num_bigint::{BigInt, BigUint};

use crate::format::{Document, Metadata};
use crate::topology::Edges;
use crate::{Diff, Error, Grid, Pattern, Point, Rect, Remedy, Result, Rule, Symmetry, UpTo};

/// A way to [combine](Document::combine) two patterns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Combination {
    /// The live cells of the second replace those of the first.
    Paste,
    /// All the cells in the second's bounding box, dead ones too, replace those of the first.
    Copy,
    /// See [`Pattern::union`].
    Union,
    /// See [`Pattern::intersection`].
    Intersection,
    /// See [`Pattern::difference`].
    Difference,
    /// See [`Pattern::symmetric_difference`].
    SymmetricDifference,
}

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
    /// Replaces the cells. A torus that is large enough wraps them, and other bounded grids refuse
    /// any that lie outside. States that the rule lacks are refused too.
    pub fn set_pattern(&mut self, pattern: Pattern) -> Result<()> {
        self.metadata.rule.check_states(pattern.highest_state())?;
        self.put(pattern, self.metadata.grid.clone())
    }

    /// Makes the grid a torus, on which the cell (x, y) goes to (x mod `width`, y mod `height`).
    /// It must be as large as the pattern.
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
        self.combine(
            &Self { pattern: piece.move_to(corner), ..Self::default() },
            Combination::Paste,
        )
    }

    /// Combines the cells with those of `other`, where they lie. The two must be able to
    /// [share a rule](Self::share_rule).
    ///
    /// ```
    /// use lifejump::{Combination, format};
    ///
    /// let mut cells = format::parse("2o!")?;
    /// cells.combine(&format::parse("x = 3, y = 1, rule = B36/S23\n2bo!")?, Combination::Union)?;
    /// assert_eq!(cells.metadata.rule.to_string(), "B36/S23");
    /// let life = format::parse("x = 1, y = 1, rule = B3/S23\no!")?;
    /// assert!(cells.combine(&life, Combination::Union).is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn combine(&mut self, other: &Self, how: Combination) -> Result<()> {
        let (rule, grid) = self.common_rule(other, how)?;
        let wrapped = self.wrap(&other.pattern, grid);
        let is_mask = matches!(how, Combination::Intersection | Combination::Difference);
        // A mask may reach beyond an edge that is not joined.
        let wrapped = wrapped.or_else(|it| {
            if is_mask && plain_torus(grid).is_none() { Ok(None) } else { Err(it) }
        })?;
        let (own, piece) = (&self.pattern, wrapped.as_ref().unwrap_or(&other.pattern));
        let combined = match how {
            Combination::Paste if rule.states() > 2 => own.difference(piece)?.union(piece),
            Combination::Copy => {
                let covered = other.pattern.bounds().map(|it| grid.cover(&it)).transpose()?;
                own.difference(&own.crop_to_any(&covered.unwrap_or_default())?)?.union(piece)
            }
            Combination::Paste | Combination::Union => own.union(piece),
            Combination::Intersection => own.intersection(piece),
            Combination::Difference => own.difference(piece),
            Combination::SymmetricDifference => own.symmetric_difference(piece),
        }?;
        rule.check_states(combined.highest_state())?;
        self.pattern = self.wrap(&combined, grid)?.unwrap_or(combined);
        self.share_rule(other, how)
    }

    /// Takes the rule and the grid that this pattern has when it is combined with `other`.
    ///
    /// A pattern that [states no rule](Self::states_rule) takes the other's, and a History or Super
    /// rule takes in its own rule of two states. Two states can mask more. Otherwise this fails if
    /// the rules differ, or if `other` is on a bounded grid that is not this one.
    pub fn share_rule(&mut self, other: &Self, how: Combination) -> Result<()> {
        let (rule, grid) = self.common_rule(other, how)?;
        let (rule, grid) = (rule.clone(), grid.clone());
        if grid != self.metadata.grid {
            self.set_grid(grid)?;
        }
        self.metadata.rule = rule;
        self.metadata.dropped_marks |= other.metadata.dropped_marks;
        self.states_rule |= other.states_rule;
        Ok(())
    }

    fn common_rule<'a>(
        &'a self,
        other: &'a Self,
        how: Combination,
    ) -> Result<(&'a Rule, &'a Grid)> {
        let (own, its) = (&self.metadata, &other.metadata);
        let is_mask = matches!(how, Combination::Intersection | Combination::Difference)
            && its.rule.states() == 2
            && own.rule.states() > 2;
        if self.allow.cells_only || is_mask {
            return Ok((&own.rule, &own.grid));
        }
        let refuse = |cause: String| {
            Err(Error::Unsupported(format!(
                "{cause}; {} takes only the second's cells",
                Remedy::CellsOnly
            )))
        };
        let is_stated = |it: &Self| it.states_rule || !it.metadata.rule.is_life();
        let rule = match (is_stated(self), other.states_rule) {
            (_, false) => &own.rule,
            (false, true) => &its.rule,
            _ if own.rule.includes(&its.rule) => &own.rule,
            _ if its.rule.includes(&own.rule) => &its.rule,
            _ => {
                let (first, second, option) = (&own.rule, &its.rule, Remedy::Rule);
                return refuse(format!(
                    "the patterns are under different rules, {first} and {second}; {option} puts both under one"
                ));
            }
        };
        let grid = if !is_stated(self) && own.grid.is_plane() { &its.grid } else { &own.grid };
        if !its.grid.is_plane() && its.grid != *grid {
            return refuse(format!("the second pattern is on a grid of its own, {}", its.grid));
        }
        let lives =
            |at: &Metadata| !grid.is_finite() && rule.background_alive(at.generation.bit(0));
        if other.states_rule && lives(own) != its.background_alive() {
            return refuse("empty space is alive in only one of the patterns".into());
        }
        Ok((rule, grid))
    }

    /// Like [`Pattern::diff`], but a background that is alive counts as live cells.
    pub fn diff(&self, other: &Self, up_to: UpTo) -> Result<Diff> {
        let is_alive = self.metadata.background_alive();
        if is_alive != other.metadata.background_alive() {
            return Ok(Diff { background_in_a: Some(is_alive), ..Diff::default() });
        }
        let mut diff = self.pattern.diff(&other.pattern, up_to)?;
        if is_alive {
            // The patterns hold the dead cells.
            std::mem::swap(&mut diff.only_in_a, &mut diff.only_in_b);
            diff.example_states.reverse();
            diff.example.iter_mut().for_each(|(_, in_a)| *in_a = !*in_a);
        }
        Ok(diff)
    }

    /// Keeps the cells in `rect`, which wraps across joined edges.
    pub fn crop(&mut self, rect: &Rect) -> Result<()> {
        self.pattern = self.pattern.crop_to_any(&self.metadata.grid.cover(rect)?)?;
        Ok(())
    }

    /// Rotates or reflects about the cell (0,0). A bounded grid turns as a whole, with the way its
    /// edges are joined; if no [`Grid`] is joined like that, this fails.
    ///
    /// It also fails unless the rule has that symmetry. Under von Neumann's rules the arrows turn.
    pub fn transform(&mut self, symmetry: Symmetry) -> Result<()> {
        let Metadata { grid, rule, .. } = &self.metadata;
        let has_arrows = rule.turning(symmetry).is_some() && !self.allow.cells_only;
        let turned_grid = grid.transformed(symmetry).ok_or_else(|| {
            Error::Unsupported(format!("no suffix names the grid {grid} after {symmetry}"))
        })?;
        let last = &grid.across(&Rect::new(0, 0, 1, 1)).end() - &Point::new(1, 1);
        let last = symmetry.apply(&last);
        let back = (-last.x.min(BigInt::ZERO), -last.y.min(BigInt::ZERO));
        self.put(self.turned(&self.pattern, symmetry)?.shift(back), turned_grid)?;
        if has_arrows && symmetry != Symmetry::Identity {
            let note = "the arrows were turned, but not the instructions that they carry: \
                        whatever these construct is not turned with them";
            self.warnings.push(note.into());
        }
        Ok(())
    }

    /// `cells` turned so that they keep their future under this rule.
    pub(crate) fn turned(&self, cells: &Pattern, symmetry: Symmetry) -> Result<Pattern> {
        let rule = &self.metadata.rule;
        let refuse = |cause: String| {
            let option = Remedy::CellsOnly;
            Err(Error::Unsupported(format!("{cause}; {option} turns the cells all the same")))
        };
        match rule.turning(symmetry) {
            _ if self.allow.cells_only || symmetry == Symmetry::Identity => {
                cells.transform(symmetry)
            }
            Some(turn) => {
                match cells.population_by_state().iter().find(|it| turn(it.0).is_none()) {
                    Some((state, _)) => {
                        refuse(format!("state {state} is under construction, and cannot be turned"))
                    }
                    None => {
                        cells.transform(symmetry)?.recoloured(&|state| turn(state).unwrap_or(state))
                    }
                }
            }
            None if rule.proves_symmetric(symmetry) => cells.transform(symmetry),
            None => refuse(format!(
                "the rule {rule} is not {}symmetric under {symmetry}, so the cells {} evolve differently",
                if rule.states() == 2 { "" } else { "known to be " },
                if rule.states() == 2 { "would" } else { "could" },
            )),
        }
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
        mut on: Self,
        pitch: impl Into<BigUint>,
        margin: impl Into<BigUint>,
    ) -> Result<()> {
        on.allow = self.allow;
        on.share_rule(&off, Combination::Union)?;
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
        // Unit cells that overlap do so across the edges too.
        self.pattern = across_edges(cells, &grid)?;
        let Metadata { rule, dropped_marks, .. } = on.metadata;
        self.metadata = Metadata { rule, grid, dropped_marks, ..Metadata::default() };
        self.states_rule = on.states_rule;
        Ok(())
    }

    /// Fails if `piece` is larger than a side that it would be wrapped around.
    pub(crate) fn check_size(&self, piece: &Pattern) -> Result<()> {
        self.check_size_on(piece, &self.metadata.grid)
    }

    fn check_size_on(&self, piece: &Pattern, grid: &Grid) -> Result<()> {
        let wraps = grid.surface().edges != Edges::Dead && !self.allow.wrap;
        let Some(Rect { width, height, .. }) = wraps.then(|| piece.bounds()).flatten() else {
            return Ok(());
        };
        if grid.width().is_some_and(|side| width > *side)
            || grid.height().is_some_and(|side| height > *side)
        {
            return Err(Error::Unsupported(format!(
                "a pattern of {width}x{height} is larger than the grid {grid}, and would run into itself; \
                 {} folds it",
                Remedy::Wrap
            )));
        }
        Ok(())
    }

    /// `pattern` wrapped onto `grid`, or `None` if it lies there already.
    fn wrap(&self, pattern: &Pattern, grid: &Grid) -> Result<Option<Pattern>> {
        if grid.is_plane() {
            return Ok(None);
        }
        let fits = pattern.bounds().map_or(Ok(()), |bounds| grid.check_fits(&bounds));
        let (Err(_), Some(rect)) = (&fits, plain_torus(grid)) else { return fits.map(|()| None) };
        self.check_size_on(pattern, grid)?;
        pattern.fold(&rect.width, &rect.height).map(Some)
    }

    fn set_grid(&mut self, grid: Grid) -> Result<()> {
        if let Some(wrapped) = self.wrap(&self.pattern, &grid)? {
            self.pattern = wrapped;
        }
        self.metadata.grid = grid;
        Ok(())
    }

    fn put(&mut self, pattern: Pattern, grid: Grid) -> Result<()> {
        self.pattern = self.wrap(&pattern, &grid)?.unwrap_or(pattern);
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

/// `pattern` with the cells that lie across joined edges put where they come in.
pub(crate) fn across_edges(pattern: Pattern, grid: &Grid) -> Result<Pattern> {
    let wraps = grid.surface().edges != Edges::Dead;
    if !wraps || pattern.bounds().is_none_or(|bounds| grid.check_fits(&bounds).is_ok()) {
        return Ok(pattern);
    }
    if let Some(rect) = plain_torus(grid) {
        return pattern.fold(&rect.width, &rect.height);
    }
    let (mut laid, mut rest) = (pattern.crop(&Rect::new(0, 0, 0, 0))?, pattern);
    while let Some(bounds) = rest.bounds() {
        for piece in grid.pieces(&bounds)? {
            let (first, last) = (piece.corner(), &piece.end() - &Point::new(1, 1));
            let [start, end] = [&first, &last].map(|it| grid.locate(it).expect("no edge is dead"));
            let is_laid_by = |it: &Symmetry| it.apply(&(&last - &first)) == &end - &start;
            let ways = [Symmetry::Identity, Symmetry::FlipX, Symmetry::FlipY];
            let symmetry = ways.into_iter().find(is_laid_by).expect("a copy is at most mirrored");
            let cells = rest.crop(&piece)?;
            rest = rest.difference(&cells)?;
            laid =
                laid.union(&cells.transform(symmetry)?.shift(&start - &symmetry.apply(&first)))?;
        }
    }
    Ok(laid)
}

/// The cells of `grid`, if it is a finite torus whose edges are joined without a shift.
fn plain_torus(grid: &Grid) -> Option<Rect> {
    grid.rect().filter(|rect| torus(rect.width.clone(), rect.height.clone()).as_ref() == Ok(grid))
}

fn torus(width: BigUint, height: BigUint) -> Result<Grid> {
    Grid::torus(width, height).map_err(|error| Error::Unsupported(error.to_string()))
}
