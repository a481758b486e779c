//! The object that is looked for, in each of its phases and orientations.

use ahash::AHashSet;
use num_traits::ToPrimitive;

use crate::{Error, Pattern, Point, Result, Rule, Settings, Symmetry, Universe};

/// The most cells of a needle, in all its phases together.
const MAX_CELLS: usize = 100_000;
const MAX_SIDE: i32 = 1 << 30;
const MAX_PERIOD: usize = 1024;
/// A cell in one orientation, with its share of the dead cells around it and of the probes.
const BYTES_FOR_A_CELL: usize = 200;

/// An object to [find](Pattern::find): at most 100,000 cells, in all its phases together.
#[derive(Debug, Clone)]
pub struct Needle {
    /// The first is the needle as it was given.
    phases: Vec<Variant>,
    pub(super) symmetries: &'static [Symmetry],
    /// The rule that made the phases, if there are any but the first.
    pub(super) rule: Option<Rule>,
}

/// The needle advanced by `phase`, then turned by `symmetry`.
#[derive(Debug, Clone)]
pub(super) struct Variant {
    pub symmetry: Symmetry,
    pub phase: u32,
    /// Where that leaves the top left of its bounding box.
    pub corner: Point,
    pub size: (i32, i32),
    /// The column and row from that corner, and the state, in order.
    pub cells: Vec<((i32, i32), u8)>,
}

impl Needle {
    /// The cells of `pattern` just as they are, at any place.
    pub fn new(pattern: &Pattern) -> Result<Self> {
        let first = Variant::of(pattern, 0, MAX_CELLS)?;
        let first =
            first.ok_or_else(|| Error::Unsupported("the object to find has no cells".into()))?;
        Ok(Self { phases: vec![first], symmetries: &[Symmetry::Identity], rule: None })
    }

    /// Also finds its rotations and reflections.
    #[must_use]
    pub fn in_any_orientation(self) -> Self {
        Self { symmetries: &Symmetry::ALL, ..self }
    }

    /// Also finds its other phases under `rule`. It must have a period of at most 1,024.
    pub fn in_any_phase(mut self, rule: &Rule) -> Result<Self> {
        if rule.births_from_nothing() {
            return Err(Error::Unsupported(
                "under a B0 rule an object has no phases of its own".into(),
            ));
        }
        self.phases.truncate(1);
        let mut universe = Universe::new(self.phases[0].pattern()?).with_rule(rule.clone());
        universe.set_settings(Settings::new().threads(1));
        let mut room = MAX_CELLS - self.phases[0].cells.len();
        while self.phases.len() <= MAX_PERIOD {
            universe.step()?;
            let next = Variant::of(universe.pattern(), self.phases.len() as u32, MAX_CELLS);
            match next {
                Ok(Some(next)) if next.cells == self.phases[0].cells => {
                    return Ok(Self { rule: Some(rule.clone()), ..self });
                }
                Ok(Some(next)) if next.cells.len() <= room => {
                    room -= next.cells.len();
                    self.phases.push(next);
                }
                _ => break,
            }
        }
        Err(Error::Unsupported(format!(
            "the object has no phases to find: under {rule} it does not come back within {MAX_PERIOD} generations and {MAX_CELLS} cells"
        )))
    }

    /// Each shape once, in its earliest phase and then its first orientation.
    pub(super) fn variants(&self) -> Vec<Variant> {
        let all = self
            .phases
            .iter()
            .flat_map(|phase| self.symmetries.iter().map(|&symmetry| phase.turned(symmetry)));
        let mut seen = AHashSet::new();
        all.filter(|variant| seen.insert(variant.cells.clone())).collect()
    }

    pub(super) fn highest_state(&self) -> u8 {
        self.cells().map(|(_, state)| *state).max().unwrap_or(0)
    }

    pub(super) fn bytes_to_search(&self) -> usize {
        self.cells().count() * self.symmetries.len() * BYTES_FOR_A_CELL
    }

    fn cells(&self) -> impl Iterator<Item = &((i32, i32), u8)> {
        self.phases.iter().flat_map(|phase| &phase.cells)
    }
}

impl Variant {
    /// `None` if the pattern is empty.
    fn of(pattern: &Pattern, phase: u32, most_cells: usize) -> Result<Option<Self>> {
        let Some(bounds) = pattern.bounds() else { return Ok(None) };
        let size = bounds.width.to_i32().zip(bounds.height.to_i32());
        let size = size.filter(|&(width, height)| {
            width.max(height) <= MAX_SIDE && pattern.population() <= most_cells.into()
        });
        let size = size.ok_or_else(|| {
            Error::too_large("the object to find", format!("{MAX_CELLS} cells, and 2^30 across"))
        })?;
        let corner = bounds.corner();
        let place = |cell: Point| {
            [cell.x - &corner.x, cell.y - &corner.y]
                .map(|n| n.to_i32().expect("it is within the size"))
        };
        let mut cells: Vec<_> =
            pattern.cells_with_states().map(|(cell, state)| (place(cell).into(), state)).collect();
        cells.sort_unstable();
        Ok(Some(Self { symmetry: Symmetry::Identity, phase, corner, size, cells }))
    }

    fn turned(&self, symmetry: Symmetry) -> Self {
        let far = symmetry.map(self.size.0 - 1, self.size.1 - 1);
        let (left, top) = (far.0.min(0), far.1.min(0));
        let turn = |&((x, y), state): &((i32, i32), u8)| {
            let (x, y) = symmetry.map(x, y);
            ((x - left, y - top), state)
        };
        let mut cells: Vec<_> = self.cells.iter().map(turn).collect();
        cells.sort_unstable();
        let corner = &symmetry.apply(&self.corner) + &Point::new(left, top);
        Self {
            symmetry,
            phase: self.phase,
            corner,
            size: (far.0.abs() + 1, far.1.abs() + 1),
            cells,
        }
    }

    /// The cells, at [`Self::corner`].
    pub fn pattern(&self) -> Result<Pattern> {
        Ok(Pattern::from_states(self.cells.iter().copied())?.shift(&self.corner))
    }
}
