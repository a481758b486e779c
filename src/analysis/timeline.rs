//! Copies of the universe at some past generations, so that any other is a short run away.
//!
//! Every copy that an analysis makes comes from here. A running universe fills whatever budget it
//! has with remembered results, so each gets only a part of the whole.

use std::collections::BTreeMap;

use crate::{BigUint, Limits, Result, Universe};

const MAX_COPIES: usize = 64;
/// The counted work of copying a square, and of measuring it at that stop.
const COST_OF_A_COPIED_SQUARE: u64 = 300;

/// Up to three universes run at once, beside the copies kept and the lists of cells. So each may
/// take one part in this many of the memory.
const RUNNING_SHARE: usize = 4;
/// The two that make short runs leave what is beyond this to the search's own, down to a quarter
/// of their share.
const ENOUGH_FOR_A_SHORT_RUN: usize = 1 << 30;
/// The copies kept are thinned out when they take more than one part in this many.
const KEPT_SHARE: usize = 8;

/// Advances a copy until `limits` stop it, which need not be those of its earlier runs.
pub(super) fn advance(
    universe: &mut Universe,
    generations: impl Into<BigUint>,
    limits: &Limits,
) -> Result<()> {
    limits.check()?;
    universe.set_interrupt(&limits.interrupt);
    universe.advance(generations)
}

pub(super) struct Timeline<'a> {
    start: &'a Universe,
    /// Generations after the start.
    copies: BTreeMap<BigUint, Universe>,
    /// With no deadline, so that copies can still be made to describe a search that timed out.
    limits: Limits,
    /// The bytes that the whole analysis has, with those of the start.
    memory: usize,
    /// Found once, as asking the system takes longer than a small run.
    threads: usize,
}

impl<'a> Timeline<'a> {
    /// The copies count against `limits`, of which `memory` bytes are free.
    pub fn new(start: &'a Universe, limits: &Limits, memory: usize) -> Self {
        let (limits, threads) = (limits.clone().deadline(None), start.settings().thread_count());
        let memory = memory.saturating_add(start.pattern().memory()).min(limits.memory_limit());
        Self { start, copies: BTreeMap::new(), limits, memory, threads }
    }

    pub fn start(&self) -> &BigUint {
        self.start.generation()
    }

    /// The copy of the start that a search runs, with the largest share of the memory.
    pub fn runner(&self) -> Result<Universe> {
        self.fork_with(self.start, self.memory / RUNNING_SHARE * 3 - self.short_run_memory() * 2)
    }

    /// A copy for a short run, with its own share of the memory.
    pub fn fork(&self, universe: &Universe) -> Result<Universe> {
        self.fork_with(universe, self.short_run_memory())
    }

    fn short_run_memory(&self) -> usize {
        let share = self.memory / RUNNING_SHARE;
        ENOUGH_FOR_A_SHORT_RUN.clamp(share / 4, share)
    }

    fn fork_with(&self, universe: &Universe, memory: usize) -> Result<Universe> {
        let copy = universe.fork_within(&self.limits.part(memory))?;
        let settings = copy.settings().clone().threads(self.threads).period(0_u8);
        Ok(copy.with_settings(settings).expecting_chaos())
    }

    /// Drops what a universe remembers, if that takes memory which other copies may need.
    fn shrink(&self, universe: &mut Universe) {
        if universe.pattern().memory() > self.memory / RUNNING_SHARE / 8 {
            universe.forget_results();
        }
    }

    /// Keeps a copy if there is room: without one, the generation only takes longer to reach.
    /// When there are too many, every other one goes, but never the last.
    pub fn keep(&mut self, universe: &Universe) {
        let generation = universe.generation();
        if generation != self.start()
            && !self.copies.contains_key(generation)
            && let Ok(copy) = universe.fork_within(&self.limits)
        {
            self.limits
                .interrupt
                .spend(copy.pattern().store.len() as u64 * COST_OF_A_COPIED_SQUARE);
            self.copies.insert(generation.clone(), copy);
        }
        while self.copies.len() > 1 && (self.copies.len() >= MAX_COPIES || self.is_too_large()) {
            let (mut index, count) = (0, self.copies.len());
            self.copies.retain(|_, _| {
                index += 1;
                index % 2 == 0 || index == count
            });
        }
    }

    fn is_too_large(&self) -> bool {
        let bytes: usize = self.copies.values().map(|copy| copy.pattern().memory()).sum();
        bytes > self.memory / KEPT_SHARE
    }

    /// The latest universe kept that is not after `generation`.
    fn before(&self, generation: &BigUint) -> &Universe {
        self.copies.range(..=generation).next_back().map_or(self.start, |(_, copy)| copy)
    }

    /// The universe at a generation no earlier than the start.
    pub fn at(&self, generation: &BigUint, limits: &Limits) -> Result<Universe> {
        let kept = self.before(generation);
        let mut universe = self.fork(kept)?;
        if kept.generation() < generation {
            advance(&mut universe, generation - kept.generation(), limits)?;
            // A caller that runs it on has little use for the results of the run to here.
            self.shrink(&mut universe);
        }
        Ok(universe)
    }

    pub fn population_at(&self, generation: &BigUint, limits: &Limits) -> Result<BigUint> {
        match self.before(generation) {
            kept if kept.generation() == generation => Ok(kept.population()),
            _ => Ok(self.at(generation, limits)?.population()),
        }
    }

    /// Takes `worker`, which remembers much of the timeline, to a generation no earlier than the
    /// start. It sets out from the latest there is before that: itself, a copy kept, or `nearby`.
    pub fn bring(
        &self,
        worker: &mut Universe,
        generation: &BigUint,
        nearby: Option<&Universe>,
        limits: &Limits,
    ) -> Result<()> {
        let kept = self.before(generation);
        let latest = nearby.filter(|it| it.generation() > kept.generation()).unwrap_or(kept);
        if !(latest.generation()..=generation).contains(&worker.generation()) {
            worker.become_like(latest)?;
        }
        advance(worker, generation - worker.generation(), limits)
    }

    /// The first generation from `earliest` on at which `holds`, by bisection. It must hold at
    /// `known`. Whatever `holds` is, it holds at the result, and not one generation before, unless
    /// the result is `earliest`.
    pub fn first(
        &self,
        earliest: &BigUint,
        known: &BigUint,
        limits: &Limits,
        mut holds: impl FnMut(&Universe) -> Result<bool>,
    ) -> Result<BigUint> {
        let mut known = known.clone();
        let mut failing = self.before(earliest);
        let opening;
        if failing.generation() < earliest {
            opening = self.at(earliest, limits)?;
            failing = &opening;
        }
        if *earliest == known || holds(failing)? {
            return Ok(earliest.clone());
        }
        let between: Vec<_> = self.copies.range(earliest + 1_u8..known.clone()).collect();
        let mut between = &between[..];
        while let Some(&(generation, copy)) = between.get(between.len() / 2) {
            if holds(copy)? {
                known.clone_from(generation);
                between = &between[..between.len() / 2];
            } else {
                failing = copy;
                between = &between[between.len() / 2 + 1..];
            }
        }
        let mut failing = self.fork(failing)?;
        loop {
            let unknown = &known - failing.generation() - 1_u8;
            // A power of two is one jump.
            let Some(exponent) = unknown.bits().checked_sub(1) else { return Ok(known) };
            let mut probe = self.fork(&failing)?;
            advance(&mut probe, BigUint::from(1_u8) << exponent, limits)?;
            self.shrink(&mut probe);
            if holds(&probe)? {
                known.clone_from(probe.generation());
            } else {
                failing = probe;
            }
        }
    }
}
