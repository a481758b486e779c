//! The shortest call of the library is the safe one.

use lifejump::{Limits, Pattern, Schedule, Settings, Universe};

#[test]
fn a_bare_pattern_is_parsed_only_from_life_on_the_plane() {
    for (rule, body) in [("B36/S23", "3o"), ("B3/S23:T9,9", "3o"), ("LifeHistory", "2AC")] {
        let error = format!("x = 3, y = 1, rule = {rule}\n{body}!").parse::<Pattern>().unwrap_err();
        assert!(error.to_string().contains("format::parse"), "{error}");
    }
    assert_eq!(
        "x = 3, y = 1, rule = Life\n3o!".parse::<Pattern>().unwrap().population(),
        3u8.into()
    );
}

#[test]
fn a_series_that_is_dropped_short_of_memory_stays_at_its_last_sample() {
    let (soup, limits) = (Pattern::soup(600, 600, 1, 0.4).unwrap(), Limits::new(32 << 20));
    let settings = Settings::new().engine(lifejump::Engine::Tiles).limits(limits.clone());
    let mut universe = Universe::new(soup).with_settings(settings);
    let mut series = universe.series(Schedule::every(5u8, 0u8.into()..=100u8.into()).unwrap());
    let last = series.nth(3).unwrap().unwrap();
    let _all_the_rest: Vec<_> = std::iter::from_fn(|| limits.reserve(4096).ok()).collect();
    drop(series);
    assert_eq!((universe.generation(), universe.population()), (&15u8.into(), last.population));
}
