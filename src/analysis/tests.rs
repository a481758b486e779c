//! The parts of the proofs, each against brute force or the direct stepper.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::ash::{Collision, first_collision};
use super::cells::{self, Cell, Coordinates};
use super::object::{ObjectCache, PlacedObject};
use super::timeline::Timeline;
use super::{analyze, census, cycle};
use crate::{BigInt, BigUint, Grid, Limits, Pattern, Point, Rule, Symmetry, Universe, direct};

fn config(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() }
}

fn list(pattern: &Pattern) -> Vec<Cell> {
    cells::sorted(pattern.small_cells().unwrap())
}

fn scattered(side: i64) -> impl Strategy<Value = Vec<Cell>> {
    prop::collection::btree_set((-side..side, -side..side), 0..60)
        .prop_map(|places| places.into_iter().map(Cell::alive).collect())
}

/// Still lifes, oscillators and ships, in any orientation and phase, near the origin.
fn object() -> impl Strategy<Value = PlacedObject> {
    let codes = ["xs4_33", "xs7_178c", "xp2_7", "xq4_153", "xq4_153", "xq4_6frc", "xq4_27deee6"];
    let choices = (prop::sample::select(codes.to_vec()), 0..8_usize, 0..4, -16..16, -16..16);
    choices.prop_map(|(code, turn, phase, x, y)| {
        let turned = code.parse::<Pattern>().unwrap().transform(Symmetry::ALL[turn]).unwrap();
        let cells = (0..phase).fold(list(&turned), |cells, _| cells::step(&Rule::life(), &cells));
        let mut cache = ObjectCache::new();
        cache.prepare(Rule::life(), &Limits::default());
        let periodic = cache.find(&cells, 4, &Limits::default()).unwrap().unwrap();
        PlacedObject::new(periodic, Point::new(x, y))
    })
}

impl std::fmt::Debug for PlacedObject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} at {}", self.periodic.phases[0], self.origin)
    }
}

fn placed(objects: &[PlacedObject], time: i64) -> Vec<Cell> {
    let cells = objects.iter().flat_map(|object| {
        let (cells, place) = object.at(&time.into());
        cells::moved(cells, super::object::small(&place).unwrap())
    });
    cells::sorted(cells)
}

fn are_close(a: &[Cell], b: &[Cell]) -> bool {
    a.iter().any(|a| b.iter().any(|b| (a.x - b.x).abs() <= 2 && (a.y - b.y).abs() <= 2))
}

proptest! {
    #![proptest_config(config(400))]

    #[test]
    fn lists_step_as_the_direct_stepper_does(table in any::<[u64; 8]>(), cells in scattered(9)) {
        let rule = Rule::from_fn(|n| n != 0 && table[usize::from(n / 64)] >> (n % 64) & 1 == 1);
        let pattern = cells::to_pattern(&cells, &Limits::default()).unwrap();
        let expected = direct::advance(&pattern, &rule, &Grid::plane(), 1).unwrap();
        prop_assert_eq!(cells::step(&rule, &cells), list(&expected));
    }

    #[test]
    fn lists_of_dying_cells_step_as_the_direct_stepper_does(
        rule in prop::sample::select(vec!["/2/3", "345/2/4", "23/3/9", "12/34/3H", "R2,C5,S3-7,B4-6"]),
        cells in scattered(7),
        seed in 0..99_i64,
    ) {
        let rule: Rule = rule.parse().unwrap();
        let state = |it: &Cell| (it.x * 7 + it.y * it.y + seed).rem_euclid(2 * i64::from(rule.states()) - 2) as u8;
        let aged = |it: Cell| Cell { state: state(&it).saturating_sub(rule.states() as u8 - 2).max(1), ..it };
        let cells = Vec::from_iter(cells.into_iter().map(aged));
        let pattern = cells::to_pattern(&cells, &Limits::default()).unwrap();
        let expected = direct::advance(&pattern, &rule, &Grid::plane(), 1).unwrap();
        prop_assert_eq!(cells::step(&rule, &cells), list(&expected));
    }

    #[test]
    fn pieces_are_connected_and_apart(cells in scattered(14)) {
        let pieces = cells::pieces(&cells, 2);
        prop_assert_eq!(cells::sorted(pieces.concat()), cells);
        for (index, piece) in pieces.iter().enumerate() {
            prop_assert!(pieces[..index].iter().all(|other| !are_close(piece, other)));
            let mut reached = vec![piece[0]];
            for _ in piece {
                reached = piece.iter().copied().filter(|&c| are_close(&[c], &reached)).collect();
            }
            prop_assert_eq!(&reached, piece);
        }
    }

    #[test]
    fn compressed_coordinates_give_back_every_cell(places in prop::collection::vec((0..4_u32, 0..4_u32, -3..3), 1..20)) {
        let far = |step: u32| (BigInt::from(-7) << 29_u8).pow(step);
        let pattern = Pattern::from_cells(places.iter().map(|&(x, y, d)| (far(x) + d, far(y) - d))).unwrap();
        let (coordinates, cells) = Coordinates::compress(&pattern);
        prop_assert_eq!(Pattern::from_cells(cells.iter().map(|&cell| coordinates.locate(cell))).unwrap(), pattern);
    }

    #[test]
    fn a_period_is_reduced_to_the_least(least in 1..5000_u64, periods in 1..5000_u64, twos in 0..200_u32) {
        let multiple = BigUint::from(least * periods) << twos;
        let reduced = cycle::reduce(&multiple, |period| Ok(period % least == BigUint::ZERO));
        prop_assert_eq!(reduced, Ok((least.into(), true)));
    }
}

proptest! {
    #![proptest_config(config(1500))]

    #[test]
    fn objects_touch_just_when_watching_them_says_so(a in object(), mut b in object(), delay in -9..9_i64) {
        b.epoch = delay.into();
        let pair = [a, b];
        let seen = (0..400).any(|time| are_close(&placed(&pair[..1], time), &placed(&pair[1..], time)));
        prop_assert_eq!(pair[0].ever_touches(&pair[1], &BigInt::ZERO, &Limits::default()), Ok(seen));
    }

    #[test]
    fn the_first_collision_is_when_stepping_first_differs(all in prop::collection::vec(object(), 2..5)) {
        let (limits, rule, mut objects) = (Limits::default(), Rule::life(), Vec::<PlacedObject>::new());
        for object in all {
            let is_apart = |other: &PlacedObject| match other.velocity() == object.velocity() {
                true => !other.ever_touches(&object, &BigInt::ZERO, &limits).unwrap(),
                false => other.clearance(&object, &BigInt::ZERO) > 0,
            };
            if objects.iter().all(is_apart) {
                objects.push(object);
            }
        }
        let differs = |&time: &i64| cells::step(&rule, &placed(&objects, time)) != placed(&objects, time + 1);
        let expected = (0..400).find(differs).map_or(Collision::Never, |time| Collision::At(time.into()));
        prop_assert_eq!(first_collision(&rule, &objects, &BigInt::ZERO, &limits), Ok(expected));
    }
}

#[test]
fn a_period_with_a_factor_too_large_to_split_is_not_called_least() {
    let (least, other) = (BigUint::from(2_147_483_647_u32), BigUint::from(4_294_967_291_u32));
    let multiple = &least * &other;
    let reduced = cycle::reduce(&multiple, |period| Ok(period % &least == BigUint::ZERO));
    assert_eq!(reduced, Ok((multiple, false)));
}

#[test]
fn copies_are_kept_and_made_after_the_deadline() {
    let start = Universe::new(Pattern::soup(300, 300, 1, 0.5).unwrap());
    let mut later = start.try_fork().unwrap();
    later.step().unwrap();
    let overdue = Limits::new(1 << 30).deadline(Some(std::time::Instant::now()));
    let mut timeline = Timeline::new(&start, &overdue, 1 << 30);
    timeline.keep(&later);
    assert_eq!(timeline.at(later.generation(), &overdue).unwrap().pattern(), later.pattern());
}

#[test]
fn keeping_a_copy_is_counted_by_its_size() {
    let spent = |side| {
        let start = Universe::new(Pattern::soup(side, side, 1, 0.5).unwrap());
        let (mut later, limits) = (start.try_fork().unwrap(), Limits::default().allowing(u64::MAX));
        later.step().unwrap();
        Timeline::new(&start, &limits, 1 << 30).keep(&later);
        limits.interrupt.spent()
    };
    assert!(spent(1000) > 20 * spent(100));
}

#[test]
fn every_named_object_is_one_object_with_that_code() {
    for &(code, name) in census::NAMES {
        let pattern = code.parse::<Pattern>().unwrap().transform(Symmetry::Rotate90).unwrap();
        let analysis = analyze(&Universe::new(pattern)).unwrap();
        let census = analysis.census.unwrap();
        let found: Vec<_> =
            census.iter().map(|it| (it.apgcode.as_str(), it.name, it.count)).collect();
        assert_eq!(found, [(code, Some(name), 1)]);
        assert_eq!(analysis.lifespan, Some(BigUint::ZERO), "{name}");
    }
}
