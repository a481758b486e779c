//! The nodes that a file has defined so far.
//!
//! The file's smallest squares are smaller than a leaf of the store. They wait here as bits until
//! a line of level 5 gathers them into a leaf.

use crate::kernel::Leaf;
use crate::store::{Id, LEAF_LEVEL, Store};
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Node {
    pub level: u32,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    /// An index into `eights` up to level 3, and into `sixteens` at level 4.
    Waiting(u32),
    Stored(Id),
}

impl Node {
    fn index(self) -> usize {
        match self.content {
            Content::Waiting(index) => index as usize,
            Content::Stored(_) => 0,
        }
    }

    fn id(self) -> Id {
        match self.content {
            Content::Waiting(_) => Id::EMPTY,
            Content::Stored(id) => id,
        }
    }
}

/// In each table, entry 0 is the empty square.
pub(super) struct Nodes {
    all: Vec<Node>,
    /// Whether a later node has each node as a child.
    used: Vec<bool>,
    /// Squares up to 8x8, a row to a byte.
    eights: Vec<u64>,
    /// Squares of 16x16, as four indices into `eights`.
    sixteens: Vec<[u32; 4]>,
}

impl Nodes {
    pub fn new() -> Self {
        let empty = Node { level: 0, content: Content::Waiting(0) };
        Self { all: vec![empty], used: vec![true], eights: vec![0], sixteens: vec![[0; 4]] }
    }

    /// How many nodes are defined, which is also the number of the last.
    pub fn count(&self) -> usize {
        self.all.len() - 1
    }

    pub fn bytes(&self) -> usize {
        let pictures = size_of_val(&self.eights[..]) + size_of_val(&self.sixteens[..]);
        size_of_val(&self.all[..]) + self.used.len() + pictures
    }

    /// Makes room for `more` nodes, so that a refused allocation is an error.
    pub fn reserve(&mut self, more: usize) -> Result<()> {
        let granted = self.count() + more < u32::MAX as usize
            && self.all.try_reserve(more).is_ok()
            && self.used.try_reserve(more).is_ok()
            && self.eights.try_reserve(more).is_ok()
            && self.sixteens.try_reserve(more).is_ok();
        granted.then_some(()).ok_or(Error::OutOfMemory { needed: 2 * self.bytes() as u64 })
    }

    /// The node with this number, now known to be some node's child.
    #[inline]
    pub fn child(&mut self, number: u32) -> Option<Node> {
        *self.used.get_mut(number as usize)? = true;
        self.all.get(number as usize).copied()
    }

    /// How many nodes before the last are nobody's child. If none, the last reaches them all.
    pub fn orphans(&self) -> usize {
        self.used[..self.count()].iter().filter(|&&used| !used).count()
    }

    /// Defines a node up to level 3 by its cells.
    pub fn add_cells(&mut self, level: u32, cells: u64) {
        self.push(level, Content::Waiting(self.eights.len() as u32));
        self.eights.push(cells);
    }

    /// Defines a node by its children, which are empty or one level lower.
    #[inline]
    pub fn add_parent(&mut self, store: &mut Store, level: u32, children: [Node; 4]) -> Result<()> {
        match level {
            ..4 => {
                let [nw, ne, sw, se] = children.map(|child| self.eights[child.index()]);
                let half = 1 << (level - 1);
                self.add_cells(level, nw | ne << half | (sw | se << half) << (8 * half));
            }
            4 => {
                self.push(level, Content::Waiting(self.sixteens.len() as u32));
                self.sixteens.push(children.map(|child| child.index() as u32));
            }
            LEAF_LEVEL => {
                let leaf = self.leaf(children.map(|child| self.sixteens[child.index()]));
                self.push(level, Content::Stored(store.add_leaf(&leaf)?));
            }
            _ => self.push(level, Content::Stored(store.join(children.map(Node::id))?)),
        }
        Ok(())
    }

    /// The last node and its level. One smaller than a leaf is put in the corner of a leaf.
    pub fn root(&self, store: &mut Store) -> Result<(Id, u32)> {
        let root = self.all[self.count()];
        let corner = match root.level {
            ..4 => [root.index() as u32, 0, 0, 0],
            4 => self.sixteens[root.index()],
            _ => return Ok((root.id(), root.level)),
        };
        Ok((store.add_leaf(&self.leaf([corner, [0; 4], [0; 4], [0; 4]]))?, root.level))
    }

    fn push(&mut self, level: u32, content: Content) {
        self.all.push(Node { level, content });
        self.used.push(false);
    }

    #[inline]
    fn leaf(&self, quarters: [[u32; 4]; 4]) -> Leaf {
        let mut leaf = Leaf::EMPTY;
        for (band, rows) in leaf.0.chunks_exact_mut(8).enumerate() {
            let (west, east) = (&quarters[band & 2], &quarters[(band & 2) + 1]);
            let half = 2 * (band % 2);
            let across = [west[half], west[half + 1], east[half], east[half + 1]];
            let [a, b, c, d] = across.map(|index| self.eights[index as usize].to_le_bytes());
            for (y, row) in rows.iter_mut().enumerate() {
                *row = u32::from_le_bytes([a[y], b[y], c[y], d[y]]);
            }
        }
        leaf
    }
}
