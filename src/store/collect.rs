//! Garbage collection: keep what is needed, and as much as there is room for of what may be useful.
//!
//! The roots and the pins are needed. After them come the squares of an unfinished jump, so that it resumes
//! where it stopped; then remembered results, each with its square, in order of their worth.
//! The survivors slide down in order, which keeps the arenas sorted by age and frees their ends.

use rayon::ThreadPool;

use super::capacity::NODE_BYTES;
use super::leaves::either;
use super::marks::IdSet;
use super::recency::Recency;
use super::{Id, MemoKey, Slot, Store};

/// How many nodes are marked with their cache misses in flight together.
const OVERLAP: usize = 32;

struct Survivors<'s> {
    store: &'s Store,
    marks: IdSet,
    bytes: usize,
    /// Marked nodes whose children may not be marked yet.
    pending: Vec<Id>,
}

impl Survivors<'_> {
    /// Keeps a square and, after [`Self::mark_parts`], all its parts.
    #[inline]
    fn keep(&mut self, id: Id) {
        if !self.marks.insert(id) {
        } else if id.is_leaf() {
            self.bytes += self.store.leaf_bytes();
        } else {
            self.bytes += NODE_BYTES;
            self.store.prefetch_node(id);
            self.pending.push(id);
        }
    }

    fn mark_parts(&mut self) {
        let mut quads = [[Id::EMPTY; 4]; OVERLAP];
        while !self.pending.is_empty() {
            let some = self.pending.drain(self.pending.len().saturating_sub(OVERLAP)..);
            let quads = &mut quads[..some.len()];
            quads.iter_mut().zip(some).for_each(|(quad, id)| *quad = self.store.children(id));
            quads.as_flattened().iter().for_each(|&child| self.keep(child));
        }
    }

    /// Keeps a node with its result at full speed, if it has one.
    #[inline]
    fn keep_result(&mut self, index: u32) {
        if let Some(result) = self.store.nodes.value(index).get() {
            self.keep(Id::node(index));
            self.keep(result);
        }
    }

    /// Keeps an entry of the memo table with its squares, if it has a result.
    fn keep_memo(&mut self, index: u32) {
        if let Some(result) = self.store.memo.value(index).get() {
            let [first, second] = self.store.memo.key(index).squares;
            self.bytes += NODE_BYTES;
            [first, second, result].into_iter().for_each(|id| self.keep(id));
        }
    }

    /// Keeps `squares` and their results at every step, whatever that costs.
    fn keep_unfinished(&mut self, squares: &[Id]) {
        let (mut unfinished, memo) = (IdSet::new(self.store), &self.store.memo);
        for &id in squares {
            unfinished.insert(id);
            self.keep(id);
            if !id.is_leaf() {
                self.keep_result(id.index());
            }
        }
        for index in 1..memo.len() as u32 {
            if memo.key(index).squares.iter().all(|&square| unfinished.contains(square)) {
                self.keep_memo(index);
            }
        }
        self.mark_parts();
    }

    /// Keeps the results that are worth most, until `allowance` is spent.
    fn keep_worthiest(&mut self, recency: &mut [Recency; 2], allowance: usize) {
        let lens = [self.store.nodes.len(), self.store.memo.len()];
        let mut classes = Vec::new();
        for table in 0..2 {
            classes.extend(recency[table].classes(lens[table]).map(|class| (table, class)));
        }
        classes.sort_by(|(_, a), (_, b)| b.worth.total_cmp(&a.worth));
        let (mut some, mut polls) = (Vec::with_capacity(OVERLAP), 0_usize);
        for (table, class) in classes {
            let mut members = recency[table].members(class, lens[table]).peekable();
            while members.peek().is_some() {
                polls += 1;
                if self.bytes >= allowance || (polls % 256 == 0 && self.store.abort.is_due()) {
                    return;
                }
                some.extend(members.by_ref().take(OVERLAP));
                if table == 0 {
                    some.iter().for_each(|&index| self.store.nodes.prefetch(index));
                    some.drain(..).for_each(|index| self.keep_result(index));
                } else {
                    some.drain(..).for_each(|index| self.keep_memo(index));
                }
                self.mark_parts();
            }
        }
    }
}

impl Store {
    /// Drops all that `roots` do not reach, with every remembered result, and renumbers the roots.
    pub(crate) fn keep_only(&mut self, roots: &mut [&mut Id]) {
        if self.keep_only_by_copying(roots) {
            return;
        }
        self.recency = Default::default();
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
        let before = self.lens();
        self.track_recency();
        let mut recency = std::mem::take(&mut self.recency);
        let mut survivors = self.survivors(roots);
        survivors.keep_unfinished(unfinished);
        survivors.keep_worthiest(&mut recency, allowance);
        let marks = survivors.marks;
        self.recency = recency;
        self.sweep(marks, roots, true);
        let (shares, capacities) = (self.share_out(before), self.capacities());
        let roomy = self.limit() / 2 > self.content_bytes().max(self.peak_bytes());
        let _ = self.resize(if roomy { capacities } else { shares }, true, pool);
    }

    fn survivors(&self, roots: &[&mut Id]) -> Survivors<'_> {
        let marks = IdSet::new(self);
        let mut survivors = Survivors { store: self, marks, bytes: 0, pending: Vec::new() };
        roots.iter().for_each(|root| survivors.keep(**root));
        self.pins.live().for_each(|pin| survivors.keep(pin.id()));
        survivors.mark_parts();
        survivors
    }

    fn sweep(&mut self, marks: IdSet, roots: &mut [&mut Id], results: bool) {
        self.peak_bytes = self.peak_bytes();
        self.collections += 1;
        let ranks = marks.ranked();
        let kept = |id: Id| ranks.marks.contains(id).then(|| ranks.renumber(id));
        let result = |slot: &Slot| slot.get().filter(|_| results).and_then(kept);
        let ([_, nodes, memo], [node_recency, memo_recency]) = (self.lens(), &mut self.recency);
        either!(&mut self.leaves, table => table.compact(&self.abort, |index, _, leaf, ()| {
            ranks.marks.contains(Id::leaf(index)).then_some((*leaf, ()))
        }));
        self.nodes.compact(&self.abort, |index, place, quad, slot| {
            ranks.marks.contains(Id::node(index)).then(|| {
                node_recency.moved(index, place);
                let [nw, ne, sw, se] = *quad;
                let quad = [
                    ranks.renumber(nw),
                    ranks.renumber(ne),
                    ranks.renumber(sw),
                    ranks.renumber(se),
                ];
                (quad, Slot::holding(result(slot)))
            })
        });
        self.memo.compact(&self.abort, |index, place, key, slot| {
            let squares = [kept(key.squares[0])?, kept(key.squares[1])?];
            let slot = Slot::holding(Some(result(slot)?));
            memo_recency.moved(index, place);
            Some((MemoKey { squares, ..*key }, slot))
        });
        if self.abort.is_due() {
            return;
        }
        node_recency.compacted(nodes, self.nodes.len());
        memo_recency.compacted(memo, self.memo.len());
        for root in roots {
            **root = ranks.renumber(**root);
        }
        self.pins.live().for_each(|pin| pin.renumber(ranks.renumber(pin.id())));
    }
}
