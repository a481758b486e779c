//! Garbage collection: keep what is needed, and as much as there is room for of what may be useful.
//!
//! The roots are needed. After them come the squares of an unfinished jump, so that it resumes
//! where it stopped; then the remembered results of all these; then the youngest of the rest.
//! The survivors slide down in order, which keeps the arenas sorted by age and frees their ends.

use std::collections::VecDeque;

use rayon::ThreadPool;

use super::capacity::{LEAF_BYTES, NODE_BYTES};
use super::marks::IdSet;
use super::{Id, MemoKey, Slot, Store};

struct Survivors<'s> {
    store: &'s Store,
    marks: IdSet,
    bytes: usize,
    stack: Vec<Id>,
    /// Kept nodes whose results have not been kept yet.
    without_result: VecDeque<Id>,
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
            self.without_result.push_back(id);
            for child in self.store.children(id) {
                if self.marks.insert(child) {
                    self.store.prefetch_node(if child.is_leaf() { Id::EMPTY } else { child });
                    self.stack.push(child);
                }
            }
        }
    }

    fn result(&self, id: Id) -> Id {
        if id.is_leaf() { None } else { self.store.nodes.value(id.index()).get() }
            .unwrap_or_default()
    }

    /// Keeps the results of what is kept, and theirs in turn, until `allowance` is spent.
    fn keep_results(&mut self, allowance: usize) {
        while self.bytes < allowance
            && let Some(id) = self.without_result.pop_front()
        {
            self.keep(self.result(id));
        }
    }

    /// Keeps `squares` and their results at every step, whatever that costs.
    fn keep_unfinished(&mut self, squares: &[Id]) {
        let mut unfinished = IdSet::new(self.store);
        for &id in squares {
            unfinished.insert(id);
            self.keep(id);
            self.keep(self.result(id));
        }
        self.keep_memo(Some(&unfinished), usize::MAX);
    }

    /// Keeps what the memo table says `about` some squares, or else about all kept ones, the youngest first.
    fn keep_memo(&mut self, about: Option<&IdSet>, allowance: usize) {
        let memo = &self.store.memo;
        for index in (1..memo.len() as u32).rev() {
            let [first, second] = memo.key(index).squares;
            let about = about.unwrap_or(&self.marks);
            if self.bytes < allowance
                && about.contains(first)
                && about.contains(second)
                && let Some(result) = memo.value(index).get()
            {
                self.bytes += NODE_BYTES;
                self.keep(result);
            }
        }
    }

    fn keep_youngest(&mut self, allowance: usize) {
        for id in (1..self.store.nodes.len() as u32).rev().map(Id::node) {
            if self.bytes >= allowance {
                break;
            }
            if self.store.nodes.value(id.index()).get().is_some() {
                self.keep(id);
                self.keep_results(allowance);
            }
        }
    }
}

impl Store {
    /// Drops all that `roots` do not reach, with every remembered result, and renumbers the roots.
    pub(crate) fn keep_only(&mut self, roots: &mut [&mut Id]) {
        self.sweep(self.survivors(roots).marks, roots, false);
        // A refusal leaves the tables as large as they were, and valid.
        let _ = self.resize(self.lens().map(|len| len + len / 8), true, None);
    }

    /// Frees memory and renumbers the `roots`. It keeps them, the `unfinished` squares with their
    /// results, and other remembered results until `allowance` bytes are in use.
    pub(crate) fn collect(
        &mut self,
        roots: &mut [&mut Id],
        unfinished: &[Id],
        allowance: usize,
        pool: Option<&ThreadPool>,
    ) {
        let demand = self.lens();
        let mut survivors = self.survivors(roots);
        survivors.keep_unfinished(unfinished);
        survivors.keep_results(allowance);
        survivors.keep_memo(None, allowance);
        survivors.keep_youngest(allowance);
        self.sweep(survivors.marks, roots, true);
        let (shares, capacities) = (self.share_out(demand), self.capacities());
        let roomy = self.limit() / 2 > self.content_bytes().max(self.peak_bytes());
        let _ = self.resize(if roomy { capacities } else { shares }, true, pool);
    }

    fn survivors(&self, roots: &[&mut Id]) -> Survivors<'_> {
        let (marks, stack, without_result) = (IdSet::new(self), Vec::new(), VecDeque::new());
        let mut survivors = Survivors { store: self, marks, bytes: 0, stack, without_result };
        for root in roots {
            survivors.keep(**root);
        }
        survivors
    }

    fn sweep(&mut self, marks: IdSet, roots: &mut [&mut Id], results: bool) {
        self.peak_bytes = self.peak_bytes();
        self.collections += 1;
        let ranks = marks.ranked();
        let kept = |id: Id| ranks.marks.contains(id).then(|| ranks.renumber(id));
        let result = |slot: &Slot| slot.get().filter(|_| results).and_then(kept);
        self.leaves.compact(|index, leaf, ()| {
            ranks.marks.contains(Id::leaf(index)).then_some((*leaf, ()))
        });
        self.nodes.compact(|index, quad, slot| {
            let survives = ranks.marks.contains(Id::node(index));
            survives.then(|| (quad.map(|id| ranks.renumber(id)), Slot::holding(result(slot))))
        });
        self.memo.compact(|_, key, slot| {
            let squares = [kept(key.squares[0])?, kept(key.squares[1])?];
            Some((MemoKey { squares, ..*key }, Slot::holding(Some(result(slot)?))))
        });
        for root in roots {
            **root = ranks.renumber(**root);
        }
    }
}
