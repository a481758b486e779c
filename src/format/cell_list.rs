//! Cells that come in no order, at coordinates of any size.

use num_bigint::BigInt;
use num_traits::ToPrimitive;

use super::error::Result;
use super::text::MAX_TEXT;
use crate::pattern::Tree;
use crate::store::Store;
use crate::{Error, Limits, Point, Reservation};

/// An integer of any size that needs no allocation when it is small.
#[derive(Clone, PartialEq)]
pub(crate) enum Number {
    Small(i64),
    Large(BigInt),
}

impl Number {
    pub fn moved(self, by: &Self) -> Self {
        match by {
            Self::Small(0) => self,
            by => (BigInt::from(self) + BigInt::from(by.clone())).into(),
        }
    }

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

/// Collects cells that arrive in any order, in machine words for as long as they fit.
pub(crate) struct CellList {
    small: Vec<(i64, i64)>,
    large: Vec<Point>,
    /// The length of the longest coordinate, which every offset from the corner may reach.
    bits: u64,
    limits: Limits,
    memory: Reservation,
}

impl CellList {
    pub fn new(store: &Store) -> Self {
        let memory = store.budget().charge(0);
        Self { small: Vec::new(), large: Vec::new(), bits: 0, limits: store.limits(), memory }
    }

    /// Adds a cell, which may be there already.
    pub fn add(&mut self, x: Number, y: Number) -> Result<()> {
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
        self.check_limits()
    }

    pub fn finish(mut self, store: &mut Store) -> Result<Tree> {
        self.check_limits()?;
        if self.large.is_empty() {
            return Ok(Tree::from_small_cells(store, &self.small, &[])?);
        }
        self.large.extend(self.small.into_iter().map(Point::from));
        Ok(Tree::from_points(store, &self.large, &[])?)
    }

    fn check_limits(&mut self) -> Result<()> {
        self.limits.check()?;
        let count = self.small.len() + self.large.len();
        let digits = count.saturating_mul(self.bits as usize / 4);
        if digits > MAX_TEXT {
            let limit = "1 GiB for the number of cells times the length of the longest coordinate";
            return Err(Error::too_large("the list", limit).into());
        }
        let each = if self.large.is_empty() { size_of::<(i64, i64)>() } else { Point::BYTES };
        // Building the tree takes a copy of the list.
        Ok(self.memory.resize(2 * (count * each + digits))?)
    }
}
