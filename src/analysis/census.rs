//! Counting objects by apgcode, the name that the Life community's catalogues use.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::body::Body;
use super::budget::Budget;
use super::cells::{self, Cell};
use super::orbit::Orbit;
use super::{CensusEntry, names, split};
use crate::format::apgcode;
use crate::{Result, Rule, Symmetry};

/// An object wider than this gets only its kind and period, as `ov_p120`.
const WIDEST: i64 = 1024;

pub(super) fn take(rule: &Rule, bodies: &[Body], budget: &Budget) -> Result<Vec<CensusEntry>> {
    let mut counts = BTreeMap::<&str, u64>::new();
    for Body { orbit, .. } in bodies {
        if orbit.parts.get().is_none() {
            let (parts, symmetries) = (split::parts(rule, orbit, budget)?, symmetries(rule));
            let codes = parts.iter().map(|part| code(part, &symmetries, budget));
            let codes = codes.collect::<Result<_>>()?;
            orbit.parts.get_or_init(|| codes);
        }
        for code in orbit.parts.get().into_iter().flatten() {
            *counts.entry(code).or_default() += 1;
        }
    }
    let entry = |(code, count): (&str, _)| CensusEntry {
        apgcode: code.into(),
        name: names::of(code),
        count,
    };
    let mut census: Vec<_> = counts.into_iter().map(entry).collect();
    census.sort_by_key(|entry| Reverse(entry.count));
    Ok(census)
}

/// The shortest spelling of any phase in any of these orientations, and then the first.
fn code(orbit: &Orbit, symmetries: &[Symmetry], budget: &Budget) -> Result<String> {
    let (kind, number) = match orbit.phases.as_slice() {
        phases if !orbit.velocity.is_zero() => ('q', phases.len()),
        [still] => ('s', still.len()),
        phases => ('p', phases.len()),
    };
    if orbit.reach.size() > WIDEST {
        return Ok(format!("ov_{kind}{number}"));
    }
    let mut best = (usize::MAX, String::new());
    for phase in &orbit.phases {
        budget.check()?;
        for symmetry in symmetries {
            let turned: Vec<Cell> = phase.iter().map(|&(x, y)| symmetry.map(x, y)).collect();
            let spelling = apgcode::wechsler(&turned);
            best = best.min((spelling.len(), spelling));
        }
    }
    Ok(format!("x{kind}{number}_{}", best.1))
}

/// The orientations in which an object still works: all eight, unless the rule tells them apart.
fn symmetries(rule: &Rule) -> Vec<Symmetry> {
    let keeps_rule = |symmetry: &Symmetry| {
        (0..512).all(|before| {
            let alive =
                cells::neighbourhood().filter(|&at| before & cells::neighbourhood_bit(at) != 0);
            let after = alive.map(|(x, y)| cells::neighbourhood_bit(symmetry.map(x, y))).sum();
            rule.next(before) == rule.next(after)
        })
    };
    Symmetry::ALL.into_iter().filter(|symmetry| rule.is_life() || keeps_rule(symmetry)).collect()
}
