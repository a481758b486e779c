//! Stopping in the middle of a collection or a growth.
//!
//! Either takes seconds in a store of several gigabytes, and half of either leaves the tables void.
//! But nearly all of such a store is remembered results. So the few squares that are needed are
//! copied first, and after a stop that copy takes the place of the tables.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{Id, Store};
use crate::limits::{Interrupt, Limits};

/// A smaller store is collected within a fraction of a second.
const LARGE: usize = 384 << 20;
/// The copy may take one part in this many of what the store does.
const COPY_SHARE: usize = 48;

/// What long passes over the tables poll. Once it is due it stays so, and they end at once.
#[derive(Default)]
pub(super) struct Abort {
    interrupt: Option<Interrupt>,
    is_due: AtomicBool,
}

impl Abort {
    /// How many entries a pass takes between two polls.
    pub(super) const STRIDE: usize = 1 << 13;

    pub(super) fn is_due(&self) -> bool {
        if self.interrupt.as_ref().is_some_and(Interrupt::is_final) {
            self.is_due.store(true, Relaxed);
        }
        self.is_due.load(Relaxed)
    }
}

/// The squares that the roots and the pins reach, in a store of their own.
struct Needed {
    store: Store,
    /// The roots, then the pins.
    ids: Vec<Id>,
}

impl Store {
    /// Does `work`, which grows or collects. If the user stops that, it ends early, and the store is
    /// as after [`Self::keep_only`]. Nothing else may be done to the store within `work`.
    pub(crate) fn unless_stopped<T>(
        &mut self,
        roots: &mut [&mut Id],
        interrupt: &Interrupt,
        work: impl FnOnce(&mut Self, &mut [&mut Id]) -> T,
    ) -> T {
        match self.copy_if_large(roots) {
            Some(needed) => self.abortable(needed, roots, interrupt, work),
            None => work(self, roots),
        }
    }

    fn abortable<T>(
        &mut self,
        needed: Needed,
        roots: &mut [&mut Id],
        interrupt: &Interrupt,
        work: impl FnOnce(&mut Self, &mut [&mut Id]) -> T,
    ) -> T {
        self.abort.interrupt = Some(interrupt.clone());
        let outcome = work(self, roots);
        if std::mem::take(&mut self.abort).is_due.into_inner() {
            self.replace_by(needed, roots);
        }
        outcome
    }

    /// [`Self::keep_only`] without a pass over the tables. False if it cannot be done so.
    pub(super) fn keep_only_by_copying(&mut self, roots: &mut [&mut Id]) -> bool {
        self.copy_if_large(roots).map(|needed| self.replace_by(needed, roots)).is_some()
    }

    fn copy_if_large(&self, roots: &[&mut Id]) -> Option<Needed> {
        (self.bytes() >= LARGE).then(|| self.copy(roots, self.bytes() / COPY_SHARE))?
    }

    fn copy(&self, roots: &[&mut Id], most_bytes: usize) -> Option<Needed> {
        let budget = self.budget().part(most_bytes);
        let mut store = Self::new(&Limits { budget, interrupt: Interrupt::default() }, self.kind());
        let ids = roots.iter().map(|root| **root).chain(self.pins.live().map(|pin| pin.id()));
        let ids = ids.map(|id| store.import(self, id).ok()).collect::<Option<_>>()?;
        Some(Needed { store, ids })
    }

    fn replace_by(&mut self, Needed { store, ids }: Needed, roots: &mut [&mut Id]) {
        self.peak_bytes = self.peak_bytes();
        self.collections += 1;
        let Self { leaves, nodes, memo, .. } = store;
        (self.leaves, self.nodes, self.memo) = (leaves, nodes, memo);
        (self.recency, self.most_paid) = Default::default();
        self.close();
        let (own, pinned) = ids.split_at(roots.len());
        roots.iter_mut().zip(own).for_each(|(root, &id)| **root = id);
        self.pins.live().zip(pinned).for_each(|(pin, &id)| pin.renumber(id));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::Entry;
    use crate::store::tests::numbered_node;

    #[test]
    fn a_collection_or_growth_that_is_stopped_leaves_just_the_roots_and_the_pins() {
        for (grows, stops) in [(false, false), (false, true), (true, false), (true, true)] {
            let mut store = Store::new(&Limits::new(usize::MAX), crate::leaf::LeafKind::Bits);
            let [result, pinned, mut root] = [100, 200, 300].map(|n| numbered_node(&mut store, n));
            root.slot(&store).set(result);
            let (pin, interrupt) = (store.pin(pinned), Interrupt::default());
            if stops {
                interrupt.cancel.cancel();
            }
            let needed = store.copy(&[&mut root], 1 << 20).unwrap();
            store.abortable(needed, &mut [&mut root], &interrupt, |store, roots| match grows {
                true => store.resize([1000; 3], false, None).unwrap(),
                false => store.collect(roots, &[], 1 << 20, None),
            });
            assert_eq!(store.len(), if stops { 10 } else { 15 });
            assert_eq!([200, 300].map(|first| numbered_node(&mut store, first)), [pin.id(), root]);
            assert_eq!(root.slot(&store).get().is_none(), stops);
        }
    }
}
