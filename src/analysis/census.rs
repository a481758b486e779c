//! Counting objects by apgcode, the name that the Life community's catalogues use.
//!
//! What counts as one object is each of the most parts that evolve alone just as they do in the
//! whole. So a bi-block and a traffic light come apart, while a pulsar, whose quarters need each
//! other, does not.
//!
//! A live cell belongs with the cells of its neighbourhood one generation before, and a dying one with
//! itself. Following that through a period gives *islands*. Islands meet only where the centre will not live,
//! so a part stands alone unless its own share of such a neighbourhood would give a birth. It must
//! then take in another island there. Mostly there is one to take; otherwise each is tried.

use std::cmp::Reverse;

use super::cells::{self, Cell, Offset, UnionFind};
use super::object::{Part, PeriodicObject, PlacedObject, cost_of_a_phase};
use super::verdict::CensusEntry;
use crate::apgcode;
use crate::rule::CENTRE;
use crate::{Limits, Reservation, Result, Rule};

/// An object wider than this gets only its kind and period, as `ov_p120`.
const MAX_SPELLED_SIZE: i64 = 1024;

pub(super) fn take(
    rule: &Rule,
    objects: &[PlacedObject],
    limits: &Limits,
) -> Result<Vec<CensusEntry>> {
    let mut codes = Vec::with_capacity(objects.len());
    for object in objects {
        codes.extend(parts(rule, &object.periodic, limits)?.iter().map(|it| &*it.apgcode));
    }
    Ok(count(codes))
}

/// Commonest first, and then in the order of the codes.
pub(super) fn count(mut codes: Vec<&str>) -> Vec<CensusEntry> {
    codes.sort_unstable();
    let entry = |same: &[&str]| CensusEntry {
        apgcode: same[0].into(),
        name: name_of(same[0]),
        count: same.len() as u64,
    };
    let mut census = Vec::from_iter(codes.chunk_by(|a, b| a == b).map(entry));
    census.sort_by_key(|entry| Reverse(entry.count));
    census
}

/// The independent parts with their codes, which are worked out once for each object.
pub(super) fn parts<'a>(
    rule: &Rule,
    whole: &'a PeriodicObject,
    limits: &Limits,
) -> Result<&'a [Part]> {
    if let Some(known) = whole.parts.get() {
        return Ok(known);
    }
    let named = |part: PeriodicObject| {
        Ok(Part { apgcode: code(rule, &part, limits)?, periodic: part.into() })
    };
    let parts = split(rule, whole, limits)?.into_iter().map(named).collect::<Result<_>>()?;
    Ok(whole.parts.get_or_init(|| parts))
}

pub(super) fn name_of(code: &str) -> Option<&'static str> {
    NAMES.iter().find(|(known, _)| *known == code).map(|&(_, name)| name)
}

pub(super) fn code(rule: &Rule, periodic: &PeriodicObject, limits: &Limits) -> Result<String> {
    let prefix = apgcode::prefix(&periodic.phases, !periodic.velocity.is_zero());
    if periodic.envelope.size() > MAX_SPELLED_SIZE {
        return Ok(format!("ov_{prefix}"));
    }
    let cost = |phase| 8 * cost_of_a_phase(phase);
    let phases = periodic.phases.iter().take_while(|it| limits.spend(cost(it)).is_ok());
    let spelling = apgcode::best_spelling(phases, rule);
    limits.check()?;
    Ok(format!("x{prefix}_{spelling}"))
}

/// After this many alternatives the first choice is taken, which may leave the parts too coarse.
const MAX_ALTERNATIVES: usize = 256;

/// About what splitting takes for each cell of each phase.
const BYTES_PER_CELL: usize = 80;

/// The islands around one dead cell in one generation, each with its share of the neighbourhood.
type SharedNeighbourhood = Vec<(usize, i64)>;

/// A rule as a sum: each live cell of a neighbourhood has a *share*, and their total decides.
#[derive(Clone, Copy)]
struct Shares<'a> {
    rule: &'a Rule,
    /// At range 1, the bits that matter.
    used: u16,
}

impl Shares<'_> {
    /// Under Larger than Life, what the middle cell has on top of its weight. It is far above any count.
    const OWN: i64 = 1 << 48;

    /// The share of a middle cell that is dying, which nothing can be born in.
    const DYING: i64 = 1 << 56;

    /// The cells of `phase` that matter to `centre`, each with its share.
    fn around(self, phase: &[Cell], (x, y): Offset) -> impl Iterator<Item = (usize, i64)> {
        let share = move |cell: Cell| {
            let offset @ (dx, dy) = (cell.x - x, cell.y - y);
            let is_middle = i64::from(offset == (0, 0));
            match self.rule.ranged() {
                _ if cell.state > 1 => is_middle * Self::DYING,
                Some(rule) => rule.weight(dx as i32, dy as i32) + is_middle * Self::OWN,
                None => (cells::neighbourhood_bit(offset) & self.used).into(),
            }
        };
        let near = cells::near(phase, (x, y), self.rule.range().into());
        let shares = near.map(move |index| (index, share(phase[index])));
        shares.filter(|&(_, share)| share != 0)
    }

    fn give_life(self, total: i64) -> bool {
        let is_alive = total > Self::OWN / 2;
        match self.rule.ranged() {
            _ if total > Self::DYING / 2 => false,
            Some(rule) => rule.next(is_alive.into(), total - i64::from(is_alive) * Self::OWN) == 1,
            None => self.rule.next(total as u16),
        }
    }

    /// The counted work of looking around every cell of `phase`.
    fn cost(self, phase: &[Cell]) -> usize {
        cost_of_a_phase(phase) * self.rule.range().pow(2) as usize
    }
}

/// The independent parts, each over its own least period.
pub(super) fn split(
    rule: &Rule,
    periodic: &PeriodicObject,
    limits: &Limits,
) -> Result<Vec<PeriodicObject>> {
    let cells: usize = periodic.phases.iter().map(Vec::len).sum();
    let mut memory = limits.reserve(cells * BYTES_PER_CELL)?;
    let rule = rule.without_dying();
    let shares = Shares { rule, used: rule.used_cells() | CENTRE };
    let (count, islands) = islands(periodic, shares, limits)?;
    let shared = if count > 1 {
        shared_neighbourhoods(periodic, shares, &islands, &mut memory, limits)?
    } else {
        Vec::new()
    };
    let mut splitter = Splitter { shares, shared, alternatives: MAX_ALTERNATIVES, limits };
    let sets = splitter.finest(UnionFind::new(count))?;
    let part_of = sets.labels();
    let mut parts = vec![vec![Vec::new(); periodic.phases.len()]; sets.count()];
    for (time, (phase, islands)) in periodic.phases.iter().zip(&islands).enumerate() {
        for (&cell, &island) in phase.iter().zip(islands) {
            parts[part_of[island]][time].push(cell);
        }
    }
    let shortened = |mut phases: Vec<Vec<Cell>>| {
        let mut returns = (1..phases.len())
            .filter_map(|time| Some((time, cells::translation(&phases[0], &phases[time])?)));
        let (period, shift) = returns.next().unwrap_or((phases.len(), periodic.shift));
        phases.truncate(period);
        PeriodicObject::new(phases, shift, periodic.reach)
    };
    Ok(parts.into_iter().map(shortened).collect())
}

/// The number of islands, and the island of each cell of each phase.
fn islands(
    periodic: &PeriodicObject,
    shares: Shares,
    limits: &Limits,
) -> Result<(usize, Vec<Vec<usize>>)> {
    let mut starts = vec![0];
    for phase in &periodic.phases {
        starts.push(starts[starts.len() - 1] + phase.len());
    }
    let mut sets = UnionFind::new(starts[periodic.phases.len()]);
    for (time, parents) in periodic.phases.iter().enumerate() {
        limits.spend(4 * shares.cost(parents))?;
        let next = (time + 1) % periodic.phases.len();
        let shift = if next == 0 { periodic.shift } else { (0, 0) };
        for (child, cell) in cells::moved(&periodic.phases[next], shift).enumerate() {
            let is_parent = |&it: &usize| cell.state == 1 || parents[it].place() == cell.place();
            for parent in shares.around(parents, cell.place()).map(|it| it.0).filter(is_parent) {
                sets.join(starts[time] + parent, starts[next] + child);
            }
        }
    }
    let labels = sets.labels();
    Ok((sets.count(), starts.windows(2).map(|ends| labels[ends[0]..ends[1]].to_vec()).collect()))
}

fn shared_neighbourhoods(
    periodic: &PeriodicObject,
    shares: Shares,
    islands: &[Vec<usize>],
    memory: &mut Reservation,
    limits: &Limits,
) -> Result<Vec<SharedNeighbourhood>> {
    let mut shared = Vec::new();
    for (phase, islands) in periodic.phases.iter().zip(islands) {
        limits.spend(16 * shares.cost(phase))?;
        let (mut centres, range) = (phase.clone(), i64::from(shares.rule.range()));
        for (dx, dy) in [(1, 0), (0, 1)] {
            let _copies = limits.reserve(size_of_val(&centres[..]) * 2 * range as usize)?;
            centres = cells::sorted(
                (-range..=range).flat_map(|by| cells::moved(&centres, (by * dx, by * dy))),
            );
            centres.dedup_by_key(|cell| cell.place());
        }
        for centre in centres {
            let share = |(index, share): (usize, i64)| (islands[index], share);
            let around: SharedNeighbourhood =
                shares.around(phase, centre.place()).map(share).collect();
            if around.iter().any(|&(island, _)| island != around[0].0) {
                memory.resize(memory.bytes() + 2 * size_of_val(&around[..]) + 64)?;
                shared.push(around);
            }
        }
    }
    shared.sort_unstable();
    shared.dedup();
    Ok(shared)
}

struct Splitter<'a> {
    shares: Shares<'a>,
    shared: Vec<SharedNeighbourhood>,
    alternatives: usize,
    limits: &'a Limits,
}

impl Splitter<'_> {
    /// The most parts that stand alone and keep together what `sets` has joined.
    fn finest(&mut self, mut sets: UnionFind) -> Result<UnionFind> {
        let mut best: Option<UnionFind> = None;
        while let Some((unstable, stabilisers)) = self.join_forced(&mut sets)? {
            for &stabiliser in &stabilisers[1..] {
                let Some(left) = self.alternatives.checked_sub(1) else { break };
                self.alternatives = left;
                let mut other = sets.clone();
                other.join(unstable, stabiliser);
                best = best.into_iter().chain([self.finest(other)?]).max_by_key(UnionFind::count);
            }
            sets.join(unstable, stabilisers[0]);
        }
        Ok(best.filter(|best| best.count() > sets.count()).unwrap_or(sets))
    }

    /// Joins every unstable part to its only possible stabiliser. Returns a part that is still
    /// unstable, with the parts that it can choose from.
    fn join_forced(&self, sets: &mut UnionFind) -> Result<Option<(usize, Vec<usize>)>> {
        loop {
            self.limits.spend(50 * self.shared.len() * self.shares.rule.range().pow(2) as usize)?;
            let (mut choice, mut joined) = (None, false);
            for around in &self.shared {
                let shares: SharedNeighbourhood =
                    around.iter().map(|&(island, share)| (sets.find(island), share)).collect();
                let own = |part| shares.iter().filter(|s| s.0 == part).map(|s| s.1).sum::<i64>();
                let mut present: Vec<usize> = shares.iter().map(|&(part, _)| part).collect();
                present.sort_unstable();
                present.dedup();
                let Some(at) = present.iter().position(|&part| self.shares.give_life(own(part)))
                else {
                    continue;
                };
                let unstable = present.remove(at);
                if let [only] = present[..] {
                    sets.join(unstable, only);
                    joined = true;
                } else {
                    choice = Some((unstable, present));
                }
            }
            if !joined {
                return Ok(choice);
            }
        }
    }
}

/// The common names of the objects that turn up most often.
pub(super) const NAMES: &[(&str, &str)] = &[
    ("xs4_33", "block"),
    ("xs6_696", "beehive"),
    ("xs7_2596", "loaf"),
    ("xs5_253", "boat"),
    ("xs6_356", "ship"),
    ("xs4_252", "tub"),
    ("xs8_6996", "pond"),
    ("xs7_25ac", "long boat"),
    ("xs12_g8o653z11", "ship-tie"),
    ("xs6_25a4", "barge"),
    ("xs14_g88m952z121", "half-bakery"),
    ("xs8_69ic", "mango"),
    ("xs7_178c", "eater 1"),
    ("xs8_25ak8", "long barge"),
    ("xs6_39c", "aircraft carrier"),
    ("xs14_69bqic", "paperclip"),
    ("xs8_35ac", "long ship"),
    ("xs9_31ego", "integral sign"),
    ("xs8_3pm", "shillelagh"),
    ("xs10_g8o652z01", "boat-tie"),
    ("xs6_bd", "snake"),
    ("xs14_g88b96z123", "big S"),
    ("xs16_g88m996z1221", "bipond"),
    ("xs9_178ko", "trans-boat with tail"),
    ("xs9_178kc", "cis-boat with tail"),
    ("xs11_g8o652z11", "boat tie ship"),
    ("xs9_4aar", "hat"),
    ("xs8_178k8", "tub with tail"),
    ("xs12_raar", "table on table"),
    ("xs7_3lo", "long snake"),
    ("xs8_312ko", "canoe"),
    ("xs9_25ako", "very long boat"),
    ("xs10_35ako", "very long ship"),
    ("xs18_rhe0ehr", "dead spark coil"),
    ("xs10_69ar", "loop"),
    ("xs14_69bo8a6", "fourteener"),
    ("xs8_32qk", "hook with tail"),
    ("xs10_32qr", "block on table"),
    ("xp2_7", "blinker"),
    ("xp2_7e", "toad"),
    ("xp2_318c", "beacon"),
    ("xp2_2a54", "clock"),
    ("xp2_31ago", "bipole"),
    ("xp2_g0k053z11", "quadpole"),
    ("xp2_rhewehr", "spark coil"),
    ("xp3_co9nas0san9oczgoldlo0oldlogz1047210127401", "pulsar"),
    ("xp8_gk2gb3z11", "figure eight"),
    ("xp15_4r4z4r4", "pentadecathlon"),
    ("xq4_153", "glider"),
    ("xq4_6frc", "lightweight spaceship"),
    ("xq4_27dee6", "middleweight spaceship"),
    ("xq4_27deee6", "heavyweight spaceship"),
];
