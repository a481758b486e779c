//! A run that is looked at on its way, against the plain stepper.

use fastrand::Rng;
use lifejump::{Engine, Grid, Pattern, Rect, Rule, Running, Settings, Universe, direct};

const ENGINES: [Engine; 5] =
    [Engine::Auto, Engine::Hashlife, Engine::Stream, Engine::Tiles, Engine::Direct];

fn on_one_thread(pattern: Pattern, engine: Engine) -> Universe {
    Universe::new(pattern).with_settings(Settings::new().engine(engine).threads(1))
}

#[test]
fn samples_and_views_between_turns_are_those_of_the_stepper() {
    let random = &mut Rng::with_seed(25);
    for (rule, grid) in
        [("B3/S23", "T0,0"), ("B017/S1", "T0,0"), ("B36/S23", "T90,70"), ("/2/3", "K90*,70")]
    {
        let (rule, grid): (Rule, Grid) = (rule.parse().unwrap(), grid.parse().unwrap());
        let soup = Pattern::soup(80, 60, random.u64(..), 0.4).unwrap();
        let history: Vec<_> =
            direct::generations(&soup, &rule, &grid).take(151).map(Result::unwrap).collect();
        for engine in ENGINES {
            let universe = on_one_thread(soup.clone(), engine).with_rule(rule.clone());
            let mut running = Running::new(universe.with_grid(grid.clone()).unwrap(), 150_u8);
            let mut now = 0;
            while now < 140 {
                match random.bool() {
                    true => running.advance_to(now + random.usize(..10)).unwrap(),
                    false => _ = running.advance_for(random.u64(..30_000)).unwrap(),
                }
                now = running.generation().try_into().unwrap();
                let (expected, rect) =
                    (&history[now], Rect::new(random.u8(..30), random.u8(..30), 55, 35));
                match random.u8(..3) {
                    0 => assert_eq!(running.view(&rect), expected.crop(&rect), "{engine} {rule}"),
                    1 => assert_eq!(
                        running.universe().unwrap().pattern(),
                        expected,
                        "{engine} {rule}"
                    ),
                    _ => {
                        let sample = running.sample().unwrap();
                        assert_eq!(
                            (sample.population, sample.bounds),
                            (expected.population(), expected.bounds())
                        );
                    }
                }
            }
            assert_eq!(running.finish().pattern(), &history[now], "{engine} {rule}");
        }
    }
}

#[test]
fn every_engine_keeps_to_small_turns_and_arrives() {
    let soup = Pattern::soup(300, 300, 1, 0.4).unwrap();
    for engine in ENGINES {
        let generations = if engine == Engine::Direct { 20_u32 } else { 3000 };
        let mut running = Running::new(on_one_thread(soup.clone(), engine), generations);
        let turns = (1..).find(|_| running.advance_for(100_000).unwrap()).unwrap();
        assert!(turns > 5, "{engine} took {turns} turns");
        let mut plain = Universe::new(soup.clone());
        plain.advance(generations).unwrap();
        assert_eq!(running.finish().pattern(), plain.pattern());
    }
}

#[test]
fn a_cell_can_be_changed_between_turns() {
    for engine in ENGINES {
        let mut running = Running::new(on_one_thread("3o!".parse().unwrap(), engine), 100_u8);
        running.advance_to(50_u8).unwrap();
        running.universe().unwrap().set((0, 0), false).unwrap();
        running.advance_to(51_u8).unwrap();
        assert_eq!(running.sample().unwrap().population, 0_u8.into(), "{engine}");
    }
}

#[test]
fn on_one_thread_every_run_makes_the_same_choices() {
    for grid in ["T0,0", "T900,800"] {
        let turns = || {
            let soup = on_one_thread(Pattern::soup(400, 400, 2, 0.4).unwrap(), Engine::Auto);
            let mut running =
                Running::new(soup.with_grid(grid.parse().unwrap()).unwrap(), 200_000_u32);
            let mut reached = Vec::new();
            while !running.advance_for(3_000_000).unwrap() {
                reached.push(running.generation().clone());
            }
            let stats = running.finish().stats();
            (reached, stats.engine, stats.solved)
        };
        let first = turns();
        assert!(first.0.len() > 3 && first.2 > 0, "{first:?}");
        assert_eq!(first, turns());
    }
}

#[test]
fn every_engine_takes_a_pattern_that_has_died_to_any_generation() {
    for (engine, grid) in
        ENGINES.into_iter().flat_map(|it| ["T0,0", "T0,9", "P9,9"].map(|grid| (it, grid)))
    {
        let mut pair =
            on_one_thread("2o!".parse().unwrap(), engine).with_grid(grid.parse().unwrap()).unwrap();
        pair.advance(u128::MAX).unwrap();
        assert!(pair.pattern().is_empty() && *pair.generation() == u128::MAX.into());
    }
}
