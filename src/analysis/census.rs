//! Counting objects by apgcode, the name that the Life community's catalogues use.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::body::Body;
use super::budget::Budget;
use super::orbit::Orbit;
use super::{CensusEntry, names, split};
use crate::apgcode::{self, symmetries};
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

fn code(orbit: &Orbit, symmetries: &[Symmetry], budget: &Budget) -> Result<String> {
    let prefix = apgcode::prefix(&orbit.phases, !orbit.velocity.is_zero());
    if orbit.reach.size() > WIDEST {
        return Ok(format!("ov_{prefix}"));
    }
    let phases = orbit.phases.iter().take_while(|_| budget.check().is_ok());
    let spelling = apgcode::best_spelling(phases, symmetries);
    budget.check()?;
    Ok(format!("x{prefix}_{spelling}"))
}
