//! The root of a jump, held by its centre.
//!
//! Padding a square, trimming it and taking its RESULT all leave its centre where it is, so a jump
//! does no arithmetic on coordinates.

use num_bigint::{BigInt, BigUint};

use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::pattern::{PinnedTree, Tree};
use crate::store::{Id, MAX_LEVEL, Store};

#[derive(Clone)]
pub(in crate::engine) struct Square {
    /// The cells are those of both layers. Only the stream engine puts any in the second.
    pub layers: [Id; 2],
    pub level: u32,
    pub(super) centre: Point,
    /// Whether it is at an odd generation of a rule that cares.
    pub is_odd: bool,
}

fn half_diagonal(level: u32) -> Point {
    let half = BigInt::from(1) << (level - 1);
    Point::new(half.clone(), half)
}

impl Square {
    pub fn new(tree: &Tree, is_odd: bool) -> Self {
        let centre = &tree.corner + &half_diagonal(tree.level);
        Self { layers: [tree.root, Id::EMPTY], level: tree.level, centre, is_odd }
    }

    /// The square that was [pinned](Self::pin) as these.
    pub fn of_layers([first, second]: &[PinnedTree; 2], is_odd: bool) -> Self {
        let first = first.get();
        Self { layers: [first.root, second.get().root], ..Self::new(&first, is_odd) }
    }

    /// The layers, trimmed and kept through collections.
    pub fn pin(mut self, store: &mut Store) -> [PinnedTree; 2] {
        self.trim(store);
        [0, 1].map(|layer| self.tree(layer).pin(store))
    }

    /// How far to jump, given the `usual` length and the generations that are `left`. Remembered
    /// results start at even generations, so an odd one takes a single step first.
    pub fn jump_length(&self, usual: BigUint, left: &BigUint) -> BigUint {
        match (self.is_empty(), self.is_odd) {
            (true, _) => left.clone(),
            (_, true) => 1_u8.into(),
            _ => usual,
        }
    }

    /// One of the layers.
    pub fn tree(&self, layer: usize) -> Tree {
        let corner = &self.centre - &half_diagonal(self.level);
        Tree { root: self.layers[layer], level: self.level, corner }
    }

    pub fn is_empty(&self) -> bool {
        self.layers == [Id::EMPTY; 2]
    }

    /// Pads until the cells lie in the centre quarter and the level is at least `level`. They can
    /// then spread by an eighth of the side and still be inside the RESULT.
    pub fn pad_for_jump(&mut self, store: &mut Store, level: u32) -> Result<()> {
        while self.level + 1 < level || self.inner(store).is_none() {
            self.pad(store)?;
        }
        self.pad(store)
    }

    fn pad(&mut self, store: &mut Store) -> Result<()> {
        const O: Id = Id::EMPTY;
        if self.level >= MAX_LEVEL {
            return Err(Error::too_large("the pattern", format!("a side of 2^{MAX_LEVEL} cells")));
        }
        if self.level == store.leaf_level() {
            self.layers = each(self.layers, |leaf| store.join([leaf, O, O, O]))?;
            self.centre = &self.centre + &half_diagonal(self.level);
        } else {
            self.layers = each(self.layers, |root| {
                let [nw, ne, sw, se] = store.children(root);
                let quarters = [[O, O, O, nw], [O, O, ne, O], [O, sw, O, O], [se, O, O, O]];
                let quarters = each(quarters, |quad| store.join(quad))?;
                store.join(quarters)
            })?;
        }
        self.level += 1;
        Ok(())
    }

    /// The quarters of each layer's centre half, if all the cells are in it.
    fn inner(&self, store: &Store) -> Option<[[Id; 4]; 2]> {
        const O: Id = Id::EMPTY;
        let inner = |root: Id| match store.children(root).map(|child| store.children(child)) {
            [[O, O, O, nw], [O, O, ne, O], [O, sw, O, O], [se, O, O, O]] => Some([nw, ne, sw, se]),
            _ => None,
        };
        if self.level <= Tree::MIN_LEVEL + 1 {
            return None;
        }
        Some([inner(self.layers[0])?, inner(self.layers[1])?])
    }

    /// Removes empty borders, as far as the store has room for it.
    pub fn trim(&mut self, store: &mut Store) {
        while let Some(quads) = self.inner(store)
            && let Ok(layers) = each(quads, |quad| store.join(quad))
        {
            self.layers = layers;
            self.level -= 1;
        }
    }
}

fn each<T, const N: usize>(items: [T; N], mut f: impl FnMut(T) -> Result<Id>) -> Result<[Id; N]> {
    let mut ids = [Id::EMPTY; N];
    for (id, item) in ids.iter_mut().zip(items) {
        *id = f(item)?;
    }
    Ok(ids)
}
