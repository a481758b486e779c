//! Patterns with more cells than any list could hold, or more levels than any stack.

use lifejump::{BigInt, BigUint, Error, Limits, Pattern, Point, Rect, Symmetry, Universe, catalog};

use super::model::*;

#[test]
fn a_field_of_10_to_the_60_gliders_is_counted_cropped_and_folded() {
    let count = BigUint::from(10u8).pow(30);
    let field = glider().tile(count.clone(), count.clone(), (6, 5)).unwrap();
    assert_eq!(field.population(), &count * &count * 5u8);
    assert_eq!(field.bounds(), Some(Rect::new(0, 0, &count * 6u8 - 3u8, &count * 5u8 - 2u8)));
    assert_eq!(field.cells().take(3).count(), 3);

    let inner = Rect::new(6, 5, &count * 3u8, count.clone());
    assert_eq!(field.population_in(&inner), &count * &count / 2u8);
    assert_eq!(field.crop(&inner).unwrap().population(), &count * &count / 2u8);

    assert_eq!(field.fold(&6u8.into(), &5u8.into()).unwrap(), glider());
    let wide = field.fold(&(&count * 3u8), &10u8.into()).unwrap();
    assert_eq!(wide, glider().tile(&count / 2u8, 2u8, (6, 5)).unwrap());
}

#[test]
fn a_tree_fifty_thousand_levels_deep_needs_no_deep_stack() {
    let far: BigInt = BigInt::from(1) << 50_000;
    let mut pair = Pattern::from_cells([Point::new(0, 0), Point::new(far.clone(), 7)]).unwrap();
    pair.set((-3, &far - 1), true).unwrap();
    let both = (&pair | &pair.clone().shift((1, 3))).unwrap();
    let turned = both.transform(Symmetry::Rotate90).unwrap();
    assert_eq!(turned.population(), 6u8.into());
    assert_eq!(turned.cells().count(), 6);
    assert!(turned.get((-10, &far + 1)));
    assert_eq!(both.motion_to(&turned).unwrap(), Some((Symmetry::Rotate90, Point::default())));
    assert_eq!(both.crop(&Rect::new(0, 0, &far + 1, 8)).unwrap().population(), 3u8.into());
    assert!(pair.fold(&16u8.into(), &16u8.into()).unwrap().get((13, 15)));
}

#[test]
fn a_result_that_would_explode_runs_out_of_memory() {
    let mut soup = Pattern::soup(100, 100, 1, 0.5).unwrap();
    soup.set_limits(Limits::new(2 << 20));
    let result = soup.tile(1_000_000u32, 1_000_000u32, (1_000_003, 1_000_033));
    assert!(matches!(result, Err(Error::OutOfMemory { .. })), "{result:?}");
    let result = glider().tile(1u64 << 60, 1u64 << 60, (1_000_003, 1_000_033));
    assert!(matches!(result, Err(Error::OutOfMemory { needed, .. }) if needed > 1 << 40));
    let result = soup.tile(BigUint::from(1u8) << 512, 1u8, (128, 128));
    assert!(matches!(result, Err(Error::TooLarge { .. })), "{result:?}");
}

#[test]
fn cells_too_far_apart_are_refused_and_nothing_is_lost() {
    let mut pattern = glider();
    let result = pattern.set((BigInt::from(1) << (1 << 21), 0), true);
    assert!(matches!(result, Err(Error::TooLarge { .. })), "{result:?}");
    assert_eq!(pattern, glider());
}

#[test]
fn setting_many_cells_does_not_fill_the_memory_with_old_nodes() {
    let mut pattern = Pattern::new();
    pattern.set_limits(Limits::new(1 << 19));
    (0..20_000).for_each(|i| pattern.set((i % 150, i * 7 % 151), true).unwrap());
    assert_eq!(pattern.population(), 20_000u32.into());
}

#[test]
fn a_googol_of_copies_each_way_fits_in_memory() {
    let count = BigUint::from(10u8).pow(100);
    let mut unit = glider();
    unit.set_limits(Limits::new(1 << 30));
    let field = unit.tile(count.clone(), count.clone(), (20, 7)).unwrap();
    assert_eq!(field.population(), &count * &count * 5u8);
    let last = Point::new((&count - 1u8) * 20u8, (&count - 1u8) * 7u8);
    let corner = Rect::new(&last.x - 9, &last.y - 3, 50, 50);
    assert_eq!(field.crop(&corner).unwrap(), glider().shift(last));
}

#[test]
fn a_fold_that_never_repeats_itself_is_refused() {
    let mut gun = Universe::new(catalog::find("gosper-gun").unwrap().pattern());
    gun.advance(BigUint::from(10u8).pow(100)).unwrap();
    let result = gun.pattern().fold(&1_000_003u32.into(), &1_000_033u32.into());
    assert!(matches!(result, Err(Error::TooLarge { .. })), "{result:?}");
}
