//! Taking a pattern apart into periodic bodies.
//!
//! Start from the pieces that do not touch. A piece that is not periodic alone may be part of
//! something larger, as the halves of a pentadecathlon are, so it is tried with more and more of
//! its surroundings. Then bodies of one velocity that touch in some later phase are merged, and
//! tried again as one.
//!
//! The grouping is guesswork and need not be right. What the proofs rely on is checked: each cell
//! is in exactly one group, a group with an orbit is periodic on its own, and no two such groups of
//! one velocity ever touch.

use std::sync::Arc;

use num_integer::Integer;

use super::body::Body;
use super::budget::Budget;
use super::cells::{self, Bounds, Cell, TOUCH};
use super::chart::Chart;
use super::orbit::{Bestiary, Orbit};
use super::sets::Sets;
use crate::{BigInt, Result};

/// The longest period looked for in a piece, and in a merger of pieces of known periods.
const LONGEST: usize = 128;
const LONGEST_MERGED: i64 = 4096;
/// How far around a piece to look for the rest of its object, and the most cells to take in.
const RADII: [i64; 4] = [4, 8, 16, 32];
const MOST_GATHERED: usize = 4096;

pub(super) struct Group {
    pub cells: Vec<Cell>,
    pub bounds: Bounds,
    /// `None` for a *loose* group, one not known to be periodic.
    pub orbit: Option<Arc<Orbit>>,
}

impl Group {
    fn new(cells: Vec<Cell>, orbit: Option<Arc<Orbit>>) -> Self {
        Self { bounds: Bounds::of(&cells), cells, orbit }
    }

    pub fn body(&self, chart: &Chart) -> Option<Body> {
        Some(Body::new(self.orbit.clone()?, chart.locate(self.cells[0])))
    }
}

pub(super) struct Surveyor<'a> {
    pub bestiary: &'a mut Bestiary,
    pub budget: &'a Budget,
}

impl Surveyor<'_> {
    /// The cells as bodies, if all of them are part of one.
    pub fn bodies(&mut self, chart: &Chart, cells: &[Cell]) -> Result<Option<Vec<Body>>> {
        let groups = self.groups(cells, 0)?;
        Ok(groups.and_then(|groups| groups.iter().map(|group| group.body(chart)).collect()))
    }

    /// The cells in groups, or `None` if many more than `most_loose` cells are loose.
    pub fn groups(&mut self, cells: &[Cell], most_loose: usize) -> Result<Option<Vec<Group>>> {
        let mut groups = Vec::new();
        // Some loose pieces will turn out to be parts of periodic objects.
        let mut allowance = most_loose + MOST_GATHERED + cells.len() / 8;
        for piece in cells::pieces(cells) {
            let orbit = self.bestiary.orbit(&piece, LONGEST, self.budget)?;
            if orbit.is_none() {
                let Some(left) = allowance.checked_sub(piece.len()) else { return Ok(None) };
                allowance = left;
            }
            groups.push(Group::new(piece, orbit));
        }
        if !self.complete_loose(&mut groups, most_loose)? {
            return Ok(None);
        }
        while let Some(sets) = self.touching(&groups)? {
            groups = sets
                .gather(groups)
                .into_iter()
                .map(|set| self.merge(set))
                .collect::<Result<_>>()?;
        }
        Ok(Some(groups))
    }

    /// Joins loose groups with their surroundings where that gives something periodic. Returns
    /// false once more than `most_loose` cells have had to stay loose.
    fn complete_loose(&mut self, groups: &mut Vec<Group>, most_loose: usize) -> Result<bool> {
        let mut given_up: Vec<Bounds> = Vec::new();
        let (mut index, mut loose) = (0, 0);
        while let Some(group) = groups.get(index) {
            if group.orbit.is_none() {
                let bounds = group.bounds;
                // A neighbour that failed has tried much the same groups already.
                let hopeless = given_up.iter().any(|failed| failed.is_within(RADII[1], bounds));
                if !hopeless && let Some((members, whole)) = self.complete(groups, index)? {
                    index -= members.iter().filter(|&&member| member < index).count();
                    for &member in members.iter().rev() {
                        groups.remove(member);
                    }
                    groups.push(whole);
                    continue;
                }
                given_up.push(bounds);
                loose += groups[index].cells.len();
                if loose > most_loose {
                    return Ok(false);
                }
            }
            index += 1;
        }
        Ok(true)
    }

    /// The groups around `seed`, in order, that are periodic together, and their union.
    fn complete(&mut self, groups: &[Group], seed: usize) -> Result<Option<(Vec<usize>, Group)>> {
        let mut tried = 1;
        for radius in RADII {
            self.budget.check()?;
            let Some(members) = surroundings(groups, seed, radius) else { break };
            if members.len() > tried {
                tried = members.len();
                let cells = union(members.iter().map(|&member| &groups[member]));
                if let Some(orbit) = self.bestiary.orbit(&cells, LONGEST, self.budget)? {
                    return Ok(Some((members, Group::new(cells, Some(orbit)))));
                }
            }
        }
        Ok(None)
    }

    /// The sets of periodic groups that share a velocity and touch at some time, if any do.
    fn touching(&self, groups: &[Group]) -> Result<Option<Sets>> {
        let periodic = groups.iter().enumerate().filter_map(|(index, group)| {
            let orbit = group.orbit.as_ref()?;
            Some((orbit.velocity, orbit.reach.moved(group.cells[0]), index))
        });
        let mut boxes: Vec<_> = periodic.collect();
        // Sorted down strips as wide as the largest box, the boxes that one can touch are in a short
        // stretch of its own strip and of the strips beside it.
        let strip = boxes.iter().map(|(_, reach, _)| reach.size()).max().unwrap_or(0) + TOUCH;
        let key = |&(velocity, reach, _): &(_, Bounds, _)| {
            (velocity, reach.low[0].div_euclid(strip), reach.low[1])
        };
        boxes.sort_unstable_by_key(key);
        let (chart, mut sets) = (Chart::default(), Sets::new(groups.len()));
        for (position, entry @ &(velocity, reach, index)) in boxes.iter().enumerate() {
            if position % 256 == 0 {
                self.budget.check()?;
            }
            let (_, column, top) = key(entry);
            let next_strip =
                boxes.partition_point(|b| key(b) < (velocity, column + 1, top - strip));
            for (start, column) in [(position + 1, column), (next_strip, column + 1)] {
                let end = (velocity, column, reach.high[1] + TOUCH);
                for &(_, other_reach, other) in boxes[start..].iter().take_while(|b| key(b) <= end)
                {
                    if reach.is_within(TOUCH, other_reach)
                        && let (Some(a), Some(b)) =
                            (groups[index].body(&chart), groups[other].body(&chart))
                        && a.ever_touches(&b, &BigInt::ZERO, self.budget)?
                    {
                        sets.join(index, other);
                    }
                }
            }
        }
        Ok((sets.count() < groups.len()).then_some(sets))
    }

    fn merge(&mut self, mut set: Vec<Group>) -> Result<Group> {
        if set.len() == 1 {
            return Ok(set.swap_remove(0));
        }
        let periods = set.iter().filter_map(|group| Some(group.orbit.as_ref()?.period()));
        let common = periods.fold(1, |common, period| period.lcm(&common).min(LONGEST_MERGED));
        let cells = union(&set);
        let orbit = self.bestiary.orbit(&cells, LONGEST.max(common as usize), self.budget)?;
        Ok(Group::new(cells, orbit))
    }
}

/// The groups within `radius` of `seed`, or of any loose group found so, unless they are too large.
fn surroundings(groups: &[Group], seed: usize, radius: i64) -> Option<Vec<usize>> {
    let (mut members, mut visited, mut size) = (vec![seed], 0, groups[seed].cells.len());
    while let Some(&member) = members.get(visited) {
        visited += 1;
        if groups[member].orbit.is_some() {
            continue;
        }
        for (index, group) in groups.iter().enumerate() {
            if group.bounds.is_within(radius, groups[member].bounds) && !members.contains(&index) {
                members.push(index);
                size += group.cells.len();
                if size > MOST_GATHERED {
                    return None;
                }
            }
        }
    }
    members.sort_unstable();
    Some(members)
}

pub(super) fn union<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Vec<Cell> {
    cells::sorted(groups.into_iter().flat_map(|group| group.cells.iter().copied()))
}
