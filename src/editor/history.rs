//! What an editor remembers, and what it forgets first when that no longer fits.
//!
//! Life does not run backwards, so an earlier generation is computed again from a state before it.
//! The *timeline* has the start and each generation that was edited; with those alone any generation
//! can be reached. *Checkpoints* on the way only make that quicker.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::archive::{Archive, Kept, State};
use crate::{BigUint, Combination, Error, Limits, Pattern, Rect, Result};

/// The most steps to undo, and the most edited generations.
const MAX_STEPS: usize = 1000;
const MAX_CHECKPOINTS: usize = 64;

#[derive(Clone)]
pub(super) struct Timeline {
    /// The pattern as it was opened.
    pub opened: Arc<State>,
    /// The start, and then each later generation that was edited. It is never empty.
    pub keyframes: Arc<[Arc<State>]>,
    /// Unsaved edits that another pattern, or an edit before them, has taken the place of.
    pub replaced: Arc<[Arc<State>]>,
}

impl Timeline {
    pub fn new(opened: Arc<State>) -> Self {
        Self { keyframes: [opened.clone()].into(), opened, replaced: [].into() }
    }

    /// This timeline with `state` at its generation, and nothing later.
    pub fn edited(&self, state: Arc<State>) -> Self {
        let at = self.keyframes.partition_point(|it| it.generation < state.generation);
        let later = self.keyframes[at..].iter().filter(|it| it.generation > state.generation);
        let replaced = self.with_replaced(later);
        let earlier = self.keyframes[at.saturating_sub(MAX_STEPS)..at].iter().cloned();
        Self { keyframes: earlier.chain([state]).collect(), replaced, opened: self.opened.clone() }
    }

    /// The timeline of another pattern.
    pub fn followed_by(&self, opened: Arc<State>) -> Self {
        Self { replaced: self.unsaved(), ..Self::new(opened) }
    }

    /// The states that would have to be saved for no work to be lost.
    pub fn unsaved(&self) -> Arc<[Arc<State>]> {
        self.with_replaced(self.keyframes.iter())
    }

    /// The first and the last stand for `keyframes`, as drawing on a run makes one for each frame.
    fn with_replaced<'a>(
        &self,
        keyframes: impl DoubleEndedIterator<Item = &'a Arc<State>>,
    ) -> Arc<[Arc<State>]> {
        let is_unsaved = |state: &&Arc<State>| state.is_unsaved.load(Relaxed);
        let mut unsaved = keyframes.filter(is_unsaved).cloned();
        let ends = unsaved.next().into_iter().chain(unsaved.next_back());
        self.replaced.iter().filter(is_unsaved).cloned().chain(ends).collect()
    }
}

#[derive(Clone)]
pub(super) struct Selection {
    pub rect: Rect,
    /// While it is being placed: the cells under it, its own, and how the two are combined.
    pub floating: Option<(Kept, Kept, Combination)>,
}

/// All that undo brings back.
#[derive(Clone)]
pub(super) struct Version {
    pub timeline: Timeline,
    pub now: Arc<State>,
    pub selection: Option<Selection>,
}

/// A version, and the name of what leads from it to the next.
pub(super) type Step = (&'static str, Version);

pub(super) struct History {
    pub archive: Archive,
    pub timeline: Timeline,
    /// In both, the next to be taken is the last.
    pub undo: VecDeque<Step>,
    pub redo: VecDeque<Step>,
    /// States of the present timeline, in the order that they were left.
    checkpoints: Vec<Arc<State>>,
}

impl History {
    pub fn new(archive: Archive, opened: Arc<State>) -> Self {
        let (undo, redo, checkpoints) = Default::default();
        Self { archive, timeline: Timeline::new(opened), undo, redo, checkpoints }
    }

    pub fn set_timeline(&mut self, timeline: Timeline) {
        // Checkpoints hold up to where the two part.
        let both = [&self.timeline.keyframes, &timeline.keyframes];
        let shared = both[0].iter().zip(&**both[1]).take_while(|(a, b)| Arc::ptr_eq(a, b)).count();
        let parting = both.iter().filter_map(|it| it.get(shared)).map(|it| &it.generation).min();
        self.checkpoints.retain(|it| shared > 0 && parting.is_none_or(|at| it.generation < *at));
        self.timeline = timeline;
    }

    pub fn push(&mut self, step: Step) {
        self.undo.push_back(step);
        self.undo.drain(..self.undo.len().saturating_sub(MAX_STEPS));
    }

    /// The older half is thinned out, so the gaps grow with their age.
    pub fn add_checkpoint(&mut self, state: Arc<State>) {
        self.checkpoints.push(state);
        if self.checkpoints.len() > MAX_CHECKPOINTS {
            let mut index = 0;
            self.checkpoints.retain(|_| {
                index += 1;
                index % 2 == 1 || index > MAX_CHECKPOINTS / 2
            });
        }
    }

    /// The latest state that is not after `generation`.
    pub fn before(&self, generation: &BigUint) -> Option<&Arc<State>> {
        let all = self.checkpoints.iter().chain(self.timeline.keyframes.iter());
        all.filter(|it| it.generation <= *generation).max_by_key(|it| &it.generation)
    }

    /// Does `work`, which puts `pattern` in the archive, and forgets the oldest states until that fits.
    pub fn with_room<T>(
        &mut self,
        pattern: &Pattern,
        mut work: impl FnMut(&mut Archive) -> Result<T>,
    ) -> Result<T> {
        let mut has_collected = false;
        loop {
            let outcome = self.room_for_lists().and_then(|()| work(&mut self.archive));
            let Err(Error::OutOfMemory { .. }) = outcome else { return outcome };
            // Nothing but checkpoints is forgotten for a pattern that could not stay beside the present one.
            let may_fit = || bytes_of(pattern) <= self.limits().memory_limit() / 3;
            let goes_on = !std::mem::replace(&mut has_collected, true)
                || ((!self.checkpoints.is_empty() || may_fit()) && self.forget_oldest());
            self.archive.collect();
            if !goes_on {
                return outcome;
            }
        }
    }

    /// Each step may have a list of keyframes of its own.
    fn room_for_lists(&self) -> Result<()> {
        let steps = self.undo.len() + self.redo.len();
        let each = size_of::<Step>() + size_of_val(&self.timeline.keyframes[..]);
        self.limits().reserve(steps * each).map(drop)
    }

    fn limits(&self) -> &Limits {
        self.archive.limits()
    }

    /// Forgets half of the cheapest kind that is left, and tells whether there was any.
    fn forget_oldest(&mut self) -> bool {
        let keyframes = &mut self.timeline.keyframes;
        if !self.checkpoints.is_empty() {
            self.checkpoints.drain(..self.checkpoints.len().div_ceil(2));
        } else if let Some(steps) =
            [&mut self.undo, &mut self.redo].into_iter().find(|it| !it.is_empty())
        {
            steps.drain(..steps.len().div_ceil(2));
        } else if keyframes.len() > 1 {
            *keyframes = keyframes[keyframes.len() / 2..].into();
        } else {
            return false;
        }
        true
    }
}

/// About what the squares of a pattern take, without any results that its store remembers.
fn bytes_of(pattern: &Pattern) -> usize {
    let (leaves, nodes) = pattern.tree.count_squares(&pattern.store);
    leaves * 144 + nodes * 32
}
