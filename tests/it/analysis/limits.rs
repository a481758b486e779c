//! One budget for all the copies of an analysis, and for all the threads of a batch.

use std::collections::HashSet;
use std::sync::Mutex;
use std::time::Instant;

use lifejump::analysis::{Fate, Limit};
use lifejump::{Error, Limits, Pattern, Settings, Universe};

use super::{R_PENTOMINO, analyzer, pattern};

fn within(pattern: Pattern, limits: &Limits) -> Universe {
    Universe::new(pattern).with_settings(Settings::new().threads(1).limits(limits.clone()))
}

fn soup(side: u64, seed: u64) -> Pattern {
    Pattern::soup(side, side, seed, 0.5).unwrap()
}

#[test]
fn copies_count_against_the_budget_and_any_amount_left_gives_a_true_verdict() {
    let limits = Limits::new(64 << 20);
    let universe = within(pattern(R_PENTOMINO), &limits);
    let (free, expected) = (limits.memory_available(), analyzer().analyze(&universe).unwrap());
    let mut proven = Vec::new();
    for left in [0].into_iter().chain((10..24).map(|bits| 1 << bits)) {
        let others = limits.reserve(free - left).unwrap();
        let analysis = analyzer().generations(20_000_u32).analyze(&universe).unwrap();
        assert!(analysis == expected || analysis.fate == Fate::Unknown, "{left}: {analysis:?}");
        proven.push(analysis.proven);
        drop(others);
        assert_eq!(limits.memory_available(), free);
    }
    assert_eq!((proven[0], proven[proven.len() - 1]), (false, true));
}

#[test]
fn a_pattern_too_large_to_copy_is_no_error() {
    let (cells, limits) = (soup(2000, 1), Limits::new(1 << 20));
    let population = cells.population();
    for mut analyzer in [analyzer(), analyzer().period(2_u8)] {
        let analysis = analyzer.analyze(&within(cells.clone(), &limits)).unwrap();
        assert_eq!((analysis.fate, &analysis.population), (Fate::Unknown, &population));
        let searched = analysis.searched.unwrap();
        assert_eq!((searched.limit, searched.generation), (Limit::Memory, 0_u8.into()));
    }
}

#[test]
fn a_deadline_that_has_passed_is_no_error() {
    let limits = Limits::new(1 << 30).deadline(Some(Instant::now()));
    let analysis = analyzer().analyze(&within(soup(500, 1), &limits)).unwrap();
    assert_eq!(analysis.searched.unwrap().limit, Limit::Time);
}

#[test]
fn the_nearer_of_two_last_generations_ends_the_search() {
    let universe = within(pattern(R_PENTOMINO), &Limits::default()).with_generation(100_u8);
    for (last, reached) in [(150_u32, 150_u32), (900, 400), (7, 100)] {
        let analysis = analyzer().generations(300_u32).last_generation(last).analyze(&universe);
        assert_eq!(analysis.unwrap().searched.unwrap().generation, reached.into());
    }
}

#[test]
fn workers_get_equal_parts_and_are_fewer_when_memory_is_short() {
    for (memory, workers) in [(20 << 20, 1), (60 << 20, 2), (1 << 30, 5)] {
        let (limits, parts, mut seeds) = (Limits::new(memory), Mutex::new(HashSet::new()), vec![]);
        let load = |&seed: &u64, part: &Limits| {
            parts.lock().unwrap().insert(part.memory_limit());
            Ok::<_, Error>(within(soup(10, seed), part))
        };
        let report = |seed, analysis| {
            assert_eq!(analysis, analyzer().analyze(&within(soup(10, seed), &Limits::default())));
            seeds.push(seed);
            Ok(())
        };
        analyzer().analyze_each(0..12, 5, &limits, load, report).unwrap();
        assert_eq!(seeds, Vec::from_iter(0..12));
        let parts = Vec::from_iter(parts.into_inner().unwrap());
        assert!(matches!(parts[..], [part] if memory / part == workers), "{parts:?}");
        assert_eq!(limits.memory_available(), memory);
    }
}

#[test]
fn a_report_that_fails_ends_an_endless_batch() {
    let load = |_: &u64, part: &Limits| Ok(within(pattern("3o!"), part));
    let report = |index, _| if index < 9 { Ok(()) } else { Err(Error::TimedOut) };
    let ended = analyzer().analyze_each(0.., 3, &Limits::new(80 << 20), load, report);
    assert_eq!(ended, Err(Error::TimedOut));
}
