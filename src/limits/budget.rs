//! One count of bytes for all that a job holds.
//!
//! Whatever can grow with the input (a store, a side table, a buffer, a thread) takes a
//! [`Reservation`] before it allocates, and gives it back by being dropped. So the parts of a job
//! need not know of each other to stay within one limit together.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::error::{Error, Result};

/// A limit, and the bytes reserved against it. Clones share the count.
#[derive(Debug, Clone)]
pub(crate) struct Budget(Arc<Account>);

#[derive(Debug)]
struct Account {
    limit: usize,
    used: AtomicUsize,
    /// The budget that this one is a part of.
    whole: Option<Budget>,
}

impl Budget {
    pub fn new(limit: usize) -> Self {
        Self(Arc::new(Account { limit, used: 0.into(), whole: None }))
    }

    /// A budget of at most `limit` bytes, which count against this one too.
    pub fn part(&self, limit: usize) -> Self {
        let (limit, whole) = (limit.min(self.limit()), Some(self.clone()));
        Self(Arc::new(Account { limit, used: 0.into(), whole }))
    }

    pub fn limit(&self) -> usize {
        self.0.limit
    }

    pub fn available(&self) -> usize {
        let left = |account: &Account| account.limit.saturating_sub(account.used.load(Relaxed));
        self.accounts().map(left).min().unwrap_or(0)
    }

    /// Whether more than half is in use, of this budget or of any that it is a part of.
    pub fn is_half_used(&self) -> bool {
        self.accounts().any(|account| account.used.load(Relaxed) > account.limit / 2)
    }

    pub fn reserve(&self, bytes: usize) -> Result<Reservation> {
        let mut reservation = self.charge(0);
        reservation.resize(bytes)?;
        Ok(reservation)
    }

    /// Counts `bytes` even past the limit, for work that has no way to fail.
    pub fn charge(&self, bytes: usize) -> Reservation {
        self.accounts().for_each(|account| _ = account.used.fetch_add(bytes, Relaxed));
        Reservation { budget: self.clone(), bytes }
    }

    /// The error for work that this budget cannot hold, and that takes `bytes` at least.
    ///
    /// What others hold is left out, as they might do with less. The bound is thus a true one.
    pub fn exceeded(&self, bytes: usize) -> Error {
        let whole = self.accounts().last().map_or(0, |account| account.limit);
        Error::OutOfMemory { needed: bytes.max(whole.saturating_add(1)) as u64 }
    }

    fn accounts(&self) -> impl Iterator<Item = &Account> {
        std::iter::successors(Some(&*self.0), |account| Some(&*account.whole.as_ref()?.0))
    }
}

/// Bytes that count against a job's [`Limits`](crate::Limits) until this is dropped.
#[derive(Debug)]
#[must_use]
pub struct Reservation {
    budget: Budget,
    bytes: usize,
}

impl Reservation {
    /// Holds `bytes` from now on, or fails with [`Error::OutOfMemory`] and holds what it did.
    pub fn resize(&mut self, bytes: usize) -> Result<()> {
        let Some(more) = bytes.checked_sub(self.bytes).filter(|&more| more > 0) else {
            self.set(bytes);
            return Ok(());
        };
        let take = |account: &Account| {
            let add = |used: usize| used.checked_add(more).filter(|&sum| sum <= account.limit);
            account.used.fetch_update(Relaxed, Relaxed, add).is_ok()
        };
        if let Some(granted) = self.budget.accounts().position(|account| !take(account)) {
            let taken = self.budget.accounts().take(granted);
            taken.for_each(|account| _ = account.used.fetch_sub(more, Relaxed));
            return Err(self.budget.exceeded(bytes));
        }
        self.bytes = bytes;
        Ok(())
    }

    /// Like [`Self::resize`], but even past the limit.
    pub(crate) fn set(&mut self, bytes: usize) {
        let change = bytes.wrapping_sub(std::mem::replace(&mut self.bytes, bytes));
        self.budget.accounts().for_each(|account| _ = account.used.fetch_add(change, Relaxed));
    }

    /// The bytes that it counts.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub(crate) fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Makes room for `more` items in `list`, and adds what that takes to this reservation.
    #[inline]
    pub(crate) fn grow<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<()> {
        if list.capacity() - list.len() >= more { Ok(()) } else { self.reallocate(list, more) }
    }

    #[cold]
    fn reallocate<T>(&mut self, list: &mut Vec<T>, more: usize) -> Result<()> {
        // Room that is reserved but never used is lost to others, so the stride is short.
        let more = more.max(list.len() / 4);
        let added = (more - (list.capacity() - list.len())).saturating_mul(size_of::<T>());
        self.resize(self.bytes.saturating_add(added))?;
        list.try_reserve_exact(more).map_err(|_| Error::OutOfMemory { needed: self.bytes as u64 })
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reservations_share_a_limit_and_return_what_they_held() {
        let budget = Budget::new(100);
        let mut first = budget.reserve(60).unwrap();
        assert_eq!(budget.clone().reserve(41).unwrap_err(), Error::OutOfMemory { needed: 101 });
        assert_eq!(first.resize(500), Err(Error::OutOfMemory { needed: 500 }));
        assert_eq!(budget.available(), 40);
        drop(first);
        assert_eq!(budget.available(), 100);
    }

    #[test]
    fn a_part_is_bound_by_its_own_limit_and_by_the_whole() {
        let whole = Budget::new(100);
        let (part, other) = (whole.part(50), whole.reserve(70).unwrap());
        assert!(part.reserve(40).is_err());
        drop(other);
        assert!(part.reserve(51).is_err());
        let _held = part.reserve(50).unwrap();
        assert_eq!((part.available(), whole.available()), (0, 50));
    }
}
