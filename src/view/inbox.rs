//! The intents that wait for the player, and how they interrupt it.
//!
//! The cancellation handle is raised and lowered only under the lock that guards the queue. So a
//! request to stop is never lost, and never hits work that was asked for after it.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::oneshot;

use super::intents::{Answer, Intent};
use crate::{CancelHandle, Reservation};

/// The most tabs whose last intent is remembered.
const MAX_TABS: usize = 256;

pub(super) struct Order {
    pub intent: Intent,
    pub answer: oneshot::Sender<Answer>,
    pub memory: Reservation,
}

/// What may cancel the player's present work.
#[derive(Default, PartialEq)]
enum Yields {
    #[default]
    Never,
    ToStop,
    /// A question, or a run. That goes on afterwards, with the results that it has found.
    ToAnyIntent,
}

#[derive(Default)]
pub(super) struct Inbox {
    state: Mutex<State>,
    news: Condvar,
    cancel: CancelHandle,
}

#[derive(Default)]
struct State {
    orders: VecDeque<Order>,
    yields: Yields,
    /// The latest snapshot that a page has been sent, if any page has come.
    shown: Option<u64>,
    tabs: VecDeque<(String, u64)>,
    is_closed: bool,
}

pub(super) enum Next {
    Order(Order),
    Run,
    Close,
}

impl Inbox {
    pub fn cancel_handle(&self) -> CancelHandle {
        self.cancel.clone()
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn post(&self, order: Order) {
        let mut state = self.lock();
        let stops = matches!(order.intent, Intent::Stop);
        if state.yields == Yields::ToAnyIntent || (stops && state.yields == Yields::ToStop) {
            self.cancel.cancel();
        }
        if stops {
            // Each of these could take long. Dropping one tells its page that it was stopped.
            state.orders.retain(|it| !matches!(it.intent, Intent::Analyze | Intent::Find));
        }
        state.orders.push_back(order);
        self.news.notify_one();
    }

    /// Whether a tab has not sent its intent of this `number` before. After a dropped connection it
    /// sends again all that were not answered.
    pub fn is_new(&self, tab: &str, number: u64) -> bool {
        let tabs = &mut self.lock().tabs;
        let known = tabs.iter().position(|it| it.0 == tab).and_then(|at| tabs.remove(at));
        let last = known.map_or(0, |it| it.1);
        tabs.push_front((tab.into(), last.max(number)));
        tabs.truncate(MAX_TABS);
        number > last
    }

    pub fn mark_shown(&self, snapshot: u64) {
        let mut state = self.lock();
        state.shown = state.shown.max(Some(snapshot));
        self.news.notify_one();
    }

    pub fn close(&self) {
        let mut state = self.lock();
        state.is_closed = true;
        if state.yields == Yields::ToAnyIntent {
            self.cancel.cancel();
        }
        self.news.notify_one();
    }

    /// Waits for an order, or until the time that `run_at` gives for the latest snapshot shown.
    pub fn next(&self, run_at: impl Fn(Option<u64>) -> Option<Instant>) -> Next {
        let mut state = self.lock();
        state.yields = Yields::Never;
        self.cancel.reset();
        loop {
            if let Some(order) = state.orders.pop_front() {
                if state.is_closed && !order.intent.is_edit() {
                    continue;
                }
                state.yields = match order.intent {
                    // A stroke is short, and must not be lost.
                    Intent::Draw { .. } => Yields::Never,
                    Intent::Analyze | Intent::Find => Yields::ToAnyIntent,
                    _ => Yields::ToStop,
                };
                return Next::Order(order);
            }
            let wait = run_at(state.shown).map(|at| at.saturating_duration_since(Instant::now()));
            state = match wait {
                _ if state.is_closed => return Next::Close,
                Some(wait) if wait.is_zero() => {
                    state.yields = Yields::ToAnyIntent;
                    return Next::Run;
                }
                Some(wait) => {
                    self.news.wait_timeout(state, wait).unwrap_or_else(PoisonError::into_inner).0
                }
                None => self.news.wait(state).unwrap_or_else(PoisonError::into_inner),
            };
        }
    }
}
