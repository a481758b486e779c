//! Grids and generations far too large to step, where the answer follows from a glider's speed.

use lifejump::{BigInt, BigUint, Engine, Pattern, Rule, direct};

use super::{GLIDER, after, picture, power};
use crate::common::GOSPER_GUN;

fn glider_at(x: &BigUint, y: &BigUint) -> Pattern {
    picture(GLIDER).shift((x.clone(), y.clone()))
}

#[test]
fn a_glider_laps_a_torus_of_any_size() {
    let sizes = [
        (power(2, 40), power(2, 40)),
        (power(10, 12) + 1_u8, power(10, 12) + 39_u8),
        (power(10, 30) + 7_u8, power(11, 1)),
        (power(1000, 1), power(999, 1)),
    ];
    for (width, height) in sizes {
        let spec = format!("Life:T{width},{height}");
        // The last stops the glider as it crosses the right edge.
        for generations in [power(2, 64), power(10, 100), (&width * 77_u8 - 1_u8) * 4_u8] {
            let moved = &generations / 4_u8;
            let expected = glider_at(&moved, &moved).fold(&width, &height).unwrap();
            assert_eq!(after(&picture(GLIDER), &spec, generations, Engine::Auto), expected);
        }
    }
}

#[test]
fn a_glider_passes_a_block_lap_after_lap() {
    for side in [power(2, 40), power(10, 12) + 1_u8] {
        let block = picture("OO OO").shift((1000, 0));
        let start = picture(GLIDER).union(&block).unwrap();
        let moved = power(10, 100) / 4_u8 % &side;
        let end = after(&start, &format!("Life:T{side}"), power(10, 100), Engine::Auto);
        assert_eq!(end, glider_at(&moved, &moved).union(&block).unwrap());
    }
}

#[test]
fn a_glider_winds_along_a_cylinder_and_a_shifted_torus() {
    let moved = power(10, 100) / 4_u8;
    let end = after(&picture(GLIDER), "Life:T0,21", power(10, 100), Engine::Auto);
    assert_eq!(end, glider_at(&moved, &(&moved % 21_u8)));

    let side = power(10, 9) + 7_u8;
    let end =
        after(&picture(GLIDER), &format!("Life:T{side}+5,{side}"), power(10, 100), Engine::Auto);
    assert_eq!(end, glider_at(&((&moved + &moved / &side * 5_u8) % &side), &(&moved % &side)));
}

#[test]
fn a_gun_fills_a_cylinder_with_a_helix_of_gliders() {
    let gun: Pattern = GOSPER_GUN.parse().unwrap();
    let end = after(&gun, "Life:T0,64", power(10, 9) * 30_u8, Engine::Auto);
    assert_eq!(end.population(), power(10, 9) * 5_u8 + 36_u8);
}

#[test]
fn a_glider_is_home_after_two_laps_of_a_klein_bottle() {
    let side = power(10, 12) + 1_u8;
    let start = picture(GLIDER).shift((500, 0));
    let generations = &side * 8_u8 * power(10, 80) + 4_u8;
    let end = after(&start, &format!("Life:K{side}*,{side}"), generations, Engine::Auto);
    assert_eq!(end, start.shift((1, 1)));
}

#[test]
fn a_glider_ends_at_a_far_dead_edge_as_at_a_near_one() {
    let near = direct::advance(&picture(GLIDER), &Rule::life(), &"P50,20".parse().unwrap(), 100);
    let side = power(2, 40) + 3_u8;
    let further = BigInt::from(side.clone()) - 20_u8;
    let spec = format!("Life:P{},{side}", &side + 30_u8);
    let end = after(&picture(GLIDER), &spec, power(10, 100), Engine::Auto);
    assert_eq!(end.population(), 4_u8.into());
    assert_eq!(end, near.unwrap().shift((further.clone(), further)));
}

#[test]
fn b0_fills_a_huge_torus() {
    let side = power(10, 12) + 1_u8;
    let spec = format!("B0/S:T{side}");
    let lone = picture("O");
    assert_eq!(after(&lone, &spec, power(10, 100), Engine::Auto), lone);
    let odd = after(&lone, &spec, power(10, 100) + 1_u8, Engine::Auto);
    assert_eq!(odd.population(), &side * &side - 9_u8);
    // With S8 the background comes alive once, and the lone cell leaves a hole in it.
    let full = after(&lone, &format!("B012345678/S8:T{side}"), 1_u8, Engine::Auto);
    assert_eq!(full.population(), &side * &side - 1_u8);
}
