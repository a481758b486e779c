//! Every built-in pattern does what its description says.

use lifejump::{BigUint, Pattern, Point, Symmetry, Universe, catalog};

/// Name, period, and the distance moved in one period.
const REPEATING: [(&str, u32, (i32, i32)); 18] = [
    ("empty", 1, (0, 0)),
    ("block", 1, (0, 0)),
    ("beehive", 1, (0, 0)),
    ("eater", 1, (0, 0)),
    ("blinker", 2, (0, 0)),
    ("toad", 2, (0, 0)),
    ("beacon", 2, (0, 0)),
    ("pulsar", 3, (0, 0)),
    ("figure-eight", 8, (0, 0)),
    ("pentadecathlon", 15, (0, 0)),
    ("queen-bee-shuttle", 30, (0, 0)),
    ("glider", 4, (1, 1)),
    ("lwss", 4, (2, 0)),
    ("mwss", 4, (2, 0)),
    ("hwss", 4, (2, 0)),
    ("loafer", 7, (-1, 0)),
    ("copperhead", 10, (0, -1)),
    ("bosco-bug", 6, (5, 0)),
];

/// Name, cells at first, lifespan, and cells at that generation.
const SETTLING: [(&str, u32, u32, u32); 6] = [
    ("diehard", 7, 130, 0),
    ("r-pentomino", 5, 1103, 116),
    ("acorn", 7, 5206, 633),
    ("rabbits", 9, 17331, 1744),
    ("blom", 13, 23314, 2740),
    ("iwona", 19, 28786, 3091),
];

/// Name, a generation by which growth is regular, period, and cells gained in a period.
const GROWING: [(&str, u32, u32, u32); 3] =
    [("gosper-gun", 0, 30, 5), ("simkin-gun", 120, 120, 5), ("infinite-growth", 708, 144, 16)];

fn start(name: &str) -> Universe {
    Universe::from_document(catalog::find(name).expect(name).document()).unwrap()
}

fn after(name: &str, generations: impl Into<BigUint>) -> Pattern {
    let mut universe = start(name);
    universe.advance(generations).unwrap();
    universe.into_pattern()
}

#[test]
fn every_file_is_built_in_described_and_tested_below() {
    let mut tested = vec!["replicator"];
    tested.extend(REPEATING.map(|row| row.0));
    tested.extend(SETTLING.map(|row| row.0).into_iter().chain(GROWING.map(|row| row.0)));
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/patterns")).unwrap();
    assert_eq!(files.count(), catalog::all().len());

    let listing = crate::harness::out("patterns");
    for (entry, line) in catalog::all().iter().zip(listing.lines()) {
        let (name, document) = (entry.name(), entry.document());
        assert!(tested.contains(&name), "{name} has no test");
        assert!(line.starts_with(name) && line.ends_with(entry.description()), "{line}");
        assert!(!entry.description().is_empty() && document.warnings.is_empty(), "{name}");
        assert!(document.pattern.bounds().is_none_or(|box_| box_.corner() == Point::default()));
    }
    assert_eq!(listing.lines().count(), tested.len());
}

#[test]
fn still_lifes_oscillators_and_spaceships_first_repeat_after_their_period() {
    for (name, period, motion) in REPEATING {
        let first = after(name, 0u8);
        assert_eq!(after(name, period), first.clone().shift(motion), "{name}");
        for early in 1..period {
            assert_eq!(first.shift_to(&after(name, early)).unwrap(), None, "{name} at {early}");
        }
    }
}

#[test]
fn methuselahs_settle_when_they_are_said_to() {
    // All that these leave behind repeats its population within this many generations.
    const ASH_PERIOD: u32 = 12;
    for (name, cells, lifespan, population) in SETTLING {
        let mut universe = start(name);
        assert_eq!(universe.population(), cells.into(), "{name}");
        universe.advance(lifespan - ASH_PERIOD).unwrap();
        assert_ne!(universe.population(), population.into(), "{name} had settled earlier");
        for later in [0, ASH_PERIOD, 1000 * ASH_PERIOD] {
            universe.advance_to(lifespan + later).unwrap();
            assert_eq!(universe.population(), population.into(), "{name}, {later} after");
        }
    }
}

#[test]
fn guns_and_puffers_grow_at_their_rate_for_ever() {
    let periods = BigUint::from(10u8).pow(30);
    for (name, from, period, gain) in GROWING {
        let expected = after(name, from).population() + &periods * gain;
        assert_eq!(after(name, &periods * period + from).population(), expected, "{name}");
    }
}

#[test]
fn the_eater_swallows_a_glider_and_is_unharmed() {
    let eater = after("eater", 0u8).shift((10, 10));
    let mut universe = Universe::new(eater.union(&after("glider", 0u8)).unwrap());
    universe.advance(100u8).unwrap();
    assert_eq!(universe.pattern(), &eater);
}

#[test]
fn the_pulsar_has_every_symmetry() {
    let pulsar = after("pulsar", 0u8).shift((-6, -6));
    for symmetry in Symmetry::ALL {
        assert_eq!(pulsar.transform(symmetry).unwrap(), pulsar, "{symmetry}");
    }
}

#[test]
fn the_replicator_becomes_two_of_itself() {
    let copy = |by| after("replicator", 0u8).shift((by, by));
    assert_eq!(after("replicator", 12u8), copy(-2).union(&copy(2)).unwrap());
}
