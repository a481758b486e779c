//! The nodes that a file has defined so far.
//!
//! The file's smallest squares are smaller than a leaf of the store. They wait here as bits until
//! a line of level 5 gathers them into a leaf.
//!
//! A line is checked at once, against a table of one byte a node that stays in the cache. It is
//! built later, with the other lines of its block and level: they cannot depend on each other, so
//! their cache misses overlap.

use std::array::from_fn;

use crate::format::input::{BATCH, Square};
use crate::leaf::Leaf;
use crate::store::{Id, Quad, Store};
use crate::{Error, Result};

/// In a node's mark, the bit that says that a later node has it as a child.
const USED: u8 = 0x80;
/// In the other bits, the level that stands for all from here up.
const TALL: u8 = 0x7f;
/// Nearly all nodes are in the first few levels, which get a queue each. The rest share the last.
const QUEUES: usize = 8;

struct Queued {
    number: usize,
    level: u32,
    children: [u32; 4],
}

/// In each table, entry 0 is the empty square.
pub(super) struct Nodes {
    marks: Vec<u8>,
    /// The number and level of each tall node.
    tall: Vec<(u32, u32)>,
    /// For each node up to level 3, its index in `eights`; for one of level 4, in `sixteens`.
    indices: Vec<u32>,
    /// For each larger node, its id.
    ids: Vec<Id>,
    /// Squares up to 8x8, a row to a byte.
    eights: Vec<u64>,
    sixteens: Vec<[u16; 16]>,
    queues: [Vec<Queued>; QUEUES],
}

impl Nodes {
    pub fn new() -> Self {
        Self {
            marks: vec![USED],
            tall: Vec::new(),
            indices: vec![0],
            ids: vec![Id::EMPTY],
            eights: vec![0],
            sixteens: vec![[0; 16]],
            queues: Default::default(),
        }
    }

    /// How many nodes are defined, which is also the number of the last.
    pub fn count(&self) -> usize {
        self.marks.len() - 1
    }

    pub fn bytes(&self) -> usize {
        let pictures = size_of_val(&self.eights[..]) + size_of_val(&self.sixteens[..]);
        let each = size_of::<u8>() + size_of::<u32>() + size_of::<Id>();
        each * self.marks.len() + size_of_val(&self.tall[..]) + pictures
    }

    /// Makes room for `more` nodes, so that a refused allocation is an error.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let granted = self.count() + more < u32::MAX as usize
            && self.marks.try_reserve(more).is_ok()
            && self.indices.try_reserve(more).is_ok()
            && self.ids.try_reserve(more).is_ok()
            && self.eights.try_reserve(more).is_ok()
            && self.sixteens.try_reserve(more).is_ok();
        granted.then_some(()).ok_or(Error::OutOfMemory { needed: 2 * self.bytes() as u64 })
    }

    /// The level of a node, if it is defined. The empty square has level 0.
    pub fn level(&self, number: u32) -> Option<u32> {
        match self.marks.get(number as usize)? & !USED {
            TALL => Some(self.tall[self.tall.partition_point(|tall| tall.0 < number)].1),
            level => Some(level.into()),
        }
    }

    /// How many nodes before the last are nobody's child. If none, the last reaches them all.
    pub fn orphans(&self) -> usize {
        self.marks[..self.count()].iter().filter(|&mark| mark & USED == 0).count()
    }

    /// Defines a node up to level 3 by its cells.
    pub fn add_cells(&mut self, level: u32, cells: u64) {
        self.push(level, self.eights.len() as u32);
        self.eights.push(cells);
    }

    /// Defines a node by its children, or gives the first that is not empty or one level lower.
    #[inline]
    pub fn add_parent(&mut self, level: u32, children: [u32; 4]) -> Result<(), usize> {
        for (place, child) in children.into_iter().enumerate() {
            let found = self.level(child).ok_or(place)?;
            // One test for both, as a branch on whether a child is empty cannot be predicted.
            if (found ^ (level - 1)).min(found) != 0 {
                return Err(place);
            }
            self.marks[child as usize] |= USED;
        }
        if let Some(queue) = (level as usize).checked_sub(4) {
            let number = self.marks.len();
            self.queues[queue.min(QUEUES - 1)].push(Queued { number, level, children });
            self.push(level, 0);
        } else {
            let [nw, ne, sw, se] = children.map(|child| self.eight(child));
            let half = 1 << (level - 1);
            self.add_cells(level, nw | ne << half | (sw | se << half) << (8 * half));
        }
        Ok(())
    }

    /// Builds the nodes defined since the last call, from the smallest up.
    pub fn build(&mut self, store: &mut Store) -> Result<()> {
        let mut queues = std::mem::take(&mut self.queues);
        let (mut leaves, mut quads, mut ids) = (Vec::new(), Vec::<Quad>::new(), Vec::new());
        let groups = queues.iter().flat_map(|queue| queue.chunk_by(|a, b| a.level == b.level));
        for batch in groups.flat_map(|group| group.chunks(BATCH)) {
            match batch[0].level {
                ..Leaf::LEVEL => {
                    batch.iter().for_each(|node| self.build_sixteen(node));
                    continue;
                }
                Leaf::LEVEL => {
                    let quarters = |node: &Queued| node.children.map(|child| self.sixteen(child));
                    leaves.clear();
                    leaves.extend(batch.iter().map(quarters).map(leaf_of));
                    Leaf::add_all(store, &leaves, &mut ids)?;
                }
                _ => {
                    let quad = |node: &Queued| from_fn(|i| self.ids[node.children[i] as usize]);
                    quads.clear();
                    quads.extend(batch.iter().map(quad));
                    Quad::add_all(store, &quads, &mut ids)?;
                }
            }
            batch.iter().zip(&ids).for_each(|(node, &id)| self.ids[node.number] = id);
        }
        queues.iter_mut().for_each(Vec::clear);
        self.queues = queues;
        Ok(())
    }

    /// The last node and its level. One smaller than a leaf is put in the corner of a leaf.
    pub fn root(&self, store: &mut Store) -> Result<(Id, u32)> {
        let root = self.count() as u32;
        let level = self.level(root).unwrap_or(0);
        let corner = match level {
            ..4 => sixteen_of([self.eight(root), 0, 0, 0]),
            4 => *self.sixteen(root),
            _ => return Ok((self.ids[root as usize], level)),
        };
        Ok((store.add_leaf(&leaf_of([&corner, &[0; 16], &[0; 16], &[0; 16]]))?, level))
    }

    #[inline]
    fn push(&mut self, level: u32, index: u32) {
        if level >= TALL.into() {
            self.tall.push((self.marks.len() as u32, level));
        }
        self.marks.push(level.min(TALL.into()) as u8);
        self.indices.push(index);
        self.ids.push(Id::EMPTY);
    }

    #[inline]
    fn build_sixteen(&mut self, node: &Queued) {
        self.indices[node.number] = self.sixteens.len() as u32;
        self.sixteens.push(sixteen_of(from_fn(|i| self.eight(node.children[i]))));
    }

    #[inline]
    fn eight(&self, number: u32) -> u64 {
        self.eights[self.indices[number as usize] as usize]
    }

    #[inline]
    fn sixteen(&self, number: u32) -> &[u16; 16] {
        &self.sixteens[self.indices[number as usize] as usize]
    }
}

#[inline]
fn sixteen_of(quarters: [u64; 4]) -> [u16; 16] {
    let [nw, ne, sw, se] = quarters.map(u64::to_le_bytes);
    let mut rows = [0; 16];
    for y in 0..8 {
        rows[y] = u16::from_le_bytes([nw[y], ne[y]]);
        rows[8 + y] = u16::from_le_bytes([sw[y], se[y]]);
    }
    rows
}

#[inline]
fn leaf_of([nw, ne, sw, se]: [&[u16; 16]; 4]) -> Leaf {
    let mut leaf = Leaf::EMPTY;
    for y in 0..16 {
        leaf.bit_rows_mut()[y] = u32::from(nw[y]) | u32::from(ne[y]) << 16;
        leaf.bit_rows_mut()[16 + y] = u32::from(sw[y]) | u32::from(se[y]) << 16;
    }
    leaf
}
