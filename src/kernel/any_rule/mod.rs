//! The base case for every rule but Life.

use super::{Kernel, Leaf};
use crate::rule::Rule;

/// A rule compiled for the vector kernels.
pub(crate) struct Law;

impl Law {
    pub(crate) fn new(_rule: &Rule) -> Self {
        Self
    }

    /// See [`super::BaseCase::advance`].
    pub(crate) fn advance(&self, _: Kernel, _: &[[&Leaf; 4]], _: u32, _: bool, _: &mut [Leaf]) {
        unimplemented!("rules other than Life")
    }
}
