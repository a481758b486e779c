//! Under B0 Hashlife runs the cells that differ from the background, while a finite grid holds the
//! true ones. This converts between them for one jump, and does nothing in any other case.

use crate::engine::Setup;
use crate::pattern::{Op, Tree};
use crate::store::Store;
use crate::topology::Edges;
use crate::{Rect, Result};

pub(super) struct Background<'a> {
    setup: Setup<'a>,
    /// The grid, if its cells need converting.
    rect: Option<Rect>,
    /// The parity that Hashlife is told, on which the background depends.
    pub starts_odd: bool,
    /// Whether most of the grid differs from the background.
    pub is_mostly_absent: bool,
}

impl<'a> Background<'a> {
    pub fn of(store: &Store, tree: &Tree, setup: Setup<'a>, odd_generation: bool) -> Self {
        let Some(rect) = setup.grid.rect().filter(|_| setup.rule.births_from_nothing()) else {
            return Self { setup, rect: None, starts_odd: odd_generation, is_mostly_absent: false };
        };
        // True cells do not depend on the generation, so take the parity that suits them.
        let mostly_alive = tree.population(store) * 2_u8 > &rect.width * &rect.height;
        let is_mostly_absent = setup.rule.background_alive(mostly_alive) != mostly_alive;
        Self { setup, rect: Some(rect), starts_odd: mostly_alive, is_mostly_absent }
    }

    /// Whether a traced jump would miss changes: it sees only differences, from an even generation.
    pub fn hides_changes(&self) -> bool {
        self.rect.is_some() || (self.starts_odd && self.setup.rule.background_blinks())
    }

    pub fn has_dead_border(&self) -> bool {
        self.rect.is_some() && self.setup.grid.surface().edges == Edges::Dead
    }

    /// From true cells to differences or back, an even or an odd number of generations on.
    pub fn differences(&self, store: &mut Store, tree: &Tree, odd_later: bool) -> Result<Tree> {
        match &self.rect {
            Some(rect) if self.setup.rule.background_alive(self.starts_odd != odd_later) => {
                Tree::solid(store, rect)?.combine(store, tree, Op::Difference)
            }
            _ => Ok(tree.clone()),
        }
    }

    /// Adds the ring around a grid with dead edges, if that differs from the background.
    pub fn with_dead_border(&self, store: &mut Store, cells: &Tree) -> Result<Tree> {
        let differs = self.has_dead_border() && self.setup.rule.background_alive(self.starts_odd);
        let Some(rect) = self.rect.as_ref().filter(|_| differs) else { return Ok(cells.clone()) };
        let (outer, inner) = (Tree::solid(store, &rect.grown(1))?, Tree::solid(store, rect)?);
        outer.combine(store, &inner, Op::Difference)?.combine(store, cells, Op::Union)
    }
}
