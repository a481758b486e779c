//! Every engine and kernel against the definition.

use std::time::{Duration, Instant};

use fastrand::Rng;
use lifejump::{BigUint, Engine, Error, Grid, Kernel, Limits, Pattern, Settings, Universe, direct};

use super::{BOSCO, bug, random_history, random_rule, rule, soup, universe};

const ENGINES: [Engine; 3] = [Engine::Auto, Engine::Hashlife, Engine::Tiles];

/// Returns whether the cells were still alive and changing at the end.
fn agrees(random: &mut Rng, range: usize, grid: &str) -> bool {
    let grid: Grid = if grid.is_empty() { Grid::plane() } else { grid.parse().unwrap() };
    let generations = random.usize(1..20);
    let (rule, history) = random_history(random, range, &grid, generations);
    let (last, halfway) = (history.len() - 1, random.usize(..history.len()));
    for engine in ENGINES {
        let settings =
            Settings::new().engine(engine).kernel(random.choice(Kernel::available()).unwrap());
        let mut universe =
            universe(&history[0], &rule, &grid, settings.threads(random.usize(1..3)));
        for generation in [halfway, last] {
            universe.advance_to(generation).unwrap();
            assert_eq!(
                universe.pattern(),
                &history[generation],
                "{generation} of {rule} on {grid} by {engine}"
            );
        }
    }
    last > 0 && !history[last].is_empty() && history[last] != history[last - 1]
}

#[test]
fn random_rules_agree_on_the_plane() {
    let random = &mut Rng::with_seed(2);
    let ranges = [2, 2, 3, 3, 4, 5, 5, 6, 7, 8, 9, 12, 16, 17].repeat(8);
    let lively = ranges.into_iter().filter(|&range| agrees(random, range, "")).count();
    assert!(lively > 60, "only {lively} runs were of interest");
}

#[test]
fn random_rules_agree_on_tori_and_within_dead_edges() {
    let random = &mut Rng::with_seed(3);
    let grids = [
        "T1,1", "T3,7", "T23,19", "T130,21", "T0,9", "T17,0", "P4,3", "P33,40", "P129,20", "P13,0",
    ]
    .repeat(8);
    let is_lively = |grid: &&str| {
        let range = random.usize(2..7);
        agrees(random, range, grid)
    };
    let lively = grids.into_iter().filter(is_lively).count();
    assert!(lively > 30, "only {lively} runs were of interest");
}

/// The definition is too slow for these, but Hashlife and the tiles cut the plane in different places.
#[test]
fn large_soups_are_the_same_by_jumps_and_by_steps() {
    let (random, mut lively) = (&mut Rng::with_seed(4), 0);
    for (range, side, generations) in
        [(2, 300, 70_u32), (5, 300, 50), (11, 200, 20), (33, 150, 5)].repeat(4)
    {
        let states = random.u16(2..4);
        let (rule, start) =
            (random_rule(random, range, states), soup(random, (side, side), states));
        let grid = random.choice([Grid::plane(), Grid::torus(side, side + 9).unwrap()]).unwrap();
        let [jumped, stepped] = [Engine::Hashlife, Engine::Tiles].map(|engine| {
            let mut universe =
                universe(&start, &rule, &grid, Settings::new().engine(engine).threads(3));
            universe.advance(generations).unwrap();
            universe.into_pattern()
        });
        assert_eq!(jumped, stepped, "{rule} on {grid}");
        lively += usize::from(!jumped.is_empty());
    }
    assert!(lively > 8, "only {lively} runs were of interest");
}

#[test]
fn the_widest_sums_are_exact() {
    let start = Pattern::from_cells([(0, 0), (3, 1), (40, -70)]).unwrap();
    for text in [
        "R128,C2,S2,B2-3",
        "R128,C2,S,B2,N*",
        "R20,C2,S,B400-500,NG",
        "R256,C2,S,B150000-160000,NG",
    ] {
        let (rule, grid) = (rule(text), Grid::plane());
        let expected = direct::advance(&start, &rule, &grid, 1).unwrap();
        assert!(expected.population() > 3_u8.into(), "{text}");
        for engine in [Engine::Hashlife, Engine::Tiles] {
            let mut universe = universe(&start, &rule, &grid, Settings::new().engine(engine));
            universe.step().unwrap();
            assert_eq!(universe.pattern(), &expected, "{text} by {engine}");
        }
    }
}

#[test]
fn two_patterns_give_a_birth_where_neither_could() {
    // Each is in a tile of its own.
    let columns = Pattern::from_cells([(-3, 0), (-3, 1), (3, 0), (3, 1)]).unwrap();
    let (rule, grid) = (rule("R3,C2,S,B4"), Grid::torus(300, 300).unwrap());
    let mut universe =
        universe(&columns.shift((128, 9)), &rule, &grid, Settings::new().engine(Engine::Tiles));
    universe.step().unwrap();
    assert_eq!(universe.pattern(), &Pattern::from_cells((7..13).map(|y| (128, y))).unwrap());
}

#[test]
fn a_bug_flies_for_ever() {
    let periods = BigUint::from(10_u8).pow(100);
    for engine in [Engine::Auto, Engine::Hashlife] {
        let mut universe =
            universe(&bug(), &rule(BOSCO), &Grid::plane(), Settings::new().engine(engine));
        universe.advance(&periods * 6_u8).unwrap();
        assert_eq!(universe.pattern(), &bug().shift((&periods * 5_u8, 0)));
    }
    // It is back in its place after 61 periods.
    for engine in ENGINES {
        let torus = Grid::torus(61, 40).unwrap();
        let mut universe = universe(&bug(), &rule(BOSCO), &torus, Settings::new().engine(engine));
        universe.advance(&periods * 366_u16 + 12_u8).unwrap();
        assert_eq!(universe.pattern(), &bug().shift((10, 0)));
    }
}

#[test]
fn a_mirrored_or_shifted_grid_is_refused() {
    for grid in ["K20*,20", "C20,20", "S20", "T20+1,20"] {
        let (rule, grid) = (rule(BOSCO), grid.parse().unwrap());
        let refusal = universe(&bug(), &rule, &grid, Settings::new()).step().unwrap_err();
        assert!(refusal.to_string().contains(&format!("not on {grid}")), "{refusal}");
        assert_eq!(direct::advance(&bug(), &rule, &grid, 1), Err(refusal));
    }
}

#[test]
fn a_run_that_is_stopped_or_out_of_memory_keeps_a_true_generation() {
    let start =
        Universe::new(Pattern::soup(40, 40, 1, 0.5).unwrap()).with_rule(rule("R4,C3,S9-30,B6-11"));
    for engine in ENGINES {
        let soon = Limits::default().deadline(Some(Instant::now() + Duration::from_millis(30)));
        for limits in [soon, Limits::new(400_000)] {
            let mut universe = start
                .try_fork()
                .unwrap()
                .with_settings(Settings::new().engine(engine).limits(limits));
            let stop = universe.advance(100_000_u32).unwrap_err();
            assert!(matches!(stop, Error::TimedOut | Error::OutOfMemory { .. }), "{stop}");
            let mut expected =
                start.try_fork().unwrap().with_settings(Settings::new().engine(Engine::Tiles));
            expected.advance(universe.generation().clone()).unwrap();
            assert_eq!(universe.pattern(), expected.pattern(), "{engine}: {stop}");
        }
    }
}
