//! Splitting a periodic body into the objects that Life people would count.
//!
//! The objects are the most parts of which each evolves alone just as it does in the whole. So a
//! bi-block and a traffic light come apart, while a pulsar, whose quarters need each other, does
//! not.
//!
//! A live cell belongs with the cells of its neighbourhood one generation before; following that
//! through a period gives *islands*. Islands meet only in neighbourhoods whose centre stays dead,
//! so a part stands alone unless its own share of such a neighbourhood would give a birth. It must
//! then take in another island there. Mostly there is one to take; otherwise each is tried.

use super::budget::Budget;
use super::cells::{self, Cell};
use super::orbit::Orbit;
use super::sets::Sets;
use crate::{Result, Rule};

/// After this many alternatives the first choice is taken, which may leave the parts too coarse.
const MOST_ALTERNATIVES: usize = 256;

/// The islands around one dead cell in one generation, each with its bits of the neighbourhood.
type Meeting = Vec<(usize, u16)>;

/// The independent parts, each over its own least period.
pub(super) fn parts(rule: &Rule, orbit: &Orbit, budget: &Budget) -> Result<Vec<Orbit>> {
    let (count, islands) = islands(orbit, budget)?;
    let meetings = if count > 1 { meetings(orbit, &islands, budget)? } else { Vec::new() };
    let mut search = Search { rule, meetings, alternatives: MOST_ALTERNATIVES, budget };
    let sets = search.finest(Sets::new(count))?;
    let part_of = sets.labels();
    let mut parts = vec![vec![Vec::new(); orbit.phases.len()]; sets.count()];
    for (time, (phase, islands)) in orbit.phases.iter().zip(&islands).enumerate() {
        for (&cell, &island) in phase.iter().zip(islands) {
            parts[part_of[island]][time].push(cell);
        }
    }
    let shortened = |mut phases: Vec<Vec<Cell>>| {
        let mut returns = (1..phases.len())
            .filter_map(|time| Some((time, cells::translation(&phases[0], &phases[time])?)));
        let (period, shift) = returns.next().unwrap_or((phases.len(), orbit.shift));
        phases.truncate(period);
        Orbit::new(phases, shift)
    };
    Ok(parts.into_iter().map(shortened).collect())
}

/// The number of islands, and the island of each cell of each phase.
fn islands(orbit: &Orbit, budget: &Budget) -> Result<(usize, Vec<Vec<usize>>)> {
    let mut starts = vec![0];
    for phase in &orbit.phases {
        starts.push(starts[starts.len() - 1] + phase.len());
    }
    let mut sets = Sets::new(starts[orbit.phases.len()]);
    for (time, parents) in orbit.phases.iter().enumerate() {
        budget.check()?;
        let next = (time + 1) % orbit.phases.len();
        let shift = if next == 0 { orbit.shift } else { (0, 0) };
        for (child, cell) in cells::moved(&orbit.phases[next], shift).enumerate() {
            for parent in cells::near(parents, cell, 1) {
                sets.join(starts[time] + parent, starts[next] + child);
            }
        }
    }
    let labels = sets.labels();
    Ok((sets.count(), starts.windows(2).map(|ends| labels[ends[0]..ends[1]].to_vec()).collect()))
}

fn meetings(orbit: &Orbit, islands: &[Vec<usize>], budget: &Budget) -> Result<Vec<Meeting>> {
    let mut meetings = Vec::new();
    for (phase, islands) in orbit.phases.iter().zip(islands) {
        budget.check()?;
        let mut centres =
            cells::sorted(cells::neighbourhood().flat_map(|offset| cells::moved(phase, offset)));
        centres.dedup();
        for (x, y) in centres {
            let share = |index: usize| {
                (islands[index], cells::neighbourhood_bit((phase[index].0 - x, phase[index].1 - y)))
            };
            let meeting: Meeting = cells::near(phase, (x, y), 1).map(share).collect();
            if meeting.iter().any(|&(island, _)| island != meeting[0].0) {
                meetings.push(meeting);
            }
        }
    }
    meetings.sort_unstable();
    meetings.dedup();
    Ok(meetings)
}

struct Search<'a> {
    rule: &'a Rule,
    meetings: Vec<Meeting>,
    alternatives: usize,
    budget: &'a Budget,
}

impl Search<'_> {
    /// The most parts that stand alone and keep together what `sets` has joined.
    fn finest(&mut self, mut sets: Sets) -> Result<Sets> {
        let mut best: Option<Sets> = None;
        while let Some((needy, helpers)) = self.join_forced(&mut sets)? {
            for &helper in &helpers[1..] {
                let Some(left) = self.alternatives.checked_sub(1) else { break };
                self.alternatives = left;
                let mut other = sets.clone();
                other.join(needy, helper);
                best = best.into_iter().chain([self.finest(other)?]).max_by_key(Sets::count);
            }
            sets.join(needy, helpers[0]);
        }
        Ok(best.filter(|best| best.count() > sets.count()).unwrap_or(sets))
    }

    /// Joins every part that needs help to its only possible helper. Returns a part that still
    /// needs help, with the parts that it can choose from.
    fn join_forced(&self, sets: &mut Sets) -> Result<Option<(usize, Vec<usize>)>> {
        loop {
            self.budget.check()?;
            let (mut choice, mut joined) = (None, false);
            for meeting in &self.meetings {
                let shares: Meeting =
                    meeting.iter().map(|&(island, bit)| (sets.find(island), bit)).collect();
                let own = |part| shares.iter().filter(|s| s.0 == part).map(|s| s.1).sum::<u16>();
                let mut present: Vec<usize> = shares.iter().map(|&(part, _)| part).collect();
                present.sort_unstable();
                present.dedup();
                let Some(at) = present.iter().position(|&part| self.rule.next(own(part))) else {
                    continue;
                };
                let needy = present.remove(at);
                if let [only] = present[..] {
                    sets.join(needy, only);
                    joined = true;
                } else {
                    choice = Some((needy, present));
                }
            }
            if !joined {
                return Ok(choice);
            }
        }
    }
}
