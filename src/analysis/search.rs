//! Where to look for a proof. Nothing here can make a verdict wrong, only late.
//!
//! The pattern runs ahead in jumps that grow with its age, four to each doubling, so every power of
//! two is a stop. At a stop, a fingerprint seen before suggests a cycle, and a population seen
//! before suggests ash. When all is quiet until a distant collision, the next jump goes straight
//! there. A slow pattern also gives some of its time to the scan for odd periods.

use std::time::{Duration, Instant};

use ahash::AHashMap;
use num_traits::ToPrimitive;

use super::budget::Budget;
use super::cycle::Fingerprint;
use super::growth::{self, Sample};
use super::orbit::Bestiary;
use super::prove::{Outcome, Prover};
use super::scan::Scan;
use super::source::Effort;
use super::timeline::Timeline;
use super::{Analysis, Analyzer, Fate, Limit, Searched};
use crate::{BigUint, Error, Result, Universe};

const SHORTEST_JUMP: u32 = 128;
/// Few soups last this long, and few engines take longer to start.
const AGE_FOR_ENGINES: usize = 8192;
/// Growth that still looks linear after this many doublings of the pattern's size is reported.
const DOUBLINGS_TO_BELIEVE: u32 = 64;

/// Most soups are over before the scan starts.
const SCAN_DELAY: Duration = Duration::from_millis(20);
/// Each kind of attempt at a proof may take this long, and an eighth of the time spent running.
const PROOF_ALLOWANCE: Duration = Duration::from_millis(500);
/// How long to spend fitting a law to unproven growth, if the search was timed.
const FITTING_TIME: Duration = Duration::from_secs(1);

pub(super) struct Search<'a> {
    pub runner: Universe,
    pub timeline: Timeline,
    pub bestiary: &'a mut Bestiary,
    pub scan: Scan,
    /// The last generation to look at.
    pub last: Option<BigUint>,
    /// For the search, and for the numbers of a verdict once it is found.
    pub search: Budget,
    pub budget: Budget,
    pub log: Log,
}

/// What the search has seen and spent.
#[derive(Default)]
pub(super) struct Log {
    samples: Vec<Sample>,
    sightings: AHashMap<Fingerprint, BigUint>,
    /// The age counts from here: the start, or the last distant collision.
    birth: BigUint,
    quiet_until: BigUint,
    running: Duration,
    seeking_ash: Duration,
    seeking_engines: Duration,
    scanning: Duration,
}

impl Search<'_> {
    pub fn verdict(mut self) -> Result<Analysis> {
        let limit = match self.explore() {
            Ok(Some(verdict)) => return Ok(verdict),
            Ok(None) | Err(Error::TooLarge { .. }) => Limit::Generations,
            Err(Error::TimedOut) => Limit::Time,
            Err(Error::OutOfMemory { .. }) => Limit::Memory,
            Err(error) => return Err(error),
        };
        // A jump that was cut short may still have got somewhere.
        if self.log.samples.last().is_none_or(|(at, _)| at != self.runner.generation()) {
            self.log.samples.push((self.runner.generation().clone(), self.runner.population()));
            self.timeline.keep(&self.runner);
        }
        let unknown = Analysis::new(Fate::Unknown, self.runner.population());
        Ok(self
            .unproven(limit)?
            .unwrap_or_else(|| Analysis { searched: Some(self.searched(limit)), ..unknown }))
    }

    fn explore(&mut self) -> Result<Option<Analysis>> {
        self.log.birth.clone_from(self.runner.generation());
        let size = self.runner.pattern().bounds().map(|bounds| bounds.width + bounds.height);
        let age_to_believe = size.unwrap_or_default() << DOUBLINGS_TO_BELIEVE;
        let mut horizon = self.last.is_none().then(|| &self.log.birth + age_to_believe);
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
            while self.scan.thrift() * self.log.scanning + SCAN_DELAY < self.log.running {
                if let Some(verdict) = self.look_for_odd_period()? {
                    return Ok(Some(verdict));
                }
            }
            self.jump()?;
        }
    }

    fn jump(&mut self) -> Result<()> {
        let (now, log) = (self.runner.generation(), &mut self.log);
        let age = now - &log.birth;
        let usual = BigUint::from(1_u8) << age.bits().saturating_sub(3);
        let mut target = now + usual.max(SHORTEST_JUMP.into());
        // Only far collisions, or a pattern that is all collisions would never get old.
        if log.quiet_until > &target + (now - self.timeline.start()) * 4_u8 + AGE_FOR_ENGINES {
            target.clone_from(&log.quiet_until);
        }
        let target = self.last.iter().fold(target, |target, last| target.min(last.clone()));
        let (started, generations) = (Instant::now(), &target - now);
        let is_leap = generations > age + SHORTEST_JUMP;
        self.search.advance(&mut self.runner, generations)?;
        if is_leap {
            log.birth = target;
        }
        log.running += started.elapsed();
        Ok(())
    }

    fn inspect(&mut self, is_last: bool) -> Result<Option<Analysis>> {
        let started = Instant::now();
        let (now, population) = (self.runner.generation().clone(), self.runner.measure().0);
        self.timeline.keep(&self.runner);
        let log = &mut self.log;
        let seen = log.sightings.insert(Fingerprint::of(&self.runner), now.clone());
        let is_level = log.samples.last().is_some_and(|(_, last)| *last == population)
            || log.samples.iter().filter(|(_, earlier)| *earlier == population).count() >= 2;
        log.samples.push((now.clone(), population.clone()));
        log.running += started.elapsed();

        if let Some(seen) = seen {
            return self.prove_cycle(&seen, &now);
        }
        let age = &now - &log.birth;
        let is_milestone = age.count_ones() == 1 && age >= AGE_FOR_ENGINES.into();
        let is_affordable = |spent| spent <= log.running / 8 + PROOF_ALLOWANCE;
        if is_last || (is_milestone && is_affordable(log.seeking_engines)) {
            return self.attempt(&population, Some(&age));
        }
        if (is_level || is_milestone) && now > log.quiet_until && is_affordable(log.seeking_ash) {
            return self.attempt(&population, None);
        }
        Ok(None)
    }

    /// Tries for a proof, and with an `age` looks for engines too, the harder the older it is.
    fn attempt(&mut self, population: &BigUint, age: Option<&BigUint>) -> Result<Option<Analysis>> {
        let effort = age.map(|age| {
            let age = age.to_usize().map_or(1 << 18, |age| age.clamp(AGE_FOR_ENGINES, 1 << 18));
            Effort { generations: age / 8, cell_steps: (64 * age).min(self.bestiary.room) }
        });
        let Self { bestiary, timeline, search, budget, .. } = self;
        let (mut prover, started) = (Prover { bestiary, timeline, search, budget }, Instant::now());
        if prover.applies(&self.runner, population) {
            match prover.attempt(&self.runner, effort)? {
                Outcome::Proven(verdict) => return Ok(Some(*verdict)),
                Outcome::QuietUntil(generation) => self.log.quiet_until = generation,
                Outcome::Nothing => {}
            }
        }
        let Log { seeking_ash, seeking_engines, .. } = &mut self.log;
        *if age.is_some() { seeking_engines } else { seeking_ash } += started.elapsed();
        Ok(None)
    }

    fn look_for_odd_period(&mut self) -> Result<Option<Analysis>> {
        let (started, reached) = (Instant::now(), self.runner.generation());
        let seen = self.scan.look(&mut self.timeline, reached, self.last.as_ref(), &self.search)?;
        self.log.scanning += started.elapsed();
        seen.map_or(Ok(None), |(earlier, later)| self.prove_cycle(&earlier, &later))
    }

    /// Scans on after the last generation is reached. That could take for ever, so time is limited.
    fn finish_scan(&mut self) -> Result<Option<Analysis>> {
        let now = self.runner.generation();
        // A cycle that fits in the run so far would bring its next collision within as long again.
        if self.log.quiet_until > now + (now - self.timeline.start()) {
            return Ok(None);
        }
        let is_growing = growth::trend(&self.log.samples).is_some_and(|trend| trend.exponent > 0.9);
        let allowance = if is_growing { SCAN_DELAY } else { Analyzer::DEFAULT_PATIENCE };
        while !self.scan.is_exhausted && self.log.scanning < self.log.running + allowance {
            if let Some(verdict) = self.look_for_odd_period()? {
                return Ok(Some(verdict));
            }
        }
        Ok(None)
    }

    fn prove_cycle(&mut self, earlier: &BigUint, later: &BigUint) -> Result<Option<Analysis>> {
        // The proof needs the room that the runner's remembered results take.
        self.runner = self.runner.fork();
        let Self { bestiary, timeline, search, budget, .. } = self;
        Prover { bestiary, timeline, search, budget }.cycle(earlier, &(later - earlier))
    }

    fn unproven(&self, limit: Limit) -> Result<Option<Analysis>> {
        let time = if self.search.deadline().is_some() {
            FITTING_TIME
        } else {
            Analyzer::DEFAULT_PATIENCE
        };
        let budget = self.budget.until(Some(Instant::now() + time));
        match growth::observed(&self.log.samples, &self.timeline, &budget) {
            Err(Error::Cancelled) => Err(Error::Cancelled),
            fitted => {
                let searched = Some(self.searched(limit));
                Ok(fitted.ok().flatten().map(|verdict| Analysis { searched, ..verdict }))
            }
        }
    }

    fn searched(&self, limit: Limit) -> Searched {
        let generation = self.runner.generation().clone();
        Searched { generation, limit, trend: growth::trend(&self.log.samples) }
    }
}

/// The verdict, if the pattern comes back after `period` generations, at once or the second time.
pub(super) fn check_claim(
    timeline: &mut Timeline,
    period: &BigUint,
    bestiary: &mut Bestiary,
    budget: &Budget,
) -> Result<Option<Analysis>> {
    let mut runner = timeline.at(timeline.start(), budget)?;
    for _ in 0..2 {
        let (before, from) = (Fingerprint::of(&runner), runner.generation().clone());
        budget.advance(&mut runner, period.clone())?;
        timeline.keep(&runner);
        if before == Fingerprint::of(&runner) {
            return Prover { bestiary, timeline, search: budget, budget }.cycle(&from, period);
        }
    }
    Ok(None)
}
