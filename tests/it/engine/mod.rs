//! The engines on the plane, held to the direct stepper and to each other.

mod cycles;
mod drawn;
mod jumps;
mod limits;
mod pitch;
mod running;
mod sharing;
mod streams;
mod tiles;

use lifejump::{BigUint, Engine, Grid, Kernel, Pattern, Rule, Settings, Universe, direct};
use proptest::prelude::*;

fn soups(largest: u64) -> impl Strategy<Value = Pattern> {
    (1..=largest, 1..=largest, any::<u64>())
        .prop_map(|(width, height, seed)| Pattern::soup(width, height, seed, 0.4).unwrap())
}

/// Each tree engine with each kernel.
fn every_way() -> impl Iterator<Item = Settings> {
    [Engine::Hashlife, Engine::Stream].into_iter().flat_map(|engine| {
        Kernel::available()
            .into_iter()
            .map(move |kernel| Settings::new().engine(engine).kernel(kernel))
    })
}

fn jumped(pattern: &Pattern, generations: impl Into<BigUint>, settings: Settings) -> Pattern {
    let mut universe = Universe::new(pattern.clone()).with_settings(settings);
    universe.advance(generations).unwrap();
    universe.into_pattern()
}

fn stepped(pattern: &Pattern, generations: u64) -> Pattern {
    direct::advance(pattern, &Rule::life(), &Grid::plane(), generations).unwrap()
}
