//! Results on tori that other programs gave.

use lifejump::{Engine, Grid, Pattern, Rule, direct};

use super::{ENGINES, GLIDER, R_PENTOMINO, after, picture, power};

fn cells(list: &[(i32, i32)]) -> Pattern {
    Pattern::from_cells(list.iter().copied()).unwrap()
}

/// The first generation that comes back, and how long it takes.
fn start_and_period(pattern: &Pattern, width: u32, height: u32) -> (usize, usize) {
    let mut seen = std::collections::HashMap::new();
    let torus = Grid::torus(width, height).unwrap();
    let mut generations = direct::generations(pattern, &Rule::life(), &torus).enumerate();
    let mut repeat = |(now, cells): (usize, lifejump::Result<Pattern>)| {
        seen.insert(cells.unwrap().digest(), now).map(|before| (before, now - before))
    };
    generations.find_map(&mut repeat).unwrap()
}

#[test]
fn a_glider_and_two_sparks_on_ten_by_ten() {
    let start = cells(&[(3, 3), (4, 3), (5, 3), (5, 2), (4, 1), (0, 0), (1, 1)]);
    let expected = [
        (power(1, 1), [(3, 2), (4, 3), (4, 4), (5, 2), (5, 3)]),
        (power(9, 1), [(5, 4), (6, 5), (6, 6), (7, 4), (7, 5)]),
        (power(2, 64), [(7, 7), (8, 5), (8, 7), (9, 6), (9, 7)]),
    ];
    for engine in ENGINES {
        for (generation, list) in expected.clone() {
            assert_eq!(after(&start, "Life:T10,10", generation, engine), cells(&list), "{engine}");
        }
    }
    assert_eq!(start_and_period(&start, 10, 10), (1, 40));
}

#[test]
fn periods_are_those_of_the_whole_grid() {
    assert_eq!(start_and_period(&picture(GLIDER), 10, 10), (0, 40));
    assert_eq!(start_and_period(&picture(GLIDER), 100, 37), (0, 14_800));
    assert_eq!(start_and_period(&picture("..OOO OOO.."), 8, 8), (0, 48));
    assert_eq!(start_and_period(&picture(R_PENTOMINO), 10, 10), (108, 1));
    assert_eq!(start_and_period(&picture(R_PENTOMINO), 100, 37), (518, 2));
    assert_eq!(start_and_period(&picture(R_PENTOMINO), 128, 128), (758, 512));
}

#[test]
fn populations_at_two_to_the_64() {
    let cases = [
        ("..OOO OOO..", "Life:T8,8", 18_u32),
        (R_PENTOMINO, "Life:T10,10", 0),
        (R_PENTOMINO, "Life:T100,37", 28),
        (R_PENTOMINO, "Life:T128,128", 149),
        (GLIDER, "Life:T100,37", 5),
    ];
    for (start, spec, population) in cases {
        let [auto, hashlife, tiles, direct] =
            ENGINES.map(|e| after(&picture(start), spec, power(2, 64), e));
        assert_eq!(auto.population(), population.into(), "{spec}");
        assert_eq!([&auto; 3], [&hashlife, &tiles, &direct], "{spec}");
    }
}

#[test]
fn the_r_pentomino_dies_at_108_on_ten_by_ten() {
    let at = |generation: u32| after(&picture(R_PENTOMINO), "Life:T10", generation, Engine::Auto);
    assert!(!at(107).is_empty() && at(108).is_empty());
}
