//! Finite grids and other rules, through the public API.

mod drawn;
mod edits;
mod engines_agree;
mod far;
mod known_values;
mod stopping;

use lifejump::{BigUint, Engine, Pattern, RuleSpec, Settings, Universe};

const ENGINES: [Engine; 4] = [Engine::Auto, Engine::Hashlife, Engine::Tiles, Engine::Direct];
const GLIDER: &str = ".O. ..O OOO";
const R_PENTOMINO: &str = ".OO OO. .O.";

/// The cells of a picture whose rows are parted by white space, with its top left at (0,0).
fn picture(rows: &str) -> Pattern {
    let rows = (0..).zip(rows.split_whitespace());
    let cells = rows.flat_map(|(y, row)| row.match_indices('O').map(move |(x, _)| (x, y)));
    Pattern::from_cells(cells).unwrap()
}

/// A universe under a rule string such as `B3/S23:T10,10`.
fn universe(pattern: Pattern, spec: &str, settings: Settings) -> Universe {
    let RuleSpec { rule, grid, .. } = spec.parse().unwrap();
    let universe = Universe::new(pattern).with_rule(rule).with_settings(settings);
    universe.with_grid(grid.unwrap_or_default()).unwrap()
}

fn after(
    pattern: &Pattern,
    spec: &str,
    generations: impl Into<BigUint>,
    engine: Engine,
) -> Pattern {
    let generations = generations.into();
    let mut universe = universe(pattern.clone(), spec, Settings::new().engine(engine));
    universe.advance(generations.clone()).unwrap();
    assert_eq!(*universe.generation(), generations);
    universe.into_pattern()
}

fn power(base: u32, exponent: u32) -> BigUint {
    BigUint::from(base).pow(exponent)
}
