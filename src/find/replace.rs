//! Putting another object in the place of every copy.

use num_bigint::BigUint;

use super::{Matches, Needle, Variant};
use crate::edit::across_edges;
use crate::format::Document;
use crate::pattern::{Op, Tree};
use crate::{Grid, Pattern, Result, Settings, Universe};

impl Document {
    /// Removes every copy of `old`, [pastes](Self::paste) `new` for each, and returns their number.
    ///
    /// `new` lies beside a copy as it does beside the pattern that `old` was made from. It is turned
    /// and advanced as that copy is.
    ///
    /// ```
    /// use lifejump::{Needle, format};
    ///
    /// let mut blocks = format::parse("2o3b2o$2o3b2o!")?;
    /// blocks.replace(&Needle::new(&"2o$2o!".parse()?)?, &"3o!".parse()?)?;
    /// assert_eq!(blocks.pattern, "3o2b3o!".parse()?);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn replace(&mut self, old: &Needle, new: &Pattern) -> Result<BigUint> {
        self.check_replacement(old, new)?;
        let (matches, limits) =
            (self.pattern.find(old, &self.metadata.grid)?, self.pattern.limits());
        let mut new = Universe::new(new.copy_within(&limits)?)
            .with_rule(old.rule.clone().unwrap_or_else(|| self.metadata.rule.clone()));
        new.set_settings(Settings::new().threads(1).limits(limits));
        let added = matches.stamped(|variant| {
            new.advance_to(variant.phase)?;
            self.turned(new.pattern(), variant.symmetry)
        })?;
        let kept = self.pattern.difference(&matches.cells(&self.metadata.grid)?)?;
        let added = across_edges(added, &self.metadata.grid)?;
        self.set_pattern(kept.difference(&added)?.union(&added)?)?;
        Ok(matches.count())
    }

    /// Fails if [`Self::replace`] would whatever the cells are, so that is known before any work.
    pub fn check_replacement(&self, old: &Needle, new: &Pattern) -> Result<()> {
        self.metadata.grid.check_searchable()?;
        self.metadata.rule.check_states(new.highest_state())?;
        self.check_size(new)?;
        old.symmetries.iter().try_for_each(|&symmetry| self.turned(new, symmetry).map(drop))
    }
}

impl Matches {
    /// The cells of all the copies, on the `grid` that they were found on.
    pub fn cells(&self, grid: &Grid) -> Result<Pattern> {
        across_edges(self.stamped(|variant| variant.pattern())?, grid)
    }

    /// For each copy, the `unit` of its variant, moved as the variant has to be to lie on that copy.
    fn stamped(&self, mut unit: impl FnMut(&Variant) -> Result<Pattern>) -> Result<Pattern> {
        /// A unit with more cells is quicker to lay out for each distinct square than cell by cell.
        const FEW_CELLS: u8 = 64;
        let (limits, from) = (self.holder.limits(), &self.holder.store);
        let mut all = Pattern::new();
        all.set_limits(limits.clone());
        for (variant, corners) in &self.found {
            let unit = unit(variant)?.shift(-&variant.corner);
            let stamp = |unit: &Pattern| {
                Pattern::build(&limits, unit.store.kind(), |store| {
                    let corners = corners.import(store, from)?.trim(store)?;
                    if unit.highest_state() > 1 || unit.population() > FEW_CELLS.into() {
                        let unit = unit.tree.import(store, &unit.store)?;
                        return corners.stamp(store, &unit, &1.into());
                    }
                    unit.cells().try_fold(Tree::default(), |all, cell| {
                        all.combine(store, &corners.shifted(&cell), Op::Union)
                    })
                })
            };
            all = all.union(&unit.copied_without_clash(stamp)?)?;
        }
        Ok(all)
    }
}
