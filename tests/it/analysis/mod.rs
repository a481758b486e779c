//! What becomes of patterns: published fates, and verdicts held to the direct stepper.

#[cfg(feature = "cli")]
mod command;
mod fates;
mod growth;
mod oracle;
mod random;

use lifejump::analysis::{Analysis, Analyzer, CensusEntry};
use lifejump::{BigInt, Pattern, RuleSpec, Settings, Symmetry, Universe};

const GLIDER: &str = "bo$2bo$3o!";
const BLOCK: &str = "2o$2o!";
const R_PENTOMINO: &str = "b2o$2o$bo!";
/// Flies to the left.
const LWSS: &str = "bo2bo$o$o3bo$4o!";
const GOSPER_GUN: &str = "24bo$22bobo$12b2o6b2o12b2o$11bo3bo4b2o12b2o$2o8bo5bo3b2o$\
    2o8bo3bob2o4bobo$10bo5bo7bo$11bo3bo$12b2o!";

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

/// No limit on time, so that a slow machine gives the same verdicts.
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

/// Seeded choices, the same on every machine.
struct Dice(u64);

impl Dice {
    fn roll(&mut self, sides: i64) -> i64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as i64 % sides
    }

    /// One of `choices` in any phase and orientation, up to `spread` cells from the origin.
    fn object(&mut self, choices: &[&str], spread: i64) -> Pattern {
        let mut object = Universe::new(pattern(choices[self.roll(choices.len() as i64) as usize]));
        object.advance(self.roll(30) as u64).unwrap();
        let turned = object.pattern().transform(Symmetry::ALL[self.roll(8) as usize]).unwrap();
        turned.shift((self.roll(2 * spread) - spread, self.roll(2 * spread) - spread))
    }
}

/// The seeds of a random test. `ANALYSIS_CASES=100` makes it a hundred times as long.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("ANALYSIS_CASES").map_or(1, |times| times.parse().unwrap())
}
