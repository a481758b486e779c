//! Windows and verified jumps, on every kind of rule and grid.

use lifejump::{BigUint, Grid, Pattern, Point, Rect, Universe};
use proptest::prelude::*;
use proptest::sample::select;

use super::model::*;
use crate::common::{GOSPER_GUN, cases};

const RULES: [&str; 6] = ["B3/S23", "B2/S", "B2/S34H", "W30", "B013/S23", "B0123478/S01234678"];
const GRIDS: [&str; 12] = [
    "T0,0",
    "T60,50",
    "P60,50",
    "T60,0",
    "P0,50",
    "T60+7,50",
    "T60,50-3",
    "K60*,50",
    "K60,50*+1",
    "C60,50",
    "S60",
    "T200,200",
];

fn universe() -> impl Strategy<Value = (&'static str, &'static str, u64, u8)> {
    (select(&RULES), select(&GRIDS), any::<u64>(), 0..2u8)
}

fn make((rule, grid, seed, generation): (&str, &str, u64, u8)) -> Universe {
    let universe = Universe::new(Pattern::soup(60, 50, seed, 0.4).unwrap());
    let universe = universe.with_rule(rule.parse().unwrap()).with_generation(generation);
    universe.with_grid(grid.parse().unwrap()).unwrap()
}

proptest! {
    #![proptest_config(cases(250))]

    #[test]
    fn a_window_is_that_part_of_the_whole(
        recipe in universe(),
        (x, y, width, height) in (-8..62, -8..52, 0..16, 0..16),
        generations in prop_oneof![4 => 0..14u8, 1 => 0..70u8],
    ) {
        let (mut universe, rect) = (make(recipe), Rect::new(x, y, width, height));
        let window = universe.window_after(&rect, &generations.into()).unwrap();
        universe.advance(generations).unwrap();
        let positions = (x..x + width).flat_map(|x| (y..y + height).map(move |y| Point::new(x, y)));
        let meant = positions.filter_map(|position| universe.grid().locate(&position));
        prop_assert_eq!(cells_of(&window), meant.filter(|cell| universe.pattern().get(cell)).collect());
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn a_short_jump_is_verified_wholly(recipe in universe(), generations in 0..20u8) {
        let mut universe = make(recipe);
        let verification = universe.advance_verified(&generations.into()).unwrap();
        prop_assert!(verification.passed() && verification.is_whole(), "{}", verification);
        prop_assert_eq!(universe.generation(), &(recipe.3 + generations).into());
    }
}

fn gun() -> Universe {
    Universe::new(GOSPER_GUN.parse().unwrap())
}

#[test]
fn the_gun_at_10_to_the_100_has_698_cells_near_it() {
    let (near, googol) = (Rect::new(0, 0, 1000, 1000), BigUint::from(10u8).pow(100));
    let mut gun = gun();
    assert_eq!(gun.window_after(&near, &googol).unwrap().population(), 698u32.into());

    // Now the cone cuts through the stream of gliders. 30 generations are the gun's period.
    gun.advance(googol).unwrap();
    let later = gun.window_after(&near, &(BigUint::from(30u8) << 100)).unwrap();
    assert_eq!(later, gun.pattern().crop(&near).unwrap());
}

#[test]
fn a_window_does_not_wait_for_an_explosion_beyond_its_cone() {
    let explosion = Pattern::soup(64, 64, 1, 0.5).unwrap().shift((1u64 << 50, 0));
    let block = Pattern::from_cells([(0, 0), (1, 0), (0, 1), (1, 1)]).unwrap();
    let universe =
        Universe::new((&block | &explosion).unwrap()).with_rule("B37/S234".parse().unwrap());
    let window = universe.window_after(&Rect::new(-5, -5, 10, 10), &(1u64 << 40).into());
    assert_eq!(window, Ok(block));
}

#[test]
fn a_long_jump_is_verified_on_samples() {
    let torus = Universe::new(glider()).with_grid(Grid::torus(100, 37).unwrap()).unwrap();
    for mut universe in [gun(), torus] {
        let verification = universe.advance_verified(&BigUint::from(10u8).pow(30)).unwrap();
        assert!(verification.passed() && !verification.is_whole());
        assert!(verification.to_string().contains("32 windows"), "{verification}");
    }
}
