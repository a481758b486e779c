//! A soup search: the census of many patterns, and nothing else about them.
//!
//! Most of a verdict's work is keeping copies and finding the lifespan among them. A census needs only
//! one generation at which the pattern is proved to have settled. So a young soup is just stepped, and
//! taken apart whenever its population looks steady. The few that last get the whole search.

use std::fmt::Display;

use num_traits::ToPrimitive;

use super::Analyzer;
use super::growth::{self, PopulationAt};
use super::prover::{Prover, check_separable};
use super::search::{AGE_FOR_ENGINES, Patience};
use super::total::Total;
use super::verdict::{Analysis, CensusEntry, Limit, Searched};
use crate::{Error, Limits, Result, RuleSpec, Running, Universe, batch};

/// The generations between two looks at the population. Nearly all ash has a period that divides twice this.
const STRIDE: usize = 60;

/// The total may take one part in this many of the memory.
const TOTAL_SHARE: usize = 16;

/// A census, or the reason that there is none.
type Outcome = Result<Vec<CensusEntry>, String>;

impl Analyzer {
    /// Adds the census of each of `patterns` to `total`, which is far quicker than their analyses.
    ///
    /// The threads, the limits and `load` are those of [`Self::analyze_each`]. A pattern that has no
    /// census, or that `load` fails on, is [unresolved](Total::unresolved). `watch` is told of each of
    /// those, with the error or with the limit that ended its search.
    ///
    /// ```
    /// use lifejump::analysis::{Analyzer, Total};
    /// use lifejump::{Error, Limits, Pattern, Settings, Universe};
    ///
    /// let search = |seeds: std::ops::Range<u64>| {
    ///     let load = |seed: &String, limits: &Limits| {
    ///         let settings = Settings::new().threads(1).limits(limits.clone());
    ///         Ok::<_, Error>(Universe::new(Pattern::hashsoup("C1", seed)?).with_settings(settings))
    ///     };
    ///     let (mut total, seeds) = (Total::default(), seeds.map(|seed| format!("k_abc{seed}")));
    ///     Analyzer::new().add_each(&mut total, seeds, 0, &Limits::default(), load, |_| ())?;
    ///     Ok::<_, Error>(total)
    /// };
    /// let mut shards = search(50..101)?;
    /// shards.merge(search(1..50)?)?;
    /// assert_eq!(shards.census()[0].0.count, 799);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// If the limits stop the search. `total` then has the patterns before that one,
    /// and is marked as not complete. It may take a sixteenth of the memory.
    pub fn add_each<P: ToString + Send, E: From<Error> + Display + Send>(
        &self,
        total: &mut Total,
        patterns: impl IntoIterator<Item = P, IntoIter: Send>,
        threads: usize,
        limits: &Limits,
        load: impl Fn(&P, &Limits) -> Result<Universe, E> + Sync,
        mut watch: impl FnMut(Result<Option<Limit>, &E>),
    ) -> Result<(), E> {
        let room = limits.reserve(total.bytes() + limits.memory_available() / TOTAL_SHARE)?;
        let new_worker = |part| {
            self.worker(part, &load, |analyzer, universe, patience| {
                let rule = RuleSpec::new(universe.rule().clone(), universe.grid().clone());
                Ok((rule, analyzer.census(universe, patience)?))
            })
        };
        let bytes = |_: &P, result: &Result<(_, (Outcome, _)), E>| match result {
            Ok((_, (Ok(census), _))) => census.iter().map(CensusEntry::bytes).sum(),
            _ => 0,
        };
        let mut last_rule = None;
        let add = |pattern: P, result, _| {
            match result {
                Ok((rule, (outcome, limit))) => {
                    if last_rule.as_ref() != Some(&rule) {
                        total.rules.insert(RuleSpec::to_string(last_rule.insert(rule)));
                    }
                    if Outcome::is_err(&outcome) {
                        // It may be the whole search that was stopped.
                        limits.check()?;
                        watch(Ok(limit));
                    }
                    total.record(&pattern.to_string(), outcome);
                }
                Err(error) => {
                    limits.check()?;
                    watch(Err(&error));
                    total.record(&pattern.to_string(), Err(format!("{error:#}")));
                }
            }
            if total.bytes() > room.bytes() {
                let needed = (total.bytes() * 2 * TOTAL_SHARE) as u64;
                return Err(Error::OutOfMemory { needed }.into());
            }
            Ok(())
        };
        batch::run(patterns, threads, limits, new_worker, bytes, add)
            .inspect_err(|_| total.is_cut_short = true)
    }

    /// The outcome for one pattern of many, and the limit that ended a search without a proof.
    fn census(
        &mut self,
        universe: &Universe,
        patience: Patience,
    ) -> Result<(Outcome, Option<Limit>)> {
        if let Err(reason) = check_separable(universe) {
            return Ok((Err(reason.to_string()), None));
        }
        let mut samples = Vec::new();
        let verdict = match self.young_ash(universe, patience, &mut samples) {
            Ok(Some(census)) => return Ok((Ok(census), None)),
            Ok(None) | Err(Error::OutOfMemory { .. }) => {
                self.verdict(universe, Patience::ForProof(patience.work()))?
            }
            Err(Error::TimedOut) => {
                let trend = growth::trend(&samples);
                let (generation, population) = samples.pop().unwrap_or_default();
                Analysis::unknown(population, Searched { generation, limit: Limit::Time, trend })
            }
            Err(error) => return Err(error),
        };
        let limit = verdict.searched.as_ref().map(|searched| searched.limit);
        Ok((verdict.census.clone().ok_or_else(|| verdict.why_no_census()), limit))
    }

    /// The census, if the pattern settles while it is young.
    fn young_ash(
        &mut self,
        start: &Universe,
        patience: Patience,
        samples: &mut Vec<PopulationAt>,
    ) -> Result<Option<Vec<CensusEntry>>> {
        let first = start.generation();
        let ahead = self.options.last(first).and_then(|last| (last - first).to_usize());
        let mut prover = Prover::new(start, &mut self.cache);
        let search = prover.limits.allowing(patience.work());
        let mut runner = prover.timeline.runner()?;
        runner.set_interrupt(&search.interrupt);
        let mut running = Running::new(runner, first.clone());
        samples.push((first.clone(), start.population()));

        for age in (STRIDE..=ahead.unwrap_or(usize::MAX).min(AGE_FOR_ENGINES)).step_by(STRIDE) {
            let now = first + age;
            running.advance_to(now.clone())?;
            let population = running.sample()?.population;
            samples.push((now.clone(), population.clone()));
            if looks_steady(samples)
                && now > prover.next_collision
                && let Some(census) = prover.census(running.universe()?, &population, &search)?
            {
                return Ok(Some(census));
            }
        }
        Ok(None)
    }
}

/// Taking chaos apart is slow, so one population that comes again by chance is not enough.
fn looks_steady(samples: &[PopulationAt]) -> bool {
    let [.., (_, a), (_, b), (_, c), (_, d)] = samples else { return false };
    (a == c && b == d) || (b == c && c == d) || samples.iter().filter(|it| it.1 == *d).count() > 4
}
