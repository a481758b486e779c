//! The proofs, tried in turn on a generation that the search has chosen.

use num_traits::ToPrimitive;

use super::ash::{self, Collision, first_collision};
use super::cells::{Cell, Coordinates};
use super::growth::{self, Effort, MAX_ENGINE_CELLS, Source};
use super::object::{MAX_LISTED_CELLS, MEMORY_PER_LISTED_CELL, ObjectCache, PlacedObject};
use super::separation::Separator;
use super::timeline::{Timeline, advance};
use super::verdict::{Analysis, CensusEntry};
use super::{census, cycle, trail};
use crate::{BigInt, BigUint, Error, Limits, Rect, Repeat, Reservation, Result, Universe, apgcode};

/// The work that may go into the census of a cycle. A pattern too large to be an engine gets no
/// more than a quarter of what finding its cycle took, or the least.
const CENSUS_WORK: u64 = 2_000_000_000;
const LEAST_CENSUS_WORK: u64 = CENSUS_WORK / 10;

/// Past this range, a cell has too many neighbours to take objects apart.
const MAX_RANGE: u32 = 16;

/// What an attempt at a proof takes for each live cell, besides the digits of its coordinates.
const BYTES_PER_CELL: usize = 320;
/// The counted work of listing a cell and finding its piece.
const COST_OF_A_LISTED_CELL: usize = 200;

/// Tells before a run whether objects can be told apart under the universe's rule and on its grid.
///
/// # Errors
/// If they cannot.
pub fn check_separable(universe: &Universe) -> Result<()> {
    let rule = universe.rule();
    let reasons = [
        (!universe.grid().is_plane(), "on a bounded grid"),
        (!apgcode::suits(rule), "under a rule of more than two states, other than Generations"),
        (rule.range() > MAX_RANGE, "under a rule whose range is more than 16"),
        (rule.background_blinks(), "against a background that blinks"),
    ];
    match reasons.into_iter().find(|(holds, _)| *holds) {
        Some((_, reason)) => {
            Err(Error::Unsupported(format!("objects cannot be told apart {reason}")))
        }
        None => Ok(()),
    }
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
    pub fn reserve_lists(&self, universe: &Universe, population: &BigUint) -> Result<Reservation> {
        check_separable(universe)?;
        let most = MAX_LISTED_CELLS / 4;
        let cells = population.to_usize().filter(|&cells| cells <= most).ok_or_else(|| {
            Error::too_large("the pattern", format!("{most} cells for a list of objects"))
        })?;
        if cells > self.cache.max_cells / 4 {
            // The error tells how much memory the work on so many takes.
            return self.limits.reserve(4 * cells * MEMORY_PER_LISTED_CELL);
        }
        let Rect { x, y, width, height, .. } = universe.pattern().tree.square();
        // Each coordinate is held up to four times over.
        let digits = (x.bits().max(width.bits()) + y.bits().max(height.bits())) as usize / 2;
        self.limits.reserve(cells.saturating_mul(BYTES_PER_CELL + digits))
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

    /// The cells, with the memory for separating them, if that can be done.
    fn list(
        &mut self,
        universe: &Universe,
        population: &BigUint,
        search: &Limits,
    ) -> Result<Option<(Coordinates, Vec<Cell>, Reservation)>> {
        self.cache.trim();
        let Ok(memory) = self.reserve_lists(universe, population) else { return Ok(None) };
        let cost = COST_OF_A_LISTED_CELL * universe.rule().range() as usize;
        search.spend(population.to_usize().unwrap_or_default() * cost)?;
        let (coordinates, cells) = Coordinates::compress(universe.pattern());
        Ok(Some((coordinates, cells, memory)))
    }

    /// The census, if the pattern has settled into small objects. It needs no timeline.
    pub fn census(
        &mut self,
        universe: &Universe,
        population: &BigUint,
        search: &Limits,
    ) -> Result<Option<Vec<CensusEntry>>> {
        let Some((coordinates, cells, _memory)) = self.list(universe, population, search)? else {
            return Ok(None);
        };
        let objects = self.ash(universe.generation(), &coordinates, &cells, search)?;
        objects.map(|objects| census::take(&self.cache.rule, &objects, &self.limits)).transpose()
    }

    /// The cells of generation `now` as small objects, if they are such and will never collide.
    fn ash(
        &mut self,
        now: &BigUint,
        coordinates: &Coordinates,
        cells: &[Cell],
        search: &Limits,
    ) -> Result<Option<Vec<PlacedObject>>> {
        let mut separator = Separator { cache: self.cache, limits: search };
        let Some(objects) = separator.objects(coordinates, cells)? else { return Ok(None) };
        let collision = first_collision(&self.cache.rule, &objects, &BigInt::ZERO, search)?;
        if let Collision::At(time) = &collision {
            self.next_collision = now + time.magnitude();
        }
        Ok((collision == Collision::Never).then_some(objects))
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
        let Some((coordinates, cells, _memory)) = self.list(universe, population, search)? else {
            return Ok(None);
        };
        let (rule, now) = (&self.cache.rule.clone(), universe.generation());
        if let Some(objects) = self.ash(now, &coordinates, &cells, search)? {
            return ash::verdict(rule, &objects, now, &self.timeline, &self.limits);
        }
        let Self { timeline, cache, limits, .. } = self;
        let mut separator = Separator { cache, limits: search };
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
                let verdict = growth::proven(rule, &source, now, timeline, (search, limits))?;
                let census = match trail::census(rule, &source, &limits.allowing(LEAST_CENSUS_WORK))
                {
                    Err(Error::TimedOut | Error::OutOfMemory { .. }) => None,
                    census => census?,
                };
                Ok(Some(Analysis { census, ..verdict }))
            }
            Collision::At(_) | Collision::Undecided => Ok(None),
        }
    }
}
