//! One `Limits` for a whole job, and the ways to change a universe without losing it.

use std::time::Instant;

use lifejump::{CancelHandle, Error, Grid, Limits, Pattern, Rect, Settings, Symmetry, Universe};
use lifejump::{direct, format};

fn soup(side: u64, limits: &Limits) -> Pattern {
    let mut soup = Pattern::soup(side, side, 1, 0.5).unwrap();
    soup.set_limits(limits.clone());
    soup
}

#[test]
fn copies_share_their_limits() {
    let limits = Limits::new(1 << 20);
    let mut soup = soup(900, &limits);
    let copies: Vec<_> = (0..20).map_while(|_| soup.try_clone().ok()).collect();
    assert!((2..10).contains(&copies.len()), "{}", copies.len());
    assert!(copies.iter().map(Pattern::memory).sum::<usize>() < limits.memory_limit());
    assert!(matches!(soup.same_cells(&copies[0]), Err(Error::OutOfMemory { .. })));
    assert!(soup.clone() == copies[0], "these two have no way to fail");

    drop(copies);
    soup.set_limits(Limits::new(1 << 20));
    assert_eq!(limits.memory_available(), limits.memory_limit());
}

#[test]
fn a_copy_fits_any_budget_that_has_room_for_its_squares() {
    let soup = Pattern::soup(2000, 2000, 1, 0.5).unwrap();
    for limit in (800_000..3_000_000).step_by(50_000) {
        assert_eq!(soup.copy_within(&Limits::new(limit)).as_ref(), Ok(&soup), "{limit}");
    }
}

#[test]
fn the_algebra_and_the_direct_stepper_can_be_stopped() {
    let handle = CancelHandle::new();
    let limits = Limits::new(1 << 30).cancel_handle(handle.clone());
    let overdue = Limits::new(1 << 30).deadline(Some(Instant::now()));
    let (cancelled, late) = (soup(300, &limits), soup(300, &overdue));
    handle.cancel();
    for (soup, error) in [(&cancelled, Error::Cancelled), (&late, Error::TimedOut)] {
        let outcomes = [
            soup.transform(Symmetry::Rotate90),
            soup.crop(&Rect::new(1, 1, 290, 290)),
            soup | soup,
            soup.tile(99u8, 99u8, (301, 301)),
            soup.fold(&101u8.into(), &101u8.into()),
            direct::advance(soup, &"B3/S23".parse().unwrap(), &Grid::plane(), 1 << 40),
        ];
        outcomes.into_iter().for_each(|outcome| assert_eq!(outcome, Err(error.clone())));
    }
    handle.reset();
    assert_eq!((&cancelled | &cancelled).unwrap(), late);
}

#[test]
fn a_run_leaves_room_to_count_and_returns_all_that_it_took() {
    let limits = Limits::new(2 << 20);
    let settings = Settings::new().limits(limits.clone());
    let mut universe =
        Universe::new(Pattern::soup(500, 500, 1, 0.5).unwrap()).with_settings(settings);
    for _ in 0..10 {
        universe.advance(100u8).unwrap();
        assert_eq!(universe.measure().0, universe.population());
        assert!(limits.memory_available() > 0);
    }
    assert!(universe.stats().collections > 0);
    drop(universe);
    assert_eq!(limits.memory_available(), limits.memory_limit());
}

#[test]
fn a_universe_survives_a_grid_that_is_too_small_and_becomes_a_document_again() {
    let document = format::parse("#N Glider\n#C It flies.\nx = 3, y = 3\nbo$2bo$3o!").unwrap();
    let mut expected = document.metadata.clone();
    let mut universe = Universe::from_document(document).unwrap();
    let refusal = universe.set_grid(Grid::torus(2, 2).unwrap());
    assert!(matches!(refusal, Err(Error::OutsideGrid { .. })));

    (expected.rule, expected.grid) = ("B36/S23".parse().unwrap(), Grid::torus(9, 9).unwrap());
    universe.set_rule(expected.rule.clone());
    universe.set_grid(expected.grid.clone()).unwrap();
    universe.advance(36u8).unwrap();
    expected.generation = 36u8.into();
    let document = universe.try_fork().unwrap().into_document();
    assert_eq!(document.metadata, expected);
    assert_eq!(document.pattern, "bo$2bo$3o!".parse().unwrap());
}

/// The search for a cycle keeps a root, which a collection between two runs makes void.
#[test]
fn a_collection_between_runs_does_not_confuse_the_search_for_a_cycle() {
    let on_torus = |settings| {
        let soup = Universe::new(Pattern::soup(200, 200, 5, 0.4).unwrap());
        soup.with_grid(Grid::torus(200, 200).unwrap()).unwrap().with_settings(settings)
    };
    let hashlife = Settings::new().engine(lifejump::Engine::Hashlife);
    let (mut tight, mut plain) =
        (on_torus(hashlife.limits(Limits::new(150_000))), on_torus(Settings::new()));
    for _ in 0..60 {
        tight.advance(97u8).unwrap();
        tight.to_document().unwrap();
        plain.advance(97u8).unwrap();
        assert_eq!(tight.pattern(), plain.pattern());
    }
}
