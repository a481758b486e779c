//! Populations from proven laws, held to plain Hashlife.

use lifejump::analysis::population_by_law;
use lifejump::{BigUint, Engine, Pattern, Settings};

use super::{BLOCK, GLIDER, GOSPER_GUN, R_PENTOMINO, at, pattern, together, universe};

fn deep(phase: u32) -> BigUint {
    (BigUint::from(1_u8) << 20_000) + phase
}

#[test]
fn a_law_gives_the_population_in_every_phase() {
    let pulsing_ash = together([pattern(R_PENTOMINO), at("10o!", 3000, 0)]);
    for start in [pattern(GOSPER_GUN), pulsing_ash] {
        // Both laws have a period that divides 30, so a nearer generation in the same phase checks them.
        let start = universe(start, "B3/S23");
        for phase in [0, 1, 7, 19] {
            let near = deep(phase) % 30_u8 + 300_000_u32;
            let mut plain =
                start.try_fork().unwrap().with_settings(Settings::new().engine(Engine::Hashlife));
            plain.advance(near.clone()).unwrap();
            let first = plain.population();
            plain.advance(30_u8).unwrap();
            let expected = (plain.population() - &first) * ((deep(phase) - near) / 30_u8) + first;
            assert_eq!(population_by_law(&start, &deep(phase)), Ok(Some(expected)));
        }
    }
}

#[test]
fn growth_that_only_fits_a_law_is_not_used() {
    // The gun's stream will reach the block, long after any search has ended.
    let far = 10_i64.pow(17);
    let doomed = together([pattern(GOSPER_GUN), at(BLOCK, far + 13, far)]);
    assert_eq!(population_by_law(&universe(doomed, "B3/S23"), &deep(0)), Ok(None));
}

#[test]
fn only_auto_uses_a_law_and_only_far_ahead() {
    let pair: Pattern = together([pattern(GLIDER), at(BLOCK, -50, 0)]);
    let start = universe(pair, "B3/S23");
    assert_eq!(population_by_law(&start, &deep(0)), Ok(Some(9_u8.into())));
    assert_eq!(population_by_law(&start, &1000_u32.into()), Ok(None));
    let plain = start.with_settings(Settings::new().engine(Engine::Hashlife));
    assert_eq!(population_by_law(&plain, &deep(0)), Ok(None));
}
