//! The proofs, tried in turn on a generation that the search has chosen.

use num_traits::ToPrimitive;

use super::ash::{self, Collision, first_collision};
use super::cells::Coordinates;
use super::cycle;
use super::growth::{self, Effort, MAX_ENGINE_CELLS, Source};
use super::object::ObjectCache;
use super::separation::Separator;
use super::timeline::{Timeline, advance};
use super::verdict::Analysis;
use crate::{BigInt, BigUint, Limits, Rect, Repeat, Reservation, Result, Universe};

/// The work that may go into the census of a cycle. A pattern too large to be an engine gets no
/// more than a quarter of what finding its cycle took, or the least.
const CENSUS_WORK: u64 = 2_000_000_000;
const LEAST_CENSUS_WORK: u64 = CENSUS_WORK / 10;

/// Past this range, a cell has too many neighbours to take objects apart.
const MAX_RANGE: u32 = 16;

/// What an attempt at a proof takes for each live cell, besides the digits of its coordinates.
const BYTES_PER_CELL: usize = 256;
/// The counted work of listing a cell and finding its piece.
const COST_OF_A_LISTED_CELL: usize = 200;

/// What keeps a universe from being taken apart into objects, if anything does.
pub(super) fn why_inseparable(universe: &Universe) -> Option<&'static str> {
    let rule = universe.rule();
    let reasons = [
        (!universe.grid().is_plane(), "on a bounded grid"),
        (rule.states() > 2, "under a rule of more than two states"),
        (rule.range() > MAX_RANGE, "under a rule whose range is more than 16"),
        (rule.background_blinks(), "against a background that blinks"),
    ];
    reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason))
}

pub(super) struct Prover<'a> {
    pub timeline: Timeline<'a>,
    pub cache: &'a mut ObjectCache,
    /// For working out the numbers once there is a proof, which may outlast the search. They count
    /// all the work of the analysis, and allow any amount.
    pub limits: Limits,
    /// Every object is known to keep its course up to this generation.
    pub next_collision: BigUint,
}

impl<'a> Prover<'a> {
    pub fn new(start: &'a Universe, cache: &'a mut ObjectCache) -> Self {
        // Taking a part makes the copies share one count even if the limit is the universe's own.
        let limits = start.limits().part(usize::MAX).allowing(u64::MAX);
        let memory = cache.prepare(start.rule().against_background(false), &limits);
        let timeline = Timeline::new(start, &limits, memory);
        Self { timeline, cache, limits, next_collision: BigUint::ZERO }
    }

    /// The verdict, if the pattern comes back after `period` generations, at once or the next time.
    pub fn check_claim(&mut self, period: &BigUint) -> Result<Option<Analysis>> {
        let mut runner = self.timeline.at(self.timeline.start(), &self.limits)?;
        for _ in 0..2 {
            let before = self.timeline.fork(&runner)?;
            advance(&mut runner, period.clone(), &self.limits)?;
            self.timeline.keep(&runner);
            if let Some(repeat) = runner.repeat_since(&before)? {
                return self.cycle(&mut runner, &repeat, Some(before)).map(Some);
            }
        }
        Ok(None)
    }

    /// The memory for separating a pattern into objects, if that can be done and its cells are few enough to list.
    pub fn reserve_lists(&self, universe: &Universe, population: &BigUint) -> Option<Reservation> {
        let applies = why_inseparable(universe).is_none();
        let cells = population.to_usize().filter(|&n| applies && n <= self.cache.max_cells / 4)?;
        let Rect { x, y, width, height, .. } = universe.pattern().tree.square();
        // Each coordinate is held up to four times over.
        let digits = (x.bits().max(width.bits()) + y.bits().max(height.bits())) as usize / 2;
        self.limits.reserve(cells.saturating_mul(BYTES_PER_CELL + digits)).ok()
    }

    /// The verdict on a `repeat` that `runner` has found, which is then left at any generation.
    /// Where the pattern can be taken apart, its objects give the same verdict with a census, so
    /// they go first.
    pub fn cycle(
        &mut self,
        runner: &mut Universe,
        repeat: &Repeat,
        base: Option<Universe>,
    ) -> Result<Analysis> {
        let base = base.map(Ok).unwrap_or_else(|| {
            self.timeline.bring(runner, &repeat.from, None, &self.limits)?;
            self.timeline.fork(runner)
        })?;
        let (population, max_cells) = (base.population(), self.cache.max_cells);
        let is_small = population <= MAX_ENGINE_CELLS.into();
        let effort = repeat.period.to_usize().filter(|_| is_small);
        let effort = effort.map(|generations| Effort { generations, max_cells: max_cells / 4 });
        let spent = if is_small { u64::MAX } else { self.limits.interrupt.spent() / 4 };
        let search = &self.limits.allowing(spent.clamp(LEAST_CENSUS_WORK, CENSUS_WORK));
        if let Ok(Some(verdict)) = self.attempt(&base, &population, effort, search) {
            return Ok(verdict);
        }
        cycle::verdict(&self.timeline, runner, repeat, base, &self.limits)
    }

    /// Looks for small periodic objects and, with some `effort` to spend, for a larger engine.
    /// The looking, but not the working out of a verdict, ends where `search` says.
    pub fn attempt(
        &mut self,
        universe: &Universe,
        population: &BigUint,
        effort: Option<Effort>,
        search: &Limits,
    ) -> Result<Option<Analysis>> {
        self.cache.trim();
        let Some(_memory) = self.reserve_lists(universe, population) else { return Ok(None) };
        search.spend(
            population.to_usize().unwrap_or_default()
                * COST_OF_A_LISTED_CELL
                * universe.rule().range() as usize,
        )?;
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
