//! Whatever relies on the speed of light, which is now the range.

use std::collections::BTreeSet;

use fastrand::Rng;
use lifejump::analysis::{Fate, analyze};
use lifejump::{BigUint, Grid, Pattern, Point, Rect, Settings, Universe};

use super::{BOSCO, bug, random_history, rule, universe};

#[test]
fn windows_first_changes_and_envelopes_agree_with_the_definition() {
    let (random, mut beyond_range_1) = (&mut Rng::with_seed(5), 0);
    for grid in ["P0,0", "P0,0", "T70,61", "P60,75", "T0,30"].repeat(8) {
        let (grid, range): (Grid, _) = (grid.parse().unwrap(), random.usize(2..6));
        let (rule, history) = random_history(random, range, &grid, 12);
        let (start, last) =
            (|| universe(&history[0], &rule, &grid, Settings::new()), history.len() - 1);
        let ever: BTreeSet<_> =
            history.iter().flat_map(Pattern::cells).map(|it| (it.x, it.y)).collect();
        let envelope = start().envelope(last).unwrap();
        assert_eq!(envelope, Pattern::from_cells(ever.clone()).unwrap(), "{rule} on {grid}");

        for _ in 0..4 {
            let (x, y) = random.choice(&ever).unwrap().clone();
            let rect = Rect::new(x, y, 1, 1);
            let part = |generation: usize| history[generation].crop(&rect).unwrap();
            assert_eq!(
                start().window_after(&rect, &last.into()).unwrap(),
                part(last),
                "{rule} on {grid}"
            );
            let first_change = (0..=last).find(|&generation| part(generation) != part(0));
            assert_eq!(
                start().when(&rect, last).unwrap(),
                first_change.map(BigUint::from),
                "{rule} on {grid}"
            );
            let near = history[0].crop(&rect.grown(last)).unwrap();
            beyond_range_1 += usize::from(grid.is_plane() && near.is_empty());
        }
    }
    assert!(beyond_range_1 > 3, "only {beyond_range_1} cells were reached faster than in Life");
}

fn under_bosco(cells: Pattern) -> Universe {
    Universe::new(cells).with_rule(rule(BOSCO))
}

#[test]
fn a_far_arrival_is_found() {
    let distance = BigUint::from(10_u8).pow(30) * 5_u8;
    let arrival = |x: BigUint| {
        under_bosco(bug()).when(&Rect::new(x + 20_u8, 0, 1, 11), &distance * 2_u8).unwrap().unwrap()
    };
    assert_eq!(arrival(distance.clone()), arrival(BigUint::ZERO) + &distance / 5_u8 * 6_u8);
}

#[test]
fn a_bug_is_a_spaceship() {
    let verdict = analyze(&under_bosco(bug())).unwrap();
    assert_eq!((verdict.fate, verdict.proven), (Fate::Spaceship, true));
    assert_eq!((verdict.period, verdict.displacement), (Some(6_u8.into()), Some(Point::new(5, 0))));
}

/// A still life of Bosco's rule.
fn block(x: i64) -> Pattern {
    Pattern::from_cells((0..36).map(|at| (x + at % 6, at / 6))).unwrap()
}

#[test]
fn the_census_takes_apart_what_lives_alone() {
    let cells = bug().union(&block(-40)).unwrap().union(&block(-28)).unwrap();
    let verdict = analyze(&under_bosco(cells)).unwrap();
    assert_eq!((verdict.fate, verdict.lifespan), (Fate::Settles, Some(BigUint::ZERO)));
    let census = verdict.census.unwrap();
    let kinds: Vec<_> =
        census.iter().map(|it| (it.apgcode.split('_').next().unwrap(), it.count)).collect();
    assert_eq!(kinds, [("xs36", 2), ("xq6", 1)]);
}

#[test]
fn a_ship_that_passes_within_range_of_a_still_life_is_seen_to_disturb_it() {
    let mut disturbed = 0;
    for gap in 3..12 {
        let cells = bug().union(&block(5000).shift((0, 10 + gap))).unwrap();
        let mut later = under_bosco(cells.clone());
        later.advance(6600_u16).unwrap();
        let undisturbed = bug().shift((5500, 0)).union(&block(5000).shift((0, 10 + gap))).unwrap();
        if *later.pattern() != undisturbed {
            let verdict = lifejump::analysis::Analyzer::new()
                .generations(7000_u16)
                .analyze(&under_bosco(cells))
                .unwrap();
            assert!(verdict.lifespan.is_none_or(|it| it > 5900_u16.into()), "a gap of {gap}");
            disturbed += 1;
        }
    }
    assert!(disturbed > 0);
}

#[test]
fn a_long_run_is_verified_on_windows() {
    let verification = under_bosco(bug()).advance_verified(&1_000_000_u32.into()).unwrap();
    assert!(
        verification.passed() && verification.to_string().contains("on 32 windows"),
        "{verification}"
    );
}
