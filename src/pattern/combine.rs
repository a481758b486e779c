//! Set operations: once two trees cover the same square, they combine quadrant by quadrant.

use super::Tree;
use super::memo::Memo;
use crate::Result;
use crate::leaf::{AnyLeaf, Op, with_leaf};
use crate::store::{Id, Store, ensure_stack};

/// The answer, if it needs no look inside: one node is empty, or the two are the same.
fn obvious(op: Op, a: Id, b: Id) -> Option<Id> {
    let (node, kept) = match (a.is_empty(), b.is_empty()) {
        (true, _) => (b, op.keeps(false, true)),
        (_, true) => (a, op.keeps(true, false)),
        _ if a == b => (a, op.keeps(true, true)),
        _ => return None,
    };
    Some(if kept { node } else { Id::EMPTY })
}

impl Tree {
    /// The cells that `op` keeps. If `other` lies within this tree's square, so does the result,
    /// with the same corner and level; otherwise it is cheapest to put the larger tree first.
    pub fn combine(&self, store: &mut Store, other: &Self, op: Op) -> Result<Self> {
        let mut first = self.clone();
        if op.keeps(false, true)
            && (other.level, &other.corner) != (self.level, &self.corner)
            && let Some(added) = other.bounds(store)
            && added.intersection(&self.square()) != added
        {
            let Some(bounds) = self.bounds(store) else { return Ok(other.clone()) };
            let frame = Self::empty_around(&bounds.hull(&added), &self.corner)?;
            first = self.realign(store, &frame.corner, frame.level)?;
        }
        let second = other.realign(store, &first.corner, first.level)?;
        let known = &mut Memo::new(store);
        Ok(first.with_root(merge(store, known, op, first.root, second.root)?))
    }
}

fn merge(store: &mut Store, known: &mut Memo<(Id, Id), Id>, op: Op, a: Id, b: Id) -> Result<Id> {
    if let Some(node) = obvious(op, a, b).or_else(|| known.get(&(a, b))) {
        return Ok(node);
    }
    let node = if a.is_leaf() {
        with_leaf!(store.kind(), L => {
            let leaf = store.leaf_as::<L>(a).combine(store.leaf_as(b), op);
            store.add_leaf(&leaf)?
        })
    } else {
        let mut quad = store.children(a);
        for (child, other) in quad.iter_mut().zip(store.children(b)) {
            *child = ensure_stack(|| merge(store, known, op, *child, other))?;
        }
        store.join(quad)?
    };
    known.insert((a, b), node)
}
