use lifejump::{BigInt, BigUint, Pattern, Point, Rect, Symmetry};
use proptest::prelude::*;

use super::model::*;
use crate::common::cases;

fn symmetry() -> impl Strategy<Value = Symmetry> {
    prop::sample::select(Symmetry::ALL.to_vec())
}

fn image(cells: &Cells, symmetry: Symmetry) -> Cells {
    cells.iter().map(|cell| symmetry.apply(cell)).collect()
}

/// Sides for both ways of folding: bitmaps for the small ones, trees for the large.
fn side() -> impl Strategy<Value = BigUint> {
    let large = (prop::sample::select(vec![22, 40, 70]), 0..3u8);
    prop_oneof![
        2 => (1..6u8).prop_map(BigUint::from),
        4 => (1..200u8).prop_map(BigUint::from),
        2 => large.prop_map(|(bits, near)| (BigUint::from(1u8) << bits) + near - 1u8),
    ]
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn set_operations_match_those_of_sets((a, x) in sample(), (b, y) in sample()) {
        // Sharing half of the cells makes the operands overlap.
        let shared: Cells = x.iter().step_by(2).cloned().collect();
        let (b, y) = (b.union(&Pattern::from_cells(&shared).unwrap()).unwrap(), &y | &shared);
        prop_assert_eq!(cells_of(&(&a | &b).unwrap()), &x | &y);
        prop_assert_eq!(cells_of(&(&a & &b).unwrap()), &x & &y);
        prop_assert_eq!(cells_of(&(&a - &b).unwrap()), &x - &y);
        prop_assert_eq!(cells_of(&(&a ^ &b).unwrap()), &x ^ &y);
    }

    #[test]
    fn cropping_keeps_the_cells_inside((pattern, cells) in sample(), rect in rect()) {
        prop_assert_eq!(cells_of(&pattern.crop(&rect).unwrap()), inside(&cells, &rect));
    }

    #[test]
    fn a_symmetry_moves_every_cell((pattern, cells) in sample(), symmetry in symmetry()) {
        prop_assert_eq!(cells_of(&pattern.transform(symmetry).unwrap()), image(&cells, symmetry));
    }

    #[test]
    fn a_motion_is_found_again((pattern, cells) in sample(), turn in symmetry(), by in point()) {
        let target = shifted(&image(&cells, turn), &by);
        let mut moved = Pattern::from_cells(&target).unwrap();
        let (turn, by) = pattern.motion_to(&moved).unwrap().unwrap();
        prop_assert_eq!(&shifted(&image(&cells, turn), &by), &target);
        let shift = (turn == Symmetry::Identity).then_some(by);
        prop_assert_eq!(pattern.shift_to(&moved).unwrap(), shift);

        let cell = target.iter().nth(target.len() / 2).cloned().unwrap_or_default();
        moved.set(&cell, target.is_empty()).unwrap();
        prop_assert_eq!(pattern.motion_to(&moved).unwrap(), None);
    }

    #[test]
    fn folding_takes_coordinates_modulo_the_view(
        (pattern, cells) in sample(), width in side(), height in side(),
    ) {
        let modulo = |n: &BigInt, side: &BigUint| {
            let side = BigInt::from(side.clone());
            (n % &side + &side) % &side
        };
        let folded = cells.iter().map(|c| Point::new(modulo(&c.x, &width), modulo(&c.y, &height)));
        prop_assert_eq!(cells_of(&pattern.fold(&width, &height).unwrap()), folded.collect());
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn tiling_is_a_union_of_shifted_copies(
        (pattern, cells) in sample(), columns in 0..8u8, rows in 0..6u8, pitch in point(),
    ) {
        let copy = |i, j| shifted(&cells, &Point::new(&pitch.x * i, &pitch.y * j));
        let expected = (0..columns).flat_map(|i| (0..rows).flat_map(move |j| copy(i, j))).collect();
        prop_assert_eq!(cells_of(&pattern.tile(columns, rows, &pitch).unwrap()), expected);
    }

    #[test]
    fn metafying_stamps_a_unit_on_every_cell_of_the_area(
        (off, off_cells) in sample(),
        (on, on_cells) in sample(),
        (corner, width, height) in (point(), 0..40i32, 0..4i32),
        pitch in prop::sample::select(vec![1u8, 7, 64, 100]),
        seed in any::<u64>(),
    ) {
        let pattern = Pattern::soup(50, 8, seed, 0.5).unwrap().shift(&corner).shift((-3, -2));
        let area = Rect::new(corner.x.clone(), corner.y.clone(), width, height);
        let mut expected = Cells::new();
        for cell in (0..width * height).map(|i| &corner + &Point::new(i % width, i / width)) {
            let unit = if pattern.get(&cell) { &on_cells } else { &off_cells };
            expected.extend(shifted(unit, &Point::new(cell.x * pitch, cell.y * pitch)));
        }
        prop_assert_eq!(cells_of(&pattern.metafy(&off, &on, pitch, &area).unwrap()), expected);
    }
}

#[test]
fn sizes_of_zero_are_refused() {
    assert!(glider().fold(&0u8.into(), &5u8.into()).is_err());
    assert!(glider().metafy(&glider(), &glider(), 0u8, &Rect::new(0, 0, 3, 3)).is_err());
}
