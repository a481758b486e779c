//! Where earlier generations are kept. They are pinned trees in one store, so each costs only the
//! squares that it shares with no other.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::format::{Document, Metadata};
use crate::leaf::LeafKind;
use crate::pattern::PinnedTree;
use crate::store::Store;
use crate::{BigUint, Limits, Pattern, Reservation, Result};

/// Fewer squares than this are not worth collecting.
const FIRST_COLLECTION: usize = 1 << 14;
/// What a state takes besides its squares and the digits of its numbers.
const BYTES_PER_STATE: usize = 512;

/// Cells in the archive, which stay there for as long as this lives.
#[derive(Clone)]
pub(super) struct Kept {
    tree: PinnedTree,
    kind: LeafKind,
}

/// One generation, with all that is needed to go on from it.
pub(super) struct State {
    cells: Kept,
    pub generation: BigUint,
    /// Shared, as comments can be long. Its own generation is 0.
    about: Arc<Metadata>,
    /// Whether it holds an edit that is in no file.
    pub is_unsaved: Arc<AtomicBool>,
    _memory: Reservation,
}

pub(super) struct Archive {
    /// One for each kind of leaf.
    stores: [Store; 2],
    collect_at: usize,
    last_about: Arc<Metadata>,
    limits: Limits,
}

impl Archive {
    /// Nothing but the memory of `limits` should stop its work.
    pub fn new(limits: Limits) -> Self {
        let mut stores = [LeafKind::Bits, LeafKind::States].map(|kind| Store::new(&limits, kind));
        stores.iter_mut().for_each(Store::close);
        Self { stores, collect_at: FIRST_COLLECTION, last_about: Arc::default(), limits }
    }

    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    pub fn keep(&mut self, pattern: &Pattern) -> Result<Kept> {
        if self.len() > self.collect_at {
            self.collect();
        }
        let kind = pattern.store.kind();
        let store = &mut self.stores[store_for(kind)];
        let tree = pattern.tree.import(store, &pattern.store).map(|tree| tree.pin(store));
        store.close();
        Ok(Kept { tree: tree?, kind })
    }

    pub fn keep_state(&mut self, pattern: &Pattern, metadata: &Metadata) -> Result<State> {
        let (generation, about) = (metadata.generation.clone(), metadata.clone());
        let digits = (generation.bits() + 2 * u64::from(pattern.tree.level)) as usize / 8;
        let _memory = self.limits.reserve(BYTES_PER_STATE + digits)?;
        let about = Metadata { generation: BigUint::ZERO, ..about };
        // Equal rules may still differ in their names and colours.
        let look = |it: &Metadata| (it.rule.to_table().map(str::len), it.rule.colours().to_vec());
        if about != *self.last_about || look(&about) != look(&self.last_about) {
            self.last_about = about.into();
        }
        let (cells, about) = (self.keep(pattern)?, self.last_about.clone());
        Ok(State { cells, generation, about, is_unsaved: Arc::default(), _memory })
    }

    /// A copy that counts against `limits`.
    pub fn pattern(&self, Kept { tree, kind }: &Kept, limits: &Limits) -> Result<Pattern> {
        let from = &self.stores[store_for(*kind)];
        Pattern::build(limits, *kind, |store| tree.get().import(store, from))
    }

    pub fn document(&self, state: &State, limits: &Limits) -> Result<Document> {
        let metadata = Metadata { generation: state.generation.clone(), ..(*state.about).clone() };
        Ok(Document::new(self.pattern(&state.cells, limits)?, metadata))
    }

    /// Frees the squares of all that has been dropped.
    pub fn collect(&mut self) {
        for store in &mut self.stores {
            store.keep_only(&mut []);
            store.close();
        }
        self.collect_at = 2 * self.len() + FIRST_COLLECTION;
    }

    fn len(&self) -> usize {
        self.stores.iter().map(Store::len).sum()
    }
}

fn store_for(kind: LeafKind) -> usize {
    usize::from(kind == LeafKind::States)
}
