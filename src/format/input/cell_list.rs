//! Collects cells that arrive in any order, in machine words for as long as they fit.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::{Draft, Result, Source};
use crate::format::text::MAX_TEXT;
use crate::pattern::Tree;
use crate::{Error, Point};

/// An integer of any size that needs no allocation when it is small.
#[derive(Clone, PartialEq)]
pub(in crate::format) enum Number {
    Small(i64),
    Large(BigInt),
}

impl Number {
    pub fn plus(&self, more: usize) -> Self {
        match self {
            Self::Small(small) => match small.checked_add_unsigned(more as u64) {
                Some(sum) => Self::Small(sum),
                None => Self::Large(BigInt::from(*small) + more),
            },
            Self::Large(large) => Self::Large(large + more),
        }
    }
}

impl From<BigInt> for Number {
    fn from(number: BigInt) -> Self {
        number.to_i64().map_or(Self::Large(number), Self::Small)
    }
}

impl From<Number> for BigInt {
    fn from(number: Number) -> Self {
        match number {
            Number::Small(small) => small.into(),
            Number::Large(large) => large,
        }
    }
}

/// A point's size with the least that the allocator gives its two numbers.
const POINT_BYTES: usize = size_of::<Point>() + 64;

#[derive(Default)]
pub(in crate::format) struct CellList {
    small: Vec<(i64, i64)>,
    large: Vec<Point>,
    /// The length of the longest coordinate, which every offset from the corner may reach.
    bits: u64,
}

impl CellList {
    /// Adds a cell, which may be there already.
    pub fn add(&mut self, source: &Source, draft: &mut Draft, x: Number, y: Number) -> Result<()> {
        if let (Number::Small(x), Number::Small(y)) = (&x, &y) {
            self.small.push((*x, *y));
            if !self.small.len().is_multiple_of(4096) {
                return Ok(());
            }
        } else {
            let point = Point::new(x, y);
            self.bits = self.bits.max(point.x.bits()).max(point.y.bits());
            self.large.push(point);
        }
        self.charge(source, draft)
    }

    pub fn finish(mut self, source: &Source, draft: &mut Draft) -> Result<Tree> {
        self.charge(source, draft)?;
        if self.large.is_empty() {
            return Ok(Tree::from_small_cells(&mut draft.store, &self.small)?);
        }
        self.large.extend(self.small.into_iter().map(Point::from));
        Ok(Tree::from_points(&mut draft.store, &self.large)?)
    }

    fn charge(&self, source: &Source, draft: &mut Draft) -> Result<()> {
        let count = self.small.len() + self.large.len();
        let digits = count.saturating_mul(self.bits as usize / 4);
        if digits > MAX_TEXT {
            let limit = "1 GiB for the number of cells times the length of the longest coordinate";
            return Err(Error::too_large("the list", limit).into());
        }
        let each = if self.large.is_empty() { size_of::<(i64, i64)>() } else { POINT_BYTES };
        // Building the tree takes a copy of the list.
        draft.charge(source.bytes() + 2 * (count * each + digits))
    }
}
