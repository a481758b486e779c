//! Skipping the periods of what repeats, held to plain Hashlife.

use std::time::{Duration, Instant};

use fastrand::Rng;
use lifejump::{
    BigInt, BigUint, Engine, Error, Limits, Pattern, Point, Rect, RuleSpec, Schedule, Settings,
    Symmetry, Universe, catalog,
};

use super::jumped;
use crate::common::{GLIDER, GOSPER_GUN};

fn named(name: &str) -> Pattern {
    catalog::find(name).unwrap().pattern()
}

fn far(random: &mut Rng) -> BigUint {
    (BigUint::from(random.u128(..)) << random.u32(..200)) + random.u64(1 << 40..)
}

fn auto(pattern: &Pattern) -> Universe {
    Universe::new(pattern.clone()).with_settings(Settings::new().threads(1))
}

fn plain(pattern: &Pattern, generations: &BigUint) -> Pattern {
    jumped(pattern, generations.clone(), Settings::new().engine(Engine::Hashlife).threads(1))
}

/// Advances, and holds the cells to plain Hashlife's.
fn advance_and_check(universe: &mut Universe, generations: &BigUint) {
    let settings = Settings::new().engine(Engine::Hashlife).threads(1);
    let mut reference = universe.try_fork().unwrap().with_settings(settings);
    reference.advance(generations.clone()).unwrap();
    assert!(!reference.stats().has_skipped);
    universe.advance(generations.clone()).unwrap();
    assert_eq!(universe.generation(), reference.generation());
    assert_eq!(universe.pattern(), reference.pattern(), "after {generations}");
}

/// Some of `names` down a column, in any phase.
fn column(random: &mut Rng, names: &[&str], gap: i64) -> Pattern {
    let parts = (0..random.i64(1..6)).map(|row| {
        let part = plain(&named(names[random.usize(..names.len())]), &random.u32(..30).into());
        part.shift((random.i64(-20..20), row * gap))
    });
    let column = parts.fold(Pattern::new(), |all, part| all.union(&part).unwrap());
    column.transform(Symmetry::ALL[random.usize(..8)]).unwrap()
}

/// Periods 8, 15 and 30 in a row, with a block at each end, so that the ends alone mislead.
fn hidden_oscillators() -> Pattern {
    let names = ["block", "figure-eight", "pentadecathlon", "queen-bee-shuttle", "block"];
    let parts = (0..).zip(names).map(|(place, name)| named(name).shift((place * 5000, 0)));
    parts.fold(Pattern::new(), |all, part| all.union(&part).unwrap())
}

#[test]
fn ships_and_oscillators_skip_their_periods_after_a_transient() {
    let kinds: [&[&str]; 5] = [
        &["glider"],
        &["loafer"],
        &["copperhead"],
        &["pulsar", "pentadecathlon", "figure-eight", "block"],
        &["queen-bee-shuttle", "blinker"],
    ];
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let gap = 100 << random.u32(..12);
        let mut pattern = column(random, kinds[seed as usize % kinds.len()], gap);
        if seed % 2 == 0 {
            // It is gone after 130 generations.
            pattern = pattern.union(&named("diehard").shift((-700, -300))).unwrap();
        }
        let mut universe = auto(&pattern);
        advance_and_check(&mut universe, &(far(random) << 300));
        assert!(universe.stats().has_skipped, "seed {seed}");
        advance_and_check(&mut universe, &far(random));
        advance_and_check(&mut universe, &random.u32(..100).into());
    }
}

#[test]
fn still_ends_do_not_hide_a_longer_period() {
    let mut universe = auto(&hidden_oscillators());
    advance_and_check(&mut universe, &(BigUint::from(7_u8).pow(3000)));
    assert_eq!(&universe.repeats().unwrap().period % 120_u8, BigUint::ZERO);
}

#[test]
fn a_ship_does_not_repeat_until_it_has_hit_a_distant_block() {
    let distance = 10_i64.pow(15);
    for lane in -3..3 {
        let block = named("block").shift((distance + lane, distance));
        let pattern = GLIDER.parse::<Pattern>().unwrap().union(&block).unwrap();
        for generations in [BigUint::from(3 * distance as u64), BigUint::from(10_u8).pow(40)] {
            let mut universe = auto(&pattern);
            advance_and_check(&mut universe, &generations);
            assert!(universe.repeats().is_none_or(|it| it.from > (3 * distance as u64).into()));
        }
    }
}

#[test]
fn two_ships_on_different_courses_never_repeat() {
    for seed in 0..10 {
        let random = &mut Rng::with_seed(seed);
        let other = ["lwss", "loafer", "copperhead", "block", "pulsar"][seed as usize % 5];
        let other = named(other).shift((-(100_i64 << random.u32(..40)), -100));
        let mut universe = auto(&named("glider").union(&other).unwrap());
        advance_and_check(&mut universe, &far(random));
        assert_eq!(universe.repeats(), None);
    }
}

#[test]
fn a_claimed_period_is_used_only_if_it_holds() {
    let late_loafer = named("loafer").union(&named("diehard").shift((500, 500))).unwrap();
    for (period, holds) in [(1_u32, false), (6, false), (7, false), (140, true), (7000, true)] {
        let mut universe = auto(&late_loafer).with_settings(Settings::new().period(period));
        advance_and_check(&mut universe, &BigUint::from(10_u8).pow(200));
        assert_eq!(universe.period_is_refuted(), !holds, "{period}");
        let repeat = universe.repeats().unwrap();
        assert_eq!(repeat.period == period.into() && repeat.from <= period.into(), holds);
    }
    let mut gun = auto(&GOSPER_GUN.parse().unwrap()).with_settings(Settings::new().period(30_u8));
    advance_and_check(&mut gun, &1_000_003_u32.into());
    assert_eq!((gun.repeats(), gun.period_is_refuted()), (None, true));
}

#[test]
fn a_blinking_background_makes_an_odd_period_even() {
    let mut skipped = 0;
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let rule = ["B0123/S01234", "B01/S", "B03/S23", "B0123478/S34678"][seed as usize % 4];
        let start = Universe::new(Pattern::soup(3, 3, seed, 0.5).unwrap());
        let start = start.with_rule(rule.parse().unwrap()).with_generation(seed % 3);
        let mut trial = start.try_fork().unwrap();
        trial.advance(300_u32).unwrap();
        if trial.pattern().bounds().is_some_and(|it| it.width + it.height > 40_u8.into()) {
            continue;
        }
        for claim in 0..4_u8 {
            let mut universe =
                start.try_fork().unwrap().with_settings(Settings::new().period(claim));
            advance_and_check(&mut universe, &(far(random) * far(random)));
            let blinks = !rule.ends_with('8');
            assert!(universe.repeats().is_none_or(|it| !(blinks && it.period.bit(0))));
            skipped += u32::from(blinks && universe.stats().has_skipped);
        }
    }
    assert!(skipped > 10, "{skipped}");
}

#[test]
fn a_stop_in_mid_search_leaves_a_true_generation_and_the_search_goes_on() {
    let (pattern, end) = (hidden_oscillators(), BigUint::from(3_u8).pow(20_000));
    let mut universe = auto(&pattern);
    let (mut stops, mut turn) = (0, Duration::from_micros(20));
    loop {
        universe.set_deadline(Some(Instant::now() + turn));
        let outcome = universe.advance_to(end.clone());
        assert_eq!(*universe.pattern(), plain(&pattern, &(universe.generation() % 120_u8)));
        match outcome {
            Ok(()) => break,
            Err(error) => assert_eq!(error, Error::TimedOut),
        }
        (stops, turn) = (stops + 1, turn + turn / 8);
    }
    assert!(stops > 3 && universe.stats().has_skipped);
}

#[test]
fn the_search_survives_collections_under_a_tight_cap() {
    let random = &mut Rng::with_seed(5);
    let names = ["pulsar", "pentadecathlon", "figure-eight", "queen-bee-shuttle"];
    let pattern = (0..40).fold(Pattern::new(), |all, row| {
        let part =
            named(names[row as usize % 4]).shift((random.i64(..=0).rem_euclid(999), row * 61));
        all.union(&part).unwrap()
    });
    let (end, mut skipped_after_collecting) = (BigUint::from(10_u8).pow(30), false);
    for kibibytes in [150, 250, 400, 700, 1500] {
        let settings = Settings::new().threads(1).limits(Limits::new(kibibytes << 10));
        let mut universe = Universe::new(pattern.clone()).with_settings(settings);
        let outcome = universe.advance(end.clone());
        assert!(matches!(outcome, Ok(()) | Err(Error::OutOfMemory { .. })), "{outcome:?}");
        assert_eq!(*universe.pattern(), plain(&pattern, &(universe.generation() % 120_u8)));
        skipped_after_collecting |=
            universe.stats().has_skipped && universe.stats().collections > 0;
    }
    assert!(skipped_after_collecting);
}

#[test]
fn a_repeat_is_remembered_until_the_cells_or_the_rule_change() {
    let mut universe = auto(&named("copperhead"));
    universe.advance(BigUint::from(10_u8).pow(500)).unwrap();
    let repeat = universe.repeats().unwrap().clone();
    assert_eq!((&repeat.period, &repeat.shift), (&10_u8.into(), &Point::new(0, -1)));

    universe.set_settings(Settings::new().threads(2));
    assert_eq!(
        (universe.repeats(), universe.try_fork().unwrap().repeats()),
        (Some(&repeat), Some(&repeat))
    );
    assert_eq!(universe.try_fork().unwrap().with_rule("B36/S23".parse().unwrap()).repeats(), None);
    assert_eq!(universe.try_fork().unwrap().with_generation(0_u8).repeats(), None);

    let corner = universe.pattern().bounds().unwrap().corner();
    for (x, y) in [(100, 0), (101, 0), (100, 1), (101, 1)] {
        universe.set(&corner + &Point::new(x, y), true).unwrap();
    }
    assert_eq!(universe.repeats(), None);
    advance_and_check(&mut universe, &1_000_003_u32.into());
}

#[test]
fn series_and_windows_skip_too() {
    let (loafer, end) = (named("loafer"), BigUint::from(10_u8).pow(300));
    let range = || BigUint::ZERO..=end.clone();
    for schedule in [Schedule::doubling(range()), Schedule::every(&end / 9_u8, range()).unwrap()] {
        let mut universe = auto(&loafer);
        for sample in universe.series(schedule) {
            let sample = sample.unwrap();
            let moved = BigInt::from(&sample.generation / 7_u8);
            let expected = plain(&loafer, &(&sample.generation % 7_u8)).shift((-moved, 0));
            assert_eq!(
                (sample.population, sample.bounds),
                (expected.population(), expected.bounds())
            );
        }
        assert!(universe.stats().has_skipped);
    }
    let expected = plain(&loafer, &end);
    let Rect { x, y, .. } = expected.bounds().unwrap();
    let window = Rect::new(x, y, 5, 20);
    assert_eq!(auto(&loafer).window_after(&window, &end), expected.crop(&window));
}

#[test]
fn a_ship_with_a_long_odd_period_is_found_on_a_huge_torus() {
    let spec: RuleSpec = "B3/S23:T1000000007,1000000009".parse().unwrap();
    let loafer = named("loafer").shift((500, 500));
    let mut universe = auto(&loafer).with_grid(spec.grid.unwrap()).unwrap();
    universe.advance(BigUint::from(10_u8).pow(60) * 7_000_000_049_u64 + 3_u8).unwrap();
    assert_eq!(*universe.pattern(), plain(&loafer, &3_u8.into()));
}
