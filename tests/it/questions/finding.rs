//! Copies, replacing and pieces, against plain sets of cells.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use lifejump::format::Document;
use lifejump::{BigUint, Error, Grid, Needle, Pattern, Point, Rule, Symmetry, Universe};

use super::{Cells, GRIDS, cells, named, random_universe};
use crate::states::soup;

fn at_origin(pattern: &Pattern) -> Cells {
    cells(&pattern.clone().move_to((0, 0)))
}

/// The corners of the copies of `shape`, by trying every place.
fn copies(universe: &Universe, shape: &Cells, places: impl Iterator<Item = Point>) -> Vec<Point> {
    let around: BTreeSet<_> = shape.keys().flat_map(|cell| Grid::plane().neighbors(cell)).collect();
    let is_copy = |corner: &Point| {
        shape.keys().chain(&around).all(|cell| {
            universe.state(corner + cell) ^ u8::from(universe.background_alive())
                == shape.get(cell).copied().unwrap_or(0)
        })
    };
    places
        .filter(|corner| universe.grid().locate(corner).as_ref() == Some(corner) && is_copy(corner))
        .collect()
}

#[test]
fn copies_and_pieces_are_those_of_plain_sets() {
    let (random, mut total) = (&mut Rng::with_seed(19), 0);
    for grid in GRIDS.repeat(10) {
        let mut universe = random_universe(random, grid);
        universe.advance(random.u8(..9)).unwrap();
        let (pattern, grid) = (universe.pattern(), universe.grid());
        let pieces: Vec<_> = pattern.components(grid).unwrap().map(Result::unwrap).collect();
        let all: Vec<_> = pieces.iter().flat_map(cells).collect();
        assert_eq!((all.len(), all.into_iter().collect()), (cells(pattern).len(), cells(pattern)));
        for piece in pieces.iter().map(cells) {
            let mut reached: BTreeSet<_> = piece.keys().take(1).cloned().collect();
            for _ in 0..piece.len() {
                let near: Vec<_> = reached
                    .iter()
                    .flat_map(|cell| grid.neighbors(cell))
                    .filter(|cell| pattern.get(cell))
                    .collect();
                let before = reached.len();
                reached.extend(near);
                if reached.len() == before {
                    break;
                }
            }
            assert!(reached.iter().eq(piece.keys()), "{universe:?}");
        }

        let Some(object) = pieces.iter().min_by_key(|piece| piece.population()) else { continue };
        let found = match pattern.find(&Needle::new(object).unwrap().in_any_orientation(), grid) {
            Err(Error::Unsupported(_)) if grid.to_string().starts_with(['C', 'S']) => continue,
            found => found.unwrap(),
        };
        let (mut shapes, mut expected) = (Vec::new(), Vec::new());
        for symmetry in Symmetry::ALL {
            let turned = object.transform(symmetry).unwrap();
            let size = turned.bounds().unwrap();
            let fits = grid.width().is_none_or(|side| size.width <= *side)
                && grid.height().is_none_or(|side| size.height <= *side);
            if fits && !shapes.contains(&at_origin(&turned)) {
                shapes.push(at_origin(&turned));
                let places = (-10..20).flat_map(|y| (-10..72).map(move |x| Point::new(x, y)));
                expected.extend(
                    copies(&universe, shapes.last().unwrap(), places)
                        .into_iter()
                        .map(|corner| (corner, symmetry)),
                );
            }
        }
        expected.sort_by_key(|(corner, _)| (corner.y.clone(), corner.x.clone()));
        let listed: Vec<_> =
            found.list().unwrap().map(|copy| (copy.corner, copy.symmetry)).collect();
        assert_eq!(
            (&listed, found.count()),
            (&expected, expected.len().into()),
            "{object:?} in {universe:?}"
        );
        total += expected.len();
    }
    assert!(total > 100, "only {total} copies");
}

#[test]
fn a_needle_of_many_leaves_is_found_unless_any_one_cell_spoils_it() {
    let random = &mut Rng::with_seed(20);
    for round in 0..30 {
        // At 31 and 63 the dead cells beside the needle are in a leaf of their own.
        let (side, states) = ([31, 32, 63, 70][round % 4], [2, 2, 5][round % 3]);
        let object = soup(random, (side, side), states, 1).move_to((0, 0));
        let (whole, spoilt) =
            (Point::new(random.i8(..), random.i8(..)), Point::new(300 + random.i32(0..64), 7));
        let mut both = (&object.clone().shift(&whole) | &object.clone().shift(&spoilt)).unwrap();
        let cell = random.choice(cells(&object).into_keys()).unwrap();
        let cell = &spoilt + &(&cell + &Point::new(random.i8(-1..2), random.i8(-1..2)));
        both.set_state(&cell, (both.state(&cell) + 1) % states as u8).unwrap();
        let found = both.find(&Needle::new(&object).unwrap(), &Grid::plane()).unwrap();
        assert_eq!(found.list().unwrap().map(|copy| copy.corner).collect::<Vec<_>>(), [whole]);
    }
}

fn any_glider() -> Needle {
    Needle::new(named("glider").pattern())
        .unwrap()
        .in_any_orientation()
        .in_any_phase(&Rule::life())
        .unwrap()
}

#[test]
fn the_acorns_ash_is_as_lifelib_finds_it() {
    let (mut acorn, plane) = (named("acorn"), &Grid::plane());
    acorn.advance(5206u32).unwrap();
    let block = Needle::new(named("block").pattern()).unwrap().in_any_orientation();
    assert_eq!(acorn.pattern().find(&block, plane).unwrap().count(), 34u8.into());
    assert_eq!(acorn.pattern().find(&any_glider(), plane).unwrap().count(), 13u8.into());
    assert_eq!(acorn.pattern().components(plane).unwrap().count(), 139);
}

#[test]
fn the_pieces_of_many_leaves_are_whole_apart_and_in_reading_order() {
    let random = &mut Rng::with_seed(5);
    for (suffix, states) in [("P0,0", 2), ("T90,70", 2), ("K90*,70", 3), ("T90+7,70", 5)] {
        let grid: Grid = suffix.parse().unwrap();
        let pattern = soup(random, (90, 70), states, 3);
        let pieces: Vec<_> =
            pattern.components(&grid).unwrap().map(|it| cells(&it.unwrap())).collect();
        let mut left = cells(&pattern);
        for piece in pieces {
            let start = left.keys().min_by_key(|cell| (&cell.y, &cell.x)).cloned();
            let (mut expected, mut pending) = (BTreeMap::new(), Vec::from_iter(start));
            while let Some(cell) = pending.pop() {
                if let Some(state) = left.remove(&cell) {
                    pending.extend(grid.neighbors(&cell));
                    expected.insert(cell, state);
                }
            }
            assert_eq!(piece, expected, "{suffix}");
        }
        assert!(left.is_empty());
    }
}

#[test]
fn countless_copies_are_counted_and_listed_as_they_are_asked_for() {
    let side = BigUint::from(10u8).pow(50);
    let fleet = named("glider").pattern().tile(side.clone(), side.clone(), (8, 16)).unwrap();
    let found = fleet.find(&any_glider(), &Grid::plane()).unwrap();
    assert_eq!(found.count(), side.pow(2));
    assert_eq!(
        found
            .list()
            .unwrap()
            .take(99)
            .filter(|copy| fleet.get(&copy.corner + &(1, 0).into()))
            .count(),
        99
    );
    assert!(matches!(fleet.components(&Grid::plane()).map(drop), Err(Error::OutOfMemory { .. })));
}

#[test]
fn a_replacement_is_turned_and_advanced_as_each_copy_is() {
    let random = &mut Rng::with_seed(21);
    let placed = |pattern: &Pattern, phase: u32, symmetry, by: &Point| {
        let mut universe = Universe::new(pattern.clone());
        universe.advance(phase).unwrap();
        universe.pattern().transform(symmetry).unwrap().shift(by)
    };
    let glider = named("glider").into_pattern().shift((5, -2));
    let needle =
        Needle::new(&glider).unwrap().in_any_orientation().in_any_phase(&Rule::life()).unwrap();
    for new in [named("lwss").into_pattern(), soup(random, (20, 20), 2, 4), Pattern::new()] {
        let (mut before, mut after) =
            (named("pulsar").into_pattern(), named("pulsar").into_pattern());
        for place in 1..12 {
            // Phases 2 and 3 are reflections of these.
            let (phase, symmetry) = (random.u32(..2), Symmetry::ALL[random.usize(..8)]);
            let by = Point::new(place * 70, random.i8(..));
            before = (&before | &placed(&glider, phase, symmetry, &by)).unwrap();
            after = (&after | &placed(&new, phase, symmetry, &by)).unwrap();
        }
        let mut document = Document::new(before, Default::default());
        assert_eq!((document.replace(&needle, &new), document.pattern), (Ok(11u8.into()), after));
    }
}

#[test]
fn needles_that_make_no_sense_are_refused() {
    let phases =
        |name| Needle::new(named(name).pattern()).unwrap().in_any_phase(&Rule::life()).map(drop);
    assert!(
        phases("pentadecathlon").is_ok()
            && phases("diehard").is_err()
            && phases("gosper-gun").is_err()
    );
    assert!(Needle::new(&Pattern::new()).is_err());
    assert!(matches!(
        Needle::new(&Pattern::soup(500, 500, 1, 0.5).unwrap()),
        Err(Error::TooLarge { .. })
    ));
}
