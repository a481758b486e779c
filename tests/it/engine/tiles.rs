//! The tile engine against the direct stepper, and when `auto` chooses it.

use lifejump::{
    BigUint, Engine, Error, Grid, Kernel, Limits, Pattern, Rule, Schedule, Settings, Universe,
};
use lifejump::{Point, direct};
use proptest::prelude::*;

use super::{jumped, soups};
use crate::common::{GLIDER, GOSPER_GUN, cases};

fn on(engine: Engine, pattern: Pattern, rule: &str) -> Universe {
    let settings = Settings::new().engine(engine).threads(1);
    Universe::new(pattern).with_rule(rule.parse().unwrap()).with_settings(settings)
}

fn every(step: u32, last: u32) -> Schedule {
    Schedule::every(step, BigUint::ZERO..=last.into()).unwrap()
}

proptest! {
    #![proptest_config(cases(60))]

    /// Soups lie at any offset from each other, so that cells cross every edge and corner of a tile.
    #[test]
    fn every_generation_is_that_of_the_direct_stepper(
        (first, second) in (soups(40), soups(70)),
        offset in (-140..140i64, -140..140i64),
        rule in prop::sample::select(&["B3/S23", "B3/S23", "B36/S23", "B3/S2-i34q", "B017/S1", "B2/S34H"][..]),
        kernel in prop::sample::select(Kernel::available()),
        step in 1..4u32,
    ) {
        let start = (&first | &second.shift(offset)).unwrap();
        let mut universe = on(Engine::Tiles, start.clone(), rule);
        universe.set_settings(universe.settings().clone().kernel(kernel));
        let rule: Rule = rule.parse().unwrap();
        let mut plain = direct::generations(&start, &rule, &Grid::plane()).step_by(step as usize);
        let mut last = start.clone();
        for sample in universe.series(every(step, 90)) {
            last = plain.next().unwrap().unwrap();
            let sample = sample.unwrap();
            prop_assert_eq!((sample.population, sample.bounds), (last.population(), last.bounds()));
        }
        prop_assert_eq!(universe.pattern(), &last);
    }
}

#[test]
fn ash_sleeps_and_ships_leave_no_tiles_behind() {
    for seed in 0..8 {
        let soup = Pattern::soup(150, 100, seed, 0.4).unwrap().shift((-77, 1u128 << 100));
        let tiles = Settings::new().engine(Engine::Tiles).limits(Limits::new(2 << 20));
        let hashlife = Settings::new().engine(Engine::Hashlife);
        assert_eq!(jumped(&soup, 30_001u32, tiles), jumped(&soup, 30_001u32, hashlife));
    }
}

#[test]
fn what_is_all_asleep_reaches_any_generation() {
    let mut blinker = on(Engine::Tiles, "3o!".parse().unwrap(), "B3/S23");
    blinker.advance(BigUint::from(3u8).pow(200)).unwrap();
    assert_eq!(blinker.pattern(), &Pattern::from_cells([(1, -1), (1, 0), (1, 1)]).unwrap());
}

#[test]
fn a_series_that_is_dropped_leaves_the_universe_at_its_last_sample() {
    let mut universe = on(Engine::Tiles, GLIDER.parse().unwrap(), "B3/S23");
    assert_eq!(universe.series(every(4, 1000)).take(11).count(), 11);
    assert_eq!(universe.generation(), &40u8.into());
    assert_eq!(universe.pattern(), &GLIDER.parse::<Pattern>().unwrap().shift((10, 10)));
}

#[test]
fn tiles_that_outgrow_the_limit_stop_at_a_true_generation() {
    let seed = Pattern::soup(16, 16, 3, 0.5).unwrap();
    let mut tight = on(Engine::Tiles, seed.clone(), "B2/S");
    tight.set_settings(tight.settings().clone().limits(Limits::new(200_000)));
    assert!(matches!(tight.advance(1u64 << 40), Err(Error::OutOfMemory { .. })));
    assert!(tight.generation() > &100u8.into());

    let mut roomy = on(Engine::Hashlife, seed, "B2/S");
    roomy.advance_to(tight.generation().clone()).unwrap();
    assert_eq!(tight.pattern(), roomy.pattern());
}

#[test]
fn cells_too_far_apart_are_refused_by_the_tiles_and_left_to_hashlife_by_auto() {
    let soup = Pattern::soup(200, 200, 1, 0.4).unwrap();
    let pair = (&soup | &soup.clone().shift(Point::new(1u128 << 70, 0))).unwrap();
    let outcome = on(Engine::Tiles, pair.clone(), "B3/S23").advance(1u8);
    assert!(matches!(outcome, Err(Error::TooLarge { .. })), "{outcome:?}");
    let mut auto = on(Engine::Auto, pair, "B3/S23");
    auto.advance(500u16).unwrap();
    assert_eq!(auto.stats().engine, Engine::Hashlife);
}

/// The choice goes by counted work, so it is the same on every run.
#[test]
fn auto_takes_the_tiles_for_young_chaos_and_small_steps_but_not_for_long_runs() {
    let chosen = |pattern: Pattern, step: u32, last: u32| {
        let [mut auto, mut plain] =
            [Engine::Auto, Engine::Hashlife].map(|engine| on(engine, pattern.clone(), "B3/S23"));
        assert!(auto.series(every(step, last)).eq(plain.series(every(step, last))));
        assert_eq!(auto.pattern(), plain.pattern());
        auto.stats().engine
    };
    let (soup, gun) =
        (Pattern::soup(400, 400, 1, 0.4).unwrap(), GOSPER_GUN.parse::<Pattern>().unwrap());
    assert_eq!(chosen(soup.clone(), 1000, 1000), Engine::Tiles);
    assert_eq!(chosen("bo$3bo$2o2b3o!".parse().unwrap(), 1, 3000), Engine::Tiles);
    let mut large = on(Engine::Auto, Pattern::soup(2000, 2000, 4, 0.5).unwrap(), "B3/S23");
    assert_eq!(large.series(every(3, 9000)).take(400).count(), 400);
    assert_eq!(large.stats().engine, Engine::Tiles);
    assert_eq!(chosen(soup, 1 << 24, 1 << 24), Engine::Hashlife);
    assert_eq!(chosen(gun, 1 << 16, 1 << 16), Engine::Hashlife);
}
