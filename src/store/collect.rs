//! Garbage collection: keep what is needed, and as much as a budget allows of what may be useful.
//!
//! The roots are needed. After them come the squares of an unfinished jump, so that it resumes
//! where it stopped; then the remembered futures of all these; then the youngest of the rest.
//! The survivors slide down in order, which keeps the arenas sorted by age and frees their ends.

use std::collections::VecDeque;

use super::capacity::{LEAF_BYTES, NODE_BYTES};
use super::marks::Marks;
use super::{Id, Slot, Store};

struct Survivors<'s> {
    store: &'s Store,
    marks: Marks,
    bytes: usize,
    stack: Vec<Id>,
    /// Kept nodes whose futures have not been kept yet.
    without_future: VecDeque<Id>,
}

impl Survivors<'_> {
    /// Keeps a square and all its parts.
    fn keep(&mut self, root: Id) {
        self.stack.extend(self.marks.insert(root).then_some(root));
        while let Some(id) = self.stack.pop() {
            if id.is_leaf() {
                self.bytes += LEAF_BYTES;
                continue;
            }
            self.bytes += NODE_BYTES;
            self.without_future.push_back(id);
            for child in self.store.children(id) {
                if self.marks.insert(child) {
                    self.store.prefetch_node(if child.is_leaf() { Id::EMPTY } else { child });
                    self.stack.push(child);
                }
            }
        }
    }

    fn future(&self, id: Id) -> Id {
        if id.is_leaf() { None } else { self.store.nodes.value(id.index()).get() }
            .unwrap_or_default()
    }

    /// Keeps the futures of what is kept, and theirs in turn, until `budget` is spent.
    fn keep_futures(&mut self, budget: usize) {
        while self.bytes < budget
            && let Some(id) = self.without_future.pop_front()
        {
            self.keep(self.future(id));
        }
    }

    /// Keeps `squares` and their futures at every step, whatever that costs.
    fn keep_unfinished(&mut self, squares: &[Id]) {
        let mut unfinished = Marks::new(self.store);
        for &id in squares {
            unfinished.insert(id);
            self.keep(id);
            self.keep(self.future(id));
        }
        self.keep_notes(Some(&unfinished), usize::MAX);
    }

    /// Keeps what notes say `about` some squares, or else about all kept ones, the youngest first.
    fn keep_notes(&mut self, about: Option<&Marks>, budget: usize) {
        let notes = &self.store.notes;
        for index in (1..notes.len() as u32).rev() {
            let [first, second, ..] = *notes.key(index);
            let about = about.unwrap_or(&self.marks);
            if self.bytes < budget
                && about.contains(first)
                && about.contains(second)
                && let Some(future) = notes.value(index).get()
            {
                self.bytes += NODE_BYTES;
                self.keep(future);
            }
        }
    }

    fn keep_youngest(&mut self, budget: usize) {
        for id in (1..self.store.nodes.len() as u32).rev().map(Id::node) {
            if self.bytes >= budget {
                break;
            }
            if self.store.nodes.value(id.index()).get().is_some() {
                self.keep(id);
                self.keep_futures(budget);
            }
        }
    }
}

impl Store {
    /// Drops all that `roots` do not reach, with every remembered future, and renumbers the roots.
    pub(crate) fn keep_only(&mut self, roots: &mut [&mut Id]) {
        self.sweep(self.survivors(roots).marks, roots, false);
        // A refusal leaves the tables as large as they were, and valid.
        let _ = self.resize(self.lens().map(|len| len + len / 8), true);
    }

    /// Frees memory and renumbers the `roots`. It keeps them, the `unfinished` squares with their
    /// futures, and other remembered futures until `budget` bytes are in use.
    pub(crate) fn collect(&mut self, roots: &mut [&mut Id], unfinished: &[Id], budget: usize) {
        let demand = self.lens();
        let mut survivors = self.survivors(roots);
        survivors.keep_unfinished(unfinished);
        survivors.keep_futures(budget);
        survivors.keep_notes(None, budget);
        survivors.keep_youngest(budget);
        self.sweep(survivors.marks, roots, true);
        let (shares, capacities) = (self.share_out(demand), self.capacities());
        let roomy = self.limit() / 2 > self.content_bytes().max(self.peak_bytes());
        let _ = self.resize(if roomy { capacities } else { shares }, true);
    }

    fn survivors(&self, roots: &[&mut Id]) -> Survivors<'_> {
        let (marks, stack, without_future) = (Marks::new(self), Vec::new(), VecDeque::new());
        let mut survivors = Survivors { store: self, marks, bytes: 0, stack, without_future };
        for root in roots {
            survivors.keep(**root);
        }
        survivors
    }

    fn sweep(&mut self, marks: Marks, roots: &mut [&mut Id], futures: bool) {
        self.peak_bytes = self.peak_bytes();
        self.collections += 1;
        let ranks = marks.ranked();
        let kept = |id: Id| ranks.marks.contains(id).then(|| ranks.renumber(id));
        let future = |slot: &Slot| slot.get().filter(|_| futures).and_then(kept);
        self.leaves.compact(|index, leaf, ()| {
            ranks.marks.contains(Id::leaf(index)).then_some((*leaf, ()))
        });
        self.nodes.compact(|index, quad, slot| {
            let survives = ranks.marks.contains(Id::node(index));
            survives.then(|| (quad.map(|id| ranks.renumber(id)), Slot::holding(future(slot))))
        });
        self.notes.compact(|_, &[first, second, step, kind], slot| {
            Some(([kept(first)?, kept(second)?, step, kind], Slot::holding(Some(future(slot)?))))
        });
        for root in roots {
            **root = ranks.renumber(**root);
        }
    }
}
