//! Zeroed arrays that give memory back when they shrink, and on Linux grow without copying.
//!
//! Touching fresh memory is a large part of a jump's time, and huge pages make it several times
//! cheaper. So a large array is mapped straight from the system. A small one lives on the heap: a
//! glider must not pay for a system call.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::io;
use std::marker::PhantomData;
use std::num::NonZero;
use std::ops::{Deref, DerefMut, Range};
use std::ptr::NonNull;

use memmap2::MmapMut;
use once_cell::race::OnceNonZeroUsize;

use super::{Id, MemoKey, Slot};
use crate::leaf::{Leaf, StateLeaf};

/// A type of which all-zero bytes are a value.
///
/// # Safety
///
/// That must be so.
pub(crate) unsafe trait Zeroable {}

macro_rules! plain_integers {
    ($($name:ty),*) => {$(
        // SAFETY: this holds nothing but integers.
        unsafe impl Zeroable for $name {}
    )*};
}
plain_integers!((), Slot, Leaf, StateLeaf, [Id; 4], MemoKey);

/// A key that is written once, and then read by any thread.
#[derive(Default)]
#[repr(transparent)]
pub(super) struct KeyCell<K>(UnsafeCell<K>);

impl<K> KeyCell<K> {
    pub(super) fn new(key: K) -> Self {
        Self(UnsafeCell::new(key))
    }

    /// # Safety
    ///
    /// The last write must have happened before, and there may be none while the result lives.
    #[inline(always)]
    pub(super) unsafe fn read(&self) -> &K {
        // SAFETY: the caller rules out a race.
        unsafe { &*self.0.get() }
    }

    /// # Safety
    ///
    /// Nothing else may use the cell meanwhile.
    #[inline(always)]
    pub(super) unsafe fn write(&self, key: K) {
        // SAFETY: the caller rules out a race.
        unsafe { self.0.get().write(key) }
    }
}

/// Only Linux can move a mapping. Elsewhere an array is held twice while its size changes.
pub(super) const RESIZING_COPIES: bool = !cfg!(target_os = "linux");

/// The bytes of a huge page: 2 MiB on most machines, but 32 or 512 MiB under some ARM kernels.
fn huge_page() -> usize {
    static SIZE: OnceNonZeroUsize = OnceNonZeroUsize::new();
    let ask = || {
        let size = std::fs::read_to_string("/sys/kernel/mm/transparent_hugepage/hpage_pmd_size");
        size.ok().and_then(|size| size.trim().parse().ok()).unwrap_or(USUAL_HUGE_PAGE)
    };
    SIZE.get_or_init(ask).get()
}

const USUAL_HUGE_PAGE: NonZero<usize> = NonZero::new(2 << 20).unwrap();
const LARGEST_ON_HEAP: usize = 128 << 10;
/// An array that is too small for a huge page is prefaulted this much at a time.
const SMALL_PAGES: usize = 128 << 10;

const CACHE_LINE: usize = 64;

enum Backing {
    /// It has a line to spare, to start at a boundary. An aligned allocation is several times slower.
    Heap(Vec<u8>),
    Mapped(MmapMut),
}

impl Backing {
    fn zeroed(bytes: usize) -> io::Result<Self> {
        if bytes <= LARGEST_ON_HEAP {
            return Ok(Self::Heap(vec![0; bytes + CACHE_LINE]));
        }
        let map = MmapMut::map_anon(mapping_size(bytes))?;
        // Only advice: without huge pages all still works.
        #[cfg(target_os = "linux")]
        let _ = map.advise(memmap2::Advice::HugePage);
        Ok(Self::Mapped(map))
    }

    fn start(&mut self) -> NonNull<u8> {
        let start = match self {
            Self::Heap(bytes) => bytes.as_mut_ptr().map_addr(|at| at.next_multiple_of(CACHE_LINE)),
            Self::Mapped(map) => map.as_mut_ptr(),
        };
        NonNull::new(start).expect("allocations are not null")
    }
}

/// Gives back to the system the pages that the allocator holds free. glibc keeps many megabytes of
/// them, which a mapping cannot reuse, so they would come on top of the budget.
pub(super) fn release_free_heap() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature, and the call touches no memory that is in use.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

/// Linux aligns a mapping for huge pages only if its size is a multiple of theirs.
fn mapping_size(bytes: usize) -> usize {
    if bytes >= huge_page() { bytes.next_multiple_of(huge_page()) } else { bytes }
}

pub(crate) struct Pages<T> {
    backing: Backing,
    start: NonNull<u8>,
    len: usize,
    items: PhantomData<T>,
}

// SAFETY: `Pages<T>` owns its items as a `Vec<T>` does; `start` points into its own backing.
unsafe impl<T: Send> Send for Pages<T> {}
// SAFETY: as for `Send`.
unsafe impl<T: Sync> Sync for Pages<T> {}

impl<T: Zeroable> Pages<T> {
    pub(crate) fn empty() -> Self {
        Self::over(Backing::Heap(Vec::new()), 0)
    }

    fn over(mut backing: Backing, len: usize) -> Self {
        const { assert!(align_of::<T>() <= CACHE_LINE && !std::mem::needs_drop::<T>()) };
        Self { start: backing.start(), backing, len, items: PhantomData }
    }

    /// The most memory that `len` items occupy if only the first `written` have been written.
    pub(crate) fn footprint(len: usize, written: usize) -> usize {
        let bytes = |items: usize| items.saturating_mul(size_of::<T>()).min(usize::MAX / 8);
        mapping_size(bytes(len)).min(bytes(written).next_multiple_of(huge_page()))
    }

    /// How many items to prefault if the first `written` are about to be written. The lead gives
    /// another thread time to do that, yet seldom costs a page that is never used.
    pub(crate) fn worth_prefaulting(&self, written: usize) -> usize {
        let page = if size_of_val(&**self) >= huge_page() { huge_page() } else { SMALL_PAGES };
        match self.backing {
            Backing::Heap(_) => 0,
            _ => (written * size_of::<T>() + page / 4).next_multiple_of(page) / size_of::<T>(),
        }
    }

    /// Has the system supply the pages of these items now. Their contents stay as they are.
    pub(crate) fn prefault(&self, items: Range<usize>) {
        #[cfg(target_os = "linux")]
        if let Backing::Mapped(map) = &self.backing {
            let (start, bytes) = (items.start * size_of::<T>(), items.len() * size_of::<T>());
            // Only advice: the first write to a page does the same.
            let _ = map.advise_range(memmap2::Advice::PopulateWrite, start, bytes);
        }
        let _ = items;
    }

    /// Keeps the first `len` items, or adds zeroed ones. On failure nothing has changed.
    ///
    /// Items that are cut off must be zero already, as a later growth may bring them back.
    pub(crate) fn resize(&mut self, len: usize) -> io::Result<()> {
        if len == self.len {
            return Ok(());
        }
        let bytes = len.checked_mul(size_of::<T>()).ok_or(io::ErrorKind::OutOfMemory)?;
        #[cfg(target_os = "linux")]
        if let (Backing::Mapped(map), true) = (&mut self.backing, bytes > LARGEST_ON_HEAP) {
            let anywhere = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: the mapping is anonymous, so no file can be shorter than it, and `&mut self`
            // shows that nothing borrows from it.
            unsafe { map.remap(mapping_size(bytes), anywhere)? };
            (self.start, self.len) = (self.backing.start(), len);
            return Ok(());
        }
        let resized = Self::over(Backing::zeroed(bytes)?, len);
        let kept = len.min(self.len) * size_of::<T>();
        // SAFETY: the two allocations are distinct and hold at least `kept` bytes each, and a
        // `Zeroable` may be moved as bytes.
        unsafe { resized.start.copy_from_nonoverlapping(self.start, kept) };
        *self = resized;
        Ok(())
    }

    /// Zeroes the items from `start` up to `end`.
    pub(crate) fn zero(&mut self, start: usize, end: usize) {
        let items = &mut self[start..end];
        // SAFETY: the slice is ours alone, and zero bytes are a value of `T`.
        unsafe { items.as_mut_ptr().write_bytes(0, items.len()) };
    }
}

impl<T> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the backing is aligned to 64 and holds `len` items, each zeroed or written as a `T`.
        unsafe { std::slice::from_raw_parts(self.start.as_ptr().cast(), self.len) }
    }
}

impl<T> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and `&mut self` makes the access exclusive.
        unsafe { std::slice::from_raw_parts_mut(self.start.as_ptr().cast(), self.len) }
    }
}
