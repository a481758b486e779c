//! Finding the copies of an object in a pattern, and the pieces that a pattern falls into.
//!
//! The copies of one orientation and phase are themselves a tree, with a live cell at the corner of
//! each. So a search costs nodes, not copies, and counting them is taking a population.

mod components;
mod needle;
mod probe;
mod replace;

use std::fmt;

use num_bigint::BigUint;

use crate::engine::unroll;
use crate::leaf::LeafKind;
use crate::pattern::{Op, Tree};
use crate::store::Store;
use crate::topology::Edges;
use crate::{Error, Grid, Pattern, Point, Rect, Result, Symmetry};
pub use needle::Needle;
use needle::Variant;
use probe::{Probe, Test};

/// Up to this many copies are listed in reading order.
const MAX_SORTED: usize = 1 << 18;
const BYTES_FOR_A_MATCH: usize = 160;

/// One copy of a [`Needle`].
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The top left of its bounding box.
    pub corner: Point,
    /// How the needle is turned. Of several that give the same cells, it is the first.
    pub symmetry: Symmetry,
    /// How many generations the needle is advanced, at the least.
    pub phase: u32,
}

/// All the copies of a [`Needle`] in a pattern, however many they are.
pub struct Matches {
    /// Only its store and its limits are of use.
    holder: Pattern,
    /// Each form of the needle, with the corners of its copies.
    found: Vec<(Variant, Tree)>,
}

impl Matches {
    /// The number of copies.
    pub fn count(&self) -> BigUint {
        self.found.iter().map(|(_, corners)| corners.population(&self.holder.store)).sum()
    }

    /// The copies: by row and then column if there are at most 262,144, and otherwise in no useful
    /// order, each found as it is asked for.
    pub fn list(&self) -> Result<impl Iterator<Item = Match>> {
        let store = &self.holder.store;
        let mut rest =
            self.found.iter().flat_map(move |(Variant { symmetry, phase, .. }, corners)| {
                corners.cells(store).map(|(corner, _)| Match {
                    corner,
                    symmetry: *symmetry,
                    phase: *phase,
                })
            });
        let few =
            usize::try_from(self.count()).ok().filter(|&count| count <= MAX_SORTED).unwrap_or(0);
        let levels = self.found.iter().map(|(_, corners)| corners.level).max().unwrap_or(0);
        let memory = store.budget().reserve(few * (BYTES_FOR_A_MATCH + levels as usize / 4))?;
        let mut sorted: Vec<_> = rest.by_ref().take(few).collect();
        sorted.sort_by(|a, b| (&a.corner.y, &a.corner.x).cmp(&(&b.corner.y, &b.corner.x)));
        Ok(sorted.into_iter().chain(rest).inspect(move |_| _ = &memory))
    }
}

impl fmt::Debug for Matches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Matches({})", self.count())
    }
}

impl Grid {
    /// Fails for a sphere or a cross-surface, on which [`Pattern::find`] cannot search.
    pub fn check_searchable(&self) -> Result<()> {
        if matches!(self.surface().edges, Edges::Sphere | Edges::CrossSurface) {
            let cause = "a copy that lies across its edges has no one place";
            return Err(Error::Unsupported(format!(
                "the grid {self} cannot be searched, as {cause}"
            )));
        }
        Ok(())
    }
}

impl Pattern {
    /// The copies of `needle` among these cells, which lie on `grid`.
    ///
    /// A *copy* has all the needle's cells in their states, and every other cell that touches them
    /// dead. It may lie across joined edges, but a sphere and a cross-surface are refused.
    ///
    /// ```
    /// use lifejump::{Grid, Needle, Universe, catalog};
    ///
    /// let mut acorn = Universe::new(catalog::find("acorn").unwrap().pattern());
    /// acorn.advance(5206u32)?;
    /// let glider = Needle::new(&"bo$2bo$3o!".parse()?)?.in_any_orientation().in_any_phase(acorn.rule())?;
    /// assert_eq!(acorn.pattern().find(&glider, &Grid::plane())?.count(), 13u8.into());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn find(&self, needle: &Needle, grid: &Grid) -> Result<Matches> {
        grid.check_searchable()?;
        let _variants = self.limits().reserve(needle.bytes_to_search())?;
        let mut variants = needle.variants();
        let fits = |length: i32, side: Option<&BigUint>| {
            side.is_none_or(|side| BigUint::from(length.unsigned_abs()) <= *side)
        };
        variants.retain(|it| fits(it.size.0, grid.width()) && fits(it.size.1, grid.height()));

        let mut corners = vec![None::<Tree>; variants.len()];
        let holder = Pattern::build(&self.limits(), LeafKind::Bits, |store| {
            // Layer 0 is the live cells, and any other is those in one state.
            let highest = self.highest_state().max(needle.highest_state());
            for layer in 0..=if highest > 1 { highest } else { 0 } {
                let probes = variants.iter().enumerate().flat_map(|(index, variant)| {
                    Probe::all(variant, layer)
                        .into_iter()
                        .enumerate()
                        .map(move |(rank, probe)| (rank, index, probe))
                });
                let mut probes: Vec<_> = probes.collect();
                if !probes.is_empty() {
                    probes.sort_by_key(|&(rank, ..)| rank);
                    let cells = self.layer(store, layer, grid, &variants)?;
                    sieve(
                        store,
                        &cells,
                        probes.iter().map(|(_, index, probe)| (*index, probe)),
                        &mut corners,
                    )?;
                }
            }
            for corners in corners.iter_mut().flatten() {
                *corners = corners.crop(store, &grid.clip(&corners.square()))?;
            }
            Ok(Tree::default())
        })?;
        let found = variants.into_iter().zip(corners.into_iter().map(Option::unwrap_or_default));
        Ok(Matches { holder, found: found.filter(|(_, corners)| !corners.is_empty()).collect() })
    }

    /// One layer of the cells, with as much of what lies across the edges as `variants` can touch.
    fn layer(
        &self,
        store: &mut Store,
        layer: u8,
        grid: &Grid,
        variants: &[Variant],
    ) -> Result<Tree> {
        let cells = match layer {
            0 => self.tree.import(store, &self.store)?,
            _ => self.tree.convert(store, &self.store, &|state| u8::from(state == layer))?,
        };
        let Some(bounds) =
            cells.bounds(store).filter(|_| !grid.is_plane() && grid.surface().edges != Edges::Dead)
        else {
            return Ok(cells);
        };
        let (width, height) =
            variants.iter().fold((0, 0), |(w, h), it| (it.size.0.max(w), it.size.1.max(h)));
        let whole = grid.across(&bounds);
        let area = Rect::between(
            &whole.corner() - &Point::new(1, 1),
            &(&whole.end() + &Point::new(width, height)),
        );
        unroll(store, &cells, &bounds, grid, &area, &store.interrupt.clone())
    }
}

/// Narrows down the `corners` of each variant by its probes. Few copies pass a first probe, so the
/// others often need not be tried.
fn sieve<'p>(
    store: &mut Store,
    cells: &Tree,
    mut probes: impl Iterator<Item = (usize, &'p Probe)>,
    corners: &mut [Option<Tree>],
) -> Result<()> {
    loop {
        let is_open =
            |(index, _): &(usize, _)| corners[*index].as_ref().is_none_or(|it| !it.is_empty());
        let (indexes, group): (Vec<_>, Vec<_>) =
            probes.by_ref().filter(is_open).take(probe::GROUP).unzip();
        if group.is_empty() {
            return Ok(());
        }
        for ((index, probe), hits) in
            indexes.into_iter().zip(&group).zip(probe::hits(store, cells, &group)?)
        {
            let op = if probe.test == Test::Matches { Op::Intersection } else { Op::Difference };
            corners[index] = Some(match &corners[index] {
                Some(so_far) => so_far.combine(store, &hits, op)?,
                None => hits,
            });
        }
    }
}
