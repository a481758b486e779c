//! The nodes that a file has defined so far.
//!
//! The file's smallest squares are smaller than a leaf of the store. They wait here as bits until
//! a line of level 5 gathers them into a leaf.
//!
//! A line is checked at once, against a table of one byte a node that stays in the cache. It is
//! built later, with the other lines of its block and level: they cannot depend on each other, so
//! their cache misses overlap.
//!
//! Any later line may name a small square again, so none can be forgotten, and where little repeats
//! they take three times the memory of the leaves. When memory is short they are therefore
//! *packed*. Writers put a new square just above the first leaf that has it, so the one byte of a
//! node can say where in the next leaf its cells are.

use std::array::from_fn;

use super::layout::{Eight, Sixteen, eights_in, leaf_of, sixteen_in, sixteen_of};
use crate::leaf::Leaf;
use crate::pattern::builder::{BATCH, Batched};
use crate::store::{Id, Quad, Store};
use crate::{Error, Reservation, Result};

/// The nodes of a file, numbered from 1. Number 0 is the empty square, of level 0.
pub(super) trait NodeTable {
    /// How many nodes are defined, which is also the number of the last.
    fn count(&self) -> usize;

    /// Makes room for `more` nodes, so that a refused allocation is an error.
    fn reserve(&mut self, more: usize) -> Result<()>;

    /// The level of a node, if it is defined.
    fn level(&self, number: u32) -> Option<u32>;

    /// Whether a node before the last is nobody's child. If not, the last reaches them all.
    fn has_orphans(&self) -> bool;

    /// Defines a node of level 1 by its four states.
    fn add_corners(&mut self, states: [u8; 4]);

    /// Defines a node of level 3 by its cells.
    fn add_picture(&mut self, cells: Eight);

    /// Defines a node by its children, or gives the first that is not empty or one level lower.
    fn add_parent(&mut self, store: &Store, level: u32, children: [u32; 4]) -> Result<(), usize>;

    /// Builds the nodes defined since the last call.
    fn build(&mut self, store: &mut Store) -> Result<()>;

    /// A node and its level. One smaller than any tree is put in the corner of the smallest.
    fn root(&self, store: &mut Store, root: u32) -> Result<(Id, u32)>;
}

/// In a node's mark, the bit that says that a later node has it as a child.
const USED: u8 = 0x80;
/// The other bits are the level, with this one standing for all from here up...
const TALL: u8 = 100;
/// ...or the place of a packed square in the next leaf, counted from one of these.
const FIRST_EIGHT: u8 = TALL + 1;
const FIRST_SIXTEEN: u8 = FIRST_EIGHT + 16;

/// Nearly all nodes are in the first few levels, which get a queue each. The rest share the last.
const QUEUES: usize = 8;

struct Queued {
    /// Its place in the tables of nodes that are not packed.
    index: usize,
    level: u32,
    children: [u32; 4],
}

pub(super) struct Nodes {
    /// One for each node, after that of the empty square.
    marks: Vec<u8>,
    /// The number and level of each tall node.
    tall: Vec<(u32, u32)>,
    /// Of the nodes that are not packed: for each up to level 3, its index in `eights`, and for one
    /// of level 4, in `sixteens`. In these four tables, entry 0 is the empty square.
    indices: Vec<u32>,
    /// For each larger node, its id.
    ids: Vec<Id>,
    eights: Vec<Eight>,
    sixteens: Vec<Sixteen>,
    queues: [Vec<Queued>; QUEUES],
    memory: Reservation,
    packed: Packed,
}

/// The first `count` nodes, in lists sorted by number.
struct Packed {
    count: u32,
    /// Those of the size of a leaf or larger.
    large: Vec<(u32, Id)>,
    /// The small ones that are not in the next leaf. One of level 4 is four entries.
    loose: Vec<(u32, Eight)>,
    memory: Reservation,
}

impl Nodes {
    pub fn new(store: &Store) -> Self {
        let memory = || store.budget().charge(0);
        Self {
            marks: vec![USED],
            tall: Vec::new(),
            indices: vec![0],
            ids: vec![Id::EMPTY],
            eights: vec![0],
            sixteens: vec![[0; 16]],
            queues: Default::default(),
            memory: memory(),
            packed: Packed { count: 0, large: Vec::new(), loose: Vec::new(), memory: memory() },
        }
    }

    /// The memory that packing would free.
    fn unpacked_bytes(&self) -> usize {
        let pictures = size_of_val(&self.eights[..]) + size_of_val(&self.sixteens[..]);
        size_of_val(&self.indices[..]) + size_of_val(&self.ids[..]) + pictures
    }

    /// Defines a node up to level 3 by its cells.
    fn add_cells(&mut self, level: u32, cells: Eight) {
        self.push(level, self.eights.len() as u32);
        self.eights.push(cells);
    }

    /// Packs all nodes, which must have been built.
    fn pack(&mut self, store: &Store) -> Result<()> {
        let last = self.count() as u32;
        // The next large node, and its sixteen 8x8 squares if it is a leaf.
        let (mut next_large, mut in_leaf) = (0, None);
        for number in self.packed.count + 1..=last {
            if next_large < number {
                next_large = (number..=last)
                    .find(|&it| self.level(it) >= Some(Leaf::LEVEL))
                    .unwrap_or(last + 1);
                in_leaf = (self.level(next_large) == Some(Leaf::LEVEL)).then(|| {
                    let leaf = store.leaf(self.id(next_large));
                    [0, 1, 2, 3].map(|quarter| eights_in(&sixteen_in(leaf, quarter)))
                });
            }
            let (cells, first_place): (&[Eight], _) = match self.level(number) {
                Some(..3) => (&[self.eight(store, number)], None),
                Some(3) => (&[self.eight(store, number)], Some(FIRST_EIGHT)),
                Some(4) => (&eights_in(&self.sixteen(store, number)), Some(FIRST_SIXTEEN)),
                _ => {
                    self.packed.memory.grow(&mut self.packed.large, 1)?;
                    self.packed.large.push((number, self.id(number)));
                    continue;
                }
            };
            let place = in_leaf.as_ref().and_then(|leaf| {
                leaf.as_flattened().chunks(cells.len()).position(|it| it == cells)
            });
            if let Some((first, place)) = first_place.zip(place) {
                let mark = &mut self.marks[number as usize];
                *mark = *mark & USED | (first + place as u8);
            } else {
                self.packed.memory.grow(&mut self.packed.loose, cells.len())?;
                self.packed.loose.extend(cells.iter().map(|&cells| (number, cells)));
            }
        }
        self.packed.count = last;
        keep_first(&mut self.indices);
        keep_first(&mut self.ids);
        keep_first(&mut self.eights);
        keep_first(&mut self.sixteens);
        Ok(())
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
    fn build_sixteen(&mut self, store: &Store, node: &Queued) {
        self.indices[node.index] = self.sixteens.len() as u32;
        self.sixteens.push(sixteen_of(from_fn(|i| self.eight(store, node.children[i]))));
    }

    /// A node's place in `indices` and `ids`, unless it is packed.
    #[inline]
    fn index(&self, number: u32) -> Option<usize> {
        // The empty square wraps round, which spares a branch that cannot be predicted.
        let count = self.packed.count;
        (number.wrapping_sub(1) >= count).then(|| number.saturating_sub(count) as usize)
    }

    #[inline]
    fn id(&self, number: u32) -> Id {
        self.index(number).map_or_else(|| self.packed.next_large(number), |index| self.ids[index])
    }

    #[inline]
    fn eight(&self, store: &Store, number: u32) -> Eight {
        match self.index(number) {
            Some(index) => self.eights[self.indices[index] as usize],
            None => self.packed.eight(store, number, self.marks[number as usize]),
        }
    }

    #[inline]
    fn sixteen(&self, store: &Store, number: u32) -> Sixteen {
        match self.index(number) {
            Some(index) => self.sixteens[self.indices[index] as usize],
            None => self.packed.sixteen(store, number, self.marks[number as usize]),
        }
    }
}

impl NodeTable for Nodes {
    fn count(&self) -> usize {
        self.marks.len() - 1
    }

    fn reserve(&mut self, more: usize) -> Result<()> {
        let granted = self.count() + more < u32::MAX as usize
            && self.marks.try_reserve(more).is_ok()
            && self.indices.try_reserve(more).is_ok()
            && self.ids.try_reserve(more).is_ok()
            && self.eights.try_reserve(more).is_ok()
            && self.sixteens.try_reserve(more).is_ok();
        granted.then_some(()).ok_or(Error::OutOfMemory { needed: self.memory.bytes() as u64 })
    }

    #[inline]
    fn level(&self, number: u32) -> Option<u32> {
        match self.marks.get(number as usize)? & !USED {
            level @ ..TALL => Some(level.into()),
            TALL => Some(from_number(&self.tall, number)[0].1),
            place => Some(if place < FIRST_SIXTEEN { 3 } else { 4 }),
        }
    }

    fn has_orphans(&self) -> bool {
        self.marks[..self.count()].iter().any(|mark| mark & USED == 0)
    }

    #[inline]
    fn add_parent(&mut self, store: &Store, level: u32, children: [u32; 4]) -> Result<(), usize> {
        for (place, child) in children.into_iter().enumerate() {
            let found = self.level(child).ok_or(place)?;
            // One test for both, as a branch on whether a child is empty cannot be predicted.
            if (found ^ (level - 1)).min(found) != 0 {
                return Err(place);
            }
            self.marks[child as usize] |= USED;
        }
        if let Some(queue) = (level as usize).checked_sub(4) {
            let index = self.ids.len();
            self.queues[queue.min(QUEUES - 1)].push(Queued { index, level, children });
            self.push(level, 0);
        } else {
            let [nw, ne, sw, se] = children.map(|child| self.eight(store, child));
            let half = 1 << (level - 1);
            self.add_cells(level, nw | ne << half | (sw | se << half) << (8 * half));
        }
        Ok(())
    }

    fn build(&mut self, store: &mut Store) -> Result<()> {
        // Near the limit a growing store takes all that is left, but the marks must grow too.
        let for_marks = store.budget().charge(store.budget().available() / 4);
        let mut queues = std::mem::take(&mut self.queues);
        let (mut leaves, mut quads, mut ids) = (Vec::new(), Vec::<Quad>::new(), Vec::new());
        let groups = queues.iter().flat_map(|queue| queue.chunk_by(|a, b| a.level == b.level));
        for batch in groups.flat_map(|group| group.chunks(BATCH)) {
            match batch[0].level {
                ..Leaf::LEVEL => {
                    batch.iter().for_each(|node| self.build_sixteen(store, node));
                    continue;
                }
                Leaf::LEVEL => {
                    let quarters =
                        |node: &Queued| from_fn(|i| self.sixteen(store, node.children[i]));
                    leaves.clear();
                    leaves.extend(batch.iter().map(quarters).map(|quarters| leaf_of(&quarters)));
                    Leaf::add_all(store, &leaves, &mut ids)?;
                }
                _ => {
                    let quad = |node: &Queued| from_fn(|i| self.id(node.children[i]));
                    quads.clear();
                    quads.extend(batch.iter().map(quad));
                    Quad::add_all(store, &quads, &mut ids)?;
                }
            }
            batch.iter().zip(&ids).for_each(|(node, &id)| self.ids[node.index] = id);
        }
        queues.iter_mut().for_each(Vec::clear);
        self.queues = queues;
        drop(for_marks);
        if self.unpacked_bytes() > store.budget().available() / 4 {
            self.pack(store)?;
        }
        let queued = self.queues.iter().map(Vec::capacity).sum::<usize>() * size_of::<Queued>();
        let levels = self.marks.len() + size_of_val(&self.tall[..]);
        self.memory.resize(levels + self.unpacked_bytes() + queued)
    }

    fn root(&self, store: &mut Store, root: u32) -> Result<(Id, u32)> {
        let level = self.level(root).unwrap_or(0);
        let corner = match level {
            ..4 => sixteen_of([self.eight(store, root), 0, 0, 0]),
            4 => self.sixteen(store, root),
            _ => return Ok((self.id(root), level)),
        };
        Ok((store.add_leaf(&leaf_of(&[corner, [0; 16], [0; 16], [0; 16]]))?, level))
    }

    fn add_corners(&mut self, states: [u8; 4]) {
        let bits = states.into_iter().zip([0, 1, 8, 9]);
        self.add_cells(1, bits.map(|(state, bit)| u64::from(state) << bit).sum());
    }

    fn add_picture(&mut self, cells: Eight) {
        self.add_cells(3, cells);
    }
}

impl Packed {
    /// The first large node from `number` on.
    #[cold]
    fn next_large(&self, number: u32) -> Id {
        from_number(&self.large, number)[0].1
    }

    #[cold]
    fn eight(&self, store: &Store, number: u32, mark: u8) -> Eight {
        match (mark & !USED).checked_sub(FIRST_EIGHT).map(usize::from) {
            Some(place) => {
                eights_in(&sixteen_in(store.leaf(self.next_large(number)), place / 4))[place % 4]
            }
            None => from_number(&self.loose, number)[0].1,
        }
    }

    #[cold]
    fn sixteen(&self, store: &Store, number: u32, mark: u8) -> Sixteen {
        match (mark & !USED).checked_sub(FIRST_SIXTEEN) {
            Some(place) => sixteen_in(store.leaf(self.next_large(number)), place.into()),
            None => sixteen_of(from_fn(|i| from_number(&self.loose, number)[i].1)),
        }
    }
}

/// Shrinking a table gives its pages back to the system. Replacing it would leave them in the heap.
fn keep_first<T>(table: &mut Vec<T>) {
    table.truncate(1);
    table.shrink_to_fit();
}

/// The entries of a sorted list from the node `number` on.
fn from_number<T>(list: &[(u32, T)], number: u32) -> &[(u32, T)] {
    &list[list.partition_point(|entry| entry.0 < number)..]
}
