use std::collections::HashSet;

use lifejump::{BigInt, Pattern, Point, Rect};
use proptest::prelude::*;

use super::model::*;
use crate::common::cases;

/// The digest, straight from its definition.
fn digest_of(cells: &Cells) -> String {
    let [p, a, b] = [
        0x6ed9eba16132a9cec95d0b5c1e4324cf_u128,
        0x2d413cccfe779921165f626cdd52afa7,
        0x478dde6e5fd29f057ce73018173b720d,
    ]
    .map(BigInt::from);
    let order: BigInt = &p - 1;
    let power = |base: &BigInt, n: &BigInt| base.modpow(&((n % &order + &order) % &order), &p);
    let sum: BigInt = cells.iter().map(|cell| power(&a, &cell.x) * power(&b, &cell.y)).sum();
    format!("{:032x}", sum % &p)
}

proptest! {
    #![proptest_config(cases(200))]

    #[test]
    fn each_cell_is_listed_and_counted_once((pattern, cells) in sample()) {
        prop_assert_eq!(pattern.cells().count(), cells.len());
        prop_assert_eq!(pattern.population(), cells.len().into());
        prop_assert_eq!(pattern.is_empty(), cells.is_empty());
        prop_assert_eq!(cells_of(&pattern), cells);
    }

    #[test]
    fn bounds_are_the_hull_of_the_cells((pattern, cells) in sample()) {
        let squares = cells.into_iter().map(|cell| Rect::new(cell.x, cell.y, 1, 1));
        prop_assert_eq!(pattern.bounds(), squares.reduce(|a, b| a.hull(&b)));
    }

    #[test]
    fn a_rectangle_holds_the_cells_inside_it((pattern, cells) in sample(), rect in rect()) {
        prop_assert_eq!(pattern.population_in(&rect), inside(&cells, &rect).len().into());
    }

    #[test]
    fn get_finds_the_live_cells_only((pattern, cells) in sample(), step in point()) {
        for cell in cells.iter().flat_map(|c| [c.clone(), c + &step, c + &Point::new(1, 0)]) {
            prop_assert_eq!(pattern.get(&cell), cells.contains(&cell));
        }
    }

    #[test]
    fn set_changes_one_cell(
        (mut pattern, mut cells) in sample(),
        changes in prop::collection::vec((point(), any::<bool>()), 0..8),
    ) {
        let deaths: Vec<_> = cells.iter().step_by(7).map(|cell| (cell.clone(), false)).collect();
        for (cell, alive) in changes.into_iter().chain(deaths) {
            pattern.set(&cell, alive).unwrap();
            let _ = if alive { cells.insert(cell) } else { cells.remove(&cell) };
        }
        prop_assert_eq!(cells_of(&pattern), cells);
    }

    #[test]
    fn equality_ignores_how_the_tree_is_cut((pattern, cells) in sample(), cell in point()) {
        let mut other = Pattern::from_cells(&cells).unwrap();
        prop_assert_eq!(&pattern, &other);
        prop_assert_eq!(&pattern, &pattern.clone());
        prop_assert_eq!(pattern.shape_digest(), other.clone().shift(&cell).shape_digest());
        other.set(&cell, !cells.contains(&cell)).unwrap();
        prop_assert_ne!(&pattern, &other);
        prop_assert!(!pattern.same_cells(&other).unwrap());
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn the_digest_follows_its_definition((pattern, cells) in sample()) {
        prop_assert_eq!(pattern.digest().to_string(), digest_of(&cells));
    }
}

#[test]
fn shifts_by_powers_of_two_all_have_different_digests() {
    let steps = (0..600).map(|bits| BigInt::from(1) << bits);
    let shifts =
        steps.flat_map(|n: BigInt| [(n.clone(), 0.into()), (-&n, 0.into()), (0.into(), n)]);
    let digests: HashSet<_> =
        shifts.map(|by: (BigInt, BigInt)| glider().shift(by).digest()).collect();
    assert_eq!(digests.len(), 3 * 600);
}

#[test]
fn a_soup_never_changes() {
    let soup = Pattern::soup(50, 40, 1, 0.5).unwrap();
    assert_eq!(soup.population(), 1013u32.into());
    assert_eq!(soup.digest().to_string(), "52040fc4541c66840ef1f38caebd0dd8");
}

#[test]
fn a_soup_has_its_size_and_density() {
    let solid = Pattern::soup(70, 33, 5, 1.0).unwrap();
    assert_eq!(solid.bounds(), Some(Rect::new(0, 0, 70, 33)));
    assert_eq!(solid.population(), (70u32 * 33).into());
    assert!(Pattern::soup(70, 33, 5, 0.0).unwrap().is_empty());
    assert!(Pattern::soup(0, u64::MAX, 5, 0.5).unwrap().is_empty());
    let thin = Pattern::soup(300, 300, 5, 0.1).unwrap().population();
    assert!(thin > 8_600u32.into() && thin < 9_400u32.into(), "{thin}");
}

#[test]
fn an_impossible_soup_is_refused() {
    for (side, density) in [(10, 1.5), (10, -0.1), (10, f64::NAN), (65_537, 0.5), (u64::MAX, 0.5)] {
        assert!(Pattern::soup(side, side, 0, density).is_err(), "{side} {density}");
    }
}
