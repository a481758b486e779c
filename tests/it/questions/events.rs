//! `when` and envelopes, against every generation of the direct stepper.

use fastrand::Rng;
use lifejump::{
    BigInt, BigUint, CancelHandle, Engine, Error, Grid, Kernel, Limits, Pattern, Point, Rect,
    Settings, Universe,
};

use super::{Cells, GRIDS, cells, named, random_universe};

fn history(start: &Universe, generations: u32) -> Vec<Cells> {
    let mut plain =
        start.try_fork().unwrap().with_settings(Settings::new().engine(Engine::Direct).threads(1));
    let mut history = vec![cells(plain.pattern())];
    for _ in 0..generations {
        plain.step().unwrap();
        history.push(cells(plain.pattern()));
    }
    history
}

fn random_settings(random: &mut Rng) -> Settings {
    Settings::new().kernel(random.choice(Kernel::available()).unwrap()).threads(random.usize(1..3))
}

#[test]
fn both_agree_with_the_stepper_under_every_rule_and_on_every_grid() {
    let (random, mut late, mut never) = (&mut Rng::with_seed(18), 0, 0);
    for grid in GRIDS.repeat(16) {
        let (start, generations) = (random_universe(random, grid), random.u32(..70));
        let (history, about) =
            (history(&start, generations), format!("{generations} of {start:?}"));

        let mut universe = start.try_fork().unwrap().with_settings(random_settings(random));
        let ever = history.iter().flat_map(|cells| cells.keys().map(|cell| (cell.clone(), 1)));
        let lives = |steps: usize| {
            start.try_fork().unwrap().with_generation(start.generation() + steps).background_alive()
        };
        if (0..history.len()).any(lives) {
            assert!(
                matches!(universe.envelope(generations), Err(Error::Unsupported(_))),
                "{about}"
            );
        } else {
            assert_eq!(cells(&universe.envelope(generations).unwrap()), ever.collect(), "{about}");
            assert_eq!(Some(&cells(universe.pattern())), history.last(), "{about}");
        }

        for _ in 0..6 {
            let (x, y, width, height) = (
                random.i32(-20..25),
                random.i32(-20..25),
                random.i32(..4).rem_euclid(4),
                random.i32(1..4),
            );
            let positions =
                (x..x + width).flat_map(|x| (y..y + height).map(move |y| Point::new(x, y)));
            let watched: Vec<_> =
                positions.filter_map(|position| start.grid().locate(&position)).collect();
            let state = |steps: usize, cell| {
                history[steps].get(cell).unwrap_or(&0) ^ u8::from(lives(steps))
            };
            let expected = (0..history.len())
                .position(|steps| watched.iter().any(|cell| state(steps, cell) != state(0, cell)));
            let (rect, mut universe) = (
                Rect::new(x, y, width, height),
                start.try_fork().unwrap().with_settings(random_settings(random)),
            );
            let found = universe.when(&rect, generations).unwrap();
            assert_eq!(
                found,
                expected.map(|steps| start.generation() + steps),
                "{rect} in {about}"
            );
            let steps = usize::try_from(universe.generation() - start.generation()).unwrap();
            assert_eq!(cells(universe.pattern()), history[steps], "{rect} in {about}");
            let inside = watched
                .iter()
                .collect::<std::collections::BTreeSet<_>>()
                .into_iter()
                .filter(|cell| history[steps].contains_key(cell));
            assert_eq!(universe.sample_in(&rect).unwrap().population, inside.count().into());
            (late, never) =
                (late + usize::from(expected > Some(8)), never + usize::from(expected.is_none()));
        }
    }
    assert!(late > 40 && never > 100, "{late} late changes, and {never} that never came");
}

#[test]
fn a_cell_that_a_glider_only_touches_is_seen_among_far_cells_and_under_a_tight_cap() {
    let glider = named("glider");
    let history = history(&glider, 1300);
    let far = Pattern::soup(200, 200, 3, 0.4).unwrap().shift((-(1i64 << 30), 5));
    let both = (glider.pattern() | &far).unwrap();
    for (cell, cap) in
        [((300, 300), 1 << 30), ((200, 202), 1 << 30), ((310, 309), 2 << 20), ((250, 249), 2 << 20)]
    {
        let expected = history.iter().position(|cells| cells.contains_key(&cell.into()));
        let mut universe =
            Universe::new(both.clone()).with_settings(Settings::new().limits(Limits::new(cap)));
        let found = universe.when(&Rect::new(cell.0, cell.1, 1, 1), 1300u32).unwrap();
        assert_eq!(found, expected.map(BigUint::from), "{cell:?}");
        assert!(cap > 2 << 20 || universe.stats().collections > 0);
    }
}

#[test]
fn the_gun_reaches_a_rectangle_when_lifelib_says_and_by_the_same_law_far_away() {
    for x in [BigInt::from(300), 600.into(), 900.into(), BigInt::from(10).pow(20) * 3] {
        let found = named("gosper-gun")
            .when(&Rect::new(x.clone(), &x - 30, 30, 30), BigUint::from(10u8).pow(60));
        assert_eq!(found.unwrap().map(BigInt::from), Some(x * 4 - 70));
    }
}

#[test]
fn a_late_change_is_found_in_a_place_of_any_size() {
    let (random, mut late) = (&mut Rng::with_seed(24), 0);
    for seed in 0..12 {
        let soup = Pattern::soup(24, 24, seed, 0.4).unwrap().shift((random.i8(..), random.i8(..)));
        let start = Universe::new(soup);
        let history = history(&start, 900);
        for _ in 0..12 {
            let (cell, _) = history[900].iter().nth(random.usize(..history[900].len())).unwrap();
            let side = 1 << random.u8(..6);
            let (left, top) = (random.i32(0..side), random.i32(0..side));
            let rect = Rect::new(&cell.x - left, &cell.y - top, side, side);
            let inside = |cells: &Cells| {
                Vec::from_iter(cells.keys().filter(|it| rect.contains(it)).cloned())
            };
            let expected = history.iter().position(|cells| inside(cells) != inside(&history[0]));
            let mut universe = start.try_fork().unwrap();
            assert_eq!(universe.when(&rect, 900u32), Ok(expected.map(Into::into)), "{seed} {rect}");
            assert!(expected.is_none_or(|steps| cells(universe.pattern()) == history[steps]));
            late += usize::from(expected > Some(200));
        }
    }
    assert!(late > 20, "only {late} changes were late");
}

#[test]
fn the_work_of_when_grows_with_the_digits_and_not_their_square() {
    let solved = |digits: u32, side: BigInt| {
        let (x, mut gun) = (BigInt::from(10).pow(digits) * 3_u8, named("gosper-gun"));
        let rect = Rect::new(x.clone(), &x - 30, side.clone(), side);
        let found = gun.when(&rect, BigUint::from(10u8).pow(300)).unwrap();
        assert!(found.is_some_and(|found| (BigInt::from(found) - x * 4_u8).bits() < 8));
        gun.stats().solved
    };
    for side in [BigInt::from(30), BigInt::from(10).pow(200)] {
        let [near, far] = [30, 90].map(|digits| solved(digits, side.clone()));
        assert!(far < 5 * near, "{near} squares, and then {far}");
    }
}

#[test]
fn far_jumps_that_do_not_fit_end_the_run() {
    let x = BigInt::from(10).pow(100) * 3_u8;
    for mebibytes in [2, 3] {
        let mut gun =
            named("gosper-gun").with_settings(Settings::new().limits(Limits::new(mebibytes << 20)));
        let found = gun.when(&Rect::new(x.clone(), &x - 30, 30, 30), BigUint::from(10u8).pow(160));
        assert!(matches!(found, Err(Error::OutOfMemory { .. })), "{found:?}");
    }
}

#[test]
fn a_ship_is_traced_for_only_a_few_laps_of_any_torus() {
    let far = BigUint::from(10u8).pow(100);
    for grid in ["T3001,3011", "T3011,3001", "K3001,3011*"] {
        let mut ship = named("lwss").with_grid(grid.parse().unwrap()).unwrap();
        assert_eq!(ship.when(&Rect::new(500, 500, 1, 1), far.clone()), Ok(None));
        assert!(*ship.generation() < BigUint::from(100 * 3001_u32), "{grid}: {ship:?}");
    }
}

#[test]
fn envelopes_have_lifelibs_populations() {
    assert_eq!(named("r-pentomino").envelope(1103u32).unwrap().population(), 8403u32.into());
    assert_eq!(named("acorn").envelope(5206u32).unwrap().population(), 57_659u32.into());
}

#[test]
fn a_grid_that_repeats_is_not_traced_for_ever() {
    let (far, torus) = (BigUint::from(10u8).pow(100), Grid::torus(40, 40).unwrap());
    let start = named("glider").with_grid(torus).unwrap();
    assert_eq!(start.try_fork().unwrap().when(&Rect::new(20, 0, 3, 3), far.clone()), Ok(None));
    let mut long = start.try_fork().unwrap();
    assert_eq!(long.envelope(far.clone()), start.try_fork().unwrap().envelope(160u32));
    assert_eq!((long.generation(), long.pattern()), (&far, start.pattern()));
}

#[test]
fn both_can_be_cancelled() {
    let handle = CancelHandle::new();
    let mut acorn = named("acorn")
        .with_settings(Settings::new().limits(Limits::default().cancel_handle(handle.clone())));
    handle.cancel();
    assert_eq!(acorn.when(&Rect::new(50, 50, 1, 1), 1000u32), Err(Error::Cancelled));
    assert_eq!(acorn.envelope(1000u32), Err(Error::Cancelled));
}
