//! One attempt to prove the fate of a pattern on the plane, from its cells in one generation.

use std::time::{Duration, Instant};

use num_traits::ToPrimitive;

use super::budget::Budget;
use super::chart::Chart;
use super::clash::{self, Clash};
use super::orbit::Bestiary;
use super::source::{Effort, LARGEST_ENGINE, Source};
use super::survey::Surveyor;
use super::timeline::Timeline;
use super::{Analysis, cycle, growth, settle};
use crate::{BigInt, BigUint, Result, Universe};

/// How long to try for the census of a cycle.
const CENSUS_TIME: Duration = Duration::from_secs(2);

pub(super) enum Outcome {
    Proven(Box<Analysis>),
    /// All is periodic until this generation, when something collides.
    QuietUntil(BigUint),
    Nothing,
}

pub(super) struct Prover<'a> {
    pub bestiary: &'a mut Bestiary,
    pub timeline: &'a Timeline,
    /// For looking for a proof.
    pub search: &'a Budget,
    /// For working out the numbers once there is one.
    pub budget: &'a Budget,
}

impl Prover<'_> {
    /// Whether a survey makes sense: bodies need the endless plane, a background that stays as it
    /// is, and few enough cells to list.
    pub fn applies(&self, universe: &Universe, population: &BigUint) -> bool {
        universe.grid().is_plane()
            && !universe.rule().background_blinks()
            && population.to_usize().is_some_and(|population| population <= self.bestiary.room / 4)
    }

    /// The verdict, if generation `from` comes back after `multiple` generations. Where the pattern
    /// can be taken apart, its bodies give the same verdict with a census, so they are tried first.
    pub fn cycle(self, from: &BigUint, multiple: &BigUint) -> Result<Option<Analysis>> {
        let universe = self.timeline.at(from, self.budget)?;
        let (population, room) = (universe.population(), self.bestiary.room);
        let effort = multiple.to_usize().filter(|_| population <= LARGEST_ENGINE.into());
        let effort = effort.map(|generations| Effort { generations, cell_steps: room / 4 });
        let search = &self.budget.until(Some(Instant::now() + CENSUS_TIME));
        let mut brief = Prover { search, ..self };
        if brief.applies(&universe, &population)
            && let Ok(Outcome::Proven(verdict)) = brief.attempt(&universe, effort)
        {
            return Ok(Some(*verdict));
        }
        drop(universe);
        cycle::prove(brief.timeline, from, multiple, brief.budget)
    }

    /// Looks for small periodic bodies and, with some `effort` to spend, for a larger engine.
    pub fn attempt(&mut self, universe: &Universe, effort: Option<Effort>) -> Result<Outcome> {
        let (chart, cells) = Chart::draw(universe.pattern());
        let (rule, now) = (self.bestiary.rule.clone(), universe.generation());
        let mut surveyor = Surveyor { bestiary: self.bestiary, budget: self.search };
        let mut outcome = Outcome::Nothing;
        if let Some(bodies) = surveyor.bodies(&chart, &cells)? {
            match clash::first(&rule, &bodies, &BigInt::ZERO, self.search)? {
                Clash::Never => {
                    return settle::verdict(&rule, &bodies, now, self.timeline, self.budget)
                        .map(proven);
                }
                Clash::At(time) => outcome = Outcome::QuietUntil(now + time.magnitude()),
                Clash::Undecided => {}
            }
        }
        let Some(effort) = effort else { return Ok(outcome) };
        let Some(mut source) = Source::find(&mut surveyor, &chart, &cells, effort)? else {
            return Ok(outcome);
        };
        // The engine and its litters touch nothing, so only the older bodies can still clash.
        Ok(match clash::first(&rule, &source.older, &BigInt::ZERO, self.search)? {
            Clash::Never if source.litter.is_empty() => {
                source.older.push(source.engine);
                proven(settle::verdict(&rule, &source.older, now, self.timeline, self.budget)?)
            }
            Clash::Never => {
                let budgets = (self.search, self.budget);
                proven(Some(growth::proven(&rule, &source, now, self.timeline, budgets)?))
            }
            Clash::At(_) | Clash::Undecided => outcome,
        })
    }
}

fn proven(verdict: Option<Analysis>) -> Outcome {
    verdict.map_or(Outcome::Nothing, |verdict| Outcome::Proven(Box::new(verdict)))
}
