//! Opposed streams of ships: far apart, missing narrowly, and colliding.

use lifejump::{Engine, Pattern, Point, Settings, Symmetry, Universe};
use proptest::prelude::*;

use super::{every_way, jumped, stepped};
use crate::common::{GLIDER, cases};

const SPACESHIP: &str = "o2bo$4bo$o3bo$b4o!";

fn placed(rle: &str, at: (i64, i64)) -> Vec<Point> {
    rle.parse::<Pattern>().unwrap().shift(at).cells().collect()
}

/// Two streams with these gaps between ships, heading for each other on lanes `apart` cells apart.
fn opposed(diagonal: bool, gaps: [&[i64]; 2], apart: i64) -> Vec<Point> {
    let stream = |gaps: &[i64]| {
        let mut behind = 0;
        let ship = |gap: &i64| {
            behind -= gap;
            if diagonal { placed(GLIDER, (behind, behind)) } else { placed(SPACESHIP, (behind, 0)) }
        };
        gaps.iter().flat_map(ship).collect::<Vec<_>>()
    };
    let returning = stream(gaps[1]).into_iter().map(|cell| &Point::new(0, apart) - &cell);
    stream(gaps[0]).into_iter().chain(returning).collect()
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn opposed_streams_match_the_direct_stepper(
        diagonal in any::<bool>(),
        gaps in [proptest::collection::vec(9..40i64, 1..6), proptest::collection::vec(9..40i64, 1..6)],
        apart in 0..50i64,
        obstacle in proptest::option::weighted(0.3, (-30..30i64, -30..50i64)),
        symmetry in 0..8usize,
        generations in prop_oneof![Just(256), Just(512), 1..600u64],
    ) {
        let block = obstacle.map(|at| placed("2o$2o!", at)).unwrap_or_default();
        let cells = opposed(diagonal, [&gaps[0], &gaps[1]], apart).into_iter().chain(block);
        let pattern = Pattern::from_cells(cells.map(|cell| Symmetry::ALL[symmetry].apply(&cell))).unwrap();

        // In two runs, so that the second starts from sorted layers.
        let mut universe = Universe::new(pattern.clone()).with_settings(Settings::new().engine(Engine::Stream));
        universe.advance(generations / 8).unwrap();
        universe.advance_to(generations).unwrap();
        prop_assert_eq!(universe.pattern(), &stepped(&pattern, generations));
    }
}

#[test]
fn three_ships_that_meet_at_the_edge_of_a_node_leave_one_glider() {
    let ships =
        [placed(GLIDER, (-3, -10)), placed("3o$o$bo!", (34, 32)), placed(SPACESHIP, (15, 21))];
    let scene = Pattern::from_cells(ships.concat()).unwrap();
    for (symmetry, settings) in
        Symmetry::ALL.into_iter().flat_map(|s| every_way().map(move |way| (s, way)))
    {
        let turned = scene.transform(symmetry).unwrap();
        assert_eq!(jumped(&turned, 256u16, settings).population(), 5u8.into());
    }
}

/// `auto` goes by counted work, so on one thread it changes engine at the same point in every run.
#[test]
fn two_layers_solve_far_fewer_squares_on_long_streams_and_auto_changes_to_them_in_time() {
    let gaps = |seed: i64| (0..3000).map(|i| 12 + (i * i * seed) % 1009 % 37).collect::<Vec<_>>();
    let pattern = Pattern::from_cells(opposed(true, [&gaps(5), &gaps(11)], 90)).unwrap();
    let [plain, layered, auto] = [Engine::Hashlife, Engine::Stream, Engine::Auto].map(|engine| {
        let mut universe =
            Universe::new(pattern.clone()).with_settings(Settings::new().engine(engine).threads(1));
        universe.advance(1u32 << 18).unwrap();
        universe
    });
    assert_eq!([layered.pattern(), auto.pattern()], [plain.pattern(); 2]);
    assert_eq!(auto.stats().engine, Engine::Stream);
    let solved = [plain, layered, auto].map(|universe| universe.stats().solved);
    assert!(solved[0] > 4 * solved[1] && solved[0] > 3 * solved[2], "{solved:?}");
}
