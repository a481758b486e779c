//! Every engine and kernel against the direct stepper, on random rules and every kind of grid.

use fastrand::Rng;
use lifejump::analysis::{Fate, analyze};
use lifejump::format::parse;
use lifejump::{
    BigUint, Engine, Error, Grid, Kernel, Limits, Pattern, Rect, Rule, Settings, Universe, direct,
};

use super::{CLOCK, random_rule, soup};

const ENGINES: [Engine; 5] =
    [Engine::Auto, Engine::Hashlife, Engine::Stream, Engine::Tiles, Engine::Direct];

fn universe(start: &Pattern, rule: &Rule, grid: &Grid, settings: Settings) -> Universe {
    Universe::new(start.clone())
        .with_rule(rule.clone())
        .with_grid(grid.clone())
        .unwrap()
        .with_settings(settings)
}

#[test]
fn every_kernel_agrees_with_the_stepper_on_the_plane() {
    let (random, mut changed) = (&mut Rng::with_seed(4), 0);
    for _ in 0..100 {
        let (rule, generations) = (random_rule(random), random.u64(1..24));
        let (size, tenths) = ((random.u32(1..30), random.u32(1..30)), random.u8(1..10));
        let start = soup(random, size, rule.states(), tenths).shift((random.i8(..), random.i8(..)));
        let expected = direct::advance(&start, &rule, &Grid::plane(), generations).unwrap();
        changed += usize::from(expected != start && !expected.is_empty());
        for kernel in Kernel::available() {
            let settings = Settings::new().kernel(kernel).engine(ENGINES[random.usize(..4)]);
            let mut universe = universe(&start, &rule, &Grid::plane(), settings);
            universe.advance(generations).unwrap();
            assert_eq!(universe.pattern(), &expected, "{generations} of {rule} on {kernel}");
        }
    }
    assert!(changed > 70, "only {changed} runs were of interest");
}

#[test]
fn every_engine_agrees_with_the_stepper_on_every_grid() {
    let random = &mut Rng::with_seed(5);
    let grids = [
        "T13,9",
        "P13,9",
        "T70,9",
        "T13+4,9",
        "T13,9-2",
        "K14*,9",
        "K13,10*+1",
        "C13,9",
        "S13",
        "T0,9",
        "P13,0",
    ];
    for grid in grids.repeat(5) {
        let (rule, grid, generations) =
            (random_rule(random), grid.parse().unwrap(), random.u64(1..50));
        let start = soup(random, (13, 9), rule.states(), 5);
        let expected = direct::advance(&start, &rule, &grid, generations).unwrap();
        for (engine, &kernel) in ENGINES.into_iter().zip(Kernel::available().iter().cycle()) {
            let mut universe =
                universe(&start, &rule, &grid, Settings::new().engine(engine).kernel(kernel));
            universe.advance(generations).unwrap();
            assert_eq!(universe.pattern(), &expected, "{generations} of {rule}:{grid} by {engine}");
        }
    }
}

#[test]
fn a_tight_cap_and_many_threads_change_no_cell() {
    let rule: Rule = "345/2/4".parse().unwrap();
    let start = soup(&mut Rng::with_seed(6), (100, 100), 2, 4);
    let after = |settings: Settings| {
        let mut universe =
            universe(&start, &rule, &Grid::plane(), settings.engine(Engine::Hashlife));
        universe.advance(300_u16).unwrap();
        (universe.stats().collections, universe.into_pattern())
    };
    let (_, plain) = after(Settings::new().threads(1));
    let (collections, capped) = after(Settings::new().limits(Limits::new(1 << 20)));
    assert!(collections > 0);
    assert_eq!((&capped, &after(Settings::new().threads(8)).1), (&plain, &plain));
}

#[test]
fn a_ship_with_a_tail_is_found_and_its_periods_are_skipped() {
    let ship =
        || Universe::from_document(parse("x = 2, y = 2, rule = /2/3\nBA$BA!").unwrap()).unwrap();
    let (mut far, distance) = (ship(), BigUint::from(10_u8).pow(3000));
    far.advance(distance.clone()).unwrap();
    assert!(far.stats().has_skipped);
    assert_eq!(far.into_pattern(), ship().into_pattern().shift((distance, 0)));

    let verdict = analyze(&ship()).unwrap();
    assert_eq!((verdict.fate, verdict.proven,), (Fate::Spaceship, true));
    assert_eq!(verdict.census.unwrap()[0].apgcode, "xq1_03_3");
}

#[test]
fn a_cycle_counts_states_and_not_only_which_cells_live() {
    let clock = Universe::from_document(parse(CLOCK).unwrap()).unwrap();
    let verdict = analyze(&clock).unwrap();
    assert_eq!((verdict.fate, verdict.period), (Fate::Oscillator, Some(10_u8.into())));

    let mut later = clock.try_fork().unwrap();
    assert!(later.advance_verified(&1007_u16.into()).unwrap().passed());
    let rect = Rect::new(4, 0, 9, 2);
    assert_eq!(clock.window_after(&rect, &1007_u16.into()), later.pattern().crop(&rect));
}

#[test]
fn a_state_that_the_rule_lacks_is_refused() {
    let mut universe = Universe::new(Pattern::from_states([((0, 0), 3)]).unwrap());
    assert!(matches!(universe.step(), Err(Error::Unsupported(cause)) if cause.contains("state 3")));
    universe.set_rule("WireWorld".parse().unwrap());
    assert!(universe.set_state((1, 0), 4).is_err());
    universe.set_state((1, 0), 1).unwrap();
    universe.step().unwrap();
    assert_eq!((universe.state((0, 0)), universe.state((1, 0))), (1, 2));

    // Once only state 1 is left, the same cells can go on under Life.
    universe.set_state((1, 0), 1).unwrap();
    universe.set_state((2, 0), 1).unwrap();
    universe.set_rule(Rule::life());
    universe.step().unwrap();
    assert_eq!(universe.into_pattern(), Pattern::from_cells([(1, -1), (1, 0), (1, 1)]).unwrap());
}
