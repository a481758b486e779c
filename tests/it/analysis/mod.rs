//! What becomes of patterns: published fates, and verdicts held to the direct stepper.

#[cfg(feature = "cli")]
mod command;
mod fates;
mod growth;
mod laws;
mod limits;
mod objects;
mod oracle;
mod random;
mod soups;

use fastrand::Rng;
use lifejump::analysis::{Analysis, Analyzer, CensusEntry};
use lifejump::{BigInt, Pattern, RuleSpec, Settings, Symmetry, Universe};

use crate::common::{GLIDER, GOSPER_GUN};

const BLOCK: &str = "2o$2o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";
/// Flies to the left.
const LWSS: &str = "bo2bo$o$o3bo$4o!";

fn pattern(text: &str) -> Pattern {
    text.parse().unwrap()
}

fn at(text: &str, x: impl Into<BigInt>, y: impl Into<BigInt>) -> Pattern {
    pattern(text).shift((x, y))
}

fn together(parts: impl IntoIterator<Item = Pattern>) -> Pattern {
    parts.into_iter().fold(Pattern::new(), |all, part| all.union(&part).unwrap())
}

/// `rule` may carry a grid, as `B3/S23:T10,10` does.
fn universe(pattern: Pattern, rule: &str) -> Universe {
    let spec: RuleSpec = rule.parse().unwrap();
    let universe = Universe::new(pattern).with_rule(spec.rule);
    universe
        .with_grid(spec.grid.unwrap_or_default())
        .unwrap()
        .with_settings(Settings::new().threads(1))
}

fn analyzer() -> Analyzer {
    Analyzer::new().patience(None)
}

fn analyze(pattern: Pattern) -> Analysis {
    analyzer().analyze(&universe(pattern, "B3/S23")).unwrap()
}

/// A census as `8 block, 6 glider`.
fn listed(census: &Option<Vec<CensusEntry>>) -> String {
    let row = |it: &CensusEntry| format!("{} {}", it.count, it.name.unwrap_or(&it.apgcode));
    census.as_ref().unwrap().iter().map(row).collect::<Vec<_>>().join(", ")
}

/// One of `choices` in any phase and orientation, up to `spread` cells from the origin.
fn random_object(random: &mut Rng, choices: &[&str], spread: i64) -> Pattern {
    let mut object = Universe::new(pattern(random.choice(choices).unwrap()));
    object.advance(random.u64(..30)).unwrap();
    let turned = object.pattern().transform(random.choice(Symmetry::ALL).unwrap()).unwrap();
    turned.shift((random.i64(-spread..spread), random.i64(-spread..spread)))
}

/// The seeds of a random test. `ANALYSIS_CASES=100` makes it a hundred times as long.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("ANALYSIS_CASES").map_or(1, |times| times.parse().unwrap())
}
