//! Testing every position of a tree at once, for cells that span no more than a leaf.
//!
//! What a probe finds at the positions of a square depends only on that square and the three to its
//! right and below it, so it is remembered for those four. In a leaf, one word tests a whole row of
//! positions. A larger needle is cut into several probes.

use std::collections::BTreeMap;

use super::needle::Variant;
use crate::kernel::set_bits;
use crate::leaf::Leaf;
use crate::pattern::Tree;
use crate::pattern::memo::Memo;
use crate::store::{Id, Quad, Store, ensure_stack};
use crate::{Point, Result};

/// How many probes share a pass over the tree.
pub(super) const GROUP: usize = 16;
const SIDE: i32 = Leaf::SIDE as i32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Test {
    /// Every live cell lives, and no dead one does.
    Matches,
    /// One of the dead cells lives. A part with no live cell would match all of empty space.
    IsSpoilt,
}

/// The part of a variant, and of the dead cells that touch it, that lies in one leaf.
pub(super) struct Probe {
    pub test: Test,
    /// Where that leaf is, from the variant's corner.
    offset: (i32, i32),
    live: Vec<(usize, usize)>,
    dead: Vec<(usize, usize)>,
}

impl Probe {
    /// Those of `variant` for one layer, with the most live cells first.
    pub fn all(variant: &Variant, layer: u8) -> Vec<Self> {
        let mut parts = BTreeMap::<_, [Vec<_>; 2]>::new();
        let mut add = |(x, y): (i32, i32), kind: usize| {
            // The dead cells start one before the corner.
            let (x, y) = (x + 1, y + 1);
            let part = parts.entry((x / SIDE * SIDE - 1, y / SIDE * SIDE - 1)).or_default();
            part[kind].push(((x % SIDE) as usize, (y % SIDE) as usize));
        };
        for &((x, y), state) in &variant.cells {
            if layer == 0 || layer == state {
                add((x, y), 0);
            }
            let around = (x - 1..=x + 1).flat_map(|x| (y - 1..=y + 1).map(move |y| (x, y)));
            let is_dead = |cell: &_| {
                layer == 0 && variant.cells.binary_search_by_key(cell, |it| it.0).is_err()
            };
            around.filter(is_dead).for_each(|cell| add(cell, 1));
        }
        let probe = |(offset, [live, mut dead]): (_, [Vec<_>; 2])| {
            dead.sort_unstable();
            dead.dedup();
            Self {
                test: if live.is_empty() { Test::IsSpoilt } else { Test::Matches },
                offset,
                live,
                dead,
            }
        };
        let mut probes: Vec<_> = parts.into_iter().map(probe).collect();
        probes.sort_by_key(|probe| std::cmp::Reverse(probe.live.len()));
        probes
    }

    /// The positions in the top left quarter of 64 by 64 cells that pass. `occupied` has a bit for
    /// each row with a live cell.
    fn apply(&self, rows: &[u64; 64], occupied: u64) -> Option<Leaf> {
        let (mut hits, mut any) = ([0; Leaf::SIDE], 0);
        let likely =
            self.live.iter().fold(u64::from(u32::MAX), |likely, &(_, y)| likely & occupied >> y);
        for top in set_bits(likely) {
            let at = |&(x, y): &(usize, usize)| (rows[(top + y) % 64] >> x) as u32;
            let live = self
                .live
                .iter()
                .try_fold(u32::MAX, |all, cell| Some(all & at(cell)).filter(|&all| all != 0));
            let Some(live) = live else { continue };
            let spoilt = self.dead.iter().fold(0, |any, cell| any | at(cell));
            hits[top] = if self.test == Test::Matches { live & !spoilt } else { spoilt };
            any |= hits[top];
        }
        (any != 0).then_some(Leaf::from_bit_rows(hits))
    }
}

/// For each of up to [`GROUP`] probes, the corners at which it passes among `cells`.
pub(super) fn hits(store: &mut Store, cells: &Tree, probes: &[&Probe]) -> Result<Vec<Tree>> {
    const O: Id = Id::EMPTY;
    let (mut pass, root) = (Pass { known: Memo::new(store), store, probes }, cells.root);
    let hits = pass.joined(
        [[O, O, O, root], [O, O, root, O], [O, root, O, O], [root, O, O, O]],
        cells.level,
    )?;
    let side = cells.square().width;
    let corner = &cells.corner - &Point::new(side.clone(), side);
    let tree = |(probe, root): (&&Probe, Id)| Tree {
        root,
        level: cells.level + 1,
        corner: &corner - &probe.offset.into(),
    };
    Ok(probes.iter().zip(hits).map(tree).collect())
}

struct Pass<'a> {
    store: &'a mut Store,
    probes: &'a [&'a Probe],
    known: Memo<Quad, [Id; GROUP]>,
}

impl Pass<'_> {
    /// The hits in the first of four squares of `level`.
    fn square(&mut self, quad: Quad, level: u32) -> Result<[Id; GROUP]> {
        if quad == [Id::EMPTY; 4] {
            return Ok([Id::EMPTY; GROUP]);
        }
        if level == Leaf::LEVEL {
            return self.leaf(quad);
        }
        let [[a, b, e, f], [c, _, g, _], [i, j, ..], [k, ..]] =
            quad.map(|square| self.store.children(square));
        let quarters = [[a, b, e, f], [b, c, f, g], [e, f, i, j], [f, g, j, k]];
        if quarters == [[Id::EMPTY; 4]; 4] {
            return Ok([Id::EMPTY; GROUP]);
        }
        if let Some(known) = self.known.get(&quad) {
            return Ok(known);
        }
        let hits = ensure_stack(|| self.joined(quarters, level - 1))?;
        self.known.insert(quad, hits)
    }

    fn joined(&mut self, quarters: [Quad; 4], level: u32) -> Result<[Id; GROUP]> {
        let mut parts = [[Id::EMPTY; GROUP]; 4];
        for (part, quad) in parts.iter_mut().zip(quarters) {
            *part = self.square(quad, level)?;
        }
        let mut hits = [Id::EMPTY; GROUP];
        for (probe, hits) in hits.iter_mut().enumerate() {
            let quad = [0, 1, 2, 3].map(|quarter| parts[quarter][probe]);
            if quad != [Id::EMPTY; 4] {
                *hits = self.store.join(quad)?;
            }
        }
        Ok(hits)
    }

    fn leaf(&mut self, quad: Quad) -> Result<[Id; GROUP]> {
        if let Some(known) = self.known.get(&quad) {
            return Ok(known);
        }
        let (leaves, mut rows, mut occupied) =
            (quad.map(|leaf| self.store.leaf(leaf).bit_rows()), [0; 64], 0);
        for (y, row) in rows.iter_mut().enumerate() {
            let (half, line) = (y / Leaf::SIDE * 2, y % Leaf::SIDE);
            *row = u64::from(leaves[half][line]) | u64::from(leaves[half + 1][line]) << 32;
            occupied |= u64::from(*row != 0) << y;
        }
        let mut hits = [Id::EMPTY; GROUP];
        for (hits, probe) in hits.iter_mut().zip(self.probes) {
            if let Some(leaf) = probe.apply(&rows, occupied) {
                *hits = self.store.add_leaf(&leaf)?;
            }
        }
        self.known.insert(quad, hits)
    }
}
