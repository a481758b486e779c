//! The nodes that a file with many states has defined so far.
//!
//! Its smallest squares are of 2x2 cells. Those below the size of a [`Block`] are kept as their
//! lines give them, and painted into each block that has them.

use super::layout::Eight;
use super::nodes::NodeTable;
use crate::pattern::Tree;
use crate::pattern::states::Block;
use crate::store::{Id, Store};
use crate::{Reservation, Result};

#[derive(Clone, Copy)]
enum Content {
    Corners([u8; 4]),
    Picture([u8; 8]),
    Children([u32; 4]),
    Stored(Id),
}

struct Node {
    content: Content,
    level: u32,
    /// Whether a later node has it as a child.
    is_used: bool,
}

pub(super) struct StateNodes {
    /// After the empty square.
    nodes: Vec<Node>,
    built: usize,
    memory: Reservation,
}

impl StateNodes {
    pub fn new(store: &Store) -> Self {
        let empty = Node { content: Content::Stored(Id::EMPTY), level: 0, is_used: true };
        Self { nodes: vec![empty], built: 1, memory: store.budget().charge(0) }
    }

    fn push(&mut self, level: u32, content: Content) {
        self.nodes.push(Node { content, level, is_used: false });
    }

    fn paint(&self, block: &mut Block, number: u32, left: usize, top: usize) {
        let Node { content, level, .. } = self.nodes[number as usize];
        match content {
            Content::Corners([nw, ne, sw, se]) => {
                block.0[top][left..left + 2].copy_from_slice(&[nw, ne]);
                block.0[top + 1][left..left + 2].copy_from_slice(&[sw, se]);
            }
            Content::Picture(rows) => {
                (0..64).for_each(|at| {
                    block.0[top + at / 8][left + at % 8] = rows[at / 8] >> (at % 8) & 1
                });
            }
            Content::Children(children) => {
                let half = 1 << (level - 1);
                for (quarter, child) in children.into_iter().enumerate().filter(|it| it.1 != 0) {
                    self.paint(block, child, left + quarter % 2 * half, top + quarter / 2 * half);
                }
            }
            Content::Stored(_) => {}
        }
    }

    /// A node in the store. One smaller than a block is put in the corner of a block.
    fn id(&self, store: &mut Store, number: u32) -> Result<Id> {
        match self.nodes[number as usize] {
            Node { content: Content::Stored(id), .. } => Ok(id),
            Node { content: Content::Children(children), level, .. } if level > Tree::MIN_LEVEL => {
                let [nw, ne, sw, se] = children.map(|child| self.id(store, child));
                store.join([nw?, ne?, sw?, se?])
            }
            _ => {
                let mut block = Block::EMPTY;
                self.paint(&mut block, number, 0, 0);
                block.add_to(store)
            }
        }
    }
}

impl NodeTable for StateNodes {
    fn count(&self) -> usize {
        self.nodes.len() - 1
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        if self.count() + more >= u32::MAX as usize {
            return Err(crate::Error::too_large("the file", "2^32 nodes"));
        }
        self.memory.grow(&mut self.nodes, more)
    }

    fn level(&self, number: u32) -> Option<u32> {
        self.nodes.get(number as usize).map(|node| node.level)
    }

    fn has_orphans(&self) -> bool {
        self.nodes[..self.count()].iter().any(|node| !node.is_used)
    }

    fn add_corners(&mut self, states: [u8; 4]) {
        self.push(1, Content::Corners(states));
    }

    fn add_picture(&mut self, cells: Eight) {
        self.push(3, Content::Picture(cells.to_le_bytes()));
    }

    fn add_parent(&mut self, _: &Store, level: u32, children: [u32; 4]) -> Result<(), usize> {
        for (place, child) in children.into_iter().enumerate().filter(|it| it.1 != 0) {
            let node = self.nodes.get_mut(child as usize).filter(|node| node.level == level - 1);
            node.ok_or(place)?.is_used = true;
        }
        self.push(level, Content::Children(children));
        Ok(())
    }

    fn build(&mut self, store: &mut Store) -> Result<()> {
        // Near the limit a growing store takes all that is left, but the list must grow too.
        let _for_list = store.budget().charge(store.budget().available() / 4);
        for number in std::mem::replace(&mut self.built, self.nodes.len())..self.nodes.len() {
            if self.nodes[number].level >= Tree::MIN_LEVEL {
                self.nodes[number].content = Content::Stored(self.id(store, number as u32)?);
            }
        }
        Ok(())
    }

    fn root(&self, store: &mut Store, root: u32) -> Result<(Id, u32)> {
        Ok((self.id(store, root)?, self.level(root).unwrap_or(0)))
    }
}
