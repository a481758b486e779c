//! Adds many squares to the store at once, so that their cache misses overlap.

use crate::Result;
use crate::leaf::Leaf;
use crate::store::{Full, Id, Quad, Store, Writer};

/// How many squares are worth adding together.
pub(in crate::format) const BATCH: usize = 64;

/// A leaf's cells, or a node's children.
pub(in crate::format) trait Square: Sized {
    fn try_add(writer: &mut Writer, squares: &[Self], ids: &mut Vec<Id>) -> Result<(), Full>;

    /// Replaces the contents of `ids` by the id of each square.
    fn add_all(store: &mut Store, squares: &[Self], ids: &mut Vec<Id>) -> Result<()> {
        loop {
            ids.clear();
            if Self::try_add(&mut store.writer(), squares, ids).is_ok() {
                return Ok(());
            }
            store.grow()?;
        }
    }
}

impl Square for Leaf {
    fn try_add(writer: &mut Writer, leaves: &[Self], ids: &mut Vec<Id>) -> Result<(), Full> {
        writer.add_leaves(leaves, ids)
    }
}

impl Square for Quad {
    fn try_add(writer: &mut Writer, quads: &[Self], ids: &mut Vec<Id>) -> Result<(), Full> {
        writer.join_all(quads, ids)
    }
}
