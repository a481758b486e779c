//! Under B0 Hashlife runs the cells that differ from the background, while a finite grid holds the
//! true ones. This converts between them for one jump, and does nothing in any other case.

use crate::engine::job::Job;
use crate::pattern::{Op, Tree};
use crate::store::Store;
use crate::topology::Edges;
use crate::{Rect, Result};

#[derive(Default)]
pub(super) struct Background {
    /// The grid, if its cells need converting.
    pub rect: Option<Rect>,
    /// Whether the background is alive now, and a generation later.
    is_alive: [bool; 2],
    /// The parity that Hashlife is told, on which the background depends.
    pub starts_odd: bool,
    /// Whether most of the grid differs from the background.
    pub is_mostly_absent: bool,
    pub has_dead_border: bool,
}

impl Background {
    pub fn of(job: &Job) -> Self {
        let Job { pattern, rule, grid, .. } = job;
        let Some(rect) = grid.rect().filter(|_| rule.births_from_nothing()) else {
            return Self { starts_odd: job.starts_odd(), ..Self::default() };
        };
        // True cells do not depend on the generation, so take the parity that suits them.
        let mostly_alive = pattern.population() * 2_u8 > &rect.width * &rect.height;
        let is_alive = [mostly_alive, !mostly_alive].map(|odd| rule.background_alive(odd));
        Self {
            rect: Some(rect),
            is_alive,
            starts_odd: mostly_alive && rule.background_blinks(),
            is_mostly_absent: is_alive[0] != mostly_alive,
            has_dead_border: grid.surface().edges == Edges::Dead,
        }
    }

    /// From true cells to differences or back, an even or an odd number of generations on.
    pub fn differences(&self, store: &mut Store, tree: &Tree, odd_later: bool) -> Result<Tree> {
        match self.rect.as_ref().filter(|_| self.is_alive[usize::from(odd_later)]) {
            Some(rect) => Tree::solid(store, rect)?.combine(store, tree, Op::Difference),
            None => Ok(tree.clone()),
        }
    }

    /// Adds the ring around a grid with dead edges, if that differs from the background.
    pub fn with_dead_border(&self, store: &mut Store, cells: &Tree) -> Result<Tree> {
        let differs = self.has_dead_border && self.is_alive[0];
        let Some(rect) = self.rect.as_ref().filter(|_| differs) else { return Ok(cells.clone()) };
        let (outer, inner) = (Tree::solid(store, &rect.grown(1))?, Tree::solid(store, rect)?);
        outer.combine(store, &inner, Op::Difference)?.combine(store, cells, Op::Union)
    }
}
