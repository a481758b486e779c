//! Roots that outlast a call. A collection keeps every pinned square, and renumbers the pin.

use std::sync::{Arc, Weak};

use super::{Id, Slot, Store};

/// A square that its store keeps for as long as this lives.
#[derive(Clone)]
pub(crate) struct Pin(Arc<Slot>);

impl Pin {
    /// The square's present id.
    pub(crate) fn id(&self) -> Id {
        self.0.get().expect("a pin always holds an id")
    }

    pub(super) fn renumber(&self, id: Id) {
        self.0.set(id);
    }
}

#[derive(Default)]
pub(super) struct Pins(Vec<Weak<Slot>>);

impl Pins {
    pub(super) fn live(&self) -> impl Iterator<Item = Pin> {
        self.0.iter().filter_map(Weak::upgrade).map(Pin)
    }
}

impl Store {
    pub(crate) fn pin(&mut self, id: Id) -> Pin {
        let slot = Arc::new(Slot::holding(Some(id)));
        self.pins.0.retain(|pin| pin.strong_count() > 0);
        self.pins.0.push(Arc::downgrade(&slot));
        Pin(slot)
    }
}
