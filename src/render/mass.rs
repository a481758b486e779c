//! Rough populations, for shading.
//!
//! Shading needs only the ratios between dots, so exact counts, which may have 100,000 digits
//! each, would be wasted. A float with an exponent of its own keeps the ratios at any size.

use std::ops::Add;

use ahash::AHashMap;

use crate::store::{Id, Store, ensure_stack};

/// A value above 2^`CARRY` moves that many bits to its exponent.
const CARRY: i32 = 512;

/// About `value` * 2^`exponent` cells.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Mass {
    value: f64,
    exponent: i32,
}

impl Mass {
    pub(super) const ONE: Self = Self { value: 1.0, exponent: 0 };

    /// How many times `unit` this is.
    pub(super) fn over(self, unit: Self) -> f64 {
        self.value_at(unit.exponent) / unit.value
    }

    pub(super) fn log2(self) -> f64 {
        self.value.log2() + f64::from(self.exponent)
    }

    fn value_at(self, exponent: i32) -> f64 {
        match self.exponent - exponent {
            0 => self.value,
            difference => self.value * 2f64.powi(difference),
        }
    }
}

impl Add for Mass {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let exponent = self.exponent.max(other.exponent);
        let value = self.value_at(exponent) + other.value_at(exponent);
        if value > 2f64.powi(CARRY) {
            Self { value: value * 2f64.powi(-CARRY), exponent: exponent + CARRY }
        } else {
            Self { value, exponent }
        }
    }
}

/// Weighs nodes, each distinct one once.
pub(super) struct Masses<'a> {
    store: &'a Store,
    known: AHashMap<Id, Mass>,
}

impl<'a> Masses<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        Self { store, known: AHashMap::new() }
    }

    pub(super) fn of(&mut self, id: Id) -> Mass {
        if id.is_empty() {
            return Mass::default();
        }
        if id.is_leaf() {
            let cells = self.store.leaf(id).population() as u32;
            return Mass { value: cells.into(), exponent: 0 };
        }
        if let Some(&mass) = self.known.get(&id) {
            return mass;
        }
        let children = self.store.children(id);
        let mass =
            ensure_stack(|| children.into_iter().fold(Mass::default(), |sum, c| sum + self.of(c)));
        self.known.insert(id, mass);
        mass
    }
}
