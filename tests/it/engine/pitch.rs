//! The cells are the same at every pitch, and `auto` finds one that pays.

use std::time::{Duration, Instant};

use lifejump::{
    BigInt, BigUint, Engine, Error, Grid, Limits, Pattern, Pitch, Rect, Rule, Running, Settings,
    Universe, direct,
};
use proptest::prelude::*;

use super::{jumped, soups, stepped};
use crate::common::{GLIDER, cases};

fn pitches() -> impl Strategy<Value = Pitch> {
    let in_space = (8..=16u32).prop_flat_map(|half| (Just(2 * half), 8..=half));
    prop_oneof![3 => in_space, 1 => (Just(32), 17..100u32), 1 => (Just(32), 100..=1024u32)]
        .prop_map(|(side, step)| Pitch::new(side, step).unwrap())
}

fn at(pitch: Pitch) -> Settings {
    Settings::new().engine(Engine::Hashlife).pitch(pitch)
}

fn plain() -> Settings {
    Settings::new().engine(Engine::Hashlife).threads(1)
}

fn chaos(seed: u64) -> Pattern {
    Pattern::soup(128, 128, seed, 0.4).unwrap()
}

proptest! {
    #![proptest_config(cases(120))]

    #[test]
    fn any_pitch_matches_the_direct_stepper(
        pieces in proptest::collection::vec((soups(40), -99..99, 0..80u32), 1..3),
        rule in prop_oneof![Just("B3/S23"), Just("B36/S23"), Just("B3/S2-i34q"), Just("B2/S34H"), Just("B1/S1"), Just("B2/S/3"), Just("B2/S345/4")],
        generations in 0..120u64,
        pitch in pitches(),
    ) {
        let placed = pieces.into_iter().map(|(soup, near, far)| soup.shift((near, BigInt::from(near) << far)));
        let pattern = Pattern::from_cells(placed.flat_map(|it| Vec::from_iter(it.cells()))).unwrap();
        let rule: Rule = rule.parse().unwrap();
        let expected = direct::advance(&pattern, &rule, &Grid::plane(), generations).unwrap();
        let mut universe = Universe::new(pattern).with_rule(rule).with_settings(at(pitch));
        universe.advance(generations).unwrap();
        prop_assert_eq!(universe.pattern(), &expected);
    }

    #[test]
    fn long_runs_at_any_pitch_match_the_direct_stepper(soup in soups(12), generations in 1..2500u64, pitch in pitches()) {
        prop_assert_eq!(jumped(&soup, generations, at(pitch)), stepped(&soup, generations));
    }
}

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn far_generations_are_the_same_at_any_pitch(
        soup in soups(16),
        counts in any::<[u128; 2]>(),
        shifts in [0..128u32, 0..128u32],
        pitch in pitches(),
    ) {
        let [first, second] = [0, 1].map(|i| BigUint::from(counts[i] >> shifts[i]));
        let mut universe = Universe::new(soup.clone()).with_settings(at(pitch));
        universe.advance(first.clone()).unwrap();
        universe.advance(second.clone()).unwrap();
        prop_assert_eq!(universe.stats().pitch, pitch);
        prop_assert_eq!(universe.pattern(), &jumped(&soup, first + second, plain()));
    }

    #[test]
    fn collections_and_threads_change_nothing(
        seed in any::<u64>(),
        generations in 3000..5000u64,
        limit in prop_oneof![250_000..450_000usize, Just(1 << 30)],
        threads in prop_oneof![Just(1), Just(2), Just(32)],
        pitch in pitches(),
    ) {
        let settings = at(pitch).threads(threads).limits(Limits::new(limit));
        let mut universe = Universe::new(chaos(seed)).with_settings(settings);
        universe.advance(generations).unwrap();
        prop_assert_eq!(universe.stats().collections > 0, limit < 1 << 30);
        prop_assert!(universe.stats().peak_memory <= limit);
        prop_assert_eq!(universe.pattern(), &jumped(&chaos(seed), generations, plain()));
    }

    #[test]
    fn a_run_that_is_stopped_again_and_again_gives_the_same_cells(
        seed in any::<u64>(),
        generations in 3000..9000u64,
        limit in prop_oneof![Just(1 << 20), Just(1 << 30)],
        pitch in pitches(),
    ) {
        let mut universe = Universe::new(chaos(seed)).with_settings(at(pitch).limits(Limits::new(limit)));
        let mut expected = Universe::new(chaos(seed));
        for allowed in (0..).map(|tries| Duration::from_micros(50 * tries * tries)) {
            universe.set_deadline(Some(Instant::now() + allowed));
            let outcome = universe.advance_to(generations);
            expected.advance_to(universe.generation().clone()).unwrap();
            prop_assert_eq!(universe.pattern(), expected.pattern());
            if outcome.is_ok() {
                break;
            }
            prop_assert_eq!(outcome, Err(Error::TimedOut));
        }
        prop_assert_eq!(universe.generation(), &generations.into());
    }

    #[test]
    fn samples_and_views_are_true_at_any_pitch(soup in soups(30), step in 1..300u64, pitch in pitches()) {
        let mut running = Running::new(Universe::new(soup.clone()).with_settings(at(pitch)), 5 * step);
        let (mut expected, rect) = (Universe::new(soup), Rect::new(-7, 3, 40u8, 50u8));
        for generation in (1..=5).map(|row| row * step) {
            running.advance_to(generation).unwrap();
            expected.advance_to(generation).unwrap();
            prop_assert_eq!(running.sample().unwrap(), expected.sample());
            prop_assert_eq!(running.view(&rect).unwrap(), expected.pattern().crop(&rect).unwrap());
        }
    }
}

#[test]
fn a_ship_that_has_flown_far_is_centred_again_at_its_pitch() {
    let glider: Pattern = GLIDER.parse().unwrap();
    let mut universe = Universe::new(glider.clone()).with_settings(at("22/11".parse().unwrap()));
    let cells = BigUint::from(3u8).pow(100);
    universe.advance(&cells * 4u8).unwrap();
    universe.advance(400u16).unwrap();
    assert_eq!(universe.pattern(), &glider.shift((&cells + 100u8, &cells + 100u8)));
}

#[test]
fn a_pitch_changes_nothing_where_it_does_not_apply() {
    let (soup, torus) = (Pattern::soup(20, 20, 1, 0.4).unwrap(), "T40,40".parse().unwrap());
    for (rule, grid) in [("B03/S23", Grid::plane()), ("B3/S23", torus)] {
        let rule: Rule = rule.parse().unwrap();
        let expected = direct::advance(&soup, &rule, &grid, 77).unwrap();
        let universe = Universe::new(soup.clone()).with_rule(rule).with_grid(grid).unwrap();
        let mut universe = universe.with_settings(at("30/15".parse().unwrap()));
        universe.advance(77u8).unwrap();
        assert_eq!((universe.pattern(), universe.stats().pitch), (&expected, Pitch::PLAIN));
    }
}

#[test]
fn a_pitch_that_cannot_be_is_refused() {
    for text in ["31/15", "30/16", "14/7", "34/16", "32/1025", "32/0", "30", "30/15/1", "-30/15"] {
        assert!(matches!(text.parse::<Pitch>(), Err(Error::Unsupported(_))), "{text}");
    }
}

const FAR: u32 = 1 << 22;

/// The twin prime calculator, which is built of parts with period 30.
fn twin_primes() -> Universe {
    let file = "/usr/share/golly/Patterns/Life/Miscellaneous/twinprimes.rle";
    let pattern: Pattern = std::fs::read_to_string(file).unwrap().parse().unwrap();
    Universe::new(pattern).with_settings(Settings::new().threads(1))
}

/// Runs until another pitch has taken over, and holds the cells to those of plain Hashlife.
fn finds_the_pitch(universe: Universe) {
    let mut expected = universe.try_fork().unwrap().with_settings(plain());
    let mut running = Running::new(universe, FAR);
    while running.universe().unwrap().stats().pitch == Pitch::PLAIN {
        assert!(!running.advance_for(100_000_000).unwrap());
    }
    let found = running.finish();
    expected.advance_to(found.generation().clone()).unwrap();
    assert_eq!(found.pattern(), expected.pattern());
    assert_eq!(found.stats().pitch, Pitch::new(30, 15).unwrap());
}

#[test]
#[ignore = "needs the patterns of Debian's golly package"]
fn auto_finds_the_pitch_of_a_machine_of_golly_s() {
    finds_the_pitch(twin_primes());
}

#[test]
#[ignore = "needs the patterns of Debian's golly package"]
fn an_edit_to_a_machine_of_golly_s_in_the_middle_of_a_trial_is_kept() {
    let mut running = Running::new(twin_primes(), FAR);
    assert!(!running.advance_for(1_000_000).unwrap());
    let mut universe = running.finish();
    assert_eq!(universe.stats().pitch, Pitch::PLAIN);
    (0..3).for_each(|x| universe.set_state((x - 900, -900), 1).unwrap());
    finds_the_pitch(universe);
}
