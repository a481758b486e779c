//! Where to look for a proof. Nothing here can make a verdict wrong, only late.
//!
//! The pattern runs ahead in jumps that grow with its age, four to each doubling, so every power of
//! two is a stop. At a stop the engine looks for a cycle, and a population seen before suggests ash.
//! When nothing happens until a distant collision, the next jump goes straight there. Growth that
//! has long been linear without a proof is fitted with a law instead.
//!
//! Every share and limit here is counted work, so a busy machine gives the same verdict.

use std::time::Instant;

use num_traits::ToPrimitive;

use super::growth::{self, Effort, PopulationAt};
use super::prover::Prover;
use super::timeline::advance;
use super::verdict::{Analysis, Limit, Searched};
use crate::{BigUint, Error, Limits, Reservation, Result, Universe};

const DEFAULT_WORK: u64 = 15_000_000_000;
/// A large pattern that keeps its size may be a ship that is still in its first period. It gets
/// this many times the default work, until light could have crossed it so many times.
const EXTENSION: u64 = 20;
const CROSSINGS: u32 = 16;

/// In a batch a pattern gets this much for each cell, and at least enough to prove a switch engine.
const SHARE_FOR_A_CELL: u64 = 2_000_000;
const LEAST_SHARE: u64 = 500_000_000;
const WORK_FOR_A_BYTE: u64 = 3;

const MIN_JUMP: u32 = 128;
/// Few soups last this long, and few engines take longer to start.
pub(super) const AGE_FOR_ENGINES: usize = 8192;
/// Until this age, engines are sought only if the population does not go up and down.
const AGE_FOR_ANY_ENGINE: usize = 4 * AGE_FOR_ENGINES;
/// From this age they are sought with the greatest effort.
const AGE_FOR_LONG_ENGINES: usize = 1 << 18;
/// A law is fitted after that, once light could have crossed the first box 2^8 times.
const DOUBLINGS_BEFORE_FITTING: u32 = 8;
/// And only if the population goes like time to a power this close to 1.
const NEARLY_LINEAR: f64 = 0.1;

/// Most soups are over before the scan for a period starts.
const WORK_BEFORE_SCANNING: u64 = 20_000_000;
/// Each kind of attempt at a proof may take this much, and an eighth of the work of running.
const PROOF_WORK: u64 = 500_000_000;
/// One try at fitting a law.
const FITTING_WORK: u64 = 5_000_000_000;
/// What a stop costs besides the engine's work, and for each level of the tree.
const COST_OF_A_STOP: usize = 20_000;
const COST_OF_A_LEVEL: usize = 1000;

/// What the history takes for one stop, besides the digits of its numbers.
const BYTES_PER_STOP: usize = 256;

/// How much work a search may do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Patience {
    #[default]
    Usual,
    Work(u64),
    /// This much, and as much again for describing what was seen without a proof.
    Share(u64),
    /// This much for a proof, and none for describing what was seen without one.
    ForProof(u64),
}

impl Patience {
    /// What `universe` gets as one of many, unless the caller has chosen. How far some work goes depends on
    /// the memory, so a share has a fixed amount of that too.
    pub fn in_a_batch(self, universe: &mut Universe) -> Self {
        let work = (universe.population() * SHARE_FOR_A_CELL).to_u64();
        let Some(work) = work.filter(|&it| self == Self::Usual && it < DEFAULT_WORK) else {
            return self;
        };
        let work = work.max(LEAST_SHARE);
        let limits =
            universe.limits().part((work / WORK_FOR_A_BYTE).try_into().unwrap_or(usize::MAX));
        universe.set_settings(universe.settings().clone().limits(limits));
        Self::Share(work)
    }

    /// The work, without any extension.
    pub fn work(self) -> u64 {
        match self {
            Self::Usual => DEFAULT_WORK,
            Self::Work(work) | Self::Share(work) | Self::ForProof(work) => work,
        }
    }
}

pub(super) struct Search<'a> {
    runner: Universe,
    prover: Prover<'a>,
    /// The last generation to look at.
    last: Option<BigUint>,
    patience: Patience,
    /// The work that was counted before the search began.
    spent_before: u64,
    /// The prover's limits, with the search's own deadline and allowance.
    limits: Limits,
    history: History,
    history_memory: Reservation,
}

/// What the search has seen and spent.
#[derive(Default)]
struct History {
    samples: Vec<PopulationAt>,
    /// The width plus the height of the pattern, at the start and at the last stop.
    sizes: Option<[BigUint; 2]>,
    /// The age counts from here: the start, or the last distant collision.
    age_zero: BigUint,
    /// The age at which a law was last fitted.
    fitted_at: BigUint,
    cycle_is_too_late: bool,
    running: u64,
    seeking_ash: u64,
    seeking_engines: u64,
    fitting: u64,
}

impl<'a> Search<'a> {
    /// A search that ends at generation `last`, or with its `patience`, or at `deadline`. It fails
    /// if no copy can be made.
    pub fn new(
        prover: Prover<'a>,
        last: Option<BigUint>,
        patience: Patience,
        deadline: Option<Instant>,
    ) -> Result<Self> {
        let (timeline, limits) = (&prover.timeline, prover.limits.clone().deadline(deadline));
        let runner = timeline.runner()?;
        let (spent_before, history_memory) = (limits.interrupt.spent(), limits.reserve(0)?);
        let history = History { age_zero: timeline.start().clone(), ..History::default() };
        Ok(Self { runner, prover, last, patience, spent_before, limits, history, history_memory })
    }

    pub fn verdict(mut self) -> Result<Analysis> {
        let limit = match self.explore() {
            Ok(Some(verdict)) => return Ok(verdict),
            Ok(None) | Err(Error::TooLarge { .. }) => Limit::Generations,
            Err(Error::TimedOut) => Limit::Time,
            Err(Error::OutOfMemory { .. }) => Limit::Memory,
            Err(error) => return Err(error),
        };
        // A jump that was cut short may still have got somewhere. But how far depends on the clock.
        let (now, has_patience) = (self.runner.generation(), self.limits.interrupt.allowance() > 0);
        if self.history.samples.last().is_none_or(|(at, _)| at < now && has_patience) {
            self.history.samples.push((now.clone(), self.runner.population()));
            self.prover.timeline.keep(&self.runner);
        }
        let (_, population) = self.history.samples.last().expect("one has just been added");
        let unknown = || Analysis::unknown(population.clone(), self.searched(limit));
        Ok(self.unproven(limit)?.unwrap_or_else(unknown))
    }

    fn spent(&self) -> u64 {
        self.limits.interrupt.spent()
    }

    fn explore(&mut self) -> Result<Option<Analysis>> {
        loop {
            let is_last = self.last.as_ref() == Some(self.runner.generation());
            if let Some(verdict) = self.inspect(is_last)? {
                return Ok(Some(verdict));
            }
            if is_last {
                return self.finish_scan();
            }
            if let Some(verdict) = self.fit_if_due()? {
                return Ok(Some(verdict));
            }
            self.jump()?;
        }
    }

    /// Sets what is left of the patience.
    fn renew_allowance(&mut self, age: &BigUint) {
        let may_be_a_ship = self.history.sizes.as_ref().is_some_and(|[first, latest]| {
            self.runner.grid().is_plane()
                && *latest <= first + first / 8_u8
                && *age < first * CROSSINGS
        });
        let work = match self.patience {
            Patience::Usual if may_be_a_ship => DEFAULT_WORK * EXTENSION,
            patience => patience.work(),
        };
        self.limits = self.limits.allowing(work.saturating_sub(self.spent() - self.spent_before));
    }

    fn jump(&mut self) -> Result<()> {
        let (now, history) = (self.runner.generation(), &mut self.history);
        let age = now - &history.age_zero;
        let usual = BigUint::from(1_u8) << age.bits().saturating_sub(3);
        let mut target = now + usual.max(MIN_JUMP.into());
        // The age, which sets the length of the jumps, starts again after a skip. So skip only to a far
        // collision, or a pattern with many near ones would never get to long jumps.
        if self.prover.next_collision
            > &target + (now - self.prover.timeline.start()) * 4_u8 + AGE_FOR_ENGINES
        {
            target.clone_from(&self.prover.next_collision);
        }
        let target = self.last.iter().fold(target, |target, last| target.min(last.clone()));
        let generations = &target - now;
        let (before, skips_to_collision) =
            (self.limits.interrupt.spent(), generations > age + MIN_JUMP);
        advance(&mut self.runner, generations, &self.limits)?;
        if skips_to_collision {
            (history.age_zero, history.fitted_at) = (target, BigUint::ZERO);
        }
        history.running += self.limits.interrupt.spent() - before;
        Ok(())
    }

    fn inspect(&mut self, is_last: bool) -> Result<Option<Analysis>> {
        let (now, (population, bounds)) = (self.runner.generation().clone(), self.runner.measure());
        self.prover.timeline.keep(&self.runner);
        let digits = (now.bits() + population.bits()) as usize / 8;
        self.history_memory.resize(self.history_memory.bytes() + BYTES_PER_STOP + digits)?;
        let history = &mut self.history;
        let is_level = history.samples.last().is_some_and(|(_, last)| *last == population)
            || history.samples.iter().filter(|(_, earlier)| *earlier == population).count() >= 2;
        history.samples.push((now.clone(), population.clone()));
        let size = bounds.map(|bounds| bounds.width + bounds.height).unwrap_or_default();
        let first = history.sizes.take().map_or_else(|| size.clone(), |[first, _]| first);
        history.sizes = Some([first, size]);

        let age = &now - &history.age_zero;
        self.renew_allowance(&age);
        self.limits
            .spend(COST_OF_A_STOP + COST_OF_A_LEVEL * self.runner.pattern().tree.level as usize)?;
        self.runner.set_interrupt(&self.limits.interrupt);
        self.runner.look_for_repeat(self.history.running > WORK_BEFORE_SCANNING)?;
        if let Some(verdict) = self.cycle()? {
            return Ok(Some(verdict));
        }
        let history = &self.history;
        let is_milestone = age.count_ones() == 1 && age >= AGE_FOR_ENGINES.into();
        let is_affordable = |spent| spent <= history.running / 8 + PROOF_WORK;
        let recent = &history.samples[history.samples.len().saturating_sub(5)..];
        let may_be_engine = age >= AGE_FOR_ANY_ENGINE.into() || recent.is_sorted_by_key(|it| &it.1);
        if is_last || (is_milestone && may_be_engine && is_affordable(history.seeking_engines)) {
            return self.attempt(&population, Some(&age));
        }
        if (is_level || is_milestone)
            && now > self.prover.next_collision
            && is_affordable(history.seeking_ash)
        {
            return self.attempt(&population, None);
        }
        Ok(None)
    }

    /// Tries for a proof. With an `age` it looks for engines too, with effort in proportion.
    fn attempt(&mut self, population: &BigUint, age: Option<&BigUint>) -> Result<Option<Analysis>> {
        let effort = age.map(|age| {
            let age =
                age.to_usize().unwrap_or(usize::MAX).clamp(AGE_FOR_ENGINES, AGE_FOR_LONG_ENGINES);
            Effort { generations: age / 8, max_cells: (64 * age).min(self.prover.cache.max_cells) }
        });
        let before = self.spent();
        let verdict = self.prover.attempt(&self.runner, population, effort, &self.limits)?;
        let spent = self.spent() - before;
        let History { seeking_ash, seeking_engines, .. } = &mut self.history;
        *if age.is_some() { seeking_engines } else { seeking_ash } += spent;
        Ok(verdict)
    }

    /// The verdict, if the runner has found a repeat.
    fn cycle(&mut self) -> Result<Option<Analysis>> {
        let repeat = self.runner.repeats().filter(|_| !self.history.cycle_is_too_late);
        let Some(repeat) = repeat.cloned() else { return Ok(None) };
        let Some(last) = self.last.as_ref().filter(|last| repeat.from > **last) else {
            return self.prover.cycle(&mut self.runner, &repeat, None).map(Some);
        };
        // The scan runs ahead, but what begins after the last generation has not been asked for.
        let mut copy = self.prover.timeline.fork(&self.runner)?;
        let verdict = self.prover.cycle(&mut copy, &repeat, None)?;
        self.history.cycle_is_too_late = verdict.lifespan.as_ref().is_some_and(|it| it > last);
        Ok(Some(verdict).filter(|_| !self.history.cycle_is_too_late))
    }

    /// Looks for any cycle that fits before the last generation, which would then be in it. That
    /// could take for ever, so the work is limited.
    fn finish_scan(&mut self) -> Result<Option<Analysis>> {
        let (now, start) = (self.runner.generation(), self.prover.timeline.start());
        // Such a cycle would bring its next collision within as long again.
        if self.prover.next_collision > now + (now - start) {
            return Ok(None);
        }
        let longest = (now - start).to_u64().unwrap_or(u64::MAX);
        let is_growing =
            growth::trend(&self.history.samples).is_some_and(|trend| trend.exponent > 0.9);
        let work =
            if is_growing { WORK_BEFORE_SCANNING } else { DEFAULT_WORK + self.history.running };
        let limits = self.limits.allowing(work.min(self.limits.interrupt.allowance()));
        self.runner.set_interrupt(&limits.interrupt);
        match self.runner.scan_for_repeat(longest) {
            Err(Error::TimedOut) => self.limits.check().map(|()| None),
            outcome => outcome.and_then(|()| self.cycle()),
        }
    }

    /// Fits a law each time that the age has grown fourfold, if the growth looks linear.
    fn fit_if_due(&mut self) -> Result<Option<Analysis>> {
        let History { samples, sizes, age_zero, fitted_at, running, fitting, .. } = &self.history;
        let age = self.runner.generation() - age_zero;
        let is_due = self.last.is_none()
            && age >= (fitted_at * 4_u8).max(AGE_FOR_LONG_ENGINES.into())
            && sizes.as_ref().is_some_and(|[first, _]| age >= first << DOUBLINGS_BEFORE_FITTING)
            && *fitting <= running + FITTING_WORK
            && growth::trend(samples).is_some_and(|it| (it.exponent - 1.0).abs() < NEARLY_LINEAR);
        if !is_due {
            return Ok(None);
        }
        let before = self.spent();
        let verdict = self.unproven(Limit::Generations);
        self.history.fitting += self.spent() - before;
        self.history.fitted_at = age;
        verdict
    }

    fn unproven(&self, limit: Limit) -> Result<Option<Analysis>> {
        let limits = self.prover.limits.allowing(match self.patience {
            Patience::ForProof(_) => return Ok(None),
            Patience::Share(work) => work.min(FITTING_WORK),
            Patience::Usual | Patience::Work(_) => FITTING_WORK,
        });
        match growth::observed(&self.history.samples, &self.prover.timeline, &limits) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            fitted => {
                let searched = Some(self.searched(limit));
                Ok(fitted.ok().flatten().map(|verdict| Analysis { searched, ..verdict }))
            }
        }
    }

    fn searched(&self, limit: Limit) -> Searched {
        let samples = &self.history.samples;
        let generation = samples.last().map(|(at, _)| at.clone()).unwrap_or_default();
        Searched { generation, limit, trend: growth::trend(samples) }
    }
}
