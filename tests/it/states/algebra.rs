//! The pattern algebra with states, against plain maps of cells.

use std::collections::BTreeMap;

use fastrand::Rng;
use lifejump::render::{Raster, Viewport};
use lifejump::{BigInt, BigUint, Error, Limits, Pattern, Point, Rect, Symmetry, UpTo};

use super::soup;

type Cells = BTreeMap<(i64, i64), u8>;

fn cells(pattern: &Pattern) -> Cells {
    let small = |(cell, state): (Point, u8)| {
        ((cell.x.try_into().unwrap(), cell.y.try_into().unwrap()), state)
    };
    pattern.cells_with_states().map(small).collect()
}

/// Where several land on one cell, the highest state stays.
fn merged(cells: impl IntoIterator<Item = ((i64, i64), u8)>) -> Cells {
    let mut sorted: Vec<_> = cells.into_iter().filter(|cell| cell.1 != 0).collect();
    sorted.sort_unstable();
    sorted.into_iter().collect()
}

/// One in three has only two states, and so the other kind of leaf.
fn random_pattern(random: &mut Rng) -> Pattern {
    let (size, states) = ((random.u32(1..50), random.u32(1..50)), [2, 3, 256][random.usize(..3)]);
    soup(random, size, states, 6).shift((random.i8(-20..20), random.i8(-20..20)))
}

#[test]
fn operations_keep_the_states() {
    let random = &mut Rng::with_seed(7);
    for _ in 0..60 {
        let (a, b) = (random_pattern(random), random_pattern(random));
        let (first, second) = (cells(&a), cells(&b));
        let pairs = || {
            first
                .keys()
                .chain(second.keys())
                .map(|at| (*at, *first.get(at).unwrap_or(&0), *second.get(at).unwrap_or(&0)))
        };
        let each = |op: fn(u8, u8) -> u8| merged(pairs().map(|(at, a, b)| (at, op(a, b))));
        let agree = pairs().all(|(_, a, b)| a == b || a.min(b) == 0);
        assert_eq!((&a | &b).ok().map(|it| cells(&it)), agree.then(|| each(u8::max)));
        assert_eq!((&a ^ &b).ok().map(|it| cells(&it)), agree.then(|| each(|a, b| a ^ b)));
        assert_eq!(
            cells(&(&(&a - &b).unwrap() | &b).unwrap()),
            each(|a, b| if b == 0 { a } else { b })
        );
        assert_eq!(cells(&(&a & &b).unwrap()), each(|a, b| if b == 0 { 0 } else { a }));
        assert_eq!(cells(&(&a - &b).unwrap()), each(|a, b| if b == 0 { a } else { 0 }));

        let diff = a.diff(&b, UpTo::Identity).unwrap();
        let count = |test: fn(u8, u8) -> u8| BigUint::from(each(test).len());
        assert_eq!(diff.only_in_a, count(|a, b| u8::from(a != 0 && b == 0)));
        assert_eq!(diff.only_in_b, count(|a, b| u8::from(a == 0 && b != 0)));
        assert_eq!(diff.in_other_states, count(|a, b| u8::from(a != 0 && b != 0 && a != b)));

        let moved = |to: &dyn Fn(i64, i64) -> (i64, i64)| {
            merged(first.iter().map(|(&(x, y), &state)| (to(x, y), state)))
        };
        assert_eq!(cells(&a.transform(Symmetry::Rotate90).unwrap()), moved(&|x, y| (-y, x)));
        assert_eq!(cells(&a.transform(Symmetry::FlipY).unwrap()), moved(&|x, y| (x, -y)));
        let (width, height) = (random.u8(1..45), random.u8(1..45));
        let folded = a.fold(&width.into(), &height.into()).unwrap();
        assert_eq!(
            cells(&folded),
            moved(&|x, y| (x.rem_euclid(width.into()), y.rem_euclid(height.into())))
        );
        let copies = Vec::from_iter((0..3).flat_map(|copy| moved(&|x, y| (x + 7 * copy, y))));
        let all = merged(copies.clone());
        let agree = copies.iter().all(|(at, state)| all[at] == *state);
        assert_eq!(a.tile(3_u8, 1_u8, (7, 0)).ok().map(|it| cells(&it)), agree.then_some(all));

        let rect = Rect::new(-3, 2, width, height);
        let inside = |&(&(x, y), _): &(&(i64, i64), &u8)| {
            (-3..i64::from(width) - 3).contains(&x) && (2..i64::from(height) + 2).contains(&y)
        };
        let expected = merged(first.iter().filter(inside).map(|(at, state)| (*at, *state)));
        assert_eq!(
            (a.population_in(&rect), cells(&a.crop(&rect).unwrap())),
            (expected.len().into(), expected)
        );
    }
}

#[test]
fn counts_digests_and_pictures_tell_states_apart() {
    let random = &mut Rng::with_seed(8);
    for _ in 0..30 {
        let mut pattern = random_pattern(random);
        let plain = cells(&pattern);
        for (state, count) in pattern.population_by_state().into_iter().take(3) {
            let those = plain.iter().filter(|cell| *cell.1 == state).map(|cell| *cell.0);
            assert_eq!(count, those.clone().count().into());
            assert_eq!(pattern.in_state(state), Pattern::from_cells(those));
        }
        let raster =
            Raster::try_new(&pattern, &Viewport::new((-20, -20), 1_u8, 90, 90).unwrap()).unwrap();
        let dots = (0..8100).map(|at| {
            ((i64::from(at % 90) - 20, i64::from(at / 90) - 20), raster.state(at % 90, at / 90))
        });
        assert_eq!(merged(dots), plain);

        // Going through a higher state changes the kind of leaf, and nothing else.
        let (copy, digest, state) = (pattern.clone(), pattern.digest(), pattern.state((5, 5)));
        pattern.set_state((5, 5), if state == 2 { 3 } else { 2 }).unwrap();
        assert!(pattern != copy && pattern.digest() != digest);
        pattern.set_state((5, 5), state).unwrap();
        assert_eq!((pattern.digest(), pattern.bounds(), &pattern), (digest, copy.bounds(), &copy));
    }
}

#[test]
fn a_huge_pattern_is_counted_by_state_and_drawn_in_its_commonest() {
    let unit = Pattern::from_states([((0, 0), 2), ((1, 0), 7), ((2, 0), 7), ((0, 1), 7)]).unwrap();
    let side = BigUint::from(10_u8).pow(30);
    let field = unit.tile(side.clone(), side.clone(), (4, 4)).unwrap();
    assert_eq!(field.population_by_state(), [(2, &side * &side), (7, &side * &side * 3_u8)]);
    let raster =
        Raster::try_new(&field, &Viewport::fit(&field.bounds().unwrap(), 10, 10).unwrap()).unwrap();
    assert_eq!(raster.state(3, 4), 7);
}

#[test]
fn an_array_holds_the_state_of_every_cell() {
    let random = &mut Rng::with_seed(22);
    for states in [2, 2, 9, 256].repeat(5) {
        let size = (random.u32(1..90), random.u32(1..90));
        let pattern = soup(random, size, states, 4).shift((random.i8(-40..9), random.i8(-40..9)));
        let (x, y, width, height) =
            (random.i32(-50..9), random.i32(-50..9), random.i32(0..99), random.i32(0..99));
        let rect = lifejump::Rect::new(x, y, width, height);
        let expected: Vec<_> =
            (0..width * height).map(|at| pattern.state((x + at % width, y + at / width))).collect();
        assert_eq!(pattern.to_array(&rect).unwrap(), expected);
        let again = Pattern::from_array(&expected, width as usize, &Default::default()).unwrap();
        assert_eq!(again.shift((x, y)), pattern.crop(&rect).unwrap());
    }
    assert!(Pattern::from_array(&[1; 5], 2, &Default::default()).is_err());
    assert!(Pattern::new().to_array(&lifejump::Rect::new(0, 0, 1u64 << 40, 1u64 << 20)).is_err());
}

#[test]
fn an_endless_list_of_cells_meets_its_limits() {
    for far in [BigInt::ZERO, BigInt::from(1) << 9000u32] {
        let endless = || (0u64..).map(|x| ((&far + x, 0), 2));
        let full = Pattern::from_states_within(endless(), &Limits::new(8 << 20));
        assert!(matches!(full, Err(Error::OutOfMemory { .. })));
        let late = Limits::default().deadline(Some(std::time::Instant::now()));
        assert!(matches!(Pattern::from_states_within(endless(), &late), Err(Error::TimedOut)));
    }
}
