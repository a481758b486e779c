//! The table's lock-free insertion, model-checked.
//!
//! The same source files are compiled here against loom's atomics and cells. loom then runs every
//! interleaving that the memory model allows, and fails on any read of a key that races its write.

#![allow(unsafe_code, dead_code, clippy::duplicate_mod)]

#[path = "bucket.rs"]
mod bucket;
#[path = "cursor.rs"]
mod cursor;
#[path = "table.rs"]
mod table;

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use loom::sync::Arc;
use table::Table;

mod sync {
    pub use loom::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

    /// loom's atomics cannot be made from zero bytes, so here items come from `Default`.
    ///
    /// # Safety
    ///
    /// Nothing relies on this.
    pub unsafe trait Zeroable: Default {}
    // SAFETY: nothing relies on it.
    unsafe impl Zeroable for () {}

    #[derive(Default)]
    pub struct KeyCell<K>(loom::cell::UnsafeCell<K>);

    impl<K> KeyCell<K> {
        pub fn new(key: K) -> Self {
            Self(loom::cell::UnsafeCell::new(key))
        }

        pub unsafe fn read(&self) -> &K {
            // SAFETY: loom runs one thread at a time, and panics on what would be a race.
            self.0.with(|key| unsafe { &*key })
        }

        pub unsafe fn write(&self, key: K) {
            // SAFETY: as for `read`.
            self.0.with_mut(|cell| unsafe { cell.write(key) });
        }
    }

    pub struct Pages<T>(Vec<T>);

    impl<T: Zeroable> Pages<T> {
        pub fn empty() -> Self {
            Self(Vec::new())
        }

        pub fn footprint(_len: usize, _written: usize) -> usize {
            0
        }

        pub fn worth_prefaulting(&self, _written: usize) -> usize {
            0
        }

        pub fn prefault(&self, _items: std::ops::Range<usize>) {}

        pub fn resize(&mut self, len: usize) -> std::io::Result<()> {
            self.0.resize_with(len, T::default);
            Ok(())
        }

        pub fn zero(&mut self, start: usize, end: usize) {
            self.0[start..end].fill_with(T::default);
        }
    }

    impl<T> std::ops::Deref for Pages<T> {
        type Target = [T];

        fn deref(&self) -> &[T] {
            &self.0
        }
    }

    impl<T> std::ops::DerefMut for Pages<T> {
        fn deref_mut(&mut self) -> &mut [T] {
            &mut self.0
        }
    }
}

mod key {
    pub trait Key: Copy + super::sync::Zeroable + Send + Sync {
        const ZERO: Self;
        fn hash(&self, seed: u64) -> u64;
        fn same(&self, other: &Self) -> bool;
    }

    // SAFETY: nothing relies on it.
    unsafe impl super::sync::Zeroable for u8 {}

    /// All keys but zero have one bucket and one tag, so that every insertion meets every other.
    impl Key for u8 {
        const ZERO: Self = 0;

        fn hash(&self, _seed: u64) -> u64 {
            if *self == 0 { 0 } else { u64::MAX }
        }

        fn same(&self, other: &Self) -> bool {
            self == other
        }
    }
}

/// Has two threads add these keys, and returns how many of the interleavings had a lost race.
fn check(keys: [&'static [u8]; 2]) -> usize {
    let lost_races = std::sync::Arc::new(AtomicUsize::new(0));
    let counter = lost_races.clone();
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(move || {
        let mut table = Table::<u8, ()>::new();
        table.set_usable(table.capacity());
        let table = Arc::new(table);
        let add = |keys: &'static [u8]| {
            let table = table.clone();
            move || {
                let mut numbers = vec![0; keys.len()];
                table.cursor(true).intern_all(keys, &mut numbers, |n, ()| (n, true), drop).unwrap();
                // A number is of use only if its key can be read at once.
                assert!(numbers.iter().map(|&n| table.key(n)).eq(keys));
                numbers
            }
        };
        let other = loom::thread::spawn(add(keys[1]));
        let mut found: Vec<_> = keys[0].iter().zip(add(keys[0])()).collect();
        found.extend(keys[1].iter().zip(other.join().unwrap()));

        for &(key, number) in &found {
            assert!(found.iter().all(|&(other, n)| (other == key) == (n == number)), "{found:?}");
        }
        let mut numbers: Vec<_> = found.iter().map(|&(_, number)| number).collect();
        numbers.sort_unstable();
        numbers.dedup();
        let stored = (1..table.len() as u32).filter(|&n| *table.key(n) != 0);
        assert!(stored.eq(numbers.iter().copied()), "a loser left its key behind");
        // Only a thread that means to add a key takes a run of numbers.
        counter.fetch_add(usize::from(table.len() > numbers.len() + 1), Relaxed);
    });
    lost_races.load(Relaxed)
}

#[test]
fn threads_that_add_one_key_get_one_number() {
    assert!(check([&[1], &[1]]) > 0);
}

#[test]
fn threads_that_contend_for_one_bucket_lose_no_key() {
    assert!(check([&[1, 2], &[2, 3]]) > 0);
}
