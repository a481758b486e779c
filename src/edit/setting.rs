//! Setting the cells, the rule or the generation of a document outright.

use std::collections::BTreeMap;

use num_bigint::BigUint;

use crate::format::{Document, Metadata};
use crate::{Error, Pattern, Point, Remedy, Result, RuleSpec};

/// What a cell takes while its state is being set, besides the digits of its place.
const BYTES_PER_CELL: usize = 256;

/// After an error the document is as it was.
///
/// ```
/// use lifejump::format;
///
/// let mut document = format::parse("3o!")?;
/// document.set_states([((1, 0), 0), ((5, 5), 1)])?;
/// document.set_rule("B36/S23".parse()?)?;
/// assert_eq!(document.pattern, "obo5$5bo!".parse()?);
/// assert!(document.contains(&format::parse("obo!")?)?);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
impl Document {
    /// Puts each cell in its true state, where 0 is dead. On a grid that wraps, any position names
    /// one of its cells. Of two states for one cell, the later counts.
    pub fn set_states(
        &mut self,
        cells: impl IntoIterator<Item = (impl Into<Point>, u8)>,
    ) -> Result<()> {
        let (Metadata { rule, grid, .. }, limits) = (&self.metadata, self.pattern.limits());
        let (mut states, mut memory) = (BTreeMap::new(), limits.reserve(0)?);
        for (position, state) in cells {
            let position: Point = position.into();
            rule.check_states(state)?;
            limits.check()?;
            let digits = (position.x.bits() + position.y.bits()) as usize / 4;
            memory.resize(memory.bytes() + BYTES_PER_CELL + digits)?;
            match grid.locate(&position) {
                Some(Point { x, y }) => {
                    states.insert((x, y), state ^ u8::from(self.metadata.background_alive()));
                }
                None if state == 0 => {}
                None => {
                    let cause = format!("the cell {position} lies outside the grid {grid}");
                    return Err(Error::Unsupported(cause));
                }
            }
        }
        let named = Pattern::from_states_within(states.keys().map(|it| (it.clone(), 1)), &limits)?;
        let live = Pattern::from_states_within(states.into_iter().filter(|it| it.1 > 0), &limits)?;
        self.pattern = self.pattern.difference(&named)?.union(&live)?;
        Ok(())
    }

    /// Puts the same cells under another rule, and on its grid if it names one.
    pub fn set_rule(&mut self, RuleSpec { rule, grid, .. }: RuleSpec) -> Result<()> {
        rule.check_states(self.pattern.highest_state()).map_err(|error| {
            match self.metadata.rule.marks() {
                Some(_) => {
                    Error::Unsupported(format!("{error}; {} drops the marks", Remedy::NoMarks))
                }
                None => error,
            }
        })?;
        let grid = grid.unwrap_or_else(|| self.metadata.grid.clone());
        grid.check_suits(&rule)?;
        self.set_grid(grid)?;
        (self.metadata.rule, self.states_rule) = (rule, true);
        Ok(())
    }

    /// Renumbers the present generation. That is refused if it would invert a background that blinks.
    pub fn set_generation(&mut self, generation: impl Into<BigUint>) -> Result<()> {
        let renumbered = Metadata { generation: generation.into(), ..self.metadata.clone() };
        if renumbered.background_alive() != self.metadata.background_alive() {
            return Err(Error::Unsupported(format!(
                "under {} empty space is alive at odd generations, so an odd one cannot become an even one, nor the reverse",
                renumbered.rule
            )));
        }
        self.metadata = renumbered;
        Ok(())
    }

    /// Keeps only the live cells of a History or Super rule, under its rule of two states.
    pub fn drop_marks(&mut self) -> Result<()> {
        if self.metadata.rule.marks().is_some() {
            self.pattern = self.pattern.recoloured(&|state| state % 2)?;
        }
        self.metadata.rule = self.metadata.rule.without_marks();
        self.metadata.dropped_marks = false;
        Ok(())
    }

    /// Whether every live cell of `other` is here, in the same state.
    pub fn contains(&self, other: &Self) -> Result<bool> {
        let (own, its) = (&self.pattern, &other.pattern);
        // Under a live background a pattern holds the dead cells.
        match (self.metadata.background_alive(), other.metadata.background_alive()) {
            (false, false) => own.intersection(its)?.same_cells(its),
            (true, false) => Ok(its.highest_state() <= 1 && own.intersection(its)?.is_empty()),
            (true, true) => Ok(own.difference(its)?.is_empty()),
            (false, true) => Ok(false),
        }
    }
}
