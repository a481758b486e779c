//! Rectangles of states, a byte for each cell, as programs for arrays and images hold them.

use super::{Pattern, Tree};
use crate::leaf::{Leaf, LeafKind, StateLeaf};
use crate::{Error, Limits, Rect, Result};

impl Pattern {
    /// The rectangle at the origin whose rows of `width` states follow each other in `states`.
    ///
    /// ```
    /// use lifejump::{Limits, Pattern, Rect};
    ///
    /// let pattern = Pattern::from_array(&[0, 1, 0, 0, 0, 7], 3, &Limits::default())?;
    /// assert_eq!(pattern.state((2, 1)), 7);
    /// assert_eq!(pattern.to_array(&Rect::new(1, 0, 3, 2))?, [1, 0, 0, 0, 7, 0]);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn from_array(states: &[u8], width: usize, limits: &Limits) -> Result<Self> {
        if !states.len().is_multiple_of(width) {
            return Err(Error::Unsupported(format!(
                "{} states do not make rows of {width}",
                states.len()
            )));
        }
        let size = (width as u64, states.len().checked_div(width).unwrap_or(0) as u64);
        let state = |left: u64, top: u64, x: usize, y: usize| {
            states[(top as usize + y) * width + left as usize + x]
        };
        let kind = if states.iter().max() > Some(&1) { LeafKind::States } else { LeafKind::Bits };
        Self::build(limits, kind, |store| match kind {
            _ if states.is_empty() => Ok(Tree::default()),
            LeafKind::Bits => Tree::from_leaves(store, size, &|left, top, (columns, rows)| {
                Leaf::from_fn(columns, rows, |x, y| state(left, top, x, y) != 0)
            }),
            LeafKind::States => Tree::from_leaves(store, size, &|left, top, (columns, rows)| {
                StateLeaf::from_fn(
                    |x, y| if x < columns && y < rows { state(left, top, x, y) } else { 0 },
                )
            }),
        })
    }

    /// The state of every cell of `rect`, row by row. What cannot fit the limits is refused at once.
    pub fn to_array(&self, rect: &Rect) -> Result<Vec<u8>> {
        let (limits, area) = (self.limits(), &rect.width * &rect.height);
        let shortage = Error::OutOfMemory { needed: u64::try_from(&area).unwrap_or(u64::MAX) };
        let Ok(area) = usize::try_from(area) else { return Err(shortage) };
        let (_memory, mut states) = (limits.reserve(area)?, Vec::new());
        states.try_reserve_exact(area).map_err(|_| shortage)?;
        if let (1.., Ok(width)) = (area, usize::try_from(&rect.width)) {
            self.crop(rect)?.for_each_run(rect, &limits.budget, |y, run, state| {
                // The runs come in reading order.
                let row = y as usize * width;
                states.resize(row + run.start as usize, 0);
                states.resize(row + run.end as usize, state);
                if limits.interrupt.cancel.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
            })?;
        }
        states.resize(area, 0);
        Ok(states)
    }
}
