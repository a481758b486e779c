//! What each edit does to the cells and to the selection.
//!
//! Cells that are pasted, moved or turned *float*: what they cover is kept until the selection changes,
//! so they can be moved again without taking it along or leaving a hole.

use crate::format::Document;
use crate::{
    BigInt, BigUint, Combination, Error, Pattern, Point, Rect, Result, RuleSpec, Symmetry,
};

/// A change that an [`Editor`](super::Editor) can make and undo.
#[derive(Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are described with their variants")]
pub enum Edit {
    /// Puts each cell in its state. If this `continues` a stroke, the two are undone together.
    Draw { cells: Vec<(Point, u8)>, continues: bool },
    /// Empties the selection.
    Clear,
    /// Empties all but the selection.
    ClearOutside,
    /// Fills the selection with a [soup](Pattern::soup) of cells in one `state`.
    Fill { density: f64, seed: u64, state: u8 },
    /// Moves the selection with its cells.
    Move(Point),
    /// Turns or mirrors the selection about its middle.
    Turn(Symmetry),
    /// Lays `cells` with their top left at `corner`, and selects them.
    Paste { cells: Box<Pattern>, corner: Point, how: Combination },
    /// Changes the rule, and the grid if one is named. Cells that would lie outside that are moved to its middle.
    Rule(RuleSpec),
}

impl Edit {
    /// A word for the undo menu.
    pub(super) fn name(&self) -> &'static str {
        match self {
            Self::Draw { .. } => "drawing",
            Self::Clear | Self::ClearOutside => "clearing",
            Self::Fill { .. } => "fill",
            Self::Move(_) => "move",
            Self::Turn(_) => "turn",
            Self::Paste { .. } => "paste",
            Self::Rule(_) => "change of rule",
        }
    }
}

/// The cells that are under a floating selection, and its own.
pub(super) struct Layers {
    pub under: Pattern,
    pub piece: Pattern,
    pub how: Combination,
}

/// A copy of the present generation that an edit is made on, and that is dropped if the edit fails.
pub(super) struct Draft {
    pub document: Document,
    pub selection: Option<Rect>,
    pub layers: Option<Layers>,
}

impl Draft {
    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        let limits = self.document.pattern.limits();
        match edit {
            Edit::Draw { cells, .. } => {
                self.layers = None;
                self.document.set_states(cells.iter().cloned())
            }
            Edit::Clear => self.lift().map(|(_, it)| self.document.pattern = it.under),
            Edit::ClearOutside => {
                self.lift().and_then(|(_, it)| self.document.set_pattern(it.piece))
            }
            &Edit::Fill { density, seed, state } => {
                let (rect, Layers { under, .. }) = self.lift()?;
                let size = [&rect.width, &rect.height].map(|it| it.try_into().unwrap_or(u64::MAX));
                let soup = Pattern::soup_within(size.into(), seed, density, &limits)?;
                let soup =
                    if state == 1 { soup } else { soup.recoloured(&|it| it.min(1) * state)? };
                let piece = soup.shift(rect.corner());
                self.lay(rect, Layers { under, piece, how: Combination::Paste })
            }
            Edit::Move(by) => {
                let (Rect { x, y, width, height }, layers) = self.lift()?;
                let moved = Rect::new(x + &by.x, y + &by.y, width, height);
                self.lay(moved, Layers { piece: layers.piece.shift(by), ..layers })
            }
            Edit::Turn(symmetry) => self.turn(*symmetry),
            Edit::Paste { cells, corner, how } => {
                let piece = cells.copy_within(&limits)?.move_to(corner);
                let rect = piece.bounds().ok_or_else(|| refusal("there are no cells to paste"))?;
                let under = self.document.pattern.try_clone()?;
                self.lay(rect, Layers { under, piece, how: *how })
            }
            Edit::Rule(spec) => self.set_rule(spec),
        }
    }

    /// The selection, and the cells taken apart into those in it and the rest.
    pub fn lift(&mut self) -> Result<(Rect, Layers)> {
        let rect = self.selection.clone().ok_or_else(|| refusal("nothing is selected"))?;
        if let Some(layers) = self.layers.take() {
            return Ok((rect, layers));
        }
        let Document { pattern, metadata, .. } = &self.document;
        let rect = metadata.grid.clip(&rect);
        let piece = pattern.crop(&rect)?;
        Ok((rect, Layers { under: pattern.difference(&piece)?, piece, how: Combination::Paste }))
    }

    fn lay(&mut self, rect: Rect, layers: Layers) -> Result<()> {
        self.document.pattern = layers.under.try_clone()?;
        let piece = Document { pattern: layers.piece, ..Document::default() };
        self.document.combine(&piece, layers.how)?;
        (self.selection, self.layers) =
            (Some(rect), Some(Layers { piece: piece.pattern, ..layers }));
        Ok(())
    }

    fn turn(&mut self, symmetry: Symmetry) -> Result<()> {
        let (rect, layers) = self.lift()?;
        let piece = match self.document.turned(&layers.piece, symmetry) {
            Err(Error::Unsupported(_)) => {
                let rule = &self.document.metadata.rule;
                let warning = format!("under {rule} the turned cells may evolve differently");
                self.document.warnings.push(warning);
                layers.piece.transform(symmetry)?
            }
            turned => turned?,
        };
        let [first, last] = [rect.corner(), &rect.end() - &Point::new(1, 1)]
            .map(|it| symmetry.apply(&it))
            .map(|Point { x, y }| Rect::new(x, y, 1, 1));
        let image = first.hull(&last);
        // Rounding towards zero lets a turn and its reverse cancel.
        let inset = |old: &BigUint, new: &BigUint| {
            (BigInt::from(old.clone()) - BigInt::from(new.clone())) / 2
        };
        let x: BigInt = &rect.x + inset(&rect.width, &image.width);
        let y: BigInt = &rect.y + inset(&rect.height, &image.height);
        let piece = piece.shift((&x - &image.x, &y - &image.y));
        self.lay(Rect { x, y, ..image }, Layers { piece, ..layers })
    }

    fn set_rule(&mut self, spec: &RuleSpec) -> Result<()> {
        let document = &mut self.document;
        (self.selection, self.layers) = (None, None);
        if document.metadata.rule.marks().is_some() && spec.rule.states() == 2 {
            document.drop_marks()?;
        }
        if let Some((grid, bounds)) = spec.grid.as_ref().zip(document.pattern.bounds())
            && !grid.is_plane()
            && grid.check_fits(&bounds).is_err()
        {
            let Rect { x, y, width, height } = grid.across(&bounds);
            let margin = Point::new(width, height);
            let margin = &margin - &Point::new(bounds.width, bounds.height);
            let corner = (x + margin.x / 2, y + margin.y / 2);
            document.pattern = std::mem::take(&mut document.pattern).move_to(corner);
        }
        document.set_rule(spec.clone())
    }
}

fn refusal(cause: &str) -> Error {
    Error::Unsupported(cause.into())
}
