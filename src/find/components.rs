//! The pieces whose cells touch.

use ahash::AHashMap;

use crate::leaf::LeafKind;
use crate::pattern::Tree;
use crate::{Error, Grid, Pattern, Point, Result};

/// A cell in the list, in the map, and in the piece that it may be part of.
const BYTES_FOR_A_CELL: usize = 480;

impl Pattern {
    /// The pieces in which cells touch by a side or a corner, also across the joined edges of `grid`.
    /// They come in the reading order of their first cells, each where it lies.
    ///
    /// This lists every cell, so a pattern with more than fit the limits is refused at once.
    ///
    /// ```
    /// use lifejump::{Grid, Pattern};
    ///
    /// let row: Pattern = "2obo!".parse()?;
    /// assert_eq!(row.components(&Grid::plane())?.count(), 2);
    /// assert_eq!(row.components(&Grid::torus(4, 3)?)?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn components(&self, grid: &Grid) -> Result<impl Iterator<Item = Result<Pattern>> + use<>> {
        let (limits, grid) = (self.limits(), grid.clone());
        let digits = self
            .bounds()
            .map_or(0, |all| all.x.bits().max(all.y.bits()).max(self.tree.level.into()) / 8);
        let bytes = self.population() * (BYTES_FOR_A_CELL as u64 + 6 * digits);
        let memory = limits
            .reserve(bytes.try_into().map_err(|_| Error::OutOfMemory { needed: u64::MAX })?)?;
        let mut left: AHashMap<Point, u8> = self.cells_with_states().collect();
        let mut starts: Vec<Point> = left.keys().cloned().collect();
        starts.sort_unstable_by(|a, b| (&a.y, &a.x).cmp(&(&b.y, &b.x)));

        let piece_at = move |start: Point| {
            let _ = &memory;
            let (mut states, mut cells, mut done) = (vec![left.remove(&start)?], vec![start], 0);
            while done < cells.len() && (done % 1024 > 0 || limits.check().is_ok()) {
                for neighbor in grid.neighbors(&cells[done]) {
                    states.extend(left.remove(&neighbor).inspect(|_| cells.push(neighbor)));
                }
                done += 1;
            }
            let kind = if states.iter().all(|&state| state == 1) {
                LeafKind::Bits
            } else {
                LeafKind::States
            };
            Some(limits.check().and_then(|()| {
                Pattern::build(&limits, kind, |store| Tree::from_points(store, &cells, &states))
            }))
        };
        Ok(starts.into_iter().filter_map(piece_at))
    }
}
