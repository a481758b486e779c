//! Collections, stops and threads change the time that a run takes, and nothing else.

use std::time::{Duration, Instant};

use lifejump::{CancelHandle, Engine, Error, Limits, Pattern, Settings, Universe};
use proptest::prelude::*;

use super::jumped;
use crate::common::{GLIDER, cases};

fn chaos(seed: u64) -> Pattern {
    Pattern::soup(128, 128, seed, 0.4).unwrap()
}

fn engines_and_threads() -> impl Strategy<Value = Settings> {
    (
        prop_oneof![Just(Engine::Hashlife), Just(Engine::Stream)],
        prop_oneof![Just(1), Just(2), Just(32)],
    )
        .prop_map(|(engine, threads)| Settings::new().engine(engine).threads(threads))
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn a_tight_limit_gives_the_same_cells(
        seed in any::<u64>(),
        generations in 1000..3000u64,
        limit in 100_000..300_000usize,
        settings in engines_and_threads(),
    ) {
        let mut universe = Universe::new(chaos(seed)).with_settings(settings.limits(Limits::new(limit)));
        universe.advance(generations).unwrap();
        prop_assert!(universe.stats().collections > 0);
        prop_assert!(universe.stats().peak_memory <= limit);
        prop_assert_eq!(universe.pattern(), &jumped(&chaos(seed), generations, Settings::new().threads(1)));
    }

    #[test]
    fn a_run_that_is_stopped_again_and_again_gives_the_same_cells(
        seed in any::<u64>(),
        generations in 5000..20_000u64,
        limit in prop_oneof![Just(1 << 20), Just(1 << 30)],
        settings in engines_and_threads(),
    ) {
        let mut universe = Universe::new(chaos(seed)).with_settings(settings.limits(Limits::new(limit)));
        let mut plain = Universe::new(chaos(seed));
        for allowed in (0..).map(|tries| Duration::from_micros(50 * tries * tries)) {
            universe.set_deadline(Some(Instant::now() + allowed));
            let outcome = universe.advance_to(generations);
            plain.advance_to(universe.generation().clone()).unwrap();
            prop_assert_eq!(universe.pattern(), plain.pattern());
            if outcome.is_ok() {
                break;
            }
            prop_assert_eq!(outcome, Err(Error::TimedOut));
        }
        prop_assert_eq!(universe.generation(), &generations.into());
    }
}

#[test]
fn a_cancelled_run_has_made_progress_and_can_go_on() {
    let handle = CancelHandle::new();
    let settings = Settings::new().limits(Limits::default().cancel_handle(handle.clone()));
    let mut universe = Universe::new(chaos(1)).with_settings(settings);
    let canceller = handle.clone();
    universe.on_progress(move |_| canceller.cancel());

    assert_eq!(universe.advance(1u64 << 60), Err(Error::Cancelled));
    assert!(universe.generation() > &0u8.into());

    handle.reset();
    universe.on_progress(|_| ());
    universe.advance_to(1u64 << 60).unwrap();
    assert_eq!(universe.pattern(), &jumped(&chaos(1), 1u64 << 60, Settings::new()));
}

#[test]
fn a_pattern_that_outgrows_the_limit_stops_at_a_true_generation() {
    let seed = Pattern::soup(16, 16, 3, 0.5).unwrap();
    let explosive = |pattern| Universe::new(pattern).with_rule("B2/S".parse().unwrap());
    let mut tight =
        explosive(seed.clone()).with_settings(Settings::new().limits(Limits::new(60_000)));
    assert!(matches!(tight.advance(1u64 << 40), Err(Error::OutOfMemory { .. })));
    assert!(tight.generation() > &100u8.into());

    let mut roomy = explosive(seed);
    roomy.advance_to(tight.generation().clone()).unwrap();
    assert_eq!(tight.pattern(), roomy.pattern());
}

#[test]
fn a_long_series_of_short_runs_holds_steady_memory() {
    let rule = "B34/S34".parse().unwrap();
    let mut universe = Universe::new(Pattern::soup(600, 600, 1, 0.5).unwrap()).with_rule(rule);
    for _ in 0..1200 {
        universe.step().unwrap();
    }
    let stats = universe.stats();
    assert!(stats.collections > 0 && stats.peak_memory < 64 << 20, "{stats:?}");
}

#[test]
fn growth_under_any_tight_limit_ends_instead_of_collecting_for_ever() {
    for (limit, threads) in (20_000..200_000).step_by(23_000).zip([1, 4].into_iter().cycle()) {
        let settings = Settings::new().limits(Limits::new(limit)).threads(threads);
        let seeds = Universe::new("2o$2o$2bo!".parse().unwrap()).with_rule("B2/S".parse().unwrap());
        let outcome = seeds.with_settings(settings).advance(1u64 << 40);
        assert!(matches!(outcome, Err(Error::OutOfMemory { .. })), "{limit}: {outcome:?}");
    }
}

#[test]
fn the_depth_of_the_recursion_counts_against_the_limit() {
    let settings = Settings::new().engine(Engine::Hashlife).limits(Limits::new(16 << 20));
    let mut glider = Universe::new(GLIDER.parse().unwrap()).with_settings(settings);
    let outcome = glider.advance(lifejump::BigUint::from(7u8).pow(3000));
    assert!(matches!(outcome, Err(Error::OutOfMemory { .. })), "{outcome:?}");
    assert_eq!(glider.population(), 5u8.into());
}

#[test]
fn a_commit_interval_of_zero_still_gets_there() {
    let glider: Pattern = GLIDER.parse().unwrap();
    for engine in [Engine::Hashlife, Engine::Stream] {
        let settings = Settings::new().engine(engine).commit_interval(Duration::ZERO);
        assert_eq!(jumped(&glider, 40u8, settings), glider.clone().shift((10, 10)));
    }
}
