//! Where to look for a proof. Nothing here can make a verdict wrong, only late.
//!
//! The pattern runs ahead in jumps that grow with its age, four to each doubling, so every power of
//! two is a stop. At a stop, a fingerprint seen before suggests a cycle, and a population seen
//! before suggests ash. When nothing happens until a distant collision, the next jump goes straight
//! there. A slow pattern also gives some of its time to the scan for other periods.

use std::time::{Duration, Instant};

use ahash::AHashMap;
use num_traits::ToPrimitive;

use super::ash::{self, Collision, first_collision};
use super::cells::Coordinates;
use super::cycle::{self, Fingerprint, Scan};
use super::growth::{self, Effort, MAX_ENGINE_CELLS, PopulationAt, Source};
use super::object::ObjectCache;
use super::separation::Separator;
use super::timeline::{Timeline, advance};
use super::verdict::{Analysis, Limit, Searched};
use crate::{BigInt, BigUint, Error, Limits, Rect, Reservation, Result, Universe};

pub(super) const DEFAULT_SEARCH_TIME: Duration = Duration::from_secs(15);

const MIN_JUMP: u32 = 128;
/// Few soups last this long, and few engines take longer to start.
const AGE_FOR_ENGINES: usize = 8192;
/// Until this age, engines are sought only if the population does not go up and down.
const AGE_FOR_ANY_ENGINE: usize = 4 * AGE_FOR_ENGINES;
/// Growth that still looks linear after this many doublings of the pattern's size is reported.
const DOUBLINGS_BEFORE_FITTING: u32 = 64;

/// Most soups are over before the scan starts.
const SCAN_DELAY: Duration = Duration::from_millis(20);
/// Each kind of attempt at a proof may take this long, and an eighth of the time spent running.
const PROOF_ALLOWANCE: Duration = Duration::from_millis(500);
/// How long to spend fitting a law to unproven growth, if the search was timed.
const FITTING_TIME: Duration = Duration::from_secs(1);
/// How long to try for the census of a cycle.
const CENSUS_TIME: Duration = Duration::from_secs(2);

/// The scan's table may take one part in this many of the memory.
const SCAN_SHARE: usize = 16;
/// What the history takes for one stop, besides the digits of its numbers.
const BYTES_PER_STOP: usize = 512;
/// What an attempt at a proof takes for each live cell, besides the digits of its coordinates.
const BYTES_PER_CELL: usize = 256;

/// `limits` with a deadline that is no later than `time` from now.
fn within(time: Option<Duration>, limits: &Limits) -> Limits {
    let deadline = time.and_then(|time| Instant::now().checked_add(time));
    Limits { budget: limits.budget.clone(), interrupt: limits.interrupt.until(deadline) }
}

pub(super) struct Search<'a> {
    runner: Universe,
    prover: Prover<'a>,
    scan: Scan,
    /// The last generation to look at.
    last: Option<BigUint>,
    /// The prover's limits, with the search's own deadline.
    limits: Limits,
    history: History,
    history_memory: Reservation,
}

/// What the search has seen and spent.
#[derive(Default)]
struct History {
    samples: Vec<PopulationAt>,
    fingerprints: AHashMap<Fingerprint, BigUint>,
    /// The age counts from here: the start, or the last distant collision.
    age_zero: BigUint,
    running: Duration,
    seeking_ash: Duration,
    seeking_engines: Duration,
    scanning: Duration,
}

impl<'a> Search<'a> {
    /// A search that ends at generation `last`, or after `time`. It fails if no copy can be made.
    pub fn new(prover: Prover<'a>, last: Option<BigUint>, time: Option<Duration>) -> Result<Self> {
        let (timeline, limits) = (&prover.timeline, within(time, &prover.limits));
        let runner = timeline.at(timeline.start(), &limits)?;
        let (scan, history_memory) = (Scan::new(timeline.memory / SCAN_SHARE), limits.reserve(0)?);
        Ok(Self { runner, prover, scan, last, limits, history: History::default(), history_memory })
    }

    pub fn verdict(mut self) -> Result<Analysis> {
        let limit = match self.explore() {
            Ok(Some(verdict)) => return Ok(verdict),
            Ok(None) | Err(Error::TooLarge { .. }) => Limit::Generations,
            Err(Error::TimedOut) => Limit::Time,
            Err(Error::OutOfMemory { .. }) => Limit::Memory,
            Err(error) => return Err(error),
        };
        // A jump that was cut short may still have got somewhere.
        if self.history.samples.last().is_none_or(|(at, _)| at != self.runner.generation()) {
            self.history.samples.push((self.runner.generation().clone(), self.runner.population()));
            self.prover.timeline.keep(&self.runner);
        }
        let unknown = || Analysis::unknown(self.runner.population(), self.searched(limit));
        Ok(self.unproven(limit)?.unwrap_or_else(unknown))
    }

    fn explore(&mut self) -> Result<Option<Analysis>> {
        self.history.age_zero.clone_from(self.runner.generation());
        let size = self.runner.pattern().bounds().map(|bounds| bounds.width + bounds.height);
        let age_for_fitting = size.unwrap_or_default() << DOUBLINGS_BEFORE_FITTING;
        let mut horizon = self.last.is_none().then(|| &self.history.age_zero + age_for_fitting);
        loop {
            let is_last = self.last.as_ref() == Some(self.runner.generation());
            if let Some(verdict) = self.inspect(is_last)? {
                return Ok(Some(verdict));
            }
            if is_last {
                return self.finish_scan();
            }
            if horizon.take_if(|horizon| self.runner.generation() > horizon).is_some()
                && let Some(verdict) = self.unproven(Limit::Generations)?
            {
                return Ok(Some(verdict));
            }
            while self.scan.run_time_ratio() * self.history.scanning + SCAN_DELAY
                < self.history.running
            {
                if let Some(verdict) = self.step_scan()? {
                    return Ok(Some(verdict));
                }
            }
            self.jump()?;
        }
    }

    fn jump(&mut self) -> Result<()> {
        let (now, history) = (self.runner.generation(), &mut self.history);
        let age = now - &history.age_zero;
        let usual = BigUint::from(1_u8) << age.bits().saturating_sub(3);
        let mut target = now + usual.max(MIN_JUMP.into());
        // Skipping resets the age. If near collisions did that, a busy pattern would stay young.
        if self.prover.next_collision
            > &target + (now - self.prover.timeline.start()) * 4_u8 + AGE_FOR_ENGINES
        {
            target.clone_from(&self.prover.next_collision);
        }
        let target = self.last.iter().fold(target, |target, last| target.min(last.clone()));
        let (started, generations) = (Instant::now(), &target - now);
        let skips_to_collision = generations > age + MIN_JUMP;
        advance(&mut self.runner, generations, &self.limits)?;
        if skips_to_collision {
            history.age_zero = target;
        }
        history.running += started.elapsed();
        Ok(())
    }

    fn inspect(&mut self, is_last: bool) -> Result<Option<Analysis>> {
        let started = Instant::now();
        let (now, population) = (self.runner.generation().clone(), self.runner.measure().0);
        self.prover.timeline.keep(&self.runner);
        let digits = (2 * now.bits() + population.bits()) as usize / 8;
        self.history_memory.resize(self.history_memory.bytes() + BYTES_PER_STOP + digits)?;
        let history = &mut self.history;
        let seen = history.fingerprints.insert(Fingerprint::of(&self.runner), now.clone());
        let is_level = history.samples.last().is_some_and(|(_, last)| *last == population)
            || history.samples.iter().filter(|(_, earlier)| *earlier == population).count() >= 2;
        history.samples.push((now.clone(), population.clone()));
        history.running += started.elapsed();

        if let Some(seen) = seen {
            return self.prove_cycle(&seen, &now);
        }
        let age = &now - &history.age_zero;
        let is_milestone = age.count_ones() == 1 && age >= AGE_FOR_ENGINES.into();
        let is_affordable = |spent| spent <= history.running / 8 + PROOF_ALLOWANCE;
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
            let age = age.to_usize().map_or(1 << 18, |age| age.clamp(AGE_FOR_ENGINES, 1 << 18));
            Effort { generations: age / 8, max_cells: (64 * age).min(self.prover.cache.max_cells) }
        });
        let started = Instant::now();
        let verdict = self.prover.attempt(&self.runner, population, effort, &self.limits)?;
        let History { seeking_ash, seeking_engines, .. } = &mut self.history;
        *if age.is_some() { seeking_engines } else { seeking_ash } += started.elapsed();
        Ok(verdict)
    }

    fn step_scan(&mut self) -> Result<Option<Analysis>> {
        let (started, reached) = (Instant::now(), self.runner.generation());
        let seen =
            self.scan.step(&mut self.prover.timeline, reached, self.last.as_ref(), &self.limits)?;
        self.history.scanning += started.elapsed();
        seen.map_or(Ok(None), |(earlier, later)| self.prove_cycle(&earlier, &later))
    }

    /// Scans on after the last generation is reached. That could take for ever, so time is limited.
    fn finish_scan(&mut self) -> Result<Option<Analysis>> {
        let now = self.runner.generation();
        // A cycle that fits in the run so far would bring its next collision within as long again.
        if self.prover.next_collision > now + (now - self.prover.timeline.start()) {
            return Ok(None);
        }
        let is_growing =
            growth::trend(&self.history.samples).is_some_and(|trend| trend.exponent > 0.9);
        let allowance = if is_growing { SCAN_DELAY } else { DEFAULT_SEARCH_TIME };
        while !self.scan.is_exhausted && self.history.scanning < self.history.running + allowance {
            if let Some(verdict) = self.step_scan()? {
                return Ok(Some(verdict));
            }
        }
        Ok(None)
    }

    fn prove_cycle(&mut self, earlier: &BigUint, later: &BigUint) -> Result<Option<Analysis>> {
        // The proof runs copies of its own, which need the memory.
        self.prover.timeline.shrink(&mut self.runner);
        self.scan.abandon_round();
        self.prover.cycle(earlier, &(later - earlier))
    }

    fn unproven(&self, limit: Limit) -> Result<Option<Analysis>> {
        let time = if self.limits.interrupt.deadline.is_some() {
            FITTING_TIME
        } else {
            DEFAULT_SEARCH_TIME
        };
        let limits = within(Some(time), &self.prover.limits);
        match growth::observed(&self.history.samples, &self.prover.timeline, &limits) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            fitted => {
                let searched = Some(self.searched(limit));
                Ok(fitted.ok().flatten().map(|verdict| Analysis { searched, ..verdict }))
            }
        }
    }

    fn searched(&self, limit: Limit) -> Searched {
        let generation = self.runner.generation().clone();
        Searched { generation, limit, trend: growth::trend(&self.history.samples) }
    }
}

/// Tries the proofs on a generation that the search has chosen.
pub(super) struct Prover<'a> {
    timeline: Timeline<'a>,
    cache: &'a mut ObjectCache,
    /// For working out the numbers once there is a proof, which may outlast the search.
    limits: Limits,
    /// Every object is known to keep its course up to this generation.
    next_collision: BigUint,
}

impl<'a> Prover<'a> {
    pub fn new(start: &'a Universe, cache: &'a mut ObjectCache) -> Self {
        // Taking a part makes the copies share one count even if the limit is the universe's own.
        let limits = start.limits().inherit().part(usize::MAX);
        let memory = cache.prepare(start.rule().against_background(false), &limits);
        let timeline = Timeline::new(start, &limits, memory);
        Self { timeline, cache, limits, next_collision: BigUint::ZERO }
    }

    /// The verdict, if the pattern comes back after `period` generations, at once or the next time.
    pub fn check_claim(&mut self, period: &BigUint) -> Result<Option<Analysis>> {
        let mut runner = self.timeline.at(self.timeline.start(), &self.limits)?;
        for _ in 0..2 {
            let (before, from) = (Fingerprint::of(&runner), runner.generation().clone());
            advance(&mut runner, period.clone(), &self.limits)?;
            self.timeline.keep(&runner);
            if before == Fingerprint::of(&runner) {
                drop(runner);
                return self.cycle(&from, period);
            }
        }
        Ok(None)
    }

    /// The memory for separating a pattern into objects, if that can be done. It needs the plane, a
    /// background that stays as it is, and few enough cells to list.
    fn reserve_lists(&self, universe: &Universe, population: &BigUint) -> Option<Reservation> {
        let applies = universe.grid().is_plane() && !universe.rule().background_blinks();
        let cells = population.to_usize().filter(|&n| applies && n <= self.cache.max_cells / 4)?;
        let Rect { x, y, width, height, .. } = universe.pattern().tree.square();
        // Each coordinate is held up to four times over.
        let digits = (x.bits().max(width.bits()) + y.bits().max(height.bits())) as usize / 2;
        self.limits.reserve(cells.saturating_mul(BYTES_PER_CELL + digits)).ok()
    }

    /// The verdict, if generation `from` comes back after `multiple` generations. Where the pattern
    /// can be taken apart, its objects give the same verdict with a census, so they go first.
    fn cycle(&mut self, from: &BigUint, multiple: &BigUint) -> Result<Option<Analysis>> {
        let universe = self.timeline.at(from, &self.limits)?;
        let (population, max_cells) = (universe.population(), self.cache.max_cells);
        let effort = multiple.to_usize().filter(|_| population <= MAX_ENGINE_CELLS.into());
        let effort = effort.map(|generations| Effort { generations, max_cells: max_cells / 4 });
        let search = &within(Some(CENSUS_TIME), &self.limits);
        if let Ok(Some(verdict)) = self.attempt(&universe, &population, effort, search) {
            return Ok(Some(verdict));
        }
        drop(universe);
        cycle::prove(&self.timeline, from, multiple, &self.limits)
    }

    /// Looks for small periodic objects and, with some `effort` to spend, for a larger engine.
    /// The looking, but not the working out of a verdict, ends at the deadline of `search`.
    fn attempt(
        &mut self,
        universe: &Universe,
        population: &BigUint,
        effort: Option<Effort>,
        search: &Limits,
    ) -> Result<Option<Analysis>> {
        self.cache.trim();
        let Some(_memory) = self.reserve_lists(universe, population) else { return Ok(None) };
        let Self { timeline, cache, limits, next_collision } = self;
        let (coordinates, cells) = Coordinates::compress(universe.pattern());
        let (rule, now) = (&cache.rule.clone(), universe.generation());
        let mut separator = Separator { cache, limits: search };
        if let Some(objects) = separator.objects(&coordinates, &cells)? {
            match first_collision(rule, &objects, &BigInt::ZERO, search)? {
                Collision::Never => return ash::verdict(rule, &objects, now, timeline, limits),
                Collision::At(time) => *next_collision = now + time.magnitude(),
                Collision::Undecided => {}
            }
        }
        let Some(effort) = effort else { return Ok(None) };
        let Some(mut source) = Source::find(&mut separator, &coordinates, &cells, effort)? else {
            return Ok(None);
        };
        // The engine and its outputs touch nothing, so only the older objects can still collide.
        match first_collision(rule, &source.older, &BigInt::ZERO, search)? {
            Collision::Never if source.output.is_empty() => {
                source.older.push(source.engine);
                ash::verdict(rule, &source.older, now, timeline, limits)
            }
            Collision::Never => {
                growth::proven(rule, &source, now, timeline, (search, limits)).map(Some)
            }
            Collision::At(_) | Collision::Undecided => Ok(None),
        }
    }
}
