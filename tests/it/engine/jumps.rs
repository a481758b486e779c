//! Jumps of any length, from anywhere.

use lifejump::{BigInt, BigUint, Engine, Error, Pattern, Settings, Universe};
use proptest::prelude::*;

use super::{every_way, jumped, soups, stepped};
use crate::common::{GLIDER, cases};

/// Small, negative and huge offsets, many of them next to a border between nodes.
fn offsets() -> impl Strategy<Value = BigInt> {
    (0..200u32, -2..=2, -40..40)
        .prop_map(|(log2, times, near)| (BigInt::from(times) << log2) + near)
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn far_apart_soups_match_the_direct_stepper(
        pieces in proptest::collection::vec((soups(24), offsets(), offsets()), 1..4),
        generations in 0..150u64,
    ) {
        let cells = pieces.into_iter().flat_map(|(soup, x, y)| soup.shift((x, y)).cells().collect::<Vec<_>>());
        let pattern = Pattern::from_cells(cells).unwrap();
        let expected = stepped(&pattern, generations);
        for settings in every_way() {
            prop_assert_eq!(&jumped(&pattern, generations, settings), &expected);
        }
    }

    #[test]
    fn long_runs_match_the_direct_stepper(soup in soups(12), generations in 0..1500u64) {
        prop_assert_eq!(jumped(&soup, generations, Settings::new()), stepped(&soup, generations));
    }

    #[test]
    fn two_jumps_make_one(soup in soups(20), counts in any::<[u128; 2]>(), shifts in [0..128u32, 0..128u32]) {
        let [first, second] = [0, 1].map(|i| BigUint::from(counts[i] >> shifts[i]));
        let mut universe = Universe::new(soup.clone());
        universe.advance(first.clone()).unwrap();
        universe.advance(second.clone()).unwrap();
        prop_assert_eq!(universe.pattern(), &jumped(&soup, first + second, Settings::new()));
    }
}

#[test]
fn a_count_with_thousands_of_set_bits_needs_no_deep_stack() {
    let glider: Pattern = GLIDER.parse().unwrap();
    let cells = BigUint::from(7u8).pow(3000);
    let expected = glider.clone().shift((cells.clone(), cells.clone()));
    for engine in [Engine::Hashlife, Engine::Stream] {
        assert_eq!(jumped(&glider, &cells * 4u8, Settings::new().engine(engine)), expected);
    }
}

#[test]
fn what_was_remembered_under_one_rule_is_not_used_under_another() {
    let soup = Pattern::soup(40, 40, 7, 0.5).unwrap();
    let highlife = || "B36/S23".parse().unwrap();
    let mut first = Universe::new(soup);
    first.advance(40u8).unwrap();
    let expected =
        lifejump::direct::advance(first.pattern(), &highlife(), first.grid(), 40).unwrap();

    let mut second = Universe::new(first.into_pattern()).with_rule(highlife());
    second.advance(40u8).unwrap();
    assert_eq!(second.pattern(), &expected);
}

#[test]
fn life_does_not_run_backwards() {
    let mut universe = Universe::new(Pattern::new()).with_generation(10u8);
    assert!(matches!(universe.advance_to(9u8), Err(Error::PastGeneration { .. })));
}
