//! The table of leaves, which is of one kind or the other. All else in a store is the same for both.

use super::Store;
use super::cursor::Cursor;
use super::key::Key;
use super::table::Table;
use crate::leaf::{AnyLeaf, Leaf, LeafKind, StateLeaf};

pub(crate) enum Either<B, S> {
    Bits(B),
    States(S),
}

pub(crate) type Leaves = Either<Table<Leaf, ()>, Table<StateLeaf, ()>>;
pub(crate) type LeafCursor<'s> = Either<Cursor<'s, Leaf, ()>, Cursor<'s, StateLeaf, ()>>;

/// Evaluates an expression for whichever of the two an [`Either`] holds.
macro_rules! either {
    ($value:expr, $inner:ident => $body:expr) => {
        match $value {
            $crate::store::leaves::Either::Bits($inner) => $body,
            $crate::store::leaves::Either::States($inner) => $body,
        }
    };
}
pub(super) use either;

/// A type of leaf, which finds its own in a store. To ask a store of the other kind is a bug.
pub(crate) trait StoredLeaf: AnyLeaf + Key + 'static {
    fn table(leaves: &Leaves) -> &Table<Self, ()>;
    fn table_mut(leaves: &mut Leaves) -> &mut Table<Self, ()>;
    fn cursor<'c, 's>(cursor: &'c mut LeafCursor<'s>) -> &'c mut Cursor<'s, Self, ()>;
}

macro_rules! stored_as {
    ($leaf:ty, $kind:ident) => {
        impl StoredLeaf for $leaf {
            #[inline(always)]
            fn table(leaves: &Leaves) -> &Table<Self, ()> {
                if let Either::$kind(table) = leaves { table } else { wrong_kind() }
            }

            #[inline(always)]
            fn table_mut(leaves: &mut Leaves) -> &mut Table<Self, ()> {
                if let Either::$kind(table) = leaves { table } else { wrong_kind() }
            }

            #[inline(always)]
            fn cursor<'c, 's>(cursor: &'c mut LeafCursor<'s>) -> &'c mut Cursor<'s, Self, ()> {
                if let Either::$kind(cursor) = cursor { cursor } else { wrong_kind() }
            }
        }
    };
}

stored_as!(Leaf, Bits);
stored_as!(StateLeaf, States);

#[cold]
fn wrong_kind() -> ! {
    unreachable!("the store holds the other kind of leaf")
}

impl Leaves {
    pub(super) fn new(kind: LeafKind) -> Self {
        match kind {
            LeafKind::Bits => Self::Bits(Table::new()),
            LeafKind::States => Self::States(Table::new()),
        }
    }

    pub(super) fn len(&self) -> usize {
        either!(self, table => table.len())
    }

    pub(super) fn cursor(&self, shared: bool) -> LeafCursor<'_> {
        match self {
            Self::Bits(table) => Either::Bits(table.cursor(shared)),
            Self::States(table) => Either::States(table.cursor(shared)),
        }
    }
}

impl Store {
    #[inline]
    pub(crate) fn kind(&self) -> LeafKind {
        match self.leaves {
            Either::Bits(_) => LeafKind::Bits,
            Either::States(_) => LeafKind::States,
        }
    }

    #[inline]
    pub(crate) fn leaf_level(&self) -> u32 {
        self.kind().level()
    }
}
