//! When and where: each query against plain sets of cells, and against lifelib's answers.

#[cfg(feature = "cli")]
mod commands;
mod events;
mod finding;
mod lists;
mod soups;

use std::collections::BTreeMap;

use fastrand::Rng;
use lifejump::{Grid, Pattern, Point, Rule, Universe, catalog};

use crate::states::{random_rule, soup};

type Cells = BTreeMap<Point, u8>;

const GRIDS: [&str; 12] = [
    "T0,0", "T0,0", "T0,0", "T13,9", "P13,9", "T70,9", "T13+4,9", "K14*,9", "C13,9", "S13", "T0,9",
    "P13,0",
];

fn cells(pattern: &Pattern) -> Cells {
    pattern.cells_with_states().collect()
}

fn named(name: &str) -> Universe {
    Universe::new(catalog::find(name).unwrap().pattern())
}

/// A small soup under one of many kinds of rule, on `grid`, at an odd or an even generation.
fn random_universe(random: &mut Rng, grid: &str) -> Universe {
    const RULES: [&str; 8] = [
        "B3/S23",
        "B3/S23",
        "B36/S23",
        "B2-a/S12",
        "B2/S34H",
        "B2/S",
        "B013/S2",
        "B0123478/S01234678",
    ];
    let rule: Rule = match RULES.get(random.usize(..RULES.len() + 3)) {
        Some(rule) => rule.parse().unwrap(),
        None => random_rule(random),
    };
    let (size, tenths) = ((random.u32(3..13), random.u32(3..9)), random.u8(2..7));
    let start = soup(random, size, rule.states(), tenths);
    let universe = Universe::new(start).with_rule(rule).with_generation(random.u8(..2));
    universe.with_grid(grid.parse::<Grid>().unwrap()).unwrap()
}
