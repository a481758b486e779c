//! Object separation: taking a pattern apart into periodic objects.
//!
//! Start from the pieces that do not touch. A piece that is not periodic alone may be part of
//! something larger, as the halves of a pentadecathlon are, so it is tried with more and more of
//! its surroundings. Then objects of one velocity that touch in some later phase are merged, and
//! tried again as one.
//!
//! The grouping is a heuristic and need not be right. What the proofs rely on is checked: each cell
//! is in exactly one group, a group that is not loose is periodic on its own, and no two such
//! groups of one velocity ever touch.

use std::sync::Arc;

use num_integer::Integer;

use super::cells::{self, Bounds, Cell, Coordinates, UnionFind};
use super::object::{ObjectCache, PeriodicObject, PlacedObject};
use crate::{BigInt, Limits, Result};

/// The longest period looked for in a piece, and in a merger of pieces of known periods.
const MAX_PERIOD: usize = 128;
const MAX_MERGED_PERIOD: i64 = 4096;
/// How many ranges around a piece to look for the rest of its object, and the most cells to take in.
const RADII: [i64; 4] = [4, 8, 16, 32];
const MAX_GATHERED: usize = 4096;

pub(super) struct Group {
    pub cells: Vec<Cell>,
    pub bounds: Bounds,
    /// `None` for a *loose* group, one not known to be periodic.
    pub periodic: Option<Arc<PeriodicObject>>,
}

impl Group {
    fn new(cells: Vec<Cell>, periodic: Option<Arc<PeriodicObject>>) -> Self {
        Self { bounds: Bounds::of(&cells), cells, periodic }
    }

    pub fn object(&self, coordinates: &Coordinates) -> Option<PlacedObject> {
        Some(PlacedObject::new(self.periodic.clone()?, coordinates.locate(self.cells[0])))
    }
}

pub(super) struct Separator<'a> {
    pub cache: &'a mut ObjectCache,
    pub limits: &'a Limits,
}

impl Separator<'_> {
    /// The cells as objects, if all of them are part of one.
    pub fn objects(
        &mut self,
        coordinates: &Coordinates,
        cells: &[Cell],
    ) -> Result<Option<Vec<PlacedObject>>> {
        let groups = self.groups(cells, 0)?;
        Ok(groups.and_then(|groups| groups.iter().map(|group| group.object(coordinates)).collect()))
    }

    /// The cells in groups, or `None` if many more than `max_loose` cells are loose.
    pub fn groups(&mut self, cells: &[Cell], max_loose: usize) -> Result<Option<Vec<Group>>> {
        let mut groups = Vec::new();
        // Some loose pieces will turn out to be parts of periodic objects.
        let mut allowance = max_loose + MAX_GATHERED + cells.len() / 8;
        for piece in cells::pieces(cells, cells::reach(&self.cache.rule)) {
            let periodic = self.cache.find(&piece, MAX_PERIOD, self.limits)?;
            if periodic.is_none() {
                let Some(left) = allowance.checked_sub(piece.len()) else { return Ok(None) };
                allowance = left;
            }
            groups.push(Group::new(piece, periodic));
        }
        if !self.complete_loose(&mut groups, max_loose)? {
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

    fn radii(&self) -> [i64; 4] {
        RADII.map(|radius| radius * i64::from(self.cache.rule.range()))
    }

    /// Joins loose groups with their surroundings where that gives something periodic. Returns
    /// false once more than `max_loose` cells have had to stay loose.
    fn complete_loose(&mut self, groups: &mut Vec<Group>, max_loose: usize) -> Result<bool> {
        let mut given_up: Vec<Bounds> = Vec::new();
        let (mut index, mut loose) = (0, 0);
        while let Some(group) = groups.get(index) {
            if group.periodic.is_none() {
                let bounds = group.bounds;
                // A neighbour that failed has tried much the same groups already.
                let is_tried =
                    given_up.iter().any(|failed| failed.is_within(self.radii()[1], bounds));
                if !is_tried && let Some((members, whole)) = self.complete(groups, index)? {
                    index -= members.iter().filter(|&&member| member < index).count();
                    for &member in members.iter().rev() {
                        groups.remove(member);
                    }
                    groups.push(whole);
                    continue;
                }
                given_up.push(bounds);
                loose += groups[index].cells.len();
                if loose > max_loose {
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
        for radius in self.radii() {
            let Some(members) = surroundings(groups, seed, radius, self.limits)? else { break };
            if members.len() > tried {
                tried = members.len();
                let cells = union(members.iter().map(|&member| &groups[member]));
                if let Some(periodic) = self.cache.find(&cells, MAX_PERIOD, self.limits)? {
                    return Ok(Some((members, Group::new(cells, Some(periodic)))));
                }
            }
        }
        Ok(None)
    }

    /// The sets of periodic groups that share a velocity and touch at some time, if any do.
    fn touching(&self, groups: &[Group]) -> Result<Option<UnionFind>> {
        let periodic = groups.iter().enumerate().filter_map(|(index, group)| {
            let periodic = group.periodic.as_ref()?;
            Some((periodic.velocity, periodic.envelope.moved(group.cells[0].place()), index))
        });
        let (mut boxes, reach) = (Vec::from_iter(periodic), cells::reach(&self.cache.rule));
        // Sorted down strips as wide as the largest box, the boxes that one can touch are in a
        // short stretch of its own strip and of the strips beside it.
        let strip = boxes.iter().map(|(_, envelope, _)| envelope.size()).max().unwrap_or(0) + reach;
        let key = |&(velocity, envelope, _): &(_, Bounds, _)| {
            (velocity, envelope.low[0].div_euclid(strip), envelope.low[1])
        };
        boxes.sort_unstable_by_key(key);
        let (coordinates, mut sets) = (Coordinates::default(), UnionFind::new(groups.len()));
        for (position, entry @ &(velocity, envelope, index)) in boxes.iter().enumerate() {
            if position % 256 == 0 {
                self.limits.spend(100 * (boxes.len() - position).min(256))?;
            }
            let (_, column, top) = key(entry);
            let next_strip =
                boxes.partition_point(|b| key(b) < (velocity, column + 1, top - strip));
            for (start, column) in [(position + 1, column), (next_strip, column + 1)] {
                let end = (velocity, column, envelope.high[1] + reach);
                for &(_, other_envelope, other) in
                    boxes[start..].iter().take_while(|b| key(b) <= end)
                {
                    if envelope.is_within(reach, other_envelope)
                        && let (Some(a), Some(b)) =
                            (groups[index].object(&coordinates), groups[other].object(&coordinates))
                        && a.ever_touches(&b, &BigInt::ZERO, self.limits)?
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
        let periods = set.iter().filter_map(|group| Some(group.periodic.as_ref()?.period()));
        let common = periods.fold(1, |common, period| period.lcm(&common).min(MAX_MERGED_PERIOD));
        let cells = union(&set);
        let periodic = self.cache.find(&cells, MAX_PERIOD.max(common as usize), self.limits)?;
        Ok(Group::new(cells, periodic))
    }
}

/// The groups within `radius` of `seed`, or of any loose group found so, unless they are too large.
fn surroundings(
    groups: &[Group],
    seed: usize,
    radius: i64,
    limits: &Limits,
) -> Result<Option<Vec<usize>>> {
    let (mut members, mut visited, mut size) = (vec![seed], 0, groups[seed].cells.len());
    while let Some(&member) = members.get(visited) {
        visited += 1;
        if groups[member].periodic.is_some() {
            continue;
        }
        limits.spend(2 * groups.len())?;
        for (index, group) in groups.iter().enumerate() {
            if group.bounds.is_within(radius, groups[member].bounds) && !members.contains(&index) {
                members.push(index);
                size += group.cells.len();
                if size > MAX_GATHERED {
                    return Ok(None);
                }
            }
        }
    }
    members.sort_unstable();
    Ok(Some(members))
}

pub(super) fn union<'a>(groups: impl IntoIterator<Item = &'a Group>) -> Vec<Cell> {
    cells::sorted(groups.into_iter().flat_map(|group| group.cells.iter().copied()))
}
