//! Deadlines, cancellation and memory limits leave a universe that is right and can go on.

use std::time::{Duration, Instant};

use lifejump::{CancelHandle, Engine, Error, Grid, Limits, Pattern, Rule, Settings, direct};

use super::{ENGINES, GLIDER, after, picture, power, universe};

#[test]
fn a_cancelled_run_stays_at_a_true_generation() {
    let (start, spec) = (Pattern::soup(90, 70, 1, 0.5).unwrap(), "B34/S34:T90,70");
    for engine in ENGINES {
        let handle = CancelHandle::new();
        let settings =
            Settings::new().engine(engine).limits(Limits::default().cancel_handle(handle.clone()));
        let mut universe = universe(start.clone(), spec, settings);
        universe.on_progress(move |_| handle.cancel());
        assert_eq!(universe.advance(power(2, 64)), Err(Error::Cancelled));
        let reached = universe.generation().clone();
        assert!(reached > 0_u8.into());
        assert_eq!(*universe.pattern(), after(&start, spec, reached, Engine::Direct), "{engine}");
    }
}

#[test]
fn the_search_for_a_cycle_outlives_deadlines() {
    // The period, 8 * 3,000, is many times what one slice can step.
    let (start, spec) = (picture(GLIDER).shift((9, 9)), "Life:K100*,3000");
    let expected = after(&start, spec, power(2, 64), Engine::Hashlife);
    let mut universe = universe(start, spec, Settings::new().engine(Engine::Direct));
    let mut slice = || {
        universe.set_deadline(Some(Instant::now() + Duration::from_millis(5)));
        universe.advance_to(power(2, 64))
    };
    let outcome = (0..100_000).map(|_| slice()).find(|outcome| *outcome != Err(Error::TimedOut));
    assert_eq!(outcome, Some(Ok(())));
    assert_eq!(*universe.pattern(), expected);
}

#[test]
fn a_tight_memory_limit_changes_no_cell() {
    let (start, spec) = (Pattern::soup(300, 300, 2, 0.5).unwrap(), "Life:T300,300");
    let expected = after(&start, spec, 400_u32, Engine::Direct);
    for engine in ENGINES {
        let settings = Settings::new().engine(engine).limits(Limits::new(1 << 20));
        let mut universe = universe(start.clone(), spec, settings);
        universe.advance(400_u32).unwrap();
        assert_eq!(*universe.pattern(), expected, "{engine}");
        assert!(universe.stats().peak_memory <= 1 << 20, "{engine}");
    }
}

#[test]
fn the_direct_stepper_refuses_more_cells_than_fit() {
    let (many, pitch) = (power(2, 40), (4, 4));
    let blocks = picture("OO OO").tile(many.clone(), many, pitch).unwrap();
    let refused = direct::advance(&blocks, &Rule::life(), &Grid::plane(), 1);
    assert!(matches!(refused, Err(Error::OutOfMemory { .. })));

    let settings = Settings::new().engine(Engine::Direct).limits(Limits::new(1 << 20));
    let mut universe = universe(picture("O"), "B1/S012345678", settings);
    assert!(matches!(universe.advance(power(2, 64)), Err(Error::OutOfMemory { .. })));
    let reached = universe.generation().clone();
    let expected = after(&picture("O"), "B1/S012345678", reached, Engine::Hashlife);
    assert!(expected.population() > 100_u8.into());
    assert_eq!(*universe.pattern(), expected);
}
